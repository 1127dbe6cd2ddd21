/* The descriptors that a VM owns, and waiting for them.
 *
 * 1. Numbers are the process's own. 0, 1 and 2 are lent to every VM, and never closed or replaced.
 * 2. The kernel's descriptor blocks or not as Java set it. A hook makes no call that could block. */
#ifndef MJ_JDK_NATIVE_DESCRIPTORS_H
#define MJ_JDK_NATIVE_DESCRIPTORS_H

#include <poll.h>
#include <sys/socket.h>

#include "jdk/native/world.h"

typedef enum {
    MJ_DESCRIPTOR_FILE, /* always ready */
    MJ_DESCRIPTOR_PIPE, /* or whatever else may have to be waited for */
    MJ_DESCRIPTOR_SOCKET,
    MJ_DESCRIPTOR_SELECTOR,
    MJ_DESCRIPTOR_STANDARD, /* one of the VM's three streams, under any number */
    MJ_DESCRIPTOR_ENTROPY,
    MJ_DESCRIPTOR_CLOSED, /* 0, 1 or 2, after Java closed it */
} mj_descriptor_kind;

typedef struct mj_descriptor {
    mj_descriptor_kind kind;
    int stream;      /* which standard one */
    bool is_outside; /* its peer is another process */
    struct mj_waiter *waiters;
    struct mj_file *file; /* if it is open for writing in a fixed world */

    /* Of a socket. */
    uintptr_t endpoint;       /* its key in the world's table, or 0 */
    uint32_t own_connections; /* that the VM has made to it, and it has not accepted yet */
} mj_descriptor;

void mj_descriptors_init(mj_vm *vm);
void mj_descriptors_close(mj_vm *vm);

/* The record of a descriptor that the VM owns, or NULL. It is stale once the thread has waited. */
mj_descriptor *mj_descriptor_of(const mj_vm *vm, int number);

/* Takes ownership of what a call returned, and returns it. Does nothing if that is -1 or `vm` is NULL. */
int mj_descriptor_adopt(mj_vm *vm, int number, mj_descriptor_kind kind);

/* Gives up ownership, and fails the calls that wait for it. */
void mj_descriptor_forget(mj_vm *vm, int number);

/* Forgets and closes it. */
int mj_descriptor_close(mj_vm *vm, int number);

void mj_descriptor_set_outside(mj_vm *vm, int number);

/* Whether it is a standard stream that the host captures. */
bool mj_descriptor_is_captured(const mj_vm *vm, int number);

bool mj_descriptor_is_blocking(int number);

/* ---- Waiting. These fail with EINTR if the thread is signalled, and EBADF if the descriptor is closed. ----
 */

/* Parks until a descriptor has `events`. It may have lost them again by the time that this returns. */
bool mj_descriptor_wait(mj_thread *t, int number, short events);

/* Returns once a call that needs `events` will not block, which is at once if the descriptor never does. */
bool mj_descriptor_await(mj_thread *t, int number, short events);

/* Lets a moment of real time pass, before another try at something that cannot be polled. */
bool mj_wait_to_retry(mj_thread *t);

void mj_waiters_fail(mj_descriptor *descriptor);

/* recvmsg or sendmsg, for a socket of any kind. */
ssize_t mj_socket_receive(mj_thread *t, int number, struct msghdr *message, int flags);
ssize_t mj_socket_send(mj_thread *t, int number, const struct msghdr *message, int flags);

/* mj_check_buffer for each part. */
bool mj_check_parts(const struct iovec *parts, size_t count, const char *verb);

#endif
