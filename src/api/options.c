/* Options: one table gives the type and valid range of each. */
#include <stdio.h>

#include "api/arguments.h"

PR_ASSERT_HANDLE_LAYOUT(penreg_options);

typedef enum option_type { TYPE_REAL, TYPE_INTEGER, TYPE_BOOLEAN, TYPE_ARRAY } option_type;

typedef struct option_spec {
    penreg_option key;
    option_type type;
    const char *name;
    size_t offset;
    double min, max;
} option_spec;

#define OPTION(suffix, value_type, member, low, high)                                              \
    {                                                                                              \
        .key = PENREG_OPT_##suffix, .type = (value_type), .name = #member,                         \
        .offset = offsetof(penreg_options, member), .min = (low), .max = (high)                    \
    }

#define BELOW_ONE (1 - DBL_EPSILON / 2)
#define MAX_EXACT_INTEGER 0x1p53
#define MAX_GRID_SIZE 1e8 /* With its extension, a grid stays below PR_MAX_SIZE. */
#define MAX_ISA_LEVEL 3   /* AVX-512 */

static const option_spec OPTIONS[] = {
    OPTION(L1_RATIO, TYPE_REAL, l1_ratio, 0, 1),
    OPTION(FAMILY, TYPE_INTEGER, family, 0, PR_FAMILY_COUNT - 1),
    OPTION(INTERCEPT, TYPE_BOOLEAN, intercept, 0, 1),
    OPTION(STANDARDIZE, TYPE_BOOLEAN, standardize, 0, 1),
    OPTION(PER_OBSERVATION, TYPE_BOOLEAN, per_observation, 0, 1),
    OPTION(SCALE_RESPONSE, TYPE_INTEGER, scale_response, PR_AUTOMATIC, 1),
    OPTION(GRID_SIZE, TYPE_INTEGER, grid_size, 1, MAX_GRID_SIZE),
    OPTION(GRID_RATIO, TYPE_REAL, grid_ratio, 0, BELOW_ONE),
    OPTION(MAX_NONZEROS, TYPE_INTEGER, max_nonzeros, 0, MAX_EXACT_INTEGER),
    OPTION(TOL, TYPE_REAL, tol, DBL_MIN, BELOW_ONE),
    OPTION(MAX_ITERATIONS, TYPE_INTEGER, max_iterations, 1, MAX_EXACT_INTEGER),
    OPTION(SOLVER, TYPE_INTEGER, solver, PENREG_SOLVER_AUTO, PENREG_SOLVER_DESCENT),
    OPTION(THREADS, TYPE_INTEGER, threads, 0, PR_MAX_SIZE),
    OPTION(KERNELS, TYPE_INTEGER, kernels, 0, MAX_ISA_LEVEL),
    OPTION(METRIC, TYPE_INTEGER, metric, PENREG_METRIC_DEVIANCE, PENREG_METRIC_AUC),
    OPTION(KEEP_PREDICTIONS, TYPE_BOOLEAN, keep_predictions, 0, 1),
    OPTION(KEEP_FOLD_ERRORS, TYPE_BOOLEAN, keep_fold_errors, 0, 1),
    OPTION(LAMBDAS, TYPE_ARRAY, lambdas, 0, DBL_MAX),
    OPTION(PENALTY_FACTORS, TYPE_ARRAY, penalty_factors, 0, INFINITY),
    OPTION(LOWER, TYPE_ARRAY, lower, -INFINITY, DBL_MAX),
    OPTION(UPPER, TYPE_ARRAY, upper, -DBL_MAX, INFINITY),
    OPTION(START, TYPE_ARRAY, start, -DBL_MAX, DBL_MAX),
    OPTION(L1_RATIOS, TYPE_ARRAY, l1_ratios, 0, 1),
};

static const penreg_options DEFAULTS = {.l1_ratio = 1,
                                        .intercept = true,
                                        .standardize = true,
                                        .scale_response = PR_AUTOMATIC,
                                        .grid_size = 100,
                                        .tol = 1e-7,
                                        .max_iterations = 100000};

const penreg_options *pr_get_options_or_defaults(const penreg_options *options)
{
    return options ? options : &DEFAULTS;
}

static penreg_status find_option(penreg_option key, bool is_array, const option_spec **out)
{
    for (*out = OPTIONS; *out < OPTIONS + sizeof OPTIONS / sizeof *OPTIONS; ++*out) {
        if ((*out)->key != key) continue;
        PR_REQUIRE(((*out)->type == TYPE_ARRAY) == is_array, PENREG_ERR_ARGUMENT,
                   "key %d, %s, is %s", (int)key, (*out)->name,
                   is_array ? "a scalar, not an array" : "an array, not a scalar");
        return PENREG_OK;
    }
    return PR_FAIL(PENREG_ERR_ARGUMENT, "key %d is not an option", (int)key);
}

static bool is_integral(const option_spec *spec)
{
    return spec->type == TYPE_INTEGER || spec->type == TYPE_BOOLEAN;
}

static bool is_valid_value(const option_spec *spec, double value)
{
    return value >= spec->min && value <= spec->max &&
           (!is_integral(spec) || value == floor(value));
}

/* The limits DBL_MIN, BELOW_ONE and +-DBL_MAX stand for open ends, and are printed as such. */
static penreg_status report_invalid_value(const option_spec *spec, const char *name, double value)
{
    PR_REQUIRE(!isnan(value), PENREG_ERR_ARGUMENT, "%s is NaN", name);
    const bool is_open_below = spec->min == DBL_MIN || spec->min == -DBL_MAX;
    const bool is_open_above = spec->max == BELOW_ONE || spec->max == DBL_MAX;
    return PR_FAIL(PENREG_ERR_ARGUMENT, "%s is %.10g; it must be %sin %c%.10g, %.10g%c", name,
                   value, is_integral(spec) ? "an integer " : "", is_open_below ? '(' : '[',
                   is_open_below ? (spec->min > 0 ? 0 : -INFINITY) : spec->min,
                   spec->max == DBL_MAX ? INFINITY : spec->max, is_open_above ? ')' : ']');
}

static penreg_status check_element(const option_spec *spec, double value, int64_t index)
{
    if (is_valid_value(spec, value)) return PENREG_OK;
    char name[PR_MESSAGE_SIZE];
    (void)snprintf(name, sizeof name, "%s[%" PRId64 "]", spec->name, index);
    return report_invalid_value(spec, name, value);
}

penreg_status penreg_options_new(penreg_options **out)
{
    PR_CLEAR_OUT(out);
    void *handle = NULL;
    PR_TRY(pr_create_handle(sizeof **out, &handle));
    *out = handle;
    const pr_arena arena = (*out)->arena;
    **out = DEFAULTS;
    (*out)->arena = arena;
    return PENREG_OK;
}

penreg_status penreg_options_set(penreg_options *options, penreg_option key, double value)
{
    const option_spec *spec = NULL;
    PR_NOT_NULL(options);
    PR_TRY(find_option(key, false, &spec));
    if (!is_valid_value(spec, value)) return report_invalid_value(spec, spec->name, value);
    void *member = (char *)options + spec->offset;
    if (spec->type == TYPE_REAL)
        *(double *)member = value;
    else if (spec->type == TYPE_INTEGER)
        *(int64_t *)member = (int64_t)value;
    else
        *(bool *)member = value != 0;
    return PENREG_OK;
}

penreg_status penreg_options_get(const penreg_options *options, penreg_option key, double *value)
{
    const option_spec *spec = NULL;
    PR_NOT_NULL(value);
    PR_TRY(find_option(key, false, &spec));
    const void *member = (const char *)pr_get_options_or_defaults(options) + spec->offset;
    if (spec->type == TYPE_REAL)
        *value = *(const double *)member;
    else
        *value =
            spec->type == TYPE_INTEGER ? (double)*(const int64_t *)member : *(const bool *)member;
    return PENREG_OK;
}

penreg_status penreg_options_set_array(penreg_options *options, penreg_option key,
                                       const double *values, int64_t length)
{
    const option_spec *spec = NULL;
    PR_NOT_NULL(options);
    PR_TRY(find_option(key, true, &spec));
    PR_TRY(pr_check_size("length", length, values != NULL));
    PR_REQUIRE(values || length == 0, PENREG_ERR_ARGUMENT, "values is NULL");
    for (int64_t k = 0; k < length; k++)
        PR_TRY(check_element(spec, values[k], k));
    double *copy = values ? PR_ALLOC(&options->arena, double, length) : NULL;
    PR_TRY(pr_arena_clear_error(&options->arena));
    if (values) pr_copy(length, values, copy);
    pr_double_array *member = (void *)((char *)options + spec->offset);
    pr_arena_free(&options->arena, (void *)member->data);
    *member = (pr_double_array){.data = copy, .count = length};
    return PENREG_OK;
}

penreg_status penreg_options_set_progress(penreg_options *options, penreg_progress callback,
                                          void *user)
{
    PR_NOT_NULL(options);
    options->progress = callback;
    options->user = user;
    return PENREG_OK;
}

void penreg_options_free(penreg_options *options)
{
    if (options) pr_arena_destroy(&options->arena);
}

static penreg_status check_array_length(const char *name, pr_double_array array,
                                        int64_t expected_length, bool allows_broadcast)
{
    PR_REQUIRE(array.count == 0 || array.count == expected_length ||
                   (allows_broadcast && array.count == 1),
               PENREG_ERR_ARGUMENT,
               "%s has a length of %" PRId64 ", but the data requires %" PRId64, name, array.count,
               expected_length);
    return PENREG_OK;
}

penreg_status pr_check_options(const penreg_options *options, int64_t cols, int64_t targets)
{
    PR_TRY(check_array_length("penalty_factors", options->penalty_factors, cols, true));
    PR_TRY(check_array_length("lower", options->lower, cols, true));
    PR_TRY(check_array_length("upper", options->upper, cols, true));
    PR_TRY(check_array_length("start", options->start, cols * targets, false));
    for (int64_t j = 0; options->lower.count + options->upper.count > 0 && j < cols; j++) {
        const double lower = pr_get_lower_bound(options, j);
        const double upper = pr_get_upper_bound(options, j);
        PR_REQUIRE(lower <= upper, PENREG_ERR_ARGUMENT,
                   "column %" PRId64 " has a lower bound of %g, above its upper bound of %g", j,
                   lower, upper);
        PR_REQUIRE(pr_get_column_option(options->penalty_factors, j, 1) < INFINITY ||
                       (lower <= 0 && upper >= 0),
                   PENREG_ERR_UNSUPPORTED,
                   "column %" PRId64 " is excluded by its penalty factor, but its bounds exclude 0",
                   j);
    }
    PR_REQUIRE(options->scale_response != 1 || pr_get_fit_family(options)->is_quadratic,
               PENREG_ERR_UNSUPPORTED, "scale_response requires the Gaussian family");
    return PENREG_OK;
}
