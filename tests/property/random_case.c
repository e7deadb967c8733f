#include "random_case.h"

#include "../support/cleanup.h"
#include "../support/family.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* n normal, t ties, s sparse, h one-hot, d duplicate, l linear in two others, k constant, z zero;
 * and the ill-conditioned ones: c correlated, e nearly constant, m huge mean, o outlier, u odd
 * unit, U extreme unit, T timestamp, E end time, S sentinel. */
static const char COLUMN_KINDS[] = "nnnttsshdlkzcemouUTES";
static const char ILL_CONDITIONED_KINDS[] = "cemouUTES";

static int64_t draw_size(generator *g)
{
    if (draw_bernoulli(g, 0.01)) return 60 + draw_index(g, 140);
    if (draw_bernoulli(g, 0.15)) return 1 + draw_index(g, 2);
    return 3 + draw_index(g, draw_bernoulli(g, 0.5) ? 10 : 45);
}

/* Safe screening starts at 128 columns. Tall shapes reach the Gram matrices, and give likelihoods a
 * finite solution at lambda = 0. */
static void draw_shape(generator *g, int64_t *rows, int64_t *cols)
{
    const double kind = draw_uniform(g);
    *rows = kind < 0.1 ? 100 + draw_index(g, 400) : draw_size(g);
    *cols = kind > 0.93 ? 128 + draw_index(g, 150) : draw_size(g);
}

static vector draw_previous_column(random_case *t, int64_t j)
{
    return j > 0 ? get_column(t->p, draw_index(&t->g, j)) : draw_normals(&t->g, t->p.rows);
}

/* One level of a factor. Successive levels take the unassigned rows, so that several of them tend
 * to a full set of dummies. */
static vector draw_dummy_column(random_case *t, int64_t j, vector noise)
{
    const vector level = make_zeros(noise.length);
    const double threshold = draw_bernoulli(&t->g, 0.4) ? INFINITY : -0.3;
    for (int64_t i = 0; i < noise.length; i++)
        level.data[i] = noise.data[i] < threshold;
    for (int64_t k = 0; k < j; k++)
        for (int64_t i = 0; i < noise.length && t->columns[k] == 'h'; i++)
            if (get_column(t->p, k).data[i] != 0) level.data[i] = 0;
    return level;
}

/* A year of epoch seconds, milliseconds or nanoseconds. */
static vector draw_timestamps(generator *g, vector noise)
{
    const double scale = draw_choice(g, VECTOR(1, 1e3, 1e9));
    return scale_and_shift(noise, 1e7 * scale, 1.7e9 * scale);
}

/* The previous column, which becomes a start time, plus a short duration. */
static vector draw_end_times(random_case *t, int64_t j, vector duration)
{
    const vector start = draw_timestamps(&t->g, draw_normals(&t->g, duration.length));
    for (int64_t i = 0; j > 0 && i < start.length; i++)
        get_column(t->p, j - 1).data[i] = round_to_storage(t->p.storage, start.data[i]);
    if (j > 0) t->columns[j - 1] = 'T';
    return add_scaled(start, draw_log_uniform(&t->g, 1e-10, 1e-6) * start.data[0],
                      scale_and_shift(duration, 1, 4));
}

/* A code for a missing value, in a few rows. In half of the columns y agrees with its sign. */
static vector draw_sentinels(generator *g, vector signal)
{
    const vector x = copy_vector(signal);
    const double sentinel = draw_choice(g, VECTOR(-9999, 999999, -999999999, 1e12, -1e12));
    const bool is_informative = draw_bernoulli(g, 0.5);
    for (int64_t count = draw_index(g, 3); count >= 0; count--) {
        const int64_t i = draw_index(g, x.length);
        x.data[i] = sentinel;
        if (is_informative) signal.data[i] = copysign(4, sentinel);
    }
    return x;
}

static vector draw_column(random_case *t, int64_t j, vector noise)
{
    generator *g = &t->g;
    const vector other = draw_previous_column(t, j);
    switch (t->columns[j]) {
    case 't': return to_vector(to_indices(scale_and_shift(noise, 1.2, 0.5)));
    case 's':
        for (int64_t i = 0; i < noise.length; i++)
            noise.data[i] *= 3 * draw_bernoulli(g, 0.15);
        return noise;
    case 'h': return draw_dummy_column(t, j, noise);
    case 'd': return scale_and_shift(other, draw_choice(g, VECTOR(1, 1, -1, 2)), 0);
    case 'l': return add_scaled(other, -1, draw_previous_column(t, j));
    case 'k': return make_filled(noise.length, draw_choice(g, VECTOR(1, 0.1, -7, 100)));
    case 'z': return make_zeros(noise.length);
    case 'c':
        return add_scaled(other, draw_log_uniform(g, 1e-4, 0.3) * compute_max_abs(other), noise);
    case 'e': return scale_and_shift(noise, draw_log_uniform(g, 1e-9, 1e-3), 1);
    case 'm': return scale_and_shift(noise, 1, draw_log_uniform(g, 1e2, 1e9));
    case 'u': return scale_and_shift(noise, draw_log_uniform(g, 1e-6, 1e6), 0);
    case 'U': return scale_and_shift(noise, draw_choice(g, VECTOR(1e-8, 1e8, 1e15)), 0);
    case 'T': return draw_timestamps(g, noise);
    case 'E': return draw_end_times(t, j, noise);
    case 'S': return draw_sentinels(g, noise);
    default: return scale_and_shift(noise, 2, 0);
    }
}

/* Returns what y may depend on: each column, or the duration or the true values behind it. */
static problem draw_columns(random_case *t)
{
    const problem signals = make_problem(copy_vector(t->p.x), t->p.y);
    generator *g = &t->g;
    const double special_fraction = draw_choice(g, VECTOR(0, 0.2, 0.6, 1));
    const int64_t kinds = (int64_t)(strlen(COLUMN_KINDS) -
                                    (draw_bernoulli(g, 0.5) ? strlen(ILL_CONDITIONED_KINDS) : 0));
    const char default_kind = "nnts"[draw_index(g, 4)];
    t->columns = alloc_scoped(t->p.cols + 1, 1);
    for (int64_t j = 0; j < t->p.cols; j++) {
        t->columns[j] =
            draw_bernoulli(g, special_fraction) ? COLUMN_KINDS[draw_index(g, kinds)] : default_kind;
        const vector noise = draw_normals(g, t->p.rows);
        const vector x = draw_column(t, j, noise);
        if (t->columns[j] == 'o') {
            const double outlier = draw_log_uniform(g, 1e2, 1e6);
            x.data[draw_index(g, x.length)] = outlier;
        }
        for (int64_t i = 0; i < x.length; i++)
            get_column(t->p, j).data[i] = round_to_storage(t->p.storage, x.data[i]);
        set_column(signals, j, strchr("ES", t->columns[j]) ? noise : get_column(t->p, j));
    }
    return signals;
}

/* A combination of a few columns, each scaled to a range of about 1. */
static vector draw_signal(random_case *t, problem signals)
{
    vector signal = make_zeros(t->p.rows);
    const double strength = draw_choice(&t->g, VECTOR(0, 0.5, 2, 2));
    for (int64_t k = draw_index(&t->g, 5); k >= 0; k--) {
        const vector x = get_column(signals, draw_index(&t->g, t->p.cols));
        const vector shifted = scale_and_shift(x, 1, -x.data[0]);
        const double effect = strength * draw_normal(&t->g);
        if (compute_max_abs(shifted) > 0)
            signal = add_scaled(signal, effect / compute_max_abs(shifted), shifted);
    }
    return signal;
}

/* n noisy, x exact (so separable), t ties or proportions, k constant, m large mean (or a rare
 * class), o with an outlier, u rescaled. */
static double draw_value(random_case *t, double signal, double size)
{
    generator *g = &t->g;
    const char kind = t->response;
    const double mean = (double)compute_mean(t->p.family, signal);
    if (kind == 'k') return t->p.family == PENREG_BINOMIAL ? 0.25 : 3;
    if (t->p.family == PENREG_BINOMIAL) {
        if (kind == 't') return round(4 * draw_uniform(g) * mean) / 4;
        return kind == 'x' ? signal > 0 : draw_bernoulli(g, kind == 'm' ? mean / 8 : mean);
    }
    if (kind == 'x') return mean;
    if (kind == 'o' && draw_bernoulli(g, 0.05)) return size;
    if (t->p.family == PENREG_POISSON)
        return draw_poisson(g, kind == 'm' ? size * mean : kind == 't' ? mean / 8 : mean);
    const double y = mean + 0.5 * draw_normal(g) + (kind == 'm' ? size : 1);
    return kind == 't' ? round(y) : kind == 'u' ? y * size / 1e4 : y;
}

static void draw_responses(random_case *t, problem signals)
{
    const int64_t targets = draw_bernoulli(&t->g, 0.1) ? 2 : 1;
    const double size = draw_log_uniform(&t->g, 10, 1e7);
    t->response = "nnnnnnxxttkmmou"[draw_index(&t->g, 15)];
    t->p.y.length = 0;
    for (int64_t target = 0; target < targets; target++) {
        const vector y = draw_signal(t, signals);
        for (int64_t i = 0; i < y.length; i++)
            y.data[i] = draw_value(t, y.data[i], size);
        t->p = add_target(t->p, y);
    }
}

static vector draw_weights(generator *g, int64_t rows)
{
    const vector weights = make_zeros(rows);
    const double range = draw_choice(g, VECTOR(0, 0, 3, 1e3));
    for (int64_t i = 0; i < rows; i++)
        weights.data[i] =
            range > 0 ? draw_log_uniform(g, 1 / range, range) : (double)draw_index(g, 4);
    weights.data[draw_index(g, rows)] = 1;
    return weights;
}

static vector draw_factors(generator *g, int64_t cols)
{
    const vector factors = make_zeros(cols);
    const double unpenalized_fraction = draw_choice(g, VECTOR(0, 0.1, 0.4));
    for (int64_t j = 0; j < cols; j++) {
        if (draw_bernoulli(g, unpenalized_fraction)) continue;
        factors.data[j] = draw_bernoulli(g, 0.1) ? INFINITY : draw_log_uniform(g, 0.1, 10);
    }
    return factors;
}

static void draw_bounds(random_case *t)
{
    generator *g = &t->g;
    problem *p = &t->p;
    if (draw_bernoulli(g, 0.4)) {
        p->lower = VECTOR(0);
        return;
    }
    p->lower = make_filled(p->cols, -INFINITY);
    p->upper = make_filled(p->cols, INFINITY);
    for (int64_t j = 0; j < p->cols; j++) {
        const vector x = get_column(*p, j);
        const double range = compute_max_abs(scale_and_shift(x, 1, p->intercept ? -x.data[0] : 0));
        const double bound = draw_log_uniform(g, 0.01, 3) / (range > 0 ? range : 1);
        p->lower.data[j] = draw_choice(g, VECTOR(-INFINITY, -INFINITY, -bound, 0));
        p->upper.data[j] = draw_choice(g, VECTOR(INFINITY, INFINITY, bound, bound, 0));
        const bool may_exclude_zero =
            strchr("nus", t->columns[j]) && range > 0 && !p->weights.length && !p->factors.length;
        if (may_exclude_zero && p->upper.data[j] > 0 && draw_bernoulli(g, 0.1))
            p->lower.data[j] = bound / 2;
    }
}

static void draw_lambdas(generator *g, problem *p)
{
    if (draw_bernoulli(g, 0.5)) {
        p->grid_size = draw_bernoulli(g, 0.1) ? 25 : 1 + (int)draw_index(g, 6);
        return;
    }
    p->lambdas = make_zeros(1 + draw_index(g, 4));
    for (int64_t k = 0; k < p->lambdas.length; k++)
        p->lambdas.data[k] = draw_bernoulli(g, 0.12) ? 0 : draw_log_uniform(g, 1e-3, 100);
}

static void draw_settings(random_case *t)
{
    generator *g = &t->g;
    problem *p = &t->p;
    p->l1_ratio = draw_choice(g, VECTOR(0, 0, 0, 1, 1, 1, 1, 0.5, 0.5, 0.1, 0.9, 0.001, 0.999));
    p->intercept = draw_bernoulli(g, 0.8);
    p->standardize = draw_bernoulli(g, 0.75);
    p->per_observation = draw_bernoulli(g, 0.2);
    p->scale_response = p->family == PENREG_GAUSSIAN && draw_bernoulli(g, 0.15);
    p->tol = draw_choice(g, VECTOR(0, 0, 0, 0, 1e-3, 1e-11));
    if (draw_bernoulli(g, 0.35)) p->weights = draw_weights(g, p->rows);
    if (draw_bernoulli(g, 0.2)) p->offset = draw_normals(g, p->rows);
    if (draw_bernoulli(g, 0.3)) p->factors = draw_factors(g, p->cols);
    if (draw_bernoulli(g, 0.25)) draw_bounds(t);
    if (draw_bernoulli(g, 0.1)) p->start = draw_normals(g, p->cols * count_targets(*p));
    if (draw_bernoulli(g, 0.05)) {
        p->solver = PENREG_SOLVER_DESCENT;
        p->max_iterations = 300;
    }
    draw_lambdas(g, p);
}

random_case draw_case(uint64_t seed)
{
    random_case t = {.g = {seed}};
    int64_t rows = 0;
    int64_t cols = 0;
    draw_shape(&t.g, &rows, &cols);
    t.p = make_problem(make_zeros(rows * cols), make_zeros(rows));
    t.p.storage = draw_bernoulli(&t.g, 0.3) ? COLUMNS : (storage_id)draw_index(&t.g, STORAGE_COUNT);
    t.p.family = draw_bernoulli(&t.g, 0.3) ? PENREG_GAUSSIAN : (penreg_family)draw_index(&t.g, 3);
    draw_responses(&t, draw_columns(&t));
    draw_settings(&t);
    return t;
}

bool is_well_conditioned(const random_case *t)
{
    const bool has_rounded_sums =
        STORAGE_FORMATS[t->p.storage].type == PENREG_FLOAT && strchr(t->columns, 'l');
    return !strpbrk(t->columns, ILL_CONDITIONED_KINDS) && !has_rounded_sums;
}

static void print_name_if_set(const char *name, vector values)
{
    if (values.length > 0) printf(", %s", name);
}

void print_case(const random_case *t)
{
    const problem p = t->p;
    printf("%lld x %lld %s, %s, l1_ratio %g, tol %g, y %c x %lld, columns %s%s%s%s%s%s",
           (long long)p.rows, (long long)p.cols, STORAGE_FORMATS[p.storage].name,
           get_family_name(p.family), p.l1_ratio, get_tolerance(p), t->response,
           (long long)count_targets(p), t->columns, p.intercept ? "" : ", no intercept",
           p.standardize ? "" : ", unstandardized", p.per_observation ? ", per_observation" : "",
           p.scale_response ? ", scale_response" : "", p.solver ? ", descent" : "");
    if (p.grid_size) printf(", grid of %d", p.grid_size);
    print_name_if_set("lambdas", p.lambdas);
    print_name_if_set("weights", p.weights);
    print_name_if_set("offset", p.offset);
    print_name_if_set("factors", p.factors);
    print_name_if_set("lower", p.lower);
    print_name_if_set("upper", p.upper);
    print_name_if_set("start", p.start);
    printf("\n");
}
