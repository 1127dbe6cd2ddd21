/* The executable: a Lua state that hands its arguments to lua/moonjar/cli/. */
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>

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
