/* A thread's stacks, and the switch between them and the host's.
 *
 *     | link | guard | C stack, down <-|-> Java stack, up | slack | locks, down <-| handles |
 *
 * Only the Java stack's size is Java's business. The rest is reserved generously and costs nothing until
 * it is touched. */
#ifndef MJ_THREADS_FIBER_H
#define MJ_THREADS_FIBER_H

#include "threads/threads.h"

/* The innermost frame's operands may reach this far past the stack's limit. */
#define MJ_STACK_SLACK ((UINT16_MAX + 1) * sizeof(mj_slot) + MJ_PAGE)

typedef struct mj_context {
    void *resume_point;
    const void *stack; /* its lowest address and size, which AddressSanitizer is told of */
    size_t stack_size;
} mj_context;

typedef struct mj_fiber {
    mj_context context, host;
    char *block;
    size_t block_size;
    void (*start)(mj_thread *t);
    mj_thread_body *body;
    void *argument;

    int64_t slice_left;     /* of a thread that was set aside for an event; else 0 */
    uint64_t delayed_until; /* in ticks; before then it runs only if no other thread can */
    bool was_considered;    /* for a delay, at the tick that it wants */
    int64_t deadline;
    uint64_t wait_number;  /* orders waits with the same deadline */
    size_t timer_position; /* in the heap of timers, plus one; 0 when it has none */
    mj_wake wake_reason;
    bool is_starving; /* it was woken for a monitor and lost the race */

    struct pollfd *descriptors; /* that it waits for */
    size_t descriptor_count;
    bool peer_is_outside;
} mj_fiber;

/* Lays out the stacks of `t` in a block from `stacks`. When first entered it runs `start`, which never
 * returns. Fails if there is no room. */
bool mj_fiber_create(mj_pool *stacks, mj_thread *t, void (*start)(mj_thread *t));

void mj_fiber_destroy(mj_pool *stacks, mj_thread *t);

/* Before a checkpoint is restored over them, every block loses its guard page. Afterwards each gets it back.
 */
void mj_fibers_abandon(mj_vm *vm, const mj_pool *stacks);
bool mj_fiber_guard(const mj_fiber *fiber);

/* From the host: runs `t` until it leaves. */
void mj_fiber_enter(mj_thread *t);

/* From `t`: returns to the host, until `t` is entered again. */
void mj_fiber_leave(mj_thread *t);

#endif
