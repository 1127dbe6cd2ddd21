/* A thread's life: its number, its stack's account, and its end. */
#include "heap/heap.h"
#include "threads/monitor.h"
#include "threads/scheduler.h"

/* HotSpot silently raises a smaller size given to Thread's constructor. */
#define SMALLEST_STACK (136 * MJ_KB)

static uint64_t stack_size_for(const mj_vm *vm, uint64_t requested)
{
    if (!requested) return mj_align_up((uint64_t)MJ_OPTION(vm, StackSize), MJ_PAGE);
    return mj_align_up(MJ_MIN(MJ_MAX(requested, SMALLEST_STACK), MJ_RANGE_SIZE), MJ_PAGE);
}

static void run_body(mj_thread *t)
{
    mj_scheduler *scheduler = t->vm->scheduler;
    t->fiber->body(t, t->fiber->argument);
    mj_tlab_retire(t);
    if (!t->is_daemon && --scheduler->user_thread_count <= 1) mj_queue_wake_all(&scheduler->awaiting_others);
    t->state = MJ_THREAD_ENDED;
    mj_fiber_leave(t);
}

static void enrol(mj_thread *t)
{
    mj_vm *vm = t->vm;
    mj_scheduler *scheduler = vm->scheduler;
    if (!scheduler->unused_numbers.count) {
        MJ_VEC_PUSH(&vm->pool, &scheduler->unused_numbers, (uint32_t)scheduler->by_number.count);
        MJ_VEC_PUSH(&vm->pool, &scheduler->by_number, NULL);
    }
    uint32_t number = MJ_VEC_POP(&scheduler->unused_numbers);
    scheduler->by_number.items[number] = t;
    t->lock_tag = number << MJ_LOCK_OWNER_SHIFT;
    t->id = ++scheduler->threads_made;
    t->hashes = mj_random_stream(vm->config.seed, "hashes", t->id);

    t->older = vm->newest_thread;
    *(t->older ? &t->older->newer : &vm->oldest_thread) = t;
    vm->newest_thread = t;
    scheduler->thread_count += !t->is_host;
    scheduler->user_thread_count += !t->is_daemon;
    mj_queue_add(&scheduler->ready, t);
}

static void free_records(mj_thread *t)
{
    mj_pool *pool = &t->vm->pool;
    if (!t->is_host) mj_ledger_release(t->vm, MJ_AREA_THREADS, t->stack_size);
    mj_observe_death(t->started_by);
    mj_pool_free(pool, t->fiber, sizeof *t->fiber);
    mj_pool_free(pool, t, sizeof *t);
}

/* Makes a thread like `model`, whose stack has been charged. */
static mj_thread *make(const mj_thread *model, mj_thread_body *body, void *argument)
{
    mj_vm *vm = model->vm;
    mj_scheduler *scheduler = vm->scheduler;
    mj_thread *t = MJ_POOL_NEW(&vm->pool, mj_thread);
    *t = *model;
    t->fiber = MJ_POOL_NEW(&vm->pool, mj_fiber);
    t->fiber->body = body;
    t->fiber->argument = argument;
    bool has_number = scheduler->unused_numbers.count || scheduler->by_number.count <= MJ_MOST_LOCK_OWNERS;
    if (!has_number || !mj_fiber_create(&scheduler->stacks, t, run_body)) {
        free_records(t);
        return NULL;
    }
    mj_ledger_note_use(vm, MJ_AREA_THREADS, vm->ledger.committed[MJ_AREA_THREADS]);
    enrol(t);
    return t;
}

mj_thread *mj_thread_new(mj_vm *vm, uint64_t stack_size, bool is_daemon, mj_thread_body *body, void *argument)
{
    stack_size = stack_size_for(vm, stack_size);
    if (vm->scheduler->thread_count >= vm->ledger.thread_limit ||
        !mj_ledger_commit(vm, MJ_AREA_THREADS, stack_size))
        return NULL;
    return make(&(mj_thread){.vm = vm, .is_daemon = is_daemon, .stack_size = stack_size}, body, argument);
}

mj_thread *mj_thread_new_for_host(mj_vm *vm, mj_thread_body *body, void *argument)
{
    const mj_thread model = {
        .vm = vm, .is_daemon = true, .is_host = true, .stack_size = stack_size_for(vm, 0)};
    return make(&model, body, argument);
}

uint32_t mj_thread_number(const mj_thread *t)
{
    return t->lock_tag >> MJ_LOCK_OWNER_SHIFT;
}

mj_thread *mj_thread_numbered(const mj_vm *vm, uint32_t number)
{
    return vm->scheduler->by_number.items[number];
}

void mj_thread_free(mj_thread *t)
{
    mj_vm *vm = t->vm;
    mj_scheduler *scheduler = vm->scheduler;
    uint32_t number = mj_thread_number(t);
    scheduler->by_number.items[number] = NULL;
    MJ_VEC_PUSH(&vm->pool, &scheduler->unused_numbers, number);
    *(t->older ? &t->older->newer : &vm->oldest_thread) = t->newer;
    *(t->newer ? &t->newer->older : &vm->newest_thread) = t->older;
    scheduler->thread_count -= !t->is_host;
    if (vm->main_thread == t) vm->main_thread = NULL;
    mj_fiber_destroy(&scheduler->stacks, t);
    free_records(t);
}

void mj_thread_wait_for_others(mj_thread *t)
{
    mj_scheduler *scheduler = t->vm->scheduler;
    while (scheduler->user_thread_count > !t->is_daemon) mj_queue_wait(t, &scheduler->awaiting_others);
}

void mj_threads_usage(const mj_vm *vm, mj_usage usage[MJ_SPACE_COUNT])
{
    uint64_t used = 0;
    for (const mj_thread *t = vm->oldest_thread; t; t = t->newer)
        if (t->frame) used += (uint64_t)((char *)mj_frame_operands(t->frame) - t->stack_base);
    usage[MJ_SPACE_STACKS] = (mj_usage){.used = used, .committed = vm->ledger.committed[MJ_AREA_THREADS]};
}
