#include "loss/representation.h"

#include <assert.h>

#include "loss/gram_loss.h"
#include "loss/residual_loss.h"

penreg_status pr_create_loss(pr_arena *arena, const pr_exec_context *exec,
                             const pr_representation *representation, const pr_family *family,
                             int64_t target, pr_loss **out)
{
    assert(family->is_quadratic || representation->kind == PR_FROM_ROWS);
    if (representation->kind == PR_FROM_GRAM)
        return pr_create_dense_gram_loss(arena, exec, representation->gram, target, out);
    if (representation->kind == PR_FROM_SPARSE_GRAM)
        return pr_create_sparse_gram_loss(arena, exec, representation->gram, target, out);
    const pr_target rows = {.data = representation->data,
                            .index = target,
                            .scales = representation->scales,
                            .has_intercept = representation->has_intercept,
                            .family = family};
    return family->is_quadratic ? pr_create_least_squares_loss(arena, exec, &rows, out)
                                : pr_create_likelihood_loss(arena, exec, &rows, out);
}
