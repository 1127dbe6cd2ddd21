/* The host's own paths and files, with no VM's view of them. */
#ifndef MJ_JDK_NATIVE_HOST_FILES_H
#define MJ_JDK_NATIVE_HOST_FILES_H

#include "base/host.h"
#include "jdk/native/world.h"

/* ---- Paths ---- */

/* Returns false, with errno set, if they do not fit. Any of them may be in `buffer`. */
bool mj_join_path(char buffer[PATH_MAX], const char *start, const char *between, const char *end);

bool mj_is_dots(const char *name);

/* A set of paths is a tsearch tree. The first fails if the path is not new or memory is short, and the second
 * says whether the set has it or a folder above it. */
bool mj_paths_add(void **set, const char *path);
bool mj_paths_cover(void *set, const char *path);

/* ---- Files. These fail with errno set. ---- */

/* Leads a descriptor to another file, with the same flags and offset. */
bool mj_reopen(int number, const char *path);

bool mj_read_link(const char *path, char target[PATH_MAX]);

bool mj_make_parents(const char *path);

/* The copy must not exist. It gets the mode and dates in `status`. */
bool mj_copy_file(const char *from, const char *to, const struct stat *status);

#endif
