#include "jdk/native/native.h"

#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>

#include "classes/strings.h"
#include "classfile/image.h"
#include "core/upcalls.h"
#include "interp/frames.h"
#include "jdk/native/descriptors.h"
#include "jdk/native/libraries.h"
#include "jdk/native/versions.h"
#include "offheap/offheap.h"

static void ignore_signal(int number)
{
    (void)number;
}

/* A write that fails is Java's to hear of. A handler, unlike SIG_IGN, is not inherited by children. */
static void survive(int number)
{
    struct sigaction action;
    if (sigaction(number, NULL, &action) != 0 || action.sa_handler != SIG_DFL) return;
    sigaction(number, &(struct sigaction){.sa_handler = ignore_signal, .sa_flags = SA_RESTART}, NULL);
}

/* What `java` also does to its process. */
static void prepare_process(void)
{
    mj_hosts_vms = true;
    survive(SIGPIPE);
    survive(SIGXFSZ);
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

bool mj_native_init(mj_vm *vm, mj_error *error)
{
    if (!mj_hosts_vms) prepare_process();
    vm->world = MJ_POOL_NEW(&vm->pool, mj_world);
    mj_identity_init(vm);
    mj_paths_init(vm);
    mj_descriptors_init(vm);
    return mj_libraries_init(vm, error);
}

void mj_native_close(mj_vm *vm)
{
    if (!vm->world) return;
    mj_streams_close(vm);
    mj_versions_close(vm);
    mj_descriptors_close(vm);
    mj_mappings_close(vm);
    mj_children_close(vm);
    if (vm->world->locale) freelocale(vm->world->locale);
    mj_libraries_close(vm);
}

mj_trace *mj_native_trace(mj_thread *t)
{
    return mj_trace_capture(&t->vm->offheap->traces, t, (mj_trace_shape){.foreign = 24, .own = 12});
}

static bool is_own_image(mj_vm *vm, const mj_object *path)
{
    mj_text asked = {.pool = &vm->pool}, own = {.pool = &vm->pool};
    if (path) mj_text_add_string(&asked, path);
    mj_text_add_modified(&own, mj_world_java_home(vm), strlen(mj_world_java_home(vm)));
    mj_text_add(&own, "/lib/modules");
    bool is_own = strcmp(mj_text_string(&asked), mj_text_string(&own)) == 0;
    mj_text_free(&asked);
    mj_text_free(&own);
    return is_own;
}

/* The class library reads its resources from the mapping that we read classes from. */
static bool get_native_map(mj_thread *t, mj_slot *args, mj_slot *result)
{
    result->ref = 0;
    if (!is_own_image(t->vm, mj_decode(t->vm, args[0].ref))) return true;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/lib/modules", t->vm->config.java_home);
    mj_error error;
    const mj_image *image = mj_image_open(path, &error);
    if (!image) return true;
    mj_bytes bytes = mj_image_bytes(image);
    const mj_object *buffer =
        mj_construct_known(t, MJ_METHOD_DirectByteBuffer_new, (int64_t)bytes.data, (int32_t)bytes.size);
    result->ref = mj_encode(buffer);
    return buffer != NULL;
}

const mj_builtin_row mj_image_buffer_rows[] = {{"getNativeMap", NULL, get_native_map}, {0}};
