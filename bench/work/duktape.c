/* A real interpreter, Duktape, with a heap for each thread. */
#include <duktape.h>

#include "work.h"

/* No sort(): its pivots are random, and the number of calls must be the same each time. */
static const char script[] =
	"function ack(m, n) { return m ? ack(m - 1, n ? ack(m, n - 1) : 1) : n + 1; }"
	"var words = [], seen = {};"
	"for (var i = 0; i < 300; i++) words.push((i * 2654435761 % 9973).toString(36));"
	"words.forEach(function (word) { seen[word] = word.replace(/[a-f]/g, '_'); });"
	"Object.keys(JSON.parse(JSON.stringify(seen))).length + ack(2, 40)";

KEEP static void *worker(void *unused)
{
	duk_context *heap = duk_create_heap_default();

	for (long i = 0; i < amount; i++) {
		duk_eval_string(heap, script);
		if (duk_get_int(heap, -1) != 383)
			return heap;
		duk_pop(heap);
	}
	duk_destroy_heap(heap);
	return unused;
}

int main(int count, char **arguments)
{
	return run_workers(count, arguments, worker);
}
