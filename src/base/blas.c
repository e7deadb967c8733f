#include "base/blas.h"

#include "base/blas_symbols.h"
#include "base/gate.h"

enum {
    MAX_ORDER = 23000, /* The SVD's workspace, about 4 order^2, must fit an int. */
    BLOCK_SIZE = 64,   /* LAPACK's blocked routines process at most this many columns at once. */
    BLOCK_REFLECTOR_SIZE = (BLOCK_SIZE + 1) * BLOCK_SIZE, /* The triangular factor of dormqr. */
    SVD_WORKSPACE_PER_ORDER = 3 * BLOCK_SIZE + 8 /* dgesdd's minimum of 7, and its blocks. */
};

static _Thread_local bool has_skipped_product;

int pr_blas_enter(void)
{
    return pr_gate_refresh_limit();
}

void pr_blas_leave(void)
{
    has_skipped_product = false;
}

bool pr_blas_take_failure(void)
{
    const bool has_failed = has_skipped_product;
    has_skipped_product = false;
    return has_failed;
}

penreg_status pr_blas_report_failure(void)
{
    return PR_FAIL(PENREG_ERR_NO_MEMORY,
                   "out of memory: RLIMIT_AS or RLIMIT_DATA leaves too little address space for "
                   "OpenBLAS, whose buffer requires %d bytes",
                   PR_BLAS_BUFFER_BYTES);
}

const char *pr_blas_get_core_name(void)
{
    return BLAS(openblas_get_corename)();
}

/* ---- BLAS ------------------------------------------------------------------------------------ */

#define ARRAY(a) (a).data, (int)(a).stride

static enum CBLAS_TRANSPOSE to_cblas_transpose(pr_orientation orientation)
{
    return orientation == PR_TRANSPOSE ? CblasTrans : CblasNoTrans;
}

static int get_inner_size(pr_matrix_view a, pr_orientation op_a)
{
    return (int)(op_a == PR_TRANSPOSE ? a.rows : a.cols);
}

static bool begin_product(void)
{
    if (pr_gate_acquire_slot()) return true;
    has_skipped_product = true;
    return false;
}

void pr_gemm(double alpha, pr_matrix_view a, pr_orientation op_a, pr_matrix_view b,
             pr_orientation op_b, double beta, pr_matrix_view c)
{
    const int inner = get_inner_size(a, op_a);
    if (!begin_product()) {
        for (int64_t j = 0; j < c.cols; j++)
            pr_fill(c.rows, 0, pr_get_column(c, j)); /* c may be uninitialized. */
        return;
    }
    if (c.cols == 1 && op_b == PR_NO_TRANSPOSE && inner > 0) {
        if (beta == 0)
            pr_fill(c.rows, 0, c.data); /* dgemv would multiply an uninitialized NaN by beta. */
        BLAS(cblas_dgemv)
        (CblasColMajor, to_cblas_transpose(op_a), (int)a.rows, (int)a.cols, alpha, ARRAY(a), b.data,
         1, beta, c.data, 1);
    } else {
        BLAS(cblas_dgemm)
        (CblasColMajor, to_cblas_transpose(op_a), to_cblas_transpose(op_b), (int)c.rows,
         (int)c.cols, inner, alpha, ARRAY(a), ARRAY(b), beta, ARRAY(c));
    }
    pr_gate_release_slot();
}

void pr_syrk(double alpha, pr_matrix_view a, pr_orientation op_a, pr_matrix_view c)
{
    if (!begin_product()) return;
    BLAS(cblas_dsyrk)
    (CblasColMajor, CblasLower, to_cblas_transpose(op_a), (int)c.rows, get_inner_size(a, op_a),
     alpha, ARRAY(a), 1, ARRAY(c));
    pr_gate_release_slot();
}

void pr_trmv(pr_matrix_view l, pr_orientation op_l, double *x)
{
    if (!begin_product()) return;
    BLAS(cblas_dtrmv)
    (CblasColMajor, CblasLower, to_cblas_transpose(op_l), CblasNonUnit, (int)l.rows, ARRAY(l), x,
     1);
    pr_gate_release_slot();
}

/* ---- LAPACK ---------------------------------------------------------------------------------- */

#define LAPACK(name, ...) BLAS(LAPACKE_##name##_work)(LAPACK_COL_MAJOR, __VA_ARGS__)

/* Call after the allocations. The routine may run only if arena->status is PENREG_OK afterward. */
static void begin_factorization(pr_arena *arena)
{
    if (!arena->status && !pr_gate_acquire_slot()) arena->status = pr_blas_report_failure();
}

static penreg_status end_factorization(pr_arena *arena, const char *routine, int info)
{
    pr_gate_release_slot();
    PR_TRY(pr_destroy_and_return(arena, arena->status));
    PR_REQUIRE(info == 0, PENREG_ERR_NUMERICAL, "LAPACK's %s failed with info = %d", routine, info);
    return PENREG_OK;
}

penreg_status pr_check_order(int64_t order)
{
    PR_REQUIRE(order <= MAX_ORDER, PENREG_ERR_TOO_LARGE,
               "a dense factorization of order %" PRId64 " exceeds the maximum of %d", order,
               MAX_ORDER);
    return PENREG_OK;
}

penreg_status pr_compute_cholesky(pr_matrix_view a, bool *is_definite)
{
    pr_arena arena = {0};
    begin_factorization(&arena);
    const int info = arena.status ? 0 : LAPACK(dpotrf, 'L', (int)a.rows, ARRAY(a));
    *is_definite = info == 0;
    return end_factorization(&arena, "dpotrf", (int)pr_min(info, 0));
}

/* With a = l l', the trace of a^-1 is the sum of the squares of l^-1. */
static int estimate_conditioning(pr_matrix_view l, double *workspace, int *integer_workspace,
                                 pr_conditioning *out)
{
    const int n = (int)l.rows;
    double reciprocal_condition = 0;
    int info = LAPACK(dpocon, 'L', n, ARRAY(l), out->norm, &reciprocal_condition, workspace,
                      integer_workspace);
    info = info ? info : LAPACK(dtrtri, 'L', 'N', n, ARRAY(l));
    out->inverse_norm = 1 / (reciprocal_condition * out->norm);
    out->inverse_trace = pr_square(LAPACK(dlantr, 'F', 'L', 'N', n, n, ARRAY(l), workspace));
    return info;
}

penreg_status pr_solve_definite(pr_matrix_view a, pr_matrix_view b, pr_conditioning *out)
{
    const int n = (int)a.rows;
    pr_arena arena = {0};
    double *workspace = PR_ALLOC(&arena, double, 3 * a.rows);
    int *integer_workspace = PR_ALLOC(&arena, int, n);
    int info = 0;
    begin_factorization(&arena);
    if (!arena.status) {
        *out =
            (pr_conditioning){LAPACK(dlansy, '1', 'L', n, ARRAY(a), workspace), INFINITY, INFINITY};
        info = LAPACK(dposv, 'L', n, (int)b.cols, ARRAY(a), ARRAY(b));
        info = info ? (int)pr_min(info, 0)
                    : estimate_conditioning(a, workspace, integer_workspace, out);
    }
    return end_factorization(&arena, "dposv", info);
}

penreg_status pr_compute_eigenvectors(pr_matrix_view a, double *values)
{
    const int64_t n = a.rows;
    const int64_t min_size = 2 * n * n + 6 * n + 1; /* This and 5 n + 3 are from dsyevd's manual. */
    const int64_t workspace_size = min_size + BLOCK_SIZE * n + BLOCK_REFLECTOR_SIZE;
    const int64_t integer_count = 5 * n + 3;
    pr_arena arena = {0};
    double *workspace = PR_ALLOC(&arena, double, workspace_size);
    int *integer_workspace = PR_ALLOC(&arena, int, integer_count);
    int info = 0;
    begin_factorization(&arena);
    if (!arena.status)
        info = LAPACK(dsyevd, 'V', 'L', (int)n, ARRAY(a), values, workspace, (int)workspace_size,
                      integer_workspace, (int)integer_count);
    return end_factorization(&arena, "dsyevd", info);
}

static penreg_status compute_svd(pr_matrix_view a, bool by_qr_iteration, pr_matrix_view left,
                                 double *values, pr_matrix_view right_transposed)
{
    const int m = (int)a.rows;
    const int n = (int)a.cols;
    const int64_t order = pr_min(m, n);
    const int64_t workspace_size =
        pr_min(4 * order * order + SVD_WORKSPACE_PER_ORDER * order + pr_max(m, n), PR_MAX_SIZE);
    pr_arena arena = {0};
    const pr_matrix_view copy = pr_allocate_matrix(&arena, m, n);
    double *workspace = PR_ALLOC(&arena, double, workspace_size);
    int *integer_workspace = PR_ALLOC(&arena, int, 8 * order);
    int info = 0;
    begin_factorization(&arena);
    if (!arena.status && !by_qr_iteration) {
        pr_copy_matrix(a, copy);
        info = LAPACK(dgesdd, 'S', m, n, ARRAY(copy), values, ARRAY(left), ARRAY(right_transposed),
                      workspace, (int)workspace_size, integer_workspace);
    }
    if (!arena.status && (by_qr_iteration || info > 0)) { /* Slower, but it converges more often. */
        pr_copy_matrix(a, copy);
        info = LAPACK(dgesvd, 'S', 'S', m, n, ARRAY(copy), values, ARRAY(left),
                      ARRAY(right_transposed), workspace, (int)workspace_size);
    }
    return end_factorization(&arena, "SVD", info);
}

penreg_status pr_compute_svd(pr_matrix_view a, pr_matrix_view left, double *values,
                             pr_matrix_view right_transposed)
{
    return compute_svd(a, false, left, values, right_transposed);
}

penreg_status pr_compute_svd_by_qr_iteration(pr_matrix_view a, pr_matrix_view left, double *values,
                                             pr_matrix_view right_transposed)
{
    return compute_svd(a, true, left, values, right_transposed);
}

/* With a = q r, a (a'a)^-1 = q r'^-1. */
penreg_status pr_compute_dual_basis(pr_matrix_view a)
{
    const int m = (int)a.rows;
    const int n = (int)a.cols;
    const int workspace_size = BLOCK_SIZE * n + 1;
    pr_arena arena = {0};
    const pr_matrix_view r = pr_allocate_matrix(&arena, n, n);
    double *reflectors = PR_ALLOC(&arena, double, n);
    double *workspace = PR_ALLOC(&arena, double, workspace_size);
    int info = 0;
    begin_factorization(&arena);
    if (!arena.status) {
        info = LAPACK(dgeqrf, m, n, ARRAY(a), reflectors, workspace, workspace_size);
        pr_copy_matrix(pr_slice_rows(a, 0, n), r);
        info =
            info ? info : LAPACK(dorgqr, m, n, n, ARRAY(a), reflectors, workspace, workspace_size);
        BLAS(cblas_dtrsm)
        (CblasColMajor, CblasRight, CblasUpper, CblasTrans, CblasNonUnit, m, n, 1, ARRAY(r),
         ARRAY(a));
    }
    return end_factorization(&arena, "QR", info);
}
