/* What the host has asked to watch. The upcalls into this folder are in core/upcalls.h. */
#ifndef MJ_OBSERVE_OBSERVER_H
#define MJ_OBSERVE_OBSERVER_H

#include "core/upcalls.h"

typedef struct mj_observer {
    uint64_t hooks_made;
} mj_observer;

void mj_observer_init(mj_vm *vm);

#endif
