#include "splits.h"

#include "api_wrappers.h"
#include "assertions.h"
#include "checker.h"
#include "cleanup.h"
#include "family.h"

#include <math.h>

splits make_splits(indices labels)
{
    const int64_t count = (int64_t)compute_max_abs(to_vector(labels)) + 1;
    const splits list = {alloc_scoped(count, sizeof(split)), count};
    for (int64_t k = 0; k < count; k++)
        list.data[k] = (split){find_indices(labels, k, false), find_indices(labels, k, true)};
    return list;
}

static penreg_folds *check_folds(penreg_status status, penreg_folds **folds)
{
    assert_ok(status);
    return scope_folds(*folds);
}

penreg_folds *create_shuffled_folds(int64_t count, int64_t seed)
{
    penreg_folds *folds = NULL;
    return check_folds(penreg_folds_shuffled(count, seed, &folds), &folds);
}

penreg_folds *create_labeled_folds(indices labels)
{
    penreg_folds *folds = NULL;
    return check_folds(penreg_folds_labelled(labels.data, labels.length, &folds), &folds);
}

penreg_folds *create_grouped_folds(indices groups, int64_t count, int64_t seed)
{
    penreg_folds *folds = NULL;
    return check_folds(penreg_folds_grouped(groups.data, groups.length, count, seed, &folds),
                       &folds);
}

penreg_folds *create_forward_folds(int64_t count, int64_t gap)
{
    penreg_folds *folds = NULL;
    return check_folds(penreg_folds_forward(count, gap, &folds), &folds);
}

penreg_folds *create_leave_one_out_folds(void)
{
    penreg_folds *folds = NULL;
    return check_folds(penreg_folds_leave_one_out(&folds), &folds);
}

penreg_folds *create_listed_folds(splits list)
{
    penreg_folds *folds = NULL;
    check_folds(penreg_folds_listed(&folds), &folds);
    for (int64_t k = 0; k < list.count; k++) {
        const split s = list.data[k];
        assert_ok(
            penreg_folds_add(folds, s.train.data, s.train.length, s.test.data, s.test.length));
    }
    return folds;
}

const penreg_moments **compute_fold_moments(problem p, splits list)
{
    const penreg_moments **folds = alloc_scoped(list.count, sizeof(const penreg_moments *));
    for (int64_t k = 0; k < list.count; k++)
        folds[k] = compute_moments(select_rows(p, list.data[k].test));
    return folds;
}

static real compute_row_error(problem p, real y, real eta)
{
    const real residual = y - compute_mean(p.family, eta);
    switch (p.metric) {
    case PENREG_METRIC_SQUARED: return residual * residual;
    case PENREG_METRIC_ABSOLUTE: return fabsl(residual);
    case PENREG_METRIC_MISCLASSIFICATION: return eta > 0 ? 1 - y : y;
    default: return 2 * compute_half_deviance(p.family, y, eta);
    }
}

/* 1 - AUC: the weighted fraction of discordant (positive, negative) pairs, ties counting half. */
static double compute_auc_error(problem p, vector eta)
{
    double discordant = 0;
    double pairs = 0;
    for (int64_t i = 0; i < p.rows; i++) {
        for (int64_t k = 0; k < p.rows; k++) {
            const double pair = get_or_default(p.weights, i, 1) * p.y.data[i] *
                                get_or_default(p.weights, k, 1) * (1 - p.y.data[k]);
            discordant += pair * ((eta.data[i] < eta.data[k]) + (eta.data[i] <= eta.data[k])) / 2;
            pairs += pair;
        }
    }
    return discordant / pairs;
}

double compute_metric(problem p, vector model)
{
    const vector eta = compute_linear_predictor(p, model);
    if (p.metric == PENREG_METRIC_AUC) return compute_auc_error(p, eta);
    real total = 0;
    for (int64_t i = 0; i < p.rows; i++) {
        const double weight = get_or_default(p.weights, i, 1);
        if (weight > 0) total += weight * compute_row_error(p, p.y.data[i], eta.data[i]);
    }
    return (double)total / sum_weights(p);
}

static void score_split(cv_reference *v, problem p, split s, int64_t fold, int64_t folds)
{
    const penreg_path *path = fit_path(select_rows(p, s.train));
    const problem test = select_rows(p, s.test);
    for (int64_t k = 0; k < p.lambdas.length; k++) {
        const vector model = get_model(path, 0, k);
        const vector eta = compute_linear_predictor(test, model);
        v->fold_errors.data[k * folds + fold] = compute_metric(test, model);
        for (int64_t i = 0; i < test.rows; i++)
            v->predictions.data[k * p.rows + s.test.data[i]] =
                (double)compute_mean(p.family, eta.data[i]);
    }
}

/* The mean number of splits that test a tested row. */
static double count_repeats(problem p, splits list)
{
    const vector test_counts = make_zeros(p.rows);
    for (const split *s = list.data; s < list.data + list.count; s++) {
        const vector is_tested = make_zeros(p.rows);
        for (int64_t k = 0; k < s->test.length; k++)
            is_tested.data[s->test.data[k]] = get_or_default(p.weights, s->test.data[k], 1) > 0;
        for (int64_t i = 0; i < p.rows; i++)
            test_counts.data[i] += is_tested.data[i];
    }
    return compute_sum(test_counts) / (double)count_nonzeros(test_counts);
}

static void summarize_folds(cv_reference *v, vector weights, double repeat_count)
{
    const double total = compute_sum(weights);
    for (int64_t k = 0; k < v->mean.length; k++) {
        const vector errors = get_slice(v->fold_errors, k * weights.length, weights.length);
        double sum_squares = 0;
        for (int64_t fold = 0; fold < weights.length; fold++)
            v->mean.data[k] += weights.data[fold] / total * errors.data[fold];
        for (int64_t fold = 0; fold < weights.length; fold++)
            sum_squares += weights.data[fold] / total * pow(errors.data[fold] - v->mean.data[k], 2);
        v->se.data[k] = sqrt(sum_squares / ((double)weights.length / repeat_count - 1));
    }
}

cv_reference cross_validate_by_refitting(problem p, splits list)
{
    const splits scored = {alloc_scoped(list.count, sizeof(split)), list.count};
    vector weights = {make_zeros(list.count).data, 0};
    for (const split *s = list.data; s < list.data + list.count; s++) {
        const double weight = sum_weights(select_rows(p, s->test));
        scored.data[weights.length] = *s;
        if (weight > 0) weights.data[weights.length++] = weight;
    }
    const int64_t count = p.lambdas.length;
    cv_reference v = {make_zeros(count), make_zeros(count), make_zeros(weights.length * count),
                      make_zeros(p.rows * count)};
    for (int64_t fold = 0; fold < weights.length; fold++)
        score_split(&v, p, scored.data[fold], fold, weights.length);
    summarize_folds(&v, weights, count_repeats(p, list));
    return v;
}

void assert_equals_refitting(const penreg_cv *cv, problem p, splits list, double tol)
{
    for (int64_t target = 0; target < count_targets(p); target++) {
        problem single_target = select_target(p, target);
        single_target.lambdas =
            get_path_field(penreg_cv_path(cv, target), PENREG_PATH_LAMBDA, target);
        const cv_reference expected = cross_validate_by_refitting(single_target, list);
        assert_close(get_cv_field(cv, PENREG_CV_FOLD_ERRORS, target), expected.fold_errors, tol);
        assert_close(get_cv_field(cv, PENREG_CV_MEAN, target), expected.mean, tol);
        if (list.count > 1) assert_close(get_cv_field(cv, PENREG_CV_SE, target), expected.se, tol);
    }
}
