/* The heap, as the rest of the VM uses it: allocation, collection and accounts.
 *
 * Every function here that takes a thread may collect, unless it says otherwise. */
#ifndef MJ_HEAP_HEAP_H
#define MJ_HEAP_HEAP_H

#include "core/thread.h"

/* Works out the geometry from the options. Fails with HotSpot's words, as "Too small maximum heap". */
bool mj_heap_init(mj_vm *vm, mj_error *error);

/* Takes `size` zeroed bytes from the thread's buffer, or returns NULL. Does not collect. */
MJ_INLINE mj_object *mj_tlab_allocate(mj_thread *t, const mj_class *cls, size_t size)
{
    char *top = t->tlab.top;
    if (MJ_UNLIKELY(size > (size_t)(t->tlab.limit - top))) return NULL;
    t->tlab.top = top + size;
    ((mj_object *)top)->class_id = mj_class_id(cls);
    return (mj_object *)top;
}

/* A zeroed instance. Its class is not initialised by this, and no constructor has run. */
mj_object *mj_object_new(mj_thread *t, mj_class *cls);

/* `cls` is the array's own class. Throws for a negative or impossible length. */
mj_object *mj_array_new(mj_thread *t, mj_class *cls, int32_t length);

/* An array of the primitive type with this letter. */
mj_object *mj_primitive_array_new(mj_thread *t, char letter, int32_t length);

/* A java.lang.Class of `size` bytes, with only its `size` field set. */
mj_object *mj_mirror_allocate(mj_thread *t, size_t size);

/* A shallow copy with a fresh header. The caller checks Cloneable and registers any finalizer. */
mj_object *mj_object_copy(mj_thread *t, mj_handle original);

/* Like mj_array_new, but returns NULL with nothing thrown or raised when the heap has no room. */
mj_object *mj_array_try_new(mj_thread *t, mj_class *cls, int32_t length);

/* Closes the buffer of a thread that is ending. Does not collect. */
void mj_tlab_retire(mj_thread *t);

/* Call this after starting to watch MJ_EVENT_ALLOC or planning a heap fault, so that the next allocation is
 * seen. It changes nothing that Java can see, and does not collect. */
void mj_heap_notice_watchers(mj_vm *vm);

/* The bytes that a thread has allocated, exactly. */
MJ_INLINE uint64_t mj_thread_allocated(const mj_thread *t)
{
    return t->tlab.allocated + (uint64_t)(t->tlab.top - t->tlab.start);
}

typedef enum {
    MJ_COLLECT_MINOR,
    MJ_COLLECT_FULL,
    MJ_COLLECT_SOFT /* full, clearing soft references */
} mj_collect;

/* `cause` is in HotSpot's words and outlives the VM. */
void mj_heap_collect(mj_thread *t, mj_collect kind, const char *cause);

/* Changes the maximum size, keeping the generations' proportions. If what is in use does not fit, each
 * request collects and then fails until it does. Does not collect. */
bool mj_heap_set_limit(mj_vm *vm, uint64_t size, mj_error *error);

/* The references that collections have cleared, linked by `discovered`, for the Reference Handler. */
bool mj_heap_has_pending(const mj_vm *vm);
mj_object *mj_heap_take_pending(mj_vm *vm);
void mj_heap_wait_for_pending(mj_thread *t);

/* Fills in HEAP, EDEN, FROM, TO and OLD. HEAP's `committed` is totalMemory and its `max` is maxMemory. */
void mj_heap_usage(const mj_vm *vm, mj_usage usage[MJ_SPACE_COUNT]);

/* What the management beans report. Index 0 is minor collections, and 1 full ones. */
typedef struct mj_heap_statistics {
    uint64_t collections[2];
    int64_t pause_time[2]; /* nanoseconds on the VM's clock */
    int64_t last_start[2], last_end[2];
    uint64_t initial[MJ_SPACE_COUNT]; /* committed at the start */
    mj_usage peak[MJ_SPACE_COUNT];
    mj_usage before[2][MJ_SPACE_COUNT], after[2][MJ_SPACE_COUNT]; /* the last collection of each kind */
} mj_heap_statistics;

mj_heap_statistics *mj_heap_statistics_of(mj_vm *vm);

/* Prints the log lines that come before the first collection, and those at exit. */
void mj_heap_log_start(mj_thread *t);
void mj_heap_log_exit(mj_thread *t);

#endif
