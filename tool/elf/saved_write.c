#include <string.h>

#include "tool/elf/saved.h"
#include "tool/elf/symbols.h"
#include "tool/util/output.h"

static void put_item(struct saved_writer *writer, enum saved_type type, const uint64_t *numbers,
		     size_t count, const struct detail_string *string)
{
	detail_put(&writer->records, (enum detail_type)type, numbers, count, string,
		   string != NULL);
}

void saved_begin(struct saved_writer *writer, FILE *out, bool with_text)
{
	struct sink *sink = output_sink(out);

	*writer = (struct saved_writer){ .with_text = with_text };
	sink_put(sink, SAVED_MAGIC, DETAIL_MAGIC_SIZE);
	sink_put(sink, (uint8_t[4]){ SAVED_VERSION }, 4);
	detail_begin_records(&writer->records, sink);
}

void saved_end(struct saved_writer *writer)
{
	detail_end(&writer->records);
	sink_flush(writer->records.sink);
	index_free(&writer->strings);
	index_free(&writer->scopes);
	index_free(&writer->lines);
	free(writer->string_ids.items);
	source_files_free(&writer->files);
	warnings_say(&writer->warnings);
	warnings_free(&writer->warnings);
}

/* An item holds only a short string, so a long one goes in pieces.  Returns its number. */
static uint64_t put_bytes(struct saved_writer *writer, const uint8_t *bytes, size_t size)
{
	if (!bytes)
		return 0;
	do {
		struct detail_string piece = { bytes, size < DETAIL_LONGEST_STRING
							      ? size
							      : DETAIL_LONGEST_STRING };

		bytes += piece.size;
		size -= piece.size;
		put_item(writer, SAVED_STRING, &(uint64_t){ size > 0 }, 1, &piece);
	} while (size > 0);
	return ++writer->string_count;
}

/* STRING must last as long as the writer, which knows it by its address. */
static uint64_t string_id(struct saved_writer *writer, const char *string)
{
	if (!string)
		return 0;

	return *AT_OR_PUSH(writer->string_ids, index_add(&writer->strings, (uintptr_t)string, 0),
			   put_bytes(writer, (const uint8_t *)string, strlen(string)));
}

uint64_t saved_put_binary(struct saved_writer *writer, struct binary *binary, const char *path,
			  const char *doubt)
{
	/* So that the file is preferred later, when the split unit may be found. */
	enum knowledge knowledge = binary->source.missing_split ? KNOWS_SYMBOLS : binary->knowledge;
	uint64_t numbers[BINARY_NUMBERS] = { [BINARY_MACHINE] = binary->header.e_machine,
					     [BINARY_KNOWLEDGE] = knowledge,
					     [BINARY_MODIFIED_NS] = binary->modified_ns };

	numbers[BINARY_PATH] = string_id(writer, path);
	numbers[BINARY_IDENTITY] = string_id(writer, binary_identity(binary));
	numbers[BINARY_DOUBT] = string_id(writer, doubt);
	put_item(writer, SAVED_BINARY, numbers, BINARY_NUMBERS, NULL);
	writer->binary = binary;
	index_free(&writer->scopes);
	index_free(&writer->lines);
	return ++writer->binary_count;
}

static bool is_new_line(struct saved_writer *writer, const char *file, int64_t key)
{
	size_t before = writer->lines.keys.count;

	return index_add(&writer->lines, (uintptr_t)file, (uint64_t)key) == before;
}

static void put_text(struct saved_writer *writer, struct line line, const char *text)
{
	if (text)
		put_item(writer, SAVED_TEXT,
			 (uint64_t[]){ string_id(writer, line.file), (uint64_t)line.number },
			 TEXT_NUMBERS, &(struct detail_string){ text, strlen(text) });
}

/* A newer file may have been edited, so it is saved only on the user's word, and with a mark. */
static const char *text_of(struct saved_writer *writer, struct line line)
{
	struct source *source = &writer->binary->source;
	const struct source_file *file = source_file(&writer->files, source, line.file);
	bool is_newer = source_file_is_newer(file, writer->binary);

	if (is_newer && (file->is_vouched_for || file->is_saved) &&
	    is_new_line(writer, line.file, 0)) {
		source_warn_of_change(&writer->warnings, file, line.file);
		put_text(writer, (struct line){ line.file, 0 }, "newer");
	}
	return file->is_saved || (is_newer && !file->is_vouched_for)
		       ? source_saved_text(source, line)
		       : source_file_line(file, line.number);
}

/* A negative key notes that the lines around one have been seen to. */
static void put_text_around(struct saved_writer *writer, struct line line)
{
	if (!writer->with_text || !line.file || line.number == 0 ||
	    !is_new_line(writer, line.file, -line.number))
		return;
	for (int64_t number = line.number - SOURCE_BEFORE;
	     number <= (int64_t)line.number + SOURCE_AFTER; number++) {
		struct line near = { line.file, (int)number };

		if (number > 0 && number <= INT32_MAX && is_new_line(writer, line.file, number))
			put_text(writer, near, text_of(writer, near));
	}
}

static uint64_t scope_id(struct saved_writer *writer, uint32_t position)
{
	uint32_t known = position == NONE ? NONE : index_find(&writer->scopes, position, 0);

	if (position == NONE || known != NONE)
		return (uint32_t)(known + 1);

	struct scope scope = *source_scope(&writer->binary->source, position);
	uint64_t numbers[SCOPE_NUMBERS] = { [SCOPE_CALLER] = scope_id(writer, scope.caller),
					    [SCOPE_LINE] = (uint64_t)scope.definition.number,
					    [SCOPE_CALL_LINE] = (uint64_t)scope.call.number };

	numbers[SCOPE_NAME] = string_id(writer, scope.name);
	numbers[SCOPE_FILE] = string_id(writer, scope.definition.file);
	numbers[SCOPE_CALL_FILE] = string_id(writer, scope.call.file);
	put_item(writer, SAVED_SCOPE, numbers, SCOPE_NUMBERS, NULL);
	put_text_around(writer, scope.call);
	return (uint64_t)index_add(&writer->scopes, position, 0) + 1;
}

static void put_spans(struct saved_writer *writer, const struct symbol *symbol)
{
	struct code_span last = { .scope = NONE };

	for (uint64_t at = symbol->start, end; at < symbol->end; at = end) {
		struct code_span span = source_span(&writer->binary->source, at, &end);

		if (span.line.file == last.line.file && span.line.number == last.line.number &&
		    span.scope == last.scope)
			continue;

		uint64_t scope = scope_id(writer, span.scope);

		put_text_around(writer, span.line);
		put_item(writer, SAVED_SPAN,
			 (uint64_t[]){ at, string_id(writer, span.line.file),
				       (uint64_t)span.line.number, scope },
			 SPAN_NUMBERS, NULL);
		last = span;
	}
	if (last.line.file || last.scope != NONE)
		put_item(writer, SAVED_SPAN, &symbol->end, 1, NULL);
}

static const char *others_of(struct saved_writer *writer, const struct symbol *symbol)
{
	string_list others = symbols_folded_into(symbol);
	char *text = NULL;
	size_t size = 0;

	if (others.count > 0) {
		FILE *lines = allocated(open_memstream(&text, &size));

		EACH(other, others)
			fprintf(lines, "%s\n", *other);
		fclose(lines);
	}

	const char *kept = pool_add(&writer->binary->source.strings, text);

	free(text);
	strings_free(&others);
	return kept;
}

void saved_put_symbol(struct saved_writer *writer, const struct symbol *symbol, bool is_whole)
{
	uint64_t size = symbol->end - symbol->start;
	uint64_t numbers[SYMBOL_NUMBERS] = {
		symbol->start, size,
		(symbol->is_global ? SYMBOL_IS_GLOBAL : 0) |
			(symbol->is_plt_stub ? SYMBOL_IS_PLT_STUB : 0) |
			(symbol->lacks_unwind_entry ? SYMBOL_LACKS_UNWIND_ENTRY : 0) |
			(is_whole ? SYMBOL_IS_WHOLE : 0)
	};

	numbers[SYMBOL_NAME] = string_id(writer, symbol->name);
	numbers[SYMBOL_OTHERS] = string_id(writer, others_of(writer, symbol));
	numbers[SYMBOL_FILE] = string_id(writer, symbol->file);
	if (is_whole)
		numbers[SYMBOL_CODE] =
			put_bytes(writer, binary_bytes(writer->binary, symbol->start, size), size);
	put_item(writer, SAVED_SYMBOL, numbers, SYMBOL_NUMBERS, NULL);
	if (is_whole)
		put_spans(writer, symbol);
}

void saved_put_process(struct saved_writer *writer, const uint64_t *numbers, uint64_t binary)
{
	put_item(writer, SAVED_PROCESS,
		 (uint64_t[]){ numbers[PROCESS_PID], numbers[PROCESS_STARTED_UNIX_NS],
			       numbers[PROCESS_ELAPSED_NS], binary },
		 COVERED_NUMBERS, NULL);
}

void saved_put_input(struct saved_writer *writer, const struct saved_input *input, uint64_t program)
{
	uint64_t numbers[PACKED_NUMBERS] = {
		[PACKED_NAME] = string_id(writer, input->name), [PACKED_PROGRAM] = program
	};

	numbers[PACKED_BYTES] = put_bytes(writer, input->bytes, input->size);
	put_item(writer, SAVED_INPUT, numbers, PACKED_NUMBERS, NULL);
}
