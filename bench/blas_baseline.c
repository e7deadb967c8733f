/* Whole paths against the BLAS and LAPACK calls that they require. */
#include "measure.h"
#include "workload.h"

#include <cblas.h>
#include <lapacke.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct blas_call {
    const workload *input;
    bool includes_eigensolver;
    double *gram, *eigenvalues;
} blas_call;

static int get_min_dimension(const workload *input)
{
    return (int)(input->row_count < input->column_count ? input->row_count : input->column_count);
}

static void run_blas_call(void *argument)
{
    const blas_call *call = argument;
    const int row_count = (int)call->input->row_count,
              column_count = (int)call->input->column_count, order = get_min_dimension(call->input);
    cblas_dsyrk(CblasColMajor, CblasLower, row_count < column_count ? CblasNoTrans : CblasTrans,
                order, row_count + column_count - order, 1, call->input->values, row_count, 0,
                call->gram, order);
    if (call->includes_eigensolver && LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'L', order, call->gram,
                                                     order, call->eigenvalues) != 0)
        die("blas_baseline", "dsyevd failed");
}

/* The minimum of the times on one BLAS thread and on all threads. */
static double time_blas_baseline(const workload *input, bool includes_eigensolver)
{
    const int64_t order = get_min_dimension(input);
    blas_call call = {input, includes_eigensolver, allocate(order * order, sizeof(double)),
                      allocate(order, sizeof(double))};
    const int thread_count = openblas_get_num_threads();
    openblas_set_num_threads(1);
    const double serial_seconds = measure_min_seconds(run_blas_call, &call);
    openblas_set_num_threads(thread_count);
    const double parallel_seconds = measure_min_seconds(run_blas_call, &call);
    usleep(200000); /* OpenBLAS's idle threads spin for a while */
    free(call.eigenvalues);
    free(call.gram);
    return fmin(serial_seconds, parallel_seconds);
}

static void print_row(const char *name, const workload *input, benchmark_task task,
                      double baseline_seconds)
{
    const double seconds = time_and_destroy_task(task);
    printf("| %s | %d × %d | %.1f ms | %.1f ms | %.2f |\n", name, (int)input->row_count,
           (int)input->column_count, 1e3 * seconds, 1e3 * baseline_seconds,
           seconds / baseline_seconds);
}

int main(void)
{
    static const int64_t shapes[][2] = {{200000, 100}, {20000, 500}, {500, 20000}, {2000, 20000}};
    print_table_header("BLAS baseline: one dsyrk for the lasso, and a dsyevd after it for ridge",
                       "task | X | libpenreg | BLAS baseline | ratio");
    for (int k = 0; k < COUNT_OF(shapes); k++) {
        workload input =
            workload_create((workload_spec){shapes[k][0], shapes[k][1], 0.5, .support_size = 20},
                            storage_formats[0]);
        if (input.row_count > input.column_count)
            print_row("lasso path", &input, task_create(input.data, 1, NO_FOLDS),
                      time_blas_baseline(&input, false));
        const double baseline_seconds = time_blas_baseline(&input, true);
        print_row("ridge path", &input, task_create(input.data, 0, NO_FOLDS), baseline_seconds);
        print_row("leave-one-out ridge", &input, task_create(input.data, 0, LEAVE_ONE_OUT),
                  baseline_seconds);
        workload_destroy(&input);
    }
    return 0;
}
