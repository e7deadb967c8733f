#include "fixtures.h"

#include "assertions.h"
#include "cleanup.h"
#include "family.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

variant current_variant = {.l1_ratio = 1};

problem make_problem(vector x, vector y)
{
    return (problem){.rows = y.length,
                     .cols = x.length / y.length,
                     .x = x,
                     .y = y,
                     .storage = current_variant.storage,
                     .family = current_variant.family,
                     .l1_ratio = current_variant.l1_ratio,
                     .intercept = true,
                     .standardize = true};
}

vector make_interaction(void)
{
    return VECTOR(1, -1, -1, 1, -1, 1, 1, -1);
}

problem make_orthogonal(void)
{
    const vector a = VECTOR(1, 1, 1, 1, -1, -1, -1, -1);
    const vector b = VECTOR(1, 1, -1, -1, 1, 1, -1, -1);
    const vector c = VECTOR(1, -1, 1, -1, 1, -1, 1, -1);
    const vector signal = add_scaled(add_scaled(scale_and_shift(a, 3, 5), -2, b), 0.5, c);
    return make_problem(concatenate(concatenate(a, b), c),
                        add_scaled(signal, 0.25, make_interaction()));
}

vector draw_response(problem p, int64_t active_count, generator *g)
{
    static const double effects[] = {3, -2, 1.5};
    const vector y = make_filled(p.rows, 1);
    for (int64_t j = 0; j < active_count && j < p.cols; j++)
        for (int64_t i = 0; i < p.rows; i++)
            y.data[i] += effects[j % 3] * p.x.data[j * p.rows + i];
    const double damping = fmax(4, compute_max_abs(y) / 3);
    for (int64_t i = 0; i < p.rows; i++) {
        const double mean = (double)compute_mean(p.family, y.data[i] / damping);
        switch (p.family) {
        case PENREG_BINOMIAL: y.data[i] = draw_bernoulli(g, mean); break;
        case PENREG_POISSON: y.data[i] = draw_poisson(g, mean); break;
        default: y.data[i] += draw_normal(g);
        }
    }
    return y;
}

problem make_correlated(int64_t rows, int64_t cols, uint64_t seed)
{
    generator g = {seed};
    const vector common_factor = draw_normals(&g, rows);
    problem p = make_problem(draw_normals(&g, rows * cols), common_factor);
    for (int64_t k = 0; k < p.x.length; k++)
        p.x.data[k] += common_factor.data[k % rows] / 2;
    p.y = draw_response(p, 3, &g);
    return p;
}

problem make_integer(int64_t rows, int64_t cols, double density, uint64_t seed)
{
    generator g = {seed};
    const vector common_factor = draw_normals(&g, rows);
    problem p = make_problem(make_zeros(rows * cols), common_factor);
    for (int64_t k = 0; k < p.x.length; k++)
        if (draw_bernoulli(&g, density))
            p.x.data[k] = round(2 * draw_normal(&g) + common_factor.data[k % rows] + 0.5);
    p.y = draw_response(p, 3, &g);
    return p;
}

problem make_sample(void)
{
    return current_variant.is_wide ? make_integer(30, 45, 0.7, 1) : make_integer(60, 8, 0.7, 1);
}

problem add_weights_and_offset(problem p)
{
    generator g = {2};
    p.offset = scale_and_shift(draw_normals(&g, p.rows), 0.3, 0.1);
    p.weights = make_zeros(p.rows);
    for (int64_t i = 0; i < p.rows; i++)
        p.weights.data[i] = i % 7 == 3 ? 0 : draw_log_uniform(&g, 0.3, 3);
    return p;
}

problem add_constraints(problem p)
{
    p.factors = scale_and_shift(to_vector(make_cycle(p.cols, 3)), 0.75, 0.5);
    p.factors.data[2] = 0;
    p.factors.data[4] = INFINITY;
    p.lower = make_filled(p.cols, -0.1);
    p.upper = make_filled(p.cols, INFINITY);
    p.lower.data[3] = 0;
    p.upper.data[0] = 0.15;
    return p;
}

char *read_file(const char *path, int64_t *size)
{
    char full_path[4096];
    (void)snprintf(full_path, sizeof full_path, "%s/%s", SOURCE_DIR, path);
    FILE *file = fopen(full_path, "rb");
    assert_non_null(file);
    assert_int_equal(fseek(file, 0, SEEK_END), 0);
    const long length = ftell(file);
    char *text = alloc_scoped(length + 1, 1);
    rewind(file);
    assert_int_equal(fread(text, 1, (size_t)length, file), length);
    assert_int_equal(fclose(file), 0);
    if (size) *size = length;
    return text;
}

static vector parse_numbers(const char *text)
{
    vector numbers = {make_zeros((int64_t)strlen(text)).data, 0};
    for (;;) {
        char *end = NULL;
        numbers.data[numbers.length] = strtod(text, &end);
        if (end == text) return numbers;
        numbers.length++;
        text = end + strspn(end, ",");
    }
}

problem parse_table(const char *text, int64_t width, bool response_first)
{
    const vector numbers = parse_numbers(text);
    const int64_t rows = numbers.length / width;
    const vector table = make_zeros(numbers.length);
    assert_true(rows > 0 && numbers.length % width == 0);
    for (int64_t k = 0; k < numbers.length; k++)
        table.data[k % width * rows + k / width] = numbers.data[k];
    const int64_t size = numbers.length - rows;
    return make_problem(get_slice(table, response_first ? rows : 0, size),
                        get_slice(table, response_first ? 0 : size, rows));
}
