/* The DIR and FILE streams that a VM has open. In a fixed world a folder is listed in order of name. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <mntent.h>
#include <stdio.h>
#include <stdlib.h>

#include "jdk/native/descriptors.h"
#include "jdk/native/private.h"

/* ---- Folders ---- */

typedef struct listing {
    bool is_read;
    MJ_VEC(char *) names;
    size_t position;
    struct dirent entry; /* the last one given out */
} listing;

static DIR *adopt_folder(DIR *folder)
{
    mj_vm *vm = mj_hooked_vm();
    if (vm && folder)
        mj_table_put(&vm->pool, &vm->world->folders, MJ_KEY(folder), MJ_POOL_NEW(&vm->pool, listing));
    return folder;
}

static DIR *hook_opendir_unowned(const char *path)
{
    return opendir(MJ_REAL(path));
}

static DIR *hook_opendir(const char *path)
{
    return adopt_folder(hook_opendir_unowned(path));
}

static DIR *hook_fdopendir(int number)
{
    DIR *folder = adopt_folder(fdopendir(number));
    if (folder) mj_descriptor_forget(mj_hooked_vm(), number);
    return folder;
}

static int compare_names(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

static bool add_names(mj_vm *vm, DIR *part, listing *list)
{
    for (;;) {
        errno = 0;
        const struct dirent *entry = readdir(part);
        if (!entry) return !errno;
        mj_keep_input(vm, dirfd(part), entry->d_name);
        if (mj_private_lists(part, entry->d_name))
            MJ_VEC_PUSH(&vm->pool, &list->names, mj_pool_copy_string(&vm->pool, entry->d_name));
    }
}

static bool read_names(mj_vm *vm, DIR *folder, listing *list)
{
    int error = errno;
    DIR *private_part = mj_private_part(folder);
    if (private_part) {
        add_names(vm, private_part, list);
        closedir(private_part);
    }
    if (!add_names(vm, folder, list)) return false;
    if (list->names.count) qsort(list->names.items, list->names.count, sizeof(char *), compare_names);
    errno = error;
    list->is_read = true;
    return true;
}

static struct dirent *hook_readdir(DIR *folder)
{
    mj_vm *vm = mj_fixed_vm();
    listing *list = vm ? mj_table_get(&vm->world->folders, MJ_KEY(folder)) : NULL;
    if (!list) return readdir(folder);
    if ((!list->is_read && !read_names(vm, folder, list)) || list->position == list->names.count) return NULL;
    snprintf(list->entry.d_name, sizeof list->entry.d_name, "%s", list->names.items[list->position++]);
    list->entry.d_ino = list->position;
    return &list->entry;
}

static int hook_closedir(DIR *folder)
{
    mj_vm *vm = mj_hooked_vm();
    listing *list = vm ? mj_table_remove(&vm->world->folders, MJ_KEY(folder)) : NULL;
    if (list) {
        MJ_VEC_EACH (name, &list->names) mj_pool_free(&vm->pool, *name, strlen(*name) + 1);
        MJ_VEC_FREE(&vm->pool, &list->names);
        mj_pool_free(&vm->pool, list, sizeof *list);
    }
    return closedir(folder);
}

/* ---- Files ---- */

static FILE *adopt_stream(FILE *stream)
{
    mj_vm *vm = mj_hooked_vm();
    if (vm && stream) mj_table_put(&vm->pool, &vm->world->streams, MJ_KEY(stream), stream);
    return stream;
}

static FILE *hook_fopen(const char *path, const char *mode)
{
    return adopt_stream(fopen(MJ_REAL_IN_MODE(path, mode), mode));
}

static FILE *hook_setmntent(const char *path, const char *mode)
{
    return adopt_stream(setmntent(MJ_REAL(path), mode));
}

static int hook_fclose(FILE *stream)
{
    mj_vm *vm = mj_hooked_vm();
    if (vm) mj_table_remove(&vm->world->streams, MJ_KEY(stream));
    return fclose(stream);
}

static int hook_endmntent(FILE *stream)
{
    if (stream) hook_fclose(stream);
    return 1;
}

void mj_streams_close(mj_vm *vm)
{
    MJ_TABLE_EACH (entry, &vm->world->folders) closedir((DIR *)entry->key);
    MJ_TABLE_EACH (entry, &vm->world->streams) fclose(entry->value);
}

const mj_libc_hook mj_stream_hooks[] = {
    {"opendir", hook_opendir, MJ_FOR_CORE},     {"opendir", hook_opendir_unowned, MJ_FOR_OTHERS},
    {"fdopendir", hook_fdopendir, MJ_FOR_CORE}, {"readdir", hook_readdir, MJ_FOR_CORE},
    {"readdir64", hook_readdir, MJ_FOR_CORE},   {"closedir", hook_closedir, MJ_FOR_CORE},
    {"fopen", hook_fopen, MJ_FOR_CORE},         {"fopen64", hook_fopen, MJ_FOR_CORE},
    {"fclose", hook_fclose, MJ_FOR_CORE},       {"setmntent", hook_setmntent, MJ_FOR_CORE},
    {"endmntent", hook_endmntent, MJ_FOR_CORE}, {0},
};
