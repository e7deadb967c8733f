/* More than 2^31 entries, in 2.2 GB of int8. */
#include "support/suite.h"

enum { ROW_COUNT = 1 << 12, COLUMN_COUNT = (1 << 19) + 4096 };

/* The last three columns repeat those of make_orthogonal(). Each of the others is a multiple of
 * make_interaction(), which is orthogonal to them and has a gradient below lambda. */
static void assert_finds_the_last_columns(storage_id id)
{
    const problem orthogonal = make_orthogonal();
    const vector interaction = make_interaction();
    const bool is_column_major = STORAGE_FORMATS[id].layout == PENREG_COL_MAJOR;
    int8_t *values = alloc_scoped((int64_t)ROW_COUNT * COLUMN_COUNT, 1);
    for (int64_t k = 0; k < (int64_t)ROW_COUNT * COLUMN_COUNT; k++) {
        const int64_t i = (is_column_major ? k : k / COLUMN_COUNT) % 8;
        const int64_t j = (is_column_major ? k / ROW_COUNT : k % COLUMN_COUNT) - (COLUMN_COUNT - 3);
        values[k] =
            (int8_t)(j < 0 ? interaction.data[i] * (double)(j % 5) : orthogonal.x.data[8 * j + i]);
    }
    const stored_matrix x = {&STORAGE_FORMATS[id], ROW_COUNT, COLUMN_COUNT, .values = values};
    problem p = select_rows(orthogonal, make_cycle(ROW_COUNT, 8));
    p.per_observation = true;
    p.lambdas = VECTOR(1);
    penreg_path *path = NULL;
    assert_ok(try_fit_stored(p, &x, &path));
    assert_close(
        get_model(path, 0, 0),
        concatenate(concatenate(VECTOR(5), make_zeros(COLUMN_COUNT - 3)), VECTOR(2, -1, 0)), 1e-9);
}

TEST(column_major_offsets_exceed_int32)
{
    assert_finds_the_last_columns(PADDED_INT8_COLUMNS);
}

TEST(row_major_offsets_exceed_int32)
{
    assert_finds_the_last_columns(INT8_ROWS);
}
