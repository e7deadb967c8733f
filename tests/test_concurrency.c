/* Concurrent calls, fork, progress callbacks and the process's BLAS thread count. */
#include "support/suite.h"

#include <cblas.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CALLER_COUNT = 16, REPEAT_COUNT = 2 };

/* Allow a child process to start threads under ThreadSanitizer. */
__attribute__((visibility("default"))) const char *__tsan_default_options(void)
{
    return "die_after_fork=0";
}

typedef struct task {
    const penreg_data *data;
    const penreg_folds *folds;
    const penreg_options *options;
    vector expected;
} task;

/* Large enough that each call starts threads of its own. */
static task create_shared_task(void)
{
    problem p =
        current_variant.is_wide ? make_integer(60, 700, 0.8, 1) : make_integer(1500, 30, 0.8, 1);
    p.lambdas = VECTOR(40, 8);
    p.tol = 1e-12;
    p.threads = 1;
    const vector expected = get_mean_errors(cross_validate(p, create_shuffled_folds(4, 0)));
    p.threads = 4;
    return (task){create_data(p), create_shuffled_folds(4, 0), create_options(p), expected};
}

/* CMocka's assertions are not thread-safe, so this returns the result. */
static bool run_and_verify(const task *t)
{
    double actual[2];
    penreg_cv *cv = NULL;
    const bool is_ok = penreg_cross_validate(t->data, t->folds, t->options, &cv) == PENREG_OK &&
                       penreg_cv_get(cv, PENREG_CV_MEAN, 0, actual, 2) == PENREG_OK;
    penreg_cv_free(cv);
    return is_ok && is_close((vector){actual, 2}, t->expected, 1e-5);
}

/* The error message must be thread-local. */
static void *run_caller(void *argument)
{
    static atomic_int last_count = -1000;
    const int count = --last_count;
    char expected_text[20];
    penreg_folds *folds = NULL;
    (void)snprintf(expected_text, sizeof expected_text, "%d", count);
    for (int round = 0; round < REPEAT_COUNT; round++) {
        penreg_folds_shuffled(count, 0, &folds);
        if (!run_and_verify(argument) || !strstr(penreg_last_error(), expected_text)) return NULL;
    }
    return argument;
}

static void start_callers(pthread_t *callers, int count, task *t)
{
    for (int k = 0; k < count; k++)
        assert_int_equal(pthread_create(&callers[k], NULL, run_caller, t), 0);
}

static int count_successful_callers(const pthread_t *callers, int count)
{
    int success_count = 0;
    for (int k = 0; k < count; k++) {
        void *result = NULL;
        success_count += pthread_join(callers[k], &result) == 0 && result;
    }
    return success_count;
}

static int set_blas_threads(int count)
{
    openblas_set_num_threads(count);
    return openblas_get_num_threads(); /* 1 in the serial build */
}

TEST_EACH(PENALTY | SHAPE, concurrent_calls_can_share_input_handles)
{
    task t = create_shared_task();
    pthread_t callers[CALLER_COUNT];
    const int blas_threads = set_blas_threads(2);
    start_callers(callers, CALLER_COUNT, &t);
    assert_int_equal(count_successful_callers(callers, CALLER_COUNT), CALLER_COUNT);
    assert_int_equal(openblas_get_num_threads(), blas_threads);
}

static int cancel_always(double fraction, void *user)
{
    (void)fraction;
    (void)user;
    return 1;
}

TEST_EACH(PENALTY, blas_thread_count_is_restored_after_success_and_failure)
{
    const problem p = make_correlated(300, 200, 1);
    penreg_options *canceling_options = create_options(p);
    penreg_path *path = NULL;
    assert_ok(penreg_options_set_progress(canceling_options, cancel_always, NULL));
    for (int count = 3; count >= 1; count--) {
        const int blas_threads = set_blas_threads(count);
        fit_path(p);
        assert_int_equal(openblas_get_num_threads(), blas_threads);
        assert_status(penreg_fit(create_data(p), canceling_options, &path), PENREG_ERR_CANCELLED,
                      "");
        assert_int_equal(openblas_get_num_threads(), blas_threads);
    }
}

static bool succeeds_in_child(const task *t)
{
    const pid_t child = fork();
    if (child == 0) {
        alarm(120);
        _exit(run_and_verify(t) ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = -1;
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

TEST_EACH(PENALTY | SHAPE, child_can_fit_after_fork)
{
    const task t = create_shared_task();
    set_blas_threads(2);
    assert_true(run_and_verify(&t));
    assert_true(succeeds_in_child(&t));
    assert_true(run_and_verify(&t));
}

typedef struct progress_log {
    pthread_t caller;
    int count;
    double last;
    bool is_out_of_order;
} progress_log;

static int record_progress(double fraction, void *user)
{
    progress_log *history = user;
    history->is_out_of_order |= !pthread_equal(pthread_self(), history->caller) ||
                                !(fraction >= history->last && fraction <= 1);
    history->last = fraction;
    history->count++;
    return 0;
}

TEST_EACH(PENALTY | SHAPE, progress_is_monotonic_and_reported_on_the_calling_thread)
{
    problem p =
        current_variant.is_wide ? make_correlated(100, 2000, 1) : make_correlated(5000, 80, 1);
    p.threads = 3;
    penreg_options *options = create_options(p);
    progress_log history = {.caller = pthread_self()};
    penreg_cv *cv = NULL;
    assert_ok(penreg_options_set_progress(options, record_progress, &history));
    assert_ok(penreg_cross_validate(create_data(p), NULL, options, &cv));
    scope_cv(cv);
    assert_false(history.is_out_of_order);
    assert_double_exact(history.last, 1);
    assert_true(history.count > 1);

    history.count = 0;
    assert_ok(penreg_options_set_progress(options, NULL, NULL));
    assert_ok(penreg_cross_validate(create_data(make_orthogonal()), NULL, options, &cv));
    scope_cv(cv);
    assert_int_equal(history.count, 0);
}

static int fit_in_callback(double fraction, void *user)
{
    (void)fraction;
    return !run_and_verify(user);
}

TEST(library_is_reentrant_from_progress_callback)
{
    task t = create_shared_task();
    penreg_options *options = create_default_options();
    penreg_path *path = NULL;
    assert_ok(penreg_options_set_progress(options, fit_in_callback, &t));
    assert_ok(penreg_fit(create_data(make_orthogonal()), options, &path));
    assert_true(is_path_optimal(make_orthogonal(), scope_path(path), 0));
}
