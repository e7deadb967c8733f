#include "api_wrappers.h"

#include "assertions.h"
#include "cleanup.h"

#define DEFINE_SCOPE_FUNCTION(kind)                                                                \
    static void release_##kind(void *handle)                                                       \
    {                                                                                              \
        penreg_##kind##_free(handle);                                                              \
    }                                                                                              \
    penreg_##kind *scope_##kind(penreg_##kind *handle)                                             \
    {                                                                                              \
        return register_cleanup(handle, release_##kind);                                           \
    }

DEFINE_SCOPE_FUNCTION(data)
DEFINE_SCOPE_FUNCTION(options)
DEFINE_SCOPE_FUNCTION(path)
DEFINE_SCOPE_FUNCTION(folds)
DEFINE_SCOPE_FUNCTION(cv)
DEFINE_SCOPE_FUNCTION(moments)

static penreg_status try_create_data(problem p, const stored_matrix *x, penreg_data **data)
{
    penreg_status status = create_data_handle(x, data);
    scope_data(*data);
    if (status == PENREG_OK && p.y.length)
        status = penreg_data_set_response(*data, p.y.data, p.rows, count_targets(p));
    if (status == PENREG_OK && p.weights.length)
        status = penreg_data_set_weights(*data, p.weights.data, p.weights.length);
    if (status == PENREG_OK && p.offset.length)
        status = penreg_data_set_offset(*data, p.offset.data, p.offset.length);
    return status;
}

penreg_data *create_data(problem p)
{
    const stored_matrix x = store_matrix(p.storage, p.x, p.rows, p.cols);
    penreg_data *data = NULL;
    assert_ok(try_create_data(p, &x, &data));
    return data;
}

penreg_options *create_default_options(void)
{
    penreg_options *options = NULL;
    assert_ok(penreg_options_new(&options));
    return scope_options(options);
}

static void set_scalars(penreg_options *options, problem p)
{
    const struct {
        penreg_option key;
        bool zero_is_default;
        double value;
    } scalars[] = {{PENREG_OPT_L1_RATIO, false, p.l1_ratio},
                   {PENREG_OPT_FAMILY, false, p.family},
                   {PENREG_OPT_INTERCEPT, false, p.intercept},
                   {PENREG_OPT_STANDARDIZE, false, p.standardize},
                   {PENREG_OPT_PER_OBSERVATION, false, p.per_observation},
                   {PENREG_OPT_SCALE_RESPONSE, false, p.scale_response},
                   {PENREG_OPT_GRID_SIZE, true, p.grid_size},
                   {PENREG_OPT_GRID_RATIO, true, p.grid_ratio},
                   {PENREG_OPT_MAX_NONZEROS, true, p.max_nonzeros},
                   {PENREG_OPT_TOL, true, p.tol},
                   {PENREG_OPT_MAX_ITERATIONS, true, p.max_iterations},
                   {PENREG_OPT_SOLVER, true, p.solver},
                   {PENREG_OPT_THREADS, true, p.threads},
                   {PENREG_OPT_KERNELS, true, p.kernels},
                   {PENREG_OPT_METRIC, true, p.metric},
                   {PENREG_OPT_KEEP_PREDICTIONS, false, 1},
                   {PENREG_OPT_KEEP_FOLD_ERRORS, false, 1}};
    for (int64_t k = 0; k < COUNT(scalars); k++)
        if (scalars[k].value != 0 || !scalars[k].zero_is_default)
            assert_ok(penreg_options_set(options, scalars[k].key, scalars[k].value));
}

penreg_options *create_options(problem p)
{
    const struct {
        penreg_option key;
        vector values;
    } arrays[] = {{PENREG_OPT_LAMBDAS, p.lambdas}, {PENREG_OPT_PENALTY_FACTORS, p.factors},
                  {PENREG_OPT_LOWER, p.lower},     {PENREG_OPT_UPPER, p.upper},
                  {PENREG_OPT_START, p.start},     {PENREG_OPT_L1_RATIOS, p.l1_ratios}};
    penreg_options *options = create_default_options();
    set_scalars(options, p);
    for (int64_t k = 0; k < COUNT(arrays); k++) {
        const vector values = arrays[k].values;
        if (values.length)
            assert_ok(penreg_options_set_array(options, arrays[k].key, values.data, values.length));
    }
    return options;
}

penreg_options *create_minimal_options(problem p)
{
    penreg_options *options = create_options(p);
    assert_ok(penreg_options_set(options, PENREG_OPT_KEEP_PREDICTIONS, 0));
    assert_ok(penreg_options_set(options, PENREG_OPT_KEEP_FOLD_ERRORS, 0));
    return options;
}

penreg_status try_fit_stored(problem p, const stored_matrix *x, penreg_path **out)
{
    penreg_data *data = NULL;
    penreg_path *path = NULL;
    penreg_status status = try_create_data(p, x, &data);
    if (status == PENREG_OK) status = penreg_fit(data, create_options(p), &path);
    assert_int_equal(scope_path(path) != NULL, status >= 0);
    if (out) *out = path;
    return status;
}

penreg_status try_fit(problem p, penreg_path **out)
{
    const stored_matrix x = store_matrix(p.storage, p.x, p.rows, p.cols);
    return try_fit_stored(p, &x, out);
}

penreg_path *fit_path(problem p)
{
    penreg_path *path = NULL;
    assert_ok(try_fit(p, &path));
    return path;
}

bool is_path_optimal(problem p, const penreg_path *path, int64_t target)
{
    const vector lambdas = get_path_field(path, PENREG_PATH_LAMBDA, target);
    for (int64_t k = 0; k < lambdas.length; k++) {
        if (is_optimal(select_target(p, target), lambdas.data[k], get_model(path, target, k)))
            continue;
        print_error("fit %d reports a gap of %g\n", (int)k,
                    get_path_field(path, PENREG_PATH_GAP, target).data[k]);
        return false;
    }
    return lambdas.length > 0;
}

penreg_path *fit_and_verify(problem p)
{
    penreg_path *path = fit_path(p);
    for (int64_t target = 0; target < count_targets(p); target++)
        assert_true(is_path_optimal(p, path, target));
    return path;
}

vector solve_at_lambda(problem p, double lambda)
{
    p.lambdas = VECTOR(lambda);
    if (p.tol == 0) p.tol = 1e-12;
    return get_model(fit_and_verify(p), 0, 0);
}

vector get_model(const penreg_path *path, int64_t target, int64_t index)
{
    const int64_t cols = penreg_path_cols(path);
    const vector model = make_zeros(cols + 1);
    model.data[0] = get_path_field(path, PENREG_PATH_INTERCEPT, target).data[index];
    assert_ok(penreg_path_coefficients(path, target, index, 1, model.data + 1, cols));
    return model;
}

vector get_coefficients(vector model)
{
    return get_slice(model, 1, model.length - 1);
}

vector get_path_field(const penreg_path *path, penreg_path_field field, int64_t target)
{
    const vector v = make_zeros(field < PENREG_PATH_WEIGHT ? penreg_path_length(path, target) : 1);
    assert_ok(penreg_path_get(path, field, target, v.data, v.length));
    return v;
}

vector get_lambdas(const penreg_path *path)
{
    return get_path_field(path, PENREG_PATH_LAMBDA, 0);
}

vector get_path_coefficients(const penreg_path *path, int64_t target)
{
    const int64_t count = penreg_path_length(path, target);
    const vector v = make_zeros(penreg_path_cols(path) * count);
    assert_ok(penreg_path_coefficients(path, target, 0, count, v.data, v.length));
    return v;
}

vector predict_path(const penreg_path *path, problem p, penreg_scale scale, int64_t target)
{
    const int64_t count = penreg_path_length(path, target);
    const vector v = make_zeros(p.rows * count);
    assert_ok(penreg_path_predict(path, create_data(p), create_options(p), scale, target, 0, count,
                                  v.data, v.length));
    return v;
}

penreg_status try_cross_validate(problem p, const penreg_folds *folds, penreg_cv **out)
{
    penreg_cv *cv = NULL;
    const penreg_status status =
        penreg_cross_validate(create_data(p), folds, create_options(p), &cv);
    assert_int_equal(scope_cv(cv) != NULL, status >= 0);
    if (out) *out = cv;
    return status;
}

penreg_cv *cross_validate(problem p, const penreg_folds *folds)
{
    penreg_cv *cv = NULL;
    assert_ok(try_cross_validate(p, folds, &cv));
    return cv;
}

static vector read_cv_values(const penreg_cv *cv, penreg_cv_field field, int64_t target,
                             int64_t length)
{
    const vector v = make_zeros(length);
    assert_ok(penreg_cv_get(cv, field, target, v.data, v.length));
    return v;
}

vector get_cv_field(const penreg_cv *cv, penreg_cv_field field, int64_t target)
{
    const int64_t lambdas = penreg_path_length(penreg_cv_path(cv, target), target);
    const int64_t folds = (int64_t)read_cv_values(cv, PENREG_CV_FOLDS, target, 1).data[0];
    const int64_t rows = (int64_t)read_cv_values(cv, PENREG_CV_ROWS, target, 1).data[0];
    switch (field) {
    case PENREG_CV_MEAN:
    case PENREG_CV_SE: return read_cv_values(cv, field, target, lambdas);
    case PENREG_CV_FOLD_ERRORS: return read_cv_values(cv, field, target, folds * lambdas);
    case PENREG_CV_PREDICTIONS: return read_cv_values(cv, field, target, rows * lambdas);
    case PENREG_CV_FOLD_OF_ROW: return read_cv_values(cv, field, target, rows);
    default: return read_cv_values(cv, field, target, 1);
    }
}

vector get_mean_errors(const penreg_cv *cv)
{
    return get_cv_field(cv, PENREG_CV_MEAN, 0);
}

int64_t get_selected_index(const penreg_cv *cv, penreg_rule rule, int64_t target)
{
    int64_t index = -1;
    assert_ok(penreg_cv_choice(cv, rule, target, &index, NULL));
    return index;
}

double get_selected_lambda(const penreg_cv *cv, penreg_rule rule, int64_t target)
{
    double lambda = -1;
    assert_ok(penreg_cv_choice(cv, rule, target, NULL, &lambda));
    return lambda;
}

vector get_selected_model(const penreg_cv *cv, penreg_rule rule, int64_t target)
{
    const int64_t cols = penreg_path_cols(penreg_cv_path(cv, target));
    const vector model = make_zeros(cols + 1);
    assert_ok(penreg_cv_coefficients(cv, rule, target, model.data, model.data + 1, cols));
    return model;
}

penreg_moments *create_empty_moments(int64_t cols, int64_t targets)
{
    penreg_moments *moments = NULL;
    assert_ok(penreg_moments_new(cols, targets, &moments));
    return scope_moments(moments);
}

penreg_moments *compute_moments(problem p)
{
    penreg_moments *moments = create_empty_moments(p.cols, count_targets(p));
    assert_ok(penreg_moments_add(moments, create_data(p), create_options(p)));
    return moments;
}

vector get_moments_field(const penreg_moments *moments, penreg_moments_field field)
{
    double cols = 0;
    double targets = 0;
    assert_ok(penreg_moments_get(moments, PENREG_MOMENTS_COLS, &cols, 1));
    assert_ok(penreg_moments_get(moments, PENREG_MOMENTS_TARGETS, &targets, 1));
    const vector v = make_zeros(field == PENREG_MOMENTS_MEANS ? (int64_t)(cols + targets) : 1);
    assert_ok(penreg_moments_get(moments, field, v.data, v.length));
    return v;
}

penreg_path *fit_moments(const penreg_moments *moments, problem settings)
{
    penreg_path *path = NULL;
    assert_ok(penreg_moments_fit(moments, create_options(settings), &path));
    return scope_path(path);
}
