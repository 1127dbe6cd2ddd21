/* Choosing the next thread, and running it for a slice. */
#include "threads/scheduler.h"

#include "core/event.h"
#include "moonjar/explore.h"
#include "threads/delays.h"

enum {
    SLICE = 20000, /* ticks: about a tenth of a millisecond of real time */
    SEEDED_SLICE_BITS = 14,
    SEEDED_CHOICES = 8,
};

void mj_threads_init(mj_vm *vm)
{
    mj_scheduler *scheduler = vm->scheduler = MJ_POOL_NEW(&vm->pool, mj_scheduler);
    scheduler->random = mj_random_stream(vm->config.seed, "schedule", 0);
    scheduler->pause = MJ_NEVER;
    scheduler->budget_end = vm->config.budget;
    mj_pool_init(&scheduler->stacks, mj_range_at(vm, MJ_RANGE_STACKS), MJ_RANGE_SIZE - MJ_RANGE_STACKS, NULL);
    MJ_VEC_PUSH(&vm->pool, &scheduler->by_number, NULL); /* a lock tag of 0 means unlocked */
    mj_clock_init(vm);
}

void mj_threads_close(mj_vm *vm)
{
    while (vm->newest_thread) mj_thread_free(vm->newest_thread);
    mj_pool_abandon(&vm->scheduler->stacks);
}

const mj_event *mj_scheduler_event(mj_vm *vm, mj_event_kind kind, mj_thread *t)
{
    vm->scheduler->own_event = (mj_event){.kind = kind, .thread = t};
    return &vm->scheduler->own_event;
}

static mj_thread *unheld_from(mj_thread *t)
{
    while (t && t->holds) t = t->behind;
    return t;
}

/* Seed 0 takes turns. Other seeds pick among the first few in line that are not standing back; if all are,
 * the one that is due first. */
static mj_thread *choose(mj_vm *vm)
{
    mj_scheduler *scheduler = vm->scheduler;
    mj_thread *chosen = unheld_from(scheduler->ready.first);
    if (!chosen || !vm->config.seed || chosen->fiber->slice_left) return chosen;
    mj_thread *choices[SEEDED_CHOICES];
    size_t count = 0;
    for (mj_thread *t = chosen; t && count < SEEDED_CHOICES; t = unheld_from(t->behind)) {
        if (t->fiber->delayed_until <= mj_ticks(vm)) choices[count++] = t;
        if (t->fiber->delayed_until < chosen->fiber->delayed_until) chosen = t;
    }
    return count ? choices[mj_random_below(&scheduler->random, count)] : chosen;
}

/* Seeded slices are as likely to be under 10 ticks as over 1,000, to reach both narrow and distant races. */
static int64_t new_slice(mj_vm *vm)
{
    mj_random *random = &vm->scheduler->random;
    if (!vm->config.seed) return SLICE;
    return 1 + (int64_t)mj_random_below(random, (uint64_t)2 << mj_random_below(random, SEEDED_SLICE_BITS));
}

static uint64_t budget_left(const mj_vm *vm)
{
    uint64_t end = vm->scheduler->budget_end;
    return vm->config.budget ? mj_minus(end, mj_ticks(vm)) : UINT64_MAX;
}

static void set_fuel(mj_vm *vm, int64_t fuel)
{
    vm->ticks_when_empty = mj_ticks(vm) + (uint64_t)fuel;
    vm->fuel = fuel;
}

static void begin_slice(mj_thread *t)
{
    mj_vm *vm = t->vm;
    /* slice_left is kept one too high, so that a slice with nothing left differs from no slice. */
    int64_t slice = t->fiber->slice_left ? t->fiber->slice_left - 1 : new_slice(vm);
    uint64_t until_pause = mj_minus(vm->scheduler->pause, mj_ticks(vm));
    uint64_t allowed = mj_delays_are_on(vm) ? 0 : MJ_MIN(budget_left(vm), until_pause);
    int64_t fuel = (int64_t)MJ_MIN((uint64_t)slice, allowed);
    t->fiber->slice_left = 0;
    vm->scheduler->slice_withheld = slice - fuel;
    set_fuel(vm, fuel);
}

static void note_turn(mj_thread *t)
{
    mj_scheduler *scheduler = t->vm->scheduler;
    if (!t->is_daemon || t->is_host) scheduler->stalled_jumps = 0;
    scheduler->idle_reported = false;
    if (scheduler->last_id == t->id) return;
    scheduler->last_id = t->id;
    uint64_t turn[] = {t->id, mj_ticks(t->vm)};
    mj_vm_record(t->vm, turn, sizeof turn);
}

static void run(mj_thread *t)
{
    mj_vm *vm = t->vm;
    mj_libraries_switch_to(vm);
    mj_queue_leave(t);
    note_turn(t);
    begin_slice(t);
    vm->scheduler->turn_start = mj_ticks(vm);

    mj_running_vm = vm;
    vm->current = t;
    t->turns++;
    mj_fiber_enter(t);
    vm->current = NULL;
    mj_running_vm = NULL;

    t->ticks += mj_ticks(vm) - vm->scheduler->turn_start;
    vm->scheduler->at_boundary = !vm->scheduler->event;
    if (t->state == MJ_THREAD_ENDED) mj_thread_free(t);
}

static void cross_boundary(mj_vm *vm)
{
    mj_scheduler *scheduler = vm->scheduler;
    scheduler->at_boundary = false;
    if (scheduler->signalled) {
        scheduler->signalled = false;
        mj_signals_deliver(vm);
    }
    mj_timers_fire(vm);
    if (scheduler->polling.first && mj_ticks(vm) >= scheduler->next_poll) {
        scheduler->next_poll = mj_ticks(vm) + SLICE;
        mj_scheduler_poll(vm, 0);
    }
}

/* What the host itself asked to be told of, if its time has come. */
static const mj_event *host_request(mj_vm *vm)
{
    mj_scheduler *scheduler = vm->scheduler;
    mj_thread *next = scheduler->ready.first ? scheduler->ready.first : vm->oldest_thread;
    if (scheduler->interrupted) {
        scheduler->interrupted = false;
        return mj_scheduler_event(vm, MJ_EVENT_INTERRUPT, next);
    }
    if (scheduler->alarm == MJ_FOREVER || mj_clock_now(vm) < scheduler->alarm) return NULL;
    scheduler->alarm = MJ_FOREVER;
    return mj_scheduler_event(vm, MJ_EVENT_ALARM, next);
}

const mj_event *mj_resume(mj_vm *vm)
{
    mj_scheduler *scheduler = vm->scheduler;
    vm->changes++;
    for (;;) {
        scheduler->event = host_request(vm);
        if (scheduler->event) return scheduler->event;
        if (scheduler->at_boundary) cross_boundary(vm);
        mj_thread *next = choose(vm);
        if (next)
            run(next);
        else
            scheduler->event = mj_scheduler_idle(vm);
        if (scheduler->event) return scheduler->event;
    }
}

void mj_scheduler_return(mj_thread *t, const mj_event *event)
{
    mj_scheduler *scheduler = t->vm->scheduler;
    scheduler->event = event;
    t->fiber->slice_left = t->vm->fuel + scheduler->slice_withheld + 1;
    mj_queue_add_first(&scheduler->ready, t);
    mj_fiber_leave(t);
}

void mj_thread_yield(mj_thread *t)
{
    mj_queue_add(&t->vm->scheduler->ready, t);
    mj_fiber_leave(t);
}

/* While the seed picks places to delay at, a slice is handed out a tick at a time. */
static void give_one_tick(mj_thread *t)
{
    mj_fiber *fiber = t->fiber;
    uint64_t delay = fiber->was_considered ? 0 : mj_delay_at(t);
    fiber->was_considered = delay;
    if (delay) {
        fiber->delayed_until = mj_ticks(t->vm) + delay;
        mj_thread_yield(t);
    } else {
        t->vm->scheduler->slice_withheld--;
        set_fuel(t->vm, 1);
    }
}

/* The interpreter asks again if it is given no fuel, so a pause need not know what would have come next. */
void mj_thread_refuel(mj_thread *t)
{
    mj_vm *vm = t->vm;
    if (mj_ticks(vm) >= vm->scheduler->pause) {
        vm->scheduler->pause = MJ_NEVER;
        mj_raise(t, &(mj_event){.kind = MJ_EVENT_PAUSE});
        return;
    }
    mj_ledger_note_use(vm, MJ_AREA_STACK, (uint64_t)((char *)t->frame - t->stack_base));
    if (!budget_left(vm)) mj_scheduler_end(t, MJ_OUTCOME_BUDGET, 0);
    if (vm->scheduler->slice_withheld)
        give_one_tick(t);
    else
        mj_thread_yield(t);
}

void mj_pause_at(mj_vm *vm, uint64_t ticks)
{
    vm->scheduler->pause = ticks;
}

void mj_scheduler_conclude(mj_vm *vm, mj_outcome outcome, int exit_code)
{
    if (vm->result.outcome != MJ_OUTCOME_RUNNING) return;
    vm->result.outcome = outcome;
    vm->result.exit_code = exit_code;
    for (mj_thread *t = vm->oldest_thread; t; t = t->newer)
        if (!t->is_host) mj_thread_hold(t);
}

void mj_scheduler_end(mj_thread *t, mj_outcome outcome, int exit_code)
{
    mj_scheduler_conclude(t->vm, outcome, exit_code);
    t->vm->scheduler->event = mj_scheduler_event(t->vm, MJ_EVENT_END, t);
    t->vm->scheduler->own_event.message = outcome == MJ_OUTCOME_BUDGET ? "budget" : NULL;
    mj_fiber_leave(t); /* it is in no queue and is not waiting, so nothing can wake it */
    __builtin_trap();
}

void mj_thread_hold(mj_thread *t)
{
    t->holds++;
}

void mj_thread_release(mj_thread *t)
{
    MJ_ASSERT(t->holds > 0);
    t->holds--;
}

void mj_scheduler_serve_host(mj_vm *vm, bool is_waiting)
{
    mj_scheduler *scheduler = vm->scheduler;
    if (!scheduler->host_is_waiting && vm->result.outcome != MJ_OUTCOME_RUNNING)
        scheduler->budget_end = mj_ticks(vm) + vm->config.budget;
    scheduler->host_is_waiting = is_waiting;
    scheduler->idle_reported = false;
}

void mj_interrupt(mj_vm *vm)
{
    vm->scheduler->interrupted = true;
}

void mj_scheduler_signal(mj_vm *vm)
{
    vm->scheduler->signalled = true;
}
