#include "jdk/native/versions.h"

#include <errno.h>
#include <fcntl.h>
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "jdk/native/descriptors.h"
#include "jdk/native/likeness.h"
#include "jdk/native/private.h"
#include "moonjar/explore.h"
#include "threads/threads.h"

/* Of the originals, and of each version. */
#define ROOM ((int64_t)(256 * MJ_MB))
#define UNCOPIABLE "files that are unreadable, have hard links or exceed 256 MB"

typedef struct changed_path {
    struct changed_path *earlier;
    mj_likeness *original; /* from before the first change */
    size_t index;
    char text[];
} changed_path;

/* It is outside the VM's range, so going back leaves it alone. */
typedef struct mj_versions {
    changed_path *latest;
    void *paths; /* the same, as a tsearch tree of their text */
    size_t count;
    int64_t room;
    uint64_t bytes;
    uint64_t states;       /* that the files have been in, on any way through the run */
    uint64_t real_changes; /* that the real files have had */
    bool has_given_up;
} mj_versions;

typedef struct open_file {
    int number;
    struct stat status;
    char *path;            /* NULL if it has no name left, */
    mj_likeness *contents; /* and then the first descriptor that writes it has these */
} open_file;

struct mj_version {
    uint64_t state;
    size_t count, open_count;
    mj_likeness **paths; /* by index; one that changed only later is as its original */
    open_file *open;
};

/* ---- Changes ---- */

static void note_lasting_change(mj_vm *vm)
{
    vm->world->versions->has_given_up = true;
    mj_note_effect(vm, "changed", UNCOPIABLE);
}

static void add_path(mj_vm *vm, const char *path)
{
    mj_versions *versions = vm->world->versions;
    if (versions->has_given_up || mj_paths_cover(versions->paths, path)) return;
    char place[PATH_MAX];
    changed_path *added = malloc(sizeof *added + strlen(path) + 1);
    mj_likeness *original =
        mj_likeness_take(mj_private_place(vm, path, place), NULL, &versions->room, &versions->bytes);
    if (added && original && mj_paths_add(&versions->paths, path)) {
        *added = (changed_path){versions->latest, original, versions->count++};
        memcpy(added->text, path, strlen(path) + 1);
        versions->latest = added;
        return;
    }
    free(added);
    mj_likeness_free(original, &versions->bytes);
    note_lasting_change(vm);
}

static void free_paths(mj_likeness **paths, size_t count, uint64_t *bytes)
{
    for (size_t i = 0; paths && i < count; i++) mj_likeness_free(paths[i], bytes);
    free((void *)paths);
}

static bool is_in_changed_folder(const mj_versions *versions, const char *path)
{
    char folder[PATH_MAX];
    return mj_join_path(folder, path, "", "") && mj_drop_last_name(folder) &&
           mj_paths_cover(versions->paths, folder);
}

/* The changed paths, as `viewer` sees them. NULL sees the real ones. A path is left NULL once a folder above
 * it stands for it. That may have become a link, which would lead out of the private copies. */
static mj_likeness **take_paths(const mj_versions *versions, const mj_vm *viewer, const mj_version *similar,
                                uint64_t *bytes)
{
    int64_t room = ROOM;
    char place[PATH_MAX];
    mj_likeness **paths = (mj_likeness **)calloc(versions->count + 1, sizeof(mj_likeness *));
    for (const changed_path *each = versions->latest; paths && each; each = each->earlier) {
        if (is_in_changed_folder(versions, each->text)) continue;
        const mj_likeness *other =
            similar && each->index < similar->count ? similar->paths[each->index] : NULL;
        paths[each->index] =
            mj_likeness_take(mj_private_place(viewer, each->text, place), other, &room, bytes);
        if (paths[each->index]) continue;
        free_paths(paths, versions->count, bytes);
        return NULL;
    }
    return paths;
}

void mj_versions_rejoin(mj_vm *vm)
{
    const mj_versions *versions = vm->world->versions;
    if (!mj_private_is_for(vm) || vm->world->file_changes != versions->real_changes ||
        vm->world->maps_private_copy)
        return;
    uint64_t bytes = 0;
    mj_version own = {.count = versions->count, .paths = take_paths(versions, vm, NULL, &bytes)};
    mj_likeness **real = own.paths ? take_paths(versions, NULL, &own, &bytes) : NULL;
    bool is_same = real != NULL;
    for (size_t i = 0; is_same && i < own.count; i++) is_same = mj_likeness_is_same(real[i], own.paths[i]);
    if (is_same) {
        mj_private_end(vm);
        for (size_t i = 0; i < own.count; i++) mj_likeness_detach(own.paths[i], vm);
        for (const changed_path *each = versions->latest; each; each = each->earlier)
            mj_likeness_attach(own.paths[each->index], each->text);
        if (versions->has_given_up) note_lasting_change(vm);
    }
    free_paths(real, own.count, &bytes);
    free_paths(own.paths, own.count, &bytes);
}

/* What one call does counts as one change, so that the VM never rejoins between the two paths of a rename. */
void mj_versions_note_write(mj_vm *vm)
{
    mj_world *world = vm->world;
    mj_versions *versions = world->versions;
    if (!versions) return;
    int error = errno;
    if (mj_clock_now(vm) != world->file_changed_at) {
        mj_versions_rejoin(vm);
        world->file_changed_at = mj_clock_now(vm);
        world->file_changes++;
    }
    if (!mj_private_is_for(vm)) versions->real_changes = world->file_changes;
    if (versions->has_given_up) note_lasting_change(vm);
    world->file_state = ++versions->states;
    errno = error;
}

void mj_versions_note_path(mj_vm *vm, int folder, const char *path, mj_path_use use)
{
    if (!vm->world->versions) return;
    int error = errno;
    char resolved[PATH_MAX];
    if (mj_private_may_change(folder, path, use, resolved)) {
        mj_versions_note_write(vm);
        add_path(vm, resolved);
    }
    errno = error;
}

void mj_versions_note_mapping(mj_vm *vm, int number)
{
    char path[PATH_MAX];
    mj_versions_rejoin(vm);
    if (mj_private_is_for(vm) && mj_path_of(number, path) && mj_paths_cover(vm->world->versions->paths, path))
        vm->world->maps_private_copy = true;
}

bool mj_files_have_strayed(mj_vm *vm, bool has_ended)
{
    mj_versions_rejoin(vm);
    return mj_private_is_for(vm) &&
           (has_ended || vm->world->file_changes >= vm->world->versions->real_changes);
}

/* ---- Keeping ---- */

static bool keep_nameless(const mj_version *version, open_file *kept, uint64_t *bytes)
{
    int64_t room = ROOM;
    for (const open_file *earlier = version->open; earlier < kept; earlier++)
        if (earlier->contents && mj_is_same_file(&earlier->status, &kept->status)) return true;
    return (kept->contents = mj_likeness_take(mj_link_of(kept->number).text, NULL, &room, bytes));
}

static bool keep_open_file(mj_vm *vm, int number, mj_version *version, uint64_t *bytes)
{
    const mj_descriptor *descriptor = mj_descriptor_of(vm, number);
    struct stat status;
    char path[PATH_MAX];
    if (!descriptor || descriptor->kind != MJ_DESCRIPTOR_FILE || fstat(number, &status) != 0) return true;
    open_file *kept = &version->open[version->open_count++];
    *kept = (open_file){.number = number, .status = status};
    if (!status.st_nlink) return !descriptor->file || keep_nameless(version, kept, bytes);
    if (!mj_path_of(number, path)) return false;
    if (descriptor->file) add_path(vm, path);
    return (kept->path = strdup(path));
}

static bool keep_files(mj_vm *vm, mj_version *version, const mj_version *similar, uint64_t *bytes)
{
    const mj_versions *versions = vm->world->versions;
    version->open = calloc(vm->world->descriptors.count, sizeof *version->open);
    for (int number = 0; (size_t)number < vm->world->descriptors.count; number++)
        if (!version->open || !keep_open_file(vm, number, version, bytes)) return false;
    version->paths = take_paths(versions, vm, similar, bytes);
    version->count = version->paths ? versions->count : 0;
    return version->paths != NULL;
}

mj_version *mj_version_keep(mj_vm *vm, const mj_version *similar, uint64_t *bytes)
{
    mj_world *world = vm->world;
    if (!world->versions && (world->versions = malloc(sizeof *world->versions)))
        *world->versions = (mj_versions){.room = ROOM};
    mj_version *version = world->versions ? calloc(1, sizeof *version) : NULL;
    if (!version) return NULL;
    version->state = world->file_state;
    if (!world->versions->has_given_up && !keep_files(vm, version, similar, bytes)) note_lasting_change(vm);
    return version;
}

void mj_version_free(mj_version *version, uint64_t *bytes)
{
    if (!version) return;
    free_paths(version->paths, version->count, bytes);
    for (size_t i = 0; i < version->open_count; i++) {
        free(version->open[i].path);
        mj_likeness_free(version->open[i].contents, bytes);
    }
    free(version->open);
    free(version);
}

/* ---- Returning ---- */

static mj_likeness *likeness_in(const mj_version *version, const changed_path *path)
{
    return path->index < version->count ? version->paths[path->index] : path->original;
}

/* Only files that can be read whole can later be found the same as their copies. */
static bool could_rejoin(const mj_vm *vm, const mj_version *similar)
{
    const mj_versions *versions = vm->world->versions;
    uint64_t bytes = 0;
    mj_likeness **paths = take_paths(versions, vm, similar, &bytes);
    bool is_whole = paths != NULL;
    free_paths(paths, versions->count, &bytes);
    return is_whole;
}

/* The earlier paths come last, since the original of a folder has the changes made in it before. */
bool mj_version_prepare(mj_vm *vm, const mj_version *version, mj_error *error)
{
    mj_versions *versions = vm->world->versions;
    if (version->state == vm->world->file_state) return true;
    bool was_private = mj_private_is_for(vm);
    if (!mj_files_are_private() && !could_rejoin(vm, version))
        return mj_fail(error, NULL, "the program has since changed %s, which cannot be undone", UNCOPIABLE);
    if (!mj_private_begin(vm, error)) return false;
    char place[PATH_MAX];
    for (const changed_path *each = versions->latest; each; each = each->earlier) {
        const mj_likeness *likeness = likeness_in(version, each);
        if (!likeness || (mj_private_clear(each->text, place) && mj_likeness_write(likeness, place)))
            continue;
        mj_fail(error, NULL, "cannot make a private copy of %s: %s", each->text, strerror(errno));
        if (!was_private) mj_private_end(vm);
        vm->world->file_state = ++versions->states;
        return false;
    }
    return true;
}

static void reopen_nameless(const mj_version *version, const open_file *file)
{
    int copy = memfd_create("nameless", MFD_CLOEXEC);
    if (copy < 0) return;
    if (mj_likeness_write_bytes(file->contents, copy)) {
        fchmod(copy, file->status.st_mode);
        for (const open_file *each = version->open; each < version->open + version->open_count; each++)
            if (mj_is_same_file(&each->status, &file->status)) mj_reopen(each->number, mj_link_of(copy).text);
        mj_likeness_attach(file->contents, mj_link_of(copy).text);
    }
    close(copy);
}

/* It still leads to the real file, and a write had better fail than reach that twice. */
static void cut_off(int number)
{
    int nothing = open("/dev/null", O_PATH | O_CLOEXEC);
    dup3(nothing, number, O_CLOEXEC);
    close(nothing);
}

/* A file that was moved is in two likenesses, and the earlier says where it is. */
static void detach_paths(mj_vm *vm, const mj_version *version)
{
    const mj_versions *versions = vm->world->versions;
    mj_likeness **in_order = mj_pool_alloc(&vm->pool, (versions->count + 1) * sizeof(mj_likeness *));
    for (const changed_path *each = versions->latest; each; each = each->earlier)
        in_order[each->index] = likeness_in(version, each);
    for (size_t i = 0; i < versions->count; i++) mj_likeness_detach(in_order[i], vm);
    mj_pool_free(&vm->pool, (void *)in_order, (versions->count + 1) * sizeof(mj_likeness *));
}

void mj_version_enter(mj_vm *vm, const mj_version *version)
{
    const mj_versions *versions = vm->world->versions;
    char place[PATH_MAX];
    if (versions->has_given_up) return;
    for (const open_file *file = version->open; file < version->open + version->open_count; file++)
        if (file->contents) mj_likeness_detach(file->contents, vm);
    detach_paths(vm, version);
    for (const changed_path *each = versions->latest; each; each = each->earlier)
        mj_likeness_attach(likeness_in(version, each), mj_private_place(vm, each->text, place));
    for (const open_file *file = version->open; file < version->open + version->open_count; file++)
        if (file->contents)
            reopen_nameless(version, file);
        else if (file->path && mj_paths_cover(versions->paths, file->path) &&
                 !mj_reopen(file->number, mj_private_place(vm, file->path, place)))
            cut_off(file->number);
}

void mj_versions_close(mj_vm *vm)
{
    mj_versions *versions = vm->world->versions;
    if (!versions) return;
    mj_private_end(vm);
    for (changed_path *each = versions->latest, *earlier; each; each = earlier) {
        earlier = each->earlier;
        mj_likeness_free(each->original, &versions->bytes);
        free(each);
    }
    tdestroy(versions->paths, free);
    free(versions);
}
