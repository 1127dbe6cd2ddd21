#include "core/queue.h"

#include "core/thread.h"

static void insert(mj_queue *queue, mj_thread *ahead, mj_thread *t, mj_thread *behind)
{
    MJ_ASSERT(!t->queue);
    t->queue = queue;
    t->ahead = ahead;
    t->behind = behind;
    *(ahead ? &ahead->behind : &queue->first) = t;
    *(behind ? &behind->ahead : &queue->last) = t;
}

void mj_queue_add(mj_queue *queue, mj_thread *t)
{
    insert(queue, queue->last, t, NULL);
}

void mj_queue_add_first(mj_queue *queue, mj_thread *t)
{
    insert(queue, NULL, t, queue->first);
}

void mj_queue_leave(mj_thread *t)
{
    if (!t->queue) return;
    *(t->ahead ? &t->ahead->behind : &t->queue->first) = t->behind;
    *(t->behind ? &t->behind->ahead : &t->queue->last) = t->ahead;
    t->queue = NULL;
}
