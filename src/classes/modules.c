#include "classes/modules.h"

#include "classes/details.h"
#include "classes/strings.h"
#include "heap/heap.h"

#define BAD_ARGUMENT "java/lang/IllegalArgumentException"
#define BAD_STATE "java/lang/IllegalStateException"
#define NULL_POINTER "java/lang/NullPointerException"

/* ---- Sets of modules ----
 * A set does not keep its modules alive. Each knows the sets that it is in, and leaves them when it goes. */

static void set_add(mj_table *set, mj_module *module)
{
    mj_pool *pool = &mj_vm_of(module)->pool;
    mj_table_put(pool, set, MJ_KEY(module), module);
    mj_table_put(pool, &module->mentions, MJ_KEY(set), set);
}

static void set_free(mj_pool *pool, mj_table *set)
{
    MJ_TABLE_EACH (entry, set) mj_table_remove(&((mj_module *)entry->value)->mentions, MJ_KEY(set));
    mj_table_free(pool, set);
}

void mj_modules_free(mj_loader *loader)
{
    mj_vm *vm = mj_vm_of(loader);
    MJ_TABLE_EACH (entry, &loader->details->packages) {
        mj_package *package = entry->value;
        set_free(&vm->pool, &package->exports);
        mj_symbol_release(&vm->symbols, package->name);
    }
    mj_table_free(&vm->pool, &loader->details->packages);
    for (mj_module *module = &loader->details->unnamed; module; module = module->next) {
        set_free(&vm->pool, &module->reads);
        MJ_TABLE_EACH (entry, &module->mentions) mj_table_remove(entry->value, MJ_KEY(module));
        mj_table_free(&vm->pool, &module->mentions);
    }
}

/* ---- Packages ---- */

static size_t package_length(const mj_symbol *class_name)
{
    const char *slash = memrchr(class_name->text, '/', class_name->length);
    return slash ? (size_t)(slash - class_name->text) : 0;
}

static mj_package *package_named(const mj_loader *loader, const char *text, size_t length)
{
    const mj_symbol *name = mj_symbol_find(&mj_vm_of(loader)->symbols, text, length);
    return name ? mj_table_get(&loader->details->packages, MJ_KEY(name)) : NULL;
}

static mj_package *add_package(mj_module *module, const char *text, size_t length)
{
    mj_vm *vm = mj_vm_of(module);
    mj_package *package = MJ_ARENA_NEW(&module->loader->arena, mj_package);
    package->name = mj_symbol_intern(&vm->symbols, text, length);
    package->module = module;
    mj_table_put(&vm->pool, &module->loader->details->packages, MJ_KEY(package->name), package);
    return package;
}

mj_package *mj_package_find(const mj_loader *loader, const mj_symbol *class_name)
{
    return package_named(loader, class_name->text, package_length(class_name));
}

mj_package *mj_package_add(mj_module *module, const mj_symbol *class_name)
{
    return add_package(module, class_name->text, package_length(class_name));
}

void mj_package_set_location(mj_package *package, const char *location)
{
    if (package->location || !location || !package->name->length) return;
    mj_vm *vm = mj_vm_of(package);
    package->location = location;
    MJ_VEC_PUSH(&vm->pool, &vm->classes->boot_packages, package);
}

const char *mj_boot_package_location(mj_vm *vm, const char *package)
{
    const mj_package *found = package_named(vm->boot_loader, package, strlen(package));
    return found ? found->location : NULL;
}

mj_object *mj_boot_package_names(mj_thread *t)
{
    MJ_SCOPE(t);
    const mj_classes *classes = t->vm->classes;
    int32_t count = (int32_t)classes->boot_packages.count;
    mj_class *array_class = mj_class_array_of(t, MJ_CLASS(t->vm, String));
    mj_handle names = array_class ? mj_local_ref(t, mj_array_new(t, array_class, count)) : NULL;
    for (int32_t i = 0; names && i < count; i++) {
        const mj_object *name = mj_string_new(t, classes->boot_packages.items[i]->name->text);
        if (!name) return NULL;
        mj_array_store(mj_handle_get(names), i, name);
    }
    return mj_handle_get(names);
}

/* ---- Questions ---- */

mj_object *mj_module_object(const mj_module *module)
{
    if (module->object || module->name) return mj_handle_get(module->object);
    const mj_object *loader = mj_handle_get(module->loader->object);
    return loader ? MJ_GET(loader, ClassLoader_unnamedModule) : NULL;
}

bool mj_module_reads(const mj_module *from, const mj_module *to)
{
    return !from->name || to == &mj_vm_of(to)->classes->java_base || (!to->name && from->reads_unnamed) ||
           mj_table_get(&from->reads, MJ_KEY(to));
}

bool mj_package_is_exported(const mj_package *package, const mj_module *to)
{
    return package->module->is_open || package->is_exported_to_all ||
           (!to->name && package->is_exported_to_unnamed) || mj_table_get(&package->exports, MJ_KEY(to));
}

const char *mj_class_module_name(const mj_class *cls)
{
    return cls->package->module->name;
}

const char *mj_class_module_version(const mj_class *cls)
{
    return cls->package->module->version;
}

bool mj_class_same_package(const mj_class *first, const mj_class *second)
{
    return first->package == second->package;
}

/* ---- Defining ---- */

/* Makes `text` the internal form of a package's dotted name. */
static void set_internal_name(mj_text *text, const mj_object *string)
{
    text->length = 0;
    mj_text_add_string(text, string);
    mj_text_undot(text);
}

typedef struct {
    mj_loader *loader;
    const char *name;
    const mj_object *packages; /* good until something is thrown */
    int32_t package_count;
    mj_text package;
} proposal;

static bool check_package(mj_thread *t, proposal *p, const mj_object *string)
{
    mj_vm *vm = t->vm;
    if (!mj_is_instance(string, MJ_CLASS(vm, String))) return mj_throw(t, BAD_ARGUMENT, "Bad package name");
    set_internal_name(&p->package, string);
    const char *name = mj_text_string(&p->package);
    if (!mj_loader_is_jdk(p->loader) && (strcmp(name, "java") == 0 || mj_starts_with(name, "java/"))) {
        const mj_class *loader_class = mj_class_of(mj_handle_get(p->loader->object));
        mj_text message = {.pool = &vm->pool};
        mj_text_format(&message, "Class loader (instance of): %s tried to define prohibited package name: ",
                       mj_class_binary_name(loader_class));
        mj_text_add_string(&message, string);
        return mj_throw_text(t, BAD_ARGUMENT, &message);
    }

    const mj_package *existing = package_named(p->loader, name, p->package.length);
    const char *holder = existing ? existing->module->name : NULL;
    if (!existing || (holder && strcmp(holder, p->name) == 0)) return true;
    if (holder)
        return mj_throw(
            t, BAD_STATE,
            "Package %s for module %s is already in another module, %s, defined to the class loader", name,
            p->name, holder);
    return mj_throw(t, BAD_STATE,
                    "Package %s for module %s is already in the unnamed module defined to the class loader",
                    name, p->name);
}

static bool is_java_base(const proposal *p)
{
    return strcmp(p->name, "java.base") == 0;
}

static bool check_proposal(mj_thread *t, proposal *p)
{
    if (is_java_base(p) && p->loader != t->vm->boot_loader)
        return mj_throw(t, BAD_ARGUMENT, "Class loader must be the boot class loader");
    if (p->loader->details->is_reflective)
        return mj_throw(t, BAD_ARGUMENT, "Class loader is an invalid delegating class loader");
    for (const mj_module *other = p->loader->details->unnamed.next; other; other = other->next)
        if (other->object && strcmp(other->name, p->name) == 0)
            return mj_throw(t, is_java_base(p) ? "java/lang/InternalError" : BAD_STATE,
                            "Module %s is already defined", p->name);
    for (int32_t i = 0; i < p->package_count; i++)
        if (!check_package(t, p, mj_array_load(p->packages, i))) return false;
    return true;
}

static mj_module *accept_proposal(mj_vm *vm, proposal *p)
{
    mj_module *module = &vm->classes->java_base;
    if (!is_java_base(p)) {
        mj_module *first = &p->loader->details->unnamed;
        module = MJ_ARENA_NEW(&p->loader->arena, mj_module);
        module->name = mj_arena_copy(&p->loader->arena, p->name, strlen(p->name) + 1);
        module->loader = p->loader;
        module->next = first->next;
        first->next = module;
    }
    for (int32_t i = 0; i < p->package_count; i++) {
        set_internal_name(&p->package, mj_array_load(p->packages, i));
        const char *name = mj_text_string(&p->package);
        if (!package_named(p->loader, name, p->package.length)) add_package(module, name, p->package.length);
    }
    return module;
}

/* Only the boot loader has classes before their module has an object. */
static void attach(mj_vm *vm, mj_module *module, mj_object *object)
{
    module->object = mj_roots_add(&module->loader->roots, object);
    MJ_VALUE(mj_module *, object, Module_vmmodule) = module;
    if (module != &vm->classes->java_base && module->name) return;
    MJ_VEC_EACH (owner, &vm->loaders)
        MJ_VEC_EACH (cls, &(*owner)->classes)
            if ((*cls)->package->module == module) MJ_SET(mj_mirror(*cls), Class_module, object);
}

bool mj_module_define(mj_thread *t, mj_handle module, bool is_open, mj_handle version, mj_handle location,
                      mj_handle packages)
{
    mj_vm *vm = t->vm;
    mj_object *object = mj_handle_get(module);
    if (!object) return mj_throw(t, NULL_POINTER, "Null module object");
    if (!MJ_GET(object, Module_name)) return mj_throw(t, BAD_ARGUMENT, "Module name cannot be null");

    mj_text name = {.pool = &vm->pool};
    mj_text_add_string(&name, MJ_GET(object, Module_name));
    proposal p = {.loader = mj_loader_of(vm, MJ_GET(object, Module_loader)),
                  .name = mj_text_string(&name),
                  .packages = mj_handle_get(packages),
                  .package = {.pool = &vm->pool}};
    p.package_count = p.packages ? p.packages->length : 0;
    bool is_valid = check_proposal(t, &p);
    if (is_valid) {
        mj_module *defined = accept_proposal(vm, &p);
        defined->is_open = is_open;
        defined->version = mj_keep_string(&p.loader->arena, mj_handle_get(version));
        defined->location = mj_keep_string(&p.loader->arena, mj_handle_get(location));
        attach(vm, defined, object);
    }
    mj_text_free(&p.package);
    mj_text_free(&name);
    return is_valid;
}

void mj_module_set_boot_unnamed(mj_thread *t, mj_handle module)
{
    attach(t->vm, &t->vm->boot_loader->details->unnamed, mj_handle_get(module));
}

/* NULL for a named module that the VM was never told of. */
static mj_module *module_of(mj_vm *vm, const mj_object *object)
{
    if (MJ_GET(object, Module_name)) return MJ_VALUE(mj_module *, object, Module_vmmodule);
    return &mj_loader_of(vm, MJ_GET(object, Module_loader))->details->unnamed;
}

/* Finds the two ends of a read or an export. `*target` is NULL if `to` is. */
static bool find_ends(mj_thread *t, mj_handle from, mj_handle to, mj_module **source, mj_module **target)
{
    const mj_object *from_object = mj_handle_get(from), *to_object = mj_handle_get(to);
    *source = from_object ? module_of(t->vm, from_object) : NULL;
    *target = to_object ? module_of(t->vm, to_object) : NULL;
    if (!*source) {
        mj_throw(t, from_object ? BAD_ARGUMENT : NULL_POINTER, "from_module is %s",
                 from_object ? "not valid" : "null");
        return false;
    }
    return *target || !to_object || mj_throw(t, BAD_ARGUMENT, "to_module is invalid");
}

bool mj_module_add_reads(mj_thread *t, mj_handle from, mj_handle to)
{
    mj_module *source, *target;
    if (!find_ends(t, from, to, &source, &target)) return false;
    if (!target)
        source->reads_unnamed = true;
    else if (source != target && !mj_module_reads(source, target))
        set_add(&source->reads, target);
    return true;
}

static mj_package *package_to_export(mj_thread *t, const mj_module *source, const mj_object *string)
{
    mj_text name = {.pool = &t->vm->pool};
    set_internal_name(&name, string);
    mj_package *package = package_named(source->loader, mj_text_string(&name), name.length);
    if (!package) {
        mj_throw(t, BAD_ARGUMENT, "Package %s not found in from_module %s", mj_text_string(&name),
                 source->name);
    } else if (package->module != source) {
        mj_throw(t, BAD_ARGUMENT, "Package: %s found in module %s, not in from_module: %s",
                 package->name->text, package->module->name ? package->module->name : "unnamed module",
                 source->name);
        package = NULL;
    }
    mj_text_free(&name);
    return package;
}

bool mj_module_add_export(mj_thread *t, mj_handle from, mj_handle package, mj_export scope, mj_handle to)
{
    if (!mj_handle_get(package)) return mj_throw(t, NULL_POINTER, "package is null");
    mj_module *source, *target;
    if (!find_ends(t, from, to, &source, &target)) return false;
    if (scope == MJ_EXPORT_TO_ONE && !target) return mj_throw(t, NULL_POINTER, "to_module is null");
    if (source->is_open) return true;
    mj_package *exported = package_to_export(t, source, mj_handle_get(package));
    if (!exported) return false;
    if (scope == MJ_EXPORT_TO_ALL) exported->is_exported_to_all = true;
    if (scope == MJ_EXPORT_TO_UNNAMED) exported->is_exported_to_unnamed = true;
    if (scope == MJ_EXPORT_TO_ONE && !mj_package_is_exported(exported, target))
        set_add(&exported->exports, target);
    return true;
}
