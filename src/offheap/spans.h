/* Hands out the native part of a VM's range in spans of whole chunks, and finds the span at any address.
 *
 * 1. The shadow has an entry for each chunk ever handed out. All those of a span in use lead to it; of a
 *    vacant span, only the first and last.
 * 2. No two vacant spans touch, and their pages read as zeros and cost nothing.
 * 3. Addresses depend only on the order of the requests. */
#ifndef MJ_OFFHEAP_SPANS_H
#define MJ_OFFHEAP_SPANS_H

#include "base/vec.h"
#include "core/vm.h"

#define MJ_CHUNK (64 * MJ_KB)
#define MJ_NATIVE_SIZE (MJ_RANGE_STACKS - MJ_RANGE_NATIVE)

typedef struct mj_span mj_span;
struct mj_span {
    uint32_t first_chunk, chunk_count;
    mj_span *previous, *next; /* in a list of vacant spans or, while it is in use, in one of its user's */

    /* Its user divides it into equal slots, with a record for each. `blocks` is NULL while it is vacant. */
    struct mj_block *blocks, *unused;
    uint64_t slot_size;
    uint32_t slot_count, slots_taken;
};

/* A zeroed one is empty. It must lie inside the VM's range. */
typedef struct mj_spans {
    MJ_VEC(mj_span *) shadow;
    mj_span *vacant[32]; /* by the logarithm of their size, rounded down */
} mj_spans;

/* A span of at least `size` bytes, or NULL when the range has no room. */
mj_span *mj_span_take(mj_spans *spans, uint64_t size);

/* The span is in no list. */
void mj_span_give_back(mj_spans *spans, mj_span *span);

void mj_span_link(mj_span **list, mj_span *span);
void mj_span_unlink(mj_span **list, mj_span *span);

MJ_INLINE char *mj_span_start(const mj_span *span)
{
    return mj_range_at(mj_vm_of(span), MJ_RANGE_NATIVE + span->first_chunk * MJ_CHUNK);
}

/* The span in use that holds `address`, which may be any number, or NULL. */
MJ_INLINE mj_span *mj_span_at(const mj_spans *spans, uintptr_t address)
{
    uint64_t chunk = (address - (uintptr_t)mj_range_at(mj_vm_of(spans), MJ_RANGE_NATIVE)) / MJ_CHUNK;
    mj_span *span = chunk < spans->shadow.count ? spans->shadow.items[chunk] : NULL;
    return span && span->blocks ? span : NULL;
}

#endif
