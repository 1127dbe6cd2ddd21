/* What ThreadMXBean reports. The library has checked the ids, and the lengths of the arrays. */
#include <jvmti.h>

#include "heap/heap.h"
#include "heap/walk.h"
#include "jdk/runtime/backtrace.h"
#include "jdk/runtime/blocking.h"
#include "jdk/runtime/management.h"
#include "threads/threads.h"

enum { UNKNOWN = -1 };

/* The threads with these ids, with NULL for any that is not alive; or, with no `ids`, all of them. */
static mj_thread_list find_threads(mj_vm *vm, const int64_t *ids, size_t count)
{
    mj_thread_list found = {0};
    mj_table by_id = {0};
    for (mj_thread *each = vm->oldest_thread; each; each = each->newer) {
        int64_t id = each->object ? MJ_VALUE(int64_t, mj_object_at(vm, each->object), Thread_tid) : 0;
        if (id && ids)
            mj_table_put(&vm->pool, &by_id, (uintptr_t)id, each);
        else if (id)
            MJ_VEC_PUSH(&vm->pool, &found, each);
    }
    for (size_t i = 0; ids && i < count; i++)
        MJ_VEC_PUSH(&vm->pool, &found, mj_table_get(&by_id, (uintptr_t)ids[i]));
    mj_table_free(&vm->pool, &by_id);
    return found;
}

/* ---- Time and allocation ---- */

typedef int64_t gauge(const mj_thread *t);

static int64_t allocated(const mj_thread *t)
{
    return (int64_t)mj_thread_allocated(t);
}

static void measure_each(mj_vm *vm, gauge *measure, const int64_t *ids, int64_t *results, size_t count)
{
    mj_thread_list threads = find_threads(vm, ids, count);
    for (size_t i = 0; i < threads.count; i++)
        results[i] = threads.items[i] ? measure(threads.items[i]) : UNKNOWN;
    MJ_VEC_FREE(&vm->pool, &threads);
}

/* The id 0 stands for the current thread. */
static jlong measure_one(JNIEnv *env, gauge *measure, int64_t id)
{
    if (!id) return measure(mj_thread_of_env(env));
    int64_t result = UNKNOWN;
    measure_each(mj_vm_of(env), measure, &id, &result, 1);
    return result;
}

static void measure_array(JNIEnv *env, gauge *measure, mj_handle ids, mj_handle results)
{
    measure_each(mj_vm_of(env), measure, MJ_ELEMENTS(int64_t, mj_handle_get(ids)),
                 MJ_ELEMENTS(int64_t, mj_handle_get(results)), (size_t)mj_handle_get(ids)->length);
}

jlong mj_beans_cpu_time(JNIEnv *env, jlong id)
{
    return measure_one(env, mj_thread_cpu_time, id);
}

void mj_beans_cpu_times(JNIEnv *env, mj_handle ids, mj_handle times)
{
    measure_array(env, mj_thread_cpu_time, ids, times);
}

jlong mj_beans_allocated(JNIEnv *env, jlong id)
{
    return measure_one(env, allocated, id);
}

void mj_beans_allocated_each(JNIEnv *env, mj_handle ids, mj_handle sizes)
{
    measure_array(env, allocated, ids, sizes);
}

jlong mj_beans_allocated_by_all(JNIEnv *env)
{
    const mj_vm *vm = mj_vm_of(env);
    int64_t total = (int64_t)vm->runtime->allocated_by_ended;
    for (const mj_thread *each = vm->oldest_thread; each; each = each->newer)
        if (each->object) total += allocated(each);
    return total;
}

/* ---- ThreadInfo ----
 * Making one runs Java, which lets other threads run. So every thread is first copied as it is. */

typedef MJ_VEC(mj_handle) handle_list;

typedef struct snapshot {
    mj_handle thread, blocker, owner; /* `thread` is NULL if it is not alive */
    int32_t state;
    int64_t blocked_count, waited_count;
    mj_backtrace trace;
    handle_list monitors, synchronizers;
    MJ_VEC(int32_t) monitor_depths; /* in the trace; UNKNOWN for one that no frame of it holds */
} snapshot;

typedef struct request {
    jint depth; /* negative for the whole stack */
    bool with_monitors, with_synchronizers;
} request;

static void copy_monitors(mj_thread *t, const mj_thread *target, snapshot *copy)
{
    const mj_frame *frame = mj_frame_java(target->frame);
    size_t depth = 0;
    for (size_t i = mj_thread_lock_count(target); i-- > 0;) {
        const mj_lock *lock = mj_thread_lock_at(target, i);
        mj_object *object = mj_object_at(t->vm, lock->object);
        if (mj_monitor_owner(object) != target) continue; /* it has let go, to wait */
        for (; lock->frame && frame && frame != lock->frame; frame = mj_frame_java(frame->caller)) depth++;
        bool is_shown = lock->frame && depth < copy->trace.entries.count;
        MJ_VEC_PUSH(&t->vm->pool, &copy->monitors, mj_handle_new(t, object));
        MJ_VEC_PUSH(&t->vm->pool, &copy->monitor_depths, is_shown ? (int32_t)depth : UNKNOWN);
    }
}

static snapshot copy_thread(mj_thread *t, const mj_thread *target, request wanted)
{
    const mj_object *object = mj_object_at(t->vm, target->object);
    snapshot copy = {
        .thread = mj_handle_new(t, object),
        .blocker = mj_local_ref(t, mj_thread_blocker(target)),
        .owner = mj_local_ref(t, mj_thread_blocker_owner(target)),
        .state = MJ_VALUE(int32_t, object, Thread_threadStatus) |
                 (target->state == MJ_THREAD_IO ? JVMTI_THREAD_STATE_IN_NATIVE : 0),
        .blocked_count = (int64_t)target->blocked_count,
        .waited_count = (int64_t)target->waited_count,
    };
    copy.trace =
        mj_backtrace_capture(t, target->frame, wanted.depth < 0 ? SIZE_MAX : (size_t)wanted.depth, true);
    if (wanted.with_monitors) copy_monitors(t, target, &copy);
    return copy;
}

typedef struct synchronizer_search {
    mj_thread *t;
    mj_table by_owner; /* from a java.lang.Thread to its snapshot */
} synchronizer_search;

static void note_synchronizer(mj_object *object, void *context)
{
    synchronizer_search *search = context;
    mj_vm *vm = search->t->vm;
    if (!mj_is_instance(object, MJ_CLASS(vm, AbstractOwnableSynchronizer))) return;
    const mj_object *owner = MJ_GET(object, AbstractOwnableSynchronizer_exclusiveOwnerThread);
    snapshot *copy = owner ? mj_table_get(&search->by_owner, MJ_KEY(owner)) : NULL;
    if (copy) MJ_VEC_PUSH(&vm->pool, &copy->synchronizers, mj_handle_new(search->t, object));
}

/* A thread does not know which it holds, so the heap is searched. */
static void copy_synchronizers(mj_thread *t, snapshot *copies, size_t count)
{
    if (!MJ_CLASS(t->vm, AbstractOwnableSynchronizer)) return;
    synchronizer_search search = {.t = t};
    for (size_t i = 0; i < count; i++)
        if (copies[i].thread)
            mj_table_put(&t->vm->pool, &search.by_owner, MJ_KEY(mj_handle_get(copies[i].thread)), &copies[i]);
    mj_heap_walk(t->vm, note_synchronizer, &search);
    mj_table_free(&t->vm->pool, &search.by_owner);
}

static mj_handle objects_new(mj_thread *t, const handle_list *list)
{
    mj_scope first = mj_scope_open(t);
    MJ_VEC_EACH (item, list) mj_handle_new(t, mj_handle_get(*item));
    return mj_local_ref(t, mj_known_array_from_scope(t, MJ_KNOWN_Object, first));
}

static mj_object *info_new(mj_thread *t, const snapshot *copy)
{
    MJ_SCOPE(t);
    mj_handle stack = mj_local_ref(t, mj_backtrace_elements(t, &copy->trace));
    mj_handle monitors = stack ? objects_new(t, &copy->monitors) : NULL;
    mj_handle synchronizers = monitors ? objects_new(t, &copy->synchronizers) : NULL;
    mj_object *depths =
        synchronizers ? mj_primitive_array_new(t, 'I', (int32_t)copy->monitor_depths.count) : NULL;
    if (!depths) return NULL;
    for (int32_t i = 0; i < depths->length; i++)
        MJ_ELEMENTS(int32_t, depths)[i] = copy->monitor_depths.items[i];
    return mj_construct_known(t, MJ_METHOD_ThreadInfo_new, copy->thread, copy->state, copy->blocker,
                              copy->owner, copy->blocked_count, (int64_t)UNKNOWN, copy->waited_count,
                              (int64_t)UNKNOWN, stack, monitors, mj_handle_new(t, depths), synchronizers);
}

static void snapshot_free(mj_vm *vm, snapshot *copy)
{
    mj_backtrace_free(vm, &copy->trace);
    MJ_VEC_FREE(&vm->pool, &copy->monitors);
    MJ_VEC_FREE(&vm->pool, &copy->synchronizers);
    MJ_VEC_FREE(&vm->pool, &copy->monitor_depths);
}

/* Fills `infos`, or a new array if that is NULL, and returns it. */
static mj_handle describe_threads(mj_thread *t, mj_handle ids, request wanted, mj_handle infos)
{
    mj_vm *vm = t->vm;
    const mj_object *array = mj_handle_get(ids);
    mj_thread_list threads = array ? find_threads(vm, MJ_ELEMENTS(int64_t, array), (size_t)array->length)
                                   : find_threads(vm, NULL, 0);
    MJ_VEC(snapshot) copies = {0};
    MJ_VEC_EACH (thread, &threads)
        MJ_VEC_PUSH(&vm->pool, &copies, *thread ? copy_thread(t, *thread, wanted) : (snapshot){0});
    MJ_VEC_FREE(&vm->pool, &threads);
    if (wanted.with_synchronizers) copy_synchronizers(t, copies.items, copies.count);

    if (!infos) infos = mj_local_ref(t, mj_known_array_new(t, MJ_KNOWN_ThreadInfo, copies.count));
    for (size_t i = 0; i < copies.count; i++) {
        const mj_object *info =
            copies.items[i].thread && !t->exception ? info_new(t, &copies.items[i]) : NULL;
        if (info) mj_array_store(mj_handle_get(infos), (int32_t)i, info);
        snapshot_free(vm, &copies.items[i]);
    }
    MJ_VEC_FREE(&vm->pool, &copies);
    return t->exception ? NULL : infos;
}

jint mj_beans_thread_info(JNIEnv *env, mj_handle ids, jint depth, mj_handle infos)
{
    MJ_ENTER_VM(env);
    return describe_threads(t, ids, (request){.depth = depth}, infos) ? 0 : -1;
}

mj_handle mj_beans_dump_threads(JNIEnv *env, mj_handle ids, jboolean with_monitors,
                                jboolean with_synchronizers, jint depth)
{
    MJ_ENTER_VM(env);
    return describe_threads(t, ids, (request){depth, with_monitors, with_synchronizers}, NULL);
}

/* ---- Deadlocks ---- */

mj_handle mj_beans_deadlocks(JNIEnv *env, jboolean monitors_only)
{
    MJ_ENTER_VM(env);
    mj_thread_list cycles = mj_find_deadlocks(t->vm, !monitors_only);
    if (!cycles.count) return NULL;
    mj_scope first = mj_scope_open(t);
    MJ_VEC_EACH (member, &cycles)
        if (*member) mj_handle_new(t, mj_object_at(t->vm, (*member)->object));
    MJ_VEC_FREE(&t->vm->pool, &cycles);
    return mj_local_ref(t, mj_known_array_from_scope(t, MJ_KNOWN_Thread, first));
}

mj_handle mj_beans_monitor_deadlocks(JNIEnv *env)
{
    return mj_beans_deadlocks(env, true);
}
