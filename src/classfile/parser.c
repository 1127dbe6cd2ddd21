/* Finds the parts of a class file. What is in them is checked by the format_*.c files. */
#include <stdarg.h>
#include <stdio.h>

#include "classfile/format.h"

#define CLASS_MAGIC 0xCAFEBABE
#define COMPRESSED_MAGIC 0xFAFAFECA /* what jlink --compress puts in its place */

typedef struct {
    mj_format format;
    mj_classfile *file;
    mj_reader in;
    bool trusted;
} parser;

bool mj_format_fail_in(mj_format *format, const char *message, ...)
{
    char text[sizeof format->error->message];
    va_list arguments;
    va_start(arguments, message);
    vsnprintf(text, sizeof text, message, arguments);
    va_end(arguments);
    return MJ_FORMAT_FAIL(format, "%s in class file %s", text, format->name);
}

static bool is_whole(parser *p)
{
    return !p->in.overran || mj_format_truncated(&p->format);
}

static bool parse_version(parser *p)
{
    uint32_t magic = mj_reader_u32(&p->in);
    p->file->minor = mj_reader_u16(&p->in);
    p->file->major = mj_reader_u16(&p->in);
    if (!is_whole(p)) return false;
    if (p->trusted && magic == COMPRESSED_MAGIC)
        return MJ_FORMAT_FAIL(&p->format, "%s is compressed in the JDK's image, which is not supported",
                              p->format.name);
    if (magic != CLASS_MAGIC) return mj_format_fail_in(&p->format, "Incompatible magic value %u", magic);
    return p->trusted || mj_format_check_version(&p->format);
}

/* This loop is most of a trusted parse, so it keeps its own cursor. */
static bool parse_constants(parser *p)
{
    static const uint8_t sizes[256] = {
        [MJ_CONSTANT_UTF8] = 3,           [MJ_CONSTANT_INTEGER] = 5,
        [MJ_CONSTANT_FLOAT] = 5,          [MJ_CONSTANT_LONG] = 9,
        [MJ_CONSTANT_DOUBLE] = 9,         [MJ_CONSTANT_CLASS] = 3,
        [MJ_CONSTANT_STRING] = 3,         [MJ_CONSTANT_FIELDREF] = 5,
        [MJ_CONSTANT_METHODREF] = 5,      [MJ_CONSTANT_INTERFACE_METHODREF] = 5,
        [MJ_CONSTANT_NAME_AND_TYPE] = 5,  [MJ_CONSTANT_METHOD_HANDLE] = 4,
        [MJ_CONSTANT_METHOD_TYPE] = 3,    [MJ_CONSTANT_DYNAMIC] = 5,
        [MJ_CONSTANT_INVOKE_DYNAMIC] = 5, [MJ_CONSTANT_MODULE] = 3,
        [MJ_CONSTANT_PACKAGE] = 3,
    };
    mj_classfile *file = p->file;
    unsigned count = mj_reader_u16(&p->in);
    if (!is_whole(p)) return false;
    if (!count) return mj_format_fail_in(&p->format, "Illegal constant pool size 0");
    uint32_t *offsets = file->constant_offsets = MJ_ARENA_ARRAY(file->arena, uint32_t, count);
    file->resolved = MJ_ARENA_ARRAY(file->arena, void *, count);
    file->constant_count = (uint16_t)count;

    const uint8_t *data = file->bytes.data;
    bool trusted = p->trusted;
    size_t start = (size_t)(p->in.at - data), at = start, size = file->bytes.size;
    for (unsigned i = 1; i < count; i++) {
        if (at + 3 > size) return mj_format_truncated(&p->format);
        uint8_t tag = data[at];
        offsets[i] = (uint32_t)at;
        at += tag == MJ_CONSTANT_UTF8 ? 3 + (size_t)mj_read_u16(data + at + 1) : sizes[tag];
        if (at >= size) return mj_format_truncated(&p->format);
        if (!sizes[tag]) return mj_format_fail_in(&p->format, "Unknown constant tag %u", tag);
        if (!trusted && !mj_format_check_entry(&p->format, (uint16_t)i)) return false;
        if (sizes[tag] == 9 && ++i == count)
            return mj_format_fail_in(&p->format, "Invalid constant pool entry %u", i - 1);
    }
    mj_reader_skip(&p->in, at - start);
    return is_whole(p);
}

static bool parse_header(parser *p)
{
    mj_classfile *file = p->file;
    file->access = mj_reader_u16(&p->in);
    file->this_index = mj_reader_u16(&p->in);
    file->super_index = mj_reader_u16(&p->in);
    uint16_t count = mj_reader_u16(&p->in);
    file->interfaces = p->in.at;
    mj_format *format = &p->format;
    if (!p->trusted && !(mj_format_check_constants(format) && is_whole(p) && mj_format_check_header(format)))
        return false;
    file->name = mj_constant_name(file, file->this_index);
    if (!p->trusted && !mj_format_check_interfaces(format, p->in, count)) return format->mode & MJ_PARSE_HEAD;
    file->interface_count = count;
    mj_reader_skip(&p->in, 2 * (size_t)count);
    return is_whole(p);
}

static bool skip_attributes(parser *p)
{
    for (unsigned left = mj_reader_u16(&p->in); left && mj_reader_skip(&p->in, 2); left--)
        mj_reader_skip(&p->in, mj_reader_u32(&p->in));
    return is_whole(p);
}

static bool check_member(parser *p, bool is_method, mj_member_info *member, uint16_t name,
                         uint16_t descriptor)
{
    mj_format *format = &p->format;
    if (!is_whole(p) || !mj_format_check_member(format, is_method, member, name, descriptor)) return false;
    if (!is_method) return mj_format_check_field_attributes(format, p->in, member);
    unsigned slots = format->parameter_slots[descriptor] + !(member->access & MJ_ACC_STATIC);
    return mj_format_check_method_attributes(format, p->in, member, slots);
}

static bool parse_members(parser *p, bool are_methods, uint16_t *count, mj_member_info **members)
{
    *count = mj_reader_u16(&p->in);
    *members = MJ_ARENA_ARRAY(p->file->arena, mj_member_info, *count);
    for (mj_member_info *member = *members; member < *members + *count; member++) {
        member->access = mj_reader_u16(&p->in);
        uint16_t name = mj_reader_u16(&p->in), descriptor = mj_reader_u16(&p->in);
        member->attributes = p->in.at;
        if (!(p->trusted || check_member(p, are_methods, member, name, descriptor)) || !skip_attributes(p))
            return false;
        member->name = mj_constant_utf8(p->file, name);
        member->descriptor = mj_constant_utf8(p->file, descriptor);
    }
    return is_whole(p) && (p->trusted || mj_format_check_distinct(&p->format, are_methods, *members, *count));
}

static void index_bootstrap_methods(mj_classfile *file)
{
    const uint8_t *at = mj_attribute_find(file, file->attributes, "BootstrapMethods").data;
    if (!at) return;
    file->bootstrap_count = mj_read_u16(at);
    file->bootstrap_methods = MJ_ARENA_ARRAY(file->arena, const uint8_t *, file->bootstrap_count);
    at += 2;
    for (unsigned i = 0; i < file->bootstrap_count; i++, at += 4 + 2 * mj_read_u16(at + 2))
        file->bootstrap_methods[i] = at;
}

static bool parse_class_attributes(parser *p)
{
    p->file->attributes = p->in.at;
    if (!p->trusted && !mj_format_check_class_attributes(&p->format, p->in)) return false;
    if (!skip_attributes(p)) return false;
    if (p->in.at != p->in.end)
        return MJ_FORMAT_FAIL(&p->format, "Extra bytes at the end of class file %s", p->format.name);
    index_bootstrap_methods(p->file);
    return p->trusted || mj_format_check_kind(&p->format);
}

static bool parse_body(parser *p)
{
    mj_classfile *file = p->file;
    return parse_members(p, false, &file->field_count, &file->fields) &&
           parse_members(p, true, &file->method_count, &file->methods) && parse_class_attributes(p);
}

mj_classfile *mj_classfile_parse(mj_arena *arena, mj_symbols *symbols, mj_bytes bytes,
                                 const char *expected_name, unsigned mode, mj_error *error)
{
    mj_classfile *file = MJ_ARENA_NEW(arena, mj_classfile);
    *file = (mj_classfile){.bytes = bytes, .symbols = symbols, .arena = arena};
    parser p = {
        .format = {.file = file,
                   .name = expected_name ? expected_name : "<Unknown>",
                   .mode = mode,
                   .error = error,
                   .scratch = {.pool = arena->pool}},
        .file = file,
        .in = mj_reader_over(bytes),
        .trusted = mode & MJ_PARSE_TRUSTED,
    };
    bool parsed = parse_version(&p) && parse_constants(&p) && parse_header(&p) &&
                  (mode & MJ_PARSE_HEAD || parse_body(&p));
    mj_arena_free(&p.format.scratch);
    if (parsed) return file;
    mj_classfile_release(file);
    return NULL;
}

void mj_classfile_release(mj_classfile *file)
{
    for (unsigned i = 0; i < file->constant_count; i++) {
        if (!file->resolved[i] || mj_constant_tag_at(file, i) != MJ_CONSTANT_UTF8) continue;
        mj_symbol_release(file->symbols, file->resolved[i]);
        file->resolved[i] = NULL;
    }
}
