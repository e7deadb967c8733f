/* On tall data the moments of each fold are computed once, and a training set's are the merge of
 * the other folds'. Subtracting a fold from the total would be faster, but one outlier would cause
 * catastrophic cancellation. */
#include "cv/context.h"

#include <assert.h>

#include "base/tuning.h"

enum { MIN_FOLD_ROWS_TO_MERGE = 8 }; /* With fewer, accumulating rows is faster than merging. */

/* The moments of all folds cost MOMENTS_PASSES passes over X for the column statistics and the
 * centering, plus one pass per GRAM_COLUMNS_PER_PASS columns for the BLAS-3 product. */
enum { MOMENTS_PASSES = 4, GRAM_COLUMNS_PER_PASS = 8 };

/* The moments form a tree, so that a range of K folds takes O(log K) merges. Node k < K is fold k,
 * and node K + g is the merge of the GROUP_SIZE nodes from g GROUP_SIZE on. */
enum { GROUP_SIZE = 16 };

static penreg_status merge_nodes(const pr_cv_context *cv_context, int64_t first, int64_t end,
                                 const pr_exec_context *exec, penreg_moments *sum)
{
    const int64_t fold_count = cv_context->splits.count;
    for (int64_t k = first; k < end; k++)
        PR_TRY(pr_moments_merge(sum,
                                k < fold_count ? cv_context->fold_moments[k]
                                               : cv_context->group_moments[k - fold_count],
                                exec->kernels));
    return PENREG_OK;
}

static penreg_status build_groups(pr_cv_context *cv_context, const pr_exec_context *exec)
{
    const penreg_moments *first = cv_context->fold_moments[0];
    const int64_t count = (cv_context->splits.count - 1) / (GROUP_SIZE - 1);
    cv_context->group_moments = PR_ALLOC_ZEROS(&cv_context->arena, penreg_moments *, count);
    PR_TRY(cv_context->arena.status);
    cv_context->group_count = count;
    for (int64_t g = 0; g < count; g++) {
        PR_TRY(pr_moments_create(first->cols, first->targets, &cv_context->group_moments[g]));
        PR_TRY(merge_nodes(cv_context, g * GROUP_SIZE, (g + 1) * GROUP_SIZE, exec,
                           cv_context->group_moments[g]));
    }
    return PENREG_OK;
}

static penreg_status merge_fold_range(const pr_cv_context *cv_context, int64_t first, int64_t end,
                                      const pr_exec_context *exec, penreg_moments *sum)
{
    for (;;) { /* Merge the incomplete groups at both ends, and go up one level. */
        const int64_t first_group = pr_ceil_div(first, GROUP_SIZE);
        const int64_t end_group = end / GROUP_SIZE;
        if (first_group >= end_group) return merge_nodes(cv_context, first, end, exec, sum);
        PR_TRY(merge_nodes(cv_context, first, first_group * GROUP_SIZE, exec, sum));
        PR_TRY(merge_nodes(cv_context, end_group * GROUP_SIZE, end, exec, sum));
        first = cv_context->splits.count + first_group;
        end = cv_context->splits.count + end_group;
    }
}

static penreg_status merge_first_folds(const pr_cv_context *cv_context, int64_t count,
                                       const pr_exec_context *exec, penreg_moments **out)
{
    assert(cv_context->has_fold_moments);
    const penreg_moments *first = cv_context->fold_moments[0];
    PR_TRY(pr_moments_create(first->cols, first->targets, out));
    return merge_fold_range(cv_context, 0, count, exec, *out);
}

penreg_status pr_merge_training_moments(const pr_cv_context *cv_context, int64_t fold,
                                        const pr_exec_context *exec, penreg_moments **out)
{
    PR_TRY(merge_first_folds(cv_context, fold, exec, out));
    return merge_fold_range(cv_context, fold + 1, cv_context->splits.count, exec, *out);
}

static penreg_status compute_fold_moments(void *context, int64_t fold, const pr_exec_context *exec)
{
    const pr_cv_context *cv_context = context;
    pr_arena arena = {0};
    pr_data test;
    penreg_moments *moments = NULL;
    penreg_status status =
        pr_get_split_rows(&arena, &cv_context->splits, fold, PR_TEST_ROWS, &test);
    status = status ? status : pr_compute_moments(&test, exec, &moments);
    cv_context->fold_moments[fold] = moments;
    return pr_destroy_and_return(&arena, status);
}

static bool should_merge_moments(const pr_cv_context *cv_context, const penreg_options *options)
{
    const pr_data *data = cv_context->problem.data;
    const double bytes =
        sizeof(double) * (double)pr_count_moment_products(data->x->cols, data->targets);
    return cv_context->splits.is_partition && pr_uses_gram(&cv_context->problem, options) &&
           data->row_weights.rows.count >= MIN_FOLD_ROWS_TO_MERGE * cv_context->splits.count &&
           bytes * (double)cv_context->splits.count <= PR_MAX_WORKSPACE_BYTES;
}

static penreg_status init_from_rows(pr_cv_context *cv_context, const pr_data *data,
                                    const penreg_folds *folds, const penreg_options *options,
                                    const pr_exec_context *exec)
{
    pr_splits *splits = &cv_context->splits;
    cv_context->has_rows = true;
    cv_context->problem.data = data;
    PR_TRY(pr_plan_splits(&cv_context->arena, folds, data, (penreg_family)options->family, splits));
    if (!should_merge_moments(cv_context, options)) return pr_report_progress(exec, 1, 0);
    cv_context->fold_moments =
        PR_ALLOC_ZEROS(&cv_context->arena, const penreg_moments *, splits->count);
    PR_TRY(cv_context->arena.status);
    cv_context->has_fold_moments = true;
    const double pass_count = MOMENTS_PASSES + (double)data->x->cols / GRAM_COLUMNS_PER_PASS;
    return pr_run_tasks(exec, splits->count, pr_estimate_pass_cost(data->x) * pass_count,
                        compute_fold_moments, cv_context);
}

/* Folds with zero weight are dropped. */
static penreg_status init_from_moments(pr_cv_context *cv_context,
                                       const penreg_moments *const *folds, int64_t count)
{
    pr_splits *splits = &cv_context->splits;
    cv_context->fold_moments = PR_ALLOC(&cv_context->arena, const penreg_moments *, count);
    splits->test_weights = PR_ALLOC(&cv_context->arena, double, count);
    PR_TRY(cv_context->arena.status);
    cv_context->has_fold_moments = true;
    splits->is_partition = true;
    for (int64_t k = 0; k < count; k++) {
        if (folds[k]->weight == 0) continue;
        cv_context->fold_moments[splits->count] = folds[k];
        splits->test_weights[splits->count++] = folds[k]->weight;
    }
    PR_REQUIRE(splits->count >= 2, PENREG_ERR_ARGUMENT,
               "cross-validation requires two folds with weight, but has %" PRId64, splits->count);
    return PENREG_OK;
}

penreg_status pr_cv_context_init(pr_cv_context *cv_context, const pr_cv_source *source,
                                 const penreg_options *options, const pr_exec_context *exec)
{
    *cv_context = (pr_cv_context){0};
    if (source->kind == PR_SOURCE_ROWS)
        PR_TRY(init_from_rows(cv_context, source->rows.data, source->rows.folds, options, exec));
    else
        PR_TRY(init_from_moments(cv_context, source->moments.folds, source->moments.count));
    if (!cv_context->has_fold_moments) return PENREG_OK;
    PR_TRY(build_groups(cv_context, exec));
    PR_TRY(
        merge_first_folds(cv_context, cv_context->splits.count, exec, &cv_context->merged_moments));
    cv_context->problem.moments = cv_context->merged_moments;
    return PENREG_OK;
}

void pr_cv_context_destroy(pr_cv_context *cv_context)
{
    const bool owns_moments = cv_context->has_rows && cv_context->has_fold_moments;
    for (int64_t k = 0; owns_moments && k < cv_context->splits.count; k++)
        pr_moments_free((penreg_moments *)cv_context->fold_moments[k]);
    for (int64_t g = 0; g < cv_context->group_count; g++)
        pr_moments_free(cv_context->group_moments[g]);
    pr_moments_free(cv_context->merged_moments);
    pr_problem_destroy(&cv_context->problem);
    pr_arena_destroy(&cv_context->arena);
}
