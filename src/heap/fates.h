/* What a collection does with each object, for the move and free events.
 *
 * A collector reads no dead object and never stops, so when one of these is watched the condemned spaces
 * are walked once more, and the events wait until the heap is whole again. */
#ifndef MJ_HEAP_FATES_H
#define MJ_HEAP_FATES_H

#include "heap/tags.h"

typedef struct mj_fate {
    mj_handle object;      /* weak; NULL for one that died */
    mj_class *cls;         /* of the dead, unless it can be unloaded */
    const mj_symbol *name; /* of that class, held, if it can */
    uint64_t size, id;
    mj_ref before;
    uint8_t space; /* mj_space_id, before */
} mj_fate;

typedef MJ_VEC(mj_fate) mj_fates;

/* Called when a collector has traced the heap, and has neither unloaded a class nor reused any space.
 * It sweeps the tags too. */
void mj_fates_decide(mj_vm *vm, bool full, mj_survivor *survivor);

/* Raises the events of the latest collection. May collect. */
void mj_fates_announce(mj_thread *t);

#endif
