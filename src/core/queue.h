/* A line of threads, first in, first out. A thread is in at most one. A zeroed queue is empty. */
#ifndef MJ_CORE_QUEUE_H
#define MJ_CORE_QUEUE_H

#include "base/base.h"
#include "moonjar/events.h"

typedef struct mj_queue {
    mj_thread *first, *last;
} mj_queue;

void mj_queue_add(mj_queue *queue, mj_thread *t);
void mj_queue_add_first(mj_queue *queue, mj_thread *t);

/* Takes `t` out of whichever queue it is in, if any. */
void mj_queue_leave(mj_thread *t);

#endif
