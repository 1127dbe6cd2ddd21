/* The memory pools and their managers, under the names that Serial and Parallel give them. */
#include "classes/classes.h"
#include "classes/strings.h"
#include "heap/heap.h"
#include "jdk/runtime/management.h"

enum { UNDEFINED = -1 };

#define BY_BOTH (1 << MJ_MANAGER_MINOR | 1 << MJ_MANAGER_FULL)

static const struct {
    const char *names[2]; /* Serial's and Parallel's */
    mj_space_id space;
    unsigned managers; /* a bit for each */
} pools[MJ_POOL_COUNT] = {
    [MJ_POOL_METASPACE] = {{"Metaspace", "Metaspace"}, MJ_SPACE_METASPACE, 1 << MJ_MANAGER_METASPACE},
    [MJ_POOL_OLD] = {{"Tenured Gen", "PS Old Gen"}, MJ_SPACE_OLD, 1 << MJ_MANAGER_FULL},
    [MJ_POOL_EDEN] = {{"Eden Space", "PS Eden Space"}, MJ_SPACE_EDEN, BY_BOTH},
    [MJ_POOL_SURVIVOR] = {{"Survivor Space", "PS Survivor Space"}, MJ_SPACE_FROM, BY_BOTH},
    [MJ_POOL_CLASS_SPACE] = {{"Compressed Class Space", "Compressed Class Space"},
                             MJ_SPACE_CLASS_SPACE,
                             1 << MJ_MANAGER_METASPACE},
};

static const char *pool_name(const mj_vm *vm, mj_pool_id pool)
{
    bool is_parallel = MJ_OPTION(vm, UseParallelGC);
    if (pool == MJ_POOL_METASPACE && mj_has_permanent_generation(vm))
        return is_parallel ? "PS Perm Gen" : "Perm Gen";
    return pools[pool].names[is_parallel];
}

const char *mj_manager_name(const mj_vm *vm, mj_manager_id manager)
{
    static const char *const names[MJ_MANAGER_COUNT][2] = {{"Copy", "PS Scavenge"},
                                                           {"MarkSweepCompact", "PS MarkSweep"},
                                                           {"Metaspace Manager", "Metaspace Manager"}};
    return names[manager][MJ_OPTION(vm, UseParallelGC) != 0];
}

bool mj_manager_has(mj_manager_id manager, mj_pool_id pool)
{
    return pools[pool].managers >> manager & 1;
}

/* ---- The beans ---- */

static int index_of_bean(const mj_handle *beans, int count, mj_handle bean)
{
    for (int i = 0; i < count; i++)
        if (beans[i] && *beans[i] == *bean) return i;
    mj_vm_fail(mj_vm_of(beans), "a management function was given a bean that the VM did not make");
}

mj_pool_id mj_pool_of_bean(mj_handle bean)
{
    return index_of_bean(mj_vm_of(bean)->runtime->management->pools, MJ_POOL_COUNT, bean);
}

mj_manager_id mj_manager_of_bean(mj_handle bean)
{
    return index_of_bean(mj_vm_of(bean)->runtime->management->managers, MJ_MANAGER_COUNT, bean);
}

/* Another thread may have made the same bean meanwhile; the first one stands. */
static bool keep_bean(mj_vm *vm, mj_handle *root, mj_slot bean)
{
    if (!*root) *root = mj_roots_add(&vm->strong, mj_decode(vm, bean.ref));
    return true;
}

static bool make_pool_bean(mj_thread *t, mj_pool_id pool)
{
    MJ_SCOPE(t);
    int is_heap = mj_manager_has(MJ_MANAGER_FULL, pool);
    int64_t usage_threshold = mj_manager_has(MJ_MANAGER_MINOR, pool) ? UNDEFINED : 0;
    int64_t collection_threshold = is_heap ? 0 : UNDEFINED;
    mj_handle name = mj_local_ref(t, mj_string_new(t, pool_name(t->vm, pool)));
    mj_slot bean;
    return name &&
           mj_call_known(t, MJ_METHOD_ManagementFactoryHelper_createMemoryPool, &bean, name, is_heap,
                         usage_threshold, collection_threshold) &&
           keep_bean(t->vm, &t->vm->runtime->management->pools[pool], bean);
}

static bool make_manager_bean(mj_thread *t, mj_manager_id manager)
{
    MJ_SCOPE(t);
    static const char extended[] = "com/sun/management/internal/GarbageCollectorExtImpl";
    mj_known_method_id factory = MJ_METHOD_ManagementFactoryHelper_createMemoryManager;
    if (manager != MJ_MANAGER_METASPACE) {
        /* The module jdk.management, which has the richer bean, may be absent. */
        bool is_extended = mj_class_try_load(t, t->vm->boot_loader, extended, strlen(extended));
        if (t->exception) return false;
        factory = is_extended ? MJ_METHOD_GarbageCollectorExtImpl_createGarbageCollector
                              : MJ_METHOD_ManagementFactoryHelper_createGarbageCollector;
    }
    mj_handle name = mj_local_ref(t, mj_string_new(t, mj_manager_name(t->vm, manager)));
    mj_slot bean;
    return name && mj_call_known(t, factory, &bean, name, NULL) &&
           keep_bean(t->vm, &t->vm->runtime->management->managers[manager], bean);
}

mj_handle mj_beans_pools(JNIEnv *env, mj_handle manager_bean)
{
    MJ_ENTER_VM(env);
    const mj_handle *beans = mj_management_of(env)->pools;
    mj_scope first = mj_scope_open(t);
    /* HotSpot lists a collector's pools from eden on. */
    int start = manager_bean && mj_manager_of_bean(manager_bean) != MJ_MANAGER_METASPACE ? MJ_POOL_EDEN : 0;
    for (int i = 0; i < MJ_POOL_COUNT; i++) {
        mj_pool_id pool = (start + i) % MJ_POOL_COUNT;
        if (manager_bean && !mj_manager_has(mj_manager_of_bean(manager_bean), pool)) continue;
        if (!beans[pool] && !make_pool_bean(t, pool)) return NULL;
        mj_handle_new(t, mj_handle_get(beans[pool]));
    }
    return mj_local_ref(t, mj_known_array_from_scope(t, MJ_KNOWN_MemoryPoolMXBean, first));
}

mj_handle mj_beans_managers(JNIEnv *env, mj_handle pool_bean)
{
    MJ_ENTER_VM(env);
    const mj_handle *beans = mj_management_of(env)->managers;
    mj_scope first = mj_scope_open(t);
    for (int i = 0; i < MJ_MANAGER_COUNT; i++) {
        /* Parallel lists its full collector first. */
        mj_manager_id manager = i < MJ_MANAGER_METASPACE && MJ_OPTION(t->vm, UseParallelGC) ? !i : i;
        if (pool_bean && !mj_manager_has(manager, mj_pool_of_bean(pool_bean))) continue;
        if (!beans[manager] && !make_manager_bean(t, manager)) return NULL;
        mj_handle_new(t, mj_handle_get(beans[manager]));
    }
    return mj_local_ref(t, mj_known_array_from_scope(t, MJ_KNOWN_MemoryManagerMXBean, first));
}

/* ---- Usage ---- */

mj_usage mj_pool_usage(mj_vm *vm, mj_pool_id pool)
{
    mj_usage all[MJ_SPACE_COUNT] = {0};
    mj_heap_usage(vm, all);
    mj_metaspace_usage(vm, all);
    return all[pools[pool].space];
}

void mj_pool_reset_peak(mj_vm *vm, mj_pool_id pool)
{
    mj_heap_statistics_of(vm)->peak[pools[pool].space] = mj_pool_usage(vm, pool);
}

/* The host may have lowered a limit below what is committed, which MemoryUsage would refuse. */
static mj_object *usage_new(mj_thread *t, uint64_t initial, mj_usage usage)
{
    uint64_t committed = MJ_MAX(usage.committed, usage.used);
    int64_t max = usage.max ? (int64_t)MJ_MAX(usage.max, committed) : UNDEFINED;
    return mj_construct_known(t, MJ_METHOD_MemoryUsage_new, (int64_t)initial, (int64_t)usage.used,
                              (int64_t)committed, max);
}

mj_object *mj_pool_usage_new(mj_thread *t, mj_pool_id pool, mj_usage usage)
{
    return usage_new(t, mj_heap_statistics_of(t->vm)->initial[pools[pool].space], usage);
}

bool mj_pool_usages_fill(mj_thread *t, mj_handle array, const mj_usage usage[MJ_SPACE_COUNT])
{
    for (mj_pool_id pool = 0; pool < MJ_POOL_COUNT; pool++) {
        const mj_object *element = mj_pool_usage_new(t, pool, usage[pools[pool].space]);
        if (!element) return false;
        mj_array_store(mj_handle_get(array), pool, element);
    }
    return true;
}

mj_handle mj_beans_pool_usage(JNIEnv *env, mj_handle bean)
{
    MJ_ENTER_VM(env);
    mj_pool_id pool = mj_pool_of_bean(bean);
    return mj_local_ref(t, mj_pool_usage_new(t, pool, mj_pool_usage(t->vm, pool)));
}

mj_handle mj_beans_pool_peak(JNIEnv *env, mj_handle bean)
{
    MJ_ENTER_VM(env);
    mj_pool_id pool = mj_pool_of_bean(bean);
    return mj_local_ref(t, mj_pool_usage_new(t, pool, mj_heap_statistics_of(t->vm)->peak[pools[pool].space]));
}

/* As the last collection of the pool left it. */
mj_handle mj_beans_pool_collected(JNIEnv *env, mj_handle bean)
{
    MJ_ENTER_VM(env);
    mj_pool_id pool = mj_pool_of_bean(bean);
    if (!mj_manager_has(MJ_MANAGER_FULL, pool)) return NULL;
    const mj_heap_statistics *heap = mj_heap_statistics_of(t->vm);
    bool by_minor = mj_manager_has(MJ_MANAGER_MINOR, pool) &&
                    heap->last_end[MJ_MANAGER_MINOR] > heap->last_end[MJ_MANAGER_FULL];
    mj_usage usage = heap->after[by_minor ? MJ_MANAGER_MINOR : MJ_MANAGER_FULL][pools[pool].space];
    usage.max = mj_pool_usage(t->vm, pool).max;
    return mj_local_ref(t, mj_pool_usage_new(t, pool, usage));
}

mj_handle mj_beans_memory_usage(JNIEnv *env, jboolean of_heap)
{
    MJ_ENTER_VM(env);
    mj_usage all[MJ_SPACE_COUNT] = {0};
    if (of_heap) {
        const uint64_t *initial = mj_heap_statistics_of(t->vm)->initial;
        mj_heap_usage(t->vm, all);
        return mj_local_ref(
            t, usage_new(t, initial[MJ_SPACE_EDEN] + 2 * initial[MJ_SPACE_FROM] + initial[MJ_SPACE_OLD],
                         all[MJ_SPACE_HEAP]));
    }
    /* HotSpot adds up the pools, and so counts class space twice. */
    mj_metaspace_usage(t->vm, all);
    mj_usage whole = all[MJ_SPACE_METASPACE], classes = all[MJ_SPACE_CLASS_SPACE];
    mj_usage sum = {whole.used + classes.used, whole.committed + classes.committed,
                    whole.max ? whole.max + classes.max : 0};
    return mj_local_ref(t, usage_new(t, 0, sum));
}

/* ---- The last collection ---- */

mj_collection_record mj_last_collection(mj_vm *vm, mj_manager_id collector)
{
    const mj_heap_statistics *heap = mj_heap_statistics_of(vm);
    mj_collection_record record = {
        .manager = collector,
        .number = (int64_t)heap->collections[collector],
        .start = heap->last_start[collector] / MJ_MILLISECOND,
        .end = heap->last_end[collector] / MJ_MILLISECOND,
    };
    memcpy(record.before, heap->before[collector], sizeof record.before);
    memcpy(record.after, heap->after[collector], sizeof record.after);
    return record;
}

jint mj_beans_gc_attributes(JNIEnv *env, mj_handle bean, mj_gc_attribute *attributes, jint room)
{
    if (room < MJ_GC_ATTRIBUTES) return 0;
    attributes[0] = (mj_gc_attribute){"GcThreadCount", 'I', "Number of GC threads"};
    return MJ_GC_ATTRIBUTES;
}

void mj_beans_last_gc(JNIEnv *env, mj_handle bean, mj_gc_statistics *statistics)
{
    MJ_ENTER_VM(env);
    mj_collection_record record = mj_last_collection(t->vm, mj_manager_of_bean(bean));
    statistics->number = 0;
    if (!record.number || !mj_pool_usages_fill(t, statistics->before, record.before) ||
        !mj_pool_usages_fill(t, statistics->after, record.after))
        return;
    statistics->number = record.number;
    statistics->start = record.start;
    statistics->end = record.end;
    statistics->attribute_count = MJ_GC_ATTRIBUTES;
    if (statistics->attribute_room >= MJ_GC_ATTRIBUTES) statistics->attributes[0].i = MJ_GC_THREADS;
}
