/* A method's Code attribute, and its debugging tables.
 *
 * Subroutines are expanded when the attribute is read: each jsr gets its own copy of the body, so the
 * analysis, the translator and the collector never meet jsr or ret. Every pc in the VM is a pc of the
 * expanded code, which may be up to 2^18 bytes long; mj_code_original_pc gives the one that users know. */
#ifndef MJ_CLASSFILE_CODE_H
#define MJ_CLASSFILE_CODE_H

#include "classfile/classfile.h"

typedef struct mj_handler {
    uint32_t start, end, target;
    uint16_t catch_index; /* a Class entry, or 0 for any */
} mj_handler;

typedef struct mj_code {
    const mj_classfile *file;
    const mj_member_info *method;
    const uint8_t *bytes;
    uint32_t length;
    uint16_t max_stack, max_locals;
    uint32_t handler_count;
    const mj_handler *handlers;
    const uint8_t *attributes;      /* at their count */
    const uint16_t *original_pcs;   /* for each pc, if subroutines were expanded; else NULL */
    const struct mj_code *original; /* likewise: the code as the file has it */
} mj_code;

/* Reads the code of a method that has some, into the file's arena. Returns NULL and fills `error` only
 * when its subroutines are malformed. */
const mj_code *mj_code_read(const mj_classfile *file, const mj_member_info *method, mj_error *error);

static inline uint32_t mj_code_original_pc(const mj_code *code, uint32_t pc)
{
    return code->original_pcs ? code->original_pcs[pc] : pc;
}

/* The source line, or -1. */
int mj_code_line(const mj_code *code, uint32_t pc);

/* Whether an entry of the line table starts at `pc`. */
bool mj_code_starts_line(const mj_code *code, uint32_t pc);

/* Finds the variable in `slot` at `pc`, if the class was compiled with -g. */
bool mj_code_local(const mj_code *code, uint32_t pc, uint16_t slot, const mj_symbol **name,
                   const mj_symbol **descriptor);

/* The slot of the variable called `name` at `pc`, or -1. It sets `descriptor` if there is such a variable
 * anywhere in the method. */
int mj_code_find_local(const mj_code *code, uint32_t pc, const char *name, const mj_symbol **descriptor);

#endif
