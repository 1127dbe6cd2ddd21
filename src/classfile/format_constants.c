/* Checks of the version and the constant pool (JVMS 4.1, 4.4). */
#include "classfile/format.h"

enum { PREVIEW_MINOR = 65535 };

/* The versions in which rules begin. */
enum {
    SHORTEST_UTF8_SINCE = 48,
    HANDLES_SINCE = 51,
    INTERFACE_CALLS_SINCE = 52,
    MODULES_SINCE = 53,
    DYNAMIC_SINCE = 55,
    PREVIEW_SINCE = 56
};

#define UNSUPPORTED(format, ...) \
    mj_fail((format)->error, "java/lang/UnsupportedClassVersionError", __VA_ARGS__)

bool mj_format_check_version(mj_format *format)
{
    unsigned major = format->file->major, minor = format->file->minor;
    const char *name = format->name;
    if (major < MJ_OLDEST_VERSION)
        return UNSUPPORTED(format, "%s (class file version %u.%u) was compiled with an invalid major version",
                           name, major, minor);
    if (major > MJ_NEWEST_VERSION)
        return UNSUPPORTED(
            format,
            "%s has been compiled by a more recent version of the Java Runtime (class file version %u.%u), "
            "this version of the Java Runtime only recognizes class file versions up to %u.0",
            name, major, minor, MJ_NEWEST_VERSION);
    if (major < PREVIEW_SINCE || minor == 0) return true;
    if (minor != PREVIEW_MINOR)
        return UNSUPPORTED(
            format, "%s (class file version %u.%u) was compiled with an invalid non-zero minor version", name,
            major, minor);
    if (major != MJ_NEWEST_VERSION)
        return UNSUPPORTED(
            format,
            "%s (class file version %u.%u) was compiled with preview features that are unsupported. "
            "This version of the Java Runtime only recognizes preview features for class file version %u.%u",
            name, major, minor, MJ_NEWEST_VERSION, minor);
    if (format->mode & MJ_PARSE_PREVIEW) return true;
    return UNSUPPORTED(format,
                       "Preview features are not enabled for %s (class file version %u.%u). Try running with "
                       "'--enable-preview'",
                       name, major, minor);
}

/* Modified UTF-8 (JVMS 4.4.7), which a standard validator would refuse. */
static bool is_modified_utf8(mj_bytes text, bool shortest_only)
{
    for (const uint8_t *at = text.data, *end = at + text.size; at < end;) {
        uint32_t unit = *at++;
        if (unit && unit < 0x80) continue;
        int following = unit >= 0xE0 ? 2 : 1;
        if (unit < 0xC0 || unit >= 0xF0 || end - at < following) return false;
        unit &= 0x3FU >> following;
        for (int i = 0; i < following; i++, at++) {
            if ((*at & 0xC0) != 0x80) return false;
            unit = unit << 6 | (*at & 0x3F);
        }
        if (shortest_only && (following == 2 ? unit < 0x800 : unit && unit < 0x80)) return false;
    }
    return true;
}

/* The `n`th u2 of an entry. */
static uint16_t operand(const mj_format *format, uint16_t index, int n)
{
    return mj_read_u16(mj_constant_data(format->file, index) + 2 * n);
}

bool mj_format_check_entry(mj_format *format, uint16_t index)
{
    const mj_classfile *file = format->file;
    unsigned tag = mj_constant_tag_at(file, index);
    if (tag == MJ_CONSTANT_UTF8 &&
        !is_modified_utf8(mj_constant_text(file, index), file->major >= SHORTEST_UTF8_SINCE))
        return mj_format_fail_in(format, "Illegal UTF8 string in constant pool");
    if (tag >= MJ_CONSTANT_MODULE)
        return file->major >= MODULES_SINCE || mj_format_fail_in(format, "Unknown constant tag %u", tag);
    if (tag >= MJ_CONSTANT_METHOD_HANDLE &&
        file->major < (tag == MJ_CONSTANT_DYNAMIC ? DYNAMIC_SINCE : HANDLES_SINCE))
        return mj_format_fail_in(format, "Class file version does not support constant tag %u", tag);
    return true;
}

/* The access flags, which follow the pool, tell whether the file is a module's descriptor or is damaged. */
static bool check_not_of_module(mj_format *format, uint16_t index)
{
    unsigned tag = mj_constant_tag_at(format->file, index);
    return tag < MJ_CONSTANT_MODULE || (mj_format_check_class_access(format, &format->file->access) &&
                                        mj_format_fail_in(format, "Unknown constant tag %u", tag));
}

static bool check_link(mj_format *format, uint16_t index, int n, mj_constant_tag tag)
{
    uint16_t linked = operand(format, index, n);
    return mj_format_has(format, linked, tag) ||
           mj_format_fail_in(format, "Invalid constant pool index %u", linked);
}

static bool check_handle_link(mj_format *format, uint16_t index)
{
    const uint8_t *data = mj_constant_data(format->file, index);
    uint16_t member = mj_read_u16(data + 1);
    mj_constant_tag tag = mj_constant_tag_at(format->file, member);
    bool either = format->file->major >= INTERFACE_CALLS_SINCE &&
                  (*data == MJ_REF_INVOKE_STATIC || *data == MJ_REF_INVOKE_SPECIAL);
    const char *wanted;
    if (!member || member >= format->file->constant_count)
        return mj_format_fail_in(format, "Invalid constant pool index %u", member);
    if (*data < MJ_REF_GET_FIELD || *data > MJ_REF_INVOKE_INTERFACE)
        return mj_format_fail_in(format, "Bad method handle kind at constant pool index %u", index);
    if (*data <= MJ_REF_PUT_STATIC)
        wanted = tag == MJ_CONSTANT_FIELDREF ? NULL : "a field";
    else if (*data == MJ_REF_INVOKE_INTERFACE)
        wanted = tag == MJ_CONSTANT_INTERFACE_METHODREF ? NULL : "an interface method";
    else
        wanted = tag == MJ_CONSTANT_METHODREF || (either && tag == MJ_CONSTANT_INTERFACE_METHODREF)
                     ? NULL
                     : "a method";
    return !wanted || MJ_FORMAT_FAIL(format, "Invalid constant pool index %u in class file %s (not %s)",
                                     member, format->name, wanted);
}

static bool check_links(mj_format *format, uint16_t index)
{
    switch (mj_constant_tag_at(format->file, index)) {
    case MJ_CONSTANT_CLASS:
    case MJ_CONSTANT_STRING:
    case MJ_CONSTANT_METHOD_TYPE: return check_link(format, index, 0, MJ_CONSTANT_UTF8);
    case MJ_CONSTANT_FIELDREF:
    case MJ_CONSTANT_METHODREF:
    case MJ_CONSTANT_INTERFACE_METHODREF:
        return check_link(format, index, 0, MJ_CONSTANT_CLASS) &&
               check_link(format, index, 1, MJ_CONSTANT_NAME_AND_TYPE);
    case MJ_CONSTANT_NAME_AND_TYPE:
        return check_link(format, index, 0, MJ_CONSTANT_UTF8) &&
               check_link(format, index, 1, MJ_CONSTANT_UTF8);
    case MJ_CONSTANT_METHOD_HANDLE: return check_handle_link(format, index);
    case MJ_CONSTANT_DYNAMIC:
    case MJ_CONSTANT_INVOKE_DYNAMIC:
        format->bootstraps_used = MJ_MAX(format->bootstraps_used, operand(format, index, 0) + 1U);
        return check_link(format, index, 1, MJ_CONSTANT_NAME_AND_TYPE);
    default: return true;
    }
}

static bool starts_with(const mj_format *format, uint16_t index, char first)
{
    mj_bytes text = mj_constant_text(format->file, index);
    return text.size && *text.data == first;
}

static bool check_not_empty(mj_format *format, uint16_t index)
{
    return mj_constant_text(format->file, index).size ||
           MJ_FORMAT_FAIL(format, "Illegal zero length constant pool entry at %u in class %s", index,
                          format->name);
}

static bool check_name_and_type(mj_format *format, uint16_t index)
{
    uint16_t name = operand(format, index, 0), descriptor = operand(format, index, 1);
    bool of_method = starts_with(format, descriptor, '(');
    return check_not_empty(format, descriptor) && check_not_empty(format, name) &&
           mj_format_check_name(format, of_method, name) &&
           mj_format_check_descriptor(format, of_method, name, descriptor);
}

/* The NameAndType entry has its own turn, so only a descriptor of the other kind is checked, and fails. */
static bool check_member_kind(mj_format *format, uint16_t index, bool of_method)
{
    uint16_t pair = operand(format, index, 1), descriptor = operand(format, pair, 1);
    return starts_with(format, descriptor, '(') == of_method ||
           mj_format_check_descriptor(format, of_method, operand(format, pair, 0), descriptor);
}

static bool check_callable(mj_format *format, uint16_t index)
{
    uint16_t name = operand(format, operand(format, index, 1), 0);
    return !starts_with(format, name, '<') || mj_constant_is(format->file, name, "<init>") ||
           mj_format_fail_in(format, "Bad method name at constant pool index %u", name);
}

static bool member_is_named(const mj_format *format, uint16_t index, const char *name)
{
    return mj_constant_is(format->file, operand(format, operand(format, index, 1), 0), name);
}

static bool check_handle_name(mj_format *format, uint16_t index)
{
    const uint8_t *data = mj_constant_data(format->file, index);
    bool constructs = *data == MJ_REF_NEW_INVOKE_SPECIAL;
    uint16_t member = mj_read_u16(data + 1);
    if (*data <= MJ_REF_PUT_STATIC || constructs == member_is_named(format, member, "<init>")) return true;
    return mj_format_fail_in(format, "Bad %s name at constant pool index %u",
                             constructs ? "constructor" : "method",
                             operand(format, operand(format, member, 1), 0));
}

static bool check_texts(mj_format *format, uint16_t index)
{
    switch (mj_constant_tag_at(format->file, index)) {
    case MJ_CONSTANT_CLASS: return mj_format_check_class_name(format, operand(format, index, 0));
    case MJ_CONSTANT_NAME_AND_TYPE: return check_name_and_type(format, index);
    case MJ_CONSTANT_FIELDREF:
    case MJ_CONSTANT_DYNAMIC: return check_member_kind(format, index, false);
    case MJ_CONSTANT_METHODREF:
        return check_member_kind(format, index, true) && check_callable(format, index);
    case MJ_CONSTANT_INTERFACE_METHODREF:
    case MJ_CONSTANT_INVOKE_DYNAMIC: return check_member_kind(format, index, true);
    case MJ_CONSTANT_METHOD_HANDLE: return check_handle_name(format, index);
    case MJ_CONSTANT_METHOD_TYPE:
        return mj_format_check_descriptor(format, true, 0, operand(format, index, 0));
    default: return true;
    }
}

bool mj_format_check_constants(mj_format *format)
{
    static bool (*const passes[])(mj_format *, uint16_t) = {check_not_of_module, check_links, check_texts};
    uint16_t count = format->file->constant_count;
    format->passed = MJ_ARENA_ARRAY(&format->scratch, uint8_t, count);
    format->parameter_slots = MJ_ARENA_ARRAY(&format->scratch, uint16_t, count);
    for (size_t pass = 0; pass < MJ_COUNT(passes); pass++)
        for (uint16_t index = 1; index < count; index++)
            if (!passes[pass](format, index)) return false;
    return true;
}
