/* OpenBLAS's global state: its thread counts and its buffers. Callers hold the lock of gate.c. */
#ifndef PR_BLAS_RUNTIME_H
#define PR_BLAS_RUNTIME_H

#include "base/scalar.h"

/* How many threads may be inside OpenBLAS at once. */
int pr_blas_get_max_callers(void);

/* The thread count that the program set for OpenBLAS; INT_MAX for the serial build. */
int pr_blas_get_thread_limit(void);

/* Make OpenBLAS run this thread's next routine on this thread alone. The first call maps a buffer.
 * Returns the argument for pr_blas_restore_threads(). */
int pr_blas_disable_threads(void);
void pr_blas_restore_threads(int openmp_thread_count, bool is_last_caller);

/* The bytes that pr_blas_disable_threads() would map now. */
double pr_blas_get_setup_bytes(void);

/* OpenBLAS maps a buffer of this size for each concurrent caller, and keeps it until exit. */
double pr_blas_get_buffer_bytes(void);

/* OpenBLAS's fork handler stops its thread pool, in the parent too. */
void pr_blas_record_fork(void);

#endif
