/* The threads that are kept for the host, and who may run while they do.
 *
 * Each errand is one thread. Errands nest when a handler opens one, and the idle ones are reused last in
 * first out, so the outermost always has the same thread and the same thread-locals. */
#include "core/event.h"
#include "core/throw.h"
#include "moonjar/stacks.h"
#include "observe/tasks.h"
#include "threads/threads.h"

enum { MOST_OPEN = 100 };

struct mj_errand {
    mj_thread *thread;
    mj_errand_state state;
    bool is_open;
    mj_kept_task task;
    mj_kept_value result;
    MJ_VEC(mj_handle) kept;
    MJ_VEC(mj_thread *) paused; /* they cannot end, so these pointers last */
    MJ_VEC(uint64_t) revived;   /* the ids of cleaners that the program's end had stopped */
};

static mj_kept_value keep(mj_errand *errand, mj_value value)
{
    mj_vm *vm = errand->thread->vm;
    if (value.type != 'L' || !value.ref) return (mj_kept_value){value, NULL};
    mj_handle object = mj_roots_add(&vm->strong, mj_object_at(vm, value.ref));
    MJ_VEC_PUSH(&vm->pool, &errand->kept, object);
    return (mj_kept_value){value, object};
}

void mj_errand_keep(mj_errand *errand, mj_ref object)
{
    keep(errand, (mj_value){'L', .ref = object});
}

static void retire(mj_errand *errand)
{
    mj_vm *vm = errand->thread->vm;
    while (errand->kept.count) mj_root_remove(MJ_VEC_POP(&errand->kept));
    mj_text_free(&errand->task.text);
    errand->state = MJ_ERRAND_IDLE;
    MJ_VEC_PUSH(&vm->pool, &vm->observer->idle_errands, errand);
}

static void serve(mj_thread *t, void *argument)
{
    mj_errand *errand = argument;
    for (;;) {
        while (errand->state != MJ_ERRAND_BUSY) mj_thread_wait(t, NULL, MJ_THREAD_IN_VM, MJ_FOREVER);
        mj_value result = {0};
        bool has_returned = mj_task_run(t, &errand->task, &result);
        if (!has_returned) result = (mj_value){'L', .ref = mj_encode(mj_exception_take(t))};
        errand->state = has_returned ? MJ_ERRAND_RETURNED : MJ_ERRAND_THREW;
        errand->result = keep(errand, result);
        if (errand->is_open)
            mj_raise(t, &(mj_event){.kind = MJ_EVENT_RETURN});
        else
            retire(errand);
    }
}

static mj_errand *take_errand(mj_vm *vm)
{
    if (vm->observer->idle_errands.count) return MJ_VEC_POP(&vm->observer->idle_errands);
    mj_errand *errand = MJ_POOL_NEW(&vm->pool, mj_errand);
    errand->task.text.pool = &vm->pool;
    errand->thread = mj_thread_new_for_host(vm, serve, errand);
    if (errand->thread) return errand;
    mj_pool_free(&vm->pool, errand, sizeof *errand);
    return NULL;
}

static void choose_company(mj_errand *errand, const mj_thread *paused, mj_company company)
{
    mj_vm *vm = errand->thread->vm;
    bool revives = vm->result.outcome != MJ_OUTCOME_RUNNING && !vm->observer->open_errands;
    for (mj_thread *t = vm->oldest_thread; t; t = t->newer) {
        if (t == errand->thread) continue;
        if (t == paused || company == MJ_COMPANY_NONE ||
            (company == MJ_COMPANY_CLEANERS && !mj_thread_is_cleaner(t))) {
            mj_thread_hold(t);
            MJ_VEC_PUSH(&vm->pool, &errand->paused, t);
        } else if (revives && t->holds && mj_thread_is_cleaner(t)) {
            mj_thread_release(t);
            MJ_VEC_PUSH(&vm->pool, &errand->revived, t->id);
        }
    }
}

mj_errand *mj_errand_open(mj_vm *vm, mj_thread *paused, mj_company company)
{
    mj_errand *errand = vm->observer->open_errands < MOST_OPEN ? take_errand(vm) : NULL;
    if (!errand) return NULL;
    errand->is_open = true;
    choose_company(errand, paused, company);
    vm->observer->open_errands++;
    mj_scheduler_serve_host(vm, true);
    return errand;
}

void mj_errand_close(mj_errand *errand, bool freeze)
{
    mj_vm *vm = errand->thread->vm;
    errand->is_open = false;
    mj_scheduler_serve_host(vm, --vm->observer->open_errands > 0);
    while (errand->paused.count) mj_thread_release(MJ_VEC_POP(&errand->paused));
    while (errand->revived.count) {
        mj_thread *cleaner = mj_thread_with_id(vm, MJ_VEC_POP(&errand->revived));
        if (cleaner) mj_thread_hold(cleaner);
    }
    if (errand->state != MJ_ERRAND_BUSY)
        retire(errand);
    else if (freeze)
        mj_thread_hold(errand->thread);
}

mj_thread *mj_errand_thread(const mj_errand *errand)
{
    return errand->thread;
}

void mj_errand_start(mj_errand *errand, const mj_task *task)
{
    mj_thread *t = errand->thread;
    mj_kept_task *kept = &errand->task;
    kept->kind = task->kind;
    kept->cls = task->cls;
    kept->method = task->method;
    if (task->cls) mj_errand_keep(errand, *task->cls->mirror);
    if (task->method) mj_errand_keep(errand, *task->method->holder->mirror);
    mj_text_free(&kept->text);
    if (task->text) mj_text_add_bytes(&kept->text, task->text, task->size);
    kept->values.count = 0;
    for (size_t i = 0; i < task->count; i++)
        MJ_VEC_PUSH(&t->vm->pool, &kept->values, keep(errand, task->values[i]));

    t->is_exempt = task->is_exempt;
    errand->state = MJ_ERRAND_BUSY;
    mj_thread_wake(t, MJ_WOKEN);
}

mj_errand_state mj_errand_state_of(const mj_errand *errand, mj_value *result)
{
    if (errand->state >= MJ_ERRAND_RETURNED) *result = mj_kept_value_now(&errand->result);
    return errand->state;
}
