#include "api/serialize.h"
#include "matrix/moments.h"

/* Margins for the rounding errors of valid moments: in a sum of squares, in centering a column
 * (relative to its mean), and from underflow in its squares. */
static const double NORM_MARGIN = 1.001;
static const double CENTERING_MARGIN = 1e-14;
static const double UNDERFLOW_MARGIN = 1e-150;

/* y - offset reaches twice the magnitude of an input. A deviation from the mean reaches twice that,
 * and max_abs, an upper bound that merging loosens, is allowed another factor of 2. */
static const double MAX_VALUE = 2 * PR_MAX_MAGNITUDE;
static const double MAX_DEVIATION = 8 * PR_MAX_MAGNITUDE;

/* The Gram matrix is stored as a triangle, so at least half of the products are serialized. */
enum { MIN_BYTES_PER_PRODUCT = sizeof(double) / 2 };

/* The norm of centered column j, plus a rounding margin. By the Cauchy-Schwarz inequality no
 * cross-product exceeds the product of two of these. */
static double bound_column_norm(const penreg_moments *moments, int64_t j)
{
    const pr_column_stats stats = pr_moments_get_column_stats(moments, j, true);
    return NORM_MARGIN * sqrt(fabs(stats.sum_squares)) +
           CENTERING_MARGIN * sqrt(moments->weight) * fabs(stats.mean.high) + UNDERFLOW_MARGIN;
}

static void validate_column(pr_codec *codec, const penreg_moments *moments, int64_t j)
{
    const pr_column_stats stats = pr_moments_get_column_stats(moments, j, true);
    const double norm = bound_column_norm(moments, j);
    pr_validate(codec,
                fabs(stats.mean.high) <= MAX_VALUE && stats.max_abs >= 0 &&
                    stats.max_abs <= MAX_DEVIATION &&
                    fabs(stats.mean.low) <= DBL_EPSILON * fabs(stats.mean.high),
                "mean");
    pr_validate(codec, isfinite(norm) && stats.sum_squares >= 0, "variance");
    for (int64_t i = j < moments->cols ? j : 0; i < moments->cols; i++)
        pr_validate(
            codec, fabs(pr_get_column(moments->gram, j)[i]) <= norm * bound_column_norm(moments, i),
            "covariance");
}

static void serialize_columns(pr_codec *codec, penreg_moments *moments)
{
    for (int64_t j = 0; j < moments->cols + moments->targets; j++) {
        const int64_t first_row = j < moments->cols ? j : 0;
        pr_serialize_doubles(codec, &moments->mean[j].high, 1);
        pr_serialize_doubles(codec, &moments->mean[j].low, 1);
        pr_serialize_doubles(codec, &moments->max_abs[j], 1);
        pr_serialize_doubles(codec, pr_get_column(moments->gram, j) + first_row,
                             moments->cols - first_row);
    }
    pr_serialize_doubles(codec, moments->sum_squares, moments->targets);
}

static void serialize_sums(pr_codec *codec, void *object)
{
    penreg_moments **handle = object;
    const penreg_moments source = *handle ? **handle : (penreg_moments){0};
    const int64_t cols = pr_serialize_integer(codec, source.cols, 1, PR_MAX_SIZE - 1, "cols");
    const int64_t targets =
        pr_serialize_integer(codec, source.targets, 1, PR_MAX_SIZE - cols, "targets");
    const int64_t rows = pr_serialize_integer(codec, source.rows, 0, INT64_MAX, "rows");
    const double weight = pr_serialize_real(codec, source.weight, rows ? DBL_TRUE_MIN : 0,
                                            rows ? DBL_MAX : 0, "weight");
    if (codec->is_reading &&
        pr_has_bytes(codec,
                     MIN_BYTES_PER_PRODUCT * (double)pr_count_moment_products(cols, targets)))
        codec->status = pr_moments_create(cols, targets, handle);
    penreg_moments *moments = *handle;
    if (codec->status || !moments) return;
    serialize_columns(codec, moments);
    if (!codec->is_reading) return;
    moments->rows = rows;
    moments->weight = weight;
    for (int64_t j = 0; j < cols + targets && !codec->status; j++) {
        validate_column(codec, moments, j);
        pr_moments_infer_mode(moments, j);
    }
}

static void serialize_offset_flag(pr_codec *codec, void *object)
{
    penreg_moments *moments = *(penreg_moments **)object;
    if (codec->is_reading)
        moments->has_offset = pr_serialize_flag(codec, false);
    else if (moments->has_offset)
        pr_serialize_flag(codec, true);
}

static void serialize_modes(pr_codec *codec, void *object)
{
    penreg_moments *moments = *(penreg_moments **)object;
    for (int64_t j = 0; j < moments->cols + moments->targets; j++) {
        pr_mode mode = moments->mode[j];
        mode.value = pr_serialize_real(codec, mode.value, -MAX_VALUE, MAX_VALUE, "mode");
        mode.other_weight =
            pr_serialize_real(codec, mode.other_weight, 0, moments->weight, "weight");
        if (codec->is_reading) moments->mode[j] = mode;
    }
}

void pr_serialize_moments(pr_codec *codec, void *handle)
{
    static const pr_section SECTIONS[] = {
        {.tag = "SUMS", .role = PR_SECTION_CORE, .serialize = serialize_sums},
        {.tag = "OFFS", .role = PR_SECTION_CRITICAL, .serialize = serialize_offset_flag},
        {.tag = "MODE", .role = PR_SECTION_ANCILLARY, .serialize = serialize_modes},
        {0}};
    pr_serialize_sections(codec, SECTIONS, handle);
}
