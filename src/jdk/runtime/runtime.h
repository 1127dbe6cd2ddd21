/* The VM's side of java.lang, as boot and the rest of src/jdk use it: threads, throwables and signals. */
#ifndef MJ_JDK_RUNTIME_RUNTIME_H
#define MJ_JDK_RUNTIME_RUNTIME_H

#include "core/thread.h"

void mj_runtime_init(mj_vm *vm);

/* Gives back what the VM took of the process, such as signal handlers. */
void mj_runtime_close(mj_vm *vm);

/* Gives `t` a java.lang.Thread called `name`, as a thread that has been started. A NULL `group` stands for
 * the system group. The first thread is not added to its group, since phase 1 of boot does that. */
bool mj_java_thread_attach(mj_thread *t, mj_handle group, const char *name);

/* Does what follows run(): reports a pending exception as uncaught, calls Thread.exit, wakes those who
 * join it, and parts `t` from its java.lang.Thread. */
void mj_java_thread_detach(mj_thread *t);

/* Prints a stack trace as JNI's ExceptionDescribe does, and drops whatever that throws. May collect. */
void mj_java_thread_describe(mj_thread *t, mj_handle exception);

/* Adds the name of a thread's java.lang.Thread, in standard UTF-8. */
void mj_text_add_thread_name(mj_text *text, const mj_thread *t);

/* Makes the errors and loads the classes that are needed when there is no room. After phase 1 of boot. */
bool mj_throwable_preallocate(mj_thread *t);

/* Runs the constructor that takes the message, or none if that is NULL. `cause` may be NULL. May collect. */
mj_object *mj_throwable_new(mj_thread *t, mj_class *cls, const char *message, mj_handle cause);

/* System.arraycopy, when nothing is wrong and no element needs checking. Else it does nothing, and fails. */
bool mj_array_copy_quickly(const mj_object *source, int32_t from, mj_object *target, int32_t to,
                           int32_t count);

/* Obeys PrintFlagsFinal, and PrintFlagsInitial, which ends the run. */
void mj_options_print(mj_thread *t);

/* Ends the run as Runtime.halt does. */
_Noreturn void mj_runtime_halt(mj_thread *t, int exit_code);

#endif
