#include "core/known.h"

#include "core/upcalls.h"

typedef struct member {
    mj_known_class_id holder;
    const char *name, *descriptor;
} member;

#define CLASS_ROW(id, name) name,
static const char *const class_names[] = {MJ_KNOWN_CLASSES(CLASS_ROW)};

#define FIELD_ROW(cls, name) {MJ_KNOWN_##cls, #name, NULL},
#define INJECTED_ROW(cls, name, descriptor) {MJ_KNOWN_##cls, #name, descriptor},
static const member fields[] = {MJ_KNOWN_FIELDS(FIELD_ROW) MJ_INJECTED_FIELDS(INJECTED_ROW)};

#define METHOD_ROW(cls, id, name, descriptor) {MJ_KNOWN_##cls, name, descriptor},
static const member methods[] = {MJ_KNOWN_METHODS(METHOD_ROW)};

void mj_known_init(mj_vm *vm)
{
    for (int id = 0; id < MJ_KNOWN_CLASS_COUNT; id++)
        ((mj_symbol *)mj_symbol_of(vm, class_names[id]))->tag = (uint16_t)(id + 1);
    vm->known.init = mj_symbol_of(vm, "<init>");
    vm->known.clinit = mj_symbol_of(vm, "<clinit>");
    vm->known.void_descriptor = mj_symbol_of(vm, "()V");
}

bool mj_known_injected(mj_known_class_id id, int index, const char **name, const char **descriptor)
{
    if (id == MJ_KNOWN_CLASS_COUNT) return false;
    for (const member *field = fields; field < fields + MJ_KNOWN_FIELD_COUNT; field++) {
        if (field->holder != id || !field->descriptor || index-- > 0) continue;
        *name = field->name;
        *descriptor = field->descriptor;
        return true;
    }
    return false;
}

static _Noreturn void fail_missing(mj_vm *vm, const member *missing)
{
    mj_vm_fail(vm, "this JDK is not the OpenJDK 17 that moonjar knows: %s has no member %s",
               class_names[missing->holder], missing->name);
}

void mj_known_note(mj_vm *vm, mj_class *cls)
{
    mj_known_class_id id = mj_known_id(cls->name);
    if (id == MJ_KNOWN_CLASS_COUNT) return;
    vm->known.classes[id] = cls;
    for (int i = 0; i < MJ_KNOWN_FIELD_COUNT; i++) {
        if (fields[i].holder != id) continue;
        const mj_field *field = mj_class_field_named(cls, fields[i].name);
        if (!field) fail_missing(vm, &fields[i]);
        vm->known.offsets[i] = field->offset;
    }
}

bool mj_known_method_is(const mj_method *method, mj_known_method_id id)
{
    return method->holder == mj_vm_of(method)->known.classes[methods[id].holder] &&
           mj_symbol_is(method->name, methods[id].name) &&
           mj_symbol_is(method->descriptor, methods[id].descriptor);
}

mj_class *mj_known_class(mj_thread *t, mj_known_class_id id)
{
    mj_class *cls = t->vm->known.classes[id];
    return cls ? cls : mj_boot_class(t, class_names[id]);
}

mj_method *mj_known_method(mj_thread *t, mj_known_method_id id)
{
    mj_method **method = &t->vm->known.methods[id];
    if (*method) return *method;
    const mj_class *holder = mj_known_class(t, methods[id].holder);
    if (!holder) return NULL;
    *method = mj_class_method_named(holder, methods[id].name, methods[id].descriptor);
    if (!*method) fail_missing(t->vm, &methods[id]);
    return *method;
}
