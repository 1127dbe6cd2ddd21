/* Intrinsics for strings. A string's `value` is a byte[] of Latin-1 or, if its `coder` is 1, of UTF-16. */
#include "jdk/intrinsics/intrinsics.h"

#define BYTES(array) MJ_ELEMENTS(uint8_t, array)
#define UNITS(array) MJ_ELEMENTS(uint16_t, array)

typedef struct text {
    mj_object *value;
    int coder;
} text;

MJ_INLINE text text_of(const mj_thread *t, mj_ref ref)
{
    const uint32_t *offsets = t->vm->known.offsets;
    const mj_object *string = mj_object_at(t->vm, ref);
    return (text){mj_decode(t->vm, MJ_AT(mj_ref, string, offsets[MJ_FIELD_String_value])),
                  MJ_AT(uint8_t, string, offsets[MJ_FIELD_String_coder])};
}

/* Declares `name` as a String argument's text. It has none if Unsafe made it without a constructor. */
#define TEXT(name, index)                    \
    if (!args[index].ref) return false;      \
    text name = text_of(t, args[index].ref); \
    if (!(name).value) return false

MJ_INTRINSIC(length)
{
    TEXT(string, 0);
    MJ_GIVE(string.value->length >> string.coder);
}

MJ_INTRINSIC(is_latin1)
{
    MJ_GIVE(!text_of(t, args[0].ref).coder);
}

MJ_INTRINSIC(char_at)
{
    TEXT(string, 0);
    int32_t index = args[1].i;
    if ((uint32_t)index >= (uint32_t)string.value->length >> string.coder) return false;
    MJ_GIVE(string.coder ? UNITS(string.value)[index] : BYTES(string.value)[index]);
}

MJ_INTRINSIC(hash_code)
{
    mj_object *object = MJ_ARGUMENT(0);
    int32_t hash = MJ_VALUE(int32_t, object, String_hash);
    if (hash || MJ_VALUE(bool, object, String_hashIsZero)) MJ_GIVE(hash);
    TEXT(string, 0);
    for (int32_t i = 0; i < string.value->length >> string.coder; i++)
        hash = 31 * hash + (string.coder ? UNITS(string.value)[i] : BYTES(string.value)[i]);
    MJ_VALUE(int32_t, object, String_hash) = hash;
    MJ_VALUE(bool, object, String_hashIsZero) = hash == 0;
    MJ_GIVE(hash);
}

MJ_INTRINSIC(equals)
{
    if (args[0].ref == args[1].ref) MJ_GIVE(true);
    if (!args[1].ref || MJ_ARGUMENT(1)->class_id != MJ_ARGUMENT(0)->class_id) MJ_GIVE(false);
    TEXT(string, 0);
    TEXT(other, 1);
    MJ_GIVE(string.coder == other.coder && string.value->length == other.value->length &&
            memcmp(BYTES(string.value), BYTES(other.value), (size_t)other.value->length) == 0);
}

MJ_INTRINSIC(starts_with)
{
    TEXT(string, 0);
    TEXT(prefix, 1);
    if (string.coder != prefix.coder) return false;
    int64_t from = (int64_t)args[2].i * (1 << string.coder);
    MJ_GIVE(mj_in_bounds(from, prefix.value->length, string.value->length) &&
            memcmp(BYTES(string.value) + from, BYTES(prefix.value), (size_t)prefix.value->length) == 0);
}

/* ---- StringLatin1, StringUTF16 and StringCoding, which work on arrays ---- */

/* Whether the array in args[index] has `count` elements from `from`, where an element is 1 << `shift` of its
 * own. */
#define HAS(index, from, count, shift) \
    (args[index].ref && mj_in_bounds(from, count, MJ_ARGUMENT(index)->length >> (shift)))

static int32_t index_in(const mj_object *array, const void *found)
{
    return found ? (int32_t)((const uint8_t *)found - BYTES(array)) : -1;
}

MJ_INTRINSIC(latin1_compare)
{
    if (!HAS(0, 0, args[2].i, 0) || !HAS(1, 0, args[3].i, 0)) return false;
    const uint8_t *first = BYTES(MJ_ARGUMENT(0)), *second = BYTES(MJ_ARGUMENT(1));
    size_t shorter = (size_t)MJ_MIN(args[2].i, args[3].i);
    size_t same = mj_common_prefix(first, second, shorter);
    MJ_GIVE(same < shorter ? first[same] - second[same] : args[2].i - args[3].i);
}

MJ_INTRINSIC(latin1_index_of)
{
    int32_t from = args[2].i;
    if (!HAS(0, from, 0, 0) || args[1].ref > UINT8_MAX) return false;
    const mj_object *value = MJ_ARGUMENT(0);
    MJ_GIVE(index_in(value, memchr(BYTES(value) + from, args[1].i, (size_t)(value->length - from))));
}

MJ_INTRINSIC(latin1_last_index_of)
{
    if (!args[0].ref || args[1].ref > UINT8_MAX || args[2].i < 0) return false;
    const mj_object *value = MJ_ARGUMENT(0);
    MJ_GIVE(index_in(value,
                     memrchr(BYTES(value), args[1].i, MJ_MIN((size_t)args[2].i + 1, (size_t)value->length))));
}

MJ_INTRINSIC(latin1_search)
{
    int32_t from = args[4].i;
    if (!HAS(0, from, (int64_t)args[1].i - from, 0) || !HAS(2, 0, args[3].i, 0) || args[3].i == 0)
        return false;
    const mj_object *value = MJ_ARGUMENT(0);
    MJ_GIVE(index_in(value, memmem(BYTES(value) + from, (size_t)(args[1].i - from), BYTES(MJ_ARGUMENT(2)),
                                   (size_t)args[3].i)));
}

/* In these two, UTF-16 is in a char[] (shift 0) or a byte[] (shift 1). */

MJ_INLINE bool inflate(mj_thread *t, const mj_slot *args, int shift)
{
    int32_t count = args[4].i;
    if (!HAS(0, args[1].i, count, 0) || !HAS(2, args[3].i, count, shift)) return false;
    const uint8_t *from = BYTES(MJ_ARGUMENT(0)) + args[1].i;
    uint16_t *to = UNITS(MJ_ARGUMENT(2)) + args[3].i;
    for (int32_t i = 0; i < count; i++) to[i] = from[i];
    return true;
}

MJ_INLINE bool compress(mj_thread *t, const mj_slot *args, mj_slot *result, int shift)
{
    int32_t count = args[4].i;
    if (!HAS(0, args[1].i, count, shift) || !HAS(2, args[3].i, count, 0)) return false;
    const uint16_t *from = UNITS(MJ_ARGUMENT(0)) + args[1].i;
    uint8_t *to = BYTES(MJ_ARGUMENT(2)) + args[3].i;
    for (int32_t i = 0; i < count; i++) {
        if (from[i] > UINT8_MAX) MJ_GIVE(0);
        to[i] = (uint8_t)from[i];
    }
    MJ_GIVE(count);
}

MJ_INTRINSIC(inflate_to_chars)
{
    return inflate(t, args, 0);
}

MJ_INTRINSIC(inflate_to_bytes)
{
    return inflate(t, args, 1);
}

MJ_INTRINSIC(compress_chars)
{
    return compress(t, args, result, 0);
}

MJ_INTRINSIC(compress_bytes)
{
    return compress(t, args, result, 1);
}

MJ_INTRINSIC(utf16_get)
{
    if (!HAS(0, args[1].i, 1, 1)) return false;
    MJ_GIVE(UNITS(MJ_ARGUMENT(0))[args[1].i]);
}

MJ_INTRINSIC(utf16_put)
{
    if (!HAS(0, args[1].i, 1, 1)) return false;
    UNITS(MJ_ARGUMENT(0))[args[1].i] = (uint16_t)args[2].i;
    return true;
}

MJ_INTRINSIC(has_negatives)
{
    if (!HAS(0, args[1].i, args[2].i, 0)) return false;
    const uint8_t *bytes = BYTES(MJ_ARGUMENT(0)) + args[1].i;
    int32_t ascii = 0;
    while (ascii < args[2].i && bytes[ascii] <= INT8_MAX) ascii++;
    MJ_GIVE(ascii < args[2].i);
}

MJ_INTRINSIC(encode_ascii)
{
    int32_t count = args[4].i, done = 0;
    if (!HAS(0, args[1].i, count, 0) || !HAS(2, args[3].i, count, 0)) return false;
    const uint16_t *from = UNITS(MJ_ARGUMENT(0)) + args[1].i;
    for (uint8_t *to = BYTES(MJ_ARGUMENT(2)) + args[3].i; done < count && from[done] <= INT8_MAX; done++)
        to[done] = (uint8_t)from[done];
    MJ_GIVE(done);
}

/* ---- Builders ---- */

/* Appends Latin-1 to a Latin-1 builder that has room. A seed looks for races, which this would hide. */
MJ_INLINE bool append(mj_thread *t, const mj_slot *args, mj_slot *result, const uint8_t *bytes, int32_t size)
{
    mj_object *builder = MJ_ARGUMENT(0);
    mj_object *value = MJ_GET(builder, AbstractStringBuilder_value);
    int32_t *count = &MJ_VALUE(int32_t, builder, AbstractStringBuilder_count);
    if (t->vm->config.seed || !value || MJ_VALUE(uint8_t, builder, AbstractStringBuilder_coder) ||
        !mj_in_bounds(*count, size, value->length))
        return false;
    memcpy(BYTES(value) + *count, bytes, (size_t)size);
    *count += size;
    MJ_GIVE(args[0].ref);
}

MJ_INTRINSIC(append_char)
{
    uint8_t byte = (uint8_t)args[1].i;
    return byte == args[1].i && append(t, args, result, &byte, 1);
}

MJ_INTRINSIC(append_string)
{
    TEXT(string, 1);
    return !string.coder && append(t, args, result, BYTES(string.value), string.value->length);
}

/* Writes an ASCII constant of a class file. Every lambda, concatenation and proxy makes a class this way. */
MJ_INTRINSIC(put_constant_text)
{
    TEXT(string, 1);
    mj_object *vector = MJ_ARGUMENT(0), *data = MJ_GET(vector, ByteVector_data);
    int32_t *used = &MJ_VALUE(int32_t, vector, ByteVector_length), size = string.value->length;
    if (string.coder || size > UINT16_MAX || !data || !mj_in_bounds(*used, 2 + size, data->length))
        return false;
    for (int32_t i = 0; i < size; i++)
        if (MJ_ELEMENTS(int8_t, string.value)[i] <= 0) return false;
    uint8_t *to = BYTES(data) + *used;
    to[0] = (uint8_t)(size >> 8);
    to[1] = (uint8_t)size;
    memcpy(to + 2, BYTES(string.value), (size_t)size);
    *used += 2 + size;
    MJ_GIVE(args[0].ref);
}

/* clang-format off */
const mj_builtin_class mj_string_intrinsics[] = {
    MJ_ROWS("java/lang/String",
        {"length", NULL, length}, {"charAt", NULL, char_at}, {"hashCode", NULL, hash_code}, {"equals", NULL, equals},
        {"isLatin1", NULL, is_latin1}, {"startsWith", "(Ljava/lang/String;I)Z", starts_with}),
    MJ_ROWS("java/lang/StringLatin1",
        {"compareTo", "([B[BII)I", latin1_compare}, {"indexOf", "([BII)I", latin1_index_of},
        {"lastIndexOf", "([BII)I", latin1_last_index_of}, {"indexOf", "([BI[BII)I", latin1_search},
        {"inflate", "([BI[CII)V", inflate_to_chars}, {"inflate", "([BI[BII)V", inflate_to_bytes}),
    MJ_ROWS("java/lang/StringUTF16",
        {"compress", "([CI[BII)I", compress_chars}, {"compress", "([BI[BII)I", compress_bytes},
        {"getChar", NULL, utf16_get}, {"putChar", NULL, utf16_put}),
    MJ_ROWS("java/lang/StringCoding", {"hasNegatives", NULL, has_negatives}, {"implEncodeAsciiArray", NULL, encode_ascii}),
    MJ_ROWS("jdk/internal/org/objectweb/asm/ByteVector", {"putUTF8", NULL, put_constant_text}),
    MJ_ROWS("java/lang/StringBuilder",
        {"append", "(C)Ljava/lang/StringBuilder;", append_char},
        {"append", "(Ljava/lang/String;)Ljava/lang/StringBuilder;", append_string}),
    {0},
};
