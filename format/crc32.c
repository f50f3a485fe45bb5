#include "format/crc32.h"

#define REVERSED_POLYNOMIAL UINT32_C(0xedb88320)

static uint32_t remainders[256];

static void fill_remainders(void)
{
	for (uint32_t byte = 0; byte < 256; byte++) {
		uint32_t remainder = byte;

		for (int bit = 0; bit < 8; bit++)
			remainder = remainder >> 1 ^ (remainder & 1 ? REVERSED_POLYNOMIAL : 0);
		remainders[byte] = remainder;
	}
}

uint32_t crc32_of(const uint8_t *bytes, size_t size)
{
	uint32_t crc = UINT32_MAX;

	if (!remainders[255])
		fill_remainders();
	for (size_t i = 0; i < size; i++)
		crc = remainders[(crc ^ bytes[i]) & 0xff] ^ crc >> 8;
	return ~crc;
}
