#include "heap/spaces.h"

#include <inttypes.h>

#include "core/upcalls.h"
#include "heap/stress.h"

/* The last page is left out, so that the end of every space has a reference. */
#define RESERVED (MJ_RANGE_HEAP_TABLES - MJ_RANGE_HEAP - MJ_HUGE_PAGE)

/* A short run uses little of a space, and should not pay for clearing a huge page of it. */
#define SMALL_PAGES_UP_TO MJ_HUGE_PAGE

/* As a reference or a class id, this leads to nothing that is in use. */
enum { POISON = 0xF5 };

#define NAME(constant, name) name,
const char *const mj_space_names[MJ_SPACE_COUNT] = {MJ_SPACES(NAME)};
#undef NAME

mj_space_id mj_space_of(const mj_heap *heap, mj_ref object)
{
    if (object < heap->vm->young_floor) return MJ_SPACE_OLD;
    bool is_in_eden = object >= mj_ref_at(heap->eden.start) && object < mj_ref_at(heap->eden.top);
    return is_in_eden ? MJ_SPACE_EDEN : MJ_SPACE_FROM;
}

void mj_space_zero(const mj_space *space, char *start, const char *end)
{
    if (end > space->touched) {
        mj_pages_anticipate(start, end);
        end = space->touched;
    }
    if (start < end) memset(start, 0, (size_t)(end - start));
}

void mj_space_set_top(const mj_heap *heap, mj_space *space, char *top)
{
    if (MJ_OPTION(heap->vm, GCStressInterval) && top < space->top)
        memset(top, POISON, (size_t)(space->top - top));
    space->touched = MJ_MAX(space->touched, space->top);
    space->top = top;
}

void mj_space_clear_marks(const mj_vm *vm, const mj_space *space)
{
    size_t first = mj_block_from(space->start);
    memset(mj_mark_bits(vm) + first, 0, (mj_block_from(space->top) - first) * sizeof(uint64_t));
}

/* Pages go back only when the space shrinks: those that promotion overflowed into will be needed again. */
static void set_size(mj_space *space, uint64_t size)
{
    bool shrinks = size < mj_space_size(space);
    space->end = space->start + size;
    char *kept = (char *)mj_align_up((uintptr_t)MJ_MAX(space->end, space->top), MJ_PAGE);
    if (!shrinks || space->touched <= kept) return;
    mj_pages_release(kept, mj_align_up((uint64_t)(space->touched - kept), MJ_PAGE));
    space->touched = kept;
}

static void set_young_size(mj_heap *heap, uint64_t size, uint64_t survivor)
{
    set_size(&heap->eden, size - 2 * survivor);
    set_size(&heap->from, survivor);
    set_size(&heap->to, survivor);
}

/* The most that a generation of this size can become. */
static uint64_t attainable(const mj_heap *heap, uint64_t size, uint64_t max)
{
    return size +
           MJ_MIN(mj_minus(max, size), mj_align_down(mj_ledger_room(heap->vm, MJ_AREA_HEAP), 64 * MJ_KB));
}

static void account(mj_heap *heap, uint64_t before, uint64_t after)
{
    if (after > before)
        mj_ledger_commit(heap->vm, MJ_AREA_HEAP, after - before);
    else
        mj_ledger_release(heap->vm, MJ_AREA_HEAP, before - after);
}

uint64_t mj_old_room(const mj_heap *heap)
{
    uint64_t most = attainable(heap, mj_space_size(&heap->old), heap->sizing.max.old);
    return mj_minus(most, mj_old_used(heap));
}

void mj_old_resize(mj_heap *heap, uint64_t size)
{
    uint64_t before = mj_space_size(&heap->old);
    size = mj_align_up(MJ_MAX(size, MJ_MIN(mj_space_used(&heap->old), before)), MJ_PAGE);
    size = MJ_MIN(size, attainable(heap, before, heap->sizing.max.old));
    account(heap, before, size);
    set_size(&heap->old, size);
}

void mj_old_grow(mj_heap *heap, uint64_t size)
{
    if (MJ_OPTION(heap->vm, UseParallelGC)) size = mj_align_up(size, MJ_PARALLEL_UNIT);
    mj_old_resize(heap, mj_space_size(&heap->old) + MJ_MAX(size, MJ_LEAST_RESIZE));
}

mj_generations mj_generations_committed(const mj_heap *heap)
{
    return (mj_generations){mj_space_size(&heap->eden) + 2 * mj_space_size(&heap->from),
                            mj_space_size(&heap->old)};
}

void mj_generations_shrink(mj_heap *heap, mj_generations sizes)
{
    mj_generations before = mj_generations_committed(heap);
    account(heap, before.young + before.old, sizes.young + sizes.old);
    set_size(&heap->old, sizes.old);
    if (sizes.young != before.young)
        set_young_size(heap, sizes.young, mj_sizing_survivor(heap->vm, sizes.young));
}

void mj_young_resize(mj_heap *heap, uint64_t size)
{
    uint64_t before = mj_generations_committed(heap).young;
    if (mj_space_used(&heap->from) || heap->eden.top > heap->eden.end) return;
    if (size < before && mj_space_used(&heap->eden)) return;
    size = MJ_MIN(size, attainable(heap, before, heap->sizing.max.young));
    account(heap, before, size);
    set_young_size(heap, size, mj_sizing_survivor(heap->vm, size));
}

void mj_young_reshape(mj_heap *heap, uint64_t eden, uint64_t survivor)
{
    if (mj_space_used(&heap->eden) || mj_promotion_has_failed(heap)) return;
    survivor = MJ_MAX(survivor, mj_align_up(mj_space_used(&heap->from), MJ_PARALLEL_UNIT));
    uint64_t before = mj_generations_committed(heap).young;
    uint64_t size = mj_clamp(eden + 2 * survivor, heap->sizing.initial.young,
                             attainable(heap, before, heap->sizing.max.young));
    if (size < 2 * survivor + MJ_PARALLEL_UNIT) return;
    account(heap, before, size);
    set_young_size(heap, size, survivor);
}

/* Shares out the range in proportion to what each space may need: old must be able to take all of the
 * young generation on top of its own, and eden a survivor's worth. */
static bool place_spaces(mj_heap *heap, mj_error *error)
{
    mj_generations max = heap->sizing.max;
    uint64_t survivor = mj_sizing_max_survivor(heap->vm, max.young), total = 0;
    mj_space *spaces[] = {&heap->old, &heap->from, &heap->eden, &heap->to};
    uint64_t pages[] = {max.old + max.young, survivor, max.young, survivor};
    for (size_t i = 0; i < MJ_COUNT(pages); i++) {
        pages[i] = mj_align_up(pages[i], MJ_HUGE_PAGE) / MJ_HUGE_PAGE;
        total += pages[i];
    }
    if (total > RESERVED / MJ_HUGE_PAGE) {
        double fitting = (double)pages[0] / (double)total * RESERVED;
        return mj_fail(error, NULL,
                       "Too large maximum heap: with these proportions the limit is %" PRIu64 "g",
                       (uint64_t)fitting / MJ_GB);
    }
    char *start = mj_range_at(heap->vm, MJ_RANGE_HEAP);
    for (size_t i = 0; i < MJ_COUNT(pages); i++) {
        *spaces[i] = (mj_space){start, start, start, start};
        uint64_t share = pages[i] * (RESERVED / MJ_HUGE_PAGE) / total * MJ_HUGE_PAGE;
        mj_pages_prefer_huge(start + SMALL_PAGES_UP_TO, start + share);
        start += share;
    }
    return true;
}

static bool is_adaptive(const mj_vm *vm)
{
    return MJ_OPTION(vm, UseParallelGC) && MJ_OPTION(vm, UseAdaptiveSizePolicy);
}

bool mj_heap_init(mj_vm *vm, mj_error *error)
{
    mj_heap *heap = vm->heap = MJ_POOL_NEW(&vm->pool, mj_heap);
    heap->vm = vm;
    if (!mj_sizing_init(vm, &heap->sizing, error) || !place_spaces(heap, error)) return false;
    uint64_t initial = heap->sizing.initial.young + heap->sizing.initial.old;
    if (!mj_ledger_commit(vm, MJ_AREA_HEAP, initial))
        return mj_fail(error, NULL,
                       "Could not reserve enough space for %" PRIu64 "KB object heap: RAM is %" PRIu64 "KB",
                       initial / MJ_KB, vm->ledger.ram / MJ_KB);
    set_size(&heap->old, heap->sizing.initial.old);
    set_young_size(heap, heap->sizing.initial.young, mj_sizing_survivor(vm, heap->sizing.initial.young));
    vm->young_floor = mj_ref_at(heap->from.start);
    heap->threshold = (int)MJ_OPTION(vm, MaxTenuringThreshold);
    if (is_adaptive(vm))
        heap->threshold = MJ_MIN(heap->threshold, (int)MJ_OPTION(vm, InitialTenuringThreshold));
    heap->allocating_threads = 1;
    mj_moments_init(heap);

    mj_usage usage[MJ_SPACE_COUNT] = {0};
    mj_heap_usage(vm, usage);
    for (int space = 0; space < MJ_SPACE_COUNT; space++)
        heap->statistics.initial[space] = space == MJ_SPACE_HEAP ? initial : usage[space].committed;
    return true;
}

/* What lies beyond a space's account is reported where HotSpot would have it: objects that could not be
 * promoted in eden, and eden's borrowings in the survivor. */
void mj_heap_usage(const mj_vm *vm, mj_usage usage[MJ_SPACE_COUNT])
{
    const mj_heap *heap = vm->heap;
    mj_generations max = heap->sizing.max;
    uint64_t old = mj_space_size(&heap->old), eden = mj_space_size(&heap->eden);
    uint64_t survivor = mj_space_size(&heap->from), used = mj_heap_used(heap);
    uint64_t max_survivor = MJ_OPTION(vm, UseParallelGC) ? survivor : mj_sizing_survivor(vm, max.young);
    uint64_t withheld = is_adaptive(vm) ? mj_sizing_max_survivor(vm, max.young) : max_survivor;
    uint64_t old_used = MJ_MIN(mj_old_used(heap), old);
    uint64_t eden_used = MJ_MIN(used - old_used - mj_space_used(&heap->from), eden);
    usage[MJ_SPACE_OLD] = (mj_usage){old_used, old, max.old};
    usage[MJ_SPACE_EDEN] = (mj_usage){eden_used, eden, MJ_MAX(max.young - 2 * max_survivor, eden)};
    usage[MJ_SPACE_FROM] = (mj_usage){MJ_MIN(used - old_used - eden_used, survivor), survivor, max_survivor};
    usage[MJ_SPACE_TO] = (mj_usage){0, survivor, max_survivor};
    usage[MJ_SPACE_HEAP] = (mj_usage){used, old + eden + survivor, max.old + max.young - withheld};
    if (is_adaptive(vm)) usage[MJ_SPACE_HEAP].max = MJ_MAX(usage[MJ_SPACE_HEAP].max, old + eden + survivor);
}

void mj_heap_sample(mj_heap *heap, mj_usage usage[MJ_SPACE_COUNT])
{
    memset(usage, 0, MJ_SPACE_COUNT * sizeof *usage);
    mj_heap_usage(heap->vm, usage);
    mj_metaspace_usage(heap->vm, usage);
    for (int space = 0; space < MJ_SPACE_COUNT; space++) {
        mj_usage *peak = &heap->statistics.peak[space], now = usage[space];
        *peak = (mj_usage){MJ_MAX(peak->used, now.used), MJ_MAX(peak->committed, now.committed), now.max};
    }
}

mj_heap_statistics *mj_heap_statistics_of(mj_vm *vm)
{
    mj_usage usage[MJ_SPACE_COUNT];
    mj_heap_sample(vm->heap, usage);
    return &vm->heap->statistics;
}
