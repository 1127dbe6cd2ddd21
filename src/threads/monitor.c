#include "threads/monitor.h"

#include "core/throw.h"
#include "threads/scheduler.h"

typedef struct monitor {
    mj_queue entering, waiting;
    uint32_t users; /* threads in those queues, or woken from them and not yet the owner */
} monitor;

typedef struct mj_monitors {
    MJ_VEC(monitor *) by_number; /* from 1 */
    MJ_VEC(uint32_t) unused_numbers;
} mj_monitors;

static uint32_t monitor_number(const mj_object *object)
{
    return (object->lock & MJ_LOCK_MONITOR_MASK) >> MJ_LOCK_MONITOR_SHIFT;
}

static monitor *monitor_of(const mj_object *object)
{
    uint32_t number = monitor_number(object);
    return number ? mj_vm_of(object)->monitors->by_number.items[number - 1] : NULL;
}

static uint32_t take_number(mj_vm *vm)
{
    if (!vm->monitors) vm->monitors = MJ_POOL_NEW(&vm->pool, mj_monitors);
    if (vm->monitors->unused_numbers.count) return MJ_VEC_POP(&vm->monitors->unused_numbers);
    MJ_VEC_PUSH(&vm->pool, &vm->monitors->by_number, MJ_POOL_NEW(&vm->pool, monitor));
    return (uint32_t)vm->monitors->by_number.count;
}

/* Makes `t` a user of the object's monitor. The object is in t->waiting_on until stop_using. */
static monitor *start_using(mj_thread *t, mj_object *object)
{
    if (!monitor_number(object)) object->lock |= take_number(t->vm) << MJ_LOCK_MONITOR_SHIFT;
    monitor_of(object)->users++;
    t->waiting_on = mj_encode(object);
    return monitor_of(object);
}

static mj_object *stop_using(mj_thread *t)
{
    mj_object *object = mj_object_at(t->vm, t->waiting_on);
    t->waiting_on = 0;
    if (--monitor_of(object)->users == 0) {
        MJ_VEC_PUSH(&t->vm->pool, &t->vm->monitors->unused_numbers, monitor_number(object));
        object->lock &= ~MJ_LOCK_MONITOR_MASK;
    }
    return object;
}

static uint32_t owner_tag(const mj_object *object)
{
    return object->lock & MJ_LOCK_OWNER_MASK;
}

/* Waits until `t` owns the object in t->waiting_on. */
static void acquire(mj_thread *t, monitor *contended)
{
    for (;;) {
        mj_object *object = mj_object_at(t->vm, t->waiting_on);
        if (!owner_tag(object)) object->lock |= t->lock_tag;
        if (owner_tag(object) == t->lock_tag) break;
        mj_thread_wait(t, &contended->entering, MJ_THREAD_BLOCKED, MJ_FOREVER);
        t->fiber->is_starving = true;
    }
    t->fiber->is_starving = false;
}

/* The next in line races for the lock, so that one who relocks in a loop need not switch each time. If it
 * has lost once it is handed the lock, so that it cannot lose for ever. */
static void release(mj_object *object)
{
    object->lock &= ~MJ_LOCK_OWNER_MASK;
    const monitor *contended = monitor_of(object);
    mj_thread *next = contended ? contended->entering.first : NULL;
    if (!next) return;
    if (next->fiber->is_starving) object->lock |= next->lock_tag;
    mj_thread_wake(next, MJ_WOKEN);
}

bool mj_monitor_enter(mj_thread *t, mj_object *object)
{
    char *innermost = t->frame ? (char *)t->frame : t->stack_base;
    if (innermost > t->stack_limit - sizeof(mj_lock)) return mj_stack_overflow(t);
    if (mj_monitor_enter_quickly(t, t->frame, object)) return true;
    acquire(t, start_using(t, object));
    mj_push_lock(t, t->frame, stop_using(t), false);
    return true;
}

static bool check_owner(mj_thread *t, const mj_object *object)
{
    return owner_tag(object) == t->lock_tag ||
           mj_throw(t, "java/lang/IllegalMonitorStateException", "current thread is not owner");
}

bool mj_monitor_exit(mj_thread *t, mj_object *object)
{
    if (!check_owner(t, object)) return false;
    mj_lock *innermost = mj_innermost_lock(t);
    mj_lock *lock = innermost;
    while (lock->object != mj_encode(object)) lock++;
    if (!lock->is_repeat) release(object);
    memmove(innermost + 1, innermost, (size_t)(lock - innermost) * sizeof *lock);
    t->stack_limit += sizeof *lock;
    return true;
}

size_t mj_monitors_exit_frame(mj_thread *t, const mj_frame *frame)
{
    size_t exited = 0;
    for (size_t i = mj_thread_lock_count(t); i > 0; i--) {
        const mj_lock *lock = mj_thread_lock_at(t, i - 1);
        if (lock->frame && lock->frame != frame) break;
        if (!lock->frame) continue;
        mj_monitor_exit(t, mj_object_at(t->vm, lock->object));
        exited++;
    }
    return exited;
}

bool mj_monitor_wait(mj_thread *t, mj_object *object, int64_t deadline)
{
    if (!check_owner(t, object) || !mj_thread_check_interrupt(t, NULL)) return false;
    monitor *used = start_using(t, object);
    release(object);
    mj_wake reason = mj_thread_wait(t, &used->waiting, MJ_THREAD_WAITING, deadline);
    acquire(t, used);
    stop_using(t);
    return reason == MJ_WOKEN || mj_thread_check_interrupt(t, NULL);
}

bool mj_monitor_notify(mj_thread *t, mj_object *object, bool all)
{
    if (!check_owner(t, object)) return false;
    monitor *used = monitor_of(object);
    for (bool more = used != NULL; more && used->waiting.first; more = all)
        mj_thread_requeue(used->waiting.first, &used->entering, MJ_THREAD_BLOCKED);
    return true;
}

mj_thread *mj_monitor_owner(const mj_object *object)
{
    return mj_vm_of(object)->scheduler->by_number.items[object->lock >> MJ_LOCK_OWNER_SHIFT];
}

size_t mj_thread_lock_count(const mj_thread *t)
{
    return (size_t)(t->stack_end - t->stack_limit) / sizeof(mj_lock);
}

mj_lock *mj_thread_lock_at(const mj_thread *t, size_t index)
{
    return (mj_lock *)(t->stack_end + MJ_STACK_SLACK) - 1 - index;
}
