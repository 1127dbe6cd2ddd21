/* The minor collector: Cheney's breadth-first copying, from the roots and the dirty cards.
 *
 * A slot waits in a short queue while its object is prefetched, so several cache misses overlap. The hot
 * loops work on a local copy of the state, which the compiler can keep in registers. */
#include "heap/collect.h"

#include "heap/references.h"
#include "heap/walk.h"

enum { QUEUE_SIZE = 16 };

typedef struct copier {
    mj_vm *vm;
    mj_ref first_condemned, condemned_span; /* eden and the survivor that is being emptied */
    mj_ref young_floor;
    uint32_t threshold;
    char *to_scan, *to_top, *to_end;
    char *old_scan, *old_top;
    bool has_holes;
    size_t in_holes; /* objects promoted into them and not yet scanned; they wait on the mark stack */
    uint64_t *ages;
    mj_ref **queue;
    size_t queued, served;
} copier;

MJ_INLINE bool is_condemned(const copier *c, mj_ref ref)
{
    return ref - c->first_condemned < c->condemned_span;
}

/* Where a condemned object now is. */
MJ_INLINE mj_ref evacuate(copier *c, mj_ref ref)
{
    mj_object *object = mj_object_at(c->vm, ref);
    if (object->hash == MJ_HASH_FORWARDED) return object->lock;
    size_t size = mj_object_size(object);
    uint32_t lock = object->lock;
    char *copy;
    if ((lock & MJ_AGE_MASK) < c->threshold && size <= (size_t)(c->to_end - c->to_top)) {
        copy = c->to_top;
        c->to_top += size;
        lock += (lock & MJ_AGE_MASK) < MJ_MAX_AGE;
        c->ages[lock & MJ_AGE_MASK] += size;
    } else {
        copy = MJ_UNLIKELY(c->has_holes) ? mj_free_list_take(c->vm->heap, size) : NULL;
        if (copy) {
            mj_mark_stack(c->vm)[c->in_holes++] = mj_ref_at(copy);
        } else {
            copy = c->old_top;
            c->old_top += size;
        }
        mj_note_old_object(c->vm, copy, size);
    }
    mj_move_object(copy, (char *)object, size);
    ((mj_object *)copy)->lock = lock;
    object->hash = MJ_HASH_FORWARDED;
    return object->lock = mj_ref_at(copy);
}

MJ_INLINE void serve(copier *c)
{
    mj_ref *slot = c->queue[c->served++ % QUEUE_SIZE];
    mj_ref moved = *slot = evacuate(c, *slot);
    if ((char *)slot < c->old_top && moved >= c->young_floor) *mj_card_of(c->vm, slot) = MJ_CARD_DIRTY;
}

MJ_INLINE void enqueue(mj_ref *slot, void *context)
{
    copier *c = context;
    if (!is_condemned(c, *slot)) return;
    char *object = (char *)mj_object_at(c->vm, *slot);
    __builtin_prefetch(object, 1);
    __builtin_prefetch(object + 24, 1);
    c->queue[c->queued++ % QUEUE_SIZE] = slot;
    if (c->queued - c->served == QUEUE_SIZE) serve(c);
}

/* As in HotSpot, an old Reference holds its referent until a full collection. */
MJ_INLINE size_t scan(copier *c, mj_object *object)
{
    const mj_class *cls = mj_class_at(c->vm, object->class_id);
    if (MJ_UNLIKELY(cls->shape == MJ_SHAPE_REFERENCE) && is_condemned(c, *mj_referent_slot(object)) &&
        ((char *)object < c->old_top || !mj_reference_discover(c->vm->heap, object)))
        enqueue(mj_referent_slot(object), c);
    return mj_object_visit(object, cls, enqueue, c);
}

static void trace_spaces(copier *shared)
{
    copier c = *shared;
    for (;;) {
        while (c.to_scan < c.to_top) c.to_scan += scan(&c, (mj_object *)c.to_scan);
        while (c.old_scan < c.old_top) c.old_scan += scan(&c, (mj_object *)c.old_scan);
        if (c.served != c.queued)
            serve(&c);
        else if (c.to_scan == c.to_top)
            break;
    }
    *shared = c;
}

static void trace(void *context)
{
    copier *c = context;
    /* An object in a hole may have been on a dirty card too, and no slot may be in the queue twice. */
    for (trace_spaces(c); c->in_holes; trace_spaces(c))
        scan(c, mj_object_at(c->vm, mj_mark_stack(c->vm)[--c->in_holes]));
}

/* Visits the slots from `low` up to `high`, which are on adjacent cards. */
MJ_INLINE void scan_cards(copier *c, char *low, char *high)
{
    char *next = (char *)mj_object_at(c->vm, mj_card_starts(c->vm)[mj_block_from(low)]);
    while (next < high) {
        mj_object *object = (mj_object *)next;
        const mj_class *cls = mj_class_at(c->vm, object->class_id);
        if (MJ_UNLIKELY(cls->shape == MJ_SHAPE_REFERENCE))
            mj_slots_visit(mj_referent_slot(object), 1, (uintptr_t)low, (uintptr_t)high, enqueue, c);
        next += mj_object_visit_within(object, cls, (uintptr_t)low, (uintptr_t)high, enqueue, c);
    }
}

/* The first dirty card from `card` on, or one at or past `count`. */
MJ_INLINE size_t next_dirty(const uint8_t *cards, size_t card, size_t count)
{
    for (; card < count; card += sizeof(uint64_t)) {
        uint64_t eight;
        memcpy(&eight, cards + card, sizeof eight);
        if (eight) return card + (size_t)__builtin_ctzll(eight) / 8;
    }
    return card;
}

/* A card is cleaned before it is scanned, and `serve` dirties it again if it still leads to the young. */
static void scan_dirty_cards(copier *shared, const mj_space *old)
{
    copier c = *shared;
    uint8_t *cards = mj_card_of(c.vm, old->start);
    size_t count = mj_block_from(old->top) - mj_block_from(old->start);
    for (size_t card = next_dirty(cards, 0, count); card < count;) {
        char *low = old->start + card * MJ_CARD_SIZE;
        while (card < count && cards[card] != MJ_CARD_CLEAN) cards[card++] = MJ_CARD_CLEAN;
        char *high = MJ_MIN(old->start + card * MJ_CARD_SIZE, old->top);
        card = next_dirty(cards, card, count);
        for (size_t line = 0; line < MJ_CARD_SIZE; line += 64)
            __builtin_prefetch(old->start + card * MJ_CARD_SIZE + line);
        scan_cards(&c, low, high);
    }
    *shared = c;
}

static void keep(mj_ref *slot, void *context)
{
    if (is_condemned(context, *slot)) *slot = evacuate(context, *slot);
}

static mj_ref survivor(const mj_vm *vm, mj_ref ref)
{
    if (ref < vm->young_floor) return ref;
    const mj_object *object = mj_object_at(vm, ref);
    return object->hash == MJ_HASH_FORWARDED ? object->lock : 0;
}

static void clear_if_dead(mj_ref *slot, void *context)
{
    const copier *c = context;
    if (is_condemned(c, *slot)) *slot = survivor(c->vm, *slot);
}

void mj_copy_young(mj_heap *heap, mj_collection *collection)
{
    mj_ref *queue[QUEUE_SIZE];
    mj_ref first = mj_ref_at(MJ_MIN(heap->eden.start, heap->from.start));
    uint64_t old_used = mj_old_used(heap);
    copier c = {
        .vm = heap->vm,
        .first_condemned = first,
        .condemned_span = mj_ref_at(MJ_MAX(heap->eden.top, heap->from.top)) - first,
        .young_floor = heap->vm->young_floor,
        .threshold = (uint32_t)heap->threshold,
        .to_scan = heap->to.start,
        .to_top = heap->to.start,
        .to_end = heap->to.end,
        .old_scan = heap->old.top,
        .old_top = heap->old.top,
        .has_holes = heap->free_list.bytes != 0,
        .ages = collection->ages,
        .queue = queue,
    };
    mj_heap_visit_roots(heap->vm, MJ_ROOTS_YOUNG, keep, &c);
    scan_dirty_cards(&c, &heap->old);
    trace(&c);
    mj_references_settle(heap, &(mj_tracer){clear_if_dead, keep, trace, &c});
    mj_roots_visit_young(heap->vm, true, clear_if_dead, &c);
    mj_fates_decide(heap->vm, false, survivor);

    collection->copied = (uint64_t)(c.to_top - heap->to.start);
    heap->old.top = c.old_top;
    collection->promoted = mj_old_used(heap) - old_used;
    heap->to.top = c.to_top;
    mj_space_set_top(heap, &heap->eden, heap->eden.start);
    mj_space_set_top(heap, &heap->from, heap->from.start);
    mj_space emptied = heap->from;
    heap->from = heap->to;
    heap->to = emptied;
}
