/* JNI's functions on arrays. */
#include "classes/classes.h"
#include "heap/heap.h"
#include "jdk/jni/functions.h"

/* A copy's size is kept before it, at a distance that keeps the pool's alignment. */
enum { COPY_HEADER = 16 };

void *mj_jni_copy_new(mj_thread *t, size_t size, jboolean *is_copy)
{
    size_t *block = mj_pool_try_alloc(&t->vm->pool, COPY_HEADER + size);
    if (!block) {
        mj_throw(t, "java/lang/OutOfMemoryError", "no room for a JNI copy of %zu bytes", size);
        return NULL;
    }
    *block = COPY_HEADER + size;
    if (is_copy) *is_copy = true;
    return (char *)block + COPY_HEADER;
}

void mj_jni_copy_free(mj_thread *t, const void *copy)
{
    if (!copy) return;
    const size_t *block = (const size_t *)((const char *)copy - COPY_HEADER);
    mj_pool_free(&t->vm->pool, block, *block);
}

jsize mj_jni_GetArrayLength(JNIEnv *env, jarray array)
{
    return mj_jni_object(array)->length;
}

/* ---- Of references ---- */

jobjectArray mj_jni_NewObjectArray(JNIEnv *env, jsize length, jclass mirror, jobject initial)
{
    MJ_ENTER_VM(env);
    mj_class *component = mj_jni_class(mirror);
    mj_class *cls = mj_class_initialise(t, component) ? mj_class_array_of(t, component) : NULL;
    mj_object *array = cls ? mj_array_new(t, cls, length) : NULL;
    if (array && initial)
        for (jsize i = 0; i < length; i++) mj_array_store(array, i, mj_jni_object(initial));
    return mj_jni_local(t, array);
}

static bool check_index(mj_thread *t, const mj_object *array, jsize index)
{
    return (uint32_t)index < (uint32_t)array->length ||
           mj_throw(t, "java/lang/ArrayIndexOutOfBoundsException", "Index %d out of bounds for length %d",
                    index, array->length);
}

jobject mj_jni_GetObjectArrayElement(JNIEnv *env, jobjectArray reference, jsize index)
{
    MJ_ENTER_VM(env);
    const mj_object *array = mj_jni_object(reference);
    return check_index(t, array, index) ? mj_jni_local(t, mj_array_load(array, index)) : NULL;
}

static void throw_store_mismatch(mj_thread *t, const mj_class *array, const mj_class *value, jsize index)
{
    const mj_class *bottom = array->component;
    while (mj_class_is_array(bottom)) bottom = bottom->component;
    mj_text message = {.pool = &t->vm->pool};
    mj_text_format(&message, "type mismatch: can not store %s to %s[%d]", mj_class_binary_name(value),
                   mj_class_binary_name(bottom), index);
    for (const mj_class *each = array->component; each != bottom; each = each->component)
        mj_text_add(&message, "[]");
    mj_throw_text(t, "java/lang/ArrayStoreException", &message);
}

void mj_jni_SetObjectArrayElement(JNIEnv *env, jobjectArray reference, jsize index, jobject element)
{
    MJ_ENTER_VM(env);
    const mj_object *array = mj_jni_object(reference), *value = mj_jni_object(element);
    if (!check_index(t, array, index)) return;
    if (!value || mj_is_instance(value, mj_class_of(array)->component))
        mj_jni_store(env, reference, MJ_ARRAY_BASE + (size_t)index * sizeof(mj_ref), element);
    else
        throw_store_mismatch(t, mj_class_of(array), mj_class_of(value), index);
}

/* ---- Of primitives ---- */

static jarray new_array(JNIEnv *env, char letter, jsize length)
{
    MJ_ENTER_VM(env);
    return mj_jni_local(t, mj_primitive_array_new(t, letter, length));
}

static size_t content_size(const mj_object *array)
{
    return (size_t)array->length << mj_class_of(array)->element_shift;
}

static void *get_elements(JNIEnv *env, jarray reference, jboolean *is_copy)
{
    MJ_ENTER_VM(env);
    const mj_object *array = mj_jni_object(reference);
    void *copy = mj_jni_copy_new(t, content_size(array), is_copy);
    return copy ? memcpy(copy, MJ_ELEMENTS(char, array), content_size(array)) : NULL;
}

static void write_elements(JNIEnv *env, jarray reference, size_t from, const void *bytes, size_t size)
{
    mj_jni_announce_write(env, reference, MJ_ARRAY_BASE + from, bytes, size);
    memcpy(MJ_ELEMENTS(char, mj_jni_object(reference)) + from, bytes, size);
}

static void release_elements(JNIEnv *env, jarray reference, const void *copy, jint mode)
{
    if (mode != JNI_ABORT) write_elements(env, reference, 0, copy, content_size(mj_jni_object(reference)));
    if (mode != JNI_COMMIT) mj_jni_copy_free(mj_thread_of_env(env), copy);
}

/* Where a region starts, or NULL if it is empty or this has thrown. */
static void *find_region(JNIEnv *env, jarray reference, jsize start, jsize count)
{
    MJ_ENTER_VM(env);
    const char *error = "java/lang/ArrayIndexOutOfBoundsException";
    mj_object *array = mj_jni_object(reference);
    if (count < 0)
        mj_throw(t, error, "Length %d is negative", count);
    else if (start < 0 || start > array->length - count)
        mj_throw(t, error, "Array region %d..%ld out of bounds for length %d", start, (long)start + count,
                 array->length);
    else if (count > 0)
        return MJ_ELEMENTS(char, array) + ((size_t)start << mj_class_of(array)->element_shift);
    return NULL;
}

#define DEFINE_ARRAY(Type, type, letter, member)                                                            \
    jarray mj_jni_New##Type##Array(JNIEnv *env, jsize length)                                               \
    {                                                                                                       \
        return new_array(env, letter, length);                                                              \
    }                                                                                                       \
    type *mj_jni_Get##Type##ArrayElements(JNIEnv *env, jarray array, jboolean *is_copy)                     \
    {                                                                                                       \
        return get_elements(env, array, is_copy);                                                           \
    }                                                                                                       \
    void mj_jni_Release##Type##ArrayElements(JNIEnv *env, jarray array, type *copy, jint mode)              \
    {                                                                                                       \
        release_elements(env, array, copy, mode);                                                           \
    }                                                                                                       \
    void mj_jni_Get##Type##ArrayRegion(JNIEnv *env, jarray array, jsize start, jsize count, type *buffer)   \
    {                                                                                                       \
        const void *region = find_region(env, array, start, count);                                         \
        if (region) memcpy(buffer, region, (size_t)count * sizeof(type));                                   \
    }                                                                                                       \
    void mj_jni_Set##Type##ArrayRegion(JNIEnv *env, jarray array, jsize start, jsize count,                 \
                                       const type *buffer)                                                  \
    {                                                                                                       \
        if (find_region(env, array, start, count))                                                          \
            write_elements(env, array, (size_t)start * sizeof(type), buffer, (size_t)count * sizeof(type)); \
    }

MJ_JNI_PRIMITIVES(DEFINE_ARRAY)

/* A copy here would make inflating a large array slice by slice quadratic. */
void *mj_jni_GetPrimitiveArrayCritical(JNIEnv *env, jarray array, jboolean *is_copy)
{
    mj_thread_of_env(env)->critical_depth++;
    if (is_copy) *is_copy = false;
    return MJ_ELEMENTS(char, mj_jni_object(array));
}

void mj_jni_ReleasePrimitiveArrayCritical(JNIEnv *env, jarray array, void *elements, jint mode)
{
    mj_thread *t = mj_thread_of_env(env);
    if (t->critical_depth) t->critical_depth--;
}
