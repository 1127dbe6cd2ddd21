/* The translator's back end: it models the operand stack, and lays down instructions.
 *
 * Pushing a local or a constant emits nothing. The entry stays pending until an instruction takes it as an
 * operand, or until it must be in its slot: at a branch, as an argument, or before its local is assigned. */
#ifndef MJ_INTERP_EMITTER_H
#define MJ_INTERP_EMITTER_H

#include "classfile/bytecode.h"
#include "interp/instructions.h"

/* Entries deeper than this are never pending, which bounds the work for each bytecode. */
enum { MJ_PENDING_DEPTH = 24 };
_Static_assert(MJ_PENDING_DEPTH < 1 << 5 && MJ_OP_COUNT <= 1 << 10, "they must fit an mj_site");

typedef struct mj_stack_entry {
    bool is_pending;
    int32_t source; /* as in mj_pending */
    mj_slot number;
} mj_stack_entry;

/* Kept from one translation to the next. Translating never yields, so one set serves the VM. */
typedef struct mj_emitter_buffers {
    MJ_VEC(mj_instruction) instructions;
    MJ_VEC(mj_site) sites;
    MJ_VEC(mj_pending) pendings;
    MJ_VEC(uint32_t) jumps;  /* the instructions whose targets are still pcs */
    MJ_VEC(uint32_t) starts; /* for each pc, its first instruction */
} mj_emitter_buffers;

typedef struct mj_emitter {
    mj_vm *vm;
    mj_method *method;
    const mj_code *code; /* NULL for a method without any */
    const mj_flow_point *shape;
    bool folds;
    bool is_synchronized;
    bool has_monitors; /* there is a monitorenter, so any return may find a monitor held */

    mj_emitter_buffers *out;
    uint32_t *catchers;
    size_t merge_from; /* no instruction before this one may absorb a later one */

    mj_bytecode bytecode; /* the current one. Its `next` moves on as later ones are folded in. */
    mj_site site;         /* for the instructions emitted from now on */
    uint32_t depth;
    mj_stack_entry stack[MJ_PENDING_DEPTH];
} mj_emitter;

int32_t mj_local_slot(const mj_emitter *e, uint32_t index);
int32_t mj_operand_slot(uint32_t depth);

/* The result is valid until the next instruction is emitted. */
mj_instruction *mj_emit(mj_emitter *e, mj_op op, int32_t a, int32_t b);

/* Emits a RESOLVE that will become `op`. */
mj_instruction *mj_emit_unresolved(mj_emitter *e, mj_op op, int32_t a, int32_t b);

/* Makes the last instruction jump to `pc`. A switch's table has pcs too. */
void mj_emit_target(mj_emitter *e, uint32_t pc);

/* That of the instruction `back` before the next one, if it is the only way there; else MJ_OP_NONE. */
mj_op mj_recent_op(const mj_emitter *e, size_t back);

void mj_emit_move(mj_emitter *e, int32_t to, int32_t from);
void mj_emit_tick(mj_emitter *e);

/* Records what is pending, for an instruction that may call, allocate or yield. Call it before popping. */
void mj_emit_safepoint(mj_emitter *e);

/* Marks the start of the bytecode at `pc`. Where paths join, nothing is pending. */
void mj_emit_begin(mj_emitter *e, uint32_t pc, bool falls_in);

/* A `width` is a number of slots. */
void mj_push_copy(mj_emitter *e, int32_t source, int width);
void mj_push_constant(mj_emitter *e, mj_slot number, int width);

/* Pushes slots that already hold their values. */
void mj_push_settled(mj_emitter *e, int width);

/* Pushes the top `width` slots again. */
void mj_push_duplicate(mj_emitter *e, int width);

/* Where an instruction should put its result: the next slot, or the local that it is to be stored in. */
int32_t mj_push_result(mj_emitter *e, int width);

/* The slot that holds the value `width` slots from the top. A constant is put in one. */
int32_t mj_peek(mj_emitter *e, int width);
int32_t mj_pop(mj_emitter *e, int width);

/* Whether the value `width` slots from the top is a pending constant. */
bool mj_peek_constant(const mj_emitter *e, int width, mj_slot *number);

/* The same, and pops it if so. */
bool mj_pop_constant(mj_emitter *e, int width, mj_slot *number);

void mj_pop_into_local(mj_emitter *e, uint32_t index, int width);

/* Puts the entries from `depth` up into their slots. */
void mj_settle_from(mj_emitter *e, uint32_t depth);

/* Does so for the entries that depend on a local which is about to be assigned. */
void mj_settle_local(mj_emitter *e, uint32_t index, int width);

/* Decodes the bytecode at `pc`, if it may be folded into the one before it. */
bool mj_foldable(const mj_emitter *e, uint32_t pc, mj_bytecode *bytecode);

/* Turns pcs into jumps, and copies the result to the arena of the method's class. */
mj_translation *mj_emit_finish(mj_emitter *e);

#endif
