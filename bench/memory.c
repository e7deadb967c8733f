/* Peak memory of wide cross-validation, and of a long stream of rows through moments. */
#include "measure.h"
#include "workload.h"

#include <stdio.h>

static void measure_wide_cross_validation(void)
{
    const workload_spec spec = {500, 100000, .support_size = 20};
    const double matrix_bytes = (double)(sizeof(double) * spec.row_count * spec.column_count);
    print_table_header("10-fold lasso on 500 × 100,000 doubles (400 MB)",
                       "X | time | peak memory added | relative to the size of X");
    for (int s = 0; s < 2; s++) {
        workload input = workload_create(spec, storage_formats[s]);
        benchmark_task task = task_create(input.data, 1, 10);
        const double initial_bytes = reset_peak_memory(), start = get_monotonic_seconds();
        task_run(&task);
        const double seconds = get_monotonic_seconds() - start,
                     added_bytes = get_peak_memory() - initial_bytes;
        printf("| %s | %.2f s | %.0f MB | %.2f |\n", storage_formats[s].name, seconds,
               added_bytes / 1e6, added_bytes / matrix_bytes);
        task_destroy(&task);
        workload_destroy(&input);
    }
}

/* One block is added repeatedly, so that the time excludes data generation. */
static void measure_streaming(void)
{
    print_table_header(
        "Rows of 50 columns through moments, in blocks of 100,000, and then a lasso path",
        "rows | cumulative time | peak memory of the process");
    workload block =
        workload_create((workload_spec){100000, 50, 0.3, .support_size = 10}, storage_formats[1]);
    penreg_moments *moments = NULL;
    check(penreg_moments_new(block.column_count, 1, &moments));
    reset_peak_memory();
    const double start = get_monotonic_seconds();
    for (int64_t row_count = 0, target_row_count = 1000000; target_row_count <= 100000000;
         target_row_count *= 10) {
        for (; row_count < target_row_count; row_count += block.row_count)
            check(penreg_moments_add(moments, block.data, NULL));
        penreg_path *path = NULL;
        check(penreg_moments_fit(moments, NULL, &path));
        penreg_path_free(path);
        printf("| %.0e | %.2f s | %.1f MB |\n", (double)row_count, get_monotonic_seconds() - start,
               get_peak_memory() / 1e6);
    }
    penreg_moments_free(moments);
    workload_destroy(&block);
}

int main(void)
{
    measure_wide_cross_validation();
    measure_streaming();
    return 0;
}
