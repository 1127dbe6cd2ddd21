/* What boot needs of the VM's side of java.lang: threads, throwables and signals. */
#ifndef MJ_JDK_RUNTIME_RUNTIME_H
#define MJ_JDK_RUNTIME_RUNTIME_H

#include "core/thread.h"

void mj_runtime_init(mj_vm *vm);

/* Gives back what the VM took of the process, such as signal handlers. */
void mj_runtime_close(mj_vm *vm);

/* Gives `t` a java.lang.Thread called `name` in `group`, as a thread that has been started. */
bool mj_java_thread_attach(mj_thread *t, mj_handle group, const char *name);

/* Does what follows run(): reports a pending exception as uncaught, calls Thread.exit, wakes those who
 * join it, and parts `t` from its java.lang.Thread. */
void mj_java_thread_detach(mj_thread *t);

/* Makes the OutOfMemoryErrors that are thrown when there is no room to make one. After phase 1 of boot. */
bool mj_throwable_preallocate(mj_thread *t);

/* Ends the run as Runtime.halt does. */
_Noreturn void mj_runtime_halt(mj_thread *t, int exit_code);

#endif
