#include "classfile/descriptor.h"
#include "classfile/opcodes.h"

static bool decode_switch(const mj_code *code, uint32_t pc, mj_bytecode *decoded)
{
    bool is_table = decoded->opcode == JVM_OPC_tableswitch;
    uint32_t start = mj_align_up(pc + 1, 4), cases = start + (is_table ? 12 : 8);
    if (cases > code->length) return false;
    const uint8_t *at = code->bytes + start;
    int64_t count = (int32_t)mj_read_u32(at + 4);
    if (is_table) {
        decoded->value = (int32_t)count;
        count = (int32_t)mj_read_u32(at + 8) - count + 1;
    }
    if (count < is_table || count > UINT16_MAX + is_table) return false;
    decoded->next = cases + (uint32_t)count * (is_table ? 4 : 8);
    if (decoded->next > code->length) return false;
    decoded->target = pc + mj_read_u32(at);
    decoded->case_count = (uint32_t)count;
    decoded->cases = code->bytes + cases;
    return true;
}

static bool decode_wide(const mj_code *code, const uint8_t *at, mj_bytecode *decoded)
{
    decoded->opcode = at[1];
    decoded->index = mj_read_u16(at + 2);
    if (at[1] != JVM_OPC_iinc) return at[1] <= JVM_OPC_MAX && mj_opcode_table[at[1]].form == MJ_FORM_LOCAL;
    decoded->next += 2;
    if (decoded->next > code->length) return false;
    decoded->value = (int16_t)mj_read_u16(at + 4);
    return true;
}

bool mj_bytecode_decode(const mj_code *code, uint32_t pc, mj_bytecode *decoded)
{
    if (pc >= code->length || code->bytes[pc] > JVM_OPC_MAX) return false;
    const uint8_t *at = code->bytes + pc;
    const mj_opcode_info *info = &mj_opcode_table[*at];
    *decoded = (mj_bytecode){.opcode = info->decoded_as, .next = pc + info->length};
    if (decoded->next > code->length) return false;
    switch ((mj_opcode_form)info->form) {
    case MJ_FORM_NONE: break;
    case MJ_FORM_SMALL: decoded->value = info->implied; break;
    case MJ_FORM_SLOT: decoded->index = (uint16_t)info->implied; break;
    case MJ_FORM_BYTE: decoded->value = (int8_t)at[1]; break;
    case MJ_FORM_COUNT: decoded->value = at[1]; break;
    case MJ_FORM_SHORT: decoded->value = (int16_t)mj_read_u16(at + 1); break;
    case MJ_FORM_IINC: decoded->value = (int8_t)at[2]; /* fall through */
    case MJ_FORM_LOCAL:
    case MJ_FORM_INDEX1: decoded->index = at[1]; break;
    case MJ_FORM_ARRAYS:
    case MJ_FORM_CALL: decoded->value = at[3]; /* fall through */
    case MJ_FORM_INDEX: decoded->index = mj_read_u16(at + 1); break;
    case MJ_FORM_TARGET: decoded->target = pc + (uint32_t)(int16_t)mj_read_u16(at + 1); break;
    case MJ_FORM_FAR: decoded->target = pc + mj_read_u32(at + 1); break;
    case MJ_FORM_SWITCH: return decode_switch(code, pc, decoded);
    case MJ_FORM_WIDE: return decode_wide(code, at, decoded);
    }
    return true;
}

uint32_t mj_bytecode_case(const mj_bytecode *decoded, uint32_t pc, uint32_t index, int32_t *key)
{
    if (decoded->opcode == JVM_OPC_tableswitch) {
        *key = decoded->value + (int32_t)index;
        return pc + mj_read_u32(decoded->cases + 4 * index);
    }
    *key = (int32_t)mj_read_u32(decoded->cases + 8 * index);
    return pc + mj_read_u32(decoded->cases + 8 * index + 4);
}

const char *mj_bytecode_name(uint8_t opcode)
{
    return opcode <= JVM_OPC_MAX ? mj_opcode_table[opcode].name : NULL;
}

const char *mj_member_descriptor(const mj_classfile *file, uint16_t index)
{
    uint16_t name_and_type = mj_read_u16(mj_constant_data(file, index) + 2);
    return (const char *)mj_constant_text(file, mj_read_u16(mj_constant_data(file, name_and_type) + 2)).data;
}

static int constant_slots(const mj_classfile *file, uint16_t index)
{
    mj_constant_tag tag = mj_constant_tag_at(file, index);
    if (tag == MJ_CONSTANT_DYNAMIC) return mj_type_slots(*mj_member_descriptor(file, index));
    return tag == MJ_CONSTANT_LONG || tag == MJ_CONSTANT_DOUBLE ? 2 : 1;
}

mj_stack_effect mj_bytecode_effect(const mj_code *code, const mj_bytecode *decoded)
{
    uint8_t opcode = decoded->opcode;
    if (opcode == JVM_OPC_ldc) return (mj_stack_effect){0, constant_slots(code->file, decoded->index)};
    if (opcode == JVM_OPC_multianewarray) return (mj_stack_effect){decoded->value, 1};
    if (opcode < JVM_OPC_getstatic || opcode > JVM_OPC_invokedynamic)
        return (mj_stack_effect){mj_opcode_table[opcode].pop_count, mj_opcode_table[opcode].push_count};

    const char *type = mj_member_descriptor(code->file, decoded->index);
    switch (opcode) {
    case JVM_OPC_getstatic: return (mj_stack_effect){0, mj_type_slots(*type)};
    case JVM_OPC_putstatic: return (mj_stack_effect){mj_type_slots(*type), 0};
    case JVM_OPC_getfield: return (mj_stack_effect){1, mj_type_slots(*type)};
    case JVM_OPC_putfield: return (mj_stack_effect){1 + mj_type_slots(*type), 0};
    default: break;
    }
    int pops = opcode != JVM_OPC_invokestatic && opcode != JVM_OPC_invokedynamic;
    for (type++; *type != ')'; type = mj_type_end(type)) pops += mj_type_slots(*type);
    return (mj_stack_effect){pops, mj_type_slots(type[1])};
}
