/*
 * The runtime's private copies of the string functions that it and the compiler call.  libc's use
 * vector registers, which the hook must keep, and the program or a sanitizer may replace them.
 */
#include <stdint.h>
#include <string.h>

typedef uint64_t __attribute__((may_alias, aligned(1))) loose_word;

void *memcpy(void *to, const void *from, size_t size)
{
	char *out = to;
	const char *in = from;

	for (; size >= sizeof(loose_word); size -= sizeof(loose_word)) {
		*(loose_word *)out = *(const loose_word *)in;
		out += sizeof(loose_word);
		in += sizeof(loose_word);
	}
	while (size--)
		*out++ = *in++;
	return to;
}

/* No source calls it, but a compiler may, to copy a structure. */
void *memmove(void *to, const void *from, size_t size)
{
	char *out = to;
	const char *in = from;

	/* The memcpy above goes upward, which is safe unless TO lies inside FROM. */
	if ((uintptr_t)to - (uintptr_t)from >= size)
		return memcpy(to, from, size);
	while (size--)
		out[size] = in[size];
	return to;
}

void *memset(void *to, int byte, size_t size)
{
	char *out = to;

	for (; size >= sizeof(loose_word); size -= sizeof(loose_word)) {
		*(loose_word *)out = (uint8_t)byte * UINT64_C(0x0101010101010101);
		out += sizeof(loose_word);
	}
	while (size--)
		*out++ = (char)byte;
	return to;
}

int memcmp(const void *left, const void *right, size_t size)
{
	const uint8_t *a = left, *b = right;

	for (size_t i = 0; i < size; i++)
		if (a[i] != b[i])
			return a[i] - b[i];
	return 0;
}

size_t strlen(const char *string)
{
	size_t length = 0;

	while (string[length])
		length++;
	return length;
}

int strncmp(const char *left, const char *right, size_t most)
{
	for (size_t i = 0; i < most; i++)
		if (left[i] != right[i] || !left[i])
			return (uint8_t)left[i] - (uint8_t)right[i];
	return 0;
}

int strcmp(const char *left, const char *right)
{
	return strncmp(left, right, SIZE_MAX);
}

char *strrchr(const char *string, int wanted)
{
	const char *found = NULL;

	do {
		if (*string == (char)wanted)
			found = string;
	} while (*string++);
	return (char *)found;
}
