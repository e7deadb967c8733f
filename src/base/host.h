/* The operating system: processors, memory, address space, thread creation and fork handlers. */
#ifndef PR_HOST_H
#define PR_HOST_H

#include <pthread.h>

#include "base/scalar.h"

/* Fixed, so that a small RLIMIT_STACK cannot overflow a worker's stack. It is glibc's usual
 * default, which leaves capacity for the program's thread-local storage. */
enum { PR_WORKER_STACK_BYTES = 8 << 20 };

/* The CPUs in the affinity mask, capped by the cgroup's CPU quota and by OMP_NUM_THREADS. */
int pr_get_cpu_count(void);

/* Physical memory in bytes, capped by the cgroup's memory limit. */
double pr_get_memory_limit(void);

/* Whether RLIMIT_AS or RLIMIT_DATA is finite. Reads no file. */
bool pr_has_address_limit(void);

/* The bytes that can still be mapped under RLIMIT_AS and RLIMIT_DATA. */
double pr_measure_address_headroom(void);

/* A monotonic time in nanoseconds, which advances every few milliseconds. Makes no system call. */
int64_t pr_get_clock_tick(void);

/* The stack size in bytes of a thread that is created with default attributes. */
double pr_get_default_stack_size(void);

/* The thread blocks all signals, so that the program's handlers run on its own threads. */
bool pr_create_thread(pthread_t *thread, void *(*run)(void *), void *argument);

void pr_register_fork_handlers(void (*prepare)(void), void (*parent)(void), void (*child)(void));

#endif
