/* The ways a thread waits, and is woken. */
#include <errno.h>
#include <jvmti.h>

#include "core/throw.h"
#include "threads/monitor.h"
#include "threads/scheduler.h"

/* Thread.threadStatus is made of JVM TI's flags. */
static int32_t java_status(const mj_thread *t)
{
    int32_t alive = JVMTI_THREAD_STATE_ALIVE, waiting = alive | JVMTI_THREAD_STATE_WAITING;
    int32_t timed = JVMTI_THREAD_STATE_WAITING_WITH_TIMEOUT;
    int32_t until = t->is_timed ? timed : JVMTI_THREAD_STATE_WAITING_INDEFINITELY;
    switch (t->state) {
    case MJ_THREAD_BLOCKED: return alive | JVMTI_THREAD_STATE_BLOCKED_ON_MONITOR_ENTER;
    case MJ_THREAD_WAITING: return waiting | until | JVMTI_THREAD_STATE_IN_OBJECT_WAIT;
    case MJ_THREAD_PARKED: return waiting | until | JVMTI_THREAD_STATE_PARKED;
    case MJ_THREAD_SLEEPING: return waiting | timed | JVMTI_THREAD_STATE_SLEEPING;
    default: return alive | JVMTI_THREAD_STATE_RUNNABLE;
    }
}

static void set_state(mj_thread *t, mj_thread_state state)
{
    t->state = (uint8_t)state;
    t->blocked_count += state == MJ_THREAD_BLOCKED;
    t->waited_count += state == MJ_THREAD_WAITING || state == MJ_THREAD_PARKED || state == MJ_THREAD_SLEEPING;
    if (t->object) MJ_VALUE(int32_t, mj_object_at(t->vm, t->object), Thread_threadStatus) = java_status(t);
}

mj_wake mj_thread_wait(mj_thread *t, mj_queue *queue, mj_thread_state state, int64_t deadline)
{
    t->is_timed = deadline != MJ_FOREVER;
    t->fiber->deadline = deadline;
    if (deadline < MJ_TOO_LATE) mj_timer_start(t);
    if (queue) mj_queue_add(queue, t);
    set_state(t, state);
    mj_fiber_leave(t);
    return t->fiber->wake_reason;
}

void mj_thread_requeue(mj_thread *t, mj_queue *queue, mj_thread_state state)
{
    mj_timer_cancel(t);
    mj_queue_leave(t);
    mj_queue_add(queue, t);
    t->is_timed = false;
    set_state(t, state);
}

void mj_thread_wake(mj_thread *t, mj_wake reason)
{
    if (t->state == MJ_THREAD_RUNNABLE || t->state == MJ_THREAD_ENDED) return;
    t->fiber->wake_reason = reason;
    mj_thread_requeue(t, &t->vm->scheduler->ready, MJ_THREAD_RUNNABLE);
}

void mj_queue_wait(mj_thread *t, mj_queue *queue)
{
    mj_thread_wait(t, queue, MJ_THREAD_IN_VM, MJ_FOREVER);
}

void mj_queue_wake_all(mj_queue *queue)
{
    while (queue->first) mj_thread_wake(queue->first, MJ_WOKEN);
}

void mj_thread_interrupt(mj_thread *t)
{
    t->has_permit = true;
    if (t->state == MJ_THREAD_WAITING || t->state == MJ_THREAD_PARKED || t->state == MJ_THREAD_SLEEPING)
        mj_thread_wake(t, MJ_INTERRUPTED);
}

static bool is_interrupted(const mj_thread *t)
{
    return t->object && MJ_VALUE(bool, mj_object_at(t->vm, t->object), Thread_interrupted);
}

bool mj_thread_check_interrupt(mj_thread *t, const char *message)
{
    const char *interrupted = "java/lang/InterruptedException";
    if (!is_interrupted(t)) return true;
    MJ_VALUE(bool, mj_object_at(t->vm, t->object), Thread_interrupted) = false;
    return message ? mj_throw(t, interrupted, "%s", message) : mj_throw(t, interrupted, NULL);
}

bool mj_thread_sleep(mj_thread *t, int64_t deadline)
{
    while (mj_thread_check_interrupt(t, "sleep interrupted"))
        if (mj_thread_wait(t, NULL, MJ_THREAD_SLEEPING, deadline) == MJ_TIMED_OUT && !is_interrupted(t))
            return true;
    return false;
}

void mj_thread_park(mj_thread *t, int64_t deadline)
{
    if (!t->has_permit && !is_interrupted(t)) mj_thread_wait(t, NULL, MJ_THREAD_PARKED, deadline);
    t->has_permit = false;
}

void mj_thread_unpark(mj_thread *t)
{
    t->has_permit = true;
    if (t->state == MJ_THREAD_PARKED) mj_thread_wake(t, MJ_WOKEN);
}

static int count_ready(const struct pollfd *descriptors, size_t count)
{
    int ready = 0;
    for (size_t i = 0; i < count; i++) ready += descriptors[i].revents != 0;
    return ready;
}

int mj_thread_poll(mj_thread *t, struct pollfd *descriptors, size_t count, int64_t deadline, bool is_outside)
{
    int ready = poll(descriptors, count, 0);
    if (ready != 0 || deadline <= mj_clock_now(t->vm)) return ready;
    t->fiber->descriptors = descriptors;
    t->fiber->descriptor_count = count;
    t->fiber->peer_is_outside = is_outside;
    mj_wake reason = mj_thread_wait(t, &t->vm->scheduler->polling, MJ_THREAD_IO, deadline);
    ready = count_ready(descriptors, count);
    if (ready || reason == MJ_TIMED_OUT) return ready;
    errno = EINTR;
    return -1;
}
