/* The collectors, and the pauses that run them. */
#ifndef MJ_HEAP_COLLECT_H
#define MJ_HEAP_COLLECT_H

#include "heap/spaces.h"

/* A full collection marks, plans where objects go, adjusts the roots, and slides. */
enum { MJ_PHASE_COUNT = 4 };

/* One pause, from its start to its report. Times are nanoseconds on the VM's clock. */
typedef struct mj_pause {
    uint64_t number;
    mj_collection collection;
    uint64_t request;               /* see mj_heap */
    bool has_aged;                  /* it was a minor collection, and the old generation had room for it */
    bool has_sequel;                /* a full collection follows at once, and logs the spaces for both */
    const struct mj_pause *prelude; /* the minor collection that it is the sequel of, or NULL */
    mj_usage before[MJ_SPACE_COUNT], after[MJ_SPACE_COUNT];
    int64_t start, end, phase_ends[MJ_PHASE_COUNT];
} mj_pause;

extern const char mj_allocation_failure[];

/* A minor collection, and then a full one if that is called for, as it is when eden still has no room for
 * `wanted` bytes. */
void mj_collect_young(mj_thread *t, const char *cause, uint64_t wanted);

/* The collectors proper neither yield nor resize. Every buffer has been retired. */

/* Empties eden and the survivor. It cannot fail, but may leave the old generation over its account. */
void mj_copy_young(mj_heap *heap, mj_collection *collection);

/* Sets the bit of every word of every live object, marks the live loaders, and settles references. */
void mj_mark(mj_heap *heap);

/* Slides the marked objects into the old generation, and those that do not fit there into eden. */
void mj_compact(mj_heap *heap, mj_pause *pause);

/* The -Xlog lines of a pause. May collect, as any output may. */
void mj_log_pause_start(mj_thread *t, const mj_pause *pause);
void mj_log_pause_end(mj_thread *t, const mj_pause *pause);

#endif
