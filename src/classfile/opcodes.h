/* What each opcode takes and does, for the decoder and the analyses.
 *
 * `pops` and `pushes` have a letter for each slot, deepest first:
 *     I F J D   a primitive; '-' is the second half of J or D
 *     A         any reference, initialised or not      O   an initialised one      T   a Throwable
 *     [         any array      i j f d c s   an array of that primitive
 *     b         a byte or boolean array                a   an array of references
 *     N         null           E   a reference whose type follows from the operands
 *     0 1 2 3   any slot, in the instructions that only rearrange the stack
 * They are empty where a descriptor or a constant decides. */
#ifndef MJ_CLASSFILE_OPCODES_H
#define MJ_CLASSFILE_OPCODES_H

#include "classfile/bytecode.h"

/* The order matters: no form before INDEX1 names a constant or a target, so its rows can be `is_plain`. */
/* clang-format off */
#define MJ_FORMS(X) /* name, the instruction's length (its least, for the last two) */ \
    X(NONE, 1) \
    X(SMALL, 1)  /* the value is implied */ \
    X(SLOT, 1)   /* the local is implied */ \
    X(BYTE, 2)   /* s1 value */ \
    X(COUNT, 2)  /* u1 value */ \
    X(SHORT, 3)  /* s2 value */ \
    X(LOCAL, 2)  /* u1 local */ \
    X(IINC, 3)   /* u1 local, s1 value */ \
    X(INDEX1, 2) /* u1 constant */ \
    X(INDEX, 3)  /* u2 constant */ \
    X(ARRAYS, 4) /* u2 constant, u1 value */ \
    X(CALL, 5)   /* u2 constant, u1 value, a zero */ \
    X(TARGET, 3) /* s2 offset */ \
    X(FAR, 5)    /* s4 offset */ \
    X(SWITCH, 1) \
    X(WIDE, 4)
/* clang-format on */

#define MJ_FORM_ENUM(name, length) MJ_FORM_##name,
typedef enum { MJ_FORMS(MJ_FORM_ENUM) } mj_opcode_form;

/* Where control may go: two bits. */
enum {
    MJ_CONTROL_END = 0,
    MJ_CONTROL_NEXT = 1,
    MJ_CONTROL_JUMP = 2,
    MJ_CONTROL_BRANCH = MJ_CONTROL_NEXT | MJ_CONTROL_JUMP,
};

typedef struct mj_opcode_info {
    char name[16], pops[5], pushes[7];
    uint8_t pop_count, push_count;
    uint8_t decoded_as, form, length;
    int8_t implied;
    uint8_t control;
    bool is_plain; /* it goes on to the next instruction, and this row tells its length and stack effect */
} mj_opcode_info;

extern const mj_opcode_info mj_opcode_table[JVM_OPC_MAX + 1];

static inline bool mj_bytecode_continues(const mj_bytecode *decoded)
{
    return mj_opcode_table[decoded->opcode].control & MJ_CONTROL_NEXT;
}

/* How many places an instruction may jump to. */
static inline uint32_t mj_bytecode_target_count(const mj_bytecode *decoded)
{
    return mj_opcode_table[decoded->opcode].control & MJ_CONTROL_JUMP ? decoded->case_count + 1 : 0;
}

/* The `index`th of them; a switch's default is first. */
static inline uint32_t mj_bytecode_target(const mj_bytecode *decoded, uint32_t pc, uint32_t index)
{
    int32_t key;
    return index ? mj_bytecode_case(decoded, pc, index - 1, &key) : decoded->target;
}

/* Whether the opcode is pop, swap or one of the dups. */
static inline bool mj_opcode_rearranges(uint8_t opcode)
{
    return opcode >= JVM_OPC_pop && opcode <= JVM_OPC_swap;
}

/* The descriptor of a member or dynamic entry. It is not interned, as the instruction may never run, and
 * has no final zero, which a well-formed one does not need. */
const char *mj_member_descriptor(const mj_classfile *file, uint16_t index);

typedef struct mj_stack_effect {
    int pops, pushes;
} mj_stack_effect;

/* The slots that an instruction of verified or trusted code takes and leaves. */
mj_stack_effect mj_bytecode_effect(const mj_code *code, const mj_bytecode *decoded);

#endif
