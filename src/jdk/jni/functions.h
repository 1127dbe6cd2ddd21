/* The functions of the JNI table, and what they share. The JNI specification is their manual. */
#ifndef MJ_JDK_JNI_FUNCTIONS_H
#define MJ_JDK_JNI_FUNCTIONS_H

#include "jdk/jni/jni_calls.h"

/* clang-format off */
#define MJ_JNI_PRIMITIVES(X) /* name, type, type letter, the member of mj_slot that holds it */ \
    X(Boolean, jboolean, 'Z', i) X(Byte, jbyte, 'B', i) X(Char, jchar, 'C', i) X(Short, jshort, 'S', i) \
    X(Int, jint, 'I', i) X(Long, jlong, 'J', j) X(Float, jfloat, 'F', f) X(Double, jdouble, 'D', d)

/* Each of these lists applies MJ_JNI_FUNCTION, which its user defines, to every name. */
#define MJ_JNI_FORMS(name) MJ_JNI_FUNCTION(name) MJ_JNI_FUNCTION(name##V) MJ_JNI_FUNCTION(name##A)
#define MJ_JNI_CALLS(Type) \
    MJ_JNI_FORMS(Call##Type##Method) MJ_JNI_FORMS(CallNonvirtual##Type##Method) \
    MJ_JNI_FORMS(CallStatic##Type##Method)
#define MJ_JNI_PAIR(first, second, rest) MJ_JNI_FUNCTION(first##rest) MJ_JNI_FUNCTION(second##rest)
#define MJ_JNI_VALUES(Type) \
    MJ_JNI_CALLS(Type) MJ_JNI_FUNCTION(New##Type##Array) \
    MJ_JNI_PAIR(Get, Set, Type##Field) MJ_JNI_PAIR(Get, Set, Static##Type##Field)
#define MJ_JNI_FAMILY(Type, ...) \
    MJ_JNI_VALUES(Type) \
    MJ_JNI_PAIR(Get, Release, Type##ArrayElements) MJ_JNI_PAIR(Get, Set, Type##ArrayRegion)

#define MJ_JNI_TABLE \
    MJ_JNI_PRIMITIVES(MJ_JNI_FAMILY) MJ_JNI_VALUES(Object) MJ_JNI_CALLS(Void) MJ_JNI_FORMS(NewObject) \
    MJ_JNI_FUNCTION(GetVersion) MJ_JNI_FUNCTION(GetJavaVM) MJ_JNI_FUNCTION(GetModule) \
    MJ_JNI_PAIR(Define, Find, Class) MJ_JNI_FUNCTION(GetSuperclass) MJ_JNI_FUNCTION(IsAssignableFrom) \
    MJ_JNI_PAIR(From, To, ReflectedMethod) MJ_JNI_PAIR(From, To, ReflectedField) \
    MJ_JNI_PAIR(Get, GetStatic, MethodID) MJ_JNI_PAIR(Get, GetStatic, FieldID) \
    MJ_JNI_PAIR(Register, Unregister, Natives) \
    MJ_JNI_FUNCTION(Throw) MJ_JNI_FUNCTION(ThrowNew) MJ_JNI_FUNCTION(FatalError) \
    MJ_JNI_FUNCTION(ExceptionOccurred) MJ_JNI_FUNCTION(ExceptionDescribe) \
    MJ_JNI_FUNCTION(ExceptionClear) MJ_JNI_FUNCTION(ExceptionCheck) \
    MJ_JNI_PAIR(Push, Pop, LocalFrame) MJ_JNI_FUNCTION(EnsureLocalCapacity) \
    MJ_JNI_PAIR(New, Delete, LocalRef) MJ_JNI_PAIR(New, Delete, GlobalRef) \
    MJ_JNI_PAIR(New, Delete, WeakGlobalRef) MJ_JNI_FUNCTION(GetObjectRefType) \
    MJ_JNI_FUNCTION(IsSameObject) MJ_JNI_FUNCTION(AllocObject) MJ_JNI_FUNCTION(GetObjectClass) \
    MJ_JNI_FUNCTION(IsInstanceOf) MJ_JNI_FUNCTION(MonitorEnter) MJ_JNI_FUNCTION(MonitorExit) \
    MJ_JNI_FUNCTION(NewString) MJ_JNI_PAIR(GetString, GetStringUTF, Length) \
    MJ_JNI_FUNCTION(NewStringUTF) MJ_JNI_PAIR(GetString, GetStringUTF, Region) \
    MJ_JNI_PAIR(Get, Release, StringChars) MJ_JNI_PAIR(Get, Release, StringUTFChars) \
    MJ_JNI_PAIR(Get, Release, StringCritical) MJ_JNI_PAIR(Get, Release, PrimitiveArrayCritical) \
    MJ_JNI_FUNCTION(GetArrayLength) MJ_JNI_PAIR(Get, Set, ObjectArrayElement) \
    MJ_JNI_FUNCTION(NewDirectByteBuffer) MJ_JNI_FUNCTION(GetDirectBufferAddress) \
    MJ_JNI_FUNCTION(GetDirectBufferCapacity)
/* clang-format on */

/* Declared with the types that jni.h gives them, so the compiler checks each definition. */
#define MJ_JNI_FUNCTION(name) __typeof__(*mj_jni_functions.name) mj_jni_##name;
MJ_JNI_TABLE
#undef MJ_JNI_FUNCTION

/* The part of a thread's handles that one call, or one PushLocalFrame, owns. */
typedef struct mj_local_frame {
    mj_scope start;
    size_t first_hole;
} mj_local_frame;

/* The local references of one native call. */
typedef struct mj_jni_state {
    mj_local_frame frame;
    MJ_VEC(mj_local_frame) outer_frames;
    MJ_VEC(mj_handle) holes; /* deleted references that are not on top; new ones fill them first */
} mj_jni_state;

MJ_INLINE mj_object *mj_jni_object(jobject reference)
{
    return mj_handle_get((mj_handle)reference);
}

MJ_INLINE mj_class *mj_jni_class(jclass reference)
{
    return mj_class_of_handle((mj_handle)reference);
}

/* A local reference of the call in progress, or NULL for null. Does not collect. */
jobject mj_jni_local(mj_thread *t, const mj_object *object);

/* Makes a native method call `function` from now on. With NULL, it is looked up again by name. */
void mj_jni_set_function(mj_method *method, void *function);

/* Zeroed memory for a copy that a native is lent; throws if there is none. `is_copy` may be NULL. */
void *mj_jni_copy_new(mj_thread *t, size_t size, jboolean *is_copy);
void mj_jni_copy_free(mj_thread *t, const void *copy);

/* The first tells watchpoints of a write that is about to be made, and may collect. The second does that, and
 * then stores a reference. */
void mj_jni_announce_write(JNIEnv *env, jobject holder, size_t offset, const void *bytes, size_t size);
void mj_jni_store(JNIEnv *env, jobject holder, size_t offset, jobject value);

#endif
