/* The static constraints on code (JVMS 4.9.1). */
#include <stdio.h>

#include "classfile/analysis.h"
#include "classfile/descriptor.h"

/* The versions in which rules begin. */
enum { CLASS_CONSTANTS_SINCE = 49, ANY_PADDING_SINCE = 51, INTERFACE_CALLS_SINCE = 52 };

#define TAG(name) (1U << MJ_CONSTANT_##name)

bool mj_operands_check_constant(mj_analysis *a, uint16_t index, uint32_t tags)
{
    const mj_classfile *file = a->code->file;
    if (tags >> mj_constant_tag_at(file, index) & 1) return true;
    char reason[64];
    snprintf(reason, sizeof reason, "Constant pool index %u is invalid", index);
    bool exists = index > 0 && index < file->constant_count;
    mj_reject_in_class(a, reason, "Illegal %s %u",
                       exists ? "type at constant pool entry" : "constant pool index", index);
    return false;
}

static void check_loadable(mj_analysis *a, const mj_bytecode *op)
{
    const mj_classfile *file = a->code->file;
    bool wide = a->code->bytes[a->pc] == JVM_OPC_ldc2_w;
    uint32_t narrow = TAG(INTEGER) | TAG(FLOAT) | TAG(STRING) | TAG(METHOD_HANDLE) | TAG(METHOD_TYPE) |
                      (file->major >= CLASS_CONSTANTS_SINCE ? TAG(CLASS) : 0);
    if (mj_operands_check_constant(a, op->index, (wide ? TAG(LONG) | TAG(DOUBLE) : narrow) | TAG(DYNAMIC)) &&
        mj_bytecode_effect(a->code, op).pushes != 1 + wide)
        mj_reject(a, NULL, "Invalid ldc bytecode at index %u, dynamic constant has the wrong size",
                  op->index);
}

static void check_switch(mj_analysis *a, const mj_bytecode *op)
{
    for (uint32_t pc = a->pc + 1; pc % 4 && a->code->file->major < ANY_PADDING_SINCE; pc++)
        if (a->code->bytes[pc]) mj_reject(a, NULL, "Nonzero padding byte in lookupswitch or tableswitch");
    int32_t previous = 0, key;
    for (uint32_t i = 0; i < op->case_count; i++, previous = key) {
        mj_bytecode_case(op, a->pc, i, &key);
        if (i > 0 && key <= previous) mj_reject(a, NULL, "Bad lookupswitch instruction");
    }
}

static void check_class(mj_analysis *a, const mj_bytecode *op)
{
    if (!mj_operands_check_constant(a, op->index, TAG(CLASS))) return;
    size_t dimensions = strspn(mj_constant_name(a->code->file, op->index)->text, "[");
    if (op->opcode == JVM_OPC_new && dimensions) mj_reject(a, NULL, "Illegal new instruction");
    if (op->opcode == JVM_OPC_anewarray && dimensions >= MJ_MOST_DIMENSIONS)
        mj_reject(a, NULL, "Illegal anewarray instruction, array has more than 255 dimensions");
    if (op->opcode != JVM_OPC_multianewarray) return;
    if (!dimensions && !a->by_inference)
        mj_reject(a, NULL, "Illegal constant pool index in multianewarray instruction");
    if (!op->value || (size_t)op->value > dimensions)
        mj_reject(a, NULL, "Illegal dimension in multianewarray instruction: %d", op->value);
}

static void check_field(mj_analysis *a, const mj_bytecode *op)
{
    const mj_classfile *file = a->code->file;
    if (!mj_operands_check_constant(a, op->index, TAG(FIELDREF))) return;
    if (a->by_inference || op->opcode < JVM_OPC_getfield) return;
    if (mj_constant_name(file, mj_read_u16(mj_constant_data(file, op->index)))->text[0] == '[')
        mj_reject_in_class(a, NULL, "Expecting reference to class at constant pool index %u", op->index);
}

static uint32_t callable_tags(const mj_analysis *a, uint8_t opcode)
{
    if (opcode == JVM_OPC_invokedynamic) return TAG(INVOKE_DYNAMIC);
    if (opcode == JVM_OPC_invokeinterface) return TAG(INTERFACE_METHODREF);
    bool either = opcode != JVM_OPC_invokevirtual && a->code->file->major >= INTERFACE_CALLS_SINCE;
    return TAG(METHODREF) | (either ? TAG(INTERFACE_METHODREF) : 0);
}

bool mj_analysis_is_this_or_super(mj_analysis *a, mj_vtype type)
{
    uint16_t super = a->code->file->super_index;
    return type == a->this_type || (super && type == mj_vtype_of_class(a, super));
}

static void check_special_owner(mj_analysis *a, const mj_bytecode *op, mj_vtype owner)
{
    const mj_classfile *file = a->code->file;
    if (mj_analysis_is_this_or_super(a, owner)) return;
    if (a->by_inference) {
        if (!a->hierarchy->is_superclass(a->hierarchy->context, mj_vtype_name(a, owner)))
            mj_reject(a, NULL, "Illegal use of nonvirtual function call");
        return;
    }
    a->steps += file->interface_count;
    for (unsigned i = 0; i < file->interface_count; i++)
        if (mj_constant_name(file, mj_read_u16(file->interfaces + 2 * i)) == mj_vtype_name(a, owner)) return;
    if (!mj_vtype_is_assignable(a, a->this_type, owner))
        mj_reject(a, NULL,
                  "Bad invokespecial instruction: current class isn't assignable to reference class.");
    if (mj_constant_tag_at(file, op->index) == MJ_CONSTANT_INTERFACE_METHODREF)
        mj_reject(
            a, NULL,
            "Bad invokespecial instruction: interface method reference is in an indirect superinterface.");
}

static void check_call(mj_analysis *a, const mj_bytecode *op)
{
    if (op->opcode == JVM_OPC_invokedynamic && a->by_inference)
        mj_reject(a, NULL, "invokedynamic bytecode is not supported in this class file version");
    if (!mj_operands_check_constant(a, op->index, callable_tags(a, op->opcode))) return;
    mj_member_ref method = mj_constant_member(a->code->file, op->index);
    const uint8_t *bytes = a->code->bytes + a->pc;
    if (op->opcode == JVM_OPC_invokeinterface) {
        if (op->value != mj_descriptor_slots(method.descriptor->text) + 1)
            mj_reject(a, NULL, "Inconsistent args count operand in invokeinterface");
        if (bytes[4]) mj_reject(a, NULL, "Fourth operand byte of invokeinterface must be zero");
    }
    if (op->opcode == JVM_OPC_invokedynamic && (bytes[3] || bytes[4]))
        mj_reject(a, NULL, "Third and fourth operand bytes of invokedynamic must be zero");
    if (method.name->text[0] == '<') {
        if (op->opcode != JVM_OPC_invokespecial || !mj_symbol_is(method.name, "<init>"))
            mj_reject(a, NULL, "Illegal call to internal method");
    } else if (op->opcode == JVM_OPC_invokespecial) {
        check_special_owner(a, op, mj_vtype_of_class(a, method.owner_index));
    }
}

void mj_operands_check(mj_analysis *a, const mj_bytecode *op)
{
    switch (op->opcode) {
    case JVM_OPC_ldc: check_loadable(a, op); break;
    case JVM_OPC_tableswitch:
    case JVM_OPC_lookupswitch: check_switch(a, op); break;
    case JVM_OPC_getstatic ... JVM_OPC_putfield: check_field(a, op); break;
    case JVM_OPC_invokevirtual ... JVM_OPC_invokedynamic: check_call(a, op); break;
    case JVM_OPC_new:
    case JVM_OPC_anewarray:
    case JVM_OPC_checkcast:
    case JVM_OPC_instanceof:
    case JVM_OPC_multianewarray: check_class(a, op); break;
    case JVM_OPC_newarray:
        if (op->value < JVM_T_BOOLEAN || op->value > JVM_T_LONG)
            mj_reject(a, NULL, "Illegal newarray instruction");
        break;
    default: break;
    }
}

/* How many locals the method must have for this instruction. */
static uint32_t locals_needed(const mj_bytecode *op)
{
    const mj_opcode_info *info = &mj_opcode_table[op->opcode];
    if (info->form != MJ_FORM_LOCAL && info->form != MJ_FORM_IINC) return 0;
    return op->index + MJ_MAX(1U, (uint32_t)info->pop_count + info->push_count);
}

static const char *bad_target(const mj_bytecode *op, uint32_t index)
{
    if (mj_opcode_table[op->opcode].form != MJ_FORM_SWITCH) return "Illegal target of jump or branch";
    return index ? "Illegal branch in tableswitch" : "Illegal default target in switch";
}

void mj_operands_check_all(mj_analysis *a)
{
    mj_bytecode op;
    for (a->pc = 0; !a->failed && mj_bytecode_decode(a->code, a->pc, &op); a->pc = op.next) {
        mj_operands_check(a, &op);
        if (locals_needed(&op) > a->code->max_locals) mj_reject(a, NULL, "Illegal local variable number");
        for (uint32_t i = 0; i < mj_bytecode_target_count(&op); i++)
            if (!mj_analysis_is_instruction(a, mj_bytecode_target(&op, a->pc, i)))
                mj_reject(a, NULL, "%s", bad_target(&op, i));
    }
}
