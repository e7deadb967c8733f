#include "path/settings.h"

#include "penalty/elastic_net.h"

bool pr_has_bounds(const penreg_options *options)
{
    for (int64_t j = 0; j < pr_max(options->lower.count, options->upper.count); j++)
        if (isfinite(pr_get_lower_bound(options, j)) || isfinite(pr_get_upper_bound(options, j)))
            return true;
    return false;
}

bool pr_has_unpenalized(const penreg_options *options)
{
    for (int64_t j = 0; j < options->penalty_factors.count; j++)
        if (options->penalty_factors.data[j] == 0) return true;
    return false;
}

penreg_status pr_create_penalty(pr_arena *arena, const penreg_options *options,
                                const double *scales, int64_t cols, pr_penalty *out)
{
    const pr_elastic_net_params params = {.cols = cols,
                                          .scales = scales,
                                          .l1_ratio = options->l1_ratio,
                                          .standardize = options->standardize,
                                          .has_bounds = pr_has_bounds(options),
                                          .factors = options->penalty_factors,
                                          .lower = options->lower,
                                          .upper = options->upper};
    return pr_create_elastic_net(arena, &params, out);
}
