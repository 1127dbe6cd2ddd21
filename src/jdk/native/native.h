/* Hosting the JDK's native libraries: one dlopen for the process, a copy of their statics for each VM, and
 * hooks on their libc imports, through which a VM owns what they open and sees its own world. */
#ifndef MJ_JDK_NATIVE_NATIVE_H
#define MJ_JDK_NATIVE_NATIVE_H

#include "core/thread.h"

/* Sets up the VM's world and loads libjava. Needs no thread. */
bool mj_native_init(mj_vm *vm, mj_error *error);

/* Closes the VM's descriptors and mappings. */
void mj_native_close(mj_vm *vm);

/* A symbol of libjava, or NULL. */
void *mj_libjava_symbol(mj_vm *vm, const char *name);

/* The JDK's folder as Java sees it. */
const char *mj_world_java_home(mj_vm *vm);

#endif
