/* An allocator over one stretch of reserved addresses.
 *
 * malloc would scatter a VM's state over the process. A pool keeps all of it, free lists included,
 * inside the VM's range, so that closing is an unmap and a checkpoint is a copy of pages.
 *
 * 1. A request is rounded up to a size class: multiples of 16 up to 256, then eight to each doubling.
 * 2. A block is aligned to 16, and one whose size is a power of two to that size, up to a page.
 * 3. A freed block is kept for its own class. Large ones give their pages back to the host. */
#ifndef MJ_BASE_POOL_H
#define MJ_BASE_POOL_H

#include "base/base.h"

enum { MJ_POOL_CLASSES = 16 + 8 * 32 };

typedef struct mj_pool mj_pool;
struct mj_pool {
    char *start, *top, *end;
    size_t used;                      /* bytes handed out, as rounded */
    void (*exhausted)(mj_pool *pool); /* called by mj_pool_alloc; it does not return */
    void *free_lists[MJ_POOL_CLASSES];
};

/* `start` is page-aligned memory that reads as zeros. */
void mj_pool_init(mj_pool *pool, void *start, size_t size, void (*exhausted)(mj_pool *pool));

/* Call before unmapping the pool's memory, so that AddressSanitizer forgets its freed blocks. */
void mj_pool_abandon(const mj_pool *pool);

/* Zeroed memory, or NULL when the pool has no room. */
void *mj_pool_try_alloc(mj_pool *pool, size_t size);

/* Zeroed memory. Callers need not check: limits on what Java may ask for keep a VM's pool from filling. */
__attribute__((returns_nonnull, malloc)) void *mj_pool_alloc(mj_pool *pool, size_t size);

/* `size` is the size that was asked for. `block` may be NULL. */
void mj_pool_free(mj_pool *pool, const void *block, size_t size);

/* Moves a block to one of another size. Bytes added are zero. */
void *mj_pool_resize(mj_pool *pool, void *block, size_t old_size, size_t new_size);

/* A copy, to be freed with size strlen + 1. */
char *mj_pool_copy_string(mj_pool *pool, const char *text);

/* For memory that is used from the bottom up, in small steps, of which the last was from `start` to `end`:
 * has the host supply the pages ahead in one call, at a third of the cost of a fault for each. */
void mj_pages_anticipate(const char *start, const char *end);

/* Asks for huge pages, where the host has them. Each saves 511 faults, and most misses of the TLB. */
void mj_pages_prefer_huge(const char *start, const char *end);

/* Makes whole pages read as zeros and cost nothing. */
void mj_pages_release(void *start, size_t size);

#define MJ_POOL_NEW(pool, type) ((type *)mj_pool_alloc(pool, sizeof(type)))

#endif
