#include "base/index_list.h"

#include <endian.h>
#include <stdlib.h>

static int compare_entries(const void *left, const void *right)
{
    const pr_sort_entry *a = left;
    const pr_sort_entry *b = right;
    if (a->key != b->key) return a->key > b->key ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

void pr_sort_descending(pr_sort_entry *entries, int64_t count)
{
    qsort(entries, (size_t)count, sizeof *entries, compare_entries);
}

void pr_list_set_flags(const bool *flags, int64_t count, pr_index_list *list)
{
    pr_index_list result = {list->data, 0};
    int64_t j = 0;
    for (; j + 64 <= count; j += 64) {
        uint64_t bits = 0;
        for (int k = 0; k < 64; k += 8) {
            uint64_t word = 0;
            memcpy(&word, flags + j + k, sizeof word);
            /* The product gathers the low bit of each byte in the most significant byte. */
            bits |= le64toh(word) * 0x0102040810204080 >> 56 << k;
        }
        pr_append_bits(&result, j, bits);
    }
    for (; j < count; j++)
        if (flags[j]) pr_append(&result, j);
    *list = result;
}
