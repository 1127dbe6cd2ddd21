/* Checkpoints, pauses, and telling one moment of a run from another. */
#include "lua/values.h"
#include "moonjar/control.h"
#include "moonjar/explore.h"

#define CHECKPOINT "moonjar.checkpoint"

/* Its user values are its machine, and the handles that there were. */
enum { MACHINE = 1, HANDLES, USER_VALUES = HANDLES };

typedef struct {
    mj_checkpoint *pages; /* NULL once it is freed */
    mj_lua_machine *machine;
    const mj_method *main;
    bool launched;
} checkpoint;

static int push_outcome(lua_State *L, bool is_done, const mj_error *error)
{
    lua_pushboolean(L, is_done);
    if (!is_done) lua_pushstring(L, error->message);
    return is_done ? 1 : 2;
}

static const checkpoint *check_checkpoint(lua_State *L, int index)
{
    const checkpoint *found = luaL_checkudata(L, index, CHECKPOINT);
    luaL_argcheck(L, found->pages && found->machine == mj_lua_check_machine(L, 1), index,
                  "not one of this VM's");
    return found;
}

static int machine_checkpoint(lua_State *L)
{
    mj_lua_machine *machine = mj_lua_check_machine(L, 1);
    const mj_checkpoint *similar =
        lua_isnoneornil(L, 2) ? NULL : ((checkpoint *)luaL_checkudata(L, 2, CHECKPOINT))->pages;
    checkpoint *taken = lua_newuserdatauv(L, sizeof *taken, USER_VALUES);
    *taken = (checkpoint){.machine = machine, .main = machine->main, .launched = machine->launched};
    luaL_setmetatable(L, CHECKPOINT);
    lua_pushvalue(L, 1);
    lua_setiuservalue(L, -2, MACHINE);
    mj_lua_save_handles(L);
    lua_setiuservalue(L, -2, HANDLES);

    mj_error error;
    uint64_t before = machine->checkpoint_bytes;
    taken->pages = mj_checkpoint_take(machine->vm, similar, &machine->checkpoint_bytes, &error);
    if (!taken->pages) return push_outcome(L, false, &error);
    /* Lua's collector is told, or forgotten checkpoints would pile up unnoticed. */
    if (lua_gc(L, LUA_GCISRUNNING) == 1)
        lua_gc(L, LUA_GCSTEP, (int)((machine->checkpoint_bytes - before) >> 16));
    return 1;
}

static int machine_can_restore(lua_State *L)
{
    mj_error error;
    const checkpoint *target = check_checkpoint(L, 2);
    return push_outcome(L, mj_checkpoint_is_reachable(target->machine->vm, target->pages, &error), &error);
}

static int machine_restore(lua_State *L)
{
    mj_error error;
    const checkpoint *target = check_checkpoint(L, 2);
    mj_lua_machine *machine = target->machine;
    if (!mj_checkpoint_restore(machine->vm, target->pages, &error)) return push_outcome(L, false, &error);
    machine->event = NULL;
    machine->main = target->main;
    machine->launched = target->launched;
    machine->restores++;
    lua_getiuservalue(L, 2, HANDLES);
    mj_lua_restore_handles(L);
    return push_outcome(L, true, NULL);
}

static int checkpoint_free(lua_State *L)
{
    checkpoint *freed = luaL_checkudata(L, 1, CHECKPOINT);
    mj_checkpoint_free(freed->pages, &freed->machine->checkpoint_bytes);
    freed->pages = NULL;
    return 0;
}

static int machine_checkpoint_bytes(lua_State *L)
{
    lua_pushinteger(L, (lua_Integer)mj_lua_check_machine(L, 1)->checkpoint_bytes);
    return 1;
}

static int machine_has_strayed(lua_State *L)
{
    lua_pushboolean(L, mj_files_have_strayed(mj_lua_check_vm(L, 1), lua_toboolean(L, 2)));
    return 1;
}

static int machine_keep_entropy(lua_State *L)
{
    size_t size;
    const char *bytes = luaL_checklstring(L, 2, &size);
    mj_entropy_keep(mj_lua_check_vm(L, 1), bytes, size);
    return 0;
}

static int machine_kept_entropy(lua_State *L)
{
    size_t size;
    const char *bytes = mj_entropy_kept(mj_lua_check_vm(L, 1), &size);
    lua_pushlstring(L, bytes, size);
    return 1;
}

static int machine_can_fork(lua_State *L)
{
    mj_error error;
    return push_outcome(L, mj_can_fork(mj_lua_check_vm(L, 1), &error), &error);
}

static int machine_prepare_to_fork(lua_State *L)
{
    mj_prepare_to_fork(mj_lua_check_vm(L, 1));
    return 0;
}

static int machine_pause_at(lua_State *L)
{
    mj_pause_at(mj_lua_check_vm(L, 1), lua_isnoneornil(L, 2) ? MJ_NEVER : (uint64_t)luaL_checkinteger(L, 2));
    return 0;
}

static int machine_moment(lua_State *L)
{
    const mj_thread *t = mj_lua_opt_thread(L, 2);
    lua_pushinteger(L, (lua_Integer)mj_result_of(mj_lua_vm_at(L, 1))->ticks);
    lua_pushinteger(L, t ? (lua_Integer)mj_thread_position(t) : 0);
    return 2;
}

static int machine_identify_objects(lua_State *L)
{
    mj_identify_objects(mj_lua_check_vm(L, 1));
    return 0;
}

static int machine_changes(lua_State *L)
{
    lua_pushinteger(L, (lua_Integer)mj_lua_check_machine(L, 1)->changes);
    return 1;
}

static int machine_requests_left(lua_State *L)
{
    mj_vm *vm = mj_lua_check_vm(L, 1);
    lua_pushinteger(L, (lua_Integer)mj_requests_left(vm, luaL_checkoption(L, 2, NULL, mj_lua_area_names)));
    return 1;
}

void mj_lua_open_checkpoint(lua_State *L)
{
    static const luaL_Reg own[] = {{"free", checkpoint_free}, {"__gc", checkpoint_free}, {NULL, NULL}};
    static const luaL_Reg methods[] = {
        {"checkpoint", machine_checkpoint},
        {"can_restore", machine_can_restore},
        {"restore", machine_restore},
        {"checkpoint_bytes", machine_checkpoint_bytes},
        {"has_strayed", machine_has_strayed},
        {"keep_entropy", machine_keep_entropy},
        {"kept_entropy", machine_kept_entropy},
        {"can_fork", machine_can_fork},
        {"prepare_to_fork", machine_prepare_to_fork},
        {"pause_at", machine_pause_at},
        {"moment", machine_moment},
        {"identify_objects", machine_identify_objects},
        {"changes", machine_changes},
        {"requests_left", machine_requests_left},
        {NULL, NULL},
    };
    mj_lua_add_object_type(L, CHECKPOINT, own);
    mj_lua_add_methods(L, methods);
}
