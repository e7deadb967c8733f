/* With t = y eta, a row at a boundary of the range costs -log(1 + t) for t > 0, and t^2 / 2 - t
 * otherwise; the two pieces agree in two derivatives. Any other row costs eta^2 / 2.
 *
 * Along a separating direction each Newton step doubles t, which soon dominates every other change.
 * Under a likelihood t would grow by 1, and the gain would vanish in rounding error. */
#include "family/separation_family.h"

#include "base/scalar.h"

static pr_likelihood_sums evaluate_rows(const pr_likelihood_rows *rows)
{
    pr_likelihood_sums sums = {0};
    for (int64_t i = 0; i < rows->count; i++) {
        const double w = pr_get_weight(rows->weights, i);
        const double eta = w > 0 ? rows->eta[i] : 0;
        const double y = rows->y[i];
        const double t = y * eta;
        const double residual = t > 0 ? y / (1 + t) : y - eta;
        const double variance = t > 0 ? residual * residual : 1;
        rows->residual[i] = w * residual;
        rows->variance[i] = w * variance;
        sums.loss += w * (t > 0 ? -log(1 + t) : eta * eta / 2 - t);
        sums.residual += w * residual;
        sums.variance += w * variance;
        sums.magnitude += w * pr_square(fabs(residual) + variance * (1 + fabs(eta)));
    }
    return sums;
}

static pr_likelihood_kernel get_kernel(const pr_kernels *kernels)
{
    (void)kernels;
    return evaluate_rows;
}

/* The solver requires a non-negative loss, and t stays below e^MAX_LOG_MARGIN. */
static double get_loss_offset(double y)
{
    enum { MAX_LOG_MARGIN = 400 };
    return MAX_LOG_MARGIN * fabs(y);
}

pr_family pr_create_separation_family(const pr_family *family)
{
    return (pr_family){.y_min = -1,
                       .y_max = 1,
                       .boundary = family->boundary,
                       .link = pr_get_family(PENREG_GAUSSIAN)->link,
                       .conjugate = get_loss_offset,
                       .kernel = get_kernel};
}
