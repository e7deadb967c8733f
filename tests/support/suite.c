#include "suite.h"

#include "family.h"

#include <stdio.h>
#include <stdlib.h>

enum { MAX_TESTS = 2048, VARIANT_COUNT = 3 * 3 * 2 * STORAGE_COUNT };

typedef struct instance {
    char name[200];
    void (*body)(void);
    variant variant;
} instance;

static instance instances[MAX_TESTS];
static struct CMUnitTest tests[MAX_TESTS];
static size_t test_count;

static void run_instance(void **state)
{
    const instance *test = *state;
    current_variant = test->variant;
    test->body();
}

static int tear_down(void **state)
{
    (void)state;
    run_cleanups();
    return 0;
}

static void add_instance(const char *name, void (*body)(void), unsigned axes, variant v)
{
    static const char *const penalties[] = {" ridge", " elastic_net", " lasso"};
    const char *shape = v.is_wide ? " wide" : " tall";
    if (test_count == MAX_TESTS) abort();
    instance *test = &instances[test_count];
    *test = (instance){.body = body, .variant = v};
    (void)snprintf(test->name, sizeof test->name, "%s%s%s%s%s%s%s", name,
                   axes & PENALTY ? penalties[(int)(2 * v.l1_ratio)] : "", axes & FAMILY ? " " : "",
                   axes & FAMILY ? get_family_name(v.family) : "", axes & SHAPE ? shape : "",
                   axes & STORAGE ? " " : "",
                   axes & STORAGE ? STORAGE_FORMATS[v.storage].name : "");
    tests[test_count++] = (struct CMUnitTest){test->name, run_instance, NULL, tear_down, test};
}

void register_test(const char *name, void (*body)(void), unsigned axes)
{
    for (int k = 0; k < VARIANT_COUNT; k++) {
        const variant v = {1 - k % 3 / 2.0, k / 3 % 3, k / 18, k / 9 % 2};
        const unsigned varied_axes = (v.l1_ratio < 1 ? PENALTY : 0) | (v.family ? FAMILY : 0) |
                                     (v.is_wide ? SHAPE : 0) | (v.storage ? STORAGE : 0);
        if ((varied_axes & ~axes) == 0) add_instance(name, body, axes, v);
    }
}

int main(int argc, char **argv)
{
    if (argc > 1) cmocka_set_test_filter(argv[1]);
    const int failures = _cmocka_run_group_tests(argv[0], tests, test_count, NULL, NULL);
    return failures == 0 && test_count > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
