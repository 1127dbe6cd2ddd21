/* Calling JNI functions from Java, and the tables through which they call back.
 *
 * 1. A jobject is a mj_handle, a jmethodID a mj_method, and a jfieldID a mj_field.
 * 2. `t->native_depth` is above 0 exactly while a library's own code runs on `t`.
 * 3. A critical array is the heap's own memory, so the heap puts off collecting while any thread's
 *    `critical_depth` is above 0. */
#ifndef MJ_JDK_JNI_JNI_CALLS_H
#define MJ_JDK_JNI_JNI_CALLS_H

#include "jdk/builtins.h"

extern const struct JNINativeInterface_ mj_jni_functions;

void mj_jni_init(mj_vm *vm);

/* Finds a native method's function by its mangled names, in libjava and then through its loader, and sets
 * `method->builtin`. Throws UnsatisfiedLinkError if there is none. May collect. */
bool mj_jni_bind(mj_thread *t, mj_method *method);

typedef struct mj_vm_entry {
    mj_thread *thread;
    uint32_t native_depth;
    mj_handle set_aside; /* the exception that was pending, or NULL */
} mj_vm_entry;

/* JNI forbids most calls while an exception is pending, but libraries make them on their way out. As in
 * HotSpot, the call goes ahead, and the exception is pending again afterwards unless there is a newer one. */
static inline mj_vm_entry mj_vm_enter(mj_thread *t)
{
    mj_vm_entry entry = {t, t->native_depth, t->exception ? mj_handle_new(t, mj_exception_take(t)) : NULL};
    t->native_depth = 0;
    return entry;
}

static inline void mj_vm_leave(const mj_vm_entry *entry)
{
    entry->thread->native_depth = entry->native_depth;
    if (entry->set_aside && !entry->thread->exception) entry->thread->exception = *entry->set_aside;
}

/* Begins a function that a library calls, if it may run Java, load a class or yield. It declares `t`. */
#define MJ_ENTER_VM(env)                  \
    mj_thread *t = mj_thread_of_env(env); \
    __attribute__((cleanup(mj_vm_leave), unused)) mj_vm_entry entry_ = mj_vm_enter(t)

#endif
