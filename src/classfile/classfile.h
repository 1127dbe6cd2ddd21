/* A class file, parsed in place (JVMS 4).
 *
 * 1. The file's bytes outlive the parse; nothing is copied from them.
 * 2. Parsing is a skim. Constant-pool text is interned on first use, and an attribute is found when
 *    someone asks for it.
 * 3. Once a file that is not trusted has been accepted, every index and length in the structures and
 *    attributes that the VM reads is valid, so readers do not check again. Bytecode is the verifier's.
 *    The exceptions are HotSpot's: annotations, the names in MethodParameters, and the ConstantValue of
 *    a field that is not static. */
#ifndef MJ_CLASSFILE_CLASSFILE_H
#define MJ_CLASSFILE_CLASSFILE_H

#include "base/arena.h"
#include "base/error.h"
#include "base/symbol.h"

enum {
    MJ_ACC_PUBLIC = 0x0001,
    MJ_ACC_PRIVATE = 0x0002,
    MJ_ACC_PROTECTED = 0x0004,
    MJ_ACC_STATIC = 0x0008,
    MJ_ACC_FINAL = 0x0010,
    MJ_ACC_SYNCHRONIZED = 0x0020,
    MJ_ACC_SUPER = 0x0020,
    MJ_ACC_VOLATILE = 0x0040,
    MJ_ACC_BRIDGE = 0x0040,
    MJ_ACC_TRANSIENT = 0x0080,
    MJ_ACC_VARARGS = 0x0080,
    MJ_ACC_NATIVE = 0x0100,
    MJ_ACC_INTERFACE = 0x0200,
    MJ_ACC_ABSTRACT = 0x0400,
    MJ_ACC_STRICT = 0x0800,
    MJ_ACC_SYNTHETIC = 0x1000,
    MJ_ACC_ANNOTATION = 0x2000,
    MJ_ACC_ENUM = 0x4000,
    MJ_ACC_MODULE = 0x8000,
};

typedef enum {
    MJ_CONSTANT_UNUSABLE = 0,
    MJ_CONSTANT_UTF8 = 1,
    MJ_CONSTANT_INTEGER = 3,
    MJ_CONSTANT_FLOAT = 4,
    MJ_CONSTANT_LONG = 5,
    MJ_CONSTANT_DOUBLE = 6,
    MJ_CONSTANT_CLASS = 7,
    MJ_CONSTANT_STRING = 8,
    MJ_CONSTANT_FIELDREF = 9,
    MJ_CONSTANT_METHODREF = 10,
    MJ_CONSTANT_INTERFACE_METHODREF = 11,
    MJ_CONSTANT_NAME_AND_TYPE = 12,
    MJ_CONSTANT_METHOD_HANDLE = 15,
    MJ_CONSTANT_METHOD_TYPE = 16,
    MJ_CONSTANT_DYNAMIC = 17,
    MJ_CONSTANT_INVOKE_DYNAMIC = 18,
} mj_constant_tag;

/* The kinds of method handle (JVMS 5.4.3.5). */
typedef enum {
    MJ_REF_GET_FIELD = 1,
    MJ_REF_GET_STATIC,
    MJ_REF_PUT_FIELD,
    MJ_REF_PUT_STATIC,
    MJ_REF_INVOKE_VIRTUAL,
    MJ_REF_INVOKE_STATIC,
    MJ_REF_INVOKE_SPECIAL,
    MJ_REF_NEW_INVOKE_SPECIAL,
    MJ_REF_INVOKE_INTERFACE,
} mj_reference_kind;

static inline uint16_t mj_read_u16(const uint8_t *at)
{
    return (uint16_t)(at[0] << 8 | at[1]);
}

static inline uint32_t mj_read_u32(const uint8_t *at)
{
    return (uint32_t)mj_read_u16(at) << 16 | mj_read_u16(at + 2);
}

/* A field or method. */
typedef struct mj_member_info {
    const mj_symbol *name, *descriptor;
    const uint8_t *attributes; /* at their count */
    uint16_t access;
} mj_member_info;

typedef struct mj_classfile {
    mj_bytes bytes;
    mj_symbols *symbols;
    mj_arena *arena; /* holds this structure and all that it points to, but for the bytes and symbols */
    uint16_t major, minor, access;
    uint16_t constant_count, interface_count, field_count, method_count;
    uint16_t this_index, super_index; /* super_index is 0 in Object */
    const mj_symbol *name;
    uint32_t *constant_offsets; /* of each entry's tag in `bytes`; 0 for an unusable entry */
    /* A word for each entry. A Utf8 entry's is its symbol, once asked for, which the file holds. The others
     * are for whoever resolves them. */
    void **resolved;
    const uint8_t *interfaces; /* a u2 index for each */
    mj_member_info *fields, *methods;
    const uint8_t *attributes; /* at their count */
    const uint8_t **bootstrap_methods;
    uint16_t bootstrap_count;
} mj_classfile;

/* The bits of a `mode`. */
enum {
    MJ_PARSE_TRUSTED = 1,   /* the JDK's own, which skips the format checks */
    MJ_PARSE_PREVIEW = 2,   /* it may use preview features */
    MJ_PARSE_ANY_NAMES = 4, /* for fields and methods, as HotSpot allows where it does not verify */
    MJ_PARSE_HEAD = 8,      /* stop at the fields, or before the first interface that is malformed */
};

/* Returns NULL and fills `error` as HotSpot would, having released its symbols. `expected_name` is only
 * for messages and may be NULL. */
mj_classfile *mj_classfile_parse(mj_arena *arena, mj_symbols *symbols, mj_bytes bytes,
                                 const char *expected_name, unsigned mode, mj_error *error);

/* Releases the file's symbols. Its memory goes with the arena. */
void mj_classfile_release(mj_classfile *file);

/* MJ_CONSTANT_UNUSABLE for any index that is out of range. The accessors below want the right tag. */
mj_constant_tag mj_constant_tag_at(const mj_classfile *file, uint32_t index);

/* An entry's bytes, after its tag. */
static inline const uint8_t *mj_constant_data(const mj_classfile *file, uint16_t index)
{
    return file->bytes.data + file->constant_offsets[index] + 1;
}

const mj_symbol *mj_constant_utf8(const mj_classfile *file, uint16_t index);

/* A Utf8 entry's text without interning it. */
mj_bytes mj_constant_text(const mj_classfile *file, uint16_t index);

/* Whether a Utf8 entry is `text`. */
bool mj_constant_is(const mj_classfile *file, uint16_t index, const char *text);

/* The Utf8 entry that a Class or MethodType entry names. */
const mj_symbol *mj_constant_name(const mj_classfile *file, uint16_t index);

/* The bits of an Integer, Float, Long or Double entry. */
uint64_t mj_constant_bits(const mj_classfile *file, uint16_t index);

typedef struct mj_member_ref {
    uint16_t owner_index; /* the Class entry; in a dynamic entry, the bootstrap method */
    const mj_symbol *name, *descriptor;
} mj_member_ref;

/* A Fieldref, Methodref, InterfaceMethodref, Dynamic or InvokeDynamic entry. */
mj_member_ref mj_constant_member(const mj_classfile *file, uint16_t index);

/* A bootstrap method's row: u2 method handle, u2 count, and a u2 for each argument. Constant time. */
const uint8_t *mj_bootstrap_method(const mj_classfile *file, uint16_t index);

/* The body of the first attribute called `name`; its `data` is NULL if there is none. An attribute that
 * is newer than the file's version means nothing there, and is never found. */
mj_bytes mj_attribute_find(const mj_classfile *file, const uint8_t *attributes, const char *name);

/* The bytes in a row of a Code attribute's tables. */
enum { MJ_HANDLER_ROW = 8, MJ_LINE_ROW = 4, MJ_VARIABLE_ROW = 10 };

/* Walks the rows of a table that may be split over several attributes of one name. */
typedef struct mj_rows {
    const mj_classfile *file;
    const uint8_t *next_attribute;
    uint16_t attributes_left;
    const uint8_t *next, *end;
} mj_rows;

static inline mj_rows mj_rows_begin(const mj_classfile *file, const uint8_t *attributes)
{
    return (mj_rows){
        .file = file, .next_attribute = attributes + 2, .attributes_left = mj_read_u16(attributes)};
}

/* NULL after the last. */
const uint8_t *mj_rows_next(mj_rows *rows, const char *name, size_t row_size);

/* Where the list of attributes ends. */
const uint8_t *mj_attributes_end(const uint8_t *attributes);

/* The text of an attribute that is one Utf8 index (SourceFile, Signature), or NULL. */
const mj_symbol *mj_attribute_symbol(const mj_classfile *file, const uint8_t *attributes, const char *name);

/* Whether RuntimeVisibleAnnotations has one of `type`, given as a descriptor. */
bool mj_has_annotation(const mj_classfile *file, const uint8_t *attributes, const char *type);

#endif
