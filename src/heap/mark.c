/* Marking, for a full collection.
 *
 * An object's first bit is set when it is found, without touching it. It then goes through a stack and a
 * short prefetching queue, and its other bits are set when it is scanned. */
#include "heap/collect.h"

#include "heap/references.h"
#include "heap/walk.h"

enum { QUEUE_SIZE = 8 };

/* The part of the stack whose pages are kept for the next collection. */
#define KEPT_STACK (256 * MJ_KB)

typedef struct marker {
    mj_vm *vm;
    mj_ref *top; /* of the stack */
} marker;

MJ_INLINE void push(mj_ref *slot, void *context)
{
    marker *m = context;
    mj_ref ref = *slot;
    if (!ref || mj_is_marked(m->vm, ref)) return;
    mj_set_mark(m->vm, ref);
    *m->top++ = ref;
}

static void keep(mj_ref *slot, void *context)
{
    push(slot, context);
}

/* By value, so that the caller's marker can stay in registers. */
static MJ_COLD marker mark_loader(marker m, mj_loader *loader)
{
    loader->is_marked = true;
    mj_roots_visit(&loader->roots, keep, &m);
    return m;
}

MJ_INLINE void keep_loader(marker *m, mj_loader *loader)
{
    if (MJ_UNLIKELY(!loader->is_marked)) *m = mark_loader(*m, loader);
}

MJ_INLINE void scan(marker *m, mj_ref ref)
{
    mj_object *object = mj_object_at(m->vm, ref);
    const mj_class *cls = mj_class_at(m->vm, object->class_id);
    mj_mark_words(m->vm, ref, mj_object_visit(object, cls, push, m) / 8);
    keep_loader(m, cls->owner);
    if (MJ_LIKELY(cls->shape == MJ_SHAPE_PLAIN || mj_class_is_array(cls))) return;
    if (cls->shape == MJ_SHAPE_REFERENCE) {
        mj_ref *slot = mj_referent_slot(object);
        if (*slot && !mj_is_marked(m->vm, *slot) && !mj_reference_discover(m->vm->heap, object))
            push(slot, m);
    }
    mj_loader *represented = mj_loader_represented(object, cls);
    if (represented) keep_loader(m, represented);
}

static void trace(void *context)
{
    marker m = *(marker *)context;
    const mj_ref *bottom = mj_mark_stack(m.vm);
    mj_ref queue[QUEUE_SIZE];
    for (size_t queued = 0, served = 0;;) {
        while (m.top > bottom && queued - served < QUEUE_SIZE) {
            mj_ref ref = queue[queued++ % QUEUE_SIZE] = *--m.top;
            __builtin_prefetch(&mj_object_at(m.vm, ref)->class_id);
        }
        if (served == queued) break;
        scan(&m, queue[served++ % QUEUE_SIZE]);
    }
    *(marker *)context = m;
}

static void clear_if_dead(mj_ref *slot, void *context)
{
    const marker *m = context;
    if (!mj_is_marked(m->vm, *slot)) *slot = 0;
}

static mj_ref survivor(const mj_vm *vm, mj_ref object)
{
    return mj_is_marked(vm, object) ? object : 0;
}

void mj_mark(mj_heap *heap)
{
    mj_vm *vm = heap->vm;
    marker m = {vm, mj_mark_stack(vm)};
    MJ_VEC_EACH (loader, &vm->loaders) (*loader)->is_marked = (*loader)->is_permanent;
    mj_heap_visit_roots(vm, MJ_ROOTS_STRONG, keep, &m);
    for (mj_thread *t = vm->oldest_thread; t; t = t->newer)
        for (mj_frame *frame = mj_frame_java(t->frame); frame; frame = mj_frame_java(frame->caller))
            keep_loader(&m, frame->method->holder->owner);
    trace(&m);
    mj_references_settle(heap, &(mj_tracer){clear_if_dead, keep, trace, &m});
    mj_roots_visit(&vm->weak, clear_if_dead, &m);
    mj_fates_decide(vm, true, survivor);

    /* Each object takes at least 16 bytes, and at most 4 of the stack. */
    uint64_t deepest = mj_align_up(mj_heap_used(heap) / 4, MJ_PAGE);
    if (deepest > KEPT_STACK) mj_pages_release((char *)mj_mark_stack(vm) + KEPT_STACK, deepest - KEPT_STACK);
}
