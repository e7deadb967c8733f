#include "injection.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

static _Atomic fault armed_fault;
static atomic_llong countdown;
static atomic_llong resource_count;

void arm_fault(fault kind, int64_t skip_count)
{
    countdown = skip_count;
    armed_fault = kind;
}

bool disarm_fault(void)
{
    armed_fault = NO_FAULT;
    return countdown < 0;
}

int64_t count_live_resources(void)
{
    return resource_count;
}

static bool should_inject(fault kind)
{
    return armed_fault == kind && countdown-- == 0;
}

int cancel_if_armed(double fraction, void *user)
{
    (void)fraction;
    (void)user;
    return should_inject(CANCELLATION);
}

static void *count_allocation(void *memory)
{
    resource_count += memory != NULL;
    return memory;
}

/* Declares the real function, and opens the definition of its wrapper. */
#define WRAP(type, name, ...)                                                                      \
    type __real_##name(__VA_ARGS__);                                                               \
    type __wrap_##name(__VA_ARGS__)

WRAP(void *, malloc, size_t size)
{
    return should_inject(ALLOCATION) ? NULL : count_allocation(__real_malloc(size));
}

WRAP(void *, calloc, size_t count, size_t size)
{
    return should_inject(ALLOCATION) ? NULL : count_allocation(__real_calloc(count, size));
}

WRAP(void, free, void *memory)
{
    resource_count -= memory != NULL;
    __real_free(memory);
}

WRAP(int, pthread_create, pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
     void *argument)
{
    const int error =
        should_inject(THREAD) ? EAGAIN : __real_pthread_create(thread, attributes, run, argument);
    resource_count += error == 0;
    return error;
}

WRAP(int, pthread_join, pthread_t thread, void **result)
{
    resource_count--;
    return __real_pthread_join(thread, result);
}

/* A routine that fails here computes nothing, so a caller that ignores info gets a wrong result. */
#define LAPACK_CALL(name, ...)                                                                     \
    (should_inject(LAPACK_ILLEGAL_ARGUMENT) ? -2                                                   \
     : should_inject(LAPACK_FAILURE)        ? 1                                                    \
                                            : __real_LAPACKE_##name##_work(__VA_ARGS__))

WRAP(int, LAPACKE_dposv_work, int layout, char uplo, int n, int nrhs, double *a, int lda, double *b,
     int ldb)
{
    return LAPACK_CALL(dposv, layout, uplo, n, nrhs, a, lda, b, ldb);
}

WRAP(int, LAPACKE_dpocon_work, int layout, char uplo, int n, const double *a, int lda, double norm,
     double *rcond, double *work, int *iwork)
{
    return LAPACK_CALL(dpocon, layout, uplo, n, a, lda, norm, rcond, work, iwork);
}

WRAP(int, LAPACKE_dtrtri_work, int layout, char uplo, char diag, int n, double *a, int lda)
{
    return LAPACK_CALL(dtrtri, layout, uplo, diag, n, a, lda);
}

WRAP(int, LAPACKE_dsyevd_work, int layout, char job, char uplo, int n, double *a, int lda,
     double *values, double *work, int lwork, int *iwork, int count)
{
    return LAPACK_CALL(dsyevd, layout, job, uplo, n, a, lda, values, work, lwork, iwork, count);
}

WRAP(int, LAPACKE_dgesdd_work, int layout, char job, int m, int n, double *a, int lda, double *s,
     double *u, int ldu, double *vt, int ldvt, double *work, int lwork, int *iwork)
{
    return LAPACK_CALL(dgesdd, layout, job, m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork, iwork);
}

WRAP(int, LAPACKE_dgeqrf_work, int layout, int m, int n, double *a, int lda, double *tau,
     double *work, int lwork)
{
    return LAPACK_CALL(dgeqrf, layout, m, n, a, lda, tau, work, lwork);
}

WRAP(int, LAPACKE_dorgqr_work, int layout, int m, int n, int k, double *a, int lda,
     const double *tau, double *work, int lwork)
{
    return LAPACK_CALL(dorgqr, layout, m, n, k, a, lda, tau, work, lwork);
}
