/* A hash table from non-zero words (mostly pointers) to pointers, in a pool. A zeroed one is empty.
 *
 * Its order follows addresses, which a breakpoint can change. So nothing that Java can see, such as the
 * order of a list or of allocation, may come from walking one. */
#ifndef MJ_BASE_TABLE_H
#define MJ_BASE_TABLE_H

#include "base/pool.h"

typedef struct mj_table_entry {
    uintptr_t key;
    void *value;
} mj_table_entry;

typedef struct mj_table {
    mj_table_entry *entries;
    size_t count, capacity;
} mj_table;

#define MJ_KEY(pointer) ((uintptr_t)(pointer))

/* NULL when the key is absent. */
void *mj_table_get(const mj_table *table, uintptr_t key);

/* Adds or replaces. */
void mj_table_put(mj_pool *pool, mj_table *table, uintptr_t key, void *value);

/* For a table that indexes a list of `count` items: where the item with this key is. A new key is given the
 * position `count`, and the caller then adds its item. */
size_t mj_table_position(mj_pool *pool, mj_table *table, uintptr_t key, size_t count);

/* Returns the value that was removed, or NULL. */
void *mj_table_remove(mj_table *table, uintptr_t key);

void mj_table_free(mj_pool *pool, mj_table *table);

/* The first entry in use from `index` on, or NULL. */
mj_table_entry *mj_table_next(const mj_table *table, size_t index);

/* The loop must not add or remove any. */
#define MJ_TABLE_EACH(entry, table)                              \
    for (mj_table_entry *entry = mj_table_next(table, 0); entry; \
         entry = mj_table_next(table, (size_t)(entry - (table)->entries) + 1))

#endif
