#include "heap/sizing.h"

#include <inttypes.h>
#include <math.h>

#define HEAP_UNIT (2 * MJ_MB)
#define SPACE_UNIT (64 * MJ_KB)
#define LEAST_YOUNG (3 * SPACE_UNIT)

/* HotSpot's built-in MaxHeapSize, NewSize and OldSize, from which its defaults start. */
enum { BASE_HEAP = 130862280, BASE_YOUNG = 1363144, BASE_OLD = 5452592 };

/* A default heap of this size fits the VM's range whatever the ratios are. */
#define LARGEST_DEFAULT (15 * MJ_GB)

#define SIZE(name) ((uint64_t)MJ_OPTION(vm, name))

static uint64_t clamp(uint64_t value, uint64_t least, uint64_t most)
{
    return MJ_MIN(MJ_MAX(value, least), most);
}

static bool check_ranges(const mj_vm *vm, mj_error *error)
{
    /* clang-format off */
#define RANGE(name, least, most) {#name, MJ_OPTION(vm, name), least, most}
    const struct { const char *name; int64_t value, least, most; } ranges[] = {
        RANGE(NewRatio, 1, INT32_MAX),        RANGE(SurvivorRatio, 1, INT32_MAX),
        RANGE(TargetSurvivorRatio, 0, 100),   RANGE(MaxTenuringThreshold, 0, MJ_MAX_AGE + 1),
        RANGE(MaxHeapFreeRatio, 0, 100),      RANGE(MinHeapFreeRatio, 0, MJ_OPTION(vm, MaxHeapFreeRatio)),
        RANGE(InitialRAMPercentage, 0, 100),  RANGE(MinRAMPercentage, 0, 100),
        RANGE(MaxRAMPercentage, 0, 100),      RANGE(SoftRefLRUPolicyMSPerMB, 0, INT64_MAX),
        RANGE(InitialHeapSize, 0, INT64_MAX), RANGE(MaxHeapSize, 0, INT64_MAX),
        RANGE(GCStressInterval, 0, INT64_MAX),
    };
    /* clang-format on */
    for (size_t i = 0; i < MJ_COUNT(ranges); i++)
        if (ranges[i].value < ranges[i].least || ranges[i].value > ranges[i].most)
            return mj_fail(error, NULL,
                           "%s=%" PRId64 " is outside the allowed range [ %" PRId64 " ... %" PRId64 " ]",
                           ranges[i].name, ranges[i].value, ranges[i].least, ranges[i].most);
    return true;
}

static uint64_t share_of_ram(const mj_vm *vm, uint64_t percent)
{
    return (uint64_t)((unsigned __int128)vm->ledger.ram * percent / 100);
}

static uint64_t default_max(const mj_vm *vm)
{
    uint64_t small = share_of_ram(vm, SIZE(MinRAMPercentage));
    uint64_t large = clamp(share_of_ram(vm, SIZE(MaxRAMPercentage)), BASE_HEAP, LARGEST_DEFAULT);
    return MJ_MAX(small < BASE_HEAP ? small : large, SIZE(InitialHeapSize));
}

static uint64_t default_initial(const mj_vm *vm, uint64_t max)
{
    uint64_t percent = SIZE(InitialRAMPercentage);
    uint64_t least = BASE_OLD + (SIZE(NewSize) ? SIZE(NewSize) : BASE_YOUNG);
    return clamp(percent ? share_of_ram(vm, percent) : vm->ledger.ram / 64, least, max);
}

/* The young generation of a heap: as asked, or else by NewRatio. It always leaves the old one something. */
static uint64_t young_of(const mj_vm *vm, uint64_t heap, uint64_t asked)
{
    uint64_t young = asked ? asked : MJ_MAX(heap / (SIZE(NewRatio) + 1), SIZE(NewSize));
    return clamp(mj_align_down(young, SPACE_UNIT), LEAST_YOUNG, heap - SPACE_UNIT);
}

static void divide(const mj_vm *vm, mj_sizing *sizing, uint64_t initial, uint64_t max)
{
    uint64_t max_young = young_of(vm, max, SIZE(MaxNewSize) ? MJ_MAX(SIZE(MaxNewSize), SIZE(NewSize)) : 0);
    uint64_t asked = SIZE(NewSize) ? SIZE(NewSize) : MJ_MAX(young_of(vm, initial, 0), BASE_YOUNG);
    uint64_t young = MJ_MIN(young_of(vm, initial, asked), max_young);
    if (initial == max) young = max_young = SIZE(NewSize) ? young : max_young;
    uint64_t old = MJ_MIN(initial - young, max - max_young);
    sizing->initial = (mj_generations){initial - old, old};
    sizing->max = (mj_generations){max_young, max - max_young};
}

bool mj_sizing_init(mj_vm *vm, mj_sizing *sizing, mj_error *error)
{
    if (!check_ranges(vm, error)) return false;
    uint64_t max = SIZE(MaxHeapSize) ? SIZE(MaxHeapSize) : default_max(vm);
    uint64_t initial = SIZE(InitialHeapSize) ? SIZE(InitialHeapSize) : default_initial(vm, max);
    if (initial > max)
        return mj_fail(error, NULL, "Initial heap size set to a larger value than the maximum heap size");
    if (max < HEAP_UNIT) return mj_fail(error, NULL, "Too small maximum heap");
    if (initial < MJ_MB) return mj_fail(error, NULL, "Too small initial heap");
    max = mj_align_up(max, HEAP_UNIT);
    initial = mj_align_up(initial, HEAP_UNIT);
    divide(vm, sizing, initial, max);
    MJ_OPTION(vm, MaxHeapSize) = (int64_t)max;
    MJ_OPTION(vm, InitialHeapSize) = (int64_t)initial;
    MJ_OPTION(vm, MaxNewSize) = (int64_t)sizing->max.young;
    MJ_OPTION(vm, NewSize) = (int64_t)sizing->initial.young;
    return true;
}

void mj_sizing_change_max(mj_vm *vm, mj_sizing *sizing, uint64_t max, double young_share)
{
    max = MJ_MAX(mj_align_up(max, SPACE_UNIT), LEAST_YOUNG + SPACE_UNIT);
    uint64_t young = young_of(vm, max, (uint64_t)llround((double)max * young_share) + 1);
    sizing->max = (mj_generations){young, max - young};
    sizing->initial.young = MJ_MIN(sizing->initial.young, sizing->max.young);
    sizing->initial.old = MJ_MIN(sizing->initial.old, sizing->max.old);
    MJ_OPTION(vm, MaxHeapSize) = (int64_t)max;
    MJ_OPTION(vm, MaxNewSize) = (int64_t)young;
}

uint64_t mj_sizing_survivor(const mj_vm *vm, uint64_t young)
{
    return MJ_MAX(mj_align_down(young / (SIZE(SurvivorRatio) + 2), SPACE_UNIT), SPACE_UNIT);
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

/* A plain mean of the first ten collections, and one that forgets after that. */
void mj_sizing_note_promotion(mj_sizing *sizing, uint64_t promoted)
{
    sizing->promotions++;
    double weight = 1.0 / (double)MJ_MIN(sizing->promotions, 10);
    sizing->promoted_average += weight * ((double)promoted - sizing->promoted_average);
    double deviation = fabs((double)promoted - sizing->promoted_average);
    if (promoted) sizing->promoted_deviation += weight * (deviation - sizing->promoted_deviation);
}

bool mj_sizing_can_promote(const mj_sizing *sizing, uint64_t old_room, uint64_t young_used)
{
    double padded = sizing->promoted_average + 3 * sizing->promoted_deviation;
    return old_room >= young_used || old_room >= (uint64_t)padded;
}

/* The size at which `used` leaves this percent free. */
static uint64_t size_leaving(const mj_sizing *sizing, uint64_t used, uint64_t free_percent)
{
    uint64_t size = free_percent < 100 ? used * 100 / (100 - free_percent) : UINT64_MAX;
    return clamp(size, sizing->initial.old, sizing->max.old);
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
        sizing->shrink_percent = clamp(percent * 4, 10, 100);
    }
    return excess >= MJ_LEAST_RESIZE ? size - mj_align_down(excess, MJ_PAGE) : size;
}

uint64_t mj_sizing_young(const mj_vm *vm, const mj_sizing *sizing, uint64_t old)
{
    return clamp(mj_align_up(old / SIZE(NewRatio), SPACE_UNIT), sizing->initial.young, sizing->max.young);
}
