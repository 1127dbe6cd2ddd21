/* The executable: a Lua state that hands its arguments to lua/moonjar/cli/. */
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "cli/terminal.h"
#include "lua/binding.h"

static int add_traceback(lua_State *L)
{
    luaL_traceback(L, L, luaL_tolstring(L, 1, NULL), 1);
    return 1;
}

static int run_command(lua_State *L)
{
    char **argv = lua_touserdata(L, 1);
    luaL_openlibs(L);
    mj_lua_preload(L);
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    lua_pushcfunction(L, mj_terminal_open);
    lua_setfield(L, -2, "moonjar.terminal");

    mj_lua_require(L, "moonjar.cli");
    lua_getfield(L, -1, "main");
    lua_newtable(L);
    for (int i = 0; argv[i]; i++) {
        lua_pushstring(L, argv[i]);
        lua_rawseti(L, -2, i);
    }
    lua_call(L, 1, 1);
    return 1;
}

/* A pipe's reader may stop when it likes, but a file that is cut short must not pass for whole. */
static bool has_lost_output(void)
{
    struct stat status;
    if (fflush(stdout) == 0 && !ferror(stdout)) return false;
    return fstat(fileno(stdout), &status) == 0 && (S_ISREG(status.st_mode) || S_ISCHR(status.st_mode));
}

/* A script may end the process by os.exit. The priority puts this after the other destructors. */
static __attribute__((destructor(101))) void check_output(void)
{
    if (!has_lost_output()) return;
    fputs("moonjar: cannot write all of standard output; is the disk full?\n", stderr);
    _Exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    lua_State *L = luaL_newstate();
    if (!L) {
        fputs("moonjar: not enough memory to start\n", stderr);
        return EXIT_FAILURE;
    }
    lua_pushcfunction(L, add_traceback);
    lua_pushcfunction(L, run_command);
    lua_pushlightuserdata(L, argv);
    bool ran = lua_pcall(L, 1, 1, 1) == LUA_OK;
    if (!ran) fprintf(stderr, "moonjar: %s\n", lua_tostring(L, -1));
    int exit_code = ran ? (int)lua_tointeger(L, -1) : EXIT_FAILURE;
    lua_close(L);
    return exit_code;
}
