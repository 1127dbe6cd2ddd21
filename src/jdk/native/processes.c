/* Starting child processes and waiting for them.
 *
 * ProcessImpl.forkAndExec is ours, because the JDK's hands the program, its arguments and its folder to a
 * helper through a pipe, where no hook could give them their real paths. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arena.h"
#include "jdk/native/descriptors.h"
#include "jdk/native/private.h"
#include "jdk/native/versions.h"

/* forkAndExec's arguments. Text is in byte arrays, with a zero after each string. */
enum {
    PROGRAM = 3,
    ARGUMENTS,
    ARGUMENT_COUNT,
    ENVIRONMENT,
    ENVIRONMENT_COUNT,
    FOLDER,
    DESCRIPTORS,
    JOINS_ERRORS
};

enum { STREAMS = 3, WANTS_PIPE = -1 };

typedef struct launch {
    mj_vm *vm;
    mj_arena arena;
    const char **arguments; /* with a spare entry before the first, for a shell */
    const char *const *environment;
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    int ours[STREAMS], theirs[STREAMS]; /* the ends of the pipes that were made, or -1 */
    pid_t pid;
} launch;

static const char *text_of(const mj_vm *vm, mj_slot array)
{
    return array.ref ? MJ_ELEMENTS(char, mj_object_at(vm, array.ref)) : NULL;
}

/* A child knows nothing of the fixed world, so text that is a path in it becomes the real one. */
static const char *for_child(launch *child, const char *text)
{
    const mj_route *found = NULL;
    MJ_VEC_EACH (route, &child->vm->world->routes)
        if (*route->seen && mj_starts_with(text, route->seen)) found = route;
    char buffer[PATH_MAX];
    const char *real = found ? mj_world_real_path(child->vm, text, buffer) : text;
    return real == text ? text : mj_arena_copy(&child->arena, real, strlen(real) + 1);
}

/* Returns a list with `spare` empty entries before the strings, and one after. */
static const char **split(launch *child, const char *block, int count, int spare)
{
    const char **list = MJ_ARENA_ARRAY(&child->arena, const char *, spare + count + 1);
    for (int i = 0; i < count; i++, block += strlen(block) + 1) list[spare + i] = for_child(child, block);
    return list;
}

/* Returns an error number, as the rest of the steps do. */
static int connect_stream(launch *child, int stream, int wanted)
{
    if (wanted != WANTS_PIPE) {
        if (stream == STDIN_FILENO && mj_descriptor_is_captured(child->vm, wanted))
            return posix_spawn_file_actions_addopen(&child->actions, stream, "/dev/null", O_RDONLY, 0);
        return posix_spawn_file_actions_adddup2(&child->actions, wanted, stream);
    }
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return errno;
    child->ours[stream] = ends[stream == STDIN_FILENO];
    child->theirs[stream] = ends[stream != STDIN_FILENO];
    return posix_spawn_file_actions_adddup2(&child->actions, child->theirs[stream], stream);
}

static int prepare(launch *child, const mj_slot *args, const int32_t *descriptors)
{
    mj_vm *vm = child->vm;
    child->arguments = split(child, text_of(vm, args[ARGUMENTS]), args[ARGUMENT_COUNT].i, 2) + 1;
    child->arguments[0] = for_child(child, text_of(vm, args[PROGRAM]));
    const char *environment = text_of(vm, args[ENVIRONMENT]);
    child->environment =
        environment ? split(child, environment, args[ENVIRONMENT_COUNT].i, 0) : vm->world->environment;

    int error = 0;
    for (int stream = 0; stream < STREAMS && !error; stream++)
        error = connect_stream(child, stream, descriptors[stream]);
    if (!error && args[JOINS_ERRORS].i)
        error = posix_spawn_file_actions_adddup2(&child->actions, STDOUT_FILENO, STDERR_FILENO);
    if (!error) error = posix_spawn_file_actions_addclosefrom_np(&child->actions, STREAMS);

    const char *folder = text_of(vm, args[FOLDER]);
    if (!folder && vm->config.fixed_world) folder = ".";
    char buffer[PATH_MAX];
    if (!error && folder)
        error = posix_spawn_file_actions_addchdir_np(&child->actions, mj_world_real_path(vm, folder, buffer));

    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_setsigmask(&child->attributes, &none);
    posix_spawnattr_setflags(&child->attributes, POSIX_SPAWN_SETSIGMASK);
    return error;
}

/* A file that the kernel cannot run is taken for a shell script, as the JDK takes it. */
static int spawn(launch *child, const char *path)
{
    char *const *environment = (char *const *)child->environment;
    int error = posix_spawn(&child->pid, path, &child->actions, &child->attributes,
                            (char *const *)child->arguments, environment);
    if (error != ENOEXEC) return error;
    const char **script = child->arguments - 1;
    script[0] = "/bin/sh";
    script[1] = path;
    return posix_spawn(&child->pid, script[0], &child->actions, &child->attributes, (char *const *)script,
                       environment);
}

/* The search uses the VM's own PATH, and not the child's. */
static int search_and_spawn(launch *child)
{
    const char *program = child->arguments[0];
    if (!*program) return ENOENT;
    if (strchr(program, '/')) return spawn(child, program);
    const char *folders = mj_world_getenv(child->vm, "PATH");
    if (!folders) folders = ":/bin:/usr/bin";
    int failure = ENOENT;
    do {
        int length = (int)strcspn(folders, ":");
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s%s/%s", length, folders, length ? "" : ".", program);
        const char *real = for_child(child, path);
        int error = real[0] == '/' && access(real, F_OK) != 0 ? ENOENT : spawn(child, real);
        if (error == EACCES) failure = error;
        if (error != ENOENT && error != ENOTDIR && error != EACCES) return error;
        folders += length;
    } while (*folders++);
    return failure;
}

static void hand_over_pipes(launch *child, int32_t *descriptors, bool has_started)
{
    for (int stream = 0; stream < STREAMS; stream++) {
        descriptors[stream] = has_started ? child->ours[stream] : -1;
        if (child->ours[stream] < 0) continue;
        close(child->theirs[stream]);
        mj_descriptor_adopt(child->vm, child->ours[stream], MJ_DESCRIPTOR_PIPE);
        mj_descriptor_set_outside(child->vm, child->ours[stream]);
        if (!has_started) mj_descriptor_close(child->vm, child->ours[stream]);
    }
}

/* It points into the heap throughout, and nothing before the throw can collect. */
MJ_BUILTIN(fork_and_exec)
{
    mj_vm *vm = t->vm;
    mj_versions_rejoin(vm);
    if (mj_files_are_private())
        mj_vm_fail(
            vm, "a branch, a trial or a rerun cannot start a child process, which would see the real files");
    int32_t *descriptors = MJ_ELEMENTS(int32_t, mj_object_at(vm, args[DESCRIPTORS].ref));
    launch child = {.vm = vm, .arena = {.pool = &vm->pool}, .ours = {-1, -1, -1}};
    posix_spawn_file_actions_init(&child.actions);
    posix_spawnattr_init(&child.attributes);
    int error = prepare(&child, args, descriptors);
    if (!error) error = search_and_spawn(&child);
    hand_over_pipes(&child, descriptors, !error);
    posix_spawn_file_actions_destroy(&child.actions);
    posix_spawnattr_destroy(&child.attributes);
    mj_arena_free(&child.arena);
    if (error) return mj_throw(t, "java/io/IOException", "error=%d, %s", error, strerror(error));

    mj_vm_note_outside(vm, "a child process");
    mj_note_effect(vm, "started", "a child process");
    mj_table_put(&vm->pool, &vm->world->children, child.pid, vm);
    result->i = child.pid;
    return true;
}

const mj_builtin_row mj_process_rows[] = {{"forkAndExec", NULL, fork_and_exec}, {0}};

/* ---- Waiting ---- */

/* True too for a process that is not our child, since waiting for it fails at once. */
static bool has_ended(pid_t pid)
{
    siginfo_t information = {0};
    return waitid(P_PID, pid, &information, WEXITED | WNOHANG | WNOWAIT) != 0 || information.si_pid;
}

static void wait_for_end(pid_t pid, int options)
{
    mj_thread *t = mj_hooked_thread();
    if (!t || pid <= 0 || options & WNOHANG) return;
    while (!has_ended(pid)) {
        int number = mj_descriptor_adopt(t->vm, (int)syscall(SYS_pidfd_open, pid, 0), MJ_DESCRIPTOR_PIPE);
        if (number < 0) {
            mj_wait_to_retry(t);
            continue;
        }
        mj_descriptor_set_outside(t->vm, number);
        mj_descriptor_wait(t, number, POLLIN);
        mj_descriptor_close(t->vm, number);
    }
}

static pid_t hook_waitpid(pid_t pid, int *status, int options)
{
    wait_for_end(pid, options);
    pid_t ended = waitpid(pid, status, options);
    mj_vm *vm = mj_hooked_vm();
    if (vm && ended > 0) mj_table_remove(&vm->world->children, ended);
    return ended;
}

static int hook_waitid(idtype_t type, id_t id, siginfo_t *information, int options)
{
    if (type == P_PID) wait_for_end((pid_t)id, options);
    return waitid(type, id, information, options);
}

/* Those that still run are left to, as when `java` exits. */
void mj_children_close(mj_vm *vm)
{
    MJ_TABLE_EACH (entry, &vm->world->children) waitpid((pid_t)entry->key, NULL, WNOHANG);
}

const mj_libc_hook mj_process_hooks[] = {
    {"waitpid", hook_waitpid, MJ_FOR_CORE},
    {"waitid", hook_waitid, MJ_FOR_CORE},
    {0},
};
