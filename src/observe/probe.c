/* What a watched method does before each instruction: it raises the events that are marked there.
 *
 * The host may collect, assign variables or change the hooks at any event, so nothing that was read before
 * one is used after it. */
#include "classes/classes.h"
#include "classes/resolve.h"
#include "classfile/bytecode.h"
#include "classfile/descriptor.h"
#include "core/event.h"
#include "core/throw.h"
#include "interp/frames.h"
#include "observe/escapes.h"
#include "observe/marks.h"

static uint8_t marks_at(const mj_observer *observer, mj_method *method, uint32_t pc)
{
    if (MJ_UNLIKELY(method->marks->number <= observer->marks_made_before)) mj_marks_remake(method);
    return method->marks->at[pc];
}

/* Just past the top operand. */
static mj_slot *operands_end(mj_frame *frame)
{
    return mj_frame_operands(frame) + mj_frame_settle(frame, NULL).operand_count;
}

static void raise_in_method(mj_thread *t, mj_event event)
{
    event.method = t->frame->method;
    event.cls = event.method->holder;
    mj_raise(t, &event);
}

/* Finds the field as the instruction is about to, so that whatever that loads or throws comes as it would. */
static mj_field *prepare_field(mj_thread *t, const mj_bytecode *bytecode)
{
    static const mj_reference_kind kinds[] = {MJ_REF_GET_STATIC, MJ_REF_PUT_STATIC, MJ_REF_GET_FIELD,
                                              MJ_REF_PUT_FIELD};
    const mj_method *method = t->frame->method;
    const mj_use use = {kinds[bytecode->opcode - JVM_OPC_getstatic], method->holder, method};
    mj_field *field = mj_resolve_field(t, &use, bytecode->index);
    return field && (!(field->access & MJ_ACC_STATIC) || mj_class_initialise(t, field->holder)) ? field
                                                                                                : NULL;
}

static bool raise_field(mj_thread *t, const mj_bytecode *bytecode)
{
    mj_field *field = prepare_field(t, bytecode);
    if (!field) return false;
    mj_event event = {.kind = MJ_EVENT_FIELD_READ, .cls = field->holder, .field = field};
    mj_slot *top = operands_end(t->frame);
    if (bytecode->opcode == JVM_OPC_putfield || bytecode->opcode == JVM_OPC_putstatic) {
        top -= mj_type_slots(field->letter);
        event.kind = MJ_EVENT_FIELD_WRITE;
        event.new_value = mj_value_of_slot(*top, field->letter);
    }
    if (!(field->access & MJ_ACC_STATIC)) {
        event.object = &top[-1].ref;
        if (!*event.object) return true;
    }
    event.value = mj_field_get(field, event.object ? *event.object : 0);
    mj_raise(t, &event);
    return true;
}

static void raise_array_store(mj_thread *t, uint8_t opcode)
{
    mj_slot *value =
        operands_end(t->frame) - (opcode == JVM_OPC_lastore || opcode == JVM_OPC_dastore ? 2 : 1);
    mj_raise_array_write(t, &value[-2].ref, value[-1].i, *value);
}

mj_value mj_frame_result(mj_frame *frame)
{
    char result = frame->method->result;
    uint8_t opcode = frame->method->code->bytes[mj_frame_pc(frame)];
    if (opcode < JVM_OPC_ireturn || opcode > JVM_OPC_areturn) return (mj_value){0};
    return mj_value_of_slot(operands_end(frame)[-mj_type_slots(result)], result);
}

/* The events that tell what the instruction is about to do. */
static bool raise_effects(mj_thread *t, uint32_t pc)
{
    const mj_observer *observer = t->vm->observer;
    mj_method *method = t->frame->method;
    mj_bytecode bytecode;
    if (!(marks_at(observer, method, pc) & ~(MJ_PROBE_ENTER | MJ_PROBE_BREAKPOINT | MJ_PROBE_RESTART)))
        return true;
    mj_bytecode_decode(method->code, pc, &bytecode);
    if (marks_at(observer, method, pc) & MJ_PROBE_INSTRUCTION)
        raise_in_method(t, (mj_event){.kind = MJ_EVENT_INSTRUCTION,
                                      .message = mj_bytecode_name(method->code->bytes[pc])});
    uint8_t marks = marks_at(observer, method, pc);
    if (marks & MJ_PROBE_REQUEST && !mj_request_count(t, &bytecode)) return false;
    bool is_call = bytecode.opcode == JVM_OPC_invokevirtual || bytecode.opcode == JVM_OPC_invokestatic;
    if (marks & (MJ_PROBE_FIELD | MJ_PROBE_ARRAY) && is_call)
        return mj_raise_call_writes(t, &bytecode, operands_end(t->frame));
    if (marks & MJ_PROBE_FIELD) return raise_field(t, &bytecode);
    if (marks & MJ_PROBE_ARRAY) raise_array_store(t, bytecode.opcode);
    if (marks & MJ_PROBE_EXIT)
        raise_in_method(t, (mj_event){.kind = MJ_EVENT_EXIT, .value = mj_frame_result(t->frame)});
    return true;
}

static bool raise_events(mj_thread *t, uint32_t pc)
{
    const mj_observer *observer = t->vm->observer;
    mj_method *method = t->frame->method;

    /* A step that the host asks for at one of these events must get past this instruction. */
    uint64_t step = observer->step.number;
    if (observer->step.kind == MJ_STEP_ENTRY) mj_step_check(t);
    if (t->watch.is_entering && marks_at(observer, method, pc) & MJ_PROBE_ENTER)
        raise_in_method(t, (mj_event){.kind = MJ_EVENT_ENTER});
    if (marks_at(observer, method, pc) & MJ_PROBE_BREAKPOINT)
        mj_raise(t, &(mj_event){.kind = MJ_EVENT_BREAKPOINT});
    if (observer->step.kind != MJ_STEP_NONE && observer->step.number == step) mj_step_check(t);
    return raise_effects(t, pc);
}

bool mj_observe_probe(mj_thread *t)
{
    const mj_observer *observer = t->vm->observer;
    mj_frame *frame = t->frame;
    uint32_t pc = (uint32_t)mj_frame_pc(frame);
    uint8_t marks = marks_at(observer, frame->method, pc);
    if (frame->method->marks->is_hidden) return t->is_exempt || raise_effects(t, pc);
    t->watch.is_entering = pc == 0 && t->watch.restarting != frame;
    t->watch.restarting = marks & MJ_PROBE_RESTART ? frame : NULL;
    if ((marks || observer->step.kind != MJ_STEP_NONE) && !t->is_exempt && !raise_events(t, pc)) return false;
    if (observer->escapes) mj_escapes_probe(t, pc);
    return true;
}

void mj_observe_unwind(mj_thread *t)
{
    if (t->frame->method->marks->is_hidden) return;
    if (t->vm->observer->escapes) mj_escapes_leave(t, t->exception);
    if (!mj_is_watched(t->vm, MJ_EVENT_EXIT) || t->is_exempt) return;
    MJ_SCOPE(t);
    mj_handle exception = mj_handle_new(t, mj_exception_take(t));
    raise_in_method(t, (mj_event){.kind = MJ_EVENT_EXIT, .object = exception});
    t->exception = *exception;
}
