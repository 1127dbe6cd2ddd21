#include "base/random.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t mj_hash_add(uint64_t hash, const void *data, size_t size)
{
    return XXH3_64bits_withSeed(data, size, hash);
}

mj_random mj_random_stream(uint64_t seed, const char *name, uint64_t index)
{
    return (mj_random){.seed = mj_hash_add(mj_hash_add(seed, name, strlen(name)), &index, sizeof index)};
}

uint64_t mj_random_next(mj_random *random)
{
    random->drawn++;
    return XXH3_64bits_withSeed(&random->drawn, sizeof random->drawn, random->seed);
}

uint64_t mj_random_below(mj_random *random, uint64_t bound)
{
    return mj_random_next(random) % bound;
}
