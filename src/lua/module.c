/* The ways into moonjar.so for a stock Lua. Once one is taken, every other module is preloaded. */
#include "lua/binding.h"

static int open_module(lua_State *L, const char *name)
{
    mj_lua_preload(L);
    mj_lua_require(L, name);
    return 1;
}

__attribute__((visibility("default"))) int luaopen_moonjar(lua_State *L)
{
    return open_module(L, "moonjar");
}

__attribute__((visibility("default"))) int luaopen_moonjar_assert(lua_State *L)
{
    return open_module(L, "moonjar.assert");
}
