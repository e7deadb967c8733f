#include "cv/loo_problem.h"

#include <assert.h>

#include "path/problem_cache.h"

/* q_i is 1 minus a sum of `rank` squares, so its error is a small multiple of epsilon times the
 * rank plus the condition number of the factorized matrix. That worst case is capped, so that an
 * ill-conditioned design does not have real complements treated as zero. */
static const double COMPLEMENT_ERROR_UNIT = 8 * DBL_EPSILON;
static const double MAX_COMPLEMENT_ERROR = 1e-7;

/* A compressed filter is accurate to epsilon relative to its largest factor, and its factors span
 * up to the condition number. Below this one, the smallest factor keeps 9 digits. */
static const double MAX_SHARED_FILTER_CONDITION = 1e7;

double pr_loo_get_held_out_unit(const pr_loo_problem *loo, int64_t target, int64_t i)
{
    const pr_standard_form *form = loo->spectrum->standard_form;
    const double row_weight = pr_get_weight(loo->data->row_weights.weights, i);
    const double train_weight = form->weight - row_weight;
    double y = 0;
    pr_read_response(loo->data, target, (pr_index_view){.first = i, .count = 1}, &y);
    const double removed_squares = row_weight * pr_square(y - form->center[target]) *
                                   (form->problem.has_intercept ? form->weight / train_weight : 1);
    const double sum_squares = pr_max_double(form->total_sum_squares[target] - removed_squares,
                                             DBL_EPSILON * form->total_sum_squares[target]);
    return pr_get_lambda_unit(loo->options, train_weight) *
           pr_get_l2_unit(loo->options, sum_squares, train_weight);
}

static penreg_status compute_basis(pr_arena *arena, pr_loo_problem *loo,
                                   const pr_exec_context *exec)
{
    const pr_spectrum *spectrum = loo->spectrum;
    const int64_t cols = loo->data->x->cols;
    loo->basis = pr_allocate_zero_matrix(arena, cols, loo->unpenalized_rank + spectrum->rank);
    loo->centers = PR_ALLOC(arena, double, cols);
    PR_TRY(arena->status);
    pr_get_centers(spectrum->standard_form, loo->centers);
    PR_TRY(pr_get_spectrum_basis(spectrum, exec, loo->basis));
    for (int64_t k = 0; k < spectrum->rank; k++) {
        double *column = pr_get_column(loo->basis, loo->unpenalized_rank + k);
        exec->kernels->scale(cols, sqrt(spectrum->inverse_eigenvalues[k]), NULL, column, 0, column);
    }
    return PENREG_OK;
}

static bool has_row_shifts(const pr_loo_problem *loo)
{
    const pr_row_weights *row_weights = &loo->data->row_weights;
    for (int64_t k = 0;
         loo->options->per_observation && row_weights->weights && k < row_weights->rows.count; k++)
        if (row_weights->weights[pr_get_index(row_weights->rows, k)] !=
            row_weights->weights[row_weights->max_weight_row])
            return true;
    return pr_scales_response(loo->options);
}

/* Shares the longest grid. */
static penreg_status share_filters(pr_arena *arena, pr_loo_problem *loo,
                                   const pr_exec_context *exec)
{
    int64_t target = 0;
    while (pr_loo_get_slice(loo, target).count < loo->max_length)
        target++;
    const pr_filter_spec spec = {
        .kind = PR_FILTER_RESIDUAL,
        .rank = loo->spectrum->rank,
        .eigenvalues = loo->spectrum->eigenvalues,
        .unit = pr_loo_get_held_out_unit(loo, target, loo->data->row_weights.max_weight_row),
        .min_shift = pr_loo_get_shift_floor(loo)};
    const int64_t block_count = pr_ceil_div(loo->spectrum->standard_form->rows, PR_LOO_BLOCK_ROWS);
    return pr_share_filters(arena, &spec, pr_loo_get_slice(loo, target),
                            loo->path->targets * block_count, exec, &loo->shared_filters);
}

static double get_condition_number(const pr_spectrum *spectrum)
{
    const double norm = spectrum->range.max + spectrum->standard_form->deflated_norm;
    return spectrum->min_eigenvalue > 0 ? norm / spectrum->min_eigenvalue : 1;
}

static double bound_complement_error(const pr_spectrum *spectrum)
{
    const double condition = get_condition_number(spectrum);
    const bool is_svd = spectrum->standard_form->problem.method == PR_BY_SVD;
    const double amplification = (double)spectrum->rank + (is_svd ? sqrt(condition) : condition);
    return pr_min_double(MAX_COMPLEMENT_ERROR, COMPLEMENT_ERROR_UNIT * amplification);
}

static void compute_projections(const pr_loo_problem *loo)
{
    const pr_spectrum *spectrum = loo->spectrum;
    pr_get_projected_rhs(spectrum, loo->projections);
    for (int64_t t = 0; t < loo->projections.cols; t++) {
        double *c = pr_get_column(loo->projections, t) + loo->unpenalized_rank;
        for (int64_t k = 0; k < spectrum->rank; k++)
            c[k] *= sqrt(spectrum->inverse_eigenvalues[k]);
    }
}

penreg_status pr_loo_problem_init(pr_arena *arena, pr_loo_problem *loo, double min_shift,
                                  const pr_exec_context *exec)
{
    assert(loo->spectrum && loo->max_length > 0);
    const pr_spectrum *spectrum = loo->spectrum;
    const pr_standard_form *form = spectrum->standard_form;
    loo->unpenalized_rank = form->unpenalized.rank;
    loo->has_row_shifts = has_row_shifts(loo);
    loo->complement_error = bound_complement_error(spectrum);
    loo->min_filter = PR_ALLOC(arena, double, spectrum->rank);
    loo->projections =
        pr_allocate_matrix(arena, loo->unpenalized_rank + spectrum->rank, form->targets);
    PR_TRY(arena->status);
    pr_compute_residual_filter(exec->kernels, spectrum->rank, spectrum->eigenvalues,
                               pr_loo_compute_shift(loo, min_shift, 1), loo->min_filter);
    compute_projections(loo);
    if (form->problem.method == PR_BY_GRAM) PR_TRY(compute_basis(arena, loo, exec));
    if (loo->has_row_shifts || get_condition_number(spectrum) >= MAX_SHARED_FILTER_CONDITION)
        return PENREG_OK;
    return share_filters(arena, loo, exec);
}
