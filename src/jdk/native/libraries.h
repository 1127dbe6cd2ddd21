/* Loading native libraries, and giving each VM its own copy of their statics.
 *
 * 1. A library is loaded once for the process, and never unloaded.
 * 2. The statics in place are those of one VM, the resident. Every other VM has a saved copy or, if it has
 *    none, starts from the copy taken just after loading.
 * 3. The libraries that a JNI library depends on are hooked, but their statics are shared. */
#ifndef MJ_JDK_NATIVE_LIBRARIES_H
#define MJ_JDK_NATIVE_LIBRARIES_H

#include "jdk/native/native.h"

/* Loads libjava, if no VM has yet. */
bool mj_libraries_init(mj_vm *vm, mj_error *error);

/* Brings the VM's saved statics up to date. */
void mj_libraries_save(mj_vm *vm);

void mj_libraries_close(mj_vm *vm);

/* dlopen, for the VM that is running. */
void *mj_library_load(const char *real_path, mj_error *error);

/* Gives the running VM fresh statics for a library, as unloading and loading it again would. */
void mj_library_reset(void *handle);

#endif
