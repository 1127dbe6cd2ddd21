/* Stepping. A stack grows upwards, so comparing two frames' addresses compares their depths.
 *
 * A step over or out watches only the methods that are on the stack, and what they call runs at full speed.
 */
#include "interp/frames.h"
#include "moonjar/stacks.h"
#include "observe/marks.h"

static bool may_stop_in(const mj_stepping *step, const mj_method *method)
{
    if (step->kind == MJ_STEP_ENTRY) return method == step->method;
    return step->enters_jdk || !mj_class_is_jdk(method->holder);
}

bool mj_step_may_enter(const mj_stepping *step, const mj_method *method)
{
    return step->kind != MJ_STEP_NONE && step->kind <= MJ_STEP_INTO && may_stop_in(step, method);
}

void mj_step_watch_callers(mj_vm *vm)
{
    const mj_stepping *step = &vm->observer->step;
    mj_thread *t = step->kind == MJ_STEP_NONE ? NULL : mj_thread_with_id(vm, step->thread_id);
    for (mj_frame *frame = t ? mj_frame_java(t->frame) : NULL; frame; frame = mj_frame_java(frame->caller))
        mj_marks_watch(frame->method);
}

void mj_step(mj_vm *vm, mj_thread *t, mj_step_kind kind, bool enters_jdk)
{
    mj_stepping *step = &vm->observer->step;
    *step = (mj_stepping){.kind = kind, .enters_jdk = enters_jdk, .number = step->number + 1};
    mj_place place;
    if (kind != MJ_STEP_NONE) {
        step->thread_id = t->id;
        if (mj_place_top(t, &place)) {
            step->frame = place.frame;
            step->method = place.method;
            step->pc = step->latest_pc = place.pc;
            step->line = mj_method_line(place.method, place.pc);
        } else if (kind > MJ_STEP_INTO) {
            step->kind = MJ_STEP_INTO; /* it has no frame yet */
        }
    }
    mj_marks_refresh(vm);
}

void mj_step_to_entry(mj_vm *vm, mj_thread *t, const mj_method *method)
{
    mj_stepping *step = &vm->observer->step;
    *step = (mj_stepping){
        .kind = MJ_STEP_ENTRY, .number = step->number + 1, .thread_id = t->id, .method = method};
    mj_marks_refresh(vm);
}

/* A loop that is all on one line comes to a new line each time round. One jump back is no round yet: the
 * head of a `for` goes from its update to its test. */
static bool is_at_new_line(mj_stepping *step, mj_method *method, int32_t pc)
{
    step->jumps_back += pc <= step->latest_pc;
    step->latest_pc = pc;
    int line = mj_method_line(method, pc);
    return line >= 0 && (line != step->line || pc == step->pc || step->jumps_back > 1);
}

static bool has_arrived(mj_stepping *step, const mj_frame *frame)
{
    mj_method *method = frame->method;
    int32_t pc = mj_frame_pc(frame);
    if (!may_stop_in(step, method)) {
        /* From here on, a call back into the program is a new one, however deep it is. */
        if (frame < step->frame) step->frame = frame;
        return false;
    }
    if (step->kind <= MJ_STEP_INSTRUCTION || frame < step->frame) return true;
    if (frame > step->frame) return step->kind == MJ_STEP_INTO && mj_method_line(method, pc) >= 0;
    return step->kind != MJ_STEP_OUT && is_at_new_line(step, method, pc);
}

void mj_step_check(mj_thread *t)
{
    mj_stepping *step = &t->vm->observer->step;
    if (step->thread_id != t->id) return;
    if (step->kind == MJ_STEP_OUT && t->frame == step->frame && t->frame->method == step->method) {
        step->result = mj_frame_result(t->frame);
        step->result_at = mj_observer_epoch(t->vm);
    }
    if (!has_arrived(step, t->frame)) return;
    step->kind = MJ_STEP_NONE;
    mj_event event = {.kind = MJ_EVENT_STEP, .thread = t};
    if (step->result.type != 'L' || step->result_at == mj_observer_epoch(t->vm)) event.value = step->result;
    mj_scheduler_return(t, &event);
}
