/* Type inference (JVMS 4.10.2), which verifies old class files and gives every method its reference maps. */
#include "classfile/analysis.h"

struct mj_flow {
    mj_analysis *analysis; /* its current frame is scratch space for mj_flow_letters */
};

static mj_type_frame *copy_frame(mj_analysis *a, const mj_type_frame *frame)
{
    mj_type_frame *copy = mj_arena_copy(a->arena, frame, sizeof *frame);
    copy->locals = mj_analysis_store(a, frame->locals, frame->local_count);
    copy->stack = mj_analysis_store(a, frame->stack, frame->depth);
    return copy;
}

/* Returns whether `known` changed. */
static bool merge_frames(mj_analysis *a, mj_type_frame *known, const mj_type_frame *frame)
{
    if (known->depth != frame->depth) {
        mj_reject(a, NULL, "Inconsistent stack height %u != %u", frame->depth, known->depth);
        return false;
    }
    bool changed = frame->this_uninitialised && !known->this_uninitialised;
    known->this_uninitialised |= frame->this_uninitialised;
    for (uint32_t i = 0; i < known->local_count; i++) {
        mj_vtype merged = mj_vtype_merge(a, known->locals[i], mj_type_frame_local(frame, i));
        changed |= merged != known->locals[i];
        known->locals[i] = merged;
    }
    while (known->local_count && known->locals[known->local_count - 1] == JVM_ITEM_Top &&
           !(known->local_count > 1 && mj_vtype_is_wide(known->locals[known->local_count - 2])))
        known->local_count--;
    for (uint32_t i = 0; i < known->depth; i++) {
        mj_vtype merged = mj_vtype_merge(a, known->stack[i], frame->stack[i]);
        if (merged == known->stack[i]) continue;
        if (merged == JVM_ITEM_Top) mj_reject(a, NULL, "Mismatched stack types");
        known->stack[i] = merged;
        changed = true;
    }
    return changed;
}

static void merge_edge(mj_analysis *a, const mj_type_frame *frame, uint32_t target, mj_edge edge)
{
    if (!mj_analysis_is_instruction(a, target)) {
        mj_reject(a, NULL,
                  edge == MJ_EDGE_NEXT ? "Control flow falls through code end"
                                       : "Illegal target of jump or branch");
        return;
    }
    mj_type_frame *known = a->frames[target];
    if (!mj_analysis_spend(a, frame->depth + (known ? known : frame)->local_count)) return;
    if (!known)
        a->frames[target] = copy_frame(a, frame);
    else if (!merge_frames(a, known, frame))
        return;
    a->marks[target] |= MJ_MARK_PENDING;
    a->first_pending = MJ_MIN(a->first_pending, target);
}

static void follow_block(mj_analysis *a, uint32_t start)
{
    mj_analysis_load(a, a->frames[start]);
    mj_bytecode op;
    for (a->pc = start;; a->pc = op.next) {
        mj_analysis_step(a, &op);
        if (a->failed || !mj_bytecode_continues(&op)) return;
        if (op.next == a->code->length || a->marks[op.next] & MJ_MARK_TARGET) break;
    }
    merge_edge(a, &a->frame, op.next, MJ_EDGE_NEXT);
}

/* Sweeps forwards, so that a block usually runs after all that lead to it. Each loop costs another sweep. */
void mj_analysis_infer(mj_analysis *a)
{
    uint32_t length = a->code->length;
    a->flow_to = merge_edge;
    merge_edge(a, &a->frame, 0, MJ_EDGE_NEXT);
    while (a->first_pending < length && mj_analysis_spend(a, length)) {
        uint32_t pc = a->first_pending;
        a->first_pending = length;
        for (; pc < length && !a->failed; pc++) {
            if (!(a->marks[pc] & MJ_MARK_PENDING)) continue;
            a->marks[pc] &= (uint8_t)~MJ_MARK_PENDING;
            follow_block(a, pc);
        }
    }
}

const mj_flow *mj_flow_analyse(mj_arena *arena, const mj_code *code)
{
    mj_flow *flow = MJ_ARENA_NEW(arena, mj_flow);
    flow->analysis = MJ_ARENA_NEW(arena, mj_analysis);
    *flow->analysis = (mj_analysis){.code = code, .arena = arena};
    mj_analysis_begin(flow->analysis);
    mj_analysis_infer(flow->analysis);
    return flow;
}

static char letter_of(mj_vtype type)
{
    static const char letters[] = {
        [JVM_ITEM_Top] = '-',    [JVM_ITEM_Integer] = 'I', [JVM_ITEM_Float] = 'F',
        [JVM_ITEM_Double] = 'D', [JVM_ITEM_Long] = 'J',    [JVM_ITEM_Null] = 'L',
    };
    return letters[type];
}

/* Makes the current frame that of `pc`, unless no path leads there. */
static bool replay(mj_analysis *a, uint32_t pc)
{
    for (a->pc = pc; !a->frames[a->pc];) a->pc--;
    mj_analysis_load(a, a->frames[a->pc]);
    for (mj_bytecode op; a->pc < pc; a->pc = op.next) {
        if (!mj_bytecode_decode(a->code, a->pc, &op) || !mj_bytecode_continues(&op)) return false;
        mj_transfer(a, &op);
    }
    return true;
}

uint16_t mj_flow_letters(const mj_flow *flow, uint32_t pc, char *letters)
{
    mj_analysis *a = flow->analysis;
    memset(letters, '-', a->code->max_locals);
    if (!replay(a, pc)) return 0;
    for (uint32_t i = 0; i < a->frame.local_count; i++) letters[i] = letter_of(a->frame.locals[i]);
    for (uint32_t i = 0; i < a->frame.depth; i++)
        letters[a->code->max_locals + i] = letter_of(a->frame.stack[i]);
    return (uint16_t)a->frame.depth;
}
