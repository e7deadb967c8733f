/* The library's dot and axpy kernels beside OpenBLAS's, and the wrappers that choose between them.
 * The access pattern is that of coordinate descent: several columns against one residual. */
#include "base/blas.h"
#include "base/kernels.h"

#include <cblas.h>
#include <stdio.h>
#include <time.h>

enum { COLUMN_COUNT = 8, ELEMENTS_PER_SAMPLE = 400000, SAMPLE_COUNT = 60 };

typedef enum variant {
    KERNEL_DOT,
    CBLAS_DOT,
    WRAPPER_DOT,
    KERNEL_AXPY,
    CBLAS_AXPY,
    WRAPPER_AXPY,
    VARIANT_COUNT
} variant;

static double get_nanoseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return 1e9 * (double)now.tv_sec + (double)now.tv_nsec;
}

static void call_variant(variant which, const pr_kernels *kernels, int n, const double *x,
                         double *y)
{
    const double step = 1e-9;
    switch (which) {
    case KERNEL_DOT: kernels->dot(n, x, y); break;
    case CBLAS_DOT: cblas_ddot(n, x, 1, y, 1); break;
    case WRAPPER_DOT: pr_blas_dot(n, x, y); break;
    case KERNEL_AXPY: kernels->axpy(n, step, NULL, x, y); break;
    case CBLAS_AXPY: cblas_daxpy(n, step, x, 1, y, 1); break;
    default: pr_blas_axpy(n, step, x, y);
    }
}

/* The mean nanoseconds per call in one sample. */
static double time_variant(variant which, pr_matrix_view columns, double *residual)
{
    const pr_kernels *kernels = pr_select_kernels(PR_KERNELS_BEST);
    const int64_t call_count = pr_max(ELEMENTS_PER_SAMPLE / columns.rows, COLUMN_COUNT);
    const double start = get_nanoseconds();
    for (int64_t call = 0; call < call_count; call++)
        call_variant(which, kernels, (int)columns.rows, pr_get_column(columns, call % COLUMN_COUNT),
                     residual);
    return (get_nanoseconds() - start) / (double)call_count;
}

/* The variants alternate, so that a change in the machine's load affects all of them. */
static penreg_status print_row(int length)
{
    pr_arena arena = {0};
    const pr_matrix_view columns = pr_allocate_matrix(&arena, length, COLUMN_COUNT);
    double *residual = PR_ALLOC_ZEROS(&arena, double, length);
    if (arena.status) return pr_destroy_and_return(&arena, arena.status);
    pr_fill(columns.rows * columns.cols, 1, columns.data);
    double best[VARIANT_COUNT];
    pr_fill(VARIANT_COUNT, INFINITY, best);
    for (int sample = 0; sample < SAMPLE_COUNT; sample++)
        for (variant which = 0; which < VARIANT_COUNT; which++)
            best[which] = pr_min_double(best[which], time_variant(which, columns, residual));
    printf("| %d |", length);
    for (variant which = 0; which < VARIANT_COUNT; which++)
        printf(" %.1f |", best[which]);
    printf("\n");
    return pr_destroy_and_return(&arena, PENREG_OK);
}

int main(void)
{
    static const int LENGTHS[] = {10, 30, 100, 300, 500, 1000, 2000, 3000, 10000, 100000, 1000000};
    openblas_set_num_threads(1);
    printf(
        "Nanoseconds per call on one thread, with OpenBLAS's %s kernels\n\n"
        "| length | own dot | cblas_ddot | pr_blas_dot | own axpy | cblas_daxpy | pr_blas_axpy |\n"
        "|-|-|-|-|-|-|-|\n",
        pr_blas_get_core_name());
    for (size_t k = 0; k < sizeof LENGTHS / sizeof *LENGTHS; k++)
        if (print_row(LENGTHS[k])) return 1;
    return 0;
}
