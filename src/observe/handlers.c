/* Foreseeing whether an exception will be caught, before the stack unwinds. Nothing is resolved or loaded. */
#include "classfile/opcodes.h"
#include "interp/frames.h"
#include "moonjar/stacks.h"
#include "observe/observer.h"

/* Names are compared, since the handler's class may not have been resolved yet. */
static bool applies(const mj_code *code, const mj_handler *handler, uint32_t pc, const mj_class *thrown)
{
    if (pc < handler->start || pc >= handler->end) return false;
    if (!handler->catch_index) return true;
    const mj_symbol *name = mj_constant_name(code->file, handler->catch_index);
    while (thrown && thrown->name != name) thrown = thrown->super;
    return thrown != NULL;
}

/* A `finally`, a try-with-resources or a handler that only logs keeps the exception in a local, and every way
 * through it ends by throwing that again. Returns the pc of that athrow, or -1 for any other handler. */
static int32_t find_rethrow(const mj_code *code, uint32_t start)
{
    mj_bytecode store, previous, current;
    if (!mj_bytecode_decode(code, start, &store) || store.opcode != JVM_OPC_astore) return -1;
    uint32_t furthest = 0;
    previous = store;
    for (uint32_t pc = store.next; mj_bytecode_decode(code, pc, &current); pc = current.next) {
        bool throws_it = current.opcode == JVM_OPC_athrow && previous.opcode == JVM_OPC_aload &&
                         previous.index == store.index;
        if (throws_it && furthest < pc) return (int32_t)pc;
        if (mj_opcode_table[current.opcode].control == MJ_CONTROL_END && !throws_it) return -1;
        if (current.opcode == JVM_OPC_astore && current.index == store.index) return -1;
        for (uint32_t i = 0; i < mj_bytecode_target_count(&current); i++) {
            uint32_t target = mj_bytecode_target(&current, pc, i);
            if (target <= start) return -1;
            if (target > furthest) furthest = target;
        }
        previous = current;
    }
    return -1;
}

/* The table lists inner handlers first, so the search for one around a rethrow goes on from where it is. */
static bool frame_catches(const mj_frame *frame, const mj_class *thrown)
{
    const mj_code *code = frame->method->code;
    int32_t pc = mj_frame_pc(frame);
    if (pc < 0) return true; /* a native method does as it pleases */
    for (uint32_t i = 0; i < code->handler_count; i++) {
        if (!applies(code, &code->handlers[i], (uint32_t)pc, thrown)) continue;
        pc = find_rethrow(code, code->handlers[i].target);
        if (pc < 0) return true;
    }
    return false;
}

bool mj_thread_would_catch(const mj_thread *t, mj_ref throwable)
{
    const mj_class *thrown = mj_ref_class(t->vm, throwable);
    mj_frame *frame = t->frame;
    for (; frame && frame->method; frame = frame->caller)
        if (frame_catches(frame, thrown)) return true;
    return mj_frame_java(frame) != NULL; /* then it is the VM that called, in the course of other work */
}
