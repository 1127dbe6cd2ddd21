#include "jdk/native/descriptors.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "jdk/native/outside.h"
#include "threads/threads.h"

enum { STANDARD_COUNT = 3 };

mj_descriptor *mj_descriptor_of(const mj_vm *vm, int number)
{
    return vm && (size_t)number < vm->world->descriptors.count ? vm->world->descriptors.items[number] : NULL;
}

void mj_descriptor_forget(mj_vm *vm, int number)
{
    mj_descriptor *descriptor = mj_descriptor_of(vm, number);
    if (!descriptor) return;
    mj_world *world = vm->world;
    mj_waiters_fail(descriptor);
    mj_file_release(descriptor->file);
    if (descriptor->endpoint && mj_table_get(&world->endpoints, descriptor->endpoint) == descriptor)
        mj_table_remove(&world->endpoints, descriptor->endpoint);
    world->outside_count -= descriptor->is_outside;
    world->descriptors.items[number] = NULL;
    mj_pool_free(&vm->pool, descriptor, sizeof *descriptor);
}

int mj_descriptor_adopt(mj_vm *vm, int number, mj_descriptor_kind kind)
{
    if (!vm || number < 0) return number;
    mj_descriptor_forget(vm, number);
    mj_world *world = vm->world;
    world->descriptors.count = MJ_MAX(world->descriptors.count, (size_t)number + 1);
    MJ_VEC_RESERVE(&vm->pool, &world->descriptors, world->descriptors.count);
    world->descriptors.items[number] = MJ_POOL_NEW(&vm->pool, mj_descriptor);
    world->descriptors.items[number]->kind = kind;
    return number;
}

int mj_descriptor_close(mj_vm *vm, int number)
{
    if (vm && (unsigned)number < STANDARD_COUNT) {
        mj_descriptor_adopt(vm, number, MJ_DESCRIPTOR_CLOSED);
        return 0;
    }
    mj_descriptor_forget(vm, number);
    return vm ? mj_outside_close(number) : close(number);
}

void mj_descriptor_set_outside(mj_vm *vm, int number)
{
    mj_descriptor *descriptor = mj_descriptor_of(vm, number);
    if (!descriptor || descriptor->is_outside) return;
    descriptor->is_outside = true;
    vm->world->outside_count++;
}

bool mj_descriptor_is_captured(const mj_vm *vm, int number)
{
    const mj_descriptor *descriptor = mj_descriptor_of(vm, number);
    return descriptor && descriptor->kind == MJ_DESCRIPTOR_STANDARD &&
           vm->config.captured[descriptor->stream];
}

bool mj_descriptor_is_blocking(int number)
{
    int error = errno;
    bool is_blocking = !(fcntl(number, F_GETFL) & O_NONBLOCK);
    errno = error;
    return is_blocking;
}

void mj_descriptors_init(mj_vm *vm)
{
    vm->world->entropy = mj_random_stream(vm->config.seed, "entropy", 0);
    for (int number = 0; number < STANDARD_COUNT; number++) {
        /* If the process has none, a file must not be given its number. */
        if (fcntl(number, F_GETFD) < 0) open("/dev/null", O_RDWR);
        mj_descriptor_adopt(vm, number, MJ_DESCRIPTOR_STANDARD);
        mj_descriptor_of(vm, number)->stream = number;
    }
}

void mj_descriptors_close(mj_vm *vm)
{
    for (size_t number = STANDARD_COUNT; number < vm->world->descriptors.count; number++)
        if (vm->world->descriptors.items[number]) mj_outside_close((int)number);
}

/* ---- Hooks ---- */

static int hook_close(int number)
{
    return mj_descriptor_close(mj_hooked_vm(), number);
}

static int adopt_copy(mj_vm *vm, int original, int copy)
{
    const mj_descriptor *known = mj_descriptor_of(vm, original);
    if (!vm || copy < 0 || copy == original) return copy;
    mj_descriptor_adopt(vm, copy, known ? known->kind : MJ_DESCRIPTOR_PIPE);
    if (known) mj_descriptor_of(vm, copy)->stream = known->stream;
    if (!known || known->is_outside) mj_descriptor_set_outside(vm, copy);
    return copy;
}

static int hook_dup(int number)
{
    return adopt_copy(mj_hooked_vm(), number, dup(number));
}

/* The JDK closes a standard stream by putting /dev/null in its place, and a busy one with a dead socket. */
static int hook_dup2(int number, int target)
{
    mj_vm *vm = mj_hooked_vm();
    if (vm && (unsigned)target < STANDARD_COUNT && target != number)
        return mj_descriptor_adopt(vm, target, MJ_DESCRIPTOR_CLOSED);
    return adopt_copy(vm, number, dup2(number, target));
}

static int adopt_pair(int status, const int pair[2], mj_descriptor_kind kind)
{
    for (int i = 0; status == 0 && i < 2; i++) mj_descriptor_adopt(mj_hooked_vm(), pair[i], kind);
    return status;
}

/* Children of the host must not inherit what a VM opens, so the hooks that open all add this. */
static int not_inherited(int flags)
{
    _Static_assert(O_CLOEXEC == (int)SOCK_CLOEXEC && O_CLOEXEC == (int)EFD_CLOEXEC &&
                       O_CLOEXEC == (int)EPOLL_CLOEXEC,
                   "one flag");
    return mj_hooked_vm() ? flags | O_CLOEXEC : flags;
}

static int hook_pipe(int pair[2])
{
    return adopt_pair(pipe2(pair, not_inherited(0)), pair, MJ_DESCRIPTOR_PIPE);
}

static int hook_socketpair(int family, int type, int protocol, int pair[2])
{
    return adopt_pair(socketpair(family, not_inherited(type), protocol, pair), pair, MJ_DESCRIPTOR_SOCKET);
}

static int hook_socket(int family, int type, int protocol)
{
    return mj_descriptor_adopt(mj_hooked_vm(), socket(family, not_inherited(type), protocol),
                               MJ_DESCRIPTOR_SOCKET);
}

static int hook_eventfd(unsigned initial, int flags)
{
    return mj_descriptor_adopt(mj_hooked_vm(), eventfd(initial, not_inherited(flags)), MJ_DESCRIPTOR_PIPE);
}

static int hook_epoll_create1(int flags)
{
    return mj_descriptor_adopt(mj_hooked_vm(), epoll_create1(not_inherited(flags)), MJ_DESCRIPTOR_SELECTOR);
}

static int hook_inotify_init(void)
{
    return mj_descriptor_adopt(mj_hooked_vm(), inotify_init1(not_inherited(0)), MJ_DESCRIPTOR_PIPE);
}

static int take_lock(mj_thread *t, int number, void *lock)
{
    while (fcntl(number, F_SETLK, lock) != 0)
        if ((errno != EAGAIN && errno != EACCES) || !mj_wait_to_retry(t)) return -1;
    return 0;
}

/* The last argument of fcntl and ioctl, whatever its type, is in one register. */
static int hook_fcntl(int number, int command, void *argument)
{
    mj_thread *t = mj_hooked_thread();
    if (t && command == F_SETLKW) return take_lock(t, number, argument);
    if (command == F_SETFL && mj_descriptor_is_captured(mj_hooked_vm(), number)) return 0;
    int result = fcntl(number, command, argument);
    return command == F_DUPFD || command == F_DUPFD_CLOEXEC ? adopt_copy(mj_hooked_vm(), number, result)
                                                            : result;
}

/* ---- To Java a captured stream is a pipe, whatever the process's own is. ---- */

static int hook_ioctl(int number, unsigned long request, void *argument)
{
    const mj_vm *vm = mj_hooked_vm();
    if (!mj_descriptor_is_captured(vm, number)) return ioctl(number, request, argument);
    if (request != FIONREAD) return mj_hook_fail(ENOTTY);
    size_t available = mj_descriptor_of(vm, number)->stream == STDIN_FILENO ? mj_input_available(vm) : 0;
    *(int *)argument = (int)MJ_MIN(available, (size_t)INT_MAX);
    return 0;
}

static off_t hook_lseek(int number, off_t offset, int whence)
{
    return mj_descriptor_is_captured(mj_hooked_vm(), number) ? mj_hook_fail(ESPIPE)
                                                             : lseek(number, offset, whence);
}

/* Boot sets more properties at a terminal, so a fixed world has none. */
static int hook_isatty(int number)
{
    if (!mj_fixed_vm() && !mj_descriptor_is_captured(mj_hooked_vm(), number)) return isatty(number);
    errno = ENOTTY;
    return 0;
}

static int hook_ftruncate(int number, off_t size)
{
    const mj_descriptor *descriptor = mj_descriptor_of(mj_hooked_vm(), number);
    if (mj_descriptor_is_captured(mj_hooked_vm(), number)) return mj_hook_fail(EINVAL);
    if (descriptor) mj_file_touch(descriptor->file);
    return ftruncate(number, size);
}

const mj_libc_hook mj_descriptor_hooks[] = {
    {"close", hook_close, MJ_FOR_ALL},
    {"dup", hook_dup, MJ_FOR_CORE},
    {"dup2", hook_dup2, MJ_FOR_CORE},
    {"pipe", hook_pipe, MJ_FOR_CORE},
    {"socketpair", hook_socketpair, MJ_FOR_CORE},
    {"socket", hook_socket, MJ_FOR_CORE},
    {"eventfd", hook_eventfd, MJ_FOR_CORE},
    {"epoll_create1", hook_epoll_create1, MJ_FOR_CORE},
    {"inotify_init", hook_inotify_init, MJ_FOR_CORE},
    {"fcntl", hook_fcntl, MJ_FOR_CORE},
    {"fcntl64", hook_fcntl, MJ_FOR_CORE},
    {"ioctl", hook_ioctl, MJ_FOR_CORE},
    {"lseek", hook_lseek, MJ_FOR_CORE},
    {"lseek64", hook_lseek, MJ_FOR_CORE},
    {"isatty", hook_isatty, MJ_FOR_CORE},
    {"ftruncate", hook_ftruncate, MJ_FOR_CORE},
    {"ftruncate64", hook_ftruncate, MJ_FOR_CORE},
    {0},
};
