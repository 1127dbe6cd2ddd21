#include "base/text.h"

#include <stdio.h>
#include <unistr.h>

#include "base/vec.h"

enum { REPLACEMENT = 0xFFFD };

/* Makes room for `length` more bytes and the final zero, and returns where they go. */
static char *extend(mj_text *text, size_t length)
{
    text->data = mj_vec_grow(text->pool, text->data, &text->capacity, text->length + length + 1, 1);
    text->length += length;
    text->data[text->length] = '\0';
    return text->data + text->length - length;
}

void mj_text_add_bytes(mj_text *text, const char *bytes, size_t length)
{
    char *added = extend(text, length);
    if (length) memcpy(added, bytes, length);
}

void mj_text_add(mj_text *text, const char *string)
{
    mj_text_add_bytes(text, string, strlen(string));
}

void mj_text_vformat(mj_text *text, const char *format, va_list arguments)
{
    va_list measured;
    va_copy(measured, arguments);
    int length = vsnprintf(NULL, 0, format, measured);
    va_end(measured);
    if (length >= 0) vsnprintf(extend(text, (size_t)length), (size_t)length + 1, format, arguments);
}

void mj_text_format(mj_text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    mj_text_vformat(text, format, arguments);
    va_end(arguments);
}

void mj_text_add_dotted(mj_text *text, const char *name, size_t length)
{
    char *added = extend(text, length);
    for (size_t i = 0; i < length; i++) added[i] = (char)(name[i] == '/' ? '.' : name[i]);
}

const char *mj_text_undot(mj_text *text)
{
    for (size_t i = 0; i < text->length; i++)
        if (text->data[i] == '.') text->data[i] = '/';
    return mj_text_string(text);
}

void mj_text_add_unit(mj_text *text, uint16_t unit)
{
    if (unit > 0 && unit < 0x80) {
        *extend(text, 1) = (char)unit;
        return;
    }
    if (unit < 0x800) {
        *extend(text, 1) = (char)(0xC0 | unit >> 6);
    } else {
        *extend(text, 1) = (char)(0xE0 | unit >> 12);
        *extend(text, 1) = (char)(0x80 | (unit >> 6 & 0x3F));
    }
    *extend(text, 1) = (char)(0x80 | (unit & 0x3F));
}

void mj_text_add_standard(mj_text *text, const char *modified, size_t length)
{
    uint16_t *units = mj_pool_alloc(text->pool, length * sizeof *units);
    size_t count = mj_utf8_decode(modified, length, units);
    extend(text, 0);
    for (size_t i = 0; i < count;) {
        ucs4_t point;
        uint8_t bytes[4];
        i += (size_t)u16_mbtouc(&point, units + i, count - i);
        mj_text_add_bytes(text, (const char *)bytes, (size_t)u8_uctomb(bytes, point, sizeof bytes));
    }
    mj_pool_free(text->pool, units, length * sizeof *units);
}

void mj_text_add_modified(mj_text *text, const char *standard, size_t length)
{
    uint16_t *units = mj_pool_alloc(text->pool, length * sizeof *units);
    size_t count = mj_utf8_decode(standard, length, units);
    extend(text, 0);
    for (size_t i = 0; i < count; i++) mj_text_add_unit(text, units[i]);
    mj_pool_free(text->pool, units, length * sizeof *units);
}

const char *mj_text_string(const mj_text *text)
{
    return text->data ? text->data : "";
}

void mj_text_free(mj_text *text)
{
    mj_pool_free(text->pool, text->data, text->capacity);
    *text = (mj_text){.pool = text->pool};
}

/* Unlike a standard decoder, this one lets through the two-byte zero and encoded surrogates. */
static uint32_t decode_sequence(const uint8_t **cursor, const uint8_t *end)
{
    uint32_t point = *(*cursor)++;
    if (point < 0x80) return point;
    int following = point >= 0xF0 ? 3 : point >= 0xE0 ? 2 : 1;
    if (point < 0xC0 || point > 0xF4 || end - *cursor < following) return REPLACEMENT;
    point &= 0x3FU >> following;
    for (int i = 0; i < following; i++) {
        if (((*cursor)[i] & 0xC0) != 0x80) return REPLACEMENT;
        point = point << 6 | ((*cursor)[i] & 0x3F);
    }
    *cursor += following;
    return point <= 0x10FFFF ? point : REPLACEMENT;
}

size_t mj_utf8_decode(const char *bytes, size_t length, uint16_t *units)
{
    const uint8_t *cursor = (const uint8_t *)bytes;
    size_t count = 0;
    for (const uint8_t *end = cursor + length; cursor < end;) {
        uint32_t point = decode_sequence(&cursor, end);
        if (units && point > 0xFFFF) u16_uctomb(units + count, point, 2);
        if (units && point <= 0xFFFF) units[count] = (uint16_t)point;
        count += point > 0xFFFF ? 2 : 1;
    }
    return count;
}
