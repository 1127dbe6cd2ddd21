/* The calls that only wait, made to park one thread and to keep the VM's time. */
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>
#include <time.h>
#include <unistd.h>

#include "jdk/native/descriptors.h"
#include "threads/threads.h"

#define RETRY_PAUSE (2 * MJ_MILLISECOND)

/* It lives on the stack of a thread that waits for a descriptor. */
typedef struct mj_waiter {
    struct mj_waiter *next;
    mj_thread *thread;
    bool is_closed;
} mj_waiter;

void mj_waiters_fail(mj_descriptor *descriptor)
{
    for (mj_waiter *waiter = descriptor->waiters; waiter; waiter = waiter->next) {
        waiter->is_closed = true;
        mj_thread_wake(waiter->thread, MJ_WOKEN);
    }
}

/* The thread that a hook may park, or NULL if the whole process has to wait. */
static mj_thread *parkable_thread(void)
{
    mj_thread *t = mj_hooked_thread();
    return t && !t->critical_depth ? t : NULL;
}

static bool is_outside(const mj_vm *vm, int number)
{
    const mj_descriptor *descriptor = mj_descriptor_of(vm, number);
    if (!descriptor) return number >= 0;
    if (descriptor->kind == MJ_DESCRIPTOR_SELECTOR) return vm->world->outside_count > 0;
    return descriptor->is_outside || descriptor->kind == MJ_DESCRIPTOR_STANDARD;
}

static int park_on(mj_thread *t, struct pollfd *descriptors, size_t count, int64_t deadline)
{
    bool any_outside = false;
    for (size_t i = 0; i < count; i++) any_outside |= is_outside(t->vm, descriptors[i].fd);
    return mj_thread_poll(t, descriptors, count, deadline, any_outside);
}

bool mj_descriptor_wait(mj_thread *t, int number, short events)
{
    struct pollfd wanted = {.fd = number, .events = events};
    if (t->critical_depth) return poll(&wanted, 1, -1) >= 0;
    mj_descriptor *descriptor = mj_descriptor_of(t->vm, number);
    if (!descriptor) return park_on(t, &wanted, 1, MJ_FOREVER) >= 0;

    mj_waiter waiter = {.next = descriptor->waiters, .thread = t};
    descriptor->waiters = &waiter;
    int ready = park_on(t, &wanted, 1, MJ_FOREVER);
    /* The number may be another file's by now. */
    if (waiter.is_closed) return mj_hook_fail(EBADF) == 0;
    mj_waiter **link = &descriptor->waiters;
    while (*link != &waiter) link = &(*link)->next;
    *link = waiter.next;
    return ready >= 0;
}

bool mj_descriptor_await(mj_thread *t, int number, short events)
{
    while (number >= 0 && poll(&(struct pollfd){.fd = number, .events = events}, 1, 0) <= 0 &&
           mj_descriptor_is_blocking(number))
        if (!mj_descriptor_wait(t, number, events)) return false;
    return true;
}

bool mj_wait_to_retry(mj_thread *t)
{
    if (t->critical_depth) return usleep(RETRY_PAUSE / MJ_MICROSECOND) == 0;
    return mj_thread_poll(t, NULL, 0, mj_clock_after(t->vm, RETRY_PAUSE), true) >= 0;
}

/* ---- Hooks ---- */

static int64_t deadline_after(mj_vm *vm, int milliseconds)
{
    return milliseconds < 0 ? MJ_FOREVER : mj_clock_after(vm, milliseconds * MJ_MILLISECOND);
}

static int hook_poll(struct pollfd *descriptors, nfds_t count, int timeout)
{
    mj_thread *t = parkable_thread();
    if (!t) return poll(descriptors, count, timeout);
    int ready = poll(descriptors, count, 0);
    return ready || !timeout ? ready : park_on(t, descriptors, count, deadline_after(t->vm, timeout));
}

static int hook_epoll_wait(int selector, struct epoll_event *events, int most, int timeout)
{
    mj_thread *t = parkable_thread();
    if (!t) return epoll_wait(selector, events, most, timeout);
    int64_t deadline = deadline_after(t->vm, timeout);
    for (;;) {
        int ready = epoll_wait(selector, events, most, 0);
        if (ready || !timeout) return ready;
        ready = park_on(t, &(struct pollfd){.fd = selector, .events = POLLIN}, 1, deadline);
        if (ready <= 0) return ready;
    }
}

static int sleep_for(mj_thread *t, int64_t nanoseconds)
{
    int64_t deadline = mj_clock_after(t->vm, nanoseconds);
    while (mj_thread_wait(t, NULL, MJ_THREAD_IN_VM, deadline) != MJ_TIMED_OUT) continue;
    return 0;
}

static int hook_usleep(useconds_t microseconds)
{
    mj_thread *t = parkable_thread();
    return t ? sleep_for(t, microseconds * MJ_MICROSECOND) : usleep(microseconds);
}

static unsigned hook_sleep(unsigned seconds)
{
    mj_thread *t = parkable_thread();
    return t ? (unsigned)sleep_for(t, seconds * MJ_SECOND) : sleep(seconds);
}

static int hook_nanosleep(const struct timespec *time, struct timespec *left)
{
    mj_thread *t = parkable_thread();
    if (!t || time->tv_sec < 0 || time->tv_sec > INT_MAX || (uint64_t)time->tv_nsec >= MJ_SECOND)
        return nanosleep(time, left);
    return sleep_for(t, time->tv_sec * MJ_SECOND + time->tv_nsec);
}

/* A channel notes which thread is blocked in it, and signals that thread when it is closed. */
static pthread_t hook_pthread_self(void)
{
    mj_thread *t = mj_hooked_thread();
    return t ? (pthread_t)t : pthread_self();
}

static int hook_pthread_kill(pthread_t thread, int number)
{
    mj_thread *target = (mj_thread *)thread;
    if (mj_vm_of(target) != mj_running_vm) return pthread_kill(thread, number);
    if (target->state == MJ_THREAD_IO) mj_thread_wake(target, MJ_WOKEN);
    return 0;
}

const mj_libc_hook mj_waiting_hooks[] = {
    {"poll", hook_poll, MJ_FOR_ALL},
    {"epoll_wait", hook_epoll_wait, MJ_FOR_ALL},
    {"usleep", hook_usleep, MJ_FOR_ALL},
    {"sleep", hook_sleep, MJ_FOR_ALL},
    {"nanosleep", hook_nanosleep, MJ_FOR_ALL},
    {"pthread_self", hook_pthread_self, MJ_FOR_CORE},
    {"pthread_kill", hook_pthread_kill, MJ_FOR_CORE},
    {0},
};
