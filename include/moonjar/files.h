/* Writing a file so that a full disk, or a kill half way, leaves the old one whole and no part of the new. */
#ifndef MOONJAR_FILES_H
#define MOONJAR_FILES_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

typedef void mj_file_writer(FILE *file, void *context);

/* Gives `path` what `writer` writes, which need not check for errors. A link is followed, and an old file's
 * permissions are kept as far as `mode` allows. A device or a pipe is written in place. Sets errno if it
 * fails. */
bool mj_file_replace(const char *path, mode_t mode, mj_file_writer *writer, void *context);

#endif
