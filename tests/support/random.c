#include "random.h"

#include <math.h>

/* SplitMix64 (Steele, Lea and Flood, 2014). */
static uint64_t draw_bits(generator *g)
{
    g->state += 0x9e3779b97f4a7c15U;
    uint64_t bits = g->state;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
}

double draw_uniform(generator *g)
{
    return ((double)(draw_bits(g) >> 12) + 0.5) * 0x1p-52;
}

double draw_normal(generator *g)
{
    const double radius = sqrt(-2 * log(draw_uniform(g)));
    return radius * cos(2 * M_PI * draw_uniform(g));
}

/* Counts the events of a Poisson process in unit time; a large mean uses the normal
 * approximation. */
double draw_poisson(generator *g, double mean)
{
    if (mean > 50) return fmax(0, round(mean + sqrt(mean) * draw_normal(g)));
    double count = 0;
    double remaining_time = mean + log(draw_uniform(g));
    while (remaining_time > 0) {
        remaining_time += log(draw_uniform(g));
        count++;
    }
    return count;
}

double draw_log_uniform(generator *g, double low, double high)
{
    return low * pow(high / low, draw_uniform(g));
}

int64_t draw_index(generator *g, int64_t end)
{
    return (int64_t)(draw_bits(g) % (uint64_t)end);
}

bool draw_bernoulli(generator *g, double probability)
{
    return draw_uniform(g) < probability;
}

double draw_choice(generator *g, vector choices)
{
    return choices.data[draw_index(g, choices.length)];
}

vector draw_normals(generator *g, int64_t length)
{
    vector v = make_zeros(length);
    for (int64_t i = 0; i < length; i++)
        v.data[i] = draw_normal(g);
    return v;
}

indices draw_permutation(generator *g, int64_t length)
{
    indices order = make_range(0, length);
    for (int64_t i = 1; i < length; i++) {
        const int64_t other = draw_index(g, i + 1);
        order.data[i] = order.data[other];
        order.data[other] = i;
    }
    return order;
}
