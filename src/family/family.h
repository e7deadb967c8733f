/* The family interface: a distribution of the response, with its canonical link. */
#ifndef PR_FAMILY_H
#define PR_FAMILY_H

#include "base/kernels.h"

typedef struct pr_family {
    const char *name;
    const char *range;    /* The range of y, for error messages. */
    const char *boundary; /* Likewise: a response that lies wholly at one end of the range. */
    double y_min, y_max;  /* The range of y. The mean lies strictly inside it. */
    bool is_quadratic;    /* The loss is squared error, and the last two members are not used. */
    double (*link)(double mean);
    double (*mean)(double eta);
    /* The convex conjugate of the cumulant function: minus the loss of a saturated fit. */
    double (*conjugate)(double y);
    /* Returns the kernel that evaluates the loss, residual and variance of many rows. */
    pr_likelihood_kernel (*kernel)(const pr_kernels *kernels);
} pr_family;

/* The values of penreg_family run from 0 to PR_FAMILY_COUNT - 1. */
enum { PR_FAMILY_COUNT = 3 };

const pr_family *pr_get_family(penreg_family family);

/* The constant that turns a kernel's loss into half the deviance. */
double pr_compute_deviance_constant(const pr_family *family, int64_t n, const double *y,
                                    const double *weights);

#endif
