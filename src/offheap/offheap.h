/* Memory outside the heap: Unsafe's blocks, and what the JDK's native libraries allocate. */
#ifndef MJ_OFFHEAP_OFFHEAP_H
#define MJ_OFFHEAP_OFFHEAP_H

#include "core/thread.h"

void mj_offheap_init(mj_vm *vm);

/* Fills in NATIVE. */
void mj_offheap_usage(const mj_vm *vm, mj_usage usage[MJ_SPACE_COUNT]);

#endif
