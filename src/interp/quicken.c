/* Resolving an instruction the first time it runs, and rewriting it in place. */
#include "classes/classes.h"
#include "classes/resolve.h"
#include "core/throw.h"
#include "interp/boxes.h"
#include "interp/linkage.h"
#include "interp/pairs.h"
#include "interp/slow_paths.h"
#include "interp/translate.h"

/* Resolving may move the frame to another translation, so the instruction is looked up only afterwards. */
typedef struct quickening {
    mj_thread *t;
    mj_frame *frame;
    mj_class *cls; /* whose constant pool it is */
    uint32_t pc;
    mj_bytecode bytecode;
    mj_op op;                    /* set by a call; the others' sites know theirs */
    const mj_class *initialised; /* that the instruction needs to be */
} quickening;

static int32_t offset_of(const void *address)
{
    return (int32_t)(uintptr_t)address;
}

static mj_use use_of(const quickening *q, mj_reference_kind kind)
{
    return (mj_use){.kind = kind, .caller = q->cls, .method = q->frame->method};
}

static bool initialise(quickening *q, mj_class *cls)
{
    q->initialised = cls;
    return cls->state == MJ_CLASS_INITIALISED || mj_class_initialise(q->t, cls);
}

static bool quicken_constant(quickening *q)
{
    mj_handle constant = mj_link_constant(q->t, q->cls, q->bytecode.index);
    if (!constant) return false;
    if (mj_frame_site(q->frame)->op == MJ_OP_CONSTANT)
        mj_unbox(mj_handle_get(constant), &q->frame->ip->number);
    else
        q->frame->ip->pointer = constant;
    return true;
}

static bool quicken_field(quickening *q, mj_reference_kind kind)
{
    mj_use use = use_of(q, kind);
    mj_field *field = mj_resolve_field(q->t, &use, q->bytecode.index);
    if (!field) return false;
    if (!(field->access & MJ_ACC_STATIC)) {
        q->frame->ip->c = (int32_t)field->offset;
        mj_shortcut_note_field(q->frame->method, field);
        return true;
    }
    if (!initialise(q, field->holder)) return false;
    q->frame->ip->b = (int32_t)field->offset;
    q->frame->ip->pointer = field->holder->mirror;
    return true;
}

static bool call(quickening *q, mj_op op, int32_t operand)
{
    q->op = op;
    q->frame->ip->c = operand;
    return true;
}

static bool call_linked(quickening *q, const mj_linked_call *linked, bool has_receiver)
{
    if (!linked) return false;
    if (linked->appendix)
        return call(q, has_receiver ? MJ_OP_CALL_LINKED : MJ_OP_CALL_LINKED_STATIC, offset_of(linked));
    return call(q, has_receiver ? MJ_OP_CALL_DIRECT : MJ_OP_CALL_STATIC, offset_of(linked->target));
}

static bool quicken_call(quickening *q, mj_reference_kind kind)
{
    mj_use use = use_of(q, kind);
    mj_method *method = mj_resolve_method(q->t, &use, q->bytecode.index);
    if (!method) return false;
    if (mj_method_is_polymorphic(method))
        return call_linked(q, mj_link_polymorphic(q->t, q->cls, q->bytecode.index, method),
                           kind != MJ_REF_INVOKE_STATIC);
    if (kind == MJ_REF_INVOKE_STATIC)
        return initialise(q, method->holder) && call(q, MJ_OP_CALL_STATIC, offset_of(method));
    if (kind == MJ_REF_INVOKE_SPECIAL) return call(q, MJ_OP_CALL_DIRECT, offset_of(method));
    if (mj_class_is_interface(method->holder)) return call(q, MJ_OP_CALL_INTERFACE, offset_of(method));
    if (method->vtable_index == MJ_NOT_VIRTUAL || (method->access | method->holder->access) & MJ_ACC_FINAL)
        return call(q, MJ_OP_CALL_DIRECT, offset_of(method));
    return call(q, MJ_OP_CALL_VIRTUAL, method->vtable_index);
}

static bool quicken_class(quickening *q)
{
    mj_class *cls = mj_resolve_class(q->t, q->cls, q->bytecode.index);
    if (cls && q->bytecode.opcode == JVM_OPC_anewarray) cls = mj_class_array_of(q->t, cls);
    if (!cls) return false;
    if (q->bytecode.opcode == JVM_OPC_new) {
        if (cls->access & (MJ_ACC_ABSTRACT | MJ_ACC_INTERFACE))
            return mj_throw(q->t, "java/lang/InstantiationError", "%s", mj_class_binary_name(cls));
        if (cls->shape == MJ_SHAPE_MIRROR)
            return mj_throw(q->t, "java/lang/IllegalAccessError", "%s", mj_class_binary_name(cls));
        if (!initialise(q, cls)) return false;
        q->frame->ip->d = (int32_t)cls->instance_size;
    }
    q->frame->ip->c = offset_of(cls);
    return true;
}

static bool quicken(quickening *q)
{
    switch (q->bytecode.opcode) {
    case JVM_OPC_ldc: return quicken_constant(q);
    case JVM_OPC_getstatic: return quicken_field(q, MJ_REF_GET_STATIC);
    case JVM_OPC_putstatic: return quicken_field(q, MJ_REF_PUT_STATIC);
    case JVM_OPC_getfield: return quicken_field(q, MJ_REF_GET_FIELD);
    case JVM_OPC_putfield: return quicken_field(q, MJ_REF_PUT_FIELD);
    case JVM_OPC_invokevirtual: return quicken_call(q, MJ_REF_INVOKE_VIRTUAL);
    case JVM_OPC_invokespecial: return quicken_call(q, MJ_REF_INVOKE_SPECIAL);
    case JVM_OPC_invokestatic: return quicken_call(q, MJ_REF_INVOKE_STATIC);
    case JVM_OPC_invokeinterface: return quicken_call(q, MJ_REF_INVOKE_INTERFACE);
    case JVM_OPC_invokedynamic:
        return call_linked(q, mj_link_call_site(q->t, q->frame->method, q->pc, q->bytecode.index), false);
    default: return quicken_class(q);
    }
}

/* HotSpot does not load a class to cast null to it, and programs with optional libraries rely on that. */
static bool tests_null(const quickening *q)
{
    return (q->bytecode.opcode == JVM_OPC_checkcast || q->bytecode.opcode == JVM_OPC_instanceof) &&
           !MJ_AT(mj_ref, q->frame, q->frame->ip->b);
}

static void rewrite(const mj_frame *frame, mj_op op)
{
    const mj_translation *translation = mj_frame_translation(frame);
    size_t index = (size_t)(frame->ip - translation->instructions);
    frame->ip->handler = mj_handlers[op];
    translation->sites[index].op = (uint16_t)op;
    mj_pair(translation, index);
    if (index > 0) mj_pair(translation, index - 1);
}

const void *mj_quicken(mj_thread *t)
{
    MJ_SCOPE(t);
    mj_frame *frame = t->frame;
    quickening q = {.t = t, .frame = frame, .cls = frame->method->holder, .pc = mj_frame_site(frame)->pc};
    mj_bytecode_decode(frame->method->code, q.pc, &q.bytecode);
    if (tests_null(&q)) return mj_handlers[mj_frame_site(frame)->op];
    if (!quicken(&q)) return NULL;
    mj_op op = q.op ? q.op : mj_frame_site(frame)->op;
    if (!q.initialised || q.initialised->state == MJ_CLASS_INITIALISED) rewrite(frame, op);
    return mj_handlers[op];
}
