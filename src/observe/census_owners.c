/* What a census can say of the other things that take memory: classes and threads. */
#include "classes/details.h"
#include "classes/strings.h"
#include "jdk/native/native.h"
#include "observe/census.h"
#include "threads/threads.h"

/* ---- Metaspace ---- */

static mj_class_share empty_share(const mj_loader *owner, const mj_class *cls)
{
    const mj_object *loader = mj_handle_get(cls->loader->object);
    return (mj_class_share){
        .share = {.class_name = mj_class_binary_name(cls), .site = cls->details->defined_by},
        .owner = owner == cls->loader ? mj_encode(loader) : *cls->mirror,
        .loader_class = loader ? mj_class_binary_name(mj_class_of(loader)) : NULL,
        .is_permanent = owner->is_permanent,
        .is_hidden = owner != cls->loader,
    };
}

/* Classes are of one kind if one site defined them, and their names differ only in their digits. */
static uintptr_t kind_of(const mj_class *cls)
{
    uint64_t kind = MJ_KEY(cls->details->defined_by);
    for (const char *letter = cls->name->text; *letter && *letter != '+'; letter++)
        if (*letter < '0' || *letter > '9') kind = kind * 31 + (uint8_t)*letter;
    return kind << 1 | 1;
}

mj_class_shares mj_census_metaspace(mj_census *census)
{
    MJ_VEC(mj_class_share) shares = {0};
    MJ_VEC_EACH (owner, &census->vm->loaders) {
        mj_table positions = {0};
        MJ_VEC_EACH (cls, &(*owner)->classes) {
            mj_price price = mj_metaspace_price(*cls);
            uint64_t bytes = price.bytes[MJ_NON_CLASS_SPACE] + price.bytes[MJ_CLASS_SPACE];
            if (!bytes) continue;
            uintptr_t key = kind_of(*cls);
            size_t position = (size_t)mj_table_get(&positions, key);
            if (!position) {
                MJ_VEC_PUSH(&census->pool, &shares, empty_share(*owner, *cls));
                position = shares.count;
                mj_table_put(&census->pool, &positions, key, (void *)position);
            }
            shares.items[position - 1].share.count++;
            shares.items[position - 1].share.bytes += bytes;
        }
        mj_table_free(&census->pool, &positions);
    }
    return (mj_class_shares){shares.items, shares.count};
}

/* ---- Threads ---- */

static const char *const state_names[] = {
    [MJ_THREAD_RUNNABLE] = "running", [MJ_THREAD_BLOCKED] = "blocked",   [MJ_THREAD_WAITING] = "waiting",
    [MJ_THREAD_PARKED] = "parked",    [MJ_THREAD_SLEEPING] = "sleeping", [MJ_THREAD_IO] = "reading",
    [MJ_THREAD_IN_VM] = "waiting",    [MJ_THREAD_ENDED] = "running",
};

const char *mj_census_thread_name(mj_census *census, const mj_object *thread)
{
    mj_text name = {.pool = &census->pool};
    if (MJ_GET(thread, Thread_name)) mj_text_add_string(&name, MJ_GET(thread, Thread_name));
    return mj_text_string(&name);
}

static void describe_wait(mj_census *census, const mj_thread *t, mj_thread_share *facts)
{
    const mj_vm *vm = census->vm;
    const mj_object *awaited = mj_decode(vm, t->waiting_on), *owner = NULL;
    if (t->state == MJ_THREAD_PARKED) awaited = MJ_GET(mj_object_at(vm, t->object), Thread_parkBlocker);
    if (!awaited) return;
    facts->awaited = mj_class_binary_name(mj_class_of(awaited));
    const mj_class *ownable = MJ_CLASS(vm, AbstractOwnableSynchronizer);
    if (t->state == MJ_THREAD_BLOCKED && mj_monitor_owner(awaited))
        owner = mj_decode(vm, mj_monitor_owner(awaited)->object);
    else if (t->state == MJ_THREAD_PARKED && ownable && mj_is_instance(awaited, ownable))
        owner = MJ_GET(awaited, AbstractOwnableSynchronizer_exclusiveOwnerThread);
    if (!owner) return;
    facts->lock_owner = mj_census_thread_name(census, owner);
    facts->lock_owner_has_ended = !MJ_VALUE(int64_t, owner, Thread_eetop);
}

mj_thread_shares mj_census_threads(mj_census *census)
{
    MJ_VEC(mj_thread_share) threads = {0};
    for (mj_thread *t = census->vm->oldest_thread; t; t = t->newer) {
        if (!t->object || t->is_host || t->state == MJ_THREAD_ENDED) continue;
        mj_thread_share facts = {
            .name = mj_census_thread_name(census, mj_object_at(census->vm, t->object)),
            .state = state_names[t->state],
            .is_daemon = t->is_daemon,
            .is_timed = t->is_timed,
            .stack_size = t->stack_size,
            .started_by = t->started_by,
            .stack = mj_trace_hold(mj_native_trace(t)),
        };
        describe_wait(census, t, &facts);
        MJ_VEC_PUSH(&census->pool, &threads, facts);
    }
    /* A trace that nobody holds lasts until the next is captured. */
    MJ_VEC_EACH (facts, &threads) mj_trace_release((mj_trace *)facts->stack);
    return (mj_thread_shares){threads.items, threads.count};
}
