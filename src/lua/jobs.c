/* Child processes. Each runs some Lua on a copy of this one, or another program, and replies with a string.
 *
 * No child outlives its owner: closing a child kills it, and the kernel signals it when its parent ends. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

#include "lua/binding.h"
#include "moonjar/explore.h"

#define CHILD "moonjar.child"

enum { BODY = 1, TEMPORARY, IS_INTERACTIVE }; /* the arguments of fork */

typedef struct child {
    pid_t pid; /* 0 once it is gone */
    pid_t parent;
    int replies;
    bool is_interactive;           /* then Ctrl-C is for it alone */
    struct sigaction on_interrupt; /* what that meant to the parent */
    char scratch[PATH_MAX];
} child;

/* Where this process replies, if it is a child. */
static int to_parent = -1;
static char own_scratch[PATH_MAX];

static int remove_tree(lua_State *L)
{
    mj_files_remove(luaL_checkstring(L, 1));
    return 0;
}

/* Returns its status. A sibling's copy of the record is not its to end. */
static int end_child(child *ended)
{
    int status = 0;
    if (!ended->pid || ended->parent != getpid()) return 0;
    kill(ended->pid, SIGKILL);
    while (waitpid(ended->pid, &status, 0) < 0 && errno == EINTR) continue;
    if (ended->is_interactive) sigaction(SIGINT, &ended->on_interrupt, NULL);
    close(ended->replies);
    mj_files_remove(ended->scratch);
    ended->pid = 0;
    return status;
}

static int child_close(lua_State *L)
{
    end_child(luaL_checkudata(L, 1, CHILD));
    return 0;
}

/* Waits for the end of it. */
static void push_reply(lua_State *L, int replies)
{
    luaL_Buffer reply;
    luaL_buffinit(L, &reply);
    for (ssize_t size = 1; size > 0 || (size < 0 && errno == EINTR);) {
        size = read(replies, luaL_prepbuffsize(&reply, PIPE_BUF), PIPE_BUF);
        if (size > 0) luaL_addsize(&reply, size);
    }
    luaL_pushresult(&reply);
}

/* Returns its reply, and what ended the child if it was not its own wish. */
static int child_finish(lua_State *L)
{
    child *finished = luaL_checkudata(L, 1, CHILD);
    push_reply(L, finished->replies);
    int status = end_child(finished);
    if (WIFSIGNALED(status))
        lua_pushfstring(L, "was ended by SIG%s", sigabbrev_np(WTERMSIG(status)));
    else if (WEXITSTATUS(status) || !lua_rawlen(L, -1))
        lua_pushfstring(L, "exited with code %d", WEXITSTATUS(status));
    else
        return 1;
    return 2;
}

static _Noreturn void reply_and_exit(const char *reply, size_t size)
{
    FILE *parent = reply ? fdopen(to_parent, "w") : NULL;
    fflush(NULL);
    _exit(parent && fwrite(reply, 1, size, parent) == size && fflush(parent) == 0 ? EXIT_SUCCESS
                                                                                  : EXIT_FAILURE);
}

/* Its parent is no longer there to remove its files. */
static void end_as_orphan(int number)
{
    mj_files_remove(own_scratch);
    _exit(EXIT_FAILURE);
}

/* The child will end with its parent, and by none of the signals that a terminal or `timeout` sends to both.
 */
static void follow_parent(const child *self)
{
    memcpy(own_scratch, self->scratch, sizeof own_scratch);
    sigset_t orphaned;
    sigemptyset(&orphaned);
    sigaddset(&orphaned, SIGRTMAX);
    sigaction(SIGRTMAX, &(struct sigaction){.sa_handler = end_as_orphan}, NULL);
    sigprocmask(SIG_UNBLOCK, &orphaned, NULL);
    prctl(PR_SET_PDEATHSIG, SIGRTMAX);
    if (getppid() != self->parent) end_as_orphan(SIGRTMAX);
    signal(SIGINT, SIG_IGN);
    signal(SIGHUP, SIG_IGN);
    signal(SIGTERM, SIG_IGN);
    if (to_parent >= 0) close(to_parent);
}

/* Neither an error nor a yield can get past this, into what the parent was going to do. */
static _Noreturn void be_child(lua_State *L, const child *self, int replies)
{
    follow_parent(self);
    to_parent = replies;
    if (self->is_interactive)
        sigaction(SIGINT, &self->on_interrupt, NULL);
    else
        mj_files_stop_reading(STDIN_FILENO);
    mj_error error;
    lua_pushvalue(L, BODY);
    lua_pushstring(L, mj_files_make_private(self->scratch, &error) ? NULL : error.message);
    size_t size = 0;
    const char *reply = lua_pcall(L, 1, 1, 0) == LUA_OK ? lua_tolstring(L, -1, &size) : NULL;
    reply_and_exit(reply, size);
}

static child *push_child(lua_State *L)
{
    child *made = lua_newuserdatauv(L, sizeof *made, 0);
    *made = (child){.parent = getpid(), .replies = -1};
    luaL_setmetatable(L, CHILD);
    return made;
}

static int jobs_fork(lua_State *L)
{
    const char *temporary = luaL_checkstring(L, TEMPORARY);
    lua_settop(L, IS_INTERACTIVE);
    child *made = push_child(L);
    made->is_interactive = lua_toboolean(L, IS_INTERACTIVE);
    if (made->is_interactive) sigaction(SIGINT, NULL, &made->on_interrupt);
    unsigned long long name;
    int ends[2];
    if (getrandom(&name, sizeof name, 0) < 0 || pipe2(ends, O_CLOEXEC) != 0)
        return luaL_error(L, "cannot start a process: %s", strerror(errno));
    snprintf(made->scratch, sizeof made->scratch, "%s/moonjar-branch-%016llx", temporary, name);

    fflush(NULL); /* or the child would write it again */
    pid_t pid = fork();
    int error = errno;
    close(ends[pid != 0]);
    if (pid == 0) be_child(L, made, ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return luaL_error(L, "cannot start a process: %s", strerror(error));
    }
    made->pid = pid;
    made->replies = ends[0];
    if (made->is_interactive) signal(SIGINT, SIG_IGN);
    return 1;
}

/* A child that only waits for its end, so that the folder goes as a job's private files do. */
static int jobs_guard_folder(lua_State *L)
{
    const char *folder = luaL_checkstring(L, 1);
    child *made = push_child(L);
    luaL_argcheck(L, strlen(folder) < sizeof made->scratch, 1, "too long");
    snprintf(made->scratch, sizeof made->scratch, "%s", folder);
    pid_t pid = fork();
    if (pid < 0) return luaL_error(L, "cannot start a process: %s", strerror(errno));
    if (pid == 0) {
        follow_parent(made);
        while (true) pause();
    }
    made->pid = pid;
    return 1;
}

static int jobs_reply(lua_State *L)
{
    size_t size;
    const char *reply = luaL_checklstring(L, 1, &size);
    if (to_parent < 0) return luaL_error(L, "this process is not a child");
    reply_and_exit(reply, size);
}

/* The position in a list of a child that has begun to reply, or nil after so many seconds, or at a signal. */
static int jobs_await(lua_State *L)
{
    lua_Integer count = luaL_len(L, 1);
    int timeout = (int)(luaL_checknumber(L, 2) * 1000);
    struct pollfd *replies = lua_newuserdatauv(L, count * sizeof *replies, 0);
    for (lua_Integer i = 0; i < count; i++) {
        lua_geti(L, 1, i + 1);
        replies[i] =
            (struct pollfd){.fd = ((child *)luaL_checkudata(L, -1, CHILD))->replies, .events = POLLIN};
        lua_pop(L, 1);
    }
    if (poll(replies, count, timeout) <= 0) return 0;
    lua_Integer ready = 0;
    while (!replies[ready].revents) ready++;
    lua_pushinteger(L, ready + 1);
    return 1;
}

static _Noreturn void be_program(pid_t parent, const char *folder, const char **words, int output)
{
    enum { NOT_STARTED = 127 }; /* as from a shell */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    if (getppid() == parent && chdir(folder) == 0) execvp(words[0], (char *const *)words);
    dprintf(STDERR_FILENO, "cannot run %s in %s: %s\n", words[0], folder, strerror(errno));
    _exit(NOT_STARTED);
}

static int jobs_capture(lua_State *L)
{
    const char *folder = luaL_checkstring(L, 1);
    int count = (int)luaL_len(L, 2), ends[2], status = 0;
    luaL_checkstack(L, count + LUA_MINSTACK, NULL);
    const char **words = (const char **)lua_newuserdatauv(L, (count + 1) * sizeof(char *), 0);
    for (int i = 0; i <= count; i++) {
        lua_geti(L, 2, i + 1);
        words[i] = lua_tostring(L, -1);
    }
    luaL_argcheck(L, words[0], 2, "no program");
    if (pipe2(ends, O_CLOEXEC) != 0) return luaL_error(L, "cannot start a process: %s", strerror(errno));
    pid_t parent = getpid(), pid = fork();
    int error = errno;
    if (pid == 0) be_program(parent, folder, words, ends[1]);
    close(ends[1]);
    push_reply(L, ends[0]);
    close(ends[0]);
    if (pid < 0) return luaL_error(L, "cannot start a process: %s", strerror(error));
    while (waitpid(pid, &status, 0) < 0 && errno == EINTR) continue;
    errno = 0; /* or Lua would take the status for a failure to run it */
    return 1 + luaL_execresult(L, status);
}

static int jobs_keep_inputs(lua_State *L)
{
    mj_files_keep_inputs(luaL_checkstring(L, 1));
    return 0;
}

void mj_lua_open_jobs(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"fork", jobs_fork},
        {"guard_folder", jobs_guard_folder},
        {"reply", jobs_reply},
        {"await", jobs_await},
        {"keep_inputs", jobs_keep_inputs},
        {"remove_tree", remove_tree},
        {"capture", jobs_capture},
        {NULL, NULL},
    };
    static const luaL_Reg methods[] = {{"finish", child_finish},
                                       {"close", child_close},
                                       {"__close", child_close},
                                       {"__gc", child_close},
                                       {NULL, NULL}};
    luaL_setfuncs(L, functions, 0);
    mj_lua_add_object_type(L, CHILD, methods);
}
