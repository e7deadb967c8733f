/* Accessors of a cross-validation result. */
#include "api/arguments.h"
#include "cv/result.h"

static int64_t get_target_count(const penreg_cv *cv)
{
    return penreg_cv_candidate(cv, 0)->path->targets;
}

/* Replaces *result by its best candidate for the target. */
static penreg_status resolve_best_candidate(const penreg_cv **result, int64_t target)
{
    const penreg_cv *cv = *result;
    PR_NOT_NULL(cv);
    PR_TRY(pr_check_range("target", target, 0, get_target_count(cv) - 1));
    *result = pr_get_best_candidate(cv, target);
    return PENREG_OK;
}

const penreg_path *penreg_cv_path(const penreg_cv *cv, int64_t target)
{
    return cv && target >= 0 && target < get_target_count(cv)
               ? pr_get_best_candidate(cv, target)->path
               : NULL;
}

static penreg_status copy_field(const double *values, int64_t count, const char *option,
                                double *out, int64_t length)
{
    PR_REQUIRE(values, PENREG_ERR_ARGUMENT, "this field requires the option %s", option);
    PR_TRY(pr_check_capacity("out", out, length, count));
    pr_copy(count, values, out);
    return PENREG_OK;
}

static int64_t count_scored_folds(const penreg_cv *cv, const pr_curve *curve)
{
    int64_t count = cv->folds;
    for (int64_t fold = 0; curve->is_excluded && fold < cv->folds; fold++)
        count -= curve->is_excluded[fold];
    return count;
}

static penreg_status copy_fold_errors(const penreg_cv *cv, int64_t target, double *out,
                                      int64_t length)
{
    const pr_curve *curve = &cv->curves[target];
    const int64_t lambda_count = cv->path->target_paths[target].length;
    PR_REQUIRE(curve->fold_errors, PENREG_ERR_ARGUMENT,
               "this field requires the option keep_fold_errors");
    PR_TRY(pr_check_capacity("out", out, length, count_scored_folds(cv, curve) * lambda_count));
    for (int64_t k = 0; k < lambda_count; k++)
        for (int64_t fold = 0; fold < cv->folds; fold++)
            if (!pr_is_excluded(curve, fold)) *out++ = curve->fold_errors[k * cv->folds + fold];
    return PENREG_OK;
}

/* The scored folds are renumbered from 0, as the rows of the fold errors are. */
static penreg_status copy_folds(const penreg_cv *cv, const pr_curve *curve, double *out,
                                int64_t length)
{
    PR_REQUIRE(cv->fold_of_row, PENREG_ERR_ARGUMENT,
               "this field requires the option keep_predictions");
    PR_TRY(pr_check_capacity("out", out, length, cv->rows));
    pr_arena arena = {0};
    int32_t *scored_index = PR_ALLOC(&arena, int32_t, curve->is_excluded ? cv->folds : 0);
    PR_TRY(arena.status);
    for (int32_t fold = 0, next = 0; curve->is_excluded && fold < cv->folds; fold++)
        scored_index[fold] = curve->is_excluded[fold] ? -1 : next++;
    for (int64_t i = 0; i < cv->rows; i++) {
        const int32_t fold = cv->fold_of_row[i];
        out[i] = fold >= 0 && curve->is_excluded ? scored_index[fold] : fold;
    }
    return pr_destroy_and_return(&arena, PENREG_OK);
}

static penreg_status copy_converged(const pr_target_path *target_path, const pr_curve *curve,
                                    double *out, int64_t length)
{
    PR_TRY(pr_check_capacity("out", out, length, target_path->length));
    for (int64_t k = 0; k < target_path->length; k++)
        out[k] = target_path->points[k].converged && (!curve->converged || curve->converged[k]);
    return PENREG_OK;
}

penreg_status penreg_cv_get(const penreg_cv *cv, penreg_cv_field field, int64_t target, double *out,
                            int64_t length)
{
    PR_TRY(resolve_best_candidate(&cv, target));
    const pr_target_path *target_path = &cv->path->target_paths[target];
    const pr_curve *curve = &cv->curves[target];
    switch (field) {
    case PENREG_CV_MEAN: return copy_field(curve->mean, target_path->length, "", out, length);
    case PENREG_CV_SE: return copy_field(curve->se, target_path->length, "", out, length);
    case PENREG_CV_CONVERGED: return copy_converged(target_path, curve, out, length);
    case PENREG_CV_AT_EDGE:
        return pr_write_scalar(pr_get_minimum_edge(target_path, curve), out, length);
    case PENREG_CV_FOLDS:
        return pr_write_scalar((double)count_scored_folds(cv, curve), out, length);
    case PENREG_CV_METRIC: return pr_write_scalar(cv->metric, out, length);
    case PENREG_CV_ROWS: return pr_write_scalar((double)cv->rows, out, length);
    case PENREG_CV_FOLD_ERRORS: return copy_fold_errors(cv, target, out, length);
    case PENREG_CV_PREDICTIONS:
        return copy_field(curve->predictions, cv->fold_of_row ? cv->rows * target_path->length : 0,
                          "keep_predictions", out, length);
    case PENREG_CV_FOLD_OF_ROW: return copy_folds(cv, curve, out, length);
    }
    return PR_FAIL(PENREG_ERR_ARGUMENT, "field %d is not a valid penreg_cv_field", (int)field);
}

penreg_status penreg_cv_choice(const penreg_cv *cv, penreg_rule rule, int64_t target,
                               int64_t *index, double *lambda)
{
    PR_TRY(resolve_best_candidate(&cv, target));
    PR_TRY(pr_check_range("rule", rule, PENREG_RULE_MIN, PENREG_RULE_1SE));
    const pr_target_path *target_path = &cv->path->target_paths[target];
    const pr_curve *curve = &cv->curves[target];
    int64_t selected = pr_find_min_error(target_path, curve, target_path->length);
    if (rule == PENREG_RULE_1SE) {
        PR_REQUIRE(
            !isnan(curve->se[selected]), PENREG_ERR_UNSUPPORTED,
            "the one-standard-error rule requires more than one split, with different test rows");
        selected = pr_find_one_se_index(target_path, curve);
    }
    if (index) *index = selected;
    if (lambda) *lambda = target_path->points[selected].lambda;
    return PENREG_OK;
}

penreg_status penreg_cv_coefficients(const penreg_cv *cv, penreg_rule rule, int64_t target,
                                     double *intercept, double *coefficients, int64_t length)
{
    int64_t index = 0;
    PR_TRY(penreg_cv_choice(cv, rule, target, &index, NULL));
    PR_NOT_NULL(intercept);
    const penreg_path *path = pr_get_best_candidate(cv, target)->path;
    PR_TRY(pr_check_capacity("coefficients", coefficients, length, path->cols));
    PR_TRY(penreg_path_coefficients(path, target, index, 1, coefficients, length));
    *intercept = path->target_paths[target].points[index].intercept;
    return PENREG_OK;
}

const char *penreg_cv_get_warning(const penreg_cv *cv, int64_t target)
{
    return penreg_cv_path(cv, target) ? pr_get_best_candidate(cv, target)->curves[target].warning
                                      : NULL;
}

int64_t penreg_cv_candidates(const penreg_cv *cv)
{
    return cv ? pr_max(cv->candidate_count, 1) : -1;
}

const penreg_cv *penreg_cv_candidate(const penreg_cv *cv, int64_t index)
{
    if (index < 0 || index >= penreg_cv_candidates(cv)) return NULL;
    return cv->candidate_count > 0 ? cv->candidates[index] : cv;
}

void penreg_cv_free(penreg_cv *cv)
{
    pr_cv_free(cv);
}
