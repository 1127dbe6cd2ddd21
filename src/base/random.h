/* Seeded random streams. Each use has its own, so that drawing from one never disturbs another. */
#ifndef MJ_BASE_RANDOM_H
#define MJ_BASE_RANDOM_H

#include "base/base.h"

typedef struct mj_random {
    uint64_t seed, drawn;
} mj_random;

/* The stream called `name` of the run with `seed`. `index` tells apart streams of one name. */
mj_random mj_random_stream(uint64_t seed, const char *name, uint64_t index);

uint64_t mj_random_next(mj_random *random);

/* A number from 0 to `bound` - 1. */
uint64_t mj_random_below(mj_random *random, uint64_t bound);

/* Mixes bytes into a running hash. */
uint64_t mj_hash_add(uint64_t hash, const void *data, size_t size);

#endif
