/* Format checking (JVMS 4.8), which the parser asks for part by part, in the order of the file.
 *
 * Each check may rely on those before it. It returns false with HotSpot's message in the error. */
#ifndef MJ_CLASSFILE_FORMAT_H
#define MJ_CLASSFILE_FORMAT_H

#include "classfile/reader.h"

enum { MJ_OLDEST_VERSION = 45, MJ_NEWEST_VERSION = 61 };

typedef struct mj_format {
    mj_classfile *file;
    const char *name; /* of the class, for messages */
    mj_error *error;
    mj_arena scratch;
    uint8_t *passed; /* for each Utf8 entry, a bit for each syntax that it is known to have */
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

#endif
