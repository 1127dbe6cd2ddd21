/* A maximum size that the host changes in the middle of a run. No space moves: each was reserved far larger
 * than its account, and only the accounts change. */
#include <inttypes.h>

#include "heap/spaces.h"

static mj_generations allowed(const mj_heap *heap)
{
    mj_generations now = mj_generations_committed(heap), max = heap->sizing.max;
    return (mj_generations){MJ_MIN(now.young, max.young), MJ_MIN(now.old, max.old)};
}

static uint64_t eden_size(const mj_heap *heap, uint64_t young)
{
    return young - 2 * mj_sizing_survivor(heap->vm, young);
}

/* Shrinks the heap to its limit if no object has to move for that. */
static bool shrink_in_place(mj_heap *heap)
{
    mj_generations sizes = allowed(heap), now = mj_generations_committed(heap);
    bool old_fits = sizes.old == now.old || mj_space_used(&heap->old) <= sizes.old;
    bool young_fits =
        sizes.young == now.young || (mj_space_used(&heap->eden) <= eden_size(heap, sizes.young) &&
                                     mj_space_used(&heap->from) <= mj_sizing_survivor(heap->vm, sizes.young));
    heap->is_over_limit = !old_fits || !young_fits;
    if (!heap->is_over_limit) mj_generations_shrink(heap, sizes);
    return !heap->is_over_limit;
}

bool mj_heap_meet_limit(mj_thread *t)
{
    /* Not mj_allocation_failure itself, since a collection for that may leave dead wood. */
    static const char cause[] = "Allocation Failure";
    mj_heap *heap = t->vm->heap;
    mj_heap_collect(t, MJ_COLLECT_FULL, cause);
    if (shrink_in_place(heap)) return true;
    mj_heap_collect(t, MJ_COLLECT_SOFT, cause);
    if (shrink_in_place(heap)) return true;

    /* With the young generation empty this is the state after a failed promotion, from which a full
     * collection moves what is too much for the old generation to eden. */
    mj_generations sizes = allowed(heap);
    if (mj_young_used(heap) || mj_space_used(&heap->old) > sizes.old + eden_size(heap, sizes.young))
        return false;
    mj_generations_shrink(heap, sizes);
    heap->is_over_limit = false;
    mj_heap_collect(t, MJ_COLLECT_FULL, cause);
    return true;
}

/* The largest heap of these proportions that the spaces' addresses have room for. */
static uint64_t largest(const mj_heap *heap, double young_share)
{
    const char *lower = MJ_MIN(heap->from.start, heap->to.start),
               *upper = MJ_MAX(heap->from.start, heap->to.start);
    uint64_t survivors =
        (uint64_t)MJ_MIN(heap->eden.start - lower, mj_range_at(heap->vm, MJ_RANGE_HEAP_TABLES) - upper);
    uint64_t young = MJ_MIN((uint64_t)(upper - heap->eden.start),
                            survivors * (uint64_t)(MJ_OPTION(heap->vm, SurvivorRatio) + 1));
    return MJ_MIN((uint64_t)(lower - heap->old.start), (uint64_t)((double)young / young_share));
}

bool mj_heap_set_limit(mj_vm *vm, uint64_t size, mj_error *error)
{
    mj_heap *heap = vm->heap;
    mj_sizing *sizing = &heap->sizing;
    double young_share = (double)sizing->max.young / (double)(sizing->max.young + sizing->max.old);
    if (size > largest(heap, young_share))
        return mj_fail(error, NULL, "this VM's heap can be at most %" PRIu64 "m",
                       largest(heap, young_share) / MJ_MB);
    mj_sizing_change_max(vm, sizing, size, young_share);
    shrink_in_place(heap);
    mj_heap_notice_watchers(vm);
    return true;
}
