/* Times the same values in each dense layout and element type. */
#include "measure.h"
#include "workload.h"

#include <stdio.h>

static const struct {
    double l1_ratio;
    int fold_count;
} tasks[] = {{1, NO_FOLDS}, {0.5, NO_FOLDS}, {0, NO_FOLDS}, {1, 10}};

static void compare_formats(const char *title, workload_spec spec)
{
    double reference_seconds[COUNT_OF(tasks)];
    print_table_header(title, "X | lasso path | elastic-net path | ridge path | 10-fold lasso");
    for (int s = 0; s < DENSE_FORMAT_COUNT; s++) {
        workload input = workload_create(spec, storage_formats[s]);
        printf("| %s |", storage_formats[s].name);
        for (int t = 0; t < COUNT_OF(tasks); t++) {
            const double seconds = time_and_destroy_task(
                task_create(input.data, tasks[t].l1_ratio, tasks[t].fold_count));
            if (s == 0) reference_seconds[t] = seconds;
            printf(" %.1f ms (%.2f) |", 1e3 * seconds, seconds / reference_seconds[t]);
        }
        printf("\n");
        workload_destroy(&input);
    }
}

int main(void)
{
    compare_formats("Layouts, 500 × 50,000",
                    (workload_spec){500, 50000, 0.3, 20, .is_integer_valued = true});
    compare_formats("Layouts, 50,000 × 300",
                    (workload_spec){50000, 300, 0.3, 20, .is_integer_valued = true});
    printf("\nIn parentheses: the time relative to column-major doubles.\n");
    return 0;
}
