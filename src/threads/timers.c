/* The threads that wait with a deadline, in a binary heap: earliest first, then first to wait. */
#include "threads/scheduler.h"

static bool is_earlier(const mj_thread *first, const mj_thread *second)
{
    const mj_fiber *a = first->fiber, *b = second->fiber;
    return a->deadline != b->deadline ? a->deadline < b->deadline : a->wait_number < b->wait_number;
}

static void place(mj_scheduler *scheduler, size_t index, mj_thread *t)
{
    scheduler->timers.items[index] = t;
    t->fiber->timer_position = index + 1;
}

/* Puts `t` where it belongs, starting from the vacant `index`. */
static void sift(mj_scheduler *scheduler, size_t index, mj_thread *t)
{
    mj_thread **timers = scheduler->timers.items;
    size_t count = scheduler->timers.count;
    for (; index > 0 && is_earlier(t, timers[(index - 1) / 2]); index = (index - 1) / 2)
        place(scheduler, index, timers[(index - 1) / 2]);
    for (size_t child; (child = 2 * index + 1) < count; index = child) {
        if (child + 1 < count && is_earlier(timers[child + 1], timers[child])) child++;
        if (!is_earlier(timers[child], t)) break;
        place(scheduler, index, timers[child]);
    }
    place(scheduler, index, t);
}

void mj_timer_start(mj_thread *t)
{
    mj_scheduler *scheduler = t->vm->scheduler;
    t->fiber->wait_number = scheduler->waits++;
    MJ_VEC_PUSH(&t->vm->pool, &scheduler->timers, t);
    sift(scheduler, scheduler->timers.count - 1, t);
}

void mj_timer_cancel(mj_thread *t)
{
    mj_scheduler *scheduler = t->vm->scheduler;
    if (!t->fiber->timer_position) return;
    mj_thread *last = MJ_VEC_POP(&scheduler->timers);
    if (last != t) sift(scheduler, t->fiber->timer_position - 1, last);
    t->fiber->timer_position = 0;
}

void mj_timers_fire(mj_vm *vm)
{
    mj_scheduler *scheduler = vm->scheduler;
    if (!scheduler->timers.count) return;
    int64_t now = mj_clock_now(vm);
    while (scheduler->timers.count && scheduler->timers.items[0]->fiber->deadline <= now)
        mj_thread_wake(scheduler->timers.items[0], MJ_TIMED_OUT);
}
