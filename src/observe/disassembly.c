/* Bytecode as the host shows it. */
#include "classfile/descriptor.h"
#include "classfile/opcodes.h"
#include "observe/observer.h"

static void add_cases(mj_text *text, mj_method *method, const mj_bytecode *bytecode, uint32_t pc)
{
    for (uint32_t i = 0; i < bytecode->case_count; i++) {
        int32_t key;
        uint32_t target = mj_bytecode_case(bytecode, pc, i, &key);
        if (target < method->code->length)
            mj_text_format(text, "%d: %d, ", key, mj_file_pc(method, (int32_t)target));
    }
    mj_text_add(text, "default: ");
}

static const char *element_type(int32_t code)
{
    static const char letters[] = "ZCFDBSIJ";
    return code >= JVM_T_BOOLEAN && code <= JVM_T_LONG ? mj_type_keyword(letters[code - JVM_T_BOOLEAN]) : "?";
}

mj_instruction_facts mj_facts_of_instruction(mj_method *method, int32_t pc)
{
    const mj_code *code = method->code;
    mj_bytecode bytecode;
    if (!mj_bytecode_decode(code, (uint32_t)pc, &bytecode)) return (mj_instruction_facts){"?", "", 0};
    bool is_wide = code->bytes[pc] == JVM_OPC_wide;
    const mj_opcode_info *info = &mj_opcode_table[code->bytes[pc + is_wide]];
    mj_text *text = mj_observer_text(mj_vm_of(method));
    uint16_t constant = 0;
    switch ((mj_opcode_form)info->form) {
    case MJ_FORM_BYTE:
    case MJ_FORM_SHORT: mj_text_format(text, "%d", bytecode.value); break;
    case MJ_FORM_COUNT: mj_text_add(text, element_type(bytecode.value)); break;
    case MJ_FORM_LOCAL: mj_text_format(text, "%u", bytecode.index); break;
    case MJ_FORM_IINC: mj_text_format(text, "%u, %d", bytecode.index, bytecode.value); break;
    case MJ_FORM_INDEX1:
    case MJ_FORM_INDEX:
    case MJ_FORM_CALL: mj_text_format(text, "#%u", constant = bytecode.index); break;
    case MJ_FORM_ARRAYS: mj_text_format(text, "#%u, %d", constant = bytecode.index, bytecode.value); break;
    case MJ_FORM_SWITCH: add_cases(text, method, &bytecode, (uint32_t)pc); break;
    default: break;
    }
    if (mj_bytecode_target_count(&bytecode) && bytecode.target < code->length)
        mj_text_format(text, "%d", mj_file_pc(method, (int32_t)bytecode.target));
    return (mj_instruction_facts){info->name, mj_text_string(text), constant};
}
