#include "jdk/native/private.h"

#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "jdk/native/descriptors.h"
#include "moonjar/explore.h"
#include "moonjar/files.h"

enum { MOST_LINKS = 40, MOST_COPIED_FILES = 100000 };
#define MOST_COPIED_BYTES (4 * MJ_GB)

static char scratch[PATH_MAX]; /* empty unless files are private */
static bool has_scratch;       /* it has been made */
static void *claims;           /* a tsearch tree of paths */
static const mj_vm *only;      /* the one VM that they are for, or NULL for all */
static uint64_t copied_files, copied_bytes;

/* ---- Paths ---- */

/* While one VM has the copies to itself, another that runs sees none. */
static bool is_hidden(void)
{
    return only && mj_running_vm && mj_running_vm != only;
}

static bool is_claimed(const char *path)
{
    return !is_hidden() && mj_paths_cover(claims, path);
}

/* A path too long for the scratch folder becomes the empty one, which leads nowhere. */
static const char *place_of(const char *path, char buffer[PATH_MAX])
{
    return mj_join_path(buffer, is_claimed(path) ? scratch : "", "", *path ? path : "/") ? buffer : "";
}

const char *mj_public_path(const char *path)
{
    const char *rest = *scratch ? mj_beneath(path, scratch) : NULL;
    return rest ? rest : path;
}

bool mj_path_of(int number, char path[PATH_MAX])
{
    return mj_read_link(mj_link_of(number).text, path) && mj_join_path(path, mj_public_path(path), "", "");
}

bool mj_make_absolute(int folder, const char *path, char absolute[PATH_MAX])
{
    if (path[0] == '/') return mj_join_path(absolute, path, "", "");
    return mj_path_of(folder, absolute) && mj_join_path(absolute, absolute, "/", path);
}

/* As realpath, but through the private copies, and the last names need not exist. It uses up `rest`. */
static bool resolve(char rest[PATH_MAX], bool follows_last, char path[PATH_MAX])
{
    int links = 0;
    *path = 0;
    for (char *name; (name = strsep(&rest, "/"));) {
        if (strcmp(name, "..") == 0) mj_drop_last_name(path);
        if (!*name || mj_is_dots(name)) continue;
        char place[PATH_MAX], target[PATH_MAX];
        if (!mj_join_path(path, path, "/", name)) return false;
        if ((!rest && !follows_last) || !mj_read_link(place_of(path, place), target)) continue;
        static char remaining[PATH_MAX];
        if (++links > MOST_LINKS || !mj_join_path(remaining, target, "/", rest ? rest : "")) return false;
        rest = remaining;
        if (target[0] == '/') *path = 0;
        mj_drop_last_name(path);
    }
    return true;
}

/* ---- Copying ---- */

/* So that Java takes the copy for the same file. */
static bool pass_stand_in(const struct stat *original, const char *copy)
{
    struct stat status;
    if (lstat(copy, &status) != 0) return false;
    for (mj_vm *vm = NULL; (vm = mj_range_next(vm));)
        if (!only || vm == only) mj_file_attach(mj_file_detach(vm, original), &status);
    return true;
}

/* Copies whatever is at `from`, if anything, except what is claimed already. */
static bool copy_tree(const char *from, const char *to)
{
    struct stat status;
    char source[PATH_MAX], copy[PATH_MAX];
    if (is_claimed(from) || lstat(from, &status) != 0) return true;
    copied_bytes += (uint64_t)status.st_size;
    if (++copied_files > MOST_COPIED_FILES || copied_bytes > MOST_COPIED_BYTES) return !mj_hook_fail(EFBIG);
    if (S_ISREG(status.st_mode)) return mj_copy_file(from, to, &status) && pass_stand_in(&status, to);
    if (S_ISLNK(status.st_mode)) return mj_read_link(from, source) && symlink(source, to) == 0;
    if (!S_ISDIR(status.st_mode)) return mknod(to, status.st_mode, status.st_rdev) == 0;
    DIR *folder = mkdir(to, S_IRWXU) == 0 || errno == EEXIST ? opendir(from) : NULL;
    if (!folder) return false;
    bool is_whole = true;
    for (const struct dirent *entry; is_whole && (entry = readdir(folder));)
        is_whole = mj_is_dots(entry->d_name) ||
                   (mj_join_path(source, from, "/", entry->d_name) &&
                    mj_join_path(copy, to, "/", entry->d_name) && copy_tree(source, copy));
    closedir(folder);
    return is_whole && chmod(to, status.st_mode | S_IRWXU) == 0 && pass_stand_in(&status, to);
}

static bool need_scratch(void)
{
    return has_scratch || (has_scratch = mkdir(scratch, S_IRWXU) == 0);
}

static bool claim(const char *path)
{
    char copy[PATH_MAX];
    return is_claimed(path) ||
           (need_scratch() && mj_join_path(copy, scratch, "", path) && mj_make_parents(copy) &&
            copy_tree(path, copy) && mj_paths_add(&claims, path));
}

/* ---- Descriptors ---- */

static bool is_held_by(const mj_vm *vm, int number)
{
    MJ_TABLE_EACH (entry, &vm->world->folders)
        if (dirfd((DIR *)entry->key) == number) return true;
    return mj_descriptor_of(vm, number);
}

/* VMs open everything with O_CLOEXEC, and the script does not. */
static bool is_written_by_java(int number)
{
    return (fcntl(number, F_GETFL) & O_ACCMODE) != O_RDONLY && fcntl(number, F_GETFD) & FD_CLOEXEC;
}

/* Calls `visit` for each file, folder and pipe that is open, in the process or its `only` VM, until it fails.
 */
static bool visit_open(bool (*visit)(int number, const struct stat *status))
{
    DIR *all = opendir("/proc/self/fd");
    if (!all) return false;
    bool is_done = true;
    for (const struct dirent *entry; is_done && (entry = readdir(all));) {
        int number = (int)strtol(entry->d_name, NULL, 10);
        struct stat status;
        if (number > STDERR_FILENO && number != dirfd(all) && (!only || is_held_by(only, number)) &&
            fstat(number, &status) == 0 &&
            (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode) || S_ISFIFO(status.st_mode)))
            is_done = visit(number, &status);
    }
    closedir(all);
    return is_done;
}

/* A file that has no name left is copied to one that loses its own, once all its descriptors lead there. */
static struct {
    struct stat status;
    char copy[PATH_MAX];
} nameless;

static bool follow_nameless(int number, const struct stat *status)
{
    return !mj_is_same_file(status, &nameless.status) || mj_reopen(number, nameless.copy);
}

static bool reopen_nameless(int number, const struct stat *status)
{
    nameless.status = *status;
    return need_scratch() && mj_join_path(nameless.copy, scratch, "/", ".nameless") &&
           mj_copy_file(mj_link_of(number).text, nameless.copy, status) &&
           pass_stand_in(status, nameless.copy) && visit_open(follow_nameless) && unlink(nameless.copy) == 0;
}

bool mj_files_stop_reading(int number)
{
    int nothing = open("/dev/null", O_WRONLY | O_CLOEXEC);
    bool is_done = nothing >= 0 && dup2(nothing, number) == number;
    if (nothing >= 0 && nothing != number) close(nothing);
    return is_done;
}

/* The parent and its other children share each descriptor's offset. */
static bool take_own_offset(int number, const struct stat *status)
{
    char path[PATH_MAX];
    bool is_read = (fcntl(number, F_GETFL) & O_ACCMODE) == O_RDONLY;
    if (S_ISFIFO(status->st_mode)) return !is_read || mj_files_stop_reading(number);
    if (is_read) return mj_reopen(number, mj_link_of(number).text);
    if (!is_written_by_java(number)) return true;
    return status->st_nlink ? mj_path_of(number, path) && claim(path) : reopen_nameless(number, status);
}

static bool follow_claim(int number, const struct stat *status)
{
    char now[PATH_MAX], path[PATH_MAX], place[PATH_MAX];
    if (S_ISFIFO(status->st_mode) || !status->st_nlink || !(fcntl(number, F_GETFD) & FD_CLOEXEC) ||
        !mj_read_link(mj_link_of(number).text, now) || !mj_path_of(number, path))
        return true;
    return strcmp(now, place_of(path, place)) == 0 || mj_reopen(number, place);
}

/* The branch of a branch starts from a copy of its parent's copies. */
static char inherited[PATH_MAX];

static bool leave_inherited(int number, const struct stat *status)
{
    char path[PATH_MAX];
    const char *rest =
        status->st_nlink && mj_read_link(mj_link_of(number).text, path) ? mj_beneath(path, inherited) : NULL;
    return !rest || (mj_join_path(path, scratch, "", rest) && mj_reopen(number, path));
}

bool mj_files_make_private(const char *folder, mj_error *error)
{
    bool inherits = has_scratch;
    has_scratch = false;
    only = NULL;
    copied_files = copied_bytes = 0;
    bool is_done = mj_join_path(inherited, scratch, "", "") && mj_join_path(scratch, folder, "", "");
    if (inherits)
        is_done = is_done && need_scratch() && copy_tree(inherited, scratch) && visit_open(leave_inherited);
    is_done = is_done && visit_open(take_own_offset) && (!claims || visit_open(follow_claim));
    return is_done || mj_fail(error, NULL, "cannot copy the open files to %s: %s", folder, strerror(errno));
}

bool mj_files_are_private(void)
{
    return *scratch && !is_hidden();
}

/* ---- For one VM ---- */

bool mj_private_begin(const mj_vm *vm, mj_error *error)
{
    if (only && only != vm)
        return mj_fail(error, NULL,
                       "another VM has gone back over its changes to files, and must be closed first");
    if (*scratch) return true;
    char folder[PATH_MAX];
    has_scratch =
        mj_join_path(folder, mj_temporary_folder(), "/", "moonjar-branch-XXXXXX") && mkdtemp(folder);
    if (!has_scratch)
        return mj_fail(error, NULL, "cannot make a folder for private copies: %s", strerror(errno));
    only = vm;
    return mj_join_path(scratch, folder, "", "");
}

void mj_private_end(const mj_vm *vm)
{
    if (only != vm) return;
    tdestroy(claims, free);
    claims = NULL;
    visit_open(follow_claim);
    mj_files_remove(scratch);
    *scratch = 0;
    has_scratch = false;
    only = NULL;
    copied_files = copied_bytes = 0;
}

/* A script may end the process without closing its VMs. */
static __attribute__((destructor)) void remove_at_exit(void)
{
    if (only) mj_files_remove(scratch);
}

bool mj_private_is_for(const mj_vm *vm)
{
    return only == vm;
}

const char *mj_private_place(const mj_vm *vm, const char *path, char buffer[PATH_MAX])
{
    return only && only != vm ? path : place_of(path, buffer);
}

bool mj_private_clear(const char *path, char place[PATH_MAX])
{
    if (!need_scratch() || !mj_join_path(place, scratch, "", path)) return false;
    mj_files_remove(place);
    return is_claimed(path) || (mj_make_parents(place) && mj_paths_add(&claims, path));
}

/* ---- For the hooks ---- */

static void claim_or_end(const char *path)
{
    if (!is_claimed(path) && !(claim(path) && visit_open(follow_claim)))
        mj_vm_fail(mj_running_vm, "cannot make a private copy of %s in %s: %s", path, scratch,
                   strerror(errno));
}

/* Writing to a device changes no file, and a call that the real file system will refuse can be left to it. */
static bool needs_claim(const char *path, mj_path_use use)
{
    struct stat status;
    char parent[PATH_MAX];
    if (use < MJ_PATH_WRITE || !*path) return false;
    if (lstat(path, &status) == 0)
        return use == MJ_PATH_REPLACE || (use == MJ_PATH_WRITE && !S_ISCHR(status.st_mode));
    mj_join_path(parent, path, "", "");
    return access(mj_drop_last_name(parent) ? parent : "/", W_OK) == 0;
}

static bool resolve_for(mj_path_use use, int folder, const char *path, char resolved[PATH_MAX])
{
    char absolute[PATH_MAX];
    return mj_make_absolute(folder, path, absolute) &&
           resolve(absolute, use == MJ_PATH_READ || use == MJ_PATH_WRITE, resolved);
}

bool mj_private_may_change(int folder, const char *path, mj_path_use use, char resolved[PATH_MAX])
{
    char place[PATH_MAX] = "";
    return *path && !mj_beneath(path, "/proc") && resolve_for(use, folder, path, resolved) &&
           needs_claim(place_of(resolved, place), use);
}

const char *mj_private_path(int folder, const char *path, mj_path_use use, char buffer[PATH_MAX])
{
    if (!mj_files_are_private() || !*path || (!claims && use < MJ_PATH_WRITE) || mj_beneath(path, "/proc"))
        return path;
    int error = errno;
    char resolved[PATH_MAX];
    const char *place = "";
    if (resolve_for(use, folder, path, resolved)) {
        if (needs_claim(resolved, use)) claim_or_end(resolved);
        place = place_of(resolved, buffer);
    }
    errno = error;
    return place;
}

void mj_private_claim_open(int number)
{
    char path[PATH_MAX];
    if (mj_files_are_private() && mj_path_of(number, path) && path[0] == '/') claim_or_end(path);
}

DIR *mj_private_part(DIR *folder)
{
    char path[PATH_MAX];
    bool is_split = claims && !is_hidden() && mj_path_of(dirfd(folder), path) && !is_claimed(path);
    return is_split && mj_join_path(path, scratch, "", path) ? opendir(path) : NULL;
}

bool mj_private_lists(DIR *part, const char *name)
{
    char folder[PATH_MAX], path[PATH_MAX];
    if (!claims || !mj_read_link(mj_link_of(dirfd(part)).text, folder)) return true;
    const char *real = mj_public_path(folder);
    return mj_join_path(path, real, strcmp(real, "/") ? "/" : "", name) &&
           is_claimed(path) == (real != folder);
}
