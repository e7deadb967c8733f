/* OpenBLAS's declarations, for blas.c, blas_level1.c and blas_runtime.c only. */
#ifndef PR_BLAS_SYMBOLS_H
#define PR_BLAS_SYMBOLS_H

/* The wheel's private copy of OpenBLAS has a prefix on every symbol, and smaller buffers than the
 * default build for x86-64, whose buffers are the largest. */
#ifdef PENREG_BLAS_PREFIX
enum { PR_BLAS_BUFFER_BYTES = 32 << 20 };
#else
enum { PR_BLAS_BUFFER_BYTES = 128 << 20 };
#define PENREG_BLAS_PREFIX
#endif
#define PASTE(prefix, name) prefix##name
#define PREFIXED(prefix, name) PASTE(prefix, name)
#define BLAS(name) PREFIXED(PENREG_BLAS_PREFIX, name)

#include <cblas.h>
#include <lapacke.h>

#endif
