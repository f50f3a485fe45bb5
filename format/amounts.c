#include "format/amounts.h"

#include "format/leb128.h"

size_t amount_pack(uint8_t bytes[AMOUNT_MOST_BYTES], struct amount amount)
{
	size_t size = leb128_put(bytes, amount.counter * 2 + (amount.extra_variance != 0));

	size += leb128_put(bytes + size, amount.count);
	return size + (amount.extra_variance ? leb128_put(bytes + size, amount.extra_variance) : 0);
}

bool amount_unpack(const uint8_t **next, const uint8_t *end, struct amount *amount)
{
	uint64_t head;

	if (!leb128_take(next, end, &head))
		return false;
	*amount = (struct amount){ .counter = head / 2 };
	return leb128_take(next, end, &amount->count) &&
	       (head % 2 == 0 || leb128_take(next, end, &amount->extra_variance));
}
