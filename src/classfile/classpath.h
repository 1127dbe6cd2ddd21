/* Class files in folders and jars, for the boot loader. The other loaders read their own, in Java. */
#ifndef MJ_CLASSFILE_CLASSPATH_H
#define MJ_CLASSFILE_CLASSPATH_H

#include "base/arena.h"

typedef struct mj_classpath mj_classpath;

/* `entries` ends with NULL and outlives the result. Entries that cannot be read are passed over. */
mj_classpath *mj_classpath_open(mj_pool *pool, const char *const *entries);

/* Reads a class file into `arena` and sets `source` to its entry; `data` is NULL if there is none. */
mj_bytes mj_classpath_find_class(mj_classpath *path, mj_arena *arena, const char *class_name,
                                 const char **source);

void mj_classpath_close(mj_classpath *path);

#endif
