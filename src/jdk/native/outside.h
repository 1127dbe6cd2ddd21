/* What a VM holds outside its range, as a checkpoint keeps it: descriptors, files, and the libraries'
 * statics. */
#ifndef MJ_JDK_NATIVE_OUTSIDE_H
#define MJ_JDK_NATIVE_OUTSIDE_H

#include "jdk/native/native.h"

typedef struct mj_outside mj_outside;

/* Keeps the descriptors, and moves the statics into the range. Call it just before the range is copied.
 * `similar` and `bytes` are as for a checkpoint. */
mj_outside *mj_outside_keep(mj_vm *vm, const mj_outside *similar, uint64_t *bytes, mj_error *error);

/* Fails if the program has changed the world outside since, or the host now has one of the descriptors. */
bool mj_outside_can_return(mj_vm *vm, const mj_outside *kept, mj_error *error);

/* Gives up what the VM holds now, calls `restore_range`, and gives it what it held then. */
bool mj_outside_return(mj_vm *vm, const mj_outside *kept,
                       void (*restore_range)(mj_vm *vm, const void *context), const void *context,
                       mj_error *error);

/* Closes a VM's descriptor. If a checkpoint has its number, nothing else is given that. */
int mj_outside_close(int number);

void mj_outside_free(mj_outside *kept, uint64_t *bytes);

#endif
