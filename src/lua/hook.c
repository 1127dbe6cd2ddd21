/* Hooks, steps, limits and planned failures. lua/moonjar/vm/ has checked what scripts gave. */
#include "lua/values.h"
#include "moonjar/control.h"
#include "moonjar/hooks.h"

enum { FILTER = 3 };

/* The text stays alive in the table. */
static const char *filter_text(lua_State *L, const char *key)
{
    const char *text = lua_getfield(L, FILTER, key) == LUA_TSTRING ? lua_tostring(L, -1) : NULL;
    lua_pop(L, 1);
    return text;
}

static lua_Integer filter_integer(lua_State *L, const char *key, lua_Integer otherwise)
{
    lua_getfield(L, FILTER, key);
    lua_Integer value = luaL_optinteger(L, -1, otherwise);
    lua_pop(L, 1);
    return value;
}

static int machine_add_hook(lua_State *L)
{
    mj_vm *vm = mj_lua_check_vm(L, 1);
    luaL_checktype(L, FILTER, LUA_TTABLE);
    lua_getfield(L, FILTER, "value");
    lua_getfield(L, FILTER, "subclasses");
    lua_getfield(L, FILTER, "object");
    mj_filter filter = {
        .kind = luaL_checkoption(L, 2, NULL, mj_lua_event_names),
        .class_name = filter_text(L, "class"),
        .subclasses = lua_toboolean(L, -2),
        .within = filter_text(L, "within"),
        .method = filter_text(L, "method"),
        .field = filter_text(L, "field"),
        .thread = filter_text(L, "thread"),
        .min_size = (uint64_t)filter_integer(L, "min_size", 0),
        .max_size = (uint64_t)filter_integer(L, "max_size", 0),
        .object = mj_lua_check_value(L, -1, 'L').ref,
        .value = mj_lua_check_value(L, -3, 'L').ref,
        .file = filter_text(L, "file"),
        .line = (int32_t)filter_integer(L, "line", 0),
        .has_pc = filter_integer(L, "pc", -1) >= 0,
        .pc = (uint32_t)filter_integer(L, "pc", 0),
    };
    lua_pushinteger(L, (lua_Integer)mj_hook_add(vm, &filter));
    return 1;
}

static int machine_remove_hook(lua_State *L)
{
    mj_hook_remove(mj_lua_check_vm(L, 1), (uint64_t)luaL_checkinteger(L, 2));
    return 0;
}

static int machine_remove_hooks(lua_State *L)
{
    mj_hooks_clear(mj_lua_check_vm(L, 1));
    return 0;
}

static int machine_is_bound(lua_State *L)
{
    lua_pushboolean(L, mj_hook_is_bound(mj_lua_check_vm(L, 1), (uint64_t)luaL_checkinteger(L, 2)));
    return 1;
}

static int machine_step(lua_State *L)
{
    static const char *const kinds[] = {"none", "entry", "instruction", "into", "over", "out", NULL};
    mj_lua_machine *machine = mj_lua_check_machine(L, 1);
    mj_step_kind kind = luaL_checkoption(L, 2, NULL, kinds);
    if (kind != MJ_STEP_ENTRY) {
        mj_step(machine->vm, kind == MJ_STEP_NONE ? NULL : mj_lua_check_thread(L, 3), kind,
                lua_toboolean(L, 4));
    } else if (machine->main) {
        mj_step_to_entry(machine->vm, mj_lua_check_thread(L, 3), machine->main);
    }
    return 0;
}

/* Returns whether it was raised. */
static int machine_set_limit(lua_State *L)
{
    static const char *const limits[] = {"heap", "metaspace", "direct", "ram", "threads", NULL};
    mj_lua_note_change(L);
    mj_error error;
    mj_vm *vm = mj_lua_check_vm(L, 1);
    mj_limit limit = luaL_checkoption(L, 2, NULL, limits);
    uint64_t before = mj_limit_now(vm, limit);
    if (!mj_set_limit(vm, limit, (uint64_t)luaL_checkinteger(L, 3), &error))
        mj_lua_fail(L, "%s: %s", limits[limit], error.message);
    lua_pushboolean(L, mj_limit_now(vm, limit) > before);
    return 1;
}

static int machine_plan_failures(lua_State *L)
{
    mj_lua_note_change(L);
    mj_plan_failures(mj_lua_check_vm(L, 1), luaL_checkoption(L, 2, NULL, mj_lua_area_names),
                     (uint64_t)luaL_checkinteger(L, 3), (uint64_t)luaL_checkinteger(L, 4));
    return 0;
}

void mj_lua_open_hook(lua_State *L)
{
    static const luaL_Reg methods[] = {
        {"add_hook", machine_add_hook},
        {"remove_hook", machine_remove_hook},
        {"remove_hooks", machine_remove_hooks},
        {"is_bound", machine_is_bound},
        {"step", machine_step},
        {"set_limit", machine_set_limit},
        {"plan_failures", machine_plan_failures},
        {NULL, NULL},
    };
    mj_lua_add_methods(L, methods);
}
