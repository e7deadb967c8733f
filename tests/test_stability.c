/* What must be the same in every release and on every platform. */
#include "support/serialization.h"
#include "support/suite.h"

static void *load_file(handle_kind kind, const char *name)
{
    return load_handle(kind, read_serialized_file(name));
}

/* The problem from which the serialized files were fitted. */
static problem make_serialized_problem(double l1_ratio)
{
    problem p = make_orthogonal();
    p.l1_ratio = l1_ratio;
    p.lambdas = VECTOR(8, 30, 0, 2, 1, 4);
    p.tol = 1e-12;
    return p;
}

static void assert_saved_path(const penreg_path *path, double l1_ratio)
{
    const problem p = make_serialized_problem(l1_ratio);
    assert_bitwise_equal(get_lambdas(path), p.lambdas);
    assert_true(is_path_optimal(p, path, 0));
    assert_close(predict_path(path, p, PENREG_RESPONSE, 0),
                 predict_path(fit_path(p), p, PENREG_RESPONSE, 0), 1e-9);
}

static void assert_saved_cv(const penreg_cv *cv)
{
    const splits list = make_splits(INDICES(0, 1, 2, 3, 3, 2, 1, 0));
    assert_int_equal(penreg_cv_candidates(cv), 2);
    for (int ratio = 0; ratio <= 1; ratio++) {
        const penreg_cv *candidate = penreg_cv_candidate(cv, ratio);
        assert_saved_path(penreg_cv_path(candidate, 0), ratio);
        assert_equals_refitting(candidate, make_serialized_problem(ratio), list, 1e-6);
        assert_close(get_cv_field(candidate, PENREG_CV_PREDICTIONS, 0),
                     cross_validate_by_refitting(make_serialized_problem(ratio), list).predictions,
                     1e-6);
        assert_bitwise_equal(get_cv_convergence(candidate, 0), make_filled(6, 1));
        assert_null(penreg_cv_get_warning(candidate, 0));
    }
}

TEST(paths_of_both_formats_load)
{
    assert_saved_path(load_file(PATH, "lasso.v1"), 1);
    assert_saved_path(load_file(PATH, "ridge.v1"), 0);
    assert_saved_path(load_file(PATH, "lasso.v2"), 1);
    assert_saved_path(load_file(PATH, "ridge.v2"), 0);
}

TEST(cross_validations_of_both_formats_load)
{
    assert_saved_cv(load_file(CV, "cv.v1"));
    assert_saved_cv(load_file(CV, "cv.v2"));
    assert_metadata_equal(penreg_cv_get_metadata(load_file(CV, "cv.v1")), NULL);
}

TEST(moments_of_both_formats_load)
{
    const penreg_moments *format_1 = load_file(MOMENTS, "moments.v1");
    const penreg_moments *format_2 = load_file(MOMENTS, "moments.v2");
    assert_saved_path(fit_moments(format_1, make_serialized_problem(0.5)), 0.5);
    assert_bitwise_equal(get_moments_field(format_1, PENREG_MOMENTS_HAS_OFFSET), VECTOR(0));
    assert_bitwise_equal(get_moments_field(format_2, PENREG_MOMENTS_HAS_OFFSET), VECTOR(1));
    assert_true(is_path_optimal(make_serialized_problem(0.5),
                                fit_moments(format_2, make_serialized_problem(0.5)), 0));
}

/* A binomial fit at three lambdas. Its convergence flags, excluded fold and warning are synthetic.
 */
TEST(format_2_keeps_labels_rule_convergence_and_warning)
{
    const penreg_cv *cv = load_file(CV, "binomial_cv.v2");
    assert_metadata_equal(penreg_cv_get_metadata(cv), create_full_metadata(3, 1, 2));
    assert_string_equal(penreg_cv_get_warning(cv, 0), "fold 3 was excluded");
    assert_bitwise_equal(get_cv_field(cv, PENREG_CV_FOLDS, 0), VECTOR(3));
    assert_bitwise_equal(get_path_field(penreg_cv_path(cv, 0), PENREG_PATH_CONVERGED, 0),
                         VECTOR(1, 1, 1));
    assert_bitwise_equal(get_cv_convergence(cv, 0), VECTOR(1, 0, 1));
}

TEST(files_of_format_2_are_saved_again_unchanged)
{
    const char *const names[] = {
        [PATH] = "ridge.v2", [CV] = "binomial_cv.v2", [MOMENTS] = "moments.v2"};
    for (handle_kind kind = PATH; kind < HANDLE_KIND_COUNT; kind++) {
        const bytes expected = read_serialized_file(names[kind]);
        const bytes actual = save_handle(kind, load_handle(kind, expected));
        assert_int_equal(actual.length, expected.length);
        assert_memory_equal(actual.data, expected.data, expected.length);
    }
}

TEST(seed_always_gives_the_same_folds)
{
    const penreg_cv *cv = cross_validate(make_correlated(12, 2, 1), create_shuffled_folds(3, 42));
    assert_bitwise_equal(get_cv_field(cv, PENREG_CV_FOLD_OF_ROW, 0),
                         VECTOR(0, 2, 0, 1, 2, 0, 2, 0, 1, 1, 2, 1));
}
