/* java.lang.reflect.Array. */
#include "classfile/descriptor.h"
#include "heap/heap.h"
#include "interp/boxes.h"
#include "jdk/reflect/mirrors.h"

/* The library names a primitive type by its code in the newarray instruction. */
static char letter_of_code(int code)
{
    return "ZCFDBSIJ"[code - 4];
}

static mj_object *checked_array(mj_thread *t, mj_handle handle)
{
    mj_object *array = mj_handle_get(handle);
    if (!array)
        mj_throw_null_pointer(t);
    else if (!mj_class_is_array(mj_class_of(array)))
        mj_throw(t, MJ_ILLEGAL_ARGUMENT, "Argument is not an array");
    else
        return array;
    return NULL;
}

static char element_letter(const mj_object *array)
{
    return mj_class_of(array)->component->letter;
}

static bool check_index(mj_thread *t, const mj_object *array, jint index)
{
    return (index >= 0 && index < array->length) ||
           mj_throw(t, "java/lang/ArrayIndexOutOfBoundsException", NULL);
}

static void *element_address(mj_object *array, jint index)
{
    return MJ_ELEMENTS(char, array) + ((size_t)index << mj_class_of(array)->element_shift);
}

/* The array, if it has a primitive element at `index`. */
static mj_object *checked_primitive_array(mj_thread *t, mj_handle handle, jint index)
{
    mj_object *array = checked_array(t, handle);
    if (!array) return NULL;
    if (element_letter(array) != 'L') return check_index(t, array, index) ? array : NULL;
    mj_throw(t, MJ_ILLEGAL_ARGUMENT, "Argument is not an array of primitive type");
    return NULL;
}

MJ_EXPORT jint JVM_GetArrayLength(JNIEnv *env, mj_handle handle)
{
    const mj_object *array = checked_array(mj_thread_of_env(env), handle);
    return array ? array->length : 0;
}

MJ_EXPORT mj_handle JVM_GetArrayElement(JNIEnv *env, mj_handle handle, jint index)
{
    mj_thread *t = mj_thread_of_env(env);
    mj_object *array = checked_array(t, handle);
    if (!array || !check_index(t, array, index)) return NULL;
    char letter = element_letter(array);
    if (letter == 'L') return mj_local_ref(t, mj_array_load(array, index));
    return mj_local_ref(t, mj_box(t, letter, mj_primitive_read(element_address(array, index), letter)));
}

MJ_EXPORT jvalue JVM_GetPrimitiveArrayElement(JNIEnv *env, mj_handle handle, jint index, jint code)
{
    mj_thread *t = mj_thread_of_env(env);
    jvalue result = {.j = 0};
    mj_object *array = checked_primitive_array(t, handle, index);
    if (!array) return result;
    mj_slot value = mj_primitive_read(element_address(array, index), element_letter(array));
    if (mj_widen(&value, element_letter(array), letter_of_code(code)))
        mj_primitive_write(&result, letter_of_code(code), value);
    else
        mj_throw_type_mismatch(t);
    return result;
}

MJ_EXPORT void JVM_SetArrayElement(JNIEnv *env, mj_handle handle, jint index, mj_handle element)
{
    mj_thread *t = mj_thread_of_env(env);
    mj_object *array = checked_array(t, handle);
    if (!array) return;
    const mj_object *object = mj_handle_get(element);
    char letter = element_letter(array);
    /* A null for a primitive is reported before a bad index, and any other bad value after. */
    if ((object || letter == 'L') && !check_index(t, array, index)) return;
    if (letter != 'L') {
        mj_slot value;
        if (mj_unbox_as(t, object, letter, &value))
            mj_primitive_write(element_address(array, index), letter, value);
    } else if (!object || mj_is_instance(object, mj_class_of(array)->component)) {
        mj_array_store(array, index, object);
    } else {
        mj_throw(t, MJ_ILLEGAL_ARGUMENT, "array element type mismatch");
    }
}

MJ_EXPORT void JVM_SetPrimitiveArrayElement(JNIEnv *env, mj_handle handle, jint index, jvalue given,
                                            unsigned char code)
{
    mj_thread *t = mj_thread_of_env(env);
    mj_object *array = checked_primitive_array(t, handle, index);
    if (!array) return;
    mj_slot value = mj_primitive_read(&given, letter_of_code(code));
    if (mj_widen(&value, letter_of_code(code), element_letter(array)))
        mj_primitive_write(element_address(array, index), element_letter(array), value);
    else
        mj_throw_type_mismatch(t);
}

/* ---- Making arrays ---- */

/* Checks a request for `count` dimensions of `element`, and returns the outermost array's class. */
static mj_class *requested_class(mj_thread *t, mj_handle element, const int32_t *lengths, int count)
{
    if (!mj_handle_get(element)) {
        mj_throw_null_pointer(t);
        return NULL;
    }
    for (int i = 0; i < count; i++) {
        if (lengths[i] >= 0) continue;
        mj_throw(t, "java/lang/NegativeArraySizeException", "%d", lengths[i]);
        return NULL;
    }
    mj_class *cls = mj_class_of_handle(element);
    if (cls->letter == 'V' || strspn(cls->name->text, "[") + (size_t)count > MJ_MOST_DIMENSIONS) {
        mj_throw(t, MJ_ILLEGAL_ARGUMENT, NULL);
        return NULL;
    }
    for (int i = 0; cls && i < count; i++) cls = mj_class_array_of(t, cls);
    return cls;
}

MJ_EXPORT mj_handle JVM_NewArray(JNIEnv *env, mj_handle element, jint length)
{
    mj_thread *t = mj_thread_of_env(env);
    mj_class *cls = requested_class(t, element, &length, 1);
    return cls ? mj_local_ref(t, mj_array_new(t, cls, length)) : NULL;
}

MJ_EXPORT mj_handle JVM_NewMultiArray(JNIEnv *env, mj_handle element, mj_handle dimensions)
{
    mj_thread *t = mj_thread_of_env(env);
    const mj_object *given = checked_array(t, dimensions);
    if (!given) return NULL;
    int count = given->length;
    if (count < 1 || count > MJ_MOST_DIMENSIONS) {
        mj_throw(t, MJ_ILLEGAL_ARGUMENT, NULL);
        return NULL;
    }
    int32_t lengths[MJ_MOST_DIMENSIONS];
    memcpy(lengths, MJ_ELEMENTS(int32_t, given), (size_t)count * sizeof lengths[0]);
    mj_class *cls = requested_class(t, element, lengths, count);
    return cls ? mj_local_ref(t, mj_multi_array_new(t, cls, lengths, count)) : NULL;
}
