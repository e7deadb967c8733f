/* Measures the time and peak memory of a call. */
#ifndef MEASURE_H
#define MEASURE_H

#include "support.h"

/* A path fit if folds is NULL, and cross-validation otherwise. */
typedef struct benchmark_task {
    const penreg_data *data;
    penreg_options *options;
    penreg_folds *folds;
} benchmark_task;

enum { NO_FOLDS = 0, LEAVE_ONE_OUT = -1 }; /* special values of fold_count */

benchmark_task task_create(const penreg_data *data, double l1_ratio, int fold_count);
void task_run(void *argument);
void task_destroy(benchmark_task *task);

double get_monotonic_seconds(void);

/* The minimum time of repeated calls. Repetition stops after about 0.5 s in total. */
double measure_min_seconds(void (*call)(void *), void *argument);

/* The minimum time of the task, in seconds. */
double time_and_destroy_task(benchmark_task task);

/* Peak resident set size in bytes since the last reset. A reset returns the current size. */
double reset_peak_memory(void);
double get_peak_memory(void);

/* Print a title, the versions, and the header of a Markdown table with these columns. */
void print_table_header(const char *title, const char *columns);

#endif
