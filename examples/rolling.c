/* A lasso on a rolling window, without storing the rows: each day is reduced to sufficient
 * statistics (moments), and a window merges its days. The coefficient of x0 drifts from 2 to -2.
 * The rows are stored only to verify that a direct fit gives the same coefficients. */
#include "support.h"

#include <stdio.h>

enum { COLS = 4, DAYS = 12, ROWS_PER_DAY = 250, WINDOW = 4 };

static double x[DAYS * ROWS_PER_DAY * COLS], y[DAYS * ROWS_PER_DAY];

static void simulate_day(int64_t day, uint64_t *seed)
{
    const double true_coefficient = 2 - 4.0 * (double)day / (DAYS - 1);
    for (int64_t i = day * ROWS_PER_DAY; i < (day + 1) * ROWS_PER_DAY; i++) {
        double *row = x + i * COLS;
        for (int j = 0; j < COLS; j++)
            row[j] = 100 + random_normal(seed);
        y[i] = true_coefficient * (row[0] - 100) + row[1] + random_normal(seed);
    }
}

static penreg_data *create_day_data(int64_t first_day, int64_t days)
{
    const int64_t first = first_day * ROWS_PER_DAY;
    return rows_as_data(x + first * COLS, y + first, days * ROWS_PER_DAY, COLS);
}

static void fit_window(penreg_moments *const *days, const penreg_options *options, double *beta)
{
    penreg_moments *window = NULL;
    penreg_path *fit = NULL;
    check(penreg_moments_new(COLS, 1, &window));
    for (int day = 0; day < WINDOW; day++)
        check(penreg_moments_merge(window, days[day]));
    check(penreg_moments_fit(window, options, &fit));
    check(penreg_path_coefficients(fit, 0, 0, 1, beta, COLS));
    penreg_path_free(fit);
    penreg_moments_free(window);
}

static void compare_with_rows(int last_day, const penreg_options *options, const double *beta)
{
    const int days = last_day < WINDOW ? last_day + 1 : WINDOW;
    penreg_data *data = create_day_data(last_day + 1 - days, days);
    penreg_path *fit = NULL;
    double direct[COLS];
    check(penreg_fit(data, options, &fit));
    check(penreg_path_coefficients(fit, 0, 0, 1, direct, COLS));
    if (!(compute_relative_difference(beta, direct, COLS) < 1e-5))
        die("rolling", "the two fits differ");
    penreg_path_free(fit);
    penreg_data_free(data);
}

int main(void)
{
    /* A per-observation loss keeps the scale of lambda constant while the window fills. */
    const double lambda = 0.15;
    penreg_options *options = NULL;
    check(penreg_options_new(&options));
    check(penreg_options_set(options, PENREG_OPT_PER_OBSERVATION, 1));
    check(penreg_options_set(options, PENREG_OPT_TOL, 1e-12));
    check(penreg_options_set_array(options, PENREG_OPT_LAMBDAS, &lambda, 1));

    penreg_moments *ring_buffer[WINDOW] = {0};
    for (int day = 0; day < WINDOW; day++)
        check(penreg_moments_new(COLS, 1, &ring_buffer[day]));

    uint64_t seed = 1;
    printf("day      x0      x1      x2      x3\n");
    for (int day = 0; day < DAYS; day++) {
        simulate_day(day, &seed);
        penreg_data *today = create_day_data(day, 1);
        check(penreg_moments_reset(ring_buffer[day % WINDOW])); /* evict the oldest day */
        check(penreg_moments_add(ring_buffer[day % WINDOW], today, NULL));
        penreg_data_free(today);

        double beta[COLS];
        fit_window(ring_buffer, options, beta);
        compare_with_rows(day, options, beta);
        printf("%3d %7.2f %7.2f %7.2f %7.2f\n", day, beta[0], beta[1], beta[2], beta[3]);
    }
    printf("Every window equals the direct fit of its rows.\n");

    for (int day = 0; day < WINDOW; day++)
        penreg_moments_free(ring_buffer[day]);
    penreg_options_free(options);
    return 0;
}
