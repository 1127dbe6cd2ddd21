/* Calls between C and Java, in both directions. */
#include <stdarg.h>

#include "classes/classes.h"
#include "classes/resolve.h"
#include "classfile/descriptor.h"
#include "core/throw.h"
#include "heap/heap.h"
#include "interp/slow_paths.h"
#include "interp/translate.h"

/* What the C frames between two Java frames are charged. It is fixed, so that the depth at which a stack
 * overflows is the same in every build; threads/fiber.c sizes the C stack from it. */
enum { C_FRAMES_CHARGE = 1024 };

enum { MOST_KNOWN_SLOTS = 24 };

static mj_frame *next_free_frame(const mj_thread *t)
{
    const mj_frame *frame = t->frame;
    if (!frame) return (mj_frame *)t->stack_base;
    uint32_t operands = frame->method ? frame->method->translations->operand_slots : 0;
    return (mj_frame *)((char *)(mj_frame_operands(frame) + operands) + C_FRAMES_CHARGE);
}

bool mj_call(mj_thread *t, mj_method *method, const mj_slot *args, mj_slot *result)
{
    MJ_ASSERT(!t->exception);
    mj_frame *mark = next_free_frame(t);
    mj_slot *locals = mj_frame_operands(mark);
    mj_frame *frame = (mj_frame *)((char *)locals + method->locals_size);
    if ((char *)frame > t->stack_limit || (char *)__builtin_frame_address(0) < t->native_stack_limit)
        return mj_stack_overflow(t);
    if (method->arg_slots) memcpy(locals, args, method->arg_slots * sizeof *args);
    *mark = (mj_frame){.ip = t->vm->interpreter->call_from_c, .caller = t->frame};
    *frame = (mj_frame){.ip = method->entry, .caller = mark, .method = method};

    uint32_t native_depth = t->native_depth;
    t->native_depth = 0;
    t->frame = frame;
    bool returned = mj_interpret(t);
    t->frame = mark->caller;
    t->native_depth = native_depth;
    if (returned && result) *result = locals[0];
    return returned;
}

static mj_slot take_argument(char letter, va_list *arguments)
{
    mj_slot slot = {0};
    if (letter == 'L')
        slot.ref = mj_encode(mj_handle_get(va_arg(*arguments, mj_handle)));
    else if (letter == 'J')
        slot.j = va_arg(*arguments, int64_t);
    else
        slot.i = va_arg(*arguments, int32_t);
    return slot;
}

static void take_parameters(const mj_method *method, mj_slot *slots, va_list *arguments)
{
    MJ_ASSERT(method->arg_slots <= MOST_KNOWN_SLOTS);
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = mj_type_end(type)) {
        *slots = take_argument(mj_type_letter(type), arguments);
        slots += mj_type_slots(*type);
    }
}

static mj_method *ready_known_method(mj_thread *t, mj_known_method_id id)
{
    mj_method *method = mj_known_method(t, id);
    return method && mj_class_initialise(t, method->holder) ? method : NULL;
}

bool mj_call_known(mj_thread *t, mj_known_method_id id, mj_slot *result, ...)
{
    mj_method *method = ready_known_method(t, id);
    if (!method) return false;
    mj_slot args[MOST_KNOWN_SLOTS] = {0};
    bool has_receiver = !mj_method_is_static(method);
    va_list arguments;
    va_start(arguments, result);
    if (has_receiver) args[0] = take_argument('L', &arguments);
    take_parameters(method, args + has_receiver, &arguments);
    va_end(arguments);

    if (has_receiver && !args[0].ref) return mj_throw_null_pointer(t);
    if (has_receiver && method->name != t->vm->known.init)
        method = mj_method_select(t, mj_class_of(mj_object_at(t->vm, args[0].ref)), method);
    return method && mj_call(t, method, args, result);
}

mj_object *mj_construct_known(mj_thread *t, mj_known_method_id id, ...)
{
    MJ_SCOPE(t);
    mj_method *constructor = ready_known_method(t, id);
    mj_handle object = constructor ? mj_local_ref(t, mj_object_new(t, constructor->holder)) : NULL;
    if (!object) return NULL;
    mj_slot args[MOST_KNOWN_SLOTS] = {{.bits = *object}};
    va_list arguments;
    va_start(arguments, id);
    take_parameters(constructor, args + 1, &arguments);
    va_end(arguments);
    return mj_call(t, constructor, args, NULL) ? mj_handle_get(object) : NULL;
}

bool mj_call_native(mj_thread *t, mj_slot *result)
{
    MJ_SCOPE(t);
    mj_method *method = t->frame->method;
    mj_slot *args = mj_frame_locals(t->frame);
    result->bits = 0;
    if (method->intrinsic && method->intrinsic(t, args, result)) return true;
    return (method->builtin || mj_native_bind(t, method)) && method->builtin(t, args, result);
}
