/* execvpe(), for a static link to glibc 2.17, where nothing that the runtime may name pulls in
 * libc's. */
#ifndef BASE_OS_PATH_SEARCH_H
#define BASE_OS_PATH_SEARCH_H

int path_search_execute(const char *name, char *const arguments[], char *const environment[]);

#endif
