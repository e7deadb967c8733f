#include "cholesky_reference.h"

static const double TOLERANCE = 1e-11;

static void assert_members_equal(const pr_cholesky *factor, int64_t column_count, indices cols)
{
    assert_int_equal(factor->cols.count, cols.length);
    for (int64_t k = 0; k < cols.length; k++)
        assert_int_equal(factor->cols.data[k], cols.data[k]);
    for (int64_t j = 0; j < column_count; j++)
        assert_int_equal(factor->is_member[j], find_indices(cols, j, true).length);
}

static vector compute_shifted_hessian(const loss_fixture *fixture, indices cols, vector shifts)
{
    const int64_t order = cols.length;
    const vector m = make_zeros(order * order);
    for (int64_t j = 0; j < order; j++) {
        for (int64_t i = j; i < order; i++)
            m.data[j * order + i] = m.data[i * order + j] =
                compute_hessian_entry(fixture, cols.data[i], cols.data[j]);
        m.data[j * order + j] += get_or_default(shifts, cols.data[j], 0);
    }
    return m;
}

/* L L' */
static vector reconstruct_matrix(const pr_cholesky *factor)
{
    const int64_t order = factor->cols.count;
    const vector m = make_zeros(order * order);
    for (int64_t k = 0; k < order; k++) {
        const double *column = pr_get_column(factor->storage, k);
        for (int64_t j = k; j < order; j++)
            for (int64_t i = k; i < order; i++)
                m.data[j * order + i] += column[i] * column[j];
    }
    return m;
}

static vector multiply(vector m, vector x)
{
    const vector product = make_zeros(x.length);
    for (int64_t k = 0; k < m.length; k++)
        product.data[k % x.length] += m.data[k] * x.data[k / x.length];
    return product;
}

void assert_factor_matches(const pr_cholesky *factor, const loss_fixture *fixture, indices cols,
                           vector shifts)
{
    assert_members_equal(factor, fixture->p.cols, cols);
    if (cols.length == 0) return;
    const vector m = compute_shifted_hessian(fixture, cols, shifts);
    assert_close(reconstruct_matrix(factor), m, TOLERANCE);

    const vector x = draw_normals(&(generator){1}, cols.length);
    const vector expected = multiply(m, x);
    const vector product = copy_vector(x);
    pr_cholesky_multiply(factor, product.data);
    assert_close(product, expected, TOLERANCE);
    pr_cholesky_solve(factor, product.data);
    assert_close(multiply(m, product), expected, TOLERANCE);
}
