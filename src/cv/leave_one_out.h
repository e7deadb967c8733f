/* Ridge's leave-one-out errors from the spectrum of all rows, refitting only the rows for
 * which that is inaccurate. */
#ifndef PR_LEAVE_ONE_OUT_H
#define PR_LEAVE_ONE_OUT_H

#include "cv/refit.h"

/* Fills each target's curve from index first[target] on. Sets `is_done` to false if the closed
 * form does not apply or is too inaccurate; the caller must then refit for every row. */
penreg_status pr_score_leave_one_out(const pr_scoring_request *request, const pr_exec_context *exec,
                                     bool *is_done);

#endif
