#include "heap/tlab.h"

#include "core/event.h"

enum {
    LEAST_SIZE = 2048,
    REFILLS = 50,        /* that a thread should need between two collections */
    WASTE_FRACTION = 64, /* of a buffer, that may be given up to get a new one */
    WASTE_STEP = 32,     /* added to that by each object that goes outside it */
    ZEROING_STEP = 8192, /* small enough that objects are born in the first-level cache */
};

static bool wants_each_allocation(const mj_vm *vm)
{
    return MJ_OPTION(vm, GCStressInterval) || vm->ledger.faults[MJ_AREA_HEAP].times ||
           mj_is_watched(vm, MJ_EVENT_ALLOC);
}

void mj_heap_notice_watchers(mj_vm *vm)
{
    for (mj_thread *t = vm->oldest_thread; t; t = t->newer) t->tlab.limit = t->tlab.top;
}

char *mj_tlab_take(mj_thread *t, size_t size)
{
    mj_tlab *tlab = &t->tlab;
    char *memory = tlab->top;
    if (size > (size_t)(tlab->end - memory)) return NULL;
    tlab->top += size;
    size_t ahead = wants_each_allocation(t->vm) ? 0 : MJ_MIN(tlab->end - tlab->top, ZEROING_STEP);
    uint64_t unsampled = mj_tags_until_sample(t);
    ahead = MJ_MIN(ahead, unsampled);
    mj_space_zero(&t->vm->heap->eden, tlab->limit, tlab->top + ahead);
    tlab->limit = tlab->top + ahead;
    return memory;
}

static uint64_t desired_size(mj_thread *t)
{
    const mj_vm *vm = t->vm;
    if (!t->tlab.share) t->tlab.share = 1 / vm->heap->allocating_threads;
    /* Stress poisons each buffer after a few objects, so a large one would only cost time. */
    if (MJ_OPTION(vm, GCStressInterval)) return LEAST_SIZE;
    uint64_t size = (uint64_t)MJ_OPTION(vm, TLABSize);
    if (!size) size = (uint64_t)((double)mj_space_size(&vm->heap->eden) * t->tlab.share / REFILLS);
    return mj_align_down(MJ_MAX(size, LEAST_SIZE), 8);
}

char *mj_tlab_refill(mj_thread *t, size_t size)
{
    mj_heap *heap = t->vm->heap;
    mj_tlab *tlab = &t->tlab;
    if (!MJ_OPTION(t->vm, UseTLAB) || size > mj_space_free(&heap->eden)) return NULL;
    if (tlab->end - tlab->top > tlab->waste_limit) {
        tlab->waste_limit += WASTE_STEP;
        return NULL;
    }
    mj_tlab_retire(t);
    uint64_t spare = MJ_MIN(desired_size(t), mj_space_free(&heap->eden) - size);
    spare = MJ_MIN(spare, heap->until_moment);
    heap->until_moment -= spare;
    tlab->start = tlab->top = tlab->limit = mj_space_take(&heap->eden, size + spare);
    tlab->end = heap->eden.top;
    tlab->refills++;
    tlab->waste_limit = (uint32_t)(spare / WASTE_FRACTION);
    return mj_tlab_take(t, size);
}

void mj_tlab_mark_gap(const mj_tlab *tlab)
{
    if (tlab->top == tlab->end) return;
    ((mj_object *)tlab->top)->lock = (uint32_t)((tlab->end - tlab->top) / 8);
    ((mj_object *)tlab->top)->hash = MJ_HASH_GAP;
}

void mj_tlab_erase_gap(const mj_tlab *tlab)
{
    if (tlab->top != tlab->end) memset(tlab->top, 0, offsetof(mj_object, class_id));
}

void mj_tlab_retire(mj_thread *t)
{
    mj_tlab *tlab = &t->tlab;
    mj_tlab_mark_gap(tlab);
    tlab->allocated = mj_thread_allocated(t);
    tlab->wasted += (uint64_t)(tlab->end - tlab->top);
    tlab->start = tlab->top = tlab->limit = tlab->end = NULL;
}

static void average_in(float *average, float sample)
{
    *average += 0.35F * (sample - *average);
}

void mj_tlabs_retire(mj_heap *heap)
{
    uint64_t used = mj_space_used(&heap->eden);
    bool is_telling = used > mj_space_size(&heap->eden) / 2;
    unsigned allocating = 0;
    for (mj_thread *t = heap->vm->oldest_thread; t; t = t->newer) {
        mj_tlab_retire(t);
        uint64_t recent = t->tlab.allocated - t->tlab.allocated_before;
        t->tlab.allocated_before = t->tlab.allocated;
        if (!recent || !is_telling) continue;
        allocating++;
        average_in(&t->tlab.share, (float)MJ_MIN(recent, used) / (float)used);
    }
    if (allocating) average_in(&heap->allocating_threads, (float)allocating);
}
