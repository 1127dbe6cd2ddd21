/* Memory that is freed all at once: a loader's classes, or the scratch work of one analysis. */
#ifndef MJ_BASE_ARENA_H
#define MJ_BASE_ARENA_H

#include "base/pool.h"

/* Start one as `{.pool = pool}`. */
typedef struct mj_arena {
    mj_pool *pool;
    struct mj_arena_chunk *chunks;
    char *top, *end;
    size_t size; /* bytes taken from the pool */
} mj_arena;

/* Zeroed memory, aligned to 8. */
__attribute__((returns_nonnull, malloc)) void *mj_arena_alloc(mj_arena *arena, size_t size);

void *mj_arena_copy(mj_arena *arena, const void *data, size_t size);

/* Frees everything. The arena can be used again. */
void mj_arena_free(mj_arena *arena);

#define MJ_ARENA_NEW(arena, type) ((type *)mj_arena_alloc(arena, sizeof(type)))
#define MJ_ARENA_ARRAY(arena, type, count) ((type *)mj_arena_alloc(arena, sizeof(type) * (size_t)(count)))

#endif
