/* The SVD of B diag(scales) for scales of very different magnitudes, against one-sided Jacobi in
 * long double, whose singular values have high relative accuracy (Demmel and Veselic, 1992). */
#include "../support/family.h"
#include "context.h"

#include "linalg/graded_svd.h"

enum { JACOBI_SWEEP_COUNT = 30 };

static const double RESOLUTION = 1e-13;

typedef struct graded_matrix {
    int64_t rows;
    vector b, scales;
} graded_matrix;

/* The scales are a random permutation of a geometric sequence from 1 to min_scale. */
static graded_matrix draw_graded(generator *g, int64_t rows, int64_t cols, double min_scale)
{
    const vector b = draw_normals(g, rows * cols);
    return (graded_matrix){rows, b,
                           gather(make_geometric(1, min_scale, cols), draw_permutation(g, cols))};
}

static pr_graded_svd decompose(graded_matrix a)
{
    pr_graded_svd svd;
    const pr_matrix_view b = pr_make_view(copy_vector(a.b).data, a.rows, a.scales.length);
    assert_ok(pr_compute_graded_svd(create_arena(), create_exec_context(1, BEST_KERNELS), b,
                                    a.scales.data, RESOLUTION, &svd));
    return svd;
}

static real compute_dot(int64_t length, const real *x, const real *y)
{
    real sum = 0;
    for (int64_t i = 0; i < length; i++)
        sum += x[i] * y[i];
    return sum;
}

static void orthogonalize_pair(int64_t length, real *x, real *y)
{
    const real product = compute_dot(length, x, y);
    if (product == 0) return;
    const real zeta = (compute_dot(length, y, y) - compute_dot(length, x, x)) / (2 * product);
    const real tangent = copysignl(1, zeta) / (fabsl(zeta) + hypotl(1, zeta));
    const real cosine = 1 / hypotl(1, tangent);
    for (int64_t i = 0; i < length; i++) {
        const real rotated = cosine * (x[i] - tangent * y[i]);
        y[i] = cosine * (y[i] + tangent * x[i]);
        x[i] = rotated;
    }
}

/* In no particular order, with cols - rows zeros. */
static vector compute_jacobi_singular_values(graded_matrix a)
{
    const vector values = make_zeros(a.scales.length);
    real *columns = alloc_scoped(a.b.length, sizeof *columns);
    for (int64_t k = 0; k < a.b.length; k++)
        columns[k] = (real)a.b.data[k] * a.scales.data[k / a.rows];
    for (int sweep = 0; sweep < JACOBI_SWEEP_COUNT; sweep++)
        for (int64_t j = 0; j < values.length; j++)
            for (int64_t k = j + 1; k < values.length; k++)
                orthogonalize_pair(a.rows, columns + j * a.rows, columns + k * a.rows);
    for (int64_t j = 0; j < values.length; j++) {
        const real *column = columns + j * a.rows;
        values.data[j] = (double)sqrtl(compute_dot(a.rows, column, column));
    }
    return values;
}

static void assert_singular_values_match(graded_matrix a, pr_graded_svd svd)
{
    const vector negated = scale_and_shift(compute_jacobi_singular_values(a), -1, 0);
    for (int64_t k = 0; k < svd.left.cols; k++) {
        double *largest = &negated.data[find_argmin(negated)];
        assert_near(svd.values[k], -*largest, 1e-10);
        *largest = 0;
    }
}

static void assert_orthonormal(pr_matrix_view q)
{
    for (int64_t j = 0; j < q.cols; j++) {
        for (int64_t k = 0; k <= j; k++) {
            double product = 0;
            for (int64_t i = 0; i < q.rows; i++)
                product += pr_get_column(q, j)[i] * pr_get_column(q, k)[i];
            assert_at_most(fabs(product - (j == k)), 1e-10);
        }
    }
}

/* A v = value u, relative to that value. This requires the tiny entries of v to be accurate. */
static void assert_triplets_are_accurate(graded_matrix a, pr_graded_svd svd)
{
    for (int64_t k = 0; k < svd.left.cols; k++) {
        vector product = make_zeros(a.rows);
        for (int64_t j = 0; j < a.scales.length; j++)
            product = add_scaled(product, a.scales.data[j] * pr_get_column(svd.right, k)[j],
                                 get_slice(a.b, j * a.rows, a.rows));
        const vector left = {pr_get_column(svd.left, k), a.rows};
        assert_close(product, scale_and_shift(left, svd.values[k], 0), 1e-11);
    }
    assert_orthonormal(svd.left);
    assert_orthonormal(svd.right);
}

TEST_EACH(SHAPE, every_singular_triplet_has_high_relative_accuracy)
{
    const vector min_scales = VECTOR(1, 1e-4, 1e-7, 1e-12, 1e-30, 1e-100);
    generator g = {1};
    for (int64_t k = 0; k < min_scales.length; k++) {
        for (int64_t rows = 1; rows <= 40; rows = 3 * rows + 1) {
            const int64_t cols = current_variant.is_wide ? rows + 7 : rows;
            const graded_matrix a = draw_graded(&g, rows, cols, min_scales.data[k]);
            const pr_graded_svd svd = decompose(a);
            assert_int_equal(svd.left.cols, rows);
            assert_singular_values_match(a, svd);
            assert_triplets_are_accurate(a, svd);
            assert_at_most(svd.relative_error, 1e-10);
        }
    }
}

/* Within a cluster of equal scales the rows of the triangular factor are not graded. */
TEST_EACH(SHAPE, triplets_are_accurate_for_clustered_scales)
{
    const vector ratios = VECTOR(1e2, 1e5, 1e10, 1e20, 1e30);
    generator g = {3};
    for (int64_t k = 0; k < 4 * ratios.length; k++) {
        const graded_matrix a = draw_graded(&g, 30, current_variant.is_wide ? 40 : 30, 1);
        for (int64_t j = 0; j < a.scales.length; j++)
            a.scales.data[j] = pow(ratios.data[k / 4], (double)draw_index(&g, 2 + k % 4));
        const pr_graded_svd svd = decompose(a);
        assert_int_equal(svd.left.cols, a.rows);
        assert_singular_values_match(a, svd);
        assert_triplets_are_accurate(a, svd);
    }
}

/* Column 1 is parallel to column 0, and its rounding error exceeds the other columns. */
TEST(large_dependent_column_does_not_mask_small_independent_ones)
{
    generator g = {2};
    const graded_matrix a = {4, draw_normals(&g, 16), VECTOR(4e30, 3e30, 1, 1e-10)};
    for (int64_t i = 0; i < a.rows; i++)
        a.b.data[a.rows + i] = a.b.data[i];
    const pr_graded_svd svd = decompose(a);
    assert_int_equal(svd.left.cols, 3);
    assert_double_exact(svd.dropped_scale, 3e30);
    assert_singular_values_match((graded_matrix){4, a.b, VECTOR(5e30, 0, 1, 1e-10)}, svd);
    assert_orthonormal(svd.left);
}

TEST(columns_below_the_resolution_give_rank_zero)
{
    const graded_matrix a = {2, make_filled(6, RESOLUTION / 2), VECTOR(1, 1e20, 1e-20)};
    assert_int_equal(decompose(a).left.cols, 0);
}
