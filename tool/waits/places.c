#include "tool/waits/places.h"

#include <ctype.h>
#include <string.h>

#include "tool/model/selection.h"

/* In lower case.  A wrong guess only adds a function's caller to its name. */
#define LOCK_NAMES "*mutex*,*rwlock*,*spinlock*,lock,lock_*,*[!bc]lock,*[!bc]lock_*"
#define WRAPPER_NAMES                                                                              \
	LOCK_NAMES ",*condvar*,*::wait,*::wait_*,*cond_*,*::signal*,*::notify*,*::acquire,"        \
		   "*::release,*guard"

/* Rust's usual crates of locks and channels are no more the program's than its standard library. */
#define SKIPPED_NAMES "*@plt,parking_lot*,<parking_lot*,lock_api*,<lock_api*,crossbeam*,<crossbeam*"

/* A worker that takes from a queue may add to it too, and still waits for work. */
#define QUEUE_NAMES                                                                                \
	"*pop*,*push*,*queue*,*submit*,*task*,*job*,*work*,*recv*,*receive*,*send*,*spawn*,*"      \
	"schedule*,*produce*,*consume*"

/* Each closure has its own copy of this. */
#define RUST_CLOSURE_HOST "*__rust_begin_short_backtrace*"

static bool is_named(const struct profile *profile, uint32_t function, const char *patterns)
{
	char *name = format_string("%s", AT(profile->functions, function)->brief);

	for (char *letter = name; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);

	bool matches = selection_takes(patterns, name, 0);

	free(name);
	return matches;
}

/* In a stripped program, the function that calls libc is taken for one. */
static bool may_be_wrapper(const struct profile *profile, uint32_t function, bool is_innermost)
{
	return is_named(profile, function, is_innermost ? WRAPPER_NAMES ",*+0x*" : WRAPPER_NAMES);
}

static uint32_t own_caller_of(struct own_code *code, uint32_t frame)
{
	uint32_t caller = AT(code->profile->frames, frame)->caller;

	return caller == NONE ? NONE : own_code_find(code, caller).function;
}

/* For a stack in which no function is the program's own. */
static struct location find_stand_in(const struct profile *profile, uint32_t innermost)
{
	for (uint32_t frame = innermost; frame != NONE; frame = AT(profile->frames, frame)->caller)
		if (is_named(profile, AT(profile->frames, frame)->at.function, RUST_CLOSURE_HOST))
			return AT(profile->frames, frame)->at;
	return AT(profile->frames, innermost)->at;
}

static struct wait_place find(struct own_code *code, uint32_t innermost, bool outermost)
{
	const struct profile *profile = code->profile;
	struct wait_place place = { .function = NONE, .user = NONE, .caller = NONE };

	for (uint32_t frame = innermost; frame != NONE;
	     frame = AT(profile->frames, frame)->caller) {
		struct location at = AT(profile->frames, frame)->at;
		struct own_call call = OWN_CALL_START;
		bool is_own = !is_named(profile, at.function, SKIPPED_NAMES) &&
			      own_code_step(code, at, &call);
		bool is_first = place.function == NONE;

		if (is_own) {
			place.user = call.function;
			place.users_line = call.line;
			place.users_call = at;
		}
		if (is_own && (place.function == NONE || outermost)) {
			place.function = call.function;
			place.line = call.line;
			place.call = at;
		}
		if (is_own && !outermost && !may_be_wrapper(profile, call.function, is_first)) {
			place.caller = own_caller_of(code, frame);
			break;
		}
		place.is_in_lock |= is_named(profile, at.function, LOCK_NAMES);
		place.is_in_barrier |= is_named(profile, at.function, "*barrier*");
	}
	if (place.function == NONE && innermost != NONE) {
		place.call = place.users_call = find_stand_in(profile, innermost);
		place.function = place.user = place.users_call.function;
	}
	/* A sample's line says nothing of where the thread spent the time. */
	if (outermost)
		place.line = place.users_line = (struct line){ 0 };
	return place;
}

struct wait_place wait_place_of(struct wait_places *places, uint32_t frame, bool outermost)
{
	return *AT_OR_PUSH(places->known, index_add(&places->frames, frame, outermost),
			   find(&places->code, frame, outermost));
}

struct wait_place wait_place_of_taking(struct wait_places *places, const struct open_wait *open)
{
	struct wait_place place = wait_place_of(places, open->taken_at, false);

	return place.function == NONE || own_code_has(&places->code, place.function)
		       ? place
		       : wait_place_of(places, NONE, false);
}

uint32_t wait_place_resource_user(const struct profile *profile, const struct wait_place *place)
{
	return place->user == NONE || is_named(profile, place->user, QUEUE_NAMES) ? NONE
										  : place->caller;
}

bool wait_place_is_in_closure(const struct profile *profile, const struct wait_place *place)
{
	return place->user != NONE && is_named(profile, place->user, RUST_CLOSURE_HOST);
}

char *wait_place_words(const struct profile *profile, const struct wait_place *place)
{
	if (place->function == NONE)
		return format_string("[unknown]");

	char *words = format_string("%s", AT(profile->functions, place->function)->display);

	if (place->user != place->function)
		append_string(&words, " < ", "%s", AT(profile->functions, place->user)->display);
	if (place->users_line.file)
		append_string(&words, " ", "(%s:%d)", basename(place->users_line.file),
			      place->users_line.number);
	return words;
}

void wait_places_free(struct wait_places *places)
{
	own_code_free(&places->code);
	index_free(&places->frames);
	free(places->known.items);
}
