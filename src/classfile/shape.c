/* Which instructions are reached, and how deep the operand stack is at each. */
#include "base/vec.h"
#include "classfile/flow.h"
#include "classfile/opcodes.h"

typedef struct {
    const mj_code *code;
    mj_flow_point *points;
    mj_pool *pool;
    MJ_VEC(uint32_t) pending; /* reached, but not yet followed */
} walk;

static void reach_target(walk *w, uint32_t pc, uint16_t depth)
{
    mj_flow_point *point = &w->points[pc];
    if (!point->reached) MJ_VEC_PUSH(w->pool, &w->pending, pc);
    point->reached = point->is_target = true;
    point->depth = depth;
}

/* Steps over an instruction whose operands matter. Returns whether the next one can follow it. */
static bool step(walk *w, uint32_t *pc, uint16_t *depth)
{
    mj_bytecode op;
    mj_bytecode_decode(w->code, *pc, &op);
    mj_stack_effect effect = mj_bytecode_effect(w->code, &op);
    w->points[*pc].pops = (uint16_t)effect.pops;
    *depth = (uint16_t)(*depth - effect.pops + effect.pushes);
    for (uint32_t i = 0; i < mj_bytecode_target_count(&op); i++)
        reach_target(w, mj_bytecode_target(&op, *pc, i), *depth);
    *pc = op.next;
    return mj_bytecode_continues(&op);
}

/* Follows straight-line code, and returns where it ends. */
static uint32_t follow(walk *w, uint32_t pc)
{
    for (uint16_t depth = w->points[pc].depth; pc < w->code->length;) {
        const mj_opcode_info *info = &mj_opcode_table[w->code->bytes[pc]];
        if (info->is_plain) {
            depth = (uint16_t)(depth - info->pop_count + info->push_count);
            pc += info->length;
        } else if (!step(w, &pc, &depth)) {
            break;
        }
        if (w->points[pc].reached) break;
        w->points[pc] = (mj_flow_point){.reached = true, .depth = depth};
    }
    return pc;
}

const mj_flow_point *mj_flow_shape(mj_arena *scratch, const mj_code *code)
{
    walk w = {code, MJ_ARENA_ARRAY(scratch, mj_flow_point, code->length + 1), .pool = scratch->pool};
    w.points[0].reached = true;
    for (uint32_t start = 0;; start = MJ_VEC_POP(&w.pending)) {
        uint32_t end = follow(&w, start);
        /* A handler of dead code stays dead: inference has not checked it. */
        for (uint32_t i = 0; i < code->handler_count; i++)
            if (code->handlers[i].start < end && start < code->handlers[i].end)
                reach_target(&w, code->handlers[i].target, 1);
        if (!w.pending.count) break;
    }
    MJ_VEC_FREE(w.pool, &w.pending);
    return w.points;
}
