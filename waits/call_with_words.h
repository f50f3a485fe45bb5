/* Each CPU's folder has this. */
#ifndef WAITS_CALL_WITH_WORDS_H
#define WAITS_CALL_WITH_WORDS_H

#include <stddef.h>

enum { FEWEST_WORDS = 8 };

/* Call FUNCTION with COUNT arguments, which must be at least FEWEST_WORDS. */
void call_with_words(void *function, void *const *words, size_t count);

#endif
