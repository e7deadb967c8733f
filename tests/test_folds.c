/* Fold assignment and leave-one-out cross-validation. */
#include "support/suite.h"

#include <string.h>

static problem configure_tight_tolerance(problem p)
{
    p.lambdas = VECTOR(30, 3);
    p.tol = 1e-12;
    return p;
}

static indices get_fold_assignment(problem p, const penreg_folds *folds)
{
    return to_indices(get_cv_field(cross_validate(configure_tight_tolerance(p), folds),
                                   PENREG_CV_FOLD_OF_ROW, 0));
}

static void assert_balanced(indices fold, int64_t count, int64_t slack)
{
    for (int64_t k = 0; k < count; k++)
        assert_in_range(find_indices(fold, k, true).length, fold.length / count - slack,
                        (fold.length + count - 1) / count + slack);
    assert_int_equal(make_splits(fold).count, count);
}

TEST(shuffled_folds_are_balanced_and_determined_by_seed)
{
    const problem p = make_correlated(43, 4, 1);
    const indices fold = get_fold_assignment(p, create_shuffled_folds(5, 1));
    assert_balanced(fold, 5, 0);
    assert_bitwise_equal(to_vector(get_fold_assignment(p, create_shuffled_folds(5, 1))),
                         to_vector(fold));
    assert_memory_not_equal(get_fold_assignment(p, create_shuffled_folds(5, 2)).data, fold.data,
                            43 * sizeof(int64_t));
    assert_equals_refitting(
        cross_validate(configure_tight_tolerance(p), create_shuffled_folds(5, 1)),
        configure_tight_tolerance(p), make_splits(fold), 1e-6);
}

TEST(default_is_ten_folds_or_one_for_each_row)
{
    const problem p = make_correlated(43, 4, 1);
    assert_balanced(get_fold_assignment(p, NULL), 10, 0);
    assert_bitwise_equal(to_vector(get_fold_assignment(p, NULL)),
                         to_vector(get_fold_assignment(p, create_shuffled_folds(0, 0))));
    assert_balanced(get_fold_assignment(make_orthogonal(), NULL), 8, 0);
}

TEST(binomial_folds_are_stratified)
{
    current_variant.family = PENREG_BINOMIAL;
    const problem p = make_correlated(83, 4, 1);
    const indices fold = get_fold_assignment(p, create_shuffled_folds(6, 3));
    assert_balanced(fold, 6, 0);
    assert_balanced(to_indices(gather(to_vector(fold), repeat_indices(p.y))), 6, 0);
}

TEST(rare_class_is_in_every_training_set)
{
    problem p = make_correlated(200, 4, 1);
    p.family = PENREG_BINOMIAL;
    p.y = make_zeros(200);
    p.y.data[17] = p.y.data[111] = 1;
    p.lambdas = VECTOR(3, 1);
    for (int seed = 0; seed < 10; seed++)
        assert_true(
            is_all_finite(get_mean_errors(cross_validate(p, create_shuffled_folds(2, seed)))));
}

TEST(labels_may_be_any_integers)
{
    const indices labels = INDICES(7, -3, 7, 0, -3, 0, 7, 0);
    labels.data[3] = labels.data[5] = labels.data[7] = INT64_MAX;
    assert_bitwise_equal(
        to_vector(get_fold_assignment(make_orthogonal(), create_labeled_folds(labels))),
        VECTOR(1, 0, 1, 2, 0, 2, 1, 2));
}

TEST(rows_of_a_group_are_in_one_fold)
{
    const indices groups = to_indices(scale_and_shift(to_vector(make_cycle(70, 20)), -1000, 5));
    const indices fold =
        get_fold_assignment(make_correlated(70, 4, 1), create_grouped_folds(groups, 4, 1));
    for (int64_t i = 20; i < 70; i++)
        assert_int_equal(fold.data[i], fold.data[i - 20]);
    assert_balanced(fold, 4, 2);
    assert_memory_not_equal(
        get_fold_assignment(make_correlated(70, 4, 1), create_grouped_folds(groups, 4, 2)).data,
        fold.data, 70 * sizeof(int64_t));
}

TEST_EACH(PENALTY, forward_folds_train_on_the_past_and_leave_a_gap)
{
    const problem p = configure_tight_tolerance(make_correlated(93, 7, 1));
    const splits list =
        SPLITS({make_range(0, 21), make_range(24, 47)}, {make_range(0, 44), make_range(47, 70)},
               {make_range(0, 67), make_range(70, 93)});
    const penreg_cv *cv = cross_validate(p, create_forward_folds(3, 3));
    assert_equals_refitting(cv, p, list, 1e-6);
    assert_equals_refitting(cross_validate(p, create_listed_folds(list)), p, list, 1e-6);
    assert_double_exact(get_cv_field(cv, PENREG_CV_FOLD_OF_ROW, 0).data[23], -1);
    assert_true(isnan(get_cv_field(cv, PENREG_CV_PREDICTIONS, 0).data[23]));
}

TEST_EACH(PENALTY | FAMILY | SHAPE, listed_rows_may_repeat_and_overlap)
{
    const problem p = configure_tight_tolerance(add_weights_and_offset(make_sample()));
    const splits list = SPLITS({make_cycle(31, 22), INDICES(25, 29, 25, 4, 26)},
                               {make_range(5, 30), INDICES(4, 2, 1, 0, 2)});
    const penreg_cv *cv = cross_validate(p, create_listed_folds(list));
    assert_equals_refitting(cv, p, list, 1e-5);
    assert_double_exact(get_cv_field(cv, PENREG_CV_FOLD_OF_ROW, 0).data[4], 1);
    assert_near(get_cv_field(cv, PENREG_CV_PREDICTIONS, 0).data[4],
                cross_validate_by_refitting(p, list).predictions.data[4], 1e-5);
}

TEST(one_split_has_a_minimum_but_no_standard_error)
{
    problem p = make_correlated(60, 5, 1);
    p.lambdas = VECTOR(1e4, 1);
    const penreg_cv *cv =
        cross_validate(p, create_listed_folds(SPLITS({make_range(0, 40), make_range(40, 60)})));
    double lambda = 0;
    assert_double_exact(get_selected_lambda(cv, PENREG_RULE_MIN, 0), 1);
    assert_true(isnan(get_cv_field(cv, PENREG_CV_SE, 0).data[1]));
    assert_status(penreg_cv_choice(cv, PENREG_RULE_1SE, 0, NULL, &lambda), PENREG_ERR_UNSUPPORTED,
                  "split");
}

TEST_EACH(PENALTY, zero_weight_fold_is_excluded)
{
    problem p = configure_tight_tolerance(make_correlated(40, 5, 1));
    const indices labels = make_cycle(40, 4);
    const problem remaining = select_rows(p, find_indices(labels, 0, false));
    p.weights = gather(VECTOR(0, 1, 1, 1), labels);
    const penreg_cv *cv = cross_validate(p, create_labeled_folds(labels));
    assert_double_exact(get_cv_field(cv, PENREG_CV_FOLDS, 0).data[0], 3);
    assert_equals_refitting(cv, remaining, make_splits(make_cycle(30, 3)), 1e-6);
}

static void assert_leave_one_out_equals_refitting(problem p, double tol)
{
    const penreg_cv *cv = cross_validate(p, create_leave_one_out_folds());
    assert_equals_refitting(cv, p, make_splits(make_range(0, p.rows)), tol);
}

TEST_EACH(SHAPE, closed_form_leave_one_out_equals_refitting_even_at_a_tiny_lambda)
{
    problem p = current_variant.is_wide ? make_correlated(20, 50, 1) : make_correlated(30, 6, 1);
    p.l1_ratio = 0;
    p.standardize = false;
    p.lambdas = VECTOR(10, 1e-3, 1e-15, 0);
    assert_leave_one_out_equals_refitting(p, 1e-7);
    assert_leave_one_out_equals_refitting(disable_preprocessing(p), 1e-7);
    assert_leave_one_out_equals_refitting(add_weights_and_offset(p), 1e-7);
    p.factors = add_constraints(p).factors;
    p.lambdas.length = 3;
    assert_leave_one_out_equals_refitting(add_weights_and_offset(p), 1e-7);
}

TEST_EACH(SHAPE, closed_form_leave_one_out_holds_lambda_per_observation)
{
    problem p = configure_tight_tolerance(add_weights_and_offset(make_sample()));
    p.l1_ratio = 0;
    p.standardize = false;
    p.per_observation = true;
    assert_leave_one_out_equals_refitting(p, 1e-7);
    p.weights.length = 0;
    assert_leave_one_out_equals_refitting(p, 1e-7);
}

TEST_EACH(SHAPE, ridge_leave_one_out_scales_each_fit_by_its_own_rows)
{
    problem p = configure_tight_tolerance(current_variant.is_wide ? make_correlated(70, 90, 1)
                                                                  : make_correlated(120, 6, 1));
    p.l1_ratio = 0;
    for (int64_t j = 0; j < 6; j++)
        get_column(p, j).data[j] = 100;
    assert_close(get_mean_errors(cross_validate(p, create_leave_one_out_folds())),
                 cross_validate_by_refitting(p, make_splits(make_range(0, p.rows))).mean, 0.02);
}

TEST_EACH(SHAPE, ridge_leave_one_out_refits_rows_with_leverage_near_one)
{
    problem p = configure_tight_tolerance(add_weights_and_offset(make_sample()));
    p.l1_ratio = 0;
    p.standardize = false;
    get_column(p, 4).data[7] = get_column(p, 2).data[8] = 999999;
    assert_leave_one_out_equals_refitting(p, 1e-6);
}

TEST(fold_without_finite_fit_is_excluded_with_warning)
{
    problem p = configure_tight_tolerance(make_correlated(40, 3, 1));
    p.family = PENREG_POISSON;
    p.y = make_zeros(40);
    p.y.data[1] = p.y.data[5] = 2;
    const penreg_cv *cv = cross_validate(p, create_labeled_folds(make_cycle(40, 4)));
    assert_non_null(strstr(penreg_cv_get_warning(cv, 0), "excluded 1 of 4 folds (fold 1)"));
    assert_double_exact(get_cv_field(cv, PENREG_CV_FOLDS, 0).data[0], 3);
    assert_bitwise_equal(get_slice(get_cv_field(cv, PENREG_CV_FOLD_OF_ROW, 0), 0, 4),
                         VECTOR(0, -1, 1, 2));
    const split *all = make_splits(make_cycle(40, 4)).data;
    assert_equals_refitting(cv, p, SPLITS(all[0], all[2], all[3]), 1e-6);
}

TEST_EACH(PENALTY | FAMILY, constrained_leave_one_out_equals_refitting)
{
    assert_leave_one_out_equals_refitting(
        add_constraints(configure_tight_tolerance(make_integer(24, 6, 0.8, 1))), 1e-5);
}

static penreg_status try_folds(const penreg_folds *folds)
{
    return try_cross_validate(make_orthogonal(), folds, NULL);
}

TEST(folds_inconsistent_with_row_count_are_rejected)
{
    assert_bad_argument(try_folds(create_shuffled_folds(9, 0)), "9");
    assert_bad_argument(try_folds(create_labeled_folds(make_cycle(7, 2))), "7");
    assert_bad_argument(try_folds(create_labeled_folds(make_cycle(8, 1))), "folds");
    assert_bad_argument(try_folds(create_grouped_folds(make_cycle(9, 3), 2, 0)), "9");
    assert_bad_argument(try_folds(create_grouped_folds(make_cycle(8, 3), 5, 0)), "5");
    assert_bad_argument(try_folds(create_forward_folds(8, 0)), "8");
    assert_bad_argument(try_folds(create_forward_folds(3, 2)), "gap");
    assert_bad_argument(try_folds(create_listed_folds((splits){0})), "folds");
    assert_bad_argument(try_folds(create_listed_folds(SPLITS({INDICES(0, 1, 88), INDICES(2)}))),
                        "88");
    assert_bad_argument(try_folds(create_listed_folds(SPLITS({INDICES(0, 1), INDICES(8)}))), "8");
    assert_bad_argument(try_cross_validate(select_rows(make_orthogonal(), INDICES(0)), NULL, NULL),
                        "row");
}

TEST(at_least_one_split_requires_positive_train_and_test_weight)
{
    problem p = make_orthogonal();
    p.weights = VECTOR(1, 0, 1, 0, 1, 0, 1, 0);
    assert_bad_argument(try_cross_validate(p, create_labeled_folds(make_cycle(8, 2)), NULL),
                        "train");
    assert_bad_argument(
        try_cross_validate(p, create_listed_folds(SPLITS({make_range(0, 6), INDICES(7)})), NULL),
        "test");
}
