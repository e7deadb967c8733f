#include "solver/recession.h"

static penreg_status report_separation(const pr_recession_test *test)
{
    return PR_FAIL(PENREG_ERR_NO_SOLUTION,
                   "%s separate the classes or the zero counts, so no finite solution exists",
                   test->column_description);
}

static bool moves_toward_bound(const pr_iterate *iterate, double negligible)
{
    const pr_index_list cols = pr_get_optimized_set(iterate);
    for (int64_t k = 0; iterate->penalty->has_bounds && k < cols.count; k++) {
        const int64_t j = cols.data[k];
        const double step = iterate->theta[j] - iterate->accepted_theta[j];
        const pr_scalar_penalty term = pr_get_scalar_penalty(iterate, j);
        if (fabs(step) > negligible && isfinite(step > 0 ? term.upper : term.lower)) return true;
    }
    return false;
}

penreg_status pr_detect_recession(const pr_iterate *iterate, const pr_recession_test *test,
                                  pr_step_history *steps)
{
    assert(iterate->phase == PR_EVALUATED);
    const pr_predictor_step step = iterate->loss->ops.measure_predictor_step(iterate->loss);
    *steps =
        (pr_step_history){steps->count + 1, step.max_abs, pr_max_double(steps->max, step.max_abs)};
    const double negligible = PR_RECESSION_TOLERANCE * step.max_abs;
    const bool is_recession = test->has_outliers
                                  ? step.max_abs > PR_OUTLIER_STEP_MARGIN * test->outlier_ratio
                                  : step.max_abs >= PR_MIN_RECESSION_STEP &&
                                        step.max_nonrecession <= negligible &&
                                        !moves_toward_bound(iterate, negligible);
    return is_recession ? report_separation(test) : PENREG_OK;
}

penreg_status pr_detect_divergence(const pr_recession_test *test, const pr_step_history *steps)
{
    /* Outliers can prevent the certificate of steps that have shrunk to their rounding error. */
    const bool has_converged = test->has_outliers &&
                               steps->last <= PR_MAX_FINAL_PREDICTOR_STEP * steps->max &&
                               steps->max < PR_MAX_RESOLVED_STEP;
    return steps->max > PR_MIN_DIVERGENT_STEP && !has_converged ? report_separation(test)
                                                                : PENREG_OK;
}
