/* The heap's own state: its spaces, and the tables beside them.
 *
 *     | old ...            | survivor ... | eden ...      | survivor ... |
 *                          ^ vm->young_floor
 *
 * 1. A space never moves. It is reserved far larger than its account, so resizing only changes `end`.
 * 2. Eden lies between the survivors, so what a minor collection empties is one range of addresses.
 * 3. From `start` to `top` a space holds objects, gaps and, in eden, the threads' open buffers.
 * 4. An old slot that holds a young reference is on a dirty card.
 * 5. Old's `top` passes its `end` when promotion fails. Then eden is empty, and stays so until the full
 *    collection that follows.
 * 6. Eden's `top` passes its `end` when a full heap borrows a survivor's worth. Both survivors are empty.
 * 7. Between collections no mark bit is set. */
#ifndef MJ_HEAP_SPACES_H
#define MJ_HEAP_SPACES_H

#include "heap/adaptive.h"
#include "heap/fates.h"
#include "heap/free_list.h"
#include "heap/heap.h"

typedef struct mj_space {
    char *start, *top;
    char *end;     /* of what is committed */
    char *touched; /* free memory from here up still reads as zeros */
} mj_space;

typedef struct mj_heap {
    mj_vm *vm;
    mj_space old, eden, from, to;
    mj_sizing sizing;
    mj_adaptive adaptive;
    mj_free_list free_list;
    int threshold;             /* objects of this age are promoted */
    bool is_tight;             /* a minor collection would fail, so allocation takes any room it can find */
    bool is_over_limit;        /* more is committed than the host now allows; see limit.c */
    uint64_t request;          /* the size of the allocation that is being collected for, or 0 */
    uint64_t promotion_growth; /* what the last minor collection added to the old generation */
    uint64_t dead_wood;        /* garbage that the last full collection left in place */
    float allocating_threads;  /* an average over collections */

    MJ_VEC(mj_ref) discovered[MJ_PHANTOM + 1]; /* by strength, during a collection */
    bool is_discovering;
    int64_t soft_cutoff; /* soft references last used before this time are cleared */
    uint64_t used_after_collection;
    mj_ref pending;
    mj_queue pending_waiters;

    mj_tags tags;
    mj_fates fates; /* not announced yet */

    uint64_t stress_allocations;
    mj_random moments;
    uint64_t until_moment; /* bytes to hand out before the seed's next collection */

    uint64_t pauses; /* begun so far; it numbers them in the log */
    mj_heap_statistics statistics;
} mj_heap;

/* An identity hash has 31 bits, so these values of `hash` say that `lock` holds something else. */
#define MJ_HASH_FORWARDED 0x80000000U /* the reference of the object's copy */
#define MJ_HASH_GAP 0x80000001U       /* the length, in words, of a gap or a hole */

/* A block is the 64 words that one word of the mark bitmap covers. It is also one card. */
enum { MJ_BLOCK_SHIFT = 6, MJ_BLOCK_WORDS = 1 << MJ_BLOCK_SHIFT, MJ_CARD_SIZE = 1 << MJ_CARD_SHIFT };

/* For each old card, the object that covers its first byte. */
MJ_INLINE mj_ref *mj_card_starts(const mj_vm *vm)
{
    return (mj_ref *)mj_range_at(vm, MJ_RANGE_HEAP_TABLES);
}

/* For each block, the live words that precede it in a full collection. */
MJ_INLINE uint32_t *mj_block_offsets(const mj_vm *vm)
{
    return (uint32_t *)mj_range_at(vm, MJ_RANGE_HEAP_TABLES + 256 * MJ_MB);
}

/* A bit for each word, indexed by reference. */
MJ_INLINE uint64_t *mj_mark_bits(const mj_vm *vm)
{
    return (uint64_t *)mj_range_at(vm, MJ_RANGE_HEAP_TABLES + 512 * MJ_MB);
}

/* It has 7G, which is room for every object of the largest heap. */
MJ_INLINE mj_ref *mj_mark_stack(const mj_vm *vm)
{
    return (mj_ref *)mj_range_at(vm, MJ_RANGE_HEAP_TABLES + MJ_GB);
}

MJ_INLINE bool mj_is_marked(const mj_vm *vm, mj_ref ref)
{
    return mj_mark_bits(vm)[ref >> MJ_BLOCK_SHIFT] >> ref % MJ_BLOCK_WORDS & 1;
}

MJ_INLINE void mj_set_mark(const mj_vm *vm, mj_ref ref)
{
    mj_mark_bits(vm)[ref >> MJ_BLOCK_SHIFT] |= (uint64_t)1 << ref % MJ_BLOCK_WORDS;
}

MJ_INLINE void mj_mark_words(const mj_vm *vm, mj_ref first, size_t count)
{
    size_t last = first + count - 1;
    uint64_t *word = mj_mark_bits(vm) + (first >> MJ_BLOCK_SHIFT);
    uint64_t *last_word = mj_mark_bits(vm) + (last >> MJ_BLOCK_SHIFT);
    uint64_t bits = UINT64_MAX << first % MJ_BLOCK_WORDS;
    for (; word < last_word; bits = UINT64_MAX) *word++ |= bits;
    *word |= bits & UINT64_MAX >> (MJ_BLOCK_WORDS - 1 - last % MJ_BLOCK_WORDS);
}

/* The first word from `ref` on that is live, or dead, as `is_live` asks; `end` if there is none before it. */
MJ_INLINE mj_ref mj_find_word(const mj_vm *vm, mj_ref ref, mj_ref end, bool is_live)
{
    for (; ref < end; ref = (ref | (MJ_BLOCK_WORDS - 1)) + 1) {
        uint64_t bits = mj_mark_bits(vm)[ref >> MJ_BLOCK_SHIFT];
        bits = (is_live ? bits : ~bits) >> ref % MJ_BLOCK_WORDS;
        if (bits) return MJ_MIN(ref + (mj_ref)__builtin_ctzll(bits), end);
    }
    return end;
}

MJ_INLINE mj_ref mj_ref_at(const char *address)
{
    return mj_encode((const mj_object *)address);
}

/* The first block that starts at `address` or after it. */
MJ_INLINE size_t mj_block_from(const char *address)
{
    return ((size_t)mj_ref_at(address) + MJ_BLOCK_WORDS - 1) >> MJ_BLOCK_SHIFT;
}

/* Records an object that has been placed in the old generation, so that its cards can be scanned. */
MJ_INLINE void mj_note_old_object(const mj_vm *vm, const char *object, size_t size)
{
    for (size_t card = mj_block_from(object), end = mj_block_from(object + size); card < end; card++)
        mj_card_starts(vm)[card] = mj_ref_at(object);
}

/* Copies an object to another place, or down over itself. Most are too small to repay a call. */
MJ_INLINE void mj_move_object(char *to, const char *from, size_t size)
{
    typedef struct {
        uint64_t words[2];
    } piece;
    if (MJ_UNLIKELY(size > 16 * sizeof(piece))) {
        memmove(to, from, size);
        return;
    }
    size_t last = size - sizeof(piece);
    piece tail = MJ_AT(piece, from, last);
    for (size_t offset = 0; offset < last; offset += sizeof(piece)) {
        piece next = MJ_AT(piece, from, offset);
        MJ_AT(piece, to, offset) = next;
    }
    MJ_AT(piece, to, last) = tail;
}

MJ_INLINE uint64_t mj_space_used(const mj_space *space)
{
    return (uint64_t)(space->top - space->start);
}

MJ_INLINE uint64_t mj_space_size(const mj_space *space)
{
    return (uint64_t)(space->end - space->start);
}

MJ_INLINE uint64_t mj_space_free(const mj_space *space)
{
    return space->top < space->end ? (uint64_t)(space->end - space->top) : 0;
}

MJ_INLINE char *mj_space_take(mj_space *space, uint64_t size)
{
    space->top += size;
    return space->top - size;
}

MJ_INLINE uint64_t mj_young_used(const mj_heap *heap)
{
    return mj_space_used(&heap->eden) + mj_space_used(&heap->from);
}

/* These two allow for the holes of a free list. */
MJ_INLINE uint64_t mj_old_used(const mj_heap *heap)
{
    return mj_space_used(&heap->old) - heap->free_list.bytes;
}

MJ_INLINE uint64_t mj_old_free(const mj_heap *heap)
{
    return mj_space_free(&heap->old) + heap->free_list.bytes;
}

MJ_INLINE uint64_t mj_heap_used(const mj_heap *heap)
{
    return mj_young_used(heap) + mj_old_used(heap);
}

MJ_INLINE bool mj_promotion_has_failed(const mj_heap *heap)
{
    return heap->old.top > heap->old.end;
}

/* OLD, EDEN or, for either survivor, FROM. */
mj_space_id mj_space_of(const mj_heap *heap, mj_ref object);

extern const char *const mj_space_names[MJ_SPACE_COUNT];

/* Zeroes memory that was free, without touching pages that never have been. */
void mj_space_zero(const mj_space *space, char *start, const char *end);

/* Moves `top` after a collection. Under stress it poisons what that vacates. */
void mj_space_set_top(const mj_heap *heap, mj_space *space, char *top);

void mj_space_clear_marks(const mj_vm *vm, const mj_space *space);

/* What the old generation could still take, growth included. */
uint64_t mj_old_room(const mj_heap *heap);

/* These come as near to `size` as the maximum, the machine's RAM and what is in use allow. */
void mj_old_resize(mj_heap *heap, uint64_t size);
void mj_young_resize(mj_heap *heap, uint64_t size);

/* The same for Parallel, whose eden and survivors are sized apart. */
void mj_young_reshape(mj_heap *heap, uint64_t eden, uint64_t survivor);

/* Sets both generations' sizes, whatever they hold. They are no larger than they were. */
void mj_generations_shrink(mj_heap *heap, mj_generations sizes);

mj_generations mj_generations_committed(const mj_heap *heap);

/* Collects, and shrinks the heap to its limit if what is left allows that. Returns whether it did. */
bool mj_heap_meet_limit(mj_thread *t);

/* Grows the old generation by at least `size`, or as far as it can. */
void mj_old_grow(mj_heap *heap, uint64_t size);

/* Fills in the heap's spaces and metaspace, and keeps the peaks up to date. */
void mj_heap_sample(mj_heap *heap, mj_usage usage[MJ_SPACE_COUNT]);

#endif
