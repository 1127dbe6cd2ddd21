/* Calling JNI functions from Java, and the tables through which they call back. */
#ifndef MJ_JDK_JNI_JNI_CALLS_H
#define MJ_JDK_JNI_JNI_CALLS_H

#include "jdk/builtins.h"

void mj_jni_init(mj_vm *vm);

/* Finds a native method's function by its mangled names, in libjava and then through its loader, and sets
 * `method->builtin`. Throws UnsatisfiedLinkError if there is none. May collect. */
bool mj_jni_bind(mj_thread *t, mj_method *method);

#endif
