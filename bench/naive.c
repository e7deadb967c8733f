/* A 100-lambda path against textbook solvers, as p grows. Usage: naive [TIMEOUT_SECONDS] */
#include "measure.h"
#include "naive_solvers.h"
#include "workload.h"

#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { ROW_COUNT = 200, LAMBDA_COUNT = 100 };

/* A baseline times out after this multiple of the library's time. */
static const double max_time_ratio = 1500;

typedef struct comparison {
    benchmark_task library_task;
    path_problem problem;
    double lambdas[LAMBDA_COUNT];
    double *coefficients;     /* the library's */
    double seconds;           /* the library's */
    unsigned timeout_seconds; /* for each baseline */
} comparison;

/* Written to shared memory by the child process, so that it survives a timeout. */
typedef struct baseline_result {
    volatile int completed_count;
    double seconds;
    double coefficients[];
} baseline_result;

static void run_library(comparison *run, const workload *input, double l1_ratio, double max_seconds)
{
    run->library_task = task_create(input->data, l1_ratio, NO_FOLDS);
    check(penreg_options_set(run->library_task.options, PENREG_OPT_INTERCEPT, 0));
    check(penreg_options_set(run->library_task.options, PENREG_OPT_STANDARDIZE, 0));
    run->seconds = measure_min_seconds(task_run, &run->library_task);
    run->timeout_seconds = (unsigned)ceil(fmin(max_seconds, max_time_ratio * run->seconds));

    penreg_path *path = NULL;
    run->coefficients = allocate(input->column_count * LAMBDA_COUNT, sizeof *run->coefficients);
    check(penreg_fit(input->data, run->library_task.options, &path));
    check(penreg_path_get(path, PENREG_PATH_LAMBDA, 0, run->lambdas, LAMBDA_COUNT));
    check(penreg_path_coefficients(path, 0, 0, LAMBDA_COUNT, run->coefficients,
                                   input->column_count * LAMBDA_COUNT));
    penreg_path_free(path);
    run->problem = (path_problem){
        ROW_COUNT, (int)input->column_count, LAMBDA_COUNT, input->values, input->y, run->lambdas,
        l1_ratio};
}

/* Two solutions within a gap of 1e-7 of the optimum have objectives within 1e-7 of each other. */
static void check_objectives_agree(const comparison *run, const double *coefficients,
                                   int lambda_count)
{
    const path_problem *p = &run->problem;
    for (int64_t k = 0; k < lambda_count; k++) {
        const double baseline_objective =
            compute_objective(p, p->lambdas[k], coefficients + k * p->column_count);
        const double library_objective =
            compute_objective(p, p->lambdas[k], run->coefficients + k * p->column_count);
        if (!(fabs(baseline_objective - library_objective) <= 1.1e-7 * library_objective))
            die("naive", "the objectives differ by more than 1.1e-7");
    }
}

static void run_baseline(const comparison *run, baseline_solver *solve)
{
    const size_t size =
        sizeof(baseline_result) + sizeof(double) * run->problem.column_count * LAMBDA_COUNT;
    baseline_result *result =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (result == MAP_FAILED) die("naive", "mmap failed");
    const pid_t child = fork();
    if (child == 0) {
        alarm(run->timeout_seconds);
        const double start = get_monotonic_seconds();
        solve(&run->problem, result->coefficients, &result->completed_count);
        result->seconds = get_monotonic_seconds() - start;
        _exit(0);
    }
    int status = 0;
    if (child < 0 || waitpid(child, &status, 0) != child) die("naive", "fork failed");
    const bool timed_out = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
    if (status != 0 && !timed_out) die("naive", "a baseline failed");

    check_objectives_agree(run, result->coefficients, result->completed_count);
    if (timed_out)
        printf(" > %u s (> %.0f×; %d λ done) |", run->timeout_seconds,
               floor(run->timeout_seconds / run->seconds), result->completed_count);
    else
        printf(" %.3g s (%.0f×) |", result->seconds, result->seconds / run->seconds);
    munmap(result, size);
}

static void print_ridge_cells(comparison *run)
{
    const double required_bytes =
        2.0 * sizeof(double) * run->problem.column_count * run->problem.column_count;
    if (required_bytes < 0.5 * (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE))
        run_baseline(run, solve_naive_ridge);
    else
        printf(" not run: requires %.0f GB |", required_bytes / 1e9);
}

static void print_lasso_cells(comparison *run)
{
    check(penreg_options_set(run->library_task.options, PENREG_OPT_SOLVER, PENREG_SOLVER_DESCENT));
    const double descent_seconds = measure_min_seconds(task_run, &run->library_task);
    printf(" %.3g s (%.0f×) |", descent_seconds, descent_seconds / run->seconds);
    run_baseline(run, solve_updating_lasso);
    run_baseline(run, solve_naive_lasso);
}

static void print_rows(double l1_ratio, void (*print_cells)(comparison *), double max_seconds)
{
    static const int column_counts[] = {500, 2000, 5000, 20000, 50000};
    for (int k = 0; k < COUNT_OF(column_counts); k++) {
        workload input = workload_create(
            (workload_spec){ROW_COUNT, column_counts[k], .support_size = 20}, storage_formats[0]);
        comparison run = {0};
        run_library(&run, &input, l1_ratio, max_seconds);
        printf("| %d | %.3g ms |", column_counts[k], 1e3 * run.seconds);
        print_cells(&run);
        printf("\n");
        free(run.coefficients);
        task_destroy(&run.library_task);
        workload_destroy(&input);
    }
}

int main(int argc, char **argv)
{
    const double max_seconds = argc > 1 ? strtod(argv[1], NULL) : 30;
    if (!(max_seconds > 0)) die("usage", "naive [TIMEOUT_SECONDS]");
    print_table_header("Ridge: 100 λ on 200 rows", "p | libpenreg | a p × p dposv for each λ");
    print_rows(0, print_ridge_cells, max_seconds);
    print_table_header(
        "Lasso: 100 λ on 200 rows, to a gap of 1e-7",
        "p | libpenreg | its coordinate descent alone: warm starts, working sets | "
        "descent from zero, BLAS-1 updates | descent from zero, residual recomputed");
    print_rows(1, print_lasso_cells, max_seconds);
    printf("\nIn parentheses: the time relative to libpenreg's. > marks a run that timed out.\n"
           "At every λ that a baseline finished, its objective agrees with libpenreg's.\n");
    return 0;
}
