/* Allocation failures while metadata is set, copied and loaded. */
#include "../support/serialization.h"
#include "../support/suite.h"
#include "injection.h"

/* Fail each allocation of the operation in turn. The operation frees whatever it creates. */
static void assert_allocation_failures_are_clean(penreg_status (*operation)(const void *input),
                                                 const void *input)
{
    for (int64_t skip_count = 0;; skip_count++) {
        const int64_t resource_count = count_live_resources();
        arm_fault(ALLOCATION, skip_count);
        const penreg_status status = operation(input);
        const bool was_injected = disarm_fault();
        assert_status(status, was_injected ? PENREG_ERR_NO_MEMORY : PENREG_OK, "");
        assert_int_equal(count_live_resources(), resource_count);
        if (was_injected) continue;
        assert_true(skip_count > 0);
        return;
    }
}

static penreg_status load_cv(const void *input)
{
    const bytes *data = input;
    penreg_cv *cv = NULL;
    const penreg_status status = penreg_cv_load(data->data, data->length, &cv);
    assert_int_equal(cv != NULL, status == PENREG_OK);
    penreg_cv_free(cv);
    return status;
}

static penreg_status copy_moments(const void *input)
{
    penreg_moments *copy = NULL;
    const penreg_status status = penreg_moments_copy(input, &copy);
    assert_int_equal(copy != NULL, status == PENREG_OK);
    penreg_moments_free(copy);
    return status;
}

TEST(loading_and_copying_metadata_leak_nothing)
{
    const bytes data = read_serialized_file("binomial_cv.v2");
    assert_allocation_failures_are_clean(load_cv, &data);
    const bytes moments = save_with_metadata(MOMENTS, compute_moments(make_orthogonal()),
                                             create_full_metadata(3, 1, 0));
    assert_allocation_failures_are_clean(copy_moments, load_handle(MOMENTS, moments));
}

TEST(labels_are_unchanged_after_a_failed_replacement)
{
    penreg_metadata *metadata = create_full_metadata(3, 1, 2);
    const penreg_label label = {.text = "name"};
    arm_fault(ALLOCATION, 0);
    const penreg_status status =
        penreg_metadata_set_labels(metadata, PENREG_COLUMN_NAMES, &label, 1);
    assert_true(disarm_fault());
    assert_status(status, PENREG_ERR_NO_MEMORY, "");
    assert_metadata_equal(metadata, create_full_metadata(3, 1, 2));
    assert_ok(penreg_metadata_set_labels(metadata, PENREG_COLUMN_NAMES, &label, 1));
    assert_labels_equal(metadata, PENREG_COLUMN_NAMES, &label, 1);
}
