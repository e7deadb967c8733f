/* Sizes and values out of the supported range, under memory and CPU time limits. */
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static const int64_t MAX_DIMENSION = INT32_MAX;
static double dummy_values[16];

/* Make AddressSanitizer return NULL, not abort, when an allocation exceeds the limit. */
__attribute__((visibility("default"))) const char *__asan_default_options(void)
{
    return "allocator_may_return_null=1";
}

static void lower_limit(int resource, rlim_t value)
{
    struct rlimit limit;
    assert_int_equal(getrlimit(resource, &limit), 0);
    if (value < limit.rlim_cur) limit.rlim_cur = value;
    assert_int_equal(setrlimit(resource, &limit), 0);
}

/* The limit is 2 GiB above the current mapped size. */
static void limit_memory_and_time(void)
{
    char pages[64] = "";
    FILE *sizes = fopen("/proc/self/statm", "r");
    assert_non_null(sizes);
    assert_non_null(fgets(pages, sizeof pages, sizes));
    assert_int_equal(fclose(sizes), 0);
    lower_limit(RLIMIT_AS, strtoull(pages, NULL, 10) * sysconf(_SC_PAGESIZE) + (2ULL << 30));
    lower_limit(RLIMIT_CPU, 120);
}

static penreg_status try_create_dense(int64_t rows, int64_t cols, int64_t leading)
{
    penreg_data *data = NULL;
    const penreg_status status = penreg_data_dense(dummy_values, PENREG_DOUBLE, PENREG_COL_MAJOR,
                                                   rows, cols, leading, &data);
    scope_data(data);
    return status;
}

TEST(excessive_sizes_are_rejected_before_data_is_read)
{
    penreg_folds *folds = NULL;
    limit_memory_and_time();
    assert_ok(try_create_dense(MAX_DIMENSION, 1, 0));
    assert_status(try_create_dense(MAX_DIMENSION + 1, 1, 0), PENREG_ERR_TOO_LARGE,
                  "rows*2147483648");
    assert_status(try_create_dense(1, INT64_MAX, 0), PENREG_ERR_TOO_LARGE, "cols");
    assert_status(try_create_dense(MAX_DIMENSION, MAX_DIMENSION, 0), PENREG_ERR_TOO_LARGE, "");
    assert_status(try_create_dense(2, 3, INT64_MAX / 4), PENREG_ERR_TOO_LARGE, "");
    assert_status(
        penreg_data_set_response(create_data(make_orthogonal()), dummy_values, 8, INT64_MAX / 2),
        PENREG_ERR_TOO_LARGE, "targets");
    assert_status(penreg_options_set_array(create_default_options(), PENREG_OPT_LAMBDAS,
                                           dummy_values, INT64_MAX),
                  PENREG_ERR_TOO_LARGE, "");
    assert_status(penreg_folds_labelled(make_range(0, 4).data, INT64_MAX, &folds),
                  PENREG_ERR_TOO_LARGE, "");
}

static bool is_size_error(penreg_status status)
{
    return has_status(status, status == PENREG_ERR_NO_MEMORY ? status : PENREG_ERR_TOO_LARGE, "");
}

TEST(allocations_exceeding_memory_are_rejected)
{
    penreg_moments *moments = NULL;
    problem p = make_orthogonal();
    limit_memory_and_time();
    assert_status(penreg_moments_new(MAX_DIMENSION, MAX_DIMENSION, &moments), PENREG_ERR_TOO_LARGE,
                  "");
    assert_status(penreg_moments_new(10000000, 1, &moments), PENREG_ERR_TOO_LARGE, "");
    assert_true(is_size_error(penreg_moments_new(20000, 1, &moments)));
    p.grid_size = 100000000;
    assert_true(is_size_error(try_fit(p, NULL)));
    fit_and_verify(make_orthogonal());
}

TEST(dense_factorization_exceeding_maximum_order_is_rejected)
{
    const int64_t order = 23100;
    limit_memory_and_time();
    const stored_matrix x = {&STORAGE_FORMATS[INT8_ROWS], order, order,
                             .values = alloc_scoped(order * order, 1)};
    for (int64_t i = 0; i < order; i++)
        set_element(x.values, PENREG_INT8, i * order + i, 1);
    const problem p = {.rows = order, .y = to_vector(make_cycle(order, 3)), .lambdas = VECTOR(0)};
    assert_status(try_fit_stored(p, &x, NULL), PENREG_ERR_TOO_LARGE, "order");
}

TEST(values_whose_squares_overflow_or_underflow_are_rejected_with_column_index)
{
    problem p = make_sample();
    set_column(p, 7, scale_and_shift(get_column(p, 7), 1e200, 0));
    assert_status(try_fit(p, NULL), PENREG_ERR_DATA, "column 7");
    set_column(p, 7, scale_and_shift(get_column(make_sample(), 7), 1e-200, 0));
    assert_status(try_fit(p, NULL), PENREG_ERR_DATA, "column 7");
    p = make_sample();
    p.y = scale_and_shift(p.y, 1e200, 0);
    assert_status(try_fit(p, NULL), PENREG_ERR_DATA, "y");
}

/* The fit must be rejected as out of range, flagged as not converged, or optimal; never NaN. */
static void assert_correct_or_flagged(problem p, const char *scaled, double size)
{
    penreg_path *path = NULL;
    const penreg_status status = try_fit(p, &path);
    if (status == PENREG_ERR_DATA || status == PENREG_ERR_ARGUMENT) return;
    if (status < 0) fail_msg("with %s times %g: %s", scaled, size, penreg_last_error());
    const vector lambdas = get_lambdas(path);
    for (int64_t k = 0; k < lambdas.length; k++) {
        const vector model = get_model(path, 0, k);
        const bool converged = get_path_field(path, PENREG_PATH_CONVERGED, 0).data[k] == 1;
        if (!is_all_finite(model) || !isfinite(lambdas.data[k]) ||
            isnan(get_path_field(path, PENREG_PATH_GAP, 0).data[k]) ||
            (converged && !is_optimal(p, lambdas.data[k], model)))
            fail_msg("fit %d is wrong with %s times %g", (int)k, scaled, size);
    }
}

TEST_EACH(PENALTY | FAMILY | SHAPE, extreme_values_give_correct_or_flagged_results)
{
    const vector sizes = VECTOR(1e-320, 1e-300, 1e-160, 1e-130, 1e130, 1e160, 1e300);
    const char *names[] = {"x", "y", "weights", "offset", "factors", "start", "lambdas"};
    limit_memory_and_time();
    for (int64_t k = 0; k < 2 * sizes.length * COUNT(names); k++) {
        problem p = add_weights_and_offset(make_integer(current_variant.is_wide ? 6 : 20,
                                                        current_variant.is_wide ? 9 : 3, 0.8, 1));
        p.standardize = k % 2;
        p.grid_size = 3;
        p.max_iterations = 200;
        p.factors = p.start = make_filled(p.cols, 1);
        vector *arrays[] = {&p.x, &p.y, &p.weights, &p.offset, &p.factors, &p.start, &p.lambdas};
        const int64_t array_index = k / 2 / sizes.length;
        const double size = sizes.data[k / 2 % sizes.length];
        *arrays[array_index] = scale_and_shift(
            arrays[array_index]->length ? *arrays[array_index] : VECTOR(1), size, 0);
        assert_correct_or_flagged(p, names[array_index], size);
    }
}
