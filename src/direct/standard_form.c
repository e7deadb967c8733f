#include "direct/standard_form.h"

#include "base/index_list.h"
#include "base/tolerances.h"
#include "direct/standard_form_gram.h"
#include "direct/standard_form_rows.h"

/* The norm of column j of A is sqrt(weight / l2[j]). */
static bool needs_equilibration(const pr_penalty *penalty)
{
    double min_l2 = INFINITY;
    double max_l2 = 0;
    for (int64_t k = 0; k < penalty->used.count; k++) {
        const double l2 = penalty->l2[penalty->used.data[k]];
        min_l2 = l2 > 0 ? pr_min_double(min_l2, l2) : min_l2;
        max_l2 = pr_max_double(max_l2, l2);
    }
    return penalty->unpenalized.count < penalty->used.count &&
           max_l2 > pr_square(PR_MAX_COLUMN_NORM_RATIO) * min_l2;
}

/* Compares the largest column norm with the geometric mean of the norms. */
bool pr_has_dominant_columns(const pr_penalty *penalty)
{
    if (!needs_equilibration(penalty)) return false;
    double min_l2 = INFINITY;
    double log_sum = 0;
    for (int64_t k = 0; k < penalty->used.count; k++) {
        const double l2 = penalty->l2[penalty->used.data[k]];
        min_l2 = l2 > 0 ? pr_min_double(min_l2, l2) : min_l2;
        log_sum += l2 > 0 ? log(l2) : 0;
    }
    const double count = (double)(penalty->used.count - penalty->unpenalized.count);
    return log_sum / count - log(min_l2) > 2 * log(PR_DOMINANT_COLUMN_RATIO);
}

static pr_scaled_columns allocate_columns(pr_arena *arena, int64_t capacity)
{
    return (pr_scaled_columns){.cols = pr_allocate_list(arena, capacity),
                               .factor = PR_ALLOC(arena, double, capacity)};
}

/* Scale unpenalized and equilibrated columns to unit variance, and the rest to a unit penalty. */
static penreg_status split_columns(pr_arena *arena, pr_standard_form *form)
{
    const pr_penalty *penalty = &form->problem.penalty;
    pr_scaled_columns *unpenalized = &form->unpenalized.columns;
    const int64_t penalized_count = penalty->used.count - penalty->unpenalized.count;
    form->penalized = allocate_columns(arena, penalized_count);
    *unpenalized = allocate_columns(arena, penalty->unpenalized.count);
    if (form->problem.method != PR_BY_KERNEL && needs_equilibration(penalty))
        form->column_scales = PR_ALLOC(arena, double, penalized_count);
    PR_TRY(arena->status);
    for (int64_t k = 0; k < penalty->used.count; k++) {
        const int64_t j = penalty->used.data[k];
        const bool is_unpenalized = unpenalized->cols.count < penalty->unpenalized.count &&
                                    penalty->unpenalized.data[unpenalized->cols.count] == j;
        pr_scaled_columns *columns = is_unpenalized ? unpenalized : &form->penalized;
        const bool has_unit_variance = is_unpenalized || form->column_scales;
        columns->factor[columns->cols.count] =
            1 / (form->problem.scales->scale[j] * (has_unit_variance ? 1 : sqrt(penalty->l2[j])));
        if (!is_unpenalized && form->column_scales)
            form->column_scales[columns->cols.count] = 1 / sqrt(penalty->l2[j]);
        pr_append(&columns->cols, j);
    }
    return PENREG_OK;
}

penreg_status pr_to_standard_form(pr_arena *arena, const pr_exec_context *exec,
                                  const pr_ridge_problem *problem, pr_standard_form *out)
{
    *out = (pr_standard_form){.problem = *problem, .unpenalized.condition = 1};
    const bool is_gram = problem->method == PR_BY_GRAM;
    out->rows = is_gram ? problem->gram->rows : problem->data->row_weights.rows.count;
    out->weight = is_gram ? problem->gram->weight : problem->data->row_weights.weight_sum;
    out->targets = is_gram ? problem->gram->targets : problem->data->targets;
    out->center = PR_ALLOC(arena, double, out->targets);
    out->total_sum_squares = PR_ALLOC(arena, double, out->targets);
    out->sum_squares = PR_ALLOC(arena, double, out->targets);
    out->unpenalized.error_bound = PR_ALLOC_ZEROS(arena, double, out->targets);
    PR_TRY(split_columns(arena, out));
    PR_TRY((is_gram ? pr_standardize_gram : pr_standardize_rows)(arena, exec, out));
    for (int64_t k = 0; out->unpenalized.rank > 0 && k < out->penalized.cols.count; k++) {
        const double *column = pr_get_column(out->unpenalized.coupling, k);
        out->deflated_norm +=
            exec->kernels->dot(out->unpenalized.rank, column, column) * out->unpenalized.condition;
    }
    return PENREG_OK;
}
