/* Text built piece by piece, and the JVM's modified UTF-8 (JVMS 4.4.7). */
#ifndef MJ_BASE_TEXT_H
#define MJ_BASE_TEXT_H

#include <stdarg.h>

#include "base/pool.h"

/* Start one as `{.pool = pool}`. Once anything is added, `data` ends with a zero byte. */
typedef struct mj_text {
    mj_pool *pool;
    char *data;
    size_t length, capacity;
} mj_text;

void mj_text_add_bytes(mj_text *text, const char *bytes, size_t length);
void mj_text_add(mj_text *text, const char *string);
MJ_PRINTF(2, 3) void mj_text_format(mj_text *text, const char *format, ...);
MJ_PRINTF(2, 0) void mj_text_vformat(mj_text *text, const char *format, va_list arguments);

/* Adds an internal class name with dots for its slashes. */
void mj_text_add_dotted(mj_text *text, const char *name, size_t length);

/* The reverse, on the whole text: turns its dots into slashes. Returns it. */
const char *mj_text_undot(mj_text *text);

/* Adds one UTF-16 unit in modified UTF-8. */
void mj_text_add_unit(mj_text *text, uint16_t unit);

/* Adds modified UTF-8 as standard UTF-8, for the host. A lone surrogate becomes U+FFFD. */
void mj_text_add_standard(mj_text *text, const char *modified, size_t length);

/* Adds standard UTF-8 from the host as modified UTF-8. */
void mj_text_add_modified(mj_text *text, const char *standard, size_t length);

/* The text so far; never NULL. */
const char *mj_text_string(const mj_text *text);

void mj_text_free(mj_text *text);

static inline bool mj_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* Decodes UTF-8, modified or standard, and returns the number of UTF-16 units, which is at most
 * `length`. `units` may be NULL to count them. A malformed byte becomes U+FFFD. */
size_t mj_utf8_decode(const char *bytes, size_t length, uint16_t *units);

#endif
