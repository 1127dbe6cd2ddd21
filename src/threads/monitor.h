/* Monitors. With one OS thread there is nothing to compare and swap, so locking is a store.
 *
 *     an object's lock word:   | owner's number, 14 bits | monitor's number, 14 bits | age, 4 bits |
 *
 * 1. An object has a monitor, with its two queues, only while some thread waits for it or in it.
 * 2. Each entry pushes a record on the thread's stack of locks, so the header needs no count.
 * 3. That stack grows down in step with `stack_limit`, which charges each entry what HotSpot does. */
#ifndef MJ_THREADS_MONITOR_H
#define MJ_THREADS_MONITOR_H

#include "threads/fiber.h"

enum { MJ_LOCK_MONITOR_SHIFT = 4, MJ_LOCK_OWNER_SHIFT = 18, MJ_MOST_LOCK_OWNERS = (1 << 14) - 1 };

#define MJ_LOCK_MONITOR_MASK ((uint32_t)MJ_MOST_LOCK_OWNERS << MJ_LOCK_MONITOR_SHIFT)
#define MJ_LOCK_OWNER_MASK ((uint32_t)MJ_MOST_LOCK_OWNERS << MJ_LOCK_OWNER_SHIFT)

_Static_assert(sizeof(mj_lock) == 16, "HotSpot charges 16 bytes of stack for a monitor");

/* Valid only if the thread holds a lock. */
MJ_INLINE mj_lock *mj_innermost_lock(const mj_thread *t)
{
    return (mj_lock *)(t->stack_limit + MJ_STACK_SLACK);
}

MJ_INLINE void mj_push_lock(mj_thread *t, mj_frame *frame, const mj_object *object, bool is_repeat)
{
    t->stack_limit -= sizeof(mj_lock);
    *mj_innermost_lock(t) = (mj_lock){.object = mj_encode(object), .is_repeat = is_repeat, .frame = frame};
}

/* The usual cases of mj_monitor_enter and mj_monitor_exit. They return false to leave it to those. */

MJ_INLINE bool mj_monitor_enter_quickly(mj_thread *t, mj_frame *frame, mj_object *object)
{
    uint32_t owner = object->lock & MJ_LOCK_OWNER_MASK;
    if (MJ_UNLIKELY((owner && owner != t->lock_tag) || (char *)frame > t->stack_limit - sizeof(mj_lock)))
        return false;
    object->lock |= t->lock_tag;
    mj_push_lock(t, frame, object, owner != 0);
    return true;
}

MJ_INLINE bool mj_monitor_exit_quickly(mj_thread *t, mj_object *object)
{
    const mj_lock *lock = mj_innermost_lock(t);
    if (MJ_UNLIKELY(t->stack_limit == t->stack_end || lock->object != mj_encode(object) ||
                    object->lock & MJ_LOCK_MONITOR_MASK))
        return false;
    if (!lock->is_repeat) object->lock &= ~MJ_LOCK_OWNER_MASK;
    t->stack_limit += sizeof(mj_lock);
    return true;
}

/* Exits the monitors that a frame which is being left still holds, and returns how many there were.
 * Does not collect. */
size_t mj_monitors_exit_frame(mj_thread *t, const mj_frame *frame);

/* Throws InterruptedException, with `message` if it is not NULL, if the flag is set, and clears the flag. */
bool mj_thread_check_interrupt(mj_thread *t, const char *message);

#endif
