/* Test-scoped memory and handles, which are released automatically at the end of the test. */
#ifndef TESTS_CLEANUP_H
#define TESTS_CLEANUP_H

#include <stddef.h>
#include <stdint.h>

/** Zeroed memory for exactly `count` elements, so that a sanitizer sees any overrun. */
void *alloc_scoped(int64_t count, size_t size);

/** Call release(object) at the end of the test. Returns object. */
void *register_cleanup(void *object, void (*release)(void *));

/** Run the cleanups that this thread has registered, in reverse order. */
void run_cleanups(void);

#endif
