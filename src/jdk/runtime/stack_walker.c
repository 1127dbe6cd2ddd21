/* java.lang.StackWalker. The library consumes frames in batches, from a call that the VM makes back into
 * it, so the frames that are being walked stay where they are. */
#include "classfile/descriptor.h"
#include "core/upcalls.h"
#include "interp/frames.h"
#include "interp/linkage.h"
#include "jdk/reflect/members.h"
#include "jdk/runtime/backtrace.h"

/* StackStreamFactory's modes. */
enum { CLASSES_ONLY = 0x2, FINDS_CALLER = 0x4, SHOWS_HIDDEN = 0x20, WANTS_LOCALS = 0x100 };

/* The library holds its address as the walk's anchor. */
typedef struct walk {
    mj_frame *next;
} walk;

static bool is_walker(const mj_vm *vm, const mj_class *cls)
{
    const mj_class *base = MJ_CLASS(vm, AbstractStackWalker);
    return cls == MJ_CLASS(vm, StackWalker) || cls == base || cls->super == base;
}

static void fill_frame_info(mj_object *info, const mj_frame *frame)
{
    const mj_code *code = mj_method_code(frame->method);
    MJ_VALUE(int32_t, info, StackFrameInfo_bci) =
        code ? (int32_t)mj_code_original_pc(code, (uint32_t)mj_frame_pc(frame)) : 0;
    mj_member_name_init(MJ_GET(info, StackFrameInfo_memberName), frame->method);
}

static bool refuse_sensitive_caller(mj_thread *t, const mj_method *method)
{
    mj_text message = {.pool = &t->vm->pool};
    mj_text_add(&message, "StackWalker::getCallerClass called from @CallerSensitive '");
    mj_text_add_method(&message, method->holder->name->text, method->name->text, method->descriptor->text);
    mj_text_add(&message, "' method");
    return mj_throw_text(t, "java/lang/UnsupportedOperationException", &message);
}

/* Fills `count` elements of `frames` from `start` on, or fewer at the end of the stack. Returns the index
 * after the last, or 0 if it throws. */
static jint fill_batch(mj_thread *t, walk *state, jlong mode, jint count, jint start, mj_handle frames)
{
    if (mode & WANTS_LOCALS) return mj_throw_unsupported(t, "LiveStackFrame");
    jint end = start;
    for (; state->next && end < start + count; state->next = mj_frame_java(state->next->caller)) {
        const mj_method *method = state->next->method;
        if ((!(mode & SHOWS_HIDDEN) || method->linker) && mj_method_is_hidden(method)) continue;
        if (mode & FINDS_CALLER && end == start && mj_method_is_caller_sensitive(method))
            return refuse_sensitive_caller(t, method);
        if (mode & CLASSES_ONLY)
            mj_array_store(mj_handle_get(frames), end, mj_mirror(method->holder));
        else
            fill_frame_info(mj_array_load(mj_handle_get(frames), end), state->next);
        end++;
    }
    return end;
}

MJ_EXPORT mj_handle JVM_CallStackWalk(JNIEnv *env, mj_handle walker, jlong mode, jint skipped, jint count,
                                      jint start, mj_handle frames)
{
    MJ_ENTER_VM(env);
    walk state = {mj_frame_java(t->frame)};
    while (state.next && is_walker(t->vm, state.next->method->holder))
        state.next = mj_frame_java(state.next->caller);
    for (jint i = 0; state.next && i < skipped; i++) state.next = mj_frame_java(state.next->caller);
    jint end = fill_batch(t, &state, mode, count, start, frames);
    mj_slot result;
    if (!end || !mj_call_known(t, MJ_METHOD_AbstractStackWalker_doStackWalk, &result, walker, (int64_t)&state,
                               skipped, count, start, end))
        return NULL;
    return mj_local_ref(t, mj_decode(t->vm, result.ref));
}

/* The library has checked that the walk is open, and is this thread's. */
MJ_EXPORT jint JVM_MoreStackWalk(JNIEnv *env, mj_handle walker, jlong mode, jlong anchor, jint count,
                                 jint start, mj_handle frames)
{
    MJ_ENTER_VM(env);
    return fill_batch(t, (walk *)anchor, mode, count, start, frames);
}

/* A pc that stands for an offset in the class file, or -1 in a native method. */
static int32_t pc_of_offset(mj_method *method, uint32_t offset)
{
    const mj_code *code = mj_method_code(method);
    if (!code) return -1;
    for (uint32_t pc = 0; code->original_pcs && pc < code->length; pc++)
        if (code->original_pcs[pc] == offset) return (int32_t)pc;
    return (int32_t)offset;
}

MJ_EXPORT void JVM_InitStackTraceElement(JNIEnv *env, mj_handle element, mj_handle frame_info)
{
    MJ_ENTER_VM(env);
    const mj_object *info = mj_handle_get(frame_info);
    mj_method *method = mj_member_target(MJ_GET(info, StackFrameInfo_memberName));
    mj_backtrace_element_fill(t, element, method,
                              pc_of_offset(method, MJ_VALUE(uint32_t, info, StackFrameInfo_bci)));
}
