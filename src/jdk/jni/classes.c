/* JNI's functions on classes and their members. */
#include "classes/classes.h"

#include "classes/resolve.h"
#include "classfile/descriptor.h"
#include "jdk/jni/functions.h"
#include "jdk/reflect/members.h"

static jclass local_class(mj_thread *t, const mj_class *cls)
{
    return cls ? mj_jni_local(t, mj_mirror(cls)) : NULL;
}

jclass mj_jni_DefineClass(JNIEnv *env, const char *name, jobject loader, const jbyte *bytes, jsize size)
{
    MJ_ENTER_VM(env);
    mj_definition definition = {
        .loader = mj_loader_of(t->vm, mj_jni_object(loader)),
        .name = name,
        .bytes = {(const uint8_t *)bytes, (size_t)MJ_MAX(size, 0)},
    };
    return local_class(t, mj_class_define(t, &definition));
}

/* The native method's loader or, in JNI_OnLoad and JNI_OnUnload, that of the class that asked for the
 * library. */
static mj_loader *calling_loader(mj_thread *t)
{
    const mj_class *caller = mj_frame_java(t->frame)->method->holder;
    if (caller != MJ_CLASS(t->vm, NativeLibraries)) return caller->loader;
    mj_slot from;
    if (!mj_call_known(t, MJ_METHOD_NativeLibraries_getFromClass, &from)) return NULL;
    return from.ref ? mj_mirrored(mj_object_at(t->vm, from.ref))->loader : t->vm->boot_loader;
}

jclass mj_jni_FindClass(JNIEnv *env, const char *name)
{
    MJ_ENTER_VM(env);
    if (!name) {
        mj_throw(t, "java/lang/NoClassDefFoundError", "No class name given");
        return NULL;
    }
    size_t length = strlen(name);
    bool is_descriptor = name[0] == 'L' && name[length - 1] == ';';
    mj_loader *loader = calling_loader(t);
    mj_class *cls =
        loader ? mj_class_load(t, loader, name + is_descriptor, length - 2 * is_descriptor) : NULL;
    jclass found = local_class(t, cls);
    return cls && mj_class_initialise(t, cls) ? found : NULL;
}

jclass mj_jni_GetSuperclass(JNIEnv *env, jclass mirror)
{
    const mj_class *cls = mj_jni_class(mirror);
    return mj_class_is_interface(cls) ? NULL : local_class(mj_thread_of_env(env), cls->super);
}

jboolean mj_jni_IsAssignableFrom(JNIEnv *env, jclass from, jclass to)
{
    const mj_class *cls = mj_jni_class(from), *type = mj_jni_class(to);
    if (cls->shape == MJ_SHAPE_PRIMITIVE || type->shape == MJ_SHAPE_PRIMITIVE) return cls == type;
    return mj_class_is_subtype(cls, type);
}

jobject mj_jni_GetModule(JNIEnv *env, jclass reference)
{
    MJ_ENTER_VM(env);
    const mj_object *mirror = mj_jni_object(reference);
    if (mj_is_instance(mirror, MJ_CLASS(t->vm, Class))) return mj_jni_local(t, MJ_GET(mirror, Class_module));
    if (mirror)
        mj_throw(t, "java/lang/IllegalArgumentException", "Invalid class");
    else
        mj_throw(t, "java/lang/NullPointerException", "class is null");
    return NULL;
}

/* ---- Members ---- */

static const mj_symbol *find_symbol(const mj_thread *t, const char *text)
{
    return mj_symbol_find(&t->vm->symbols, text, strlen(text));
}

/* JNI has one error for a member that is absent or of the wrong kind, where resolution has several. */
static bool is_merely_missing(const mj_thread *t)
{
    return !t->exception || mj_exception_is(t, MJ_KNOWN_LinkageError);
}

static jmethodID find_method(JNIEnv *env, jclass mirror, const char *name, const char *descriptor,
                             bool is_static)
{
    MJ_ENTER_VM(env);
    mj_class *cls = mj_jni_class(mirror);
    if (!name) name = "<init>";
    if (!mj_class_initialise(t, cls)) return NULL;
    const mj_symbol *name_symbol = find_symbol(t, name), *descriptor_symbol = find_symbol(t, descriptor);
    if (!name_symbol || !descriptor_symbol || cls->shape == MJ_SHAPE_PRIMITIVE) {
        mj_throw(t, "java/lang/NoSuchMethodError", "%s", name);
        return NULL;
    }
    mj_method *method = mj_class_method_named(cls, name, descriptor);
    if (!method && name[0] != '<') {
        mj_reference_kind virtual = mj_class_is_interface(cls) ? MJ_REF_INVOKE_INTERFACE
                                                               : MJ_REF_INVOKE_VIRTUAL;
        mj_use use = {.kind = is_static ? MJ_REF_INVOKE_STATIC : virtual};
        method = mj_resolve_method_in(t, &use, cls, name_symbol, descriptor_symbol);
    }
    if (method && mj_method_is_static(method) == is_static) return (jmethodID)method;
    if (is_merely_missing(t))
        mj_throw(t, "java/lang/NoSuchMethodError", mj_class_is_array(cls) ? "%s%s.%s%s" : "%sL%s;.%s%s",
                 is_static ? "static " : "", cls->name->text, name, descriptor);
    return NULL;
}

jmethodID mj_jni_GetMethodID(JNIEnv *env, jclass mirror, const char *name, const char *descriptor)
{
    return find_method(env, mirror, name, descriptor, false);
}

jmethodID mj_jni_GetStaticMethodID(JNIEnv *env, jclass mirror, const char *name, const char *descriptor)
{
    return find_method(env, mirror, name, descriptor, true);
}

static jfieldID find_field(JNIEnv *env, jclass mirror, const char *name, const char *descriptor,
                           bool is_static)
{
    MJ_ENTER_VM(env);
    mj_class *cls = mj_jni_class(mirror);
    if (!mj_class_initialise(t, cls)) return NULL;
    const mj_symbol *name_symbol = find_symbol(t, name), *descriptor_symbol = find_symbol(t, descriptor);
    mj_use use = {.kind = is_static ? MJ_REF_GET_STATIC : MJ_REF_GET_FIELD};
    mj_field *field = name_symbol && descriptor_symbol && cls->file
                          ? mj_resolve_field_in(t, &use, cls, name_symbol, descriptor_symbol)
                          : NULL;
    if (field || !is_merely_missing(t)) return (jfieldID)field;
    if (is_static)
        mj_throw(t, "java/lang/NoSuchFieldError", "%s", name);
    else
        mj_throw(t, "java/lang/NoSuchFieldError", "%s.%s %s", mj_class_binary_name(cls), name, descriptor);
    return NULL;
}

jfieldID mj_jni_GetFieldID(JNIEnv *env, jclass mirror, const char *name, const char *descriptor)
{
    return find_field(env, mirror, name, descriptor, false);
}

jfieldID mj_jni_GetStaticFieldID(JNIEnv *env, jclass mirror, const char *name, const char *descriptor)
{
    return find_field(env, mirror, name, descriptor, true);
}

jmethodID mj_jni_FromReflectedMethod(JNIEnv *env, jobject reflected)
{
    MJ_ENTER_VM(env);
    mj_method *method = mj_reflected_method(mj_jni_object(reflected));
    return mj_class_initialise(t, method->holder) ? (jmethodID)method : NULL;
}

jfieldID mj_jni_FromReflectedField(JNIEnv *env, jobject reflected)
{
    MJ_ENTER_VM(env);
    mj_field *field = mj_reflected_field(mj_jni_object(reflected));
    return mj_class_initialise(t, field->holder) ? (jfieldID)field : NULL;
}

jobject mj_jni_ToReflectedMethod(JNIEnv *env, jclass mirror, jmethodID method, jboolean is_static)
{
    MJ_ENTER_VM(env);
    return mj_jni_local(t, mj_reflect_method(t, (mj_method *)method));
}

jobject mj_jni_ToReflectedField(JNIEnv *env, jclass mirror, jfieldID field, jboolean is_static)
{
    MJ_ENTER_VM(env);
    return mj_jni_local(t, mj_reflect_field(t, (mj_field *)field));
}

/* ---- Registering natives ---- */

static bool register_native(mj_thread *t, const mj_class *cls, const JNINativeMethod *row)
{
    mj_method *method = mj_class_method_named(cls, row->name, row->signature);
    for (const mj_class *each = cls->super; each && !method; each = each->super)
        method = mj_class_method_named(each, row->name, row->signature);
    if (method && method->access & MJ_ACC_NATIVE) {
        mj_jni_set_function(method, row->fnPtr);
        return true;
    }
    mj_text message = {.pool = &t->vm->pool};
    /* A descriptor that no class uses may be malformed, so it is shown as it was given. */
    if (find_symbol(t, row->name) && row->signature[0] == '(' && find_symbol(t, row->signature) &&
        strchr(row->signature, ')')) {
        mj_text_add(&message, "Method '");
        mj_text_add_method(&message, cls->name->text, row->name, row->signature);
        mj_text_add(&message, method ? "' is not declared as native" : "' name or signature does not match");
    } else {
        mj_text_format(&message, "Method %s.%s%s not found", mj_class_binary_name(cls), row->name,
                       row->signature);
    }
    return mj_throw_text(t, "java/lang/NoSuchMethodError", &message);
}

jint mj_jni_RegisterNatives(JNIEnv *env, jclass mirror, const JNINativeMethod *rows, jint count)
{
    MJ_ENTER_VM(env);
    for (jint i = 0; i < count; i++)
        if (!register_native(t, mj_jni_class(mirror), &rows[i])) return JNI_ERR;
    return JNI_OK;
}

jint mj_jni_UnregisterNatives(JNIEnv *env, jclass mirror)
{
    const mj_class *cls = mj_jni_class(mirror);
    for (uint32_t i = 0; i < cls->method_count; i++)
        if (cls->methods[i].jni) mj_jni_set_function(&cls->methods[i], NULL);
    return JNI_OK;
}
