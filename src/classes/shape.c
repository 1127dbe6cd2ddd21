/* What all classes have in common, and the two kinds that have no file: arrays and primitive types. */
#include "classes/details.h"
#include "classfile/descriptor.h"
#include "heap/heap.h"

mj_class_details *mj_class_details_new(mj_vm *vm)
{
    mj_class_details *details = MJ_POOL_NEW(&vm->pool, mj_class_details);
    details->arena.pool = &vm->pool;
    details->mirror_size = MJ_STATICS_OFFSET;
    return details;
}

mj_class *mj_class_new(mj_class_details *details, const mj_symbol *name, mj_loader *loader, mj_class *super,
                       uint32_t vtable_length, bool is_in_display)
{
    mj_class *cls = mj_arena_alloc(&details->arena, sizeof(mj_class) + vtable_length * sizeof(mj_method *));
    cls->details = details;
    cls->name = mj_symbol_hold(name);
    cls->loader = cls->owner = loader;
    cls->super = super;
    cls->letter = 'L';
    cls->selections = &mj_vm_of(loader)->classes->no_selections;
    cls->vtable_length = vtable_length;

    int depth = 0;
    if (super) {
        memcpy(cls->vtable, super->vtable, super->vtable_length * sizeof(mj_method *));
        memcpy(cls->display, super->display, sizeof cls->display);
        depth = MJ_MIN(super->display_index + 1, MJ_DISPLAY_DEPTH);
    }
    cls->display_index = (uint8_t)(is_in_display ? depth : MJ_DISPLAY_DEPTH);
    if (cls->display_index < MJ_DISPLAY_DEPTH) cls->display[depth] = cls;
    return cls;
}

/* Adds those that the walk has not met. */
static void gather(mj_class *cls, mj_class *const *interfaces, uint32_t count, uint64_t visit)
{
    for (uint32_t i = 0; i < count; i++) {
        if (interfaces[i]->details->visit == visit) continue;
        interfaces[i]->details->visit = visit;
        cls->all_interfaces[cls->all_interface_count++] = interfaces[i];
    }
}

void mj_class_gather_interfaces(mj_class *cls)
{
    const mj_class *super = cls->super;
    if (!super) return;
    if (!cls->interface_count) {
        cls->all_interfaces = super->all_interfaces;
        cls->all_interface_count = super->all_interface_count;
        return;
    }
    mj_vm *vm = mj_vm_of(cls);
    size_t most = super->all_interface_count;
    for (uint32_t i = 0; i < cls->interface_count; i++) most += 1 + cls->interfaces[i]->all_interface_count;
    most = MJ_MIN(most, vm->classes->counts.loaded - vm->classes->counts.unloaded);
    cls->all_interfaces = MJ_ARENA_ARRAY(&cls->details->arena, mj_class *, most);

    uint64_t visit = ++vm->classes->visits;
    gather(cls, super->all_interfaces, super->all_interface_count, visit);
    for (uint32_t i = 0; i < cls->interface_count; i++) {
        gather(cls, cls->interfaces[i]->all_interfaces, cls->interfaces[i]->all_interface_count, visit);
        gather(cls, &cls->interfaces[i], 1, visit);
    }
}

void mj_class_set_mirror(mj_class *cls, mj_object *mirror)
{
    MJ_VALUE(uint32_t, mirror, Class_vmclass) = mj_class_id(cls);
    MJ_VALUE(uint32_t, mirror, Class_static_refs) = cls->static_refs;
    MJ_SET(mirror, Class_classLoader, mj_handle_get(cls->loader->object));
    MJ_SET(mirror, Class_module, mj_module_object(cls->package->module));
    if (cls->component) MJ_SET(mirror, Class_componentType, mj_mirror(cls->component));
    mj_root_set(cls->mirror, mirror);
}

void mj_class_publish(mj_class *cls, mj_loader *owner, mj_object *mirror)
{
    cls->owner = owner;
    cls->mirror = mj_roots_add(&owner->roots, NULL);
    MJ_VEC_PUSH(owner->arena.pool, &owner->classes, cls);
    if (mirror) mj_class_set_mirror(cls, mirror);
}

void mj_class_free(mj_class_details *details, const mj_class *cls, const mj_classfile *file)
{
    mj_vm *vm = mj_vm_of(details);
    if (cls) mj_symbol_release(&vm->symbols, cls->name);
    if (file) mj_classfile_release((mj_classfile *)file);
    mj_observe_death(details->defined_by);
    mj_table_free(&vm->pool, &details->saved_errors);
    mj_arena_free(&details->arena);
    mj_pool_free(&vm->pool, details, sizeof *details);
}

const mj_class *mj_class_element(const mj_class *cls)
{
    while (cls->component) cls = cls->component;
    return cls;
}

static const mj_symbol *array_name(mj_vm *vm, const mj_class *component)
{
    mj_text text = {.pool = &vm->pool};
    if (component->shape == MJ_SHAPE_PRIMITIVE)
        mj_text_format(&text, "[%c", component->letter);
    else
        mj_text_format(&text, mj_class_is_array(component) ? "[%s" : "[L%s;", component->name->text);
    const mj_symbol *name = mj_symbol_intern(&vm->symbols, text.data, text.length);
    mj_text_free(&text);
    return name;
}

static mj_class *build_array(mj_vm *vm, mj_class *component)
{
    mj_class *object = MJ_CLASS(vm, Object);
    bool is_primitive = component->shape == MJ_SHAPE_PRIMITIVE;
    const mj_symbol *name = array_name(vm, component);
    mj_class *cls = mj_class_new(mj_class_details_new(vm), name, component->loader, object,
                                 object->vtable_length, is_primitive);
    mj_symbol_release(&vm->symbols, name);
    cls->shape = is_primitive ? MJ_SHAPE_PRIMITIVE_ARRAY : MJ_SHAPE_REF_ARRAY;
    cls->element_shift = (uint8_t)__builtin_ctz((unsigned)mj_type_size(component->letter));
    cls->instance_size = MJ_ARRAY_BASE;
    cls->state = MJ_CLASS_INITIALISED;
    cls->access = (component->access & MJ_ACC_PUBLIC) | MJ_ACC_ABSTRACT | MJ_ACC_FINAL;
    cls->component = component;
    cls->package = component->package;
    cls->details->is_free = component->details->is_free;

    mj_class *interfaces[] = {MJ_CLASS(vm, Cloneable), MJ_CLASS(vm, Serializable)};
    cls->interfaces = cls->all_interfaces =
        mj_arena_copy(&cls->details->arena, interfaces, sizeof interfaces);
    cls->interface_count = cls->all_interface_count = MJ_COUNT(interfaces);
    return cls;
}

mj_class *mj_class_array_of(mj_thread *t, mj_class *component)
{
    MJ_LINKING(t);
    if (component->array) return component->array;
    if (component->letter == 'V' || strspn(component->name->text, "[") >= MJ_MOST_DIMENSIONS) {
        mj_throw(t, "java/lang/IllegalArgumentException", NULL);
        return NULL;
    }
    MJ_SCOPE(t);
    mj_handle_new(t, mj_mirror(component));
    mj_class *cls = build_array(t->vm, component);
    mj_account *account = &component->owner->details->account;
    mj_price price = mj_metaspace_price(cls);
    mj_handle mirror = mj_local_ref(t, mj_mirror_allocate(t, cls->details->mirror_size));
    bool has_room = mirror && mj_metaspace_make_room(t, account, price);
    if (!has_room || component->array) {
        mj_class_free(cls->details, cls, NULL);
        return has_room ? component->array : NULL;
    }
    mj_metaspace_charge(t->vm, account, price);
    mj_class_publish(cls, component->owner, mj_handle_get(mirror));
    return component->array = cls;
}

bool mj_class_make_primitive(mj_thread *t, char letter)
{
    mj_vm *vm = t->vm;
    mj_object *mirror = mj_mirror_allocate(t, MJ_STATICS_OFFSET);
    if (!mirror) return false;
    const mj_symbol *name = mj_symbol_of(vm, mj_type_keyword(letter));
    mj_class *cls = mj_class_new(mj_class_details_new(vm), name, vm->boot_loader, NULL, 0, true);
    cls->shape = MJ_SHAPE_PRIMITIVE;
    cls->letter = letter;
    cls->state = MJ_CLASS_INITIALISED;
    cls->access = MJ_ACC_PUBLIC | MJ_ACC_ABSTRACT | MJ_ACC_FINAL;
    cls->package = MJ_CLASS(vm, Object)->package;
    cls->details->is_free = true;
    mj_class_publish(cls, vm->boot_loader, mirror);
    vm->known.primitives[(int)letter] = cls;
    if (letter == 'V') return true;
    vm->known.primitive_arrays[(int)letter] = mj_class_array_of(t, cls);
    return cls->array != NULL;
}
