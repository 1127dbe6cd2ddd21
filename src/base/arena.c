#include "base/arena.h"

typedef struct mj_arena_chunk {
    struct mj_arena_chunk *next;
    size_t size;
} chunk;

/* Chunks grow with the arena but stay a small part of it, since the last one is mostly unused. */
enum { SMALLEST_CHUNK = 768, LARGEST_CHUNK = 96 * 1024, CHUNKS_TO_GROW = 16 };

static char *add_chunk(mj_arena *arena, size_t size)
{
    chunk *added = mj_pool_alloc(arena->pool, size);
    *added = (chunk){.next = arena->chunks, .size = size};
    arena->chunks = added;
    arena->size += size;
    return (char *)(added + 1);
}

void *mj_arena_alloc(mj_arena *arena, size_t size)
{
    size = mj_align_up(size, 8);
    if (size >= (size_t)(arena->end - arena->top)) {
        size_t chunk_size = SMALLEST_CHUNK;
        while (chunk_size < LARGEST_CHUNK && chunk_size * CHUNKS_TO_GROW <= arena->size) chunk_size *= 2;
        if (size > chunk_size / 3) return add_chunk(arena, sizeof(chunk) + size);
        arena->top = add_chunk(arena, chunk_size);
        arena->end = arena->top + chunk_size - sizeof(chunk);
    }
    arena->top += size;
    return arena->top - size;
}

void *mj_arena_copy(mj_arena *arena, const void *data, size_t size)
{
    void *copy = mj_arena_alloc(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

void mj_arena_free(mj_arena *arena)
{
    for (chunk *each = arena->chunks, *next; each; each = next) {
        next = each->next;
        mj_pool_free(arena->pool, each, each->size);
    }
    *arena = (mj_arena){.pool = arena->pool};
}
