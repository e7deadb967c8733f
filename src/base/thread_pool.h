/* Worker threads that last for one call of the library. */
#ifndef PR_THREAD_POOL_H
#define PR_THREAD_POOL_H

#include <pthread.h>
#include <stdatomic.h>

#include "base/scalar.h"

enum { PR_MAX_THREADS = 64 };

typedef struct pr_task_batch {
    int64_t task_count;
    void (*run)(void *context, int64_t task, bool on_caller);
    void (*wait)(void *context); /* Called periodically while the caller waits for the workers. */
    void *context;
} pr_task_batch;

/* Tasks are claimed by ticket. Tickets are never reset, so a worker that wakes late
 * cannot claim a task of a batch that has ended. A pool is initialized as {0}. */
typedef struct pr_thread_pool {
    atomic_llong issued, claimed, finished;
    atomic_bool is_stopping;
    const pr_task_batch *batch;
    int64_t first_ticket;
    bool is_initialized;
    pthread_mutex_t lock;
    pthread_cond_t has_tasks, has_finished;
    int worker_count;
    pthread_t workers[PR_MAX_THREADS];
} pr_thread_pool;

/* Run a batch on the caller and on up to thread_count - 1 workers: fewer if they cannot be created.
 */
void pr_thread_pool_run(pr_thread_pool *pool, int thread_count, const pr_task_batch *batch);

void pr_thread_pool_join(pr_thread_pool *pool);

/* The available CPUs, capped by the program's thread limit for OpenBLAS. */
int pr_get_default_thread_count(void);

#endif
