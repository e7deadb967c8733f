/* Test-scoped arenas and execution contexts, for calling internal functions. */
#ifndef TESTS_UNIT_CONTEXT_H
#define TESTS_UNIT_CONTEXT_H

#include "../support/suite.h"

#include "base/exec_context.h"

/** The values of PENREG_OPT_KERNELS. A level that the CPU lacks selects the next lower one. */
enum { BEST_KERNELS = 0, MIN_KERNEL_LEVEL = 1, MAX_KERNEL_LEVEL = 3 };

pr_arena *create_arena(void);

/** Begins a call, and ends the previous one if there is one. */
const pr_exec_context *create_exec_context(int thread_count, int kernel_level);

pr_index_list to_index_list(indices list);

#endif
