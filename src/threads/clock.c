/* The VM's clock. The virtual one follows ticks, and idle.c makes it jump when every thread sleeps. */
#include <time.h>

#include "threads/scheduler.h"

/* Near what a tick takes on a real interpreter, so that timeouts keep their proportions. */
enum { NANOSECONDS_PER_TICK = 10 };

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * MJ_SECOND + now.tv_nsec;
}

int64_t mj_clock_real(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

void mj_clock_init(mj_vm *vm)
{
    vm->scheduler->real_start = mj_clock_real();
    vm->scheduler->alarm = MJ_FOREVER;
}

int64_t mj_clock_now(mj_vm *vm)
{
    if (!vm->config.fixed_world) return mj_clock_real() - vm->scheduler->real_start;
    return (int64_t)mj_ticks(vm) * NANOSECONDS_PER_TICK + vm->scheduler->skipped;
}

int64_t mj_clock_wall(mj_vm *vm)
{
    if (!vm->config.fixed_world) return read_clock(CLOCK_REALTIME);
    return vm->config.start_time * MJ_MILLISECOND + mj_clock_now(vm);
}

int64_t mj_thread_cpu_time(const mj_thread *t)
{
    uint64_t this_turn = t == t->vm->current ? mj_ticks(t->vm) - t->vm->scheduler->turn_start : 0;
    return (int64_t)(t->ticks + this_turn) * NANOSECONDS_PER_TICK;
}

int64_t mj_clock_after(mj_vm *vm, int64_t nanoseconds)
{
    /* A wait of a century is Java's way of saying for ever, and the clock must not jump that far. */
    const int64_t century = MJ_SECOND * 3600 * 24 * 365 * 100;
    return nanoseconds >= century ? MJ_TOO_LATE : mj_clock_now(vm) + MJ_MAX(nanoseconds, 0);
}

void mj_set_alarm(mj_vm *vm, int64_t nanoseconds)
{
    int64_t deadline = mj_clock_after(vm, nanoseconds);
    vm->scheduler->alarm = deadline < MJ_TOO_LATE ? deadline : MJ_FOREVER;
}
