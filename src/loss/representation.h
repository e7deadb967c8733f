/* The forms in which the standardized columns can be held, and the loss on each. */
#ifndef PR_REPRESENTATION_H
#define PR_REPRESENTATION_H

#include "loss/gram.h"

typedef enum pr_representation_kind {
    PR_FROM_ROWS,
    PR_FROM_GRAM,       /* Squared error only. */
    PR_FROM_SPARSE_GRAM /* Likewise. */
} pr_representation_kind;

typedef struct pr_representation {
    pr_representation_kind kind;
    const pr_data *data; /* For PR_FROM_ROWS. */
    const pr_gram *gram; /* For the other kinds. */
    const pr_scales *scales;
    const pr_quantized_matrix *quantized; /* Optional; it speeds up screening. */
    bool has_intercept;
} pr_representation;

penreg_status pr_create_loss(pr_arena *arena, const pr_exec_context *exec,
                             const pr_representation *representation, const pr_family *family,
                             int64_t target, pr_loss **out);

#endif
