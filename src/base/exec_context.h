/* The resources of a computation (threads, kernels) and its progress reports. Cost is counted in
 * multiply-adds on data that streams from the cache, never in seconds. */
#ifndef PR_EXEC_CONTEXT_H
#define PR_EXEC_CONTEXT_H

#include "base/kernels.h"
#include "base/status.h"
#include "base/thread_pool.h"

typedef struct pr_resources {
    int thread_count; /* 0 for the default */
    int kernels;      /* 0 for the best */
    penreg_progress progress;
    void *user;
} pr_resources;

typedef struct pr_exec_context {
    struct pr_call_state *call;
    const pr_kernels *kernels;
    int thread_count;
    bool on_caller;
    double progress_weight; /* This context's fraction of the whole call. */
} pr_exec_context;

/* The state that is common to the contexts of one public call. */
typedef struct pr_call_state {
    pr_exec_context exec;
    pr_resources resources;
    pr_thread_pool thread_pool;
    atomic_llong progress;
    atomic_bool cancelled, has_blas_failed;
    double reported_fraction, unreported_cost;
    double parallel_cost; /* Summed over the loops that running threads would have split. */
} pr_call_state;

const pr_exec_context *pr_begin_call(pr_call_state *call, const pr_resources *resources);

/* Makes the last report, which may still cancel. Returns the status of the whole call. */
penreg_status pr_end_call(pr_call_state *call, penreg_status status);

static inline pr_exec_context pr_create_subcontext(const pr_exec_context *exec, double fraction)
{
    pr_exec_context subcontext = *exec;
    subcontext.progress_weight *= fraction;
    return subcontext;
}

/* Record that a further `fraction` of this context is complete. Fails once the call is canceled, or
 * a matrix product has failed. */
penreg_status pr_report_progress(const pr_exec_context *exec, double fraction, double cost);

/* The number of threads that pays off for a computation of this cost. */
int pr_get_thread_count(const pr_exec_context *exec, double cost);

/* Run independent tasks, each in a subcontext of equal progress weight. Concurrent tasks get one
 * thread each. Returns the failure of the task with the lowest index, with its message. */
typedef penreg_status (*pr_task)(void *context, int64_t task, const pr_exec_context *exec);
penreg_status pr_run_tasks(const pr_exec_context *exec, int64_t task_count, double cost,
                           pr_task run, void *context);

/* Run a loop over [0, count) in parallel ranges, for short computations that cannot fail. */
typedef void (*pr_range_task)(void *context, int64_t first, int64_t end);
void pr_run_ranges(const pr_exec_context *exec, int64_t count, double cost, pr_range_task run,
                   void *context);

/* The first index of a chunk, when [0, count) is split evenly into chunk_count chunks. */
static inline int64_t pr_get_chunk_start(int64_t count, int64_t chunk_count, int64_t chunk)
{
    return count * chunk / chunk_count;
}

#endif
