/* The size of outliers, such as the code -999999999 for a missing value. */
#ifndef PR_OUTLIERS_H
#define PR_OUTLIERS_H

#include "matrix/matrix.h"

/* The largest ratio of an entry in cols to the typical entry of its column, both about zero and
 * about the column's median; at least 1. */
penreg_status pr_measure_outlier_ratio(const pr_data *data, const pr_exec_context *exec,
                                       pr_index_list cols, double *out);

#endif
