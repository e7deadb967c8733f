/* Parallel speedup on 2, 4, ... threads, for small and large problems. */
#include "measure.h"
#include "workload.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>

static const struct {
    const char *name;
    int64_t row_count, column_count;
    double l1_ratio;
    int fold_count;
    penreg_family family;
    double density;
} cases[] = {
    {"lasso path", 60, 25, 1, NO_FOLDS, PENREG_GAUSSIAN, 0},
    {"10-fold lasso", 60, 25, 1, 10, PENREG_GAUSSIAN, 0},
    {"10-fold lasso", 442, 10, 1, 10, PENREG_GAUSSIAN, 0},
    {"lasso path", 100, 1000, 1, NO_FOLDS, PENREG_GAUSSIAN, 0},
    {"ridge path", 100, 1000, 0, NO_FOLDS, PENREG_GAUSSIAN, 0},
    {"lasso path", 100, 5000, 1, NO_FOLDS, PENREG_GAUSSIAN, 0},
    {"lasso path", 1000, 20000, 1, NO_FOLDS, PENREG_GAUSSIAN, 0},
    {"lasso path", 50000, 500, 1, NO_FOLDS, PENREG_GAUSSIAN, 0},
    {"10-fold lasso", 500, 20000, 1, 10, PENREG_GAUSSIAN, 0},
    {"10-fold elastic net", 500, 20000, 0.5, 10, PENREG_GAUSSIAN, 0},
    {"10-fold lasso", 50000, 500, 1, 10, PENREG_GAUSSIAN, 0},
    {"leave-one-out ridge", 1000, 20000, 0, LEAVE_ONE_OUT, PENREG_GAUSSIAN, 0},
    {"10-fold ridge", 20000, 500, 0, 10, PENREG_GAUSSIAN, 0},
    {"logistic path", 20000, 300, 1, NO_FOLDS, PENREG_BINOMIAL, 0},
    {"10-fold logistic", 500, 5000, 1, 10, PENREG_BINOMIAL, 0},
    {"sparse lasso path", 10000, 50000, 1, NO_FOLDS, PENREG_GAUSSIAN, 0.002},
};

static void print_thread_header(int core_count)
{
    char columns[200] = "task | X | one thread";
    for (int thread_count = 2; thread_count <= core_count; thread_count *= 2)
        snprintf(strchr(columns, 0), 8, " | %d", thread_count);
    print_table_header("The time on one thread, and the speedup on more threads", columns);
}

static double time_with_threads(benchmark_task *task, int thread_count)
{
    check(penreg_options_set(task->options, PENREG_OPT_THREADS, thread_count));
    return measure_min_seconds(task_run, task);
}

int main(void)
{
    cpu_set_t mask;
    if (sched_getaffinity(0, sizeof mask, &mask)) die("sched_getaffinity", "failed");
    const int core_count = CPU_COUNT(&mask);
    print_thread_header(core_count);
    for (int k = 0; k < COUNT_OF(cases); k++) {
        const double density = cases[k].density;
        const workload_spec spec = {cases[k].row_count, cases[k].column_count,
                                    density > 0 ? 0 : 0.3, .support_size = 10, .density = density};
        workload input =
            workload_create(spec, storage_formats[density > 0 ? DENSE_FORMAT_COUNT : 0]);
        benchmark_task task = task_create(input.data, cases[k].l1_ratio, cases[k].fold_count);
        workload_set_family(&input, task.options, cases[k].family);
        const double serial_seconds = time_with_threads(&task, 1);
        printf("| %s | %d × %d | %.4g ms |", cases[k].name, (int)input.row_count,
               (int)input.column_count, 1e3 * serial_seconds);
        for (int thread_count = 2; thread_count <= core_count; thread_count *= 2)
            printf(" %.2f× |", serial_seconds / time_with_threads(&task, thread_count));
        printf("\n");
        task_destroy(&task);
        workload_destroy(&input);
    }
    return 0;
}
