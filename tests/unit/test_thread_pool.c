/* The thread pool, and the task and range loops that run on it. */
#include "context.h"

#include <unistd.h>

enum { THREAD_COUNT = 4, MAX_TASKS = 1000, TIMEOUT_SECONDS = 60, POLL_MICROSECONDS = 100 };

/* Large enough that a loop uses every thread. */
static const double PARALLEL_COST = 1e12;

typedef struct task_log {
    pthread_t caller;
    atomic_int run_counts[MAX_TASKS];
    atomic_int started_count, wait_count, wrong_flag_count;
} task_log;

/* A deadlock ends the program with SIGALRM. */
static task_log *create_log(void)
{
    task_log *history = alloc_scoped(1, sizeof *history);
    history->caller = pthread_self();
    alarm(TIMEOUT_SECONDS);
    return history;
}

static void wait_until_at_least(const atomic_int *counter, int minimum)
{
    while (*counter < minimum)
        usleep(POLL_MICROSECONDS);
}

/* Also resets the counts. */
static void assert_each_ran_once(task_log *history, int64_t task_count)
{
    for (int64_t task = 0; task < MAX_TASKS; task++)
        assert_int_equal(atomic_exchange(&history->run_counts[task], 0), task < task_count);
    assert_int_equal(history->wrong_flag_count, 0);
    history->started_count = 0;
}

static void join_pool(void *pool)
{
    pr_thread_pool_join(pool);
}

static pr_thread_pool *create_pool(void)
{
    create_exec_context(THREAD_COUNT, BEST_KERNELS); /* Workers are spawned only during a call. */
    return register_cleanup(alloc_scoped(1, sizeof(pr_thread_pool)), join_pool);
}

static void record_task(void *context, int64_t task, bool on_caller)
{
    task_log *history = context;
    history->wrong_flag_count += on_caller != !!pthread_equal(pthread_self(), history->caller);
    history->run_counts[task]++;
}

TEST(every_task_runs_exactly_once_in_repeated_batches)
{
    task_log *history = create_log();
    pr_thread_pool *pool = create_pool();
    generator g = {1};
    for (int batch = 0; batch < 2000; batch++) {
        const int64_t task_count = 2 + draw_index(&g, batch % 10 ? 8 : MAX_TASKS - 1);
        const int thread_count = 2 + (int)draw_index(&g, THREAD_COUNT - 1);
        pr_thread_pool_run(pool, thread_count,
                           &(pr_task_batch){task_count, record_task, NULL, history});
        assert_each_ran_once(history, task_count);
    }
}

static void record_after_barrier(void *context, int64_t task, bool on_caller)
{
    task_log *history = context;
    history->started_count++;
    wait_until_at_least(&history->started_count, THREAD_COUNT);
    record_task(context, task, on_caller);
}

TEST(idle_workers_wake_and_run_concurrently)
{
    task_log *history = create_log();
    pr_thread_pool *pool = create_pool();
    for (int batch = 0; batch < 3; batch++) {
        pr_thread_pool_run(pool, THREAD_COUNT,
                           &(pr_task_batch){THREAD_COUNT, record_after_barrier, NULL, history});
        assert_each_ran_once(history, THREAD_COUNT);
        usleep(200000); /* The workers stop spinning and block on the condition variable. */
    }
}

static void record_wait(void *context)
{
    ((task_log *)context)->wait_count++;
}

static void block_workers_until_caller_waits(void *context, int64_t task, bool on_caller)
{
    task_log *history = context;
    history->started_count++;
    wait_until_at_least(&history->started_count, THREAD_COUNT);
    if (!on_caller) wait_until_at_least(&history->wait_count, 2);
    record_task(context, task, on_caller);
}

TEST(caller_runs_the_wait_callback_until_workers_finish)
{
    task_log *history = create_log();
    const pr_task_batch batch = {THREAD_COUNT, block_workers_until_caller_waits, record_wait,
                                 history};
    pr_thread_pool_run(create_pool(), THREAD_COUNT, &batch);
    assert_each_ran_once(history, THREAD_COUNT);
}

static penreg_status record_and_succeed(void *context, int64_t task, const pr_exec_context *exec)
{
    record_task(context, task, exec->on_caller);
    return PENREG_OK;
}

static void record_range(void *context, int64_t first, int64_t end)
{
    for (int64_t i = first; i < end; i++)
        ((task_log *)context)->run_counts[i]++;
}

TEST(task_and_range_loops_cover_each_index_once)
{
    task_log *history = create_log();
    for (int thread_count = 1; thread_count <= THREAD_COUNT; thread_count++) {
        const pr_exec_context *exec = create_exec_context(thread_count, BEST_KERNELS);
        for (int64_t count = 0; count < MAX_TASKS; count += 1 + count / 40) {
            assert_ok(pr_run_tasks(exec, count, PARALLEL_COST, record_and_succeed, history));
            assert_each_ran_once(history, count);
            pr_run_ranges(exec, count, PARALLEL_COST, record_range, history);
            assert_each_ran_once(history, count);
        }
    }
}

typedef struct failure_schedule {
    int first_task; /* Tasks 1 to 3 all fail, cyclically from this one. */
    atomic_int started_count, failed_count;
} failure_schedule;

static penreg_status fail_on_schedule(void *context, int64_t task, const pr_exec_context *exec)
{
    (void)exec;
    failure_schedule *schedule = context;
    if (task == 0) return PENREG_OK;
    schedule->started_count++;
    wait_until_at_least(&schedule->started_count, 3);
    wait_until_at_least(&schedule->failed_count, ((int)task + 3 - schedule->first_task) % 3);
    usleep(10000); /* The previous task's failure is recorded meanwhile. */
    schedule->failed_count++;
    return PR_FAIL(task == 1 ? PENREG_ERR_DATA : PENREG_ERR_NUMERICAL, "task %d failed", (int)task);
}

TEST(error_of_the_lowest_task_is_returned_in_any_order_of_failure)
{
    task_log *history = create_log();
    const pr_exec_context *exec = create_exec_context(THREAD_COUNT, BEST_KERNELS);
    for (int first_task = 1; first_task <= 3; first_task++) {
        failure_schedule schedule = {.first_task = first_task};
        pr_set_message("previous message");
        assert_status(pr_run_tasks(exec, 4, PARALLEL_COST, fail_on_schedule, &schedule),
                      PENREG_ERR_DATA, "task 1 failed");
    }
    assert_ok(pr_run_tasks(exec, MAX_TASKS, PARALLEL_COST, record_and_succeed, history));
    assert_each_ran_once(history, MAX_TASKS);
}
