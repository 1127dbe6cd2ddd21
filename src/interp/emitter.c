#include "interp/emitter.h"

#include "interp/pairs.h"

int32_t mj_local_slot(const mj_emitter *e, uint32_t index)
{
    return (int32_t)(index * sizeof(mj_slot)) - (int32_t)e->method->locals_size;
}

int32_t mj_operand_slot(uint32_t depth)
{
    return (int32_t)(MJ_FRAME_HEADER + depth * sizeof(mj_slot));
}

/* ---- Instructions ---- */

mj_instruction *mj_emit(mj_emitter *e, mj_op op, int32_t a, int32_t b)
{
    mj_site site = e->site;
    site.op = op;
    MJ_VEC_PUSH(&e->vm->pool, &e->out->sites, site);
    MJ_VEC_PUSH(&e->vm->pool, &e->out->instructions, {.handler = mj_handlers[op], .a = a, .b = b});
    return &e->out->instructions.items[e->out->instructions.count - 1];
}

mj_instruction *mj_emit_unresolved(mj_emitter *e, mj_op op, int32_t a, int32_t b)
{
    mj_instruction *instruction = mj_emit(e, op, a, b);
    instruction->handler = mj_handlers[MJ_OP_RESOLVE];
    return instruction;
}

void mj_emit_target(mj_emitter *e, uint32_t pc)
{
    size_t last = e->out->instructions.count - 1;
    e->out->instructions.items[last].d = (int32_t)pc;
    MJ_VEC_PUSH(&e->vm->pool, &e->out->jumps, (uint32_t)last);
}

mj_op mj_recent_op(const mj_emitter *e, size_t back)
{
    size_t count = e->out->sites.count;
    return count >= e->merge_from + back ? e->out->sites.items[count - back].op : MJ_OP_NONE;
}

/* Makes the last instruction, if it is a plain move, into `op` with these further operands. */
static bool extend_move(mj_emitter *e, mj_op op, int32_t c, int32_t d)
{
    size_t count = e->out->instructions.count;
    if (mj_recent_op(e, 1) != MJ_OP_MOVE) return false;
    mj_instruction *move = &e->out->instructions.items[count - 1];
    e->out->sites.items[count - 1].op = (uint16_t)op;
    move->handler = mj_handlers[op];
    move->c = c;
    move->d = d;
    return true;
}

void mj_emit_move(mj_emitter *e, int32_t to, int32_t from)
{
    if (to != from && !extend_move(e, MJ_OP_MOVE_TWO, to, from)) mj_emit(e, MJ_OP_MOVE, to, from);
}

static void emit_entry(mj_emitter *e, int32_t to, const mj_stack_entry *entry)
{
    if (entry->source)
        mj_emit_move(e, to, entry->source);
    else if (entry->number.bits > UINT32_MAX || !extend_move(e, MJ_OP_MOVE_AND_CONSTANT, to, entry->number.i))
        mj_emit(e, MJ_OP_CONSTANT, to, 0)->number = entry->number;
}

void mj_emit_tick(mj_emitter *e)
{
    mj_emit_safepoint(e);
    e->site.role = MJ_ROLE_TICK;
    mj_emit(e, MJ_OP_TICK, 0, 0);
    e->site.role = MJ_ROLE_WORK;
}

/* ---- The operand stack ---- */

static mj_stack_entry *pending_at(const mj_emitter *e, uint32_t depth)
{
    return depth < MJ_PENDING_DEPTH && e->stack[depth].is_pending ? (mj_stack_entry *)&e->stack[depth] : NULL;
}

static uint32_t pending_limit(const mj_emitter *e)
{
    return MJ_MIN(e->depth, (uint32_t)MJ_PENDING_DEPTH);
}

void mj_emit_safepoint(mj_emitter *e)
{
    e->site.first_pending = (uint32_t)e->out->pendings.count;
    for (uint32_t depth = 0; depth < pending_limit(e); depth++) {
        const mj_stack_entry *entry = pending_at(e, depth);
        if (entry)
            MJ_VEC_PUSH(&e->vm->pool, &e->out->pendings,
                        {mj_operand_slot(depth), entry->source, entry->number});
    }
    e->site.pending_count = (uint8_t)(e->out->pendings.count - e->site.first_pending);
}

static void settle(mj_emitter *e, uint32_t depth)
{
    mj_stack_entry *entry = pending_at(e, depth);
    if (!entry) return;
    emit_entry(e, mj_operand_slot(depth), entry);
    entry->is_pending = false;
}

void mj_settle_from(mj_emitter *e, uint32_t depth)
{
    for (; depth < pending_limit(e); depth++) settle(e, depth);
}

/* A long or double also takes the next local, after which the collector no longer updates that one. */
static bool depends_on_local(const mj_emitter *e, uint32_t depth, uint32_t index, int width)
{
    const mj_stack_entry *entry = pending_at(e, depth);
    return entry && entry->source >= mj_local_slot(e, index) &&
           entry->source < mj_local_slot(e, index + width);
}

void mj_settle_local(mj_emitter *e, uint32_t index, int width)
{
    for (uint32_t depth = 0; depth < pending_limit(e); depth++)
        if (depends_on_local(e, depth, index, width)) settle(e, depth);
}

void mj_push_settled(mj_emitter *e, int width)
{
    for (; width > 0; width--, e->depth++)
        if (e->depth < MJ_PENDING_DEPTH) e->stack[e->depth].is_pending = false;
}

void mj_emit_begin(mj_emitter *e, uint32_t pc, bool falls_in)
{
    if (e->shape[pc].is_target || !falls_in) {
        if (falls_in) mj_settle_from(e, 0);
        e->depth = e->shape[pc].depth;
        for (uint32_t depth = 0; depth < pending_limit(e); depth++) e->stack[depth].is_pending = false;
        e->merge_from = e->out->instructions.count;
    }
    MJ_ASSERT(e->depth == e->shape[pc].depth);
    e->out->starts.items[pc] = (uint32_t)e->out->instructions.count;
    e->site = (mj_site){.pc = pc};
}

static void push(mj_emitter *e, mj_stack_entry entry, int width)
{
    uint32_t depth = e->depth;
    mj_push_settled(e, width);
    if (e->folds && depth < MJ_PENDING_DEPTH)
        e->stack[depth] = entry;
    else
        emit_entry(e, mj_operand_slot(depth), &entry);
}

void mj_push_copy(mj_emitter *e, int32_t source, int width)
{
    push(e, (mj_stack_entry){.is_pending = true, .source = source}, width);
}

void mj_push_constant(mj_emitter *e, mj_slot number, int width)
{
    push(e, (mj_stack_entry){.is_pending = true, .number = number}, width);
}

void mj_push_duplicate(mj_emitter *e, int width)
{
    for (int i = 0; i < width; i++) {
        const mj_stack_entry *entry = pending_at(e, e->depth - width);
        if (entry)
            push(e, *entry, 1);
        else
            mj_push_copy(e, mj_operand_slot(e->depth - width), 1);
    }
}

bool mj_foldable(const mj_emitter *e, uint32_t pc, mj_bytecode *bytecode)
{
    return e->folds && pc < e->code->length && !e->shape[pc].is_target &&
           mj_bytecode_decode(e->code, pc, bytecode);
}

static bool is_local_needed(const mj_emitter *e, uint32_t index, int width)
{
    for (uint32_t depth = 0; depth < pending_limit(e); depth++)
        if (depends_on_local(e, depth, index, width)) return true;
    return false;
}

int32_t mj_push_result(mj_emitter *e, int width)
{
    mj_bytecode store;
    uint8_t next = e->code->bytes[e->bytecode.next];
    if (width && next >= JVM_OPC_istore && next <= JVM_OPC_astore_3 &&
        mj_foldable(e, e->bytecode.next, &store) && !is_local_needed(e, store.index, width)) {
        e->bytecode.next = store.next;
        return mj_local_slot(e, store.index);
    }
    mj_push_settled(e, width);
    return mj_operand_slot(e->depth - width);
}

int32_t mj_peek(mj_emitter *e, int width)
{
    const mj_stack_entry *entry = pending_at(e, e->depth - width);
    if (entry && entry->source) return entry->source;
    settle(e, e->depth - width);
    return mj_operand_slot(e->depth - width);
}

int32_t mj_pop(mj_emitter *e, int width)
{
    int32_t slot = mj_peek(e, width);
    e->depth -= width;
    return slot;
}

bool mj_peek_constant(const mj_emitter *e, int width, mj_slot *number)
{
    const mj_stack_entry *entry = pending_at(e, e->depth - width);
    if (!entry || entry->source) return false;
    *number = entry->number;
    return true;
}

bool mj_pop_constant(mj_emitter *e, int width, mj_slot *number)
{
    if (!mj_peek_constant(e, width, number)) return false;
    e->depth -= width;
    return true;
}

void mj_pop_into_local(mj_emitter *e, uint32_t index, int width)
{
    e->depth -= width;
    mj_settle_local(e, index, width);
    const mj_stack_entry *entry = pending_at(e, e->depth);
    emit_entry(e, mj_local_slot(e, index),
               entry ? entry : &(mj_stack_entry){.source = mj_operand_slot(e->depth)});
}

/* ---- Finishing ---- */

static void resolve_jump(const mj_emitter *e, uint32_t from, int32_t *target)
{
    *target = ((int32_t)e->out->starts.items[*target] - (int32_t)from) * (int32_t)sizeof(mj_instruction);
}

static void resolve_switch(const mj_emitter *e, uint32_t from, mj_switch *table)
{
    resolve_jump(e, from, &table->otherwise);
    for (int32_t i = 0; i < table->count; i++) resolve_jump(e, from, &table->cases[i].jump);
}

#define KEEP(arena, vec) mj_arena_copy(arena, (vec).items, (vec).count * sizeof *(vec).items)

mj_translation *mj_emit_finish(mj_emitter *e)
{
    mj_emitter_buffers *out = e->out;
    MJ_VEC_EACH (from, &out->jumps) resolve_jump(e, *from, &out->instructions.items[*from].d);
    for (uint32_t i = 0; i < out->sites.count; i++)
        if (out->sites.items[i].op == MJ_OP_TABLE_SWITCH || out->sites.items[i].op == MJ_OP_LOOKUP_SWITCH)
            resolve_switch(e, i, out->instructions.items[i].pointer);

    mj_arena *arena = &e->method->holder->owner->arena;
    mj_translation *translation = MJ_ARENA_NEW(arena, mj_translation);
    translation->instructions = KEEP(arena, out->instructions);
    translation->sites = KEEP(arena, out->sites);
    translation->pendings = KEEP(arena, out->pendings);
    translation->count = (uint32_t)out->instructions.count;
    translation->catchers = e->catchers;
    for (size_t i = 0; i < translation->count; i++) mj_pair(translation, i);
    out->instructions.count = out->sites.count = out->pendings.count = out->jumps.count = 0;
    return translation;
}
