/* Making the exceptions that the VM throws, those for which there is no memory included. */
#include "classes/classes.h"
#include "classes/strings.h"
#include "core/event.h"
#include "heap/heap.h"
#include "jdk/runtime/backtrace.h"

enum { EXIT_ON_OUT_OF_MEMORY = 3 };

static const char *const shortage_messages[MJ_SHORTAGE_KINDS] = {
    "Java heap space",
    "Requested array size exceeds VM limit",
    "GC overhead limit exceeded",
    "Metaspace",
    "Compressed class space",
    "PermGen space",
};

static mj_object *construct(mj_thread *t, mj_class *cls, const char *descriptor, mj_handle argument)
{
    MJ_SCOPE(t);
    mj_method *constructor = mj_class_method_named(cls, "<init>", descriptor);
    if (!constructor) {
        mj_throw(t, "java/lang/NoSuchMethodError", "%s: method <init>%s not found", mj_class_binary_name(cls),
                 descriptor);
        return NULL;
    }
    mj_handle throwable = mj_local_ref(t, mj_object_new(t, cls));
    if (!throwable) return NULL;
    mj_slot args[] = {{.bits = *throwable}, {.bits = argument ? *argument : 0}};
    return mj_call(t, constructor, args, NULL) ? mj_handle_get(throwable) : NULL;
}

mj_object *mj_throwable_new(mj_thread *t, mj_class *cls, const char *message, mj_handle cause)
{
    MJ_SCOPE(t);
    if (!mj_class_initialise(t, cls)) return NULL;
    /* Wrappers such as InvocationTargetException keep their cause in a field of their own. */
    const char *wrapping = "(Ljava/lang/Throwable;)V";
    if (cause && !message && mj_class_method_named(cls, "<init>", wrapping))
        return construct(t, cls, wrapping, cause);

    mj_handle string = message ? mj_local_ref(t, mj_string_new(t, message)) : NULL;
    if (message && !string) return NULL;
    mj_object *throwable = construct(t, cls, message ? "(Ljava/lang/String;)V" : "()V", string);
    if (throwable && cause) MJ_SET(throwable, Throwable_cause, mj_handle_get(cause));
    return throwable;
}

/* For a throwable that comes before the class library can make one. */
static _Noreturn void fail_boot(mj_vm *vm, const char *name, const char *message)
{
    mj_vm_fail(vm, "Error occurred during initialization of VM\n%s%s%s", name, message ? ": " : "",
               message ? message : "");
}

void mj_throwable_throw(mj_thread *t, const char *class_name, const char *message, mj_handle cause)
{
    if (!t->vm->runtime->system_group) fail_boot(t->vm, class_name, message);
    t->exception = 0;
    mj_class *cls = mj_boot_class(t, class_name);
    const mj_object *throwable = cls ? mj_throwable_new(t, cls, message, cause) : NULL;
    if (throwable) mj_throw_object(t, throwable);
}

/* ---- Shortages ----
 * No constructor runs on these errors, so their `stackTrace` and `suppressedExceptions` are null. Throwable
 * takes that to mean that they cannot be changed, which lets one be thrown many times. */

static mj_handle new_error_root(mj_thread *t)
{
    const mj_object *error = mj_known_object_new(t, MJ_KNOWN_OutOfMemoryError);
    return error ? mj_roots_add(&t->vm->strong, error) : NULL;
}

/* HotSpot has these from the start. The JDK's handlers name them, and a full heap has no room to load one. */
static bool load_common_throwables(mj_thread *t)
{
    static const char *const names[] = {
        "java/lang/ArithmeticException",
        "java/lang/ArrayStoreException",
        "java/lang/BootstrapMethodError",
        "java/lang/ClassCastException",
        "java/lang/ClassNotFoundException",
        "java/lang/IllegalArgumentException",
        "java/lang/IllegalMonitorStateException",
        "java/lang/InternalError",
        "java/lang/NoClassDefFoundError",
        "java/lang/NullPointerException",
        "java/lang/ThreadDeath",
    };
    for (size_t i = 0; i < MJ_COUNT(names); i++)
        if (!mj_boot_class(t, names[i])) return false;
    return true;
}

bool mj_throwable_preallocate(mj_thread *t)
{
    struct mj_runtime *runtime = t->vm->runtime;
    mj_class *overflow = mj_known_class(t, MJ_KNOWN_StackOverflowError);
    if (!overflow || !mj_class_initialise(t, overflow) || !load_common_throwables(t)) return false;
    for (int kind = 0; kind < MJ_SHORTAGE_KINDS; kind++) {
        mj_handle error = new_error_root(t);
        const mj_object *message = error ? mj_string_new(t, shortage_messages[kind]) : NULL;
        if (!message) return false;
        MJ_SET(mj_handle_get(error), Throwable_detailMessage, message);
        runtime->shared_errors[kind] = error;
    }
    while (runtime->traced_errors_left < MJ_TRACED_SHORTAGES) {
        mj_handle error = new_error_root(t);
        if (!error) return false;
        if (!mj_backtrace_reserve(t, error)) fail_boot(t->vm, "OutOfMemoryError", shortage_messages[0]);
        runtime->traced_errors[runtime->traced_errors_left++] = error;
    }
    return true;
}

static void throw_stack_overflow(mj_thread *t)
{
    MJ_SCOPE(t);
    mj_class *cls = MJ_CLASS(t->vm, StackOverflowError);
    if (!cls) fail_boot(t->vm, "StackOverflowError", NULL);
    mj_handle error = mj_local_ref(t, mj_object_new(t, cls));
    if (!error) return;
    mj_backtrace_fill(t, error, t->frame);
    mj_throw_object(t, mj_handle_get(error));
}

static void throw_preallocated(mj_thread *t, int kind)
{
    struct mj_runtime *runtime = t->vm->runtime;
    if (!runtime->shared_errors[kind]) fail_boot(t->vm, "OutOfMemoryError", shortage_messages[kind]);
    if (MJ_OPTION(t->vm, HeapDumpOnOutOfMemoryError) && !runtime->has_dumped) {
        runtime->has_dumped = true;
        mj_dump_for_shortage(t, shortage_messages[kind]);
    }
    if (MJ_OPTION(t->vm, ExitOnOutOfMemoryError)) {
        mj_print(t, 1, "Terminating due to java.lang.OutOfMemoryError: %s\n", shortage_messages[kind]);
        mj_scheduler_end(t, MJ_OUTCOME_EXIT, EXIT_ON_OUT_OF_MEMORY);
    }
    mj_object *error = mj_handle_get(runtime->shared_errors[kind]);
    if (runtime->traced_errors_left) {
        const mj_object *message = MJ_GET(error, Throwable_detailMessage);
        mj_handle traced = runtime->traced_errors[--runtime->traced_errors_left];
        error = mj_handle_get(traced);
        mj_root_remove(traced);
        MJ_SET(error, Throwable_detailMessage, message);
        mj_backtrace_fill_reserved(t, error);
    }
    mj_throw_object(t, error);
}

void mj_throwable_throw_shortage(mj_thread *t, mj_area area, const char *message)
{
    int kind = 0;
    while (message && kind < MJ_SHORTAGE_KINDS && strcmp(message, shortage_messages[kind]) != 0) kind++;
    t->exception = 0;
    if (area == MJ_AREA_STACK)
        throw_stack_overflow(t);
    else if (kind < MJ_SHORTAGE_KINDS)
        throw_preallocated(t, kind);
    else
        mj_throwable_throw(t, "java/lang/OutOfMemoryError", message, NULL);
}
