#include "core/class.h"

#include "core/vm.h"

static bool search(const mj_class *cls, const mj_class *type)
{
    if (type->shape == MJ_SHAPE_REF_ARRAY)
        return cls->shape == MJ_SHAPE_REF_ARRAY && mj_class_is_subtype(cls->component, type->component);
    if (mj_class_is_interface(type)) {
        for (uint32_t i = 0; i < cls->all_interface_count; i++)
            if (cls->all_interfaces[i] == type) return true;
        return false;
    }
    while (cls && cls != type) cls = cls->super;
    return cls != NULL;
}

bool mj_class_search_supertypes(const mj_class *cls, const mj_class *type)
{
    if (!search(cls, type)) return false;
    ((mj_class *)cls)->last_supertype = type;
    return true;
}

mj_method *mj_class_method_named(const mj_class *cls, const char *name, const char *descriptor)
{
    const mj_symbol *wanted = mj_symbol_find(&mj_vm_of(cls)->symbols, name, strlen(name));
    for (uint32_t i = 0; i < cls->method_count; i++)
        if (cls->methods[i].name == wanted && mj_symbol_is(cls->methods[i].descriptor, descriptor))
            return &cls->methods[i];
    return NULL;
}

mj_field *mj_class_field_named(const mj_class *cls, const char *name)
{
    const mj_symbol *wanted = mj_symbol_find(&mj_vm_of(cls)->symbols, name, strlen(name));
    for (uint32_t i = 0; i < cls->field_count; i++)
        if (cls->fields[i].name == wanted) return &cls->fields[i];
    return NULL;
}

bool mj_loader_is_jdk(const mj_loader *loader)
{
    const mj_vm *vm = mj_vm_of(loader);
    return loader == vm->boot_loader || loader == vm->platform_loader;
}

bool mj_class_is_jdk(const mj_class *cls)
{
    return mj_loader_is_jdk(cls->loader);
}

const mj_symbol *mj_class_source_file(const mj_class *cls)
{
    return cls->file ? mj_attribute_symbol(cls->file, cls->file->attributes, "SourceFile") : NULL;
}

const mj_code *mj_method_code(mj_method *method)
{
    if (!method->code && !(method->access & (MJ_ACC_NATIVE | MJ_ACC_ABSTRACT))) {
        mj_error error;
        method->code = mj_code_read(method->holder->file, method->info, &error);
        if (!method->code) mj_vm_fail(mj_vm_of(method), "%s", error.message);
    }
    return method->code;
}

static bool has_jdk_annotation(const mj_method *method, const char *type)
{
    return mj_class_is_jdk(method->holder) && method->info &&
           mj_has_annotation(method->holder->file, method->info->attributes, type);
}

bool mj_method_is_hidden(const mj_method *method)
{
    return method->holder->is_hidden || method->linker ||
           has_jdk_annotation(method, "Ljdk/internal/vm/annotation/Hidden;");
}

bool mj_method_is_caller_sensitive(const mj_method *method)
{
    return has_jdk_annotation(method, "Ljdk/internal/reflect/CallerSensitive;");
}
