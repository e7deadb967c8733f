/* The library in a process that forks, exits, uses OpenMP or has small stacks. */
#include "support/suite.h"

#include <cblas.h>
#include <dirent.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 120 };

#ifndef __has_feature
#define __has_feature(name) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__) ||                               \
    __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
enum { IS_MALLOC_FORK_SAFE = false }; /* A child can inherit the sanitizer's allocator locked. */
#else
enum { IS_MALLOC_FORK_SAFE = true };
#endif

extern int omp_get_max_threads(void) __attribute__((weak));
extern void omp_set_num_threads(int count) __attribute__((weak));

/* Children start threads, and exit while those run. */
__attribute__((visibility("default"))) const char *__tsan_default_options(void)
{
    return "die_after_fork=0:atexit_sleep_ms=0";
}

typedef struct fit_task {
    const penreg_data *data;
    const penreg_options *options;
    atomic_bool should_stop, has_failed;
    atomic_int fit_count;
} fit_task;

static fit_task *create_task(problem p)
{
    fit_task *task = alloc_scoped(1, sizeof *task);
    task->data = create_data(p);
    task->options = create_options(p);
    return task;
}

static fit_task *create_ridge_task(int64_t row_count, int64_t column_count, int thread_count)
{
    problem p = make_correlated(row_count, column_count, 1);
    p.l1_ratio = 0;
    p.threads = thread_count;
    return create_task(p);
}

static bool run_fit(fit_task *task)
{
    penreg_path *path = NULL;
    const penreg_status status = penreg_fit(task->data, task->options, &path);
    penreg_path_free(path);
    return status == PENREG_OK;
}

static void *fit_until_stopped(void *argument)
{
    fit_task *task = argument;
    for (; !task->should_stop; task->fit_count++)
        if (!run_fit(task)) task->has_failed = true;
    return NULL;
}

static bool succeeds_in_child(bool (*run)(fit_task *), fit_task *task)
{
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        alarm(TIMEOUT_SECONDS);
        _exit(run(task) ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

/* ---- Fork and exit --------------------------------------------------------------------------- */

static bool fit_and_check_blas_threads(fit_task *task)
{
    const int expected = openblas_get_parallel() == OPENBLAS_SEQUENTIAL ? 1 : 2;
    return openblas_get_num_threads() == expected && (!IS_MALLOC_FORK_SAFE || run_fit(task));
}

static void assert_forks_succeed_during(fit_task *task, int fork_count)
{
    fit_task *child_task = create_ridge_task(60, 20, 1);
    pthread_t threads[2];
    openblas_set_num_threads(2);
    alarm(TIMEOUT_SECONDS);
    for (int k = 0; k < COUNT(threads); k++)
        assert_int_equal(pthread_create(&threads[k], NULL, fit_until_stopped, task), 0);
    int failure_count = 0;
    for (int k = 0; k < fork_count || task->fit_count == 0; k++) {
        usleep(1000);
        failure_count += !succeeds_in_child(fit_and_check_blas_threads, child_task);
    }
    task->should_stop = true;
    for (int k = 0; k < COUNT(threads); k++)
        pthread_join(threads[k], NULL);
    alarm(0);
    assert_int_equal(failure_count, 0);
    assert_false(task->has_failed);
}

TEST(parent_and_child_fit_after_fork_during_large_factorizations)
{
    assert_forks_succeed_during(create_ridge_task(800, 720, 2), 20);
}

/* Short routines hold OpenBLAS's memory lock for the largest fraction of the time. */
TEST(parent_and_child_fit_after_fork_during_short_routines)
{
    assert_forks_succeed_during(create_ridge_task(60, 40, 1), 200);
}

static ssize_t write_after_delay(void *cookie, const char *buffer, size_t size)
{
    (void)cookie, (void)buffer;
    usleep(50000);
    return (ssize_t)size;
}

/* exit() flushes streams last, so a slow one lets the fit continue after OpenBLAS's destructor. */
static bool exit_during_fit(fit_task *task)
{
    pthread_t thread;
    FILE *stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_after_delay});
    if (!stream || fputc('x', stream) == EOF) return false;
    if (pthread_create(&thread, NULL, fit_until_stopped, task)) return false;
    while (task->fit_count == 0)
        usleep(100);
    usleep(getpid() % 16 * 500); /* A different phase of the fit in each child. */
    exit(EXIT_SUCCESS);
}

TEST(exit_succeeds_while_another_thread_fits)
{
    fit_task *task = create_ridge_task(3000, 200, 2);
    for (int k = 0; k < 16; k++)
        assert_true(succeeds_in_child(exit_during_fit, task));
}

/* Level-1 calls take no slot of the gate, and are protected separately. */
TEST(exit_succeeds_during_coordinate_descent)
{
    problem p = make_correlated(200, 200, 1);
    p.solver = PENREG_SOLVER_DESCENT;
    p.grid_size = 3;
    p.grid_ratio = 0.01;
    fit_task *task = create_task(p);
    for (int k = 0; k < 8; k++)
        assert_true(succeeds_in_child(exit_during_fit, task));
}

/* ---- OpenBLAS's threads ---------------------------------------------------------------------- */

static int count_threads(void)
{
    DIR *directory = opendir("/proc/self/task");
    if (!directory) abort();
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(directory));)
        count += entry->d_name[0] != '.';
    closedir(directory);
    return count;
}

/* A child starts with no thread pool, and a pool that OpenBLAS starts outlives the fit. A joined
 * worker may stay listed for a moment, so this waits; alarm() ends the wait on failure. */
static bool fit_and_wait_for_thread_exit(fit_task *task)
{
    const int initial_count = count_threads();
    const bool is_fitted = run_fit(task);
    while (count_threads() > initial_count)
        usleep(1000);
    return is_fitted;
}

/* GNU OpenMP hangs in a child's parallel region if the parent has run one. */
static void run_threaded_product(void)
{
    enum { ORDER = 400 };
    const vector a = make_zeros((int64_t)ORDER * ORDER);
    openblas_set_num_threads(2);
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, ORDER, ORDER, ORDER, 1, a.data, ORDER,
                a.data, ORDER, 0, make_zeros(a.length).data, ORDER);
}

TEST(fit_in_a_child_starts_no_openblas_threads)
{
    run_threaded_product();
    for (int thread_count = 1; thread_count <= 2; thread_count++)
        assert_true(succeeds_in_child(fit_and_wait_for_thread_exit,
                                      create_ridge_task(800, 720, thread_count)));
}

static int cancel_unless_openmp_count_is(double fraction, void *expected)
{
    (void)fraction;
    return omp_get_max_threads() != *(int *)expected;
}

TEST(fit_preserves_the_callers_openmp_thread_count)
{
    if (openblas_get_parallel() != OPENBLAS_OPENMP) skip();
    problem p = make_correlated(600, 300, 1);
    p.l1_ratio = 0;
    penreg_options *options = create_options(p);
    openblas_set_num_threads(2);
    for (int expected = 1; expected <= 5; expected += 2) {
        penreg_path *path = NULL;
        omp_set_num_threads(expected);
        assert_ok(penreg_options_set_progress(options, cancel_unless_openmp_count_is, &expected));
        assert_ok(penreg_fit(create_data(p), options, &path));
        scope_path(path);
        assert_int_equal(omp_get_max_threads(), expected);
    }
}

/* ---- Stack ----------------------------------------------------------------------------------- */

enum { DOCUMENTED_STACK_BYTES = 128 << 10, TEST_STACK_BYTES = 4 << 20, STACK_FILL = 0xA5 };

typedef struct stack_probe {
    const penreg_data *data;
    const penreg_folds *folds;
    const penreg_options *options;
    penreg_status status;
    const unsigned char *stack;
    int64_t used_bytes;
} stack_probe;

/* The stack grows downward, so its first modified byte marks the greatest depth. */
__attribute__((no_sanitize("address", "thread"))) static void *run_stack_probe(void *argument)
{
    stack_probe *probe = argument;
    penreg_cv *cv = NULL;
    probe->status = penreg_cross_validate(probe->data, probe->folds, probe->options, &cv);
    penreg_cv_free(cv);
    const unsigned char *deepest = probe->stack;
    while (*deepest == STACK_FILL)
        deepest++;
    probe->used_bytes = (const unsigned char *)__builtin_frame_address(0) - deepest;
    return NULL;
}

static int64_t measure_stack_bytes(problem p, const penreg_folds *folds)
{
    unsigned char *stack =
        mmap(NULL, TEST_STACK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(stack, MAP_FAILED);
    memset(stack, STACK_FILL, TEST_STACK_BYTES);
    stack_probe probe = {create_data(p), folds, create_options(p), .stack = stack};
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    assert_int_equal(pthread_attr_setstack(&attributes, stack, TEST_STACK_BYTES), 0);
    assert_int_equal(pthread_create(&thread, &attributes, run_stack_probe, &probe), 0);
    pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    munmap(stack, TEST_STACK_BYTES);
    assert_true(probe.status >= PENREG_OK);
    return probe.used_bytes;
}

TEST_EACH(PENALTY | FAMILY | SHAPE, call_fits_the_documented_stack_size)
{
    problem p = add_weights_and_offset(current_variant.is_wide ? make_integer(130, 300, 0.5, 1)
                                                               : make_integer(600, 130, 0.5, 1));
    p.threads = 2;
    p.grid_size = 4;
    const penreg_folds *folds = create_shuffled_folds(2, 0);
    int64_t bytes[5] = {measure_stack_bytes(p, folds),
                        measure_stack_bytes(add_constraints(p), folds),
                        measure_stack_bytes(convert_storage(p, NONCANONICAL_CSR), folds)};
    if (p.family == PENREG_GAUSSIAN && p.l1_ratio == 0) {
        bytes[3] = measure_stack_bytes(p, create_leave_one_out_folds());
        p.lambdas = VECTOR(1, 0);
        bytes[4] = measure_stack_bytes(add_column(p, get_column(p, 0)), folds);
    }
    int64_t max_bytes = 0;
    for (int k = 0; k < COUNT(bytes); k++)
        max_bytes = bytes[k] > max_bytes ? bytes[k] : max_bytes;
    print_message("stack bytes: %lld\n", (long long)max_bytes);
    assert_in_range(max_bytes, 1, DOCUMENTED_STACK_BYTES);
}
