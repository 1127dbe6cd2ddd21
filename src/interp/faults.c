/* The exceptions that instructions throw, in HotSpot's words. */
#include "classes/classes.h"
#include "classes/resolve.h"
#include "classes/strings.h"
#include "classfile/bytecode.h"
#include "core/event.h"
#include "core/throw.h"
#include "interp/slow_paths.h"

void mj_fault_null(mj_thread *t)
{
    mj_frame_discard_operands(t->frame);
    mj_throw_null_pointer(t);
}

void mj_fault_division(mj_thread *t)
{
    mj_frame_discard_operands(t->frame);
    mj_throw(t, "java/lang/ArithmeticException", "/ by zero");
}

void mj_fault_index(mj_thread *t, int32_t index, int32_t length)
{
    mj_frame_discard_operands(t->frame);
    mj_throw(t, "java/lang/ArrayIndexOutOfBoundsException", "Index %d out of bounds for length %d", index,
             length);
}

void mj_fault_store(mj_thread *t, const mj_class *stored)
{
    mj_frame_discard_operands(t->frame);
    mj_throw(t, "java/lang/ArrayStoreException", "%s", mj_class_binary_name(stored));
}

void mj_fault_cast(mj_thread *t, const mj_class *from, const mj_class *to)
{
    mj_frame_discard_operands(t->frame);
    mj_text message = {.pool = &t->vm->pool};
    mj_text_format(&message, "class %s cannot be cast to class %s (", mj_class_binary_name(from),
                   mj_class_binary_name(to));
    mj_class_describe_pair(&message, from, to);
    mj_text_add(&message, ")");
    mj_throw_text(t, "java/lang/ClassCastException", &message);
}

void mj_fault_monitor(mj_thread *t)
{
    mj_frame_discard_operands(t->frame);
    mj_throw(t, "java/lang/IllegalMonitorStateException", NULL);
}

/* The method that the caller named, if it is an invokevirtual; the message gives both. */
static mj_method *declared_at(const mj_frame *frame, mj_method *selected)
{
    mj_bytecode call;
    if (!frame->method) return selected;
    mj_bytecode_decode(frame->method->code, mj_frame_site(frame)->pc, &call);
    mj_method *named =
        call.opcode == JVM_OPC_invokevirtual ? frame->method->holder->resolved[call.index] : NULL;
    return named && named->name == selected->name ? named : selected;
}

void mj_fault_abstract(mj_thread *t, mj_method *selected, const mj_slot *args)
{
    mj_class *receiver = mj_class_of(mj_object_at(t->vm, args[0].ref));
    if (mj_method_select(t, receiver, declared_at(t->frame, selected)))
        mj_throw(t, "java/lang/AbstractMethodError", "%s.%s%s", mj_class_binary_name(selected->holder),
                 selected->name->text, selected->descriptor->text);
}

bool mj_report_direct(mj_thread *t, const mj_object *error)
{
    mj_text message = {.pool = &t->vm->pool};
    mj_text_add_string(&message, MJ_GET(error, Throwable_detailMessage));
    uint64_t size = mj_frame_locals(t->frame)[0].bits;
    bool was_raised = mj_report_shortage(t, MJ_AREA_DIRECT, size, mj_text_string(&message));
    mj_text_free(&message);
    return was_raised;
}
