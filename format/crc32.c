#include "format/crc32.h"

#define REVERSED_POLYNOMIAL UINT32_C(0xedb88320)

/* Each row is for a byte that has that many after it in a word. */
static uint32_t remainders[8][256];

static void fill_remainders(void)
{
	for (uint32_t byte = 0; byte < 256; byte++) {
		uint32_t remainder = byte;

		for (int bit = 0; bit < 8; bit++)
			remainder = remainder >> 1 ^ (remainder & 1 ? REVERSED_POLYNOMIAL : 0);
		remainders[0][byte] = remainder;
	}
	for (int row = 1; row < 8; row++)
		for (uint32_t byte = 0; byte < 256; byte++)
			remainders[row][byte] = remainders[row - 1][byte] >> 8 ^
						remainders[0][remainders[row - 1][byte] & 0xff];
}

uint32_t crc32_of(const uint8_t *bytes, size_t size)
{
	uint32_t crc = UINT32_MAX;

	if (!remainders[7][255])
		fill_remainders();
	for (; size >= 8; size -= 8, bytes += 8)
		crc = remainders[7][(crc ^ bytes[0]) & 0xff] ^
		      remainders[6][(crc >> 8 ^ bytes[1]) & 0xff] ^
		      remainders[5][(crc >> 16 ^ bytes[2]) & 0xff] ^
		      remainders[4][crc >> 24 ^ bytes[3]] ^ remainders[3][bytes[4]] ^
		      remainders[2][bytes[5]] ^ remainders[1][bytes[6]] ^ remainders[0][bytes[7]];
	for (size_t i = 0; i < size; i++)
		crc = remainders[0][(crc ^ bytes[i]) & 0xff] ^ crc >> 8;
	return ~crc;
}
