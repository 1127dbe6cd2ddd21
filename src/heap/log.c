/* The -Xlog:gc lines, in HotSpot's format. */
#include "heap/collect.h"

#include <inttypes.h>

#include "core/event.h"

#define GC "GC(%" PRIu64 ") "
#define K "%" PRIu64 "K"
#define M "%" PRIu64 "M"

/* One space over a pause, as used(committed)->used(committed). */
#define CHANGE K "(" K ")->" K "(" K ")"
#define CHANGE_OF(before, after) \
    (before).used / MJ_KB, (before).committed / MJ_KB, (after).used / MJ_KB, (after).committed / MJ_KB

/* What the two collectors call the same things. */
typedef struct dialect {
    const char *collector, *young, *old, *permanent;
    const char *young_at_exit, *old_at_exit, *permanent_at_exit, *old_space;
    int name_width, percent_width;
    const char *phases[MJ_PHASE_COUNT];
} dialect;

static const dialect *dialect_of(const mj_thread *t)
{
    /* clang-format off */
    static const dialect dialects[] = {
        {"Serial", "DefNew", "Tenured", "Perm",
         "def new generation", "tenured generation", "compacting perm gen", " the", 20, 3,
         {"Phase 1: Mark live objects", "Phase 2: Compute new object addresses", "Phase 3: Adjust pointers",
          "Phase 4: Move objects"}},
        {"Parallel", "PSYoungGen", "ParOldGen", "PSPermGen",
         "PSYoungGen", "ParOldGen", "PSPermGen", "object", 15, 1,
         {"Marking Phase", "Summary Phase", "Adjust Roots", "Compaction Phase"}},
    };
    /* clang-format on */
    return &dialects[MJ_OPTION(t->vm, UseParallelGC) != 0];
}

static bool logs(const mj_thread *t, unsigned selection)
{
    return mj_logs(t->vm, selection);
}

static const char *kind_of(const mj_pause *pause)
{
    return pause->collection.full ? "Full" : "Young";
}

static double milliseconds(int64_t nanoseconds)
{
    return (double)nanoseconds / 1e6;
}

static mj_usage without(mj_usage whole, mj_usage part)
{
    return (mj_usage){whole.used - part.used, whole.committed - part.committed, 0};
}

static mj_usage young_of(const mj_usage usage[MJ_SPACE_COUNT])
{
    return without(usage[MJ_SPACE_HEAP], usage[MJ_SPACE_OLD]);
}

static void warn_of_options(mj_thread *t)
{
    const int64_t *given = t->vm->given_options;
    int64_t heap = MJ_OPTION(t->vm, MaxHeapSize), young = given[MJ_OPTION_MaxNewSize];
    if (MJ_OPTION(t->vm, PrintGC))
        mj_log(t, "warning", "gc", "-XX:+PrintGC is deprecated. Will use -Xlog:gc instead.");
    if (MJ_OPTION(t->vm, PrintGCDetails))
        mj_log(t, "warning", "gc", "-XX:+PrintGCDetails is deprecated. Will use -Xlog:gc* instead.");
    if (given[MJ_OPTION_NewSize] >= MJ_OPTION(t->vm, InitialHeapSize))
        mj_log(t, "warning", "gc,ergo",
               "NewSize was set larger than initial heap size, will use initial heap size.");
    if (young >= heap)
        mj_log(t, "warning", "gc,ergo",
               "MaxNewSize (%" PRId64 "k) is equal to or greater than the entire heap (%" PRId64
               "k).  A new max generation size of %" PRId64 "k will be used.",
               young >> 10, heap >> 10, (heap - (int64_t)mj_sizing_unit(t->vm)) >> 10);
}

void mj_heap_log_start(mj_thread *t)
{
    const mj_vm *vm = t->vm;
    warn_of_options(t);
    if (logs(t, MJ_LOG_GC)) mj_log(t, "info", "gc", "Using %s", dialect_of(t)->collector);
    if (!logs(t, MJ_LOG_GC_DETAILS)) return;
    int64_t processors = MJ_OPTION(vm, ActiveProcessorCount);
    uint64_t initial = (uint64_t)MJ_OPTION(vm, InitialHeapSize) / MJ_MB;
    mj_log(t, "info", "gc,init", "CPUs: %" PRId64 " total, %" PRId64 " available", processors, processors);
    mj_log(t, "info", "gc,init", "Memory: " M, vm->ledger.ram / MJ_MB);
    mj_log(t, "info", "gc,init", "Compressed Oops: Enabled (Non-zero based)");
    mj_log(t, "info", "gc,init", "Heap Min Capacity: " M, initial);
    mj_log(t, "info", "gc,init", "Heap Initial Capacity: " M, initial);
    mj_log(t, "info", "gc,init", "Heap Max Capacity: " M, (uint64_t)MJ_OPTION(vm, MaxHeapSize) / MJ_MB);
}

void mj_log_pause_start(mj_thread *t, const mj_pause *pause)
{
    if (logs(t, MJ_LOG_GC_DETAILS))
        mj_log(t, "info", "gc,start", GC "Pause %s (%s)", pause->number, kind_of(pause),
               pause->collection.cause);
}

static void log_ages(mj_thread *t, const mj_pause *pause)
{
    const mj_collection *collection = &pause->collection;
    int most = (int)MJ_OPTION(t->vm, MaxTenuringThreshold);
    bool is_parallel = MJ_OPTION(t->vm, UseParallelGC);
    uint64_t desired = is_parallel ? pause->after[MJ_SPACE_TO].committed
                                   : mj_sizing_desired_survivors(t->vm, pause->before[MJ_SPACE_TO].committed);
    mj_log(t, "debug", "gc,age",
           GC "Desired survivor size %" PRIu64 " bytes, new threshold %d (max threshold %d)", pause->number,
           desired, collection->threshold, most);
    if (is_parallel) return;
    mj_log(t, "trace", "gc,age", GC "Age table with threshold %d (max threshold %d)", pause->number,
           collection->threshold, most);
    uint64_t total = 0;
    for (int age = 1; age <= MJ_MAX_AGE; age++) {
        total += collection->ages[age];
        if (collection->ages[age])
            mj_log(t, "trace", "gc,age", GC "- age %3d: %10" PRIu64 " bytes, %10" PRIu64 " total",
                   pause->number, age, collection->ages[age], total);
    }
}

static void log_phases(mj_thread *t, const mj_pause *pause)
{
    const char *const *names = dialect_of(t)->phases;
    for (int i = 0; i < MJ_PHASE_COUNT; i++) {
        int64_t start = i ? pause->phase_ends[i - 1] : pause->start;
        mj_log(t, "info", "gc,phases,start", GC "%s", pause->number, names[i]);
        mj_log(t, "info", "gc,phases", GC "%s %.3fms", pause->number, names[i],
               milliseconds(pause->phase_ends[i] - start));
    }
}

static void log_spaces(mj_thread *t, const mj_pause *pause)
{
    const mj_usage *before = (pause->prelude ? pause->prelude : pause)->before, *after = pause->after;
    mj_log(t, "info", "gc,heap", GC "%s: " CHANGE " Eden: " CHANGE " From: " CHANGE, pause->number,
           dialect_of(t)->young, CHANGE_OF(young_of(before), young_of(after)),
           CHANGE_OF(before[MJ_SPACE_EDEN], after[MJ_SPACE_EDEN]),
           CHANGE_OF(before[MJ_SPACE_FROM], after[MJ_SPACE_FROM]));
    mj_log(t, "info", "gc,heap", GC "%s: " CHANGE, pause->number, dialect_of(t)->old,
           CHANGE_OF(before[MJ_SPACE_OLD], after[MJ_SPACE_OLD]));
    if (mj_has_permanent_generation(t->vm)) {
        mj_log(t, "info", "gc,heap", GC "%s: " CHANGE, pause->number, dialect_of(t)->permanent,
               CHANGE_OF(before[MJ_SPACE_METASPACE], after[MJ_SPACE_METASPACE]));
        return;
    }
    mj_usage plain_before = without(before[MJ_SPACE_METASPACE], before[MJ_SPACE_CLASS_SPACE]);
    mj_usage plain_after = without(after[MJ_SPACE_METASPACE], after[MJ_SPACE_CLASS_SPACE]);
    mj_log(t, "info", "gc,metaspace", GC "Metaspace: " CHANGE " NonClass: " CHANGE " Class: " CHANGE,
           pause->number, CHANGE_OF(before[MJ_SPACE_METASPACE], after[MJ_SPACE_METASPACE]),
           CHANGE_OF(plain_before, plain_after),
           CHANGE_OF(before[MJ_SPACE_CLASS_SPACE], after[MJ_SPACE_CLASS_SPACE]));
}

void mj_log_pause_end(mj_thread *t, const mj_pause *pause)
{
    const mj_collection *collection = &pause->collection;
    double length = milliseconds(pause->end - pause->start);
    if (logs(t, MJ_LOG_GC_AGES) && pause->has_aged) log_ages(t, pause);
    if (logs(t, MJ_LOG_GC_DETAILS) && collection->full) log_phases(t, pause);
    if (logs(t, MJ_LOG_GC_DETAILS | MJ_LOG_GC_HEAP) && !pause->has_sequel) log_spaces(t, pause);
    if (logs(t, MJ_LOG_GC))
        mj_log(t, "info", "gc", GC "Pause %s (%s) " M "->" M "(" M ") %.3fms", pause->number, kind_of(pause),
               collection->cause, collection->before / MJ_MB, collection->after / MJ_MB,
               pause->after[MJ_SPACE_HEAP].committed / MJ_MB, length);
    /* One thread collects and never waits, so all of the pause is its own time. */
    if (logs(t, MJ_LOG_GC_DETAILS))
        mj_log(t, "info", "gc,cpu", GC "User=%.2fs Sys=0.00s Real=%.2fs", pause->number, length / 1000,
               length / 1000);
}

#define EXIT_TAGS "gc,heap,exit"
#define BOUNDS " [0x%016" PRIx64 ", 0x%016" PRIx64 ", 0x%016" PRIx64 ")"

/* Addresses are given within the VM's range, so that they are the same on every run. */
#define BOUNDS_OF(space, usage) \
    offset_of(space), offset_of(space) + (usage).used, offset_of(space) + (usage).committed

static uint64_t offset_of(const mj_space *space)
{
    return (uint64_t)mj_ref_at(space->start) * 8;
}

static void log_generation(mj_thread *t, const char *name, const mj_space *first, mj_usage usage)
{
    mj_log(t, "info", EXIT_TAGS, " %-*s total " K ", used " K BOUNDS, dialect_of(t)->name_width, name,
           usage.committed / MJ_KB, usage.used / MJ_KB, BOUNDS_OF(first, usage));
}

static void log_space(mj_thread *t, const char *name, const mj_space *space, mj_usage usage)
{
    mj_log(t, "info", EXIT_TAGS, "  %s space " K ", %*d%% used" BOUNDS, name, usage.committed / MJ_KB,
           dialect_of(t)->percent_width, (int)(usage.used * 100 / usage.committed), BOUNDS_OF(space, usage));
}

static void log_metaspace(mj_thread *t, const char *name, mj_usage usage, uint64_t reserved)
{
    mj_log(t, "info", EXIT_TAGS, " %-15s used " K ", committed " K ", reserved " K, name, usage.used / MJ_KB,
           usage.committed / MJ_KB, reserved / MJ_KB);
}

void mj_heap_log_exit(mj_thread *t)
{
    if (!logs(t, MJ_LOG_GC_DETAILS)) return;
    mj_heap *heap = t->vm->heap;
    mj_usage usage[MJ_SPACE_COUNT];
    mj_heap_sample(heap, usage);
    mj_log(t, "info", EXIT_TAGS, "Heap");
    log_generation(t, dialect_of(t)->young_at_exit, &heap->eden, young_of(usage));
    log_space(t, "eden", &heap->eden, usage[MJ_SPACE_EDEN]);
    log_space(t, "from", &heap->from, usage[MJ_SPACE_FROM]);
    log_space(t, "to  ", &heap->to, usage[MJ_SPACE_TO]);
    log_generation(t, dialect_of(t)->old_at_exit, &heap->old, usage[MJ_SPACE_OLD]);
    log_space(t, dialect_of(t)->old_space, &heap->old, usage[MJ_SPACE_OLD]);
    if (mj_has_permanent_generation(t->vm)) {
        mj_log(t, "info", EXIT_TAGS, " %-*s total " K ", used " K, dialect_of(t)->name_width,
               dialect_of(t)->permanent_at_exit, usage[MJ_SPACE_METASPACE].committed / MJ_KB,
               usage[MJ_SPACE_METASPACE].used / MJ_KB);
        return;
    }
    /* HotSpot reserves class space whole, and the rest of metaspace 64M at a time. */
    mj_usage classes = usage[MJ_SPACE_CLASS_SPACE], plain = without(usage[MJ_SPACE_METASPACE], classes);
    log_metaspace(t, "Metaspace", usage[MJ_SPACE_METASPACE],
                  classes.max + mj_align_up(plain.committed + 1, 64 * MJ_MB));
    log_metaspace(t, " class space", classes, classes.max);
}
