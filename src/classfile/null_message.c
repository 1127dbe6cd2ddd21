/* The message of a NullPointerException (JEP 358).
 *
 * It traces each operand to the instruction that pushed it. The trace goes through the code in order and
 * stops on reaching the failed instruction, since what HotSpot has not seen by then changes its wording. */
#include "classfile/descriptor.h"
#include "classfile/flow.h"
#include "classfile/opcodes.h"

#define NO_SOURCE UINT32_MAX

/* The first two are HotSpot's. Past any of them the message says less. */
enum { MOST_LINKS = 5, TRACKED_LOCALS = 64, MOST_STEPS = 1 << 22, MOST_TERMS = 200 };

/* What is known before an instruction. */
typedef struct {
    uint64_t written; /* locals that may no longer hold a parameter */
    uint32_t depth;
    uint32_t sources[]; /* the pc that pushed each operand */
} origins;

typedef struct {
    const mj_code *code;
    mj_arena arena;
    const mj_flow_point *points;
    origins **before;
    size_t steps, terms;
    bool grew;
    mj_text *text;
} trace;

static size_t origins_size(uint32_t depth)
{
    return sizeof(origins) + depth * sizeof(uint32_t);
}

/* As in HotSpot, `state` also forgets what the target does not share, and goes on so to further targets. */
static void merge(trace *t, origins *state, uint32_t pc)
{
    if (pc >= t->code->length || t->steps > MOST_STEPS) return;
    t->steps += state->depth;
    origins *known = t->before[pc];
    if (!known) {
        t->before[pc] = mj_arena_copy(&t->arena, state, origins_size(state->depth));
        t->grew = true;
        return;
    }
    known->written |= state->written;
    for (uint32_t i = 0; i < known->depth; i++)
        if (known->sources[i] != state->sources[i]) known->sources[i] = NO_SOURCE;
    memcpy(state, known, origins_size(known->depth));
}

static void step(trace *t, uint32_t pc, const mj_bytecode *op, origins *state)
{
    const origins *before = t->before[pc];
    memcpy(state, before, origins_size(before->depth));
    if (op->opcode >= JVM_OPC_istore && op->opcode <= JVM_OPC_astore && op->index < TRACKED_LOCALS)
        state->written |= (uint64_t)1 << op->index;
    if (op->opcode != JVM_OPC_checkcast) {
        mj_stack_effect effect = mj_bytecode_effect(t->code, op);
        const uint32_t *popped = before->sources + (state->depth -= (uint32_t)effect.pops);
        for (int i = 0; i < effect.pushes; i++)
            state->sources[state->depth++] =
                mj_opcode_rearranges(op->opcode) ? popped[mj_opcode_table[op->opcode].pushes[i] - '0'] : pc;
    }
    /* HotSpot lets a switch fall through as well. */
    const mj_flow_point *next = &t->points[op->next];
    if (mj_bytecode_continues(op) || (op->cases && next->reached && next->depth == state->depth))
        merge(t, state, op->next);
    for (uint32_t i = 0; i < mj_bytecode_target_count(op); i++)
        merge(t, state, mj_bytecode_target(op, pc, i));
}

static void trace_to(trace *t, uint32_t goal)
{
    const mj_code *code = t->code;
    t->before = MJ_ARENA_ARRAY(&t->arena, origins *, code->length);
    const mj_flow_point *points = t->points = mj_flow_shape(&t->arena, code);
    origins *state = mj_arena_alloc(&t->arena, origins_size(code->max_stack + 1U));
    merge(t, state, 0);
    state->depth = 1;
    state->sources[0] = NO_SOURCE;
    for (uint32_t i = 0; i < code->handler_count; i++) {
        uint32_t target = code->handlers[i].target;
        if (points[target].reached && points[target].depth == 1) merge(t, state, target);
    }
    while (t->grew) {
        t->grew = false;
        mj_bytecode op;
        for (uint32_t pc = 0; mj_bytecode_decode(code, pc, &op); pc = op.next) {
            if ((pc == goal && t->before[pc]) || ++t->steps > MOST_STEPS) return;
            if (t->before[pc]) step(t, pc, &op, state);
        }
    }
}

/* HotSpot drops the package of Object and String, and among parameters of all names that start like them. */
static bool is_shortened(const char *name, bool by_prefix)
{
    size_t length = strlen("java/lang/Object") + !by_prefix;
    return !strncmp(name, "java/lang/Object", length) || !strncmp(name, "java/lang/String", length);
}

static void add_member(trace *t, const mj_member_ref *member)
{
    const char *owner = mj_constant_name(t->code->file, member->owner_index)->text;
    if (is_shortened(owner, false)) owner += strlen("java/lang/");
    mj_text_add_dotted(t->text, owner, strlen(owner));
    mj_text_format(t->text, ".%s", member->name->text);
}

static void add_method(trace *t, uint16_t index)
{
    mj_member_ref method = mj_constant_member(t->code->file, index);
    add_member(t, &method);
    mj_text_add(t->text, "(");
    const char *first = method.descriptor->text + 1;
    for (const char *type = first; *type != ')'; type = mj_type_end(type)) {
        const char *element = type + strspn(type, "[");
        mj_text name = {.pool = t->text->pool};
        mj_text_add_type(&name, type);
        size_t dropped = *element == 'L' && is_shortened(element + 1, true) ? strlen("java.lang.") : 0;
        mj_text_format(t->text, "%s%s", type == first ? "" : ", ", name.data + dropped);
        mj_text_free(&name);
    }
    mj_text_add(t->text, ")");
}

/* 0 for `this`, 1 for the first parameter, and -1 for a local that is neither. */
static int parameter_number(const mj_member_info *method, int slot)
{
    int end = !(method->access & MJ_ACC_STATIC), number = 0;
    for (const char *type = method->descriptor->text + 1; slot >= end; type = mj_type_end(type), number++) {
        if (*type == ')') return -1;
        end += mj_type_slots(*type);
    }
    return number;
}

static void add_local(trace *t, uint32_t pc, uint16_t slot, uint64_t written)
{
    const mj_symbol *name, *descriptor;
    int number =
        slot < TRACKED_LOCALS && !(written >> slot & 1) ? parameter_number(t->code->method, slot) : -1;
    if (mj_code_local(t->code, pc, slot, &name, &descriptor))
        mj_text_add(t->text, name->text);
    else if (number == 0)
        mj_text_add(t->text, "this");
    else if (number > 0)
        mj_text_format(t->text, "<parameter%d>", number);
    else
        mj_text_format(t->text, "<local%u>", slot);
}

/* Decodes the instruction that pushed an operand, counted from the top, and returns its pc. */
static uint32_t find_source(const trace *t, uint32_t pc, uint32_t operand, mj_bytecode *op)
{
    const origins *state = t->before[pc];
    uint32_t source = state ? state->sources[state->depth - 1 - operand] : NO_SOURCE;
    return mj_bytecode_decode(t->code, source, op) ? source : NO_SOURCE;
}

static bool is_call(uint8_t opcode)
{
    return opcode >= JVM_OPC_invokevirtual && opcode <= JVM_OPC_invokeinterface;
}

/* Adds an operand as source code, following at most `links` fields and elements. */
static bool add_operand(trace *t, uint32_t pc, uint32_t operand, int links)
{
    mj_bytecode op;
    uint32_t source = find_source(t, pc, operand, &op);
    if (source == NO_SOURCE || !links || ++t->terms > MOST_TERMS) return false;
    switch (op.opcode) {
    case JVM_OPC_iload:
    case JVM_OPC_aload: add_local(t, source, op.index, t->before[pc]->written); return true;
    case JVM_OPC_aconst_null: mj_text_add(t->text, "null"); return true;
    case JVM_OPC_sipush:
        mj_text_format(t->text, "%d",
                       t->code->bytes[source] == JVM_OPC_sipush ? (uint16_t)op.value : op.value);
        return true;
    case JVM_OPC_iaload:
    case JVM_OPC_aaload:
        mj_text_add(t->text, add_operand(t, source, 1, links - 1) ? "[" : "<array>[");
        mj_text_add(t->text, add_operand(t, source, 0, links) ? "]" : "...]");
        return true;
    case JVM_OPC_getstatic: {
        mj_member_ref field = mj_constant_member(t->code->file, op.index);
        add_member(t, &field);
        return true;
    }
    case JVM_OPC_getfield:
        if (add_operand(t, source, 0, links - 1)) mj_text_add(t->text, ".");
        mj_text_add(t->text, mj_constant_member(t->code->file, op.index).name->text);
        return true;
    default:
        if (is_call(op.opcode)) add_method(t, op.index);
        return is_call(op.opcode);
    }
}

static bool add_action(trace *t, const mj_bytecode *op)
{
    static const char *const elements[] = {"int",    "long",         "float", "double",
                                           "object", "byte/boolean", "char",  "short"};
    const mj_classfile *file = t->code->file;
    switch (op->opcode) {
    case JVM_OPC_iaload ... JVM_OPC_saload:
        mj_text_format(t->text, "Cannot load from %s array", elements[op->opcode - JVM_OPC_iaload]);
        return true;
    case JVM_OPC_iastore ... JVM_OPC_sastore:
        mj_text_format(t->text, "Cannot store to %s array", elements[op->opcode - JVM_OPC_iastore]);
        return true;
    case JVM_OPC_arraylength: mj_text_add(t->text, "Cannot read the array length"); return true;
    case JVM_OPC_athrow: mj_text_add(t->text, "Cannot throw exception"); return true;
    case JVM_OPC_monitorenter: mj_text_add(t->text, "Cannot enter synchronized block"); return true;
    case JVM_OPC_monitorexit: mj_text_add(t->text, "Cannot exit synchronized block"); return true;
    case JVM_OPC_getfield:
    case JVM_OPC_putfield:
        mj_text_format(t->text, "Cannot %s field \"%s\"", op->opcode == JVM_OPC_getfield ? "read" : "assign",
                       mj_constant_member(file, op->index).name->text);
        return true;
    case JVM_OPC_invokevirtual:
    case JVM_OPC_invokespecial:
    case JVM_OPC_invokeinterface:
        if (mj_symbol_is(mj_constant_member(file, op->index).name, "<init>")) return false;
        mj_text_add(t->text, "Cannot invoke \"");
        add_method(t, op->index);
        mj_text_add(t->text, "\"");
        return true;
    default: return false;
    }
}

bool mj_flow_describe_null(const mj_code *code, uint32_t pc, mj_text *message)
{
    trace t = {.code = code, .arena = {.pool = message->pool}, .text = message};
    mj_bytecode op, source;
    if (!mj_bytecode_decode(code, pc, &op) || !add_action(&t, &op)) return false;
    trace_to(&t, pc);
    /* What is dereferenced is always the deepest operand. */
    uint32_t operand = (uint32_t)mj_bytecode_effect(code, &op).pops - 1;
    if (find_source(&t, pc, operand, &source) != NO_SOURCE) {
        mj_text_add(message, is_call(source.opcode) ? " because the return value of \"" : " because \"");
        if (add_operand(&t, pc, operand, MOST_LINKS)) mj_text_add(message, "\" is null");
    }
    mj_arena_free(&t.arena);
    return true;
}
