/* Translating constants, locals, stack shuffles and arithmetic. */
#include "classfile/descriptor.h"
#include "classfile/opcodes.h"
#include "interp/translate.h"

enum { HAS_CONSTANT_FORM = 1, COMMUTES = 2, DIVIDES = 4 };

/* The widths of its operands and result; a unary operation has no `right`. */
typedef struct operation {
    uint16_t op;
    uint8_t left, right, result;
    uint8_t traits;
} operation;

/* clang-format off */
#define NUMERIC(t, T, w, division) \
    [JVM_OPC_##t##add] = {MJ_OP_##T##_ADD, w, w, w, HAS_CONSTANT_FORM | COMMUTES}, \
    [JVM_OPC_##t##sub] = {MJ_OP_##T##_SUBTRACT, w, w, w, HAS_CONSTANT_FORM}, \
    [JVM_OPC_##t##mul] = {MJ_OP_##T##_MULTIPLY, w, w, w, HAS_CONSTANT_FORM | COMMUTES}, \
    [JVM_OPC_##t##div] = {MJ_OP_##T##_DIVIDE, w, w, w, HAS_CONSTANT_FORM | (division)}, \
    [JVM_OPC_##t##rem] = {MJ_OP_##T##_REMAINDER, w, w, w, HAS_CONSTANT_FORM | (division)}, \
    [JVM_OPC_##t##neg] = {MJ_OP_##T##_NEGATE, w, 0, w, 0}
#define BITWISE(t, T, w) \
    [JVM_OPC_##t##and] = {MJ_OP_##T##_AND, w, w, w, HAS_CONSTANT_FORM | COMMUTES}, \
    [JVM_OPC_##t##or] = {MJ_OP_##T##_OR, w, w, w, HAS_CONSTANT_FORM | COMMUTES}, \
    [JVM_OPC_##t##xor] = {MJ_OP_##T##_XOR, w, w, w, HAS_CONSTANT_FORM | COMMUTES}, \
    [JVM_OPC_##t##shl] = {MJ_OP_##T##_SHIFT_LEFT, w, 1, w, HAS_CONSTANT_FORM}, \
    [JVM_OPC_##t##shr] = {MJ_OP_##T##_SHIFT_RIGHT, w, 1, w, HAS_CONSTANT_FORM}, \
    [JVM_OPC_##t##ushr] = {MJ_OP_##T##_SHIFT_UNSIGNED, w, 1, w, HAS_CONSTANT_FORM}
#define CONVERSION(name, from, to) [JVM_OPC_##name] = {MJ_OP_INT_TO_LONG + JVM_OPC_##name - JVM_OPC_i2l, from, 0, to, 0}

static const operation operations[] = {
    NUMERIC(i, INT, 1, DIVIDES), NUMERIC(l, LONG, 2, DIVIDES), NUMERIC(f, FLOAT, 1, 0), NUMERIC(d, DOUBLE, 2, 0),
    BITWISE(i, INT, 1), BITWISE(l, LONG, 2),
    CONVERSION(i2l, 1, 2), CONVERSION(i2f, 1, 1), CONVERSION(i2d, 1, 2),
    CONVERSION(l2i, 2, 1), CONVERSION(l2f, 2, 1), CONVERSION(l2d, 2, 2),
    CONVERSION(f2i, 1, 1), CONVERSION(f2l, 1, 2), CONVERSION(f2d, 1, 2),
    CONVERSION(d2i, 2, 1), CONVERSION(d2l, 2, 2), CONVERSION(d2f, 2, 1),
    CONVERSION(i2b, 1, 1), CONVERSION(i2c, 1, 1), CONVERSION(i2s, 1, 1),
    [JVM_OPC_lcmp] = {MJ_OP_LONG_COMPARE, 2, 2, 1, 0},
    [JVM_OPC_fcmpl] = {MJ_OP_FLOAT_COMPARE_LOW, 1, 1, 1, 0},
    [JVM_OPC_fcmpg] = {MJ_OP_FLOAT_COMPARE_HIGH, 1, 1, 1, 0},
    [JVM_OPC_dcmpl] = {MJ_OP_DOUBLE_COMPARE_LOW, 2, 2, 1, 0},
    [JVM_OPC_dcmpg] = {MJ_OP_DOUBLE_COMPARE_HIGH, 2, 2, 1, 0},
};
/* clang-format on */

/* The constant forms of division check for nothing, so the two divisors that trap go the long way. */
static bool has_constant_right(const mj_emitter *e, const operation *row, mj_slot *number)
{
    if (!(row->traits & HAS_CONSTANT_FORM) || !mj_peek_constant(e, row->right, number)) return false;
    int64_t divisor = row->right == 2 ? number->j : number->i;
    return !(row->traits & DIVIDES) || (divisor != 0 && divisor != -1);
}

/* 1 for a float instruction that MJ_WITH_CHAINS made, 2 for a double one, and 0 for any other. */
static int chain_width(mj_op op)
{
    if (op >= MJ_OP_FLOAT_ADD && op < MJ_OP_FLOAT_REMAINDER) return 1;
    return op >= MJ_OP_DOUBLE_ADD && op < MJ_OP_DOUBLE_REMAINDER ? 2 : 0;
}

/* Whether the instruction `back` before this `op` has left the value of `slot` in a register. */
static bool is_at_hand(const mj_emitter *e, mj_op op, int32_t slot, size_t back)
{
    return chain_width(op) && chain_width(mj_recent_op(e, back)) == chain_width(op) &&
           e->out->instructions.items[e->out->instructions.count - back].a == slot;
}

/* How far a form lies from the general one. */
#define FORM(name) (MJ_OP_FLOAT_ADD_##name - MJ_OP_FLOAT_ADD)

/* The form of `op` that takes what it can of `left` and `right` straight from the instructions before. */
static mj_op chained(const mj_emitter *e, mj_op op, int32_t left, int32_t right)
{
    if (is_at_hand(e, op, left, 1)) return op + FORM(CHAINED);
    if (!is_at_hand(e, op, right, 1)) return op;
    return op + (is_at_hand(e, op, left, 2) ? FORM(CHAINED_BOTH) : FORM(CHAINED_RIGHT));
}

static void translate_operation(mj_emitter *e, const operation *row)
{
    mj_op op = row->op + FORM(CONSTANT);
    mj_slot number;
    int32_t operand;
    if (has_constant_right(e, row, &number)) {
        e->depth -= row->right;
        operand = mj_pop(e, row->left);
    } else if ((row->traits & COMMUTES || chain_width(row->op)) &&
               mj_peek_constant(e, row->left + row->right, &number)) {
        if (chain_width(row->op)) op = row->op + FORM(REVERSED);
        operand = mj_pop(e, row->right);
        e->depth -= row->left;
    } else {
        int32_t right = row->right ? mj_pop(e, row->right) : 0;
        int32_t left = mj_pop(e, row->left);
        mj_emit(e, chained(e, row->op, left, right), mj_push_result(e, row->result), left)->c = right;
        return;
    }
    mj_emit(e, chained(e, op, operand, 0), mj_push_result(e, row->result), operand)->number = number;
}

static void translate_ldc(mj_emitter *e)
{
    const mj_classfile *file = e->code->file;
    uint16_t index = e->bytecode.index;
    mj_constant_tag tag = mj_constant_tag_at(file, index);
    if (tag >= MJ_CONSTANT_INTEGER && tag <= MJ_CONSTANT_DOUBLE) {
        mj_push_constant(e, (mj_slot){.bits = mj_constant_bits(file, index)},
                         tag >= MJ_CONSTANT_LONG ? 2 : 1);
        return;
    }
    char letter = 'L';
    if (tag == MJ_CONSTANT_DYNAMIC) letter = mj_type_letter(mj_member_descriptor(file, index));
    mj_emit_safepoint(e);
    mj_emit_unresolved(e, letter == 'L' ? MJ_OP_LOAD_ROOT : MJ_OP_CONSTANT,
                       mj_push_result(e, mj_type_slots(letter)), 0);
}

static void translate_constant(mj_emitter *e)
{
    uint8_t opcode = e->bytecode.opcode;
    mj_slot number = {0};
    int width = 1;
    if (opcode == JVM_OPC_sipush) {
        number.i = e->bytecode.value;
    } else if (opcode >= JVM_OPC_dconst_0) {
        number.d = opcode - JVM_OPC_dconst_0;
        width = 2;
    } else if (opcode >= JVM_OPC_fconst_0) {
        number.f = (float)(opcode - JVM_OPC_fconst_0);
    } else if (opcode >= JVM_OPC_lconst_0) {
        number.j = opcode - JVM_OPC_lconst_0;
        width = 2;
    }
    mj_push_constant(e, number, width);
}

/* Copies the top `width` slots to below the `under` slots beneath them. */
static void duplicate_under(mj_emitter *e, uint32_t width, uint32_t under)
{
    uint32_t bottom = e->depth - width - under;
    mj_settle_from(e, bottom);
    for (uint32_t depth = e->depth; depth-- > bottom;)
        mj_emit_move(e, mj_operand_slot(depth + width), mj_operand_slot(depth));
    for (uint32_t i = 0; i < width; i++)
        mj_emit_move(e, mj_operand_slot(bottom + i), mj_operand_slot(e->depth + i));
    mj_push_settled(e, (int)width);
}

/* Of the types in the order i, l, f, d, a. */
static int width_of(int type)
{
    return type == 1 || type == 3 ? 2 : 1;
}

void mj_translate_value(mj_emitter *e)
{
    uint8_t opcode = e->bytecode.opcode;
    uint16_t index = e->bytecode.index;
    switch (opcode) {
    case JVM_OPC_nop: break;
    case JVM_OPC_aconst_null ... JVM_OPC_sipush: translate_constant(e); break;
    case JVM_OPC_ldc: translate_ldc(e); break;
    case JVM_OPC_iload ... JVM_OPC_aload:
        mj_push_copy(e, mj_local_slot(e, index), width_of(opcode - JVM_OPC_iload));
        break;
    case JVM_OPC_istore ... JVM_OPC_astore:
        mj_pop_into_local(e, index, width_of(opcode - JVM_OPC_istore));
        break;
    case JVM_OPC_pop: e->depth -= 1; break;
    case JVM_OPC_pop2: e->depth -= 2; break;
    case JVM_OPC_dup: mj_push_duplicate(e, 1); break;
    case JVM_OPC_dup2: mj_push_duplicate(e, 2); break;
    case JVM_OPC_dup_x1: duplicate_under(e, 1, 1); break;
    case JVM_OPC_dup_x2: duplicate_under(e, 1, 2); break;
    case JVM_OPC_dup2_x1: duplicate_under(e, 2, 1); break;
    case JVM_OPC_dup2_x2: duplicate_under(e, 2, 2); break;
    case JVM_OPC_swap:
        duplicate_under(e, 1, 1);
        e->depth--;
        break;
    case JVM_OPC_iinc:
        mj_settle_local(e, index, 1);
        mj_emit(e, MJ_OP_INT_ADD_CONSTANT, mj_local_slot(e, index), mj_local_slot(e, index))->number.i =
            e->bytecode.value;
        break;
    default: translate_operation(e, &operations[opcode]);
    }
}
