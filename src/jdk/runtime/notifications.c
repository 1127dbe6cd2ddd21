/* Telling listeners of collections and of pools that cross a threshold, from a daemon thread that is made
 * for the first of them. Pools are looked at after each collection, and when a threshold is set. */
#include "classes/strings.h"
#include "jdk/runtime/management.h"
#include "threads/threads.h"

enum { USAGE_HIGH = 901, USAGE_LOW, COLLECTION_HIGH, COLLECTION_LOW };

/* A listener that cannot keep up misses collections, and does not fill the VM's memory with them. */
enum { MOST_UNANNOUNCED = 4096 };

/* ---- The thread that tells ---- */

static bool tell_sensor(mj_thread *t, mj_pool_id pool, mj_sensor *sensor)
{
    MJ_SCOPE(t);
    int32_t triggers = sensor->triggers;
    bool must_clear = sensor->must_clear;
    sensor->triggers = 0;
    sensor->must_clear = false;
    if (triggers) {
        mj_handle usage = mj_local_ref(t, mj_pool_usage_new(t, pool, mj_pool_usage(t->vm, pool)));
        if (!usage || !mj_call_known(t, MJ_METHOD_Sensor_trigger, NULL, sensor->object, triggers, usage))
            return false;
    }
    return !must_clear || mj_call_known(t, MJ_METHOD_Sensor_clear, NULL, sensor->object);
}

static mj_handle usages_new(mj_thread *t, const mj_usage usage[MJ_SPACE_COUNT])
{
    mj_handle array = mj_local_ref(t, mj_known_array_new(t, MJ_KNOWN_MemoryUsage, MJ_POOL_COUNT));
    return array && mj_pool_usages_fill(t, array, usage) ? array : NULL;
}

static mj_object *gc_info_new(mj_thread *t, mj_handle bean, const mj_collection_record *record)
{
    MJ_SCOPE(t);
    mj_slot result;
    if (!mj_call_known(t, MJ_METHOD_GarbageCollectorExtImpl_getGcInfoBuilder, &result, bean)) return NULL;
    mj_handle builder = mj_handle_new(t, mj_decode(t->vm, result.ref));
    mj_handle before = usages_new(t, record->before), after = before ? usages_new(t, record->after) : NULL;
    mj_scope first = mj_scope_open(t);
    if (!after || !mj_local_ref(t, mj_construct_known(t, MJ_METHOD_Integer_new, MJ_GC_THREADS))) return NULL;
    mj_handle attributes = mj_local_ref(t, mj_known_array_from_scope(t, MJ_KNOWN_Object, first));
    if (!attributes) return NULL;
    return mj_construct_known(t, MJ_METHOD_GcInfo_new, builder, record->number, record->start, record->end,
                              before, after, attributes);
}

static bool announce(mj_thread *t, const mj_collection_record *record)
{
    MJ_SCOPE(t);
    mj_handle bean = t->vm->runtime->management->managers[record->manager];
    mj_handle info = mj_local_ref(t, gc_info_new(t, bean, record));
    if (!info) return false;
    const char *action = record->manager == MJ_MANAGER_FULL ? "end of major GC" : "end of minor GC";
    const char *const words[] = {mj_manager_name(t->vm, record->manager), action, record->cause};
    mj_handle strings = mj_scope_open(t);
    for (size_t i = 0; i < MJ_COUNT(words); i++)
        if (!mj_push_string(t, words[i], strlen(words[i]))) return false;
    return mj_call_known(t, MJ_METHOD_GarbageCollectorExtImpl_createGCNotification, NULL, bean,
                         mj_clock_wall(t->vm) / MJ_MILLISECOND, &strings[0], &strings[1], &strings[2], info);
}

/* A listener's exception, or a full heap, loses one notification and not the thread. */
static void tell_all(mj_thread *t, mj_management *management)
{
    for (mj_pool_id pool = 0; pool < MJ_POOL_COUNT; pool++)
        for (mj_sensor_kind kind = 0; kind < MJ_SENSOR_KINDS; kind++)
            if (!tell_sensor(t, pool, &management->sensors[pool][kind])) t->exception = 0;
    __typeof__(management->unannounced) records = management->unannounced;
    memset(&management->unannounced, 0, sizeof records);
    MJ_VEC_EACH (record, &records)
        if (!announce(t, record)) t->exception = 0;
    MJ_VEC_FREE(&t->vm->pool, &records);
}

static void notify(mj_thread *t, void *argument)
{
    mj_management *management = argument;
    if (!mj_java_thread_attach(t, NULL, "Notification Thread")) {
        t->exception = 0;
        management->notifier = NULL;
        return;
    }
    for (;;) {
        while (!management->has_news) mj_queue_wait(t, &management->news);
        management->has_news = false;
        tell_all(t, management);
    }
}

static void start_notifier(mj_thread *t)
{
    mj_management *management = t->vm->runtime->management;
    if (!management->notifier) management->notifier = mj_thread_new(t->vm, 0, true, notify, management);
    if (!management->notifier)
        mj_throw(t, "java/lang/OutOfMemoryError", "unable to create the Notification Thread");
}

/* ---- Noticing ---- */

static void post_news(mj_management *management)
{
    management->has_news = true;
    mj_queue_wake_all(&management->news);
}

/* A usage sensor triggers once for each crossing; a collection sensor, each time it is found above. */
static void check_sensor(mj_vm *vm, mj_pool_id pool, mj_sensor_kind kind)
{
    mj_sensor *sensor = &vm->runtime->management->sensors[pool][kind];
    int64_t used = (int64_t)mj_pool_usage(vm, pool).used;
    bool is_high = sensor->high > 0 && used >= sensor->high;
    bool triggers = is_high && (!sensor->is_on || kind == MJ_SENSOR_COLLECTION);
    bool clears = sensor->is_on && !is_high && (used < sensor->low || sensor->high == 0);
    if (!sensor->object || !(triggers || clears)) return;
    sensor->is_on = triggers;
    sensor->triggers += triggers;
    sensor->must_clear = clears;
    post_news(vm->runtime->management);
}

void mj_management_after_collection(mj_vm *vm, bool full, const char *cause)
{
    mj_management *management = vm->runtime->management;
    if (!management || !management->notifier) return;
    mj_manager_id collector = full ? MJ_MANAGER_FULL : MJ_MANAGER_MINOR;
    for (mj_pool_id pool = 0; pool < MJ_POOL_COUNT; pool++) {
        check_sensor(vm, pool, MJ_SENSOR_USAGE);
        if (mj_manager_has(collector, pool)) check_sensor(vm, pool, MJ_SENSOR_COLLECTION);
    }
    if (!management->announces[collector] || management->unannounced.count == MOST_UNANNOUNCED) return;
    mj_collection_record record = mj_last_collection(vm, collector);
    record.cause = cause;
    MJ_VEC_PUSH(&vm->pool, &management->unannounced, record);
    post_news(management);
}

/* ---- Listening ---- */

static mj_sensor *sensor_of(JNIEnv *env, mj_handle bean, jint threshold)
{
    mj_sensor_kind kind = threshold <= USAGE_LOW ? MJ_SENSOR_USAGE : MJ_SENSOR_COLLECTION;
    return &mj_management_of(env)->sensors[mj_pool_of_bean(bean)][kind];
}

void mj_beans_set_sensor(JNIEnv *env, mj_handle bean, jint threshold, mj_handle object)
{
    MJ_ENTER_VM(env);
    mj_sensor *sensor = sensor_of(env, bean, threshold);
    if (!sensor->object) sensor->object = mj_roots_add(&t->vm->strong, mj_handle_get(object));
    start_notifier(t);
}

/* Returns the threshold that it replaces. */
jlong mj_beans_set_threshold(JNIEnv *env, mj_handle bean, jint threshold, jlong size)
{
    mj_sensor *sensor = sensor_of(env, bean, threshold);
    int64_t *level = threshold == USAGE_HIGH || threshold == COLLECTION_HIGH ? &sensor->high : &sensor->low;
    jlong replaced = *level;
    *level = size;
    if (threshold <= USAGE_LOW) check_sensor(mj_vm_of(env), mj_pool_of_bean(bean), MJ_SENSOR_USAGE);
    return replaced;
}

void mj_beans_announce_gc(JNIEnv *env, mj_handle bean, jboolean is_wanted)
{
    MJ_ENTER_VM(env);
    mj_management_of(env)->announces[mj_manager_of_bean(bean)] = is_wanted;
    if (is_wanted) start_notifier(t);
}
