/* What Runtime and java.lang.ref ask of the heap. */
#include "classes/strings.h"
#include "core/upcalls.h"
#include "heap/heap.h"
#include "jdk/runtime/state.h"

static mj_usage heap_usage(void)
{
    mj_usage usage[MJ_SPACE_COUNT];
    mj_heap_usage(mj_running_vm, usage);
    return usage[MJ_SPACE_HEAP];
}

MJ_EXPORT jlong JVM_TotalMemory(void)
{
    return (jlong)heap_usage().committed;
}

MJ_EXPORT jlong JVM_FreeMemory(void)
{
    mj_usage heap = heap_usage();
    return (jlong)(heap.committed - heap.used);
}

MJ_EXPORT jlong JVM_MaxMemory(void)
{
    return (jlong)heap_usage().max;
}

MJ_EXPORT void JVM_GC(void)
{
    MJ_ENTER_VM(mj_env_of(mj_running_vm->current));
    if (!MJ_OPTION(t->vm, DisableExplicitGC)) mj_heap_collect(t, MJ_COLLECT_FULL, "System.gc()");
}

/* Milliseconds since the last full collection. */
MJ_EXPORT jlong JVM_MaxObjectInspectionAge(void)
{
    return (mj_clock_now(mj_running_vm) - mj_heap_statistics_of(mj_running_vm)->last_end[1]) / MJ_MILLISECOND;
}

MJ_EXPORT jint JVM_IHashCode(JNIEnv *env, mj_handle object)
{
    return object ? mj_identity_hash(mj_thread_of_env(env), mj_handle_get(object)) : 0;
}

MJ_EXPORT mj_handle JVM_InternString(JNIEnv *env, mj_handle string)
{
    return string ? mj_local_ref(mj_thread_of_env(env), mj_string_intern(mj_handle_get(string))) : NULL;
}

/* ---- References ---- */

MJ_EXPORT jboolean JVM_HasReferencePendingList(JNIEnv *env)
{
    return mj_heap_has_pending(mj_vm_of(env));
}

MJ_EXPORT mj_handle JVM_GetAndClearReferencePendingList(JNIEnv *env)
{
    return mj_local_ref(mj_thread_of_env(env), mj_heap_take_pending(mj_vm_of(env)));
}

MJ_EXPORT void JVM_WaitForReferencePendingList(JNIEnv *env)
{
    MJ_ENTER_VM(env);
    mj_heap_wait_for_pending(t);
}

MJ_EXPORT jboolean JVM_ReferenceRefersTo(JNIEnv *env, mj_handle reference, mj_handle object)
{
    return MJ_GET(mj_handle_get(reference), Reference_referent) == mj_handle_get(object);
}

MJ_EXPORT jboolean JVM_PhantomReferenceRefersTo(JNIEnv *env, mj_handle reference, mj_handle object)
{
    return JVM_ReferenceRefersTo(env, reference, object);
}

MJ_EXPORT void JVM_ReferenceClear(JNIEnv *env, mj_handle reference)
{
    MJ_SET(mj_handle_get(reference), Reference_referent, NULL);
}
