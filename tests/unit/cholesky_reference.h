/* Checks of a Cholesky factor against plain loops. */
#ifndef TESTS_UNIT_CHOLESKY_REFERENCE_H
#define TESTS_UNIT_CHOLESKY_REFERENCE_H

#include "loss_fixture.h"

#include "linalg/cholesky.h"

/** Assert that the factor holds the columns `cols` in this order, and that L L' and the solve and
 *  multiply operations match H + diag(shifts). `shifts` is indexed by column; empty means zeros. */
void assert_factor_matches(const pr_cholesky *factor, const loss_fixture *fixture, indices cols,
                           vector shifts);

#endif
