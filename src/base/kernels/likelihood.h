/* Kernels for the binomial and Poisson likelihoods. */
#include "base/kernels/vector.h"

/* e^345 is 1e150, so the square of a clamped exponential, or of its inverse, is a normal number. */
#define MAX_EXPONENT 345

/* The IEEE 754 double format. */
enum { EXPONENT_BIAS = 1023, EXPONENT_MASK = 2047, FRACTION_BITS = 52 };

#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

/* The coefficients, an even number, come highest first. Horner's rule runs on the odd and the even
 * powers in parallel, which halves its chain of dependent operations. */
INLINE vec evaluate_polynomial(const double *coefficients, int count, vec x)
{
    vec odd = broadcast(coefficients[0]);
    vec even = broadcast(coefficients[1]);
    UNROLLED for (int k = 2; k < count; k += 2)
    {
        odd = odd * (x * x) + coefficients[k];
        even = even * (x * x) + coefficients[k + 1];
    }
    return odd * x + even;
}

/* e^x = 2^k e^r with |r| <= ln(2) / 2, where 14 terms of the series give full precision. The
 * argument is clamped to MAX_EXPONENT. */
INLINE vec compute_exp(vec x)
{
    static const double INVERSE_FACTORIALS[] = {1.0 / 6227020800,
                                                1.0 / 479001600,
                                                1.0 / 39916800,
                                                1.0 / 3628800,
                                                1.0 / 362880,
                                                1.0 / 40320,
                                                1.0 / 5040,
                                                1.0 / 720,
                                                1.0 / 120,
                                                1.0 / 24,
                                                1.0 / 6,
                                                1.0 / 2,
                                                1.0,
                                                1.0};
    const double ln2_high = 0x1.62e42feep-1; /* k times this is exact. */
    const double ln2_low = 0x1.a39ef35793c76p-33;
    x = -max_lanes(-max_lanes(x, broadcast(-MAX_EXPONENT)), broadcast(-MAX_EXPONENT));
    const vec rounded = x * M_LOG2E + ROUNDING_SHIFT;
    const vec k = rounded - ROUNDING_SHIFT;
    const vec r = (x - k * ln2_high) - k * ln2_low;
    return evaluate_polynomial(INVERSE_FACTORIALS, COUNT_OF(INVERSE_FACTORIALS), r) *
           (vec)((((mask)rounded + EXPONENT_BIAS) & EXPONENT_MASK) << FRACTION_BITS);
}

/* log(1 + x) = 2 atanh(t) with t = x / (2 + x), which is at most 1/3 for x in [0, 1]. */
INLINE vec compute_log1p(vec x)
{
    static const double SERIES[] = {2.0 / 31, 2.0 / 29, 2.0 / 27, 2.0 / 25, 2.0 / 23, 2.0 / 21,
                                    2.0 / 19, 2.0 / 17, 2.0 / 15, 2.0 / 13, 2.0 / 11, 2.0 / 9,
                                    2.0 / 7,  2.0 / 5,  2.0 / 3,  2.0};
    const vec t = x / (2 + x);
    return evaluate_polynomial(SERIES, COUNT_OF(SERIES), t * t) * t;
}

typedef struct row_terms {
    vec loss, residual, variance;
} row_terms;

/* Both mu and 1 - mu are formed without a subtraction, so neither cancels near 0 or 1. */
INLINE row_terms compute_binomial_terms(vec eta, vec y)
{
    const vec odds = compute_exp(-abs_lanes(eta));
    const vec p_major = 1 / (1 + odds);
    const vec p_minor = odds * p_major;
    const mask is_positive = eta > 0;
    const vec minor_label = select_lanes(is_positive, 1 - y, y);
    const vec minor_residual = p_minor - minor_label;
    return (row_terms){compute_log1p(odds) + minor_label * abs_lanes(eta),
                       select_lanes(is_positive, minor_residual, -minor_residual),
                       p_major * p_minor};
}

/* Beyond the clamp the loss must still increase with eta, or the line search could accept a
 * divergent step. */
INLINE row_terms compute_poisson_terms(vec eta, vec y)
{
    const vec mu = compute_exp(eta);
    return (row_terms){mu + y * select_lanes(eta > MAX_EXPONENT, eta, -eta), y - mu, mu};
}

INLINE pr_likelihood_sums evaluate_rows(const pr_likelihood_rows *rows,
                                        row_terms (*compute_terms)(vec, vec))
{
    const int64_t n = rows->count;
    row_terms sum = {{0}, {0}, {0}};
    vec pearson = {0};
    vec bound_squares = {0};
    for (int64_t i = 0; i < n; i += LANES) {
        const vec w = load_weights(rows->weights, i, n);
        const vec eta = select_lanes(w > 0, load(rows->eta + i, n - i), broadcast(0));
        const row_terms row = compute_terms(eta, load(rows->y + i, n - i));
        const vec bound = abs_lanes(row.residual) + row.variance * (1 + abs_lanes(eta));
        store(rows->residual + i, n - i, w * row.residual);
        store(rows->variance + i, n - i, w * row.variance);
        sum.loss += w * row.loss;
        sum.residual += w * row.residual;
        sum.variance += w * row.variance;
        pearson += w * row.residual * row.residual / row.variance;
        bound_squares += w * bound * bound;
    }
    return (pr_likelihood_sums){reduce_sum(sum.loss), reduce_sum(sum.residual),
                                reduce_sum(sum.variance), reduce_sum(pearson),
                                reduce_sum(bound_squares)};
}

static pr_likelihood_sums evaluate_binomial(const pr_likelihood_rows *rows)
{
    return evaluate_rows(rows, compute_binomial_terms);
}

static pr_likelihood_sums evaluate_poisson(const pr_likelihood_rows *rows)
{
    return evaluate_rows(rows, compute_poisson_terms);
}
