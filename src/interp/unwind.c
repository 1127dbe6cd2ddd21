/* Finding the handler of an exception (JVMS 2.10). */
#include "classes/resolve.h"
#include "core/event.h"
#include "core/throw.h"
#include "core/upcalls.h"
#include "interp/slow_paths.h"
#include "threads/monitor.h"

static void announce(mj_thread *t)
{
    MJ_SCOPE(t);
    mj_frame_discard_operands(t->frame);
    mj_handle exception = mj_handle_new(t, mj_exception_take(t));
    mj_raise(t, &(mj_event){.kind = MJ_EVENT_THROW, .object = exception});
    t->exception = *exception;
}

/* If the class cannot be resolved, that failure becomes the pending exception. */
static const mj_class *resolve_catch_type(mj_thread *t, uint16_t index)
{
    MJ_SCOPE(t);
    mj_frame_discard_operands(t->frame);
    mj_handle exception = mj_handle_new(t, mj_exception_take(t));
    const mj_class *type = mj_resolve_class(t, t->frame->method->holder, index);
    if (type) t->exception = *exception;
    return type;
}

static bool catches(mj_thread *t, const mj_handler *handler)
{
    if (!handler->catch_index) return true;
    const mj_class *type = t->frame->method->holder->resolved[handler->catch_index];
    if (!type) type = resolve_catch_type(t, handler->catch_index);
    return type && mj_is_instance(mj_object_at(t->vm, t->exception), type);
}

static bool enter_handler(mj_thread *t, mj_frame *frame)
{
    const mj_code *code = frame->method->code;
    if (!code || !code->handler_count || mj_frame_site(frame)->role == MJ_ROLE_PROLOGUE) return false;
    uint32_t pc = mj_frame_site(frame)->pc;
    for (uint32_t i = 0; i < code->handler_count; i++) {
        if (pc < code->handlers[i].start || pc >= code->handlers[i].end || !catches(t, &code->handlers[i]))
            continue;
        const mj_translation *translation = mj_frame_translation(frame);
        frame->ip = &translation->instructions[translation->catchers[i]];
        mj_frame_operands(frame)[0].bits = mj_encode(mj_exception_take(t));
        return true;
    }
    return false;
}

/* Unless the frame holds just its method's own monitor, if any, it throws for that instead (JVMS 2.11.10). */
static void exit_monitors(mj_thread *t, const mj_frame *frame)
{
    bool has_own =
        frame->method->access & MJ_ACC_SYNCHRONIZED && mj_frame_site(frame)->role != MJ_ROLE_PROLOGUE;
    if (mj_monitors_exit_frame(t, frame) == has_own) return;
    mj_exception_take(t);
    mj_fault_monitor(t);
}

bool mj_unwind(mj_thread *t)
{
    if (t->frame->method && mj_is_watched(t->vm, MJ_EVENT_THROW)) announce(t);
    for (mj_frame *frame; (frame = t->frame)->method; t->frame = frame->caller) {
        if (enter_handler(t, frame)) return true;
        if (frame->method->watches) {
            mj_frame_discard_operands(frame);
            mj_observe_unwind(t);
        }
        exit_monitors(t, frame);
    }
    return false;
}
