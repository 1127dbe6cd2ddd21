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

static void follow(walk *w, uint32_t pc)
{
    uint16_t depth = w->points[pc].depth;
    for (mj_bytecode op; mj_bytecode_decode(w->code, pc, &op);) {
        mj_stack_effect effect = mj_bytecode_effect(w->code, &op);
        depth = (uint16_t)(depth - effect.pops + effect.pushes);
        for (uint32_t i = 0; i < mj_bytecode_target_count(&op); i++)
            reach_target(w, mj_bytecode_target(&op, pc, i), depth);
        pc = op.next;
        if (!mj_bytecode_continues(&op) || w->points[pc].reached) return;
        w->points[pc] = (mj_flow_point){.reached = true, .depth = depth};
    }
}

static bool guards_reached_code(const walk *w, const mj_handler *handler)
{
    for (uint32_t pc = handler->start; pc < handler->end; pc++)
        if (w->points[pc].reached) return true;
    return false;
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
    /* A handler of dead code is dead too: inference has not checked it. */
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t i = 0; i <= code->handler_count; i++) {
            for (; w.pending_count; grew = true) follow(&w, w.pending[--w.pending_count]);
            if (i == code->handler_count) break;
            const mj_handler *handler = &code->handlers[i];
            if (!w.points[handler->target].is_target && guards_reached_code(&w, handler))
                reach_target(&w, handler->target, 1);
        }
    }
    return w.points;
}
