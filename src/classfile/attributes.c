/* Finding attributes and annotations. */
#include "classfile/format.h"

bool mj_attribute_applies(const mj_classfile *file, const char *name)
{
    static const struct {
        const char *prefix;
        uint16_t since;
    } versions[] = {
        {"Signature", 49},
        {"EnclosingMethod", 49},
        {"Runtime", 49},
        {"LocalVariableTypeTable", 49},
        {"StackMapTable", 50},
        {"BootstrapMethods", 51},
        {"Nest", 55},
        {"Record", 60},
        {"PermittedSubclasses", 61},
        {"AnnotationDefault", 49},
    };
    if (file->major >= MJ_NEWEST_VERSION) return true;
    for (size_t i = 0; i < MJ_COUNT(versions); i++)
        if (file->major < versions[i].since && !strncmp(name, versions[i].prefix, strlen(versions[i].prefix)))
            return false;
    return true;
}

static mj_bytes next_attribute(mj_rows *rows, const char *name)
{
    const mj_classfile *file = rows->file;
    while (rows->attributes_left) {
        const uint8_t *header = rows->next_attribute;
        mj_bytes body = {header + 6, mj_read_u32(header + 2)};
        rows->next_attribute = body.data + body.size;
        rows->attributes_left--;
        if (mj_constant_is(file, mj_read_u16(header), name) && mj_attribute_applies(file, name)) return body;
    }
    return (mj_bytes){0};
}

mj_bytes mj_attribute_find(const mj_classfile *file, const uint8_t *attributes, const char *name)
{
    mj_rows rows = mj_rows_begin(file, attributes);
    return next_attribute(&rows, name);
}

const uint8_t *mj_rows_next(mj_rows *rows, const char *name, size_t row_size)
{
    while (rows->next == rows->end) {
        mj_bytes table = next_attribute(rows, name);
        if (!table.data) return NULL;
        rows->next = table.data + 2;
        rows->end = table.data + table.size;
    }
    rows->next += row_size;
    return rows->next - row_size;
}

const uint8_t *mj_attributes_end(const uint8_t *attributes)
{
    const uint8_t *at = attributes + 2;
    for (unsigned left = mj_read_u16(attributes); left; left--) at += 6 + (size_t)mj_read_u32(at + 2);
    return at;
}

const mj_symbol *mj_attribute_symbol(const mj_classfile *file, const uint8_t *attributes, const char *name)
{
    mj_bytes body = mj_attribute_find(file, attributes, name);
    return body.data ? mj_constant_utf8(file, mj_read_u16(body.data)) : NULL;
}

/* Annotations are never checked (JVMS 4.8), so these stop at the first thing that is wrong. */

enum { DEEPEST_ANNOTATION = 64 };

static void skip_elements(mj_reader *in, bool named, int depth)
{
    if (depth > DEEPEST_ANNOTATION) in->overran = true;
    for (unsigned left = mj_reader_u16(in); left && !in->overran; left--) {
        if (named) mj_reader_skip(in, 2);
        uint8_t tag = mj_reader_u8(in);
        if (tag != '[') mj_reader_skip(in, tag == 'e' ? 4 : 2);
        if (tag == '[' || tag == '@') skip_elements(in, tag == '@', depth + 1);
    }
}

bool mj_has_annotation(const mj_classfile *file, const uint8_t *attributes, const char *type)
{
    mj_bytes body = mj_attribute_find(file, attributes, "RuntimeVisibleAnnotations");
    if (!body.data) return false;
    mj_reader in = mj_reader_over(body);
    for (unsigned left = mj_reader_u16(&in); left; left--) {
        uint16_t index = mj_reader_u16(&in);
        if (in.overran || mj_constant_tag_at(file, index) != MJ_CONSTANT_UTF8) return false;
        if (mj_constant_is(file, index, type)) return true;
        skip_elements(&in, true, 0);
    }
    return false;
}
