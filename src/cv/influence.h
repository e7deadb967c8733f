/* Rows whose removal changes the column scales too much for the closed form of leave-one-out. */
#ifndef PR_INFLUENCE_H
#define PR_INFLUENCE_H

#include "direct/standard_form.h"

/* Sets needs_refit for those rows. It has one entry per row with positive weight. */
penreg_status pr_flag_influential_rows(const pr_data *data, const pr_standard_form *form,
                                       const pr_exec_context *exec, bool *needs_refit);

#endif
