/* Invalid arguments: each gives an error status, a message that names it, and no handle. */
#include "support/suite.h"

#include <stdio.h>

static const double values[24] = {1, 2, 4};
static const int64_t rows[4] = {0, 1, 2, 3};

/* An output that is not NULL beforehand, to show that a failure clears it. */
static union {
    void *any;
    penreg_data *data;
    penreg_path *path;
    penreg_folds *folds;
    penreg_cv *cv;
    penreg_moments *moments;
} out;

#define assert_no_handle(call, pattern)                                                            \
    do {                                                                                           \
        out.any = &out;                                                                            \
        assert_bad_argument(call, pattern);                                                        \
        assert_null(out.any);                                                                      \
    } while (0)

TEST(version_blas_core_and_status_texts_are_reported)
{
    char version[40];
    (void)snprintf(version, sizeof version, "%d.%d.%d", PENREG_VERSION_MAJOR, PENREG_VERSION_MINOR,
                   PENREG_VERSION_PATCH);
    assert_string_equal(penreg_version(), version);
    assert_string_not_equal(penreg_blas_core(), "");
    for (int a = PENREG_ERR_FORMAT - 1; a <= PENREG_NOT_CONVERGED; a++)
        for (int b = a + 1; b <= PENREG_NOT_CONVERGED; b++)
            assert_string_not_equal(penreg_status_text(a), penreg_status_text(b));
}

TEST(destructors_and_size_getters_accept_null)
{
    penreg_data_free(NULL);
    penreg_options_free(NULL);
    penreg_path_free(NULL);
    penreg_folds_free(NULL);
    penreg_cv_free(NULL);
    penreg_moments_free(NULL);
    assert_int_equal(penreg_path_cols(NULL), -1);
    assert_int_equal(penreg_path_targets(NULL), -1);
    assert_int_equal(penreg_path_length(NULL, 0), -1);
    assert_int_equal(penreg_cv_candidates(NULL), -1);
    assert_null(penreg_cv_candidate(NULL, 0));
    assert_null(penreg_cv_path(NULL, 0));
}

TEST(simple_api_rejects_invalid_arguments)
{
    double b0 = 0;
    double b[3];
    assert_bad_argument(penreg_lasso(NULL, values, 8, 3, 1, &b0, b), "NULL");
    assert_bad_argument(penreg_lasso(values, NULL, 8, 3, 1, &b0, b), "y*NULL");
    assert_bad_argument(penreg_lasso(values, values, 8, 3, 1, NULL, b), "intercept");
    assert_bad_argument(penreg_lasso(values, values, 8, 3, 1, &b0, NULL), "coefficients");
    assert_bad_argument(penreg_ridge(values, values, 0, 3, 1, &b0, b), "rows*0");
    assert_bad_argument(penreg_ridge(values, values, 8, -3, 1, &b0, b), "-3");
    assert_bad_argument(penreg_ridge(values, values, 8, 3, -1, &b0, b), "lambda*-1");
    assert_bad_argument(penreg_elastic_net(values, values, 8, 3, 1, 1.5, &b0, b), "l1_ratio*1.5");
}

static penreg_status try_create_dense(const void *x, int type, int layout, int64_t height,
                                      int64_t leading)
{
    return penreg_data_dense(x, type, layout, height, 3, leading, &out.data);
}

TEST(dense_constructor_rejects_invalid_arguments)
{
    assert_no_handle(try_create_dense(NULL, PENREG_DOUBLE, PENREG_COL_MAJOR, 8, 0), "values");
    assert_no_handle(try_create_dense(values, PENREG_INT32, PENREG_COL_MAJOR, 8, 0), "type*4");
    assert_no_handle(try_create_dense(values, 77, PENREG_COL_MAJOR, 8, 0), "type*77");
    assert_no_handle(try_create_dense(values, PENREG_DOUBLE, 0, 8, 0), "layout*0");
    assert_no_handle(try_create_dense(values, PENREG_DOUBLE, PENREG_COL_MAJOR, -8, 0), "-8");
    assert_no_handle(try_create_dense(values, PENREG_DOUBLE, PENREG_COL_MAJOR, 8, 7), "leading*7");
    assert_no_handle(try_create_dense(values, PENREG_DOUBLE, PENREG_ROW_MAJOR, 8, 2), "leading*2");
    assert_no_handle(try_create_dense(values, PENREG_DOUBLE, PENREG_ROW_MAJOR, 8, -3),
                     "leading*-3");
    assert_bad_argument(penreg_data_dense(values, PENREG_DOUBLE, PENREG_ROW_MAJOR, 8, 3, 0, NULL),
                        "out");
}

static penreg_status try_create_sparse(const void *x, const void *starts, const void *minor_indices,
                                       int index_type, int64_t entries)
{
    return penreg_data_sparse(x, PENREG_DOUBLE, PENREG_COL_MAJOR, 8, 3, starts, minor_indices,
                              index_type, entries, &out.data);
}

TEST(sparse_constructor_rejects_invalid_arguments)
{
    assert_no_handle(try_create_sparse(NULL, rows, rows, PENREG_INT64, 3), "values");
    assert_no_handle(try_create_sparse(values, NULL, rows, PENREG_INT64, 3), "starts");
    assert_no_handle(try_create_sparse(values, rows, NULL, PENREG_INT64, 3), "indices");
    assert_no_handle(try_create_sparse(values, rows, rows, PENREG_INT8, 3), "index_type*3");
    assert_no_handle(try_create_sparse(values, rows, rows, PENREG_INT64, -2), "entries*-2");
}

TEST(data_setters_reject_invalid_arguments)
{
    penreg_data *data = create_data(make_orthogonal());
    assert_bad_argument(penreg_data_set_response(NULL, values, 8, 1), "data");
    assert_bad_argument(penreg_data_set_response(data, NULL, 8, 1), "y");
    assert_bad_argument(penreg_data_set_response(data, values, 7, 1), "7");
    assert_bad_argument(penreg_data_set_response(data, values, 8, 0), "targets*0");
    assert_bad_argument(penreg_data_set_weights(NULL, values, 8), "data");
    assert_bad_argument(penreg_data_set_weights(data, values, 9), "weights*9");
    assert_bad_argument(penreg_data_set_offset(NULL, values, 8), "data");
    assert_bad_argument(penreg_data_set_offset(data, values, 7), "offset*7");
    assert_ok(penreg_fit(data, NULL, &out.path));
    assert_true(is_path_optimal(make_orthogonal(), scope_path(out.path), 0));
}

TEST(nonfinite_offset_and_response_are_rejected)
{
    problem p = add_weights_and_offset(make_orthogonal());
    p.offset.data[5] = INFINITY;
    assert_status(try_fit(p, NULL), PENREG_ERR_DATA, "offset*inf*row 5");
    p = make_orthogonal();
    p.y.data[7] = NAN;
    assert_status(try_fit(p, NULL), PENREG_ERR_DATA, "y*nan*row 7");
}

TEST(fit_and_cross_validate_reject_invalid_arguments)
{
    problem p = make_orthogonal();
    assert_no_handle(penreg_fit(NULL, NULL, &out.path), "data");
    assert_no_handle(penreg_cross_validate(NULL, NULL, NULL, &out.cv), "data");
    assert_bad_argument(penreg_fit(create_data(p), NULL, NULL), "out");
    assert_bad_argument(penreg_cross_validate(create_data(p), NULL, NULL, NULL), "out");
    p.y.length = 0;
    assert_no_handle(penreg_fit(create_data(p), NULL, &out.path), "response");
    assert_no_handle(penreg_cross_validate(create_data(p), NULL, NULL, &out.cv), "response");
}

TEST(path_accessors_reject_invalid_arguments)
{
    const penreg_path *path = fit_path(make_orthogonal());
    double actual[300];
    int64_t columns[3];
    assert_int_equal(penreg_path_length(path, 1), -1);
    assert_int_equal(penreg_path_length(path, -1), -1);
    assert_bad_argument(penreg_path_get(NULL, PENREG_PATH_GAP, 0, actual, 100), "path");
    assert_bad_argument(penreg_path_get(path, 77, 0, actual, 100), "77");
    assert_bad_argument(penreg_path_get(path, PENREG_PATH_GAP, 1, actual, 100), "target*1");
    assert_bad_argument(penreg_path_get(path, PENREG_PATH_GAP, 0, NULL, 100), "out");
    assert_bad_argument(penreg_path_get(path, PENREG_PATH_GAP, 0, actual, 99), "99");
    assert_bad_argument(penreg_path_get(path, PENREG_PATH_WEIGHT, 0, actual, 0), "0");
    assert_bad_argument(penreg_path_coefficients(NULL, 0, 0, 1, actual, 3), "path");
    assert_bad_argument(penreg_path_coefficients(path, 0, -1, 1, actual, 3), "-1");
    assert_bad_argument(penreg_path_coefficients(path, 0, 0, -1, actual, 3), "-1");
    assert_bad_argument(penreg_path_coefficients(path, 0, 99, 2, actual, 6), "");
    assert_bad_argument(penreg_path_coefficients(path, 0, INT64_MAX, INT64_MAX, actual, 6), "");
    assert_bad_argument(penreg_path_coefficients(path, 0, 0, 100, actual, 299), "299");
    assert_bad_argument(penreg_path_nonzeros(NULL, 0, 99, columns, actual, 3), "path");
    assert_bad_argument(penreg_path_nonzeros(path, 0, 100, columns, actual, 3), "100");
    assert_bad_argument(penreg_path_nonzeros(path, 0, 99, NULL, actual, 3), "columns");
    assert_bad_argument(penreg_path_nonzeros(path, 0, 99, columns, NULL, 3), "values");
    assert_bad_argument(penreg_path_nonzeros(path, 0, 99, columns, actual, 2), "2");
}

TEST(predict_rejects_invalid_arguments)
{
    const penreg_path *path = fit_path(make_orthogonal());
    const penreg_data *data = create_data(make_orthogonal());
    double actual[16];
    assert_bad_argument(penreg_path_predict(NULL, data, NULL, 0, 0, 0, 1, actual, 8), "path");
    assert_bad_argument(penreg_path_predict(path, NULL, NULL, 0, 0, 0, 1, actual, 8), "data");
    assert_bad_argument(penreg_path_predict(path, data, NULL, 7, 0, 0, 1, actual, 8), "scale*7");
    assert_bad_argument(penreg_path_predict(path, data, NULL, 0, 2, 0, 1, actual, 8), "target*2");
    assert_bad_argument(penreg_path_predict(path, data, NULL, 0, 0, 100, 1, actual, 8), "");
    assert_bad_argument(penreg_path_predict(path, data, NULL, 0, 0, 0, 1, NULL, 8), "out");
    assert_bad_argument(penreg_path_predict(path, data, NULL, 0, 0, 0, 2, actual, 15), "15");
}

TEST(fold_constructors_reject_invalid_arguments)
{
    assert_no_handle(penreg_folds_shuffled(1, 0, &out.folds), "count*1");
    assert_no_handle(penreg_folds_shuffled(-2, 0, &out.folds), "count*-2");
    assert_no_handle(penreg_folds_labelled(NULL, 4, &out.folds), "labels");
    assert_no_handle(penreg_folds_labelled(rows, -4, &out.folds), "-4");
    assert_no_handle(penreg_folds_grouped(NULL, 4, 2, 0, &out.folds), "groups");
    assert_no_handle(penreg_folds_grouped(rows, 4, 1, 0, &out.folds), "count*1");
    assert_no_handle(penreg_folds_forward(0, 0, &out.folds), "count*0");
    assert_no_handle(penreg_folds_forward(2, -1, &out.folds), "gap*-1");
    assert_bad_argument(penreg_folds_shuffled(2, 0, NULL), "out");
    assert_bad_argument(penreg_folds_labelled(rows, 4, NULL), "out");
    assert_bad_argument(penreg_folds_grouped(rows, 4, 2, 0, NULL), "out");
    assert_bad_argument(penreg_folds_forward(2, 0, NULL), "out");
    assert_bad_argument(penreg_folds_leave_one_out(NULL), "out");
    assert_bad_argument(penreg_folds_listed(NULL), "out");
}

TEST(folds_add_rejects_invalid_arguments)
{
    const int64_t negative[2] = {1, -7};
    penreg_folds *folds = create_listed_folds(SPLITS({make_range(0, 6), make_range(6, 8)}));
    assert_bad_argument(penreg_folds_add(NULL, rows, 2, rows, 2), "folds");
    assert_bad_argument(penreg_folds_add(create_shuffled_folds(2, 0), rows, 2, rows, 2), "listed");
    assert_bad_argument(penreg_folds_add(folds, NULL, 2, rows, 2), "train");
    assert_bad_argument(penreg_folds_add(folds, rows, 2, NULL, 2), "test");
    assert_bad_argument(penreg_folds_add(folds, rows, -1, rows, 2), "train");
    assert_bad_argument(penreg_folds_add(folds, rows, 2, rows, -1), "test");
    assert_bad_argument(penreg_folds_add(folds, rows, 2, negative, 2), "test*-7");
    assert_bitwise_equal(get_cv_field(cross_validate(make_orthogonal(), folds), PENREG_CV_FOLDS, 0),
                         VECTOR(1));
}

TEST(cv_accessors_reject_invalid_arguments)
{
    const penreg_cv *cv = cross_validate(make_orthogonal(), NULL);
    double actual[400];
    assert_null(penreg_cv_path(cv, 1));
    assert_bad_argument(penreg_cv_get(NULL, PENREG_CV_MEAN, 0, actual, 400), "cv");
    assert_bad_argument(penreg_cv_get(cv, 77, 0, actual, 400), "77");
    assert_bad_argument(penreg_cv_get(cv, PENREG_CV_MEAN, -1, actual, 400), "target*-1");
    assert_bad_argument(penreg_cv_get(cv, PENREG_CV_MEAN, 0, NULL, 400), "out");
    assert_bad_argument(penreg_cv_get(cv, PENREG_CV_PREDICTIONS, 0, actual, 400), "400");
    assert_bad_argument(penreg_cv_choice(NULL, PENREG_RULE_MIN, 0, NULL, actual), "cv");
    assert_bad_argument(penreg_cv_choice(cv, 7, 0, NULL, actual), "rule*7");
    assert_bad_argument(penreg_cv_choice(cv, PENREG_RULE_MIN, 1, NULL, actual), "target*1");
    assert_bad_argument(penreg_cv_coefficients(cv, PENREG_RULE_MIN, 0, NULL, actual, 3),
                        "intercept");
    assert_bad_argument(penreg_cv_coefficients(cv, PENREG_RULE_MIN, 0, actual, NULL, 3), "NULL");
    assert_bad_argument(penreg_cv_coefficients(cv, PENREG_RULE_MIN, 0, actual, actual + 1, 2), "2");
}

TEST(moments_constructors_reject_invalid_arguments)
{
    assert_no_handle(penreg_moments_new(0, 1, &out.moments), "cols*0");
    assert_no_handle(penreg_moments_new(3, -1, &out.moments), "targets*-1");
    assert_no_handle(penreg_moments_copy(NULL, &out.moments), "moments");
    assert_no_handle(penreg_moments_from_covariance(NULL, values, 1, 1, 8, &out.moments), "means");
    assert_no_handle(penreg_moments_from_covariance(values, NULL, 1, 1, 8, &out.moments), "covar");
    assert_no_handle(penreg_moments_from_covariance(values, values, 1, 1, 0, &out.moments), "rows");
    assert_bad_argument(penreg_moments_new(3, 1, NULL), "out");
    assert_bad_argument(penreg_moments_copy(create_empty_moments(3, 1), NULL), "out");
}

TEST(moments_operations_reject_invalid_arguments)
{
    penreg_moments *moments = compute_moments(make_orthogonal());
    const penreg_moments *folds[] = {moments, compute_moments(make_sample()), moments, NULL};
    double actual[4];
    assert_bad_argument(penreg_moments_add(NULL, create_data(make_orthogonal()), NULL), "moments");
    assert_bad_argument(penreg_moments_add(moments, NULL, NULL), "data");
    assert_bad_argument(penreg_moments_add(moments, create_data(make_sample()), NULL), "8");
    assert_bad_argument(
        penreg_moments_add(create_empty_moments(3, 2), create_data(make_orthogonal()), NULL),
        "target");
    assert_bad_argument(penreg_moments_merge(NULL, moments), "moments");
    assert_bad_argument(penreg_moments_merge(moments, NULL), "other");
    assert_bad_argument(penreg_moments_merge(moments, create_empty_moments(2, 2)), "2");
    assert_bad_argument(penreg_moments_scale(NULL, 1), "moments");
    assert_bad_argument(penreg_moments_scale(moments, -1), "factor*-1");
    assert_bad_argument(penreg_moments_scale(moments, NAN), "factor*nan");
    assert_bad_argument(penreg_moments_reset(NULL), "moments");
    assert_bad_argument(penreg_moments_get(NULL, PENREG_MOMENTS_ROWS, actual, 1), "moments");
    assert_bad_argument(penreg_moments_get(moments, 77, actual, 4), "77");
    assert_bad_argument(penreg_moments_get(moments, PENREG_MOMENTS_MEANS, actual, 3), "3");
    assert_no_handle(penreg_moments_fit(NULL, NULL, &out.path), "moments");
    assert_no_handle(penreg_moments_cross_validate(NULL, 2, NULL, &out.cv), "folds");
    assert_no_handle(penreg_moments_cross_validate(folds, 1, NULL, &out.cv), "count*1");
    assert_no_handle(penreg_moments_cross_validate(folds, 2, NULL, &out.cv), "1*cols");
    assert_no_handle(penreg_moments_cross_validate(folds + 2, 2, NULL, &out.cv), "NULL");
    assert_true(is_path_optimal(make_orthogonal(), fit_moments(moments, make_orthogonal()), 0));
}
