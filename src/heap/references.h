/* Soft, weak, final and phantom references, for both collectors.
 *
 * While it traces, a collector offers each Reference that it meets to mj_reference_discover. When all that
 * is strongly reachable has been found, mj_references_settle decides the rest in java.lang.ref's order. */
#ifndef MJ_HEAP_REFERENCES_H
#define MJ_HEAP_REFERENCES_H

#include "heap/spaces.h"

/* What settling needs of a collector. */
typedef struct mj_tracer {
    mj_visitor *clear_if_dead;    /* makes the slot null, or brings it up to date */
    mj_visitor *keep;             /* makes its object live */
    void (*trace)(void *context); /* finds all that the kept objects reach */
    void *context;
} mj_tracer;

/* Around each pause. */
void mj_references_begin(mj_heap *heap, bool clears_soft);
void mj_references_end(mj_heap *heap);

/* Returns true if it takes charge of the referent, which is not null; else that is a strong slot.
 * `reference` stays where it is until it has been settled. */
bool mj_reference_discover(mj_heap *heap, mj_object *reference);

void mj_references_settle(mj_heap *heap, const mj_tracer *tracer);

#endif
