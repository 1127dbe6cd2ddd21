#include "jdk/runtime/blocking.h"

#include "threads/threads.h"

mj_object *mj_thread_blocker(const mj_thread *t)
{
    if (t->state == MJ_THREAD_BLOCKED || t->state == MJ_THREAD_WAITING)
        return mj_decode(t->vm, t->waiting_on);
    if (t->state != MJ_THREAD_PARKED || !t->object) return NULL;
    return MJ_GET(mj_object_at(t->vm, t->object), Thread_parkBlocker);
}

mj_object *mj_thread_blocker_owner(const mj_thread *t)
{
    const mj_object *blocker = mj_thread_blocker(t);
    if (!blocker) return NULL;
    if (t->state != MJ_THREAD_PARKED) {
        const mj_thread *owner = mj_monitor_owner(blocker);
        return owner ? mj_decode(t->vm, owner->object) : NULL;
    }
    const mj_class *ownable = MJ_CLASS(t->vm, AbstractOwnableSynchronizer);
    if (!ownable || !mj_is_instance(blocker, ownable)) return NULL;
    return MJ_GET(blocker, AbstractOwnableSynchronizer_exclusiveOwnerThread);
}

static mj_thread *awaited(const mj_thread *t, bool with_synchronizers)
{
    if (t->state != MJ_THREAD_BLOCKED && !(t->state == MJ_THREAD_PARKED && with_synchronizers)) return NULL;
    const mj_object *owner = mj_thread_blocker_owner(t);
    return owner ? mj_thread_of_object(owner) : NULL;
}

mj_thread_list mj_find_deadlocks(mj_vm *vm, bool with_synchronizers)
{
    mj_thread_list cycles = {0};
    mj_table reached_from = {0};
    for (mj_thread *start = vm->oldest_thread; start; start = start->newer) {
        if (mj_table_get(&reached_from, MJ_KEY(start))) continue;
        mj_thread *last = start;
        for (; last && !mj_table_get(&reached_from, MJ_KEY(last)); last = awaited(last, with_synchronizers))
            mj_table_put(&vm->pool, &reached_from, MJ_KEY(last), start);
        /* The chain met a thread twice only if this same walk had passed it. */
        if (!last || mj_table_get(&reached_from, MJ_KEY(last)) != start) continue;
        mj_thread *member = last;
        do {
            MJ_VEC_PUSH(&vm->pool, &cycles, member);
            member = awaited(member, with_synchronizers);
        } while (member != last);
        MJ_VEC_PUSH(&vm->pool, &cycles, NULL);
    }
    mj_table_free(&vm->pool, &reached_from);
    return cycles;
}
