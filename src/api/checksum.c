#include "api/checksum.h"

#include <endian.h>
#include <pthread.h>
#include <string.h>

/* Slicing-by-8: table k holds the remainder of a byte followed by k zero bytes. */
static uint32_t crc_tables[8][256];

static void init_crc_tables(void)
{
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t remainder = byte;
        for (int bit = 0; bit < 64; bit++) {
            remainder = (remainder >> 1U) ^ (remainder & 1U ? 0xedb88320U : 0);
            crc_tables[bit / 8][byte] = remainder;
        }
    }
}

uint32_t pr_compute_crc32(const unsigned char *bytes, int64_t count)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, init_crc_tables);
    uint32_t crc = UINT32_MAX;
    for (; count >= 8; count -= 8, bytes += 8) {
        uint64_t word = 0;
        memcpy(&word, bytes, sizeof word);
        word = le64toh(word) ^ crc;
        crc = 0;
#pragma GCC unroll 8
        for (unsigned k = 0; k < 8; k++)
            crc ^= crc_tables[7 - k][(word >> (8 * k)) & 0xffU];
    }
    for (int64_t k = 0; k < count; k++)
        crc = (crc >> 8U) ^ crc_tables[0][(crc ^ bytes[k]) & 0xffU];
    return ~crc;
}
