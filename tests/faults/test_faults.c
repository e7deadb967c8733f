/* Fail the 1st, 2nd, 3rd ... event of each kind in a call, until the call has no more of them. Each
 * time it must return the expected status, leak nothing, and leave its handles unchanged. */
#include "../support/serialization.h"
#include "../support/suite.h"
#include "injection.h"

#include <string.h>

typedef struct inputs {
    problem p;
    penreg_data *data;
    penreg_options *options;
    penreg_folds *folds;
    const penreg_path *path;
    const penreg_moments **fold_moments_list;
    bytes serialized[HANDLE_KIND_COUNT];
} inputs;

/** An operation frees what it creates, and writes a few values of its output to `result`. */
typedef penreg_status (*operation_function)(const inputs *in, vector result);

static int64_t injection_counts[FAULT_KIND_COUNT];

static bool is_expected_status(fault kind, penreg_status status)
{
    switch (kind) {
    case ALLOCATION: return has_status(status, PENREG_ERR_NO_MEMORY, "memory");
    case THREAD: return has_status(status, PENREG_OK, "");
    case CANCELLATION: return has_status(status, PENREG_ERR_CANCELLED, "cancel");
    case LAPACK_FAILURE: /* There may be a fallback, or the call tested definiteness. */
        if (status == PENREG_OK) return true;
        if (status == PENREG_ERR_DATA) return has_status(status, status, "definite");
        break;
    default: break;
    }
    return has_status(status, PENREG_ERR_NUMERICAL, "LAPACK");
}

static void assert_handles_faults(operation_function operation, const inputs *in)
{
    const vector expected = make_zeros(4096);
    const vector actual = make_zeros(4096);
    assert_ok(operation(in, expected));
    for (fault kind = ALLOCATION; kind < FAULT_KIND_COUNT; kind++) {
        bool was_injected = true;
        for (int64_t skip_count = 0; was_injected; skip_count++) {
            const int64_t resource_count = count_live_resources();
            memset(actual.data, 0, actual.length * sizeof(double));
            arm_fault(kind, skip_count);
            const penreg_status status = operation(in, actual);
            was_injected = disarm_fault();
            injection_counts[kind] += was_injected;
            if (!(was_injected ? is_expected_status(kind, status)
                               : has_status(status, PENREG_OK, "")) ||
                (status == PENREG_OK && !is_close(actual, expected, 1e-5)) ||
                count_live_resources() != resource_count)
                fail_msg("after event %lld of fault %d, %lld resources leaked",
                         (long long)skip_count, kind,
                         (long long)(count_live_resources() - resource_count));
        }
    }
}

static inputs create_inputs(problem p)
{
    p.tol = 1e-12;
    const inputs in = {.p = p, .data = create_data(p), .options = create_options(p)};
    assert_ok(penreg_options_set_progress(in.options, cancel_if_armed, NULL));
    return in;
}

static penreg_status read_path(penreg_status status, penreg_path **path, vector result)
{
    assert_int_equal(*path != NULL, status >= 0);
    if (*path)
        assert_ok(penreg_path_get(*path, PENREG_PATH_EXPLAINED, 0, result.data, result.length));
    penreg_path_free(*path);
    return status;
}

static penreg_status read_cv(penreg_status status, penreg_cv **cv, vector result)
{
    assert_int_equal(*cv != NULL, status >= 0);
    if (*cv) assert_ok(penreg_cv_get(*cv, PENREG_CV_MEAN, 0, result.data, result.length));
    penreg_cv_free(*cv);
    return status;
}

static penreg_status fit_rows(const inputs *in, vector result)
{
    penreg_path *path = NULL;
    return read_path(penreg_fit(in->data, in->options, &path), &path, result);
}

static penreg_status cross_validate_rows(const inputs *in, vector result)
{
    penreg_cv *cv = NULL;
    return read_cv(penreg_cross_validate(in->data, in->folds, in->options, &cv), &cv, result);
}

static void assert_fit_handles_faults(problem p)
{
    const inputs in = create_inputs(p);
    assert_handles_faults(fit_rows, &in);
}

static void assert_cv_handles_faults(problem p, penreg_folds *folds)
{
    inputs in = create_inputs(p);
    in.folds = folds;
    assert_handles_faults(cross_validate_rows, &in);
}

static problem make_small(void)
{
    problem p = add_weights_and_offset(current_variant.is_wide ? make_integer(14, 18, 0.7, 1)
                                                               : make_integer(40, 6, 0.7, 1));
    p.grid_size = 3;
    return p;
}

TEST_EACH(PENALTY | FAMILY | SHAPE, fit_handles_faults)
{
    problem p = make_small();
    assert_fit_handles_faults(p);
    assert_fit_handles_faults(convert_storage(add_constraints(p), NONCANONICAL_CSR));
    p.factors = add_constraints(p).factors;
    p.start = make_filled(p.cols, 0.1);
    p.lambdas = VECTOR(2);
    assert_fit_handles_faults(convert_storage(p, PADDED_FLOAT_ROWS));
}

TEST_EACH(SHAPE, direct_solver_handles_faults)
{
    problem p = make_small();
    p.l1_ratio = 0;
    p.lambdas = VECTOR(2);
    assert_fit_handles_faults(p);
    p.lambdas = VECTOR(2, 0);
    assert_fit_handles_faults(p);
    assert_fit_handles_faults(convert_storage(p, CSC));
    assert_cv_handles_faults(p, create_leave_one_out_folds());
    p.factors = add_constraints(p).factors;
    assert_cv_handles_faults(add_target(p, get_column(p, 0)), create_leave_one_out_folds());
}

TEST_EACH(PENALTY | FAMILY | SHAPE, cross_validation_handles_faults)
{
    problem p = make_small();
    p.lambdas = VECTOR(5, 1);
    assert_cv_handles_faults(p, create_shuffled_folds(2, 0));
}

TEST(all_fold_types_and_grid_extension_handle_faults)
{
    problem p = make_small();
    p.lambdas = VECTOR(5);
    assert_cv_handles_faults(p, create_labeled_folds(make_cycle(40, 2)));
    assert_cv_handles_faults(p, create_grouped_folds(make_cycle(40, 5), 2, 0));
    assert_cv_handles_faults(convert_storage(p, CSC), create_forward_folds(2, 1));
    assert_cv_handles_faults(p,
                             create_listed_folds(SPLITS({make_cycle(50, 30), make_range(30, 40)})));
    p = add_target(make_orthogonal(), get_column(make_orthogonal(), 0));
    p.l1_ratios = VECTOR(0, 1);
    p.grid_size = 2;
    assert_cv_handles_faults(p, create_shuffled_folds(2, 0));
    current_variant.family = PENREG_BINOMIAL;
    p = make_small();
    p.lambdas = VECTOR(1);
    p.metric = PENREG_METRIC_AUC;
    assert_cv_handles_faults(p, create_shuffled_folds(2, 0));
}

TEST_EACH(PENALTY | SHAPE, multithreaded_cross_validation_handles_faults)
{
    problem p =
        current_variant.is_wide ? make_integer(60, 1500, 0.9, 1) : make_integer(3000, 40, 0.9, 1);
    p.threads = 3;
    p.lambdas = VECTOR(60, 30);
    assert_cv_handles_faults(p, create_shuffled_folds(2, 0));
}

TEST(multithreaded_fit_handles_faults)
{
    problem p = make_integer(40000, 40, 0.9, 1);
    p.threads = 12;
    p.lambdas = VECTOR(60);
    assert_fit_handles_faults(p);
}

static penreg_status call_simple_api(const inputs *in, vector result)
{
    const problem p = in->p;
    return penreg_elastic_net(p.x.data, p.y.data, p.rows, p.cols, 1, p.l1_ratio, result.data,
                              result.data + 1);
}

static penreg_status call_predict(const inputs *in, vector result)
{
    return penreg_path_predict(in->path, in->data, in->options, PENREG_RESPONSE, 0, 0, 3,
                               result.data, result.length);
}

static penreg_status read_coefficients(const inputs *in, vector result)
{
    int64_t columns[64];
    const penreg_status status =
        penreg_path_nonzeros(in->path, 0, 2, columns, result.data, COUNT(columns));
    return status ? status : penreg_path_coefficients(in->path, 0, 0, 3, result.data + 64, 1000);
}

TEST_EACH(PENALTY | SHAPE, simple_api_and_path_accessors_handle_faults)
{
    for (storage_id id = COLUMNS; id < STORAGE_COUNT; id += NONCANONICAL_CSR) {
        inputs in = create_inputs(convert_storage(make_small(), id));
        in.path = fit_path(in.p);
        assert_handles_faults(call_simple_api, &in);
        assert_handles_faults(call_predict, &in);
        assert_handles_faults(read_coefficients, &in);
    }
}

/* Continues only while status is PENREG_OK, so that the fault is injected into each call in
 * turn. */
#define THEN(next) status = status ? status : (next)

static penreg_status make_inputs(const inputs *in, vector result)
{
    const int64_t rows[] = {0, 1, 2, 3, 4, 5};
    const problem p = in->p;
    penreg_data *data[2] = {NULL};
    penreg_folds *folds[6] = {NULL};
    inputs created = {0};
    penreg_status status = penreg_options_new(&created.options);
    THEN(penreg_options_set_array(created.options, PENREG_OPT_LAMBDAS, p.weights.data, 1));
    THEN(penreg_options_set_array(created.options, PENREG_OPT_LAMBDAS, p.weights.data, 2));
    THEN(penreg_data_sparse(p.x.data, PENREG_DOUBLE, PENREG_COL_MAJOR, 6, 5, rows, rows,
                            PENREG_INT64, 5, &data[0]));
    THEN(penreg_data_dense(p.x.data, PENREG_DOUBLE, PENREG_COL_MAJOR, 6, 1, 0, &data[1]));
    THEN(penreg_data_set_response(data[1], p.y.data, 6, 1));
    THEN(penreg_folds_shuffled(2, 0, &folds[0]));
    THEN(penreg_folds_labelled(rows, 6, &folds[1]));
    THEN(penreg_folds_grouped(rows, 6, 2, 0, &folds[2]));
    THEN(penreg_folds_forward(2, 0, &folds[3]));
    THEN(penreg_folds_leave_one_out(&folds[4]));
    THEN(penreg_folds_listed(&folds[5]));
    for (int k = 0; k < 20; k++)
        THEN(penreg_folds_add(folds[5], rows, 4, rows + 4 + k % 2, 1));
    created.data = data[1];
    created.folds = folds[5];
    THEN(cross_validate_rows(&created, result));
    for (int64_t k = 0; k < COUNT(folds); k++)
        penreg_folds_free(folds[k]);
    penreg_data_free(data[0]);
    penreg_data_free(data[1]);
    penreg_options_free(created.options);
    return status;
}

TEST(constructors_handle_faults)
{
    const inputs in = create_inputs(make_small());
    assert_handles_faults(make_inputs, &in);
}

TEST(failed_reallocation_leaves_handle_unchanged_and_usable)
{
    problem p = make_orthogonal();
    p.lambdas = VECTOR(8);
    penreg_options *options = create_options(p);
    const split s = {make_range(0, 6), make_range(6, 8)};
    penreg_folds *folds = create_listed_folds((splits){0});
    penreg_cv *cv = NULL;
    arm_fault(ALLOCATION, 0);
    assert_status(penreg_options_set_array(options, PENREG_OPT_LAMBDAS, (double[]){1, 2}, 2),
                  PENREG_ERR_NO_MEMORY, "");
    int64_t added_count = 0;
    for (int k = 0; k < 60; k++) {
        arm_fault(ALLOCATION, k % 4);
        added_count += penreg_folds_add(folds, s.train.data, 6, s.test.data, 2) == PENREG_OK;
        disarm_fault();
    }
    assert_in_range(added_count, 15, 45);
    assert_ok(penreg_cross_validate(create_data(p), folds, options, &cv));
    assert_bitwise_equal(get_cv_field(scope_cv(cv), PENREG_CV_FOLDS, 0), VECTOR(added_count));
    assert_bitwise_equal(get_lambdas(penreg_cv_path(cv, 0)), VECTOR(8));
}

/* After a failure, the moments must still be bitwise equal to those of the first fold. */
static penreg_status change_moments(const inputs *in, bool by_merging, vector result)
{
    static unsigned char after[1 << 16];
    const bytes before = in->serialized[MOMENTS];
    penreg_moments *moments = NULL;
    penreg_path *path = NULL;
    int64_t size = 0;
    penreg_status status = penreg_moments_copy(in->fold_moments_list[0], &moments);
    THEN(by_merging ? penreg_moments_merge(moments, in->fold_moments_list[1])
                    : penreg_moments_add(moments, in->data, in->options));
    if (status && moments) {
        assert_ok(penreg_moments_save(moments, after, sizeof after, &size));
        assert_memory_equal(after, before.data, before.length);
    }
    THEN(read_path(penreg_moments_fit(moments, in->options, &path), &path, result));
    penreg_moments_free(moments);
    return status;
}

static penreg_status add_rows(const inputs *in, vector result)
{
    return change_moments(in, false, result);
}

static penreg_status merge_moments(const inputs *in, vector result)
{
    return change_moments(in, true, result);
}

static penreg_status cross_validate_moments(const inputs *in, vector result)
{
    penreg_cv *cv = NULL;
    return read_cv(penreg_moments_cross_validate(in->fold_moments_list, 3, in->options, &cv), &cv,
                   result);
}

static penreg_status make_moments(const inputs *in, vector result)
{
    const double covariance[] = {2, 1, 1, 2};
    penreg_moments *moments[2] = {NULL};
    penreg_status status = penreg_moments_new(1, 1, &moments[0]);
    THEN(penreg_moments_from_covariance(in->p.y.data, covariance, 1, 1, 9, &moments[1]));
    THEN(penreg_moments_merge(moments[0], moments[1]));
    THEN(penreg_moments_get(moments[0], PENREG_MOMENTS_MEANS, result.data, 2));
    penreg_moments_free(moments[0]);
    penreg_moments_free(moments[1]);
    return status;
}

TEST_EACH(PENALTY | SHAPE, moments_handle_faults)
{
    problem p = current_variant.is_wide ? make_small()
                                        : convert_storage(make_integer(3000, 40, 0.9, 1), CSR);
    p.threads = 3;
    p.lambdas = VECTOR(5, 1);
    inputs in = create_inputs(p);
    assert_ok(penreg_options_set(in.options, PENREG_OPT_KEEP_PREDICTIONS, 0));
    in.fold_moments_list = compute_fold_moments(p, make_splits(make_cycle(p.rows, 3)));
    in.serialized[MOMENTS] = save_handle(MOMENTS, in.fold_moments_list[0]);
    assert_handles_faults(add_rows, &in);
    assert_handles_faults(merge_moments, &in);
    assert_handles_faults(cross_validate_moments, &in);
    assert_handles_faults(make_moments, &in);
}

static penreg_status load_and_measure(const inputs *in, vector result)
{
    const bytes *serialized = in->serialized;
    penreg_path *path = NULL;
    penreg_cv *cv = NULL;
    penreg_moments *moments = NULL;
    int64_t size = 0;
    penreg_status status = penreg_path_load(serialized[PATH].data, serialized[PATH].length, &path);
    THEN(penreg_cv_load(serialized[CV].data, serialized[CV].length, &cv));
    THEN(penreg_moments_load(serialized[MOMENTS].data, serialized[MOMENTS].length, &moments));
    const void *handles[] = {path, cv, moments};
    for (handle_kind kind = PATH; kind < HANDLE_KIND_COUNT; kind++) {
        THEN(try_save(kind, handles[kind], serialized[kind], &size));
        result.data[kind] = (double)size;
    }
    penreg_path_free(path);
    penreg_cv_free(cv);
    penreg_moments_free(moments);
    return status;
}

TEST_EACH(SHAPE, serialization_handles_faults)
{
    problem p = make_small();
    inputs in = {.serialized = {[PATH] = save_handle(PATH, fit_path(p)),
                                [MOMENTS] = save_handle(MOMENTS, compute_moments(p))}};
    p.l1_ratios = VECTOR(0, 1);
    in.serialized[CV] = save_handle(CV, cross_validate(p, create_shuffled_folds(2, 0)));
    assert_handles_faults(load_and_measure, &in);
}

TEST(every_fault_kind_was_injected)
{
    for (fault kind = ALLOCATION; kind < FAULT_KIND_COUNT; kind++)
        assert_true(injection_counts[kind] >= 10);
}
