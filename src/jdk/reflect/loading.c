/* Finding and defining classes, packages and modules for the class library. src/classes does the work. */
#include "classes/modules.h"
#include "classes/strings.h"
#include "classfile/descriptor.h"
#include "jdk/reflect/mirrors.h"

/* MethodHandleNatives.Constants' flags for defining a class. */
enum { NESTMATE_CLASS = 1, HIDDEN_CLASS = 2, STRONG_LOADER_LINK = 4 };

/* ---- Finding ---- */

MJ_EXPORT mj_handle JVM_FindPrimitiveClass(JNIEnv *env, const char *name)
{
    mj_thread *t = mj_thread_of_env(env);
    for (const char *letter = "ZBCSIJFDV"; *letter; letter++)
        if (strcmp(name, mj_type_keyword(*letter)) == 0)
            return mj_reflect_class(t, t->vm->known.primitives[(int)*letter]);
    mj_throw(t, "java/lang/ClassNotFoundException", "%s", name);
    return NULL;
}

static mj_handle try_load(mj_thread *t, mj_loader *loader, const char *name)
{
    size_t length = strlen(name);
    return length > UINT16_MAX ? NULL : mj_reflect_class(t, mj_class_try_load(t, loader, name, length));
}

MJ_EXPORT mj_handle JVM_FindClassFromBootLoader(JNIEnv *env, const char *name)
{
    mj_thread *t = mj_thread_of_env(env);
    return try_load(t, t->vm->boot_loader, name);
}

/* `caller` matters only to a security manager's check of package access. */
MJ_EXPORT mj_handle JVM_FindClassFromCaller(JNIEnv *env, const char *name, jboolean initialise,
                                            mj_handle loader, mj_handle caller)
{
    mj_thread *t = mj_thread_of_env(env);
    mj_handle mirror = try_load(t, mj_loader_of(t->vm, mj_handle_get(loader)), name);
    if (mirror) return !initialise || mj_class_initialise(t, mj_class_of_handle(mirror)) ? mirror : NULL;
    if (!t->exception) mj_throw(t, "java/lang/ClassNotFoundException", "%s", name);
    return NULL;
}

/* A String's name in internal form. The caller frees it. */
static mj_text internal_name(mj_thread *t, mj_handle string)
{
    mj_text name = {.pool = &t->vm->pool};
    mj_text_add_string(&name, mj_handle_get(string));
    mj_text_undot(&name);
    return name;
}

MJ_EXPORT mj_handle JVM_FindLoadedClass(JNIEnv *env, mj_handle loader, mj_handle string)
{
    mj_thread *t = mj_thread_of_env(env);
    if (!mj_handle_get(string)) return NULL;
    mj_text name = internal_name(t, string);
    const mj_symbol *symbol = mj_symbol_find(&t->vm->symbols, mj_text_string(&name), name.length);
    mj_text_free(&name);
    if (!symbol) return NULL;
    return mj_reflect_class(t, mj_class_find_loaded(mj_loader_of(t->vm, mj_handle_get(loader)), symbol));
}

/* ---- Defining ---- */

MJ_EXPORT mj_handle JVM_DefineClassWithSource(JNIEnv *env, const char *name, mj_handle loader,
                                              const uint8_t *bytes, jsize length, mj_handle protection_domain,
                                              const char *source)
{
    mj_thread *t = mj_thread_of_env(env);
    mj_definition definition = {
        .loader = mj_loader_of(t->vm, mj_handle_get(loader)),
        .name = name,
        .bytes = {bytes, (size_t)length},
        .source = source ? source : "__JVM_DefineClass__",
        .protection_domain = protection_domain,
    };
    return mj_reflect_class(t, mj_class_define(t, &definition));
}

/* Lookup has checked the flags, and that the class is in the lookup class's package. */
MJ_EXPORT mj_handle JVM_LookupDefineClass(JNIEnv *env, mj_handle lookup, const char *name,
                                          const uint8_t *bytes, jsize length, mj_handle protection_domain,
                                          jboolean initialise, jint flags, mj_handle class_data)
{
    mj_thread *t = mj_thread_of_env(env);
    mj_definition definition = {
        .loader = mj_class_of_handle(lookup)->loader,
        .name = name,
        .bytes = {bytes, (size_t)length},
        .source = "__JVM_LookupDefineClass__",
        .protection_domain = protection_domain,
        .class_data = class_data,
        .is_hidden = flags & HIDDEN_CLASS,
        .is_strong = flags & STRONG_LOADER_LINK,
    };
    if (flags & NESTMATE_CLASS) {
        definition.nest_host = mj_class_nest_host(t, mj_class_of_handle(lookup));
        if (!definition.nest_host) return NULL;
        definition.source = mj_class_binary_name(definition.nest_host);
    }
    mj_class *cls = mj_class_define(t, &definition);
    mj_handle mirror = mj_reflect_class(t, cls); /* nothing else keeps a weak hidden class alive */
    return cls && (initialise ? mj_class_initialise(t, cls) : mj_class_link(t, cls)) ? mirror : NULL;
}

/* ---- Packages and modules ---- */

MJ_EXPORT mj_handle JVM_GetSystemPackage(JNIEnv *env, mj_handle string)
{
    mj_thread *t = mj_thread_of_env(env);
    mj_text name = internal_name(t, string);
    const char *location = mj_boot_package_location(t->vm, mj_text_string(&name));
    mj_text_free(&name);
    return location ? mj_local_ref(t, mj_string_new(t, location)) : NULL;
}

MJ_EXPORT mj_handle JVM_GetSystemPackages(JNIEnv *env)
{
    mj_thread *t = mj_thread_of_env(env);
    return mj_local_ref(t, mj_boot_package_names(t));
}

MJ_EXPORT void JVM_DefineModule(JNIEnv *env, mj_handle module, jboolean is_open, mj_handle version,
                                mj_handle location, mj_handle packages)
{
    mj_module_define(mj_thread_of_env(env), module, is_open, version, location, packages);
}

MJ_EXPORT void JVM_SetBootLoaderUnnamedModule(JNIEnv *env, mj_handle module)
{
    mj_module_set_boot_unnamed(mj_thread_of_env(env), module);
}

MJ_EXPORT void JVM_AddReadsModule(JNIEnv *env, mj_handle from, mj_handle to)
{
    mj_module_add_reads(mj_thread_of_env(env), from, to);
}

MJ_EXPORT void JVM_AddModuleExports(JNIEnv *env, mj_handle from, mj_handle package, mj_handle to)
{
    mj_module_add_export(mj_thread_of_env(env), from, package, MJ_EXPORT_TO_ONE, to);
}

MJ_EXPORT void JVM_AddModuleExportsToAllUnnamed(JNIEnv *env, mj_handle from, mj_handle package)
{
    mj_module_add_export(mj_thread_of_env(env), from, package, MJ_EXPORT_TO_UNNAMED, NULL);
}

MJ_EXPORT void JVM_AddModuleExportsToAll(JNIEnv *env, mj_handle from, mj_handle package)
{
    mj_module_add_export(mj_thread_of_env(env), from, package, MJ_EXPORT_TO_ALL, NULL);
}
