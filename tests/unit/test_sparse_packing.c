/* Products with the sliced ELLPACK (SELL) format, and with the column set that packs into it. All
 * values are small integers, so the results are exact in any order of summation. */
#include "context.h"

#include "matrix/sparse_column_set.h"

static vector draw_nonzero_integers(generator *g, int64_t length)
{
    const vector values = make_zeros(length);
    for (int64_t i = 0; i < length; i++)
        values.data[i] = (double)(2 * draw_index(g, 100) - 99);
    return values;
}

/* Major vector k has lengths[k] entries, at random ascending indices. */
static pr_sparse draw_sparse(generator *g, indices lengths, int64_t minor_size)
{
    const vector values = draw_nonzero_integers(g, (int64_t)compute_sum(to_vector(lengths)));
    int64_t *starts = alloc_scoped(lengths.length + 1, sizeof *starts);
    int32_t *minor_indices = alloc_scoped(values.length, sizeof *minor_indices);
    for (int64_t k = 0; k < lengths.length; k++) {
        starts[k + 1] = starts[k] + lengths.data[k];
        for (int64_t i = 0, entry = starts[k]; entry < starts[k + 1]; i++)
            if (draw_index(g, minor_size - i) < starts[k + 1] - entry)
                minor_indices[entry++] = (int32_t)i;
    }
    return (pr_sparse){lengths.length, minor_size, starts, minor_indices, values.data};
}

static indices draw_lengths(generator *g, int64_t count, int64_t max_length)
{
    const indices lengths = make_range(0, count);
    for (int64_t k = 0; k < count; k++)
        lengths.data[k] = draw_index(g, max_length + 1);
    return lengths;
}

static vector compute_dot_products(pr_sparse a, indices selection, vector v)
{
    const vector products = make_zeros(selection.length);
    for (int64_t k = 0; k < selection.length; k++)
        for (int64_t e = a.starts[selection.data[k]]; e < a.starts[selection.data[k] + 1]; e++)
            products.data[k] += a.values[e] * v.data[a.indices[e]];
    return products;
}

static vector compute_linear_combination(pr_sparse a, indices selection, vector coefficients)
{
    const vector sum = make_zeros(a.minor_size);
    for (int64_t k = 0; k < selection.length; k++)
        for (int64_t e = a.starts[selection.data[k]]; e < a.starts[selection.data[k] + 1]; e++)
            sum.data[a.indices[e]] += a.values[e] * coefficients.data[k];
    return sum;
}

/* ---- SELL matrix ----------------------------------------------------------------------------- */

static void assert_sell_product_is_exact(generator *g, indices lengths, int thread_count)
{
    const pr_sparse a = draw_sparse(g, lengths, 700);
    pr_sell_matrix sell;
    assert_ok(pr_sell_build(create_arena(), a, &sell));
    for (int level = MIN_KERNEL_LEVEL; level <= MAX_KERNEL_LEVEL; level++) {
        const vector v = draw_nonzero_integers(g, a.minor_size);
        const vector actual = make_filled(a.major_size, NAN);
        pr_sell_gemv(&sell, create_exec_context(thread_count, level), v.data, actual.data);
        assert_close(actual, compute_dot_products(a, make_range(0, a.major_size), v), 0);
    }
}

/* A vector is split into segments of 128 entries. */
TEST(sell_product_is_exact_at_segment_boundaries)
{
    generator g = {1};
    assert_sell_product_is_exact(&g, INDICES(0), 1);
    assert_sell_product_is_exact(&g, INDICES(0, 0, 0, 0, 0, 0, 0, 0, 0), 1);
    assert_sell_product_is_exact(&g, INDICES(128), 1);
    assert_sell_product_is_exact(&g, INDICES(128, 256, 0, 640), 1);
    assert_sell_product_is_exact(&g, INDICES(1, 127, 0, 128, 129, 255, 256, 257, 700, 0), 1);
    assert_sell_product_is_exact(&g, make_range(0, 300), 1);
}

TEST(sell_product_is_exact_for_every_size_of_the_last_slice)
{
    generator g = {2};
    for (int64_t count = 1; count <= 3 * PR_SLICE_WIDTH + 1; count++) {
        assert_sell_product_is_exact(&g, draw_lengths(&g, count, 3), 1);
        assert_sell_product_is_exact(&g, draw_lengths(&g, count, 400), 1);
    }
}

TEST(multithreaded_sell_product_is_exact)
{
    generator g = {3};
    assert_sell_product_is_exact(&g, draw_lengths(&g, 8000, 600), 3);
}

/* ---- Column set ------------------------------------------------------------------------------ */

enum { ROW_COUNT = 300, COLUMN_COUNT = 600, ACCESS_COUNT = 40 };

static pr_sparse_column_set create_column_set(pr_sparse a)
{
    pr_sparse_vector *vectors = alloc_scoped(a.major_size, sizeof *vectors);
    for (int64_t j = 0; j < a.major_size; j++)
        vectors[j] = pr_get_sparse_vector(&a, j);
    return (pr_sparse_column_set){.arena = create_arena(),
                                  .exec = create_exec_context(1, BEST_KERNELS),
                                  .vectors = vectors,
                                  .rows = a.minor_size,
                                  .count = a.major_size};
}

static void assert_products_are_exact(const pr_sparse_column_set *set, pr_sparse a, indices cols,
                                      generator *g)
{
    const vector v = draw_nonzero_integers(g, a.minor_size);
    const vector products = make_filled(cols.length, NAN);
    pr_column_set_gemv_transposed(set, to_index_list(cols), v.data, products.data);
    assert_close(products, compute_dot_products(a, cols, v), 0);

    const vector coefficients = draw_nonzero_integers(g, cols.length);
    const vector sum = make_filled(a.minor_size, NAN);
    coefficients.data[draw_index(g, cols.length)] = 0;
    pr_column_set_gemv(set, to_index_list(cols), coefficients.data, sum.data);
    assert_close(sum, compute_linear_combination(a, cols, coefficients), 0);
}

/* The estimated cost of a product falls when the columns are packed. */
static void access_until_packed(pr_sparse_column_set *set, pr_sparse a, indices cols, generator *g)
{
    const pr_index_list list = to_index_list(cols);
    const double initial_cost = pr_column_set_estimate_cost(set, list);
    for (int k = 0; k < ACCESS_COUNT; k++) {
        assert_products_are_exact(set, a, cols, g);
        assert_ok(pr_column_set_record_access(set, list));
    }
    assert_at_most(pr_column_set_estimate_cost(set, list), initial_cost / 2);
}

TEST(column_set_products_are_exact_before_and_after_packing)
{
    generator g = {4};
    const pr_sparse a = draw_sparse(&g, draw_lengths(&g, COLUMN_COUNT, ROW_COUNT), ROW_COUNT);
    int64_t *order = draw_permutation(&g, COLUMN_COUNT).data;
    pr_sparse_column_set set = create_column_set(a);
    for (int64_t first = 0; first < COLUMN_COUNT; first += 300) {
        access_until_packed(&set, a, (indices){order + first, 300}, &g);
        /* These lists overlap the packed columns fully, partly or not at all. */
        for (int64_t start = 0; start < COLUMN_COUNT; start += 50)
            assert_products_are_exact(
                &set, a, (indices){order + start, pr_min(280, COLUMN_COUNT - start)}, &g);
        assert_products_are_exact(&set, a, draw_permutation(&g, COLUMN_COUNT), &g);
    }
}
