#include "tool/util/output.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tool/util/list.h"
#include "tool/util/say.h"

static mode_t mode_of_new_files(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return DEFFILEMODE & ~mask;
}

/* Not named by pid: in a container, that is the same as an interrupted command's was. */
static FILE *open_temporary(struct output *output, mode_t mode)
{
	int directory = (int)(basename(output->path) - output->path);

	output->temporary = format_string("%.*s.gmon-XXXXXX", directory, output->path);

	int fd = mkostemp(output->temporary, O_CLOEXEC);

	if (fd < 0)
		return NULL;
	/* Some file systems have no modes. */
	(void)fchmod(fd, mode);
	return fdopen(fd, "w");
}

struct output output_open(const char *path)
{
	struct output output = { .stream = stdout, .path = path };
	struct stat status;

	if (!path || strcmp(path, "-") == 0)
		return output;
	if (lstat(path, &status) != 0)
		output.stream = open_temporary(&output, mode_of_new_files());
	else if (S_ISREG(status.st_mode))
		output.stream = open_temporary(&output, status.st_mode & ACCESSPERMS);
	else
		output.stream = fopen(path, "we");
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
