/* Specifications of cross-validation folds, and the train/test splits they produce. */
#ifndef PR_FOLDS_H
#define PR_FOLDS_H

#include "matrix/matrix.h"

typedef enum pr_fold_kind {
    PR_FOLDS_SHUFFLED,
    PR_FOLDS_LABELED,
    PR_FOLDS_GROUPED,
    PR_FOLDS_FORWARD,
    PR_FOLDS_LEAVE_ONE_OUT,
    PR_FOLDS_LISTED
} pr_fold_kind;

typedef enum pr_split_side { PR_TRAINING_ROWS, PR_TEST_ROWS } pr_split_side;

typedef struct pr_int64_array {
    const int64_t *data;
    int64_t count;
} pr_int64_array;

typedef struct pr_listed_split {
    pr_int64_array train, test;
} pr_listed_split;

struct penreg_folds {
    pr_arena arena;
    pr_fold_kind kind;
    int64_t count, seed, gap;
    pr_int64_array labels; /* Fold labels, or group labels for PR_FOLDS_GROUPED. */
    pr_listed_split *listed;
    int64_t listed_capacity;
};

/* Folds applied to a data set. Splits with zero training or test weight are dropped. */
typedef struct pr_splits {
    const penreg_folds *folds;
    const pr_data *data;
    int64_t count;
    double *test_weights;  /* Weight sum of each split's test rows. */
    int32_t *fold_of_row;  /* The last split that tests each row, or -1. */
    bool is_partition;     /* Each split trains on all the rows that it does not test. */
    int64_t *fold_indices; /* Each split's index in `folds`, for listed and forward folds. */
} pr_splits;

penreg_status pr_plan_splits(pr_arena *arena, const penreg_folds *folds, const pr_data *data,
                             penreg_family family, pr_splits *out);

/* The mean number of splits that test a tested row. `is_excluded` is by split, and may be NULL. */
penreg_status pr_count_repeats(const pr_splits *splits, const bool *is_excluded, double *out);

/* The training or test set of a split: the data with zero weight on all other rows. */
penreg_status pr_get_split_rows(pr_arena *arena, const pr_splits *splits, int64_t split,
                                pr_split_side side, pr_data *out);

/* For the kinds that partition the rows, sets each row's zero-based fold, or -1 for none. */
penreg_status pr_assign_folds(pr_arena *arena, const penreg_folds *folds, const pr_data *data,
                              penreg_family family, int32_t *fold_of_row, int64_t *count);

#endif
