/* Methods that a call can run without making a frame: accessors, empty methods, intrinsics and linkers.
 *
 * The call burns its tick and checks the stack first, so a shortcut changes nothing that Java can see. It
 * hangs on the method and not on the call, so it serves virtual calls too, and watching need only drop it. */
#include "interp/translate.h"

static bool is_plain(const mj_method *method)
{
    return method->code && !(method->access & MJ_ACC_SYNCHRONIZED);
}

mj_op mj_shortcut_of(mj_method *method)
{
    const mj_vm *vm = mj_vm_of(method);
    if (method->linker) return MJ_OP_SHORT_INVOKE_BASIC + (method->linker - MJ_LINKER_INVOKE_BASIC);
    if (method->access & MJ_ACC_ABSTRACT) return MJ_OP_SHORT_ABSTRACT;
    if (method->intrinsic) return MJ_OP_SHORT_INTRINSIC;
    if (!is_plain(method) || method->code->bytes[0] != JVM_OPC_return) return MJ_OP_NONE;
    return !method->holder->super && method->name == vm->known.init ? MJ_OP_SHORT_OBJECT_INIT
                                                                    : MJ_OP_SHORT_EMPTY;
}

void mj_shortcut_install(mj_method *method)
{
    mj_op op = method->translations->shortcut;
    bool hides_bytecode = method->code && !method->intrinsic;
    method->shortcut = method->watches && hides_bytecode ? NULL : mj_handlers[op];
}

static mj_op getter_of(char letter)
{
    switch (letter) {
    case 'B':
    case 'Z': return MJ_OP_SHORT_GET_BYTE;
    case 'J':
    case 'D': return MJ_OP_SHORT_GET_64;
    case 'C':
    case 'S': return MJ_OP_NONE;
    default: return MJ_OP_SHORT_GET_32;
    }
}

static mj_op accessor_of(const mj_method *method, char letter)
{
    const uint8_t *bytes = method->code->bytes;
    if (bytes[0] != JVM_OPC_aload_0) return MJ_OP_NONE;
    if (method->code->length == 5 && bytes[1] == JVM_OPC_getfield && bytes[4] >= JVM_OPC_ireturn &&
        bytes[4] <= JVM_OPC_areturn && method->result == letter)
        return getter_of(letter);
    if (method->code->length != 6 || bytes[2] != JVM_OPC_putfield || bytes[5] != JVM_OPC_return)
        return MJ_OP_NONE;
    if (bytes[1] == JVM_OPC_aload_1) return MJ_OP_SHORT_PUT_REF;
    return bytes[1] == JVM_OPC_iload_1 && letter == 'I' ? MJ_OP_SHORT_PUT_32 : MJ_OP_NONE;
}

void mj_shortcut_note_field(mj_method *method, const mj_field *field)
{
    /* With a seed, the access is a point where threads may switch. */
    if (!is_plain(method) || mj_method_is_static(method) || method->intrinsic ||
        mj_vm_of(method)->config.seed)
        return;
    mj_op op = accessor_of(method, field->letter);
    if (op == MJ_OP_NONE) return;
    method->accessor_offset = field->offset;
    method->translations->shortcut = (uint16_t)op;
    mj_shortcut_install(method);
}
