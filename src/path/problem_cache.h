/* The rows or moments to be fitted, with what has been derived from them. Each derived part is
 * computed on first use, and serves every later fit: other L1 ratios, or a longer grid. */
#ifndef PR_PROBLEM_CACHE_H
#define PR_PROBLEM_CACHE_H

#include "path/plan.h"
#include "path/settings.h"

/* The standard form of the ridge problem, and its spectrum. See spectrum_cache.h. */
typedef struct pr_ridge_cache {
    pr_arena arena;
    bool has_standard_form, is_decomposed;
    pr_standard_form standard_form;
    pr_spectrum spectrum;
} pr_ridge_cache;

typedef struct pr_problem_cache {
    /* The caller sets at least one of the first two, and may set the next three. */
    const pr_data *data;
    const penreg_moments
        *moments; /* Also set when a Gram matrix has been computed from the data. */
    const pr_quantized_matrix *quantized; /* Of these rows or more; may belong to another cache. */
    bool is_fold;                         /* Then no quantized matrix is computed. */
    bool prefers_spectrum;                /* Leave-one-out needs it, whatever it costs. */

    /* Initially zero */
    pr_arena arena;
    penreg_moments *own_moments;
    pr_scales row_scales;
    pr_quantized_matrix own_quantized;
    pr_gram gram, sparse_gram;
    pr_ridge_cache ridge;
} pr_problem_cache;

void pr_problem_destroy(pr_problem_cache *problem);

static inline int64_t pr_get_column_count(const pr_problem_cache *problem)
{
    return problem->data ? problem->data->x->cols : problem->moments->cols;
}

static inline int64_t pr_get_target_count(const pr_problem_cache *problem)
{
    return problem->data ? problem->data->targets : problem->moments->targets;
}

static inline int64_t pr_get_row_count(const pr_problem_cache *problem)
{
    return problem->data ? problem->data->row_weights.rows.count : problem->moments->rows;
}

static inline double pr_get_weight_sum(const pr_problem_cache *problem)
{
    return problem->data ? problem->data->row_weights.weight_sum : problem->moments->weight;
}

/* The input of pr_choose_plan(), on the options' grid and without the sparse product count. */
pr_plan_input pr_describe_problem(const pr_problem_cache *problem, const penreg_options *options);

/* From that plan: whether ridge is factorized, and whether the fit uses the dense Gram matrix. */
bool pr_is_direct_ridge(const pr_problem_cache *problem, const penreg_options *options);
bool pr_uses_gram(const pr_problem_cache *problem, const penreg_options *options);

penreg_status pr_get_representation(pr_problem_cache *problem, bool has_intercept,
                                    pr_representation_kind kind, bool quantizes,
                                    const pr_exec_context *exec, pr_representation *out);

#endif
