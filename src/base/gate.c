/* OpenBLAS hangs or exits if it cannot map a buffer, and does not report how many it has. Only the
 * first is known to be mapped. So under an address-space limit routines overlap only while there
 * is headroom for a new buffer for each, and no allocation takes that headroom until they end. */
#include "base/gate.h"

#include <assert.h>
#include <limits.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/blas_runtime.h"
#include "base/host.h"
#include "base/tuning.h"

/* Any malloc() may start a heap of 64 MiB in glibc, which maps twice that to align it. */
static const double MALLOC_HEAP_BYTES = 128 << 20;

/* Left free for allocations whose failure is fatal: stack growth, thread-local storage (140 KiB a
 * thread for OpenBLAS), and the unchecked malloc() calls of OpenBLAS and the OpenMP runtime. */
static const double RESERVE_BYTES = 8 << 20;

/* Reading the limit costs a fifth of a small fit, and measuring the headroom as much as one. So
 * calls within one clock tick share a measurement, and requests below this size, an eighth of the
 * reserve, rely on it. Buffers and stacks are larger, and never rely on a stale one. */
static const double MIN_LARGE_BYTES = 1 << 20;

static struct {
    pthread_mutex_t lock;
    pthread_cond_t has_changed;
    int active_count;     /* Threads that hold a slot. */
    int peak_count;       /* The maximum of active_count since it was last 0. */
    int suspension_count; /* Threads that are forking or exiting. */
    atomic_bool has_address_limit;
    atomic_bool is_stale; /* The limit or the headroom may have changed in ways not counted here. */
    atomic_llong measured_tick;
    atomic_int max_thread_count;
    double headroom; /* The last measurement, less what may have been mapped since. */
} gate = {.lock = PTHREAD_MUTEX_INITIALIZER, .has_changed = PTHREAD_COND_INITIALIZER};

static _Thread_local struct {
    bool holds_lock, holds_slot, is_exiting;
    int openmp_thread_count;
} this_thread;

static void lock_gate(void)
{
    this_thread.holds_lock = true;
    pthread_mutex_lock(&gate.lock);
}

static void unlock_gate(void)
{
    pthread_mutex_unlock(&gate.lock);
    this_thread.holds_lock = false;
}

static void wait_for_change(void)
{
    pthread_cond_wait(&gate.has_changed, &gate.lock);
}

/* ---- Address space --------------------------------------------------------------------------- */

static double get_caller_bytes(void)
{
    return pr_blas_get_buffer_bytes() + MALLOC_HEAP_BYTES;
}

static void measure_headroom(void)
{
    gate.has_address_limit = pr_has_address_limit();
    gate.headroom = gate.has_address_limit ? pr_measure_address_headroom() : INFINITY;
    const double thread_bytes = get_caller_bytes() + PR_WORKER_STACK_BYTES;
    gate.max_thread_count = (int)pr_clamp(gate.headroom / thread_bytes, 1, INT_MAX);
    gate.measured_tick = pr_get_clock_tick();
    gate.is_stale = false;
}

static bool requires_measurement(double bytes)
{
    return bytes >= MIN_LARGE_BYTES && gate.is_stale;
}

static bool has_headroom(double bytes)
{
    if (requires_measurement(bytes) || gate.headroom < bytes + RESERVE_BYTES) measure_headroom();
    return gate.headroom >= bytes + RESERVE_BYTES;
}

int pr_gate_refresh_limit(void)
{
    if (gate.measured_tick == pr_get_clock_tick()) {
        gate.is_stale = true;
    } else {
        lock_gate();
        measure_headroom();
        unlock_gate();
    }
    return gate.max_thread_count;
}

bool pr_gate_begin_allocation(double bytes)
{
    assert(!this_thread.holds_slot && "an allocation may wait for all slots to be released");
    if (!gate.has_address_limit && !requires_measurement(bytes)) return true;
    lock_gate();
    while (gate.peak_count > 1 && !has_headroom(bytes + gate.peak_count * get_caller_bytes()))
        wait_for_change();
    const bool is_admitted = has_headroom(bytes);
    gate.headroom -= bytes;
    if (gate.has_address_limit) gate.is_stale = true; /* malloc() may map more than `bytes`. */
    return is_admitted;
}

void pr_gate_end_allocation(void)
{
    if (this_thread.holds_lock) unlock_gate();
}

/* ---- Slots ----------------------------------------------------------------------------------- */

int pr_gate_get_thread_limit(void)
{
    lock_gate();
    const int limit = pr_blas_get_thread_limit();
    unlock_gate();
    return limit;
}

static bool is_slot_available(void)
{
    if (gate.suspension_count > 0 && !this_thread.is_exiting) return false;
    if (gate.active_count == 0) return true;
    const double caller_count = (double)pr_max(gate.peak_count, gate.active_count + 1);
    return gate.active_count < pr_blas_get_max_callers() &&
           has_headroom(caller_count * get_caller_bytes());
}

bool pr_gate_acquire_slot(void)
{
    assert(!this_thread.holds_slot && !this_thread.holds_lock);
    lock_gate();
    while (!is_slot_available())
        wait_for_change();
    const double setup_bytes = pr_blas_get_setup_bytes();
    this_thread.holds_slot = setup_bytes == 0 || has_headroom(setup_bytes);
    if (this_thread.holds_slot) {
        this_thread.openmp_thread_count = pr_blas_disable_threads();
        gate.headroom -= setup_bytes + (gate.active_count > 0 ? get_caller_bytes() : 0);
        gate.active_count++;
        gate.peak_count = (int)pr_max(gate.peak_count, gate.active_count);
    }
    unlock_gate();
    return this_thread.holds_slot;
}

void pr_gate_release_slot(void)
{
    if (!this_thread.holds_slot) return;
    lock_gate();
    this_thread.holds_slot = false;
    if (--gate.active_count == 0) gate.peak_count = 0;
    pr_blas_restore_threads(this_thread.openmp_thread_count, gate.active_count == 0);
    pthread_cond_broadcast(&gate.has_changed);
    unlock_gate();
}

/* ---- Pins ------------------------------------------------------------------------------------ */

enum { PIN_INDEX_BITS = 8, PIN_COUNT = 1 << PIN_INDEX_BITS };

/* The thread that holds each pin, or 0. Each has a cache line, so that threads do not contend. */
static struct {
    _Alignas(PR_CACHE_LINE_BYTES) atomic_uintptr_t owner;
} pins[PIN_COUNT];

static atomic_bool is_process_exiting;

/* Fibonacci hashing: the multiplier is 2^64 divided by the golden ratio. */
static int hash_thread(uintptr_t thread)
{
    return (int)((uint64_t)thread * UINT64_C(0x9e3779b97f4a7c15) >> (64 - PIN_INDEX_BITS));
}

static bool try_acquire_pin(int pin, uintptr_t thread)
{
    uintptr_t no_owner = 0;
    return atomic_compare_exchange_strong(&pins[pin].owner, &no_owner, thread);
}

/* This sets a pin and then reads the flag; wait_for_pins() does the reverse. Both are sequentially
 * consistent, so at least one of the two sees the other's write. */
int pr_gate_acquire_pin(void)
{
    const uintptr_t thread = (uintptr_t)pthread_self();
    int pin = hash_thread(thread);
    while (!try_acquire_pin(pin, thread))
        pin = (pin + 1) % PIN_COUNT;
    if (!is_process_exiting || this_thread.is_exiting) return pin;
    pr_gate_release_pin(pin);
    lock_gate();
    for (;;)
        wait_for_change();
}

void pr_gate_release_pin(int pin)
{
    atomic_store_explicit(&pins[pin].owner, 0, memory_order_release);
}

/* This thread holds a pin itself if a signal handler called exit(). */
static void wait_for_pins(void)
{
    const uintptr_t thread = (uintptr_t)pthread_self();
    is_process_exiting = true;
    for (int pin = 0; pin < PIN_COUNT; pin++)
        while (pins[pin].owner && pins[pin].owner != thread)
            sched_yield();
}

/* ---- Fork and exit --------------------------------------------------------------------------- */

/* Returns with the lock held, once no other thread is inside OpenBLAS. */
static void suspend_routines(void)
{
    lock_gate();
    gate.suspension_count++;
    while (gate.active_count > this_thread.holds_slot)
        wait_for_change();
}

static void resume_in_parent(void)
{
    pr_blas_record_fork();
    gate.suspension_count--;
    pthread_cond_broadcast(&gate.has_changed);
    unlock_gate();
}

/* The threads that were waiting on has_changed, forking or holding pins do not exist in the child.
 */
static void resume_in_child(void)
{
    pr_blas_record_fork();
    gate.suspension_count = 0;
    is_process_exiting = false;
    for (int pin = 0; pin < PIN_COUNT; pin++)
        if (pins[pin].owner) pr_gate_release_pin(pin);
    gate.measured_tick = 0; /* A child often sets limits of its own at once. */
    pthread_cond_init(&gate.has_changed, NULL);
    unlock_gate();
}

/* A routine in progress may hold OpenBLAS's memory lock, which a child could never acquire.
 * OpenBLAS is initialized first, so its own fork handler runs after suspend_routines(). */
__attribute__((constructor)) static void register_fork_handlers(void)
{
    pr_register_fork_handlers(suspend_routines, resume_in_parent, resume_in_child);
}

/* OpenBLAS's destructor, which runs after this one, unmaps the buffers and clears its table of
 * kernels. Threads that are still fitting block at their next routine until the process ends. The
 * priority puts this after the program's own destructors in a static link. */
__attribute__((destructor(101))) static void suspend_at_exit(void)
{
    if (this_thread.holds_lock) return; /* A signal handler called exit(). */
    this_thread.is_exiting = true;
    suspend_routines();
    unlock_gate();
    wait_for_pins();
}
