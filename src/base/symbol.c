#include "base/symbol.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Enough for the names that booting the class library brings. */
enum { FIRST_CAPACITY = 16384 };

static size_t symbol_size(size_t length)
{
    return offsetof(mj_symbol, text) + length + 1;
}

static mj_symbol **bucket(const mj_symbols *symbols, uint32_t hash)
{
    return &symbols->buckets[hash & (symbols->capacity - 1)];
}

static void insert(mj_symbols *symbols, mj_symbol *symbol)
{
    symbol->next = *bucket(symbols, symbol->hash);
    *bucket(symbols, symbol->hash) = symbol;
}

static void grow(mj_symbols *symbols)
{
    mj_symbols old = *symbols;
    symbols->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
    symbols->buckets = mj_pool_alloc(symbols->pool, symbols->capacity * sizeof(mj_symbol *));
    for (size_t i = 0; i < old.capacity; i++) {
        for (mj_symbol *symbol = old.buckets[i], *next; symbol; symbol = next) {
            next = symbol->next;
            insert(symbols, symbol);
        }
    }
    mj_pool_free(symbols->pool, old.buckets, old.capacity * sizeof(mj_symbol *));
}

static mj_symbol *find(const mj_symbols *symbols, const char *text, size_t length, uint32_t hash)
{
    if (!symbols->count) return NULL;
    for (mj_symbol *symbol = *bucket(symbols, hash); symbol; symbol = symbol->next)
        if (symbol->hash == hash && symbol->length == length && memcmp(symbol->text, text, length) == 0)
            return symbol;
    return NULL;
}

const mj_symbol *mj_symbol_find(const mj_symbols *symbols, const char *text, size_t length)
{
    return find(symbols, text, length, (uint32_t)XXH3_64bits(text, length));
}

const mj_symbol *mj_symbol_intern(mj_symbols *symbols, const char *text, size_t length)
{
    uint32_t hash = (uint32_t)XXH3_64bits(text, length);
    mj_symbol *symbol = find(symbols, text, length, hash);
    if (!symbol) {
        if (symbols->count == symbols->capacity) grow(symbols);
        symbol = mj_pool_alloc(symbols->pool, symbol_size(length));
        symbol->hash = hash;
        symbol->length = (uint32_t)length;
        memcpy(symbol->text, text, length);
        insert(symbols, symbol);
        symbols->count++;
    }
    return mj_symbol_hold(symbol);
}

const mj_symbol *mj_symbol_hold(const mj_symbol *symbol)
{
    ((mj_symbol *)symbol)->holders++;
    return symbol;
}

void mj_symbol_release(mj_symbols *symbols, const mj_symbol *symbol)
{
    if (!symbol || --((mj_symbol *)symbol)->holders > 0) return;
    mj_symbol **link = bucket(symbols, symbol->hash);
    while (*link != symbol) link = &(*link)->next;
    *link = symbol->next;
    symbols->count--;
    mj_pool_free(symbols->pool, symbol, symbol_size(symbol->length));
}
