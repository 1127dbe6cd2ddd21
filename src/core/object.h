/* Objects, laid out as HotSpot does with compressed references, and the one store barrier.
 *
 *     0 lock and age    4 identity hash    8 class id    12 fields, or an array's length    16 elements
 *
 * A raw `mj_object *` or `mj_ref` is stale after any call that may collect; keep it in a handle. */
#ifndef MJ_CORE_OBJECT_H
#define MJ_CORE_OBJECT_H

#include "core/class.h"
#include "core/vm.h"

typedef struct mj_object {
    uint32_t lock; /* the low four bits are the age; threads/monitor.h has the rest */
    uint32_t hash; /* 0 until asked for */
    uint32_t class_id;
    int32_t length; /* arrays only */
} mj_object;

enum { MJ_HEADER_SIZE = 12, MJ_ARRAY_BASE = 16, MJ_AGE_MASK = 0xF };

/* The value of `type` at `offset`. References are written with mj_store. */
#define MJ_AT(type, object, offset) (*(type *)((char *)(object) + (offset)))
#define MJ_ELEMENTS(type, array) ((type *)((char *)(array) + MJ_ARRAY_BASE))

/* `ref` is not null. */
MJ_INLINE mj_object *mj_object_at(const mj_vm *vm, mj_ref ref)
{
    return (mj_object *)mj_range_at(vm, (uint64_t)ref << 3);
}

MJ_INLINE mj_object *mj_decode(const mj_vm *vm, mj_ref ref)
{
    return ref ? mj_object_at(vm, ref) : NULL;
}

MJ_INLINE mj_ref mj_encode(const mj_object *object)
{
    return (mj_ref)((uintptr_t)object >> 3);
}

MJ_INLINE mj_object *mj_handle_get(const mj_ref *handle)
{
    return handle ? mj_decode(mj_vm_of(handle), *handle) : NULL;
}

MJ_INLINE uint32_t mj_class_id(const mj_class *cls)
{
    return (uint32_t)(uintptr_t)cls;
}

MJ_INLINE mj_class *mj_class_at(const mj_vm *vm, uint32_t class_id)
{
    return (mj_class *)mj_range_at(vm, class_id);
}

MJ_INLINE mj_class *mj_class_of(const mj_object *object)
{
    return mj_class_at(mj_vm_of(object), object->class_id);
}

MJ_INLINE bool mj_is_instance(const mj_object *object, const mj_class *cls)
{
    return object && mj_class_is_subtype(mj_class_of(object), cls);
}

MJ_INLINE size_t mj_array_size(const mj_class *cls, int32_t length)
{
    return mj_align_up(MJ_ARRAY_BASE + ((size_t)length << cls->element_shift), 8);
}

/* Where a known field is (known.h), given an object that has it. */
#define MJ_OFFSET(object, field) (mj_vm_of(object)->known.offsets[MJ_FIELD_##field])

/* A known primitive field, to read or assign: MJ_VALUE(int32_t, thread, Thread_priority). */
#define MJ_VALUE(type, object, field) MJ_AT(type, object, MJ_OFFSET(object, field))

/* A known reference field. `object` is evaluated more than once. */
#define MJ_GET(object, field) mj_load(object, MJ_OFFSET(object, field))
#define MJ_SET(object, field, value) mj_store(object, MJ_OFFSET(object, field), value)

/* The class that a java.lang.Class stands for. Primitive types have one too. */
MJ_INLINE mj_class *mj_mirrored(const mj_object *mirror)
{
    return mj_class_at(mj_vm_of(mirror), MJ_VALUE(uint32_t, mirror, Class_vmclass));
}

/* The same for any object: NULL unless it is a Class that has been filled in. */
MJ_INLINE mj_class *mj_mirrored_if_any(const mj_object *object)
{
    bool is_mirror =
        mj_class_of(object)->shape == MJ_SHAPE_MIRROR && MJ_VALUE(uint32_t, object, Class_vmclass);
    return is_mirror ? mj_mirrored(object) : NULL;
}

/* The java.lang.Class of `cls`. It holds the class's static fields. */
MJ_INLINE mj_object *mj_mirror(const mj_class *cls)
{
    return mj_handle_get(cls->mirror);
}

/* `cls` is the object's own. */
MJ_INLINE size_t mj_object_size_as(const mj_object *object, const mj_class *cls)
{
    if (mj_class_is_array(cls)) return mj_array_size(cls, object->length);
    return cls->shape == MJ_SHAPE_MIRROR ? MJ_VALUE(uint32_t, object, Class_size) : cls->instance_size;
}

MJ_INLINE size_t mj_object_size(const mj_object *object)
{
    return mj_object_size_as(object, mj_class_of(object));
}

MJ_INLINE mj_object *mj_load(const mj_object *holder, size_t offset)
{
    return mj_decode(mj_vm_of(holder), MJ_AT(mj_ref, holder, offset));
}

MJ_INLINE mj_object *mj_array_load(const mj_object *array, int32_t index)
{
    return mj_load(array, MJ_ARRAY_BASE + (size_t)index * sizeof(mj_ref));
}

/* ---- The barrier ----
 * A store dirties the card that holds the slot itself, in arrays and instances alike. */

enum { MJ_CARD_SHIFT = 9, MJ_CARD_CLEAN = 0, MJ_CARD_DIRTY = 1 };

MJ_INLINE uint8_t *mj_card_of(const mj_vm *vm, const void *address)
{
    return (uint8_t *)mj_range_at(vm,
                                  MJ_RANGE_CARDS + (((uintptr_t)address - (uintptr_t)vm) >> MJ_CARD_SHIFT));
}

/* For the collectors, and for instructions, whose stores are watched by probes. */
MJ_INLINE void mj_store_unwatched(const mj_vm *vm, mj_ref *slot, mj_ref value)
{
    *slot = value;
    *mj_card_of(vm, slot) = MJ_CARD_DIRTY;
}

/* Every other reference store into the heap. None of these collects or yields. */
void mj_store(mj_object *holder, size_t offset, const mj_object *value);

void mj_array_store(mj_object *array, int32_t index, const mj_object *value);

/* Stores `count` references from `offset` on. `values` may overlap them. */
void mj_store_many(mj_object *holder, size_t offset, const mj_ref *values, size_t count);

/* Object.hashCode's number: seeded for each thread, and never the address. Does not collect. */
int32_t mj_identity_hash(mj_thread *t, mj_object *object);

#endif
