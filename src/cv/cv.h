/* Cross-validation on rows, or on the moments (sufficient statistics) of each fold. */
#ifndef PR_CV_H
#define PR_CV_H

#include "cv/context.h"
#include "cv/result.h"

/* Returns PENREG_NOT_CONVERGED, with the result, if any fit did not converge to tol. */
penreg_status pr_cross_validate(const pr_cv_source *source, const penreg_options *options,
                                const pr_exec_context *exec, penreg_cv **out);

#endif
