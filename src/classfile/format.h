/* Format checking (JVMS 4.8), which the parser asks for part by part, in the order of the file.
 *
 * Each check may rely on those before it. It returns false with HotSpot's message in the error. */
#ifndef MJ_CLASSFILE_FORMAT_H
#define MJ_CLASSFILE_FORMAT_H

#include "classfile/reader.h"

enum { MJ_OLDEST_VERSION = 45, MJ_NEWEST_VERSION = 61 };

/* Only a module's descriptor has these, and it is never accepted as a class. */
enum { MJ_CONSTANT_MODULE = 19, MJ_CONSTANT_PACKAGE = 20 };

typedef struct mj_format {
    mj_classfile *file;
    const char *name; /* of the class, for messages */
    unsigned mode;
    mj_error *error;
    mj_arena scratch;
    /* For each Utf8 entry, so that none is read twice however often it is used: */
    uint8_t *passed;           /* a bit for each syntax that it is known to have */
    uint16_t *parameter_slots; /* if it is a method descriptor */
    uint32_t bootstraps_used;  /* one more than the highest that a constant names */
} mj_format;

/* Fails with a ClassFormatError. The second adds " in class file <name>". */
#define MJ_FORMAT_FAIL(format, ...) mj_fail((format)->error, "java/lang/ClassFormatError", __VA_ARGS__)
MJ_PRINTF(2, 3) bool mj_format_fail_in(mj_format *format, const char *message, ...);

static inline bool mj_format_truncated(mj_format *format)
{
    return MJ_FORMAT_FAIL(format, "Truncated class file");
}

static inline bool mj_format_has(const mj_format *format, uint32_t index, mj_constant_tag tag)
{
    return mj_constant_tag_at(format->file, index) == tag;
}

/* Whether an attribute of this name has a meaning in the file's version. */
bool mj_attribute_applies(const mj_classfile *file, const char *name);

/* format_constants.c */

bool mj_format_check_version(mj_format *format);
bool mj_format_check_entry(mj_format *format, uint16_t index); /* by itself, as it is read */
bool mj_format_check_constants(mj_format *format);

/* format_names.c. Each takes Utf8 entries. A descriptor's `name` may be 0. */

bool mj_format_check_class_name(mj_format *format, uint16_t name);
bool mj_format_check_name(mj_format *format, bool of_method, uint16_t name);
bool mj_format_check_descriptor(mj_format *format, bool of_method, uint16_t name, uint16_t descriptor);

/* format_members.c. These also put access flags in the form that the VM expects. */

bool mj_format_check_class_access(mj_format *format, uint16_t *access);
bool mj_format_check_header(mj_format *format);
bool mj_format_check_interfaces(mj_format *format, mj_reader in, unsigned count); /* counts the sound ones */
bool mj_format_check_kind(mj_format *format);                                     /* against its supertypes */
bool mj_format_check_member(mj_format *format, bool is_method, mj_member_info *member, uint16_t name,
                            uint16_t descriptor);
bool mj_format_check_distinct(mj_format *format, bool are_methods, const mj_member_info *members,
                              size_t count);

/* format_attributes.c. Each reads the list of attributes at `in`, and leaves it alone. */

bool mj_format_check_field_attributes(mj_format *format, mj_reader in, const mj_member_info *field);
bool mj_format_check_method_attributes(mj_format *format, mj_reader in, const mj_member_info *method,
                                       unsigned argument_slots);
bool mj_format_check_class_attributes(mj_format *format, mj_reader in);

#endif
