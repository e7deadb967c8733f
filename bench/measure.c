#include "measure.h"

#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

benchmark_task task_create(const penreg_data *data, double l1_ratio, int fold_count)
{
    benchmark_task task = {.data = data};
    check(penreg_options_new(&task.options));
    check(penreg_options_set(task.options, PENREG_OPT_L1_RATIO, l1_ratio));
    if (fold_count == LEAVE_ONE_OUT) check(penreg_folds_leave_one_out(&task.folds));
    if (fold_count > 0) check(penreg_folds_shuffled(fold_count, 0, &task.folds));
    return task;
}

void task_run(void *argument)
{
    const benchmark_task *task = argument;
    penreg_path *path = NULL;
    penreg_cv *cv = NULL;
    check(task->folds ? penreg_cross_validate(task->data, task->folds, task->options, &cv)
                      : penreg_fit(task->data, task->options, &path));
    penreg_cv_free(cv);
    penreg_path_free(path);
}

void task_destroy(benchmark_task *task)
{
    penreg_options_free(task->options);
    penreg_folds_free(task->folds);
}

double get_monotonic_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

double measure_min_seconds(void (*call)(void *), void *argument)
{
    double min_seconds = INFINITY, total_seconds = 0;
    for (int run_count = 0; run_count < 1000 && total_seconds < (run_count < 3 ? 2 : 0.5);
         run_count++) {
        const double start = get_monotonic_seconds();
        call(argument);
        const double seconds = get_monotonic_seconds() - start;
        min_seconds = fmin(min_seconds, seconds);
        total_seconds += seconds;
    }
    return min_seconds;
}

double time_and_destroy_task(benchmark_task task)
{
    const double seconds = measure_min_seconds(task_run, &task);
    task_destroy(&task);
    return seconds;
}

double get_peak_memory(void)
{
    FILE *status = fopen("/proc/self/status", "r");
    if (!status) die("/proc/self/status", "cannot be read");
    char line[256];
    double kibibytes = NAN;
    while (fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", 6) == 0) kibibytes = strtod(line + 6, NULL);
    fclose(status);
    return 1024 * kibibytes;
}

double reset_peak_memory(void)
{
    malloc_trim(0); /* otherwise reuse of freed resident pages would not be counted */
    FILE *control = fopen("/proc/self/clear_refs", "w");
    if (!control || fputs("5", control) < 0 || fclose(control) != 0)
        die("/proc/self/clear_refs", "cannot be written");
    return get_peak_memory();
}

void print_table_header(const char *title, const char *columns)
{
    fflush(stdout);
    setvbuf(stdout, NULL, _IONBF, 0); /* print each cell as soon as it is measured */
    printf("\n%s\n(libpenreg %s, OpenBLAS core %s)\n\n| %s |\n|---|", title, penreg_version(),
           penreg_blas_core(), columns);
    for (const char *separator = strchr(columns, '|'); separator;
         separator = strchr(separator + 1, '|'))
        printf("---|");
    printf("\n");
}
