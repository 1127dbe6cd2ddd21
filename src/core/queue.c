#include "core/queue.h"

#include "core/thread.h"

void mj_queue_add(mj_queue *queue, mj_thread *t)
{
    MJ_ASSERT(!t->queue);
    t->queue = queue;
    t->ahead = queue->last;
    t->behind = NULL;
    *(queue->last ? &queue->last->behind : &queue->first) = t;
    queue->last = t;
}

void mj_queue_leave(mj_thread *t)
{
    if (!t->queue) return;
    *(t->ahead ? &t->ahead->behind : &t->queue->first) = t->behind;
    *(t->behind ? &t->behind->ahead : &t->queue->last) = t->ahead;
    t->queue = NULL;
}
