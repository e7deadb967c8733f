/* Fold constructors, and a reference cross-validation with one independent fit for each split. */
#ifndef TESTS_SPLITS_H
#define TESTS_SPLITS_H

#include "problem.h"

typedef struct split {
    indices train, test;
} split;

typedef struct splits {
    split *data;
    int64_t count;
} splits;

#define SPLITS(...) ((splits){(split[]){__VA_ARGS__}, COUNT(((split[]){__VA_ARGS__}))})

/** A split for each of the labels 0, 1, ... */
splits make_splits(indices labels);

penreg_folds *create_shuffled_folds(int64_t count, int64_t seed);
penreg_folds *create_labeled_folds(indices labels);
penreg_folds *create_grouped_folds(indices groups, int64_t count, int64_t seed);
penreg_folds *create_forward_folds(int64_t count, int64_t gap);
penreg_folds *create_leave_one_out_folds(void);
penreg_folds *create_listed_folds(splits list);

/** The moments of each split's test rows. */
const penreg_moments **compute_fold_moments(problem p, splits list);

/** The problem's metric for a model on its rows. */
double compute_metric(problem p, vector model);

typedef struct cv_reference {
    vector mean, se;
    vector fold_errors; /**< folds x lambdas */
    vector predictions; /**< rows x lambdas; 0 where a row is not tested */
} cv_reference;

/** For a problem with one target and explicit lambdas. A split of zero test weight is excluded. */
cv_reference cross_validate_by_refitting(problem p, splits list);

/** Assert that cv has the errors of cross_validate_by_refitting() at its own lambdas. */
void assert_equals_refitting(const penreg_cv *cv, problem p, splits list, double tol);

#endif
