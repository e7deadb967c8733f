/* The mathematics of the three families, written from their definitions. */
#ifndef TESTS_FAMILY_H
#define TESTS_FAMILY_H

#include <penreg.h>

typedef long double real;

const char *get_family_name(penreg_family family);

/** The mean at the linear predictor eta, and its derivative. */
real compute_mean(penreg_family family, real eta);
real compute_mean_derivative(penreg_family family, real eta);

/** Half the deviance of y from the mean at eta. Infinite if the family has no such y. */
real compute_half_deviance(penreg_family family, real y, real eta);

#endif
