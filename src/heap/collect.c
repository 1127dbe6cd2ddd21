/* Pauses: which collector runs, the resizing that follows, and telling everyone.
 *
 * The host may run Java or collect at any event or log line, so a pause does all of its work between the
 * two, and reads the heap's state only there. */
#include "heap/collect.h"

#include "core/event.h"
#include "core/upcalls.h"
#include "heap/references.h"
#include "heap/tlab.h"

/* With less than this left, the old generation is as good as full. */
enum { LEAST_OLD_FREE = 10000 };

/* One full collection in this many leaves no dead wood. */
enum { THOROUGH_INTERVAL = 4 };

static void begin(mj_thread *t, mj_pause *pause, mj_collect kind, const char *cause)
{
    mj_heap *heap = t->vm->heap;
    *pause = (mj_pause){.number = heap->pauses++, .request = heap->request};
    pause->collection = (mj_collection){.full = kind != MJ_COLLECT_MINOR, .cause = cause};
    mj_log_pause_start(t, pause);
    mj_raise(
        t, &(mj_event){.kind = MJ_EVENT_GC_START, .size = pause->request, .collection = &pause->collection});

    pause->start = mj_clock_now(t->vm);
    mj_heap_sample(heap, pause->before);
    mj_tlabs_retire(heap);
    mj_references_begin(heap, kind == MJ_COLLECT_SOFT);
}

static void count(mj_heap_statistics *statistics, const mj_pause *pause)
{
    int index = pause->collection.full;
    statistics->collections[index]++;
    statistics->pause_time[index] += pause->end - pause->start;
    statistics->last_start[index] = pause->start;
    statistics->last_end[index] = pause->end;
    memcpy(statistics->before[index], pause->before, sizeof pause->before);
    memcpy(statistics->after[index], pause->after, sizeof pause->after);
}

static void end(mj_thread *t, mj_pause *pause)
{
    mj_vm *vm = t->vm;
    mj_collection *collection = &pause->collection;
    mj_references_end(vm->heap);
    mj_heap_sample(vm->heap, pause->after);
    pause->end = mj_clock_now(vm);
    collection->before = pause->before[MJ_SPACE_HEAP].used;
    collection->after = pause->after[MJ_SPACE_HEAP].used;
    collection->threshold = vm->heap->threshold;
    count(&vm->heap->statistics, pause);
    mj_ledger_note_use(vm, MJ_AREA_HEAP, mj_minus(collection->after, vm->heap->dead_wood));
    uint64_t summary[] = {collection->full, collection->before, collection->after};
    mj_vm_record(vm, summary, sizeof summary);

    mj_management_after_collection(vm, collection->full, collection->cause);
    mj_classes_after_collection(t, collection->full);
    mj_fates_announce(t);
    mj_log_pause_end(t, pause);
    mj_raise(t, &(mj_event){.kind = MJ_EVENT_GC_END, .size = pause->request, .collection = collection});
}

static bool can_promote(const mj_heap *heap)
{
    return !mj_promotion_has_failed(heap) &&
           mj_sizing_can_promote(&heap->sizing, mj_old_room(heap), mj_young_used(heap));
}

static void resize_young(mj_heap *heap)
{
    mj_young_resize(heap, mj_sizing_young(heap->vm, &heap->sizing, mj_space_size(&heap->old)));
}

/* Nothing may move while a native holds a critical array. As under HotSpot's GCLocker, the collection is
 * left out, and the allocation that wanted it takes what room the old generation has. */
static bool is_pinned(const mj_vm *vm)
{
    for (const mj_thread *t = vm->oldest_thread; t; t = t->newer)
        if (t->critical_depth) return true;
    return false;
}

static void resize_after_full(mj_heap *heap)
{
    mj_old_resize(heap, mj_sizing_old(heap->vm, &heap->sizing, mj_space_size(&heap->old), mj_old_used(heap),
                                      heap->promotion_growth));
    heap->promotion_growth = 0;
    resize_young(heap);
}

/* Unlike HotSpot's, a collection that someone asked for always frees all that it can. */
static bool may_leave_dead_wood(const mj_heap *heap, mj_collect kind, const char *cause)
{
    return kind == MJ_COLLECT_FULL && cause == mj_allocation_failure && !MJ_OPTION(heap->vm, UseParallelGC) &&
           (heap->statistics.collections[true] + 1) % THOROUGH_INTERVAL != 0;
}

static void collect_full(mj_thread *t, mj_collect kind, const char *cause, const mj_pause *prelude)
{
    mj_heap *heap = t->vm->heap;
    mj_pause pause;
    begin(t, &pause, mj_adaptive_is_near_limit(&heap->adaptive) ? MJ_COLLECT_SOFT : kind, cause);
    pause.prelude = prelude;
    bool is_fragmented = MJ_OPTION(t->vm, UseFreeListOldGen) && mj_promotion_has_failed(heap);
    mj_mark(heap);
    mj_frames_forget_maps(t->vm);
    mj_classes_unload_unmarked(t->vm);
    heap->dead_wood = 0;
    if (MJ_OPTION(t->vm, UseFreeListOldGen))
        mj_sweep(heap);
    else if (may_leave_dead_wood(heap, kind, cause))
        heap->dead_wood = mj_keep_dead_wood(heap);
    mj_compact(heap, &pause);
    if (MJ_OPTION(t->vm, UseParallelGC)) {
        mj_adapt(heap, &pause.collection, pause.before[MJ_SPACE_HEAP].used);
    } else {
        resize_after_full(heap);
        heap->is_tight = mj_space_used(&heap->eden) && (is_fragmented || !can_promote(heap));
    }
    end(t, &pause);
}

/* HotSpot grows the old generation by the whole size of each object that it promotes and has no room for. */
static void grow_for_promoted(mj_heap *heap, char *promoted)
{
    while (mj_promotion_has_failed(heap)) {
        char *end = heap->old.end;
        size_t size = mj_object_size((mj_object *)promoted);
        promoted += size;
        if (promoted <= end) continue;
        mj_old_grow(heap, size);
        if (promoted > heap->old.end) return;
    }
}

/* Returns whether the old generation took what was promoted. */
static bool copy_and_promote(mj_heap *heap, mj_pause *pause)
{
    char *promoted = heap->old.top;
    mj_copy_young(heap, &pause->collection);
    uint64_t size = mj_space_size(&heap->old);
    grow_for_promoted(heap, promoted);
    heap->promotion_growth = mj_space_size(&heap->old) - size;
    pause->has_aged = !mj_promotion_has_failed(heap);
    return pause->has_aged;
}

/* Serial logs and counts a minor collection even if it calls it off. */
static void collect_young_as_serial(mj_thread *t, const char *cause, uint64_t wanted)
{
    mj_heap *heap = t->vm->heap;
    mj_pause pause;
    begin(t, &pause, MJ_COLLECT_MINOR, cause);
    uint64_t room = mj_old_room(heap);
    heap->is_tight = !can_promote(heap) || !copy_and_promote(heap, &pause);
    if (pause.has_aged)
        heap->threshold = mj_sizing_threshold(t->vm, mj_space_size(&heap->from), pause.collection.ages);
    mj_average_add(&heap->sizing.promoted, (double)MJ_MIN(pause.collection.promoted, room), MJ_SIZE_MEMORY);
    pause.has_sequel = heap->is_tight || heap->promotion_growth || wanted > mj_space_free(&heap->eden) ||
                       mj_old_free(heap) < LEAST_OLD_FREE;
    if (!pause.has_sequel) resize_young(heap);
    end(t, &pause);
    if (pause.has_sequel) collect_full(t, MJ_COLLECT_FULL, cause, &pause);
}

/* Parallel counts only on what the old generation has committed. Returns whether a full collection is due. */
static bool collect_young_as_parallel(mj_thread *t, const char *cause)
{
    mj_heap *heap = t->vm->heap;
    if (!mj_old_free(heap) || !mj_sizing_can_promote(&heap->sizing, mj_old_free(heap), mj_young_used(heap)))
        return true;
    mj_pause pause;
    begin(t, &pause, MJ_COLLECT_MINOR, cause);
    bool has_failed = mj_promotion_has_failed(heap) || !copy_and_promote(heap, &pause);
    mj_average_add(&heap->sizing.promoted, (double)pause.collection.promoted, MJ_SIZE_MEMORY);
    mj_adapt(heap, &pause.collection, pause.before[MJ_SPACE_HEAP].used);
    end(t, &pause);
    return has_failed;
}

void mj_collect_young(mj_thread *t, const char *cause, uint64_t wanted)
{
    if (is_pinned(t->vm)) return;
    if (!MJ_OPTION(t->vm, UseParallelGC)) {
        collect_young_as_serial(t, cause, wanted);
    } else if (collect_young_as_parallel(t, cause)) {
        collect_full(t, MJ_COLLECT_FULL, "Ergonomics", NULL);
    } else if (wanted > mj_space_free(&t->vm->heap->eden)) {
        mj_heap_collect(t, MJ_COLLECT_FULL, cause);
    }
}

void mj_heap_collect(mj_thread *t, mj_collect kind, const char *cause)
{
    if (is_pinned(t->vm)) return;
    if (kind == MJ_COLLECT_MINOR) {
        mj_collect_young(t, cause, 0);
        return;
    }
    if (MJ_OPTION(t->vm, UseParallelGC)) collect_young_as_parallel(t, cause);
    collect_full(t, kind, cause, NULL);
}
