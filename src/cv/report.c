#include "cv/report.h"

#include <stdarg.h>
#include <stdio.h>

#include "path/fit.h"

/* A warning has two fold lists and two causes, each shorter than PR_MESSAGE_SIZE. */
enum { MAX_LISTED_FOLDS = 20, WARNING_SIZE = 4 * PR_MESSAGE_SIZE };

penreg_status pr_init_report(pr_arena *arena, const penreg_cv *cv, int64_t lambda_count,
                             pr_fold_report *out)
{
    out->nonconverged_fold = PR_ALLOC(arena, atomic_int, lambda_count);
    out->allows_no_fit = !pr_get_family(cv->path->family)->is_quadratic;
    out->no_fit_causes = PR_ALLOC_ZEROS(arena, char *, out->allows_no_fit ? cv->folds : 0);
    PR_TRY(arena->status);
    for (int64_t k = 0; k < lambda_count; k++)
        atomic_init(&out->nonconverged_fold[k], PR_NO_FOLD);
    return PENREG_OK;
}

void pr_record_convergence(const pr_fold_report *report, int64_t fold,
                           const pr_target_path *target_path, int64_t first)
{
    for (int64_t k = 0; k < target_path->length; k++) {
        if (target_path->points[k].converged) continue;
        atomic_int *min_fold = &report->nonconverged_fold[first + k];
        for (int current = *min_fold; fold < current;)
            if (atomic_compare_exchange_weak(min_fold, &current, (int)fold)) break;
    }
}

/* ---- Excluded folds -------------------------------------------------------------------------- */

typedef struct fold_list {
    int64_t count;
    int64_t first_folds[MAX_LISTED_FOLDS];
} fold_list;

static void append_fold(fold_list *list, int64_t fold)
{
    if (list->count < MAX_LISTED_FOLDS) list->first_folds[list->count] = fold;
    list->count++;
}

__attribute__((format(printf, 2, 3))) static void append_text(char *text, const char *format, ...)
{
    const size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text + length, WARNING_SIZE - length, format, arguments);
    va_end(arguments);
}

static void append_fold_indices(char *text, const fold_list *list, int64_t fold_count)
{
    append_text(text, "%sexcluded %" PRId64 " of %" PRId64 " folds (fold%s", *text ? "; " : "",
                list->count, fold_count, list->count > 1 ? "s" : "");
    for (int64_t k = 0; k < pr_min(list->count, MAX_LISTED_FOLDS); k++)
        append_text(text, "%s %" PRId64, k > 0 ? "," : "", list->first_folds[k]);
    append_text(text, "%s): ", list->count > MAX_LISTED_FOLDS ? ", ..." : "");
}

static const char *get_undefined_cause(const penreg_cv *cv)
{
    return cv->metric == PENREG_METRIC_AUC ? "the AUC needs both classes among the test rows"
                                           : "the error on the test rows is NaN";
}

static void write_warning(const penreg_cv *cv, const pr_fold_report *report,
                          const fold_list *no_fit, const fold_list *undefined, char *text)
{
    *text = '\0';
    if (no_fit->count > 0) {
        append_fold_indices(text, no_fit, cv->folds);
        append_text(text, "no finite fit in the training rows of fold %" PRId64 ": %s",
                    no_fit->first_folds[0], report->no_fit_causes[no_fit->first_folds[0]]);
    }
    if (undefined->count > 0) {
        append_fold_indices(text, undefined, cv->folds);
        append_text(text, "%s", get_undefined_cause(cv));
    }
}

static bool has_fit(const pr_fold_report *report, int64_t fold)
{
    return !report->allows_no_fit || !report->no_fit_causes[fold];
}

static bool is_scored(const penreg_cv *cv, int64_t target, const pr_fold_report *report,
                      int64_t fold)
{
    for (int64_t k = 0; has_fit(report, fold) && k < cv->path->target_paths[target].length; k++)
        if (!isnan(cv->curves[target].fold_errors[k * cv->folds + fold])) return true;
    return false;
}

static void clear_excluded_predictions(const penreg_cv *cv, int64_t target)
{
    const pr_curve *curve = &cv->curves[target];
    for (int64_t i = 0; curve->predictions && i < cv->rows; i++) {
        if (cv->fold_of_row[i] < 0 || !curve->is_excluded[cv->fold_of_row[i]]) continue;
        for (int64_t k = 0; k < cv->path->target_paths[target].length; k++)
            curve->predictions[k * cv->rows + i] = NAN;
    }
}

static penreg_status check_remaining_folds(const penreg_cv *cv, const pr_fold_report *report,
                                           const fold_list *no_fit, const fold_list *undefined)
{
    PR_REQUIRE(2 * no_fit->count <= cv->folds, PENREG_ERR_NO_SOLUTION,
               "%" PRId64 " of %" PRId64 " folds have no finite fit; in the training rows of fold "
               "%" PRId64 ": %s",
               no_fit->count, cv->folds, no_fit->first_folds[0],
               report->no_fit_causes[no_fit->first_folds[0]]);
    const bool has_scored_fold = no_fit->count + undefined->count < cv->folds;
    const char *qualifier = no_fit->count > 0 ? " that has a finite fit" : "";
    PR_REQUIRE(has_scored_fold, PENREG_ERR_UNSUPPORTED,
               "the metric is undefined on every fold%s: %s", qualifier, get_undefined_cause(cv));
    return PENREG_OK;
}

penreg_status pr_exclude_folds(penreg_cv *cv, int64_t target, const pr_fold_report *report)
{
    fold_list no_fit = {0};
    fold_list undefined = {0};
    for (int64_t fold = 0; fold < cv->folds; fold++)
        if (!is_scored(cv, target, report, fold))
            append_fold(has_fit(report, fold) ? &undefined : &no_fit, fold);
    pr_curve *curve = &cv->curves[target];
    curve->is_excluded = NULL;
    curve->warning = NULL;
    if (no_fit.count + undefined.count == 0) return PENREG_OK;
    PR_TRY(pr_add_target_to_message(check_remaining_folds(cv, report, &no_fit, &undefined),
                                    cv->path, target));
    curve->is_excluded = PR_ALLOC(&cv->arena, bool, cv->folds);
    curve->warning = PR_ALLOC(&cv->arena, char, WARNING_SIZE);
    PR_TRY(cv->arena.status);
    for (int64_t fold = 0; fold < cv->folds; fold++)
        curve->is_excluded[fold] = !is_scored(cv, target, report, fold);
    write_warning(cv, report, &no_fit, &undefined, curve->warning);
    clear_excluded_predictions(cv, target);
    return PENREG_OK;
}

/* ---- Convergence ----------------------------------------------------------------------------- */

penreg_status pr_report_convergence(penreg_cv *cv, int64_t target, const pr_fold_report *report,
                                    char message[PR_MESSAGE_SIZE])
{
    const pr_target_path *target_path = &cv->path->target_paths[target];
    bool *converged = PR_ALLOC(&cv->arena, bool, target_path->length);
    PR_TRY(cv->arena.status);
    cv->curves[target].converged = converged;
    for (int64_t k = 0; k < target_path->length; k++) {
        const int fold = report->nonconverged_fold[k];
        converged[k] = fold == PR_NO_FOLD;
        if (*message || (converged[k] && target_path->points[k].converged)) continue;
        char subject[sizeof "fold -2147483648"] = "all rows";
        if (!converged[k]) (void)snprintf(subject, sizeof subject, "fold %d", fold);
        (void)snprintf(message, PR_MESSAGE_SIZE,
                       "the fit of target %" PRId64 " to %s at lambda = %g (l1_ratio = %g)", target,
                       subject, target_path->points[k].lambda, cv->path->l1_ratio);
    }
    return PENREG_OK;
}
