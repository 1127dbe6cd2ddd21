/* What happens when every thread waits: polling descriptors, moving the clock, and telling a deadlock. */
#include "core/event.h"
#include "threads/scheduler.h"

/* A signal that arrives just before a wait is seen after this long. */
#define LONGEST_WAIT (MJ_SECOND / 10)

/* A daemon's timer may yet wake the program, so a stall is a deadlock only after this many and this long. */
#define STALL_JUMPS 10000
#define STALL_TIME (3600 * MJ_SECOND)

void mj_scheduler_poll(mj_vm *vm, int64_t timeout)
{
    mj_scheduler *scheduler = vm->scheduler;
    scheduler->polled.count = 0;
    for (const mj_thread *t = scheduler->polling.first; t; t = t->behind)
        for (size_t i = 0; i < t->fiber->descriptor_count; i++)
            MJ_VEC_PUSH(&vm->pool, &scheduler->polled, t->fiber->descriptors[i]);
    struct timespec wait = {.tv_sec = timeout / MJ_SECOND, .tv_nsec = timeout % MJ_SECOND};
    if (ppoll(scheduler->polled.items, scheduler->polled.count, &wait, NULL) <= 0) return;

    const struct pollfd *polled = scheduler->polled.items;
    for (mj_thread *t = scheduler->polling.first, *next; t; t = next) {
        next = t->behind;
        bool is_ready = false;
        for (size_t i = 0; i < t->fiber->descriptor_count; i++) {
            t->fiber->descriptors[i].revents = polled++->revents;
            is_ready |= t->fiber->descriptors[i].revents != 0;
        }
        if (is_ready) mj_thread_wake(t, MJ_WOKEN);
    }
}

/* The JDK's own threads, such as the common cleaner, wake now and then only to wait again. */
static bool is_housekeeper(const mj_thread *t)
{
    const mj_class *innocuous = MJ_CLASS(t->vm, InnocuousThread);
    return innocuous && mj_is_instance(mj_decode(t->vm, t->object), innocuous);
}

static bool has_timer_that_matters(const mj_scheduler *scheduler)
{
    MJ_VEC_EACH (timer, &scheduler->timers)
        if (!(*timer)->holds && !is_housekeeper(*timer)) return true;
    return false;
}

static bool is_polling(const mj_scheduler *scheduler, bool only_outside)
{
    for (const mj_thread *t = scheduler->polling.first; t; t = t->behind)
        if (!t->holds && (t->fiber->peer_is_outside || !only_outside)) return true;
    return false;
}

/* Counts one more jump of the clock, and says whether only daemons have run for too long. */
static bool has_stalled(mj_vm *vm)
{
    mj_scheduler *scheduler = vm->scheduler;
    if (scheduler->stalled_jumps++ == 0) {
        scheduler->stalled_since = mj_clock_now(vm);
        scheduler->stalled_waits = scheduler->waits;
    }
    if (scheduler->stalled_jumps < STALL_JUMPS || mj_clock_now(vm) - scheduler->stalled_since < STALL_TIME)
        return false;
    MJ_VEC_EACH (timer, &scheduler->timers)
        if ((*timer)->fiber->wait_number < scheduler->stalled_waits) return false;
    return true;
}

static int64_t time_to_next_deadline(mj_vm *vm)
{
    const mj_scheduler *scheduler = vm->scheduler;
    int64_t deadline = scheduler->alarm;
    if (scheduler->timers.count) deadline = MJ_MIN(deadline, scheduler->timers.items[0]->fiber->deadline);
    return MJ_MAX(deadline - mj_clock_now(vm), 0);
}

/* Nothing inside the VM will ever wake a thread. */
static const mj_event *come_to_rest(mj_vm *vm)
{
    if (vm->scheduler->host_is_waiting) return mj_scheduler_event(vm, MJ_EVENT_STALL, NULL);
    mj_thread *reader = vm->scheduler->reading.first;
    if (reader && !reader->holds) return mj_scheduler_event(vm, MJ_EVENT_INPUT, reader);
    mj_scheduler_conclude(vm, MJ_OUTCOME_DEADLOCK, 0);
    return mj_scheduler_event(vm, MJ_EVENT_END, vm->oldest_thread);
}

static const mj_event *pass_virtual_time(mj_vm *vm)
{
    mj_scheduler *scheduler = vm->scheduler;
    int64_t gap = time_to_next_deadline(vm);
    bool is_timed = scheduler->alarm != MJ_FOREVER || has_timer_that_matters(scheduler);
    if (!is_polling(scheduler, false)) {
        if (scheduler->alarm == MJ_FOREVER && (!is_timed || has_stalled(vm))) return come_to_rest(vm);
    } else if (!is_timed) {
        mj_scheduler_poll(vm, LONGEST_WAIT);
        return NULL;
    } else if (is_polling(scheduler, true)) {
        int64_t start = mj_clock_real();
        mj_scheduler_poll(vm, MJ_MIN(gap, LONGEST_WAIT));
        gap = MJ_MIN(gap, mj_clock_real() - start);
    }
    scheduler->skipped += gap;
    return NULL;
}

const mj_event *mj_scheduler_idle(mj_vm *vm)
{
    mj_scheduler *scheduler = vm->scheduler;
    const mj_thread *last_ready = scheduler->ready.last;
    if (scheduler->polling.first) mj_scheduler_poll(vm, 0);
    if (scheduler->ready.last != last_ready) return NULL;

    if (mj_is_watched(vm, MJ_EVENT_IDLE) && !scheduler->idle_reported) {
        scheduler->idle_reported = true;
        return mj_scheduler_event(vm, MJ_EVENT_IDLE, vm->oldest_thread);
    }
    scheduler->at_boundary = true;
    if (vm->config.fixed_world) return pass_virtual_time(vm);
    bool may_rest =
        vm->result.outcome != MJ_OUTCOME_RUNNING || scheduler->host_is_waiting || vm->config.ends_at_deadlock;
    if (may_rest && !has_timer_that_matters(scheduler) && !is_polling(scheduler, false))
        return come_to_rest(vm);
    int64_t gap = time_to_next_deadline(vm);
    mj_scheduler_poll(vm, MJ_MIN(gap, LONGEST_WAIT));
    return NULL;
}
