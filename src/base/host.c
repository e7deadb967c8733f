#include "base/host.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "base/cgroup.h"

static const int64_t NANOSECONDS_PER_SECOND = 1000000000;

int64_t pr_get_clock_tick(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return now.tv_sec * NANOSECONDS_PER_SECOND + now.tv_nsec;
}

/* Reading the cgroup's files takes longer than a small fit, and its limits can change while the
 * process runs, so they are cached until the clock's second changes. */
static pr_cgroup_limits get_cgroup_limits(void)
{
    static _Atomic double cpu_quota;
    static _Atomic double memory_bytes;
    static atomic_llong cached_second = -1;
    const int64_t second = pr_get_clock_tick() / NANOSECONDS_PER_SECOND;
    if (cached_second != second) {
        const pr_cgroup_limits limits = pr_read_cgroup_limits("");
        cpu_quota = limits.cpu_quota;
        memory_bytes = limits.memory_bytes;
        cached_second = second;
    }
    return (pr_cgroup_limits){cpu_quota, memory_bytes};
}

int pr_get_cpu_count(void)
{
    cpu_set_t mask;
    const int cpu_count = sched_getaffinity(0, sizeof mask, &mask) ? INT_MAX : CPU_COUNT(&mask);
    const char *setting = getenv("OMP_NUM_THREADS"); /* NOLINT(concurrency-mt-unsafe): only read */
    const long requested = setting ? strtol(setting, NULL, 10) : 0;
    const int64_t max_count = requested > 0 ? pr_min(cpu_count, requested) : cpu_count;
    return (int)pr_min_double(ceil(get_cgroup_limits().cpu_quota), (double)max_count);
}

double pr_get_memory_limit(void)
{
    const double physical_bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    return pr_min_double(physical_bytes, get_cgroup_limits().memory_bytes);
}

static double get_resource_limit(int resource)
{
    struct rlimit limit;
    if (getrlimit(resource, &limit) || limit.rlim_cur == RLIM_INFINITY) return INFINITY;
    return (double)limit.rlim_cur;
}

bool pr_has_address_limit(void)
{
    return isfinite(get_resource_limit(RLIMIT_AS)) || isfinite(get_resource_limit(RLIMIT_DATA));
}

/* Uses read(), because stdio allocates and the address space may be exhausted. */
double pr_measure_address_headroom(void)
{
    enum { TOTAL_FIELD = 0, DATA_FIELD = 5, FIELD_COUNT };
    char text[160] = "";
    const int file = open("/proc/self/statm", O_RDONLY | O_CLOEXEC);
    if (file >= 0) {
        if (read(file, text, sizeof text - 1) < 0) text[0] = '\0';
        close(file);
    }
    double bytes[FIELD_COUNT];
    char *cursor = text;
    for (int field = 0; field < FIELD_COUNT; field++)
        bytes[field] = (double)strtoll(cursor, &cursor, 10) * (double)sysconf(_SC_PAGESIZE);
    return pr_min_double(get_resource_limit(RLIMIT_AS) - bytes[TOTAL_FIELD],
                         get_resource_limit(RLIMIT_DATA) - bytes[DATA_FIELD]);
}

double pr_get_default_stack_size(void)
{
    pthread_attr_t attributes;
    size_t bytes = 0;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &bytes);
    pthread_attr_destroy(&attributes);
    return (double)bytes;
}

bool pr_create_thread(pthread_t *thread, void *(*run)(void *), void *argument)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PR_WORKER_STACK_BYTES);
    sigset_t all_signals;
    sigset_t previous_mask;
    sigfillset(&all_signals);
    pthread_sigmask(SIG_SETMASK, &all_signals, &previous_mask);
    const int error = pthread_create(thread, &attributes, run, argument);
    pthread_sigmask(SIG_SETMASK, &previous_mask, NULL);
    pthread_attr_destroy(&attributes);
    return error == 0;
}

void pr_register_fork_handlers(void (*prepare)(void), void (*parent)(void), void (*child)(void))
{
    pthread_atfork(prepare, parent, child);
}
