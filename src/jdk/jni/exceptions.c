/* JNI's functions on the pending exception. */
#include "core/event.h"
#include "core/upcalls.h"
#include "jdk/jni/functions.h"
#include "jdk/runtime/runtime.h"
#include "offheap/offheap.h"

jint mj_jni_Throw(JNIEnv *env, jthrowable throwable)
{
    mj_throw_object(mj_thread_of_env(env), mj_jni_object(throwable));
    return throwable ? JNI_OK : JNI_ERR;
}

jint mj_jni_ThrowNew(JNIEnv *env, jclass mirror, const char *message)
{
    MJ_ENTER_VM(env);
    /* A shortage that the library met is reported from here, and not from inside the constructor. */
    if (!mj_offheap_settle(t)) return JNI_ERR;
    const mj_object *throwable = mj_throwable_new(t, mj_jni_class(mirror), message, NULL);
    if (throwable) mj_throw_object(t, throwable);
    return throwable ? JNI_OK : JNI_ERR;
}

jthrowable mj_jni_ExceptionOccurred(JNIEnv *env)
{
    mj_thread *t = mj_thread_of_env(env);
    return mj_jni_local(t, mj_decode(t->vm, t->exception));
}

jboolean mj_jni_ExceptionCheck(JNIEnv *env)
{
    return mj_thread_of_env(env)->exception != 0;
}

void mj_jni_ExceptionClear(JNIEnv *env)
{
    mj_thread_of_env(env)->exception = 0;
}

void mj_jni_ExceptionDescribe(JNIEnv *env)
{
    jthrowable throwable = mj_jni_ExceptionOccurred(env);
    if (!throwable) return;
    mj_jni_ExceptionClear(env);
    MJ_ENTER_VM(env);
    mj_java_thread_describe(t, (mj_handle)throwable);
    mj_jni_DeleteLocalRef(env, throwable);
}

/* HotSpot aborts the process; here only the VM ends. */
void mj_jni_FatalError(JNIEnv *env, const char *message)
{
    MJ_ENTER_VM(env);
    mj_vm_fail(t->vm, "FATAL ERROR in native method: %s", message);
}
