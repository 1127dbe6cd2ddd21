/* What java.lang.Class asks about one class: its kind, name, attributes, nest and permitted subclasses. */
#include "classes/resolve.h"
#include "classes/strings.h"
#include "heap/heap.h"
#include "interp/boxes.h"
#include "jdk/reflect/mirrors.h"

MJ_EXPORT jboolean JVM_IsInterface(JNIEnv *env, mj_handle mirror)
{
    return mj_class_is_interface(mj_class_of_handle(mirror));
}

MJ_EXPORT jboolean JVM_IsArrayClass(JNIEnv *env, mj_handle mirror)
{
    return mj_class_is_array(mj_class_of_handle(mirror));
}

MJ_EXPORT jboolean JVM_IsPrimitiveClass(JNIEnv *env, mj_handle mirror)
{
    return mj_class_of_handle(mirror)->shape == MJ_SHAPE_PRIMITIVE;
}

MJ_EXPORT jboolean JVM_IsHiddenClass(JNIEnv *env, mj_handle mirror)
{
    const mj_class *cls = mj_class_of_handle(mirror);
    return cls->file && cls->is_hidden;
}

MJ_EXPORT jboolean JVM_IsRecord(JNIEnv *env, mj_handle mirror)
{
    return mj_class_is_record(mj_class_of_handle(mirror));
}

MJ_EXPORT jint JVM_GetClassAccessFlags(JNIEnv *env, mj_handle mirror)
{
    return mj_class_of_handle(mirror)->access & MJ_CLASS_MODIFIERS;
}

MJ_EXPORT mj_handle JVM_InitClassName(JNIEnv *env, mj_handle mirror)
{
    mj_thread *t = mj_thread_of_env(env);
    const char *text = mj_class_binary_name(mj_class_of_handle(mirror));
    const mj_object *name = mj_string_intern_utf8(t, text, strlen(text));
    if (name) MJ_SET(mj_handle_get(mirror), Class_name, name);
    return mj_local_ref(t, name);
}

MJ_EXPORT mj_handle JVM_GetClassInterfaces(JNIEnv *env, mj_handle mirror)
{
    mj_thread *t = mj_thread_of_env(env);
    const mj_class *cls = mj_class_of_handle(mirror);
    mj_object *interfaces = mj_known_array_new(t, MJ_KNOWN_Class, (int32_t)cls->interface_count);
    for (int32_t i = 0; interfaces && i < interfaces->length; i++)
        mj_array_store(interfaces, i, mj_mirror(cls->interfaces[i]));
    return mj_local_ref(t, interfaces);
}

MJ_EXPORT mj_handle JVM_GetClassSigners(JNIEnv *env, mj_handle mirror)
{
    mj_thread *t = mj_thread_of_env(env);
    mj_handle signers = mj_local_ref(t, MJ_GET(mj_handle_get(mirror), Class_signers));
    return signers ? mj_local_ref(t, mj_object_copy(t, signers)) : NULL;
}

MJ_EXPORT void JVM_SetClassSigners(JNIEnv *env, mj_handle mirror, mj_handle signers)
{
    if (mj_class_of_handle(mirror)->file)
        MJ_SET(mj_handle_get(mirror), Class_signers, mj_handle_get(signers));
}

MJ_EXPORT mj_handle JVM_GetProtectionDomain(JNIEnv *env, mj_handle mirror)
{
    return mj_local_ref(mj_thread_of_env(env), MJ_GET(mj_handle_get(mirror), Class_protection_domain));
}

/* ---- Attributes ---- */

MJ_EXPORT mj_handle JVM_GetClassSignature(JNIEnv *env, mj_handle mirror)
{
    const mj_class *cls = mj_class_of_handle(mirror);
    return cls->file ? mj_reflect_signature(mj_thread_of_env(env), cls, cls->file->attributes) : NULL;
}

static mj_handle attribute_bytes(JNIEnv *env, mj_handle mirror, const char *name)
{
    const mj_class *cls = mj_class_of_handle(mirror);
    return cls->file ? mj_reflect_attribute(mj_thread_of_env(env), cls, cls->file->attributes, name) : NULL;
}

MJ_EXPORT mj_handle JVM_GetClassAnnotations(JNIEnv *env, mj_handle mirror)
{
    return attribute_bytes(env, mirror, "RuntimeVisibleAnnotations");
}

MJ_EXPORT mj_handle JVM_GetClassTypeAnnotations(JNIEnv *env, mj_handle mirror)
{
    return attribute_bytes(env, mirror, "RuntimeVisibleTypeAnnotations");
}

/* ---- Nests and sealed classes ---- */

/* A Class[] of the classes in `list`, an attribute of `cls`, leaving out those that do not resolve. With
 * `as_nest`, `cls` comes first and those that name another host are left out too. */
static mj_handle listed_classes(mj_thread *t, mj_class *cls, mj_bytes list, bool as_nest)
{
    mj_handle classes =
        mj_local_ref(t, mj_known_array_new(t, MJ_KNOWN_Class, mj_attribute_count(list) + as_nest));
    if (!classes) return NULL;
    int32_t count = 0;
    if (as_nest) mj_array_store(mj_handle_get(classes), count++, mj_mirror(cls));
    for (int i = 0; i < mj_attribute_count(list); i++) {
        mj_class *listed = mj_resolve_class(t, cls, mj_read_u16(list.data + 2 + 2 * i));
        if (listed && listed->file && (!as_nest || mj_class_nest_host(t, listed) == cls))
            mj_array_store(mj_handle_get(classes), count++, mj_mirror(listed));
        if (mj_exception_is(t, MJ_KNOWN_VirtualMachineError)) return NULL;
        mj_exception_take(t);
    }
    return mj_array_trim(t, classes, count);
}

static mj_class *nest_host(mj_thread *t, mj_handle mirror)
{
    mj_class *cls = mj_class_of_handle(mirror);
    return cls->file ? mj_class_nest_host(t, cls) : cls;
}

MJ_EXPORT mj_handle JVM_GetNestHost(JNIEnv *env, mj_handle mirror)
{
    mj_thread *t = mj_thread_of_env(env);
    return mj_reflect_class(t, nest_host(t, mirror));
}

MJ_EXPORT mj_handle JVM_GetNestMembers(JNIEnv *env, mj_handle mirror)
{
    mj_thread *t = mj_thread_of_env(env);
    mj_class *host = nest_host(t, mirror);
    if (!host) return NULL;
    /* A hidden class's own account of its nest is ignored. */
    return listed_classes(t, host, host->is_hidden ? (mj_bytes){0} : mj_class_attribute(host, "NestMembers"),
                          true);
}

MJ_EXPORT jboolean JVM_AreNestMates(JNIEnv *env, mj_handle first, mj_handle second)
{
    mj_thread *t = mj_thread_of_env(env);
    const mj_class *host = nest_host(t, first);
    return host && host == nest_host(t, second);
}

MJ_EXPORT mj_handle JVM_GetPermittedSubclasses(JNIEnv *env, mj_handle mirror)
{
    mj_class *cls = mj_class_of_handle(mirror);
    mj_bytes permitted = mj_class_attribute(cls, "PermittedSubclasses");
    return permitted.data ? listed_classes(mj_thread_of_env(env), cls, permitted, false) : NULL;
}
