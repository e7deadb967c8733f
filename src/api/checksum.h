#ifndef PR_CHECKSUM_H
#define PR_CHECKSUM_H

#include <stdint.h>

/* CRC-32 with the reflected polynomial 0xedb88320, as in zlib. */
uint32_t pr_compute_crc32(const unsigned char *bytes, int64_t count);

#endif
