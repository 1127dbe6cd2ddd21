/* Interned names and descriptors, in the class file's modified UTF-8. Equal text is the same pointer.
 *
 * Symbols are counted, so that a program that defines and drops uniquely named classes runs for ever. */
#ifndef MJ_BASE_SYMBOL_H
#define MJ_BASE_SYMBOL_H

#include "base/pool.h"

typedef struct mj_symbol {
    struct mj_symbol *next; /* in its bucket */
    uint32_t hash;          /* of the text alone */
    uint32_t holders;
    uint32_t length;
    uint16_t tag; /* for the table's user: the VM marks the names of the classes that it knows */
    char text[];  /* ends with a zero byte */
} mj_symbol;

/* Start one as `{.pool = pool}`. */
typedef struct mj_symbols {
    mj_pool *pool;
    mj_symbol **buckets;
    size_t count, capacity;
} mj_symbols;

/* The caller becomes a holder. */
const mj_symbol *mj_symbol_intern(mj_symbols *symbols, const char *text, size_t length);

/* The symbol if anyone holds it, else NULL: then no class or member has that name. */
const mj_symbol *mj_symbol_find(const mj_symbols *symbols, const char *text, size_t length);

const mj_symbol *mj_symbol_hold(const mj_symbol *symbol);

/* `symbol` may be NULL. */
void mj_symbol_release(mj_symbols *symbols, const mj_symbol *symbol);

static inline bool mj_symbol_is(const mj_symbol *symbol, const char *text)
{
    return symbol->length == strlen(text) && memcmp(symbol->text, text, strlen(text)) == 0;
}

#endif
