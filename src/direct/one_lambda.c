#include "direct/one_lambda.h"

#include "base/blas.h"
#include "base/tolerances.h"

/* out = D (form->matrix + diag(shifts)) D, where D = diag(scaling). For equilibrated columns D
 * gives a unit diagonal, so that the condition number of out is the one that limits Cholesky's
 * accuracy. */
static void shift_matrix(const pr_standard_form *form, const pr_kernels *kernels, double lambda,
                         double *shifts, double *scaling, pr_matrix_view out)
{
    pr_copy_matrix(form->matrix, out);
    for (int64_t k = 0; k < out.rows; k++) {
        shifts[k] = form->column_scales ? lambda / pr_square(form->column_scales[k]) : lambda;
        scaling[k] = form->column_scales ? 1 / sqrt(form->weight + shifts[k]) : 1;
        pr_get_column(out, k)[k] += shifts[k];
    }
    for (int64_t k = 0; form->column_scales && k < out.rows; k++)
        kernels->scale(out.rows - k, scaling[k], scaling + k, pr_get_column(out, k) + k, 0,
                       pr_get_column(out, k) + k);
}

/* df = order - trace(diag(shifts) (matrix + diag(shifts))^-1) */
static double compute_df(const pr_kernels *kernels, pr_matrix_view inverse_factor,
                         const double *shifts, const double *scaling)
{
    double df = 0;
    for (int64_t k = 0; k < inverse_factor.rows; k++) {
        const double *column = pr_get_column(inverse_factor, k) + k;
        df += 1 - shifts[k] * scaling[k] * scaling[k] *
                      kernels->dot(inverse_factor.rows - k, column, column);
    }
    return df;
}

static pr_eigenvalue_range estimate_eigenvalue_range(const pr_standard_form *form,
                                                     pr_conditioning conditioning, double lambda)
{
    if (!form->column_scales)
        return (pr_eigenvalue_range){.max = conditioning.norm,
                                     .min =
                                         pr_max_double(0, 1 / conditioning.inverse_norm - lambda),
                                     .size = conditioning.norm + form->deflated_norm};
    const double condition =
        (conditioning.norm + form->deflated_norm / form->weight) * conditioning.inverse_norm;
    return (pr_eigenvalue_range){.max = INFINITY, .size = INFINITY, .scaled_condition = condition};
}

penreg_status pr_solve_one_lambda(pr_arena *arena, const pr_exec_context *exec,
                                  const pr_standard_form *form, double lambda,
                                  pr_one_lambda_solution *out)
{
    const pr_kernels *kernels = exec->kernels;
    const int64_t order = form->matrix.rows;
    const pr_matrix_view shifted = pr_allocate_matrix(arena, order, order);
    double *shifts = PR_ALLOC(arena, double, order);
    double *scaling = PR_ALLOC(arena, double, order);
    *out = (pr_one_lambda_solution){.solutions = pr_allocate_matrix(arena, order, form->targets),
                                    .fits = PR_ALLOC(arena, pr_ridge_fit, form->targets),
                                    .range = {.is_invalid = true}};
    PR_TRY(arena->status);
    shift_matrix(form, kernels, lambda, shifts, scaling, shifted);
    for (int64_t t = 0; t < form->targets; t++)
        kernels->scale(order, 1, scaling, pr_get_column(form->rhs, t), 0,
                       pr_get_column(out->solutions, t));
    pr_conditioning conditioning;
    PR_TRY(pr_solve_definite(shifted, out->solutions, &conditioning));
    const double norm = form->column_scales
                            ? form->weight * pr_square(pr_get_max_column_scale(form)) + lambda
                            : conditioning.norm;
    if (!isfinite(conditioning.inverse_norm) || norm < PR_MIN_SHIFTED_NORM_RATIO * lambda)
        return PENREG_OK;
    out->range = estimate_eigenvalue_range(form, conditioning, lambda);
    const double df = compute_df(kernels, shifted, shifts, scaling);
    for (int64_t t = 0; t < form->targets; t++) {
        double *x = pr_get_column(out->solutions, t);
        kernels->scale(order, 1, scaling, x, 0, x);
        const double penalty = kernels->compute_sums(order, shifts, x, 0).sum_squares;
        const double fitted_sum_squares = kernels->dot(order, x, pr_get_column(form->rhs, t));
        /* With PR_BY_KERNEL the residual is lambda x, and u = A'x. */
        out->fits[t] =
            form->problem.method == PR_BY_KERNEL
                ? (pr_ridge_fit){.rss = lambda * penalty,
                                 .squared_norm = fitted_sum_squares - penalty,
                                 .df = df}
                : (pr_ridge_fit){.rss = form->sum_squares[t] - fitted_sum_squares - penalty,
                                 .squared_norm = penalty / lambda,
                                 .df = df};
        out->fits[t].rss = pr_max_double(0, out->fits[t].rss);
    }
    return pr_report_progress(exec, 0, pow((double)order, 3) / 2 / PR_BLAS3_SPEEDUP);
}
