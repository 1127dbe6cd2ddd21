/* jdk.internal.misc.Signal.
 *
 * Each VM has its own handlers, and Signal.raise reaches them without troubling the process. Real signals go
 * to one VM at most: the first that is not in a fixed world. One that the host handles stays the host's. */
#include <errno.h>

#include "core/event.h"
#include "jdk/runtime/state.h"
#include "threads/threads.h"

/* As Signal.handle0 numbers them. */
enum { REFUSED = -1, BY_DEFAULT = 0, IGNORED = 1, BY_JAVA = 2 };

/* Handlers belong to the process, so these cannot live in a VM. */
static mj_vm *listener;
static uint64_t taken;
static struct sigaction displaced[NSIG];

static uint64_t bit_of(int number)
{
    return (uint64_t)1 << (number - 1);
}

static void post(mj_vm *vm, int number)
{
    __atomic_fetch_or(&vm->runtime->pending_signals, bit_of(number), __ATOMIC_SEQ_CST);
    mj_scheduler_signal(vm);
}

static bool is_wanted(const mj_vm *vm, int number)
{
    return number == SIGQUIT || vm->runtime->signal_handlers[number] == BY_JAVA;
}

/* A signal that is ignored is caught too, since child processes would inherit SIG_IGN. */
static void on_signal(int number)
{
    int saved = errno;
    if (is_wanted(listener, number)) post(listener, number);
    errno = saved;
}

static void take(int number)
{
    if (taken & bit_of(number) || sigaction(number, NULL, &displaced[number]) != 0) return;
    if (displaced[number].sa_handler != SIG_DFL && displaced[number].sa_handler != SIG_IGN) return;
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
    if (sigaction(number, &action, NULL) == 0) taken |= bit_of(number);
}

static void give_back(int number)
{
    if (taken & bit_of(number)) sigaction(number, &displaced[number], NULL);
    taken &= ~bit_of(number);
}

void mj_signals_init(mj_vm *vm)
{
    if (vm->config.fixed_world || listener) return;
    listener = vm;
    take(SIGQUIT);
}

void mj_signals_close(mj_vm *vm)
{
    if (listener != vm) return;
    for (int number = 1; number < NSIG; number++) give_back(number);
    listener = NULL;
}

/* ---- Delivery ---- */

static void dispatch_one(mj_thread *t, int number)
{
    if (number == SIGQUIT) {
        mj_threads_print(t);
    } else if (!(t->object || mj_java_thread_attach(t, NULL, "Signal Dispatcher")) ||
               !mj_call_known(t, MJ_METHOD_Signal_dispatch, NULL, number)) {
        t->exception = 0;
        mj_print(
            t, 2,
            "moonjar warning: the handler of signal %d could not be started; the VM may need to be killed\n",
            number);
    }
}

static void dispatch(mj_thread *t, void *argument)
{
    for (;;) {
        uint64_t pending = __atomic_exchange_n(&t->vm->runtime->pending_signals, 0, __ATOMIC_SEQ_CST);
        if (!pending) mj_thread_wait(t, NULL, MJ_THREAD_IN_VM, MJ_FOREVER);
        for (; pending; pending &= pending - 1) dispatch_one(t, __builtin_ctzll(pending) + 1);
    }
}

void mj_signals_deliver(mj_vm *vm)
{
    struct mj_runtime *runtime = vm->runtime;
    if (!runtime->dispatcher)
        runtime->dispatcher = mj_thread_new(vm, 0, true, dispatch, NULL);
    else if (runtime->dispatcher->state == MJ_THREAD_IN_VM)
        mj_thread_wake(runtime->dispatcher, MJ_WOKEN);
    if (runtime->dispatcher) return;
    /* A program that has used up its threads must still be stoppable. */
    uint64_t pending = __atomic_exchange_n(&runtime->pending_signals, 0, __ATOMIC_SEQ_CST);
    for (int number = 1; listener == vm && number < NSIG; number++) {
        if (!(pending & bit_of(number)) || number == SIGQUIT) continue;
        give_back(number);
        raise(number);
    }
}

/* ---- The natives ---- */

/* `name` has no "SIG". */
MJ_EXPORT jint JVM_FindSignal(const char *name)
{
    static const struct {
        const char *name;
        int number;
    } synonyms[] = {{"CLD", SIGCHLD}, {"IO", SIGIO}, {"IOT", SIGABRT}};
    for (int number = 1; number < NSIG; number++)
        if (sigabbrev_np(number) && strcmp(sigabbrev_np(number), name) == 0) return number;
    for (size_t i = 0; i < MJ_COUNT(synonyms); i++)
        if (strcmp(synonyms[i].name, name) == 0) return synonyms[i].number;
    return -1;
}

static bool is_reserved(int number)
{
    return number <= 0 || number >= NSIG || number == SIGFPE || number == SIGILL || number == SIGSEGV ||
           number == SIGQUIT || number == SIGKILL || number == SIGSTOP;
}

/* Under nohup or in a shell's background, the signals that shut Java down stay ignored. */
static bool stays_ignored(int number)
{
    struct sigaction current;
    return (number == SIGHUP || number == SIGINT || number == SIGTERM) &&
           sigaction(number, NULL, &current) == 0 && current.sa_handler == SIG_IGN;
}

/* Returns the handler that it replaces. */
MJ_EXPORT intptr_t JVM_RegisterSignal(jint number, intptr_t handler)
{
    mj_vm *vm = mj_running_vm;
    if (is_reserved(number) || handler < BY_DEFAULT || handler > BY_JAVA) return REFUSED;
    if (listener == vm && stays_ignored(number)) return IGNORED;
    intptr_t replaced = vm->runtime->signal_handlers[number];
    vm->runtime->signal_handlers[number] = handler;
    if (listener != vm) return replaced;
    if (handler == BY_DEFAULT)
        give_back(number);
    else
        take(number);
    return replaced;
}

/* The library raises only the signals that it handles. */
MJ_EXPORT jboolean JVM_RaiseSignal(jint number)
{
    if (is_reserved(number) || !is_wanted(mj_running_vm, number)) return false;
    post(mj_running_vm, number);
    return true;
}
