/* The .Call entry point for lasso.R. R's matrices are column-major doubles, so nothing is copied.
 */
#include <Rinternals.h>
#include <penreg.h>

/* Return the intercept and the coefficients that 10-fold cross-validation selects. */
SEXP cv_elastic_net(SEXP x, SEXP y, SEXP l1_ratio)
{
    /* An R error jumps out of this function, so nothing may raise one while handles are held. */
    const int rows = Rf_nrows(x), cols = Rf_ncols(x);
    const double *values = REAL(x), *response = REAL(y), ratio = Rf_asReal(l1_ratio);
    SEXP model = PROTECT(Rf_allocVector(REALSXP, 1 + cols));

    penreg_data *data = NULL;
    penreg_options *options = NULL;
    penreg_cv *cv = NULL;
    const int failed =
        penreg_data_dense(values, PENREG_DOUBLE, PENREG_COL_MAJOR, rows, cols, 0, &data) ||
        penreg_data_set_response(data, response, XLENGTH(y), 1) || penreg_options_new(&options) ||
        penreg_options_set(options, PENREG_OPT_L1_RATIO, ratio) ||
        penreg_cross_validate(data, NULL, options, &cv) ||
        penreg_cv_coefficients(cv, PENREG_RULE_MIN, 0, REAL(model), REAL(model) + 1, cols);
    penreg_cv_free(cv);
    penreg_options_free(options);
    penreg_data_free(data);

    UNPROTECT(1);
    if (failed) Rf_error("%s", penreg_last_error());
    return model;
}
