/* Serialization of paths, cross-validations and moments. */
#include "support/serialization.h"
#include "support/suite.h"

#include <string.h>

static problem make_two_targets(void)
{
    generator g = {1};
    problem p = add_weights_and_offset(make_integer(12, current_variant.is_wide ? 14 : 3, 0.8, 1));
    p = add_target(p, draw_response(p, 2, &g));
    p.lambdas = VECTOR(20, 1, 4);
    return p;
}

static const void *create_example(handle_kind kind)
{
    problem p = make_two_targets();
    if (kind == PATH) return fit_path(p);
    if (kind == MOMENTS) return compute_moments(p);
    p.l1_ratios = VECTOR(0, 1);
    return cross_validate(p, create_forward_folds(2, 0));
}

static bytes save_labeled_example(handle_kind kind)
{
    const int64_t class_count = current_variant.family == PENREG_BINOMIAL ? 2 : 0;
    return save_with_metadata(kind, create_example(kind),
                              create_full_metadata(make_two_targets().cols, 2, class_count));
}

static void assert_same_path(const penreg_path *actual, const penreg_path *expected, problem p)
{
    assert_int_equal(penreg_path_targets(actual), count_targets(p));
    for (int64_t t = 0; t < count_targets(p); t++) {
        for (penreg_path_field f = PENREG_PATH_LAMBDA; f <= PENREG_PATH_ITERATIONS; f++)
            assert_bitwise_equal(get_path_field(actual, f, t), get_path_field(expected, f, t));
        for (penreg_path_field f = PENREG_PATH_WEIGHT; f <= PENREG_PATH_HAS_OFFSET; f++)
            assert_bitwise_equal(get_path_field(actual, f, t), get_path_field(expected, f, t));
        assert_bitwise_equal(get_path_coefficients(actual, t), get_path_coefficients(expected, t));
        assert_bitwise_equal(predict_path(actual, p, PENREG_RESPONSE, t),
                             predict_path(expected, p, PENREG_RESPONSE, t));
    }
}

TEST_EACH(PENALTY | FAMILY | SHAPE, path_round_trip_is_bitwise_exact)
{
    const problem p = make_two_targets();
    const penreg_path *path = fit_path(p);
    assert_same_path(load_handle(PATH, save_handle(PATH, path)), path, p);
}

TEST_EACH(SHAPE, cv_round_trip_is_bitwise_exact)
{
    const penreg_cv_field fields[] = {
        PENREG_CV_MEAN,        PENREG_CV_SE,          PENREG_CV_AT_EDGE,
        PENREG_CV_METRIC,      PENREG_CV_ROWS,        PENREG_CV_FOLD_ERRORS,
        PENREG_CV_PREDICTIONS, PENREG_CV_FOLD_OF_ROW, PENREG_CV_FOLDS};
    const penreg_cv *cv = create_example(CV);
    const penreg_cv *copy = load_handle(CV, save_handle(CV, cv));
    assert_int_equal(penreg_cv_candidates(copy), 2);
    for (int64_t k = -1; k < 2; k++) {
        const penreg_cv *expected = k < 0 ? cv : penreg_cv_candidate(cv, k);
        const penreg_cv *actual = k < 0 ? copy : penreg_cv_candidate(copy, k);
        for (int64_t t = 0; t < 2; t++) {
            for (int64_t f = 0; f < COUNT(fields); f++)
                assert_bitwise_equal(get_cv_field(actual, fields[f], t),
                                     get_cv_field(expected, fields[f], t));
            assert_bitwise_equal(get_cv_convergence(actual, t), get_cv_convergence(expected, t));
            assert_bitwise_equal(get_selected_model(actual, PENREG_RULE_1SE, t),
                                 get_selected_model(expected, PENREG_RULE_1SE, t));
            assert_same_path(penreg_cv_path(actual, t), penreg_cv_path(expected, t),
                             make_two_targets());
        }
    }
}

TEST(cv_candidate_and_path_can_be_serialized_separately)
{
    const penreg_cv *candidate = penreg_cv_candidate(create_example(CV), 1);
    const penreg_path *path = penreg_cv_path(candidate, 0);
    assert_bitwise_equal(get_mean_errors(load_handle(CV, save_handle(CV, candidate))),
                         get_mean_errors(candidate));
    assert_same_path(load_handle(PATH, save_handle(PATH, path)), path, make_two_targets());
}

TEST(deserialized_moments_accept_more_rows)
{
    const problem p = make_two_targets();
    penreg_moments *moments = compute_moments(p);
    penreg_moments *copy = load_handle(MOMENTS, save_handle(MOMENTS, moments));
    assert_ok(penreg_moments_add(moments, create_data(select_rows(p, make_range(0, 5))), NULL));
    assert_ok(penreg_moments_add(copy, create_data(select_rows(p, make_range(0, 5))), NULL));
    assert_same_path(fit_moments(copy, p), fit_moments(moments, p), p);
    copy = load_handle(MOMENTS, save_handle(MOMENTS, create_empty_moments(3, 2)));
    assert_bitwise_equal(get_moments_field(copy, PENREG_MOMENTS_WEIGHT), VECTOR(0));
}

TEST(serialization_is_deterministic_and_ends_with_crc_32)
{
    for (handle_kind kind = PATH; kind < HANDLE_KIND_COUNT; kind++) {
        const bytes serialized = save_handle(kind, create_example(kind));
        const bytes resaved =
            save_handle(kind, load_handle(kind, save_handle(kind, create_example(kind))));
        assert_int_equal(resaved.length, serialized.length);
        assert_memory_equal(update_checksum(resaved).data, serialized.data, serialized.length);
    }
}

TEST(insufficient_capacity_is_rejected_and_required_size_reported)
{
    for (handle_kind kind = PATH; kind < HANDLE_KIND_COUNT; kind++) {
        const void *handle = create_example(kind);
        const int64_t required_size = save_handle(kind, handle).length;
        const bytes buffer = {alloc_scoped(required_size - 1, 1), required_size - 1};
        int64_t size = 0;
        assert_bad_argument(try_save(kind, handle, buffer, &size), "capacity");
        assert_int_equal(size, required_size);
        assert_bad_argument(try_save(kind, NULL, buffer, &size), "NULL");
        assert_bad_argument(try_save(kind, handle, buffer, NULL), "size");
    }
}

TEST(loading_checks_its_arguments)
{
    penreg_path *path = NULL;
    assert_bad_argument(penreg_path_load(NULL, 100, &path), "bytes");
    assert_bad_argument(penreg_path_load("text", -1, &path), "size*-1");
    assert_bad_argument(penreg_path_load("text", 4, NULL), "out");
    assert_bad_argument(penreg_cv_load("text", 4, NULL), "out");
    assert_bad_argument(penreg_moments_load("text", 4, NULL), "out");
}

static void assert_corruption_is_detected(handle_kind kind, bytes data)
{
    for (int64_t k = 0; k < data.length; k++) {
        const bytes truncated = {data.data, k};
        assert_status(try_load(kind, truncated, NULL), PENREG_ERR_FORMAT, "");
        assert_status(try_load(kind, update_checksum(truncated), NULL), PENREG_ERR_FORMAT, "");
        data.data[k] ^= 1 << k % 8;
        assert_status(try_load(kind, data, NULL), PENREG_ERR_FORMAT, "");
        data.data[k] ^= 1 << k % 8;
    }
}

/* The labeled examples, and committed files for format 1 and for the sections that they lack. */
static void check_each_example(void (*check)(handle_kind kind, bytes data))
{
    for (handle_kind kind = PATH; kind < HANDLE_KIND_COUNT; kind++)
        check(kind, save_labeled_example(kind));
    check(CV, read_serialized_file("cv.v1"));
    check(MOMENTS, read_serialized_file("moments.v1"));
    check(CV, read_serialized_file("binomial_cv.v2"));
}

TEST(every_truncation_and_every_changed_byte_is_rejected)
{
    check_each_example(assert_corruption_is_detected);
}

TEST(newer_format_version_is_rejected)
{
    const bytes serialized = save_handle(PATH, create_example(PATH));
    serialized.data[8]++; /* the version follows eight bytes of magic */
    assert_status(try_load(PATH, update_checksum(serialized), NULL), PENREG_ERR_FORMAT,
                  "version 3*newer");
}

TEST(mismatched_handle_kind_is_rejected)
{
    for (handle_kind kind = PATH; kind < HANDLE_KIND_COUNT; kind++)
        assert_status(
            try_load((kind + 1) % HANDLE_KIND_COUNT, save_handle(kind, create_example(kind)), NULL),
            PENREG_ERR_FORMAT, "");
}

static void assert_mutations_are_safe(handle_kind kind, bytes data)
{
    int64_t refused_count = 0;
    for (int64_t k = 0; k < 2 * data.length; k++) {
        const bytes changed = update_checksum(data);
        changed.data[k / 2] = k % 2 ? 0xff : changed.data[k / 2] + 1;
        refused_count += load_and_use(kind, update_checksum(changed)) != PENREG_OK;
    }
    assert_in_range(refused_count, 1, 2 * data.length - 1);
}

TEST(mutated_byte_with_valid_checksum_is_rejected_or_safe)
{
    check_each_example(assert_mutations_are_safe);
}

/* ---- Sections -------------------------------------------------------------------------------- */

/* A section starts with its tag, its critical flag and its payload size. */
static unsigned char *find_section(bytes data, const char *tag)
{
    int64_t offset = 0;
    while (offset + 4 < data.length && memcmp(data.data + offset, tag, 4) != 0)
        offset++;
    assert_true(offset + 4 < data.length);
    return data.data + offset;
}

static bytes replace_tag(bytes data, const char *old_tag, const char *new_tag, bool is_critical)
{
    const bytes copy = update_checksum(data);
    unsigned char *section = find_section(copy, old_tag);
    memcpy(section, new_tag, 4);
    section[4] = is_critical;
    return update_checksum(copy);
}

TEST(unknown_section_is_skipped_unless_it_is_critical)
{
    const bytes data = save_labeled_example(CV);
    penreg_metadata *expected = create_full_metadata(3, 2, 0);
    assert_ok(penreg_metadata_set_labels(expected, PENREG_TARGET_NAMES, NULL, 0));
    assert_metadata_equal(
        get_metadata(CV, load_handle(CV, replace_tag(data, "TARG", "NEXT", false))), expected);
    assert_bitwise_equal(get_mean_errors(load_handle(CV, replace_tag(data, "CONV", "NEXT", false))),
                         get_mean_errors(create_example(CV)));
    assert_status(try_load(CV, replace_tag(data, "CONV", "NEXT", true), NULL), PENREG_ERR_FORMAT,
                  "NEXT*newer");
}

TEST(sections_that_prediction_depends_on_are_marked_critical)
{
    const char *const tags[] = {"CAND", "PATH", "FITS", "ERRS", "COLS",
                                "TARG", "CLAS", "RULE", "YMAT"};
    const bytes data = read_serialized_file("binomial_cv.v2");
    const bytes resaved = save_handle(CV, load_handle(CV, data));
    for (int64_t k = 0; k < COUNT(tags); k++)
        assert_int_equal(find_section(resaved, tags[k])[4], 1);
    assert_int_equal(find_section(resaved, "WARN")[4], 0);
    assert_int_equal(find_section(save_labeled_example(MOMENTS), "OFFS")[4], 1);
}

TEST(missing_or_repeated_section_is_rejected)
{
    const bytes data = save_labeled_example(CV);
    assert_status(try_load(CV, replace_tag(data, "FITS", "NEXT", false), NULL), PENREG_ERR_FORMAT,
                  "section list");
    assert_status(try_load(CV, replace_tag(data, "PATH", "NEXT", false), NULL), PENREG_ERR_FORMAT,
                  "section order");
    assert_status(try_load(CV, replace_tag(data, "YMAT", "RULE", true), NULL), PENREG_ERR_FORMAT,
                  "section order");
}

/* ---- Metadata -------------------------------------------------------------------------------- */

TEST_EACH(FAMILY, metadata_survives_loading_and_saving_again)
{
    const bool is_binomial = current_variant.family == PENREG_BINOMIAL;
    const penreg_metadata *expected = create_full_metadata(3, 2, is_binomial ? 2 : 0);
    for (handle_kind kind = PATH; kind < (is_binomial ? MOMENTS : HANDLE_KIND_COUNT); kind++) {
        const void *handle = load_handle(kind, save_labeled_example(kind));
        assert_null(get_metadata(kind, create_example(kind)));
        assert_metadata_equal(get_metadata(kind, load_handle(kind, save_handle(kind, handle))),
                              expected);
        assert_metadata_equal(
            get_metadata(kind, load_handle(kind, save_with_metadata(kind, handle, NULL))), NULL);
        assert_metadata_equal(get_metadata(kind, handle), expected);
    }
}

TEST(candidates_paths_and_copies_keep_the_metadata)
{
    const penreg_metadata *expected = create_full_metadata(3, 2, 0);
    const penreg_cv *candidate = penreg_cv_candidate(load_handle(CV, save_labeled_example(CV)), 1);
    assert_metadata_equal(penreg_cv_get_metadata(candidate), expected);
    assert_metadata_equal(penreg_path_get_metadata(penreg_cv_path(candidate, 0)), expected);
    const bytes data = save_labeled_example(MOMENTS);
    penreg_moments *original = NULL;
    penreg_moments *copy = NULL;
    assert_ok(penreg_moments_load(data.data, data.length, &original));
    assert_ok(penreg_moments_copy(original, &copy));
    penreg_moments_free(original);
    assert_metadata_equal(penreg_moments_get_metadata(scope_moments(copy)), expected);
}

TEST(labels_are_copied_and_unused_members_are_ignored)
{
    char text[] = "age";
    const penreg_label given[] = {{PENREG_LABEL_TEXT, text, 7, 7},
                                  {PENREG_LABEL_INTEGER, text, 3, 7}};
    const penreg_label expected[] = {{PENREG_LABEL_TEXT, "age", 0, 0},
                                     {PENREG_LABEL_INTEGER, NULL, 3, 0}};
    penreg_metadata *metadata = create_metadata();
    assert_ok(penreg_metadata_set_labels(metadata, PENREG_COLUMN_NAMES, given, 2));
    text[0] = 'x';
    assert_labels_equal(metadata, PENREG_COLUMN_NAMES, expected, 2);
    const penreg_label *borrowed = NULL;
    int64_t length = 0;
    assert_ok(penreg_metadata_get_labels(metadata, PENREG_COLUMN_NAMES, &borrowed, &length));
    assert_ok(penreg_metadata_set_labels(metadata, PENREG_COLUMN_NAMES, borrowed, 1));
    assert_labels_equal(metadata, PENREG_COLUMN_NAMES, expected, 1);
}

TEST(label_counts_must_match_the_result)
{
    int64_t size = 0;
    for (handle_kind kind = PATH; kind < HANDLE_KIND_COUNT; kind++) {
        const void *handle = create_example(kind);
        const bytes none = {0};
        assert_bad_argument(
            try_save_with_metadata(kind, handle, create_full_metadata(4, 2, 0), none, &size),
            "4 column names; expected 3");
        assert_bad_argument(
            try_save_with_metadata(kind, handle, create_full_metadata(3, 1, 0), none, &size),
            "1 target names; expected 2");
        assert_bad_argument(
            try_save_with_metadata(kind, handle, create_full_metadata(3, 2, 2), none, &size),
            "2 class labels; expected 0");
    }
    const bytes data =
        save_with_metadata(PATH, create_example(PATH), create_full_metadata(0, 2, 0));
    assert_status(try_load(PATH, replace_tag(data, "TARG", "COLS", true), NULL), PENREG_ERR_FORMAT,
                  "2 column names; expected 3");
}

TEST(metadata_functions_check_their_arguments)
{
    penreg_metadata *metadata = create_full_metadata(3, 2, 2);
    const penreg_label invalid[] = {
        {.type = 5}, {.type = PENREG_LABEL_JSON}, {.type = PENREG_LABEL_BOOLEAN, .integer = 2}};
    const penreg_label *labels = NULL;
    int64_t value = 0;
    assert_bad_argument(penreg_metadata_new(NULL), "out");
    assert_bad_argument(penreg_metadata_copy(metadata, NULL), "out");
    assert_bad_argument(penreg_metadata_set_field(NULL, 0, 0), "metadata");
    assert_bad_argument(penreg_metadata_set_field(metadata, 2, 0), "field*2");
    assert_bad_argument(penreg_metadata_set_field(metadata, 0, 2), "value*2");
    assert_bad_argument(penreg_metadata_get_field(metadata, 2, &value), "field*2");
    assert_bad_argument(penreg_metadata_get_field(metadata, 0, NULL), "value");
    assert_bad_argument(penreg_metadata_set_labels(NULL, 0, NULL, 0), "metadata");
    assert_bad_argument(penreg_metadata_set_labels(metadata, 3, NULL, 0), "list*3");
    assert_bad_argument(penreg_metadata_set_labels(metadata, 0, NULL, 1), "labels");
    assert_bad_argument(penreg_metadata_set_labels(metadata, 0, invalid, -1), "length*-1");
    assert_bad_argument(penreg_metadata_set_labels(metadata, 0, invalid, 1), "type is 5");
    assert_bad_argument(penreg_metadata_set_labels(metadata, 0, invalid + 1, 1), "text is NULL");
    assert_bad_argument(penreg_metadata_set_labels(metadata, 0, invalid + 2, 1), "boolean");
    assert_bad_argument(penreg_metadata_get_labels(metadata, 3, &labels, &value), "list*3");
    assert_bad_argument(penreg_metadata_get_labels(metadata, 0, NULL, &value), "labels");
    assert_bad_argument(penreg_metadata_get_labels(metadata, 0, &labels, NULL), "length");
    assert_metadata_equal(metadata, create_full_metadata(3, 2, 2));
    for (handle_kind kind = PATH; kind < HANDLE_KIND_COUNT; kind++)
        assert_null(get_metadata(kind, NULL));
    penreg_metadata_free(NULL);
}
