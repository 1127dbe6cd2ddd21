/* From a library into Java: JNI's Call and NewObject families. */
#include "classes/classes.h"
#include "classes/resolve.h"
#include "classfile/descriptor.h"
#include "jdk/jni/functions.h"

typedef enum { VIRTUAL, NONVIRTUAL, STATIC } dispatch;

/* The arguments of a call: `list` unless that is NULL. */
typedef struct arguments {
    va_list *list;
    const jvalue *array;
} arguments;

static jvalue next_value(arguments *source, char letter)
{
    if (!source->list) return *source->array++;
    switch (letter) {
    case 'Z': return (jvalue){.z = va_arg(*source->list, int) != 0};
    case 'J': return (jvalue){.j = va_arg(*source->list, jlong)};
    case 'F': return (jvalue){.f = (jfloat)va_arg(*source->list, double)};
    case 'D': return (jvalue){.d = va_arg(*source->list, double)};
    case 'L': return (jvalue){.l = va_arg(*source->list, jobject)};
    default: return (jvalue){.i = va_arg(*source->list, int)};
    }
}

static mj_slot slot_of(jvalue value, char letter)
{
    switch (letter) {
    case 'Z': return (mj_slot){.j = value.z != 0};
    case 'B': return (mj_slot){.j = value.b};
    case 'C': return (mj_slot){.j = value.c};
    case 'S': return (mj_slot){.j = value.s};
    case 'I':
    case 'F': return (mj_slot){.j = value.i};
    case 'L': return (mj_slot){.bits = mj_encode(mj_jni_object(value.l))};
    default: return (mj_slot){.j = value.j};
    }
}

static mj_method *select_target(mj_thread *t, dispatch how, jobject receiver, mj_method *method)
{
    if (how == STATIC) return mj_class_initialise(t, method->holder) ? method : NULL;
    const mj_object *object = mj_jni_object(receiver);
    if (!object) {
        mj_throw_null_pointer(t);
        return NULL;
    }
    if (how == VIRTUAL && !(method->access & MJ_ACC_PRIVATE) && method->name != t->vm->known.init)
        return mj_method_select(t, mj_class_of(object), method);
    if (!(method->access & MJ_ACC_ABSTRACT)) return method;
    mj_throw(t, "java/lang/AbstractMethodError", "%s", method->name->text);
    return NULL;
}

/* The result is zero if the call throws. */
static mj_slot call(JNIEnv *env, dispatch how, jobject receiver, jmethodID id, arguments source)
{
    MJ_ENTER_VM(env);
    mj_method *method = select_target(t, how, receiver, (mj_method *)id);
    if (!method) return (mj_slot){0};

    mj_slot args[method->arg_slots + 1], *next = args, result = {0};
    memset(args, 0, sizeof args);
    if (how != STATIC) next++->ref = *(mj_handle)receiver;
    for (const char *p = method->descriptor->text + 1; *p != ')'; p = mj_type_end(p)) {
        char letter = mj_type_letter(p);
        *next = slot_of(next_value(&source, letter), letter);
        next += mj_type_slots(letter);
    }
    return mj_call(t, method, args, &result) ? result : (mj_slot){0};
}

static jobject local_result(JNIEnv *env, mj_slot result)
{
    return mj_jni_local(mj_thread_of_env(env), mj_decode(mj_vm_of(env), result.ref));
}

static mj_slot construct(JNIEnv *env, jclass mirror, jmethodID id, arguments source)
{
    MJ_ENTER_VM(env);
    jobject instance = mj_jni_AllocObject(env, mirror);
    if (!instance) return (mj_slot){0};
    call(env, NONVIRTUAL, instance, id, source);
    mj_slot result = {.ref = t->exception ? 0 : *(mj_handle)instance};
    mj_jni_DeleteLocalRef(env, instance);
    return result;
}

/* Defines the three forms of a function. `run` makes the call from `source`, `finish` returns its `result`,
 * and the rest are the parameters between `env` and `id`. */
#define DEFINE_FORMS(name, type, run, finish, ...)                                     \
    type mj_jni_##name(JNIEnv *env, __VA_ARGS__, jmethodID id, ...)                    \
    {                                                                                  \
        va_list list;                                                                  \
        va_start(list, id);                                                            \
        arguments source = {.list = &list};                                            \
        mj_slot result = run;                                                          \
        va_end(list);                                                                  \
        finish;                                                                        \
    }                                                                                  \
    type mj_jni_##name##V(JNIEnv *env, __VA_ARGS__, jmethodID id, va_list given)       \
    {                                                                                  \
        va_list list;                                                                  \
        va_copy(list, given);                                                          \
        arguments source = {.list = &list};                                            \
        mj_slot result = run;                                                          \
        va_end(list);                                                                  \
        finish;                                                                        \
    }                                                                                  \
    type mj_jni_##name##A(JNIEnv *env, __VA_ARGS__, jmethodID id, const jvalue *array) \
    {                                                                                  \
        arguments source = {.array = array};                                           \
        mj_slot result = run;                                                          \
        finish;                                                                        \
    }

#define DEFINE_CALLS(Type, type, finish)                                                                  \
    DEFINE_FORMS(Call##Type##Method, type, call(env, VIRTUAL, receiver, id, source), finish,              \
                 jobject receiver)                                                                        \
    DEFINE_FORMS(CallNonvirtual##Type##Method, type, call(env, NONVIRTUAL, receiver, id, source), finish, \
                 jobject receiver, jclass mirror)                                                         \
    DEFINE_FORMS(CallStatic##Type##Method, type, call(env, STATIC, NULL, id, source), finish, jclass mirror)

#define DEFINE_PRIMITIVE_CALLS(Type, type, letter, member) \
    DEFINE_CALLS(Type, type, return (type)result.member)

/* clang-format off */
MJ_JNI_PRIMITIVES(DEFINE_PRIMITIVE_CALLS)
DEFINE_CALLS(Object, jobject, return local_result(env, result))
DEFINE_CALLS(Void, void, (void)result)
DEFINE_FORMS(NewObject, jobject, construct(env, mirror, id, source), return local_result(env, result),
             jclass mirror)
/* clang-format on */
