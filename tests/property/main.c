/* test_property COUNT FIRST_SEED   fit COUNT random problems, and report each that fails
 * test_property --write SEED       print the problem of a seed, as a file for hard/
 * test_property FILE...            fit the problems in these files, under every transformation */
#include "../support/cleanup.h"
#include "case_file.h"
#include "properties.h"

#include <ctype.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { TIMEOUT_SECONDS = 120, MIN_FITS_FOR_RATES = 2000 };

/* The fractions of fits that may report that they did not converge: a few times what is observed.
 * Plain descent is capped at 300 sweeps, and moments cannot resolve what a Gram matrix loses. */
static const double MAX_NONCONVERGED_RATE[FIT_CLASS_COUNT] = {
    [FIT_BY_DESCENT] = 0.3, [FIT_FROM_MOMENTS] = 0.02, [FIT_BY_DEFAULT] = 1e-3};
static const char *const FIT_CLASS_NAMES[FIT_CLASS_COUNT] = {[FIT_BY_DESCENT] = "plain descent",
                                                             [FIT_FROM_MOMENTS] = "moments",
                                                             [FIT_BY_DEFAULT] = "default"};

static char crash_message[512];

static void report_crash(int number)
{
    const ssize_t written = write(STDOUT_FILENO, crash_message, strlen(crash_message));
    _exit(written < 0 ? EXIT_FAILURE : 128 + number);
}

static bool run_case(const char *name, random_case test_case, bool is_exhaustive, counters *counts)
{
    (void)snprintf(crash_message, sizeof crash_message, "%s: crashed or timed out\n", name);
    alarm(TIMEOUT_SECONDS);
    const char *failure = find_failure(&test_case, is_exhaustive, counts);
    if (failure) {
        printf("%s: %s\n    ", name, failure);
        print_case(&test_case);
        (void)fflush(stdout);
    }
    run_cleanups();
    return !failure;
}

static int count_excessive_rates(const counters *counts)
{
    int failure_count = 0;
    for (int k = 0; k < FIT_CLASS_COUNT; k++) {
        const double rate = (double)counts->nonconverged[k] / (double)counts->fits[k];
        const bool is_excessive =
            counts->fits[k] >= MIN_FITS_FOR_RATES && rate > MAX_NONCONVERGED_RATE[k];
        printf("%s: %lld fits, of which %lld did not converge%s\n", FIT_CLASS_NAMES[k],
               (long long)counts->fits[k], (long long)counts->nonconverged[k],
               is_excessive ? ", which exceeds the maximum rate" : "");
        failure_count += is_excessive;
    }
    return failure_count;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        (void)fprintf(stderr, "usage: test_property COUNT FIRST_SEED | --write SEED | FILE...\n");
        return EXIT_FAILURE;
    }
    const unsigned long long first_seed = argc == 3 ? strtoull(argv[2], NULL, 10) : 0;
    if (!strcmp(argv[1], "--write")) {
        write_case(draw_case(first_seed), stdout);
        run_cleanups();
        return EXIT_SUCCESS;
    }
    const struct sigaction action = {.sa_handler = report_crash};
    const int fatal[] = {SIGALRM, SIGABRT, SIGSEGV, SIGFPE};
    for (int k = 0; k < COUNT(fatal); k++)
        sigaction(fatal[k], &action, NULL);
    setenv("CMOCKA_TEST_ABORT", "1", 1);

    const bool is_random = isdigit((unsigned char)argv[1][0]);
    const long long count = is_random ? strtoll(argv[1], NULL, 10) : argc - 1;
    counters counts = {0};
    long long failure_count = 0;
    for (long long k = 0; k < count; k++) {
        char name[32];
        (void)snprintf(name, sizeof name, "seed %llu", first_seed + k);
        failure_count += is_random ? !run_case(name, draw_case(first_seed + k), false, &counts)
                                   : !run_case(argv[k + 1], read_case(argv[k + 1]), true, &counts);
    }
    if (is_random) failure_count += count_excessive_rates(&counts);
    printf("%lld failures in %lld problems, of which %lld had no solution\n", failure_count, count,
           (long long)counts.no_solution);
    return failure_count == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
