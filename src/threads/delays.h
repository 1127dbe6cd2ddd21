/* How a seed other than 0 looks for rare orderings.
 *
 * Slices of random length find a race only if one happens to end inside its window, which grows less likely
 * as the run grows longer. So most seeds also pick a few places in the code. A thread that reaches one
 * stands back while the others run, as at a change point of probabilistic concurrency testing, and sometimes
 * there is a collection too. The chance of picking the place that matters does not depend on the run's
 * length. */
#ifndef MJ_THREADS_DELAYS_H
#define MJ_THREADS_DELAYS_H

#include "core/thread.h"

/* Whether the seed picks places, so that mj_delay_at must see each tick. */
bool mj_delays_are_on(const mj_vm *vm);

/* The ticks for which `t` is to stand back before the bytecode that it is at, or 0. May collect. */
uint64_t mj_delay_at(mj_thread *t);

#endif
