/* Predicting the next solution from the last three. While the active set is constant, the lasso's
 * coefficients and gradient are linear in lambda. Other paths are smooth in log(lambda). */
#ifndef PR_PATH_PREDICTOR_H
#define PR_PATH_PREDICTOR_H

#include "solver/iterate.h"

typedef struct pr_path_predictor pr_path_predictor;

penreg_status pr_path_predictor_create(pr_arena *arena, int64_t cols, pr_path_predictor **out);
void pr_record_solution(pr_path_predictor *predictor, const pr_iterate *iterate);

/* The negative gradient that the working set is expected to have at the iterate's new lambda. */
const double *pr_predict_gradient(const pr_path_predictor *predictor, const pr_iterate *iterate);

/* Move theta to its expected value at the new lambda, if there is enough history. */
void pr_extrapolate_theta(const pr_path_predictor *predictor, pr_iterate *iterate);

#endif
