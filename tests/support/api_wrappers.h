/* Wrappers that call the public API on a problem. Handles are freed at the end of the test. A
 * function that returns no status asserts success. */
#ifndef TESTS_API_WRAPPERS_H
#define TESTS_API_WRAPPERS_H

#include "problem.h"

penreg_data *scope_data(penreg_data *handle);
penreg_options *scope_options(penreg_options *handle);
penreg_path *scope_path(penreg_path *handle);
penreg_folds *scope_folds(penreg_folds *handle);
penreg_cv *scope_cv(penreg_cv *handle);
penreg_moments *scope_moments(penreg_moments *handle);

penreg_data *create_data(problem p);
penreg_options *create_default_options(void);

/** The problem's options, set to keep each fold's errors and predictions. */
penreg_options *create_options(problem p);

/** The problem's options, without fold errors and predictions. */
penreg_options *create_minimal_options(problem p);

/** The status of a fit to p.x, or to a stored matrix x. `out` may be NULL. */
penreg_status try_fit(problem p, penreg_path **out);
penreg_status try_fit_stored(problem p, const stored_matrix *x, penreg_path **out);
penreg_path *fit_path(problem p);

/** Whether every fit of one target passes the independent checker. */
bool is_path_optimal(problem p, const penreg_path *path, int64_t target);

/** fit_path(), asserting that the fits of every target are optimal. */
penreg_path *fit_and_verify(problem p);

/** The model at one lambda and a tight tolerance, asserted to be optimal. */
vector solve_at_lambda(problem p, double lambda);

/** A model is the intercept and then the coefficients. */
vector get_model(const penreg_path *path, int64_t target, int64_t index);
vector get_coefficients(vector model);

vector get_path_field(const penreg_path *path, penreg_path_field field, int64_t target);
vector get_lambdas(const penreg_path *path);
vector get_path_coefficients(const penreg_path *path, int64_t target);
vector predict_path(const penreg_path *path, problem p, penreg_scale scale, int64_t target);

penreg_status try_cross_validate(problem p, const penreg_folds *folds, penreg_cv **out);
penreg_cv *cross_validate(problem p, const penreg_folds *folds);
vector get_cv_field(const penreg_cv *cv, penreg_cv_field field, int64_t target);
vector get_mean_errors(const penreg_cv *cv);
int64_t get_selected_index(const penreg_cv *cv, penreg_rule rule, int64_t target);
double get_selected_lambda(const penreg_cv *cv, penreg_rule rule, int64_t target);
vector get_selected_model(const penreg_cv *cv, penreg_rule rule, int64_t target);

penreg_moments *create_empty_moments(int64_t cols, int64_t targets);
penreg_moments *compute_moments(problem p);
vector get_moments_field(const penreg_moments *moments, penreg_moments_field field);

/** Fit moments with the settings of a problem, whose rows are not used. */
penreg_path *fit_moments(const penreg_moments *moments, problem settings);

#endif
