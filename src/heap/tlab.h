/* Each thread's allocation buffer in eden, sized and refilled as HotSpot's are. Nothing here collects.
 *
 * Only `end` decides where an object goes. `limit` decides whether the heap hears of it. */
#ifndef MJ_HEAP_TLAB_H
#define MJ_HEAP_TLAB_H

#include "heap/spaces.h"

/* Zeroed bytes from what is left of the buffer, or NULL. */
char *mj_tlab_take(mj_thread *t, size_t size);

/* Zeroed bytes from a new buffer, or NULL if the present one is worth keeping or eden has no room. */
char *mj_tlab_refill(mj_thread *t, size_t size);

/* Closes every buffer before a collection, and learns how large the next ones should be. */
void mj_tlabs_retire(mj_heap *heap);

/* Makes the unused part of a buffer a gap that a walk can step over, and undoes that. */
void mj_tlab_mark_gap(const mj_tlab *tlab);
void mj_tlab_erase_gap(const mj_tlab *tlab);

#endif
