#include "base/table.h"

/* Linear probing from a Fibonacci hash. Removal shifts entries back, so there are no tombstones. */
static size_t home(const mj_table *table, uintptr_t key)
{
    return (key * 0x9E3779B97F4A7C15U) >> (64 - __builtin_ctzll(table->capacity));
}

/* The entry that has `key`, or the empty one where it belongs. */
static mj_table_entry *probe(const mj_table *table, uintptr_t key)
{
    size_t index = home(table, key);
    while (table->entries[index].key && table->entries[index].key != key)
        index = (index + 1) & (table->capacity - 1);
    return &table->entries[index];
}

void *mj_table_get(const mj_table *table, uintptr_t key)
{
    return table->count ? probe(table, key)->value : NULL;
}

static void grow(mj_pool *pool, mj_table *table)
{
    mj_table old = *table;
    table->capacity = old.capacity ? old.capacity * 2 : 8;
    table->entries = mj_pool_alloc(pool, table->capacity * sizeof(mj_table_entry));
    MJ_TABLE_EACH (entry, &old) *probe(table, entry->key) = *entry;
    mj_table_free(pool, &old);
}

void mj_table_put(mj_pool *pool, mj_table *table, uintptr_t key, void *value)
{
    MJ_ASSERT(key);
    if (table->count * 3 >= table->capacity * 2) grow(pool, table);
    mj_table_entry *entry = probe(table, key);
    if (!entry->key) table->count++;
    *entry = (mj_table_entry){key, value};
}

size_t mj_table_position(mj_pool *pool, mj_table *table, uintptr_t key, size_t count)
{
    size_t known = (size_t)mj_table_get(table, key);
    if (!known) mj_table_put(pool, table, key, (void *)(count + 1));
    return known ? known - 1 : count;
}

void *mj_table_remove(mj_table *table, uintptr_t key)
{
    mj_table_entry *entry = table->count ? probe(table, key) : NULL;
    if (!entry || !entry->key) return NULL;
    void *value = entry->value;
    size_t mask = table->capacity - 1;
    size_t hole = (size_t)(entry - table->entries);
    for (size_t next = (hole + 1) & mask; table->entries[next].key; next = (next + 1) & mask) {
        size_t displacement = (next - home(table, table->entries[next].key)) & mask;
        if (displacement < ((next - hole) & mask)) continue;
        table->entries[hole] = table->entries[next];
        hole = next;
    }
    table->entries[hole] = (mj_table_entry){0};
    table->count--;
    return value;
}

void mj_table_free(mj_pool *pool, mj_table *table)
{
    mj_pool_free(pool, table->entries, table->capacity * sizeof(mj_table_entry));
    *table = (mj_table){0};
}

mj_table_entry *mj_table_next(const mj_table *table, size_t index)
{
    for (; index < table->capacity; index++)
        if (table->entries[index].key) return &table->entries[index];
    return NULL;
}
