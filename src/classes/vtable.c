/* A class's methods, and which of its superclasses' they override (JVMS 5.4.5).
 *
 * A method takes over the slot of each method that it overrides. It shares one of them as its own index if
 * it is public or protected, since whatever overrides that slot then overrides it too. A package-private
 * one gets a new slot, and one that nothing can override needs none. */
#include <classfile_constants.h>

#include "classes/details.h"

typedef struct {
    int32_t index;
    mj_method *method;
} placement;

typedef struct {
    const mj_classfile *file;
    const mj_package *package;
    const mj_class *super;
    uint16_t code_name; /* the constant "Code", once seen */
    uint32_t length;
    MJ_VEC(placement) placements;
    const mj_method *overridden_final;
} builder;

/* The body of a method's Code attribute, or NULL. It is nearly always the first attribute. */
static const uint8_t *code_of(builder *b, const mj_member_info *info)
{
    enum { NAME_TO_BODY = 6 };
    if (info->access & (MJ_ACC_NATIVE | MJ_ACC_ABSTRACT) && !mj_symbol_is(info->name, "<clinit>"))
        return NULL;
    const uint8_t *first = info->attributes + 2;
    if (mj_read_u16(info->attributes) && mj_read_u16(first) == b->code_name) return first + NAME_TO_BODY;
    const uint8_t *code = mj_attribute_find(b->file, info->attributes, "Code").data;
    if (code) b->code_name = mj_read_u16(code - NAME_TO_BODY);
    return code;
}

static void fill_method(builder *b, mj_method *method, const mj_member_info *info)
{
    const mj_vm *vm = mj_vm_of(method);
    method->entry = vm->untranslated;
    method->name = info->name;
    method->descriptor = info->descriptor;
    method->info = info;
    method->access = info->name == vm->known.clinit ? MJ_ACC_STATIC : info->access;
    method->vtable_index = MJ_NOT_VIRTUAL;

    int slots = !mj_method_is_static(method);
    const char *type = info->descriptor->text + 1;
    for (; *type != ')'; type = mj_type_end(type)) slots += mj_type_slots(*type);
    method->arg_slots = (uint16_t)slots;
    method->result = mj_type_letter(type + 1);
    const uint8_t *code = code_of(b, info);
    method->locals_size = (uint32_t)MJ_MAX(slots, code ? mj_read_u16(code + 2) : 0) * sizeof(mj_slot);
}

static bool is_visible(const mj_method *method)
{
    return method->access & (MJ_ACC_PUBLIC | MJ_ACC_PROTECTED);
}

static bool can_override(const builder *b, const mj_method *inherited)
{
    return is_visible(inherited) || inherited->holder->package == b->package;
}

/* The nearest instance method from `cls` up that `method` might override. */
static const mj_method *namesake(const mj_class *cls, const mj_method *method)
{
    return mj_class_inherited_method(cls, method->name, method->descriptor, MJ_ACC_STATIC | MJ_ACC_PRIVATE);
}

/* Whether it can override a method in between, which overrides `inherited`. */
static bool overrides_indirectly(const builder *b, const mj_method *inherited)
{
    for (const mj_method *between = namesake(b->super, inherited); between != inherited;
         between = namesake(between->holder->super, inherited))
        if (can_override(b, between) && between->holder->vtable[inherited->vtable_index] == between)
            return true;
    return false;
}

static void place(builder *b, int32_t index, mj_method *method)
{
    MJ_VEC_PUSH(&mj_vm_of(method)->pool, &b->placements, (placement){index, method});
}

static void assign_slots(builder *b, mj_method *method)
{
    for (const mj_method *inherited = namesake(b->super, method); inherited;
         inherited = namesake(inherited->holder->super, method)) {
        bool directly = can_override(b, inherited);
        if (directly && inherited->access & MJ_ACC_FINAL) b->overridden_final = inherited;
        if (inherited->vtable_index == MJ_NOT_VIRTUAL || b->file->access & MJ_ACC_INTERFACE) continue;
        if (!directly && !overrides_indirectly(b, inherited)) continue;
        place(b, inherited->vtable_index, method);
        if (is_visible(method)) method->vtable_index = inherited->vtable_index;
    }
    bool is_last = (method->access | b->file->access) & MJ_ACC_FINAL;
    if (method->vtable_index != MJ_NOT_VIRTUAL || is_last || b->file->access & MJ_ACC_INTERFACE) return;
    method->vtable_index = (int32_t)b->length++;
    place(b, method->vtable_index, method);
}

static bool is_finalizer(const mj_method *method)
{
    return method->descriptor == mj_vm_of(method)->known.void_descriptor && !mj_method_is_static(method) &&
           mj_symbol_is(method->name, "finalize");
}

static bool only_returns(const uint8_t *code)
{
    return code && mj_read_u32(code + 4) == 1 && code[8] == JVM_OPC_return;
}

mj_class *mj_class_with_methods(mj_class_details *details, const mj_classfile *file, const mj_symbol *name,
                                mj_package *package, mj_class *super, const mj_method **overridden_final)
{
    mj_vm *vm = mj_vm_of(details);
    bool is_interface = file->access & MJ_ACC_INTERFACE;
    bool has_finalizer = super && super->has_finalizer;
    builder b = {
        .file = file, .package = package, .super = super, .length = super ? super->vtable_length : 0};
    mj_method *methods = MJ_ARENA_ARRAY(&details->arena, mj_method, file->method_count);
    for (uint32_t i = 0; i < file->method_count; i++) {
        mj_method *method = &methods[i];
        fill_method(&b, method, &file->methods[i]);
        if (is_finalizer(method)) has_finalizer = !only_returns(code_of(&b, method->info));
        if (is_interface && !(method->access & (MJ_ACC_STATIC | MJ_ACC_ABSTRACT)))
            details->declares_defaults = true;
        if (!(method->access & (MJ_ACC_STATIC | MJ_ACC_PRIVATE)) && method->name != vm->known.init)
            assign_slots(&b, method);
    }

    mj_class *cls = mj_class_new(details, name, package->module->loader, super, b.length, !is_interface);
    cls->file = file;
    cls->access = file->access;
    cls->package = package;
    cls->methods = methods;
    cls->method_count = file->method_count;
    cls->has_finalizer = has_finalizer;
    for (uint32_t i = 0; i < cls->method_count; i++) methods[i].holder = cls;
    MJ_VEC_EACH (placed, &b.placements) cls->vtable[placed->index] = placed->method;
    MJ_VEC_FREE(&vm->pool, &b.placements);
    *overridden_final = b.overridden_final;
    return cls;
}
