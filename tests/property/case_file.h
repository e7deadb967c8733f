/* A case as text: one line for each field, with its name, its length and its values. */
#ifndef TESTS_PROPERTY_CASE_FILE_H
#define TESTS_PROPERTY_CASE_FILE_H

#include "random_case.h"

#include <stdio.h>

void write_case(random_case test_case, FILE *file);
random_case read_case(const char *path);

#endif
