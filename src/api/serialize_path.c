#include "api/serialize.h"
#include "family/family.h"
#include "path/path.h"

/* Lower bounds on serialized sizes in bytes, which limit what a corrupt count can allocate. */
enum { MIN_POINT_SIZE = 80, MIN_TARGET_SIZE = 16 };

static bool are_finite(const double *values, int64_t count)
{
    bool finite = true;
    for (int64_t k = 0; k < count; k++)
        finite &= fabs(values[k]) <= DBL_MAX;
    return finite;
}

static double *serialize_finite_array(pr_codec *codec, pr_arena *arena, double *values,
                                      int64_t count)
{
    values = pr_serialize_array(codec, arena, values, count);
    if (codec->is_reading && !codec->status) pr_validate(codec, are_finite(values, count), "value");
    return values;
}

static int32_t *serialize_support(pr_codec *codec, pr_arena *arena, pr_index_list support,
                                  int64_t cols)
{
    int32_t *columns = pr_serialize_indices(codec, arena, support, 0, cols);
    for (int64_t k = 1; codec->is_reading && !codec->status && k < support.count; k++)
        pr_validate(codec, columns[k] > columns[k - 1], "index");
    return columns;
}

static pr_point serialize_point(pr_codec *codec, pr_arena *arena, const penreg_path *path,
                                pr_point point)
{
    point.lambda = pr_serialize_real(codec, point.lambda, 0, DBL_MAX, "lambda");
    point.intercept = pr_serialize_real(codec, point.intercept, -DBL_MAX, DBL_MAX, "intercept");
    double *statistics[] = {&point.gap, &point.explained, &point.df, &point.gcv};
    for (size_t k = 0; k < sizeof statistics / sizeof *statistics; k++)
        pr_serialize_doubles(codec, statistics[k], 1);
    point.iterations = pr_serialize_integer(codec, point.iterations, 0, INT64_MAX, "iterations");
    point.converged = pr_serialize_flag(codec, point.converged);
    const pr_storage max_storage = path->factors.basis.cols ? PR_FACTORED : PR_DENSE;
    point.storage =
        (pr_storage)pr_serialize_integer(codec, point.storage, PR_SPARSE, max_storage, "storage");
    const bool has_indices = point.storage == PR_SPARSE;
    point.count = pr_serialize_integer(codec, has_indices ? point.count : 0, 0,
                                       has_indices ? path->cols : 0, "count");
    if (has_indices)
        point.columns = serialize_support(
            codec, arena, (pr_index_list){.data = point.columns, .count = point.count}, path->cols);
    point.values = serialize_finite_array(codec, arena, point.values,
                                          point.storage == PR_DENSE ? path->cols : point.count);
    return point;
}

static void serialize_target(pr_codec *codec, const penreg_path *path, pr_target_path *target)
{
    const double ridge_unit = pr_serialize_real(codec, target->ridge_unit, 0, DBL_MAX, "unit");
    const int64_t length = pr_serialize_integer(codec, target->length, 0, PR_MAX_SIZE, "length");
    if (codec->is_reading && pr_has_bytes(codec, (double)length * MIN_POINT_SIZE)) {
        codec->status = pr_allocate_points(target, length);
        target->ridge_unit = ridge_unit;
    }
    for (int64_t k = 0; k < length && !codec->status; k++) {
        const pr_point point = serialize_point(codec, &target->arena, path, target->points[k]);
        if (codec->is_reading) target->points[k] = point;
    }
}

static pr_matrix_view serialize_matrix(pr_codec *codec, pr_arena *arena, double *values,
                                       int64_t rows, int64_t cols)
{
    return pr_make_view(serialize_finite_array(codec, arena, values, rows * cols), rows, cols);
}

static pr_factors serialize_factors(pr_codec *codec, penreg_path *path)
{
    pr_factors factors = path->factors;
    const int64_t rank = pr_serialize_integer(codec, factors.basis.cols, 0, path->cols + 1, "rank");
    factors.unpenalized_rank =
        pr_serialize_integer(codec, factors.unpenalized_rank, 0, rank, "rank");
    factors.basis = serialize_matrix(codec, &path->arena, factors.basis.data, path->cols, rank);
    factors.projected_rhs =
        serialize_matrix(codec, &path->arena, factors.projected_rhs.data, rank, path->targets);
    factors.eigenvalues = serialize_finite_array(codec, &path->arena, factors.eigenvalues,
                                                 rank - factors.unpenalized_rank);
    for (int64_t k = 0; k < rank - factors.unpenalized_rank && !codec->status; k++)
        pr_validate(codec, factors.eigenvalues[k] > 0, "eigenvalue");
    return factors;
}

static void serialize_fits(pr_codec *codec, void *object)
{
    penreg_path **handle = object;
    const int64_t cols =
        pr_serialize_integer(codec, penreg_path_cols(*handle), 1, PR_MAX_SIZE, "cols");
    const int64_t targets =
        pr_serialize_integer(codec, penreg_path_targets(*handle), 1, PR_MAX_SIZE, "targets");
    if (codec->is_reading && pr_has_bytes(codec, (double)targets * MIN_TARGET_SIZE))
        codec->status = pr_path_create(cols, targets, handle);
    if (codec->status) return;
    penreg_path *path = *handle;
    penreg_path copy = *path;
    copy.weight = pr_serialize_real(codec, copy.weight, 0, DBL_MAX, "weight");
    copy.l1_ratio = pr_serialize_real(codec, copy.l1_ratio, 0, 1, "l1_ratio");
    copy.family =
        (penreg_family)pr_serialize_integer(codec, copy.family, 0, PR_FAMILY_COUNT - 1, "family");
    copy.has_offset = pr_serialize_flag(codec, copy.has_offset);
    copy.factors = serialize_factors(codec, &copy);
    if (codec->is_reading) *path = copy;
    for (int64_t t = 0; t < targets && !codec->status; t++)
        serialize_target(codec, path, &path->target_paths[t]);
}

void pr_serialize_path(pr_codec *codec, void *handle)
{
    static const pr_section SECTIONS[] = {
        {.tag = "FITS", .role = PR_SECTION_CORE, .serialize = serialize_fits}, {0}};
    pr_serialize_sections(codec, SECTIONS, handle);
}
