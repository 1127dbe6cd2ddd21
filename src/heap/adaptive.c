#include "heap/adaptive.h"

#include "heap/spaces.h"

/* Nanoseconds, near what `java -Xint -XX:+UseParallelGC` takes on two processors. */
#define TICK_PRICE 30.0
#define ALLOCATED_BYTE_PRICE 0.25
static const double pause_prices[2] = {300e3, 1500e3}, live_byte_prices[2] = {2, 3};

enum { MINOR, FULL };

/* HotSpot's constants. */
enum {
    COST_MEMORY = 4,      /* collections that the average cost remembers */
    SETTLING = 5,         /* minor collections before survivors and the threshold adapt */
    GROWTH_PERCENT = 20,  /* of a space, in one step */
    STARTUP_PERCENT = 80, /* more at first; it halves with every eighth minor or second full collection */
    SHRINK_PERCENT = 5,
    MOST_HOPELESS = 5,
};

static void note_cost(mj_heap *heap, const mj_collection *collection, uint64_t live)
{
    mj_adaptive *adaptive = &heap->adaptive;
    int kind = collection->full;
    double pause = pause_prices[kind] + live_byte_prices[kind] * (double)live;
    adaptive->other_work += pause;
    double now = (double)mj_ticks(heap->vm) * TICK_PRICE + adaptive->other_work;
    mj_average_add(&adaptive->costs[kind], pause / (now - adaptive->last_end[kind]), COST_MEMORY);
    adaptive->last_end[kind] = now;
}

static double total_cost(const mj_adaptive *adaptive)
{
    return MJ_MIN(adaptive->costs[MINOR].mean + adaptive->costs[FULL].mean, 1.0);
}

/* While collecting takes too long, a space grows by its collector's part in that. Otherwise it shrinks. */
static uint64_t step(const mj_heap *heap, int kind, uint64_t size, uint64_t most)
{
    const mj_adaptive *adaptive = &heap->adaptive;
    double cost = total_cost(adaptive), goal = 1 / (1 + (double)MJ_OPTION(heap->vm, GCTimeRatio));
    if (cost <= goal) {
        size -= mj_align_down(size * SHRINK_PERCENT / 100, MJ_PARALLEL_UNIT);
    } else {
        uint64_t halvings = MJ_MIN(adaptive->costs[kind].count / (kind == FULL ? 2 : 8), 8);
        double percent = (GROWTH_PERCENT + (STARTUP_PERCENT >> halvings)) * adaptive->costs[kind].mean / cost;
        size += mj_align_up((uint64_t)((double)size * percent / 100), MJ_PARALLEL_UNIT);
    }
    return mj_clamp(size, MJ_PARALLEL_UNIT, most);
}

/* Returns the size for a survivor space. Objects are promoted sooner if copying them is the greater cost. */
static uint64_t adapt_survivors(mj_heap *heap)
{
    const mj_adaptive *adaptive = &heap->adaptive;
    if (adaptive->costs[MINOR].count < SETTLING) return mj_space_size(&heap->from);
    uint64_t wanted = mj_align_up(mj_average_padded(&adaptive->survivors), MJ_PARALLEL_UNIT);
    uint64_t most = mj_sizing_max_survivor(heap->vm, heap->sizing.max.young);
    double minor = adaptive->costs[MINOR].mean, full = adaptive->costs[FULL].mean;
    if (wanted > most || minor > full * 1.1)
        heap->threshold -= heap->threshold > 1;
    else if (full > minor * 1.1)
        heap->threshold += heap->threshold < MJ_OPTION(heap->vm, MaxTenuringThreshold);
    return mj_clamp(wanted, MJ_PARALLEL_UNIT, most);
}

static void adapt_young(mj_heap *heap, const mj_collection *collection)
{
    mj_adaptive *adaptive = &heap->adaptive;
    bool has_overflowed = mj_space_free(&heap->from) < MJ_MIN(collection->promoted, MJ_PARALLEL_UNIT / 8);
    mj_average_add(&adaptive->survivors,
                   (double)(collection->copied + (has_overflowed ? collection->promoted : 0)),
                   MJ_SIZE_MEMORY);
    uint64_t survivor = adapt_survivors(heap), eden = mj_space_size(&heap->eden);
    adaptive->eden = step(heap, MINOR, eden, heap->sizing.max.young);
    /* HotSpot's eden can grow only when the survivor space beside it is the empty one: every second time. */
    bool is_hemmed_in = heap->from.start > heap->eden.start;
    mj_young_reshape(heap, is_hemmed_in ? MJ_MIN(adaptive->eden, eden) : adaptive->eden, survivor);
}

static void adapt_old(mj_heap *heap)
{
    mj_adaptive *adaptive = &heap->adaptive;
    uint64_t used = mj_space_used(&heap->old), most = heap->sizing.max.old;
    uint64_t headroom = adaptive->headroom ? adaptive->headroom : heap->sizing.initial.old;
    adaptive->headroom = step(heap, FULL, headroom, mj_minus(most, used));
    uint64_t size = used + adaptive->headroom + mj_average_padded(&heap->sizing.promoted);
    mj_old_resize(heap, MJ_MAX(mj_align_up(size, MJ_PARALLEL_UNIT), heap->sizing.initial.old));
}

static bool is_nearly_full(const mj_vm *vm, mj_usage usage)
{
    return usage.used * 100 > usage.max * (uint64_t)(100 - MJ_OPTION(vm, GCHeapFreeLimit));
}

static void check_overhead(mj_heap *heap)
{
    const mj_vm *vm = heap->vm;
    mj_adaptive *adaptive = &heap->adaptive;
    mj_usage usage[MJ_SPACE_COUNT];
    mj_heap_usage(vm, usage);
    bool is_hopeless = total_cost(adaptive) * 100 > (double)MJ_OPTION(vm, GCTimeLimit) &&
                       is_nearly_full(vm, usage[MJ_SPACE_OLD]) && is_nearly_full(vm, usage[MJ_SPACE_EDEN]);
    adaptive->hopeless = is_hopeless && MJ_OPTION(vm, UseGCOverheadLimit) ? adaptive->hopeless + 1 : 0;
    adaptive->has_given_up = adaptive->hopeless == MOST_HOPELESS;
    if (adaptive->has_given_up) adaptive->hopeless = 0;
}

void mj_adapt(mj_heap *heap, const mj_collection *collection, uint64_t used_before)
{
    heap->adaptive.crawl = 0;
    /* A collection that the program asks for says nothing about the sizes. */
    if (!MJ_OPTION(heap->vm, UseAdaptiveSizePolicy) || strcmp(collection->cause, "System.gc()") == 0) return;
    uint64_t allocated = mj_minus(used_before, heap->used_after_collection);
    heap->adaptive.other_work += (double)allocated * ALLOCATED_BYTE_PRICE;
    if (collection->full) {
        note_cost(heap, collection, mj_heap_used(heap));
        check_overhead(heap);
        adapt_old(heap);
        if (heap->adaptive.eden) mj_young_reshape(heap, heap->adaptive.eden, mj_space_size(&heap->from));
    } else {
        note_cost(heap, collection, collection->copied + collection->promoted);
        adapt_young(heap, collection);
    }
}

bool mj_adaptive_is_near_limit(const mj_adaptive *adaptive)
{
    return adaptive->hopeless == MOST_HOPELESS - 1;
}
