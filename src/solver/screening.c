/* A column's score is its dual norm: the lambda below which it would leave zero. */
#include "solver/screening.h"

#include "solver/safe_screening.h"
#include "solver/tuning.h"

struct pr_screener {
    pr_iterate *iterate;
    bool has_safe_screening;
    pr_safe_screening *safe_screening;
    bool *is_candidate;
    pr_index_list candidates;
};

/* Columns above admit_score enter the working set, and those above violation_score are violators.
 */
typedef struct screening_request {
    double violation_score, admit_score;
    bool checks_all; /* Otherwise screening ends with the first batch that has a violator. */
} screening_request;

penreg_status pr_screener_create(pr_iterate *iterate, const pr_representation *representation,
                                 pr_screener **out)
{
    const pr_penalty *penalty = iterate->penalty;
    const bool is_screened = pr_is_screened(iterate);
    for (int64_t k = 0; k < penalty->used.count; k++) {
        const int64_t j = penalty->used.data[k];
        iterate->is_working[j] =
            !is_screened || penalty->l1[j] == 0 || (penalty->has_bounds && iterate->theta[j] != 0);
    }
    pr_rebuild_working_set(iterate);
    const int64_t cols = is_screened ? penalty->cols : 0;
    const pr_screener screener = {.iterate = iterate,
                                  .has_safe_screening = is_screened && representation->quantized,
                                  .is_candidate = PR_ALLOC_ZEROS(iterate->arena, bool, cols),
                                  .candidates = pr_allocate_list(iterate->arena, cols)};
    *out = PR_ALLOC(iterate->arena, pr_screener, 1);
    PR_TRY(iterate->arena->status);
    **out = screener;
    if (!screener.has_safe_screening) return PENREG_OK;
    return pr_safe_screening_create(iterate, representation->quantized, representation->scales,
                                    &(*out)->safe_screening);
}

static bool is_enabled(const pr_screener *screener)
{
    return pr_is_screened(screener->iterate) && !screener->iterate->is_null_fit;
}

/* In the order of cols; valid until the workspace is used again. */
static const double *compute_scores(const pr_iterate *iterate, pr_index_list cols)
{
    const pr_penalty *penalty = iterate->penalty;
    penalty->ops->compute_dual_norms(penalty, iterate->neg_gradient, cols,
                                     iterate->workspace.values);
    return iterate->workspace.values;
}

/* Their gradient entries are only estimates afterwards. */
static void list_candidates_by_bounds(pr_screener *screener, const screening_request *request)
{
    const pr_iterate *iterate = screener->iterate;
    for (int64_t k = 0; k < iterate->working_set.count; k++) /* A warm start may have added some. */
        pr_record_membership(screener->safe_screening, iterate->working_set.data[k]);
    pr_flag_candidates(screener->safe_screening, request->violation_score, request->admit_score,
                       screener->is_candidate);
    pr_list_set_flags(screener->is_candidate, iterate->penalty->cols, &screener->candidates);
    for (int64_t k = 0; k < screener->candidates.count; k++)
        screener->is_candidate[screener->candidates.data[k]] = false;
}

static penreg_status list_candidates_exactly(pr_screener *screener, double admit_score)
{
    pr_iterate *iterate = screener->iterate;
    const pr_index_list used = iterate->penalty->used;
    pr_index_list outside = {screener->candidates.data, 0};
    for (int64_t k = 0; k < used.count; k++) {
        outside.data[outside.count] = used.data[k];
        outside.count += !iterate->is_working[used.data[k]];
    }
    PR_TRY(pr_update_gradient(iterate, outside));
    const double *scores = compute_scores(iterate, outside);
    screener->candidates.count = 0;
    for (int64_t k = 0; k < outside.count; k++)
        if (scores[k] > admit_score) pr_append(&screener->candidates, outside.data[k]);
    return PENREG_OK;
}

static void sort_by_score(const pr_iterate *iterate, pr_index_list cols)
{
    const double *scores = compute_scores(iterate, cols);
    pr_sort_entry *entries = iterate->workspace.sort_entries;
    for (int64_t k = 0; k < cols.count; k++)
        entries[k] = (pr_sort_entry){scores[k], cols.data[k]};
    pr_sort_descending(entries, cols.count);
    for (int64_t k = 0; k < cols.count; k++)
        cols.data[k] = (int32_t)entries[k].index;
}

static penreg_status check_batch(pr_screener *screener, pr_index_list batch, double violation_score,
                                 double admit_score, bool *has_violator)
{
    pr_iterate *iterate = screener->iterate;
    if (screener->has_safe_screening) PR_TRY(pr_update_gradient(iterate, batch));
    const double *scores = compute_scores(iterate, batch);
    for (int64_t k = 0; k < batch.count; k++) {
        iterate->is_working[batch.data[k]] = scores[k] > admit_score;
        *has_violator |= scores[k] > violation_score;
        if (screener->has_safe_screening)
            pr_record_exact_gradient(screener->safe_screening, batch.data[k]);
    }
    return PENREG_OK;
}

/* Among correlated columns thousands may violate, and cease to once a few have entered. So they are
 * checked in batches, by descending score, and only the first batch admits non-violators. */
static penreg_status add_violators(pr_screener *screener, const screening_request *request,
                                   bool *has_violator)
{
    pr_iterate *iterate = screener->iterate;
    assert(pr_is_residual_current(iterate));
    if (screener->has_safe_screening)
        list_candidates_by_bounds(screener, request);
    else
        PR_TRY(list_candidates_exactly(screener, request->admit_score));
    const pr_index_list candidates = screener->candidates;
    const int64_t batch_size = PR_MIN_SCREENING_BATCH + iterate->support.count;
    if (candidates.count > batch_size) sort_by_score(iterate, candidates);
    for (int64_t first = 0; first < candidates.count; first += batch_size) {
        const int64_t end = pr_min(first + batch_size, candidates.count);
        PR_TRY(check_batch(
            screener, pr_slice_list(candidates, first, end), request->violation_score,
            first == 0 ? request->admit_score : request->violation_score, has_violator));
        if (*has_violator && !request->checks_all) break;
    }
    if (candidates.count > 0) pr_rebuild_working_set(iterate);
    return PENREG_OK;
}

penreg_status pr_screen_columns(pr_screener *screener, double admit_ratio, bool *has_violator)
{
    const pr_iterate *iterate = screener->iterate;
    *has_violator = false;
    if (!is_enabled(screener) || iterate->working_set.count == iterate->penalty->used.count)
        return PENREG_OK;
    const screening_request request = {.violation_score = iterate->strength.lambda,
                                       .admit_score = admit_ratio * iterate->strength.lambda};
    return add_violators(screener, &request, has_violator);
}

/* Exact scores sort the maximum into the first batch. Estimated ones may not. */
penreg_status pr_add_max_violator(pr_screener *screener)
{
    if (!is_enabled(screener)) return PENREG_OK;
    const double score =
        screener->has_safe_screening ? pr_bound_max_score(screener->safe_screening) : 0;
    const screening_request request = {score, score, .checks_all = screener->has_safe_screening};
    bool has_violator = false;
    return add_violators(screener, &request, &has_violator);
}

void pr_evict_inactive(pr_screener *screener, double evict_ratio)
{
    if (!is_enabled(screener)) return;
    pr_iterate *iterate = screener->iterate;
    assert(iterate->phase == PR_ACCEPTED);
    const double ratio = pr_max_double(evict_ratio, PR_MIN_EVICT_RATIO);
    const pr_index_list cols = iterate->working_set;
    iterate->working_set.count = 0;
    for (int64_t k = 0; k < cols.count; k++) {
        const int64_t j = cols.data[k];
        const double threshold = pr_get_scalar_penalty(iterate, j).l1;
        if (iterate->theta[j] != 0 || threshold == 0 ||
            pr_get_projected_gradient_norm(iterate->penalty, j, iterate->neg_gradient[j]) >=
                ratio * threshold) {
            pr_append(&iterate->working_set, j);
            continue;
        }
        iterate->is_working[j] = false;
        if (screener->has_safe_screening) pr_record_membership(screener->safe_screening, j);
    }
    iterate->loss->ops.evict_columns(iterate->loss, iterate->is_working);
}
