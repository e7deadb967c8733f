/* Rigorous upper bounds on the gradient entries z'r of the columns outside the working set, at a
 * small fraction of the cost of the entries themselves. There are three tests:
 *
 *  1. The last bound still holds, widened by the change of the residual:
 *     z'r <= alpha z'r_old + |z| |r - alpha r_old|. This reads nothing of X.
 *  2. With z = quantized + e, the quantized matrix gives z'r to within |e| |r|, for an eighth of
 *     the bytes of X.
 *  3. Once an exact entry has been computed, e'r_old is known, and the error of the second test
 *     shrinks to |e| |r - alpha r_old|.
 *
 * A column's score is its projected gradient over its L1 weight. */
#ifndef PR_SAFE_SCREENING_H
#define PR_SAFE_SCREENING_H

#include "solver/iterate.h"

typedef struct pr_safe_screening pr_safe_screening;

/* The loss must have a residual. */
penreg_status pr_safe_screening_create(pr_iterate *iterate, const pr_quantized_matrix *quantized,
                                       const pr_scales *scales, pr_safe_screening **out);

/* Flag the outside columns whose score may exceed violation_score, or is estimated to exceed
 * admit_score. Their gradient entries in the iterate become estimates. is_candidate may be NULL. */
void pr_flag_candidates(pr_safe_screening *screening, double violation_score, double admit_score,
                        bool *is_candidate);

/* A lower bound on the largest score of an outside column. */
double pr_bound_max_score(pr_safe_screening *screening);

/* A column that was just flagged now has its exact gradient, and may be in the working set. */
void pr_record_exact_gradient(pr_safe_screening *screening, int64_t j);

/* A column has left the working set, or entered it without being flagged. */
void pr_record_membership(pr_safe_screening *screening, int64_t j);

#endif
