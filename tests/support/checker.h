/* An optimality check in plain loops and long double, which shares no code with the library. */
#ifndef TESTS_CHECKER_H
#define TESTS_CHECKER_H

#include "problem.h"

typedef struct optimality_report {
    const char *violation; /**< The bound or required zero that is violated, or NULL. */
    double loss;           /**< Half the weighted deviance. */
    double objective;      /**< The loss and the penalty, not divided by the weight. */
    /** The objective minus its minimum: the duality gap if that proves claimed_gap, and otherwise
     *  the decrease that Newton's method achieves, minus the rounding error of its result. */
    double excess;
    double objective_error; /**< The rounding error of evaluating the objective in double. */
    double moments_error;   /**< What evaluating it from moments may add to that. */
} optimality_report;

/** Test whether a model (intercept, then coefficients) has a relative excess of at most
 *  claimed_gap, for a problem with one target. */
optimality_report check_optimality(problem p, double lambda, vector model, double claimed_gap);

/** The loss and the objective alone. */
optimality_report evaluate_model(problem p, double lambda, vector model);

/** Whether the excess is within this fraction of the objective, plus its rounding error. */
bool is_within_tolerance(optimality_report report, double tol);

/** The rank of the intercept and the columns that are unpenalized or not zero. */
int64_t compute_free_rank(problem p, double lambda, vector model);

/** The linear predictor of each row, offset included. */
vector compute_linear_predictor(problem p, vector model);

#endif
