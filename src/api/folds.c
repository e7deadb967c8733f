/* Folds handles. */
#include "cv/folds.h"

#include "api/arguments.h"

PR_ASSERT_HANDLE_LAYOUT(penreg_folds);

enum { INITIAL_SPLIT_CAPACITY = 8 };

static pr_int64_array copy_integers(pr_arena *arena, const int64_t *values, int64_t count)
{
    int64_t *copy = PR_ALLOC(arena, int64_t, count);
    if (copy && count > 0) memcpy(copy, values, (size_t)count * sizeof *copy);
    return (pr_int64_array){.data = copy, .count = count};
}

static penreg_status create_folds(penreg_folds settings, penreg_folds **out)
{
    void *handle = NULL;
    PR_TRY(pr_create_handle(sizeof **out, &handle));
    penreg_folds *folds = handle;
    settings.arena = folds->arena;
    *folds = settings;
    folds->labels = copy_integers(&folds->arena, settings.labels.data, settings.labels.count);
    if (folds->arena.status) return pr_destroy_and_return(&folds->arena, folds->arena.status);
    *out = folds;
    return PENREG_OK;
}

static penreg_status check_fold_count(int64_t count)
{
    return count == 0 ? PENREG_OK : pr_check_size("the count of folds", count, 2);
}

penreg_status penreg_folds_shuffled(int64_t count, int64_t seed, penreg_folds **out)
{
    PR_CLEAR_OUT(out);
    PR_TRY(check_fold_count(count));
    return create_folds((penreg_folds){.kind = PR_FOLDS_SHUFFLED, .count = count, .seed = seed},
                        out);
}

penreg_status penreg_folds_labelled(const int64_t *labels, int64_t length, penreg_folds **out)
{
    PR_CLEAR_OUT(out);
    PR_NOT_NULL(labels);
    PR_TRY(pr_check_size("length", length, 1));
    return create_folds(
        (penreg_folds){.kind = PR_FOLDS_LABELED, .labels = {.data = labels, .count = length}}, out);
}

penreg_status penreg_folds_grouped(const int64_t *groups, int64_t length, int64_t count,
                                   int64_t seed, penreg_folds **out)
{
    PR_CLEAR_OUT(out);
    PR_NOT_NULL(groups);
    PR_TRY(pr_check_size("length", length, 1));
    PR_TRY(check_fold_count(count));
    return create_folds((penreg_folds){.kind = PR_FOLDS_GROUPED,
                                       .count = count,
                                       .seed = seed,
                                       .labels = {.data = groups, .count = length}},
                        out);
}

penreg_status penreg_folds_forward(int64_t count, int64_t gap, penreg_folds **out)
{
    PR_CLEAR_OUT(out);
    PR_TRY(pr_check_size("the count of folds", count, 1));
    PR_TRY(pr_check_size("gap", gap, 0));
    return create_folds((penreg_folds){.kind = PR_FOLDS_FORWARD, .count = count, .gap = gap}, out);
}

penreg_status penreg_folds_leave_one_out(penreg_folds **out)
{
    PR_CLEAR_OUT(out);
    return create_folds((penreg_folds){.kind = PR_FOLDS_LEAVE_ONE_OUT}, out);
}

penreg_status penreg_folds_listed(penreg_folds **out)
{
    PR_CLEAR_OUT(out);
    return create_folds((penreg_folds){.kind = PR_FOLDS_LISTED}, out);
}

static penreg_status check_row_indices(const char *array_name, const char *length_name,
                                       pr_int64_array rows)
{
    PR_TRY(pr_check_size(length_name, rows.count, 0));
    PR_REQUIRE(rows.data || rows.count == 0, PENREG_ERR_ARGUMENT, "%s is NULL", array_name);
    for (int64_t k = 0; k < rows.count; k++)
        PR_REQUIRE(rows.data[k] >= 0, PENREG_ERR_ARGUMENT,
                   "%s[%" PRId64 "] is %" PRId64 "; row indices must be >= 0", array_name, k,
                   rows.data[k]);
    return PENREG_OK;
}

static penreg_status reserve_split(penreg_folds *folds)
{
    if (folds->count < folds->listed_capacity) return PENREG_OK;
    const int64_t capacity = 2 * folds->count + INITIAL_SPLIT_CAPACITY;
    pr_listed_split *listed = PR_ALLOC(&folds->arena, pr_listed_split, capacity);
    PR_TRY(pr_arena_clear_error(&folds->arena));
    for (int64_t k = 0; k < folds->count; k++)
        listed[k] = folds->listed[k];
    pr_arena_free(&folds->arena, folds->listed);
    folds->listed = listed;
    folds->listed_capacity = capacity;
    return PENREG_OK;
}

penreg_status penreg_folds_add(penreg_folds *folds, const int64_t *train, int64_t train_length,
                               const int64_t *test, int64_t test_length)
{
    PR_NOT_NULL(folds);
    PR_REQUIRE(folds->kind == PR_FOLDS_LISTED, PENREG_ERR_ARGUMENT,
               "splits can be added only to folds from penreg_folds_listed()");
    PR_TRY(check_row_indices("train", "train_length",
                             (pr_int64_array){.data = train, .count = train_length}));
    PR_TRY(check_row_indices("test", "test_length",
                             (pr_int64_array){.data = test, .count = test_length}));
    PR_TRY(reserve_split(folds));
    pr_listed_split *split = &folds->listed[folds->count];
    split->train = copy_integers(&folds->arena, train, train_length);
    split->test = copy_integers(&folds->arena, test, test_length);
    if (folds->arena.status) pr_arena_free(&folds->arena, (void *)split->train.data);
    PR_TRY(pr_arena_clear_error(&folds->arena));
    folds->count++;
    return PENREG_OK;
}

void penreg_folds_free(penreg_folds *folds)
{
    if (folds) pr_arena_destroy(&folds->arena);
}
