/* The main thread's life: it boots the class library, runs the program, and shuts down as `java` does. */
#ifndef MJ_JDK_LAUNCH_H
#define MJ_JDK_LAUNCH_H

#include "core/thread.h"

/* Makes the main thread. */
bool mj_launch_init(mj_vm *vm, mj_error *error);

/* Brings the class library up through its three phases. When it fails with nothing pending, the library
 * has said why. */
bool mj_boot(mj_thread *t);

#endif
