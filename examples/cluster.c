/* Cross-validation over MPI. Each rank reduces its rows to sufficient statistics (moments) per
 * fold, and only those are sent: a few kilobytes, independent of the row count. Rank 0 then
 * regenerates all rows, only to verify that a single process gets the same model.
 *
 *     mpirun -n 3 cluster */
#include "support.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { COLS = 20, FOLDS = 5, ROWS_PER_FOLD = 400, ROWS_PER_RANK = FOLDS * ROWS_PER_FOLD };

/* Simulates reading this rank's partition of the data. The ranks differ in their means. */
static void load_rows(int rank, double *x, double *y)
{
    uint64_t seed = 1000 + rank;
    for (int64_t i = 0; i < ROWS_PER_RANK; i++) {
        double *row = x + i * COLS;
        for (int j = 0; j < COLS; j++)
            row[j] = 0.5 * rank + random_normal(&seed);
        y[i] = 3 * row[0] - 2 * row[1] + row[2] + 2 * random_normal(&seed);
    }
}

static void send_moments(const penreg_moments *moments, int destination)
{
    int64_t size = 0;
    check(penreg_moments_save(moments, NULL, 0, &size));
    void *bytes = allocate(size, 1);
    check(penreg_moments_save(moments, bytes, size, &size));
    MPI_Send(bytes, (int)size, MPI_BYTE, destination, 0, MPI_COMM_WORLD);
    free(bytes);
}

static void receive_and_merge(penreg_moments *moments, int source)
{
    MPI_Status status;
    int size = 0;
    MPI_Probe(source, 0, MPI_COMM_WORLD, &status);
    MPI_Get_count(&status, MPI_BYTE, &size);
    void *bytes = allocate(size, 1);
    MPI_Recv(bytes, size, MPI_BYTE, source, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);

    penreg_moments *received = NULL;
    check(penreg_moments_load(bytes, size, &received));
    check(penreg_moments_merge(moments, received));
    penreg_moments_free(received);
    free(bytes);
}

/* Merge up a binary tree, so that rank 0 holds the total after log2(rank_count) steps. */
static void reduce_moments(penreg_moments *moments, int rank, int rank_count)
{
    for (int stride = 1; stride < rank_count; stride *= 2) {
        if (rank & stride) {
            send_moments(moments, rank - stride);
            return;
        }
        if (rank + stride < rank_count) receive_and_merge(moments, rank + stride);
    }
}

static penreg_cv *cross_validate_locally(int rank_count)
{
    const int64_t rows = (int64_t)rank_count * ROWS_PER_RANK;
    double *x = allocate(rows * COLS, sizeof *x), *y = allocate(rows, sizeof *y);
    int64_t *labels = allocate(rows, sizeof *labels);
    for (int64_t rank = 0; rank < rank_count; rank++)
        load_rows((int)rank, x + rank * ROWS_PER_RANK * COLS, y + rank * ROWS_PER_RANK);
    for (int64_t i = 0; i < rows; i++)
        labels[i] = i / ROWS_PER_FOLD % FOLDS;

    penreg_data *data = rows_as_data(x, y, rows, COLS);
    penreg_folds *folds = NULL;
    penreg_cv *cv = NULL;
    check(penreg_folds_labelled(labels, rows, &folds));
    check(penreg_cross_validate(data, folds, NULL, &cv));
    penreg_folds_free(folds);
    penreg_data_free(data);
    free(labels);
    free(y);
    free(x);
    return cv;
}

/* Fill model with the selected lambda, the intercept and the coefficients; print and free cv. */
static void extract_model(const char *name, penreg_cv *cv, double model[COLS + 2])
{
    check(penreg_cv_choice(cv, PENREG_RULE_MIN, 0, NULL, &model[0]));
    check(penreg_cv_coefficients(cv, PENREG_RULE_MIN, 0, &model[1], model + 2, COLS));
    printf("%-12s lambda %.4f, first coefficients %.4f %.4f %.4f\n", name, model[0], model[2],
           model[3], model[4]);
    penreg_cv_free(cv);
}

static void compare_models(penreg_moments *const *folds, int rank_count)
{
    penreg_cv *cv = NULL;
    double distributed[COLS + 2], local[COLS + 2];
    check(penreg_moments_cross_validate((const penreg_moments *const *)folds, FOLDS, NULL, &cv));
    extract_model("cluster", cv, distributed);
    extract_model("one process", cross_validate_locally(rank_count), local);
    if (!(compute_relative_difference(distributed, local, 1) < 1e-9 &&
          compute_relative_difference(distributed + 1, local + 1, COLS + 1) < 1e-6))
        die("cluster", "the two models differ");
    printf("The model from %d ranks equals that of one process.\n", rank_count);
}

int main(int argc, char **argv)
{
    int rank = 0, rank_count = 0;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &rank_count);

    static double x[ROWS_PER_RANK * COLS], y[ROWS_PER_RANK];
    load_rows(rank, x, y);
    penreg_moments *folds[FOLDS] = {0};
    for (int64_t k = 0; k < FOLDS; k++) {
        const int64_t first = k * ROWS_PER_FOLD;
        penreg_data *block = rows_as_data(x + first * COLS, y + first, ROWS_PER_FOLD, COLS);
        check(penreg_moments_new(COLS, 1, &folds[k]));
        check(penreg_moments_add(folds[k], block, NULL));
        penreg_data_free(block);
        reduce_moments(folds[k], rank, rank_count);
    }
    if (rank == 0) compare_models(folds, rank_count);

    for (int k = 0; k < FOLDS; k++)
        penreg_moments_free(folds[k]);
    MPI_Finalize();
    return 0;
}
