/* Status messages and version queries. */
#include "base/blas.h"

#define STRINGIFY(number) #number
#define FORMAT_VERSION_STRING(major, minor, patch)                                                 \
    STRINGIFY(major) "." STRINGIFY(minor) "." STRINGIFY(patch)

const char *penreg_status_text(penreg_status status)
{
    switch (status) {
    case PENREG_OK: return "success";
    case PENREG_NOT_CONVERGED: return "a fit did not converge to tol";
    case PENREG_ERR_ARGUMENT: return "invalid argument";
    case PENREG_ERR_DATA: return "invalid data";
    case PENREG_ERR_UNSUPPORTED: return "unsupported combination of options";
    case PENREG_ERR_NO_SOLUTION: return "no finite solution";
    case PENREG_ERR_TOO_LARGE: return "too large";
    case PENREG_ERR_NO_MEMORY: return "out of memory";
    case PENREG_ERR_NUMERICAL: return "numerical failure";
    case PENREG_ERR_CANCELLED: return "cancelled";
    case PENREG_ERR_FORMAT: return "invalid serialized data";
    }
    return "unknown status";
}

const char *penreg_last_error(void)
{
    return pr_get_message();
}

const char *penreg_version(void)
{
    return FORMAT_VERSION_STRING(PENREG_VERSION_MAJOR, PENREG_VERSION_MINOR, PENREG_VERSION_PATCH);
}

const char *penreg_blas_core(void)
{
    return pr_blas_get_core_name();
}
