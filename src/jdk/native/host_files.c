#include "jdk/native/host_files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "moonjar/explore.h"

/* ---- Paths ---- */

bool mj_join_path(char buffer[PATH_MAX], const char *start, const char *between, const char *end)
{
    char joined[PATH_MAX];
    if (snprintf(joined, PATH_MAX, "%s%s%s", start, between, end) >= PATH_MAX)
        return !mj_hook_fail(ENAMETOOLONG);
    memcpy(buffer, joined, strlen(joined) + 1);
    return true;
}

bool mj_is_dots(const char *name)
{
    return strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
}

static int compare(const void *first, const void *second)
{
    return strcmp(first, second);
}

bool mj_paths_add(void **set, const char *path)
{
    char *copy = tfind(path, set, compare) ? NULL : strdup(path);
    if (copy && tsearch(copy, set, compare)) return true;
    free(copy);
    return false;
}

bool mj_paths_cover(void *set, const char *path)
{
    char part[PATH_MAX];
    if (!set || !mj_join_path(part, path, "", "")) return false;
    do {
        if (tfind(part, &set, compare)) return true;
    } while (mj_drop_last_name(part));
    return false;
}

/* ---- Files ---- */

bool mj_read_link(const char *path, char target[PATH_MAX])
{
    ssize_t size = readlink(path, target, PATH_MAX - 1);
    target[MJ_MAX(size, 0)] = 0;
    return size > 0;
}

/* A file that is open can be written whatever its mode has become, so its owner may open it again. */
static int open_again(const char *path, int flags)
{
    struct stat status;
    int number = open(path, flags);
    if (number >= 0 || errno != EACCES || stat(path, &status) != 0 ||
        chmod(path, status.st_mode | S_IRUSR | S_IWUSR) != 0)
        return number;
    number = open(path, flags);
    chmod(path, status.st_mode);
    return number;
}

bool mj_reopen(int number, const char *path)
{
    off_t offset = lseek(number, 0, SEEK_CUR);
    int fresh = open_again(path, (fcntl(number, F_GETFL) & ~O_NOFOLLOW) | O_CLOEXEC);
    bool is_done = fresh >= 0 && lseek(fresh, offset, SEEK_SET) == offset &&
                   dup3(fresh, number, fcntl(number, F_GETFD) ? O_CLOEXEC : 0) == number;
    if (fresh >= 0) close(fresh);
    return is_done;
}

bool mj_make_parents(const char *path)
{
    char parent[PATH_MAX];
    if (!mj_join_path(parent, path, "", "") || !mj_drop_last_name(parent) || access(parent, F_OK) == 0)
        return true;
    return mj_make_parents(parent) && (mkdir(parent, S_IRWXU) == 0 || errno == EEXIST);
}

bool mj_copy_file(const char *from, const char *to, const struct stat *status)
{
    int source = open(from, O_RDONLY | O_CLOEXEC);
    int copy = source < 0 ? -1 : open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    ssize_t sent = copy < 0 ? -1 : 1;
    while (sent > 0) sent = sendfile(copy, source, NULL, MJ_GB);
    bool is_whole = sent == 0 && fchmod(copy, status->st_mode) == 0 &&
                    futimens(copy, (struct timespec[]){status->st_atim, status->st_mtim}) == 0;
    int error = errno;
    close(source);
    close(copy);
    errno = error;
    return is_whole;
}

/* It makes only system calls, so that a signal handler may use it. */
static void remove_at(int parent, const char *name)
{
    if (unlinkat(parent, name, 0) == 0 || errno != EISDIR) return;
    fchmodat(parent, name, S_IRWXU, 0);
    int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (folder < 0) return;
    _Alignas(struct dirent64) char entries[2 * sizeof(struct dirent64)];
    for (ssize_t size; (size = getdents64(folder, entries, sizeof entries)) > 0;) {
        for (const char *next = entries; next < entries + size;) {
            const struct dirent64 *entry = (const struct dirent64 *)next;
            if (!mj_is_dots(entry->d_name)) remove_at(folder, entry->d_name);
            next += entry->d_reclen;
        }
    }
    close(folder);
    unlinkat(parent, name, AT_REMOVEDIR);
}

void mj_files_remove(const char *path)
{
    remove_at(AT_FDCWD, path);
}
