/* A VM's life, from open to close, and the figures that it keeps. */
#include "lua/binding.h"

#define MACHINE "moonjar.machine"

/* What a booted VM weighs. Lua's collector is told, or forgotten VMs would pile up unnoticed. */
enum { MACHINE_KILOBYTES = 8192 };

#define NAME(constant, name) name,
const char *const mj_lua_area_names[] = {MJ_AREAS(NAME) NULL};
const char *const mj_lua_space_names[] = {MJ_SPACES(NAME)};
#undef NAME

static const char *const outcome_names[] = {
    [MJ_OUTCOME_RUNNING] = NULL,    [MJ_OUTCOME_EXIT] = "exit",     [MJ_OUTCOME_DEADLOCK] = "deadlock",
    [MJ_OUTCOME_BUDGET] = "budget", [MJ_OUTCOME_FAILED] = "failed",
};

mj_lua_machine *mj_lua_check_machine(lua_State *L, int index)
{
    mj_lua_machine *machine = luaL_checkudata(L, index, MACHINE);
    if (!machine->vm) mj_lua_fail(L, "the VM is closed");
    return machine;
}

mj_vm *mj_lua_check_vm(lua_State *L, int index)
{
    return mj_lua_check_machine(L, index)->vm;
}

void mj_lua_add_methods(lua_State *L, const luaL_Reg *methods)
{
    luaL_newmetatable(L, MACHINE);
    luaL_getsubtable(L, -1, "__index");
    luaL_setfuncs(L, methods, 0);
    lua_pop(L, 2);
}

void mj_lua_push_method(lua_State *L, int machine, const char *name)
{
    lua_getiuservalue(L, machine, MJ_LUA_OWNER);
    lua_getfield(L, -1, name);
    lua_insert(L, -2);
}

static int return_all(lua_State *L, int status, lua_KContext context)
{
    return lua_gettop(L);
}

int mj_lua_delegate(lua_State *L, const char *method)
{
    lua_getiuservalue(L, 1, 1);
    mj_lua_push_method(L, -1, method);
    lua_remove(L, -3);
    lua_rotate(L, 1, 2);
    lua_callk(L, lua_gettop(L) - 1, LUA_MULTRET, 0, return_all);
    return lua_gettop(L);
}

static void push_weak_table(lua_State *L)
{
    lua_newtable(L);
    lua_newtable(L);
    mj_lua_set_string(L, "__mode", "v");
    lua_setmetatable(L, -2);
}

static int machine_set_owner(lua_State *L)
{
    mj_lua_check_machine(L, 1);
    lua_settop(L, 2);
    lua_setiuservalue(L, 1, MJ_LUA_OWNER);
    return 0;
}

static int open_machine(lua_State *L)
{
    if (lua_gc(L, LUA_GCISRUNNING) == 1) lua_gc(L, LUA_GCSTEP, MACHINE_KILOBYTES);
    mj_config config;
    mj_lua_check_config(L, 1, &config);
    mj_lua_machine *machine = lua_newuserdatauv(L, sizeof *machine, MJ_LUA_USER_VALUES);
    *machine = (mj_lua_machine){0};
    luaL_setmetatable(L, MACHINE);
    push_weak_table(L);
    lua_setiuservalue(L, -2, MJ_LUA_HANDLES);
    mj_error error = {0};
    machine->vm = mj_open(&config, &error);
    if (machine->vm) return 1;
    return mj_lua_refuse(L, error.message);
}

static int machine_close(lua_State *L)
{
    mj_lua_machine *machine = luaL_checkudata(L, 1, MACHINE);
    if (machine->vm) mj_close(machine->vm);
    *machine = (mj_lua_machine){.checkpoint_bytes = machine->checkpoint_bytes};
    return 0;
}

static int machine_launch(lua_State *L)
{
    mj_lua_note_change(L);
    mj_program program;
    mj_lua_check_program(L, 2, &program);
    mj_lua_machine *machine = mj_lua_check_machine(L, 1);
    if (machine->launched) return luaL_error(L, "the VM already has a program");
    machine->launched = true;
    mj_launch(machine->vm, &program);
    return 0;
}

/* Input that the program has just asked for is no change, since a rerun asks for it again. */
static int machine_input(lua_State *L)
{
    if (!lua_toboolean(L, 3)) mj_lua_note_change(L);
    size_t size;
    const char *data = luaL_optlstring(L, 2, NULL, &size);
    if (!mj_input(mj_lua_check_vm(L, 1), data, size))
        mj_lua_fail(L,
                    "the program would have more than %d MB of unread input: give stdin a file or a function",
                    MJ_MOST_UNREAD_INPUT >> 20);
    return 0;
}

static int machine_set_alarm(lua_State *L)
{
    mj_lua_note_change(L);
    mj_set_alarm(mj_lua_check_vm(L, 1), luaL_checkinteger(L, 2));
    return 0;
}

static int machine_result(lua_State *L)
{
    const mj_result *result = mj_result_of(mj_lua_check_vm(L, 1));
    lua_newtable(L);
    mj_lua_set_string(L, "outcome", outcome_names[result->outcome]);
    if (result->outcome == MJ_OUTCOME_EXIT) mj_lua_set_integer(L, "exit_code", result->exit_code);
    mj_lua_set_string(L, "failure", result->failure);
    mj_lua_set_integer(L, "ticks", (lua_Integer)result->ticks);
    char fingerprint[sizeof "0123456789abcdef"];
    snprintf(fingerprint, sizeof fingerprint, "%016llx", (unsigned long long)result->fingerprint);
    mj_lua_set_string(L, "fingerprint", fingerprint);
    mj_lua_set_boolean(L, "repeatable", !result->outside);
    mj_lua_set_string(L, "outside", result->outside);
    lua_createtable(L, 0, MJ_AREA_COUNT);
    for (int area = 0; area < MJ_AREA_COUNT; area++)
        mj_lua_set_integer(L, mj_lua_area_names[area], (lua_Integer)result->peak[area]);
    lua_setfield(L, -2, "peak");
    return 1;
}

static int machine_memory(lua_State *L)
{
    mj_usage usage[MJ_SPACE_COUNT];
    mj_memory(mj_lua_check_vm(L, 1), usage);
    lua_createtable(L, 0, MJ_SPACE_COUNT);
    for (int space = 0; space < MJ_SPACE_COUNT; space++) {
        lua_createtable(L, 0, 3);
        mj_lua_set_integer(L, "used", (lua_Integer)usage[space].used);
        mj_lua_set_integer(L, "committed", (lua_Integer)usage[space].committed);
        if (usage[space].max) mj_lua_set_integer(L, "max", (lua_Integer)usage[space].max);
        lua_setfield(L, -2, mj_lua_space_names[space]);
    }
    return 1;
}

void mj_lua_open_machine(lua_State *L)
{
    static const luaL_Reg functions[] = {{"open", open_machine}, {NULL, NULL}};
    static const luaL_Reg metamethods[] = {{"__gc", machine_close}, {"__close", machine_close}, {NULL, NULL}};
    static const luaL_Reg methods[] = {
        {"close", machine_close},         {"set_owner", machine_set_owner},
        {"launch", machine_launch},       {"input", machine_input},
        {"set_alarm", machine_set_alarm}, {"result", machine_result},
        {"memory", machine_memory},       {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
    mj_lua_add_type(L, MACHINE, metamethods);
    mj_lua_add_methods(L, methods);

    lua_createtable(L, MJ_AREA_COUNT, 0);
    for (int area = 0; area < MJ_AREA_COUNT; area++) {
        lua_pushstring(L, mj_lua_area_names[area]);
        lua_rawseti(L, -2, area + 1);
    }
    lua_setfield(L, -2, "areas");
}
