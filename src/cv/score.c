#include "cv/score.h"

#include <assert.h>

#include "base/index_list.h"
#include "family/family.h"
#include "path/predict.h"

enum { MAX_BATCH_PREDICTIONS = 1 << 22 }; /* Limits a fold's prediction buffer to 32 MB. */

/* A squared error from moments has a rounding error of about epsilon times its largest term. If it
 * is at least this fraction of that term, it has 9 correct digits. */
static const double MIN_ERROR_OVER_TERMS = 1e-7;

/* Scoring costs cols^2 per lambda from moments, and rows x cols from rows. */
enum { MIN_ROWS_PER_COLUMN_FOR_MOMENTS = 2 };

/* The gathered test rows, and buffers for their predictions. */
typedef struct row_scorer {
    bool is_initialized; /* Deferred until a target cannot be scored from moments. */
    const pr_scoring *scoring;
    const pr_exec_context *exec;
    const pr_family *family;
    pr_predictor predictor;
    int64_t row_count;
    double *weights, *y;
    double deviance_constant; /* Converts the loss to half the deviance. */
    pr_matrix_view eta, workspace;
    pr_sort_entry *sort_entries;
} row_scorer;

static double compute_deviance(const row_scorer *scorer, const double *eta)
{
    const pr_likelihood_rows rows = {.count = scorer->row_count,
                                     .eta = eta,
                                     .y = scorer->y,
                                     .weights = scorer->weights,
                                     .residual = pr_get_column(scorer->workspace, 0),
                                     .variance = pr_get_column(scorer->workspace, 1)};
    return 2 * pr_max_double(0, scorer->family->kernel(scorer->exec->kernels)(&rows).loss +
                                    scorer->deviance_constant);
}

static double sum_misclassified(const row_scorer *scorer, const double *eta)
{
    double sum = 0;
    for (int64_t i = 0; i < scorer->row_count; i++)
        sum += scorer->weights[i] * (eta[i] > 0 ? 1 - scorer->y[i] : scorer->y[i]);
    return sum;
}

/* 1 - AUC: the weighted fraction of discordant (positive, negative) pairs. A tie counts as
 * half. */
static double compute_auc_error(const row_scorer *scorer, const double *eta)
{
    for (int64_t i = 0; i < scorer->row_count; i++)
        scorer->sort_entries[i] = (pr_sort_entry){.key = eta[i], .index = i};
    pr_sort_descending(scorer->sort_entries, scorer->row_count);
    double positive = 0;
    double negative = 0;
    double discordant = 0;
    for (int64_t k = 0; k < scorer->row_count;) {
        double tied_positive = 0;
        double tied_negative = 0;
        for (const double key = scorer->sort_entries[k].key;
             k < scorer->row_count && scorer->sort_entries[k].key == key; k++) {
            const int64_t i = scorer->sort_entries[k].index;
            tied_positive += scorer->weights[i] * scorer->y[i];
            tied_negative += scorer->weights[i] * (1 - scorer->y[i]);
        }
        discordant += tied_positive * (negative + tied_negative / 2);
        positive += tied_positive;
        negative += tied_negative;
    }
    return positive > 0 && negative > 0 ? discordant / positive / negative : NAN;
}

static double compute_residual_loss(const row_scorer *scorer, const double *mean,
                                    penreg_metric metric)
{
    double *difference = scorer->workspace.data;
    pr_copy(scorer->row_count, mean, difference);
    scorer->exec->kernels->axpy(scorer->row_count, -1, NULL, scorer->y, difference);
    if (metric != PENREG_METRIC_ABSOLUTE)
        return scorer->exec->kernels
            ->compute_sums(scorer->row_count, scorer->weights, difference, 0)
            .sum_squares;
    double sum = 0;
    for (int64_t i = 0; i < scorer->row_count; i++)
        sum += scorer->weights[i] * fabs(difference[i]);
    return sum;
}

/* The mean error at one lambda. With `requires_means`, converts eta to the response scale in
 * place. */
static double compute_error(const row_scorer *scorer, double *eta, bool requires_means)
{
    const penreg_metric metric = scorer->scoring->cv->metric;
    const double weight = scorer->scoring->test->row_weights.weight_sum;
    const bool uses_means = metric == PENREG_METRIC_SQUARED || metric == PENREG_METRIC_ABSOLUTE ||
                            scorer->family->is_quadratic;
    double error = 0;
    if (metric == PENREG_METRIC_AUC)
        error = compute_auc_error(scorer, eta);
    else if (!uses_means)
        error =
            (metric == PENREG_METRIC_DEVIANCE ? compute_deviance : sum_misclassified)(scorer, eta) /
            weight;
    for (int64_t i = 0;
         !scorer->family->is_quadratic && (uses_means || requires_means) && i < scorer->row_count;
         i++)
        eta[i] = scorer->family->mean(eta[i]);
    return uses_means ? compute_residual_loss(scorer, eta, metric) / weight : error;
}

static double *get_error_slot(const pr_scoring *scoring, int64_t target, int64_t k)
{
    return scoring->cv->curves[target].fold_errors +
           (scoring->first[target] + k) * scoring->cv->folds + scoring->error_index;
}

/* Folds run concurrently, so a row is written only by the last fold that tests it. */
static void store_predictions(const row_scorer *scorer, const double *means, double *column)
{
    for (int64_t k = 0; k < scorer->row_count; k++) {
        const int64_t i = pr_get_index(scorer->predictor.rows, k);
        if (scorer->scoring->cv->fold_of_row[i] == scorer->scoring->fold) column[i] = means[k];
    }
}

static penreg_status score_by_rows(row_scorer *scorer, int64_t target)
{
    const pr_scoring *scoring = scorer->scoring;
    assert(scorer->is_initialized);
    const int64_t n = scoring->test->x->rows;
    const int64_t length = scoring->path->target_paths[target].length;
    double *predictions = scoring->cv->curves[target].predictions;
    for (int64_t k = 0; k < scorer->row_count; k++)
        scorer->y[k] = scoring->test->y[target * n + pr_get_index(scorer->predictor.rows, k)];
    if (!scorer->family->is_quadratic)
        scorer->deviance_constant = pr_compute_deviance_constant(scorer->family, scorer->row_count,
                                                                 scorer->y, scorer->weights);
    for (int64_t first = 0; first < length; first += scorer->eta.cols) {
        const pr_path_slice slice = {.path = scoring->path,
                                     .target = target,
                                     .first = first,
                                     .count = pr_min(scorer->eta.cols, length - first)};
        const pr_exec_context slice_exec = pr_create_subcontext(
            scorer->exec, (double)slice.count / (double)(length * scoring->path->targets));
        PR_TRY(pr_predict(&scorer->predictor, slice, &slice_exec,
                          pr_slice_columns(scorer->eta, 0, slice.count)));
        for (int64_t k = 0; k < slice.count; k++) {
            *get_error_slot(scoring, target, first + k) =
                compute_error(scorer, pr_get_column(scorer->eta, k), predictions != NULL);
            if (predictions)
                store_predictions(scorer, pr_get_column(scorer->eta, k),
                                  predictions + (scoring->first[target] + first + k) * n);
        }
    }
    return PENREG_OK;
}

static penreg_status init_scorer(pr_arena *arena, row_scorer *scorer)
{
    const pr_scoring *scoring = scorer->scoring;
    const pr_row_weights *row_weights = &scoring->test->row_weights;
    int64_t point_count = 0;
    int64_t max_length = 0;
    for (int64_t t = 0; t < scoring->path->targets; t++) {
        point_count += scoring->path->target_paths[t].length;
        max_length = pr_max(max_length, scoring->path->target_paths[t].length);
    }
    scorer->family = pr_get_family(scoring->path->family);
    scorer->predictor = (pr_predictor){.data = scoring->test, .rows = row_weights->rows};
    scorer->row_count = row_weights->rows.count;
    scorer->weights = PR_ALLOC(arena, double, scorer->row_count);
    scorer->y = PR_ALLOC(arena, double, scorer->row_count);
    scorer->eta =
        pr_allocate_matrix(arena, scorer->row_count,
                           pr_min(max_length, 1 + MAX_BATCH_PREDICTIONS / scorer->row_count));
    scorer->workspace = pr_allocate_matrix(arena, scorer->row_count, 2);
    scorer->sort_entries = PR_ALLOC(
        arena, pr_sort_entry, scoring->cv->metric == PENREG_METRIC_AUC ? scorer->row_count : 0);
    PR_TRY(arena->status);
    for (int64_t k = 0; k < scorer->row_count; k++)
        scorer->weights[k] =
            pr_get_weight(row_weights->weights, pr_get_index(row_weights->rows, k));
    scorer->is_initialized = true;
    return pr_precompute_components(arena, &scorer->predictor, scoring->path, point_count,
                                    scorer->exec);
}

/* The squared error is y'y - 2 b'X'y + b'X'X b about the means, plus the squared error of the mean.
 * For a near-perfect fit these terms cancel, and `is_accurate` is then cleared. */
static penreg_status score_by_moments(pr_arena *arena, const pr_scoring *scoring, int64_t target,
                                      const pr_exec_context *exec, bool *is_accurate)
{
    const penreg_moments *moments = scoring->test_moments;
    const pr_path_slice slice = {.path = scoring->path,
                                 .target = target,
                                 .first = 0,
                                 .count = scoring->path->target_paths[target].length};
    pr_index_list cols;
    pr_matrix_view b;
    PR_TRY(pr_expand_used_coefficients(arena, slice, exec, &cols, &b));
    const pr_matrix_view gram = pr_allocate_matrix(arena, cols.count, cols.count);
    const pr_matrix_view gram_products = pr_allocate_matrix(arena, cols.count, slice.count);
    PR_TRY(arena->status);
    for (int64_t k = 0; k < cols.count; k++)
        pr_gather(pr_get_column(moments->gram, cols.data[k]), pr_slice_list(cols, k, cols.count),
                  pr_get_column(gram, k) + k);
    pr_symmetrize(gram, PR_NO_TRANSPOSE);
    pr_parallel_gemm(exec, 1, gram, PR_NO_TRANSPOSE, b, 0, gram_products);
    double *column_norms = gram.data; /* Overwrites the first column. */
    for (int64_t k = 0; k < cols.count; k++)
        column_norms[k] = sqrt(pr_max_double(0, pr_get_column(gram, k)[k]));
    for (int64_t l = 0; l < slice.count; l++) {
        double sum_squares = moments->sum_squares[target];
        double term_norm = sqrt(sum_squares);
        double bias =
            moments->mean[moments->cols + target].high - pr_get_points(slice)[l].intercept;
        for (int64_t k = 0; k < cols.count; k++) {
            const double beta = pr_get_column(b, l)[k];
            sum_squares += beta * (pr_get_column(gram_products, l)[k] -
                                   2 * pr_get_column(moments->cross, target)[cols.data[k]]);
            term_norm += fabs(beta) * column_norms[k];
            bias -= beta * moments->mean[cols.data[k]].high;
        }
        const double error = pr_max_double(0, sum_squares) / moments->weight + bias * bias;
        *is_accurate &= error * moments->weight >= MIN_ERROR_OVER_TERMS * term_norm * term_norm;
        *get_error_slot(scoring, target, l) = error;
    }
    return PENREG_OK;
}

static bool prefers_moments(const pr_scoring *scoring)
{
    return scoring->has_moments &&
           (!scoring->has_rows ||
            (scoring->cv->metric != PENREG_METRIC_ABSOLUTE && !scoring->cv->fold_of_row &&
             scoring->test_moments->rows >
                 MIN_ROWS_PER_COLUMN_FOR_MOMENTS * scoring->test_moments->cols));
}

static penreg_status score_targets(pr_arena *arena, const pr_scoring *scoring,
                                   const pr_exec_context *exec)
{
    row_scorer scorer = {.scoring = scoring, .exec = exec};
    for (int64_t t = 0; t < scoring->path->targets; t++) {
        const bool is_empty = scoring->path->target_paths[t].length == 0;
        bool is_accurate = prefers_moments(scoring);
        if (is_accurate && !is_empty) {
            pr_arena workspace = {0};
            PR_TRY(pr_destroy_and_return(
                &workspace, score_by_moments(&workspace, scoring, t, exec, &is_accurate)));
        }
        if (is_empty || is_accurate || !scoring->has_rows) {
            PR_TRY(pr_report_progress(exec, 1 / (double)scoring->path->targets,
                                      (double)(scoring->path->cols * scoring->path->cols)));
            continue;
        }
        if (!scorer.is_initialized) PR_TRY(init_scorer(arena, &scorer));
        PR_TRY(score_by_rows(&scorer, t));
    }
    return PENREG_OK;
}

penreg_status pr_score_fold(const pr_scoring *scoring, const pr_exec_context *exec)
{
    pr_arena arena = {0};
    return pr_destroy_and_return(&arena, score_targets(&arena, scoring, exec));
}
