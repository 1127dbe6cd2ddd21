#include "heap/stress.h"

#include "heap/walk.h"

/* Work on the whole heap is spread out so that it averages this many bytes for each stress collection. */
#define VERIFIED_BYTES (256 * MJ_KB)
enum { VERIFICATIONS_PER_FULL = 4, MOMENTS_PER_FULL = 8 };

/* ---- Verifying ---- */

static void note_object(mj_object *object, void *context)
{
    mj_vm *vm = context;
    const char *cls = (const char *)mj_class_of(object);
    if (cls < vm->pool.start || cls >= vm->pool.top || object->hash > INT32_MAX ||
        mj_object_size(object) < MJ_ARRAY_BASE)
        mj_vm_fail(vm, "the heap is damaged: the object at %#x has a bad header", mj_encode(object));
    mj_set_mark(vm, mj_encode(object));
}

static void check_root(mj_ref *slot, void *context)
{
    if (!mj_is_marked(context, *slot))
        mj_vm_fail(context, "the heap is damaged: the root at %p holds %#x, which is no object", (void *)slot,
                   *slot);
}

static void check_field(mj_ref *slot, void *context)
{
    const mj_object *holder = context;
    mj_vm *vm = mj_vm_of(holder);
    bool needs_card = mj_encode(holder) < vm->young_floor && *slot >= vm->young_floor;
    const char *fault = NULL;
    if (*slot && !mj_is_marked(vm, *slot))
        fault = "is no object";
    else if (needs_card && *mj_card_of(vm, slot) == MJ_CARD_CLEAN)
        fault = "was stored without the barrier";
    if (fault)
        mj_vm_fail(vm, "the heap is damaged: offset %td of a %s holds %#x, which %s",
                   (char *)slot - (char *)holder, mj_class_of(holder)->name->text, *slot, fault);
}

static void check_object(mj_object *object, void *context)
{
    mj_object_visit_all(object, check_field, object);
}

void mj_heap_verify(mj_vm *vm)
{
    mj_heap_walk(vm, note_object, vm);
    mj_heap_visit_roots(vm, MJ_ROOTS_ALL, check_root, vm);
    mj_heap_walk(vm, check_object, NULL);
    mj_space_clear_marks(vm, &vm->heap->old);
    mj_space_clear_marks(vm, &vm->heap->eden);
    mj_space_clear_marks(vm, &vm->heap->from);
}

/* ---- Extra collections ---- */

void mj_stress_allocation(mj_thread *t)
{
    mj_heap *heap = t->vm->heap;
    uint64_t interval = (uint64_t)MJ_OPTION(t->vm, GCStressInterval);
    if (!interval || ++heap->stress_allocations % interval) return;
    uint64_t round = heap->stress_allocations / interval, period = 1 + mj_heap_used(heap) / VERIFIED_BYTES;
    if (round % period == 0) mj_heap_verify(t->vm);
    bool is_full = round % (period * VERIFICATIONS_PER_FULL) == 0;
    mj_heap_collect(t, is_full ? MJ_COLLECT_FULL : MJ_COLLECT_MINOR, "Stress");
}

/* Intervals of every order of size, so that a short program meets some and a long one is not swamped:
 * they average a little under one eden. */
static void choose_moment(mj_heap *heap)
{
    uint64_t scale = mj_space_size(&heap->eden) * 8 >> mj_random_below(&heap->moments, 10);
    heap->until_moment = mj_align_down(mj_random_below(&heap->moments, scale), 8);
}

void mj_moments_init(mj_heap *heap)
{
    heap->moments = mj_random_stream(heap->vm->config.seed, "collections", 0);
    heap->until_moment = UINT64_MAX;
    if (heap->vm->config.seed) choose_moment(heap);
}

void mj_moments_pass(mj_thread *t, size_t size)
{
    mj_heap *heap = t->vm->heap;
    if (size <= heap->until_moment) {
        heap->until_moment -= size;
        return;
    }
    choose_moment(heap);
    bool is_full = mj_random_below(&heap->moments, MOMENTS_PER_FULL) == 0;
    mj_heap_collect(t, is_full ? MJ_COLLECT_FULL : MJ_COLLECT_MINOR, "Seed");
}
