/* System.arraycopy, with HotSpot's messages. */
#include "classes/classes.h"
#include "classfile/descriptor.h"
#include "jdk/runtime/state.h"

#define STORE_ERROR "java/lang/ArrayStoreException"
#define INDEX_ERROR "java/lang/ArrayIndexOutOfBoundsException"

static const char *element_words(const mj_class *array)
{
    return array->shape == MJ_SHAPE_REF_ARRAY ? "object array" : mj_type_keyword(array->component->letter);
}

/* Why arrays of two different classes cannot be copied, when one of them is not of references. */
static MJ_COLD bool throw_for_types(mj_thread *t, const mj_class *source, const mj_class *target)
{
    if (!mj_class_is_array(source))
        return mj_throw(t, STORE_ERROR, "arraycopy: source type %s is not an array",
                        mj_class_binary_name(source));
    if (!mj_class_is_array(target))
        return mj_throw(t, STORE_ERROR, "arraycopy: destination type %s is not an array",
                        mj_class_binary_name(target));
    return mj_throw(t, STORE_ERROR, "arraycopy: type mismatch: can not copy %s[] into %s[]",
                    element_words(source), element_words(target));
}

static MJ_COLD bool throw_for_bounds(mj_thread *t, const mj_object *source, int32_t from,
                                     const mj_object *target, int32_t to, int32_t count)
{
    if (from >= 0 && to >= 0 && count < 0)
        return mj_throw(t, INDEX_ERROR, "arraycopy: length %d is negative", count);
    bool is_negative = from < 0 || to < 0;
    bool is_source = is_negative ? from < 0 : count > source->length - from;
    int64_t index = (int64_t)(is_source ? from : to) + (is_negative ? 0 : count);
    return mj_throw(t, INDEX_ERROR, "arraycopy: %s%s index %ld out of bounds for %s[%d]",
                    is_negative ? "" : "last ", is_source ? "source" : "destination", index,
                    element_words(mj_class_of(source)), (is_source ? source : target)->length);
}

static MJ_COLD bool throw_for_element(mj_thread *t, const mj_class *source, const mj_class *target)
{
    return mj_throw(
        t, STORE_ERROR,
        mj_class_is_subtype(target, source)
            ? "arraycopy: element type mismatch: can not cast one of the elements of %s[] to the type "
              "of the destination array, %s"
            : "arraycopy: type mismatch: can not copy %s[] into %s[]",
        mj_class_binary_name(source), mj_class_binary_name(target));
}

static bool is_in_bounds(const mj_object *source, int32_t from, const mj_object *target, int32_t to,
                         int32_t count)
{
    return (from | to | count) >= 0 && count <= source->length - from && count <= target->length - to;
}

bool mj_array_copy_quickly(const mj_object *source, int32_t from, mj_object *target, int32_t to,
                           int32_t count)
{
    if (!source || !target) return false;
    const mj_class *cls = mj_class_of(target);
    if (!mj_class_is_array(cls) || !mj_class_is_subtype(mj_class_of(source), cls) ||
        !is_in_bounds(source, from, target, to, count))
        return false;
    unsigned shift = cls->element_shift;
    const void *values = MJ_ELEMENTS(char, source) + ((size_t)from << shift);
    size_t offset = MJ_ARRAY_BASE + ((size_t)to << shift);
    if (cls->shape == MJ_SHAPE_REF_ARRAY)
        mj_store_many(target, offset, values, (size_t)count);
    else
        memmove((char *)target + offset, values, (size_t)count << shift);
    return true;
}

/* The elements before one that does not fit are copied all the same. */
static bool copy_checked(mj_thread *t, const mj_object *source, int32_t from, mj_object *target, int32_t to,
                         int32_t count)
{
    const mj_class *given = mj_class_of(source)->component, *wanted = mj_class_of(target)->component;
    const mj_ref *values = MJ_ELEMENTS(mj_ref, source) + from;
    int32_t fitting = 0;
    while (fitting < count &&
           (!values[fitting] || mj_is_instance(mj_object_at(t->vm, values[fitting]), wanted)))
        fitting++;
    mj_store_many(target, MJ_ARRAY_BASE + (size_t)to * sizeof(mj_ref), values, (size_t)fitting);
    return fitting == count || throw_for_element(t, given, wanted);
}

static bool copy(mj_thread *t, const mj_object *source, int32_t from, mj_object *target, int32_t to,
                 int32_t count)
{
    if (mj_array_copy_quickly(source, from, target, to, count)) return true;
    if (!source || !target) return mj_throw_null_pointer(t);
    const mj_class *cls = mj_class_of(source), *target_class = mj_class_of(target);
    bool of_references = cls->shape == MJ_SHAPE_REF_ARRAY && target_class->shape == MJ_SHAPE_REF_ARRAY;
    if (!of_references && (cls != target_class || !mj_class_is_array(cls)))
        return throw_for_types(t, cls, target_class);
    if (!is_in_bounds(source, from, target, to, count))
        return throw_for_bounds(t, source, from, target, to, count);
    return copy_checked(t, source, from, target, to, count);
}

MJ_EXPORT void JVM_ArrayCopy(JNIEnv *env, mj_handle cls, mj_handle source, jint from, mj_handle target,
                             jint to, jint count)
{
    MJ_ENTER_VM(env);
    copy(t, mj_handle_get(source), from, mj_handle_get(target), to, count);
}
