/* Translating branches, loops, switches, returns and throws.
 *
 * A branch whose target is not ahead of it burns a tick, whether or not it is taken. */
#include "classfile/descriptor.h"
#include "interp/translate.h"

/* The JVM's conditions, in its order. */
typedef enum { EQ, NE, LT, GE, GT, LE } condition;

static void branch(mj_emitter *e, mj_op op, int32_t a, int32_t b, uint32_t target)
{
    mj_settle_from(e, 0);
    mj_emit(e, op, a, b);
    mj_emit_target(e, target);
}

/* `first` is the type's instruction for EQ. */
static void branch_ordered(mj_emitter *e, mj_op first, condition when, int width, uint32_t target)
{
    mj_op op = first + 2 * when;
    mj_slot number;
    int32_t right;
    if (mj_peek_constant(e, width, &number) && (width == 1 || number.j == number.i)) {
        e->depth -= width;
        right = number.i;
        op++;
    } else {
        right = mj_pop(e, width);
    }
    branch(e, op, mj_pop(e, width), right, target);
}

/* The comparison gives 1 for NaN if `nan_is_greater`, and otherwise -1. */
static void branch_unordered(mj_emitter *e, mj_op first, condition when, bool nan_is_greater, int width,
                             uint32_t target)
{
    enum { IS_EQ, IS_NE, IS_GT, IS_GE, NOT_GT, NOT_GE };
    static const uint8_t variants[2][6] = {
        {[EQ] = IS_EQ, [NE] = IS_NE, [LT] = NOT_GE, [GE] = IS_GE, [GT] = IS_GT, [LE] = NOT_GT},
        {[EQ] = IS_EQ, [NE] = IS_NE, [LT] = IS_GT, [GE] = NOT_GT, [GT] = NOT_GE, [LE] = IS_GE}, /* swapped */
    };
    int32_t right = mj_pop(e, width);
    int32_t left = mj_pop(e, width);
    branch(e, first + variants[nan_is_greater][when], nan_is_greater ? right : left,
           nan_is_greater ? left : right, target);
}

bool mj_translate_comparison(mj_emitter *e)
{
    mj_bytecode test;
    if (!mj_foldable(e, e->bytecode.next, &test) || test.opcode < JVM_OPC_ifeq || test.opcode > JVM_OPC_ifle)
        return false;
    if (test.target <= e->bytecode.next) mj_emit_tick(e);
    condition when = test.opcode - JVM_OPC_ifeq;
    uint8_t opcode = e->bytecode.opcode;
    if (opcode == JVM_OPC_lcmp)
        branch_ordered(e, MJ_OP_IF_LONG_EQ, when, 2, test.target);
    else if (opcode <= JVM_OPC_fcmpg)
        branch_unordered(e, MJ_OP_IF_FLOAT_EQ, when, opcode == JVM_OPC_fcmpg, 1, test.target);
    else
        branch_unordered(e, MJ_OP_IF_DOUBLE_EQ, when, opcode == JVM_OPC_dcmpg, 2, test.target);
    e->bytecode.next = test.next;
    return true;
}

static void translate_if(mj_emitter *e)
{
    uint8_t opcode = e->bytecode.opcode;
    uint32_t target = e->bytecode.target;
    if (target <= e->site.pc) mj_emit_tick(e);
    if (opcode >= JVM_OPC_if_icmpeq && opcode <= JVM_OPC_if_acmpne) {
        branch_ordered(e, MJ_OP_IF_INT_EQ, (opcode - JVM_OPC_if_icmpeq) % 6, 1, target);
        return;
    }
    condition when = opcode >= JVM_OPC_ifnull ? opcode - JVM_OPC_ifnull : opcode - JVM_OPC_ifeq;
    branch(e, MJ_OP_IF_INT_EQ_CONSTANT + 2 * when, mj_pop(e, 1), 0, target);
}

/* ---- Counted loops ----
 * javac tests at the top of a loop and ends it with iinc and goto. When the test is simple, one instruction
 * counts, tests and goes straight to the body. */

typedef struct loop_test {
    mj_op op;
    int32_t limit;
    uint32_t body, exit;
} loop_test;

static bool read_constant_limit(condition leaves_when, int32_t limit, loop_test *test)
{
    bool is_inclusive = leaves_when == GT || leaves_when == LE;
    test->op = leaves_when == GE || leaves_when == GT ? MJ_OP_COUNT_WHILE_LT_CONSTANT
                                                      : MJ_OP_COUNT_WHILE_GE_CONSTANT;
    test->limit = limit + is_inclusive;
    return leaves_when >= LT && limit < INT32_MAX;
}

static bool is_int_constant(const mj_emitter *e, const mj_bytecode *bytecode, int32_t *value)
{
    const mj_classfile *file = e->code->file;
    bool is_pooled =
        bytecode->opcode == JVM_OPC_ldc && mj_constant_tag_at(file, bytecode->index) == MJ_CONSTANT_INTEGER;
    *value = is_pooled ? (int32_t)mj_constant_bits(file, bytecode->index) : bytecode->value;
    return is_pooled || bytecode->opcode == JVM_OPC_sipush;
}

static bool read_loop_test(const mj_emitter *e, uint32_t top, uint16_t counter, loop_test *test)
{
    mj_bytecode load, limit, leave;
    mj_bytecode_decode(e->code, top, &load);
    if (load.opcode != JVM_OPC_iload || load.index != counter || !mj_foldable(e, load.next, &limit))
        return false;
    bool is_with_zero = limit.opcode >= JVM_OPC_ifeq && limit.opcode <= JVM_OPC_ifle;
    if (!mj_foldable(e, is_with_zero ? load.next : limit.next, &leave)) return false;
    bool is_length = limit.opcode == JVM_OPC_aload && leave.opcode == JVM_OPC_arraylength;
    if (is_length && !mj_foldable(e, leave.next, &leave)) return false;

    *test = (loop_test){.limit = mj_local_slot(e, limit.index), .body = leave.next, .exit = leave.target};
    if (leave.opcode < JVM_OPC_ifeq || leave.opcode > JVM_OPC_if_icmple || leave.target < leave.next)
        return false;
    if (is_with_zero) return read_constant_limit(leave.opcode - JVM_OPC_ifeq, 0, test);
    if (leave.opcode < JVM_OPC_if_icmpeq) return false;
    condition leaves_when = leave.opcode - JVM_OPC_if_icmpeq;
    int32_t constant;
    if (is_int_constant(e, &limit, &constant)) return read_constant_limit(leaves_when, constant, test);
    test->op = is_length           ? MJ_OP_COUNT_WHILE_LT_LENGTH
               : leaves_when == GE ? MJ_OP_COUNT_WHILE_LT
                                   : MJ_OP_COUNT_WHILE_LE;
    if (is_length) return leaves_when == GE;
    return limit.opcode == JVM_OPC_iload && (leaves_when == GE || leaves_when == GT);
}

bool mj_translate_counted_loop(mj_emitter *e)
{
    mj_bytecode jump;
    if (e->depth || !mj_foldable(e, e->bytecode.next, &jump) || jump.opcode != JVM_OPC_goto ||
        jump.target > e->site.pc)
        return false;
    loop_test test;
    bool is_simple = read_loop_test(e, jump.target, e->bytecode.index, &test);
    if (!is_simple) test = (loop_test){.op = MJ_OP_COUNT_LOOP, .body = jump.target};
    mj_emit(e, test.op, mj_local_slot(e, e->bytecode.index), test.limit)->c = e->bytecode.value;
    mj_emit_target(e, test.body);
    if (is_simple && test.exit != jump.next) branch(e, MJ_OP_JUMP, 0, 0, test.exit);
    e->bytecode.next = jump.next;
    return true;
}

/* ---- The rest ---- */

static void translate_switch(mj_emitter *e)
{
    const mj_bytecode *bytecode = &e->bytecode;
    mj_switch *table = mj_arena_alloc(&e->method->holder->owner->arena,
                                      sizeof(mj_switch) + bytecode->case_count * sizeof table->cases[0]);
    table->count = (int32_t)bytecode->case_count;
    table->otherwise = (int32_t)bytecode->target;
    uint32_t earliest = bytecode->target;
    for (uint32_t i = 0; i < bytecode->case_count; i++) {
        uint32_t target = mj_bytecode_case(bytecode, e->site.pc, i, &table->cases[i].key);
        table->cases[i].jump = (int32_t)target;
        earliest = MJ_MIN(earliest, target);
    }
    if (earliest <= e->site.pc) mj_emit_tick(e);
    int32_t key = mj_pop(e, 1);
    mj_settle_from(e, 0);
    bool is_dense = bytecode->opcode == JVM_OPC_tableswitch;
    mj_emit(e, is_dense ? MJ_OP_TABLE_SWITCH : MJ_OP_LOOKUP_SWITCH, key, bytecode->value)->pointer = table;
}

/* javac narrows a result itself. Other compilers need not. */
static bool is_jdk_method(const mj_emitter *e)
{
    return e->method->holder->loader == e->vm->boot_loader;
}

static void translate_return(mj_emitter *e)
{
    char letter = e->method->result;
    mj_slot number;
    if (e->method->translations->shortcut == MJ_OP_SHORT_OBJECT_INIT)
        mj_emit(e, MJ_OP_REGISTER_FINALIZER, 0, mj_local_slot(e, 0));
    if (e->is_synchronized || e->has_monitors) mj_emit(e, MJ_OP_UNLOCK_FRAME, 0, e->is_synchronized);
    if (letter == 'V') {
        mj_emit(e, MJ_OP_RETURN_VOID, 0, 0);
    } else if ((letter == 'B' || letter == 'C' || letter == 'S') && !is_jdk_method(e)) {
        mj_op narrow = letter == 'B'   ? MJ_OP_INT_TO_BYTE
                       : letter == 'C' ? MJ_OP_INT_TO_CHAR
                                       : MJ_OP_INT_TO_SHORT;
        mj_emit(e, narrow, mj_operand_slot(0), mj_pop(e, 1));
        mj_emit(e, MJ_OP_RETURN, 0, mj_operand_slot(0));
    } else if (mj_peek_constant(e, mj_type_slots(letter), &number)) {
        if (letter == 'Z') number.bits &= 1;
        mj_emit(e, MJ_OP_RETURN_CONSTANT, 0, 0)->number = number;
    } else {
        mj_emit(e, letter == 'Z' ? MJ_OP_RETURN_BOOLEAN : MJ_OP_RETURN, 0, mj_pop(e, mj_type_slots(letter)));
    }
}

bool mj_translate_early_return(mj_emitter *e, uint32_t pc)
{
    uint8_t opcode = e->code->bytes[pc];
    if (!e->folds || opcode < JVM_OPC_ireturn || opcode > JVM_OPC_return || e->has_monitors ||
        e->is_synchronized)
        return false;
    translate_return(e);
    return true;
}

static void translate_goto(mj_emitter *e)
{
    uint32_t target = e->bytecode.target;
    if (target <= e->site.pc)
        branch(e, MJ_OP_LOOP, 0, 0, target);
    else if (!mj_translate_early_return(e, target))
        branch(e, MJ_OP_JUMP, 0, 0, target);
}

/* NIO counts direct memory itself. Its refusal is the one error that reserveMemory makes and throws. */
static bool is_direct_refusal(const mj_emitter *e)
{
    enum { INVOKE_LENGTH = 3 };
    return mj_known_method_is(e->method, MJ_METHOD_Bits_reserveMemory) &&
           e->shape[e->site.pc - INVOKE_LENGTH].reached &&
           e->code->bytes[e->site.pc - INVOKE_LENGTH] == JVM_OPC_invokespecial;
}

static void translate_throw(mj_emitter *e)
{
    if (is_direct_refusal(e)) branch(e, MJ_OP_REPORT_DIRECT, 0, mj_peek(e, 1), 0);
    mj_emit(e, MJ_OP_THROW, 0, mj_pop(e, 1));
}

bool mj_translate_control(mj_emitter *e)
{
    switch (e->bytecode.opcode) {
    case JVM_OPC_goto: translate_goto(e); return false;
    case JVM_OPC_tableswitch:
    case JVM_OPC_lookupswitch: translate_switch(e); return false;
    case JVM_OPC_ireturn ... JVM_OPC_return: translate_return(e); return false;
    case JVM_OPC_athrow: translate_throw(e); return false;
    default: translate_if(e); return true;
    }
}
