/* Update, downdate and refactorization of the Cholesky factor of H + diag(shift). */
#include "cholesky_reference.h"

typedef struct factor_fixture {
    loss_fixture reference;
    pr_cholesky factor;
    vector shifts;
} factor_fixture;

static void set_shifts(factor_fixture *f, vector shifts)
{
    f->shifts = shifts;
    for (int64_t j = 0; j < f->reference.p.cols; j++)
        f->factor.shift[j] = get_or_default(shifts, j, 0);
}

static factor_fixture *create_factor(problem p, bool keeps_hessian, int kernel_level)
{
    factor_fixture *f = alloc_scoped(1, sizeof *f);
    f->reference = create_loss_fixture(p, 3, kernel_level);
    assert_ok(
        pr_cholesky_init(&f->factor, create_arena(), f->reference.loss, p.cols, keeps_hessian));
    set_shifts(f, VECTOR(0));
    return f;
}

static void add_columns(factor_fixture *f, indices cols)
{
    assert_ok(pr_cholesky_add_columns(&f->factor, to_index_list(cols), false));
}

static void assert_factors_columns(const factor_fixture *f, indices cols)
{
    assert_factor_matches(&f->factor, &f->reference, cols, f->shifts);
}

/* Removes each of `cols` with the given probability, and returns the others. */
static indices remove_random_columns(factor_fixture *f, indices cols, double probability,
                                     generator *g)
{
    bool *is_leaving = alloc_scoped(cols.length, sizeof *is_leaving);
    indices remaining = {make_range(0, f->reference.p.cols).data, 0};
    for (int64_t k = 0; k < cols.length; k++) {
        is_leaving[k] = draw_bernoulli(g, probability);
        if (!is_leaving[k]) remaining.data[remaining.length++] = cols.data[k];
    }
    pr_cholesky_remove_columns(&f->factor, is_leaving);
    return remaining;
}

/* Adds each column that is not in `cols` with the given probability, and returns the new list. */
static indices add_random_columns(factor_fixture *f, indices cols, double probability, generator *g)
{
    const indices order = draw_permutation(g, f->reference.p.cols);
    indices entering = {order.data, 0};
    for (int64_t k = 0; k < order.length; k++)
        if (!find_indices(cols, order.data[k], true).length && draw_bernoulli(g, probability))
            entering.data[entering.length++] = order.data[k];
    add_columns(f, entering);
    return to_indices(concatenate(to_vector(cols), to_vector(entering)));
}

/* The larger batches span several blocks, and reallocate the storage. */
TEST(update_matches_reference_for_every_batch_size_and_kernel_set)
{
    const problem p = add_weights_and_offset(make_correlated(260, 150, 1));
    const indices ends = INDICES(1, 2, 5, 21, 38, 39, 150);
    for (int level = MIN_KERNEL_LEVEL; level <= MAX_KERNEL_LEVEL; level++) {
        factor_fixture *f = create_factor(p, false, level);
        set_shifts(f, to_vector(make_cycle(p.cols, 3)));
        for (int64_t k = 0; k < ends.length; k++) {
            add_columns(f, make_range(k > 0 ? ends.data[k - 1] : 0, ends.data[k]));
            assert_factors_columns(f, make_range(0, ends.data[k]));
        }
    }
}

TEST(downdate_matches_reference_for_every_subset)
{
    enum { ORDER = 7 };
    factor_fixture *f = create_factor(make_correlated(20, ORDER, 1), false, BEST_KERNELS);
    for (int subset = 0; subset < 1 << ORDER; subset++) {
        bool is_leaving[ORDER];
        const vector is_remaining = make_zeros(ORDER);
        for (int k = 0; k < ORDER; k++) {
            is_leaving[k] = subset >> k & 1;
            is_remaining.data[k] = !is_leaving[k];
        }
        pr_cholesky_clear(&f->factor);
        add_columns(f, make_range(0, ORDER));
        pr_cholesky_remove_columns(&f->factor, is_leaving);
        assert_factors_columns(f, repeat_indices(is_remaining));
    }
}

/* A downdate removes at most 16 columns per pass, so the high probabilities take several. */
static void run_random_updates(bool keeps_hessian, int kernel_level)
{
    const problem p = add_weights_and_offset(make_correlated(130, 90, 2));
    const vector probabilities = VECTOR(0.02, 0.2, 0.6, 1);
    factor_fixture *f = create_factor(p, keeps_hessian, kernel_level);
    generator g = {(uint64_t)kernel_level};
    indices cols = {0};
    set_shifts(f, make_geometric(1e-3, 10, p.cols));
    for (int step = 0; step < 30; step++) {
        cols = add_random_columns(f, cols, draw_choice(&g, probabilities), &g);
        assert_factors_columns(f, cols);
        cols = remove_random_columns(f, cols, 0.9 * draw_choice(&g, probabilities), &g);
        assert_factors_columns(f, cols);
        if (!keeps_hessian || step % 3 != 2) continue;
        set_shifts(f, make_geometric(draw_log_uniform(&g, 1e-3, 100), 1, p.cols));
        assert_ok(pr_cholesky_refactorize(&f->factor));
        assert_factors_columns(f, cols);
    }
}

TEST(interleaved_updates_and_downdates_match_reference)
{
    for (int level = MIN_KERNEL_LEVEL; level <= MAX_KERNEL_LEVEL; level++)
        run_random_updates(false, level);
}

TEST(refactorization_applies_new_shifts_after_updates_and_downdates)
{
    for (int level = MIN_KERNEL_LEVEL; level <= MAX_KERNEL_LEVEL; level++)
        run_random_updates(true, level);
}

/* Column 2 duplicates column 0, and column 5 is column 1 - column 3. */
static problem make_dependent(void)
{
    const problem p = make_integer(40, 8, 1, 1);
    set_column(p, 2, get_column(p, 0));
    set_column(p, 5, add_scaled(get_column(p, 1), -1, get_column(p, 3)));
    return p;
}

TEST(dependent_columns_are_skipped_within_and_across_batches)
{
    for (int64_t split_index = 1; split_index <= 8; split_index++) {
        factor_fixture *f = create_factor(make_dependent(), split_index % 2, BEST_KERNELS);
        add_columns(f, make_range(0, split_index));
        add_columns(f, make_range(split_index, 8));
        assert_factors_columns(f, INDICES(0, 1, 3, 4, 6, 7));
        assert_true(pr_cholesky_proves_independent(&f->factor, to_index_list(INDICES(0, 7))));
        assert_false(pr_cholesky_proves_independent(&f->factor, to_index_list(INDICES(0, 2))));
    }
}

TEST(forced_pivot_admits_only_the_first_dependent_column)
{
    factor_fixture *f = create_factor(make_dependent(), false, BEST_KERNELS);
    add_columns(f, INDICES(0, 1, 3));
    assert_ok(pr_cholesky_add_columns(&f->factor, to_index_list(INDICES(2, 5, 4)), true));
    assert_factors_columns(f, INDICES(0, 1, 3, 2, 4));
    assert_false(pr_cholesky_proves_independent(&f->factor, to_index_list(INDICES(0, 2))));
    pr_cholesky_remove_columns(&f->factor, (bool[]){true, false, false, false, false});
    assert_factors_columns(f, INDICES(1, 3, 2, 4));
    assert_true(pr_cholesky_proves_independent(&f->factor, to_index_list(INDICES(1, 2))));
}

TEST(refactorization_of_a_singular_matrix_empties_the_factor)
{
    factor_fixture *f = create_factor(make_dependent(), true, BEST_KERNELS);
    set_shifts(f, VECTOR(0.5));
    add_columns(f, make_range(0, 8));
    assert_factors_columns(f, make_range(0, 8));
    set_shifts(f, VECTOR(0));
    assert_ok(pr_cholesky_refactorize(&f->factor));
    assert_factors_columns(f, make_range(0, 0));
}
