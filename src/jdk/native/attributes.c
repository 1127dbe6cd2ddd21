/* What stat says in a fixed world, and the calls that change it: they set attributes, or remove a name.
 *
 * The JDK hashes a file's number and date (ZipFile's cache does), so the host's would change the ticks.
 * Files are numbered in the order that Java first looks at them, and dated by the VM's clock: at the start of
 * the run, or when they were last written, unless Java has set the date itself. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "jdk/native/descriptors.h"
#include "jdk/native/private.h"
#include "jdk/native/versions.h"
#include "threads/threads.h"

enum { FIXED_DEVICE = 1, FIXED_BLOCK = 4096, SECTOR = 512 };

typedef struct mj_file {
    uint64_t number;
    uint32_t holders; /* the world's table, and descriptors */
    bool is_touched;  /* the VM has written it since `real_date` was noted */
    struct timespec date, real_date;
} mj_file;

static struct timespec time_of(int64_t nanoseconds)
{
    return (struct timespec){nanoseconds / MJ_SECOND, nanoseconds % MJ_SECOND};
}

static uintptr_t key_of(const struct stat *status)
{
    return mj_hash_add(status->st_dev, &status->st_ino, sizeof status->st_ino) | 1;
}

static mj_file *file_for(mj_vm *vm, const struct stat *status)
{
    mj_file *file = mj_table_get(&vm->world->files, key_of(status));
    if (file) return file;
    file = MJ_POOL_NEW(&vm->pool, mj_file);
    *file = (mj_file){.number = ++vm->world->files_numbered,
                      .holders = 1,
                      .date = time_of(vm->config.start_time * MJ_MILLISECOND),
                      .real_date = status->st_mtim};
    mj_table_put(&vm->pool, &vm->world->files, key_of(status), file);
    return file;
}

mj_file *mj_file_opened(mj_vm *vm, const struct stat *status, int flags)
{
    if (!vm->config.fixed_world) return NULL;
    bool is_new = flags & O_CREAT && !status->st_size && !mj_table_get(&vm->world->files, key_of(status));
    mj_file *file = file_for(vm, status);
    if (is_new || flags & O_TRUNC) mj_file_touch(file);
    file->holders++;
    return file;
}

void mj_file_touch(mj_file *file)
{
    if (!file) return;
    mj_versions_note_write(mj_vm_of(file));
    file->date = time_of(mj_clock_wall(mj_vm_of(file)));
    file->is_touched = true;
}

void mj_file_release(mj_file *file)
{
    if (file && --file->holders == 0) mj_pool_free(&mj_vm_of(file)->pool, file, sizeof *file);
}

mj_file *mj_file_detach(mj_vm *vm, const struct stat *status)
{
    return mj_table_remove(&vm->world->files, key_of(status));
}

void mj_file_attach(mj_file *file, const struct stat *status)
{
    if (!file) return;
    file->real_date = status->st_mtim;
    mj_table_put(&mj_vm_of(file)->pool, &mj_vm_of(file)->world->files, key_of(status), file);
}

/* ---- Reading them ---- */

static int stand_in(int result, struct stat *status)
{
    mj_vm *vm = mj_fixed_vm();
    if (!vm || result != 0) return result;
    mj_file *file = file_for(vm, status);
    bool has_changed = status->st_mtim.tv_sec != file->real_date.tv_sec ||
                       status->st_mtim.tv_nsec != file->real_date.tv_nsec;
    if (has_changed && !file->is_touched && S_ISREG(status->st_mode) && status->st_nlink) {
        file->date = time_of(mj_clock_wall(vm));
        mj_note_effect(vm, "seen", "a file that something else changed");
    }
    file->is_touched = false;
    file->real_date = status->st_mtim;

    status->st_dev = FIXED_DEVICE;
    status->st_ino = file->number;
    status->st_uid = mj_trade_user(status->st_uid);
    status->st_gid = mj_trade_group(status->st_gid);
    status->st_atim = status->st_ctim = status->st_mtim = file->date;
    if (S_ISDIR(status->st_mode)) status->st_size = FIXED_BLOCK;
    status->st_blksize = FIXED_BLOCK;
    status->st_blocks = (blkcnt_t)mj_align_up(status->st_size, FIXED_BLOCK) / SECTOR;
    return 0;
}

static int hook_fstatat(int folder, const char *path, struct stat *status, int flags)
{
    mj_path_use use = flags & AT_SYMLINK_NOFOLLOW ? MJ_PATH_READ_LINK : MJ_PATH_READ;
    return stand_in(fstatat(folder, MJ_REAL_AT(folder, path, use), status, flags), status);
}

static int hook_stat(const char *path, struct stat *status)
{
    return hook_fstatat(AT_FDCWD, path, status, 0);
}

static int hook_lstat(const char *path, struct stat *status)
{
    return hook_fstatat(AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

static int hook_fstat(int number, struct stat *status)
{
    if (!mj_descriptor_is_captured(mj_hooked_vm(), number)) return stand_in(fstat(number, status), status);
    *status = (struct stat){.st_mode = S_IFIFO | S_IRUSR | S_IWUSR, .st_nlink = 1, .st_blksize = FIXED_BLOCK};
    return 0;
}

/* ---- Setting them ---- */

/* The descriptor may be one that was opened only to read. */
static void before_setting(int number)
{
    char path[PATH_MAX];
    if (!mj_fixed_vm() || !mj_path_of(number, path)) return;
    mj_versions_note_path(mj_fixed_vm(), AT_FDCWD, path, MJ_PATH_WRITE);
    mj_private_claim_open(number);
}

static int hook_fchmod(int number, mode_t mode)
{
    before_setting(number);
    return fchmod(number, mode);
}

static int hook_fchown(int number, uid_t user, gid_t group)
{
    before_setting(number);
    return fchown(number, mj_trade_user(user), mj_trade_group(group));
}

/* No copy of a file has these. */
static void before_setting_extended(int number)
{
    before_setting(number);
    mj_note_effect(mj_fixed_vm(), "changed", "a file's extended attributes");
}

static int hook_fsetxattr(int number, const char *name, const void *value, size_t size, int flags)
{
    before_setting_extended(number);
    return fsetxattr(number, name, value, size, flags);
}

static int hook_fremovexattr(int number, const char *name)
{
    before_setting_extended(number);
    return fremovexattr(number, name);
}

/* Takes the date that a call has just set as it is. A NULL `path` stands for `folder` itself. */
static int keep_date(int result, int folder, const char *path, int flags)
{
    mj_vm *vm = mj_fixed_vm();
    struct stat status;
    if (!vm || result != 0 || fstatat(folder, path ? path : "", &status, flags | AT_EMPTY_PATH) != 0)
        return result;
    mj_file *file = file_for(vm, &status);
    file->date = file->real_date = status.st_mtim;
    return 0;
}

static int hook_futimesat(int folder, const char *path, const struct timeval times[2])
{
    if (!path) before_setting(folder);
    const char *real = MJ_REAL_AT(folder, path, MJ_PATH_WRITE);
    return keep_date(futimesat(folder, real, times), folder, real, 0);
}

static int hook_utimes(const char *path, const struct timeval times[2])
{
    return hook_futimesat(AT_FDCWD, path, times);
}

static int hook_lutimes(const char *path, const struct timeval times[2])
{
    const char *real = MJ_REAL_TO(REPLACE, path);
    return keep_date(lutimes(real, times), AT_FDCWD, real, AT_SYMLINK_NOFOLLOW);
}

static int hook_futimens(int number, const struct timespec times[2])
{
    before_setting(number);
    return keep_date(futimens(number, times), number, NULL, 0);
}

/* ---- Removing names ---- */

/* It has no links if there is no such name, or no stand-in to look after. */
static struct stat status_of_name(int folder, const char *real_path)
{
    struct stat status;
    bool is_known = mj_fixed_vm() && fstatat(folder, real_path, &status, AT_SYMLINK_NOFOLLOW) == 0;
    return is_known ? status : (struct stat){0};
}

/* The host may give the number of a file that has lost its last name to another. */
static int forget(int result, const struct stat *removed)
{
    if (result == 0 && (removed->st_nlink == 1 || S_ISDIR(removed->st_mode)))
        mj_file_release(mj_file_detach(mj_fixed_vm(), removed));
    return result;
}

static int hook_unlinkat(int folder, const char *path, int flags)
{
    const char *real = MJ_REAL_AT(folder, path, MJ_PATH_REPLACE);
    struct stat removed = status_of_name(folder, real);
    return forget(unlinkat(folder, real, flags), &removed);
}

static int hook_unlink(const char *path)
{
    return hook_unlinkat(AT_FDCWD, path, 0);
}

static int hook_rmdir(const char *path)
{
    return hook_unlinkat(AT_FDCWD, path, AT_REMOVEDIR);
}

static int hook_remove(const char *path)
{
    int result = hook_unlink(path);
    return result != 0 && errno == EISDIR ? hook_rmdir(path) : result;
}

static int hook_renameat(int from_folder, const char *from, int to_folder, const char *to)
{
    const char *real_to = MJ_REAL_AT(to_folder, to, MJ_PATH_REPLACE);
    const char *real_from = MJ_REAL_AT(from_folder, from, MJ_PATH_REPLACE);
    struct stat replaced = status_of_name(to_folder, real_to), moved = status_of_name(from_folder, real_from);
    int result = renameat(from_folder, real_from, to_folder, real_to);
    return mj_is_same_file(&moved, &replaced) ? result : forget(result, &replaced);
}

static int hook_rename(const char *from, const char *to)
{
    return hook_renameat(AT_FDCWD, from, AT_FDCWD, to);
}

const mj_libc_hook mj_attribute_hooks[] = {
    {"stat", hook_stat, MJ_FOR_CORE},
    {"stat64", hook_stat, MJ_FOR_CORE},
    {"lstat", hook_lstat, MJ_FOR_CORE},
    {"lstat64", hook_lstat, MJ_FOR_CORE},
    {"fstat", hook_fstat, MJ_FOR_CORE},
    {"fstat64", hook_fstat, MJ_FOR_CORE},
    {"fstatat64", hook_fstatat, MJ_FOR_CORE},
    {"utimes", hook_utimes, MJ_FOR_ALL},
    {"lutimes", hook_lutimes, MJ_FOR_CORE},
    {"futimesat", hook_futimesat, MJ_FOR_CORE},
    {"futimens", hook_futimens, MJ_FOR_CORE},
    {"fchmod", hook_fchmod, MJ_FOR_CORE},
    {"fchown", hook_fchown, MJ_FOR_CORE},
    {"fsetxattr", hook_fsetxattr, MJ_FOR_CORE},
    {"fremovexattr", hook_fremovexattr, MJ_FOR_CORE},
    {"unlink", hook_unlink, MJ_FOR_ALL},
    {"unlinkat", hook_unlinkat, MJ_FOR_ALL},
    {"rmdir", hook_rmdir, MJ_FOR_ALL},
    {"remove", hook_remove, MJ_FOR_ALL},
    {"rename", hook_rename, MJ_FOR_ALL},
    {"renameat", hook_renameat, MJ_FOR_ALL},
    {0},
};
