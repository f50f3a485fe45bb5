/*
 * libgmon: exact call counts and CPU time from every thread, for gprof.
 *
 * A program built with -pg needs nothing from this header.  It is for programs that want to choose
 * what is recorded and when it is written.  See libgmon(3).
 *
 * Every function may be called from any thread and from a signal handler, and is harmless in a
 * program that is not being profiled.
 */
#ifndef LIBGMON_H
#define LIBGMON_H

#ifdef __cplusplus
extern "C" {
#endif

/*
 * Write all that has been recorded so far to PATH, in gmon.out's format, and carry on recording.
 * The file is replaced in one step.  A null PATH writes the usual files, as a snapshot does.
 *
 * Returns 0, or -1 with errno set: ENOTSUP if the program is not being profiled.
 */
int gmon_dump(const char *path);

/* Forget all that has been recorded so far, in every thread. */
void gmon_reset(void);

/*
 * Stop recording the calling thread's calls and time, until gmon_resume().  Pauses nest, and a
 * resume without a pause is ignored.  For the whole process there is moncontrol().
 */
void gmon_pause(void);
void gmon_resume(void);

/*
 * Stamp the calling thread's timeline in the detail file, for `gmon report --between` and so that
 * `gmon sched` can line up a late result with its cause.  The first 47 bytes of LABEL are copied.
 * It never waits for the disk.
 */
void gmon_mark(const char *label);

/*
 * Time the stretch of the calling thread between these two, for `gmon latency`.  An end belongs to
 * the thread's latest open begin with the same LABEL, so spans may nest and overlap.  The first 127
 * bytes of LABEL are copied, and a process may have 1,024 different ones.
 */
void gmon_span_begin(const char *label);
void gmon_span_end(const char *label);

#ifdef __cplusplus
}
#endif

#endif
