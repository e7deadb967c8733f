/* Every feature on a small, a wide and a tall X. features.py does the same through Python.
 * Usage: features [FILTER], to run only the features whose name contains FILTER. */
#include "measure.h"
#include "workload.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LAMBDA_COUNT = 100, TARGET_COUNT = 10 };

/* A new task, which a feature configures and then times. */
typedef struct feature_state {
    workload input;
    benchmark_task task;
    double *scratch;  /* LAMBDA_COUNT values for each row and each column */
    double parameter; /* the feature's parameter */
    penreg_path *path;
    penreg_moments *moments;
    int64_t serialized_size; /* of the data in scratch */
} feature_state;

static double time_fit(feature_state *state)
{
    return measure_min_seconds(task_run, &state->task);
}

static double *fill_nonuniform(feature_state *state, int64_t count)
{
    for (int64_t k = 0; k < count; k++)
        state->scratch[k] = 0.5 + (double)(k % 7) / 4;
    return state->scratch;
}

static double time_with_array_option(feature_state *state, penreg_option key, const double *values,
                                     int64_t length)
{
    check(penreg_options_set_array(state->task.options, key, values, length));
    return time_fit(state);
}

static double time_weights(feature_state *state)
{
    check(penreg_data_set_weights(state->input.data, fill_nonuniform(state, state->input.row_count),
                                  state->input.row_count));
    return time_fit(state);
}

static double time_offset(feature_state *state)
{
    check(penreg_data_set_offset(state->input.data, fill_nonuniform(state, state->input.row_count),
                                 state->input.row_count));
    return time_fit(state);
}

/* The first `parameter` columns are unpenalized. */
static double time_penalty_factors(feature_state *state)
{
    memset(fill_nonuniform(state, state->input.column_count), 0,
           (size_t)state->parameter * sizeof(double));
    return time_with_array_option(state, PENREG_OPT_PENALTY_FACTORS, state->scratch,
                                  state->input.column_count);
}

static double time_non_negative(feature_state *state)
{
    return time_with_array_option(state, PENREG_OPT_LOWER, &(double){0}, 1);
}

static double time_box_constraints(feature_state *state)
{
    check(penreg_options_set_array(state->task.options, PENREG_OPT_LOWER, &(double){-0.03}, 1));
    return time_with_array_option(state, PENREG_OPT_UPPER, &(double){0.03}, 1);
}

static double time_single_lambda(feature_state *state)
{
    return time_with_array_option(state, PENREG_OPT_LAMBDAS,
                                  &(double){state->parameter * (double)state->input.row_count}, 1);
}

static double time_three_l1_ratios(feature_state *state)
{
    return time_with_array_option(state, PENREG_OPT_L1_RATIOS, (double[]){0.2, 0.5, 1}, 3);
}

static double time_family(feature_state *state)
{
    workload_set_family(&state->input, state->task.options, (penreg_family)state->parameter);
    return time_fit(state);
}

static double time_metric(feature_state *state)
{
    check(penreg_options_set(state->task.options, PENREG_OPT_METRIC, state->parameter));
    if (state->parameter == PENREG_METRIC_AUC)
        workload_set_family(&state->input, state->task.options, PENREG_BINOMIAL);
    return time_fit(state);
}

static double time_kept_predictions(feature_state *state)
{
    check(penreg_options_set(state->task.options, PENREG_OPT_KEEP_PREDICTIONS, 1));
    return time_fit(state);
}

static double time_forward_folds(feature_state *state)
{
    check(penreg_folds_forward(5, 1, &state->task.folds));
    return time_fit(state);
}

static double time_multi_output(feature_state *state)
{
    uint64_t rng_state = 1;
    for (int64_t k = 0; k < TARGET_COUNT * state->input.row_count; k++)
        state->scratch[k] =
            state->input.y[k % state->input.row_count] + 0.3 * random_normal(&rng_state);
    check(penreg_data_set_response(state->input.data, state->scratch, state->input.row_count,
                                   TARGET_COUNT));
    return time_fit(state);
}

static int64_t get_scratch_capacity(const feature_state *state)
{
    return LAMBDA_COUNT * (state->input.row_count + state->input.column_count) + 10000;
}

static void predict_rows(void *argument)
{
    const feature_state *state = argument;
    const int64_t count = (int64_t)state->parameter;
    check(penreg_path_predict(state->path, state->input.data, NULL, PENREG_RESPONSE, 0,
                              LAMBDA_COUNT - count, count, state->scratch,
                              get_scratch_capacity(state)));
}

static void read_coefficients(void *argument)
{
    const feature_state *state = argument;
    check(penreg_path_coefficients(state->path, 0, 0, LAMBDA_COUNT, state->scratch,
                                   get_scratch_capacity(state)));
}

static void save_and_load(void *argument)
{
    feature_state *state = argument;
    penreg_path *copy = NULL;
    check(penreg_path_save(state->path, state->scratch,
                           get_scratch_capacity(state) * (int64_t)sizeof(double),
                           &state->serialized_size));
    check(penreg_path_load(state->scratch, state->serialized_size, &copy));
    penreg_path_free(copy);
}

static void add_rows(void *argument)
{
    const feature_state *state = argument;
    check(penreg_moments_reset(state->moments));
    check(penreg_moments_add(state->moments, state->input.data, NULL));
}

static void fit_moments(void *argument)
{
    const feature_state *state = argument;
    penreg_path *path = NULL;
    check(penreg_moments_fit(state->moments, state->task.options, &path));
    penreg_path_free(path);
}

/* Moments take p^2 memory, so wide data is skipped. */
static double time_moments(feature_state *state)
{
    if (state->input.column_count > state->input.row_count) return NAN;
    check(penreg_moments_new(state->input.column_count, 1, &state->moments));
    add_rows(state);
    return measure_min_seconds(state->parameter ? fit_moments : add_rows, state);
}

typedef struct feature {
    const char *name;
    double l1_ratio;
    double (*measure)(feature_state *state); /* times a fit; NULL if use_path is set */
    void (*use_path)(void *argument);        /* is timed on a fitted path */
    double parameter;
    int fold_count;
    int format_index;
} feature;

static const feature features[] = {
    {"lasso path", 1, .measure = time_fit},
    {"elastic-net path", 0.5, .measure = time_fit},
    {"ridge path", 0, .measure = time_fit},
    {"one λ", 1, time_single_lambda, .parameter = 0.02},
    {"least squares", 1, time_single_lambda, .parameter = 0},
    {"weights", 1, .measure = time_weights},
    {"weights, ridge", 0, .measure = time_weights},
    {"offset", 1, .measure = time_offset},
    {"penalty factors", 1, .measure = time_penalty_factors},
    {"unpenalized columns", 1, time_penalty_factors, .parameter = 5},
    {"unpenalized columns, ridge", 0, time_penalty_factors, .parameter = 5},
    {"non-negative", 1, .measure = time_non_negative},
    {"non-negative, ridge", 0, .measure = time_non_negative},
    {"bounds on both sides", 1, .measure = time_box_constraints},
    {"10 targets", 1, .measure = time_multi_output},
    {"10 targets, 10-fold ridge", 0, time_multi_output, .fold_count = 10},
    {"logistic", 1, time_family, .parameter = PENREG_BINOMIAL},
    {"logistic, ridge", 0, time_family, .parameter = PENREG_BINOMIAL},
    {"Poisson", 1, time_family, .parameter = PENREG_POISSON},
    {"10 folds", 1, time_fit, .fold_count = 10},
    {"10 folds, ridge", 0, time_fit, .fold_count = 10},
    {"10 folds, weights", 1, time_weights, .fold_count = 10},
    {"10 folds, 3 L1 ratios", 1, time_three_l1_ratios, .fold_count = 10},
    {"10 folds, absolute error", 1, time_metric, .parameter = PENREG_METRIC_ABSOLUTE,
     .fold_count = 10},
    {"10 folds, logistic by AUC", 1, time_metric, .parameter = PENREG_METRIC_AUC, .fold_count = 10},
    {"10 folds, predictions kept", 1, time_kept_predictions, .fold_count = 10},
    {"5 forward folds", 1, .measure = time_forward_folds},
    {"leave one out, ridge", 0, time_fit, .fold_count = LEAVE_ONE_OUT},
    {"moments: add the rows", 1, .measure = time_moments},
    {"moments: lasso path", 1, time_moments, .parameter = 1},
    {"predict at one λ", 1, .use_path = predict_rows, .parameter = 1},
    {"predict at every λ", 1, .use_path = predict_rows, .parameter = LAMBDA_COUNT},
    {"predict at every λ, ridge", 0, .use_path = predict_rows, .parameter = LAMBDA_COUNT},
    {"read the coefficients", 1, .use_path = read_coefficients},
    {"save and load", 1, .use_path = save_and_load},
    {"save and load, ridge", 0, .use_path = save_and_load},
};

static double time_feature(const feature *entry, workload_spec spec)
{
    feature_state state = {.input = workload_create(spec, storage_formats[entry->format_index]),
                           .parameter = entry->parameter};
    state.task = task_create(state.input.data, entry->l1_ratio, entry->fold_count);
    state.scratch = allocate(get_scratch_capacity(&state), sizeof *state.scratch);
    if (entry->use_path) check(penreg_fit(state.input.data, state.task.options, &state.path));
    const double seconds =
        entry->use_path ? measure_min_seconds(entry->use_path, &state) : entry->measure(&state);
    penreg_moments_free(state.moments);
    penreg_path_free(state.path);
    free(state.scratch);
    task_destroy(&state.task);
    workload_destroy(&state.input);
    return seconds;
}

static void print_row(const feature *entry, const char *name_filter)
{
    static const int64_t shapes[][2] = {{60, 25}, {300, 10000}, {30000, 100}};
    if (!strstr(entry->name, name_filter)) return;
    printf("| %s |", entry->name);
    for (int k = 0; k < COUNT_OF(shapes); k++) {
        const workload_spec spec = {shapes[k][0], shapes[k][1], 0.3, 10, .is_integer_valued = true};
        const double seconds = time_feature(entry, spec);
        printf(isnan(seconds) ? " |" : " %.4g |", 1e3 * seconds);
    }
    printf("\n");
}

int main(int argc, char **argv)
{
    const char *name_filter = argc > 1 ? argv[1] : "";
    print_table_header(
        "Features through C, in milliseconds. The penalty is the lasso unless named.",
        "feature | 60 × 25 | 300 × 10,000 | 30,000 × 100");
    for (int k = 0; k < COUNT_OF(features); k++)
        print_row(&features[k], name_filter);
    for (int s = 1; s < FORMAT_COUNT; s++)
        print_row(&(feature){storage_formats[s].name, 1, time_fit, .format_index = s}, name_filter);
    return 0;
}
