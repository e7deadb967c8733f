/* Merging follows Chan, Golub and LeVeque: the centered products of two sets of rows add, with a
 * term W_a W_b / (W_a + W_b) d d' for the difference d of their means. Nothing is subtracted. */
#include "matrix/moments.h"

PR_ASSERT_HANDLE_LAYOUT(penreg_moments);

/* The Gram matrix and the cross products, as one cols x (cols + targets) matrix. */
static pr_matrix_view get_products(const penreg_moments *moments)
{
    assert(moments->cross.data == pr_get_column(moments->gram, moments->cols));
    return pr_slice_columns(moments->gram, 0, moments->cols + moments->targets);
}

penreg_status pr_moments_create(int64_t cols, int64_t targets, penreg_moments **out)
{
    void *handle = NULL;
    *out = NULL;
    PR_TRY(pr_create_handle(sizeof **out, &handle));
    penreg_moments *moments = handle;
    double *products =
        PR_ALLOC_ZEROS(&moments->arena, double, pr_count_moment_products(cols, targets));
    moments->mean = PR_ALLOC_ZEROS(&moments->arena, pr_double_double, cols + targets);
    moments->max_abs = PR_ALLOC_ZEROS(&moments->arena, double, cols + targets);
    moments->mode = PR_ALLOC_ZEROS(&moments->arena, pr_mode, cols + targets);
    if (moments->arena.status) return pr_destroy_and_return(&moments->arena, moments->arena.status);
    moments->cols = cols;
    moments->targets = targets;
    moments->gram = pr_make_view(products, cols, cols);
    moments->cross = pr_make_view(products + cols * cols, cols, targets);
    moments->sum_squares = moments->cross.data + cols * targets;
    *out = moments;
    return PENREG_OK;
}

void pr_moments_free(penreg_moments *moments)
{
    if (moments) pr_arena_destroy(&moments->arena);
}

void pr_moments_clear(penreg_moments *moments)
{
    const int64_t order = moments->cols + moments->targets;
    moments->rows = 0;
    moments->weight = 0;
    moments->has_offset = false;
    memset(moments->mode, 0, (size_t)order * sizeof *moments->mode);
    memset(moments->mean, 0, (size_t)order * sizeof *moments->mean);
    pr_fill(order, 0, moments->max_abs);
    pr_fill(pr_count_moment_products(moments->cols, moments->targets), 0, moments->gram.data);
}

static double *get_sum_squares(const penreg_moments *moments, int64_t j)
{
    return j < moments->cols ? &pr_get_column(moments->gram, j)[j]
                             : &moments->sum_squares[j - moments->cols];
}

pr_column_stats pr_moments_get_column_stats(const penreg_moments *moments, int64_t j,
                                            bool is_centered)
{
    const pr_double_double mean = moments->mean[j];
    const pr_mode mode = moments->mode[j];
    const double sum_squares = *get_sum_squares(moments, j);
    if (is_centered) return (pr_column_stats){mean, sum_squares, moments->max_abs[j], mode};
    return (pr_column_stats){{0, 0},
                             sum_squares + moments->weight * mean.high * mean.high,
                             moments->max_abs[j] + fabs(mean.high),
                             {0, mode.value == 0 ? mode.other_weight : moments->weight}};
}

void pr_moments_infer_mode(penreg_moments *moments, int64_t j)
{
    moments->mode[j] =
        (pr_mode){moments->mean[j].high, moments->max_abs[j] > 0 ? moments->weight : 0};
}

static void make_constant(penreg_moments *moments, int64_t j)
{
    const int64_t p = moments->cols;
    moments->mean[j] = (pr_double_double){moments->mode[j].value, 0};
    moments->mode[j].other_weight = moments->max_abs[j] = *get_sum_squares(moments, j) = 0;
    pr_fill(p, 0, pr_get_column(get_products(moments), j));
    for (int64_t k = 0; j < p && k < p + moments->targets; k++)
        pr_get_column(get_products(moments), k)[j] = 0;
}

void pr_moments_flush_negligible(penreg_moments *moments)
{
    for (int64_t j = 0; j < moments->cols + moments->targets; j++) {
        const pr_mode mode = moments->mode[j];
        const bool has_deviations = mode.other_weight > 0 || moments->max_abs[j] > 0;
        if (has_deviations && pr_is_constant(mode, moments->weight)) make_constant(moments, j);
    }
}

/* Where the values differ, all rows of one side count as other values of the side that is kept. */
static pr_mode merge_modes(pr_mode a, double weight_a, pr_mode b, double weight_b)
{
    if (a.value == b.value) return (pr_mode){b.value, a.other_weight + b.other_weight};
    a.other_weight += weight_b;
    b.other_weight += weight_a;
    return a.other_weight < b.other_weight ? a : b;
}

double pr_moments_merge_column_mean(penreg_moments *moments, int64_t j,
                                    const pr_column_stats *added, double weight)
{
    const pr_double_double mean = added->mean;
    const pr_double_double current = moments->mean[j];
    const double total = moments->weight + weight;
    const double difference = moments->weight > 0 ? pr_subtract_means(mean, current) : 0;
    /* Start from the mean with the larger weight, so that the correction is the smaller one. */
    const bool keeps_current = moments->weight >= weight;
    const pr_double_double base = keeps_current ? current : mean;
    const double fraction = (keeps_current ? weight : -moments->weight) / total;
    moments->mean[j] = pr_add_exactly(base.high, base.low + fraction * difference);
    moments->max_abs[j] =
        pr_max_double(pr_max_double(moments->max_abs[j], added->max_abs), fabs(difference));
    moments->mode[j] = merge_modes(moments->mode[j], moments->weight, added->mode, weight);
    return difference * sqrt(fabs(fraction) * pr_max_double(moments->weight, weight));
}

static penreg_status check_merge_overflow(const penreg_moments *a, const penreg_moments *b)
{
    PR_REQUIRE(a->rows <= INT64_MAX - b->rows && isfinite(a->weight + b->weight),
               PENREG_ERR_TOO_LARGE, "the row count or the sum of the weights overflows");
    for (int64_t j = 0; j < a->cols + a->targets; j++) {
        const double between = pr_min_double(a->weight, b->weight) *
                               pr_square(pr_subtract_means(a->mean[j], b->mean[j]));
        const double within = pr_moments_get_column_stats(a, j, true).sum_squares +
                              pr_moments_get_column_stats(b, j, true).sum_squares;
        PR_REQUIRE(isfinite(2 * (within + between)), PENREG_ERR_DATA,
                   "the weighted squares of column %" PRId64 " of %s overflow",
                   j < a->cols ? j : j - a->cols, j < a->cols ? "X" : "y");
    }
    return PENREG_OK;
}

penreg_status pr_moments_merge(penreg_moments *moments, const penreg_moments *other,
                               const pr_kernels *kernels)
{
    if (other->weight == 0) return PENREG_OK;
    PR_TRY(check_merge_overflow(moments, other));
    const int64_t p = moments->cols;
    pr_arena arena = {0};
    double *differences = PR_ALLOC(&arena, double, p + moments->targets);
    PR_TRY(arena.status);
    for (int64_t j = 0; j < p + moments->targets; j++) {
        const pr_column_stats added = pr_moments_get_column_stats(other, j, true);
        differences[j] = pr_moments_merge_column_mean(moments, j, &added, other->weight);
    }
    for (int64_t j = 0; j < p + moments->targets; j++) {
        const int64_t first_row = j < p ? j : 0;
        double *column = pr_get_column(get_products(moments), j) + first_row;
        kernels->axpy(p - first_row, 1, NULL, pr_get_column(get_products(other), j) + first_row,
                      column);
        kernels->axpy(p - first_row, differences[j], NULL, differences + first_row, column);
    }
    for (int64_t t = 0; t < moments->targets; t++)
        moments->sum_squares[t] += other->sum_squares[t] + pr_square(differences[p + t]);
    moments->weight += other->weight;
    moments->rows += other->rows;
    moments->has_offset |= other->has_offset;
    pr_moments_flush_negligible(moments);
    return pr_destroy_and_return(&arena, PENREG_OK);
}

penreg_status pr_compute_moments(const pr_data *data, const pr_exec_context *exec,
                                 penreg_moments **out)
{
    PR_TRY(pr_moments_free_on_error(data->x->ops->compute_moments(data, exec, out), out));
    (*out)->has_offset = data->offset != NULL;
    pr_moments_flush_negligible(*out);
    return PENREG_OK;
}
