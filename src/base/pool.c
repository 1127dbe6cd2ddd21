#include "base/pool.h"

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

enum { SMALL_STEP = 16, SMALL_CLASSES = 16, SMALL_LIMIT = SMALL_STEP * SMALL_CLASSES };

/* From this size on a block is whole pages, and worth a system call to give back. */
#define LARGE_BLOCK (256 * MJ_KB)

/* Rounds `size` up to its class, and returns the class's index. */
static unsigned size_class(size_t *size)
{
    if (*size <= SMALL_LIMIT) {
        *size = mj_align_up(MJ_MAX(*size, (size_t)1), SMALL_STEP);
        return (unsigned)(*size / SMALL_STEP - 1);
    }
    unsigned log = 63 - (unsigned)__builtin_clzll(*size - 1);
    unsigned eighth = ((*size - 1) >> (log - 3)) & 7;
    *size = (size_t)(9 + eighth) << (log - 3);
    return SMALL_CLASSES + 8 * (log - 8) + eighth;
}

void mj_pool_init(mj_pool *pool, void *start, size_t size, void (*exhausted)(mj_pool *pool))
{
    *pool = (mj_pool){.start = start, .top = start, .end = (char *)start + size, .exhausted = exhausted};
}

void mj_pool_abandon(const mj_pool *pool)
{
#ifdef __SANITIZE_ADDRESS__
    for (size_t size = SMALL_STEP; size <= (size_t)(pool->top - pool->start); size++) {
        for (void **block = pool->free_lists[size_class(&size)]; block; block = *block)
            ASAN_UNPOISON_MEMORY_REGION(block, size >= LARGE_BLOCK ? SMALL_STEP : size);
    }
#endif
}

static void *take_fresh(mj_pool *pool, size_t size)
{
    bool power_of_two = (size & (size - 1)) == 0;
    size_t alignment = size >= LARGE_BLOCK ? MJ_PAGE : power_of_two ? MJ_MIN(size, MJ_PAGE) : SMALL_STEP;
    size_t offset = mj_align_up((size_t)(pool->top - pool->start), alignment);
    if (offset + size > (size_t)(pool->end - pool->start)) return NULL;
    mj_pages_anticipate(pool->top, pool->start + offset + size);
    pool->top = pool->start + offset + size;
    return pool->start + offset;
}

void *mj_pool_try_alloc(mj_pool *pool, size_t size)
{
    if (size > (size_t)(pool->end - pool->start)) return NULL;
    unsigned index = size_class(&size);
    void *block = pool->free_lists[index];
    if (block) {
        size_t dirty = size >= LARGE_BLOCK ? SMALL_STEP : size;
        ASAN_UNPOISON_MEMORY_REGION(block, dirty);
        pool->free_lists[index] = *(void **)block;
        memset(block, 0, dirty);
    } else {
        block = take_fresh(pool, size);
    }
    if (block) pool->used += size;
    return block;
}

void *mj_pool_alloc(mj_pool *pool, size_t size)
{
    void *block = mj_pool_try_alloc(pool, size);
    if (block) return block;
    pool->exhausted(pool);
    __builtin_trap();
}

void mj_pool_free(mj_pool *pool, const void *block, size_t size)
{
    if (!block) return;
    void **link = (void **)block;
    unsigned index = size_class(&size);
    if (size >= LARGE_BLOCK) mj_pages_release(link, size);
    *link = pool->free_lists[index];
    pool->free_lists[index] = link;
    pool->used -= size;
    ASAN_POISON_MEMORY_REGION(block, size >= LARGE_BLOCK ? SMALL_STEP : size);
}

void *mj_pool_resize(mj_pool *pool, void *block, size_t old_size, size_t new_size)
{
    void *moved = mj_pool_alloc(pool, new_size);
    if (block) memcpy(moved, block, MJ_MIN(old_size, new_size));
    mj_pool_free(pool, block, old_size);
    return moved;
}

char *mj_pool_copy_string(mj_pool *pool, const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(mj_pool_alloc(pool, size), text, size);
}

void mj_pages_anticipate(const char *start, const char *end)
{
    const size_t batch = 256 * MJ_KB;
    uintptr_t boundary = mj_align_down((uintptr_t)end, batch);
    if (boundary > (uintptr_t)start && (size_t)(end - start) < batch)
        madvise((void *)boundary, batch, MADV_POPULATE_WRITE);
}

void mj_pages_prefer_huge(const char *start, const char *end)
{
    if (start < end) madvise((void *)start, (size_t)(end - start), MADV_HUGEPAGE);
}

void mj_pages_release(void *start, size_t size)
{
    madvise(start, size, MADV_DONTNEED);
}
