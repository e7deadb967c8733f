/* Random problems with the features of real data: ties, collinearity, outliers and extreme
 * scales. */
#ifndef TESTS_PROPERTY_RANDOM_CASE_H
#define TESTS_PROPERTY_RANDOM_CASE_H

#include "../support/fixtures.h"

typedef struct random_case {
    problem p;
    generator g;   /**< The checks continue to draw from it. */
    char *columns; /**< A letter for each column: see COLUMN_KINDS in random_case.c. */
    char response; /**< The same for y. */
} random_case;

random_case draw_case(uint64_t seed);

/** Whether no column is badly scaled, or nearly but not exactly dependent on the others. */
bool is_well_conditioned(const random_case *t);

/** The settings, in one line. */
void print_case(const random_case *t);

#endif
