/* Several responses on one X. */
#include "support/suite.h"

/* The second target is independent of X. */
static problem make_three_targets(void)
{
    generator g = {5};
    const problem p = make_sample();
    return add_target(add_target(p, draw_response(p, 0, &g)), draw_response(p, 1, &g));
}

TEST_EACH(PENALTY | FAMILY | SHAPE, multi_target_fit_equals_single_target_fits)
{
    problem p = add_weights_and_offset(make_three_targets());
    p.grid_size = 10;
    p.scale_response = p.family == PENREG_GAUSSIAN;
    const penreg_path *path = fit_and_verify(p);
    assert_int_equal(penreg_path_targets(path), 3);
    for (int64_t t = 0; t < 3; t++) {
        const penreg_path *single_target = fit_path(select_target(p, t));
        assert_close(get_path_field(path, PENREG_PATH_LAMBDA, t), get_lambdas(single_target), 1e-9);
        assert_close(get_path_field(path, PENREG_PATH_EXPLAINED, t),
                     get_path_field(single_target, PENREG_PATH_EXPLAINED, 0), 1e-3);
        assert_close(get_slice(predict_path(path, p, PENREG_LINK, t), 9 * p.rows, p.rows),
                     compute_linear_predictor(p, get_model(path, t, 9)), 1e-12);
    }
    fit_and_verify(add_constraints(p));
}

static void assert_cv_equals_single_target_cv(problem p, const penreg_folds *folds)
{
    const penreg_cv *multi_target = cross_validate(p, folds);
    for (int64_t t = 0; t < count_targets(p); t++) {
        const penreg_cv *single_target = cross_validate(select_target(p, t), folds);
        assert_close(get_cv_field(multi_target, PENREG_CV_MEAN, t), get_mean_errors(single_target),
                     1e-6);
        assert_close(get_cv_field(multi_target, PENREG_CV_PREDICTIONS, t),
                     get_cv_field(single_target, PENREG_CV_PREDICTIONS, 0), 1e-5);
        assert_near(get_selected_lambda(multi_target, PENREG_RULE_MIN, t),
                    get_selected_lambda(single_target, PENREG_RULE_MIN, 0), 1e-9);
        assert_close(get_selected_model(multi_target, PENREG_RULE_1SE, t),
                     get_selected_model(single_target, PENREG_RULE_1SE, 0), 1e-5);
    }
}

TEST_EACH(PENALTY | FAMILY | SHAPE, each_target_gets_its_own_lambda)
{
    problem p = make_three_targets();
    p.lambdas = make_geometric(1e4, 0.1, 11);
    p.tol = 1e-12;
    assert_cv_equals_single_target_cv(p, create_labeled_folds(make_cycle(p.rows, 5)));
}

TEST_EACH(SHAPE, multi_target_leave_one_out_equals_single_target_results)
{
    problem p = make_three_targets();
    p.l1_ratio = 0;
    assert_cv_equals_single_target_cv(p, create_leave_one_out_folds());
}

TEST_EACH(PENALTY, grid_is_extended_per_target)
{
    problem p = add_target(make_three_targets(), get_column(make_sample(), 0));
    p.tol = 1e-12;
    const penreg_cv *cv = cross_validate(p, create_shuffled_folds(4, 0));
    assert_int_equal(get_cv_field(cv, PENREG_CV_MEAN, 1).length, 100);
    assert_true(get_cv_field(cv, PENREG_CV_MEAN, 3).length > 100);
    assert_true(is_path_optimal(p, penreg_cv_path(cv, 3), 3));
}

TEST(each_target_gets_its_own_l1_ratio)
{
    generator g = {1};
    problem p = make_correlated(40, 60, 1);
    p = add_target(p, compute_linear_predictor(p, scale_and_shift(draw_normals(&g, 61), 0.1, 1)));
    p.l1_ratios = VECTOR(0, 1);
    const penreg_cv *cv = cross_validate(p, NULL);
    for (int64_t t = 0; t < 2; t++) {
        assert_double_exact(get_path_field(penreg_cv_path(cv, t), PENREG_PATH_L1_RATIO, t).data[0],
                            1 - t);
        assert_bitwise_equal(
            get_selected_model(cv, PENREG_RULE_MIN, t),
            get_selected_model(penreg_cv_candidate(cv, 1 - t), PENREG_RULE_MIN, t));
    }
}

TEST_EACH(SHAPE, ridge_takes_more_targets_than_rows_or_columns)
{
    generator g = {1};
    problem p = make_sample();
    p.l1_ratio = 0;
    p.lambdas = VECTOR(100, 1);
    p.y = draw_normals(&g, p.rows * 300);
    const indices labels = make_cycle(p.rows, 3);
    fit_and_verify(p);
    assert_equals_refitting(cross_validate(p, create_labeled_folds(labels)), p, make_splits(labels),
                            1e-8);
}

TEST(invalid_response_is_reported_with_row_and_target)
{
    const problem p = make_three_targets();
    p.y.data[2 * p.rows + 41] = NAN;
    assert_status(try_fit(p, NULL), PENREG_ERR_DATA, "y*nan*row 41*2");
}
