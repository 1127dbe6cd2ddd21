#include "heap/references.h"

#include "core/upcalls.h"
#include "heap/walk.h"

/* SoftReference.clock, or NULL before that class has a mirror. */
static int64_t *soft_clock(const mj_vm *vm)
{
    const mj_class *cls = MJ_CLASS(vm, SoftReference);
    mj_object *mirror = cls ? mj_mirror(cls) : NULL;
    return mirror ? &MJ_VALUE(int64_t, mirror, SoftReference_clock) : NULL;
}

void mj_references_begin(mj_heap *heap, bool clears_soft)
{
    const mj_vm *vm = heap->vm;
    const int64_t *clock = soft_clock(vm);
    int64_t free_megabytes =
        (int64_t)(mj_minus((uint64_t)MJ_OPTION(vm, MaxHeapSize), heap->used_after_collection) / MJ_MB);
    int64_t life;
    if (__builtin_mul_overflow(free_megabytes, MJ_OPTION(vm, SoftRefLRUPolicyMSPerMB), &life))
        life = INT64_MAX;
    heap->soft_cutoff = clears_soft ? INT64_MAX : (clock ? *clock : 0) - life;
    heap->is_discovering = true;
}

void mj_references_end(mj_heap *heap)
{
    int64_t *clock = soft_clock(heap->vm);
    if (clock) *clock = mj_clock_now(heap->vm) / MJ_MILLISECOND;
    heap->used_after_collection = mj_heap_used(heap);
    if (heap->pending) mj_queue_wake_all(&heap->pending_waiters);
}

bool mj_reference_discover(mj_heap *heap, mj_object *reference)
{
    mj_strength strength = mj_class_of(reference)->strength;
    if (!heap->is_discovering || strength == MJ_STRONG) return false;
    if (strength == MJ_SOFT && MJ_VALUE(int64_t, reference, SoftReference_timestamp) >= heap->soft_cutoff)
        return false;
    /* A final reference keeps its referent when it becomes inactive, which `next` then says. */
    if (strength == MJ_FINAL && MJ_VALUE(mj_ref, reference, Reference_next)) return false;
    MJ_VEC_PUSH(&heap->vm->pool, &heap->discovered[strength], mj_encode(reference));
    return true;
}

/* It needs no barrier: a minor collection discovers only young references, and a full one redoes cards. */
static void make_pending(mj_heap *heap, mj_object *reference)
{
    MJ_VALUE(mj_ref, reference, Reference_discovered) = heap->pending;
    heap->pending = mj_encode(reference);
}

static void clear_dead(mj_heap *heap, mj_strength strength, const mj_tracer *tracer)
{
    MJ_VEC_EACH (ref, &heap->discovered[strength]) {
        mj_object *reference = mj_object_at(heap->vm, *ref);
        tracer->clear_if_dead(mj_referent_slot(reference), tracer->context);
        if (!*mj_referent_slot(reference)) make_pending(heap, reference);
    }
    heap->discovered[strength].count = 0;
}

/* All are judged before any is kept, so that objects which reach each other are finalized together. */
static void keep_finalizable(mj_heap *heap, const mj_tracer *tracer)
{
    MJ_VEC_EACH (ref, &heap->discovered[MJ_FINAL]) {
        mj_object *reference = mj_object_at(heap->vm, *ref);
        mj_ref referent = *mj_referent_slot(reference);
        tracer->clear_if_dead(&referent, tracer->context);
        if (referent) continue;
        MJ_VALUE(mj_ref, reference, Reference_next) = *ref;
        make_pending(heap, reference);
    }
    MJ_VEC_EACH (ref, &heap->discovered[MJ_FINAL])
        tracer->keep(mj_referent_slot(mj_object_at(heap->vm, *ref)), tracer->context);
    heap->discovered[MJ_FINAL].count = 0;
    tracer->trace(tracer->context);
}

void mj_references_settle(mj_heap *heap, const mj_tracer *tracer)
{
    heap->is_discovering = false;
    clear_dead(heap, MJ_SOFT, tracer);
    clear_dead(heap, MJ_WEAK, tracer);
    keep_finalizable(heap, tracer);
    clear_dead(heap, MJ_PHANTOM, tracer);
}

bool mj_heap_has_pending(const mj_vm *vm)
{
    return vm->heap->pending != 0;
}

mj_object *mj_heap_take_pending(mj_vm *vm)
{
    mj_object *first = mj_decode(vm, vm->heap->pending);
    vm->heap->pending = 0;
    return first;
}

void mj_heap_wait_for_pending(mj_thread *t)
{
    while (!mj_heap_has_pending(t->vm)) mj_queue_wait(t, &t->vm->heap->pending_waiters);
}
