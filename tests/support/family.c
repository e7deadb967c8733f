#include "family.h"

#include <math.h>

const char *get_family_name(penreg_family family)
{
    static const char *const names[] = {"gaussian", "binomial", "poisson"};
    return names[family];
}

real compute_mean(penreg_family family, real eta)
{
    switch (family) {
    case PENREG_BINOMIAL: return 1 / (1 + expl(-eta));
    case PENREG_POISSON: return expl(eta);
    default: return eta;
    }
}

real compute_mean_derivative(penreg_family family, real eta)
{
    switch (family) {
    case PENREG_BINOMIAL: return 1 / (2 + 2 * coshl(eta));
    case PENREG_POISSON: return expl(eta);
    default: return 1;
    }
}

/* y log(y / mean), which tends to 0 with y. */
static real compute_log_ratio(real y, real log_mean)
{
    if (y < 0) return INFINITY;
    return y == 0 ? 0 : y * (logl(y) - log_mean);
}

static real compute_log_sigmoid(real eta)
{
    return fminl(eta, 0) - log1pl(expl(-fabsl(eta)));
}

real compute_half_deviance(penreg_family family, real y, real eta)
{
    switch (family) {
    case PENREG_BINOMIAL:
        if (y >= 1) return y > 1 ? INFINITY : -compute_log_sigmoid(eta);
        return compute_log_ratio(y, compute_log_sigmoid(eta)) +
               (1 - y) * (log1pl(-y) - compute_log_sigmoid(-eta));
    case PENREG_POISSON: return compute_log_ratio(y, eta) - y + expl(eta);
    default: return (y - eta) * (y - eta) / 2;
    }
}
