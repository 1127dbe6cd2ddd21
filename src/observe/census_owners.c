/* What a census can say of the other things that take memory: classes and threads. */
#include "classes/details.h"
#include "classes/strings.h"
#include "jdk/native/native.h"
#include "jdk/runtime/blocking.h"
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
            size_t position = mj_table_position(&census->pool, &positions, kind_of(*cls), shares.count);
            if (position >= shares.count) MJ_VEC_PUSH(&census->pool, &shares, empty_share(*owner, *cls));
            shares.items[position].share.count++;
            shares.items[position].share.bytes += bytes;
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
    const mj_object *awaited = mj_thread_blocker(t);
    if (!awaited) return;
    facts->awaited = mj_class_binary_name(mj_class_of(awaited));
    const mj_object *owner = t->state == MJ_THREAD_WAITING ? NULL : mj_thread_blocker_owner(t);
    if (!owner) return;
    facts->lock_owner = mj_census_thread_name(census, owner);
    facts->lock_owner_has_ended = !mj_thread_of_object(owner);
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
