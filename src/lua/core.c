/* Puts "moonjar.core" together from its parts, and makes the built-in Lua modules loadable. */
#include "lua/binding.h"
#include "lua/embedded.h"

static void (*const parts[])(lua_State *L) = {
    mj_lua_open_machine, mj_lua_open_config,     mj_lua_open_event,   mj_lua_open_host,
    mj_lua_open_jobs,    mj_lua_open_checkpoint, mj_lua_open_archive, mj_lua_open_handle,
    mj_lua_open_field,   mj_lua_open_class,      mj_lua_open_frame,   mj_lua_open_hook,
    mj_lua_open_errand,  mj_lua_open_shares,     mj_lua_open_census,  mj_lua_open_placement,
};

void mj_lua_set_integer(lua_State *L, const char *key, lua_Integer value)
{
    lua_pushinteger(L, value);
    lua_setfield(L, -2, key);
}

void mj_lua_set_boolean(lua_State *L, const char *key, bool value)
{
    lua_pushboolean(L, value);
    lua_setfield(L, -2, key);
}

void mj_lua_set_string(lua_State *L, const char *key, const char *value)
{
    lua_pushstring(L, value);
    lua_setfield(L, -2, key);
}

int mj_lua_refuse(lua_State *L, const char *message)
{
    luaL_pushfail(L);
    lua_pushstring(L, message);
    return 2;
}

void mj_lua_append(lua_State *L)
{
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}

void mj_lua_add_type(lua_State *L, const char *name, const luaL_Reg *metamethods)
{
    luaL_newmetatable(L, name);
    luaL_setfuncs(L, metamethods, 0);
    lua_pop(L, 1);
}

static void push_from_caller(lua_State *L, const char *name)
{
    mj_lua_require(L, "moonjar.caller");
    lua_getfield(L, -1, name);
    lua_remove(L, -2);
}

void mj_lua_fail(lua_State *L, const char *format, ...)
{
    push_from_caller(L, "raise");
    lua_pushstring(L, "%s");
    va_list arguments;
    va_start(arguments, format);
    lua_pushvfstring(L, format, arguments);
    va_end(arguments);
    lua_call(L, 2, 0);
    __builtin_trap();
}

const char *mj_lua_show(lua_State *L, int index)
{
    if (lua_isnone(L, index))
        lua_pushnil(L);
    else
        lua_pushvalue(L, index);
    push_from_caller(L, "show");
    lua_insert(L, -2);
    lua_call(L, 1, 1);
    return lua_tostring(L, -1);
}

void mj_lua_add_object_type(lua_State *L, const char *name, const luaL_Reg *methods)
{
    luaL_newmetatable(L, name);
    luaL_setfuncs(L, methods, 0);
    lua_pushvalue(L, -1);
    lua_setfield(L, -2, "__index");
    lua_pop(L, 1);
}

static int list_experiments(lua_State *L)
{
    lua_newtable(L);
    for (const mj_lua_file *file = mj_lua_experiments; file->name; file++) {
        lua_createtable(L, 0, 2);
        mj_lua_set_string(L, "name", file->name);
        mj_lua_set_string(L, "source", file->data);
        lua_rawseti(L, -2, file - mj_lua_experiments + 1);
    }
    return 1;
}

static int open_core(lua_State *L)
{
    static const luaL_Reg functions[] = {{"experiments", list_experiments}, {NULL, NULL}};
    luaL_newlib(L, functions);
    mj_lua_set_string(L, "version", MJ_VERSION);
    mj_lua_set_string(L, "default_java_home", MJ_JAVA_HOME);
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) parts[i](L);
    return 1;
}

static int open_module(lua_State *L)
{
    const mj_lua_file *file = &mj_lua_modules[lua_tointeger(L, lua_upvalueindex(1))];
    if (luaL_loadbufferx(L, file->data, file->size, file->name, "b") != LUA_OK) return lua_error(L);
    lua_pushstring(L, file->name);
    lua_call(L, 1, 1);
    return 1;
}

void mj_lua_preload(lua_State *L)
{
    luaL_getsubtable(L, LUA_REGISTRYINDEX, LUA_PRELOAD_TABLE);
    lua_pushcfunction(L, open_core);
    lua_setfield(L, -2, "moonjar.core");
    for (int i = 0; mj_lua_modules[i].name; i++) {
        lua_pushinteger(L, i);
        lua_pushcclosure(L, open_module, 1);
        lua_setfield(L, -2, mj_lua_modules[i].name);
    }
    lua_pop(L, 1);
}

void mj_lua_require(lua_State *L, const char *name)
{
    lua_getglobal(L, "require");
    lua_pushstring(L, name);
    lua_call(L, 1, 1);
}
