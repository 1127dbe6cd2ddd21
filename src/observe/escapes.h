/* Follows objects to see how far they get: see "Escapes" in moonjar/memory.h. The barrier tells of stores
 * that the VM makes, and probes of what bytecode does, so every method is watched while this is on.
 *
 * 1. An object's reach only widens, and no object has a wider reach than one that it refers to. So each is
 *    scanned at most twice, however often it is stored or returned.
 * 2. An object with no history counts as escaped.
 * 3. Nothing here collects or yields. */
#ifndef MJ_OBSERVE_ESCAPES_H
#define MJ_OBSERVE_ESCAPES_H

#include "core/thread.h"

/* Called when the watched frame of `t` is about to run the instruction at `pc`. */
void mj_escapes_probe(mj_thread *t, uint32_t pc);

/* Called when a return or an exception is about to take `object`, which may be 0, out of t->frame. */
void mj_escapes_leave(mj_thread *t, mj_ref object);

#endif
