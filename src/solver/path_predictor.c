#include "solver/path_predictor.h"

#include "solver/tuning.h"

enum { DEPTH = 3 };

/* Newest first. */
typedef struct column_history {
    double theta[DEPTH], neg_gradient[2];
    int64_t first, last; /* The range of solutions in whose working sets it was. */
} column_history;

struct pr_path_predictor {
    int64_t count;
    double lambda[DEPTH];
    int32_t *record_index; /* By column: 1 + its index among the records, or 0. */
    column_history *records;
    int64_t record_count;
    double *predicted_gradient;
};

penreg_status pr_path_predictor_create(pr_arena *arena, int64_t cols, pr_path_predictor **out)
{
    const pr_path_predictor predictor = {.record_index = PR_ALLOC_ZEROS(arena, int32_t, cols),
                                         .records = PR_ALLOC(arena, column_history, cols),
                                         .predicted_gradient = PR_ALLOC(arena, double, cols)};
    *out = PR_ALLOC(arena, pr_path_predictor, 1);
    PR_TRY(arena->status);
    **out = predictor;
    return PENREG_OK;
}

/* NULL unless the column was in the working set of the last solution. */
static const column_history *get_record(const pr_path_predictor *predictor, int64_t j)
{
    const column_history *record =
        predictor->record_index[j] ? &predictor->records[predictor->record_index[j] - 1] : NULL;
    return record && record->last == predictor->count ? record : NULL;
}

void pr_record_solution(pr_path_predictor *predictor, const pr_iterate *iterate)
{
    for (int64_t k = 0; k < iterate->working_set.count; k++) {
        const int64_t j = iterate->working_set.data[k];
        const column_history *known = get_record(predictor, j);
        const column_history old = known ? *known : (column_history){.first = predictor->count + 1};
        if (!predictor->record_index[j])
            predictor->record_index[j] = (int32_t)++predictor->record_count;
        predictor->records[predictor->record_index[j] - 1] =
            (column_history){{iterate->theta[j], old.theta[0], old.theta[1]},
                             {iterate->neg_gradient[j], old.neg_gradient[0]},
                             old.first,
                             predictor->count + 1};
    }
    memmove(predictor->lambda + 1, predictor->lambda, (DEPTH - 1) * sizeof *predictor->lambda);
    predictor->lambda[0] = iterate->strength.lambda;
    predictor->count++;
}

static bool can_extrapolate(const pr_path_predictor *predictor, double lambda)
{
    return predictor->count >= 2 && lambda > 0 &&
           predictor->lambda[0] / lambda <=
               pow(predictor->lambda[1] / predictor->lambda[0], PR_MAX_EXTRAPOLATION_STEPS);
}

const double *pr_predict_gradient(const pr_path_predictor *predictor, const pr_iterate *iterate)
{
    if (!can_extrapolate(predictor, iterate->strength.lambda)) return iterate->neg_gradient;
    const double linear_weight = (iterate->strength.lambda - predictor->lambda[0]) /
                                 (predictor->lambda[0] - predictor->lambda[1]);
    /* Without two solutions: halfway between a constant and one that follows lambda. */
    const double default_ratio = sqrt(iterate->strength.lambda / predictor->lambda[0]);
    for (int64_t k = 0; k < iterate->working_set.count; k++) {
        const int64_t j = iterate->working_set.data[k];
        const column_history *record = get_record(predictor, j);
        predictor->predicted_gradient[j] =
            record && record->first < record->last
                ? record->neg_gradient[0] +
                      linear_weight * (record->neg_gradient[0] - record->neg_gradient[1])
                : default_ratio * iterate->neg_gradient[j];
    }
    return predictor->predicted_gradient;
}

void pr_extrapolate_theta(const pr_path_predictor *predictor, pr_iterate *iterate)
{
    if (!can_extrapolate(predictor, iterate->strength.lambda) || iterate->support.count == 0)
        return;
    const bool is_linear = iterate->loss->is_quadratic && !iterate->penalty->has_l2;
    const double abscissa = is_linear ? iterate->strength.lambda : log(iterate->strength.lambda);
    double t[DEPTH];
    for (int k = 0; k < DEPTH; k++)
        t[k] = is_linear ? predictor->lambda[k]
                         : log(predictor->lambda[pr_min(k, predictor->count - 1)]);
    /* Newton's form of the line, and of the parabola, through the solutions. */
    const double linear_weight = (abscissa - t[0]) / (t[0] - t[1]);
    const bool uses_parabola = !is_linear && t[2] > t[1];
    const double quadratic_weight =
        uses_parabola ? (abscissa - t[0]) * (abscissa - t[1]) / (t[0] - t[2]) : 0;
    if (!isfinite(linear_weight)) return;
    for (int64_t k = 0; k < iterate->support.count; k++) {
        const int64_t j = iterate->support.data[k];
        const double *theta = get_record(predictor, j)->theta;
        double prediction = theta[0] + linear_weight * (theta[0] - theta[1]);
        if (uses_parabola && theta[2] != 0)
            prediction += quadratic_weight * ((theta[0] - theta[1]) / (t[0] - t[1]) -
                                              (theta[1] - theta[2]) / (t[1] - t[2]));
        const pr_scalar_penalty term = pr_get_scalar_penalty(iterate, j);
        const bool changes_sign = term.l1 > 0 && (prediction > 0) != (theta[0] > 0);
        iterate->theta[j] = pr_clamp(changes_sign ? 0 : prediction, term.lower, term.upper);
    }
    iterate->phase = PR_MOVED;
}
