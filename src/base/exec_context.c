#include "base/exec_context.h"

#include <assert.h>

#include "base/blas.h"
#include "base/tuning.h"

/* Creating a thread costs far more than dispatching a task to a running one. */
static const double MIN_COST_PER_NEW_THREAD = 1e6;
static const double MIN_COST_PER_RUNNING_THREAD = 5e4;
static const double MIN_CUMULATIVE_COST_TO_SPAWN = 1e7; /* Summed over small loops. */

/* The callback runs after each PROGRESS_STEP of the call, within these bounds on the cost between
 * two reports. */
static const double PROGRESS_STEP = 0.01;
static const double MIN_COST_PER_REPORT = 1e6;
static const double MAX_COST_PER_REPORT = 3e8;

static const double PROGRESS_SCALE = 0x1p50; /* Progress is summed in fixed point. */

const pr_exec_context *pr_begin_call(pr_call_state *call, const pr_resources *resources)
{
    const int thread_count =
        resources->thread_count ? resources->thread_count : pr_get_default_thread_count();
    const int max_threads = (int)pr_min(pr_blas_enter(), PR_MAX_THREADS);
    *call = (pr_call_state){.resources = *resources};
    call->exec = (pr_exec_context){.call = call,
                                   .kernels = pr_select_kernels(resources->kernels),
                                   .thread_count = (int)pr_min(thread_count, max_threads),
                                   .on_caller = true,
                                   .progress_weight = 1};
    return &call->exec;
}

static double get_completed_fraction(const pr_call_state *call)
{
    return pr_min_double((double)call->progress / PROGRESS_SCALE, 1);
}

/* Transfers the failure of a matrix product from this thread to the call. */
static void collect_blas_failure(pr_call_state *call)
{
    if (pr_blas_take_failure()) call->has_blas_failed = true;
}

/* That failure takes precedence over `status`, which was computed from an invalid product. */
static penreg_status check_blas(pr_call_state *call, penreg_status status)
{
    collect_blas_failure(call);
    return call->has_blas_failed ? pr_blas_report_failure() : status;
}

static void invoke_callback(pr_call_state *call, double completed_fraction)
{
    call->reported_fraction = completed_fraction;
    call->unreported_cost = 0;
    if (call->resources.progress && !call->cancelled &&
        call->resources.progress(completed_fraction, call->resources.user))
        call->cancelled = true;
}

static penreg_status check_cancelled(const pr_call_state *call)
{
    PR_REQUIRE(!call->cancelled, PENREG_ERR_CANCELLED, "cancelled by the progress callback");
    return PENREG_OK;
}

penreg_status pr_end_call(pr_call_state *call, penreg_status status)
{
    pr_thread_pool_join(&call->thread_pool);
    status = check_blas(call, status);
    pr_blas_leave();
    PR_TRY(status);
    invoke_callback(call, 1);
    PR_TRY(check_cancelled(call));
    return status;
}

penreg_status pr_report_progress(const pr_exec_context *exec, double fraction, double cost)
{
    pr_call_state *call = exec->call;
    PR_TRY(check_blas(call, PENREG_OK));
    if (!call->resources.progress) return PENREG_OK;
    if (fraction > 0)
        call->progress += (long long)(fraction * exec->progress_weight * PROGRESS_SCALE);
    if (exec->on_caller) {
        const double completed_fraction = get_completed_fraction(call);
        call->unreported_cost += cost;
        if (call->unreported_cost >= (completed_fraction >= call->reported_fraction + PROGRESS_STEP
                                          ? MIN_COST_PER_REPORT
                                          : MAX_COST_PER_REPORT))
            invoke_callback(call, completed_fraction);
    }
    return check_cancelled(call);
}

int pr_get_thread_count(const pr_exec_context *exec, double cost)
{
    if (exec->thread_count == 1) return 1;
    const pr_call_state *call = exec->call;
    const bool use_running_cost =
        call->thread_pool.is_initialized || call->parallel_cost > MIN_CUMULATIVE_COST_TO_SPAWN;
    const double cost_per_thread =
        use_running_cost ? MIN_COST_PER_RUNNING_THREAD : MIN_COST_PER_NEW_THREAD;
    return (int)pr_clamp(cost / cost_per_thread, 1, exec->thread_count);
}

/* Also records the parallelizable cost. Only a context on the calling thread has more than one
 * thread, so that needs no lock. */
static int plan_thread_count(const pr_exec_context *exec, double cost, bool is_divisible)
{
    assert(exec->on_caller || exec->thread_count == 1);
    if (exec->thread_count > 1 && cost >= 2 * MIN_COST_PER_RUNNING_THREAD)
        exec->call->parallel_cost += cost;
    return is_divisible ? pr_get_thread_count(exec, cost) : 1;
}

/* ---- Tasks ----------------------------------------------------------------------------------- */

typedef struct task_batch {
    pr_exec_context exec;
    pr_task run;
    void *context;
    pthread_mutex_t lock;
    atomic_llong failed_task;
    penreg_status status;
    char message[PR_MESSAGE_SIZE];
} task_batch;

static void run_task(void *context, int64_t task, bool on_caller)
{
    task_batch *batch = context;
    if (task > batch->failed_task) return;
    pr_exec_context exec = batch->exec;
    exec.on_caller = on_caller;
    const penreg_status status = check_blas(exec.call, batch->run(batch->context, task, &exec));
    if (status >= 0) return;
    pthread_mutex_lock(&batch->lock);
    if (task < batch->failed_task) {
        batch->failed_task = task;
        batch->status = status;
        memcpy(batch->message, pr_get_message(), PR_MESSAGE_SIZE);
    }
    pthread_mutex_unlock(&batch->lock);
}

static void report_while_waiting(void *context)
{
    pr_call_state *call = ((task_batch *)context)->exec.call;
    invoke_callback(call, get_completed_fraction(call));
}

penreg_status pr_run_tasks(const pr_exec_context *exec, int64_t task_count, double cost,
                           pr_task run, void *context)
{
    pr_exec_context task_exec = pr_create_subcontext(exec, 1 / (double)pr_max(task_count, 1));
    const int thread_count = plan_thread_count(exec, cost, task_count > 1);
    if (thread_count == 1) {
        for (int64_t task = 0; task < task_count; task++)
            PR_TRY(check_blas(exec->call, run(context, task, &task_exec)));
        return PENREG_OK;
    }
    task_exec.thread_count = 1;
    task_batch batch = {.exec = task_exec,
                        .run = run,
                        .context = context,
                        .lock = PTHREAD_MUTEX_INITIALIZER,
                        .failed_task = task_count};
    pr_thread_pool_run(&exec->call->thread_pool, thread_count,
                       &(pr_task_batch){task_count, run_task, report_while_waiting, &batch});
    pthread_mutex_destroy(&batch.lock);
    PR_REQUIRE(batch.status == PENREG_OK, batch.status, "%s", batch.message);
    return PENREG_OK;
}

/* ---- Ranges ---------------------------------------------------------------------------------- */

enum {
    RANGE_ALIGNMENT = PR_CACHE_LINE_DOUBLES
}; /* Two ranges of doubles never share a cache line. */

typedef struct range_batch {
    pr_call_state *call;
    int64_t count, length;
    pr_range_task run;
    void *context;
} range_batch;

static void run_range(void *context, int64_t task, bool on_caller)
{
    (void)on_caller;
    const range_batch *batch = context;
    const int64_t first = task * batch->length;
    batch->run(batch->context, first, pr_min(first + batch->length, batch->count));
    collect_blas_failure(batch->call);
}

void pr_run_ranges(const pr_exec_context *exec, int64_t count, double cost, pr_range_task run,
                   void *context)
{
    const int thread_count = plan_thread_count(exec, cost, count > RANGE_ALIGNMENT);
    if (thread_count == 1) {
        run(context, 0, count);
        return;
    }
    const int64_t length =
        pr_ceil_div(pr_ceil_div(count, thread_count), RANGE_ALIGNMENT) * RANGE_ALIGNMENT;
    range_batch batch = {exec->call, count, length, run, context};
    pr_thread_pool_run(&exec->call->thread_pool, thread_count,
                       &(pr_task_batch){pr_ceil_div(count, length), run_range, NULL, &batch});
}
