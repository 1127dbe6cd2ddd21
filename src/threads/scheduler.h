/* The scheduler's state, shared by the files of this folder.
 *
 * Every switch goes through the loop in mj_resume, on the host's stack. That loop wakes sleepers and polls
 * descriptors only at a boundary, where a thread has waited, yielded or ended. A thread that returns an
 * event keeps its place and the rest of its slice, so stopping to look changes nothing. */
#ifndef MJ_THREADS_SCHEDULER_H
#define MJ_THREADS_SCHEDULER_H

#include <signal.h>

#include "threads/fiber.h"

typedef struct mj_scheduler {
    mj_queue ready;
    mj_queue polling;
    mj_queue awaiting_others; /* in mj_thread_wait_for_others */
    bool at_boundary;
    const mj_event *event; /* that the thread which has just left wants returned */
    mj_event own_event;
    uint64_t last_id;       /* of the thread that ran last */
    uint64_t turn_start;    /* the ticks when it began to */
    int64_t slice_withheld; /* the part of the current slice that is not yet fuel */
    uint64_t next_poll;     /* in ticks */
    uint64_t budget_end;    /* in ticks, if there is a budget */
    bool host_is_waiting;
    uint64_t pause; /* see mj_pause_at */
    mj_random random;
    mj_table visits; /* delays.c's count for each place */
    uint64_t delay_collections;
    volatile sig_atomic_t interrupted, signalled;

    /* thread.c */
    mj_pool stacks;
    MJ_VEC(mj_thread *) by_number; /* the number in its lock tag; unused ones are NULL */
    MJ_VEC(uint32_t) unused_numbers;
    uint64_t threads_made;
    uint32_t thread_count, user_thread_count;

    /* clock.c and timers.c */
    int64_t real_start, skipped;
    int64_t alarm;
    MJ_VEC(mj_thread *) timers;
    uint64_t waits;

    /* idle.c */
    bool idle_reported;
    uint64_t stalled_jumps; /* of the clock, since a thread that is not a daemon last ran */
    int64_t stalled_since;
    uint64_t stalled_waits; /* `waits` at that time */
    MJ_VEC(struct pollfd) polled;

    /* input.c */
    mj_queue reading;
    MJ_VEC(char) input;
    size_t input_read;
    bool input_ended;
} mj_scheduler;

/* An event of the scheduler's own, valid until the next. */
const mj_event *mj_scheduler_event(mj_vm *vm, mj_event_kind kind, mj_thread *t);

/* Sets the outcome, unless there is one, and holds every thread. */
void mj_scheduler_conclude(mj_vm *vm, mj_outcome outcome, int exit_code);

/* Called when no thread can run. Waits, or moves the clock, until one may; or returns an event. */
const mj_event *mj_scheduler_idle(mj_vm *vm);

/* Wakes the threads whose descriptors are ready, waiting up to `timeout` nanoseconds for one. */
void mj_scheduler_poll(mj_vm *vm, int64_t timeout);

/* Frees a thread that has ended. */
void mj_thread_free(mj_thread *t);

/* Moves a waiting thread to another queue and state, with no deadline. */
void mj_thread_requeue(mj_thread *t, mj_queue *queue, mj_thread_state state);

void mj_clock_init(mj_vm *vm);
int64_t mj_clock_real(void);

/* Deadlines are in t->fiber. */
void mj_timer_start(mj_thread *t);
void mj_timer_cancel(mj_thread *t);
void mj_timers_fire(mj_vm *vm);

#endif
