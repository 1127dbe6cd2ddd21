#include "cli/terminal.h"

#include <errno.h>
#include <lualib.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <readline/history.h>
#include <readline/readline.h>

#include "lua/binding.h"

#define HANDLER "moonjar.interrupt_handler" /* its key in the registry */

enum { INSTRUCTIONS_PER_ASK = 10000 };
enum { HISTORY_LINES = 1000, COMPLETER = 2 /* its index on the stack of terminal_read */ };

/* Neither a signal handler nor readline's callbacks take a context. */
static lua_State *volatile main_thread;
static lua_State *volatile reader; /* the Lua thread inside terminal_read */
static volatile sig_atomic_t cancelled;
static bool finished;
static char *typed;

static void call_handler(lua_State *L, lua_Debug *where)
{
    if (lua_gethook(main_thread) != call_handler) return; /* a coroutine is only asking */
    lua_sethook(main_thread, NULL, 0, 0);
    if (lua_getfield(L, LUA_REGISTRYINDEX, HANDLER) == LUA_TFUNCTION) {
        lua_call(L, 0, 0);
        return;
    }
    lua_pushliteral(L, "interrupted");
    lua_error(L);
}

/* A count alone can be missed, if the signal comes while Lua is deciding whether to call another hook. */
static void on_interrupt(int number)
{
    if (reader)
        cancelled = true;
    else if (!mj_lua_interrupt())
        lua_sethook(main_thread, call_handler, LUA_MASKCOUNT | LUA_MASKLINE, 1);
}

/* Stands in for coroutine.create or wrap. A signal handler cannot tell which coroutine is running, so each
 * has a hook that asks now and then whether Ctrl-C has come. */
static int make_interruptible(lua_State *L)
{
    luaL_checktype(L, 1, LUA_TFUNCTION);
    lua_settop(L, 1);
    lua_pushvalue(L, lua_upvalueindex(1));
    lua_insert(L, 1);
    lua_call(L, 1, 1);
    if (!lua_isthread(L, 1)) lua_getupvalue(L, 1, 1);
    lua_sethook(lua_tothread(L, -1), call_handler, LUA_MASKCOUNT, INSTRUCTIONS_PER_ASK);
    lua_settop(L, 1);
    return 1;
}

static void wrap_coroutine_maker(lua_State *L, const char *name)
{
    luaL_requiref(L, LUA_COLIBNAME, luaopen_coroutine, false);
    lua_getfield(L, -1, name);
    lua_pushcclosure(L, make_interruptible, 1);
    lua_setfield(L, -2, name);
    lua_pop(L, 1);
}

static int terminal_trap_interrupts(lua_State *L)
{
    lua_settop(L, 1);
    struct sigaction action = {.sa_handler = lua_toboolean(L, 1) ? on_interrupt : SIG_DFL,
                               .sa_flags = SA_RESTART};
    if (!main_thread) {
        lua_rawgeti(L, LUA_REGISTRYINDEX, LUA_RIDX_MAINTHREAD);
        main_thread = lua_tothread(L, -1);
        wrap_coroutine_maker(L, "create");
        wrap_coroutine_maker(L, "wrap");
    }
    lua_getfield(L, LUA_REGISTRYINDEX, HANDLER);
    lua_pushvalue(L, 1);
    lua_setfield(L, LUA_REGISTRYINDEX, HANDLER);
    sigaction(SIGINT, &action, NULL);
    return 1;
}

/* Readline's generator: the next string of the list on top of the stack. */
static char *next_candidate(const char *word, int calls)
{
    bool found = lua_rawgeti(reader, -1, calls + 1) == LUA_TSTRING;
    char *candidate = found ? strdup(lua_tostring(reader, -1)) : NULL;
    lua_pop(reader, 1);
    return candidate;
}

static int call_completer(lua_State *L)
{
    int start = (int)lua_tointeger(L, 2);
    lua_settop(L, 1);
    lua_pushlstring(L, rl_line_buffer + start, rl_point - start);
    lua_pushlstring(L, rl_line_buffer, start);
    lua_call(L, 2, 1);
    return 1;
}

/* A completer that fails offers nothing: its error must not unwind through readline. */
static char **complete(const char *word, int start, int end)
{
    rl_attempted_completion_over = true;
    rl_completion_append_character = '\0';
    lua_pushcfunction(reader, call_completer);
    lua_pushvalue(reader, COMPLETER);
    lua_pushinteger(reader, start);
    bool listed = lua_pcall(reader, 2, 1, 0) == LUA_OK && lua_istable(reader, -1);
    char **matches = listed ? rl_completion_matches(word, next_candidate) : NULL;
    lua_pop(reader, 1);
    return matches;
}

static void take_line(char *line)
{
    typed = line;
    finished = true;
    rl_callback_handler_remove();
}

/* Returns false if Ctrl-C came first. SIGINT is let in only during the wait, so that none is missed. */
static bool edit_line(const char *prompt)
{
    sigset_t blocked, usual;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGINT);
    sigprocmask(SIG_BLOCK, &blocked, &usual);
    finished = false;
    cancelled = false;
    rl_callback_handler_install(prompt, take_line);
    while (!finished && !cancelled) {
        struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
        if (ppoll(&input, 1, NULL, &usual) > 0 || errno != EINTR) rl_callback_read_char();
    }
    if (!finished) {
        rl_free_line_state();
        rl_callback_sigcleanup();
        rl_callback_handler_remove();
        rl_crlf();
    }
    sigprocmask(SIG_SETMASK, &usual, NULL);
    return finished;
}

static int terminal_read(lua_State *L)
{
    const char *prompt = luaL_checkstring(L, 1);
    lua_settop(L, COMPLETER);
    rl_readline_name = "moonjar";
    rl_catch_signals = false;
    rl_change_environment = false;
    rl_attempted_completion_function = complete;
    rl_completer_word_break_characters = " \t\"'(){}[],;=<>+*%#~!&|";
    free(typed);
    typed = NULL;
    reader = L;
    bool whole = edit_line(prompt);
    reader = NULL;
    if (whole)
        lua_pushstring(L, typed);
    else
        lua_pushboolean(L, false);
    return 1;
}

/* Each line is appended at once, so that neither a crash nor a second session loses any. */
static int terminal_add_history(lua_State *L)
{
    const char *path = luaL_optstring(L, 2, NULL);
    add_history(luaL_checkstring(L, 1));
    if (path && append_history(1, path) == ENOENT) write_history(path);
    return 0;
}

static int terminal_load_history(lua_State *L)
{
    const char *path = luaL_checkstring(L, 1);
    clear_history();
    stifle_history(HISTORY_LINES);
    history_truncate_file(path, HISTORY_LINES);
    errno = read_history(path);
    return luaL_fileresult(L, errno == 0, path);
}

static int terminal_columns(lua_State *L)
{
    const luaL_Stream *stream = luaL_checkudata(L, 1, LUA_FILEHANDLE);
    struct winsize size;
    if (!stream->closef || ioctl(fileno(stream->f), TIOCGWINSZ, &size) != 0) return 0;
    lua_pushinteger(L, size.ws_col ? size.ws_col : 80);
    return 1;
}

int mj_terminal_open(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"read", terminal_read},
        {"add_history", terminal_add_history},
        {"load_history", terminal_load_history},
        {"trap_interrupts", terminal_trap_interrupts},
        {"columns", terminal_columns},
        {NULL, NULL},
    };
    luaL_newlib(L, functions);
    return 1;
}
