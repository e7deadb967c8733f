#include "cv/folds.h"

/* The multiplicity of each row in the training or test set of a listed or forward split. */
static void compute_multiplicities(const penreg_folds *folds, int64_t n, int64_t fold,
                                   pr_split_side side, double *multiplicities)
{
    const bool is_test = side == PR_TEST_ROWS;
    pr_fill(n, 0, multiplicities);
    if (folds->kind == PR_FOLDS_LISTED) {
        const pr_int64_array rows = is_test ? folds->listed[fold].test : folds->listed[fold].train;
        for (int64_t e = 0; e < rows.count; e++)
            multiplicities[rows.data[e]]++;
        return;
    }
    const int64_t block_size = n / (folds->count + 1);
    const int64_t start = n - (folds->count - fold) * block_size;
    pr_fill(is_test ? block_size : start - folds->gap, 1,
            is_test ? multiplicities + start : multiplicities);
}

static penreg_status check_row_indices(pr_int64_array rows, int64_t n, int64_t split,
                                       const char *array_name)
{
    for (int64_t e = 0; e < rows.count; e++)
        PR_REQUIRE(rows.data[e] < n, PENREG_ERR_ARGUMENT,
                   "%s[%" PRId64 "] of split %" PRId64 " is %" PRId64 ", but there are %" PRId64
                   " rows",
                   array_name, e, split, rows.data[e], n);
    return PENREG_OK;
}

static penreg_status check_splits(const penreg_folds *folds, int64_t n)
{
    for (int64_t k = 0; folds->kind == PR_FOLDS_LISTED && k < folds->count; k++) {
        PR_TRY(check_row_indices(folds->listed[k].train, n, k, "train"));
        PR_TRY(check_row_indices(folds->listed[k].test, n, k, "test"));
    }
    PR_REQUIRE(folds->kind == PR_FOLDS_LISTED ||
                   (folds->count < n && n - folds->count * (n / (folds->count + 1)) > folds->gap),
               PENREG_ERR_ARGUMENT,
               "%" PRId64 " rows are too few for %" PRId64 " forward folds with a gap of %" PRId64,
               n, folds->count, folds->gap);
    return PENREG_OK;
}

/* Listed splits often form a partition. This is detected, because partitions are fitted
 * faster. */
static penreg_status plan_general_splits(pr_arena *arena, pr_splits *splits)
{
    const int64_t n = splits->data->x->rows;
    PR_TRY(check_splits(splits->folds, n));
    splits->test_weights = PR_ALLOC(arena, double, splits->folds->count);
    splits->fold_indices = PR_ALLOC(arena, int64_t, splits->folds->count);
    double *train = PR_ALLOC(arena, double, n);
    double *test = PR_ALLOC(arena, double, n);
    PR_TRY(arena->status);
    for (int64_t k = 0; k < splits->folds->count; k++) {
        compute_multiplicities(splits->folds, n, k, PR_TRAINING_ROWS, train);
        compute_multiplicities(splits->folds, n, k, PR_TEST_ROWS, test);
        double train_weight = 0;
        double test_weight = 0;
        for (int64_t i = 0; i < n; i++) {
            train_weight += train[i] * pr_get_weight(splits->data->row_weights.weights, i);
            test_weight += test[i] * pr_get_weight(splits->data->row_weights.weights, i);
        }
        if (train_weight == 0 || test_weight == 0) continue;
        for (int64_t i = 0; i < n; i++) {
            splits->is_partition &=
                train[i] + test[i] == 1 && (test[i] == 0 || splits->fold_of_row[i] < 0);
            splits->fold_of_row[i] = test[i] > 0 ? (int32_t)splits->count : splits->fold_of_row[i];
        }
        splits->fold_indices[splits->count] = k;
        splits->test_weights[splits->count++] = test_weight;
    }
    for (int64_t k = 0; k < splits->data->row_weights.rows.count; k++)
        splits->is_partition &=
            splits->fold_of_row[pr_get_index(splits->data->row_weights.rows, k)] >= 0;
    return PENREG_OK;
}

static penreg_status plan_partition(pr_arena *arena, pr_splits *splits, penreg_family family)
{
    const pr_row_weights *row_weights = &splits->data->row_weights;
    pr_arena workspace = {0};
    PR_TRY(pr_destroy_and_return(&workspace,
                                 pr_assign_folds(&workspace, splits->folds, splits->data, family,
                                                 splits->fold_of_row, &splits->count)));
    splits->test_weights = PR_ALLOC_ZEROS(arena, double, splits->count);
    PR_TRY(arena->status);
    for (int64_t k = 0; k < row_weights->rows.count; k++) {
        const int64_t i = pr_get_index(row_weights->rows, k);
        splits->test_weights[splits->fold_of_row[i]] += pr_get_weight(row_weights->weights, i);
    }
    splits->count = splits->count > 1 ? splits->count : 0;
    return PENREG_OK;
}

penreg_status pr_plan_splits(pr_arena *arena, const penreg_folds *folds, const pr_data *data,
                             penreg_family family, pr_splits *out)
{
    const int64_t n = data->x->rows;
    *out = (pr_splits){.folds = folds,
                       .data = data,
                       .fold_of_row = PR_ALLOC(arena, int32_t, n),
                       .is_partition = true};
    PR_TRY(arena->status);
    for (int64_t i = 0; i < n; i++)
        out->fold_of_row[i] = -1;
    PR_TRY(folds->kind == PR_FOLDS_LISTED || folds->kind == PR_FOLDS_FORWARD
               ? plan_general_splits(arena, out)
               : plan_partition(arena, out, family));
    for (int64_t i = 0; data->row_weights.weights && i < n; i++)
        if (data->row_weights.weights[i] == 0) out->fold_of_row[i] = -1;
    PR_REQUIRE(out->count > 0, PENREG_ERR_ARGUMENT,
               "none of the folds has both samples to train on and samples to test");
    return PENREG_OK;
}

penreg_status pr_count_repeats(const pr_splits *splits, const bool *is_excluded, double *out)
{
    *out = 1;
    if (splits->is_partition || splits->folds->kind != PR_FOLDS_LISTED) return PENREG_OK;
    pr_arena arena = {0};
    /* For each row, 1 + the last split that tested it, or 0. */
    int32_t *last_split = PR_ALLOC_ZEROS(&arena, int32_t, splits->data->x->rows);
    PR_TRY(arena.status);
    int64_t test_count = 0;
    int64_t row_count = 0;
    for (int32_t k = 0; k < splits->count; k++) {
        if (is_excluded && is_excluded[k]) continue;
        const pr_int64_array test = splits->folds->listed[splits->fold_indices[k]].test;
        for (int64_t e = 0; e < test.count; e++) {
            const int64_t i = test.data[e];
            if (pr_get_weight(splits->data->row_weights.weights, i) == 0) continue;
            row_count += last_split[i] == 0;
            test_count += last_split[i] != k + 1;
            last_split[i] = k + 1;
        }
    }
    *out = (double)test_count / (double)pr_max(row_count, 1);
    return pr_destroy_and_return(&arena, PENREG_OK);
}

penreg_status pr_get_split_rows(pr_arena *arena, const pr_splits *splits, int64_t split,
                                pr_split_side side, pr_data *out)
{
    const int64_t n = splits->data->x->rows;
    const double *row_weights = splits->data->row_weights.weights;
    double *weights = PR_ALLOC(arena, double, n);
    PR_TRY(arena->status);
    if (splits->is_partition)
        for (int64_t i = 0; i < n; i++)
            weights[i] = (splits->fold_of_row[i] == split) == (side == PR_TEST_ROWS);
    else
        compute_multiplicities(splits->folds, n, splits->fold_indices[split], side, weights);
    for (int64_t i = 0; row_weights && i < n; i++)
        weights[i] *= row_weights[i];
    *out = *splits->data;
    return pr_init_row_weights(arena, weights, n, &out->row_weights);
}
