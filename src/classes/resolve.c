#include "classes/resolve.h"

#include "classes/details.h"
#include "classes/strings.h"

#define NO_METHOD "java/lang/NoSuchMethodError"

mj_class *mj_resolve_class(mj_thread *t, mj_class *cls, uint16_t index)
{
    if (cls->resolved[index]) return cls->resolved[index];
    if (!mj_resolve_check_saved(t, cls, index)) return NULL;
    mj_class *named = mj_class_load_symbol(t, cls->loader, mj_constant_name(cls->file, index));
    bool succeeded = named && mj_class_check_access(t, cls, named);
    if (cls->resolved[index]) {
        t->exception = 0;
        return cls->resolved[index];
    }
    if (succeeded ? !mj_resolve_check_saved(t, cls, index) : !mj_resolve_save_error(t, cls, index))
        return NULL;
    return cls->resolved[index] = named;
}

mj_handle mj_resolve_string(mj_thread *t, mj_class *cls, uint16_t index)
{
    if (cls->resolved[index]) return cls->resolved[index];
    MJ_LINKING(t);
    mj_bytes text = mj_constant_text(cls->file, mj_read_u16(mj_constant_data(cls->file, index)));
    const mj_object *string = mj_string_intern_utf8(t, (const char *)text.data, text.size);
    if (!string) return NULL;
    if (!cls->resolved[index]) cls->resolved[index] = mj_roots_add(&cls->owner->roots, string);
    return cls->resolved[index];
}

/* ---- Fields ----
 * One entry may serve several kinds of instruction. So what is remembered is the member that was found, and
 * each use checks that it suits. */

static mj_field *find_field(mj_thread *t, mj_class *caller, mj_class *owner, const mj_symbol *name,
                            const mj_symbol *descriptor)
{
    mj_field *field = mj_field_lookup(owner, name, descriptor);
    if (!field) {
        mj_throw(t, "java/lang/NoSuchFieldError", "%s", name->text);
        return NULL;
    }
    if (caller && !(mj_access_check_field(t, caller, owner, field) && mj_constrain_field(t, caller, field)))
        return NULL;
    return mj_class_link(t, field->holder) ? field : NULL;
}

static const char *static_word(bool is_static)
{
    return is_static ? "static" : "non-static";
}

static bool check_final_update(mj_thread *t, const mj_method *method, const mj_class *owner,
                               const mj_field *field)
{
    enum { JAVA_9 = 53 };
    bool is_static = field->access & MJ_ACC_STATIC;
    if (method->holder != field->holder)
        return mj_throw(
            t, MJ_ILLEGAL_ACCESS,
            "Update to %s final field %s.%s attempted from a different class (%s) than the field's "
            "declaring class",
            static_word(is_static), mj_class_binary_name(owner), field->name->text,
            mj_class_binary_name(method->holder));
    const mj_symbol *initialiser = is_static ? t->vm->known.clinit : t->vm->known.init;
    if (method->name == initialiser || field->holder->file->major < JAVA_9) return true;
    return mj_throw(
        t, MJ_ILLEGAL_ACCESS,
        "Update to %s final field %s.%s attempted from a different method (%s) than the initializer "
        "method %s ",
        static_word(is_static), mj_class_binary_name(owner), field->name->text, method->name->text,
        initialiser->text);
}

static mj_field *use_field(mj_thread *t, const mj_use *use, const mj_class *owner, mj_field *field)
{
    if (!field) return NULL;
    bool wants_static = use->kind == MJ_REF_GET_STATIC || use->kind == MJ_REF_PUT_STATIC;
    bool writes = use->kind == MJ_REF_PUT_FIELD || use->kind == MJ_REF_PUT_STATIC;
    if (wants_static != !!(field->access & MJ_ACC_STATIC)) {
        mj_throw(t, MJ_INCOMPATIBLE, "Expected %s field %s.%s", static_word(wants_static),
                 mj_class_binary_name(owner), field->name->text);
        return NULL;
    }
    bool is_final_update = writes && use->method && field->access & MJ_ACC_FINAL;
    return !is_final_update || check_final_update(t, use->method, owner, field) ? field : NULL;
}

mj_field *mj_resolve_field_in(mj_thread *t, const mj_use *use, mj_class *owner, const mj_symbol *name,
                              const mj_symbol *descriptor)
{
    return use_field(t, use, owner, find_field(t, use->caller, owner, name, descriptor));
}

mj_field *mj_resolve_field(mj_thread *t, const mj_use *use, uint16_t index)
{
    mj_class *cls = use->caller;
    mj_member_ref ref = mj_constant_member(cls->file, index);
    mj_class *owner = mj_resolve_class(t, cls, ref.owner_index);
    if (!owner) return NULL;
    mj_field *field = cls->resolved[index];
    if (!field) field = find_field(t, cls, owner, ref.name, ref.descriptor);
    if (field) cls->resolved[index] = field;
    return use_field(t, use, owner, field);
}

/* ---- Signature-polymorphic methods (JVMS 2.9.3) ---- */

static bool has_polymorphic_methods(const mj_class *cls)
{
    return cls == MJ_CLASS(mj_vm_of(cls), MethodHandle) || cls == MJ_CLASS(mj_vm_of(cls), VarHandle);
}

bool mj_method_is_polymorphic(const mj_method *method)
{
    const uint16_t flags = MJ_ACC_NATIVE | MJ_ACC_VARARGS;
    return (method->access & flags) == flags && has_polymorphic_methods(method->holder);
}

static mj_method *polymorphic_named(const mj_class *cls, const mj_symbol *name)
{
    while (cls && !has_polymorphic_methods(cls)) cls = cls->super;
    for (uint32_t i = 0; cls && i < cls->method_count; i++)
        if (cls->methods[i].name == name && mj_method_is_polymorphic(&cls->methods[i]))
            return &cls->methods[i];
    return NULL;
}

static mj_linker linker_kind(const mj_method *declared)
{
    static const char *const names[] = {
        [MJ_LINKER_INVOKE_BASIC] = "invokeBasic",  [MJ_LINKER_STATIC] = "linkToStatic",
        [MJ_LINKER_SPECIAL] = "linkToSpecial",     [MJ_LINKER_VIRTUAL] = "linkToVirtual",
        [MJ_LINKER_INTERFACE] = "linkToInterface",
    };
    if (!mj_method_is_polymorphic(declared)) return MJ_LINKER_NONE;
    for (int kind = MJ_LINKER_INVOKE_BASIC; kind <= MJ_LINKER_INTERFACE; kind++)
        if (mj_symbol_is(declared->name, names[kind])) return (mj_linker)kind;
    return MJ_LINKER_NONE;
}

mj_method *mj_method_linker(mj_method *declared, const mj_symbol *descriptor)
{
    mj_linker kind = linker_kind(declared);
    if (kind == MJ_LINKER_NONE) return NULL;
    mj_vm *vm = mj_vm_of(declared);
    mj_method *method = mj_table_get(&vm->classes->linkers[kind], MJ_KEY(descriptor));
    if (method) return method;

    int slots = mj_descriptor_slots(descriptor->text) + !mj_method_is_static(declared);
    method = MJ_ARENA_NEW(&vm->boot_loader->arena, mj_method);
    *method = (mj_method){
        .entry = vm->untranslated,
        .locals_size = (uint32_t)slots * sizeof(mj_slot),
        .arg_slots = (uint16_t)slots,
        .access = (declared->access & ~MJ_ACC_VARARGS) | MJ_ACC_SYNTHETIC,
        .holder = declared->holder,
        .name = declared->name,
        .descriptor = mj_symbol_hold(descriptor),
        .vtable_index = MJ_NOT_VIRTUAL,
        .result = mj_type_letter(mj_descriptor_result(descriptor->text)),
        .linker = (uint8_t)kind,
    };
    mj_table_put(&vm->pool, &vm->classes->linkers[kind], MJ_KEY(descriptor), method);
    return method;
}

/* ---- Methods ---- */

typedef struct {
    mj_class *owner;
    const mj_symbol *name, *descriptor;
} method_ref;

static MJ_COLD mj_method *throw_about(mj_thread *t, const char *error, const char *before,
                                      const method_ref *ref, const char *after)
{
    mj_text message = {.pool = &t->vm->pool};
    mj_text_add(&message, before);
    mj_method_describe(&message, ref->owner, ref->name, ref->descriptor);
    mj_text_add(&message, after);
    mj_throw_text(t, error, &message);
    return NULL;
}

mj_method *mj_method_lookup(const mj_class *cls, const mj_symbol *name, const mj_symbol *descriptor)
{
    mj_method *method = mj_class_inherited_method(cls, name, descriptor, 0);
    if (method && mj_class_is_interface(cls) && method->holder != cls &&
        (method->access & (MJ_ACC_PUBLIC | MJ_ACC_STATIC)) != MJ_ACC_PUBLIC)
        method = NULL;
    if (!method) method = polymorphic_named(cls, name);
    bool conflict;
    return method ? method : mj_class_interface_method(cls, name, descriptor, &conflict);
}

static mj_method *find_method(mj_thread *t, mj_class *caller, const method_ref *ref)
{
    mj_method *method = mj_method_lookup(ref->owner, ref->name, ref->descriptor);
    if (!method) return throw_about(t, NO_METHOD, "", ref, "");
    if (caller && !(mj_access_check_method(t, caller, ref->owner, method) &&
                    mj_constrain_method(t, caller, ref->owner, method)))
        return NULL;
    return mj_class_link(t, ref->owner) ? method : NULL;
}

static bool check_owner(mj_thread *t, const mj_use *use, const mj_class *owner)
{
    bool is_interface = mj_class_is_interface(owner);
    if (use->kind == MJ_REF_INVOKE_VIRTUAL && is_interface)
        return mj_throw(t, MJ_INCOMPATIBLE, "Found interface %s, but class was expected",
                        mj_class_binary_name(owner));
    if (use->kind == MJ_REF_INVOKE_INTERFACE && !is_interface)
        return mj_throw(t, MJ_INCOMPATIBLE, "Found class %s, but interface was expected",
                        mj_class_binary_name(owner));
    return true;
}

static bool names_interface(const mj_class *cls, const mj_class *interface)
{
    for (uint32_t i = 0; i < cls->interface_count; i++)
        if (cls->interfaces[i] == interface) return true;
    return cls == interface;
}

static MJ_COLD mj_method *throw_no_constructor(mj_thread *t, const method_ref *ref)
{
    mj_text message = {.pool = &t->vm->pool};
    mj_text_format(&message, "%s: method ", mj_class_binary_name(ref->owner));
    mj_method_describe(&message, NULL, ref->name, ref->descriptor);
    mj_text_add(&message, " not found");
    mj_throw_text(t, NO_METHOD, &message);
    return NULL;
}

static MJ_COLD mj_method *throw_indirect(mj_thread *t, const mj_class *caller, const method_ref *ref)
{
    mj_text message = {.pool = &t->vm->pool};
    mj_text_add(&message, "Interface method reference: ");
    mj_method_describe(&message, ref->owner, ref->name, ref->descriptor);
    mj_text_format(&message, ", is in an indirect superinterface of %s", mj_class_binary_name(caller));
    mj_throw_text(t, MJ_INCOMPATIBLE, &message);
    return NULL;
}

/* What invokespecial runs. A call to any superclass starts its search at the caller's own. */
static mj_method *select_special(mj_thread *t, const mj_class *caller, const method_ref *ref,
                                 mj_method *method)
{
    const mj_class *start = ref->owner;
    if (ref->name == t->vm->known.init)
        return method->holder == start ? method : throw_no_constructor(t, ref);
    if (caller && mj_class_is_interface(start)) {
        if (!names_interface(caller, start) && !caller->details->is_magic)
            return throw_indirect(t, caller, ref);
    } else if (caller && caller != start && mj_class_is_subtype(caller, start)) {
        start = caller->super;
        mj_method *nearer = mj_class_inherited_method(start, ref->name, ref->descriptor, MJ_ACC_STATIC);
        if (nearer) method = nearer;
    }

    bool conflict = false;
    if (mj_class_is_interface(method->holder) && method->holder != start)
        method = mj_class_interface_method(start, ref->name, ref->descriptor, &conflict);
    if (conflict) {
        mj_throw_conflict(t, start, method);
        return NULL;
    }
    return method->access & MJ_ACC_ABSTRACT ? throw_about(t, "java/lang/AbstractMethodError", "", ref, "")
                                            : method;
}

static mj_method *use_method(mj_thread *t, const mj_use *use, const method_ref *ref, mj_method *method)
{
    if (!method) return NULL;
    if (use->kind == MJ_REF_INVOKE_STATIC)
        return mj_method_is_static(method)
                   ? method
                   : throw_about(t, MJ_INCOMPATIBLE, "Expected static method ", ref, "");
    if (mj_method_is_static(method)) {
        bool is_virtual = use->kind == MJ_REF_INVOKE_VIRTUAL;
        return throw_about(
            t, MJ_INCOMPATIBLE,
            is_virtual ? "Expecting non-static method " : "Expected instance not static method ", ref, "");
    }
    bool is_special = use->kind == MJ_REF_INVOKE_SPECIAL || use->kind == MJ_REF_NEW_INVOKE_SPECIAL;
    return is_special ? select_special(t, use->caller, ref, method) : method;
}

mj_method *mj_resolve_method_in(mj_thread *t, const mj_use *use, mj_class *owner, const mj_symbol *name,
                                const mj_symbol *descriptor)
{
    const method_ref ref = {owner, name, descriptor};
    return check_owner(t, use, owner) ? use_method(t, use, &ref, find_method(t, use->caller, &ref)) : NULL;
}

mj_method *mj_resolve_method(mj_thread *t, const mj_use *use, uint16_t index)
{
    mj_class *cls = use->caller;
    mj_member_ref member = mj_constant_member(cls->file, index);
    const method_ref ref = {mj_resolve_class(t, cls, member.owner_index), member.name, member.descriptor};
    if (!ref.owner || !check_owner(t, use, ref.owner)) return NULL;
    bool is_interface = mj_class_is_interface(ref.owner);
    if (is_interface != (mj_constant_tag_at(cls->file, index) == MJ_CONSTANT_INTERFACE_METHODREF))
        return throw_about(t, MJ_INCOMPATIBLE, "Method ", &ref,
                           is_interface ? " must be InterfaceMethodref constant"
                                        : " must be Methodref constant");
    mj_method *method = cls->resolved[index];
    if (!method) method = find_method(t, cls, &ref);
    if (method) cls->resolved[index] = method;
    return use_method(t, use, &ref, method);
}
