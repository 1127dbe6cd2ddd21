/* Java values in Lua. An object has one handle at a time, so handles compare with == and can be keys. */
#include <string.h>

#include "lua/values.h"
#include "moonjar/explore.h"

#define HANDLE "moonjar.Handle"

/* Its user value is the machine, which therefore outlives it. */
typedef struct {
    mj_lua_machine *machine;
    mj_tracked *tracked;
    uint64_t restores; /* the machine's; if it has had another since, `tracked` is stale */
} handle;

static bool is_stale(const handle *checked)
{
    return checked->restores != checked->machine->restores;
}

static mj_ref object_of(const handle *checked)
{
    return is_stale(checked) ? 0 : mj_tracked_object(checked->tracked);
}

/* Pushes the stale handle that is awaited for an object, or else a new one. The caller fills it in. */
static handle *push_unused(lua_State *L, int machine, mj_ref object)
{
    int top = lua_gettop(L);
    if (lua_getiuservalue(L, machine, MJ_LUA_AWAITED) == LUA_TTABLE) {
        lua_rawgeti(L, -1, (lua_Integer)mj_object_id(mj_lua_vm_at(L, machine), object));
        lua_replace(L, -2);
        handle *awaited = luaL_testudata(L, -1, HANDLE);
        if (awaited && is_stale(awaited)) return awaited;
    }
    lua_settop(L, top);
    return lua_newuserdatauv(L, sizeof(handle), 1);
}

void mj_lua_push_handle(lua_State *L, int machine, mj_ref object)
{
    if (!object) {
        lua_pushnil(L);
        return;
    }
    machine = lua_absindex(L, machine);
    mj_lua_machine *owner = lua_touserdata(L, machine);
    mj_tracked *tracked = mj_track(owner->vm, object);
    lua_getiuservalue(L, machine, MJ_LUA_HANDLES);
    if (lua_rawgetp(L, -1, tracked) != LUA_TNIL) {
        mj_untrack(tracked);
    } else {
        lua_pop(L, 1);
        *push_unused(L, machine, object) = (handle){owner, tracked, owner->restores};
        luaL_setmetatable(L, HANDLE);
        lua_pushvalue(L, machine);
        lua_setiuservalue(L, -2, 1);
        lua_pushvalue(L, -1);
        lua_rawsetp(L, -3, tracked);
    }
    lua_remove(L, -2);
}

void mj_lua_push_value(lua_State *L, int machine, mj_value value, bool as_handle)
{
    size_t length;
    const char *text;
    switch (value.type) {
    case 0: lua_pushnil(L); break;
    case 'Z': lua_pushboolean(L, value.integer != 0); break;
    case 'F':
    case 'D': lua_pushnumber(L, value.real); break;
    case 'L':
        text = value.ref && !as_handle ? mj_ref_text(mj_lua_vm_at(L, machine), value.ref, &length) : NULL;
        if (text)
            lua_pushlstring(L, text, length);
        else
            mj_lua_push_handle(L, machine, value.ref);
        break;
    default: lua_pushinteger(L, value.integer);
    }
}

static handle *check_handle(lua_State *L, int index)
{
    handle *found = luaL_testudata(L, index, HANDLE);
    if (!found || !found->tracked)
        mj_lua_fail(L, "expected the handle of a Java object, not %s", mj_lua_show(L, index));
    if (!found->machine->vm) mj_lua_fail(L, "the handle's VM is closed");
    return found;
}

static mj_ref check_alive(lua_State *L, const handle *checked)
{
    if (is_stale(checked)) mj_lua_fail(L, "the handle is from a moment that the VM has gone back from");
    mj_ref object = object_of(checked);
    if (!object) mj_lua_fail(L, "the handle's object has been collected");
    return object;
}

static handle *check_own(lua_State *L, int index)
{
    const mj_lua_machine *machine = mj_lua_check_machine(L, 1);
    handle *checked = check_handle(L, index);
    if (checked->machine != machine) mj_lua_fail(L, "the handle belongs to another VM");
    return checked;
}

mj_ref mj_lua_opt_object(lua_State *L, int index)
{
    return object_of(check_own(L, index));
}

mj_ref mj_lua_check_object(lua_State *L, int index)
{
    return check_alive(L, check_own(L, index));
}

mj_class *mj_lua_check_class(lua_State *L, int index)
{
    if (!mj_lua_opt_object(L, index)) mj_lua_fail(L, "the class has been unloaded");
    mj_class *cls = mj_ref_mirrored(mj_lua_vm_at(L, 1), mj_lua_opt_object(L, index));
    if (!cls) mj_lua_fail(L, "expected a class, not %s", luaL_tolstring(L, index, NULL));
    return cls;
}

mj_value mj_lua_check_value(lua_State *L, int index, char type)
{
    switch (type) {
    case 'Z': return (mj_value){type, .integer = lua_toboolean(L, index)};
    case 'F':
    case 'D': return (mj_value){type, .real = luaL_checknumber(L, index)};
    case 'L': return (mj_value){type, .ref = lua_isnoneornil(L, index) ? 0 : mj_lua_check_object(L, index)};
    default: return (mj_value){type, .integer = luaL_checkinteger(L, index)};
    }
}

/* ---- Metamethods ---- */

static int handle_index(lua_State *L)
{
    const handle *self = check_handle(L, 1);
    bool is_length = lua_type(L, 2) == LUA_TSTRING && strcmp(lua_tostring(L, 2), "length") == 0;
    int32_t length = is_length ? mj_ref_length(self->machine->vm, check_alive(L, self)) : -1;
    if (length >= 0) {
        lua_pushinteger(L, length);
        return 1;
    }
    lua_getiuservalue(L, 1, 1);
    mj_lua_push_part(L, 3, check_alive(L, self), 2);
    return 1;
}

static int handle_newindex(lua_State *L)
{
    check_handle(L, 1);
    return mj_lua_delegate(L, "assign");
}

static int handle_pairs(lua_State *L)
{
    check_handle(L, 1);
    return mj_lua_delegate(L, "each_part");
}

static int handle_length(lua_State *L)
{
    const handle *self = check_handle(L, 1);
    int32_t length = mj_ref_length(self->machine->vm, check_alive(L, self));
    if (length < 0) mj_lua_fail(L, "%s is not an array, so it has no length", luaL_tolstring(L, 1, NULL));
    lua_pushinteger(L, length);
    return 1;
}

static int handle_tostring(lua_State *L)
{
    const handle *self = luaL_checkudata(L, 1, HANDLE);
    mj_vm *vm = self->tracked ? self->machine->vm : NULL;
    mj_ref object = vm ? object_of(self) : 0;
    if (!object)
        lua_pushstring(L, !vm              ? "<object of a closed VM>"
                          : is_stale(self) ? "<object of another moment>"
                                           : "<collected object>");
    else if (mj_ref_mirrored(vm, object))
        lua_pushfstring(L, "<class %s>", mj_name_of_class(mj_ref_mirrored(vm, object)));
    else if (mj_ref_length(vm, object) >= 0)
        lua_pushfstring(L, "<%s of length %d>", mj_name_of_class(mj_ref_class(vm, object)),
                        (int)mj_ref_length(vm, object));
    else
        lua_pushfstring(L, "<%s>", mj_name_of_class(mj_ref_class(vm, object)));
    return 1;
}

static int handle_collect(lua_State *L)
{
    handle *self = luaL_checkudata(L, 1, HANDLE);
    if (self->machine->vm && self->tracked && !is_stale(self)) mj_untrack(self->tracked);
    self->tracked = NULL;
    return 0;
}

/* ---- Questions and holds ---- */

static int is_handle(lua_State *L)
{
    lua_pushboolean(L, luaL_testudata(L, 1, HANDLE) != NULL);
    return 1;
}

static int vm_of_handle(lua_State *L)
{
    check_handle(L, 1);
    lua_getiuservalue(L, 1, 1);
    lua_getiuservalue(L, -1, MJ_LUA_OWNER);
    return 1;
}

static int machine_position(lua_State *L)
{
    mj_ref object = mj_lua_opt_object(L, 2);
    if (object) lua_pushinteger(L, object);
    return object != 0;
}

static int machine_unbox(lua_State *L)
{
    mj_ref object = mj_lua_check_object(L, 2);
    mj_vm *vm = mj_lua_vm_at(L, 1);
    mj_value value = mj_ref_unbox(vm, object);
    if (!value.type && !mj_ref_text(vm, object, NULL)) return 0;
    mj_lua_push_value(L, 1, value.type ? value : (mj_value){'L', .ref = object}, false);
    return 1;
}

static int machine_hold(lua_State *L)
{
    mj_lua_note_change(L);
    mj_lua_check_object(L, 2);
    lua_pushboolean(L, mj_hold(check_own(L, 2)->tracked, luaL_checkstring(L, 3)));
    return 1;
}

static int machine_release(lua_State *L)
{
    mj_lua_note_change(L);
    const handle *released = check_own(L, 2);
    if (!is_stale(released)) mj_release(released->tracked);
    return 0;
}

/* ---- Going back ---- */

/* Replaces a table of handles, on top of the stack, with a copy that is as weak as the machine's own. */
static void copy_handles(lua_State *L, bool makes_good)
{
    lua_newtable(L);
    lua_getiuservalue(L, 1, MJ_LUA_HANDLES);
    lua_getmetatable(L, -1);
    lua_setmetatable(L, -3);
    lua_pop(L, 1);
    for (lua_pushnil(L); lua_next(L, -3);) {
        handle *each = lua_touserdata(L, -1);
        if (makes_good) *each = (handle){each->machine, lua_touserdata(L, -2), each->machine->restores};
        lua_rawsetp(L, -3, each->tracked);
    }
    lua_replace(L, -2);
}

void mj_lua_save_handles(lua_State *L)
{
    lua_getiuservalue(L, 1, MJ_LUA_HANDLES);
    copy_handles(L, false);
}

void mj_lua_restore_handles(lua_State *L)
{
    copy_handles(L, true);
    lua_setiuservalue(L, 1, MJ_LUA_HANDLES);
}

/* The stack has the machine, the handles by id, and the handles by reference or by record. */
enum { BY_ID = 2, BY_OTHER };

static void enter_by_id(mj_ref object, uint64_t id, void *context)
{
    lua_State *L = context;
    if (lua_rawgeti(L, BY_OTHER, object) != LUA_TNIL) lua_rawseti(L, BY_ID, (lua_Integer)id);
    lua_settop(L, BY_OTHER);
}

static int machine_handles_by_id(lua_State *L)
{
    mj_vm *vm = mj_lua_check_vm(L, 1);
    lua_settop(L, 1);
    lua_newtable(L);
    lua_newtable(L);
    lua_getiuservalue(L, 1, MJ_LUA_HANDLES);
    for (lua_pushnil(L); lua_next(L, -2);) lua_rawseti(L, BY_OTHER, object_of(lua_touserdata(L, -1)));
    mj_visit_ids(vm, enter_by_id, L);
    lua_settop(L, BY_ID);
    return 1;
}

static void revive(mj_ref object, uint64_t id, void *context)
{
    lua_State *L = context;
    handle *found = lua_rawgeti(L, BY_ID, (lua_Integer)id) == LUA_TUSERDATA ? check_own(L, -1) : NULL;
    if (found && is_stale(found)) {
        *found = (handle){found->machine, mj_track(found->machine->vm, object), found->machine->restores};
        lua_rawsetp(L, BY_OTHER, found->tracked);
    }
    lua_settop(L, BY_OTHER);
}

static int machine_revive(lua_State *L)
{
    mj_vm *vm = mj_lua_check_vm(L, 1);
    luaL_checktype(L, BY_ID, LUA_TTABLE);
    lua_settop(L, BY_ID);
    lua_getiuservalue(L, 1, MJ_LUA_HANDLES);
    mj_visit_ids(vm, revive, L);
    return 0;
}

static int machine_await(lua_State *L)
{
    mj_lua_check_machine(L, 1);
    lua_settop(L, BY_ID);
    lua_setiuservalue(L, 1, MJ_LUA_AWAITED);
    return 0;
}

void mj_lua_open_handle(lua_State *L)
{
    static const luaL_Reg functions[] = {{"is_handle", is_handle}, {"vm_of", vm_of_handle}, {NULL, NULL}};
    static const luaL_Reg metamethods[] = {
        {"__index", handle_index},
        {"__newindex", handle_newindex},
        {"__pairs", handle_pairs},
        {"__len", handle_length},
        {"__tostring", handle_tostring},
        {"__gc", handle_collect},
        {NULL, NULL},
    };
    static const luaL_Reg methods[] = {
        {"position", machine_position},
        {"unbox", machine_unbox},
        {"hold", machine_hold},
        {"release", machine_release},
        {"handles_by_id", machine_handles_by_id},
        {"revive", machine_revive},
        {"await", machine_await},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
    mj_lua_add_type(L, HANDLE, metamethods);
    mj_lua_add_methods(L, methods);
}
