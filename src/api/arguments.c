#include "api/arguments.h"

/* Within these limits, products and quotients of two weight sums are far from overflow. */
static const double MIN_WEIGHT_SUM = 1e-100;
static const double MAX_WEIGHT_SUM = 1e100;

penreg_status pr_check_range(const char *name, int64_t value, int64_t min, int64_t max)
{
    PR_REQUIRE(value >= min && value <= max, PENREG_ERR_ARGUMENT,
               "%s is %" PRId64 "; it must be from %" PRId64 " to %" PRId64, name, value, min, max);
    return PENREG_OK;
}

penreg_status pr_check_size(const char *name, int64_t value, int64_t min)
{
    PR_REQUIRE(value >= min, PENREG_ERR_ARGUMENT, "%s is %" PRId64 "; it must be at least %" PRId64,
               name, value, min);
    PR_REQUIRE(value <= PR_MAX_SIZE, PENREG_ERR_TOO_LARGE,
               "%s is %" PRId64 ", which exceeds the maximum of %d", name, value, PR_MAX_SIZE);
    return PENREG_OK;
}

penreg_status pr_check_capacity(const char *name, const void *array, int64_t length,
                                int64_t required_length)
{
    PR_REQUIRE(length >= required_length, PENREG_ERR_ARGUMENT,
               "length is %" PRId64 ", but %s requires length >= %" PRId64, length, name,
               required_length);
    PR_REQUIRE(array || required_length == 0, PENREG_ERR_ARGUMENT, "%s is NULL", name);
    return PENREG_OK;
}

penreg_status pr_write_scalar(double value, double *out, int64_t length)
{
    PR_TRY(pr_check_capacity("out", out, length, 1));
    *out = value;
    return PENREG_OK;
}

penreg_status pr_check_weight_sum(double weight_sum)
{
    PR_REQUIRE(weight_sum > 0, PENREG_ERR_DATA, "there are no rows, or their weights are all zero");
    PR_REQUIRE(weight_sum >= MIN_WEIGHT_SUM && weight_sum <= MAX_WEIGHT_SUM, PENREG_ERR_DATA,
               "the weights sum to %g; the sum must be from 1e-100 to 1e100", weight_sum);
    return PENREG_OK;
}

const pr_exec_context *pr_begin_call_with_options(pr_call_state *call,
                                                  const penreg_options *options)
{
    return pr_begin_call(call, &(pr_resources){.thread_count = (int)options->threads,
                                               .kernels = (int)options->kernels,
                                               .progress = options->progress,
                                               .user = options->user});
}
