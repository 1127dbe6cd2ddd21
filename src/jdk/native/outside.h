/* What a VM holds outside its range, as a checkpoint keeps it: descriptors, and the libraries' statics. */
#ifndef MJ_JDK_NATIVE_OUTSIDE_H
#define MJ_JDK_NATIVE_OUTSIDE_H

#include "jdk/native/native.h"

typedef struct mj_outside mj_outside;

/* Keeps the descriptors, and moves the statics into the range. Call it just before the range is copied. */
mj_outside *mj_outside_keep(mj_vm *vm, mj_error *error);

/* Fails if the program has changed the world outside since, or the host now has one of the descriptors. */
bool mj_outside_can_return(mj_vm *vm, const mj_outside *kept, mj_error *error);

/* Gives up what the VM holds now, calls `restore_range`, and gives it what it held then. */
void mj_outside_return(mj_vm *vm, const mj_outside *kept,
                       void (*restore_range)(mj_vm *vm, const void *context), const void *context);

void mj_outside_free(mj_outside *kept);

#endif
