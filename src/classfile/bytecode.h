/* The JVM's instructions (JVMS 6), decoded to one shape.
 *
 * Opcode numbers are the JDK's JVM_OPC_* constants. */
#ifndef MJ_CLASSFILE_BYTECODE_H
#define MJ_CLASSFILE_BYTECODE_H

#include <classfile_constants.h>

#include "classfile/code.h"

/* Decoding removes the forms that only save space:
 *     iload_0 and its kin, and wide   ->  iload, istore, iinc... with `index`
 *     iconst_*, bipush                ->  sipush with `value`
 *     ldc_w, ldc2_w                   ->  ldc
 *     goto_w, jsr_w                   ->  goto, jsr */
typedef struct mj_bytecode {
    uint8_t opcode;
    uint16_t index;       /* a local, or a constant-pool entry */
    int32_t value;        /* of sipush; iinc's step; newarray's type; multianewarray's dimensions;
                             invokeinterface's count; a tableswitch's lowest key */
    uint32_t next;        /* the pc that follows */
    uint32_t target;      /* of a branch; a switch's default */
    uint32_t case_count;  /* of a switch */
    const uint8_t *cases; /* read them with mj_bytecode_case */
} mj_bytecode;

/* Decodes the instruction at `pc`. Returns false if it is unknown or runs past the end. */
bool mj_bytecode_decode(const mj_code *code, uint32_t pc, mj_bytecode *decoded);

/* The target of the `index`th case of the switch at `pc`, and its key. */
uint32_t mj_bytecode_case(const mj_bytecode *decoded, uint32_t pc, uint32_t index, int32_t *key);

/* The mnemonic of an opcode, or NULL. */
const char *mj_bytecode_name(uint8_t opcode);

#endif
