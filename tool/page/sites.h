/*
 * A page's code: functions, and the lines of them that the profile has.  A site is a line of a
 * function together with the site that the function is inlined at, so that the page can sum by
 * function or by line, with inlined functions or without.
 */
#ifndef TOOL_PAGE_SITES_H
#define TOOL_PAGE_SITES_H

#include "tool/model/naming.h"
#include "tool/report/report.h"

struct site {
	uint32_t outer; /* an earlier site, or NONE */
	uint32_t function, file;
	int line;
};

struct site_file {
	const char *path; /* NULL for code without lines */
	uint32_t module;
	LIST(uint64_t) lines;
};

/* Starts as all zeros but for PROFILE. */
struct sites {
	struct profile *profile;
	LIST(struct site) all;
	LIST(struct site_file) files;
	struct index keys, file_keys, addresses;
	LIST(uint32_t) of_address;
	level_list levels;
};

/* The innermost site at a location whose function has been named; added if it is new. */
uint32_t sites_at(struct sites *sites, struct location at);

/* Write the members "functions", "sites" and "files".  REPORT was summed before any site came. */
void sites_put(struct json *json, struct sites *sites, const struct report *report,
	       bool with_source);

void sites_free(struct sites *sites);

#endif
