/* Copies of the files that VMs use, as they were before, for a pack. */
#include <errno.h>

#include "jdk/native/private.h"
#include "moonjar/explore.h"

static char inputs[PATH_MAX]; /* empty unless inputs are kept */
static void *used_paths;

void mj_files_keep_inputs(const char *folder)
{
    mj_join_path(inputs, folder, "", "");
}

static bool is_in_mount(const mj_vm *vm, const char *path)
{
    MJ_VEC_EACH (route, &vm->world->routes)
        if (!route->is_implied && route->seen != vm->world->java_home && mj_beneath(path, route->real))
            return true;
    return false;
}

void mj_keep_input(const mj_vm *vm, int folder, const char *path)
{
    char absolute[PATH_MAX], copy[PATH_MAX];
    struct stat status;
    if (!*inputs || strcmp(path, "..") == 0) return;
    int error = errno;
    if (mj_make_absolute(folder, path, absolute) && is_in_mount(vm, absolute) &&
        mj_paths_add(&used_paths, absolute) && stat(absolute, &status) == 0 &&
        mj_join_path(copy, inputs, "", absolute) && mj_make_parents(copy)) {
        if (S_ISDIR(status.st_mode)) mkdir(copy, S_IRWXU);
        if (S_ISREG(status.st_mode) && !mj_copy_file(absolute, copy, &status) && errno != EEXIST &&
            errno != EACCES)
            mj_vm_fail(mj_running_vm, "cannot keep a copy of %s: %s", absolute, strerror(errno));
    }
    errno = error;
}
