/* Errands and callbacks. lua/moonjar/vm/errand.lua is their one user, and opens and closes them in pairs. */
#include "lua/values.h"
#include "moonjar/control.h"

static mj_errand *check_errand(lua_State *L)
{
    mj_lua_check_machine(L, 1);
    luaL_checktype(L, 2, LUA_TLIGHTUSERDATA);
    return lua_touserdata(L, 2);
}

static int machine_open_errand(lua_State *L)
{
    static const char *const companies[] = {"all", "cleaners", "none", NULL};
    mj_lua_note_change(L);
    mj_errand *errand = mj_errand_open(mj_lua_check_vm(L, 1), mj_lua_opt_thread(L, 2),
                                       luaL_checkoption(L, 3, NULL, companies));
    if (!errand) mj_lua_fail(L, "calls into Java are nested too deeply: does a handler cause its own event?");
    lua_pushlightuserdata(L, errand);
    lua_pushinteger(L, (lua_Integer)mj_thread_id(mj_errand_thread(errand)));
    return 2;
}

static int machine_close_errand(lua_State *L)
{
    mj_errand_close(check_errand(L), lua_toboolean(L, 3));
    return 0;
}

static int machine_keep(lua_State *L)
{
    mj_errand_keep(check_errand(L), mj_lua_check_object(L, 3));
    return 0;
}

/* Reads the task's `values`, which have a letter each in its `types`. It leaves them on the stack. */
static void check_values(lua_State *L, int index, mj_task *task)
{
    lua_getfield(L, index, "types");
    const char *types = luaL_optlstring(L, -1, "", &task->count);
    if (!task->count) return;
    mj_value *values = lua_newuserdatauv(L, task->count * sizeof *values, 0);
    lua_getfield(L, index, "values");
    for (size_t i = 0; i < task->count; i++) {
        lua_geti(L, -1, (lua_Integer)i + 1);
        values[i] = mj_lua_check_value(L, lua_gettop(L), types[i]);
        lua_pop(L, 1);
    }
    task->values = values;
}

static int machine_start_task(lua_State *L)
{
    enum { TASK = 3, KIND, CLASS, METHOD, TEXT, EXEMPT };
    static const char *const kinds[] = {"load",   "initialise", "string", "array", "instance", "invoke",
                                        "define", "minor",      "full",   "soft",  NULL};
    static const char *const keys[] = {"kind", "class", "method", "text", "exempt", NULL};
    mj_errand *errand = check_errand(L);
    lua_settop(L, TASK);
    for (const char *const *key = keys; *key; key++) lua_getfield(L, TASK, *key);
    mj_task task = {.kind = luaL_checkoption(L, KIND, NULL, kinds), .is_exempt = lua_toboolean(L, EXEMPT)};
    if (!lua_isnil(L, CLASS)) task.cls = mj_lua_check_class(L, CLASS);
    if (!lua_isnil(L, METHOD)) task.method = mj_lua_check_method(L, task.cls, METHOD);
    task.text = luaL_optlstring(L, TEXT, NULL, &task.size);
    check_values(L, TASK, &task);
    mj_errand_start(errand, &task);
    return 0;
}

static int machine_errand_state(lua_State *L)
{
    static const char *const states[] = {"idle", "busy", "returned", "threw"};
    mj_value result = {0};
    bool as_handle = lua_toboolean(L, 3);
    lua_pushstring(L, states[mj_errand_state_of(check_errand(L), &result)]);
    mj_lua_push_value(L, 1, result, as_handle);
    return 2;
}

static int machine_reply(lua_State *L)
{
    mj_lua_note_change(L);
    mj_thread *t = mj_lua_check_thread(L, 2);
    char type = *luaL_checkstring(L, 3);
    mj_callback_return(t, type == 'V' ? (mj_value){0} : mj_lua_check_value(L, 4, type));
    return 0;
}

static int machine_refuse(lua_State *L)
{
    mj_lua_note_change(L);
    mj_callback_fail(mj_lua_check_thread(L, 2), luaL_checkstring(L, 3));
    return 0;
}

void mj_lua_open_errand(lua_State *L)
{
    static const luaL_Reg methods[] = {
        {"open_errand", machine_open_errand},
        {"close_errand", machine_close_errand},
        {"keep", machine_keep},
        {"start_task", machine_start_task},
        {"errand_state", machine_errand_state},
        {"reply", machine_reply},
        {"refuse", machine_refuse},
        {NULL, NULL},
    };
    mj_lua_add_methods(L, methods);
}
