/* Changing a run from outside: errands that run Java for the host, limits, and failures on request.
 *
 * An errand is a series of tasks on a thread that is kept for the host. It needs a VM that has booted, but
 * no program, and may be run after the program has ended.
 *
 *     mj_errand *errand = mj_errand_open(vm, NULL, MJ_COMPANY_ALL);
 *     mj_errand_start(errand, &task);
 *     while (mj_errand_state_of(errand, &result) == MJ_ERRAND_BUSY) handle(mj_resume(vm));
 *     mj_errand_close(errand, false);
 *
 * While one is open a deadlock is reported as MJ_EVENT_STALL, and does not end the run. If the task itself
 * exits or spends the budget, its thread returns MJ_EVENT_END and never finishes. */
#ifndef MOONJAR_CONTROL_H
#define MOONJAR_CONTROL_H

#include "moonjar/moonjar.h"

typedef struct mj_errand mj_errand;

/* Which other threads run meanwhile. */
typedef enum {
    MJ_COMPANY_ALL,
    MJ_COMPANY_CLEANERS, /* those that handle references, finalize and clean */
    MJ_COMPANY_NONE,
} mj_company;

/* `paused`, which may be NULL, stays where it is too. Returns NULL if too many errands are open. */
mj_errand *mj_errand_open(mj_vm *vm, mj_thread *paused, mj_company company);

mj_thread *mj_errand_thread(const mj_errand *errand);

/* Keeps an object alive until the errand is closed, as every task's result is. */
void mj_errand_keep(mj_errand *errand, mj_ref object);

/* A task that has not finished goes on by itself, or with `freeze` never runs again. */
void mj_errand_close(mj_errand *errand, bool freeze);

typedef enum {
    MJ_TASK_LOAD,       /* the class called `text`, through the ClassLoader in values[0] */
    MJ_TASK_INITIALISE, /* `cls` */
    MJ_TASK_STRING,     /* from `text` */
    MJ_TASK_ARRAY,      /* of `cls` elements: `values`, or for bytes `text` */
    MJ_TASK_INSTANCE,   /* of `cls`, with no constructor run */
    MJ_TASK_INVOKE,     /* `method`, as Java would. A constructor is given no receiver, and makes one. */
    MJ_TASK_DEFINE, /* the class file in `text`, hidden, beside `cls`; its natives raise MJ_EVENT_CALLBACK */
    MJ_TASK_COLLECT_MINOR, /* these three then wait for the cleaners to come to rest */
    MJ_TASK_COLLECT_FULL,
    MJ_TASK_COLLECT_SOFT,
} mj_task_kind;

/* The values suit their places; nothing checks them. */
typedef struct mj_task {
    mj_task_kind kind;
    mj_class *cls;
    mj_method *method;
    const char *text;
    size_t size;
    const mj_value *values;
    size_t count;
    bool is_exempt; /* it only prepares arguments, so hooks and planned failures pass it by */
} mj_task;

/* The errand is not busy. It copies `task`. MJ_EVENT_RETURN comes when the task is done. */
void mj_errand_start(mj_errand *errand, const mj_task *task);

typedef enum { MJ_ERRAND_IDLE, MJ_ERRAND_BUSY, MJ_ERRAND_RETURNED, MJ_ERRAND_THREW } mj_errand_state;

/* `result` becomes what the last task returned or threw. A class is returned as its mirror. */
mj_errand_state mj_errand_state_of(const mj_errand *errand, mj_value *result);

/* Answers the MJ_EVENT_CALLBACK that `t` has stopped at, with a value or with a RuntimeException. */
void mj_callback_return(mj_thread *t, mj_value value);
void mj_callback_fail(mj_thread *t, const char *message);

typedef enum { MJ_LIMIT_HEAP, MJ_LIMIT_METASPACE, MJ_LIMIT_DIRECT, MJ_LIMIT_RAM, MJ_LIMIT_THREADS } mj_limit;

uint64_t mj_limit_now(mj_vm *vm, mj_limit limit);

/* Sets a limit in a VM that has booted: bytes, or a number of threads. Raising one at MJ_EVENT_OOM makes
 * the VM try the request again. Returns false, fills `error` and changes nothing if it cannot be had. */
bool mj_set_limit(mj_vm *vm, mj_limit limit, uint64_t value, mj_error *error);

/* After `after` more requests in `area`, the next `times` fail at once. One for stack is a call instruction.
 */
void mj_plan_failures(mj_vm *vm, mj_area area, uint64_t after, uint64_t times);

/* What is left of `after`. */
uint64_t mj_requests_left(const mj_vm *vm, mj_area area);

#endif
