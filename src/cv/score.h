/* The error of a fold's fits on its test rows. */
#ifndef PR_SCORE_H
#define PR_SCORE_H

#include "cv/result.h"
#include "matrix/moments.h"

typedef struct pr_scoring {
    const penreg_path *path;    /* Fitted to the fold's training rows. */
    bool has_rows, has_moments; /* Which of the next two are valid. At least one is. */
    const pr_data *test;
    const penreg_moments *test_moments;
    const penreg_cv *cv;       /* Receives the errors and predictions. */
    int64_t fold, error_index; /* error_index is the fold's index in fold_errors. */
    const int64_t *first;      /* For each target, the grid index of the path's first point. */
} pr_scoring;

penreg_status pr_score_fold(const pr_scoring *scoring, const pr_exec_context *exec);

#endif
