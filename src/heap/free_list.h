/* Dead space that a full collection leaves in the old generation.
 *
 * Under UseFreeListOldGen old objects never move: the dead are swept into holes, and later objects are fitted
 * into those. Compaction only leaves a few holes, which count as used until the next one.
 *
 * 1. A hole is a gap to a walk and a long[] to the collectors, so it takes at least 16 bytes.
 * 2. Objects are cut from its end, so the cards before them stay as they are.
 * 3. Holes are marked when they are made, so that compaction leaves them and their neighbours in place. */
#ifndef MJ_HEAP_FREE_LIST_H
#define MJ_HEAP_FREE_LIST_H

#include "core/vm.h"

/* There is a bin for each size below 64 words, and then one for each power of two. */
enum { MJ_EXACT_BINS = 64, MJ_BIN_COUNT = MJ_EXACT_BINS + 32 };

typedef struct mj_free_list {
    MJ_VEC(mj_ref) bins[MJ_BIN_COUNT];
    uint64_t bytes;
} mj_free_list;

/* Cuts `size` bytes, not zeroed, from about the smallest hole that fits. NULL if none does. */
char *mj_free_list_take(struct mj_heap *heap, size_t size);

/* After marking: lists each run of dead objects that a live one follows. */
void mj_sweep(struct mj_heap *heap);

/* After marking: keeps the first runs of dead objects, up to MarkSweepDeadRatio. Returns their bytes. */
uint64_t mj_keep_dead_wood(struct mj_heap *heap);

#endif
