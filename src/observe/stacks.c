/* Threads, frames and variables, for the host. */
#include "moonjar/stacks.h"

#include "classes/classes.h"
#include "classfile/descriptor.h"
#include "interp/frames.h"
#include "jdk/runtime/blocking.h"
#include "observe/marks.h"
#include "threads/threads.h"

/* In a place whose class is never unloaded. */
#define PERMANENT UINT64_MAX

mj_thread *mj_thread_after(mj_vm *vm, const mj_thread *t)
{
    return t ? t->newer : vm->oldest_thread;
}

uint64_t mj_thread_id(const mj_thread *t)
{
    return t->id;
}

mj_thread *mj_thread_with_id(mj_vm *vm, uint64_t id)
{
    mj_thread *t = vm->oldest_thread;
    while (t && t->id != id) t = t->newer;
    return t;
}

const char *mj_thread_name(const mj_thread *t)
{
    const mj_object *object = mj_decode(t->vm, t->object);
    const mj_object *name = object ? MJ_GET(object, Thread_name) : NULL;
    return name ? mj_ref_text(t->vm, mj_encode(name), NULL) : NULL;
}

mj_thread_facts mj_facts_of_thread(const mj_thread *t)
{
    static const char *const states[] = {"runnable", "blocked", "waiting", "parked", "sleeping", "io", "vm"};
    _Static_assert(MJ_COUNT(states) == MJ_THREAD_ENDED, "a name for each state of a thread that is alive");
    const mj_object *owner = mj_thread_blocker_owner(t);
    return (mj_thread_facts){
        .state = states[t->state],
        .object = t->object,
        .waits_for = mj_encode(mj_thread_blocker(t)),
        .owner = owner ? mj_thread_of_object(owner) : NULL,
        .lock_count = mj_thread_lock_count(t),
        .is_daemon = t->is_daemon,
        .is_timed = t->is_timed,
        .is_host = t->is_host,
    };
}

mj_ref mj_thread_lock(const mj_thread *t, size_t index)
{
    const mj_lock *lock = mj_thread_lock_at(t, index);
    return lock->is_repeat ? 0 : lock->object;
}

/* ---- Places ---- */

static bool is_shown(const mj_frame *frame)
{
    return frame->method && mj_method_is_shown(frame->method);
}

static bool move_to(mj_place *place, mj_frame *frame, mj_frame *callee)
{
    for (; frame && !is_shown(frame); frame = frame->caller) callee = frame;
    if (!frame) return false;
    place->frame = frame;
    place->callee = callee;
    place->method = frame->method;
    place->pc = mj_frame_pc(frame);
    bool is_permanent = frame->method->holder->owner->is_permanent;
    place->unloads = is_permanent ? PERMANENT : mj_classes_counts(mj_vm_of(frame)).unloaded;
    return true;
}

bool mj_place_top(mj_thread *t, mj_place *place)
{
    *place = (mj_place){.thread_number = mj_thread_number(t), .thread_id = t->id, .turn = t->turns};
    return move_to(place, t->frame, NULL);
}

bool mj_place_to_caller(mj_place *place)
{
    return move_to(place, place->frame->caller, place->frame);
}

bool mj_place_is_current(mj_vm *vm, const mj_place *place)
{
    const mj_thread *t = mj_thread_numbered(vm, place->thread_number);
    return t && t->id == place->thread_id && t->turns == place->turn;
}

bool mj_place_has_method(mj_vm *vm, const mj_place *place)
{
    return place->unloads == PERMANENT || place->unloads == mj_classes_counts(vm).unloaded ||
           mj_place_is_current(vm, place);
}

/* ---- Variables and operands ---- */

uint32_t mj_place_slot_count(const mj_place *place)
{
    return place->method->locals_size / sizeof(mj_slot);
}

mj_variable mj_variable_in(const mj_place *place, uint16_t slot)
{
    const mj_symbol *name, *descriptor;
    if (place->pc < 0 || !mj_code_local(place->method->code, (uint32_t)place->pc, slot, &name, &descriptor))
        return (mj_variable){.slot = slot};
    return (mj_variable){slot, name->text, descriptor->text};
}

mj_variable_search mj_variable_named(const mj_place *place, const char *name, mj_variable *variable)
{
    const mj_symbol *descriptor = NULL;
    int slot =
        place->pc < 0 ? -1 : mj_code_find_local(place->method->code, (uint32_t)place->pc, name, &descriptor);
    if (slot < 0) return descriptor ? MJ_VARIABLE_OUT_OF_SCOPE : MJ_VARIABLE_UNKNOWN;
    *variable = (mj_variable){(uint16_t)slot, name, descriptor->text};
    return MJ_VARIABLE_FOUND;
}

mj_value mj_variable_get(const mj_place *place, const mj_variable *variable)
{
    mj_frame_state state = mj_frame_settle(place->frame, place->callee);
    if (variable->slot >= state.local_count) return (mj_value){0};

    /* The analysis is trusted over the table, which only tells the kinds of int apart. */
    char letter = state.letters[variable->slot];
    if (letter == 'I' && variable->descriptor && strchr("ZBCS", *variable->descriptor))
        letter = *variable->descriptor;
    return mj_value_of_slot(mj_frame_locals(place->frame)[variable->slot], letter);
}

void mj_variable_set(const mj_place *place, const mj_variable *variable, mj_value value)
{
    mj_vm_of(place->frame)->changes++;
    /* A folded frame may have an operand that still refers to the variable. */
    mj_marks_unfold(place->method);
    mj_frame_locals(place->frame)[variable->slot] = mj_slot_of_value(value);
}

uint32_t mj_place_operand_count(const mj_place *place)
{
    return mj_frame_settle(place->frame, place->callee).operand_count;
}

mj_value mj_place_operand(const mj_place *place, uint32_t index)
{
    mj_frame_state state = mj_frame_settle(place->frame, place->callee);
    return mj_value_of_slot(mj_frame_operands(place->frame)[index], state.letters[state.local_count + index]);
}
