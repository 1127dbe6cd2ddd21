/* The VM's side of java.lang.management: the functions that libmanagement reaches through a table.
 *
 * The JDK does not install that table's header. The layouts and numbers here are those of JDK 17. */
#ifndef MJ_JDK_RUNTIME_MANAGEMENT_H
#define MJ_JDK_RUNTIME_MANAGEMENT_H

#include "jdk/runtime/state.h"

typedef enum {
    MJ_POOL_METASPACE,
    MJ_POOL_OLD,
    MJ_POOL_EDEN,
    MJ_POOL_SURVIVOR,
    MJ_POOL_CLASS_SPACE,
    MJ_POOL_COUNT
} mj_pool_id;

/* The collectors come first, numbered as mj_heap_statistics numbers them. */
typedef enum { MJ_MANAGER_MINOR, MJ_MANAGER_FULL, MJ_MANAGER_METASPACE, MJ_MANAGER_COUNT } mj_manager_id;

/* Watches a pool's use, or its use after a collection. */
typedef struct mj_sensor {
    mj_handle object;  /* a sun.management.Sensor, once a threshold has been set */
    int64_t high, low; /* it triggers at `high`, unless that is 0, and clears below `low` */
    bool is_on;
    int32_t triggers; /* that Java has not heard of */
    bool must_clear;
} mj_sensor;

typedef enum { MJ_SENSOR_USAGE, MJ_SENSOR_COLLECTION, MJ_SENSOR_KINDS } mj_sensor_kind;

typedef struct mj_collection_record {
    mj_manager_id manager;
    const char *cause;
    int64_t number, start, end; /* counted from 1; times in milliseconds since the VM started */
    mj_usage before[MJ_SPACE_COUNT], after[MJ_SPACE_COUNT];
} mj_collection_record;

typedef struct mj_management {
    jint version;
    bool times_threads, counts_allocation;
    mj_handle pools[MJ_POOL_COUNT], managers[MJ_MANAGER_COUNT]; /* their beans, once made */

    mj_sensor sensors[MJ_POOL_COUNT][MJ_SENSOR_KINDS];
    bool announces[MJ_MANAGER_COUNT];
    MJ_VEC(mj_collection_record) unannounced;
    mj_thread *notifier; /* NULL until someone listens */
    mj_queue news;       /* where it waits */
    bool has_news;
} mj_management;

MJ_INLINE mj_management *mj_management_of(JNIEnv *env)
{
    return mj_vm_of(env)->runtime->management;
}

/* ---- memory_beans.c ---- */

typedef struct mj_gc_attribute {
    const char *name;
    char letter;
    const char *description;
} mj_gc_attribute;

typedef struct mj_gc_statistics {
    jlong number, start, end;
    mj_handle before, after; /* a MemoryUsage[] each, to be filled */
    jint attribute_room;
    jvalue *attributes;
    jint attribute_count;
} mj_gc_statistics;

/* A collector has one attribute of its own, which is its number of threads. */
enum { MJ_GC_ATTRIBUTES = 1, MJ_GC_THREADS = 1 };

/* What a bean stands for. The library passes only beans that the VM made. */
mj_pool_id mj_pool_of_bean(mj_handle bean);
mj_manager_id mj_manager_of_bean(mj_handle bean);

const char *mj_manager_name(const mj_vm *vm, mj_manager_id manager);
bool mj_manager_has(mj_manager_id manager, mj_pool_id pool);

mj_usage mj_pool_usage(mj_vm *vm, mj_pool_id pool);
void mj_pool_reset_peak(mj_vm *vm, mj_pool_id pool);

mj_collection_record mj_last_collection(mj_vm *vm, mj_manager_id collector);

/* These make MemoryUsage objects: one, or one for each pool in an array. May collect. */
mj_object *mj_pool_usage_new(mj_thread *t, mj_pool_id pool, mj_usage usage);
bool mj_pool_usages_fill(mj_thread *t, mj_handle array, const mj_usage usage[MJ_SPACE_COUNT]);

mj_handle mj_beans_pools(JNIEnv *env, mj_handle manager_bean);
mj_handle mj_beans_managers(JNIEnv *env, mj_handle pool_bean);
mj_handle mj_beans_pool_usage(JNIEnv *env, mj_handle bean);
mj_handle mj_beans_pool_peak(JNIEnv *env, mj_handle bean);
mj_handle mj_beans_pool_collected(JNIEnv *env, mj_handle bean);
mj_handle mj_beans_memory_usage(JNIEnv *env, jboolean of_heap);
jint mj_beans_gc_attributes(JNIEnv *env, mj_handle bean, mj_gc_attribute *attributes, jint room);
void mj_beans_last_gc(JNIEnv *env, mj_handle bean, mj_gc_statistics *statistics);

/* ---- notifications.c ---- */

void mj_beans_set_sensor(JNIEnv *env, mj_handle bean, jint threshold, mj_handle object);
jlong mj_beans_set_threshold(JNIEnv *env, mj_handle bean, jint threshold, jlong size);
void mj_beans_announce_gc(JNIEnv *env, mj_handle bean, jboolean is_wanted);

/* ---- thread_beans.c ---- */

jint mj_beans_thread_info(JNIEnv *env, mj_handle ids, jint depth, mj_handle infos);
mj_handle mj_beans_dump_threads(JNIEnv *env, mj_handle ids, jboolean with_monitors,
                                jboolean with_synchronizers, jint depth);
mj_handle mj_beans_deadlocks(JNIEnv *env, jboolean monitors_only);
mj_handle mj_beans_monitor_deadlocks(JNIEnv *env);
jlong mj_beans_cpu_time(JNIEnv *env, jlong id);
void mj_beans_cpu_times(JNIEnv *env, mj_handle ids, mj_handle times);
jlong mj_beans_allocated(JNIEnv *env, jlong id);
void mj_beans_allocated_each(JNIEnv *env, mj_handle ids, mj_handle sizes);
jlong mj_beans_allocated_by_all(JNIEnv *env);

/* ---- heap_dump.c ---- */

jint mj_beans_dump_heap(JNIEnv *env, mj_handle path, jboolean only_live);

/* ---- option_beans.c ---- */

typedef struct mj_vm_flag {
    mj_handle name;
    jvalue value;
    jint type, origin;
    unsigned is_writeable : 1, is_external : 1;
    void *reserved[2];
} mj_vm_flag;

jint mj_beans_flag_count(void);
mj_handle mj_beans_flag_names(JNIEnv *env);
jint mj_beans_flags(JNIEnv *env, mj_handle names, mj_vm_flag *found, jint room);

#endif
