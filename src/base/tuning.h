/* Constants that several layers use, and that affect only speed and memory. */
#ifndef PR_TUNING_H
#define PR_TUNING_H

/* The memory that one stage of a fit may spend to run faster, as on an accumulator per thread. */
#define PR_MAX_WORKSPACE_BYTES 1e9

/* Of x86-64 and most ARM processors. */
enum { PR_CACHE_LINE_BYTES = 64, PR_CACHE_LINE_DOUBLES = PR_CACHE_LINE_BYTES / sizeof(double) };

#endif
