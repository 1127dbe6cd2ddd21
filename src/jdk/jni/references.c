/* JNI's local, global and weak references. */
#include "jdk/jni/functions.h"

/* HotSpot's MaxJNILocalCapacity. */
enum { MAX_LOCAL_CAPACITY = 65536 };

jobject mj_jni_local(mj_thread *t, const mj_object *object)
{
    mj_jni_state *state = t->jni_state;
    if (!object || state->holes.count == state->frame.first_hole) return (jobject)mj_local_ref(t, object);
    mj_handle hole = MJ_VEC_POP(&state->holes);
    *hole = mj_encode(object);
    return (jobject)hole;
}

jobject mj_jni_NewLocalRef(JNIEnv *env, jobject reference)
{
    return mj_jni_local(mj_thread_of_env(env), mj_jni_object(reference));
}

void mj_jni_DeleteLocalRef(JNIEnv *env, jobject reference)
{
    mj_thread *t = mj_thread_of_env(env);
    mj_jni_state *state = t->jni_state;
    mj_handle local = (mj_handle)reference;
    /* An argument, or a reference of an outer frame, stays until its owner is done. */
    if (local < state->frame.start || local >= t->handles_top || !*local) return;
    *local = 0;
    if (local + 1 == t->handles_top)
        mj_scope_close(t, local);
    else
        MJ_VEC_PUSH(&t->vm->pool, &state->holes, local);
}

jint mj_jni_EnsureLocalCapacity(JNIEnv *env, jint capacity)
{
    const mj_thread *t = mj_thread_of_env(env);
    return capacity >= 0 && capacity <= MJ_MIN(MAX_LOCAL_CAPACITY, t->handles_end - t->handles_top) ? JNI_OK
                                                                                                    : JNI_ERR;
}

jint mj_jni_PushLocalFrame(JNIEnv *env, jint capacity)
{
    mj_thread *t = mj_thread_of_env(env);
    mj_jni_state *state = t->jni_state;
    if (mj_jni_EnsureLocalCapacity(env, capacity) != JNI_OK) return JNI_ERR;
    MJ_VEC_PUSH(&t->vm->pool, &state->outer_frames, state->frame);
    state->frame = (mj_local_frame){mj_scope_open(t), state->holes.count};
    return JNI_OK;
}

jobject mj_jni_PopLocalFrame(JNIEnv *env, jobject result)
{
    mj_thread *t = mj_thread_of_env(env);
    mj_jni_state *state = t->jni_state;
    if (!state->outer_frames.count) return result;
    const mj_object *kept = mj_jni_object(result);
    mj_scope_close(t, state->frame.start);
    state->holes.count = state->frame.first_hole;
    state->frame = MJ_VEC_POP(&state->outer_frames);
    return mj_jni_local(t, kept);
}

static jobject add_root(mj_roots *roots, jobject reference)
{
    const mj_object *object = mj_jni_object(reference);
    return object ? (jobject)mj_roots_add(roots, object) : NULL;
}

jobject mj_jni_NewGlobalRef(JNIEnv *env, jobject reference)
{
    return add_root(&mj_vm_of(env)->strong, reference);
}

jweak mj_jni_NewWeakGlobalRef(JNIEnv *env, jobject reference)
{
    return add_root(&mj_vm_of(env)->weak, reference);
}

jobjectRefType mj_jni_GetObjectRefType(JNIEnv *env, jobject reference)
{
    const mj_vm *vm = mj_vm_of(env);
    if (mj_vm_of(reference) != vm) return JNIInvalidRefType;
    if ((char *)reference >= mj_range_at(vm, MJ_RANGE_STACKS)) return JNILocalRefType;
    return mj_roots_of((mj_handle)reference)->is_weak ? JNIWeakGlobalRefType : JNIGlobalRefType;
}

/* HotSpot forgives a library that deletes a local reference as a global one, so some do. */
void mj_jni_DeleteGlobalRef(JNIEnv *env, jobject reference)
{
    jobjectRefType type = mj_jni_GetObjectRefType(env, reference);
    if (type == JNIWeakGlobalRefType || (type == JNIGlobalRefType && mj_jni_object(reference)))
        mj_root_remove((mj_handle)reference);
}

void mj_jni_DeleteWeakGlobalRef(JNIEnv *env, jweak reference)
{
    mj_jni_DeleteGlobalRef(env, reference);
}

jboolean mj_jni_IsSameObject(JNIEnv *env, jobject first, jobject second)
{
    return mj_jni_object(first) == mj_jni_object(second);
}
