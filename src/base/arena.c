#include "base/arena.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/gate.h"
#include "base/host.h"
#include "base/tuning.h"

#ifndef __has_feature /* Clang reports a sanitizer through __has_feature, and GCC through a macro. \
                       */
#define __has_feature(name) 0
#endif
#if defined(__SANITIZE_ADDRESS__) || __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#endif

enum { ALIGNMENT = PR_CACHE_LINE_BYTES, HUGE_PAGE_BYTES = 2 << 20 };

/* The header of an allocation, stored immediately before it. */
typedef struct pr_block {
    struct pr_block *previous, *next;
    void *start;
} pr_block;

static char *align_up(char *address, size_t alignment)
{
    return address + (-(uintptr_t)address & (alignment - 1));
}

/* Linux grants more than the machine or the container has, and kills the process that touches it.
 * No process that has loaded OpenBLAS runs in less than MIN_MEMORY_LIMIT, so smaller arrays skip
 * the system calls. */
static bool exceeds_memory_limit(double bytes)
{
    enum { MIN_MEMORY_LIMIT = 4 << 20 };
    return bytes > MIN_MEMORY_LIMIT && bytes > pr_get_memory_limit();
}

/* The page faults of small pages cost more than a pass over the data that fills them. */
static void request_huge_pages(char *memory, size_t bytes)
{
    if (bytes < 2 * (size_t)HUGE_PAGE_BYTES) return;
    char *first = align_up(memory, HUGE_PAGE_BYTES);
    (void)madvise(first, (size_t)(memory + bytes - first) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES,
                  MADV_HUGEPAGE);
}

static void link_block(pr_arena *arena, pr_block *block)
{
    *block = (pr_block){NULL, arena->blocks, block->start};
    if (block->next) block->next->previous = block;
    arena->blocks = block;
}

void *pr_arena_alloc(pr_arena *arena, int64_t count, size_t size, bool zeroed)
{
    if (arena->status) return NULL;
    const double requested_bytes = (double)count * (double)size;
    if (count < 0 || exceeds_memory_limit(requested_bytes)) {
        arena->status = PR_FAIL(
            PENREG_ERR_TOO_LARGE,
            "an array of %.3g bytes exceeds the %.3g bytes of memory of this machine or container",
            requested_bytes, pr_get_memory_limit());
        return NULL;
    }
    const size_t bytes = (size_t)count * size;
    const size_t padded_bytes = bytes + sizeof(pr_block) + ALIGNMENT;
    char *start = pr_gate_begin_allocation((double)padded_bytes) ? malloc(padded_bytes) : NULL;
    pr_gate_end_allocation();
    if (!start) {
        arena->status = PR_FAIL(PENREG_ERR_NO_MEMORY, "out of memory for %zu bytes", bytes);
        return NULL;
    }
    char *memory = align_up(start + sizeof(pr_block), ALIGNMENT);
    request_huge_pages(memory, bytes);
    /* Not calloc(): reading one of its pages before writing it faults twice, and the second fault
     * interrupts every thread. */
    if (zeroed) memset(memory, 0, bytes);
#ifdef ASAN_POISON_MEMORY_REGION /* The padding would hide a short overrun. */
    ASAN_POISON_MEMORY_REGION(memory + bytes, (size_t)(start + padded_bytes - memory) - bytes);
#endif

    pr_block *block = (pr_block *)(void *)memory - 1;
    block->start = start;
    link_block(arena, block);
    return memory;
}

void pr_arena_free(pr_arena *arena, void *memory)
{
    if (!memory) return;
    const pr_block *block = (pr_block *)memory - 1;
    *(block->previous ? &block->previous->next : &arena->blocks) = block->next;
    if (block->next) block->next->previous = block->previous;
    free(block->start);
}

void pr_arena_merge(pr_arena *arena, pr_arena *other)
{
    while (other->blocks) {
        pr_block *block = other->blocks;
        other->blocks = block->next;
        link_block(arena, block);
    }
}

void pr_arena_destroy(pr_arena *arena)
{
    pr_block *block = arena->blocks;
    *arena = (pr_arena){0};
    while (block) {
        pr_block *next = block->next;
        free(block->start);
        block = next;
    }
}

penreg_status pr_create_handle(size_t size, void **out)
{
    pr_arena arena = {0};
    pr_arena *handle = pr_arena_alloc(&arena, 1, size, true);
    if (handle) *handle = arena;
    *out = handle;
    return arena.status;
}
