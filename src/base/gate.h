/* Admission control for OpenBLAS routines, and for the allocations that compete with them for
 * address space. It keeps each routine on its calling thread, keeps routines from overlapping
 * fork() and exit(), and admits none whose buffer could not be mapped. */
#ifndef PR_GATE_H
#define PR_GATE_H

#include "base/scalar.h"

/* Read the address-space limit for a new call. Returns how many threads it can accommodate. */
int pr_gate_refresh_limit(void);

/* The thread count that the program, or threadpoolctl, set for OpenBLAS. */
int pr_gate_get_thread_limit(void);

/* Bracket OpenBLAS routines, with no allocation in between. Acquiring fails if OpenBLAS's first
 * buffer does not fit the address space. Releasing does nothing unless a slot is held. */
bool pr_gate_acquire_slot(void);
void pr_gate_release_slot(void);

/* Bracket level-1 routines, which need no slot. A pin only makes exit() wait for the routine, and
 * costs one uncontended atomic operation. Acquiring returns the argument for releasing. */
int pr_gate_acquire_pin(void);
void pr_gate_release_pin(int pin);

/* Bracket an allocation. Beginning fails if `bytes` do not fit the address space; the caller then
 * allocates nothing, and still ends. */
bool pr_gate_begin_allocation(double bytes);
void pr_gate_end_allocation(void);

#endif
