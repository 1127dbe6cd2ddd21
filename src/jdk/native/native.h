/* Hosting the JDK's native libraries: one dlopen for the process, a copy of their statics for each VM, and
 * hooks on their libc imports, through which a VM owns what they open and sees its own world.
 * docs/natives.md has the design and its limits. */
#ifndef MJ_JDK_NATIVE_NATIVE_H
#define MJ_JDK_NATIVE_NATIVE_H

#include <limits.h>

#include "jdk/builtins.h"
#include "offheap/trace.h"

/* Sets up the VM's world and loads libjava. Needs no thread. */
bool mj_native_init(mj_vm *vm, mj_error *error);

/* Closes the VM's descriptors and mappings. It is safe if mj_native_init failed or was never called. */
void mj_native_close(mj_vm *vm);

/* A symbol of libjava, or NULL. */
void *mj_libjava_symbol(const char *name);

/* The JDK's folder as Java sees it. */
const char *mj_world_java_home(mj_vm *vm);

/* The host's path for one that Java sees. It is `path` itself, or is in `buffer`. */
const char *mj_world_real_path(mj_vm *vm, const char *path, char buffer[PATH_MAX]);

/* The stack of `t`, to be kept with memory that it allocates or frees. Does not collect. */
mj_trace *mj_native_trace(mj_thread *t);

/* A file that a channel has mapped. */
typedef struct mj_mapping {
    void *address;
    uint64_t size;
    mj_trace *mapped_by; /* may be NULL */
} mj_mapping;

/* Visits them in no particular order. */
void mj_native_visit_mappings(mj_vm *vm, void (*visit)(const mj_mapping *mapping, void *context),
                              void *context);

/* The builtins of NativeImageBuffer and ProcessImpl. */
extern const mj_builtin_row mj_image_buffer_rows[], mj_process_rows[];

#endif
