/* The solutions of a ridge problem in standard form for all lambdas, from the decomposition
 * A = U diag(sqrt(e)) V':  u = V (V'A'y / (e + lambda)). */
#ifndef PR_SPECTRUM_H
#define PR_SPECTRUM_H

#include "direct/error_bounds.h"
#include "direct/one_lambda.h"
#include "direct/standard_form.h"

typedef struct pr_spectrum {
    const pr_standard_form *standard_form;
    int64_t rank;
    double *eigenvalues, *inverse_eigenvalues; /* e > 0, and 1 / e. */
    pr_matrix_view vectors;       /* V, in the form that pr_from_standard_form() takes. */
    pr_matrix_view left;          /* U; not set with PR_BY_GRAM. */
    pr_matrix_view projected_rhs; /* V'A'y */
    double *orthogonal_rss;       /* By target: |y - U U'y|^2 */
    pr_eigenvalue_range range;
    double
        min_eigenvalue; /* The smallest eigenvalue above the rounding error; 0 if there is none. */
} pr_spectrum;

/* May overwrite form->matrix. */
penreg_status pr_compute_spectrum(pr_arena *arena, const pr_exec_context *exec,
                                  const pr_standard_form *form, pr_spectrum *out);

/* Write the coefficients that give the columns of Q, then those of V, to out. out must be
 * initialized to zero. */
penreg_status pr_get_spectrum_basis(const pr_spectrum *spectrum, const pr_exec_context *exec,
                                    pr_matrix_view out);

/* Copy Q'y, then V'A'y, to out. The rows match the columns of pr_get_spectrum_basis(). */
void pr_get_projected_rhs(const pr_spectrum *spectrum, pr_matrix_view out);

/* Sets spectral_coefficients to V'u. The df of the result is 0: it is the same for all targets, and
 * pr_compute_ridge_df() computes it. */
pr_ridge_fit pr_apply_filter_factors(const pr_spectrum *spectrum, const pr_kernels *kernels,
                                     int64_t target, double lambda, double *spectral_coefficients);
double pr_compute_ridge_df(const pr_spectrum *spectrum, double lambda);

#endif
