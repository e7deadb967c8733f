/* Whether a problem has a finite minimizer. */
#ifndef TESTS_PROPERTY_EXISTENCE_H
#define TESTS_PROPERTY_EXISTENCE_H

#include "../support/problem.h"

typedef enum existence { EXISTS, UNDETERMINED, DOES_NOT_EXIST } existence;

/** For every target and lambda of the problem at once. */
existence check_existence(problem p);

#endif
