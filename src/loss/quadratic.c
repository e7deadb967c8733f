#include "loss/quadratic.h"

static void do_nothing(pr_loss *loss)
{
    (void)loss;
}

/* Only a step that changes the Hessian has to be measured. */
static pr_predictor_step measure_predictor_step(const pr_loss *loss)
{
    (void)loss;
    return (pr_predictor_step){0, 0};
}

/* The change of the gradient is bounded by the Cauchy-Schwarz inequality. */
static pr_dual_correction measure_correction(const pr_loss *loss, double curvature)
{
    const double norm = sqrt(pr_max_double(0, curvature));
    return (pr_dual_correction){norm * norm / 2, sqrt(loss->weight) * norm};
}

void pr_set_quadratic_ops(pr_loss *loss)
{
    loss->is_quadratic = true;
    loss->ops.measure_predictor_step = measure_predictor_step;
    loss->ops.accept_point = do_nothing;
    loss->ops.update_hessian = do_nothing;
    loss->ops.measure_correction = measure_correction;
    loss->ops.clamp_residual = do_nothing;
}

/* The residual is a difference of terms whose norms sum to |y| + sqrt(W) |theta|_1, and each column
 * has the norm sqrt(W). */
void pr_bound_least_squares_errors(pr_loss *loss, int64_t count, const double *theta)
{
    double l1_norm = 0;
    for (int64_t k = 0; k < count; k++)
        l1_norm += fabs(theta[k]);
    const double column_norm = sqrt(loss->weight);
    const double term_norms = sqrt(2 * loss->null_value) + column_norm * l1_norm;
    loss->pearson = loss->value;
    loss->gradient_error_bound = PR_ROUNDING_ERROR * column_norm * term_norms;
    loss->value_error_bound =
        PR_ROUNDING_ERROR * term_norms * (loss->has_residual ? sqrt(2 * loss->value) : term_norms);
    loss->cancellation = l1_norm > 0 ? term_norms * term_norms / (2 * loss->null_value) : 1;
    loss->gram_error = loss->has_residual ? 0 : loss->value_error_bound;
    const double response_error = PR_ROUNDING_ERROR / 2 * sqrt(2 * loss->null_value);
    loss->min_value_error = response_error * (sqrt(2 * loss->value) + response_error);
}
