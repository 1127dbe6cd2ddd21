/* Checks of names and descriptors (JVMS 4.2, 4.3). */
#include <unictype.h>

#include "classfile/descriptor.h"
#include "classfile/format.h"

/* The versions in which rules begin. */
enum { FREE_NAMES_SINCE = 49, PLAIN_CLINIT_SINCE = 51 };

typedef enum { CLASS_NAME, FIELD_NAME, METHOD_NAME, FIELD_DESCRIPTOR, METHOD_DESCRIPTOR } syntax;

typedef struct {
    bool only_identifiers; /* the rule of old class files */
    const char *fault;     /* if HotSpot has special words for it */
} reading;

static bool is_name(const uint8_t *start, const uint8_t *end, syntax kind)
{
    for (const uint8_t *at = start; at < end; at++) {
        if (*at == '.' || *at == ';' || *at == '[') return false;
        if (*at == '/' && (kind != CLASS_NAME || at == start || at + 1 == end || at[1] == '/')) return false;
        if ((*at == '<' || *at == '>') && kind == METHOD_NAME) return false;
    }
    return start < end;
}

/* An identifier of the Java language or, for a class, several with slashes between them. */
static bool is_identifier(const uint8_t *start, const uint8_t *end, syntax kind)
{
    for (const uint8_t *at = start; at < end;) {
        if (*at == '/' && kind == CLASS_NAME && (at == start || at[-1] != '/')) {
            at++;
            continue;
        }
        uint16_t units[3];
        size_t size = *at < 0x80 ? 1 : *at < 0xE0 ? 2 : 3;
        mj_utf8_decode((const char *)at, size, units);
        int category = uc_java_ident_category(units[0]);
        bool continues = category == UC_IDENTIFIER_VALID || (category == UC_IDENTIFIER_IGNORABLE && size > 1);
        if (category != UC_IDENTIFIER_START && (at == start || !continues)) return false;
        at += size;
    }
    return start < end;
}

/* The end of the field type at `start`, or NULL if there is none. */
static const uint8_t *skip_type(reading *r, const uint8_t *start, const uint8_t *end)
{
    const uint8_t *at = start;
    while (at < end && *at == '[') at++;
    if (at - start > MJ_MOST_DIMENSIONS) r->fault = "Array type descriptor has more than 255 dimensions";
    if (at == end || r->fault) return NULL;
    if (*at != 'L') return strchr("ZBCSIJFD", *at) ? at + 1 : NULL;
    const uint8_t *semicolon = memchr(at, ';', (size_t)(end - at));
    if (!semicolon) return NULL;
    if ((r->only_identifiers ? is_identifier : is_name)(at + 1, semicolon, CLASS_NAME)) return semicolon + 1;
    if (!r->only_identifiers) r->fault = "Class name is empty or contains illegal character in descriptor";
    return NULL;
}

static bool is_method_descriptor(reading *r, const uint8_t *at, const uint8_t *end, uint16_t *slots)
{
    if (at == end || *at++ != '(') return false;
    unsigned count = 0;
    for (; at && at < end && *at != ')'; at = skip_type(r, at, end))
        count += (unsigned)mj_type_slots((char)*at);
    if (!at || end - at < 2) return false;
    *slots = (uint16_t)MJ_MIN(count, UINT16_MAX);
    return (at[1] == 'V' ? at + 2 : skip_type(r, at + 1, end)) == end;
}

/* Sets `fault` if there are special words for what is wrong. */
static bool has_syntax(mj_format *format, uint16_t index, syntax kind, const char **fault)
{
    if (format->passed[index] >> kind & 1) return true;
    mj_bytes text = mj_constant_text(format->file, index);
    const uint8_t *start = text.data, *end = start + text.size;
    reading r = {.only_identifiers = format->file->major < FREE_NAMES_SINCE};
    bool passed;
    if (kind == METHOD_DESCRIPTOR)
        passed = is_method_descriptor(&r, start, end, &format->parameter_slots[index]);
    else if (kind == FIELD_DESCRIPTOR || (kind == CLASS_NAME && text.size && *start == '['))
        passed = skip_type(&r, start, end) == end;
    else if (format->mode & MJ_PARSE_ANY_NAMES) /* but a class's must be one that a descriptor can hold */
        passed = kind != CLASS_NAME || is_name(start, end, kind);
    else
        passed = (r.only_identifiers ? is_identifier : is_name)(start, end, kind);
    format->passed[index] |= (uint8_t)(passed << kind);
    *fault = r.fault;
    return passed;
}

/* For messages. What has no name is a method type. */
static const char *text_of(const mj_format *format, uint16_t index)
{
    return index ? mj_constant_utf8(format->file, index)->text : "type";
}

static bool is_initialiser(const mj_format *format, uint16_t name)
{
    return name &&
           (mj_constant_is(format->file, name, "<init>") || mj_constant_is(format->file, name, "<clinit>"));
}

bool mj_format_check_class_name(mj_format *format, uint16_t name)
{
    const char *fault;
    if (has_syntax(format, name, CLASS_NAME, &fault)) return true;
    if (fault) return mj_format_fail_in(format, "%s", fault);
    return mj_format_fail_in(format, "Illegal class name \"%s\"", text_of(format, name));
}

bool mj_format_check_name(mj_format *format, bool of_method, uint16_t name)
{
    const char *fault;
    if (has_syntax(format, name, of_method ? METHOD_NAME : FIELD_NAME, &fault) ||
        (of_method && is_initialiser(format, name)))
        return true;
    return MJ_FORMAT_FAIL(format, "Illegal %s name \"%s\" in class %s", of_method ? "method" : "field",
                          text_of(format, name), format->name);
}

static bool suits_initialiser(const mj_format *format, uint16_t name, uint16_t descriptor)
{
    mj_bytes text = mj_constant_text(format->file, descriptor);
    if (format->file->major >= PLAIN_CLINIT_SINCE && mj_constant_is(format->file, name, "<clinit>") &&
        text.size != strlen("()V"))
        return false;
    return text.data[text.size - 1] == 'V';
}

bool mj_format_check_descriptor(mj_format *format, bool of_method, uint16_t name, uint16_t descriptor)
{
    const char *fault = NULL;
    if (has_syntax(format, descriptor, of_method ? METHOD_DESCRIPTOR : FIELD_DESCRIPTOR, &fault) &&
        (!of_method || !is_initialiser(format, name) || suits_initialiser(format, name, descriptor)))
        return true;
    if (fault) return mj_format_fail_in(format, "%s", fault);
    return MJ_FORMAT_FAIL(format, "%s \"%s\" in class %s has illegal signature \"%s\"",
                          of_method ? "Method" : "Field", text_of(format, name), format->name,
                          text_of(format, descriptor));
}
