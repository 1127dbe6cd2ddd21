/* libFuzzer as a Lua module, guided by the lines of Lua that each input reaches.
 *
 *     require "libfuzzer"(test, option...)
 *
 * calls test(input) until libFuzzer ends the process. An error from `test` is a finding. */
#include <lauxlib.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerRunDriver(int *argc, char ***argv, int (*test)(const uint8_t *data, size_t size));

enum { COUNTERS = 1 << 15, MOST_OPTIONS = 32 };

__attribute__((section("__libfuzzer_extra_counters"))) static uint8_t counters[COUNTERS];

static lua_State *state;

/* The length of a file's name and where a function ends tell functions apart well enough, and unlike an
 * address they are the same in every process. */
static void count_line(lua_State *L, lua_Debug *info)
{
    lua_getinfo(L, "S", info);
    size_t function = info->srclen * 7919 + (size_t)info->lastlinedefined * 613;
    uint8_t *counter = &counters[(function + (size_t)info->currentline) % COUNTERS];
    *counter += *counter < UINT8_MAX;
}

static int test(const uint8_t *data, size_t size)
{
    lua_pushvalue(state, 1);
    lua_pushlstring(state, (const char *)data, size);
    if (lua_pcall(state, 1, 0, 0) == LUA_OK) return 0;
    fprintf(stderr, "%s\n", luaL_tolstring(state, -1, NULL));
    abort();
}

static int fuzz(lua_State *L)
{
    char *words[MOST_OPTIONS + 1] = {"libfuzzer"}, **argv = words;
    int argc = lua_gettop(L);
    luaL_argcheck(L, argc <= MOST_OPTIONS, argc, "too many options");
    for (int i = 1; i < argc; i++) words[i] = (char *)luaL_checkstring(L, i + 1);
    state = L;
    lua_sethook(L, count_line, LUA_MASKLINE, 0);
    exit(LLVMFuzzerRunDriver(&argc, &argv, test));
}

int luaopen_libfuzzer(lua_State *L)
{
    lua_pushcfunction(L, fuzz);
    return 1;
}
