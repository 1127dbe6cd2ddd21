/* Native methods that the VM provides itself, and the glue that every part of src/jdk shares. */
#ifndef MJ_JDK_BUILTINS_H
#define MJ_JDK_BUILTINS_H

#include <jni.h>

#include "core/throw.h"

/* Marks a function that the JDK's libraries import from libjvm.so. Its jobjects are handles, and are
 * declared as mj_handle. It reports failure only by the pending exception. */
#define MJ_EXPORT __attribute__((visibility("default"), used))

MJ_INLINE mj_thread *mj_thread_of_env(JNIEnv *env)
{
    return (mj_thread *)((char *)env - offsetof(mj_thread, jni));
}

MJ_INLINE JNIEnv *mj_env_of(mj_thread *t)
{
    return &t->jni;
}

/* The class that a jclass stands for. */
MJ_INLINE mj_class *mj_class_of_handle(mj_handle mirror)
{
    return mj_mirrored(mj_handle_get(mirror));
}

#define MJ_BUILTIN(name) static bool name(mj_thread *t, mj_slot *args, mj_slot *result)

/* A builtin wins over a JNI function for the same method. It runs in a frame of its own, with t->frame
 * naming its method, and its handles are released when it returns. */
typedef struct mj_builtin_row {
    const char *name;
    const char *descriptor; /* how the method's starts; NULL matches any */
    mj_builtin *function;
} mj_builtin_row;

/* The rows end with a zeroed one. */
typedef struct mj_builtin_class {
    const char *name;
    const mj_builtin_row *rows;
} mj_builtin_class;

/* Each part of src/jdk lists its classes, each once, ending with a zeroed one. */
extern const mj_builtin_class mj_core_builtins[];                                /* jdk/ */
extern const mj_builtin_class mj_reflect_builtins[];                             /* jdk/reflect */
extern const mj_builtin_class mj_runtime_builtins[];                             /* jdk/runtime */
extern const mj_builtin_class mj_unsafe_builtins[], mj_unsafe_access_builtins[]; /* jdk/unsafe */

/* jdk/intrinsics lists its own in the same way. */
extern const mj_builtin_class mj_lang_intrinsics[], mj_number_intrinsics[], mj_string_intrinsics[];
extern const mj_builtin_class mj_unsafe_intrinsics[];

void mj_builtins_init(mj_vm *vm);

/* For registerNatives and its like, whose work the tables above do. */
bool mj_builtin_nothing(mj_thread *t, mj_slot *args, mj_slot *result);

#endif
