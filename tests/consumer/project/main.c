/* A user's program, in strict C99. It succeeds if the linked library reproduces a closed form. */
#include <penreg.h>

#include <stdio.h>

static int is_near(double value, double expected)
{
    return value > expected - 1e-9 && value < expected + 1e-9;
}

int main(void)
{
    /* Orthogonal columns and y = 5 + 3 x0 + 0.5 x1. Ridge at lambda = n halves the slopes. */
    const double x[] = {1, 1, -1, -1, 1, -1, 1, -1}, y[] = {8.5, 7.5, 2.5, 1.5};
    double intercept = 0, beta[2] = {0, 0};
    if (penreg_ridge(x, y, 4, 2, 4, &intercept, beta) != PENREG_OK) {
        puts(penreg_last_error());
        return 1;
    }
    printf("libpenreg %s: %g, %g, %g\n", penreg_version(), intercept, beta[0], beta[1]);
    return !(is_near(intercept, 5) && is_near(beta[0], 1.5) && is_near(beta[1], 0.25));
}
