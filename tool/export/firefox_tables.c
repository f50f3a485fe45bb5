#include "tool/export/firefox_tables.h"

#include "tool/model/naming.h"

enum { CATEGORY_BITS = 3 };

uint32_t firefox_string(struct firefox *firefox, const char *string)
{
	uint32_t position = index_add_string(&firefox->string_keys, 0, string);

	if (position == firefox->strings.count)
		PUSH(firefox->strings, format_string("%s", string));
	return position;
}

void firefox_same_column(struct json *json, const char *key, size_t count, const char *literal)
{
	json_open(json, key, '[');
	for (size_t i = 0; i < count; i++)
		fprintf(json->out, "%s%s", i ? "," : "", literal);
	json_close(json, ']');
}

/* The viewer takes a frame's line to be in its function's file. */
static int line_in_own_file(struct profile *profile, struct location at)
{
	struct line line = naming_line(profile, at);

	return line.file == profile->functions.items[at.function].file ? line.number : 0;
}

/* An inlined function's frame has the symbol of the real function that it is in. */
static uint32_t add_frame(struct firefox *firefox, struct location at, uint32_t caller)
{
	struct profile *profile = firefox->profile;
	struct firefox_frame frame = { .at = at,
				       .category = profile->modules.items[at.module].is_executable
							   ? CATEGORY_PROGRAM
							   : CATEGORY_LIBRARY };

	if (profile->functions.items[at.function].is_inlined && caller != NONE) {
		const struct firefox_frame *outer =
			AT(firefox->frames, AT(firefox->stacks, caller)->frame);

		frame.symbol = outer->symbol;
		frame.inline_depth = outer->inline_depth + 1;
	} else {
		frame.symbol = index_add(&firefox->symbol_keys, at.function, 0);
	}

	uint32_t position =
		index_add(&firefox->frame_keys, at.address,
			  (uint64_t)at.function << 32 | frame.inline_depth << CATEGORY_BITS);

	if (position == firefox->frames.count) {
		frame.line = line_in_own_file(profile, at);
		PUSH(firefox->frames, frame);
	}
	return position;
}

void firefox_begin(struct firefox *firefox, FILE *out, struct profile *profile)
{
	*firefox = (struct firefox){ .json.out = out, .profile = profile };
	EACH(frame, profile->frames) {
		uint32_t position = add_frame(firefox, frame->at, frame->caller);

		PUSH(firefox->stacks, (struct firefox_stack){ position, frame->caller });
	}
}

/* A category belongs to a frame, so waiting and the kernel get a twin of the innermost one. */
uint32_t firefox_stack(struct firefox *firefox, uint32_t frame, bool is_waiting, enum cpu_mode mode)
{
	if (!is_waiting && mode <= MODE_USER)
		return frame;

	enum firefox_category category =
		is_waiting ? CATEGORY_WAITING : CATEGORY_SYSTEM_CALL + (mode - MODE_SYSTEM_CALL);
	size_t position =
		firefox->profile->frames.count + index_add(&firefox->twin_keys, frame, category);

	if (position == firefox->stacks.count) {
		struct firefox_stack stack = *AT(firefox->stacks, frame);
		struct firefox_frame twin = *AT(firefox->frames, stack.frame);
		struct index_key key = *AT(firefox->frame_keys.keys, stack.frame);

		twin.category = category;
		stack.frame = index_add(&firefox->frame_keys, key.a, key.b | category);
		if (stack.frame == firefox->frames.count)
			PUSH(firefox->frames, twin);
		PUSH(firefox->stacks, stack);
	}
	return (uint32_t)position;
}

static void put_libraries(struct json *json, const struct profile *profile)
{
	JSON_EACH_OBJECT(json, "libs", module, profile->modules) {
		json_text(json, "name", module->name);
		json_text(json, "debugName", module->name);
		json_text(json, "path", module->path);
		json_text(json, "debugPath", module->path);
		json_text(json, "arch", "");
		json_text(json, "breakpadId", "");
		json_text(json, "codeId", *module_build_id(module) ? module->build_id : NULL);
	}
}

static void put_position(struct json *json, const char *key, uint32_t position)
{
	json_number_or_null(json, key, position, position != NONE);
}

static void open_table(struct json *json, const char *key, size_t length)
{
	json_open(json, key, '{');
	json_count(json, "length", length);
}

static void put_resources(struct firefox *firefox, struct json *json)
{
	const struct profile *profile = firefox->profile;
	size_t count = profile->modules.count;

	open_table(json, "resourceTable", count);
	PUT_COLUMN(json, "lib", json_number, module, profile->modules,
		   (double)(module - profile->modules.items));
	PUT_COLUMN(json, "name", json_number, module, profile->modules,
		   firefox_string(firefox, module->name));
	firefox_same_column(json, "host", count, "null");
	firefox_same_column(json, "type", count, "1"); /* a library */
	json_close(json, '}');
}

static uint32_t line_or_none(int line)
{
	return line > 0 ? (uint32_t)line : NONE;
}

static void put_functions(struct firefox *firefox, struct json *json)
{
	const struct profile *profile = firefox->profile;
	size_t count = profile->functions.count;
	struct index files = { 0 };

	open_table(json, "funcTable", count);
	PUT_COLUMN(json, "name", json_number, function, profile->functions,
		   firefox_string(firefox, function->display));
	PUT_COLUMN(json, "resource", json_number, function, profile->functions, function->module);
	PUT_COLUMN(json, "source", put_position, function, profile->functions,

		   function->file ? index_add(&files, firefox_string(firefox, function->file), 0)
				  : NONE);
	PUT_COLUMN(json, "lineNumber", put_position, function, profile->functions,
		   line_or_none(function->line));
	firefox_same_column(json, "columnNumber", count, "null");
	firefox_same_column(json, "isJS", count, "false");
	firefox_same_column(json, "relevantForJS", count, "false");
	json_close(json, '}');

	open_table(json, "sources", files.keys.count);
	PUT_COLUMN(json, "filename", json_number, key, files.keys, (double)key->a);
	firefox_same_column(json, "uuid", files.keys.count, "null");
	json_close(json, '}');
	index_free(&files);
}

static void put_symbols(struct firefox *firefox, struct json *json)
{
	const struct function *functions = firefox->profile->functions.items;
	const struct index *keys = &firefox->symbol_keys;

	open_table(json, "nativeSymbols", keys->keys.count);
	PUT_COLUMN(json, "libIndex", json_number, key, keys->keys, functions[key->a].module);
	PUT_COLUMN(json, "address", json_number, key, keys->keys,
		   (uint32_t)functions[key->a].address);
	PUT_COLUMN(json, "name", json_number, key, keys->keys,
		   firefox_string(firefox, functions[key->a].display));
	firefox_same_column(json, "functionSize", keys->keys.count, "null");
	json_close(json, '}');
}

static void put_frames(struct firefox *firefox, struct json *json)
{
	size_t count = firefox->frames.count;

	open_table(json, "frameTable", count);
	/* The viewer keeps addresses in 32 bits, which a JIT's do not fit. */
	PUT_COLUMN(json, "address", json_number, frame, firefox->frames,
		   frame->at.address <= INT32_MAX ? (double)frame->at.address : -1);
	PUT_COLUMN(json, "func", json_number, frame, firefox->frames, frame->at.function);
	PUT_COLUMN(json, "nativeSymbol", json_number, frame, firefox->frames, frame->symbol);
	PUT_COLUMN(json, "inlineDepth", json_number, frame, firefox->frames, frame->inline_depth);
	PUT_COLUMN(json, "category", json_number, frame, firefox->frames, frame->category);
	PUT_COLUMN(json, "line", put_position, frame, firefox->frames, line_or_none(frame->line));
	firefox_same_column(json, "subcategory", count, "0");
	firefox_same_column(json, "innerWindowID", count, "0");
	firefox_same_column(json, "column", count, "null");
	json_close(json, '}');

	open_table(json, "stackTable", firefox->stacks.count);
	PUT_COLUMN(json, "frame", json_number, stack, firefox->stacks, stack->frame);
	PUT_COLUMN(json, "prefix", put_position, stack, firefox->stacks, stack->caller);
	json_close(json, '}');
}

void firefox_end(struct firefox *firefox)
{
	struct json *json = &firefox->json;

	put_libraries(json, firefox->profile);
	json_open(json, "shared", '{');
	put_resources(firefox, json);
	put_functions(firefox, json);
	put_symbols(firefox, json);
	put_frames(firefox, json);
	PUT_COLUMN(json, "stringArray", json_text, string, firefox->strings, *string);
	json_close(json, '}');
	strings_free(&firefox->strings);
	free(firefox->frames.items);
	free(firefox->stacks.items);
	index_free(&firefox->string_keys);
	index_free(&firefox->frame_keys);
	index_free(&firefox->symbol_keys);
	index_free(&firefox->twin_keys);
}
