/* The library's least-squares loss on a dense problem, with a reference in plain loops. */
#ifndef TESTS_UNIT_LOSS_FIXTURE_H
#define TESTS_UNIT_LOSS_FIXTURE_H

#include "../support/family.h"
#include "context.h"

#include "loss/loss.h"

typedef struct loss_fixture {
    problem p;
    pr_loss *loss; /**< Every column is loaded and has its curvature. */
    const pr_scales *scales;
    const pr_quantized_matrix *quantized;
    const real *z; /**< The standardized columns, column-major. */
} loss_fixture;

/** For a problem with an intercept and no constant column. */
loss_fixture create_loss_fixture(problem p, int thread_count, int kernel_level);

/** Entry (j, k) of H = Z' diag(w) Z. */
double compute_hessian_entry(const loss_fixture *fixture, int64_t j, int64_t k);

/** z_j' residual */
double compute_neg_gradient(const loss_fixture *fixture, int64_t j, vector residual);

#endif
