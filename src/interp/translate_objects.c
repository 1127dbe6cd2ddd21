/* Translating fields, arrays, calls, allocation, casts and monitors. */
#include "classfile/descriptor.h"
#include "classfile/opcodes.h"
#include "interp/translate.h"

/* Seeds other than 0 may switch threads wherever shared memory is touched, so that races show. */
static void allow_switch(mj_emitter *e)
{
    if (e->vm->config.seed) mj_emit_tick(e);
}

/* The position of a type's instruction within MJ_READS, and within MJ_WRITES. */
static int read_variant(char letter)
{
    return letter == 'B' || letter == 'Z' ? 0
           : letter == 'C'                ? 1
           : letter == 'S'                ? 2
                                          : 2 + mj_type_slots(letter);
}

static int write_variant(char letter)
{
    if (letter == 'Z') return 0;
    return letter == 'L' ? MJ_OP_PUT_FIELD_REF - MJ_OP_PUT_FIELD_BOOLEAN
                         : 1 + __builtin_ctz(mj_type_size(letter));
}

static void translate_field(mj_emitter *e)
{
    uint8_t opcode = e->bytecode.opcode;
    char letter = mj_type_letter(mj_member_descriptor(e->code->file, e->bytecode.index));
    int width = mj_type_slots(letter);
    allow_switch(e);
    mj_emit_safepoint(e);
    if (opcode == JVM_OPC_getstatic) {
        mj_emit_unresolved(e, MJ_OP_GET_STATIC_BYTE + read_variant(letter), mj_push_result(e, width), 0);
    } else if (opcode == JVM_OPC_putstatic) {
        mj_emit_unresolved(e, MJ_OP_PUT_STATIC_BOOLEAN + write_variant(letter), mj_pop(e, width), 0);
    } else if (opcode == JVM_OPC_getfield) {
        int32_t object = mj_pop(e, 1);
        mj_emit_unresolved(e, MJ_OP_GET_FIELD_BYTE + read_variant(letter), mj_push_result(e, width), object);
    } else {
        int32_t value = mj_pop(e, width);
        mj_emit_unresolved(e, MJ_OP_PUT_FIELD_BOOLEAN + write_variant(letter), value, mj_pop(e, 1));
    }
}

/* The array instructions come in this order of types. */
static const char element_letters[] = "IJFDLBCS";

/* Pops an index, as the number itself if it is a constant. Returns whether it is. */
static bool pop_index(mj_emitter *e, int32_t *index)
{
    mj_slot number;
    bool is_fixed = mj_pop_constant(e, 1, &number);
    *index = is_fixed ? number.i : mj_pop(e, 1);
    return is_fixed;
}

static void translate_array_load(mj_emitter *e)
{
    char letter = element_letters[e->bytecode.opcode - JVM_OPC_iaload];
    allow_switch(e);
    int32_t index;
    mj_op first = pop_index(e, &index) ? MJ_OP_GET_FIXED_BYTE : MJ_OP_GET_ELEMENT_BYTE;
    int32_t array = mj_pop(e, 1);
    mj_emit(e, first + read_variant(letter), mj_push_result(e, mj_type_slots(letter)), array)->c = index;
}

/* An array's initialiser takes one instruction for each element. Such tables are a third of the bytecode that
 * a short run meets. */
static void translate_array_store(mj_emitter *e)
{
    char letter = element_letters[e->bytecode.opcode - JVM_OPC_iastore];
    int width = mj_type_slots(letter);
    allow_switch(e);
    mj_slot number;
    bool fills =
        width == 1 && letter != 'L' && mj_peek_constant(e, 2, &number) && mj_pop_constant(e, 1, &number);
    int32_t index, value = fills ? number.i : mj_pop(e, width);
    bool is_fixed = pop_index(e, &index);
    mj_op first = fills ? MJ_OP_FILL_8 : is_fixed ? MJ_OP_PUT_FIXED_8 : MJ_OP_PUT_ELEMENT_8;
    mj_emit(e, first + write_variant(letter) - write_variant('B'), value, mj_pop(e, 1))->c = index;
}

/* Which kind of call it is will be settled when it is resolved. */
static void translate_call(mj_emitter *e)
{
    int slots = e->shape[e->site.pc].pops;
    int32_t arguments = mj_operand_slot(e->depth - slots);
    mj_settle_from(e, e->depth - slots + 1);
    int32_t first = slots ? mj_peek(e, slots) : arguments;
    mj_emit_safepoint(e);
    e->depth -= slots;
    int32_t result = mj_push_result(e, e->shape[e->bytecode.next].depth - (int)e->depth);
    mj_emit_unresolved(e, MJ_OP_CALL_STATIC, result, arguments)->d = first;
}

static void translate_new_array(mj_emitter *e)
{
    mj_emit_safepoint(e);
    int32_t length = mj_pop(e, 1);
    if (e->bytecode.opcode == JVM_OPC_anewarray) {
        mj_emit_unresolved(e, MJ_OP_NEW_ARRAY, mj_push_result(e, 1), length);
        return;
    }
    const mj_class *cls = e->vm->known.primitive_arrays[(int)"ZCFDBSIJ"[e->bytecode.value - JVM_T_BOOLEAN]];
    mj_emit(e, MJ_OP_NEW_ARRAY, mj_push_result(e, 1), length)->c = (int32_t)mj_class_id(cls);
}

static void translate_multi_array(mj_emitter *e)
{
    int32_t dimensions = e->bytecode.value;
    mj_settle_from(e, e->depth - dimensions);
    mj_emit_safepoint(e);
    e->depth -= dimensions;
    int32_t lengths = mj_operand_slot(e->depth);
    mj_emit_unresolved(e, MJ_OP_NEW_MULTI_ARRAY, mj_push_result(e, 1), lengths)->d = dimensions;
}

static void translate_instance_of(mj_emitter *e)
{
    mj_bytecode branch;
    bool fuses = mj_foldable(e, e->bytecode.next, &branch) && branch.target > e->bytecode.next &&
                 (branch.opcode == JVM_OPC_ifeq || branch.opcode == JVM_OPC_ifne) && e->depth == 1;
    mj_emit_safepoint(e);
    int32_t object = mj_pop(e, 1);
    if (!fuses) {
        mj_emit_unresolved(e, MJ_OP_INSTANCE_OF, mj_push_result(e, 1), object);
        return;
    }
    mj_emit_unresolved(e, branch.opcode == JVM_OPC_ifne ? MJ_OP_IF_INSTANCE : MJ_OP_IF_NOT_INSTANCE, 0,
                       object);
    mj_emit_target(e, branch.target);
    e->bytecode.next = branch.next;
}

void mj_translate_object(mj_emitter *e)
{
    switch (e->bytecode.opcode) {
    case JVM_OPC_iaload ... JVM_OPC_saload: translate_array_load(e); break;
    case JVM_OPC_iastore ... JVM_OPC_sastore: translate_array_store(e); break;
    case JVM_OPC_getstatic ... JVM_OPC_putfield: translate_field(e); break;
    case JVM_OPC_invokevirtual ... JVM_OPC_invokedynamic: translate_call(e); break;
    case JVM_OPC_newarray:
    case JVM_OPC_anewarray: translate_new_array(e); break;
    case JVM_OPC_multianewarray: translate_multi_array(e); break;
    case JVM_OPC_instanceof: translate_instance_of(e); break;
    case JVM_OPC_new:
        mj_emit_safepoint(e);
        mj_emit_unresolved(e, MJ_OP_NEW, mj_push_result(e, 1), 0);
        break;
    case JVM_OPC_arraylength: {
        int32_t array = mj_pop(e, 1);
        mj_emit(e, MJ_OP_ARRAY_LENGTH, mj_push_result(e, 1), array);
        break;
    }
    case JVM_OPC_checkcast:
        mj_emit_safepoint(e);
        mj_emit_unresolved(e, MJ_OP_CHECK_CAST, 0, mj_peek(e, 1));
        break;
    default:
        allow_switch(e);
        mj_emit_safepoint(e);
        mj_emit(e, e->bytecode.opcode == JVM_OPC_monitorenter ? MJ_OP_LOCK : MJ_OP_UNLOCK, 0, mj_pop(e, 1));
    }
}
