/* The wording of VerifyError. HotSpot has two verifiers, and each has its own. */
#include <stdio.h>

#include "classfile/analysis.h"
#include "classfile/descriptor.h"

/* What the verifier for old class files says instead, by how the other's message starts. */
static const char *old_wording(const char *message)
{
    static const char *const wordings[][2] = {
        {"Operand stack underflow", "Unable to pop operand off an empty stack"},
        {"Operand stack overflow", "Stack size too large"},
        {"Local variable table overflow", "Illegal local variable number"},
        {"Control flow falls", "Falling off the end of the code"},
        {"Method expects a return", "Wrong return type in function"},
        {"Method does not expect", "Wrong return type in function"},
        {"Bad return type", "Wrong return type in function"},
        {"Constructor must call", "Constructor must call super() or this()"},
        {"Catch type is not", "catch_type not a subclass of Throwable"},
        {"Bad access to protected", "Bad access to protected data"},
        {"Illegal type at constant", "Illegal type in constant pool"},
        {"Illegal constant pool index", "Illegal constant pool index"},
        {"get long/double", "Illegal local variable number"},
        {"Illegal newarray", "Bad type passed to newarray"},
        {"Illegal call to internal", "Must call initializers using invokespecial"},
        {"Bad lookupswitch", "Unsorted lookup switch"},
        {"Bad <init> method call", "Call to wrong initialization method"},
        {"Call to wrong <init>", "Call to wrong initialization method"},
        {"Inconsistent args count", "Inconsistent args_size for invokeinterface"},
        {"Nonzero padding", "Non zero padding bytes in switch"},
        {"Illegal new instruction", "Illegal creation of multi-dimensional array"},
        {"Illegal anewarray", "Array with too many dimensions"},
        {"Illegal dimension in", "Illegal dimension argument"},
    };
    for (size_t i = 0; i < MJ_COUNT(wordings); i++)
        if (!strncmp(message, wordings[i][0], strlen(wordings[i][0]))) return wordings[i][1];
    return message;
}

void mj_reject(mj_analysis *a, const char *reason, const char *format, ...)
{
    if (a->failed || !a->hierarchy) return;
    a->failed = true;
    char message[sizeof a->error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);

    const mj_code *code = a->code;
    const char *holder = code->file->name->text, *name = code->method->name->text;
    const char *descriptor = code->method->descriptor->text;
    if (a->by_inference) {
        mj_fail(a->error, "java/lang/VerifyError", "(class: %s, method: %s signature: %s) %s", holder, name,
                descriptor, old_wording(message));
        return;
    }
    const char *opcode = a->pc < code->length ? mj_bytecode_name(code->bytes[a->pc]) : "<invalid>";
    mj_fail(a->error, "java/lang/VerifyError",
            "%s\nException Details:\n  Location:\n    %s.%s%s @%u: %s\n  Reason:\n    %s\n", message, holder,
            name, descriptor, a->pc, opcode ? opcode : "<illegal>",
            reason ? reason : "Error exists in the bytecode");
}

void mj_reject_in_class(mj_analysis *a, const char *reason, const char *format, ...)
{
    const mj_symbol *name = a->code->file->name;
    mj_text message = {.pool = a->arena->pool};
    va_list arguments;
    va_start(arguments, format);
    mj_text_vformat(&message, format, arguments);
    va_end(arguments);
    mj_text_add(&message, " in class ");
    mj_text_add_dotted(&message, name->text, name->length);
    mj_reject(a, reason, "%s", message.data);
    mj_text_free(&message);
}

void mj_reject_format(mj_analysis *a, const char *message)
{
    if (a->failed || !a->hierarchy) return;
    if (a->by_inference)
        mj_reject(a, NULL, "%s", message);
    else
        mj_fail(a->error, NULL, "%s", message);
    a->error->kind = "java/lang/ClassFormatError";
    a->failed = true;
}

void mj_reject_format_in_method(mj_analysis *a, const char *format, ...)
{
    const mj_code *code = a->code;
    mj_text message = {.pool = a->arena->pool};
    va_list arguments;
    va_start(arguments, format);
    mj_text_vformat(&message, format, arguments);
    va_end(arguments);
    mj_text_add(&message, " in method '");
    mj_text_add_method(&message, code->file->name->text, code->method->name->text,
                       code->method->descriptor->text);
    mj_text_add(&message, "'");
    mj_reject_format(a, message.data);
    mj_text_free(&message);
}

static const char *const kind_names[] = {
    [JVM_ITEM_Top] = "top",
    [JVM_ITEM_Integer] = "integer",
    [JVM_ITEM_Float] = "float",
    [JVM_ITEM_Double] = "double",
    [JVM_ITEM_Long] = "long",
    [JVM_ITEM_Null] = "null",
    [JVM_ITEM_UninitializedThis] = "uninitializedThis",
};

static void add_type(const mj_analysis *a, mj_text *text, mj_vtype type)
{
    if (mj_vtype_kind(type) == JVM_ITEM_Object)
        mj_text_format(text, "'%s'", mj_vtype_name(a, type)->text);
    else if (mj_vtype_kind(type) == JVM_ITEM_Uninitialized)
        mj_text_format(text, "uninitialized %u", type >> MJ_VTYPE_KIND_BITS);
    else
        mj_text_add(text, kind_names[type]);
}

static mj_vtype type_at(mj_type_site site, uint32_t slot)
{
    return site.on_stack ? site.frame->stack[slot] : mj_type_frame_local(site.frame, slot);
}

static void add_site(const mj_analysis *a, mj_text *text, mj_type_site site)
{
    bool is_half = site.slot > 0 && mj_vtype_is_wide(type_at(site, site.slot - 1));
    add_type(a, text, type_at(site, site.slot - is_half));
    mj_text_format(text, "%s (current frame, %s[%u])", is_half ? "_2nd" : "",
                   site.on_stack ? "stack" : "locals", site.slot);
}

static const char *old_kind_name(const mj_analysis *a, mj_vtype type)
{
    if (type < JVM_ITEM_Null) return kind_names[type];
    return a->code->bytes[a->pc] == JVM_OPC_athrow ? "object" : "object/array";
}

static void reject_type_in_old_words(mj_analysis *a, const char *message, mj_type_site site, mj_vtype wanted)
{
    mj_vtype found = type_at(site, site.slot);
    bool wants_object = mj_vtype_is_reference(wanted);
    bool throws_array = a->code->bytes[a->pc] == JVM_OPC_athrow && mj_vtype_dimensions(a, found);
    bool is_unset = !site.on_stack && site.slot + mj_vtype_is_wide(wanted) >= site.frame->local_count;
    if (!site.on_stack && mj_vtype_is_wide(wanted))
        mj_reject(a, NULL,
                  is_unset ? "Accessing value from uninitialized register pair %u/%u"
                           : "Register pair %u/%u contains wrong type",
                  site.slot, site.slot + 1);
    else if (is_unset)
        mj_reject(a, NULL, "Accessing value from uninitialized register %u", site.slot);
    else if (!site.on_stack && found == MJ_VTYPE_RETURN_ADDRESS)
        mj_reject(a, NULL, "Cannot load return address from register %u", site.slot);
    else if (!site.on_stack)
        mj_reject(a, NULL, "Register %u contains wrong type", site.slot);
    else if (wanted == JVM_ITEM_Top ||
             (wants_object && mj_vtype_kind(found) == JVM_ITEM_Object && !throws_array))
        mj_reject(a, NULL, "%s", message);
    else
        mj_reject(a, NULL, "Expecting to find %s on stack", old_kind_name(a, wanted));
}

void mj_reject_type(mj_analysis *a, const char *message, mj_type_site site, mj_vtype wanted,
                    const char *origin)
{
    if (a->failed || !a->hierarchy) return;
    if (a->by_inference) {
        reject_type_in_old_words(a, message, site, wanted);
        return;
    }
    mj_text reason = {.pool = a->arena->pool};
    mj_text_add(&reason, wanted == JVM_ITEM_Top ? "Invalid type: " : "Type ");
    add_site(a, &reason, site);
    if (wanted != JVM_ITEM_Top) {
        mj_text_add(&reason, " is not assignable to ");
        if (wanted == JVM_ITEM_Null && !origin)
            mj_text_add(&reason, "reference type");
        else
            add_type(a, &reason, wanted);
    }
    if (origin) mj_text_format(&reason, " (%s)", origin);
    mj_reject(a, reason.data, "%s", message);
    mj_text_free(&reason);
}
