/* Calls under RLIMIT_AS and RLIMIT_DATA. Each limit is tried in a new process, because OpenBLAS
 * keeps the buffers that it has mapped. */
#include "support/suite.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 60, CALLER_COUNT = 3, EXIT_NO_MEMORY = 42, MAX_HEADROOM_MIB = 1400 };

/* Holds "RESOURCE HEADROOM_MIB" in a child. */
static const char LIMIT_VARIABLE[] = "PENREG_TEST_LIMIT";

typedef struct caller {
    const penreg_data *data;
    const penreg_folds *folds;
    const penreg_options *options;
    pthread_barrier_t *barrier;
    penreg_status status;
    double mean_errors[2];
} caller;

static void *run_caller(void *argument)
{
    caller *c = argument;
    penreg_cv *cv = NULL;
    pthread_barrier_wait(c->barrier);
    pthread_barrier_wait(c->barrier);
    c->status = penreg_cross_validate(c->data, c->folds, c->options, &cv);
    if (cv) penreg_cv_get(cv, PENREG_CV_MEAN, 0, c->mean_errors, 2);
    penreg_cv_free(cv);
    return NULL;
}

static rlim_t read_used_bytes(int resource)
{
    const char *key = resource == RLIMIT_AS ? "VmSize:" : "VmData:";
    char line[256] = "";
    FILE *file = fopen("/proc/self/status", "r");
    assert_non_null(file);
    while (strncmp(line, key, strlen(key)) != 0)
        assert_non_null(fgets(line, sizeof line, file));
    fclose(file);
    return 1024 * strtoull(line + strlen(key), NULL, 10);
}

/* The limit is set once the callers' threads exist, and restored after they end. */
static void run_callers_under_limit(caller *callers, int count, int resource, rlim_t headroom)
{
    pthread_t threads[CALLER_COUNT];
    pthread_barrier_t barrier;
    struct rlimit original;
    pthread_barrier_init(&barrier, NULL, count + 1);
    for (int k = 0; k < count; k++) {
        callers[k].barrier = &barrier;
        assert_int_equal(pthread_create(&threads[k], NULL, run_caller, &callers[k]), 0);
    }
    pthread_barrier_wait(&barrier);
    assert_int_equal(getrlimit(resource, &original), 0);
    const struct rlimit limit = {read_used_bytes(resource) + headroom, original.rlim_max};
    assert_int_equal(setrlimit(resource, &limit), 0);
    pthread_barrier_wait(&barrier);
    for (int k = 0; k < count; k++)
        pthread_join(threads[k], NULL);
    assert_int_equal(setrlimit(resource, &original), 0);
}

/* Exits with EXIT_NO_MEMORY if a call was rejected. A call that succeeds must be correct. */
static void run_child(char *setting, double l1_ratio, int caller_count)
{
    const int resource = (int)strtol(setting, &setting, 10);
    const rlim_t headroom = strtoull(setting, NULL, 10) << 20;
    problem p = make_correlated(1500, 150, 1);
    p.l1_ratio = l1_ratio;
    p.lambdas = VECTOR(40, 8);
    p.tol = 1e-12;
    p.threads = 4;
    caller callers[CALLER_COUNT];
    for (int k = 0; k < caller_count; k++)
        callers[k] =
            (caller){.data = create_data(p), create_shuffled_folds(4, 0), create_options(p)};
    run_callers_under_limit(callers, caller_count, resource, headroom);
    const vector expected = get_mean_errors(cross_validate(p, create_shuffled_folds(4, 0)));
    bool is_rejected = false;
    for (int k = 0; k < caller_count; k++) {
        is_rejected |= callers[k].status == PENREG_ERR_NO_MEMORY;
        if (callers[k].status == PENREG_ERR_NO_MEMORY) continue;
        assert_int_equal(callers[k].status, PENREG_OK);
        assert_close(((vector){callers[k].mean_errors, 2}), expected, 1e-5);
    }
    _exit(is_rejected ? EXIT_NO_MEMORY : EXIT_SUCCESS);
}

/* Runs the test `name` in a new process, and returns its exit code. OpenBLAS gets no thread pool
 * there: its threads map buffers as they start, which would race with setrlimit(). */
static int spawn_child(const char *name, int resource, int headroom_mib)
{
    char setting[40];
    snprintf(setting, sizeof setting, "%d %d", resource, headroom_mib);
    const pid_t child = fork();
    if (child == 0) {
        setenv(LIMIT_VARIABLE, setting, 1);
        setenv("OPENBLAS_NUM_THREADS", "1", 1);
        close(STDOUT_FILENO);
        alarm(TIMEOUT_SECONDS);
        execl("/proc/self/exe", "test_address_limit", name, (char *)NULL);
        _exit(EXIT_FAILURE);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    const int code = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    if (code != EXIT_SUCCESS && code != EXIT_NO_MEMORY)
        fail_msg("wait status %d with headroom_mib = %d", status, headroom_mib);
    return code;
}

static void sweep_limits(const char *name, int resource, double l1_ratio, int caller_count)
{
    char *setting = getenv(LIMIT_VARIABLE);
    if (setting) run_child(setting, l1_ratio, caller_count);
    assert_int_equal(spawn_child(name, resource, 1), EXIT_NO_MEMORY);
    for (int mib = 2; mib < MAX_HEADROOM_MIB; mib += mib < 160 ? 1 + mib / 8 : 61)
        spawn_child(name, resource, mib);
    assert_int_equal(spawn_child(name, resource, MAX_HEADROOM_MIB), EXIT_SUCCESS);
}

/* The second call starts within the clock tick of the first, whose measurement found no limit. */
TEST(limit_set_between_two_calls_is_detected)
{
    if (!getenv(LIMIT_VARIABLE)) {
        for (int k = 0; k < 5; k++)
            assert_int_equal(spawn_child(__func__, RLIMIT_AS, 16), EXIT_NO_MEMORY);
        return;
    }
    problem p = make_correlated(300, 100, 1);
    p.l1_ratio = 0;
    const penreg_data *data = create_data(p);
    const penreg_options *options = create_options(p);
    penreg_data *invalid_data = NULL;
    penreg_path *path = NULL;
    const rlim_t bytes = read_used_bytes(RLIMIT_AS) + (16 << 20);
    assert_ok(penreg_data_dense(p.x.data, PENREG_DOUBLE, PENREG_COL_MAJOR, 3, 1, 0, &invalid_data));
    assert_ok(penreg_data_set_response(invalid_data, VECTOR(1, NAN, 3).data, 3, 1));
    assert_int_equal(penreg_fit(invalid_data, options, &path), PENREG_ERR_DATA); /* No BLAS call. */
    assert_int_equal(setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}), 0);
    assert_status(penreg_fit(data, options, &path), PENREG_ERR_NO_MEMORY, "RLIMIT_AS");
    _exit(EXIT_NO_MEMORY);
}

TEST(lasso_succeeds_or_returns_no_memory_under_rlimit_as)
{
    sweep_limits(__func__, RLIMIT_AS, 1, 1);
}

TEST(concurrent_ridge_succeeds_or_returns_no_memory_under_rlimit_as)
{
    sweep_limits(__func__, RLIMIT_AS, 0, CALLER_COUNT);
}

TEST(ridge_succeeds_or_returns_no_memory_under_rlimit_data)
{
    sweep_limits(__func__, RLIMIT_DATA, 0, 1);
}
