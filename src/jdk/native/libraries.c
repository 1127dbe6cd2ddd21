#include "jdk/native/libraries.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

#include "core/upcalls.h"
#include "jdk/native/world.h"

typedef struct library {
    struct library *next;
    const struct link_map *map;
    char *statics;
    size_t size;
    char fresh[];
} library;

struct mj_libraries {
    mj_table saved; /* statics, by library */
};

/* These belong to the process. */
static library *libraries;
static mj_vm *resident;
static void *libjava;
static char jdk_folder[PATH_MAX]; /* where its libraries are */

static void save_statics(mj_vm *vm)
{
    for (const library *each = libraries; each; each = each->next) {
        void *copy = mj_table_get(&vm->libraries->saved, MJ_KEY(each));
        if (!copy) {
            copy = mj_pool_alloc(&vm->pool, each->size);
            mj_table_put(&vm->pool, &vm->libraries->saved, MJ_KEY(each), copy);
        }
        memcpy(copy, each->statics, each->size);
    }
}

void mj_libraries_save(mj_vm *vm)
{
    if (vm == resident) save_statics(vm);
}

void mj_libraries_switch_to(mj_vm *vm)
{
    if (vm == resident) return;
    if (resident) save_statics(resident);
    resident = vm;
    for (const library *each = libraries; each; each = each->next) {
        const void *copy = mj_table_get(&vm->libraries->saved, MJ_KEY(each));
        memcpy(each->statics, copy ? copy : each->fresh, each->size);
    }
    mj_identity_switch_to(vm);
}

/* The file's own name if it is one of the JDK's libraries, else NULL. */
static const char *name_in_jdk(const char *path)
{
    size_t length = strlen(jdk_folder);
    return strncmp(path, jdk_folder, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

static bool is_core(const char *name)
{
    static const char *const core[] = {"libjava.so", "libzip.so",        "libnet.so",
                                       "libnio.so",  "libmanagement.so", "libmanagement_ext.so"};
    for (size_t i = 0; name && i < MJ_COUNT(core); i++)
        if (strcmp(name, core[i]) == 0) return true;
    return false;
}

static bool adopt(const struct link_map *map, bool was_asked_for)
{
    const char *name = name_in_jdk(map->l_name);
    mj_extent statics;
    if (!mj_hooks_install(map, is_core(name) ? MJ_FOR_CORE : MJ_FOR_OTHERS, &statics)) return false;
    if (!was_asked_for && !name) return true;
    size_t size = statics.end - statics.start;
    library *added = malloc(sizeof *added + size);
    if (!added) return false;
    *added = (library){.next = libraries, .map = map, .statics = statics.start, .size = size};
    memcpy(added->fresh, statics.start, size);
    libraries = added;
    return true;
}

/* Adopts a library and those after it, or else none of them. */
static bool adopt_all(const struct link_map *first, const struct link_map *asked_for)
{
    const library *before = libraries;
    while (first && adopt(first, first == asked_for)) first = first->l_next;
    while (first && libraries != before) {
        library *undone = libraries;
        libraries = undone->next;
        free(undone);
    }
    return !first;
}

static struct link_map *map_of(void *handle)
{
    struct link_map *map = NULL;
    dlinfo(handle, RTLD_DI_LINKMAP, &map);
    return map;
}

void *mj_library_load(const char *real_path, mj_error *error)
{
    /* The loader adds to the end of its list, so what follows this is what the library brought in. */
    const struct link_map *last = map_of(dlopen(NULL, RTLD_LAZY));
    while (last->l_next) last = last->l_next;
    void *handle = dlopen(real_path, RTLD_LAZY);
    if (!handle) {
        mj_fail(error, NULL, "%s", dlerror());
        return NULL;
    }
    if (!adopt_all(last->l_next, map_of(handle))) {
        mj_fail(error, NULL, "%s", strerror(errno));
        dlclose(handle);
        return NULL;
    }
    mj_vm *vm = mj_running_vm;
    if (vm && !name_in_jdk(map_of(handle)->l_name)) {
        vm->world->foreign_library = map_of(handle)->l_name;
        mj_note_effect(vm, "loaded", real_path);
    }
    return handle;
}

void mj_library_reset(void *handle)
{
    const struct link_map *map = map_of(handle);
    for (const library *each = libraries; each; each = each->next)
        if (each->map == map && !name_in_jdk(map->l_name)) memcpy(each->statics, each->fresh, each->size);
}

static bool load_libjava(const char *java_home, mj_error *error)
{
    char path[PATH_MAX + sizeof "/libjava.so"], folder[PATH_MAX];
    snprintf(path, sizeof path, "%s/lib", java_home);
    if (!realpath(path, folder)) return mj_fail(error, NULL, "cannot open %s: %s", path, strerror(errno));
    if (libjava)
        return strcmp(folder, jdk_folder) == 0 ||
               mj_fail(error, NULL,
                       "a process can use only one JDK, and this one has loaded the libraries in %s",
                       jdk_folder);
    memcpy(jdk_folder, folder, sizeof jdk_folder);
    snprintf(path, sizeof path, "%s/libjava.so", folder);
    mj_error cause;
    libjava = mj_library_load(path, &cause);
    return libjava || mj_fail(error, NULL, "cannot load the JDK's native library: %s", cause.message);
}

bool mj_libraries_init(mj_vm *vm, mj_error *error)
{
    vm->libraries = MJ_POOL_NEW(&vm->pool, struct mj_libraries);
    return load_libjava(vm->config.java_home, error);
}

void mj_libraries_close(mj_vm *vm)
{
    if (resident == vm) resident = NULL;
}

void *mj_libjava_symbol(const char *name)
{
    return dlsym(libjava, name);
}
