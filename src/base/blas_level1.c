/* Level-1 BLAS. These routines use no buffer of OpenBLAS and take no lock, so they need no slot of
 * the gate. They do need its pin, which keeps OpenBLAS loaded during exit(). */
#include "base/blas.h"

#include <stdatomic.h>

#include "base/blas_symbols.h"
#include "base/gate.h"
#include "base/kernels.h"

/* OpenBLAS runs ddot and daxpy on its own threads above 10000 elements, so longer vectors are
 * split. A power of two keeps every segment aligned like the first. */
enum { MAX_SEGMENT_LENGTH = 8192 };

/* The pin, OpenBLAS's dispatch and its scalar remainder loop cost about 20 ns a call. Below these
 * lengths bench/level1.c shows the library's own kernels to be faster. */
enum { MIN_BLAS_DOT_LENGTH = 2048, MIN_BLAS_AXPY_LENGTH = 128 };

static const pr_kernels *get_best_kernels(void)
{
    static const pr_kernels *_Atomic cached;
    const pr_kernels *kernels = atomic_load_explicit(&cached, memory_order_relaxed);
    if (!kernels) cached = kernels = pr_select_kernels(PR_KERNELS_BEST);
    return kernels;
}

double pr_blas_dot(int64_t n, const double *x, const double *y)
{
    if (n < MIN_BLAS_DOT_LENGTH) return get_best_kernels()->dot(n, x, y);
    double sum = 0;
    const int pin = pr_gate_acquire_pin();
    for (int64_t i = 0; i < n; i += MAX_SEGMENT_LENGTH)
        sum += BLAS(cblas_ddot)((int)pr_min(MAX_SEGMENT_LENGTH, n - i), x + i, 1, y + i, 1);
    pr_gate_release_pin(pin);
    return sum;
}

void pr_blas_axpy(int64_t n, double a, const double *x, double *y)
{
    if (n < MIN_BLAS_AXPY_LENGTH) {
        get_best_kernels()->axpy(n, a, NULL, x, y);
        return;
    }
    const int pin = pr_gate_acquire_pin();
    for (int64_t i = 0; i < n; i += MAX_SEGMENT_LENGTH)
        BLAS(cblas_daxpy)((int)pr_min(MAX_SEGMENT_LENGTH, n - i), a, x + i, 1, y + i, 1);
    pr_gate_release_pin(pin);
}
