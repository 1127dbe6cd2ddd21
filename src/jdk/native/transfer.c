/* Reading and writing, on each kind of descriptor. */
#include <errno.h>
#include <sys/sendfile.h>
#include <sys/uio.h>
#include <unistd.h>

#include "core/event.h"
#include "jdk/native/descriptors.h"
#include "threads/threads.h"

bool mj_check_parts(const struct iovec *parts, size_t count, const char *verb)
{
    for (size_t i = 0; i < count; i++)
        if (!mj_check_buffer(parts[i].iov_base, parts[i].iov_len, verb)) return false;
    return true;
}

/* What the VM did not open is treated as a pipe, which is right for anything if slower. */
static mj_descriptor_kind kind_of(const mj_vm *vm, int number)
{
    const mj_descriptor *descriptor = mj_descriptor_of(vm, number);
    return descriptor ? descriptor->kind : MJ_DESCRIPTOR_PIPE;
}

static void touch(const mj_vm *vm, int number)
{
    const mj_descriptor *descriptor = mj_descriptor_of(vm, number);
    if (descriptor) mj_file_touch(descriptor->file);
}

/* ---- Reading ---- */

/* Fills the first part that has room, as any read may. */
static ssize_t read_captured(mj_thread *t, const struct iovec *parts, int count)
{
    if (t->critical_depth) return mj_hook_fail(EAGAIN);
    for (int i = 0; i < count; i++)
        if (parts[i].iov_len) return (ssize_t)mj_input_read(t, parts[i].iov_base, parts[i].iov_len);
    return 0;
}

static ssize_t read_seeded(mj_world *world, const struct iovec *parts, int count)
{
    ssize_t total = 0;
    for (const struct iovec *part = parts; part < parts + count; total += (ssize_t)part++->iov_len)
        for (size_t i = 0; i < part->iov_len; i++)
            ((uint8_t *)part->iov_base)[i] = mj_random_next(&world->entropy);
    return total;
}

/* After going back to a checkpoint, the program reads the same bytes as it did before. */
static ssize_t read_kept(mj_vm *vm, int number, const struct iovec *part)
{
    mj_world *world = vm->world;
    size_t end = world->entropy_read + part->iov_len;
    MJ_VEC_RESERVE(&vm->pool, &world->kept_entropy, end + 1);
    while (world->kept_entropy.count < end) {
        ssize_t size = read(number, world->kept_entropy.items + world->kept_entropy.count,
                            end - world->kept_entropy.count);
        if (size <= 0) return size;
        world->kept_entropy.count += size;
    }
    memcpy(part->iov_base, world->kept_entropy.items + world->entropy_read, part->iov_len);
    world->entropy_read = end;
    return (ssize_t)part->iov_len;
}

static ssize_t read_when_ready(mj_thread *t, int number, const struct iovec *parts, int count)
{
    /* Another thread may free the buffer while this one waits. */
    if (!mj_descriptor_await(t, number, POLLIN) || !mj_check_parts(parts, count, "write")) return -1;
    return readv(number, parts, count);
}

static ssize_t hook_readv(int number, const struct iovec *parts, int count)
{
    mj_thread *t = mj_hooked_thread();
    if (!t) return readv(number, parts, count);
    if (!mj_check_parts(parts, count, "write")) return -1;
    switch (kind_of(t->vm, number)) {
    case MJ_DESCRIPTOR_FILE: return readv(number, parts, count);
    case MJ_DESCRIPTOR_CLOSED: return 0;
    case MJ_DESCRIPTOR_SOCKET:
        return mj_socket_receive(t, number,
                                 &(struct msghdr){.msg_iov = (struct iovec *)parts, .msg_iovlen = count}, 0);
    case MJ_DESCRIPTOR_ENTROPY:
        if (t->vm->config.seeded_entropy) return read_seeded(t->vm->world, parts, count);
        mj_vm_note_outside(t->vm, "real entropy");
        return t->vm->world->keeps_entropy && count ? read_kept(t->vm, number, parts)
                                                    : readv(number, parts, count);
    case MJ_DESCRIPTOR_STANDARD:
        if (mj_descriptor_of(t->vm, number)->stream != STDIN_FILENO) return mj_hook_fail(EBADF);
        if (t->vm->config.captured[STDIN_FILENO]) return read_captured(t, parts, count);
        mj_vm_note_outside(t->vm, "standard input");
        return read_when_ready(t, number, parts, count);
    default: return read_when_ready(t, number, parts, count);
    }
}

static ssize_t hook_read(int number, void *buffer, size_t size)
{
    return hook_readv(number, &(struct iovec){buffer, size}, 1);
}

static ssize_t hook_pread(int number, void *buffer, size_t size, off_t offset)
{
    if (mj_descriptor_is_captured(mj_hooked_vm(), number)) return mj_hook_fail(ESPIPE);
    return mj_check_buffer(buffer, size, "write") ? pread(number, buffer, size, offset) : -1;
}

/* ---- Writing ---- */

typedef ssize_t piece_writer(mj_thread *t, int number, const char *data, size_t size);

static ssize_t write_pieces(mj_thread *t, int number, const struct iovec *parts, int count, piece_writer *put)
{
    ssize_t total = 0;
    for (const struct iovec *part = parts; part < parts + count; part++) {
        for (size_t done = 0; done < part->iov_len;) {
            ssize_t written = put(t, number, (char *)part->iov_base + done, part->iov_len - done);
            if (written < 0) return total ? total : -1;
            done += written;
            total += written;
        }
    }
    return total;
}

/* A pipe that is ready promises room for only PIPE_BUF bytes. */
static ssize_t put_in_pipe(mj_thread *t, int number, const char *data, size_t size)
{
    return mj_descriptor_await(t, number, POLLOUT) ? write(number, data, MJ_MIN(size, (size_t)PIPE_BUF)) : -1;
}

/* The process's own stream may be a pipe that is full. */
static ssize_t put_in_standard(mj_thread *t, int stream, const char *data, size_t size)
{
    if (!t->vm->config.captured[stream]) {
        if (!mj_descriptor_await(t, stream, POLLOUT)) return -1;
        size = MJ_MIN(size, (size_t)PIPE_BUF);
    }
    return mj_write_output(t, stream, data, size) ? (ssize_t)size : -1;
}

static ssize_t write_standard(mj_thread *t, int stream, const struct iovec *parts, int count)
{
    if (stream == STDIN_FILENO) return mj_hook_fail(EBADF);
    return t->critical_depth ? writev(stream, parts, count)
                             : write_pieces(t, stream, parts, count, put_in_standard);
}

static ssize_t write_pipe(mj_thread *t, int number, const struct iovec *parts, int count)
{
    return mj_descriptor_is_blocking(number) ? write_pieces(t, number, parts, count, put_in_pipe)
                                             : writev(number, parts, count);
}

static ssize_t write_any(mj_thread *t, int number, const struct iovec *parts, int count)
{
    if (!mj_check_parts(parts, count, "read")) return -1;
    switch (kind_of(t->vm, number)) {
    case MJ_DESCRIPTOR_FILE: touch(t->vm, number); return writev(number, parts, count);
    case MJ_DESCRIPTOR_CLOSED: return mj_hook_fail(EBADF);
    case MJ_DESCRIPTOR_SOCKET:
        return mj_socket_send(t, number,
                              &(struct msghdr){.msg_iov = (struct iovec *)parts, .msg_iovlen = count}, 0);
    case MJ_DESCRIPTOR_STANDARD:
        return write_standard(t, mj_descriptor_of(t->vm, number)->stream, parts, count);
    case MJ_DESCRIPTOR_ENTROPY: return writev(number, parts, count);
    default: return write_pipe(t, number, parts, count);
    }
}

static ssize_t hook_writev(int number, const struct iovec *parts, int count)
{
    mj_thread *t = mj_hooked_thread();
    return t ? write_any(t, number, parts, count) : writev(number, parts, count);
}

static ssize_t hook_write(int number, const void *buffer, size_t size)
{
    return hook_writev(number, &(struct iovec){(void *)buffer, size}, 1);
}

static ssize_t hook_pwrite(int number, const void *buffer, size_t size, off_t offset)
{
    if (mj_descriptor_is_captured(mj_hooked_vm(), number)) return mj_hook_fail(ESPIPE);
    touch(mj_hooked_vm(), number);
    return mj_check_buffer(buffer, size, "read") ? pwrite(number, buffer, size, offset) : -1;
}

/* The kernel copies only where that cannot block. On EINVAL the JDK copies through a buffer instead. */
static ssize_t hook_sendfile(int to, int from, off_t *offset, size_t size)
{
    const mj_vm *vm = mj_hooked_vm();
    if (!vm) return sendfile(to, from, offset, size);
    mj_descriptor_kind kind = kind_of(vm, to);
    bool is_safe =
        kind == MJ_DESCRIPTOR_FILE || (kind == MJ_DESCRIPTOR_SOCKET && !mj_descriptor_is_blocking(to));
    if (!is_safe || kind_of(vm, from) != MJ_DESCRIPTOR_FILE) return mj_hook_fail(EINVAL);
    touch(vm, to);
    return sendfile(to, from, offset, size);
}

const mj_libc_hook mj_transfer_hooks[] = {
    {"read", hook_read, MJ_FOR_ALL},
    {"readv", hook_readv, MJ_FOR_ALL},
    {"pread64", hook_pread, MJ_FOR_CORE},
    {"write", hook_write, MJ_FOR_ALL},
    {"writev", hook_writev, MJ_FOR_ALL},
    {"pwrite64", hook_pwrite, MJ_FOR_CORE},
    {"sendfile64", hook_sendfile, MJ_FOR_CORE},
    {0},
};
