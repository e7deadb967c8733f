#include "assertions.h"

#include "checker.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static bool have_equal_length(vector actual, vector expected)
{
    if (actual.length == expected.length) return true;
    print_error("length is %lld, expected %lld\n", (long long)actual.length,
                (long long)expected.length);
    return false;
}

static bool report_mismatch(vector actual, vector expected, int64_t i)
{
    print_error("value %lld of %lld is %.17g, expected %.17g\n", (long long)i,
                (long long)actual.length, actual.data[i], expected.data[i]);
    return false;
}

bool is_close(vector actual, vector expected, double tol)
{
    if (!have_equal_length(actual, expected)) return false;
    const double max_error = tol * compute_max_abs(expected);
    for (int64_t i = 0; i < actual.length; i++)
        if (!(fabs(actual.data[i] - expected.data[i]) <= max_error && isfinite(max_error)))
            return report_mismatch(actual, expected, i);
    return true;
}

bool is_bitwise_equal(vector actual, vector expected)
{
    if (!have_equal_length(actual, expected)) return false;
    for (int64_t i = 0; i < actual.length; i++)
        if (memcmp((const char *)(actual.data + i), (const char *)(expected.data + i),
                   sizeof(double)) != 0)
            return report_mismatch(actual, expected, i);
    return true;
}

bool is_at_most(double actual, double limit)
{
    if (actual <= limit) return true;
    print_error("%.17g exceeds the limit %.17g\n", actual, limit);
    return false;
}

bool has_status(penreg_status actual, penreg_status expected, const char *pattern)
{
    char glob[200];
    (void)snprintf(glob, sizeof glob, "*%s*", pattern);
    const char *message = actual == PENREG_OK ? "" : penreg_last_error();
    const bool has_message = actual == PENREG_OK || message[0] != '\0';
    if (actual == expected && has_message && fnmatch(glob, message, FNM_CASEFOLD) == 0) return true;
    print_error("status is %s (%s), expected %s (%s)\n", penreg_status_text(actual), message,
                penreg_status_text(expected), pattern);
    return false;
}

bool is_optimal(problem p, double lambda, vector model)
{
    const optimality_report report = check_optimality(p, lambda, model, get_tolerance(p));
    if (is_within_tolerance(report, get_tolerance(p))) return true;
    print_error("not optimal at lambda %g: objective %g with an error of %g, excess %g. %s\n",
                lambda, report.objective, report.objective_error, report.excess,
                report.violation ? report.violation : "");
    return false;
}
