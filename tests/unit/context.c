#include "context.h"

static pr_call_state *active_call;

static void destroy_arena(void *arena)
{
    pr_arena_destroy(arena);
}

pr_arena *create_arena(void)
{
    return register_cleanup(alloc_scoped(1, sizeof(pr_arena)), destroy_arena);
}

static void end_call(void *call)
{
    if (!call || call != active_call) return;
    (void)pr_end_call(call, PENREG_OK);
    active_call = NULL;
}

const pr_exec_context *create_exec_context(int thread_count, int kernel_level)
{
    end_call(active_call);
    active_call = register_cleanup(alloc_scoped(1, sizeof *active_call), end_call);
    return pr_begin_call(active_call,
                         &(pr_resources){.thread_count = thread_count, .kernels = kernel_level});
}

pr_index_list to_index_list(indices list)
{
    pr_index_list result = {alloc_scoped(list.length, sizeof(int32_t)), 0};
    for (int64_t k = 0; k < list.length; k++)
        pr_append(&result, list.data[k]);
    return result;
}
