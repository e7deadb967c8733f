/* The tuning constants of the path layer. They change the speed of a fit, and not its accuracy.
 * They were chosen on `./dev bench`. Costs are in multiply-adds. */
#ifndef PR_PATH_TUNING_H
#define PR_PATH_TUNING_H

/* ---- The plan -------------------------------------------------------------------------------- */

/* From rows, the solver takes about this many passes over X: a base, some for each fit, and a cap.
 */
#define PR_BASE_PASSES 12
#define PR_PASSES_PER_FIT 6
#define PR_MAX_PASSES 1e4

/* Beyond this many passes a Gram matrix is faster at any order that fits in 512 MiB. */
#define PR_LONG_PATH_PASSES 300
#define PR_MAX_GRAM_ORDER 8192

/* A sparse Gram matrix needs this many rows for each column. One of its entries costs as much as
 * this many of a dense one. */
#define PR_MIN_SPARSE_GRAM_ASPECT 2
#define PR_SPARSE_GRAM_ENTRY_COST 4

/* Ridge is factorized up to this order, at which the matrix takes 3.2 GB. */
#define PR_MAX_DIRECT_ORDER 20000

/* For sparse X: the cost of a Cholesky solve and of an eigendecomposition over order^3, a cost that
 * is always affordable, and the passes of one iterative ridge fit. */
#define PR_CHOLESKY_COST (1.0 / 16)
#define PR_EIGENDECOMPOSITION_COST 0.5
#define PR_NEGLIGIBLE_DIRECT_COST 1e9
#define PR_PASSES_PER_RIDGE_FIT 30

/* A sparse X is copied to a dense matrix for an SVD up to this size, 16 MiB. */
#define PR_MAX_DENSIFIED_ENTRIES (1 << 21)

/* A quantized copy pays from this many columns on. */
#define PR_MIN_QUANTIZED_COLUMNS 128

/* Principal components replace X from this many columns for each row on, up to these row counts. */
#define PR_MIN_PCA_ASPECT 1.5
#define PR_MAX_DENSE_PCA_ROWS 4000
#define PR_MAX_SPARSE_PCA_ROWS 500

/* ---- The iterative path ---------------------------------------------------------------------- */

/* One target's grid is divided among at most this many threads, each with this many lambdas. */
#define PR_MAX_PARTITIONS 4
#define PR_MIN_PARTITION_LENGTH 16

/* The cost of one target's path, to choose a thread count: passes, and a fixed part. */
#define PR_PASSES_PER_PATH 50
#define PR_PATH_OVERHEAD 1e5

/* Continuation reaches a distant lambda by fits to this tol, at ratios of at most this. */
#define PR_CONTINUATION_TOL 1e-2
#define PR_CONTINUATION_RATIO 0.7

/* While a fit changes the support by fewer than this many columns, the ratio is multiplied by its
 * square root plus the offset, and by at most 1 - offset. */
#define PR_SMALL_SUPPORT_CHANGE 12
#define PR_CONTINUATION_OFFSET 0.15

/* Up to this cost, the default ridge grid comes from the spectrum; above it, by power iteration. */
#define PR_MAX_EXACT_RANGE_COST 2e8
#define PR_POWER_ITERATIONS 12

#endif
