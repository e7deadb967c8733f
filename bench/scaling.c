/* Scaling on shapes and signals that the comparison lacks. Each case runs again with ten times
 * the rows or columns, which should cost about ten times the time and memory.
 * Usage: scaling [FILTER], to run only the cases whose name contains FILTER. */
#include "measure.h"
#include "workload.h"

#include <stdio.h>
#include <string.h>

typedef struct scaling_case {
    const char *name;
    workload_spec small_spec;
    double l1_ratio;
    enum { SCALE_COLUMNS, SCALE_ROWS } scaled_dimension;
    int fold_count;
    penreg_family family;
} scaling_case;

static const scaling_case scaling_cases[] = {
    {"lasso, a million columns", {100, 100000, 0.2, .support_size = 10}, .l1_ratio = 1},
    {"elastic net, a million columns", {100, 100000, 0.2, .support_size = 10}, .l1_ratio = 0.5},
    {"ridge, a million columns", {100, 100000, 0.2, .support_size = 10}, .l1_ratio = 0},
    {"lasso, ten million rows",
     {1000000, 10, 0.2, .support_size = 5},
     1,
     .scaled_dimension = SCALE_ROWS},
    {"10-fold lasso, ten million rows",
     {1000000, 10, 0.2, .support_size = 5},
     1,
     SCALE_ROWS,
     .fold_count = 10},
    {"leave-one-out ridge, tall",
     {100000, 20, 0.2, .support_size = 5},
     0,
     SCALE_ROWS,
     .fold_count = LEAVE_ONE_OUT},
    {"lasso, pure noise", {400, 3000, .support_size = 0}, .l1_ratio = 1},
    {"10-fold lasso, pure noise", {200, 2000, .support_size = 0}, 1, .fold_count = 10},
    {"lasso, 500 true columns", {1000, 2000, 0.2, .support_size = 500}, .l1_ratio = 1},
    {"lasso, active set near n", {500, 600, .support_size = 600}, .l1_ratio = 1},
    {"lasso, from square to tall",
     {800, 800, 0.2, .support_size = 400},
     1,
     .scaled_dimension = SCALE_ROWS},
    {"lasso, from wide to square",
     {200, 2000, 0.2, .support_size = 50},
     1,
     .scaled_dimension = SCALE_ROWS},
    {"lasso, correlation 0.99", {300, 3000, 0.99, .support_size = 20}, .l1_ratio = 1},
    {"elastic net, correlation 0.99", {300, 3000, 0.99, .support_size = 20}, .l1_ratio = 0.5},
    {"elastic net, nearly ridge", {200, 2000, 0.5, .support_size = 20}, .l1_ratio = 0.01},
    {"logistic, tall",
     {20000, 30, 0.2, .support_size = 10},
     1,
     SCALE_ROWS,
     .family = PENREG_BINOMIAL},
    {"logistic, wide", {200, 10000, 0.2, .support_size = 10}, 1, .family = PENREG_BINOMIAL},
    {"logistic ridge, wide", {200, 1000, 0.2, .support_size = 10}, 0, .family = PENREG_BINOMIAL},
    {"Poisson, tall",
     {20000, 30, 0.2, .support_size = 10},
     1,
     SCALE_ROWS,
     .family = PENREG_POISSON},
    {"sparse lasso, wide", {2000, 10000, .support_size = 100, .density = 0.005}, .l1_ratio = 1},
    {"sparse lasso, tall",
     {20000, 1000, .support_size = 100, .density = 0.01},
     1,
     .scaled_dimension = SCALE_ROWS},
    {"sparse ridge",
     {2000, 20000, .support_size = 100, .density = 0.002},
     0,
     .scaled_dimension = SCALE_ROWS},
};

static double measure_case(const scaling_case *scaling, workload_spec spec)
{
    spec.seed = 7;
    workload input =
        workload_create(spec, storage_formats[spec.density > 0 ? DENSE_FORMAT_COUNT : 0]);
    benchmark_task task = task_create(input.data, scaling->l1_ratio, scaling->fold_count);
    workload_set_family(&input, task.options, scaling->family);
    const double initial_bytes = reset_peak_memory(), seconds = time_and_destroy_task(task);
    printf(" %d × %d | %.4g ms | %.1f MB |", (int)spec.row_count, (int)spec.column_count,
           1e3 * seconds, (get_peak_memory() - initial_bytes) / 1e6);
    workload_destroy(&input);
    return seconds;
}

int main(int argc, char **argv)
{
    print_table_header(
        "Ten times the rows or the columns",
        "path | X | time | memory added | larger X | time | memory added | time ratio");
    for (const scaling_case *scaling = scaling_cases;
         scaling < scaling_cases + COUNT_OF(scaling_cases); scaling++) {
        if (argc > 1 && !strstr(scaling->name, argv[1])) continue;
        workload_spec large_spec = scaling->small_spec;
        *(scaling->scaled_dimension == SCALE_ROWS ? &large_spec.row_count
                                                  : &large_spec.column_count) *= 10;
        printf("| %s |", scaling->name);
        const double small_seconds = measure_case(scaling, scaling->small_spec);
        printf(" %.1f× |\n", measure_case(scaling, large_spec) / small_seconds);
    }
    return 0;
}
