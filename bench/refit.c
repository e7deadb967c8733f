/* A small weighted, non-negative lasso refitted in a loop, as a controller or a tracker would do.
 * Each step replaces one row and decays the weights. Linked with --wrap, to count allocations. */
#include "measure.h"
#include "workload.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROW_COUNT = 250, COLUMN_COUNT = 50, STEP_COUNT = 20000 };

static atomic_long allocation_count;

#define DEFINE_COUNTING_WRAPPER(name, parameters, arguments)                                       \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters                                                                 \
    {                                                                                              \
        allocation_count++;                                                                        \
        return __real_##name arguments;                                                            \
    }
DEFINE_COUNTING_WRAPPER(malloc, (size_t size), (size))
DEFINE_COUNTING_WRAPPER(calloc, (size_t count, size_t size), (count, size))
DEFINE_COUNTING_WRAPPER(realloc, (void *memory, size_t size), (memory, size))
DEFINE_COUNTING_WRAPPER(aligned_alloc, (size_t alignment, size_t size), (alignment, size))

static int compare_doubles(const void *a, const void *b)
{
    const double first = *(const double *)a, second = *(const double *)b;
    return (first > second) - (first < second);
}

static void refit_model(const benchmark_task *task, bool is_warm_start, double *beta)
{
    penreg_path *path = NULL;
    if (is_warm_start)
        check(penreg_options_set_array(task->options, PENREG_OPT_START, beta, COLUMN_COUNT));
    check(penreg_fit(task->data, task->options, &path));
    check(penreg_path_coefficients(path, 0, 0, 1, beta, COLUMN_COUNT));
    penreg_path_free(path);
}

static void measure_refits(const workload *stream, bool is_warm_start)
{
    static double seconds[STEP_COUNT];
    double x[ROW_COUNT * COLUMN_COUNT] = {0}, y[ROW_COUNT] = {0}, weights[ROW_COUNT] = {0},
                         beta[COLUMN_COUNT] = {0};
    const double lambda = 2, zero = 0, *stream_rows = stream->values;
    penreg_data *data = rows_as_data(x, y, ROW_COUNT, COLUMN_COUNT);
    check(penreg_data_set_weights(data, weights, ROW_COUNT));
    benchmark_task task = task_create(data, 1, NO_FOLDS);
    check(penreg_options_set_array(task.options, PENREG_OPT_LAMBDAS, &lambda, 1));
    check(penreg_options_set_array(task.options, PENREG_OPT_LOWER, &zero, 1));

    allocation_count = 0;
    for (int64_t t = 0; t < ROW_COUNT + STEP_COUNT; t++) {
        for (int i = 0; i < ROW_COUNT; i++)
            weights[i] = i == t % ROW_COUNT ? 1 : 0.995 * weights[i];
        for (int k = 0; k < COLUMN_COUNT; k++)
            x[t % ROW_COUNT * COLUMN_COUNT + k] = stream_rows[t * COLUMN_COUNT + k];
        y[t % ROW_COUNT] = stream->y[t];
        if (t < ROW_COUNT) continue;
        const double start = get_monotonic_seconds();
        refit_model(&task, is_warm_start, beta);
        seconds[t - ROW_COUNT] = get_monotonic_seconds() - start;
    }
    const double allocations_per_fit = (double)allocation_count / STEP_COUNT;
    qsort(seconds, STEP_COUNT, sizeof *seconds, compare_doubles);
    printf("| %s | %.1f µs | %.1f µs | %.1f |\n", is_warm_start ? "previous fit" : "zero",
           1e6 * seconds[STEP_COUNT / 2], 1e6 * seconds[STEP_COUNT * 99 / 100],
           allocations_per_fit);
    task_destroy(&task);
    penreg_data_free(data);
}

int main(void)
{
    workload stream = workload_create(
        (workload_spec){ROW_COUNT + STEP_COUNT, COLUMN_COUNT, 0.3, .support_size = 20},
        storage_formats[1]);
    print_table_header("A weighted, non-negative lasso on 250 × 50, refitted 20,000 times",
                       "start | median | 99th percentile | allocations per fit");
    measure_refits(&stream, true);
    measure_refits(&stream, false);
    workload_destroy(&stream);
    return 0;
}
