/* What each instruction does to a frame of types (JVMS 4.10.1.9). The opcode table tells most. */
#include <stdio.h>

#include "classfile/analysis.h"
#include "classfile/descriptor.h"

#define BAD_OPERAND "Bad type on operand stack"

static bool has_room(mj_analysis *a, uint32_t slots)
{
    if (a->frame.depth + slots <= a->code->max_stack) return true;
    mj_reject(a, "Exceeded max stack size.", "Operand stack overflow");
    return false;
}

static bool drop(mj_analysis *a, uint32_t slots)
{
    bool enough = a->frame.depth >= slots;
    if (enough)
        a->frame.depth -= slots;
    else
        mj_reject(a, "Attempt to pop empty stack.", "Operand stack underflow");
    return enough;
}

void mj_transfer_push(mj_analysis *a, mj_vtype type)
{
    if (!has_room(a, 1 + mj_vtype_is_wide(type))) return;
    a->frame.stack[a->frame.depth++] = type;
    if (mj_vtype_is_wide(type)) a->frame.stack[a->frame.depth++] = JVM_ITEM_Top;
}

void mj_transfer_reject_popped(mj_analysis *a, const char *message, mj_vtype wanted)
{
    mj_reject_type(a, message, (mj_type_site){&a->frame, true, a->frame.depth}, wanted, NULL);
}

static bool fits(mj_analysis *a, mj_vtype type, mj_vtype wanted)
{
    return wanted == JVM_ITEM_Null ? mj_vtype_is_reference(type) : mj_vtype_is_assignable(a, type, wanted);
}

/* Returns top on failure. */
mj_vtype mj_transfer_pop_as(mj_analysis *a, mj_vtype wanted, const char *old_message)
{
    if (!drop(a, 1)) return JVM_ITEM_Top;
    if (mj_vtype_is_wide(wanted) && a->frame.stack[a->frame.depth] == JVM_ITEM_Top && !drop(a, 1))
        return JVM_ITEM_Top;
    mj_vtype type = a->frame.stack[a->frame.depth];
    if (fits(a, type, wanted)) return type;
    mj_transfer_reject_popped(a, MJ_WORDS(a, BAD_OPERAND, old_message), wanted);
    return JVM_ITEM_Top;
}

/* The only class that the opcode table asks for, but for Object, is Throwable. */
mj_vtype mj_transfer_pop(mj_analysis *a, mj_vtype wanted)
{
    return mj_transfer_pop_as(a, wanted, "Can only throw Throwable objects");
}

void mj_transfer_replace(mj_analysis *a, mj_vtype from, mj_vtype to)
{
    mj_type_frame *frame = &a->frame;
    a->steps += frame->local_count + frame->depth;
    for (uint32_t i = 0; i < frame->depth; i++)
        if (frame->stack[i] == from) frame->stack[i] = to;
    for (uint32_t i = 0; i < frame->local_count; i++) {
        if (frame->locals[i] != from) continue;
        frame->locals[i] = to;
        a->locals_changed = true;
    }
}

/* The type that a letter of the opcode table stands for. */
static mj_vtype type_of_letter(mj_analysis *a, char letter)
{
    switch (letter) {
    case 'I': return JVM_ITEM_Integer;
    case 'F': return JVM_ITEM_Float;
    case 'J': return JVM_ITEM_Long;
    case 'D': return JVM_ITEM_Double;
    case 'O': return a->object_type;
    case 'T': return a->throwable_type;
    default: return JVM_ITEM_Null;
    }
}

/* `letter` is one of those for arrays in opcodes.h. */
static bool is_array_of(const mj_analysis *a, mj_vtype type, char letter)
{
    if (!mj_vtype_dimensions(a, type)) return type == JVM_ITEM_Null;
    char element = mj_type_letter(mj_vtype_name(a, type)->text + 1);
    if (letter == 'a') return element == 'L';
    return letter == '[' || element == letter - 'a' + 'A' || (letter == 'b' && element == 'Z');
}

static void reject_array(mj_analysis *a, const mj_opcode_info *info, char letter)
{
    char message[80];
    if (!a->by_inference)
        snprintf(message, sizeof message, BAD_OPERAND " in %s", info->name);
    else if (letter == '[')
        snprintf(message, sizeof message, "Expecting to find array on stack");
    else
        snprintf(message, sizeof message, "Expecting to find array of %ss%s on stack",
                 mj_type_keyword((char)(letter - 'a' + 'A')),
                 letter == 'a'   ? " or arrays"
                 : letter == 'b' ? " or Booleans"
                                 : "");
    mj_transfer_reject_popped(a, message, JVM_ITEM_Top);
}

/* Inference lets an object that is not initialised be stored and compared with null, and no more. */
static bool takes_uninitialised(const mj_analysis *a, uint8_t opcode)
{
    return !a->by_inference || opcode == JVM_OPC_astore || opcode == JVM_OPC_ifnull ||
           opcode == JVM_OPC_ifnonnull;
}

/* Returns the deepest operand. */
static mj_vtype pop_operands(mj_analysis *a, const mj_opcode_info *info)
{
    mj_vtype type = JVM_ITEM_Top;
    for (int i = info->pop_count - 1; i >= 0; i--) {
        char letter = info->pops[i];
        if (letter == '-') continue;
        if (letter == 'A' && !takes_uninitialised(a, info->decoded_as)) letter = 'O';
        /* If a long or double is wanted and there is one slot of another type, HotSpot blames the depth,
         * except in a return. */
        bool is_short = a->frame.depth == 1 && mj_type_slots(letter) == 2 && info->control;
        if (is_short && !a->by_inference) drop(a, 2);
        bool wants_array = letter >= 'a' || letter == '[';
        type = mj_transfer_pop(a, wants_array && a->by_inference ? JVM_ITEM_Top : type_of_letter(a, letter));
        if (wants_array && !is_array_of(a, type, letter)) reject_array(a, info, letter);
    }
    return type;
}

/* A long or double is parted exactly when what is taken, or what is put back, starts with its second half. */
static void rearrange(mj_analysis *a, const mj_opcode_info *info)
{
    mj_type_frame *frame = &a->frame;
    mj_vtype taken[4] = {0};
    if (!drop(a, info->pop_count)) return;
    memcpy(taken, frame->stack + frame->depth, info->pop_count * sizeof *taken);
    uint32_t first = info->push_count && taken[0] != JVM_ITEM_Top ? (uint32_t)(info->pushes[0] - '0') : 0;
    if (taken[first] == JVM_ITEM_Top)
        mj_reject_type(a, MJ_WORDS(a, BAD_OPERAND, "Attempt to split long or double on the stack"),
                       (mj_type_site){frame, true, frame->depth + first}, JVM_ITEM_Top, NULL);
    if (!has_room(a, info->push_count)) return;
    for (const char *slot = info->pushes; *slot; slot++) frame->stack[frame->depth++] = taken[*slot - '0'];
}

static bool has_local(mj_analysis *a, uint32_t slot, mj_vtype type, uint32_t limit, const char *message)
{
    if (slot + mj_vtype_is_wide(type) < limit) return true;
    char reason[64];
    snprintf(reason, sizeof reason, "Local index %u is invalid", slot);
    mj_reject(a, reason, "%s", message);
    return false;
}

static mj_vtype read_local(mj_analysis *a, uint32_t slot, mj_vtype wanted)
{
    mj_vtype type = mj_type_frame_local(&a->frame, slot);
    const char *overflow =
        mj_vtype_is_wide(wanted) ? "get long/double overflows locals" : "Local variable table overflow";
    uint32_t limit =
        mj_vtype_is_wide(wanted) && !a->by_inference ? a->frame.local_count : a->code->max_locals;
    if (has_local(a, slot, wanted, limit, overflow) && fits(a, type, wanted)) return type;
    mj_reject_type(a, "Bad local variable type", (mj_type_site){&a->frame, false, slot}, wanted, NULL);
    return wanted;
}

static void write_local(mj_analysis *a, uint32_t slot, mj_vtype type)
{
    mj_type_frame *frame = &a->frame;
    if (!has_local(a, slot, type, a->code->max_locals, "Local variable table overflow") ||
        mj_type_frame_local(frame, slot) == type)
        return;
    uint32_t last = slot + mj_vtype_is_wide(type);
    for (; frame->local_count <= last; a->steps++) frame->locals[frame->local_count++] = JVM_ITEM_Top;
    if (slot > 0 && mj_vtype_is_wide(frame->locals[slot - 1])) frame->locals[slot - 1] = JVM_ITEM_Top;
    frame->locals[last] = JVM_ITEM_Top;
    frame->locals[slot] = type;
    a->locals_changed = true;
}

static void load_constant(mj_analysis *a, const mj_bytecode *op)
{
    static const char *const descriptors[] = {
        [MJ_CONSTANT_INTEGER] = "I",
        [MJ_CONSTANT_FLOAT] = "F",
        [MJ_CONSTANT_LONG] = "J",
        [MJ_CONSTANT_DOUBLE] = "D",
        [MJ_CONSTANT_CLASS] = "Ljava/lang/Class;",
        [MJ_CONSTANT_STRING] = "Ljava/lang/String;",
        [MJ_CONSTANT_METHOD_HANDLE] = "Ljava/lang/invoke/MethodHandle;",
        [MJ_CONSTANT_METHOD_TYPE] = "Ljava/lang/invoke/MethodType;",
    };
    mj_constant_tag tag = mj_constant_tag_at(a->code->file, op->index);
    mj_vtype type = mj_vtype_of_descriptor(
        a, tag == MJ_CONSTANT_DYNAMIC ? mj_member_descriptor(a->code->file, op->index) : descriptors[tag]);
    mj_transfer_push(a, type);
}

/* `value` is what the instruction has popped. */
static void check_return(mj_analysis *a, uint8_t opcode, mj_vtype value)
{
    const char *result = mj_descriptor_result(a->code->method->descriptor->text);
    mj_vtype wanted = mj_vtype_of_descriptor(a, result);
    a->steps += a->code->method->descriptor->length / 8;
    if (opcode == JVM_OPC_return) {
        if (*result != 'V') mj_reject(a, NULL, "Method expects a return value");
        if (a->frame.this_uninitialised)
            mj_reject(a, NULL, "Constructor must call super() or this() before return");
    } else if (*result == 'V') {
        mj_transfer_reject_popped(a, "Method does not expect a return value", JVM_ITEM_Top);
    } else if (!mj_vtype_is_assignable(a, value, wanted)) {
        mj_reject_type(a, "Bad return type", (mj_type_site){&a->frame, true, a->frame.depth}, wanted,
                       "from method signature");
    }
}

static mj_vtype new_object(mj_analysis *a)
{
    /* An object from an earlier time round a loop must not be initialised along with this one. */
    mj_vtype type = mj_vtype_make(JVM_ITEM_Uninitialized, a->pc);
    mj_transfer_replace(a, type, JVM_ITEM_Top);
    return type;
}

/* The type of an 'E' in the opcode table. `operand` is the deepest that was popped. */
static mj_vtype reference_result(mj_analysis *a, const mj_bytecode *op, mj_vtype operand)
{
    if (!a->hierarchy || a->failed) return JVM_ITEM_Null;
    switch (op->opcode) {
    case JVM_OPC_aaload:
        return operand == JVM_ITEM_Null ? operand
                                        : mj_vtype_of_descriptor(a, mj_vtype_name(a, operand)->text + 1);
    case JVM_OPC_new: return new_object(a);
    case JVM_OPC_newarray: return mj_vtype_named(a, &"[Z[C[F[D[B[S[I[J"[2 * (op->value - JVM_T_BOOLEAN)], 2);
    case JVM_OPC_anewarray: return mj_vtype_array_of(a, mj_vtype_of_class(a, op->index));
    default: return mj_vtype_of_class(a, op->index);
    }
}

/* Instructions that the table describes, and what some of them do besides. */
static void follow_table(mj_analysis *a, const mj_bytecode *op, const mj_opcode_info *info)
{
    mj_vtype operand = pop_operands(a, info);
    switch (op->opcode) {
    case JVM_OPC_istore ... JVM_OPC_astore: write_local(a, op->index, operand); break;
    case JVM_OPC_iinc: read_local(a, op->index, JVM_ITEM_Integer); break;
    case JVM_OPC_ireturn ... JVM_OPC_return:
        if (a->hierarchy) check_return(a, op->opcode, operand);
        break;
    case JVM_OPC_multianewarray:
        for (int32_t i = 0; i < op->value; i++) mj_transfer_pop(a, JVM_ITEM_Integer);
        break;
    default: break;
    }
    char result = info->pushes[0];
    if (result)
        mj_transfer_push(a, result == 'E' ? reference_result(a, op, operand) : type_of_letter(a, result));
}

/* Expanded code has a null for a return address, and a goto for a ret. The verifier must see what they were.
 * Returns whether it has dealt with the instruction. */
static bool follow_subroutine(mj_analysis *a, const mj_bytecode *op)
{
    mj_bytecode original;
    mj_bytecode_decode(a->code->original, mj_code_original_pc(a->code, a->pc), &original);
    const mj_type_frame *frame = &a->frame;
    bool has_address = frame->depth && frame->stack[frame->depth - 1] == MJ_VTYPE_RETURN_ADDRESS;
    if (original.opcode == JVM_OPC_jsr && op->opcode == JVM_OPC_aconst_null)
        mj_transfer_push(a, MJ_VTYPE_RETURN_ADDRESS);
    else if (original.opcode == JVM_OPC_ret && op->opcode == JVM_OPC_goto)
        read_local(a, original.index, MJ_VTYPE_RETURN_ADDRESS);
    else if (op->opcode == JVM_OPC_astore && has_address)
        write_local(a, op->index, mj_transfer_pop(a, MJ_VTYPE_RETURN_ADDRESS));
    else
        return false;
    return true;
}

void mj_transfer(mj_analysis *a, const mj_bytecode *op)
{
    if (a->code->original && a->hierarchy && follow_subroutine(a, op)) return;
    const mj_opcode_info *info = &mj_opcode_table[op->opcode];
    switch (op->opcode) {
    case JVM_OPC_iload ... JVM_OPC_aload:
        mj_transfer_push(a, read_local(a, op->index, type_of_letter(a, info->pushes[0])));
        break;
    case JVM_OPC_ldc: load_constant(a, op); break;
    case JVM_OPC_pop ... JVM_OPC_swap: rearrange(a, info); break;
    case JVM_OPC_getstatic ... JVM_OPC_putfield: mj_transfer_field(a, op); break;
    case JVM_OPC_invokevirtual ... JVM_OPC_invokedynamic: mj_transfer_call(a, op); break;
    case JVM_OPC_jsr:
    case JVM_OPC_ret: /* inference meets only a ret that is in no subroutine */
        if (a->by_inference) read_local(a, op->index, MJ_VTYPE_RETURN_ADDRESS);
        mj_reject(a, NULL, "Bad instruction: %x", a->code->bytes[a->pc]);
        break;
    default: follow_table(a, op, info); break;
    }
}
