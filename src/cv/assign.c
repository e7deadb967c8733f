/* Assignment of rows to folds. It uses integer arithmetic only, so it is
 * platform-independent. */
#include <stdlib.h>

#include "cv/folds.h"
#include "cv/stratify.h"
#include "family/family.h"

enum { DEFAULT_FOLD_COUNT = 10 };

/* Steele, Lea and Flood's SplitMix64. */
static uint64_t draw_random(uint64_t *state)
{
    uint64_t z = *state += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31U);
}

static void create_permutation(int64_t count, int64_t seed, int32_t *order)
{
    uint64_t state = (uint64_t)seed;
    for (int64_t k = 0; k < count; k++) {
        const int64_t swap_index = (int64_t)(draw_random(&state) % (uint64_t)(k + 1));
        order[k] = swap_index < k ? order[swap_index] : 0;
        order[swap_index] = (int32_t)k;
    }
}

static penreg_status resolve_fold_count(int64_t requested_count, int64_t unit_count,
                                        const char *unit_name, int64_t *count)
{
    *count = requested_count ? requested_count : pr_max(pr_min(DEFAULT_FOLD_COUNT, unit_count), 2);
    PR_REQUIRE(*count <= unit_count, PENREG_ERR_ARGUMENT,
               "%" PRId64 " folds require at least as many %s, but there are only %" PRId64, *count,
               unit_name, unit_count);
    return PENREG_OK;
}

/* On entry fold_of_row holds each row's unit, or -1. It changes only if `is_assigned` is set. */
static penreg_status assign_by_unit(pr_arena *arena, const pr_units *units, int64_t count,
                                    int32_t *fold_of_row, bool *is_assigned)
{
    int32_t *fold_of_unit = PR_ALLOC(arena, int32_t, units->count);
    PR_TRY(arena->status);
    PR_TRY(pr_assign_units(arena, units, count, fold_of_unit, is_assigned));
    for (int64_t i = 0; *is_assigned && i < units->data->x->rows; i++)
        if (fold_of_row[i] >= 0) fold_of_row[i] = fold_of_unit[fold_of_row[i]];
    return PENREG_OK;
}

/* Round-robin assignment, one class after the other, stratifies a single binary target exactly.
 * Other non-Gaussian responses use pr_assign_units() if they have a rare outcome. */
static penreg_status assign_rows(pr_arena *arena, const penreg_folds *folds, const pr_data *data,
                                 penreg_family family, int32_t *fold_of_row, int64_t *count)
{
    const pr_index_view rows = data->row_weights.rows;
    const bool is_stratified = family == PENREG_BINOMIAL;
    PR_TRY(resolve_fold_count(folds->count, rows.count, "samples (rows with weight)", count));
    int32_t *order = PR_ALLOC(arena, int32_t, rows.count);
    PR_TRY(arena->status);
    create_permutation(rows.count, folds->seed, order);
    if (!pr_get_family(family)->is_quadratic &&
        !(is_stratified && data->targets == 1 && pr_is_binary(data, 0))) {
        for (int64_t k = 0; k < rows.count; k++)
            fold_of_row[pr_get_index(rows, order[k])] = (int32_t)k;
        const pr_units units = {.data = data,
                                .family = family,
                                .unit_of_row = fold_of_row,
                                .count = rows.count,
                                .are_groups = false};
        bool is_assigned = false;
        PR_TRY(assign_by_unit(arena, &units, *count, fold_of_row, &is_assigned));
        if (is_assigned) return PENREG_OK;
    }
    int64_t assigned_count = 0;
    for (int label = 0; label <= is_stratified; label++) {
        for (int64_t k = 0; k < rows.count; k++) {
            const int64_t i = pr_get_index(rows, order[k]);
            if (!is_stratified || (data->y[i] > 0.5) == label)
                fold_of_row[i] = (int32_t)(assigned_count++ % *count);
        }
    }
    return PENREG_OK;
}

static int compare_labels(const void *left, const void *right)
{
    const int64_t a = *(const int64_t *)left;
    const int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

/* Encodes the distinct labels of the rows with positive weight as 0, 1, ... in ascending order.
 * There are usually few, so a direct-mapped cache removes most duplicates before the sort. */
static penreg_status encode_labels(pr_arena *arena, pr_int64_array labels, const pr_data *data,
                                   int32_t *codes, int64_t *count)
{
    enum { CACHE_SIZE = 256 };
    const int64_t n = data->x->rows;
    const pr_index_view rows = data->row_weights.rows;
    PR_REQUIRE(labels.count == n, PENREG_ERR_ARGUMENT,
               "the folds have %" PRId64 " labels for %" PRId64 " rows", labels.count, n);
    int64_t *sorted = PR_ALLOC(arena, int64_t, n);
    PR_TRY(arena->status);
    const int64_t *cache[CACHE_SIZE] = {NULL};
    int64_t sorted_count = 0;
    for (int64_t k = 0; k < rows.count; k++) {
        const int64_t *label = &labels.data[pr_get_index(rows, k)];
        const int64_t **slot = &cache[(uint64_t)*label % CACHE_SIZE];
        if (!*slot || **slot != *label) sorted[sorted_count++] = *label;
        *slot = label;
    }
    qsort(sorted, (size_t)sorted_count, sizeof *sorted, compare_labels);
    *count = 0;
    for (int64_t k = 0; k < sorted_count; k++)
        if (k == 0 || sorted[k] != sorted[k - 1]) sorted[(*count)++] = sorted[k];
    for (int64_t i = 0; i < n; i++) {
        const int64_t *match =
            bsearch(&labels.data[i], sorted, (size_t)*count, sizeof *sorted, compare_labels);
        codes[i] = match ? (int32_t)(match - sorted) : -1;
    }
    return PENREG_OK;
}

static penreg_status assign_groups(pr_arena *arena, const penreg_folds *folds, const pr_data *data,
                                   penreg_family family, int32_t *fold_of_row, int64_t *count)
{
    int64_t group_count = 0;
    PR_TRY(encode_labels(arena, folds->labels, data, fold_of_row, &group_count));
    PR_TRY(resolve_fold_count(folds->count, group_count, "groups", count));
    int32_t *shuffled_index = PR_ALLOC(arena, int32_t, group_count);
    PR_TRY(arena->status);
    create_permutation(group_count, folds->seed, shuffled_index);
    for (int64_t i = 0; i < data->x->rows; i++)
        if (fold_of_row[i] >= 0) fold_of_row[i] = shuffled_index[fold_of_row[i]];
    const pr_units units = {.data = data,
                            .family = family,
                            .unit_of_row = fold_of_row,
                            .count = group_count,
                            .are_groups = true};
    bool is_assigned = false;
    return assign_by_unit(arena, &units, *count, fold_of_row, &is_assigned);
}

penreg_status pr_assign_folds(pr_arena *arena, const penreg_folds *folds, const pr_data *data,
                              penreg_family family, int32_t *fold_of_row, int64_t *count)
{
    if (folds->kind == PR_FOLDS_SHUFFLED)
        return assign_rows(arena, folds, data, family, fold_of_row, count);
    if (folds->kind == PR_FOLDS_LABELED)
        return encode_labels(arena, folds->labels, data, fold_of_row, count);
    if (folds->kind == PR_FOLDS_GROUPED)
        return assign_groups(arena, folds, data, family, fold_of_row, count);
    *count = data->row_weights.rows.count;
    for (int64_t k = 0; k < *count; k++)
        fold_of_row[pr_get_index(data->row_weights.rows, k)] = (int32_t)k;
    return PENREG_OK;
}
