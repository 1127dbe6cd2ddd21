/* Loader constraints (JVMS 5.3.4): sets of loaders that must agree on what a name means.
 *
 * Names under java/ need none, since only the JDK's own loaders can define them. */
#include "classes/details.h"

typedef struct {
    const mj_symbol *name; /* held */
    mj_table loaders;
    const mj_class *cls; /* what those that have loaded it got; they keep it alive */
    size_t loaded_count;
} constraint;

static constraint *constraint_of(const mj_loader *loader, const mj_symbol *name)
{
    return mj_table_get(&loader->details->constraints, MJ_KEY(name));
}

static const mj_class *meaning(const mj_loader *loader, const mj_symbol *name)
{
    const constraint *set = constraint_of(loader, name);
    return set ? set->cls : mj_class_find_loaded(loader, name);
}

void mj_constraint_note(const mj_loader *loader, const mj_class *cls)
{
    constraint *set = constraint_of(loader, cls->name);
    if (!set) return;
    set->cls = cls;
    set->loaded_count++;
}

static void join(mj_vm *vm, constraint *set, mj_loader *loader)
{
    mj_table_put(&vm->pool, &set->loaders, MJ_KEY(loader), loader);
    mj_table_put(&vm->pool, &loader->details->constraints, MJ_KEY(set->name), set);
    const mj_class *loaded = mj_class_find_loaded(loader, set->name);
    if (loaded) mj_constraint_note(loader, loaded);
}

static void free_constraint(mj_vm *vm, constraint *set)
{
    mj_symbol_release(&vm->symbols, set->name);
    mj_table_free(&vm->pool, &set->loaders);
    mj_pool_free(&vm->pool, set, sizeof *set);
}

static constraint *need_constraint(mj_vm *vm, mj_loader *loader, const mj_symbol *name)
{
    constraint *set = constraint_of(loader, name);
    if (set) return set;
    set = MJ_POOL_NEW(&vm->pool, constraint);
    set->name = mj_symbol_hold(name);
    join(vm, set, loader);
    return set;
}

static bool unite(mj_vm *vm, mj_loader *first, mj_loader *second, const mj_symbol *name)
{
    const mj_class *loaded = mj_class_find_loaded(first, name);
    if (loaded && loaded == mj_class_find_loaded(second, name)) return true;
    const mj_class *one = meaning(first, name), *other = meaning(second, name);
    if (one && other && one != other) return false;

    constraint *a = need_constraint(vm, first, name), *b = need_constraint(vm, second, name);
    if (a == b) return true;
    constraint *larger = a->loaders.count > b->loaders.count ? a : b, *smaller = larger == a ? b : a;
    MJ_TABLE_EACH (entry, &smaller->loaders) join(vm, larger, entry->value);
    free_constraint(vm, smaller);
    return true;
}

/* The next class in a descriptor that needs a constraint, just past its L; or NULL. */
static const char *next_name(const char *type)
{
    for (; *type; type++) {
        if (*type != 'L') continue;
        if (!mj_starts_with(type + 1, "java/")) return type + 1;
        type = strchr(type, ';');
    }
    return NULL;
}

static size_t name_length(const char *name)
{
    return strcspn(name, ";");
}

/* Returns the name in `descriptor` on which the classes' loaders disagree, or NULL. */
static const char *constrain(const mj_class *first, const mj_class *second, const mj_symbol *descriptor)
{
    if (first->loader == second->loader || first->details->is_magic) return NULL;
    mj_vm *vm = mj_vm_of(first);
    for (const char *text = next_name(descriptor->text); text; text = next_name(text + name_length(text))) {
        const mj_symbol *name = mj_symbol_intern(&vm->symbols, text, name_length(text));
        bool agree = unite(vm, first->loader, second->loader, name);
        mj_symbol_release(&vm->symbols, name);
        if (!agree) return text;
    }
    return NULL;
}

void mj_constraints_free(mj_loader *loader)
{
    mj_vm *vm = mj_vm_of(loader);
    MJ_TABLE_EACH (entry, &loader->details->constraints) {
        constraint *set = entry->value;
        mj_table_remove(&set->loaders, MJ_KEY(loader));
        if (mj_class_find_loaded(loader, set->name) && !--set->loaded_count) set->cls = NULL;
        if (!set->loaders.count) free_constraint(vm, set);
    }
    mj_table_free(&vm->pool, &loader->details->constraints);
}

/* ---- Where they are imposed, and what is said when they fail ---- */

static bool throw_violation(mj_thread *t, mj_text *message, const mj_class *first, const mj_class *second)
{
    mj_text_add(message, " (");
    mj_class_describe(message, first, true);
    if (second) {
        mj_text_add(message, "; ");
        mj_class_describe(message, second, true);
    }
    mj_text_add(message, ")");
    return mj_throw_text(t, MJ_LINKAGE, message);
}

bool mj_constraint_check_class(mj_thread *t, const mj_loader *loader, const mj_class *cls)
{
    const mj_class *required = meaning(loader, cls->name);
    if (!required || required == cls) return true;
    mj_text message = {.pool = &t->vm->pool};
    mj_text_format(&message,
                   "loader constraint violation: loader %s wants to load %s %s. A different %s with the same "
                   "name was previously loaded by %s.",
                   mj_loader_name(loader), mj_class_kind(cls), mj_class_binary_name(cls),
                   mj_class_kind(required), mj_loader_name(required->loader));
    return throw_violation(t, &message, required, NULL);
}

bool mj_constrain_field(mj_thread *t, const mj_class *caller, const mj_field *field)
{
    const mj_class *holder = field->holder;
    const char *name = constrain(caller, holder, field->descriptor);
    if (!name) return true;
    if (field->descriptor->text[0] == '[') name = field->descriptor->text;
    size_t length = *name == '[' ? strlen(name) : name_length(name);
    mj_text message = {.pool = &t->vm->pool};
    mj_text_format(&message, "loader constraint violation: when resolving field \"%s\" of type ",
                   field->name->text);
    mj_text_add_dotted(&message, name, length);
    mj_text_format(&message,
                   ", the class loader %s of the current class, %s, and the class loader %s for the field's "
                   "defining %s, %s, have different Class objects for type ",
                   mj_loader_name(caller->loader), mj_class_binary_name(caller),
                   mj_loader_name(holder->loader), mj_class_kind(holder), mj_class_binary_name(holder));
    mj_text_add_dotted(&message, name, length);
    return throw_violation(t, &message, caller, holder);
}

static bool throw_for_signature(mj_thread *t, mj_text *message, const char *name, bool dotted,
                                const mj_class *first, const mj_class *second)
{
    mj_text_add(message, " have different Class objects for the type ");
    (dotted ? mj_text_add_dotted : mj_text_add_bytes)(message, name, name_length(name));
    mj_text_add(message, " used in the signature");
    return throw_violation(t, message, first, second);
}

bool mj_constrain_method(mj_thread *t, const mj_class *caller, const mj_class *owner, const mj_method *method)
{
    const mj_class *holder = method->holder;
    const char *name = constrain(caller, holder, method->descriptor);
    if (!name) return true;
    mj_text message = {.pool = &t->vm->pool};
    mj_text_format(&message, "loader constraint violation: when resolving %smethod ",
                   mj_class_is_interface(owner) ? "interface " : "");
    mj_method_describe(&message, owner, method->name, method->descriptor);
    mj_text_format(&message,
                   " the class loader %s of the current class, %s, and the class loader %s for the method's "
                   "defining class, %s,",
                   mj_loader_name(caller->loader), caller->name->text, mj_loader_name(holder->loader),
                   holder->name->text);
    return throw_for_signature(t, &message, name, false, caller, holder);
}

static bool constrain_override(mj_thread *t, const mj_class *cls, const mj_method *inherited)
{
    const mj_class *super = inherited->holder;
    const char *name = constrain(cls, super, inherited->descriptor);
    if (!name) return true;
    mj_text message = {.pool = &t->vm->pool};
    mj_text_format(&message, "loader constraint violation for class %s: when selecting overriding method ",
                   mj_class_binary_name(cls));
    mj_method_describe(&message, cls, inherited->name, inherited->descriptor);
    mj_text_format(
        &message,
        " the class loader %s of the selected method's type %s, and the class loader %s for its super "
        "type %s",
        mj_loader_name(cls->loader), mj_class_binary_name(cls), mj_loader_name(super->loader),
        mj_class_binary_name(super));
    return throw_for_signature(t, &message, name, true, cls, super);
}

static bool constrain_implementation(mj_thread *t, const mj_class *cls, const mj_method *declared)
{
    const uint16_t not_inherited = MJ_ACC_STATIC | MJ_ACC_PRIVATE;
    if (declared->access & not_inherited || !next_name(declared->descriptor->text)) return true;
    bool conflict;
    const mj_method *selected =
        mj_class_inherited_method(cls, declared->name, declared->descriptor, not_inherited);
    if (!selected) selected = mj_class_interface_method(cls, declared->name, declared->descriptor, &conflict);
    const mj_class *interface = declared->holder, *holder = selected->holder;
    const char *name = constrain(holder, interface, declared->descriptor);
    if (!name) return true;
    mj_text message = {.pool = &t->vm->pool};
    mj_text_format(
        &message,
        "loader constraint violation in interface itable initialization for class %s: when selecting "
        "method ",
        mj_class_binary_name(cls));
    mj_method_describe(&message, interface, declared->name, declared->descriptor);
    mj_text_format(
        &message,
        " the class loader %s for super interface %s, and the class loader %s of the selected method's "
        "%s, %s",
        mj_loader_name(interface->loader), mj_class_binary_name(interface), mj_loader_name(holder->loader),
        mj_class_kind(holder), mj_class_binary_name(holder));
    return throw_for_signature(t, &message, name, true, interface, holder);
}

bool mj_constrain_overrides(mj_thread *t, const mj_class *cls)
{
    if (cls->loader == t->vm->boot_loader || mj_class_is_interface(cls)) return true;
    const mj_class *super = cls->super;
    for (uint32_t i = 0; i < super->vtable_length; i++)
        if (cls->vtable[i] != super->vtable[i] && !constrain_override(t, cls, super->vtable[i])) return false;
    for (uint32_t i = 0; i < cls->all_interface_count; i++) {
        const mj_class *interface = cls->all_interfaces[i];
        for (uint32_t j = 0; j < interface->method_count; j++)
            if (!constrain_implementation(t, cls, &interface->methods[j])) return false;
    }
    return true;
}
