/* Sliding compaction, in one pass over the live objects.
 *
 * An object's position is the number of live words before it, through old, eden and the survivor in that
 * order. A table gives it for each block and a count of mark bits gives the rest, so no object holds a
 * forwarding address and no dead one is read. Positions before the split are in old, and the rest in eden. */
#include "heap/collect.h"

#include "core/upcalls.h"
#include "heap/walk.h"

/* Every x86-64 processor since 2008 counts bits in one instruction, but compilers do not assume so. */
#ifdef __x86_64__
#define COUNTS_BITS __attribute__((target("popcnt")))
#else
#define COUNTS_BITS
#endif

enum { SOURCE_COUNT = 3 };

typedef struct plan {
    mj_vm *vm;
    mj_ref old_start, eden_start, young_floor;
    mj_ref first_moved; /* below it everything is live, and stays */
    uint32_t split, total;
} plan;

MJ_INLINE uint32_t position_of(const mj_vm *vm, mj_ref ref)
{
    uint64_t before = ((uint64_t)1 << ref % MJ_BLOCK_WORDS) - 1;
    size_t block = ref >> MJ_BLOCK_SHIFT;
    return mj_block_offsets(vm)[block] + (uint32_t)__builtin_popcountll(mj_mark_bits(vm)[block] & before);
}

MJ_INLINE mj_ref destination(const plan *p, uint32_t position)
{
    return position + (position < p->split ? p->old_start : p->eden_start - p->split);
}

/* Fills in a space's block offsets from `position` on, and returns the position after it. */
static COUNTS_BITS uint32_t count_live(const mj_vm *vm, const mj_space *space, uint32_t position)
{
    for (size_t block = mj_block_from(space->start), end = mj_block_from(space->top); block < end; block++) {
        mj_block_offsets(vm)[block] = position;
        position += (uint32_t)__builtin_popcountll(mj_mark_bits(vm)[block]);
    }
    return position;
}

/* The position of the first object that would end past `room`. It is in this space, which starts at
 * `position`. */
static uint32_t find_split(const mj_vm *vm, const mj_space *space, uint32_t position, uint32_t room)
{
    for (mj_ref ref = mj_ref_at(space->start);;) {
        ref = mj_find_word(vm, ref, mj_ref_at(space->top), true);
        uint32_t words = (uint32_t)(mj_object_size(mj_object_at(vm, ref)) / 8);
        if (position + words > room) return position;
        position += words;
        ref += words;
    }
}

/* The position up to which a space that starts at `position` may move to old, if it does not all fit.
 * Parallel moves whole regions, so a full heap keeps a gap at the end of old. */
static uint32_t usable_room(const mj_heap *heap, uint32_t position, uint32_t room)
{
    if (!MJ_OPTION(heap->vm, UseParallelGC) || mj_space_size(&heap->old) < heap->sizing.max.old) return room;
    return position + (uint32_t)mj_align_down(room - position, MJ_PARALLEL_UNIT / 8);
}

static plan make_plan(const mj_heap *heap, mj_space *const sources[SOURCE_COUNT])
{
    mj_vm *vm = heap->vm;
    plan p = {vm, mj_ref_at(heap->old.start), mj_ref_at(heap->eden.start), vm->young_floor, 0, 0, 0};
    uint32_t room = (uint32_t)(mj_space_size(&heap->old) / 8);
    for (int i = 0; i < SOURCE_COUNT; i++) {
        uint32_t start = p.total;
        p.total = count_live(vm, sources[i], start);
        if (p.total <= room)
            p.split = p.total;
        else if (start <= room)
            p.split = find_split(vm, sources[i], start, i ? usable_room(heap, start, room) : room);
    }
    p.first_moved =
        mj_find_word(vm, p.old_start, MJ_MIN(mj_ref_at(heap->old.top), p.old_start + p.split), false);
    return p;
}

MJ_INLINE bool forward(const plan *p, mj_ref *slot)
{
    if (*slot < p->first_moved) return false;
    *slot = destination(p, position_of(p->vm, *slot));
    return true;
}

static COUNTS_BITS void adjust_root(mj_ref *slot, void *context)
{
    forward(context, slot);
}

MJ_INLINE void adjust_field(mj_ref *slot, void *context)
{
    const plan *p = context;
    if (forward(p, slot) && MJ_UNLIKELY(*slot >= p->young_floor)) *mj_card_of(p->vm, slot) = MJ_CARD_DIRTY;
}

/* HotSpot's compaction rewrites each header that holds no hash or lock, so what stays young starts again. */
MJ_INLINE void reset_age(mj_object *object)
{
    if (object->lock && object->lock <= MJ_AGE_MASK && !object->hash) object->lock = 0;
}

/* Moves a space's live objects from `position` on, and returns the position after them. */
static COUNTS_BITS uint32_t slide(plan p, const mj_space *space, uint32_t position)
{
    mj_ref ref = mj_ref_at(space->start), end = mj_ref_at(space->top);
    const mj_class *cls = MJ_CLASS(p.vm, Object);
    while ((ref = mj_find_word(p.vm, ref, end, true)) < end) {
        for (mj_ref run_end = mj_find_word(p.vm, ref, end, false); ref < run_end;) {
            mj_object *object = mj_object_at(p.vm, ref);
            mj_object *moved = mj_object_at(p.vm, destination(&p, position));
            __builtin_prefetch((char *)object + 1024);
            /* As a branch, which the processor guesses, so that the next object need not wait for this
             * header. */
            if (object->class_id != mj_class_id(cls)) {
                cls = mj_class_at(p.vm, object->class_id);
                __asm__ volatile("" : "+r"(cls));
            }
            size_t size = mj_object_size_as(object, cls);
            if (moved != object) {
                mj_move_object((char *)moved, (char *)object, size);
                if (position < p.split) mj_note_old_object(p.vm, (char *)moved, size);
            }
            if (position >= p.split) reset_age(moved);
            if (cls->run_count || cls->shape != MJ_SHAPE_PLAIN)
                mj_object_visit_all_as(moved, cls, adjust_field, &p);
            uint32_t words = (uint32_t)(size / 8);
            position += words;
            ref += words;
        }
    }
    return position;
}

void mj_compact(mj_heap *heap, mj_pause *pause)
{
    mj_vm *vm = heap->vm;
    pause->phase_ends[0] = mj_clock_now(vm);
    mj_space *const sources[SOURCE_COUNT] = {&heap->old, &heap->eden, &heap->from};
    plan p = make_plan(heap, sources);
    pause->phase_ends[1] = mj_clock_now(vm);
    mj_heap_visit_roots(vm, MJ_ROOTS_ALL, adjust_root, &p);
    mj_tags_adjust(vm, adjust_root, &p);
    pause->phase_ends[2] = mj_clock_now(vm);

    memset(mj_card_of(vm, heap->old.start), MJ_CARD_CLEAN,
           mj_block_from(heap->old.top) - mj_block_from(heap->old.start));
    uint32_t old_live = slide(p, &heap->old, 0);
    slide(p, &heap->from, slide(p, &heap->eden, old_live));
    pause->collection.promoted = mj_minus(p.split, old_live) * 8;

    for (int i = 0; i < SOURCE_COUNT; i++) mj_space_clear_marks(vm, sources[i]);
    mj_space_set_top(heap, &heap->old, heap->old.start + (size_t)p.split * 8);
    mj_space_set_top(heap, &heap->eden, heap->eden.start + (size_t)(p.total - p.split) * 8);
    mj_space_set_top(heap, &heap->from, heap->from.start);
    pause->phase_ends[3] = mj_clock_now(vm);
}
