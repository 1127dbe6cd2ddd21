/* What the files of this folder share. Every function here that takes a thread may collect. */
#ifndef MJ_JDK_RUNTIME_STATE_H
#define MJ_JDK_RUNTIME_STATE_H

#include <signal.h>

#include "interp/boxes.h"
#include "jdk/jni/jni_calls.h"
#include "jdk/runtime/runtime.h"

/* The messages for which an OutOfMemoryError is kept ready, and how many of those get a stack trace. */
enum { MJ_SHORTAGE_KINDS = 6, MJ_TRACED_SHORTAGES = 2 };

struct mj_runtime {
    mj_handle shared_errors[MJ_SHORTAGE_KINDS], traced_errors[MJ_TRACED_SHORTAGES];
    int traced_errors_left;
    bool has_dumped; /* for HeapDumpOnOutOfMemoryError */

    mj_handle system_group;
    int32_t live_threads, peak_threads, daemon_threads; /* of those that have a java.lang.Thread */
    uint64_t started_threads;
    uint64_t allocated_by_ended; /* bytes */

    intptr_t signal_handlers[NSIG]; /* as Signal.handle0 numbers them */
    uint64_t pending_signals;       /* bit n - 1 for signal n; a real handler sets these */
    mj_thread *dispatcher;          /* NULL until a signal arrives */

    struct mj_management *management; /* NULL until the beans are used */
};

/* An array of a known class, filled from the handles that were made since `first` was opened. */
mj_object *mj_known_array_from_scope(mj_thread *t, mj_known_class_id component, mj_scope first);

/* Pushes a handle to a new string, for mj_known_array_from_scope. */
bool mj_push_string(mj_thread *t, const char *text, size_t length);

/* Writes the heap dump of HeapDumpOnOutOfMemoryError, and says so on standard output. */
void mj_dump_for_shortage(mj_thread *t, const char *message);

void mj_signals_init(mj_vm *vm);
void mj_signals_close(mj_vm *vm);

/* Prints every thread's stack and locks, and any deadlocks, to standard output. */
void mj_threads_print(mj_thread *t);

#endif
