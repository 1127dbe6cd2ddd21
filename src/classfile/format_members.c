/* Checks of a class's header, fields and methods (JVMS 4.1, 4.5, 4.6). */
#include <stdlib.h>

#include "base/text.h"
#include "classfile/format.h"

/* The class-file versions of the releases that changed the rules. */
enum { JAVA_5 = 49, JAVA_6 = 50, JAVA_7 = 51, JAVA_8 = 52, JAVA_9 = 53, JAVA_17 = 61 };

enum {
    VISIBILITY = MJ_ACC_PUBLIC | MJ_ACC_PRIVATE | MJ_ACC_PROTECTED,
    COMMON_FLAGS = MJ_ACC_PUBLIC | MJ_ACC_FINAL | MJ_ACC_SYNTHETIC,
    CLASS_FLAGS =
        COMMON_FLAGS | MJ_ACC_SUPER | MJ_ACC_INTERFACE | MJ_ACC_ABSTRACT | MJ_ACC_ANNOTATION | MJ_ACC_ENUM,
    FIELD_FLAGS =
        COMMON_FLAGS | VISIBILITY | MJ_ACC_STATIC | MJ_ACC_VOLATILE | MJ_ACC_TRANSIENT | MJ_ACC_ENUM,
    METHOD_FLAGS = COMMON_FLAGS | VISIBILITY | MJ_ACC_STATIC | MJ_ACC_SYNCHRONIZED | MJ_ACC_BRIDGE |
                   MJ_ACC_VARARGS | MJ_ACC_NATIVE | MJ_ACC_ABSTRACT | MJ_ACC_STRICT,
};

/* `flags` if the file is of `version` or later, else none. */
static unsigned since(const mj_format *format, int version, unsigned flags)
{
    return format->file->major >= version ? flags : 0;
}

static bool has_all(unsigned access, unsigned flags)
{
    return (access & flags) == flags;
}

static bool has_one_visibility(unsigned access)
{
    return __builtin_popcount(access & VISIBILITY) <= 1;
}

static bool in_interface(const mj_format *format)
{
    return format->file->access & MJ_ACC_INTERFACE;
}

bool mj_format_check_class_access(mj_format *format, uint16_t *access)
{
    if (*access & since(format, JAVA_9, MJ_ACC_MODULE))
        return mj_fail(format->error, "java/lang/NoClassDefFoundError",
                       "%s is not a class because access_flag ACC_MODULE is set", format->name);
    *access &= (uint16_t)~MJ_ACC_MODULE;
    bool is_interface = *access & MJ_ACC_INTERFACE;
    if (is_interface && format->file->major < JAVA_6) *access |= MJ_ACC_ABSTRACT;
    unsigned forbidden = since(format, JAVA_5, is_interface ? MJ_ACC_SUPER | MJ_ACC_ENUM : MJ_ACC_ANNOTATION);
    if (*access & forbidden || has_all(*access, MJ_ACC_ABSTRACT | MJ_ACC_FINAL) ||
        (is_interface && !(*access & MJ_ACC_ABSTRACT)))
        return MJ_FORMAT_FAIL(format, "Illegal class modifiers in class %s: 0x%X", format->name, *access);
    return true;
}

static bool check_superclass(mj_format *format)
{
    const mj_classfile *file = format->file;
    if (!file->super_index && mj_symbol_is(mj_constant_name(file, file->this_index), "java/lang/Object"))
        return true;
    if (!mj_format_has(format, file->super_index, MJ_CONSTANT_CLASS))
        return mj_format_fail_in(format, "Invalid superclass index %u", file->super_index);
    const mj_symbol *super = mj_constant_name(file, file->super_index);
    return super->text[0] != '[' || mj_format_fail_in(format, "Bad superclass name");
}

bool mj_format_check_kind(mj_format *format)
{
    const mj_classfile *file = format->file;
    if (mj_symbol_is(file->name, "java/lang/Object") && file->interface_count)
        return mj_format_fail_in(format, "java.lang.Object cannot implement an interface");
    return !in_interface(format) || !file->super_index ||
           mj_symbol_is(mj_constant_name(file, file->super_index), "java/lang/Object") ||
           mj_format_fail_in(format, "Interfaces must have java.lang.Object as superclass");
}

static int compare_members(const void *first, const void *second)
{
    const mj_member_info *a = first, *b = second;
    if (a->name != b->name) return (uintptr_t)a->name < (uintptr_t)b->name ? -1 : 1;
    if (a->descriptor != b->descriptor) return (uintptr_t)a->descriptor < (uintptr_t)b->descriptor ? -1 : 1;
    return a->attributes < b->attributes ? -1 : 1;
}

/* Sorts `members`, and returns the first in the file that repeats another. */
static const mj_member_info *find_duplicate(mj_member_info *members, size_t count)
{
    const mj_member_info *found = NULL;
    qsort(members, count, sizeof *members, compare_members);
    for (size_t i = 1; i < count; i++) {
        bool repeats =
            members[i].name == members[i - 1].name && members[i].descriptor == members[i - 1].descriptor;
        if (repeats && (!found || members[i].attributes < found->attributes)) found = &members[i];
    }
    return found;
}

bool mj_format_check_interfaces(mj_format *format, mj_reader in, unsigned count)
{
    mj_classfile *file = format->file;
    mj_member_info *named = MJ_ARENA_ARRAY(&format->scratch, mj_member_info, count);
    for (unsigned i = 0; i < count; i = ++file->interface_count) {
        const uint8_t *at = in.at;
        if (!mj_reader_skip(&in, 2)) return mj_format_truncated(format);
        if (!mj_format_has(format, mj_read_u16(at), MJ_CONSTANT_CLASS))
            return mj_format_fail_in(format, "Interface name has bad constant pool index %u",
                                     mj_read_u16(at));
        named[i] = (mj_member_info){.name = mj_constant_name(file, mj_read_u16(at)), .attributes = at};
        if (named[i].name->text[0] == '[') return mj_format_fail_in(format, "Bad interface name");
    }
    const mj_member_info *twice = find_duplicate(named, file->interface_count);
    return !twice || mj_format_fail_in(format, "Duplicate interface name \"%s\"", twice->name->text);
}

bool mj_format_check_header(mj_format *format)
{
    mj_classfile *file = format->file;
    file->access &= CLASS_FLAGS | MJ_ACC_MODULE;
    if (!mj_format_check_class_access(format, &file->access)) return false;
    if (!mj_format_has(format, file->this_index, MJ_CONSTANT_CLASS))
        return mj_format_fail_in(format, "Invalid this class index %u in constant pool", file->this_index);
    const mj_symbol *name = mj_constant_name(file, file->this_index);
    if (name->text[0] == '[') return mj_format_fail_in(format, "Bad class name");
    format->name = name->text;
    return check_superclass(format);
}

static bool check_field_access(mj_format *format, mj_member_info *field)
{
    unsigned access = field->access &= FIELD_FLAGS;
    bool legal = has_one_visibility(access) && !has_all(access, MJ_ACC_FINAL | MJ_ACC_VOLATILE);
    if (in_interface(format))
        legal = legal && has_all(access, MJ_ACC_PUBLIC | MJ_ACC_STATIC | MJ_ACC_FINAL) &&
                !(access & (MJ_ACC_TRANSIENT | since(format, JAVA_5, MJ_ACC_ENUM)));
    return legal || MJ_FORMAT_FAIL(format, "Illegal field modifiers in class %s: 0x%X", format->name, access);
}

static bool is_legal_method_access(const mj_format *format, unsigned access, bool is_constructor)
{
    enum { NEEDS_BODY = MJ_ACC_STATIC | MJ_ACC_FINAL | MJ_ACC_NATIVE };
    unsigned strict = format->file->major < JAVA_17 ? MJ_ACC_STRICT : 0;
    unsigned not_abstract = NEEDS_BODY | MJ_ACC_PRIVATE | since(format, JAVA_5, MJ_ACC_SYNCHRONIZED | strict);
    if (in_interface(format) && format->file->major < JAVA_8)
        return has_all(access, MJ_ACC_PUBLIC | MJ_ACC_ABSTRACT) &&
               !(access & (NEEDS_BODY | since(format, JAVA_5, not_abstract | MJ_ACC_PROTECTED)));
    if (!has_one_visibility(access) || (access & MJ_ACC_ABSTRACT && access & not_abstract)) return false;
    if (in_interface(format))
        return access & (MJ_ACC_PUBLIC | MJ_ACC_PRIVATE) &&
               !(access & (MJ_ACC_FINAL | MJ_ACC_NATIVE | MJ_ACC_SYNCHRONIZED));
    return !is_constructor || !(access & (NEEDS_BODY | MJ_ACC_SYNCHRONIZED | MJ_ACC_ABSTRACT |
                                          since(format, JAVA_5, MJ_ACC_BRIDGE)));
}

static bool check_method_access(mj_format *format, mj_member_info *method)
{
    if (mj_symbol_is(method->name, "<clinit>")) {
        if (format->file->major >= JAVA_7 && !(method->access & MJ_ACC_STATIC))
            return mj_format_fail_in(format, "Method <clinit> is not static");
        method->access = MJ_ACC_STATIC;
        return true;
    }
    bool is_constructor = mj_symbol_is(method->name, "<init>");
    if (!is_legal_method_access(format, method->access, is_constructor))
        return MJ_FORMAT_FAIL(format, "Method %s in class %s has illegal modifiers: 0x%X", method->name->text,
                              format->name, method->access);
    method->access &= METHOD_FLAGS;
    return !is_constructor || !in_interface(format) ||
           mj_format_fail_in(format, "Interface cannot have a method named <init>");
}

bool mj_format_check_member(mj_format *format, bool is_method, mj_member_info *member, uint16_t name,
                            uint16_t descriptor)
{
    if (!is_method && !check_field_access(format, member)) return false;
    bool has_name = mj_format_has(format, name, MJ_CONSTANT_UTF8);
    if (!has_name || !mj_format_has(format, descriptor, MJ_CONSTANT_UTF8))
        return mj_format_fail_in(format, "%s constant pool index %u for %s %s",
                                 is_method ? "Illegal" : "Invalid", has_name ? descriptor : name,
                                 is_method ? "method" : "field", has_name ? "signature" : "name");
    member->name = mj_constant_utf8(format->file, name);
    member->descriptor = mj_constant_utf8(format->file, descriptor);
    return mj_format_check_name(format, is_method, name) &&
           (!is_method || check_method_access(format, member)) &&
           mj_format_check_descriptor(format, is_method, name, descriptor);
}

bool mj_format_check_distinct(mj_format *format, bool are_methods, const mj_member_info *members,
                              size_t count)
{
    const mj_member_info *twice =
        find_duplicate(mj_arena_copy(&format->scratch, members, count * sizeof *members), count);
    if (!twice) return true;
    mj_text dotted = {.pool = format->scratch.pool};
    mj_text_add_dotted(&dotted, twice->descriptor->text, twice->descriptor->length);
    mj_format_fail_in(format, "Duplicate %s name \"%s\" with signature \"%s\"",
                      are_methods ? "method" : "field", twice->name->text, dotted.data);
    mj_text_free(&dotted);
    return false;
}
