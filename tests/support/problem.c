#include "problem.h"

int64_t count_targets(problem p)
{
    return p.y.length / p.rows;
}

double get_tolerance(problem p)
{
    return p.tol > 0 ? p.tol : 1e-7;
}

double sum_weights(problem p)
{
    return p.weights.length ? compute_sum(p.weights) : (double)p.rows;
}

vector get_column(problem p, int64_t j)
{
    return get_slice(p.x, j * p.rows, p.rows);
}

void set_column(problem p, int64_t j, vector values)
{
    for (int64_t i = 0; i < p.rows; i++)
        get_column(p, j).data[i] = values.data[i];
}

problem add_column(problem p, vector values)
{
    p.x = concatenate(p.x, values);
    p.cols++;
    return p;
}

problem convert_storage(problem p, storage_id id)
{
    p.storage = id;
    return p;
}

problem add_target(problem p, vector y)
{
    p.y = concatenate(p.y, y);
    return p;
}

problem select_target(problem p, int64_t target)
{
    p.y = get_slice(p.y, target * p.rows, p.rows);
    if (p.start.length) p.start = get_slice(p.start, target * p.cols, p.cols);
    return p;
}

/* The chosen rows of a column-major matrix of the given height. */
static vector gather_rows(vector matrix, int64_t height, indices rows)
{
    const int64_t width = matrix.length / height;
    vector subset = make_zeros(rows.length * width);
    for (int64_t j = 0; j < width; j++)
        for (int64_t i = 0; i < rows.length; i++)
            subset.data[j * rows.length + i] = matrix.data[j * height + rows.data[i]];
    return subset;
}

problem select_rows(problem p, indices rows)
{
    p.x = gather_rows(p.x, p.rows, rows);
    p.y = gather_rows(p.y, p.rows, rows);
    p.weights = gather_rows(p.weights, p.rows, rows);
    p.offset = gather_rows(p.offset, p.rows, rows);
    p.rows = rows.length;
    return p;
}

problem select_columns(problem p, indices columns)
{
    problem subset = p;
    subset.cols = columns.length;
    subset.x = make_zeros(p.rows * columns.length);
    for (int64_t j = 0; j < columns.length; j++)
        set_column(subset, j, get_column(p, columns.data[j]));
    subset.factors = gather_rows(p.factors, p.cols, columns);
    subset.start = gather_rows(p.start, p.cols, columns);
    if (p.lower.length > 1) subset.lower = gather(p.lower, columns);
    if (p.upper.length > 1) subset.upper = gather(p.upper, columns);
    return subset;
}

problem disable_preprocessing(problem p)
{
    p.intercept = false;
    p.standardize = false;
    return p;
}
