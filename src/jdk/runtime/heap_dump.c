/* The heap dumps that a program causes: by running out of memory, or through HotSpotDiagnosticMXBean. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "classes/strings.h"
#include "core/event.h"
#include "core/upcalls.h"
#include "heap/heap.h"
#include "jdk/native/world.h"
#include "jdk/runtime/management.h"

/* As in HotSpot, a file that exists is never replaced. `path` is as Java sees it. */
static bool dump(mj_vm *vm, const char *path, uint64_t *size, mj_error *error)
{
    char buffer[PATH_MAX];
    const char *real = mj_world_use_path(vm, AT_FDCWD, path, MJ_PATH_CREATE, buffer);
    struct stat status;
    if (lstat(real, &status) == 0) return mj_fail(error, NULL, "%s", strerror(EEXIST));
    return mj_observe_dump(vm, real, size, error);
}

static void add_dump_path(mj_text *text, mj_vm *vm)
{
    const char *given = vm->config.heap_dump_path;
    if (given && *given) {
        char buffer[PATH_MAX];
        struct stat status;
        mj_text_add(text, given);
        if (stat(mj_world_use_path(vm, AT_FDCWD, given, MJ_PATH_READ, buffer), &status) != 0 ||
            !S_ISDIR(status.st_mode))
            return;
        if (given[text->length - 1] != '/') mj_text_add(text, "/");
    }
    mj_text_format(text, "java_pid%d.hprof", mj_vm_pid(vm));
}

void mj_dump_for_shortage(mj_thread *t, const char *message)
{
    mj_text path = {.pool = &t->vm->pool};
    add_dump_path(&path, t->vm);
    mj_print(t, 1, "java.lang.OutOfMemoryError: %s\nDumping heap to %s ...\n", message, path.data);
    int64_t start = mj_clock_now(t->vm);
    uint64_t size = 0;
    mj_error error;
    if (dump(t->vm, path.data, &size, &error))
        mj_print(t, 1, "Heap dump file created [%" PRIu64 " bytes in %.3f secs]\n", size,
                 (double)(mj_clock_now(t->vm) - start) / MJ_SECOND);
    else
        mj_print(t, 1, "Unable to create %s: %s\n", path.data, error.message);
    mj_text_free(&path);
}

jint mj_beans_dump_heap(JNIEnv *env, mj_handle path, jboolean only_live)
{
    MJ_ENTER_VM(env);
    if (!path) return mj_throw_null_pointer(t);
    if (only_live) mj_heap_collect(t, MJ_COLLECT_FULL, "Heap Dump Initiated GC");
    mj_text modified = {.pool = &t->vm->pool}, standard = modified;
    mj_text_add_string(&modified, mj_handle_get(path));
    mj_text_add_standard(&standard, modified.data, modified.length);
    uint64_t size;
    mj_error error;
    if (!dump(t->vm, mj_text_string(&standard), &size, &error))
        mj_throw(t, "java/io/IOException", "%s", error.message);
    mj_text_free(&modified);
    mj_text_free(&standard);
    return 0;
}
