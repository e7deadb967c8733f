/* An arena: allocations that are freed together. It records a failure, so that a sequence of
 * allocations needs one check at its end. It is initialized as {0}, and is not thread-safe. */
#ifndef PR_ARENA_H
#define PR_ARENA_H

#include "base/scalar.h"
#include "base/status.h"

typedef struct pr_arena {
    struct pr_block *blocks;
    penreg_status status;
} pr_arena;

/* Aligned for any vector; not NULL for a count of 0. NULL after a failure, now or earlier. */
void *pr_arena_alloc(pr_arena *arena, int64_t count, size_t size, bool zeroed);

#define PR_ALLOC(arena, type, count) ((type *)pr_arena_alloc(arena, count, sizeof(type), false))
#define PR_ALLOC_ZEROS(arena, type, count)                                                         \
    ((type *)pr_arena_alloc(arena, count, sizeof(type), true))

static inline pr_index_list pr_allocate_list(pr_arena *arena, int64_t capacity)
{
    return (pr_index_list){PR_ALLOC(arena, int32_t, capacity), 0};
}

/* Return the recorded failure and clear it, for the arena of a handle that must stay usable. */
static inline penreg_status pr_arena_clear_error(pr_arena *arena)
{
    const penreg_status status = arena->status;
    arena->status = PENREG_OK;
    return status;
}

/* Free one allocation early. Accepts NULL. */
void pr_arena_free(pr_arena *arena, void *memory);

/* Move all allocations of `other` to `arena`. */
void pr_arena_merge(pr_arena *arena, pr_arena *other);

/* Free all allocations. The arena may itself be stored in one of them. */
void pr_arena_destroy(pr_arena *arena);

/* Destroy the arena and return `status`. */
static inline penreg_status pr_destroy_and_return(pr_arena *arena, penreg_status status)
{
    pr_arena_destroy(arena);
    return status;
}

/* Allocate a zeroed struct whose first member is the arena that owns it. Fails like
 * pr_arena_alloc(). */
penreg_status pr_create_handle(size_t size, void **out);

#define PR_ASSERT_HANDLE_LAYOUT(type)                                                              \
    _Static_assert(offsetof(type, arena) == 0, "the arena must be the first member of " #type)

#endif
