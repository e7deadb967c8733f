#include "base/blas_runtime.h"

#include <limits.h>

#include "base/blas_symbols.h"
#include "base/host.h"

/* An OpenMP build follows the calling thread's OpenMP setting. From 0.3.22 to 0.3.33 it follows
 * nothing else. The references are weak because the other builds load no OpenMP runtime. */
extern int omp_get_max_threads(void) __attribute__((weak));
extern void omp_set_num_threads(int count) __attribute__((weak));

/* The process-wide thread count, which every threaded build exports except the wheel's. */
extern int BLAS(blas_cpu_number) __attribute__((weak));

enum { MAX_CONCURRENT_CALLERS = 48 }; /* Debian's builds have buffers for 64 threads. */

static struct {
    int saved_thread_count; /* The program's count while it is overridden with 1; otherwise 0. */
    bool is_buffer_mapped, is_pool_stopped;
} runtime;

static bool uses_openmp(void)
{
    return BLAS(openblas_get_parallel)() == OPENBLAS_OPENMP && omp_get_max_threads;
}

static bool is_serial_build(void)
{
    return BLAS(openblas_get_parallel)() == OPENBLAS_SEQUENTIAL;
}

/* openblas_set_num_threads() has side effects that a store avoids. After a fork it restarts the
 * thread pool, and exits if it cannot. In an OpenMP build it frees buffers that other threads may
 * be using, and from 0.3.34 it makes OpenBLAS ignore omp_set_num_threads() permanently. */
static void set_thread_count(int count)
{
    if (&BLAS(blas_cpu_number)) {
        BLAS(blas_cpu_number) = count;
    } else {
        BLAS(openblas_set_num_threads)(count);
        runtime.is_pool_stopped = false;
    }
}

/* dtrsm requests a buffer at every size, unlike dgemm. */
static void map_first_buffer(void)
{
    const double a = 1;
    double b = 1;
    BLAS(cblas_dtrsm)
    (CblasColMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, 1, 1, 1, &a, 1, &b, 1);
    runtime.is_buffer_mapped = true;
}

int pr_blas_get_max_callers(void)
{
    return is_serial_build() ? 1 : MAX_CONCURRENT_CALLERS; /* The serial build has no locks. */
}

int pr_blas_get_thread_limit(void)
{
    if (is_serial_build()) return INT_MAX;
    const int current = BLAS(openblas_get_num_threads)();
    const int count = current > 1 ? current : (int)pr_max(runtime.saved_thread_count, 1);
    return uses_openmp() ? (int)pr_min(count, omp_get_max_threads()) : count;
}

int pr_blas_disable_threads(void)
{
    const int openmp_thread_count = uses_openmp() ? omp_get_max_threads() : 1;
    const int thread_count = BLAS(openblas_get_num_threads)();
    if (thread_count > 1) {
        runtime.saved_thread_count = thread_count;
        set_thread_count(1);
    }
    if (openmp_thread_count > 1) omp_set_num_threads(1);
    if (!runtime.is_buffer_mapped) map_first_buffer();
    return openmp_thread_count;
}

void pr_blas_restore_threads(int openmp_thread_count, bool is_last_caller)
{
    if (is_last_caller && runtime.saved_thread_count) {
        /* Any count but 1 was set by the program meanwhile. */
        if (BLAS(openblas_get_num_threads)() == 1) set_thread_count(runtime.saved_thread_count);
        runtime.saved_thread_count = 0;
    }
    if (uses_openmp()) omp_set_num_threads(openmp_thread_count);
}

double pr_blas_get_setup_bytes(void)
{
    const double buffer_bytes = runtime.is_buffer_mapped ? 0 : PR_BLAS_BUFFER_BYTES;
    if (&BLAS(blas_cpu_number) || !runtime.is_pool_stopped) return buffer_bytes;
    const int thread_count = BLAS(openblas_get_num_threads)();
    if (thread_count == 1) return buffer_bytes;
    const double pool_size = (double)pr_max(thread_count, BLAS(openblas_get_num_procs)()) - 1;
    return buffer_bytes + pool_size * pr_get_default_stack_size();
}

double pr_blas_get_buffer_bytes(void)
{
    return PR_BLAS_BUFFER_BYTES;
}

void pr_blas_record_fork(void)
{
    runtime.is_pool_stopped = true;
}
