/* What the drivers of the type analysis share, and the choice between them. */
#include "classfile/analysis.h"

#include "classfile/descriptor.h"

/* The work and memory of verifying grow as blocks times locals. No compiler comes near these. */
enum { MOST_STEPS = 1 << 28, MOST_STORED_SLOTS = 1 << 24 };

enum { STACK_MAPS_SINCE = 50 };

bool mj_analysis_spend(mj_analysis *a, uint64_t steps)
{
    a->steps += steps;
    if (a->steps > MOST_STEPS && a->hierarchy)
        mj_reject(a, NULL, "Method is too complex to verify in %d steps", MOST_STEPS);
    return !a->failed;
}

static void check_memory(mj_analysis *a, uint64_t slots)
{
    if (slots > MOST_STORED_SLOTS && a->hierarchy)
        mj_reject(a, NULL, "Method is too large to verify: its frames have over %d slots", MOST_STORED_SLOTS);
}

mj_vtype *mj_analysis_store(mj_analysis *a, const mj_vtype *types, uint32_t count)
{
    a->stored_slots += count;
    check_memory(a, a->stored_slots);
    return mj_arena_copy(a->arena, types, count * sizeof *types);
}

void mj_analysis_load(mj_analysis *a, const mj_type_frame *frame)
{
    memcpy(a->frame.locals, frame->locals, frame->local_count * sizeof(mj_vtype));
    memcpy(a->frame.stack, frame->stack, frame->depth * sizeof(mj_vtype));
    a->frame.local_count = frame->local_count;
    a->frame.depth = frame->depth;
    a->frame.this_uninitialised = frame->this_uninitialised;
    a->locals_changed = true;
    a->steps += frame->local_count + frame->depth;
}

static void add_parameter(mj_type_frame *frame, mj_vtype type)
{
    frame->locals[frame->local_count++] = type;
    if (mj_vtype_is_wide(type)) frame->locals[frame->local_count++] = JVM_ITEM_Top;
}

/* The format check has seen that the parameters fit. */
static void make_first_frame(mj_analysis *a)
{
    const mj_member_info *method = a->code->method;
    mj_type_frame *frame = &a->frame;
    frame->locals = MJ_ARENA_ARRAY(a->arena, mj_vtype, a->code->max_locals);
    frame->stack = MJ_ARENA_ARRAY(a->arena, mj_vtype, a->code->max_stack);
    if (!(method->access & MJ_ACC_STATIC)) {
        frame->this_uninitialised = mj_symbol_is(method->name, "<init>") && a->this_type != a->object_type;
        add_parameter(frame, frame->this_uninitialised ? JVM_ITEM_UninitializedThis : a->this_type);
    }
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = mj_type_end(type))
        add_parameter(frame, mj_vtype_of_descriptor(a, type));
    a->locals_changed = true;
}

/* HotSpot steps over its private opcodes at first, and refuses them only when it comes to check them. */
static uint32_t private_length(const mj_analysis *a)
{
    static const char lengths[] = "1333333333333333331444243300231333121"; /* from JVM_OPC_MAX + 1 on */
    uint32_t index = a->code->bytes[a->pc] - (JVM_OPC_MAX + 1U);
    return a->hierarchy && !a->by_inference && index < strlen(lengths) ? (uint32_t)(lengths[index] - '0') : 0;
}

static void reject_undecoded(mj_analysis *a)
{
    mj_bytecode op = {0};
    mj_bytecode_decode(a->code, a->pc, &op);
    bool is_cut = op.next > a->code->length && a->code->bytes[a->pc] != JVM_OPC_wide;
    if (!a->by_inference)
        mj_reject(a, NULL, "Bad instruction");
    else if (is_cut)
        mj_reject(a, NULL, "Code stops in the middle of instruction  starting at offset %u", a->pc);
    else
        mj_reject(a, NULL, "Illegal instruction found at offset %u", a->pc);
}

/* Returns how many locals the code can write. A bad target is reported when control goes there. */
static uint32_t mark_instructions(mj_analysis *a)
{
    uint32_t written = 0;
    mj_bytecode op;
    for (a->pc = 0; a->pc < a->code->length; a->pc = op.next) {
        if (!mj_bytecode_decode(a->code, a->pc, &op)) op = (mj_bytecode){.next = a->pc + private_length(a)};
        if (op.next == a->pc || op.next > a->code->length) {
            reject_undecoded(a);
            break;
        }
        a->marks[a->pc] |= MJ_MARK_INSTRUCTION;
        if (op.opcode >= JVM_OPC_istore && op.opcode <= JVM_OPC_astore)
            written = MJ_MAX(written, op.index + 2U);
        for (uint32_t i = 0; i < mj_bytecode_target_count(&op); i++) {
            uint32_t target = mj_bytecode_target(&op, a->pc, i);
            if (target < a->code->length) a->marks[target] |= MJ_MARK_TARGET;
        }
    }
    return written;
}

static void check_handler_pc(mj_analysis *a, const char *what, uint32_t pc, bool is_target)
{
    if (mj_analysis_is_instruction(a, pc) && !(a->by_inference && is_target && !pc)) return;
    if (a->by_inference)
        mj_reject_format(a, is_target ? "Illegal exception table handler" : "Illegal exception table range");
    mj_reject_format_in_method(a, "Illegal exception table %s %u", what, pc);
}

static void check_room_for_thrown(mj_analysis *a)
{
    if (!a->code->max_stack) mj_reject(a, "Exceeded max stack size.", "Operand stack overflow");
}

static void mark_handler(mj_analysis *a, const mj_handler *handler)
{
    a->marks[handler->start] |= MJ_MARK_GUARD_START;
    a->marks[handler->target] |= MJ_MARK_TARGET;
    check_handler_pc(a, "start_pc", handler->start, false);
    if (handler->end != a->code->length) check_handler_pc(a, "end_pc", handler->end, false);
    check_handler_pc(a, "handler_pc", handler->target, true);
    a->pc = handler->target;
    if (a->by_inference) check_room_for_thrown(a); /* even if nothing leads to the handler */
    if (handler->catch_index &&
        !mj_vtype_is_assignable(a, mj_vtype_of_class(a, handler->catch_index), a->throwable_type))
        mj_reject(a, NULL, "Catch type is not a subclass of Throwable in exception handler %u",
                  handler->target);
}

void mj_analysis_begin(mj_analysis *a)
{
    const mj_code *code = a->code;
    a->marks = MJ_ARENA_ARRAY(a->arena, uint8_t, code->length);
    a->frames = MJ_ARENA_ARRAY(a->arena, mj_type_frame *, code->length);
    a->this_type = mj_vtype_of_symbol(a, code->file->name);
    a->object_type = mj_vtype_of_descriptor(a, "Ljava/lang/Object;");
    a->throwable_type = mj_vtype_of_descriptor(a, "Ljava/lang/Throwable;");
    make_first_frame(a);
    uint32_t locals = mark_instructions(a);
    if (a->by_inference) mj_operands_check_all(a);
    for (uint32_t i = 0; i < code->handler_count && !a->failed; i++) mark_handler(a, &code->handlers[i]);

    /* Reference maps cannot be refused, so a method whose maps would be too large is refused here. */
    uint64_t blocks = 0;
    for (uint32_t pc = 0; pc < code->length; pc++) blocks += (a->marks[pc] & MJ_MARK_TARGET) != 0;
    a->pc = 0;
    check_memory(a, blocks * MJ_MAX(locals, a->frame.local_count));
}

static void flow_to_handlers(mj_analysis *a, bool this_uninitialised)
{
    const mj_code *code = a->code;
    mj_vtype thrown;
    mj_type_frame frame = {a->frame.locals, &thrown, a->frame.local_count, 1, this_uninitialised};
    a->steps += code->handler_count;
    for (uint32_t i = 0; i < code->handler_count && !a->failed; i++) {
        const mj_handler *handler = &code->handlers[i];
        if (a->pc < handler->start || a->pc >= handler->end) continue;
        check_room_for_thrown(a);
        thrown = handler->catch_index ? mj_vtype_of_class(a, handler->catch_index) : a->throwable_type;
        a->flow_to(a, &frame, handler->target, MJ_EDGE_EXCEPTION);
    }
    a->locals_changed = false;
}

void mj_analysis_step(mj_analysis *a, mj_bytecode *op)
{
    bool this_uninitialised = a->frame.this_uninitialised;
    if (!mj_bytecode_decode(a->code, a->pc, op))
        mj_reject(a, NULL, "Bad instruction: %x", a->code->bytes[a->pc]);
    if (a->locals_changed || a->marks[a->pc] & MJ_MARK_GUARD_START) flow_to_handlers(a, this_uninitialised);
    if (a->hierarchy && !a->by_inference) mj_operands_check(a, op);
    if (a->failed) return;
    mj_transfer(a, op);
    /* A constructor that throws may have done any part of its work, so its handlers must suit both frames. */
    if (a->locals_changed && op->opcode == JVM_OPC_invokespecial) {
        flow_to_handlers(a, this_uninitialised);
        a->locals_changed = true;
    }
    for (uint32_t i = 0; i < mj_bytecode_target_count(op) && !a->failed; i++)
        a->flow_to(a, &a->frame, mj_bytecode_target(op, a->pc, i), MJ_EDGE_BRANCH);
    mj_analysis_spend(a, 1);
}

/* `a` says what to verify, and how. With no `driver`, only what needs no frames is checked. */
static bool verify(mj_pool *pool, mj_analysis *a, void (*driver)(mj_analysis *a))
{
    mj_arena arena = {.pool = pool};
    a->arena = &arena;
    mj_analysis_begin(a);
    if (!a->failed && driver) driver(a);
    MJ_VEC_EACH (name, &a->names) mj_symbol_release(a->code->file->symbols, *name);
    MJ_VEC_FREE(pool, &a->names);
    MJ_VEC_FREE(pool, &a->parameters);
    mj_table_free(pool, &a->types);
    mj_arena_free(&arena);
    a->arena = NULL;
    return !a->failed;
}

static bool infer(mj_pool *pool, const mj_code *code, const mj_hierarchy *hierarchy, mj_error *error)
{
    mj_analysis a = {.code = code, .hierarchy = hierarchy, .error = error, .by_inference = true}, whole = a;
    whole.code = code->original; /* expanding subroutines drops the code that nothing reaches */
    return (!whole.code || verify(pool, &whole, NULL)) && verify(pool, &a, mj_analysis_infer);
}

bool mj_flow_verify(mj_pool *scratch, const mj_code *code, const mj_hierarchy *hierarchy, mj_error *error)
{
    uint16_t version = code->file->major;
    if (version < STACK_MAPS_SINCE) return infer(scratch, code, hierarchy, error);
    mj_analysis a = {.code = code->original ? code->original : code, .hierarchy = hierarchy, .error = error};
    if (verify(scratch, &a, mj_analysis_check)) return true;

    /* In the first version that has stack maps, they may be missing or wrong (JVMS 4.10). If inference
     * refuses the method too, HotSpot throws its kind of error with the first message. */
    if (version > STACK_MAPS_SINCE || !error->kind || a.is_unreadable) return false;
    mj_error second;
    if (infer(scratch, code, hierarchy, &second)) return true;
    error->kind = second.kind;
    return false;
}
