/* Sockets: parking on them, and knowing whether the other end is this VM's.
 *
 * Each bound socket is entered under a key made from its port or path. A peer on this machine whose key is
 * there is the VM itself, so waiting for it need take no real time and the run stays repeatable. */
#include <errno.h>
#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/un.h>

#include "jdk/native/descriptors.h"

typedef union any_address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
    struct sockaddr_un local;
    struct sockaddr_storage storage;
} any_address;

typedef struct sized_address {
    any_address address;
    socklen_t size;
} sized_address;

static sized_address copy_address(const void *address, socklen_t size)
{
    sized_address copy = {.size = MJ_MIN(size, (socklen_t)sizeof copy.address - 1)};
    memset(&copy.address, 0, sizeof copy.address);
    if (address) memcpy(&copy.address, address, copy.size);
    return copy;
}

/* Gives a Unix socket's address its real path. Fails if that is too long. */
static bool translate(sized_address *target)
{
    struct sockaddr_un *local = &target->address.local;
    if (!mj_fixed_vm() || local->sun_family != AF_UNIX || !local->sun_path[0]) return true;
    const char *real = MJ_REAL(local->sun_path);
    if (strlen(real) >= sizeof local->sun_path) return mj_hook_fail(ENAMETOOLONG) == 0;
    memcpy(local->sun_path, real, strlen(real) + 1);
    target->size = sizeof *local;
    return true;
}

/* The way back, for an address that a call which gave `result` has put in `room` bytes. Returns `result`. */
static int show_address(int result, struct sockaddr *address, socklen_t room, socklen_t *size)
{
    mj_vm *vm = mj_fixed_vm();
    struct sockaddr_un *local = (struct sockaddr_un *)address;
    const size_t start = offsetof(struct sockaddr_un, sun_path);
    if (!vm || result < 0 || room < sizeof *local || local->sun_family != AF_UNIX || *size <= start ||
        local->sun_path[0] != '/')
        return result;
    char path[PATH_MAX] = "";
    memcpy(path, local->sun_path, MJ_MIN(*size - start, sizeof local->sun_path));
    mj_world_show_path(vm, ".", path);
    size_t length = strlen(path) + 1;
    if (length > sizeof local->sun_path) return result;
    memcpy(local->sun_path, path, length);
    *size = (socklen_t)(start + length);
    return result;
}

static bool is_own_v4(uint32_t address)
{
    return address == INADDR_ANY || ntohl(address) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

static bool is_on_this_machine(const any_address *address)
{
    const struct in6_addr *v6 = &address->v6.sin6_addr;
    switch (address->any.sa_family) {
    case AF_INET: return is_own_v4(address->v4.sin_addr.s_addr);
    case AF_INET6:
        return IN6_IS_ADDR_V4MAPPED(v6) ? is_own_v4(v6->s6_addr32[3])
                                        : IN6_IS_ADDR_LOOPBACK(v6) || IN6_IS_ADDR_UNSPECIFIED(v6);
    default: return address->any.sa_family == AF_UNIX;
    }
}

/* TCP and UDP have ports of their own, so the type of the socket `number` is part of the key. */
static uintptr_t key_of(int number, const any_address *address)
{
    int type = 0;
    getsockopt(number, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type});
    if (address->any.sa_family != AF_UNIX) return (uintptr_t)type << 16 | address->v4.sin_port;
    return mj_hash_add(0, address->local.sun_path,
                       strnlen(address->local.sun_path, sizeof address->local.sun_path)) |
           1;
}

static void enter_endpoint(mj_vm *vm, int number)
{
    mj_descriptor *descriptor = mj_descriptor_of(vm, number);
    sized_address own = copy_address(NULL, sizeof(any_address));
    if (!descriptor || descriptor->endpoint || getsockname(number, &own.address.any, &own.size) != 0) return;
    descriptor->endpoint = key_of(number, &own.address);
    mj_table_put(&vm->pool, &vm->world->endpoints, descriptor->endpoint, descriptor);
}

static void note_outside(mj_vm *vm, int number)
{
    mj_descriptor_set_outside(vm, number);
    mj_vm_note_outside(vm, "a socket");
    mj_note_effect(vm, "used", "a socket");
}

/* The VM's own socket at `peer`. If there is none, `number` is talking to the outside. */
static mj_descriptor *meet(mj_vm *vm, int number, const any_address *peer)
{
    if (peer->any.sa_family == AF_UNSPEC) return NULL;
    mj_descriptor *own =
        is_on_this_machine(peer) ? mj_table_get(&vm->world->endpoints, key_of(number, peer)) : NULL;
    if (!own) note_outside(vm, number);
    return own;
}

/* ---- Connecting ---- */

static int hook_bind(int number, const struct sockaddr *address, socklen_t size)
{
    mj_vm *vm = mj_hooked_vm();
    if (!vm) return bind(number, address, size);
    sized_address target = copy_address(address, size);
    if (!translate(&target) || bind(number, &target.address.any, target.size) != 0) return -1;
    enter_endpoint(vm, number);
    return 0;
}

/* Connects a blocking socket as if it were not. */
static int start_connecting(int number, const sized_address *target)
{
    int flags = fcntl(number, F_GETFL);
    fcntl(number, F_SETFL, flags | O_NONBLOCK);
    int error = connect(number, &target->address.any, target->size) == 0 ? 0 : errno;
    fcntl(number, F_SETFL, flags);
    return error;
}

static int connect_parking(mj_thread *t, int number, const sized_address *target)
{
    int error;
    /* A Unix socket has no way to wait for room in its listener's queue. */
    while ((error = start_connecting(number, target)) == EAGAIN && target->address.any.sa_family == AF_UNIX)
        if (!mj_wait_to_retry(t)) return -1;
    if (error == EINPROGRESS) {
        if (!mj_descriptor_await(t, number, POLLOUT)) return -1;
        if (getsockopt(number, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error}) != 0) return -1;
    }
    return error ? mj_hook_fail(error) : 0;
}

static int hook_connect(int number, const struct sockaddr *address, socklen_t size)
{
    mj_thread *t = mj_hooked_thread();
    if (!t) return connect(number, address, size);
    sized_address target = copy_address(address, size);
    if (!translate(&target)) return -1;
    mj_descriptor *listener = meet(t->vm, number, &target.address);
    if (listener) listener->own_connections++;
    if (mj_descriptor_is_blocking(number)) return connect_parking(t, number, &target);
    return connect(number, &target.address.any, target.size);
}

static int hook_accept(int number, struct sockaddr *address, socklen_t *size)
{
    mj_thread *t = mj_hooked_thread();
    if (!t) return accept(number, address, size);
    socklen_t room = address ? *size : 0;
    int accepted = mj_descriptor_await(t, number, POLLIN) ? accept4(number, address, size, SOCK_CLOEXEC) : -1;
    if (mj_descriptor_adopt(t->vm, accepted, MJ_DESCRIPTOR_SOCKET) < 0) return -1;
    mj_descriptor *listener = mj_descriptor_of(t->vm, number);
    if (listener && listener->own_connections)
        listener->own_connections--;
    else
        note_outside(t->vm, accepted);
    return show_address(accepted, address, room, size);
}

static int hook_getsockname(int number, struct sockaddr *address, socklen_t *size)
{
    socklen_t room = *size;
    return show_address(getsockname(number, address, size), address, room, size);
}

static int hook_getpeername(int number, struct sockaddr *address, socklen_t *size)
{
    socklen_t room = *size;
    return show_address(getpeername(number, address, size), address, room, size);
}

/* ---- Receiving and sending ---- */

/* Called after a try that failed. Waits, and returns true, if a blocking call would have. */
static bool wait_if_blocking(mj_thread *t, int number, int flags, short events)
{
    return errno == EAGAIN && !(flags & MSG_DONTWAIT) && mj_descriptor_is_blocking(number) &&
           mj_descriptor_wait(t, number, events);
}

ssize_t mj_socket_receive(mj_thread *t, int number, struct msghdr *message, int flags)
{
    ssize_t received;
    do {
        if (!mj_check_parts(message->msg_iov, message->msg_iovlen, "write")) return -1;
        received = recvmsg(number, message, flags | MSG_DONTWAIT);
    } while (received < 0 && wait_if_blocking(t, number, flags, POLLIN));
    if (received >= 0 && message->msg_name) {
        sized_address peer = copy_address(message->msg_name, message->msg_namelen);
        meet(t->vm, number, &peer.address);
    }
    return received;
}

/* How much a socket's buffer takes before it is full is up to the kernel, and differs from run to run. */
static void note_if_full(mj_vm *vm, const struct msghdr *message, ssize_t sent)
{
    size_t size = 0;
    for (size_t i = 0; i < message->msg_iovlen; i++) size += message->msg_iov[i].iov_len;
    if (sent < 0 ? errno == EAGAIN : (size_t)sent < size) mj_vm_note_outside(vm, "a full socket buffer");
}

static ssize_t send_some(mj_thread *t, int number, const struct msghdr *message, int flags)
{
    ssize_t sent;
    do {
        if (!mj_check_parts(message->msg_iov, message->msg_iovlen, "read")) return -1;
        sent = sendmsg(number, message, flags | MSG_DONTWAIT | MSG_NOSIGNAL);
        note_if_full(t->vm, message, sent);
    } while (sent < 0 && wait_if_blocking(t, number, flags, POLLOUT));
    return sent;
}

/* A blocking call returns only when all has gone, or it fails. */
static ssize_t send_rest(mj_thread *t, int number, const struct msghdr *message, int flags, size_t sent)
{
    size_t end = 0;
    for (const struct iovec *part = message->msg_iov; part < message->msg_iov + message->msg_iovlen; part++) {
        for (end += part->iov_len; sent < end;) {
            if (flags & MSG_DONTWAIT || !mj_descriptor_is_blocking(number)) return (ssize_t)sent;
            struct iovec rest = {(char *)part->iov_base + part->iov_len - (end - sent), end - sent};
            ssize_t more = send_some(t, number, &(struct msghdr){.msg_iov = &rest, .msg_iovlen = 1}, flags);
            if (more < 0) return (ssize_t)sent;
            sent += more;
        }
    }
    return (ssize_t)sent;
}

ssize_t mj_socket_send(mj_thread *t, int number, const struct msghdr *message, int flags)
{
    if (message->msg_name) {
        sized_address peer = copy_address(message->msg_name, message->msg_namelen);
        meet(t->vm, number, &peer.address);
    }
    ssize_t sent = send_some(t, number, message, flags);
    return sent < 0 ? sent : send_rest(t, number, message, flags, sent);
}

static ssize_t hook_recvmsg(int number, struct msghdr *message, int flags)
{
    mj_thread *t = mj_hooked_thread();
    return t ? mj_socket_receive(t, number, message, flags) : recvmsg(number, message, flags);
}

static ssize_t hook_recvfrom(int number, void *buffer, size_t size, int flags, void *peer,
                             socklen_t *peer_size)
{
    struct iovec part = {buffer, size};
    struct msghdr message = {
        .msg_name = peer, .msg_namelen = peer ? *peer_size : 0, .msg_iov = &part, .msg_iovlen = 1};
    ssize_t received = hook_recvmsg(number, &message, flags);
    if (peer && received >= 0) *peer_size = message.msg_namelen;
    return received;
}

static ssize_t hook_recv(int number, void *buffer, size_t size, int flags)
{
    return hook_recvfrom(number, buffer, size, flags, NULL, NULL);
}

static ssize_t hook_sendmsg(int number, const struct msghdr *message, int flags)
{
    mj_thread *t = mj_hooked_thread();
    return t ? mj_socket_send(t, number, message, flags) : sendmsg(number, message, flags);
}

static ssize_t hook_sendto(int number, void *buffer, size_t size, int flags, void *peer, socklen_t peer_size)
{
    struct iovec part = {buffer, size};
    return hook_sendmsg(
        number,
        &(struct msghdr){.msg_name = peer, .msg_namelen = peer_size, .msg_iov = &part, .msg_iovlen = 1},
        flags);
}

static ssize_t hook_send(int number, void *buffer, size_t size, int flags)
{
    return hook_sendto(number, buffer, size, flags, NULL, 0);
}

static int hook_getaddrinfo(const char *host, const char *service, const struct addrinfo *hints,
                            struct addrinfo **result)
{
    mj_vm *vm = mj_hooked_vm();
    if (vm && host && strcmp(host, "localhost") != 0) mj_vm_note_outside(vm, "a host name");
    return getaddrinfo(host, service, hints, result);
}

const mj_libc_hook mj_socket_hooks[] = {
    {"bind", hook_bind, MJ_FOR_ALL},
    {"connect", hook_connect, MJ_FOR_ALL},
    {"accept", hook_accept, MJ_FOR_CORE},
    {"getsockname", hook_getsockname, MJ_FOR_CORE},
    {"getpeername", hook_getpeername, MJ_FOR_CORE},
    {"recv", hook_recv, MJ_FOR_CORE},
    {"recvfrom", hook_recvfrom, MJ_FOR_CORE},
    {"recvmsg", hook_recvmsg, MJ_FOR_CORE},
    {"send", hook_send, MJ_FOR_CORE},
    {"sendto", hook_sendto, MJ_FOR_CORE},
    {"sendmsg", hook_sendmsg, MJ_FOR_CORE},
    {"getaddrinfo", hook_getaddrinfo, MJ_FOR_ALL},
    {0},
};
