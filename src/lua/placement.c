/* Allocation buffers, the old generation's holes, and heap dumps. */
#include "moonjar/placement.h"

#include "lua/binding.h"

static int machine_tlabs(lua_State *L)
{
    mj_vm *vm = mj_lua_check_vm(L, 1);
    lua_newtable(L);
    mj_tlab_facts facts;
    lua_Integer count = 0;
    for (const mj_thread *t = NULL; (t = mj_read_tlab(vm, t, &facts));) {
        lua_createtable(L, 0, 8);
        mj_lua_set_string(L, "thread", facts.thread);
        mj_lua_set_integer(L, "offset", (lua_Integer)facts.offset);
        mj_lua_set_integer(L, "size", (lua_Integer)facts.size);
        mj_lua_set_integer(L, "used", (lua_Integer)facts.used);
        mj_lua_set_integer(L, "allocated", (lua_Integer)facts.allocated);
        mj_lua_set_integer(L, "refills", (lua_Integer)facts.refills);
        mj_lua_set_integer(L, "wasted", (lua_Integer)facts.wasted);
        mj_lua_set_integer(L, "outside", (lua_Integer)facts.outside);
        lua_rawseti(L, -2, ++count);
    }
    return 1;
}

static int machine_holes(lua_State *L)
{
    mj_vm *vm = mj_lua_check_vm(L, 1);
    size_t count = mj_read_holes(vm, NULL, 0);
    mj_hole *holes = lua_newuserdatauv(L, count * sizeof *holes, 0);
    mj_read_holes(vm, holes, count);
    lua_newtable(L);
    for (size_t i = 0; i < count; i++) {
        lua_createtable(L, 0, 2);
        mj_lua_set_integer(L, "offset", (lua_Integer)holes[i].offset);
        mj_lua_set_integer(L, "size", (lua_Integer)holes[i].size);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int machine_dump(lua_State *L)
{
    uint64_t size;
    mj_error error;
    if (mj_dump_heap(mj_lua_check_vm(L, 1), luaL_checkstring(L, 2), &size, &error)) {
        lua_pushinteger(L, (lua_Integer)size);
        return 1;
    }
    return mj_lua_refuse(L, error.message);
}

void mj_lua_open_placement(lua_State *L)
{
    static const luaL_Reg methods[] = {
        {"tlabs", machine_tlabs}, {"holes", machine_holes}, {"dump", machine_dump}, {NULL, NULL}};
    mj_lua_add_methods(L, methods);
}
