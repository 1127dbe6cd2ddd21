/* The method's body and each call of a subroutine is a "copy". A copy owns the instructions that it can
 * reach and that none of its callers owns, so a jump or an exception that leaves a subroutine lands in the
 * caller's code. Copies are laid end to end:
 *     jsr   ->  aconst_null, goto_w        ret  ->  goto_w        if<c> L  ->  if<not c> +8, goto_w L
 * Jumps are long because the result can outgrow a short one. */
#include "classfile/subroutines.h"

#include <stdlib.h>

#include "base/table.h"
#include "base/vec.h"
#include "classfile/opcodes.h"

/* Nested subroutines multiply, so their expansion has limits. */
enum { LONGEST_RESULT = 1 << 18, DEEPEST_CALL = 64, MOST_STEPS = 1 << 26 };

enum { NO_SUBROUTINES_SINCE = 51, GOTO_W_SIZE = 5 };

typedef struct copy {
    struct copy *caller;
    uint32_t entry, return_pc;
    uint32_t id, depth;
    size_t first, end; /* its instructions */
    uint32_t end_pc;   /* in the result */
} copy;

typedef struct {
    copy *owner, *callee;
    uint32_t pc, new_pc;
} instruction;

typedef struct {
    const mj_code *code;
    mj_error *error;
    mj_arena arena;
    mj_pool *pool;
    bool *starts;   /* whether an instruction starts at each pc; true at the end too */
    mj_table owned; /* from a copy and a pc to an instruction */
    MJ_VEC(copy *) copies;
    MJ_VEC(instruction *) instructions;
    MJ_VEC(mj_handler) handlers;
    size_t steps;
    uint8_t *bytes; /* NULL while the result is only measured */
    uint16_t *original_pcs;
    uint32_t length, original_pc;
} expansion;

static bool refuse_as(expansion *e, const char *kind, const char *reason)
{
    const mj_code *code = e->code;
    return mj_fail(e->error, kind, "(class: %s, method: %s signature: %s) %s", code->file->name->text,
                   code->method->name->text, code->method->descriptor->text, reason);
}

static bool refuse(expansion *e, const char *reason)
{
    return refuse_as(e, "java/lang/VerifyError", reason);
}

static bool is_within_limits(expansion *e)
{
    if (e->steps <= MOST_STEPS && MJ_MAX(e->instructions.count, e->length) <= LONGEST_RESULT &&
        e->handlers.count <= UINT16_MAX)
        return true;
    return refuse(e, "Subroutines are too large to expand");
}

static uintptr_t key_of(const copy *owner, uint32_t pc)
{
    return (uintptr_t)owner->id << 32 | pc;
}

static instruction *find(expansion *e, const copy *from, uint32_t pc)
{
    for (; from; from = from->caller) {
        instruction *found = mj_table_get(&e->owned, key_of(from, pc));
        if (found) return found;
    }
    return NULL;
}

/* Running past the end is an error only if it can happen, which is for the verifier to find. */
static void claim(expansion *e, copy *owner, uint32_t pc)
{
    e->steps += owner->depth + 1;
    if (pc == e->code->length || find(e, owner, pc)) return;
    instruction *claimed = MJ_ARENA_NEW(&e->arena, instruction);
    *claimed = (instruction){.owner = owner, .pc = pc};
    mj_table_put(e->pool, &e->owned, key_of(owner, pc), claimed);
    MJ_VEC_PUSH(e->pool, &e->instructions, claimed);
}

static copy *add_copy(expansion *e, copy *caller, uint32_t entry, uint32_t return_pc)
{
    copy *added = MJ_ARENA_NEW(&e->arena, copy);
    *added = (copy){.caller = caller,
                    .entry = entry,
                    .return_pc = return_pc,
                    .id = (uint32_t)e->copies.count + 1,
                    .depth = caller ? caller->depth + 1 : 0};
    MJ_VEC_PUSH(e->pool, &e->copies, added);
    return added;
}

static bool add_call(expansion *e, instruction *jsr, const mj_bytecode *op)
{
    if (jsr->owner->depth == DEEPEST_CALL) return refuse(e, "Subroutines are nested more than 64 deep");
    for (const copy *active = jsr->owner; active->caller; active = active->caller)
        if (active->entry == op->target) return refuse(e, "Recursive call to jsr entry");
    jsr->callee = add_copy(e, jsr->owner, op->target, op->next);
    return true;
}

static bool claim_successors(expansion *e, instruction *from)
{
    const mj_code *code = e->code;
    mj_bytecode op;
    mj_bytecode_decode(code, from->pc, &op);
    for (uint32_t i = 0; i < mj_bytecode_target_count(&op); i++) {
        uint32_t target = mj_bytecode_target(&op, from->pc, i);
        if (target >= code->length || !e->starts[target])
            return refuse(e, "Illegal target of jump or branch");
        if (op.opcode != JVM_OPC_jsr) claim(e, from->owner, target);
    }
    if (op.opcode == JVM_OPC_jsr && !add_call(e, from, &op)) return false;
    if (mj_bytecode_continues(&op)) claim(e, from->owner, op.next);
    for (const mj_handler *handler = code->handlers; handler < code->handlers + code->handler_count;
         handler++)
        if (from->pc >= handler->start && from->pc < handler->end) claim(e, from->owner, handler->target);
    e->steps += code->handler_count;
    return is_within_limits(e);
}

static int compare_pcs(const void *a, const void *b)
{
    return (int)(*(instruction *const *)a)->pc - (int)(*(instruction *const *)b)->pc;
}

/* Callers come before their callees, so a copy knows all that its callers own. */
static bool find_copies(expansion *e)
{
    add_copy(e, NULL, 0, 0);
    for (size_t i = 0; i < e->copies.count; i++) {
        copy *each = e->copies.items[i];
        each->first = e->instructions.count;
        claim(e, each, each->entry);
        for (size_t j = each->first; j < e->instructions.count; j++)
            if (!claim_successors(e, e->instructions.items[j])) return false;
        each->end = e->instructions.count;
        qsort(e->instructions.items + each->first, each->end - each->first, sizeof(instruction *),
              compare_pcs);
    }
    return true;
}

static void emit(expansion *e, uint32_t value, int size)
{
    for (; size--; e->length++) {
        if (!e->bytes) continue;
        e->bytes[e->length] = (uint8_t)(value >> 8 * size);
        e->original_pcs[e->length] = (uint16_t)e->original_pc;
    }
}

/* The end of the original is the nop at the end of the result. */
static uint32_t new_pc_of(expansion *e, const copy *from, uint32_t pc)
{
    const instruction *found = find(e, from, pc);
    return found ? found->new_pc : e->copies.items[e->copies.count - 1]->end_pc;
}

static void emit_goto(expansion *e, const copy *from, uint32_t pc)
{
    uint32_t offset = new_pc_of(e, from, pc) - e->length;
    emit(e, JVM_OPC_goto_w, 1);
    emit(e, offset, 4);
}

static void emit_switch(expansion *e, const instruction *at, const mj_bytecode *op)
{
    bool is_table = op->opcode == JVM_OPC_tableswitch;
    emit(e, op->opcode, 1);
    emit(e, 0, (int)(-e->length & 3));
    emit(e, new_pc_of(e, at->owner, op->target) - at->new_pc, 4);
    if (is_table) emit(e, (uint32_t)op->value, 4);
    emit(e, is_table ? (uint32_t)op->value + op->case_count - 1 : op->case_count, 4);
    for (uint32_t i = 0; i < op->case_count; i++) {
        int32_t key;
        uint32_t target = mj_bytecode_case(op, at->pc, i, &key);
        if (!is_table) emit(e, (uint32_t)key, 4);
        emit(e, new_pc_of(e, at->owner, target) - at->new_pc, 4);
    }
}

/* A ret may leave several subroutines at once: it returns from the one that began by storing its local. */
static const copy *returning_copy(const expansion *e, const copy *owner, uint16_t local)
{
    for (const copy *active = owner; active->caller; active = active->caller) {
        mj_bytecode first;
        mj_bytecode_decode(e->code, active->entry, &first);
        if (first.opcode == JVM_OPC_astore && first.index == local) return active;
    }
    return owner;
}

static uint8_t opposite_branch(uint8_t opcode)
{
    return opcode >= JVM_OPC_ifnull ? opcode ^ 1 : (uint8_t)(((opcode + 1) ^ 1) - 1);
}

/* `following` is the next instruction of the same copy, if any. */
static void emit_instruction(expansion *e, instruction *at, const instruction *following)
{
    mj_bytecode op;
    mj_bytecode_decode(e->code, at->pc, &op);
    at->new_pc = e->length;
    e->original_pc = at->pc;
    if (op.opcode == JVM_OPC_jsr) {
        emit(e, JVM_OPC_aconst_null, 1);
        emit_goto(e, at->callee, op.target);
        return;
    }
    if (op.opcode == JVM_OPC_ret && at->owner->caller) {
        const copy *left = returning_copy(e, at->owner, op.index);
        emit_goto(e, left->caller, left->return_pc);
    } else if (op.cases) {
        emit_switch(e, at, &op);
    } else if (mj_bytecode_target_count(&op)) {
        if (op.opcode != JVM_OPC_goto)
            emit(e, (uint32_t)opposite_branch(op.opcode) << 16 | (3 + GOTO_W_SIZE), 3);
        emit_goto(e, at->owner, op.target);
    } else {
        for (uint32_t pc = at->pc; pc < op.next; pc++) emit(e, e->code->bytes[pc], 1);
    }
    if (mj_bytecode_continues(&op) && !(following && following->pc == op.next))
        emit_goto(e, at->owner, op.next);
}

static void emit_copies(expansion *e)
{
    e->length = 0;
    MJ_VEC_EACH (each, &e->copies) {
        instruction **all = e->instructions.items;
        for (size_t i = (*each)->first; i < (*each)->end; i++)
            emit_instruction(e, all[i], i + 1 < (*each)->end ? all[i + 1] : NULL);
        (*each)->end_pc = e->length;
    }
    emit(e, JVM_OPC_nop, 1);
}

/* Where a copy's instructions from `pc` on begin in the result. */
static uint32_t boundary(const expansion *e, const copy *owner, uint32_t pc)
{
    for (size_t i = owner->first; i < owner->end; i++)
        if (e->instructions.items[i]->pc >= pc) return e->instructions.items[i]->new_pc;
    return owner->end_pc;
}

static bool copy_handlers(expansion *e)
{
    MJ_VEC_EACH (each, &e->copies) {
        for (uint32_t i = 0; (*each)->first < (*each)->end && i < e->code->handler_count; i++) {
            mj_handler handler = e->code->handlers[i];
            handler.start = boundary(e, *each, handler.start);
            handler.end = boundary(e, *each, handler.end);
            handler.target = new_pc_of(e, *each, handler.target);
            if (handler.start < handler.end) MJ_VEC_PUSH(e->pool, &e->handlers, handler);
        }
        if (!is_within_limits(e)) return false;
    }
    return true;
}

static bool find_instructions(expansion *e)
{
    const mj_code *code = e->code;
    e->starts = MJ_ARENA_ARRAY(&e->arena, bool, code->length + 1);
    e->starts[code->length] = true;
    mj_bytecode op;
    for (uint32_t pc = 0; pc < code->length; pc = op.next) {
        if (!mj_bytecode_decode(code, pc, &op)) return refuse(e, "Illegal instruction found");
        e->starts[pc] = true;
    }
    for (const mj_handler *handler = code->handlers; handler < code->handlers + code->handler_count;
         handler++)
        if (!e->starts[handler->start] || !e->starts[handler->end] || !e->starts[handler->target])
            return refuse_as(e, "java/lang/ClassFormatError", "Illegal exception table range");
    return true;
}

static bool expand(expansion *e, mj_code *code)
{
    if (!find_instructions(e) || !find_copies(e)) return false;
    emit_copies(e);
    if (!is_within_limits(e) || !copy_handlers(e)) return false;
    mj_arena *kept = code->file->arena;
    e->bytes = MJ_ARENA_ARRAY(kept, uint8_t, e->length);
    e->original_pcs = MJ_ARENA_ARRAY(kept, uint16_t, e->length);
    emit_copies(e);
    code->original = mj_arena_copy(kept, code, sizeof *code);
    code->bytes = e->bytes;
    code->length = e->length;
    code->original_pcs = e->original_pcs;
    code->handlers = mj_arena_copy(kept, e->handlers.items, e->handlers.count * sizeof(mj_handler));
    code->handler_count = (uint32_t)e->handlers.count;
    return true;
}

static bool has_jsr(const mj_code *code)
{
    mj_bytecode op;
    for (uint32_t pc = 0; mj_bytecode_decode(code, pc, &op); pc = op.next)
        if (op.opcode == JVM_OPC_jsr) return true;
    return false;
}

bool mj_subroutines_expand(mj_code *code, mj_error *error)
{
    if (code->file->major >= NO_SUBROUTINES_SINCE || !has_jsr(code)) return true;
    mj_pool *pool = code->file->arena->pool;
    expansion e = {.code = code, .error = error, .arena = {.pool = pool}, .pool = pool};
    bool expanded = expand(&e, code);
    mj_table_free(pool, &e.owned);
    MJ_VEC_FREE(pool, &e.copies);
    MJ_VEC_FREE(pool, &e.instructions);
    MJ_VEC_FREE(pool, &e.handlers);
    mj_arena_free(&e.arena);
    return expanded;
}
