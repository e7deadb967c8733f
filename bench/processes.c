/* Eight processes that fit at once: the default thread count against one thread each. */
#include "measure.h"
#include "workload.h"

#include <math.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROCESS_COUNT = 8, FITS_PER_PROCESS = 3, REPETITION_COUNT = 3 };

static const struct {
    const char *name;
    int64_t row_count, column_count;
    double l1_ratio;
    int fold_count;
    penreg_family family;
} cases[] = {
    {"ridge path", 800, 710, 0, NO_FOLDS, PENREG_GAUSSIAN},
    {"ridge path", 5000, 710, 0, NO_FOLDS, PENREG_GAUSSIAN},
    {"lasso path", 300, 10000, 1, NO_FOLDS, PENREG_GAUSSIAN},
    {"logistic path", 5000, 200, 1, NO_FOLDS, PENREG_BINOMIAL},
    {"10-fold lasso", 100, 2000, 1, 10, PENREG_GAUSSIAN},
};

static double time_processes(benchmark_task *task, int thread_count)
{
    check(penreg_options_set(task->options, PENREG_OPT_THREADS, thread_count));
    const double start = get_monotonic_seconds();
    for (int process = 0; process < PROCESS_COUNT; process++) {
        if (fork() != 0) continue;
        for (int fit = 0; fit < FITS_PER_PROCESS; fit++)
            task_run(task);
        _exit(0);
    }
    for (int process = 0; process < PROCESS_COUNT; process++) {
        int status = 0;
        if (wait(&status) < 0 || status != 0) die("a child process", "failed");
    }
    return get_monotonic_seconds() - start;
}

int main(void)
{
    print_table_header("Eight processes that each fit three times",
                       "task | X | one thread each | default threads | ratio");
    for (int k = 0; k < COUNT_OF(cases); k++) {
        const workload_spec spec = {cases[k].row_count, cases[k].column_count, 0.3,
                                    .support_size = 10};
        workload input = workload_create(spec, storage_formats[0]);
        benchmark_task task = task_create(input.data, cases[k].l1_ratio, cases[k].fold_count);
        workload_set_family(&input, task.options, cases[k].family);
        fflush(stdout);
        double serial_seconds = INFINITY;
        double default_seconds = INFINITY;
        for (int repetition = 0; repetition < REPETITION_COUNT; repetition++) {
            serial_seconds = fmin(serial_seconds, time_processes(&task, 1));
            default_seconds = fmin(default_seconds, time_processes(&task, 0));
        }
        printf("| %s | %d × %d | %.3g s | %.3g s | %.2f |\n", cases[k].name, (int)input.row_count,
               (int)input.column_count, serial_seconds, default_seconds,
               default_seconds / serial_seconds);
        task_destroy(&task);
        workload_destroy(&input);
    }
    return 0;
}
