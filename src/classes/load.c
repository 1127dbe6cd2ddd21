/* From a name to a class (JVMS 5.3.1 to 5.3.3). */
#include "classes/details.h"
#include "classes/strings.h"
#include "classfile/descriptor.h"

enum { LONGEST_NAME = 65535 };

bool mj_classes_have_stack(mj_thread *t)
{
    return (char *)__builtin_frame_address(0) > t->native_stack_limit || mj_stack_overflow(t);
}

static mj_class *recorded(const mj_loader *loader, const mj_symbol *name)
{
    return name ? mj_table_get(&loader->details->dictionary, MJ_KEY(name)) : NULL;
}

/* ---- The boot loader ---- */

static mj_class *load_from_boot_path(mj_thread *t, const mj_symbol *name)
{
    mj_vm *vm = t->vm;
    mj_arena scratch = {.pool = &vm->pool};
    mj_definition definition = {.loader = vm->boot_loader, .name = name->text};
    definition.bytes =
        mj_classpath_find_class(vm->classes->boot_path, &scratch, name->text, &definition.source);
    mj_class *cls = definition.bytes.data ? mj_class_define(t, &definition) : NULL;
    if (cls) mj_package_set_location(cls->package, definition.source);
    mj_arena_free(&scratch);
    return cls;
}

static mj_class *load_by_boot(mj_thread *t, const mj_symbol *name)
{
    mj_classes *classes = t->vm->classes;
    const mj_package *package = mj_package_find(t->vm->boot_loader, name);
    const mj_module *module = package                     ? package->module
                              : classes->java_base.object ? NULL
                                                          : &classes->java_base;
    if (module && module->name) {
        mj_bytes bytes = mj_image_find_class(classes->image, module->name, name->text);
        if (bytes.data) return mj_class_define_trusted(t, name, bytes);
        if (package) return NULL;
    }
    return load_from_boot_path(t, name);
}

/* ---- Other loaders ---- */

static mj_class *call_load_class(mj_thread *t, mj_loader *loader, const mj_symbol *name)
{
    MJ_SCOPE(t);
    mj_text dotted = {.pool = &t->vm->pool};
    mj_text_add_dotted(&dotted, name->text, name->length);
    mj_handle argument = mj_local_ref(t, mj_string_new(t, mj_text_string(&dotted)));
    mj_text_free(&dotted);
    mj_slot result;
    if (!argument || !mj_call_known(t, MJ_METHOD_ClassLoader_loadClass, &result, loader->object, argument))
        return NULL;
    if (!result.ref) return NULL;

    mj_class *cls = mj_mirrored(mj_object_at(t->vm, result.ref));
    if (cls->name != name || !cls->file || cls->is_hidden) return NULL;
    mj_class *earlier = recorded(loader, name);
    if (earlier) return earlier;
    if (!mj_constraint_check_class(t, loader, cls)) return NULL;
    mj_loader_record(loader, cls);
    return cls;
}

static mj_class *load_by_user(mj_thread *t, mj_loader *loader, const mj_symbol *name)
{
    if (!mj_loader_lock(t, loader)) return NULL;
    mj_class *cls = recorded(loader, name);
    if (!cls) cls = call_load_class(t, loader, name);
    mj_loader_unlock(t, loader);
    return cls;
}

static mj_class *load_plain(mj_thread *t, mj_loader *loader, const char *text, size_t length)
{
    mj_vm *vm = t->vm;
    /* Reflection's accessors see exactly what the class that they serve does. */
    if (loader->details->is_reflective) {
        mj_object *object = mj_handle_get(loader->object);
        loader = mj_loader_of(vm, MJ_GET(object, ClassLoader_parent));
    }
    const mj_symbol *name = mj_symbol_intern(&vm->symbols, text, length);
    mj_class *cls = recorded(loader, name);
    if (!cls && mj_classes_have_stack(t))
        cls = loader == vm->boot_loader ? load_by_boot(t, name) : load_by_user(t, loader, name);
    mj_symbol_release(&vm->symbols, name);
    return cls;
}

/* ---- Arrays ---- */

typedef struct {
    size_t dimensions;
    mj_class *primitive; /* the element, or else its name: */
    const char *element;
    size_t length;
} array_name;

static bool parse_array_name(const mj_vm *vm, const char *name, size_t length, array_name *parsed)
{
    size_t dimensions = 0;
    while (dimensions < length && name[dimensions] == '[') dimensions++;
    *parsed = (array_name){.dimensions = dimensions};
    const char *type = name + dimensions;
    size_t left = length - dimensions;
    if (dimensions > MJ_MOST_DIMENSIONS) return false;
    if (left == 1 && *type >= 'A' && *type <= 'Z' && *type != 'V') {
        parsed->primitive = vm->known.primitives[(int)*type];
        return parsed->primitive != NULL;
    }
    if (left < 3 || type[0] != 'L' || type[1] == '[' || type[left - 1] != ';') return false;
    parsed->element = type + 1;
    parsed->length = left - 2;
    return true;
}

static mj_class *load_array(mj_thread *t, mj_loader *loader, const char *name, size_t length)
{
    array_name parsed;
    if (!parse_array_name(t->vm, name, length, &parsed)) return NULL;
    mj_class *cls =
        parsed.primitive ? parsed.primitive : load_plain(t, loader, parsed.element, parsed.length);
    for (size_t i = 0; cls && i < parsed.dimensions; i++) cls = mj_class_array_of(t, cls);
    return cls;
}

/* ---- The ways in ---- */

mj_class *mj_class_find_loaded(const mj_loader *loader, const mj_symbol *name)
{
    if (!name || name->text[0] != '[') return recorded(loader, name);
    const mj_vm *vm = mj_vm_of(loader);
    array_name parsed;
    if (!parse_array_name(vm, name->text, name->length, &parsed)) return NULL;
    mj_class *cls = parsed.primitive;
    if (!cls) cls = recorded(loader, mj_symbol_find(&vm->symbols, parsed.element, parsed.length));
    for (size_t i = 0; cls && i < parsed.dimensions; i++) cls = cls->array;
    return cls;
}

mj_class *mj_class_try_load(mj_thread *t, mj_loader *loader, const char *name, size_t length)
{
    MJ_LINKING(t);
    if (!length || length > LONGEST_NAME) return NULL;
    return *name == '[' ? load_array(t, loader, name, length) : load_plain(t, loader, name, length);
}

mj_class *mj_class_load(mj_thread *t, mj_loader *loader, const char *name, size_t length)
{
    mj_class *cls = mj_class_try_load(t, loader, name, length);
    if (!cls && (!t->exception || mj_exception_is(t, MJ_KNOWN_ClassNotFoundException)))
        mj_throw_wrapped(t, MJ_NO_CLASS, "%.*s", (int)MJ_MIN(length, (size_t)LONGEST_NAME), name);
    return cls;
}

mj_class *mj_class_load_symbol(mj_thread *t, mj_loader *loader, const mj_symbol *name)
{
    mj_class *cls = recorded(loader, name);
    return cls ? cls : mj_class_load(t, loader, name->text, name->length);
}

mj_class *mj_boot_class(mj_thread *t, const char *name)
{
    return mj_class_load(t, t->vm->boot_loader, name, strlen(name));
}

mj_class *mj_class_of_type(mj_thread *t, mj_loader *loader, const char *type)
{
    size_t length = (size_t)(mj_type_end(type) - type);
    if (*type == 'L') return mj_class_load(t, loader, type + 1, length - 2);
    return *type == '[' ? mj_class_load(t, loader, type, length) : t->vm->known.primitives[(int)*type];
}
