/* Which instructions are reached, and how deep the operand stack is at each. */
#include "classfile/flow.h"
#include "classfile/opcodes.h"

typedef struct {
    const mj_code *code;
    mj_flow_point *points;
    uint32_t *pending; /* reached, but not yet followed */
    uint32_t pending_count;
} walk;

static void reach_target(walk *w, uint32_t pc, uint16_t depth)
{
    if (!w->points[pc].reached) w->pending[w->pending_count++] = pc;
    w->points[pc] = (mj_flow_point){.reached = true, .is_target = true, .depth = depth};
}

/* Follows straight-line code, and returns where it ends. */
static uint32_t follow(walk *w, uint32_t pc)
{
    uint16_t depth = w->points[pc].depth;
    for (mj_bytecode op; mj_bytecode_decode(w->code, pc, &op);) {
        mj_stack_effect effect = mj_bytecode_effect(w->code, &op);
        depth = (uint16_t)(depth - effect.pops + effect.pushes);
        for (uint32_t i = 0; i < mj_bytecode_target_count(&op); i++)
            reach_target(w, mj_bytecode_target(&op, pc, i), depth);
        pc = op.next;
        if (!mj_bytecode_continues(&op) || w->points[pc].reached) break;
        w->points[pc] = (mj_flow_point){.reached = true, .depth = depth};
    }
    return pc;
}

const mj_flow_point *mj_flow_shape(mj_arena *scratch, const mj_code *code)
{
    walk w = {
        .code = code,
        .points = MJ_ARENA_ARRAY(scratch, mj_flow_point, code->length + 1),
        .pending = MJ_ARENA_ARRAY(scratch, uint32_t, code->length),
        .pending_count = 1,
    };
    w.points[0].reached = true;
    while (w.pending_count) {
        uint32_t start = w.pending[--w.pending_count], end = follow(&w, start);
        /* A handler of dead code stays dead: inference has not checked it. */
        for (uint32_t i = 0; i < code->handler_count; i++)
            if (code->handlers[i].start < end && start < code->handlers[i].end)
                reach_target(&w, code->handlers[i].target, 1);
    }
    return w.points;
}
