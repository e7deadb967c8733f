/* Greedy assignment: each unit goes to the fold that has the fewest of its outcomes, the rarest
 * counting most, and among those to the smallest. Integer costs keep it platform-independent. */
#include "cv/stratify.h"

#include "base/index_list.h"
#include "family/family.h"

/* With this many units per fold, a random fold lacks the outcome with probability e^-10. */
enum { RARE_UNITS_PER_FOLD = 10 };

/* The fixed-point unit of the costs, which are proportional to 1 / unit_count^2. */
enum { COST_SCALE = 1 << 30 };

typedef struct outcome_stratum {
    bool *is_in_unit;
    int64_t unit_count;
    int64_t cost;         /* Per unit with this outcome already in a fold. */
    int64_t *fold_counts; /* Such units in each fold, capped at max_count. */
    int64_t max_count;
} outcome_stratum;

typedef struct assignment {
    const pr_units *units;
    int64_t fold_count, outcome_count;
    outcome_stratum *outcomes;
    bool has_rare_outcome;
    int64_t *unit_sizes, *fold_sizes, *fold_costs;
    int64_t large_fold_count; /* Folds with more than floor(units / folds) rows. */
} assignment;

bool pr_is_binary(const pr_data *data, int64_t target)
{
    for (int64_t k = 0; k < data->row_weights.rows.count; k++) {
        const double y = data->y[target * data->x->rows + pr_get_index(data->row_weights.rows, k)];
        if (y != 0 && y != 1) return false;
    }
    return true;
}

/* The outcome that y differs from `boundary`. It is ignored if it cannot be scarce in a fold. */
static penreg_status add_outcome(pr_arena *arena, assignment *state, const double *y,
                                 double boundary)
{
    const pr_units *units = state->units;
    const pr_index_view rows = units->data->row_weights.rows;
    if (isinf(boundary)) return PENREG_OK;
    outcome_stratum stratum = {.is_in_unit = PR_ALLOC_ZEROS(arena, bool, units->count),
                               .fold_counts = PR_ALLOC_ZEROS(arena, int64_t, state->fold_count)};
    PR_TRY(arena->status);
    for (int64_t k = 0; k < rows.count; k++) {
        const int64_t i = pr_get_index(rows, k);
        stratum.is_in_unit[units->unit_of_row[i]] |= y[i] != boundary;
    }
    for (int64_t u = 0; u < units->count; u++)
        stratum.unit_count += stratum.is_in_unit[u];
    const bool is_rare = stratum.unit_count < RARE_UNITS_PER_FOLD * state->fold_count;
    const bool is_minority = 2 * stratum.unit_count <= units->count;
    if (stratum.unit_count == 0 || stratum.unit_count == units->count ||
        !(units->are_groups ? is_rare : is_minority))
        return PENREG_OK;
    stratum.cost = 1 + COST_SCALE / stratum.unit_count / stratum.unit_count;
    /* Equal counts of an outcome that most groups have would override the balance of sizes. */
    stratum.max_count = is_minority ? stratum.unit_count : 1;
    state->has_rare_outcome |= is_rare;
    state->outcomes[state->outcome_count++] = stratum;
    return PENREG_OK;
}

static penreg_status find_outcomes(pr_arena *arena, assignment *state)
{
    const pr_data *data = state->units->data;
    const pr_family *family = pr_get_family(state->units->family);
    state->outcomes = PR_ALLOC(arena, outcome_stratum, 2 * data->targets);
    PR_TRY(arena->status);
    for (int64_t t = 0; t < data->targets; t++) {
        PR_TRY(add_outcome(arena, state, data->y + t * data->x->rows, family->y_min));
        PR_TRY(add_outcome(arena, state, data->y + t * data->x->rows, family->y_max));
    }
    return PENREG_OK;
}

/* Rows go in order of their rarest outcome. Groups go from large to small, which balances the
 * folds, each size multiplied by a factor in (1, 2] from its shuffled index. */
static double get_priority(const assignment *state, int64_t unit)
{
    if (state->units->are_groups)
        return (double)(state->unit_sizes[unit] * (2 * state->units->count - unit));
    int64_t min_count = state->units->count;
    for (int64_t k = 0; k < state->outcome_count; k++)
        if (state->outcomes[k].is_in_unit[unit])
            min_count = pr_min(min_count, state->outcomes[k].unit_count);
    return -(double)min_count;
}

/* Folds of rows differ in size by at most 1. */
static bool is_full(const assignment *state, int64_t fold)
{
    const int64_t count = state->units->count;
    const bool may_be_large = state->large_fold_count < count % state->fold_count;
    return !state->units->are_groups &&
           state->fold_sizes[fold] >= count / state->fold_count + may_be_large;
}

static int64_t choose_fold(const assignment *state, int64_t unit)
{
    int64_t *costs = state->fold_costs;
    memset(costs, 0, (size_t)state->fold_count * sizeof *costs);
    for (const outcome_stratum *stratum = state->outcomes;
         stratum < state->outcomes + state->outcome_count; stratum++)
        for (int64_t fold = 0; stratum->is_in_unit[unit] && fold < state->fold_count; fold++)
            costs[fold] += stratum->cost * stratum->fold_counts[fold];
    int64_t best = 0;
    for (int64_t fold = 1; fold < state->fold_count; fold++) {
        const bool is_better = costs[fold] != costs[best]
                                   ? costs[fold] < costs[best]
                                   : state->fold_sizes[fold] < state->fold_sizes[best];
        if (is_full(state, best) || (is_better && !is_full(state, fold))) best = fold;
    }
    return best;
}

static void add_unit(assignment *state, int64_t unit, int64_t fold)
{
    state->fold_sizes[fold] += state->unit_sizes[unit];
    state->large_fold_count += state->fold_sizes[fold] > state->units->count / state->fold_count;
    for (const outcome_stratum *stratum = state->outcomes;
         stratum < state->outcomes + state->outcome_count; stratum++)
        stratum->fold_counts[fold] =
            pr_min(stratum->fold_counts[fold] + stratum->is_in_unit[unit], stratum->max_count);
}

penreg_status pr_assign_units(pr_arena *arena, const pr_units *units, int64_t fold_count,
                              int32_t *fold_of_unit, bool *is_assigned)
{
    const pr_index_view rows = units->data->row_weights.rows;
    assignment state = {.units = units, .fold_count = fold_count};
    PR_TRY(find_outcomes(arena, &state));
    *is_assigned = units->are_groups || state.has_rare_outcome;
    if (!*is_assigned) return PENREG_OK;
    state.unit_sizes = PR_ALLOC_ZEROS(arena, int64_t, units->count);
    state.fold_sizes = PR_ALLOC_ZEROS(arena, int64_t, fold_count);
    state.fold_costs = PR_ALLOC(arena, int64_t, fold_count);
    pr_sort_entry *order = PR_ALLOC(arena, pr_sort_entry, units->count);
    PR_TRY(arena->status);
    for (int64_t k = 0; k < rows.count; k++)
        state.unit_sizes[units->unit_of_row[pr_get_index(rows, k)]]++;
    for (int64_t u = 0; u < units->count; u++)
        order[u] = (pr_sort_entry){.key = get_priority(&state, u), .index = u};
    pr_sort_descending(order, units->count);
    for (int64_t k = 0; k < units->count; k++) {
        const int64_t unit = order[k].index;
        fold_of_unit[unit] = (int32_t)(k < fold_count ? k : choose_fold(&state, unit));
        add_unit(&state, unit, fold_of_unit[unit]);
    }
    return PENREG_OK;
}
