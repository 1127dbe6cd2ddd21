/* NIO's own account of direct buffers, which java.nio.Bits keeps. */
#ifndef MJ_JDK_DIRECT_H
#define MJ_JDK_DIRECT_H

#include "jdk/builtins.h"

/* Fills in DIRECT. Its `max` needs HEAP's to be filled in already. */
void mj_direct_usage(const mj_vm *vm, mj_usage usage[MJ_SPACE_COUNT]);

/* Bits.tryReserveMemory's intrinsic, which only watches. */
bool mj_direct_note_request(mj_thread *t, mj_slot *args, mj_slot *result);

#endif
