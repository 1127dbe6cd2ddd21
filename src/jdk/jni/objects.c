/* JNI's functions on instances: making them, their fields and monitors, and direct buffers. */
#include "classes/classes.h"
#include "core/event.h"
#include "heap/heap.h"
#include "jdk/jni/functions.h"
#include "threads/threads.h"

static bool check_instantiable(mj_thread *t, const mj_class *cls)
{
    if (cls == MJ_CLASS(t->vm, Class))
        return mj_throw(t, "java/lang/IllegalAccessException", "java.lang.Class");
    if (cls->file && !(cls->access & (MJ_ACC_ABSTRACT | MJ_ACC_INTERFACE))) return true;
    return mj_throw(t, "java/lang/InstantiationException", "%s", mj_class_binary_name(cls));
}

jobject mj_jni_AllocObject(JNIEnv *env, jclass mirror)
{
    MJ_ENTER_VM(env);
    mj_class *cls = mj_jni_class(mirror);
    if (!check_instantiable(t, cls) || !mj_class_initialise(t, cls)) return NULL;
    return mj_jni_local(t, mj_object_new(t, cls));
}

jclass mj_jni_GetObjectClass(JNIEnv *env, jobject reference)
{
    return mj_jni_local(mj_thread_of_env(env), mj_mirror(mj_class_of(mj_jni_object(reference))));
}

jboolean mj_jni_IsInstanceOf(JNIEnv *env, jobject reference, jclass mirror)
{
    const mj_object *object = mj_jni_object(reference);
    return !object || mj_is_instance(object, mj_jni_class(mirror));
}

/* ---- Fields ---- */

static uint32_t offset_of(jfieldID field)
{
    return ((mj_field *)field)->offset;
}

/* The class that JNI is given may be a subclass of the one that holds the field. */
static jobject statics_of(jfieldID field)
{
    return (jobject)((mj_field *)field)->holder->mirror;
}

void mj_jni_announce_write(JNIEnv *env, jobject holder, size_t offset, const void *bytes, size_t size)
{
    const mj_vm *vm = mj_thread_of_env(env)->vm;
    if (!mj_is_watched(vm, MJ_EVENT_FIELD_WRITE) && !mj_is_watched(vm, MJ_EVENT_ARRAY_WRITE)) return;
    MJ_ENTER_VM(env);
    mj_observe_write(t, (mj_handle)holder, offset, bytes, size);
}

void mj_jni_store(JNIEnv *env, jobject holder, size_t offset, jobject value)
{
    static const mj_ref null = 0;
    mj_jni_announce_write(env, holder, offset, value ? (const void *)value : &null, sizeof null);
    mj_store(mj_jni_object(holder), offset, mj_jni_object(value));
}

jobject mj_jni_GetObjectField(JNIEnv *env, jobject holder, jfieldID field)
{
    return mj_jni_local(mj_thread_of_env(env), mj_load(mj_jni_object(holder), offset_of(field)));
}

void mj_jni_SetObjectField(JNIEnv *env, jobject holder, jfieldID field, jobject value)
{
    mj_jni_store(env, holder, offset_of(field), value);
}

#define DEFINE_STATIC_FIELD(Type, type)                                                        \
    type mj_jni_GetStatic##Type##Field(JNIEnv *env, jclass mirror, jfieldID field)             \
    {                                                                                          \
        return mj_jni_Get##Type##Field(env, statics_of(field), field);                         \
    }                                                                                          \
    void mj_jni_SetStatic##Type##Field(JNIEnv *env, jclass mirror, jfieldID field, type value) \
    {                                                                                          \
        mj_jni_Set##Type##Field(env, statics_of(field), field, value);                         \
    }

#define DEFINE_PRIMITIVE_FIELD(Type, type, letter, member)                                \
    type mj_jni_Get##Type##Field(JNIEnv *env, jobject holder, jfieldID field)             \
    {                                                                                     \
        return MJ_AT(type, mj_jni_object(holder), offset_of(field));                      \
    }                                                                                     \
    void mj_jni_Set##Type##Field(JNIEnv *env, jobject holder, jfieldID field, type value) \
    {                                                                                     \
        if (letter == 'Z') value = (type)((int)value & 1);                                \
        mj_jni_announce_write(env, holder, offset_of(field), &value, sizeof value);       \
        MJ_AT(type, mj_jni_object(holder), offset_of(field)) = value;                     \
    }                                                                                     \
    DEFINE_STATIC_FIELD(Type, type)

MJ_JNI_PRIMITIVES(DEFINE_PRIMITIVE_FIELD)
DEFINE_STATIC_FIELD(Object, jobject)

/* ---- Monitors ---- */

static jint use_monitor(JNIEnv *env, jobject reference, bool (*use)(mj_thread *t, mj_object *object))
{
    MJ_ENTER_VM(env);
    mj_object *object = mj_jni_object(reference);
    return (object ? use(t, object) : mj_throw_null_pointer(t)) ? JNI_OK : JNI_ERR;
}

jint mj_jni_MonitorEnter(JNIEnv *env, jobject reference)
{
    if (use_monitor(env, reference, mj_monitor_enter) != JNI_OK) return JNI_ERR;
    /* It outlasts the native method, so it belongs to no frame. */
    const mj_thread *t = mj_thread_of_env(env);
    mj_thread_lock_at(t, mj_thread_lock_count(t) - 1)->frame = NULL;
    return JNI_OK;
}

jint mj_jni_MonitorExit(JNIEnv *env, jobject reference)
{
    return use_monitor(env, reference, mj_monitor_exit);
}

/* ---- Direct buffers ---- */

jobject mj_jni_NewDirectByteBuffer(JNIEnv *env, void *address, jlong capacity)
{
    MJ_ENTER_VM(env);
    return mj_jni_local(
        t, mj_construct_known(t, MJ_METHOD_DirectByteBuffer_new, (int64_t)address, (int32_t)capacity));
}

static mj_object *direct_buffer(JNIEnv *env, jobject reference)
{
    const mj_class *direct = MJ_CLASS(mj_vm_of(env), DirectBuffer);
    mj_object *object = mj_jni_object(reference);
    return direct && mj_is_instance(object, direct) ? object : NULL;
}

void *mj_jni_GetDirectBufferAddress(JNIEnv *env, jobject reference)
{
    const mj_object *buffer = direct_buffer(env, reference);
    return buffer ? MJ_VALUE(void *, buffer, Buffer_address) : NULL;
}

jlong mj_jni_GetDirectBufferCapacity(JNIEnv *env, jobject reference)
{
    const mj_object *buffer = direct_buffer(env, reference);
    return buffer ? MJ_VALUE(int32_t, buffer, Buffer_capacity) : -1;
}
