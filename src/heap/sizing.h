/* The heap's geometry, and Serial's policy: how large each space should be, and when objects and collections
 * move up a generation. It is arithmetic on sizes and options, and touches no object. */
#ifndef MJ_HEAP_SIZING_H
#define MJ_HEAP_SIZING_H

#include "core/vm.h"

/* The young generation is eden and both survivor spaces. */
typedef struct mj_generations {
    uint64_t young, old;
} mj_generations;

/* A plain mean of the first few samples, and one that forgets after that. A zeroed one is empty. */
typedef struct mj_average {
    double mean, deviation;
    uint64_t count;
} mj_average;

/* The samples that an average of sizes remembers. */
enum { MJ_SIZE_MEMORY = 10 };

void mj_average_add(mj_average *average, double sample, uint64_t memory);

/* A figure that the next sample is unlikely to pass. */
uint64_t mj_average_padded(const mj_average *average);

typedef struct mj_sizing {
    mj_generations initial, max;
    uint64_t shrink_percent; /* of the excess that the next full collection may give back */
    mj_average promoted;
} mj_sizing;

/* The old generation grows and shrinks by no less than this. */
#define MJ_LEAST_RESIZE (192 * MJ_KB)

/* What the sizes of spaces are multiples of: under Parallel, and under the policy in use. */
#define MJ_PARALLEL_UNIT (512 * MJ_KB)
uint64_t mj_sizing_unit(const mj_vm *vm);

/* Checks the options, and writes the sizes that it chooses back into them. */
bool mj_sizing_init(mj_vm *vm, mj_sizing *sizing, mj_error *error);

/* A new maximum, of which the young generation has this share. */
void mj_sizing_change_max(mj_vm *vm, mj_sizing *sizing, uint64_t max, double young_share);

/* One survivor space of a young generation of this size: as it starts, and at most. */
uint64_t mj_sizing_survivor(const mj_vm *vm, uint64_t young);
uint64_t mj_sizing_max_survivor(const mj_vm *vm, uint64_t young);

/* The bytes that should stay in a survivor space, and the tenuring threshold that aims at them. */
uint64_t mj_sizing_desired_survivors(const mj_vm *vm, uint64_t survivor);
int mj_sizing_threshold(const mj_vm *vm, uint64_t survivor, const uint64_t ages[MJ_MAX_AGE + 1]);

/* The promotion guarantee: whether a minor collection is likely to find room for what it promotes. */
bool mj_sizing_can_promote(const mj_sizing *sizing, uint64_t old_room, uint64_t young_used);

/* The old generation's size after a full collection. `growth` is what promotion has just added to it. */
uint64_t mj_sizing_old(const mj_vm *vm, mj_sizing *sizing, uint64_t size, uint64_t used, uint64_t growth);

/* The young generation's size beside an old one of this size. */
uint64_t mj_sizing_young(const mj_vm *vm, const mj_sizing *sizing, uint64_t old);

#endif
