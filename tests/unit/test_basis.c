/* The rank-revealing Cholesky factor, on columns whose dependence H itself cannot resolve. */
#include "cholesky_reference.h"

#include "linalg/basis.h"

static const vector NO_SHIFTS = {0};

static pr_basis *create_basis(const loss_fixture *fixture)
{
    pr_basis *basis = NULL;
    assert_ok(pr_basis_create(create_arena(), fixture->loss, fixture->p.cols, &basis));
    return basis;
}

static void select_basis(pr_basis *basis, indices cols, vector shifts)
{
    assert_ok(pr_basis_select(basis, to_index_list(cols), shifts.data));
}

static void assert_dependent_columns(const pr_basis *basis, indices expected)
{
    assert_int_equal(basis->dependent.count, expected.length);
    for (int64_t k = 0; k < expected.length; k++)
        assert_int_equal(basis->dependent.data[k], expected.data[k]);
}

/* Column 2 duplicates column 0, and column 5 is column 1 - column 3. */
static loss_fixture create_dependent_fixture(void)
{
    const problem p = add_weights_and_offset(make_integer(40, 8, 1, 1));
    set_column(p, 2, get_column(p, 0));
    set_column(p, 5, add_scaled(get_column(p, 1), -1, get_column(p, 3)));
    return create_loss_fixture(p, 1, BEST_KERNELS);
}

TEST(exactly_dependent_columns_are_excluded_and_listed)
{
    const loss_fixture fixture = create_dependent_fixture();
    pr_basis *basis = create_basis(&fixture);
    select_basis(basis, make_range(0, 8), NO_SHIFTS);
    assert_factor_matches(&basis->factor, &fixture, INDICES(0, 1, 3, 4, 6, 7), NO_SHIFTS);
    assert_dependent_columns(basis, INDICES(2, 5));
    assert_near(basis->amplification[2], 2, 1e-10); /* v = e_2 - e_0 */
}

TEST(reselection_reuses_members_and_applies_changed_shifts)
{
    const loss_fixture fixture = create_dependent_fixture();
    const vector shifts = VECTOR(0, 2, 0, 0, 0, 0, 0, 0);
    pr_basis *basis = create_basis(&fixture);
    select_basis(basis, make_range(0, 8), NO_SHIFTS);
    select_basis(basis, make_range(1, 7), NO_SHIFTS);
    assert_factor_matches(&basis->factor, &fixture, INDICES(1, 3, 4, 6, 2), NO_SHIFTS);
    assert_dependent_columns(basis, INDICES(5));
    select_basis(basis, make_range(1, 7), shifts);
    assert_factor_matches(&basis->factor, &fixture, INDICES(3, 4, 6, 2, 1, 5), shifts);
    assert_dependent_columns(basis, make_range(0, 0));
}

TEST(removed_column_is_restored_by_the_same_selection)
{
    const loss_fixture fixture = create_dependent_fixture();
    pr_basis *basis = create_basis(&fixture);
    select_basis(basis, INDICES(0, 1, 3), NO_SHIFTS);
    pr_basis_remove(basis, (bool[]){false, true, false});
    assert_factor_matches(&basis->factor, &fixture, INDICES(0, 3), NO_SHIFTS);
    select_basis(basis, INDICES(0, 1, 3), NO_SHIFTS);
    assert_factor_matches(&basis->factor, &fixture, INDICES(0, 3, 1), NO_SHIFTS);
}

TEST(rank_of_wide_centered_data_is_rows_minus_one)
{
    const loss_fixture fixture = create_loss_fixture(make_correlated(25, 60, 1), 1, BEST_KERNELS);
    pr_basis *basis = create_basis(&fixture);
    select_basis(basis, make_range(0, 60), NO_SHIFTS);
    assert_factor_matches(&basis->factor, &fixture, make_range(0, 24), NO_SHIFTS);
    assert_dependent_columns(basis, make_range(24, 60));
}

TEST(deflation_is_conjugate_to_the_factor_and_can_be_appended)
{
    const loss_fixture fixture = create_dependent_fixture();
    const indices cols = INDICES(0, 1, 3, 7);
    const vector shifts = make_geometric(1, 8, 8);
    pr_basis *basis = create_basis(&fixture);
    select_basis(basis, INDICES(0, 1, 3), shifts);
    assert_ok(pr_basis_deflate(basis, 7, shifts.data[7]));
    const double *v = basis->deflation.direction;
    const vector product = make_zeros(cols.length);
    for (int64_t i = 0; i < cols.length; i++) {
        product.data[i] = shifts.data[cols.data[i]] * v[i];
        for (int64_t k = 0; k < cols.length; k++)
            product.data[i] += compute_hessian_entry(&fixture, cols.data[i], cols.data[k]) * v[k];
    }
    assert_close(product, VECTOR(0, 0, 0, basis->deflation.curvature), 1e-12);
    assert_ok(pr_basis_append(basis));
    assert_factor_matches(&basis->factor, &fixture, cols, shifts);
    select_basis(basis, INDICES(0, 1, 3), shifts);
    assert_factor_matches(&basis->factor, &fixture, INDICES(0, 1, 3), shifts);
}

/* For orthogonal columns a, b, c of 1 and -1, the standardized a + b + delta c is at a distance of
 * delta sqrt(8 / (2 + delta^2)) from the span of a and b. In H that is lost below delta = 1e-8. */
TEST(nearly_dependent_column_gets_the_pivot_of_a_qr_factorization)
{
    for (int exponent = 4; exponent <= 40; exponent += 4) {
        const double delta = ldexp(1, -exponent);
        const problem p = make_orthogonal();
        const vector sum = add_scaled(get_column(p, 0), 1, get_column(p, 1));
        set_column(p, 2, add_scaled(sum, delta, get_column(p, 2)));
        const loss_fixture fixture = create_loss_fixture(add_column(p, sum), 1, BEST_KERNELS);
        pr_basis *basis = create_basis(&fixture);
        select_basis(basis, make_range(0, 4), NO_SHIFTS);
        assert_factor_matches(&basis->factor, &fixture, make_range(0, 3), NO_SHIFTS);
        assert_dependent_columns(basis, INDICES(3));
        assert_near(pr_get_column(basis->factor.storage, 2)[2],
                    delta * sqrt(8 / (2 + delta * delta)), 1e-6);
    }
}
