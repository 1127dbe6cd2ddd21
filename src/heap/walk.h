/* Finding objects, their references and the roots. The collectors and the observers share these.
 *
 * Nothing here moves an object, collects or yields, and a visitor must not either. */
#ifndef MJ_HEAP_WALK_H
#define MJ_HEAP_WALK_H

#include "core/thread.h"

/* Unlike a mj_visitor, this is called with null slots too. */
typedef void mj_slot_visitor(mj_ref *slot, void *context);

MJ_INLINE void mj_slots_visit(mj_ref *slot, size_t count, uintptr_t low, uintptr_t high,
                              mj_slot_visitor *visit, void *context)
{
    mj_ref *end = (mj_ref *)MJ_MIN((uintptr_t)(slot + count), high);
    if ((uintptr_t)slot < low) slot = (mj_ref *)low;
    for (; slot < end; slot++) visit(slot, context);
}

/* Visits an object's strong slots whose addresses are from `low` up to `high`, and returns its size.
 * The visitor is inlined, so each caller gets a loop of its own for each shape. */
MJ_INLINE size_t mj_object_visit_within(mj_object *object, const mj_class *cls, uintptr_t low, uintptr_t high,
                                        mj_slot_visitor *visit, void *context)
{
    size_t size, offset, count;
    if (mj_class_is_array(cls)) {
        size = mj_array_size(cls, object->length);
        if (cls->shape == MJ_SHAPE_PRIMITIVE_ARRAY) return size;
        offset = MJ_ARRAY_BASE;
        count = (size_t)object->length;
    } else {
        for (const mj_ref_run *run = cls->runs, *end = run + cls->run_count; run < end; run++)
            mj_slots_visit(&MJ_AT(mj_ref, object, run->offset), run->count, low, high, visit, context);
        if (MJ_LIKELY(cls->shape != MJ_SHAPE_MIRROR)) return cls->instance_size;
        size = MJ_VALUE(uint32_t, object, Class_size);
        offset = cls->instance_size;
        count = MJ_VALUE(uint32_t, object, Class_static_refs);
    }
    mj_slots_visit(&MJ_AT(mj_ref, object, offset), count, low, high, visit, context);
    return size;
}

/* Visits all of an object's strong slots, and returns its size. */
MJ_INLINE size_t mj_object_visit(mj_object *object, const mj_class *cls, mj_slot_visitor *visit,
                                 void *context)
{
    return mj_object_visit_within(object, cls, 0, UINTPTR_MAX, visit, context);
}

/* The one slot that is not strong, in an object of MJ_SHAPE_REFERENCE. */
MJ_INLINE mj_ref *mj_referent_slot(mj_object *reference)
{
    return &MJ_VALUE(mj_ref, reference, Reference_referent);
}

/* Visits the referent too. */
MJ_INLINE size_t mj_object_visit_all_as(mj_object *object, const mj_class *cls, mj_slot_visitor *visit,
                                        void *context)
{
    if (MJ_UNLIKELY(cls->shape == MJ_SHAPE_REFERENCE)) visit(mj_referent_slot(object), context);
    return mj_object_visit(object, cls, visit, context);
}

MJ_INLINE size_t mj_object_visit_all(mj_object *object, mj_slot_visitor *visit, void *context)
{
    return mj_object_visit_all_as(object, mj_class_of(object), visit, context);
}

/* An object keeps its class's owner alive. A mirror or a ClassLoader also keeps this one; else it is NULL. */
MJ_INLINE mj_loader *mj_loader_represented(const mj_object *object, const mj_class *cls)
{
    if (cls->shape == MJ_SHAPE_LOADER) return MJ_VALUE(mj_loader *, object, ClassLoader_vmloader);
    if (cls->shape != MJ_SHAPE_MIRROR || !MJ_VALUE(uint32_t, object, Class_vmclass)) return NULL;
    return mj_mirrored(object)->owner;
}

/* These visit each slot exactly once, in an order that follows from the run alone. */

/* The slots of one thread: its own, its handles, its frames and its locks. */
void mj_thread_visit_roots(mj_thread *t, mj_visitor *visit, void *context);

typedef enum {
    MJ_ROOTS_YOUNG,  /* at least the strong slots that hold young objects, every loader's included */
    MJ_ROOTS_STRONG, /* without the loaders that can be unloaded, which live by objects and frames */
    MJ_ROOTS_ALL,    /* with those, and with the weak handles */
} mj_root_choice;

void mj_heap_visit_roots(mj_vm *vm, mj_root_choice choice, mj_visitor *visit, void *context);

/* Visits every object of a space in which no buffer is open. */
struct mj_space;
void mj_space_walk(const struct mj_space *space, void (*visit)(mj_object *object, void *context),
                   void *context);

/* Visits every object, dead or alive: the old generation, then eden, then the survivors. */
void mj_heap_walk(mj_vm *vm, void (*visit)(mj_object *object, void *context), void *context);

#endif
