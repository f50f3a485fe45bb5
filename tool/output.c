#include "tool/output.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tool/list.h"
#include "tool/say.h"

struct output output_open(const char *path)
{
	struct output output = { .stream = stdout, .path = path };
	struct stat status;

	if (!path || strcmp(path, "-") == 0)
		return output;
	if (lstat(path, &status) != 0 || S_ISREG(status.st_mode)) {
		const char *slash = strrchr(path, '/');

		output.temporary = format_string(
			"%.*s.gmon-%d.tmp", slash ? (int)(slash + 1 - path) : 0, path, getpid());
	}
	output.stream = output.temporary ? fopen(output.temporary, "wxe") : fopen(path, "we");
	if (!output.stream)
		fail("cannot write %s: %s", path, strerror(errno));
	return output;
}

void output_close(struct output *output)
{
	if (output->stream == stdout)
		return;

	bool failed = ferror(output->stream);

	if (fclose(output->stream) != 0 || failed ||
	    (output->temporary && rename(output->temporary, output->path) != 0)) {
		int cause = errno;

		if (output->temporary)
			unlink(output->temporary);
		fail("cannot write %s: %s", output->path, strerror(cause));
	}
	free(output->temporary);
}

static FILE *sink_stream;

static int write_to_stream(struct sink *sink, const void *bytes, size_t size)
{
	(void)sink;
	if (bytes)
		fwrite(bytes, 1, size, sink_stream);
	else
		while (size-- > 0)
			fputc_unlocked(0, sink_stream);
	return ferror(sink_stream) ? -EIO : 0;
}

struct sink *output_sink(FILE *stream)
{
	static struct sink sink;

	sink_stream = stream;
	sink_start(&sink, write_to_stream);
	return &sink;
}
