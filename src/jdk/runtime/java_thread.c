/* java.lang.Thread: the life of one, and its natives. */
#include <inttypes.h>
#include <jvmti.h>

#include "classes/classes.h"
#include "classes/strings.h"
#include "core/event.h"
#include "heap/heap.h"
#include "jdk/runtime/backtrace.h"
#include "threads/threads.h"

enum { NORMAL_PRIORITY = 5 };

void mj_text_add_thread_name(mj_text *text, const mj_thread *t)
{
    const mj_object *object = mj_decode(t->vm, t->object);
    const mj_object *name = object ? MJ_GET(object, Thread_name) : NULL;
    if (!name) return;
    mj_text modified = {.pool = text->pool};
    mj_text_add_string(&modified, name);
    mj_text_add_standard(text, mj_text_string(&modified), modified.length);
    mj_text_free(&modified);
}

/* ---- Joining a thread and its object ---- */

static void bind(mj_thread *t, mj_object *object)
{
    struct mj_runtime *runtime = t->vm->runtime;
    t->object = mj_encode(object);
    MJ_VALUE(mj_thread *, object, Thread_eetop) = t;
    MJ_VALUE(int32_t, object, Thread_threadStatus) = JVMTI_THREAD_STATE_ALIVE | JVMTI_THREAD_STATE_RUNNABLE;
    runtime->started_threads++;
    runtime->live_threads++;
    runtime->daemon_threads += t->is_daemon;
    runtime->peak_threads = MJ_MAX(runtime->peak_threads, runtime->live_threads);
}

static void unbind(mj_thread *t)
{
    struct mj_runtime *runtime = t->vm->runtime;
    mj_object *object = mj_object_at(t->vm, t->object);
    t->object = 0;
    MJ_VALUE(mj_thread *, object, Thread_eetop) = NULL;
    MJ_VALUE(int32_t, object, Thread_threadStatus) = JVMTI_THREAD_STATE_TERMINATED;
    runtime->live_threads--;
    runtime->daemon_threads -= t->is_daemon;
    runtime->allocated_by_ended += mj_thread_allocated(t);
}

static void note_system_group(mj_vm *vm, const mj_object *group)
{
    while (MJ_GET(group, ThreadGroup_parent)) group = MJ_GET(group, ThreadGroup_parent);
    vm->runtime->system_group = mj_roots_add(&vm->strong, group);
}

bool mj_java_thread_attach(mj_thread *t, mj_handle group, const char *name)
{
    MJ_SCOPE(t);
    bool is_first = !t->vm->runtime->system_group;
    if (is_first) note_system_group(t->vm, mj_handle_get(group));
    if (!group) group = t->vm->runtime->system_group;
    mj_handle string = mj_local_ref(t, mj_string_new(t, name));
    mj_handle object = string ? mj_local_ref(t, mj_known_object_new(t, MJ_KNOWN_Thread)) : NULL;
    if (!object) return false;

    /* The constructor copies from the current thread, which is this one. */
    MJ_VALUE(int32_t, mj_handle_get(object), Thread_priority) = NORMAL_PRIORITY;
    MJ_SET(mj_handle_get(object), Thread_name, mj_handle_get(string));
    bind(t, mj_handle_get(object));
    if (!mj_call_known(t, MJ_METHOD_Thread_new, NULL, object, group, string) ||
        (!is_first && !mj_call_known(t, MJ_METHOD_ThreadGroup_add, NULL, group, object))) {
        unbind(t);
        return false;
    }
    MJ_VALUE(bool, mj_handle_get(object), Thread_daemon) = t->is_daemon;
    return true;
}

static void report_uncaught(mj_thread *t, mj_handle object)
{
    mj_handle exception = mj_handle_new(t, mj_exception_take(t));
    mj_raise(t, &(mj_event){.kind = MJ_EVENT_UNCAUGHT, .object = exception});
    if (mj_call_known(t, MJ_METHOD_Thread_dispatchUncaughtException, NULL, object, exception)) return;
    mj_text name = {.pool = &t->vm->pool};
    mj_text_add_thread_name(&name, t);
    mj_print(t, 2, "\nException: %s thrown from the UncaughtExceptionHandler in thread \"%s\"\n",
             mj_class_binary_name(mj_class_of(mj_exception_take(t))), mj_text_string(&name));
    mj_text_free(&name);
}

void mj_java_thread_describe(mj_thread *t, mj_handle exception)
{
    mj_text name = {.pool = &t->vm->pool};
    mj_text_add_thread_name(&name, t);
    mj_print(t, 2, "Exception in thread \"%s\" ", mj_text_string(&name));
    mj_text_free(&name);
    mj_call_known(t, MJ_METHOD_Throwable_printStackTrace, NULL, exception);
    t->exception = 0;
}

/* Only JNI's MonitorEnter can leave any. */
static void release_monitors(mj_thread *t)
{
    for (size_t count = mj_thread_lock_count(t); count > 0; count--)
        mj_monitor_exit(t, mj_object_at(t->vm, mj_thread_lock_at(t, count - 1)->object));
}

void mj_java_thread_detach(mj_thread *t)
{
    if (!t->object) return;
    MJ_SCOPE(t);
    mj_handle object = mj_handle_new(t, mj_object_at(t->vm, t->object));
    if (t->exception) report_uncaught(t, object);
    mj_call_known(t, MJ_METHOD_Thread_exit, NULL, object);
    t->exception = 0;
    release_monitors(t);
    mj_raise(t, &(mj_event){.kind = MJ_EVENT_THREAD_END, .object = object});

    bool is_locked = mj_monitor_enter(t, mj_handle_get(object));
    unbind(t);
    if (is_locked && mj_monitor_notify(t, mj_handle_get(object), true))
        mj_monitor_exit(t, mj_handle_get(object));
    t->exception = 0;
}

/* ---- Starting ---- */

static void run(mj_thread *t, void *argument)
{
    mj_raise(t, &(mj_event){.kind = MJ_EVENT_THREAD_START, .object = &t->object});
    mj_call_known(t, MJ_METHOD_Thread_run, NULL, &t->object);
    mj_java_thread_detach(t);
}

static void log_failed_start(mj_thread *t, mj_handle object, uint64_t stack_size)
{
    mj_text name = {.pool = &t->vm->pool};
    mj_text_add_string(&name, MJ_GET(mj_handle_get(object), Thread_name));
    mj_log(t, "warning", "os,thread",
           "Failed to start thread \"Unknown thread\" - pthread_create failed (EAGAIN) for attributes: "
           "stacksize: %" PRIu64 "k, guardsize: 0k, detached.",
           stack_size / MJ_KB);
    mj_log(t, "warning", "os,thread", "Failed to start the native thread for java.lang.Thread \"%s\"",
           mj_text_string(&name));
    mj_text_free(&name);
}

MJ_EXPORT void JVM_StartThread(JNIEnv *env, mj_handle object)
{
    MJ_ENTER_VM(env);
    if (mj_thread_of_object(mj_handle_get(object))) {
        mj_throw(t, "java/lang/IllegalThreadStateException", NULL);
        return;
    }
    int64_t asked = MJ_VALUE(int64_t, mj_handle_get(object), Thread_stackSize);
    uint64_t stack_size = (uint64_t)(asked > 0 ? asked : MJ_OPTION(t->vm, StackSize));
    bool is_daemon = MJ_VALUE(bool, mj_handle_get(object), Thread_daemon);
    do {
        if (mj_ledger_refuses(t->vm, MJ_AREA_THREADS)) continue;
        mj_thread *started = mj_thread_new(t->vm, stack_size, is_daemon, run, NULL);
        if (!started) continue;
        started->started_by = mj_observe_start(t);
        bind(started, mj_handle_get(object));
        return;
    } while (mj_shortage(
        t, MJ_AREA_THREADS, stack_size,
        "unable to create native thread: possibly out of memory or process/resource limits reached"));
    log_failed_start(t, object, stack_size);
}

/* ---- The other natives ---- */

MJ_EXPORT mj_handle JVM_CurrentThread(JNIEnv *env, mj_handle cls)
{
    mj_thread *t = mj_thread_of_env(env);
    return mj_local_ref(t, mj_decode(t->vm, t->object));
}

MJ_EXPORT void JVM_Yield(JNIEnv *env, mj_handle cls)
{
    MJ_ENTER_VM(env);
    mj_thread_yield(t);
}

MJ_EXPORT void JVM_Sleep(JNIEnv *env, mj_handle cls, jlong milliseconds)
{
    MJ_ENTER_VM(env);
    int64_t nanoseconds;
    if (__builtin_mul_overflow(milliseconds, MJ_MILLISECOND, &nanoseconds)) nanoseconds = MJ_FOREVER;
    if (milliseconds < 0)
        mj_throw(t, "java/lang/IllegalArgumentException", "timeout value is negative");
    else
        mj_thread_sleep(t, mj_clock_after(t->vm, nanoseconds));
}

MJ_EXPORT void JVM_Interrupt(JNIEnv *env, mj_handle object)
{
    mj_thread *target = mj_thread_of_object(mj_handle_get(object));
    if (target) mj_thread_interrupt(target);
}

MJ_EXPORT jboolean JVM_HoldsLock(JNIEnv *env, mj_handle cls, mj_handle object)
{
    MJ_ENTER_VM(env);
    return object ? mj_monitor_owner(mj_handle_get(object)) == t : mj_throw_null_pointer(t);
}

/* As on Linux under HotSpot, priority does not affect the schedule. */
MJ_EXPORT void JVM_SetThreadPriority(JNIEnv *env, mj_handle object, jint priority)
{
    MJ_VALUE(int32_t, mj_handle_get(object), Thread_priority) = priority;
}

/* A green thread has no name but Java's. */
MJ_EXPORT void JVM_SetNativeThreadName(JNIEnv *env, mj_handle object, mj_handle name)
{
}

MJ_EXPORT void JVM_StopThread(JNIEnv *env, mj_handle object, mj_handle throwable)
{
    MJ_ENTER_VM(env);
    const mj_thread *target = mj_thread_of_object(mj_handle_get(object));
    if (target == t)
        mj_throw_object(t, mj_handle_get(throwable));
    else if (target || !MJ_VALUE(int32_t, mj_handle_get(object), Thread_threadStatus))
        mj_throw_unsupported(t, "Thread.stop on another thread");
}

MJ_EXPORT void JVM_SuspendThread(JNIEnv *env, mj_handle object)
{
    MJ_ENTER_VM(env);
    mj_throw_unsupported(t, "Thread.suspend");
}

/* No thread is ever suspended, and resuming one that is not does nothing. */
MJ_EXPORT void JVM_ResumeThread(JNIEnv *env, mj_handle object)
{
}

MJ_EXPORT mj_handle JVM_GetAllThreads(JNIEnv *env, mj_handle cls)
{
    MJ_ENTER_VM(env);
    mj_scope first = mj_scope_open(t);
    for (const mj_thread *each = t->vm->oldest_thread; each; each = each->newer)
        mj_local_ref(t, mj_decode(t->vm, each->object));
    return mj_local_ref(t, mj_known_array_from_scope(t, MJ_KNOWN_Thread, first));
}

/* Stores the stack of one of `threads` in `stacks`, unless it is not alive. */
static bool dump_thread(mj_thread *t, mj_handle threads, mj_handle stacks, int32_t index)
{
    MJ_SCOPE(t);
    const mj_object *object = mj_array_load(mj_handle_get(threads), index);
    const mj_thread *target = object ? mj_thread_of_object(object) : NULL;
    if (!target) return true;
    mj_backtrace trace = mj_backtrace_capture(t, target->frame, SIZE_MAX, true);
    const mj_object *elements = mj_backtrace_elements(t, &trace);
    mj_backtrace_free(t->vm, &trace);
    mj_array_store(mj_handle_get(stacks), index, elements);
    return elements != NULL;
}

MJ_EXPORT mj_handle JVM_DumpThreads(JNIEnv *env, mj_handle cls, mj_handle threads)
{
    MJ_ENTER_VM(env);
    int32_t count = mj_handle_get(threads)->length;
    mj_class *stacks_class = mj_boot_class(t, "[[Ljava/lang/StackTraceElement;");
    mj_handle stacks = stacks_class ? mj_local_ref(t, mj_array_new(t, stacks_class, count)) : NULL;
    for (int32_t i = 0; stacks && i < count; i++)
        if (!dump_thread(t, threads, stacks, i)) return NULL;
    return stacks;
}
