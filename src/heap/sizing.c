#include "heap/sizing.h"

#include <math.h>

#include "core/thread.h"

#define HEAP_UNIT (2 * MJ_MB)

/* HotSpot's built-in MaxHeapSize, NewSize and OldSize, from which its defaults start. */
enum { BASE_HEAP = 130862280, BASE_YOUNG = 1363144, BASE_OLD = 5452592 };

/* HotSpot boots with this much more in its heap: a hundred more classes, and arrays of constants. */
#define BOOT_SURPLUS (41 * MJ_KB)

/* HotSpot's NewSizeThreadIncrease. */
enum { YOUNG_PER_THREAD = 5320 };

/* A default heap of this size fits the VM's range whatever the ratios are. */
#define LARGEST_DEFAULT (15 * MJ_GB)

#define WHOLE (100 * MJ_PERCENT)

#define SIZE(name) ((uint64_t)MJ_OPTION(vm, name))

uint64_t mj_sizing_unit(const mj_vm *vm)
{
    return MJ_OPTION(vm, UseParallelGC) ? MJ_PARALLEL_UNIT : 64 * MJ_KB;
}

static uint64_t share_of_ram(const mj_vm *vm, uint64_t percent)
{
    return (uint64_t)((unsigned __int128)vm->ledger.ram * percent / WHOLE);
}

static uint64_t default_max(const mj_vm *vm)
{
    uint64_t small = share_of_ram(vm, SIZE(MinRAMPercentage));
    uint64_t large = mj_clamp(share_of_ram(vm, SIZE(MaxRAMPercentage)), BASE_HEAP, LARGEST_DEFAULT);
    return MJ_MAX(small < BASE_HEAP ? small : large, SIZE(InitialHeapSize));
}

static uint64_t default_initial(const mj_vm *vm, uint64_t max)
{
    uint64_t least = BASE_OLD + (SIZE(NewSize) ? SIZE(NewSize) : BASE_YOUNG);
    return mj_clamp(share_of_ram(vm, SIZE(InitialRAMPercentage)), least, max);
}

/* A young generation that has three spaces, and leaves the old one something. */
static uint64_t fit_young(const mj_vm *vm, uint64_t young, uint64_t heap)
{
    uint64_t unit = mj_sizing_unit(vm);
    return mj_clamp(mj_align_down(young, unit), 3 * unit, heap - unit);
}

/* NewSize. HotSpot's built-in old generation must fit beside it, so either it is cut down in proportion or,
 * if no maximum was given, that is raised. */
static uint64_t least_young(const mj_vm *vm, uint64_t initial, uint64_t *max)
{
    uint64_t young = fit_young(vm, SIZE(NewSize) ? SIZE(NewSize) : BASE_YOUNG, initial);
    uint64_t both = young + mj_align_down(BASE_OLD, mj_sizing_unit(vm));
    if (!SIZE(MaxHeapSize)) *max = MJ_MAX(*max, mj_align_up(both, HEAP_UNIT));
    if (both <= *max) return young;
    return fit_young(vm, (uint64_t)((double)young * ((double)*max / (double)both)), initial);
}

static void divide(const mj_vm *vm, mj_sizing *sizing, uint64_t initial, uint64_t max)
{
    uint64_t asked = SIZE(MaxNewSize) ? fit_young(vm, SIZE(MaxNewSize), max) : 0;
    uint64_t young = least_young(vm, initial, &max), parts = SIZE(NewRatio) + 1;
    uint64_t max_young = MJ_MAX(asked ? asked : fit_young(vm, max / parts, max), young);
    if (initial == max)
        young = max_young = SIZE(NewSize) ? young : max_young;
    else if (!SIZE(NewSize))
        young = mj_clamp(fit_young(vm, initial / parts, initial), young, max_young);
    uint64_t old = MJ_MIN(initial - young, max - max_young);
    sizing->initial = (mj_generations){initial - old, old};
    sizing->max = (mj_generations){max_young, max - max_young};
}

bool mj_sizing_init(mj_vm *vm, mj_sizing *sizing, mj_error *error)
{
    if (!SIZE(NewRatio)) return mj_fail(error, NULL, "Invalid young gen ratio specified");
    uint64_t max = SIZE(MaxHeapSize) ? SIZE(MaxHeapSize) : default_max(vm);
    uint64_t initial = SIZE(InitialHeapSize) ? SIZE(InitialHeapSize) : default_initial(vm, max);
    if (initial > max)
        return mj_fail(error, NULL, "Initial heap size set to a larger value than the maximum heap size");
    if (max < HEAP_UNIT) return mj_fail(error, NULL, "Too small maximum heap");
    if (initial < MJ_MB) return mj_fail(error, NULL, "Too small initial heap");
    max = mj_align_up(max, HEAP_UNIT);
    initial = mj_align_up(initial, HEAP_UNIT);
    divide(vm, sizing, initial, max);
    MJ_OPTION(vm, UseSerialGC) = !MJ_OPTION(vm, UseParallelGC);
    MJ_OPTION(vm, MaxHeapSize) = (int64_t)(sizing->max.young + sizing->max.old);
    MJ_OPTION(vm, InitialHeapSize) = (int64_t)initial;
    MJ_OPTION(vm, MaxNewSize) = (int64_t)sizing->max.young;
    MJ_OPTION(vm, NewSize) = (int64_t)sizing->initial.young;
    return true;
}

void mj_sizing_change_max(mj_vm *vm, mj_sizing *sizing, uint64_t max, double young_share)
{
    max = MJ_MAX(mj_align_up(max, mj_sizing_unit(vm)), 4 * mj_sizing_unit(vm));
    uint64_t young = fit_young(vm, (uint64_t)llround((double)max * young_share) + 1, max);
    sizing->max = (mj_generations){young, max - young};
    sizing->initial.young = MJ_MIN(sizing->initial.young, sizing->max.young);
    sizing->initial.old = MJ_MIN(sizing->initial.old, sizing->max.old);
    MJ_OPTION(vm, MaxHeapSize) = (int64_t)max;
    MJ_OPTION(vm, MaxNewSize) = (int64_t)young;
}

static uint64_t part_of(const mj_vm *vm, uint64_t young, uint64_t parts)
{
    return MJ_MAX(mj_align_down(young / parts, mj_sizing_unit(vm)), mj_sizing_unit(vm));
}

uint64_t mj_sizing_survivor(const mj_vm *vm, uint64_t young)
{
    return part_of(vm, young, SIZE(UseParallelGC) ? SIZE(InitialSurvivorRatio) : SIZE(SurvivorRatio) + 2);
}

uint64_t mj_sizing_max_survivor(const mj_vm *vm, uint64_t young)
{
    uint64_t initial = mj_sizing_survivor(vm, young);
    return SIZE(UseParallelGC) ? MJ_MAX(part_of(vm, young, SIZE(MinSurvivorRatio)), initial) : initial;
}

uint64_t mj_sizing_desired_survivors(const mj_vm *vm, uint64_t survivor)
{
    return mj_align_down(survivor * SIZE(TargetSurvivorRatio) / 100, 8);
}

int mj_sizing_threshold(const mj_vm *vm, uint64_t survivor, const uint64_t ages[MJ_MAX_AGE + 1])
{
    uint64_t desired = mj_sizing_desired_survivors(vm, survivor), total = 0;
    int age = 1;
    for (; age <= MJ_MAX_AGE; age++) {
        total += ages[age];
        if (total > desired) break;
    }
    return MJ_MIN(age, (int)MJ_OPTION(vm, MaxTenuringThreshold));
}

void mj_average_add(mj_average *average, double sample, uint64_t memory)
{
    average->count++;
    double weight = 1.0 / (double)MJ_MIN(average->count, memory);
    average->mean += weight * (sample - average->mean);
    if (sample > 0) average->deviation += weight * (fabs(sample - average->mean) - average->deviation);
}

uint64_t mj_average_padded(const mj_average *average)
{
    return (uint64_t)(average->mean + 3 * average->deviation);
}

bool mj_sizing_can_promote(const mj_sizing *sizing, uint64_t old_room, uint64_t young_used)
{
    return old_room >= MJ_MIN(young_used, mj_average_padded(&sizing->promoted));
}

/* The size at which `used` leaves this percent free. */
static uint64_t size_leaving(const mj_sizing *sizing, uint64_t used, uint64_t free_percent)
{
    uint64_t size = free_percent < 100 ? (used + BOOT_SURPLUS) * 100 / (100 - free_percent) : UINT64_MAX;
    return mj_clamp(size, sizing->initial.old, sizing->max.old);
}

uint64_t mj_sizing_old(const mj_vm *vm, mj_sizing *sizing, uint64_t size, uint64_t used, uint64_t growth)
{
    uint64_t least = size_leaving(sizing, used, SIZE(MinHeapFreeRatio));
    uint64_t most = size_leaving(sizing, used, SIZE(MaxHeapFreeRatio));
    uint64_t percent = sizing->shrink_percent;
    sizing->shrink_percent = 0;
    if (size < least) {
        bool is_worthwhile = least - size >= MJ_LEAST_RESIZE || least == sizing->max.old;
        return is_worthwhile ? mj_align_up(least, MJ_PAGE) : size;
    }
    uint64_t excess = MJ_MIN(growth, size - least);
    if (size > most) {
        /* In steps, so that one System.gc() between two busy phases does not give everything back. */
        excess = MJ_MAX(excess, (size - most) * percent / 100);
        sizing->shrink_percent = mj_clamp(percent * 4, 10, 100);
    }
    return excess >= MJ_LEAST_RESIZE ? size - mj_align_down(excess, MJ_PAGE) : size;
}

uint64_t mj_sizing_young(const mj_vm *vm, const mj_sizing *sizing, uint64_t old)
{
    uint64_t young = old / SIZE(NewRatio);
    for (const mj_thread *t = vm->oldest_thread; t; t = t->newer)
        young += t->is_daemon ? 0 : YOUNG_PER_THREAD;
    return mj_clamp(mj_align_up(young, mj_sizing_unit(vm)), sizing->initial.young, sizing->max.young);
}
