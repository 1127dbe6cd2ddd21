/* Parallel's sizing policy, which resizes the spaces so that collecting takes a set share of the time.
 *
 * HotSpot reads a clock for this. Here ticks and bytes are priced instead, so a run resizes in the same way
 * on every machine. */
#ifndef MJ_HEAP_ADAPTIVE_H
#define MJ_HEAP_ADAPTIVE_H

#include "heap/sizing.h"

typedef struct mj_adaptive {
    double other_work;   /* nanoseconds so far that ticks do not cover: zeroing and pauses */
    double last_end[2];  /* of a minor and of a full collection, on the clock of work */
    mj_average costs[2]; /* the share of the time that each kind takes */
    mj_average survivors;
    uint64_t eden, headroom; /* the sizes aimed at, for eden and for the old generation's free part */
    int hopeless;            /* full collections in a row that took all the time and freed nothing */
    int crawl;               /* small objects that may still go to old before the next collection */
    bool has_given_up;       /* the next request that needs a collection fails */
} mj_adaptive;

/* Learns from a collection that has just ended, and resizes. `used_before` is what the heap held at its
 * start. */
void mj_adapt(struct mj_heap *heap, const mj_collection *collection, uint64_t used_before);

/* Whether the overhead limit is so near that soft references should go. */
bool mj_adaptive_is_near_limit(const mj_adaptive *adaptive);

#endif
