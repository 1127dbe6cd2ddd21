/* The objects that the host follows. Each has one record, found by where the object is.
 *
 * An identity hash would be visible to Java, so the records are indexed by reference, and the index is
 * rebuilt when it is next needed after a collection: only its young part after a minor one. */
#include "heap/spaces.h"
#include "observe/observer.h"

struct mj_tracked {
    mj_handle weak;
    mj_handle strong; /* while it is held */
    char *label;
    uint64_t users;    /* a hold is one */
    mj_ref indexed_as; /* 0 once it has left the index */
};

static mj_table *index_for(mj_vm *vm, mj_ref object)
{
    return object >= vm->young_floor ? &vm->observer->young : &vm->observer->old;
}

static void enter(mj_vm *vm, mj_tracked *tracked)
{
    tracked->indexed_as = *tracked->weak;
    if (*tracked->weak) mj_table_put(&vm->pool, index_for(vm, *tracked->weak), *tracked->weak, tracked);
}

static void update_index(mj_vm *vm)
{
    mj_observer *observer = vm->observer;
    const uint64_t *collections = vm->heap->statistics.collections;
    if (memcmp(collections, observer->indexed_at, sizeof observer->indexed_at) == 0) return;
    mj_table stale[2] = {observer->young};
    observer->young = (mj_table){0};
    if (collections[1] != observer->indexed_at[1]) {
        stale[1] = observer->old;
        observer->old = (mj_table){0};
    }
    for (mj_table *table = stale; table < stale + MJ_COUNT(stale); table++) {
        MJ_TABLE_EACH (entry, table) enter(vm, entry->value);
        mj_table_free(&vm->pool, table);
    }
    memcpy(observer->indexed_at, collections, sizeof observer->indexed_at);
}

static mj_tracked *find(mj_vm *vm, mj_ref object)
{
    update_index(vm);
    return mj_table_get(index_for(vm, object), object);
}

mj_tracked *mj_track(mj_vm *vm, mj_ref object)
{
    mj_tracked *tracked = find(vm, object);
    if (!tracked) {
        tracked = MJ_POOL_NEW(&vm->pool, mj_tracked);
        tracked->weak = mj_roots_add(&vm->weak, mj_object_at(vm, object));
        enter(vm, tracked);
    }
    tracked->users++;
    return tracked;
}

void mj_untrack(mj_tracked *tracked)
{
    mj_vm *vm = mj_vm_of(tracked);
    if (--tracked->users) return;
    if (tracked->indexed_as) mj_table_remove(index_for(vm, tracked->indexed_as), tracked->indexed_as);
    mj_root_remove(tracked->weak);
    mj_pool_free(&vm->pool, tracked, sizeof *tracked);
}

mj_ref mj_tracked_object(const mj_tracked *tracked)
{
    return *tracked->weak;
}

bool mj_hold(mj_tracked *tracked, const char *label)
{
    mj_vm *vm = mj_vm_of(tracked);
    if (tracked->strong) return false;
    tracked->strong = mj_roots_add(&vm->strong, mj_handle_get(tracked->weak));
    tracked->label = mj_pool_copy_string(&vm->pool, label);
    tracked->users++;
    return true;
}

void mj_release(mj_tracked *tracked)
{
    if (!tracked->strong) return;
    mj_root_remove(tracked->strong);
    tracked->strong = NULL;
    mj_pool_free(&mj_vm_of(tracked)->pool, tracked->label, strlen(tracked->label) + 1);
    mj_untrack(tracked);
}

const char *mj_hold_label(mj_vm *vm, const mj_ref *slot)
{
    const mj_tracked *tracked = *slot ? find(vm, *slot) : NULL;
    return tracked && tracked->strong == slot ? tracked->label : NULL;
}
