/* The calls that take a path, or give one back. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "jdk/native/descriptors.h"
#include "jdk/native/private.h"

/* ---- Opening ---- */

/* Which standard stream a path names, or -1. */
static int standard_stream(const char *path)
{
    static const char *const names[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr",
                                        "/dev/fd/0",  "/dev/fd/1",   "/dev/fd/2"};
    for (size_t i = 0; i < MJ_COUNT(names); i++)
        if (strcmp(path, names[i]) == 0) return (int)i % 3;
    return -1;
}

static mj_descriptor_kind kind_for(const struct stat *status)
{
    enum { MEMORY_DEVICES = 1, RANDOM = 8, URANDOM = 9 };
    if (S_ISFIFO(status->st_mode)) return MJ_DESCRIPTOR_PIPE;
    if (!S_ISCHR(status->st_mode)) return MJ_DESCRIPTOR_FILE;
    if (major(status->st_rdev) != MEMORY_DEVICES) return MJ_DESCRIPTOR_PIPE;
    return minor(status->st_rdev) == RANDOM || minor(status->st_rdev) == URANDOM ? MJ_DESCRIPTOR_ENTROPY
                                                                                 : MJ_DESCRIPTOR_FILE;
}

static bool is_fifo(int folder, const char *path)
{
    int error = errno;
    struct stat status;
    bool found = fstatat(folder, path, &status, 0) == 0 && S_ISFIFO(status.st_mode);
    errno = error;
    return found;
}

/* Opening a FIFO would block. So a writer tries until there is a reader, and a reader waits when it reads. */
static int open_parking(mj_thread *t, int folder, const char *path, int flags, mode_t mode,
                        struct stat *status)
{
    int number;
    while ((number = openat(folder, path, flags | O_NONBLOCK | O_CLOEXEC, mode)) < 0)
        if (errno != ENXIO || flags & O_NONBLOCK || !is_fifo(folder, path) || !mj_wait_to_retry(t)) return -1;
    fstat(number, status);
    if (!S_ISREG(status->st_mode)) fcntl(number, F_SETFL, flags);
    return number;
}

static mj_path_use use_for(int flags)
{
    if (flags & O_EXCL) return MJ_PATH_CREATE;
    bool writes = (flags & O_ACCMODE) != O_RDONLY || flags & (O_CREAT | O_TRUNC);
    if (flags & O_NOFOLLOW) return writes ? MJ_PATH_REPLACE : MJ_PATH_READ_LINK;
    return writes ? MJ_PATH_WRITE : MJ_PATH_READ;
}

/* The real world has no routes, so a file with a mount over it is known by its number. */
static const char *mounted_over(const mj_vm *vm, int folder, const char *path)
{
    struct stat asked, covered;
    for (const mj_mount *mount = vm->config.mounts; mount->seen; mount++)
        if (fstatat(folder, path, &asked, 0) == 0 && stat(mount->seen, &covered) == 0 &&
            mj_is_same_file(&asked, &covered))
            return mount->real;
    return path;
}

/* A class loader would read all of it into the heap first, and takes any error for a missing class. */
static void refuse_large_class(mj_vm *vm, const char *path, const struct stat *status)
{
    const char *ending = strrchr(path, '.');
    if (status->st_size > MJ_LARGEST_CLASS_FILE && ending && strcmp(ending, ".class") == 0)
        mj_vm_fail(vm, "%s is larger than %d MB, the limit for a class file", path,
                   MJ_LARGEST_CLASS_FILE >> 20);
}

/* The mode is in a register, whether it was passed or not. */
static int hook_openat(int folder, const char *path, int flags, mode_t mode)
{
    mj_thread *t = mj_hooked_thread();
    if (!t) return openat(folder, path, flags, mode);
    mj_vm *vm = t->vm;
    int stream = standard_stream(path);
    if (stream >= 0 && vm->config.captured[stream]) {
        int number = mj_descriptor_adopt(vm, open("/dev/null", O_RDWR | O_CLOEXEC), MJ_DESCRIPTOR_STANDARD);
        if (number >= 0) mj_descriptor_of(vm, number)->stream = stream;
        return number;
    }
    if (!vm->config.fixed_world && use_for(flags) == MJ_PATH_READ) path = mounted_over(vm, folder, path);
    struct stat status;
    int number = open_parking(t, folder, MJ_REAL_AT(folder, path, use_for(flags)), flags, mode, &status);
    if (number < 0) return -1;
    mj_descriptor_adopt(vm, number, kind_for(&status));
    refuse_large_class(vm, path, &status);
    mj_descriptor *descriptor = mj_descriptor_of(vm, number);
    if (descriptor->kind == MJ_DESCRIPTOR_PIPE) {
        mj_descriptor_set_outside(vm, number);
        mj_vm_note_outside(vm, "a FIFO or a device");
        mj_note_effect(vm, "opened", path);
    }
    if (S_ISREG(status.st_mode) && (flags & O_ACCMODE) != O_RDONLY)
        descriptor->file = mj_file_opened(vm, &status, flags);
    return number;
}

static int hook_open(const char *path, int flags, mode_t mode)
{
    return hook_openat(AT_FDCWD, path, flags, mode);
}

/* Another library may close its descriptors in ways that we do not see, so the VM does not own them. */
static int hook_openat_unowned(int folder, const char *path, int flags, mode_t mode)
{
    return openat(folder, MJ_REAL_AT(folder, path, use_for(flags)), flags | O_CLOEXEC, mode);
}

static int hook_open_unowned(const char *path, int flags, mode_t mode)
{
    return hook_openat_unowned(AT_FDCWD, path, flags, mode);
}

/* ---- Paths that only go in ---- */

#define DEFINE_PATH_HOOK(result, name, parameters, ...) \
    static result hook_##name parameters                \
    {                                                   \
        return name(__VA_ARGS__);                       \
    }

/* clang-format off */
DEFINE_PATH_HOOK(int, access, (const char *path, int mode), MJ_REAL(path), mode)
DEFINE_PATH_HOOK(int, chmod, (const char *path, mode_t mode), MJ_REAL_TO(WRITE, path), mode)
DEFINE_PATH_HOOK(int, mkdir, (const char *path, mode_t mode), MJ_REAL_TO(CREATE, path), mode)
DEFINE_PATH_HOOK(int, mknod, (const char *path, mode_t mode, dev_t device), MJ_REAL_TO(CREATE, path), mode, device)
DEFINE_PATH_HOOK(int, link, (const char *from, const char *to), MJ_REAL_TO(REPLACE, from), MJ_REAL_TO(CREATE, to))
DEFINE_PATH_HOOK(long, pathconf, (const char *path, int name), MJ_REAL(path), name)
DEFINE_PATH_HOOK(int, statvfs, (const char *path, struct statvfs *status), MJ_REAL(path), status)
DEFINE_PATH_HOOK(int, stat, (const char *path, struct stat *status), MJ_REAL(path), status)
DEFINE_PATH_HOOK(int, lstat, (const char *path, struct stat *status), MJ_REAL_TO(READ_LINK, path), status)
DEFINE_PATH_HOOK(FILE *, fopen, (const char *path, const char *mode), MJ_REAL_IN_MODE(path, mode), mode)
DEFINE_PATH_HOOK(int, inotify_add_watch, (int number, const char *path, uint32_t mask), number, MJ_REAL(path), mask)
DEFINE_PATH_HOOK(int, chown, (const char *path, uid_t user, gid_t group),
                 MJ_REAL_TO(WRITE, path), mj_trade_user(user), mj_trade_group(group))
DEFINE_PATH_HOOK(int, lchown, (const char *path, uid_t user, gid_t group),
                 MJ_REAL_TO(REPLACE, path), mj_trade_user(user), mj_trade_group(group))
DEFINE_PATH_HOOK(int, symlink, (const char *target, const char *path),
                 target[0] == '/' ? mj_public_path(MJ_REAL_TO(READ_LINK, target)) : target, MJ_REAL_TO(CREATE, path))
/* clang-format on */

/* ---- Paths that come out ---- */

/* `resolved` has room for PATH_MAX bytes, or is NULL. */
static char *hook_realpath(const char *path, char *resolved)
{
    mj_vm *vm = mj_fixed_vm();
    if (!vm) return realpath(path, resolved);
    char buffer[PATH_MAX];
    if (!realpath(MJ_REAL(path), buffer)) return NULL;
    mj_world_show_path(vm, path, buffer);
    return resolved ? memcpy(resolved, buffer, strlen(buffer) + 1) : strdup(buffer);
}

static ssize_t hook_readlink(const char *path, char *target, size_t size)
{
    mj_vm *vm = mj_fixed_vm();
    if (!vm) return readlink(path, target, size);
    char buffer[PATH_MAX] = "";
    if (readlink(MJ_REAL_TO(READ_LINK, path), buffer, sizeof buffer - 1) < 0) return -1;
    if (buffer[0] == '/') mj_world_show_path(vm, path, buffer);
    return stpncpy(target, buffer, size) - target;
}

static char *hook_getcwd(char *buffer, size_t size)
{
    const mj_vm *vm = mj_fixed_vm();
    if (!vm) return getcwd(buffer, size);
    const char *cwd = *vm->world->cwd ? vm->world->cwd : "/";
    if (!buffer) return strdup(cwd);
    if (strlen(cwd) < size) return memcpy(buffer, cwd, strlen(cwd) + 1);
    errno = ERANGE;
    return NULL;
}

/* What a library built against glibc 2.32 or older calls. On x86-64 every version has one layout. */
static int hook_versioned_stat(int version, const char *path, struct stat *status)
{
    return hook_stat(path, status);
}

static int hook_versioned_lstat(int version, const char *path, struct stat *status)
{
    return hook_lstat(path, status);
}

const mj_libc_hook mj_file_hooks[] = {
    {"open", hook_open, MJ_FOR_CORE},
    {"open64", hook_open, MJ_FOR_CORE},
    {"__open_2", hook_open, MJ_FOR_CORE},
    {"__open64_2", hook_open, MJ_FOR_CORE},
    {"openat64", hook_openat, MJ_FOR_CORE},
    {"open", hook_open_unowned, MJ_FOR_OTHERS},
    {"open64", hook_open_unowned, MJ_FOR_OTHERS},
    {"__open_2", hook_open_unowned, MJ_FOR_OTHERS},
    {"__open64_2", hook_open_unowned, MJ_FOR_OTHERS},
    {"openat", hook_openat_unowned, MJ_FOR_OTHERS},
    {"openat64", hook_openat_unowned, MJ_FOR_OTHERS},
    {"fopen", hook_fopen, MJ_FOR_OTHERS},
    {"fopen64", hook_fopen, MJ_FOR_OTHERS},
    {"stat", hook_stat, MJ_FOR_OTHERS},
    {"stat64", hook_stat, MJ_FOR_OTHERS},
    {"lstat", hook_lstat, MJ_FOR_OTHERS},
    {"lstat64", hook_lstat, MJ_FOR_OTHERS},
    {"__xstat", hook_versioned_stat, MJ_FOR_OTHERS},
    {"__xstat64", hook_versioned_stat, MJ_FOR_OTHERS},
    {"__lxstat", hook_versioned_lstat, MJ_FOR_OTHERS},
    {"__lxstat64", hook_versioned_lstat, MJ_FOR_OTHERS},
    {"access", hook_access, MJ_FOR_ALL},
    {"chmod", hook_chmod, MJ_FOR_ALL},
    {"chown", hook_chown, MJ_FOR_CORE},
    {"lchown", hook_lchown, MJ_FOR_CORE},
    {"mkdir", hook_mkdir, MJ_FOR_ALL},
    {"mknod", hook_mknod, MJ_FOR_ALL},
    {"link", hook_link, MJ_FOR_ALL},
    {"symlink", hook_symlink, MJ_FOR_ALL},
    {"pathconf", hook_pathconf, MJ_FOR_ALL},
    {"statvfs", hook_statvfs, MJ_FOR_ALL},
    {"statvfs64", hook_statvfs, MJ_FOR_ALL},
    {"inotify_add_watch", hook_inotify_add_watch, MJ_FOR_ALL},
    {"realpath", hook_realpath, MJ_FOR_ALL},
    {"__realpath_chk", hook_realpath, MJ_FOR_ALL},
    {"readlink", hook_readlink, MJ_FOR_ALL},
    {"getcwd", hook_getcwd, MJ_FOR_ALL},
    {0},
};
