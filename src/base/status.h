/* Error reporting: a status code, and a thread-local message. */
#ifndef PR_STATUS_H
#define PR_STATUS_H

#include <inttypes.h>
#include <stddef.h>

#include "penreg.h"

enum { PR_MESSAGE_SIZE = 320 };

/* This thread's message, of PR_MESSAGE_SIZE bytes. */
char *pr_get_message(void);

/* The arguments may include the message that is being replaced. */
__attribute__((format(printf, 1, 2))) void pr_set_message(const char *format, ...);

#define PR_FAIL(status, ...) (pr_set_message(__VA_ARGS__), (status))

#define PR_TRY(call)                                                                               \
    do {                                                                                           \
        const penreg_status pr_try_status = (call);                                                \
        if (pr_try_status < 0) return pr_try_status;                                               \
    } while (0)

/* Defines a function that returns `status` and, after a failure, frees a handle and sets it to
 * NULL. */
#define PR_DEFINE_FREE_ON_ERROR(name, type, release)                                               \
    static inline penreg_status name(penreg_status status, struct type **handle)                   \
    {                                                                                              \
        if (status < 0) {                                                                          \
            release(*handle);                                                                      \
            *handle = NULL;                                                                        \
        }                                                                                          \
        return status;                                                                             \
    }

#define PR_REQUIRE(condition, status, ...)                                                         \
    do {                                                                                           \
        if (!(condition)) return PR_FAIL(status, __VA_ARGS__);                                     \
    } while (0)

#endif
