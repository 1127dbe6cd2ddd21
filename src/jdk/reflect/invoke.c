/* Method.invoke and Constructor.newInstance, until the library replaces them with generated classes. */
#include "classes/resolve.h"
#include "classfile/descriptor.h"
#include "heap/heap.h"
#include "interp/boxes.h"
#include "jdk/reflect/members.h"
#include "jdk/reflect/mirrors.h"

/* Lays out `given`, an Object[] or null, as locals. It collects only when it throws. */
static bool convert_arguments(mj_thread *t, const mj_object *types, const mj_object *given, mj_slot *slot)
{
    int32_t count = given ? given->length : 0;
    if (count != types->length) return mj_throw(t, MJ_ILLEGAL_ARGUMENT, "wrong number of arguments");
    for (int32_t i = 0; i < count; i++) {
        const mj_class *type = mj_mirrored(mj_array_load(types, i));
        const mj_object *argument = mj_array_load(given, i);
        if (type->letter != 'L') {
            if (!mj_unbox_as(t, argument, type->letter, slot)) return false;
        } else {
            if (argument && !mj_is_instance(argument, type)) return mj_throw_type_mismatch(t);
            slot->ref = mj_encode(argument);
        }
        slot += mj_type_slots(type->letter);
    }
    return true;
}

/* Replaces the pending exception with one that says that the target threw it. */
static bool throw_from_target(mj_thread *t)
{
    mj_handle thrown = mj_handle_new(t, mj_exception_take(t));
    const mj_object *wrapper = mj_construct_known(t, MJ_METHOD_InvocationTargetException_new, thrown);
    return wrapper && mj_throw_object(t, wrapper);
}

static bool invoke(mj_thread *t, mj_method *method, mj_handle receiver, const mj_object *types,
                   mj_handle arguments, mj_slot *result)
{
    mj_slot slots[method->arg_slots + 1];
    memset(slots, 0, sizeof slots);
    mj_slot *next = slots;
    if (!mj_method_is_static(method)) next++->ref = mj_encode(mj_handle_get(receiver));
    if (!convert_arguments(t, types, mj_handle_get(arguments), next)) return false;
    return mj_call(t, method, slots, result) || throw_from_target(t);
}

/* Replaces `*method` with the one that `receiver` runs. */
static bool select_target(mj_thread *t, mj_method **method, const mj_object *receiver)
{
    if (mj_method_is_static(*method)) return true;
    if (!receiver) return mj_throw_null_pointer(t);
    if (!mj_is_instance(receiver, (*method)->holder))
        return mj_throw(t, MJ_ILLEGAL_ARGUMENT, "object is not an instance of declaring class");
    if (mj_method_dispatches(*method)) *method = mj_method_select(t, mj_class_of(receiver), *method);
    return *method || throw_from_target(t);
}

MJ_EXPORT mj_handle JVM_InvokeMethod(JNIEnv *env, mj_handle reflected, mj_handle receiver,
                                     mj_handle arguments)
{
    mj_thread *t = mj_thread_of_env(env);
    mj_method *method = mj_reflected_method(mj_handle_get(reflected));
    if (!mj_class_initialise(t, method->holder) || !select_target(t, &method, mj_handle_get(receiver)))
        return NULL;
    const mj_object *types = MJ_GET(mj_handle_get(reflected), Method_parameterTypes);
    mj_slot result = {0};
    if (!invoke(t, method, receiver, types, arguments, &result) || method->result == 'V') return NULL;
    return mj_local_ref(t, method->result == 'L' ? mj_decode(t->vm, result.ref)
                                                 : mj_box(t, method->result, result));
}

MJ_EXPORT mj_handle JVM_NewInstanceFromConstructor(JNIEnv *env, mj_handle reflected, mj_handle arguments)
{
    mj_thread *t = mj_thread_of_env(env);
    mj_method *constructor = mj_reflected_method(mj_handle_get(reflected));
    mj_class *cls = constructor->holder;
    if (!mj_class_initialise(t, cls)) return NULL;
    if (cls->access & MJ_ACC_ABSTRACT || cls->shape == MJ_SHAPE_MIRROR) {
        mj_throw(t, "java/lang/InstantiationException", "%s", mj_class_binary_name(cls));
        return NULL;
    }
    mj_handle instance = mj_local_ref(t, mj_object_new(t, cls));
    if (!instance) return NULL;
    const mj_object *types = MJ_GET(mj_handle_get(reflected), Constructor_parameterTypes);
    return invoke(t, constructor, instance, types, arguments, NULL) ? instance : NULL;
}
