/* The table of management functions, and the plain numbers and switches among them. */
#include "jdk/runtime/management.h"

#include "classes/classes.h"
#include "heap/heap.h"
#include "threads/threads.h"

enum {
    LOADED_CLASSES = 1,
    UNLOADED_CLASSES = 2,
    STARTED_THREADS = 3,
    LIVE_THREADS = 4,
    PEAK_THREADS = 5,
    DAEMON_THREADS = 6,
    START_TIME = 7,
    GC_TIME = 9,
    GC_COUNT = 10,
    UPTIME = 11,
    FLAG_COUNT = 104,
    INTERNAL_THREADS = 109,
    PROCESS_ID = 201,
    PHYSICAL_MEMORY = 202,
    GC_ATTRIBUTE_COUNT = 401,
};

enum { VERBOSE_GC = 21, VERBOSE_CLASSES = 22, TIMES_THREADS = 24, COUNTS_ALLOCATION = 25 };
enum { RESET_PEAK_THREADS = 801, RESET_PEAK_USAGE = 805 };

enum {
    HAS_LOW_MEMORY_DETECTION = 1 << 0,
    HAS_OWN_CPU_TIME = 1 << 3,
    HAS_OTHERS_CPU_TIME = 1 << 4,
    HAS_MONITOR_USAGE = 1 << 5,
    HAS_SYNCHRONIZER_USAGE = 1 << 6,
    HAS_ALLOCATED_MEMORY = 1 << 7,
};

static jint get_version(JNIEnv *env)
{
    return mj_management_of(env)->version;
}

static jint get_support(JNIEnv *env, unsigned *support)
{
    *support = HAS_LOW_MEMORY_DETECTION | HAS_OWN_CPU_TIME | HAS_OTHERS_CPU_TIME | HAS_MONITOR_USAGE |
               HAS_SYNCHRONIZER_USAGE | HAS_ALLOCATED_MEMORY;
    return 0;
}

static jlong get_number(JNIEnv *env, mj_handle bean, jint attribute)
{
    MJ_ENTER_VM(env);
    mj_vm *vm = t->vm;
    switch (attribute) {
    case LOADED_CLASSES: return (jlong)mj_classes_counts(vm).loaded;
    case UNLOADED_CLASSES: return (jlong)mj_classes_counts(vm).unloaded;
    case STARTED_THREADS: return (jlong)vm->runtime->started_threads;
    case LIVE_THREADS: return vm->runtime->live_threads;
    case PEAK_THREADS: return vm->runtime->peak_threads;
    case DAEMON_THREADS: return vm->runtime->daemon_threads;
    case INTERNAL_THREADS: return 0;
    case START_TIME: return (mj_clock_wall(vm) - mj_clock_now(vm)) / MJ_MILLISECOND;
    case UPTIME: return mj_clock_now(vm) / MJ_MILLISECOND;
    case GC_TIME: return mj_heap_statistics_of(vm)->pause_time[mj_manager_of_bean(bean)] / MJ_MILLISECOND;
    case GC_COUNT: return (jlong)mj_heap_statistics_of(vm)->collections[mj_manager_of_bean(bean)];
    case GC_ATTRIBUTE_COUNT: return MJ_GC_ATTRIBUTES;
    case FLAG_COUNT: return mj_beans_flag_count();
    case PROCESS_ID: return mj_vm_pid(vm);
    case PHYSICAL_MEMORY: return (jlong)vm->ledger.ram;
    default: return mj_throw_unsupported(t, "the counters of HotSpot's internal beans (sun.management)");
    }
}

static unsigned log_bits(jint attribute)
{
    return attribute == VERBOSE_GC        ? MJ_LOG_GC
           : attribute == VERBOSE_CLASSES ? MJ_LOG_CLASS_LOAD | MJ_LOG_CLASS_UNLOAD
                                          : 0;
}

static jboolean get_switch(JNIEnv *env, jint attribute)
{
    if (attribute == TIMES_THREADS) return mj_management_of(env)->times_threads;
    if (attribute == COUNTS_ALLOCATION) return mj_management_of(env)->counts_allocation;
    return (mj_vm_of(env)->config.logs[MJ_LOG_STDOUT].selection & log_bits(attribute)) != 0;
}

static jboolean set_switch(JNIEnv *env, jint attribute, jboolean is_on)
{
    jboolean was_on = get_switch(env, attribute);
    unsigned *log = &mj_vm_of(env)->config.logs[MJ_LOG_STDOUT].selection;
    if (attribute == TIMES_THREADS) mj_management_of(env)->times_threads = is_on;
    if (attribute == COUNTS_ALLOCATION) mj_management_of(env)->counts_allocation = is_on;
    *log = is_on ? *log | log_bits(attribute) : *log & ~log_bits(attribute);
    return was_on;
}

static jboolean reset_statistic(JNIEnv *env, jvalue subject, jint statistic)
{
    MJ_ENTER_VM(env);
    if (statistic == RESET_PEAK_THREADS)
        t->vm->runtime->peak_threads = t->vm->runtime->live_threads;
    else if (statistic == RESET_PEAK_USAGE)
        mj_pool_reset_peak(t->vm, mj_pool_of_bean((mj_handle)subject.l));
    else
        return mj_throw_unsupported(t, "thread contention monitoring");
    return true;
}

/* Every result in the table is an integer or a pointer, so one signature serves for refusing. */
#define DEFINE_REFUSED(name, what)            \
    static intptr_t name(JNIEnv *env)         \
    {                                         \
        MJ_ENTER_VM(env);                     \
        return mj_throw_unsupported(t, what); \
    }

DEFINE_REFUSED(refuse_internals, "the counters of HotSpot's internal beans (sun.management)")
DEFINE_REFUSED(refuse_new_option, "HotSpotDiagnosticMXBean.setVMOption")
DEFINE_REFUSED(refuse_commands, "diagnostic commands")

typedef void function(void);
#define AT(index, name) [index] = (function *)name

static function *const table[] = {
    AT(2, get_version),
    AT(3, get_support),
    AT(4, mj_beans_thread_info),
    AT(5, mj_beans_pools),
    AT(6, mj_beans_managers),
    AT(7, mj_beans_pool_usage),
    AT(8, mj_beans_pool_peak),
    AT(9, mj_beans_allocated),
    AT(10, mj_beans_allocated_each),
    AT(11, mj_beans_memory_usage),
    AT(12, get_number),
    AT(13, get_switch),
    AT(14, set_switch),
    AT(15, refuse_internals),
    AT(16, mj_beans_monitor_deadlocks),
    AT(17, mj_beans_cpu_time),
    AT(18, mj_beans_flag_names),
    AT(19, mj_beans_flags),
    AT(20, refuse_internals),
    AT(21, reset_statistic),
    AT(22, mj_beans_set_sensor),
    AT(23, mj_beans_set_threshold),
    AT(24, mj_beans_pool_collected),
    AT(25, mj_beans_gc_attributes),
    AT(26, mj_beans_last_gc),
    AT(27, mj_beans_cpu_time), /* these two are also told whether to count system time, and there is none */
    AT(28, mj_beans_cpu_times),
    AT(29, mj_beans_dump_heap),
    AT(30, mj_beans_deadlocks),
    AT(31, refuse_new_option),
    AT(32, mj_beans_allocated_by_all),
    AT(33, mj_beans_dump_threads),
    AT(34, mj_beans_announce_gc),
    AT(35, refuse_commands),
    AT(36, refuse_commands),
    AT(37, refuse_commands),
    AT(38, refuse_commands),
    AT(39, refuse_commands),
};

MJ_EXPORT const void *JVM_GetManagement(jint version)
{
    mj_vm *vm = mj_running_vm;
    if (!vm->runtime->management) {
        vm->runtime->management = MJ_POOL_NEW(&vm->pool, mj_management);
        *vm->runtime->management =
            (mj_management){.version = version, .times_threads = true, .counts_allocation = true};
    }
    return table;
}
