/* The functions that fit and cross-validate. */
#include "path/fit.h"
#include "api/arguments.h"
#include "cv/cv.h"

static penreg_status check_convergence(const penreg_path *path, double tol)
{
    for (int64_t t = 0; t < path->targets; t++) {
        const pr_point *point = pr_find_nonconverged(&path->target_paths[t]);
        PR_REQUIRE(!point, PENREG_NOT_CONVERGED,
                   "the fit of target %" PRId64 " at lambda = %g did not converge: after %" PRId64
                   " iterations its gap is %.2g, and tol is %g",
                   t, point->lambda, point->iterations, point->gap, tol);
    }
    return PENREG_OK;
}

static penreg_status fit_problem(pr_problem_cache problem, const penreg_options *options,
                                 const pr_exec_context *exec, penreg_path **out)
{
    PR_TRY(pr_check_options(options, pr_get_column_count(&problem), pr_get_target_count(&problem)));
    PR_TRY(pr_check_weight_sum(pr_get_weight_sum(&problem)));
    const penreg_status status = pr_fit_path(&problem, options, NULL, exec, out);
    pr_problem_destroy(&problem);
    return status < 0 ? status : check_convergence(*out, options->tol);
}

penreg_status penreg_fit(const penreg_data *data, const penreg_options *options, penreg_path **out)
{
    PR_CLEAR_OUT(out);
    PR_NOT_NULL(data);
    options = pr_get_options_or_defaults(options);
    pr_call_state call;
    pr_input input;
    const pr_exec_context *exec = pr_begin_call_with_options(&call, options);
    penreg_status status = pr_init_input(&input, data, options, exec);
    status =
        status ? status : fit_problem((pr_problem_cache){.data = &input.data}, options, exec, out);
    return pr_path_free_on_error(pr_end_call(&call, pr_destroy_and_return(&input.arena, status)),
                                 out);
}

static penreg_status check_moments_family(const penreg_options *options)
{
    PR_REQUIRE(pr_get_fit_family(options)->is_quadratic, PENREG_ERR_UNSUPPORTED,
               "moments can be fitted only with the Gaussian family");
    return PENREG_OK;
}

penreg_status penreg_moments_fit(const penreg_moments *moments, const penreg_options *options,
                                 penreg_path **out)
{
    PR_CLEAR_OUT(out);
    PR_NOT_NULL(moments);
    options = pr_get_options_or_defaults(options);
    PR_TRY(check_moments_family(options));
    pr_call_state call;
    const pr_exec_context *exec = pr_begin_call_with_options(&call, options);
    return pr_path_free_on_error(
        pr_end_call(&call, fit_problem((pr_problem_cache){.moments = moments}, options, exec, out)),
        out);
}

static penreg_status cross_validate_rows(pr_input *input, const penreg_data *data,
                                         const penreg_folds *folds, const penreg_options *options,
                                         const pr_exec_context *exec, penreg_cv **out)
{
    static const penreg_folds DEFAULT_FOLDS = {.kind = PR_FOLDS_SHUFFLED};
    PR_TRY(pr_init_input(input, data, options, exec));
    PR_TRY(pr_check_options(options, data->x.cols, data->targets));
    PR_TRY(pr_check_weight_sum(input->data.row_weights.weight_sum));
    const pr_cv_source source = {
        .kind = PR_SOURCE_ROWS,
        .rows = {.data = &input->data, .folds = folds ? folds : &DEFAULT_FOLDS}};
    return pr_cross_validate(&source, options, exec, out);
}

penreg_status penreg_cross_validate(const penreg_data *data, const penreg_folds *folds,
                                    const penreg_options *options, penreg_cv **out)
{
    PR_CLEAR_OUT(out);
    PR_NOT_NULL(data);
    options = pr_get_options_or_defaults(options);
    PR_REQUIRE(options->metric <= PENREG_METRIC_ABSOLUTE || options->family == PENREG_BINOMIAL,
               PENREG_ERR_UNSUPPORTED,
               "the misclassification and AUC metrics require the binomial family");
    pr_call_state call;
    pr_input input;
    const penreg_status status = cross_validate_rows(
        &input, data, folds, options, pr_begin_call_with_options(&call, options), out);
    return pr_cv_free_on_error(pr_end_call(&call, pr_destroy_and_return(&input.arena, status)),
                               out);
}

static penreg_status check_fold_moments(const penreg_moments *const *folds, int64_t count)
{
    double weight_sum = 0;
    PR_NOT_NULL(folds);
    PR_TRY(pr_check_size("count", count, 2));
    for (int64_t k = 0; k < count; k++) {
        PR_REQUIRE(folds[k], PENREG_ERR_ARGUMENT, "folds[%" PRId64 "] is NULL", k);
        PR_REQUIRE(folds[k]->cols == folds[0]->cols && folds[k]->targets == folds[0]->targets,
                   PENREG_ERR_ARGUMENT,
                   "folds[%" PRId64 "] differs from folds[0] in cols or targets", k);
        weight_sum += folds[k]->weight;
    }
    return weight_sum > 0 ? pr_check_weight_sum(weight_sum) : PENREG_OK;
}

penreg_status penreg_moments_cross_validate(const penreg_moments *const *folds, int64_t count,
                                            const penreg_options *options, penreg_cv **out)
{
    PR_CLEAR_OUT(out);
    options = pr_get_options_or_defaults(options);
    PR_TRY(check_fold_moments(folds, count));
    PR_TRY(check_moments_family(options));
    PR_REQUIRE(options->metric <= PENREG_METRIC_SQUARED, PENREG_ERR_UNSUPPORTED,
               "moments can be scored only by the metric of squared error");
    PR_REQUIRE(!options->keep_predictions, PENREG_ERR_UNSUPPORTED,
               "moments have no rows, so there are no predictions to keep");
    PR_TRY(pr_check_options(options, folds[0]->cols, folds[0]->targets));
    pr_call_state call;
    const pr_cv_source source = {.kind = PR_SOURCE_MOMENTS,
                                 .moments = {.folds = folds, .count = count}};
    return pr_cv_free_on_error(
        pr_end_call(&call, pr_cross_validate(&source, options,
                                             pr_begin_call_with_options(&call, options), out)),
        out);
}
