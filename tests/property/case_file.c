#include "case_file.h"

#include "../support/assertions.h"
#include "../support/cleanup.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_WORD_LENGTH = 1024 };

typedef struct case_stream {
    FILE *file;
    bool is_reading;
} case_stream;

static char *transfer_word(case_stream stream, const char *word)
{
    char *copy = alloc_scoped(MAX_WORD_LENGTH, 1);
    if (stream.is_reading)
        assert_int_equal(fscanf(stream.file, "%1023s", copy), 1);
    else
        (void)fprintf(stream.file, " %s", strncpy(copy, word, MAX_WORD_LENGTH - 1));
    return copy;
}

static double transfer_number(case_stream stream, double value)
{
    char text[32];
    (void)snprintf(text, sizeof text, "%.17g", value);
    return strtod(transfer_word(stream, text), NULL);
}

static void transfer_name(case_stream stream, const char *name)
{
    if (stream.is_reading)
        assert_string_equal(transfer_word(stream, name), name);
    else
        (void)fprintf(stream.file, "\n%s", name);
}

static vector transfer_vector(case_stream stream, const char *name, vector values)
{
    transfer_name(stream, name);
    const int64_t length = (int64_t)transfer_number(stream, (double)values.length);
    const vector result = stream.is_reading ? make_zeros(length) : values;
    for (int64_t i = 0; i < length; i++)
        result.data[i] = transfer_number(stream, result.data[i]);
    return result;
}

static double transfer_scalar(case_stream stream, const char *name, double value)
{
    return transfer_vector(stream, name, VECTOR(value)).data[0];
}

static problem transfer_problem(case_stream stream, problem p)
{
    p.rows = (int64_t)transfer_scalar(stream, "rows", (double)p.rows);
    p.cols = (int64_t)transfer_scalar(stream, "cols", (double)p.cols);
    p.storage = (storage_id)transfer_scalar(stream, "storage", p.storage);
    p.family = (penreg_family)transfer_scalar(stream, "family", p.family);
    p.solver = (penreg_solver)transfer_scalar(stream, "solver", p.solver);
    p.l1_ratio = transfer_scalar(stream, "l1_ratio", p.l1_ratio);
    p.tol = transfer_scalar(stream, "tol", p.tol);
    p.intercept = transfer_scalar(stream, "intercept", p.intercept) != 0;
    p.standardize = transfer_scalar(stream, "standardize", p.standardize) != 0;
    p.per_observation = transfer_scalar(stream, "per_observation", p.per_observation) != 0;
    p.scale_response = transfer_scalar(stream, "scale_response", p.scale_response) != 0;
    p.grid_size = (int)transfer_scalar(stream, "grid_size", p.grid_size);
    p.max_iterations = (int)transfer_scalar(stream, "max_iterations", p.max_iterations);
    p.lambdas = transfer_vector(stream, "lambdas", p.lambdas);
    p.factors = transfer_vector(stream, "penalty_factors", p.factors);
    p.lower = transfer_vector(stream, "lower", p.lower);
    p.upper = transfer_vector(stream, "upper", p.upper);
    p.start = transfer_vector(stream, "start", p.start);
    p.weights = transfer_vector(stream, "weights", p.weights);
    p.offset = transfer_vector(stream, "offset", p.offset);
    p.y = transfer_vector(stream, "y", p.y);
    p.x = transfer_vector(stream, "x", p.x);
    return p;
}

static random_case transfer_case(case_stream stream, random_case test_case)
{
    char state[32];
    (void)snprintf(state, sizeof state, "%llu", (unsigned long long)test_case.g.state);
    transfer_name(stream, "generator");
    test_case.g.state = strtoull(transfer_word(stream, state), NULL, 10);
    transfer_name(stream, "kinds");
    test_case.response = transfer_word(stream, (char[]){test_case.response, 0})[0];
    test_case.columns = transfer_word(stream, test_case.columns);
    test_case.p = transfer_problem(stream, test_case.p);
    return test_case;
}

void write_case(random_case test_case, FILE *file)
{
    transfer_case((case_stream){file, false}, test_case);
    (void)fprintf(file, "\n");
}

random_case read_case(const char *path)
{
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    const random_case test_case = transfer_case((case_stream){file, true}, (random_case){0});
    (void)fclose(file);
    return test_case;
}
