/* Substitution with a lower triangular matrix. dtrsm would first pack all of it, which costs more
 * than the arithmetic for the few columns that enter a factor at once. */
#include "base/kernels/vector.h"

/* The columns of the triangle that are processed in one pass over x. */
enum { PANEL_COLS = VECTOR_BYTES == 64 ? 8 : 4 };

INLINE void solve_diagonal_block(pr_matrix_view panel, const double *inverse, double *restrict x)
{
    UNROLLED for (int k = 0; k < PANEL_COLS; k++)
    {
        if (k >= panel.cols) continue;
        double rhs = x[k];
        UNROLLED for (int j = 0; j < k; j++) rhs -= pr_get_column(panel, j)[k] * x[j];
        x[k] = rhs * inverse[k];
    }
}

/* Below the diagonal block, x -= panel x[0 .. PANEL_COLS), for one or two columns of x. */
INLINE void eliminate_panel(pr_matrix_view panel, pr_matrix_view x, int count)
{
    const int64_t n = panel.rows;
    vec solved[2][PANEL_COLS];
    UNROLLED for (int c = 0; c < count; c++) UNROLLED for (int k = 0; k < PANEL_COLS; k++)
        solved[c][k] = broadcast(pr_get_column(x, c)[k]);
    for (int64_t i = PANEL_COLS; i < n; i += LANES) {
        vec rhs[2];
        UNROLLED for (int c = 0; c < count; c++) rhs[c] = load(pr_get_column(x, c) + i, n - i);
        UNROLLED for (int k = 0; k < PANEL_COLS; k++)
        {
            const vec common_operand = load(pr_get_column(panel, k) + i, n - i);
            UNROLLED for (int c = 0; c < count; c++) rhs[c] -= common_operand * solved[c][k];
        }
        UNROLLED for (int c = 0; c < count; c++) store(pr_get_column(x, c) + i, n - i, rhs[c]);
    }
}

/* The columns from `first` on, from the diagonal down. */
INLINE pr_matrix_view get_panel(pr_matrix_view l, int64_t first)
{
    return pr_slice_rows(pr_slice_columns(l, first, pr_min(PANEL_COLS, l.rows - first)), first,
                         l.rows - first);
}

static void solve_forward(pr_matrix_view l, pr_matrix_view x)
{
    for (int64_t first = 0; first < l.rows; first += PANEL_COLS) {
        const pr_matrix_view panel = get_panel(l, first);
        const pr_matrix_view rhs = pr_slice_rows(x, first, panel.rows);
        double inverse[PANEL_COLS] = {0};
        for (int k = 0; k < panel.cols; k++)
            inverse[k] = 1 / pr_get_column(panel, k)[k];
        for (int64_t c = 0; c < x.cols; c++)
            solve_diagonal_block(panel, inverse, pr_get_column(rhs, c));
        if (panel.rows <= PANEL_COLS) return;
        for (int64_t c = 0; c + 2 <= x.cols; c += 2)
            eliminate_panel(panel, pr_slice_columns(rhs, c, 2), 2);
        if (x.cols % 2) eliminate_panel(panel, pr_slice_columns(rhs, x.cols - 1, 1), 1);
    }
}

static void solve_backward(pr_matrix_view l, double *x)
{
    for (int64_t first = (pr_ceil_div(l.rows, PANEL_COLS) - 1) * PANEL_COLS; first >= 0;
         first -= PANEL_COLS) {
        const pr_matrix_view panel = get_panel(l, first);
        const int64_t n = panel.rows;
        double *x_panel = x + first;
        vec trailing_dot[PANEL_COLS] = {{0}};
        for (int64_t i = PANEL_COLS; i < n; i += LANES) {
            const vec common_operand = load(x_panel + i, n - i);
            UNROLLED for (int k = 0; k < PANEL_COLS; k++) trailing_dot[k] +=
                load(pr_get_column(panel, k) + i, n - i) * common_operand;
        }
        UNROLLED for (int k = PANEL_COLS - 1; k >= 0; k--)
        {
            if (k >= panel.cols) continue;
            const double *column = pr_get_column(panel, k);
            double rhs = x_panel[k] - reduce_sum(trailing_dot[k]);
            for (int64_t i = panel.cols - 1; i > k; i--)
                rhs -= column[i] * x_panel[i];
            x_panel[k] = rhs * (1 / column[k]);
        }
    }
}
