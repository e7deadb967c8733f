/* The single-call interface: one lambda, plain arrays. */
#include "api/arguments.h"

typedef struct fit_handles {
    penreg_data *data;
    penreg_options *options;
    penreg_path *path;
} fit_handles;

static penreg_status fit_single_lambda(fit_handles *handles, const double *y, double lambda,
                                       double l1_ratio)
{
    PR_TRY(penreg_data_set_response(handles->data, y, handles->data->x.rows, 1));
    PR_TRY(penreg_options_new(&handles->options));
    PR_TRY(penreg_options_set(handles->options, PENREG_OPT_L1_RATIO, l1_ratio));
    PR_TRY(penreg_options_set_array(handles->options, PENREG_OPT_LAMBDAS, &lambda, 1));
    return penreg_fit(handles->data, handles->options, &handles->path);
}

static penreg_status read_fit(const penreg_path *path, penreg_status status, double *intercept,
                              double *coefficients)
{
    PR_TRY(status);
    PR_TRY(penreg_path_coefficients(path, 0, 0, 1, coefficients, penreg_path_cols(path)));
    PR_TRY(penreg_path_get(path, PENREG_PATH_INTERCEPT, 0, intercept, 1));
    return status;
}

penreg_status penreg_elastic_net(const double *x, const double *y, int64_t rows, int64_t cols,
                                 double lambda, double l1_ratio, double *intercept,
                                 double *coefficients)
{
    PR_NOT_NULL(x);
    PR_NOT_NULL(intercept);
    PR_NOT_NULL(coefficients);
    fit_handles handles = {0};
    PR_TRY(penreg_data_dense(x, PENREG_DOUBLE, PENREG_COL_MAJOR, rows, cols, 0, &handles.data));
    penreg_status status = fit_single_lambda(&handles, y, lambda, l1_ratio);
    status = read_fit(handles.path, status, intercept, coefficients);
    penreg_path_free(handles.path);
    penreg_options_free(handles.options);
    penreg_data_free(handles.data);
    return status;
}

penreg_status penreg_ridge(const double *x, const double *y, int64_t rows, int64_t cols,
                           double lambda, double *intercept, double *coefficients)
{
    return penreg_elastic_net(x, y, rows, cols, lambda, 0, intercept, coefficients);
}

penreg_status penreg_lasso(const double *x, const double *y, int64_t rows, int64_t cols,
                           double lambda, double *intercept, double *coefficients)
{
    return penreg_elastic_net(x, y, rows, cols, lambda, 1, intercept, coefficients);
}
