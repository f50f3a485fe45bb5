#include "tool/page/amounts.h"

#include "tool/model/range.h"
#include "tool/model/spells.h"
#include "tool/page/document.h"
#include "tool/report/idle.h"

struct sum {
	double seconds, variance;
};

/* Few frames have either, so they are listed by position. */
static void put_doubts(struct json *json, const struct profile *profile, const struct index *frames)
{
	JSON_EACH(json, "inherited", frame, frames->keys)
		if (frame->b >> 32 & 1)
			json_count(json, NULL, (uint64_t)(frame - frames->keys.items));
	JSON_EACH(json, "suspects", frame, frames->keys) {
		if (frame->b >> 33 == 0)
			continue;
		json_open(json, NULL, '[');
		json_count(json, NULL, (uint64_t)(frame - frames->keys.items));
		for (uint64_t next = frame->b >> 33; next;
		     next = AT(profile->suspects, next - 1)->rest)
			json_count(json, NULL, next);
		json_close(json, ']');
	}
	json_open(json, "suspectLists", '[');
	for (size_t i = 0; i < profile->suspects.count; i++) {
		if (i == 0 || AT(profile->suspects, i - 1)->is_last) {
			json_open(json, NULL, '[');
			json_count(json, NULL, i + 1);
		}
		json_count(json, NULL, AT(profile->suspects, i)->function);
		if (AT(profile->suspects, i)->is_last)
			json_close(json, ']');
	}
	json_close(json, ']');
}

/* Frames that differ only in their address or process become one.  Returns where each went. */
static uint32_t *put_frames(struct json *json, struct sites *sites)
{
	const struct profile *profile = sites->profile;
	uint32_t *merged = allocate(profile->frames.count, sizeof *merged);
	bool *is_used = allocate(profile->frames.count, sizeof *is_used);
	struct index frames = { 0 };

	EACH(sample, profile->samples)
		for (uint32_t at = sample->frame; at != NONE && !is_used[at];
		     at = profile->frames.items[at].caller)
			is_used[at] = true;
	/* A key has its caller's position plus 1, so that none is 0. */
	for (size_t i = 0; i < profile->frames.count; i++) {
		const struct frame *frame = AT(profile->frames, i);

		if (is_used[i])
			merged[i] = index_add(&frames,
					      frame->caller == NONE ? 0 : merged[frame->caller] + 1,
					      (uint64_t)frame->suspects << 33 |
						      (uint64_t)frame->is_inherited << 32 |
						      sites_at(sites, frame->at));
	}
	json_open(json, "frames", '{');
	PUT_COLUMN(json, "back", json_count, frame, frames.keys,
		   (uint64_t)(frame - frames.keys.items) + 1 - frame->a);
	PUT_COLUMN(json, "site", json_count, frame, frames.keys, (uint32_t)frame->b);
	put_doubts(json, profile, &frames);
	json_close(json, '}');
	index_free(&frames);
	free(is_used);
	return merged;
}

/* SLICES numbers the page's.  A gmon.out has none, so each thread gets an empty one. */
static uint32_t slice_for(struct index *slices, const struct profile *profile, uint32_t slice,
			  uint32_t thread)
{
	return index_add(slices, profile->is_plain ? NONE : slice, thread);
}

static void put_locks(struct json *json, const struct profile *profile, const uint32_t *merged)
{
	bool *is_seen = allocate(profile->frames.count, sizeof *is_seen);

	JSON_EACH(json, "locks", sample, profile->samples) {
		if (!sample->is_waiting || is_seen[merged[sample->frame]])
			continue;
		is_seen[merged[sample->frame]] = true;
		if (idle_is_in_lock(profile, sample->frame))
			json_count(json, NULL, merged[sample->frame]);
	}
	free(is_seen);
}

static void put_samples(struct json *json, struct sites *sites, struct index *slices)
{
	const struct profile *profile = sites->profile;
	uint32_t *frames = put_frames(json, sites);
	struct index rows = { 0 };
	LIST(struct sum) sums = { 0 };

	EACH(sample, profile->samples) {
		uint32_t row =
			index_add(&rows, slice_for(slices, profile, sample->slice, sample->thread),
				  (uint64_t)frames[sample->frame] << 32 |
					  (uint64_t)sample->mode << 1 | sample->is_waiting);
		struct sum *sum = AT_OR_PUSH(sums, row, (struct sum){ 0 });

		sum->seconds += sample->seconds;
		sum->variance += sample->variance;
	}
	json_open(json, "samples", '{');
	PUT_COLUMN(json, "slice", json_count, row, rows.keys, row->a);
	PUT_COLUMN(json, "frame", json_count, row, rows.keys, row->b >> 32);
	PUT_COLUMN(json, "waiting", json_count, row, rows.keys, row->b & 1);
	PUT_COLUMN(json, "mode", json_count, row, rows.keys, (uint32_t)row->b >> 1);
	PUT_COLUMN(json, "seconds", json_number, sum, sums, sum->seconds);
	PUT_COLUMN(json, "variance", json_number, sum, sums, sum->variance);
	json_close(json, '}');
	put_locks(json, profile, frames);
	index_free(&rows);
	free(sums.items);
	free(frames);
}

/* The hook's call may lie in inlined code, but it counts calls of the real function. */
static uint32_t callee_site(struct sites *sites, const struct arc *arc)
{
	uint32_t site = sites_at(sites, arc->callee);

	while (AT(sites->all, site)->outer != NONE)
		site = AT(sites->all, site)->outer;
	return site;
}

/* The calls that one caller made into a library may be exact, though the callee's total is not. */
static uint64_t is_inexact(const struct profile *profile, const struct arc *arc)
{
	struct edge edge = { .caller = arc->caller.function,
			     .callee = arc->callee.function,
			     .may_lack_calls =
				     arc->import &&
				     AT(profile->imports, arc->import - 1)->is_lower_bound };

	return edge_exactness(profile, &edge) != CALLS_EXACT;
}

static void put_calls(struct json *json, struct sites *sites, struct index *slices)
{
	const struct profile *profile = sites->profile;
	struct index arcs = { 0 };

	json_open(json, "calls", '{');
	PUT_COLUMN(json, "slice", json_count, arc, profile->arcs,
		   slice_for(slices, profile, arc->slice, arc->thread));
	PUT_COLUMN(json, "arc", json_count, arc, profile->arcs,
		   index_add(&arcs, sites_at(sites, arc->caller),
			     is_inexact(profile, arc) << 32 | callee_site(sites, arc)));
	PUT_COLUMN(json, "count", json_count, arc, profile->arcs, arc->count);
	PUT_COLUMN(json, "cuts", json_count, thread, profile->threads, range_cuts(profile, thread));
	json_close(json, '}');
	json_open(json, "arcs", '{');
	PUT_COLUMN(json, "caller", json_count, arc, arcs.keys, arc->a);
	PUT_COLUMN(json, "callee", json_count, arc, arcs.keys, (uint32_t)arc->b);
	PUT_COLUMN(json, "isInexact", json_count, arc, arcs.keys, arc->b >> 32);
	json_close(json, '}');
	index_free(&arcs);
}

static void put_slices(struct json *json, const struct profile *profile, struct index *slices)
{
	uint64_t origin = profile_origin(profile);
	struct stretch hull = range_hull(profile);
	LIST(struct time_slice) list = { 0 };

	/* One without samples or calls still tells user time from the kernel's. */
	for (uint32_t i = 0; i < profile->slices.count; i++) {
		const struct time_slice *slice = AT(profile->slices, i);

		if (AT(profile->threads, slice->thread)->is_selected && slice->cpu_ns > 0 &&
		    slice->end >= hull.start && slice->start <= hull.end)
			slice_for(slices, profile, i, slice->thread);
	}
	EACH(key, slices->keys)
		PUSH(list, key->a == NONE ? (struct time_slice){ origin, origin,
								 .thread = (uint32_t)key->b }
					  : *AT(profile->slices, key->a));
	json_open(json, "slices", '{');
	PUT_COLUMN(json, "thread", json_count, slice, list, slice->thread);
	PUT_COLUMN(json, "start", json_count, slice, list, slice->start - origin);
	PUT_COLUMN(json, "length", json_count, slice, list, slice->end - slice->start);
	PUT_COLUMN(json, "running", json_count, slice, list, slice->cpu_ns);
	PUT_COLUMN(json, "user", json_count, slice, list, slice->user_ns);
	json_close(json, '}');
	free(list.items);
}

/* By thread, and then by time.  A range has already found them, from the times of the whole run. */
static void put_spells(struct json *json, struct profile *profile)
{
	uint64_t origin = profile_origin(profile);
	struct stretch hull = range_hull(profile);

	if (!profile->range.words)
		spells_find(profile);
	JSON_EACH(json, "spells", thread, profile->threads) {
		spell_list list = { 0 };

		EACH(spell, thread->spells)
			if (thread->is_selected && (spell->cpu_ns > 0 || spell->runqueue_ns > 0) &&
			    spell->end >= hull.start && spell->start <= hull.end)
				PUSH(list, *spell);
		SORT_BY_KEY(list);
		json_open(json, NULL, '{');
		PUT_COLUMN(json, "step", json_count, spell, list,
			   spell->start - (spell > list.items ? spell[-1].start : origin));
		PUT_COLUMN(json, "length", json_count, spell, list, spell->end - spell->start);
		PUT_COLUMN(json, "running", json_count, spell, list, spell->cpu_ns);
		PUT_COLUMN(json, "queued", json_count, spell, list, spell->runqueue_ns);
		json_close(json, '}');
		free(list.items);
	}
}

void amounts_put(struct json *json, struct sites *sites)
{
	struct index slices = { 0 };

	put_samples(json, sites, &slices);
	put_calls(json, sites, &slices);
	put_slices(json, sites->profile, &slices);
	put_spells(json, sites->profile);
	index_free(&slices);
}
