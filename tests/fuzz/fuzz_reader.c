/* Arbitrary bytes with a valid checksum, loaded as a path, a cross-validation and moments. */
#include "../support/cleanup.h"
#include "../support/serialization.h"

int LLVMFuzzerTestOneInput(const uint8_t *input, size_t size)
{
    const bytes serialized = update_checksum((bytes){(unsigned char *)input, (int64_t)size});
    for (handle_kind kind = PATH; kind < HANDLE_KIND_COUNT; kind++)
        load_and_use(kind, serialized);
    run_cleanups();
    return 0;
}
