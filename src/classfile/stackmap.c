/* Verification by type checking (JVMS 4.10.1), against the frames of the StackMapTable (JVMS 4.7.4). */
#include <stdio.h>

#include "classfile/analysis.h"
#include "classfile/reader.h"

/* The first frame type of each range. */
enum {
    SAME = 0,
    ONE_OPERAND = 64,
    RESERVED = 128,
    ONE_OPERAND_FAR = 247,
    CHOP = 248,
    SAME_FAR = 251,
    FULL = 255
};

#define MALFORMED "StackMapTable format error: "

static void reject_table(mj_analysis *a, const char *message)
{
    a->is_unreadable |= !a->failed;
    mj_reject_format(a, message);
}

static mj_vtype read_type(mj_analysis *a, mj_reader *in)
{
    uint8_t kind = mj_reader_u8(in);
    if (kind < JVM_ITEM_Object) return kind;
    uint16_t detail = mj_reader_u16(in);
    if (in->overran && kind <= JVM_ITEM_Uninitialized) return JVM_ITEM_Top;
    if (kind == JVM_ITEM_Object) {
        if (mj_constant_tag_at(a->code->file, detail) == MJ_CONSTANT_CLASS)
            return mj_vtype_of_class(a, detail);
        reject_table(a, MALFORMED "bad class index");
    } else if (kind == JVM_ITEM_Uninitialized) {
        if (mj_analysis_is_instruction(a, detail) && a->code->bytes[detail] == JVM_OPC_new)
            return mj_vtype_make(kind, detail);
        mj_reject_format_in_method(a, MALFORMED "bad offset for Uninitialized");
    } else {
        reject_table(a, MALFORMED "bad verification type");
    }
    return JVM_ITEM_Top;
}

/* Adds `count` types to the `*used` that `slots` has. */
static void read_types(mj_analysis *a, mj_reader *in, unsigned count, mj_vtype *slots, uint32_t *used,
                       uint32_t limit)
{
    bool fit = true;
    for (; count && !a->failed && !in->overran; count--) {
        mj_vtype type = read_type(a, in);
        fit &= *used + mj_vtype_is_wide(type) < limit;
        if (!fit) continue;
        slots[(*used)++] = type;
        if (mj_vtype_is_wide(type)) slots[(*used)++] = JVM_ITEM_Top;
    }
    if (!fit && !in->overran) mj_reject_format_in_method(a, MALFORMED "bad type array size");
}

static void chop(mj_analysis *a, unsigned count)
{
    mj_type_frame *frame = &a->frame;
    for (; count && frame->local_count; count--)
        frame->local_count -=
            frame->local_count > 1 && mj_vtype_is_wide(frame->locals[frame->local_count - 2]) ? 2 : 1;
    if (count) mj_reject_format_in_method(a, MALFORMED "bad type array size");
}

/* Turns the current frame into the table's next, and returns whether its locals are different. */
static bool read_frame(mj_analysis *a, mj_reader *in, uint8_t kind)
{
    mj_type_frame *frame = &a->frame;
    unsigned operands = (kind >= ONE_OPERAND && kind < RESERVED) || kind == ONE_OPERAND_FAR;
    if (kind >= RESERVED && kind < ONE_OPERAND_FAR) reject_table(a, MALFORMED "reserved frame type");
    if (kind >= CHOP && kind < SAME_FAR) chop(a, SAME_FAR - kind);
    if (kind == FULL) frame->local_count = 0;
    if (kind > SAME_FAR)
        read_types(a, in, kind == FULL ? mj_reader_u16(in) : kind - SAME_FAR, frame->locals,
                   &frame->local_count, a->code->max_locals);
    frame->depth = 0;
    read_types(a, in, kind == FULL ? mj_reader_u16(in) : operands, frame->stack, &frame->depth,
               a->code->max_stack);
    return kind >= CHOP && kind != SAME_FAR;
}

static bool has_uninitialised_this(const mj_vtype *types, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (types[i] == JVM_ITEM_UninitializedThis) return true;
    return false;
}

/* Frames with the same locals share them. */
static void read_table(mj_analysis *a, mj_bytes table, mj_type_frame previous)
{
    mj_reader in = mj_reader_over(table);
    uint32_t pc = UINT32_MAX;
    for (unsigned left = mj_reader_u16(&in); left && !a->failed && !in.overran; left--) {
        uint8_t kind = mj_reader_u8(&in);
        pc += 1 + (kind < RESERVED ? kind % ONE_OPERAND : mj_reader_u16(&in));
        if (!in.overran && read_frame(a, &in, kind)) {
            previous.local_count = a->frame.local_count;
            previous.locals = mj_analysis_store(a, a->frame.locals, previous.local_count);
            previous.this_uninitialised = has_uninitialised_this(previous.locals, previous.local_count);
        }
        if (in.overran) break;
        if (!mj_analysis_is_instruction(a, pc)) {
            mj_reject(a, "Invalid stackmap specification.", "StackMapTable error: bad offset");
            return;
        }
        mj_type_frame *frame = a->frames[pc] = mj_arena_copy(a->arena, &previous, sizeof previous);
        frame->depth = a->frame.depth;
        frame->stack = mj_analysis_store(a, a->frame.stack, frame->depth);
        frame->this_uninitialised |= has_uninitialised_this(frame->stack, frame->depth);
    }
    if (in.overran) reject_table(a, MALFORMED "access beyond the end of attribute");
    if (in.at != in.end) reject_table(a, MALFORMED "wrong attribute size");
}

/* Either there is a `reason`, or the type at `site` is not `wanted`. */
static void reject_edge(mj_analysis *a, uint32_t target, mj_edge edge, const char *reason, mj_type_site site,
                        mj_vtype wanted)
{
    char message[80], origin[40];
    snprintf(message, sizeof message,
             edge == MJ_EDGE_NEXT     ? "Instruction type does not match stack map"
             : edge == MJ_EDGE_BRANCH ? "Inconsistent stackmap frames at branch target %u"
                                      : "Stack map does not match the one at exception handler %u",
             target);
    snprintf(origin, sizeof origin, "stack map, %s[%u]", site.on_stack ? "stack" : "locals", site.slot);
    a->pc = target;
    if (reason)
        mj_reject(a, reason, "%s", message);
    else
        mj_reject_type(a, message, site, wanted, origin);
}

static void check_edge(mj_analysis *a, const mj_type_frame *frame, uint32_t target, mj_edge edge)
{
    int32_t offset = (int32_t)(target - a->pc);
    if (offset < -UINT16_MAX || offset > UINT16_MAX)
        mj_reject(a, NULL, "Illegal target of jump or branch (bci %u + offset %d)", a->pc, offset);
    const mj_type_frame *declared = target < a->code->length ? a->frames[target] : NULL;
    if (!declared) {
        mj_reject(a, "Expected stackmap frame at this location.",
                  "Expecting a stackmap frame at branch target %d", (int32_t)target);
        return;
    }
    if (frame->depth != declared->depth)
        reject_edge(a, target, edge, "Current frame's stack size doesn't match stackmap.", (mj_type_site){0},
                    0);
    if (!mj_analysis_spend(a, declared->local_count + declared->depth)) return;
    for (uint32_t i = 0; i < declared->local_count && !a->failed; i++)
        if (!mj_vtype_is_assignable(a, mj_type_frame_local(frame, i), declared->locals[i]))
            reject_edge(a, target, edge, NULL, (mj_type_site){frame, false, i}, declared->locals[i]);
    for (uint32_t i = 0; i < declared->depth && !a->failed; i++)
        if (!mj_vtype_is_assignable(a, frame->stack[i], declared->stack[i]))
            reject_edge(a, target, edge, NULL, (mj_type_site){frame, true, i}, declared->stack[i]);
    if (frame->this_uninitialised && !declared->this_uninitialised)
        reject_edge(a, target, edge, "Current frame's flags are not assignable to stack map frame's.",
                    (mj_type_site){0}, 0);
}

static void check_variable_ranges(mj_analysis *a)
{
    mj_rows rows = mj_rows_begin(a->code->file, a->code->attributes);
    for (const uint8_t *row;
         !a->failed && (row = mj_rows_next(&rows, "LocalVariableTable", MJ_VARIABLE_ROW));) {
        uint32_t start = mj_read_u16(row), end = start + mj_read_u16(row + 2);
        if (!mj_analysis_is_instruction(a, start))
            mj_reject_format_in_method(a, "Illegal local variable table start_pc %u", start);
        if (end != a->code->length && !mj_analysis_is_instruction(a, end))
            mj_reject_format_in_method(a, "Illegal local variable table length %u", end - start);
    }
}

void mj_analysis_check(mj_analysis *a)
{
    check_variable_ranges(a);
    mj_type_frame first = a->frame;
    first.locals = mj_analysis_store(a, first.locals, first.local_count);
    first.stack = first.locals;
    mj_bytes table = mj_attribute_find(a->code->file, a->code->attributes, "StackMapTable");
    if (table.size) read_table(a, table, first);
    mj_analysis_load(a, &first);
    a->flow_to = check_edge;

    bool falls_in = true;
    while (a->pc < a->code->length && !a->failed) {
        if (a->frames[a->pc]) {
            if (falls_in) check_edge(a, &a->frame, a->pc, MJ_EDGE_NEXT);
            mj_analysis_load(a, a->frames[a->pc]);
        } else if (!falls_in) {
            mj_reject(a, NULL, "Expecting a stack map frame");
        }
        mj_bytecode op = {0};
        mj_analysis_step(a, &op);
        falls_in = mj_bytecode_continues(&op);
        a->pc = op.next;
    }
    if (falls_in) mj_reject(a, NULL, "Control flow falls through code end");
}
