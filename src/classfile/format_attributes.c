/* Checks of the attributes that the VM and reflection read (JVMS 4.7).
 *
 * As in HotSpot, a check reads on through the file, and compares what it has read with the length that the
 * attribute claims. That decides which fault is reported when the length is wrong. */
#include "base/table.h"
#include "classfile/format.h"

enum { MOST_ARGUMENT_SLOTS = 255, LONGEST_CODE = 65535, STRICT_TABLES_SINCE = 49, INNER_CLASS_ROW = 8 };

/* Where an attribute may be. */
enum {
    CLASS = 1,
    FIELD = 2,
    STATIC_FIELD = 4,
    METHOD = 8,
    CODE = 16,
    COMPONENT = 32,
    DECLARATION = CLASS | FIELD | METHOD | COMPONENT
};

/* What a list of attributes belongs to. */
typedef struct {
    mj_format *format;
    unsigned place;
    const mj_member_info *member;
    unsigned argument_slots, max_locals;
    uint32_t code_length;
    mj_table variables;  /* the rows of a Code's LocalVariableTables */
    uint32_t seen;       /* a bit for each of `rules` */
    const uint8_t *body; /* of the attribute in hand */
    uint32_t size;       /* that it claims */
} owner;

static bool check_list(owner *o, mj_reader *in);
static bool match_variable_types(owner *code, const uint8_t *attributes);

/* Of the claimed size. It is negative once that is passed. */
static int64_t left_in(const owner *o, const mj_reader *in)
{
    return o->size - (in->at - o->body);
}

static bool has_bytes(owner *o, mj_reader in, size_t size)
{
    return (mj_reader_skip(&in, size) && !in.overran) || mj_format_truncated(o->format);
}

/* Checks that the body has been read to its end, and no further. */
static bool has_size(owner *o, mj_reader in, const char *message)
{
    int64_t left = left_in(o, &in);
    return has_bytes(o, in, (size_t)MJ_MAX(left, 0)) &&
           (!left || mj_format_fail_in(o->format, "%s", message));
}

/* Checks that the body is a u2 count and that many rows. The count is read. */
static bool read_count(owner *o, mj_reader *in, size_t row_size, const char *name)
{
    size_t size = mj_reader_u16(in) * row_size;
    if (!in->overran && o->size != 2 + size) return mj_format_fail_in(o->format, "%s has wrong length", name);
    return has_bytes(o, *in, size);
}

/* Reads the index of an entry with `tag`. `what` names it in the message. */
static bool read_index(owner *o, mj_reader *in, const char *what, mj_constant_tag tag, bool optional,
                       uint16_t *index)
{
    *index = mj_reader_u16(in);
    if (in->overran) return mj_format_truncated(o->format);
    return (optional && !*index) || mj_format_has(o->format, *index, tag) ||
           mj_format_fail_in(o->format, "%s %u has bad constant type", what, *index);
}

static bool check_constant_value(owner *o, mj_reader *in)
{
    mj_format *format = o->format;
    if (o->size != 2)
        return mj_format_fail_in(format, "Invalid ConstantValue field attribute length %u", o->size);
    uint16_t index = mj_reader_u16(in);
    if (!index || index >= format->file->constant_count)
        return mj_format_fail_in(format, "Bad initial value index %u in ConstantValue attribute", index);
    mj_constant_tag tag = MJ_CONSTANT_INTEGER;
    switch (o->member->descriptor->text[0]) {
    case '[': return mj_format_fail_in(format, "Unable to set initial value %u", index);
    case 'L':
        return (mj_format_has(format, index, MJ_CONSTANT_STRING) &&
                mj_symbol_is(o->member->descriptor, "Ljava/lang/String;")) ||
               mj_format_fail_in(format, "Bad string initial value");
    case 'J': tag = MJ_CONSTANT_LONG; break;
    case 'F': tag = MJ_CONSTANT_FLOAT; break;
    case 'D': tag = MJ_CONSTANT_DOUBLE; break;
    default: break;
    }
    return mj_format_has(format, index, tag) || mj_format_fail_in(format, "Inconsistent constant value type");
}

static bool check_handlers(owner *code, mj_reader *in)
{
    unsigned count = mj_reader_u16(in);
    if (!has_bytes(code, *in, count * MJ_HANDLER_ROW)) return false;
    for (; count; count--) {
        uint16_t start = mj_reader_u16(in), end = mj_reader_u16(in), target = mj_reader_u16(in),
                 type = mj_reader_u16(in);
        if (start >= end || end > code->code_length)
            return mj_format_fail_in(code->format, "Illegal exception table range");
        if (target >= code->code_length)
            return mj_format_fail_in(code->format, "Illegal exception table handler");
        if (type && !mj_format_has(code->format, type, MJ_CONSTANT_CLASS))
            return mj_format_fail_in(code->format, "Catch type in exception table has bad constant type");
    }
    return true;
}

static bool lacks_body(const mj_member_info *method)
{
    return method->access & (MJ_ACC_NATIVE | MJ_ACC_ABSTRACT);
}

static bool check_code(owner *o, mj_reader *in)
{
    mj_format *format = o->format;
    if (lacks_body(o->member))
        return mj_format_fail_in(format, "Code attribute in native or abstract methods");
    owner code = {.format = format, .place = CODE};
    mj_reader_skip(in, 2);
    code.max_locals = mj_reader_u16(in);
    code.code_length = mj_reader_u32(in);
    if (in->overran) return mj_format_truncated(format);
    if (o->argument_slots > code.max_locals)
        return mj_format_fail_in(format, "Arguments can't fit into locals");
    if (!code.code_length || code.code_length > LONGEST_CODE)
        return mj_format_fail_in(format, "Invalid method Code length %u", code.code_length);
    mj_reader_skip(in, code.code_length);
    if (!check_handlers(&code, in)) return false;
    const uint8_t *attributes = in->at;
    bool checked = check_list(&code, in) && match_variable_types(&code, attributes);
    mj_table_free(format->scratch.pool, &code.variables);
    return checked && (!left_in(o, in) || mj_format_fail_in(format, "Code segment has wrong length"));
}

static bool check_lines(owner *o, mj_reader *in)
{
    if (!read_count(o, in, MJ_LINE_ROW, "LineNumberTable attribute")) return false;
    for (; left_in(o, in); mj_reader_skip(in, 2))
        if (mj_reader_u16(in) >= o->code_length)
            return mj_format_fail_in(o->format, "Invalid pc in LineNumberTable");
    return true;
}

static bool check_variable(owner *o, mj_reader *in, const char *table, bool generic)
{
    mj_format *format = o->format;
    uint16_t start = mj_reader_u16(in), length = mj_reader_u16(in);
    uint16_t name = mj_reader_u16(in), type = mj_reader_u16(in), slot = mj_reader_u16(in);
    if (start >= o->code_length) return mj_format_fail_in(format, "Invalid start_pc %u in %s", start, table);
    if (length > o->code_length - start)
        return mj_format_fail_in(format, "Invalid length %u in %s", length, table);
    if (!mj_format_has(format, name, MJ_CONSTANT_UTF8))
        return mj_format_fail_in(format, "Name index %u in %s has bad constant type", name, table);
    if (!mj_format_has(format, type, MJ_CONSTANT_UTF8))
        return mj_format_fail_in(format, "Signature index %u in %s has bad constant type", type, table);
    if (!mj_format_check_name(format, false, name) ||
        !(generic || mj_format_check_descriptor(format, false, name, type)))
        return false;
    unsigned wide =
        !generic && (mj_constant_is(format->file, type, "J") || mj_constant_is(format->file, type, "D"));
    return slot + wide < o->max_locals || mj_format_fail_in(format, "Invalid index %u in %s", slot, table);
}

/* All of a row but its type. It is not zero, as the name is not. */
static uintptr_t variable_key(const uint8_t *row)
{
    return (uintptr_t)mj_read_u32(row) << 32 | (uint32_t)mj_read_u16(row + 4) << 16 | mj_read_u16(row + 8);
}

static const char *variable_name(const owner *o, const uint8_t *row)
{
    return mj_constant_utf8(o->format->file, mj_read_u16(row + 4))->text;
}

static bool add_variable(owner *o, const uint8_t *row)
{
    if (o->format->file->major >= STRICT_TABLES_SINCE && mj_table_get(&o->variables, variable_key(row)))
        return mj_format_fail_in(o->format, "Duplicated LocalVariableTable attribute entry '%s'",
                                 variable_name(o, row));
    mj_table_put(o->format->scratch.pool, &o->variables, variable_key(row), (void *)row);
    return true;
}

static bool check_variable_table(owner *o, mj_reader *in, bool generic)
{
    const char *table = generic ? "LocalVariableTypeTable" : "LocalVariableTable";
    if (!read_count(o, in, MJ_VARIABLE_ROW, table)) return false;
    while (left_in(o, in)) {
        const uint8_t *row = in->at;
        if (!check_variable(o, in, table, generic) || !(generic || add_variable(o, row))) return false;
    }
    return true;
}

static bool check_variables(owner *o, mj_reader *in)
{
    return check_variable_table(o, in, false);
}

static bool check_variable_types(owner *o, mj_reader *in)
{
    return check_variable_table(o, in, true);
}

/* The tables come in any order, so this follows them all. */
static bool match_variable_types(owner *code, const uint8_t *attributes)
{
    mj_format *format = code->format;
    if (!code->variables.count) return true;
    mj_rows rows = mj_rows_begin(format->file, attributes);
    for (const uint8_t *row; (row = mj_rows_next(&rows, "LocalVariableTypeTable", MJ_VARIABLE_ROW));)
        if (!mj_table_get(&code->variables, variable_key(row)))
            return MJ_FORMAT_FAIL(format, "LVTT entry for '%s' in class file %s does not match any LVT entry",
                                  variable_name(code, row), format->name);
    return true;
}

static bool check_exceptions(owner *o, mj_reader *in)
{
    unsigned count = mj_reader_u16(in);
    if (!has_bytes(o, *in, 2 * count)) return false;
    for (; count; count--) {
        uint16_t index = mj_reader_u16(in);
        if (!mj_format_has(o->format, index, MJ_CONSTANT_CLASS))
            return mj_format_fail_in(o->format, "Exception name has bad type at constant pool %u", index);
    }
    return !left_in(o, in) || mj_format_fail_in(o->format, "Exceptions attribute has wrong length");
}

static bool check_parameters(owner *o, mj_reader *in)
{
    return o->size == 1 + 4U * mj_reader_u8(in) ||
           MJ_FORMAT_FAIL(o->format, "Invalid MethodParameters method attribute length %u in class file",
                          o->size);
}

static bool check_signature(owner *o, mj_reader *in)
{
    if (o->size != 2) {
        if (o->place & FIELD)
            return mj_format_fail_in(o->format, "Wrong size %u for field's Signature attribute", o->size);
        return mj_format_fail_in(o->format, "%s Signature attribute length %u",
                                 o->place == CLASS ? "Wrong" : "Invalid", o->size);
    }
    uint16_t index = mj_reader_u16(in);
    return mj_format_has(o->format, index, MJ_CONSTANT_UTF8) ||
           mj_format_fail_in(o->format,
                             o->place == CLASS ? "Invalid constant pool index %u in Signature attribute"
                                               : "Invalid Signature attribute at constant pool index %u",
                             index);
}

static bool check_source_file(owner *o, mj_reader *in)
{
    if (o->size != 2) return mj_format_fail_in(o->format, "Wrong SourceFile attribute length");
    uint16_t index = mj_reader_u16(in);
    return mj_format_has(o->format, index, MJ_CONSTANT_UTF8) ||
           mj_format_fail_in(o->format, "Invalid SourceFile attribute at constant pool index %u", index);
}

static bool check_inner_class(owner *o, mj_reader *in)
{
    enum { FLAGS = 0x763F | MJ_ACC_MODULE };
    uint16_t inner, outer, name;
    if (!read_index(o, in, "inner_class_info_index", MJ_CONSTANT_CLASS, false, &inner) ||
        !read_index(o, in, "outer_class_info_index", MJ_CONSTANT_CLASS, true, &outer) ||
        !read_index(o, in, "inner_name_index", MJ_CONSTANT_UTF8, true, &name))
        return false;
    if (outer && mj_constant_name(o->format->file, outer)->text[0] == '[')
        return mj_format_fail_in(o->format, "Outer class is an array class in InnerClasses attribute");
    if (inner == outer) return mj_format_fail_in(o->format, "Class is both outer and inner class");
    uint16_t access = mj_reader_u16(in) & FLAGS;
    return mj_format_check_class_access(o->format, &access);
}

static bool check_inner_classes(owner *o, mj_reader *in)
{
    unsigned count = mj_reader_u16(in);
    if (!has_bytes(o, *in, count * INNER_CLASS_ROW)) return false;
    for (; count; count--)
        if (!check_inner_class(o, in)) return false;
    return o->format->file->major < STRICT_TABLES_SINCE ||
           has_size(o, *in, "Wrong InnerClasses attribute length");
}

static bool check_enclosing_method(owner *o, mj_reader *in)
{
    mj_format *format = o->format;
    if (o->size != 4) return mj_format_fail_in(format, "Wrong EnclosingMethod attribute length %u", o->size);
    uint16_t class = mj_reader_u16(in), method = mj_reader_u16(in);
    if (!mj_format_has(format, class, MJ_CONSTANT_CLASS))
        return mj_format_fail_in(format, "Invalid %sclass index in EnclosingMethod attribute",
                                 class ? "or out-of-bounds " : "");
    return !method || mj_format_has(format, method, MJ_CONSTANT_NAME_AND_TYPE) ||
           mj_format_fail_in(format, "Invalid or out-of-bounds method index in EnclosingMethod attribute");
}

static bool check_classes(owner *o, mj_reader *in, const char *wrong_size, const char *what)
{
    unsigned count = mj_reader_u16(in);
    if (!has_bytes(o, *in, 2 * count)) return false;
    for (uint16_t index; count; count--)
        if (!read_index(o, in, what, MJ_CONSTANT_CLASS, false, &index)) return false;
    return has_size(o, *in, wrong_size);
}

static bool check_nest_host(owner *o, mj_reader *in)
{
    uint16_t host;
    if (o->size != 2) return mj_format_fail_in(o->format, "Wrong NestHost attribute length");
    return read_index(o, in, "Nest-host class_info_index", MJ_CONSTANT_CLASS, false, &host);
}

static bool check_nest_members(owner *o, mj_reader *in)
{
    return check_classes(o, in, "Wrong NestMembers attribute length", "Nest member class_info_index");
}

static bool check_permitted_subclasses(owner *o, mj_reader *in)
{
    if (o->format->file->access & MJ_ACC_FINAL)
        return MJ_FORMAT_FAIL(o->format, "PermittedSubclasses attribute in final class file %s",
                              o->format->name);
    return check_classes(o, in, "Wrong PermittedSubclasses attribute length",
                         "Permitted subclass class_info_index");
}

static bool check_record(owner *o, mj_reader *in)
{
    mj_format *format = o->format;
    for (unsigned left = mj_reader_u16(in); left; left--) {
        uint16_t name = mj_reader_u16(in), type = mj_reader_u16(in);
        bool has_name = mj_format_has(format, name, MJ_CONSTANT_UTF8);
        if (!has_bytes(o, *in, 2)) return false;
        if (!has_name || !mj_format_has(format, type, MJ_CONSTANT_UTF8))
            return mj_format_fail_in(format, "Invalid constant pool index %u for %s in Record attribute",
                                     has_name ? type : name, has_name ? "descriptor" : "name");
        owner component = {.format = format, .place = COMPONENT};
        if (!mj_format_check_name(format, false, name) ||
            !mj_format_check_descriptor(format, false, name, type) || !check_list(&component, in))
            return false;
    }
    return has_size(o, *in, "Record attribute has wrong length");
}

static bool is_loadable(mj_constant_tag tag)
{
    return (tag >= MJ_CONSTANT_INTEGER && tag <= MJ_CONSTANT_STRING) ||
           (tag >= MJ_CONSTANT_METHOD_HANDLE && tag <= MJ_CONSTANT_DYNAMIC);
}

static bool check_bootstrap_methods(owner *o, mj_reader *in)
{
    mj_format *format = o->format;
    if (!has_bytes(o, *in, o->size)) return false;
    unsigned count = mj_reader_u16(in);
    if (count < format->bootstraps_used) return mj_format_fail_in(format, "Short length on BootstrapMethods");
    for (uint16_t index; count; count--) {
        if (!read_index(o, in, "bootstrap_method_index", MJ_CONSTANT_METHOD_HANDLE, false, &index))
            return false;
        int left = mj_reader_u16(in);
        if (2 * left > left_in(o, in))
            return mj_format_fail_in(
                format, "Invalid BootstrapMethods num_bootstrap_methods or num_bootstrap_arguments value");
        for (; left; left--) {
            index = mj_reader_u16(in);
            if (!is_loadable(mj_constant_tag_at(format->file, index)))
                return mj_format_fail_in(format, "argument_index %u has bad constant type", index);
        }
    }
    return (!in->overran && !left_in(o, in)) || mj_format_fail_in(format, "Bad length on BootstrapMethods");
}

static bool check_empty(owner *o, mj_reader *in)
{
    const char *name = mj_constant_utf8(o->format->file, mj_read_u16(o->body - 6))->text;
    const char *whose = o->place == CLASS ? "classfile" : o->place == METHOD ? "method" : "field";
    return !o->size ||
           mj_format_fail_in(o->format, "Invalid %s %s attribute length %u", name, whose, o->size);
}

/* The first few are asked about by position. */
enum { HAS_CODE = 1, HAS_BOOTSTRAP_METHODS = 2, HAS_NEST_HOST = 4, HAS_NEST_MEMBERS = 8 };

static const struct {
    const char *name;
    unsigned places;
    bool repeats;
    bool (*check)(owner *o, mj_reader *body);
} rules[] = {
    {"Code", METHOD, false, check_code},
    {"BootstrapMethods", CLASS, false, check_bootstrap_methods},
    {"NestHost", CLASS, false, check_nest_host},
    {"NestMembers", CLASS, false, check_nest_members},
    {"LineNumberTable", CODE, true, check_lines},
    {"LocalVariableTable", CODE, true, check_variables},
    {"LocalVariableTypeTable", CODE, true, check_variable_types},
    {"StackMapTable", CODE, false, NULL},
    {"ConstantValue", STATIC_FIELD, false, check_constant_value},
    {"Exceptions", METHOD, true, check_exceptions},
    {"MethodParameters", METHOD, false, check_parameters},
    {"Signature", DECLARATION, false, check_signature},
    {"SourceFile", CLASS, false, check_source_file},
    {"SourceDebugExtension", CLASS, false, NULL},
    {"InnerClasses", CLASS, false, check_inner_classes},
    {"EnclosingMethod", CLASS, false, check_enclosing_method},
    {"PermittedSubclasses", CLASS, false, check_permitted_subclasses},
    {"Record", CLASS, false, check_record},
    {"Synthetic", CLASS | FIELD | METHOD, true, check_empty},
    {"Deprecated", CLASS | FIELD | METHOD, true, check_empty},
    {"RuntimeVisibleAnnotations", DECLARATION, false, NULL},
    {"RuntimeVisibleTypeAnnotations", DECLARATION, false, NULL},
    {"RuntimeVisibleParameterAnnotations", METHOD, false, NULL},
    {"RuntimeInvisibleAnnotations", DECLARATION, false, NULL},
    {"RuntimeInvisibleTypeAnnotations", DECLARATION, false, NULL},
    {"RuntimeInvisibleParameterAnnotations", METHOD, false, NULL},
    {"AnnotationDefault", METHOD, false, NULL},
};

_Static_assert(MJ_COUNT(rules) <= 32, "each rule has a bit in owner.seen");

static bool check_attribute(owner *o, uint16_t name, mj_reader body)
{
    const mj_classfile *file = o->format->file;
    for (size_t i = 0; i < MJ_COUNT(rules); i++) {
        if (!(rules[i].places & o->place) || !mj_constant_is(file, name, rules[i].name)) continue;
        if (!mj_attribute_applies(file, rules[i].name)) break;
        const char *quote = o->place & METHOD ? "'" : "";
        if (!rules[i].repeats && o->seen >> i & 1)
            return mj_format_fail_in(o->format, "Multiple %s%s%s attributes", quote, rules[i].name, quote);
        o->seen |= 1U << i;
        return !rules[i].check || rules[i].check(o, &body);
    }
    return true;
}

static bool reject_name(owner *o, uint16_t name)
{
    if (o->place == CLASS)
        return mj_format_fail_in(o->format, "Attribute name has bad constant pool index %u", name);
    if (o->place & FIELD) return mj_format_fail_in(o->format, "Invalid field attribute index %u", name);
    return mj_format_fail_in(o->format, "Invalid %s attribute name index %u",
                             o->place == CODE     ? "code"
                             : o->place == METHOD ? "method"
                                                  : "Record",
                             name);
}

static bool check_list(owner *o, mj_reader *in)
{
    for (unsigned left = mj_reader_u16(in); left; left--) {
        uint16_t name = mj_reader_u16(in);
        uint32_t size = mj_reader_u32(in);
        if (in->overran) break;
        if (!mj_format_has(o->format, name, MJ_CONSTANT_UTF8)) return reject_name(o, name);
        o->body = in->at;
        o->size = size;
        if (!check_attribute(o, name, *in)) return false;
        mj_reader_skip(in, size);
    }
    return !in->overran || mj_format_truncated(o->format);
}

bool mj_format_check_field_attributes(mj_format *format, mj_reader in, const mj_member_info *field)
{
    owner o = {.format = format,
               .place = field->access & MJ_ACC_STATIC ? FIELD | STATIC_FIELD : FIELD,
               .member = field};
    return check_list(&o, &in);
}

bool mj_format_check_method_attributes(mj_format *format, mj_reader in, const mj_member_info *method,
                                       unsigned argument_slots)
{
    owner o = {.format = format, .place = METHOD, .member = method, .argument_slots = argument_slots};
    if (argument_slots > MOST_ARGUMENT_SLOTS)
        return mj_format_fail_in(format, "Too many arguments in method signature");
    if (!check_list(&o, &in)) return false;
    return o.seen & HAS_CODE || lacks_body(method) ||
           mj_format_fail_in(format, "Absent Code attribute in method that is not native or abstract");
}

bool mj_format_check_class_attributes(mj_format *format, mj_reader in)
{
    owner o = {.format = format, .place = CLASS};
    if (!check_list(&o, &in)) return false;
    if (o.seen & HAS_NEST_HOST && o.seen & HAS_NEST_MEMBERS)
        return mj_format_fail_in(format, "Conflicting NestHost and NestMembers attributes");
    return !format->bootstraps_used || o.seen & HAS_BOOTSTRAP_METHODS ||
           mj_format_fail_in(format, "Missing BootstrapMethods attribute");
}
