#include "solver/safe_screening.h"

#include "solver/tuning.h"

enum { BATCH_SIZE = 512 };

/* alpha and the logarithm of its running product stay within this factor, far from overflow. */
static const double MAX_ALPHA = 100;

/* In the units of a standardized column. */
typedef struct quantized_column {
    double step, error_norm, norm; /* As in pr_quantization_params. */
    double estimate;               /* The last quantized product. */
    double cached_error;           /* e'r when it was last known, over cumulative_scale. */
    double cached_path_length;     /* path_length at that time. */
} quantized_column;

struct pr_safe_screening {
    pr_iterate *iterate;
    const pr_quantized_matrix *quantized;
    int64_t rows;
    double *score_upper_bound; /* By column; -infinity in the working set. */
    double *inverse_weight;    /* By column, of the L1 term. */
    quantized_column *column;
    double *inverse_sqrt_weights; /* Of the rows; NULL for ones. */
    double max_sqrt_weight;

    double *last, *current;        /* Residuals, times inverse_sqrt_weights. */
    double alpha, bound_increment; /* A bound b at the last residual becomes alpha b + increment. */
    double cumulative_scale;       /* The product of every alpha so far. */
    double path_length;            /* The sum of every |r - alpha r_old| / cumulative_scale. */
    int16_t *quantized_residual;   /* r = unit quantized_residual + an error. */
    double unit, norm, quantization_error;

    /* Of the current call */
    double violation_score, admit_score;
    bool *is_candidate;
    atomic_llong refined_count;
};

static void init_columns(const pr_safe_screening *screening, const pr_scales *scales)
{
    const pr_iterate *iterate = screening->iterate;
    const pr_quantized_matrix *quantized = screening->quantized;
    pr_fill(iterate->penalty->cols, -INFINITY, screening->score_upper_bound);
    for (int64_t k = 0; k < iterate->penalty->used.count; k++) {
        const int64_t j = iterate->penalty->used.data[k];
        if (iterate->penalty->l1[j] == 0) continue;
        const double factor = 1 / scales->scale[j];
        const pr_quantization_params *params = &quantized->columns[j];
        screening->column[j] = (quantized_column){.step = params->step * factor,
                                                  .error_norm = params->error_norm * factor,
                                                  .norm = params->norm * factor,
                                                  .cached_path_length = -INFINITY};
        screening->inverse_weight[j] = 1 / iterate->penalty->l1[j];
        screening->score_upper_bound[j] = iterate->is_working[j] ? -INFINITY : INFINITY;
    }
}

penreg_status pr_safe_screening_create(pr_iterate *iterate, const pr_quantized_matrix *quantized,
                                       const pr_scales *scales, pr_safe_screening **out)
{
    pr_arena *arena = iterate->arena;
    const int64_t cols = iterate->penalty->cols;
    const int64_t n = iterate->loss->row_count;
    const pr_row_weights *row_weights = iterate->loss->row_weights;
    pr_safe_screening *screening = PR_ALLOC(arena, pr_safe_screening, 1);
    PR_TRY(arena->status);
    *screening = (pr_safe_screening){
        .iterate = iterate,
        .quantized = quantized,
        .rows = n,
        .score_upper_bound = PR_ALLOC(arena, double, cols),
        .inverse_weight = PR_ALLOC_ZEROS(arena, double, cols),
        .column = PR_ALLOC(arena, quantized_column, cols),
        .inverse_sqrt_weights = row_weights->weights ? PR_ALLOC(arena, double, n) : NULL,
        .max_sqrt_weight = sqrt(pr_get_weight(row_weights->weights, row_weights->max_weight_row)),
        .last = PR_ALLOC_ZEROS(arena, double, n),
        .current = PR_ALLOC(arena, double, n),
        .cumulative_scale = 1,
        .quantized_residual = PR_ALLOC_ZEROS(arena, int16_t, quantized->padded_rows),
        .refined_count = cols};
    PR_TRY(arena->status);
    for (int64_t i = 0; row_weights->weights && i < n; i++)
        screening->inverse_sqrt_weights[i] =
            row_weights->weights[i] > 0 ? 1 / sqrt(row_weights->weights[i]) : 0;
    init_columns(screening, scales);
    *out = screening;
    return PENREG_OK;
}

/* Any alpha > 0 gives a valid bound, and the projection gives the tightest. */
static void update_residual_path(pr_safe_screening *screening)
{
    const pr_loss *loss = screening->iterate->loss;
    const pr_kernels *kernels = loss->exec->kernels;
    const int64_t n = screening->rows;
    kernels->scale(n, 1, screening->inverse_sqrt_weights, loss->residual, 0, screening->current);
    const double projection = kernels->dot(n, screening->current, screening->last) /
                              kernels->dot(n, screening->last, screening->last);
    screening->alpha = projection > 1 / MAX_ALPHA && projection < MAX_ALPHA &&
                               fabs(log(screening->cumulative_scale * projection)) < MAX_ALPHA
                           ? projection
                           : 1;
    kernels->axpy(n, -1 / screening->alpha, NULL, screening->current, screening->last);
    const double orthogonal_norm =
        screening->alpha * sqrt(kernels->dot(n, screening->last, screening->last));
    pr_copy(n, screening->current, screening->last);
    screening->bound_increment = sqrt(loss->weight) * orthogonal_norm;
    screening->cumulative_scale *= screening->alpha;
    screening->path_length +=
        screening->max_sqrt_weight * orthogonal_norm / screening->cumulative_scale;
}

static void quantize_residual(pr_safe_screening *screening)
{
    const pr_loss *loss = screening->iterate->loss;
    const pr_kernels *kernels = loss->exec->kernels;
    screening->unit =
        pr_max_double(kernels->compute_sums(screening->rows, NULL, loss->residual, 0).max_abs /
                          PR_MAX_QUANTIZED_RESIDUAL,
                      DBL_MIN);
    double *scaled = screening->current;
    kernels->scale(screening->rows, 1 / screening->unit, NULL, loss->residual, 0, scaled);
    screening->norm = screening->unit * sqrt(kernels->dot(screening->rows, scaled, scaled));
    for (int64_t i = 0; i < screening->rows; i++) {
        screening->quantized_residual[i] = (int16_t)(scaled[i] + copysign(0.5, scaled[i]));
        scaled[i] -= screening->quantized_residual[i];
    }
    screening->quantization_error =
        screening->unit * sqrt(kernels->dot(screening->rows, scaled, scaled)) +
        PR_SCREENING_ROUNDING_ERROR * screening->norm;
}

static void refine_bounds(pr_safe_screening *screening, pr_index_list cols)
{
    const pr_iterate *iterate = screening->iterate;
    double products[BATCH_SIZE];
    iterate->loss->exec->kernels->quantized_gemv_transposed(
        screening->quantized->padded_rows, screening->quantized->codes, cols,
        screening->quantized_residual, products);
    for (int64_t k = 0; k < cols.count; k++) {
        const int64_t j = cols.data[k];
        quantized_column *column = &screening->column[j];
        const double distance =
            screening->cumulative_scale * (screening->path_length - column->cached_path_length);
        column->estimate = products[k] * screening->unit * column->step;
        iterate->neg_gradient[j] =
            column->estimate +
            (distance < screening->norm ? screening->cumulative_scale * column->cached_error : 0);
        const double radius = column->error_norm * pr_min_double(distance, screening->norm) +
                              column->norm * screening->quantization_error;
        const double neg_gradient =
            pr_get_projected_gradient_norm(iterate->penalty, j, iterate->neg_gradient[j]);
        screening->score_upper_bound[j] = (neg_gradient + radius) * screening->inverse_weight[j];
        if (screening->is_candidate &&
            (screening->score_upper_bound[j] > screening->violation_score ||
             neg_gradient * screening->inverse_weight[j] > screening->admit_score))
            screening->is_candidate[j] = true;
    }
    screening->refined_count += cols.count;
}

static void filter_candidates(void *context, int64_t first, int64_t end)
{
    pr_safe_screening *screening = context;
    const pr_bound_update update = {screening->alpha, screening->bound_increment,
                                    screening->inverse_weight, screening->violation_score};
    int32_t buffer[BATCH_SIZE];
    pr_index_list undecided = {buffer, 0};
    for (int64_t chunk_start = first; chunk_start < end; chunk_start += BATCH_SIZE / 2) {
        const int64_t chunk_end = pr_min(chunk_start + BATCH_SIZE / 2, end);
        screening->iterate->loss->exec->kernels->update_bounds(
            &update, chunk_start, chunk_end, screening->score_upper_bound, &undecided);
        if (undecided.count < BATCH_SIZE / 2 && chunk_end < end) continue;
        refine_bounds(screening, undecided);
        undecided.count = 0;
    }
}

void pr_flag_candidates(pr_safe_screening *screening, double violation_score, double admit_score,
                        bool *is_candidate)
{
    pr_iterate *iterate = screening->iterate;
    const int64_t cols = iterate->penalty->cols;
    screening->violation_score = violation_score;
    screening->admit_score = admit_score;
    screening->is_candidate = is_candidate;
    update_residual_path(screening);
    quantize_residual(screening);
    const double expected = (double)screening->refined_count; /* As many as last time. */
    const double cost = (double)cols + expected * (PR_QUANTIZED_ROW_COST * (double)screening->rows +
                                                   PR_QUANTIZED_COLUMN_COST);
    screening->refined_count = 0;
    pr_run_ranges(iterate->loss->exec, cols, cost, filter_candidates, screening);
    iterate->cost += cost;
}

/* A score is at least its upper bound less twice the radius. A little more keeps the result
 * strictly below the largest score. */
double pr_bound_max_score(pr_safe_screening *screening)
{
    static const double RADIUS_FACTOR = 2.001;
    pr_flag_candidates(screening, 0, 0, NULL);
    double lower_bound = 0;
    for (int64_t j = 0; j < screening->iterate->penalty->cols; j++) {
        if (!(screening->score_upper_bound[j] > lower_bound)) continue;
        const quantized_column *column = &screening->column[j];
        const double radius =
            column->error_norm * screening->norm + column->norm * screening->quantization_error;
        lower_bound =
            pr_max_double(lower_bound, screening->score_upper_bound[j] -
                                           RADIUS_FACTOR * radius * screening->inverse_weight[j]);
    }
    return lower_bound;
}

/* The cached error includes the quantization of the residual, which counts as path length:
 * backdating the path by norm quantization_error / error_norm adds just that error to the radius.
 */
void pr_record_exact_gradient(pr_safe_screening *screening, int64_t j)
{
    const pr_iterate *iterate = screening->iterate;
    quantized_column *column = &screening->column[j];
    column->cached_error =
        (iterate->neg_gradient[j] - column->estimate) / screening->cumulative_scale;
    column->cached_path_length = column->error_norm > 0
                                     ? screening->path_length - column->norm / column->error_norm *
                                                                    screening->quantization_error /
                                                                    screening->cumulative_scale
                                     : -INFINITY;
    screening->score_upper_bound[j] =
        iterate->is_working[j]
            ? -INFINITY
            : pr_get_projected_gradient_norm(iterate->penalty, j, iterate->neg_gradient[j]) *
                  screening->inverse_weight[j];
}

void pr_record_membership(pr_safe_screening *screening, int64_t j)
{
    screening->score_upper_bound[j] = screening->iterate->is_working[j] ? -INFINITY : INFINITY;
}
