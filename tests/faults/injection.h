/* Makes one allocation, thread creation, LAPACK call or progress report fail. The linker sends the
 * library's calls here through --wrap. */
#ifndef TESTS_FAULTS_INJECTION_H
#define TESTS_FAULTS_INJECTION_H

#include <stdbool.h>
#include <stdint.h>

typedef enum fault {
    NO_FAULT,
    ALLOCATION,
    THREAD,
    LAPACK_ILLEGAL_ARGUMENT, /**< A negative info. */
    LAPACK_FAILURE,          /**< A positive info: no convergence, or no definite matrix. */
    CANCELLATION,
    FAULT_KIND_COUNT
} fault;

/** Fail the event of this kind that follows skip_count others. */
void arm_fault(fault kind, int64_t skip_count);

/** Returns whether the fault was injected. */
bool disarm_fault(void);

/** Allocations not yet freed, and threads not yet joined. */
int64_t count_live_resources(void);

/** The progress callback that CANCELLATION works through. */
int cancel_if_armed(double fraction, void *user);

#endif
