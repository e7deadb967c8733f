#include "path/spectrum_cache.h"

/* The fraction of the progress that the column statistics take, before the rows are factorized. */
static const double COLUMN_STATS_PROGRESS = 0.1;

penreg_status pr_create_ridge_problem(pr_arena *arena, const pr_problem_cache *problem,
                                      const penreg_options *options,
                                      const pr_representation *representation,
                                      pr_ridge_method method, pr_ridge_problem *out)
{
    *out = (pr_ridge_problem){.data = problem->data,
                              .gram = representation->gram,
                              .scales = representation->scales,
                              .has_intercept = options->intercept,
                              .method = method};
    return pr_create_penalty(arena, options, representation->scales->scale,
                             pr_get_column_count(problem), &out->penalty);
}

static penreg_status compute_standard_form(pr_problem_cache *problem, const penreg_options *options,
                                           pr_ridge_method method, bool supports_svd,
                                           const pr_exec_context *exec)
{
    pr_ridge_cache *ridge = &problem->ridge;
    pr_arena_destroy(&ridge->arena);
    *ridge = (pr_ridge_cache){0};
    const double read_progress = method == PR_BY_GRAM ? 1 : COLUMN_STATS_PROGRESS;
    const pr_exec_context read_context = pr_create_subcontext(exec, read_progress);
    const pr_exec_context reduction_context = pr_create_subcontext(exec, 1 - read_progress);
    pr_representation representation;
    pr_ridge_problem ridge_problem;
    PR_TRY(pr_get_representation(problem, options->intercept,
                                 method == PR_BY_GRAM ? PR_FROM_GRAM : PR_FROM_ROWS, false,
                                 &read_context, &representation));
    PR_TRY(pr_create_ridge_problem(&ridge->arena, problem, options, &representation, method,
                                   &ridge_problem));
    if (method == PR_BY_KERNEL && supports_svd && pr_has_dominant_columns(&ridge_problem.penalty))
        ridge_problem.method = PR_BY_SVD;
    PR_TRY(pr_to_standard_form(&ridge->arena, &reduction_context, &ridge_problem,
                               &ridge->standard_form));
    ridge->has_standard_form = true;
    return PENREG_OK;
}

penreg_status pr_prepare_standard_form(pr_problem_cache *problem, const penreg_options *options,
                                       const pr_plan *plan, const pr_exec_context *exec)
{
    if (problem->ridge.has_standard_form) return PENREG_OK;
    PR_TRY(pr_check_order(plan->factorization == PR_BY_KERNEL ? pr_get_row_count(problem)
                                                              : pr_get_column_count(problem)));
    return compute_standard_form(problem, options, plan->factorization, plan->supports_svd, exec);
}

penreg_status pr_get_approximate_spectrum(pr_problem_cache *problem, const penreg_options *options,
                                          const pr_plan *plan, const pr_exec_context *exec,
                                          const pr_spectrum **out)
{
    pr_ridge_cache *ridge = &problem->ridge;
    *out = &ridge->spectrum;
    PR_TRY(pr_prepare_standard_form(problem, options, plan, exec));
    if (!ridge->is_decomposed)
        PR_TRY(pr_compute_spectrum(&ridge->arena, exec, &ridge->standard_form, &ridge->spectrum));
    ridge->is_decomposed = true;
    return PENREG_OK;
}

penreg_status pr_get_planned_spectrum(pr_problem_cache *problem, const penreg_options *options,
                                      const pr_plan *plan, double min_shift,
                                      const pr_exec_context *exec, const pr_spectrum **out)
{
    const pr_standard_form *standard_form = &problem->ridge.standard_form;
    PR_TRY(pr_get_approximate_spectrum(problem, options, plan, exec, out));
    if (!plan->supports_svd || standard_form->problem.method == PR_BY_SVD ||
        min_shift == INFINITY ||
        pr_meets_accuracy(standard_form, (*out)->range, min_shift, options->tol))
        return PENREG_OK;
    const pr_exec_context silent_context = pr_create_subcontext(exec, 0);
    PR_TRY(compute_standard_form(problem, options, PR_BY_SVD, true, &silent_context));
    return pr_get_approximate_spectrum(problem, options, plan, exec, out);
}

penreg_status pr_get_spectrum(pr_problem_cache *problem, const penreg_options *options,
                              double min_shift, const pr_exec_context *exec,
                              const pr_spectrum **out)
{
    const pr_plan_input input = pr_describe_problem(problem, options);
    const pr_plan plan = pr_choose_plan(&input);
    return pr_get_planned_spectrum(problem, options, &plan, min_shift, exec, out);
}
