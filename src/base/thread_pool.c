#include "base/thread_pool.h"

#include <assert.h>
#include <sched.h>
#include <time.h>

#include "base/gate.h"
#include "base/host.h"

/* Batches follow each other within microseconds, sooner than a sleeping thread wakes, so both sides
 * spin before they block. An idle worker yields its core while it spins. The caller does not, since
 * on a busy machine it would lose a whole time slice. */
enum {
    WORKER_SPIN_COUNT = 2000,
    CALLER_SPIN_COUNT = 200000,
    WAIT_NANOSECONDS = 50000000,
    NANOSECONDS_PER_SECOND = 1000000000
};

static void broadcast_condition(pr_thread_pool *pool, pthread_cond_t *condition)
{
    pthread_mutex_lock(&pool->lock);
    pthread_cond_broadcast(condition);
    pthread_mutex_unlock(&pool->lock);
}

static void run_tasks(pr_thread_pool *pool, bool on_caller)
{
    long long ticket = pool->claimed;
    while (ticket < pool->issued) {
        if (!atomic_compare_exchange_weak(&pool->claimed, &ticket, ticket + 1)) continue;
        pool->batch->run(pool->batch->context, ticket - pool->first_ticket, on_caller);
        if (++pool->finished == pool->issued && !on_caller)
            broadcast_condition(pool, &pool->has_finished);
        ticket = pool->claimed;
    }
}

static bool should_wake(pr_thread_pool *pool)
{
    return pool->claimed < pool->issued || pool->is_stopping;
}

static bool has_finished(pr_thread_pool *pool)
{
    return pool->finished == pool->issued;
}

static void *run_worker(void *argument)
{
    pr_thread_pool *pool = argument;
    while (!pool->is_stopping) {
        run_tasks(pool, false);
        for (int spin = 0; spin < WORKER_SPIN_COUNT && !should_wake(pool); spin++)
            sched_yield();
        if (should_wake(pool)) continue;
        pthread_mutex_lock(&pool->lock);
        while (!should_wake(pool))
            pthread_cond_wait(&pool->has_tasks, &pool->lock);
        pthread_mutex_unlock(&pool->lock);
    }
    return NULL;
}

static bool spawn_worker(pr_thread_pool *pool)
{
    const bool is_created = pr_gate_begin_allocation(PR_WORKER_STACK_BYTES) &&
                            pr_create_thread(&pool->workers[pool->worker_count], run_worker, pool);
    pr_gate_end_allocation();
    return is_created;
}

static void spawn_workers(pr_thread_pool *pool, int worker_count)
{
    if (!pool->is_initialized) {
        pthread_mutex_init(&pool->lock, NULL);
        pthread_cond_init(&pool->has_tasks, NULL);
        pthread_cond_init(&pool->has_finished, NULL);
        pool->is_initialized = true;
    }
    while (pool->worker_count < worker_count && spawn_worker(pool))
        pool->worker_count++;
}

static void wait_with_timeout(pr_thread_pool *pool)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += (deadline.tv_nsec + WAIT_NANOSECONDS) / NANOSECONDS_PER_SECOND;
    deadline.tv_nsec = (deadline.tv_nsec + WAIT_NANOSECONDS) % NANOSECONDS_PER_SECOND;
    pthread_mutex_lock(&pool->lock);
    if (!has_finished(pool)) pthread_cond_timedwait(&pool->has_finished, &pool->lock, &deadline);
    pthread_mutex_unlock(&pool->lock);
}

void pr_thread_pool_run(pr_thread_pool *pool, int thread_count, const pr_task_batch *batch)
{
    assert(thread_count <= PR_MAX_THREADS);
    assert(has_finished(pool) && !pool->is_stopping && "batches must not nest or follow the join");
    const int worker_count = (int)pr_min(thread_count, batch->task_count) - 1;
    if (pool->worker_count < worker_count) spawn_workers(pool, worker_count);
    pool->batch = batch;
    pool->first_ticket = pool->issued;
    pool->issued += batch->task_count;
    broadcast_condition(pool, &pool->has_tasks);
    run_tasks(pool, true);
    for (int spin = 0; spin < CALLER_SPIN_COUNT; spin++)
        if (has_finished(pool)) return;
    for (wait_with_timeout(pool); !has_finished(pool); wait_with_timeout(pool))
        if (batch->wait) batch->wait(batch->context);
}

void pr_thread_pool_join(pr_thread_pool *pool)
{
    if (!pool->is_initialized) return;
    pool->is_stopping = true;
    broadcast_condition(pool, &pool->has_tasks);
    for (int k = 0; k < pool->worker_count; k++)
        pthread_join(pool->workers[k], NULL);
    pthread_cond_destroy(&pool->has_finished);
    pthread_cond_destroy(&pool->has_tasks);
    pthread_mutex_destroy(&pool->lock);
}

int pr_get_default_thread_count(void)
{
    return (int)pr_min(pr_get_cpu_count(), pr_gate_get_thread_limit());
}
