#ifndef FORMAT_CRC32_H
#define FORMAT_CRC32_H

#include <stddef.h>
#include <stdint.h>

/* The CRC-32 of gzip and PNG.  Its first call fills a table, and must not race with another. */
uint32_t crc32_of(const uint8_t *bytes, size_t size);

#endif
