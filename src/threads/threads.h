/* Green threads: all of a VM's threads share the host's one OS thread, each on its own C stack.
 *
 * 1. A thread runs until it waits, or until its slice of ticks is used up. Nothing else preempts it.
 * 2. The next to run depends only on the ticks, the seed and the descriptors that are ready.
 * 3. Every function here that waits or yields may collect. */
#ifndef MJ_THREADS_THREADS_H
#define MJ_THREADS_THREADS_H

#include <poll.h>

#include "core/object.h"
#include "core/upcalls.h"

void mj_threads_init(mj_vm *vm);
void mj_threads_close(mj_vm *vm);

typedef void mj_thread_body(mj_thread *t, void *argument);

/* Makes a runnable thread, with no java.lang.Thread yet, that ends when `body` returns. `stack_size` is as
 * Thread's constructor takes it: 0 means -Xss. Returns NULL when the machine has no room or the limit on
 * threads is reached. Does not collect. */
mj_thread *mj_thread_new(mj_vm *vm, uint64_t stack_size, bool is_daemon, mj_thread_body *body,
                         void *argument);

/* Makes a daemon that never ends, for the host's errands. It takes none of the machine's memory or threads,
 * and the end of the run does not hold it. Returns NULL only if the VM's range is full. */
mj_thread *mj_thread_new_for_host(mj_vm *vm, mj_thread_body *body, void *argument);

/* A small number, which another thread may have once this one has ended; and who has it now, or NULL. */
uint32_t mj_thread_number(const mj_thread *t);
mj_thread *mj_thread_numbered(const mj_vm *vm, uint32_t number);

/* The thread that a java.lang.Thread stands for, or NULL if it is not alive. */
MJ_INLINE mj_thread *mj_thread_of_object(const mj_object *object)
{
    return MJ_VALUE(mj_thread *, object, Thread_eetop);
}

/* Returns when no other thread that is not a daemon is left. */
void mj_thread_wait_for_others(mj_thread *t);

typedef enum { MJ_WOKEN, MJ_TIMED_OUT, MJ_INTERRUPTED } mj_wake;

/* No deadline; and one so distant that it never comes, though Java sees the wait as timed. */
#define MJ_FOREVER INT64_MAX
#define MJ_TOO_LATE (MJ_FOREVER - 1)

/* The deadline that is `nanoseconds` from now; it saturates at MJ_TOO_LATE. */
int64_t mj_clock_after(mj_vm *vm, int64_t nanoseconds);

/* The nanoseconds that a thread's ticks stand for, under either clock. */
int64_t mj_thread_cpu_time(const mj_thread *t);

/* Waits, in `queue` unless that is NULL, until mj_thread_wake or `deadline` on mj_clock_now. It keeps
 * Thread.threadStatus in step. */
mj_wake mj_thread_wait(mj_thread *t, mj_queue *queue, mj_thread_state state, int64_t deadline);

/* Makes a waiting thread runnable; does nothing to any other. Does not yield. */
void mj_thread_wake(mj_thread *t, mj_wake reason);

/* Lets the other runnable threads go first. */
void mj_thread_yield(mj_thread *t);

/* Called by the interpreter when vm->fuel is 0 and it needs a tick. Yields, or ends a run over budget. */
void mj_thread_refuel(mj_thread *t);

/* Wakes a thread from sleep, wait or park, and leaves it a permit. Java has set the flag itself. */
void mj_thread_interrupt(mj_thread *t);

/* These throw InterruptedException and IllegalMonitorStateException as Java's do. */
bool mj_thread_sleep(mj_thread *t, int64_t deadline);
bool mj_monitor_wait(mj_thread *t, mj_object *object, int64_t deadline);
bool mj_monitor_notify(mj_thread *t, mj_object *object, bool all);

void mj_thread_park(mj_thread *t, int64_t deadline);
void mj_thread_unpark(mj_thread *t);

/* The thread that holds an object's monitor, or NULL. */
mj_thread *mj_monitor_owner(const mj_object *object);

/* The monitors that a thread holds, outermost first, once for each time it entered. */
typedef struct mj_lock {
    mj_ref object;
    bool is_repeat;  /* the thread held it already */
    mj_frame *frame; /* that entered it; NULL for JNI's MonitorEnter, which belongs to no frame */
} mj_lock;

size_t mj_thread_lock_count(const mj_thread *t);
mj_lock *mj_thread_lock_at(const mj_thread *t, size_t index);

/* poll(2) that parks only this thread. Returns the number of descriptors that are ready, 0 at the deadline,
 * or -1 with errno EINTR if it was woken by mj_thread_wake. `is_outside` says that the peer may be another
 * process: then the virtual clock does not jump ahead of real time while this waits. */
int mj_thread_poll(mj_thread *t, struct pollfd *descriptors, size_t count, int64_t deadline, bool is_outside);

/* Reads captured standard input, asking the host and waiting when there is none. Returns 0 at its end. */
size_t mj_input_read(mj_thread *t, void *buffer, size_t size);
size_t mj_input_available(const mj_vm *vm);

/* Asks for mj_signals_deliver to be called soon. It is safe in a signal handler. */
void mj_scheduler_signal(mj_vm *vm);

/* For the host. A thread with any hold stays where it is; holding and releasing one with nothing run in
 * between leaves the schedule as it was. */
void mj_thread_hold(mj_thread *t);
void mj_thread_release(mj_thread *t);

/* Says whether the host is waiting for an errand. While it is, coming to rest is MJ_EVENT_STALL and not the
 * end. An errand that begins after the end has the budget afresh. */
void mj_scheduler_serve_host(mj_vm *vm, bool is_waiting);

/* Fills in STACKS. */
void mj_threads_usage(const mj_vm *vm, mj_usage usage[MJ_SPACE_COUNT]);

#endif
