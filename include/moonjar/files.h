/* The files that moonjar itself writes. */
#ifndef MOONJAR_FILES_H
#define MOONJAR_FILES_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/types.h>

typedef void mj_file_writer(FILE *file, void *context);

/* Gives `path` what `writer` writes, which need not check for errors. A full disk, or a kill half way, leaves
 * the old file whole and no part of the new. A link is followed, and an old file's permissions are kept as
 * far as `mode` allows. A device or a pipe is written in place. Sets errno if it fails. */
bool mj_file_replace(const char *path, mode_t mode, mj_file_writer *writer, void *context);

/* $TMPDIR if that is absolute and exists, or else /tmp. It has no link, and lasts until the next call. */
const char *mj_temporary_folder(void);

#endif
