/* libpenreg: ridge, lasso and elastic-net regression with cross-validation.
 * SPDX-License-Identifier: BSD-3-Clause
 *
 * For each lambda >= 0 the library minimizes, over the intercept b0 and the coefficients b,
 *
 *     1/2 sum_i w_i (y_i - b0 - x_i b)^2 + lambda sum_j f_j (a |s_j b_j| + (1 - a)/2 (s_j b_j)^2)
 *
 * subject to lower_j <= b_j <= upper_j. Here a is the L1 ratio, f the penalty factors and s the
 * column scales. The binomial and Poisson families replace the squared error by half the deviance.
 *
 * Rules that hold for every function:
 *  - Input arrays are only read. Calls are thread-safe: they may share any handle that none of them
 *    modifies. Results own their memory and outlive the inputs.
 *  - A negative status is a failure: penreg_last_error() names the cause, an output handle is set
 *    to NULL, and a handle that was to be modified is unchanged.
 *  - `length` is the number of elements that an array holds. An output array may be longer than
 *    needed; an input array must have exactly the stated size.
 *  - Indices are zero-based, in messages too. Matrices that the library fills are column-major.
 *  - Every *_free function accepts NULL. Enumerators never change their values. */
#ifndef PENREG_H
#define PENREG_H

#include <stdint.h>

#define PENREG_VERSION_MAJOR 1
#define PENREG_VERSION_MINOR 1
#define PENREG_VERSION_PATCH 0

#if defined(__GNUC__)
#define PENREG_API __attribute__((visibility("default")))
#else
#define PENREG_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct penreg_data penreg_data;         /**< Borrowed X, y, weights and offset. */
typedef struct penreg_options penreg_options;   /**< Settings. NULL always means the defaults. */
typedef struct penreg_path penreg_path;         /**< The fits along a grid of lambdas. */
typedef struct penreg_folds penreg_folds;       /**< A specification of train/test splits. */
typedef struct penreg_cv penreg_cv;             /**< Validation errors and the fit to all rows. */
typedef struct penreg_moments penreg_moments;   /**< Sufficient statistics, in O(p^2) memory. */
typedef struct penreg_metadata penreg_metadata; /**< Names, classes and the rule, for saving. */

/* ---- Status and version ---------------------------------------------------------------------- */

typedef enum penreg_status {
    PENREG_OK = 0,
    PENREG_NOT_CONVERGED = 1,    /**< The result is set, but a fit did not converge to tol. */
    PENREG_ERR_ARGUMENT = -1,    /**< NULL, or an invalid size, index or option. */
    PENREG_ERR_DATA = -2,        /**< An invalid value or sparse structure. */
    PENREG_ERR_UNSUPPORTED = -3, /**< An unsupported combination of options. */
    PENREG_ERR_NO_SOLUTION = -4, /**< The objective has no finite minimizer. */
    PENREG_ERR_TOO_LARGE = -5,   /**< A size exceeds the maximum or physical memory. */
    PENREG_ERR_NO_MEMORY = -6,   /**< An allocation failed. */
    PENREG_ERR_NUMERICAL = -7,   /**< LAPACK failed, or the arithmetic overflowed. */
    PENREG_ERR_CANCELLED = -8,   /**< The progress callback returned non-zero. */
    PENREG_ERR_FORMAT = -9       /**< Serialized data is truncated, corrupt or too new. */
} penreg_status;

/** A fixed phrase for a status, such as "out of memory". */
PENREG_API const char *penreg_status_text(penreg_status status);

/** The message of this thread's latest call that did not return PENREG_OK. */
PENREG_API const char *penreg_last_error(void);

/** The version of the loaded library, as "major.minor.patch". */
PENREG_API const char *penreg_version(void);

/** The name of the CPU kernels that OpenBLAS chose, such as "Haswell". */
PENREG_API const char *penreg_blas_core(void);

/* ---- Single call ----------------------------------------------------------------------------- */

/** Fit at one lambda with the default options: an intercept, and standardized columns.
 *  @param x                  rows x cols, column-major.
 *  @param y                  rows values.
 *  @param[out] intercept     One value.
 *  @param[out] coefficients  cols values, in the units of x. */
PENREG_API penreg_status penreg_elastic_net(const double *x, const double *y, int64_t rows,
                                            int64_t cols, double lambda, double l1_ratio,
                                            double *intercept, double *coefficients);

/** penreg_elastic_net() with an L1 ratio of 0. */
PENREG_API penreg_status penreg_ridge(const double *x, const double *y, int64_t rows, int64_t cols,
                                      double lambda, double *intercept, double *coefficients);

/** penreg_elastic_net() with an L1 ratio of 1. */
PENREG_API penreg_status penreg_lasso(const double *x, const double *y, int64_t rows, int64_t cols,
                                      double lambda, double *intercept, double *coefficients);

/* ---- Data ------------------------------------------------------------------------------------ */

/* A data handle copies nothing: its arrays must outlive it. Their values are read and checked by
 * each call that uses the handle, so they may change between calls. */

typedef enum penreg_type {
    PENREG_DOUBLE = 1,
    PENREG_FLOAT = 2, /**< Accumulated in double precision. */
    PENREG_INT8 = 3,
    PENREG_INT32 = 4, /**< For sparse indices only. */
    PENREG_INT64 = 5  /**< For sparse indices only. */
} penreg_type;

typedef enum penreg_layout {
    PENREG_COL_MAJOR = 1, /**< For a sparse matrix: CSC. */
    PENREG_ROW_MAJOR = 2  /**< For a sparse matrix: CSR. */
} penreg_layout;

/** Describe a dense X.
 *  @param leading  Elements from one column (or row, if row-major) to the next; 0 means packed. */
PENREG_API penreg_status penreg_data_dense(const void *values, penreg_type type,
                                           penreg_layout layout, int64_t rows, int64_t cols,
                                           int64_t leading, penreg_data **out);

/** Describe a compressed sparse X. Entries may be unsorted or zero; repeated ones are summed.
 *  @param starts   One more than there are columns (CSC) or rows (CSR), of index_type.
 *  @param indices  The row (CSC) or column (CSR) of each entry, of index_type.
 *  @param entries  The length of values and of indices. */
PENREG_API penreg_status penreg_data_sparse(const void *values, penreg_type type,
                                            penreg_layout layout, int64_t rows, int64_t cols,
                                            const void *starts, const void *indices,
                                            penreg_type index_type, int64_t entries,
                                            penreg_data **out);

/** Attach y: rows x targets, column-major. Fitting needs it; prediction does not. */
PENREG_API penreg_status penreg_data_set_response(penreg_data *data, const double *y, int64_t rows,
                                                  int64_t targets);

/** Attach a weight >= 0 for each row. A weight of k is k copies of the row. NULL removes them. */
PENREG_API penreg_status penreg_data_set_weights(penreg_data *data, const double *weights,
                                                 int64_t length);

/** Attach a value for each row, to be added to the linear predictor. NULL removes it. */
PENREG_API penreg_status penreg_data_set_offset(penreg_data *data, const double *offset,
                                                int64_t length);

PENREG_API void penreg_data_free(penreg_data *data);

/* ---- Options --------------------------------------------------------------------------------- */

typedef enum penreg_family {
    PENREG_GAUSSIAN = 0,
    PENREG_BINOMIAL = 1, /**< Logistic regression: y in [0, 1]. */
    PENREG_POISSON = 2   /**< Log-linear regression: y >= 0. */
} penreg_family;

typedef enum penreg_solver {
    PENREG_SOLVER_AUTO = 0,
    PENREG_SOLVER_DESCENT = 1 /**< Coordinate descent only: no Newton steps or direct solve. */
} penreg_solver;

typedef enum penreg_metric {
    PENREG_METRIC_DEVIANCE = 0,          /**< For the Gaussian family this is squared error. */
    PENREG_METRIC_SQUARED = 1,           /**< On the response scale. */
    PENREG_METRIC_ABSOLUTE = 2,          /**< On the response scale. */
    PENREG_METRIC_MISCLASSIFICATION = 3, /**< Binomial only. */
    PENREG_METRIC_AUC = 4 /**< Binomial only. Reported as 1 - AUC: lower is better. */
} penreg_metric;

/** Each key is listed with its default. A boolean takes 0 or 1. */
typedef enum penreg_option {
    /* Scalars, for penreg_options_set() */
    PENREG_OPT_L1_RATIO = 1,        /**< 1. In [0, 1]: 0 is ridge and 1 is the lasso. */
    PENREG_OPT_FAMILY = 2,          /**< PENREG_GAUSSIAN. */
    PENREG_OPT_INTERCEPT = 3,       /**< On. Never penalized. */
    PENREG_OPT_STANDARDIZE = 4,     /**< On: s_j is the sd, or the rms without an intercept. */
    PENREG_OPT_PER_OBSERVATION = 5, /**< Off. Divides the loss by the sum of the weights. */
    /** -1, automatic: on for a standardized Gaussian fit with an L1 ratio in (0, 1). 1 divides the
     *  L2 term by the sd of y, and needs the Gaussian family. 0 does not. */
    PENREG_OPT_SCALE_RESPONSE = 6,
    PENREG_OPT_GRID_SIZE = 20,        /**< 100. Points in the default grid. */
    PENREG_OPT_GRID_RATIO = 21,       /**< 0, automatic. Last lambda / first lambda, below 1. */
    PENREG_OPT_MAX_NONZEROS = 22,     /**< 0, no limit. The path ends before exceeding it. */
    PENREG_OPT_TOL = 40,              /**< 1e-7. Relative duality gap, in (0, 1). */
    PENREG_OPT_MAX_ITERATIONS = 41,   /**< 100000. Sweeps and Newton steps at one lambda. */
    PENREG_OPT_SOLVER = 42,           /**< PENREG_SOLVER_AUTO. */
    PENREG_OPT_THREADS = 43,          /**< 0: the usable cores, within the host's limits. */
    PENREG_OPT_KERNELS = 44,          /**< 0, auto. ISA limit 1: portable, 2: AVX2, 3: AVX-512. */
    PENREG_OPT_METRIC = 60,           /**< PENREG_METRIC_DEVIANCE. The validation error. */
    PENREG_OPT_KEEP_PREDICTIONS = 61, /**< Off. Keeps the out-of-fold predictions. */
    PENREG_OPT_KEEP_FOLD_ERRORS = 62, /**< Off. Keeps each fold's error. */

    /* Arrays, for penreg_options_set_array(). Penalty factors and bounds take one value for all
     * columns, or one for each. */
    PENREG_OPT_LAMBDAS = 100,         /**< The default grid. Finite, >= 0, in any order. */
    PENREG_OPT_PENALTY_FACTORS = 101, /**< 1. 0 is no penalty; infinity excludes the column. */
    PENREG_OPT_LOWER = 102,           /**< Minus infinity. In the units of X. */
    PENREG_OPT_UPPER = 103,           /**< Infinity. */
    PENREG_OPT_START = 104,           /**< Zeros. Warm start: cols x targets coefficients. */
    PENREG_OPT_L1_RATIOS = 105        /**< PENREG_OPT_L1_RATIO alone. Ratios to cross-validate. */
} penreg_option;

/** Called on the calling thread periodically, with the completed fraction, from 0 to 1.
 *  Return 0 to continue, or anything else to make the call fail with PENREG_ERR_CANCELLED. */
typedef int (*penreg_progress)(double done, void *user);

PENREG_API penreg_status penreg_options_new(penreg_options **out);
PENREG_API penreg_status penreg_options_set(penreg_options *options, penreg_option key,
                                            double value);
PENREG_API penreg_status penreg_options_get(const penreg_options *options, penreg_option key,
                                            double *value);

/** Copy an array into the options. NULL with a length of 0 restores the default. */
PENREG_API penreg_status penreg_options_set_array(penreg_options *options, penreg_option key,
                                                  const double *values, int64_t length);

/** Install a progress callback, or remove it with NULL. */
PENREG_API penreg_status penreg_options_set_progress(penreg_options *options,
                                                     penreg_progress callback, void *user);

PENREG_API void penreg_options_free(penreg_options *options);

/* ---- Paths ----------------------------------------------------------------------------------- */

/** Fit every target along the grid. PENREG_NOT_CONVERGED still sets out. */
PENREG_API penreg_status penreg_fit(const penreg_data *data, const penreg_options *options,
                                    penreg_path **out);

typedef enum penreg_path_field {
    /* One value for each lambda */
    PENREG_PATH_LAMBDA = 1,
    PENREG_PATH_INTERCEPT = 2,
    PENREG_PATH_GAP = 3,       /**< Duality gap divided by the objective. */
    PENREG_PATH_CONVERGED = 4, /**< 1, or 0 where the fit did not converge. */
    PENREG_PATH_NONZEROS = 5,
    PENREG_PATH_EXPLAINED = 6,  /**< Deviance ratio: 1 - deviance / null deviance. */
    PENREG_PATH_DF = 7,         /**< Degrees of freedom, intercept included; NaN if unknown. */
    PENREG_PATH_GCV = 8,        /**< (RSS / W) / (1 - df / W)^2. Gaussian; NaN if df is unknown. */
    PENREG_PATH_ITERATIONS = 9, /**< Sweeps and Newton steps; 0 for a direct solve. */
    /* One value */
    PENREG_PATH_WEIGHT = 100, /**< W, the sum of the weights. */
    PENREG_PATH_L1_RATIO = 101,
    PENREG_PATH_FAMILY = 102,
    PENREG_PATH_HAS_OFFSET = 103 /**< 1 if the fit had an offset, which prediction then needs. */
} penreg_path_field;

typedef enum penreg_scale {
    PENREG_RESPONSE = 0, /**< The mean: a value, a probability or an expected count. */
    PENREG_LINK = 1,     /**< The linear predictor. */
    PENREG_CLASS = 2     /**< Binomial only: 1 where the probability exceeds 1/2, otherwise 0. */
} penreg_scale;

/* Sizes. Each is -1 for NULL or a target that does not exist. */
PENREG_API int64_t penreg_path_cols(const penreg_path *path);
PENREG_API int64_t penreg_path_targets(const penreg_path *path);
PENREG_API int64_t penreg_path_length(const penreg_path *path, int64_t target);

PENREG_API penreg_status penreg_path_get(const penreg_path *path, penreg_path_field field,
                                         int64_t target, double *out, int64_t length);

/** The coefficients at `count` lambdas from index `first` on: cols x count, in the units of X. */
PENREG_API penreg_status penreg_path_coefficients(const penreg_path *path, int64_t target,
                                                  int64_t first, int64_t count, double *out,
                                                  int64_t length);

/** The PENREG_PATH_NONZEROS coefficients at one lambda, with their columns in ascending order. */
PENREG_API penreg_status penreg_path_nonzeros(const penreg_path *path, int64_t target,
                                              int64_t index, int64_t *columns, double *values,
                                              int64_t length);

/** Predict at `count` lambdas from index `first` on: rows x count. Only the columns of X that
 *  those fits use are read. The data needs an offset if the fit had one.
 *  @param options  For the thread count and the progress callback. */
PENREG_API penreg_status penreg_path_predict(const penreg_path *path, const penreg_data *data,
                                             const penreg_options *options, penreg_scale scale,
                                             int64_t target, int64_t first, int64_t count,
                                             double *out, int64_t length);

PENREG_API void penreg_path_free(penreg_path *path);

/* ---- Folds ----------------------------------------------------------------------------------- */

/* A folds handle copies its arrays. It is checked against the rows when it is used. */

/** `count` shuffled folds, the same on every platform. They stratify the binomial classes, and rare
 *  non-zero Poisson counts, of every target.
 *  A count of 0 means 10, or one for each row if there are fewer. */
PENREG_API penreg_status penreg_folds_shuffled(int64_t count, int64_t seed, penreg_folds **out);

/** One fold for each distinct label, in ascending order of label. */
PENREG_API penreg_status penreg_folds_labelled(const int64_t *labels, int64_t length,
                                               penreg_folds **out);

/** `count` folds of nearly equal size, in which rows of one group stay together. The seed shuffles
 *  the groups, and rare classes and counts are stratified. A count of 0 means 10, or one for each
 *  group with weight if there are fewer. */
PENREG_API penreg_status penreg_folds_grouped(const int64_t *groups, int64_t length, int64_t count,
                                              int64_t seed, penreg_folds **out);

/** For time series. The last `count` blocks of rows / (count + 1) rows are each tested on
 *  a fit to all earlier rows, except the `gap` rows just before the block. */
PENREG_API penreg_status penreg_folds_forward(int64_t count, int64_t gap, penreg_folds **out);

/** Leave-one-out. Gaussian ridge without bounds uses the closed form, and refits only rows with
 *  a leverage near 1 or a large effect on the column scales. Other models refit for each row. */
PENREG_API penreg_status penreg_folds_leave_one_out(penreg_folds **out);

/** An empty list of splits, for penreg_folds_add(). */
PENREG_API penreg_status penreg_folds_listed(penreg_folds **out);

/** Append a split. A row that is listed k times counts k times. */
PENREG_API penreg_status penreg_folds_add(penreg_folds *folds, const int64_t *train,
                                          int64_t train_length, const int64_t *test,
                                          int64_t test_length);

PENREG_API void penreg_folds_free(penreg_folds *folds);

/* ---- Cross-validation ------------------------------------------------------------------------ */

/** Cross-validate every target, and fit all rows. PENREG_NOT_CONVERGED still sets out.
 *  @param folds  NULL means penreg_folds_shuffled(0, 0). */
PENREG_API penreg_status penreg_cross_validate(const penreg_data *data, const penreg_folds *folds,
                                               const penreg_options *options, penreg_cv **out);

typedef enum penreg_rule {
    PENREG_RULE_MIN = 0, /**< The minimum mean error; a tie goes to the larger lambda. */
    PENREG_RULE_1SE = 1  /**< The largest lambda within one standard error of it. */
} penreg_rule;

typedef enum penreg_cv_field {
    /* One value for each lambda */
    PENREG_CV_MEAN = 1,
    PENREG_CV_SE = 2,        /**< NaN for one split. K splits with r repeats count as K / r. */
    PENREG_CV_CONVERGED = 3, /**< 1 if the fits to all folds and to all rows converged, else 0. */
    /* One value */
    PENREG_CV_AT_EDGE = 100, /**< Minimum at the largest lambda: 1; smallest: -1; else 0. */
    PENREG_CV_FOLDS = 101,   /**< The number of splits that were scored for this target. */
    PENREG_CV_METRIC = 102,
    PENREG_CV_ROWS = 103,
    /* With PENREG_OPT_KEEP_FOLD_ERRORS */
    PENREG_CV_FOLD_ERRORS = 200, /**< folds x lambdas. */
    /* With PENREG_OPT_KEEP_PREDICTIONS. A row tested more than once keeps its last split's. */
    PENREG_CV_PREDICTIONS = 300, /**< rows x lambdas, on the response scale; NaN if not tested. */
    PENREG_CV_FOLD_OF_ROW = 301  /**< For each row, the scored split that tested it, or -1. */
} penreg_cv_field;

/* After a search over PENREG_OPT_L1_RATIOS, the functions that take a target refer to the ratio
 * with the minimum mean error for that target. */

/** The fit to all rows, owned by cv; NULL if there is no such target. Read it at that target. */
PENREG_API const penreg_path *penreg_cv_path(const penreg_cv *cv, int64_t target);

PENREG_API penreg_status penreg_cv_get(const penreg_cv *cv, penreg_cv_field field, int64_t target,
                                       double *out, int64_t length);

/** The path index and the lambda that a rule selects. Either output may be NULL. */
PENREG_API penreg_status penreg_cv_choice(const penreg_cv *cv, penreg_rule rule, int64_t target,
                                          int64_t *index, double *lambda);

/** The intercept and the cols coefficients that a rule selects. */
PENREG_API penreg_status penreg_cv_coefficients(const penreg_cv *cv, penreg_rule rule,
                                                int64_t target, double *intercept,
                                                double *coefficients, int64_t length);

/** Which folds were excluded from the errors and why, in text owned by cv. NULL if none was, or if
 *  there is no such target. A fold is excluded if it has no finite fit or no defined metric. */
PENREG_API const char *penreg_cv_get_warning(const penreg_cv *cv, int64_t target);

/** The number of L1 ratios that were tried; -1 for NULL. */
PENREG_API int64_t penreg_cv_candidates(const penreg_cv *cv);

/** The result for one of those ratios, owned by cv; NULL if there is no such index. */
PENREG_API const penreg_cv *penreg_cv_candidate(const penreg_cv *cv, int64_t index);

PENREG_API void penreg_cv_free(penreg_cv *cv);

/* ---- Moments --------------------------------------------------------------------------------- */

/* Moments are the sufficient statistics of the rows added so far: the weight sum, the means and
 * the centered cross-products. They give the same Gaussian fits as the rows, for streaming,
 * out-of-core and distributed fitting. */

typedef enum penreg_moments_field {
    PENREG_MOMENTS_WEIGHT = 1, /**< One value: the sum of the weights. */
    PENREG_MOMENTS_ROWS = 2,   /**< One value: the rows with positive weight. */
    PENREG_MOMENTS_COLS = 3,
    PENREG_MOMENTS_TARGETS = 4,
    PENREG_MOMENTS_HAS_OFFSET = 5, /**< 1 if some of the rows were added with an offset. */
    PENREG_MOMENTS_MEANS = 100     /**< cols + targets values. */
} penreg_moments_field;

PENREG_API penreg_status penreg_moments_new(int64_t cols, int64_t targets, penreg_moments **out);

/** The moments of `rows` rows of weight 1 with the given means and population covariance.
 *  @param means       cols + targets values, the targets last.
 *  @param covariance  Of order cols + targets, symmetric and positive semi-definite. */
PENREG_API penreg_status penreg_moments_from_covariance(const double *means,
                                                        const double *covariance, int64_t cols,
                                                        int64_t targets, int64_t rows,
                                                        penreg_moments **out);

PENREG_API penreg_status penreg_moments_copy(const penreg_moments *moments, penreg_moments **out);

/** Add the rows of data, with their weights. An offset is subtracted from y, and fits to
 *  these moments then require one for prediction.
 *  @param options  For the thread count and the progress callback. */
PENREG_API penreg_status penreg_moments_add(penreg_moments *moments, const penreg_data *data,
                                            const penreg_options *options);

PENREG_API penreg_status penreg_moments_merge(penreg_moments *moments, const penreg_moments *other);

/** Multiply the weight of every row so far by factor >= 0, as exponential decay does. */
PENREG_API penreg_status penreg_moments_scale(penreg_moments *moments, double factor);

PENREG_API penreg_status penreg_moments_reset(penreg_moments *moments);

PENREG_API penreg_status penreg_moments_get(const penreg_moments *moments,
                                            penreg_moments_field field, double *out,
                                            int64_t length);

/** penreg_fit() on the rows that were added. */
PENREG_API penreg_status penreg_moments_fit(const penreg_moments *moments,
                                            const penreg_options *options, penreg_path **out);

/** penreg_cross_validate() by squared error, with the rows of each fold in its own moments. */
PENREG_API penreg_status penreg_moments_cross_validate(const penreg_moments *const *folds,
                                                       int64_t count, const penreg_options *options,
                                                       penreg_cv **out);

PENREG_API void penreg_moments_free(penreg_moments *moments);

/* ---- Metadata -------------------------------------------------------------------------------- */

/* What prediction depends on besides the coefficients. It is supplied when a result is saved, and
 * read from the loaded result, so no result ever changes. The library stores it, and the caller
 * applies it. As an input, NULL is empty metadata. */

typedef enum penreg_label_type {
    PENREG_LABEL_TEXT = 0,
    PENREG_LABEL_INTEGER = 1,
    PENREG_LABEL_REAL = 2,
    PENREG_LABEL_BOOLEAN = 3, /**< `integer` is 0 or 1. */
    PENREG_LABEL_JSON = 4     /**< `text` describes a value of another type, such as a tuple. */
} penreg_label_type;

/** A name or a class. Only the member that its type selects is read; the others come back zero. */
typedef struct penreg_label {
    penreg_label_type type;
    const char *text; /**< NUL-terminated UTF-8. */
    int64_t integer;
    double real;
} penreg_label;

typedef enum penreg_label_list {
    PENREG_COLUMN_NAMES = 0, /**< One for each column of X. */
    PENREG_TARGET_NAMES = 1, /**< One for each column of y. */
    PENREG_CLASS_LABELS = 2  /**< Binomial only: the labels of y = 0 and y = 1. */
} penreg_label_list;

/** Both are 0 by default. */
typedef enum penreg_metadata_field {
    PENREG_METADATA_RULE = 0,       /**< The penreg_rule that selects lambda. */
    PENREG_METADATA_Y_IS_MATRIX = 1 /**< 1 if y had two dimensions, even with one column. */
} penreg_metadata_field;

PENREG_API penreg_status penreg_metadata_new(penreg_metadata **out);
PENREG_API penreg_status penreg_metadata_copy(const penreg_metadata *metadata,
                                              penreg_metadata **out);

PENREG_API penreg_status penreg_metadata_set_field(penreg_metadata *metadata,
                                                   penreg_metadata_field field, int64_t value);
PENREG_API penreg_status penreg_metadata_get_field(const penreg_metadata *metadata,
                                                   penreg_metadata_field field, int64_t *value);

/** Replace a list by a copy of `labels` and their text. A length of 0 removes the list. */
PENREG_API penreg_status penreg_metadata_set_labels(penreg_metadata *metadata,
                                                    penreg_label_list list,
                                                    const penreg_label *labels, int64_t length);

/** Borrow a list until it is replaced or its owner is freed. An absent one is NULL, of length 0. */
PENREG_API penreg_status penreg_metadata_get_labels(const penreg_metadata *metadata,
                                                    penreg_label_list list,
                                                    const penreg_label **labels, int64_t *length);

PENREG_API void penreg_metadata_free(penreg_metadata *metadata);

/* The metadata that a handle was loaded with, owned by it; NULL if it was not loaded. The
 * candidates and paths of a cross-validation share its metadata, and copied moments keep it. */
PENREG_API const penreg_metadata *penreg_path_get_metadata(const penreg_path *path);
PENREG_API const penreg_metadata *penreg_cv_get_metadata(const penreg_cv *cv);
PENREG_API const penreg_metadata *penreg_moments_get_metadata(const penreg_moments *moments);

/* ---- Serialization --------------------------------------------------------------------------- */

/* One versioned, little-endian, checksummed format, which every later release reads. Each save
 * function sets *size to the number of bytes needed, and writes them unless bytes is NULL.
 * *_save writes the handle's own metadata, and *_save_with_metadata the given one instead. */

PENREG_API penreg_status penreg_path_save(const penreg_path *path, void *bytes, int64_t capacity,
                                          int64_t *size);
PENREG_API penreg_status penreg_path_save_with_metadata(const penreg_path *path,
                                                        const penreg_metadata *metadata,
                                                        void *bytes, int64_t capacity,
                                                        int64_t *size);
PENREG_API penreg_status penreg_path_load(const void *bytes, int64_t size, penreg_path **out);

PENREG_API penreg_status penreg_cv_save(const penreg_cv *cv, void *bytes, int64_t capacity,
                                        int64_t *size);
PENREG_API penreg_status penreg_cv_save_with_metadata(const penreg_cv *cv,
                                                      const penreg_metadata *metadata, void *bytes,
                                                      int64_t capacity, int64_t *size);
PENREG_API penreg_status penreg_cv_load(const void *bytes, int64_t size, penreg_cv **out);

PENREG_API penreg_status penreg_moments_save(const penreg_moments *moments, void *bytes,
                                             int64_t capacity, int64_t *size);
PENREG_API penreg_status penreg_moments_save_with_metadata(const penreg_moments *moments,
                                                           const penreg_metadata *metadata,
                                                           void *bytes, int64_t capacity,
                                                           int64_t *size);
PENREG_API penreg_status penreg_moments_load(const void *bytes, int64_t size, penreg_moments **out);

#ifdef __cplusplus
}
#endif

#endif
