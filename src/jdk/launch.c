#include "jdk/launch.h"

#include "classes/classes.h"
#include "classes/resolve.h"
#include "classes/strings.h"
#include "core/event.h"
#include "core/throw.h"
#include "heap/heap.h"
#include "interp/boxes.h"
#include "jdk/runtime/runtime.h"
#include "threads/threads.h"

struct mj_launch {
    mj_program program; /* its name is NULL until there is one */
    mj_queue awaiting_program;
};

void mj_launch(mj_vm *vm, const mj_program *program)
{
    vm->launch->program = (mj_program){.mode = program->mode,
                                       .name = mj_pool_copy_string(&vm->pool, program->name),
                                       .arguments = mj_vm_copy_list(vm, program->arguments)};
    mj_queue_wake_all(&vm->launch->awaiting_program);
}

static void print_throwable(mj_thread *t, const mj_object *throwable)
{
    mj_text line = {.pool = &t->vm->pool};
    mj_text_add(&line, mj_class_binary_name(mj_class_of(throwable)));
    const mj_object *message = MJ_GET(throwable, Throwable_detailMessage);
    if (message) {
        mj_text_add(&line, ": ");
        mj_text_add_string(&line, message);
    }
    mj_print(t, 1, "%s\n", mj_text_string(&line));
    mj_text_free(&line);
}

/* The library may not be fit to print anything, so this runs no Java. */
static _Noreturn void abandon_boot(mj_thread *t)
{
    if (t->exception) {
        mj_handle throwable = mj_handle_new(t, mj_exception_take(t));
        mj_print(t, 1, "Error occurred during initialization of VM\n");
        for (mj_ref printed = 0; *throwable && *throwable != printed;) {
            if (printed) mj_print(t, 1, "Caused by: ");
            print_throwable(t, mj_handle_get(throwable));
            printed = *throwable;
            *throwable = mj_encode(MJ_GET(mj_handle_get(throwable), Throwable_cause));
        }
    }
    mj_scheduler_end(t, MJ_OUTCOME_EXIT, 1);
}

/* Text from the command line, decoded as the library decodes file names. */
static mj_object *platform_string(mj_thread *t, const char *text)
{
    MJ_SCOPE(t);
    size_t length = strlen(text);
    mj_handle bytes = mj_local_ref(t, mj_primitive_array_new(t, 'B', (int32_t)length));
    if (!bytes) return NULL;
    memcpy(MJ_ELEMENTS(char, mj_handle_get(bytes)), text, length);
    mj_slot string;
    return mj_call_known(t, MJ_METHOD_LauncherHelper_makePlatformString, &string, true, bytes)
               ? mj_decode(t->vm, string.ref)
               : NULL;
}

static mj_handle make_arguments(mj_thread *t, const char *const *arguments)
{
    int32_t count = 0;
    while (arguments[count]) count++;
    mj_handle array = mj_local_ref(t, mj_known_array_new(t, MJ_KNOWN_String, count));
    for (int32_t i = 0; array && i < count; i++) {
        /* Not nested in the store, since it may move the array. */
        const mj_object *argument = platform_string(t, arguments[i]);
        if (!argument) return NULL;
        mj_array_store(mj_handle_get(array), i, argument);
    }
    return array;
}

/* LauncherHelper prints its own messages and exits, for all the usual mistakes. */
static mj_class *load_main_class(mj_thread *t, const mj_program *program)
{
    mj_handle name = mj_local_ref(t, platform_string(t, program->name));
    mj_slot mirror;
    int32_t helper_mode = (int32_t)program->mode + 1;
    if (name && mj_call_known(t, MJ_METHOD_LauncherHelper_checkAndLoadMain, &mirror, true, helper_mode, name))
        return mj_mirrored(mj_handle_get(mj_handle_new(t, mj_decode(t->vm, mirror.ref))));
    mj_handle failure = mj_handle_new(t, mj_exception_take(t));
    mj_print(t, 2, "Error: A JNI error has occurred, please check your installation and try again\n");
    t->exception = *failure;
    return NULL;
}

/* `java` prints an exception that comes before main by itself, and calls no handler. Returns false. */
static bool report_before_main(mj_thread *t)
{
    mj_handle exception = mj_handle_new(t, mj_exception_take(t));
    mj_raise(t, &(mj_event){.kind = MJ_EVENT_UNCAUGHT, .object = exception});
    mj_java_thread_describe(t, exception);
    return false;
}

static bool run_main(mj_thread *t, const mj_program *program)
{
    MJ_SCOPE(t);
    mj_class *cls = load_main_class(t, program);
    if (!cls) return report_before_main(t);
    mj_use use = {.kind = MJ_REF_INVOKE_STATIC};
    mj_method *main = mj_resolve_method_in(t, &use, cls, mj_symbol_of(t->vm, "main"),
                                           mj_symbol_of(t->vm, "([Ljava/lang/String;)V"));
    mj_handle arguments = main ? make_arguments(t, program->arguments) : NULL;
    if (!arguments) return report_before_main(t);
    mj_raise(t, &(mj_event){.kind = MJ_EVENT_MAIN, .cls = cls, .method = main});
    if (!mj_class_initialise(t, cls)) return report_before_main(t);
    return mj_call(t, main, &(mj_slot){.bits = *arguments}, NULL);
}

/* As in `java`, main's Thread ends, and another waits for the rest and runs the shutdown hooks. */
static _Noreturn void shut_down(mj_thread *t, mj_handle group, int exit_code)
{
    mj_java_thread_detach(t);
    bool is_attached = mj_java_thread_attach(t, group, "DestroyJavaVM");
    t->exception = 0;
    mj_thread_wait_for_others(t);
    if (is_attached || mj_java_thread_attach(t, group, "DestroyJavaVM"))
        mj_call_known(t, MJ_METHOD_Shutdown_shutdown, NULL);
    t->exception = 0;
    mj_runtime_halt(t, exit_code);
}

static void main_thread(mj_thread *t, void *argument)
{
    struct mj_launch *launch = argument;
    mj_heap_log_start(t);
    mj_options_print(t);
    if (!mj_boot(t)) abandon_boot(t);
    t->vm->is_booted = true;
    mj_handle group = mj_handle_new(t, MJ_GET(mj_object_at(t->vm, t->object), Thread_group));
    mj_raise(t, &(mj_event){.kind = MJ_EVENT_BOOTED});
    while (!launch->program.name) mj_queue_wait(t, &launch->awaiting_program);
    shut_down(t, group, run_main(t, &launch->program) ? 0 : 1);
}

bool mj_launch_init(mj_vm *vm, mj_error *error)
{
    vm->launch = MJ_POOL_NEW(&vm->pool, struct mj_launch);
    vm->main_thread = mj_thread_new(vm, 0, false, main_thread, vm->launch);
    return vm->main_thread ||
           mj_fail(error, NULL, "the machine's memory has no room for the main thread's stack");
}
