/* What is known of single objects, kept beside the heap: an id, and where the object was born.
 *
 * 1. Only an object that was sampled or asked about has a tag, so the rest cost a collection nothing.
 * 2. Tags are in one array, those of old objects first. A minor collection reads only the others.
 * 3. An index leads from a reference to its tag. It is brought up to date only when it is used. */
#ifndef MJ_HEAP_TAGS_H
#define MJ_HEAP_TAGS_H

#include "core/upcalls.h"

typedef struct mj_tag {
    mj_ref object;
    uint32_t site; /* the offset of its mj_trace in the VM's range, or 0 */
    uint64_t id;
    uint32_t words;          /* of allocation that it stands for; 0 if it was not tagged at birth */
    uint32_t is_metered : 1; /* see mj_thread_is_metered */
    uint32_t history : 31;   /* the offset of its mj_history, in words, or 0 */
} mj_tag;

typedef struct mj_tags {
    mj_sites sites;
    size_t count, first_young, indexed;
    uint64_t births, latecomers; /* objects tagged at birth, and later */
    uint64_t sampled;            /* bytes that the samples so far stand for */
    mj_random intervals;
} mj_tags;

/* They have the second half of the heap's tables: first the array, then the index. */
MJ_INLINE mj_tag *mj_tag_array(const mj_vm *vm)
{
    return (mj_tag *)mj_range_at(vm, MJ_RANGE_HEAP_TABLES + 8 * MJ_GB);
}

MJ_INLINE mj_trace *mj_tag_site(const mj_vm *vm, const mj_tag *tag)
{
    return tag->site ? (mj_trace *)mj_range_at(vm, tag->site) : NULL;
}

MJ_INLINE mj_history *mj_tag_history(const mj_vm *vm, const mj_tag *tag)
{
    return tag->history ? (mj_history *)mj_range_at(vm, (uint64_t)tag->history * 8) : NULL;
}

MJ_INLINE void mj_tag_set_history(mj_tag *tag, const mj_history *history)
{
    tag->history = (uint32_t)(uintptr_t)history / 8;
}

/* NULL if the object has none. A tag stays where it is until the next collection. */
mj_tag *mj_tag_find(mj_vm *vm, mj_ref object);

/* Tags the object if need be. Returns 0 if there is no room for that. */
uint64_t mj_tag_id(mj_vm *vm, mj_ref object);

/* The bytes that `t` may allocate before the heap must hear of one. */
uint64_t mj_tags_until_sample(mj_thread *t);

/* Called for each object that was not made by bumping a pointer. Does not collect. */
void mj_tags_note_birth(mj_thread *t, mj_object *object, size_t size);

/* Where an object is once a collector has traced the heap, or 0 if it is dead. */
typedef mj_ref mj_survivor(const mj_vm *vm, mj_ref object);

/* Drops the tags of the dead, and brings the others up to date. */
void mj_tags_sweep(mj_vm *vm, bool full, mj_survivor *survivor);

/* Visits every tag's reference, so that a compaction can change it. */
void mj_tags_adjust(mj_vm *vm, mj_visitor *visit, void *context);

#endif
