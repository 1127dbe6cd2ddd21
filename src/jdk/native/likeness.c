#include "jdk/native/likeness.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "jdk/native/host_files.h"

enum { PIECE = 16 * 1024, SETTLING_SECONDS = 2 /* the coarsest dates that a file system keeps */ };

typedef struct mj_piece {
    size_t holders, size;
    char bytes[]; /* and a zero */
} mj_piece;

/* ---- Taking ---- */

static void share(mj_likeness *likeness, mj_piece *piece)
{
    likeness->pieces[likeness->count++] = piece;
    piece->holders++;
}

static bool add_piece(mj_likeness *likeness, const mj_likeness *similar, const char *data, size_t size,
                      uint64_t *bytes)
{
    mj_piece *piece = similar && likeness->count < similar->count ? similar->pieces[likeness->count] : NULL;
    if (!piece || piece->size != size || memcmp(piece->bytes, data, size) != 0) {
        piece = calloc(1, sizeof *piece + size + 1);
        if (!piece) return false;
        piece->size = size;
        memcpy(piece->bytes, data, size);
        *bytes += size;
    }
    share(likeness, piece);
    return true;
}

static bool is_untouched(const struct stat *now, const mj_likeness *similar)
{
    return similar && similar->is_settled && mj_is_same_file(now, &similar->status) &&
           now->st_ctime == similar->status.st_ctime && now->st_size == similar->status.st_size;
}

static bool read_bytes(mj_likeness *likeness, const char *path, const mj_likeness *similar, uint64_t *bytes)
{
    size_t count = ((size_t)likeness->status.st_size + PIECE - 1) / PIECE;
    likeness->pieces = (mj_piece **)calloc(count + 1, sizeof(mj_piece *));
    if (!likeness->pieces) return false;
    if (is_untouched(&likeness->status, similar)) {
        for (size_t i = 0; i < similar->count; i++) share(likeness, similar->pieces[i]);
        return true;
    }
    char data[PIECE];
    int number = S_ISREG(likeness->status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    while (likeness->count < count) {
        ssize_t size =
            S_ISLNK(likeness->status.st_mode) ? readlink(path, data, PIECE) : read(number, data, PIECE);
        if (size <= 0 || !add_piece(likeness, similar, data, (size_t)size, bytes)) break;
    }
    if (number >= 0) close(number);
    return likeness->count == count;
}

static mj_likeness *take(const char *path, const char *name, const mj_likeness *similar, int64_t *room,
                         uint64_t *bytes);

static int compare_names(const struct dirent **first, const struct dirent **second)
{
    return strcmp((*first)->d_name, (*second)->d_name);
}

static bool read_entries(mj_likeness *folder, const char *path, const mj_likeness *similar, int64_t *room,
                         uint64_t *bytes)
{
    struct dirent **entries;
    int count = scandir(path, &entries, NULL, compare_names);
    if (count < 0) return false;
    const mj_likeness *other = similar ? similar->first : NULL;
    mj_likeness **link = &folder->first;
    for (int i = 0; i < count; free(entries[i++])) {
        const char *name = entries[i]->d_name;
        char inner[PATH_MAX];
        if (!link || mj_is_dots(name)) continue;
        while (other && strcmp(other->name, name) < 0) other = other->next;
        if (mj_join_path(inner, path, "/", name)) *link = take(inner, name, other, room, bytes);
        link = *link ? &(*link)->next : NULL;
    }
    free((void *)entries);
    return link != NULL;
}

static void find_status(const char *path, struct stat *status)
{
    if (fstatat(AT_FDCWD, path, status, mj_beneath(path, "/proc") ? 0 : AT_SYMLINK_NOFOLLOW) != 0)
        *status = (struct stat){0};
}

static mj_likeness *take(const char *path, const char *name, const mj_likeness *similar, int64_t *room,
                         uint64_t *bytes)
{
    mj_likeness *likeness = calloc(1, sizeof *likeness + strlen(name) + 1);
    if (!likeness) return NULL;
    memcpy(likeness->name, name, strlen(name) + 1);
    const struct stat *status = &likeness->status;
    find_status(path, &likeness->status);
    likeness->is_settled = status->st_ctime + SETTLING_SECONDS < time(NULL);
    *room -= status->st_size + (int64_t)MJ_PAGE;
    if (*room >= 0 &&
        (S_ISDIR(status->st_mode) ? read_entries(likeness, path, similar, room, bytes)
                                  : status->st_nlink <= 1 && read_bytes(likeness, path, similar, bytes)))
        return likeness;
    mj_likeness_free(likeness, bytes);
    return NULL;
}

mj_likeness *mj_likeness_take(const char *path, const mj_likeness *similar, int64_t *room, uint64_t *bytes)
{
    return take(path, "", similar, room, bytes);
}

void mj_likeness_free(mj_likeness *likeness, uint64_t *bytes)
{
    for (mj_likeness *next; likeness; likeness = next) {
        next = likeness->next;
        mj_likeness_free(likeness->first, bytes);
        for (size_t i = 0; i < likeness->count; i++) {
            if (--likeness->pieces[i]->holders) continue;
            *bytes -= likeness->pieces[i]->size;
            free(likeness->pieces[i]);
        }
        free((void *)likeness->pieces);
        free(likeness);
    }
}

/* A private copy of a folder is always open to its owner, so that it can be removed. */
static mode_t mode_of(const mj_likeness *likeness)
{
    return S_ISDIR(likeness->status.st_mode) ? S_IFDIR : likeness->status.st_mode;
}

bool mj_likeness_is_same(const mj_likeness *likeness, const mj_likeness *similar)
{
    for (; likeness && similar; likeness = likeness->next, similar = similar->next) {
        if (mode_of(likeness) != mode_of(similar) || likeness->count != similar->count ||
            strcmp(likeness->name, similar->name) != 0 ||
            !mj_likeness_is_same(likeness->first, similar->first))
            return false;
        for (size_t i = 0; i < likeness->count; i++)
            if (likeness->pieces[i] != similar->pieces[i]) return false;
    }
    return likeness == similar;
}

/* ---- Writing ---- */

bool mj_likeness_write_bytes(const mj_likeness *likeness, int number)
{
    for (size_t i = 0; i < likeness->count; i++) {
        const mj_piece *piece = likeness->pieces[i];
        for (ssize_t done = 0, size; (size_t)done < piece->size; done += size)
            if ((size = write(number, piece->bytes + done, piece->size - done)) < 0) return false;
    }
    return true;
}

bool mj_likeness_write(const mj_likeness *likeness, const char *path)
{
    mode_t mode = likeness->status.st_mode;
    if (S_ISREG(mode)) {
        int number = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
        bool is_whole = number >= 0 && mj_likeness_write_bytes(likeness, number) && fchmod(number, mode) == 0;
        if (number >= 0) close(number);
        return is_whole;
    }
    if (S_ISLNK(mode)) return symlink(likeness->pieces[0]->bytes, path) == 0;
    if (!S_ISDIR(mode)) return !mode || mknod(path, mode, likeness->status.st_rdev) == 0;
    if (mkdir(path, mode | S_IRWXU) != 0) return false;
    char inner[PATH_MAX];
    for (const mj_likeness *entry = likeness->first; entry; entry = entry->next)
        if (!mj_join_path(inner, path, "/", entry->name) || !mj_likeness_write(entry, inner)) return false;
    return true;
}

/* ---- Stand-ins ---- */

void mj_likeness_detach(mj_likeness *likeness, mj_vm *vm)
{
    if (!likeness) return;
    likeness->record = likeness->status.st_mode ? mj_file_detach(vm, &likeness->status) : NULL;
    for (mj_likeness *entry = likeness->first; entry; entry = entry->next) mj_likeness_detach(entry, vm);
}

void mj_likeness_attach(mj_likeness *likeness, const char *path)
{
    struct stat status;
    char inner[PATH_MAX];
    if (!likeness) return;
    find_status(path, &status);
    if (status.st_mode) mj_file_attach(likeness->record, &status);
    for (mj_likeness *entry = likeness->first; entry; entry = entry->next)
        if (mj_join_path(inner, path, "/", entry->name)) mj_likeness_attach(entry, inner);
}
