/* Real data, and figures that others have published. */
#include "support/suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *seek_line(const char *text, int line)
{
    for (int k = 1; k < line; k++)
        text = strchr(text, '\n') + 1;
    return text;
}

/* NIST's files list "B0 estimate ..." from line 31 on, and the data from line 61 on. */
static problem load_nist(const char *path, int64_t variables, int degree)
{
    const char *text = read_file(path, NULL);
    problem p = parse_table(seek_line(text, 61), variables + 1, true);
    for (int power = 2; power <= degree; power++) {
        p = add_column(p, get_column(p, 0));
        for (int64_t i = 0; i < p.rows; i++)
            get_column(p, power - 1).data[i] = pow(p.x.data[i], power);
    }
    p.intercept = strstr(seek_line(text, 31), " B0 ") != NULL;
    return p;
}

static void assert_certified(const char *path, int64_t variables, int degree, double digits)
{
    const char *certified = seek_line(read_file(path, NULL), 31);
    const problem p = load_nist(path, variables, degree);
    const vector actual = solve_at_lambda(p, 0);
    for (int j = p.intercept ? 0 : 1; j <= p.cols; j++) {
        char name[20];
        (void)snprintf(name, sizeof name, " B%d ", j);
        const double expected = strtod(strstr(certified, name) + strlen(name), NULL);
        assert_near(actual.data[j], expected, pow(10, -digits));
    }
}

TEST_EACH(PENALTY, nist_linear_and_quadratic_match_certified_values)
{
    assert_certified("tests/data/nist/Norris.dat", 1, 1, 11);
    assert_certified("tests/data/nist/NoInt1.dat", 1, 1, 14);
    assert_certified("tests/data/nist/Pontius.dat", 1, 2, 11);
}

TEST_EACH(PENALTY, nist_longley_matches_certified_values)
{
    assert_certified("tests/data/nist/Longley.dat", 6, 1, 11);
}

TEST_EACH(PENALTY, nist_filip_matches_certified_values)
{
    assert_certified("tests/data/nist/Filip.dat", 1, 10, 6);
}

TEST(lasso_on_filip_is_optimal_down_to_tiny_lambdas)
{
    problem p = load_nist("tests/data/nist/Filip.dat", 1, 10);
    p.lambdas = make_geometric(1, 1e-11, 45);
    fit_and_verify(p);
}

TEST_EACH(PENALTY, nist_wampler_matches_certified_values)
{
    assert_certified("tests/data/nist/Wampler1.dat", 1, 5, 8);
    assert_certified("tests/data/nist/Wampler2.dat", 1, 5, 10);
    assert_certified("tests/data/nist/Wampler3.dat", 1, 5, 8);
    assert_certified("tests/data/nist/Wampler4.dat", 1, 5, 7);
    assert_certified("tests/data/nist/Wampler5.dat", 1, 5, 5);
}

static problem load_example(const char *path, int64_t cols)
{
    return parse_table(seek_line(read_file(path, NULL), 2), cols + 1, false);
}

static problem load_diabetes(void)
{
    return load_example("examples/data/diabetes.csv", 10);
}

static double compute_rounded_error(problem p, vector model, double unit)
{
    return round(compute_metric(p, model) / unit);
}

TEST(worked_example_has_the_textbook_errors)
{
    const problem all = disable_preprocessing(load_example("examples/data/worked.csv", 30));
    const problem test = select_rows(all, make_range(20, 520));
    problem train = select_rows(all, make_range(0, 20));
    train.lambdas = VECTOR(1, 5, 20);
    assert_close(get_path_field(fit_path(train), PENREG_PATH_NONZEROS, 0), VECTOR(14, 12, 5), 0);
    train.l1_ratio = 0;
    assert_double_exact(compute_rounded_error(train, solve_at_lambda(train, 0), 1e-3), 0);
    assert_double_exact(compute_rounded_error(train, solve_at_lambda(train, 1), 1e-3), 47);
    assert_double_exact(compute_rounded_error(test, solve_at_lambda(train, 0), 1e-4), 71006);
    assert_double_exact(compute_rounded_error(test, solve_at_lambda(train, 1), 1e-4), 66512);
}

TEST(default_path_on_diabetes_is_exact)
{
    const penreg_path *path = fit_and_verify(load_diabetes());
    const vector nonzeros = get_path_field(path, PENREG_PATH_NONZEROS, 0);
    assert_int_equal(nonzeros.length, 100);
    assert_true(nonzeros.data[0] == 0 && nonzeros.data[1] > 0);
    assert_at_most(compute_max_abs(get_path_field(path, PENREG_PATH_GAP, 0)), 1e-7);
}

TEST(default_grid_reaches_least_squares_at_any_l1_ratio)
{
    const vector ratios = VECTOR(0, 0.001, 0.5, 1);
    problem p = load_diabetes();
    const double min_error = compute_metric(p, solve_at_lambda(p, 0));
    for (int64_t k = 0; k < ratios.length; k++) {
        p.l1_ratio = ratios.data[k];
        assert_at_most(compute_metric(p, get_model(fit_and_verify(p), 0, 99)), 1.01 * min_error);
    }
}
