/* Translating a method on its first call. It resolves nothing, so it never throws, collects or yields. */
#ifndef MJ_INTERP_TRANSLATE_H
#define MJ_INTERP_TRANSLATE_H

#include "interp/emitter.h"

typedef struct mj_interpreter {
    mj_instruction untranslated;
    mj_instruction call_from_c[2]; /* what the frame that marks such a call is "running" */
    mj_emitter_buffers buffers;
    mj_arena maps;                    /* holds each translation's `maps` and `flow` */
    MJ_VEC(mj_translations *) mapped; /* those that have any */
} mj_interpreter;

/* Sets the method's entry and shortcut to those that suit its watches, translating if need be. */
void mj_method_prepare(mj_method *method);

/* Each of these translates the current bytecode, which is of its kind. */
void mj_translate_value(mj_emitter *e);   /* constants, locals, the stack, arithmetic */
void mj_translate_object(mj_emitter *e);  /* fields, arrays, calls, allocation, casts, monitors */
bool mj_translate_control(mj_emitter *e); /* returns whether the next bytecode can follow it */

/* These fold the bytecodes that follow the current one into it, if they can. */
bool mj_translate_comparison(mj_emitter *e);   /* lcmp and its kin, then a branch */
bool mj_translate_counted_loop(mj_emitter *e); /* iinc, then a backward goto */

/* If the bytecode at `pc`, where control goes next, is a return, returns from here instead. */
bool mj_translate_early_return(mj_emitter *e, uint32_t pc);

/* What a method with this field access as its whole body amounts to. Called once the field is resolved. */
void mj_shortcut_note_field(mj_method *method, const mj_field *field);

/* The shortcut that can be told from the method alone, or MJ_OP_NONE. */
mj_op mj_shortcut_of(mj_method *method);

/* Sets method->shortcut. */
void mj_shortcut_install(mj_method *method);

#endif
