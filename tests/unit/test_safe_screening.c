/* The screening bounds never miss a column whose exact score, |z'r| / l1, exceeds the threshold,
 * and they skip most other columns. */
#include "loss_fixture.h"

#include "solver/safe_screening.h"

enum { ROW_COUNT = 101, COLUMN_COUNT = 700, STEP_COUNT = 150 };

/* The threshold is this far below the exact score of some column, so that the bound has no slack
 * beyond rounding. */
static const double THRESHOLD_MARGIN = 1e-9;

/* The fraction of the columns below the threshold that may be candidates. */
static const double MAX_FALSE_POSITIVE_RATE = 0.02;

typedef struct screening_fixture {
    loss_fixture reference;
    pr_penalty penalty;
    pr_iterate iterate;
    pr_safe_screening *screening;
    generator g;
    vector residual, neg_gradient, scores; /* Exact. The score of a working column is 0. */
    int64_t nonviolator_count, false_positive_count;
} screening_fixture;

static pr_penalty draw_penalty(generator *g, bool has_bounds)
{
    const pr_penalty penalty = {.cols = COLUMN_COUNT,
                                .used = to_index_list(make_range(0, COLUMN_COUNT)),
                                .has_l1 = true,
                                .has_bounds = has_bounds,
                                .l1 = make_zeros(COLUMN_COUNT).data,
                                .l2 = make_zeros(COLUMN_COUNT).data,
                                .lower = has_bounds ? make_zeros(COLUMN_COUNT).data : NULL,
                                .upper = has_bounds ? make_zeros(COLUMN_COUNT).data : NULL};
    for (int64_t j = 0; j < COLUMN_COUNT; j++) {
        penalty.l1[j] = draw_log_uniform(g, 0.5, 2);
        if (has_bounds && j % 3 != 0) penalty.lower[j] = -INFINITY;
        if (has_bounds && j % 3 != 1) penalty.upper[j] = INFINITY;
    }
    return penalty;
}

static screening_fixture *create_fixture(problem p, bool has_bounds, int kernel_level)
{
    screening_fixture *f = alloc_scoped(1, sizeof *f);
    f->reference = create_loss_fixture(p, 1, kernel_level);
    f->g = (generator){(uint64_t)kernel_level};
    f->penalty = draw_penalty(&f->g, has_bounds);
    f->residual = make_zeros(p.rows);
    f->neg_gradient = make_zeros(p.cols);
    f->scores = make_zeros(p.cols);
    assert_ok(pr_iterate_init(&f->iterate, create_arena(), f->reference.loss, &f->penalty, 1));
    f->iterate.phase = PR_ACCEPTED;
    assert_ok(pr_safe_screening_create(&f->iterate, f->reference.quantized, f->reference.scales,
                                       &f->screening));
    return f;
}

static void set_residual(screening_fixture *f, vector residual)
{
    assert_true(is_all_finite(residual));
    f->residual = residual;
    f->reference.loss->residual = residual.data;
    for (int64_t j = 0; j < COLUMN_COUNT; j++) {
        const double neg_gradient = compute_neg_gradient(&f->reference, j, f->residual);
        const double *bounds = neg_gradient > 0 ? f->penalty.upper : f->penalty.lower;
        const bool is_blocked = f->iterate.is_working[j] || (bounds && bounds[j] == 0);
        f->neg_gradient.data[j] = neg_gradient;
        f->scores.data[j] = is_blocked ? 0 : fabs(neg_gradient) / f->penalty.l1[j];
    }
}

/* residual = scale (residual + step d), where d is `direction` after weighting, centering, and
 * scaling to the magnitude of the residual. */
static void move_residual(screening_fixture *f, double scale, double step, vector direction)
{
    const problem p = f->reference.p;
    const vector weights = p.weights.length ? p.weights : make_filled(p.rows, 1);
    vector change = make_zeros(p.rows);
    for (int64_t i = 0; i < p.rows; i++)
        change.data[i] = weights.data[i] * direction.data[i];
    change = add_scaled(change, -compute_sum(change) / compute_sum(weights), weights);
    step *= compute_max_abs(f->residual) / compute_max_abs(change);
    set_residual(f, scale_and_shift(add_scaled(f->residual, step, change), scale, 0));
}

/* Besides noise: a column and its quantization error, along which the Cauchy-Schwarz inequalities
 * in the bounds are tight, and a single row, which makes the quantized residual coarse. */
static vector draw_direction(screening_fixture *f, int64_t j)
{
    const pr_quantized_matrix *quantized = f->reference.quantized;
    const int8_t *codes = quantized->codes + j * quantized->padded_rows;
    const vector direction = copy_vector(get_column(f->reference.p, j));
    const int64_t kind = draw_index(&f->g, 4);
    if (kind == 0) return draw_normals(&f->g, ROW_COUNT);
    for (int64_t i = 0; i < ROW_COUNT; i++) {
        if (kind == 1) direction.data[i] -= quantized->columns[j].step * codes[i];
        if (kind == 2) direction.data[i] = i == 7 * (j % 14);
    }
    return compute_max_abs(direction) > 0 ? direction : draw_normals(&f->g, ROW_COUNT);
}

/* Mostly the small steps of a path, and sometimes a jump, a sign change or an extreme scale. */
static void draw_next_residual(screening_fixture *f, int64_t j)
{
    const bool is_jump = draw_bernoulli(&f->g, 0.15);
    const double scale = is_jump ? draw_choice(&f->g, VECTOR(-1, 1e-3, 1e3, 0.3, 3))
                                 : draw_log_uniform(&f->g, 0.9, 1.1);
    const double step =
        is_jump ? draw_log_uniform(&f->g, 1, 1e3) : draw_log_uniform(&f->g, 1e-7, 0.3);
    move_residual(f, scale, copysign(step, f->neg_gradient.data[j]), draw_direction(f, j));
}

static int64_t find_column_of_rank(vector scores, int64_t rank)
{
    const vector negated = scale_and_shift(scores, -1, 0);
    for (int64_t k = 0; k < rank; k++)
        negated.data[find_argmin(negated)] = INFINITY;
    return find_argmin(negated);
}

/* Like the solver, this computes the exact gradient of most candidates, and admits a few. */
static void screen_and_verify(screening_fixture *f, double threshold)
{
    bool *is_candidate = alloc_scoped(COLUMN_COUNT, sizeof *is_candidate);
    pr_flag_candidates(f->screening, threshold, threshold, is_candidate);
    for (int64_t j = 0; j < COLUMN_COUNT; j++) {
        const bool is_violator = f->scores.data[j] > threshold;
        if (is_violator && !is_candidate[j])
            fail_msg("column %d has score %.17g > threshold %.17g, but is not a candidate", (int)j,
                     f->scores.data[j], threshold);
        assert_false(is_candidate[j] && f->iterate.is_working[j]);
        f->nonviolator_count += !is_violator;
        f->false_positive_count += !is_violator && is_candidate[j];
        if (!is_candidate[j] || draw_bernoulli(&f->g, 0.3)) continue;
        f->iterate.neg_gradient[j] = f->neg_gradient.data[j];
        f->iterate.is_working[j] = draw_bernoulli(&f->g, 0.05);
        pr_record_exact_gradient(f->screening, j);
    }
}

static void evict_random_columns(screening_fixture *f)
{
    for (int64_t j = 0; j < COLUMN_COUNT; j++) {
        if (!f->iterate.is_working[j] || draw_bernoulli(&f->g, 0.8)) continue;
        f->iterate.is_working[j] = false;
        pr_record_membership(f->screening, j);
    }
}

static void init_residual(screening_fixture *f)
{
    f->residual.data[0] = 1;
    f->residual.data[1] = -1;
    move_residual(f, 1, 10, f->reference.p.y);
}

/* Each step moves the residual along a column near the top, and puts the threshold just below that
 * column's new score. */
static void assert_screening_is_safe(problem p, bool has_bounds)
{
    for (int level = MIN_KERNEL_LEVEL; level <= MAX_KERNEL_LEVEL; level++) {
        screening_fixture *f = create_fixture(p, has_bounds, level);
        init_residual(f);
        for (int step = 0; step < STEP_COUNT; step++) {
            evict_random_columns(f);
            const int64_t j = find_column_of_rank(f->scores, draw_index(&f->g, 30));
            draw_next_residual(f, j);
            const double min_threshold = f->scores.data[find_column_of_rank(f->scores, 60)];
            screen_and_verify(f, fmax(f->scores.data[j], min_threshold) * (1 - THRESHOLD_MARGIN));
        }
        assert_at_most((double)f->false_positive_count / (double)f->nonviolator_count,
                       MAX_FALSE_POSITIVE_RATE);
    }
}

static problem make_wide(void)
{
    return make_correlated(ROW_COUNT, COLUMN_COUNT, 1);
}

/* Weights from 1e-2 to 1e2, and some of zero. */
static problem add_extreme_weights(problem p)
{
    p.weights = add_weights_and_offset(p).weights;
    for (int64_t i = 0; i < p.rows; i++)
        p.weights.data[i] = pow(p.weights.data[i], 4);
    return p;
}

/* Some columns get an outlier, which may be in a row of zero weight, and some a large mean. */
static problem add_outliers(problem p)
{
    generator g = {3};
    for (int64_t j = 0; j + 1 < p.cols; j += 3) {
        const int64_t i = draw_index(&g, p.rows);
        get_column(p, j).data[i] = draw_log_uniform(&g, 10, 1e6);
        set_column(p, j + 1, scale_and_shift(get_column(p, j + 1), 1e-3, 10));
    }
    return p;
}

TEST(no_violator_is_missed)
{
    assert_screening_is_safe(make_wide(), false);
}

TEST(no_violator_is_missed_with_weights)
{
    assert_screening_is_safe(add_extreme_weights(make_wide()), false);
}

TEST(no_violator_is_missed_with_outliers)
{
    assert_screening_is_safe(add_outliers(make_wide()), false);
}

TEST(no_violator_is_missed_with_weights_outliers_and_bounds)
{
    assert_screening_is_safe(add_outliers(add_extreme_weights(make_wide())), true);
}

/* Integer columns that span the range of int8 have no quantization error, so the rounding of the
 * residual is the only error that the bound has to cover. */
static problem make_exactly_quantized(void)
{
    const problem p = make_wide();
    for (int64_t j = 0; j < p.cols; j++) {
        const vector x = get_column(p, j);
        for (int64_t i = 0; i + 1 < p.rows; i += 2) {
            x.data[i] = i == 0 ? INT8_MAX : round(20 * x.data[i]);
            x.data[i + 1] = -x.data[i];
        }
        x.data[p.rows - 1] = 0;
        set_column(p, j, gather(x, draw_permutation(&(generator){(uint64_t)j}, p.rows)));
    }
    return p;
}

TEST(no_violator_is_missed_with_exactly_quantized_columns)
{
    assert_screening_is_safe(make_exactly_quantized(), false);
}

/* The first residual is an integer vector minus a small multiple of column j, which quantization
 * rounds away. The second is that integer vector, so the cached error no longer applies. */
TEST(cached_error_accounts_for_rounding_of_the_earlier_residual)
{
    problem p = make_exactly_quantized();
    p.x = add_scaled(p.x, 1e-6, draw_normals(&(generator){4}, p.x.length));
    screening_fixture *f = create_fixture(p, false, BEST_KERNELS);
    const vector integers = make_zeros(p.rows);
    integers.data[0] = PR_MAX_QUANTIZED_RESIDUAL;
    integers.data[1] = -PR_MAX_QUANTIZED_RESIDUAL;
    for (int64_t j = 0; j < 50; j++) {
        const double sign = copysign(1, compute_neg_gradient(&f->reference, j, integers));
        const vector perturbed = add_scaled(integers, -sign * 0.4 / INT8_MAX, get_column(p, j));
        perturbed.data[0] = integers.data[0];
        perturbed.data[1] = integers.data[1];
        set_residual(f, perturbed);
        screen_and_verify(f, 0);
        set_residual(f, integers);
        screen_and_verify(f, f->scores.data[j] * (1 - THRESHOLD_MARGIN));
    }
}

TEST(lower_bound_of_max_score_is_valid_and_tight)
{
    screening_fixture *f = create_fixture(add_weights_and_offset(make_wide()), true, BEST_KERNELS);
    init_residual(f);
    for (int step = 0; step < STEP_COUNT; step++) {
        draw_next_residual(f, find_column_of_rank(f->scores, 0));
        const double lower_bound = pr_bound_max_score(f->screening);
        assert_at_most(lower_bound, compute_max_abs(f->scores));
        assert_at_most(0.8 * compute_max_abs(f->scores), lower_bound);
    }
}
