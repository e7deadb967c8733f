#include "cleanup.h"

#include <stdlib.h>

typedef struct cleanup_entry {
    void *object;
    void (*release)(void *);
    struct cleanup_entry *next;
} cleanup_entry;

static _Thread_local cleanup_entry *cleanup_stack;

static void *alloc_zeroed(size_t bytes)
{
    void *memory = calloc(1, bytes > 0 ? bytes : 1);
    if (!memory) abort();
    return memory;
}

void *alloc_scoped(int64_t count, size_t size)
{
    return register_cleanup(alloc_zeroed((size_t)count * size), free);
}

void *register_cleanup(void *object, void (*release)(void *))
{
    cleanup_entry *entry = alloc_zeroed(sizeof *entry);
    *entry = (cleanup_entry){object, release, cleanup_stack};
    cleanup_stack = entry;
    return object;
}

void run_cleanups(void)
{
    while (cleanup_stack) {
        cleanup_entry *entry = cleanup_stack;
        cleanup_stack = entry->next;
        entry->release(entry->object);
        free(entry);
    }
}
