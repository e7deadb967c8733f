#include "vector.h"

#include "cleanup.h"

#include <math.h>

vector make_zeros(int64_t length)
{
    return (vector){alloc_scoped(length, sizeof(double)), length};
}

vector make_filled(int64_t length, double value)
{
    return scale_and_shift(make_zeros(length), 1, value);
}

vector make_geometric(double first, double last, int64_t length)
{
    vector v = make_filled(length, first);
    for (int64_t i = 1; i < length; i++)
        v.data[i] *= pow(last / first, (double)i / (double)(length - 1));
    return v;
}

vector copy_vector(vector v)
{
    return concatenate(v, (vector){0});
}

vector concatenate(vector a, vector b)
{
    vector v = make_zeros(a.length + b.length);
    for (int64_t i = 0; i < a.length; i++)
        v.data[i] = a.data[i];
    for (int64_t i = 0; i < b.length; i++)
        v.data[a.length + i] = b.data[i];
    return v;
}

vector gather(vector v, indices selection)
{
    vector result = make_zeros(selection.length);
    for (int64_t i = 0; i < selection.length; i++)
        result.data[i] = v.data[selection.data[i]];
    return result;
}

vector get_slice(vector v, int64_t first, int64_t length)
{
    return (vector){v.data + first, length};
}

vector scale_and_shift(vector v, double factor, double shift)
{
    vector result = make_zeros(v.length);
    for (int64_t i = 0; i < v.length; i++)
        result.data[i] = factor * v.data[i] + shift;
    return result;
}

vector add_scaled(vector a, double factor, vector b)
{
    vector result = copy_vector(a);
    for (int64_t i = 0; i < a.length; i++)
        result.data[i] += factor * b.data[i];
    return result;
}

double get_or_default(vector v, int64_t i, double default_value)
{
    if (v.length == 0) return default_value;
    return v.data[v.length == 1 ? 0 : i];
}

double compute_sum(vector v)
{
    long double total = 0;
    for (int64_t i = 0; i < v.length; i++)
        total += v.data[i];
    return (double)total;
}

double compute_max_abs(vector v)
{
    double max_abs = 0;
    for (int64_t i = 0; i < v.length; i++)
        if (isnan(v.data[i]) || fabs(v.data[i]) > max_abs) max_abs = fabs(v.data[i]);
    return max_abs;
}

int64_t count_nonzeros(vector v)
{
    int64_t count = 0;
    for (int64_t i = 0; i < v.length; i++)
        count += v.data[i] != 0;
    return count;
}

int64_t find_argmin(vector v)
{
    int64_t argmin = 0;
    for (int64_t i = 1; i < v.length; i++)
        if (v.data[i] < v.data[argmin]) argmin = i;
    return argmin;
}

bool is_all_finite(vector v)
{
    return isfinite(compute_max_abs(v));
}

static indices alloc_indices(int64_t length)
{
    return (indices){alloc_scoped(length, sizeof(int64_t)), length};
}

indices make_range(int64_t first, int64_t end)
{
    indices v = alloc_indices(end - first);
    for (int64_t i = 0; i < v.length; i++)
        v.data[i] = first + i;
    return v;
}

indices make_cycle(int64_t length, int64_t period)
{
    indices v = alloc_indices(length);
    for (int64_t i = 0; i < length; i++)
        v.data[i] = i % period;
    return v;
}

indices find_indices(indices labels, int64_t label, bool equal)
{
    vector is_selected = make_zeros(labels.length);
    for (int64_t i = 0; i < labels.length; i++)
        is_selected.data[i] = (labels.data[i] == label) == equal;
    return repeat_indices(is_selected);
}

indices repeat_indices(vector counts)
{
    indices v = alloc_indices((int64_t)compute_sum(counts));
    int64_t *next = v.data;
    for (int64_t i = 0; i < counts.length; i++)
        for (int64_t k = 0; k < (int64_t)counts.data[i]; k++)
            *next++ = i;
    return v;
}

indices to_indices(vector v)
{
    indices result = alloc_indices(v.length);
    for (int64_t i = 0; i < v.length; i++)
        result.data[i] = (int64_t)v.data[i];
    return result;
}

vector to_vector(indices v)
{
    vector result = make_zeros(v.length);
    for (int64_t i = 0; i < v.length; i++)
        result.data[i] = (double)v.data[i];
    return result;
}
