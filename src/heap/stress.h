/* Collections that lack of room does not call for: those of GCStressInterval, which find the VM's own bugs,
 * and those of a seed other than 0, which find a program's. */
#ifndef MJ_HEAP_STRESS_H
#define MJ_HEAP_STRESS_H

#include "heap/spaces.h"

/* Counts an allocation that is about to be made. May collect. */
void mj_stress_allocation(mj_thread *t);

void mj_moments_init(mj_heap *heap);

/* Counts a request that the thread's buffer cannot meet. May collect. */
void mj_moments_pass(mj_thread *t, size_t size);

/* Ends the run, naming the fault, unless every object, reference and card is sound. Does not collect. */
void mj_heap_verify(mj_vm *vm);

#endif
