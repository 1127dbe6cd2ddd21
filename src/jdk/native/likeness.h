/* A copy in memory of whatever is at a path: a file, a link, a folder with all that is in it, or nothing. */
#ifndef MJ_JDK_NATIVE_LIKENESS_H
#define MJ_JDK_NATIVE_LIKENESS_H

#include <sys/stat.h>

#include "jdk/native/world.h"

typedef struct mj_likeness {
    struct stat status;               /* its mode is 0 if nothing was there */
    bool is_settled;                  /* any later change to it shows in its dates */
    struct mj_likeness *first, *next; /* a folder's entries, in order of name */
    struct mj_piece **pieces;         /* a file's bytes, or a link's target */
    size_t count;
    struct mj_file *record; /* see mj_likeness_detach */
    char name[];            /* in its folder */
} mj_likeness;

/* Shares the pieces that are the same in `similar`, which may be NULL, and adds the others' size to `*bytes`.
 * Each byte and file comes out of `*room`. Returns NULL if that runs out, or if something cannot be read or
 * has a second name. A link under /proc stands for the file that it leads to. */
mj_likeness *mj_likeness_take(const char *path, const mj_likeness *similar, int64_t *room, uint64_t *bytes);

void mj_likeness_free(mj_likeness *likeness, uint64_t *bytes);

/* Whether one that was taken with `similar` found nothing different. */
bool mj_likeness_is_same(const mj_likeness *likeness, const mj_likeness *similar);

/* These fail with errno set. There must be nothing at `path`. */
bool mj_likeness_write(const mj_likeness *likeness, const char *path);
bool mj_likeness_write_bytes(const mj_likeness *likeness, int number);

/* To the host a copy is another file, and to Java it must not be. So the VM's stand-ins are first taken from
 * the files that a likeness was made of, and then given to those that are at `path`. Both pass over NULL. */
void mj_likeness_detach(mj_likeness *likeness, mj_vm *vm);
void mj_likeness_attach(mj_likeness *likeness, const char *path);

#endif
