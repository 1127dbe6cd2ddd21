/* Allocation sites, single objects, escapes and meters. */
#include "lua/shares.h"

#define NAME(constant, name) name,
const char *const mj_lua_origin_names[] = {MJ_ORIGINS(NAME)};
#undef NAME

#define METER "moonjar.meter"

void mj_lua_set_trace(lua_State *L, const char *key, const mj_trace *trace)
{
    if (!trace) return;
    lua_newtable(L);
    mj_trace_line line;
    for (size_t i = 0; mj_trace_read(trace, i, &line); i++) {
        lua_createtable(L, 0, 5);
        luaL_gsub(L, line.class_name, "/", ".");
        lua_setfield(L, -2, "class");
        mj_lua_set_string(L, "method", line.method_name);
        mj_lua_set_string(L, "file", line.file);
        mj_lua_set_integer(L, "line", line.line);
        mj_lua_set_string(L, "origin", mj_lua_origin_names[line.origin]);
        if (line.follows_gap) mj_lua_set_boolean(L, "follows_gap", true);
        mj_lua_append(L);
    }
    lua_setfield(L, -2, key);
}

void mj_lua_set_share(lua_State *L, const mj_share *share)
{
    mj_lua_set_string(L, "class", share->class_name);
    mj_lua_set_trace(L, "site", share->site);
    mj_lua_set_integer(L, "count", (lua_Integer)share->count);
    mj_lua_set_integer(L, "bytes", (lua_Integer)share->bytes);
}

void mj_lua_push_shares(lua_State *L, mj_shares shares)
{
    lua_newtable(L);
    for (size_t i = 0; i < shares.count; i++) {
        lua_createtable(L, 0, 4);
        mj_lua_set_share(L, &shares.items[i]);
        mj_lua_append(L);
    }
}

static int machine_record_sites(lua_State *L)
{
    static const char *const names[] = {"none", "sampled", "all", NULL};
    mj_record_sites(mj_lua_check_vm(L, 1), luaL_checkoption(L, 2, NULL, names));
    return 0;
}

static int machine_latest_id(lua_State *L)
{
    lua_pushinteger(L, (lua_Integer)mj_latest_object_id(mj_lua_check_vm(L, 1)));
    return 1;
}

static int machine_id_of(lua_State *L)
{
    mj_vm *vm = mj_lua_check_vm(L, 1);
    lua_pushinteger(L, (lua_Integer)mj_object_id(vm, mj_lua_check_object(L, 2)));
    return 1;
}

static int machine_inspect(lua_State *L)
{
    mj_vm *vm = mj_lua_check_vm(L, 1);
    mj_ref object = mj_lua_check_object(L, 2);
    mj_object_facts facts = mj_object_inspect(vm, object);
    lua_newtable(L);
    mj_lua_set_integer(L, "id", (lua_Integer)mj_object_id(vm, object));
    mj_lua_set_string(L, "class", facts.class_name);
    mj_lua_set_integer(L, "size", (lua_Integer)facts.size);
    mj_lua_set_string(L, "space", mj_lua_space_names[facts.space]);
    mj_lua_set_integer(L, "age", facts.age);
    if (facts.hash) mj_lua_set_integer(L, "hash", facts.hash);
    if (facts.lock_owner) mj_lua_set_string(L, "locked_by", mj_thread_name(facts.lock_owner));
    mj_lua_set_trace(L, "site", facts.site);
    lua_newtable(L);
    mj_object_part part;
    for (size_t i = 0; mj_object_read_part(vm, object, i, &part); i++) {
        lua_createtable(L, 0, 4);
        mj_lua_set_string(L, "name", part.name);
        mj_lua_set_string(L, "type", part.descriptor);
        if (part.class_name) mj_lua_set_string(L, "class", part.class_name);
        mj_lua_set_integer(L, "offset", (lua_Integer)part.offset);
        mj_lua_set_integer(L, "size", (lua_Integer)part.size);
        mj_lua_append(L);
    }
    lua_setfield(L, -2, "layout");
    return 1;
}

/* ---- Escapes ---- */

static int machine_record_escapes(lua_State *L)
{
    mj_escapes_record(mj_lua_check_vm(L, 1));
    return 0;
}

static int machine_escapes(lua_State *L)
{
    static const char *const reach_names[MJ_REACH_COUNT] = {"frame", "thread", "escaped"};
    mj_vm *vm = mj_lua_check_vm(L, 1);
    lua_newtable(L);
    mj_escape_site site;
    for (size_t i = 0; mj_escapes_read(vm, i, &site); i++) {
        lua_newtable(L);
        mj_lua_set_share(L, &site.made);
        for (int reach = 0; reach < MJ_REACH_COUNT; reach++)
            mj_lua_set_integer(L, reach_names[reach], (lua_Integer)site.reached[reach]);
        mj_lua_set_integer(L, "locks", (lua_Integer)site.locks);
        mj_lua_set_integer(L, "locked", (lua_Integer)site.locked);
        mj_lua_set_integer(L, "shared", (lua_Integer)site.shared);
        mj_lua_append(L);
    }
    return 1;
}

/* ---- Meters ---- */

static int machine_meter(lua_State *L)
{
    mj_vm *vm = mj_lua_check_vm(L, 1);
    mj_meter **meter = lua_newuserdatauv(L, sizeof(mj_meter *), 1);
    *meter = mj_meter_open(vm);
    luaL_setmetatable(L, METER);
    lua_pushvalue(L, 1);
    lua_setiuservalue(L, -2, 1);
    return 1;
}

static int meter_read(lua_State *L)
{
    mj_meter **meter = luaL_checkudata(L, 1, METER);
    lua_getiuservalue(L, 1, 1);
    mj_lua_check_vm(L, -1);
    if (!*meter || !mj_meter_is_open(*meter))
        mj_lua_fail(L, "the VM has gone back to before the measuring began");
    mj_reading reading = mj_meter_read(*meter);
    lua_newtable(L);
    mj_lua_set_integer(L, "allocated", (lua_Integer)reading.counted.bytes);
    mj_lua_set_integer(L, "objects", (lua_Integer)reading.counted.count);
    mj_lua_set_integer(L, "classes", (lua_Integer)reading.classes);
    mj_lua_set_integer(L, "threads", (lua_Integer)reading.threads);
    mj_lua_set_integer(L, "direct", (lua_Integer)reading.direct);
    mj_lua_set_integer(L, "native", (lua_Integer)reading.native);
    lua_newtable(L);
    mj_lua_set_integer(L, "allocated", (lua_Integer)reading.once.bytes);
    mj_lua_set_integer(L, "objects", (lua_Integer)reading.once.count);
    lua_setfield(L, -2, "once");
    mj_lua_push_shares(L, reading.sites);
    lua_setfield(L, -2, "sites");
    return 1;
}

/* It has no __gc, because Lua's collector must not change what a VM records. */
static int meter_close(lua_State *L)
{
    mj_meter **meter = luaL_checkudata(L, 1, METER);
    lua_getiuservalue(L, 1, 1);
    if (*meter && mj_lua_vm_at(L, -1) && mj_meter_is_open(*meter)) mj_meter_close(*meter);
    *meter = NULL;
    return 0;
}

void mj_lua_open_shares(lua_State *L)
{
    static const luaL_Reg methods[] = {
        {"record_escapes", machine_record_escapes},
        {"escapes", machine_escapes},
        {"record_sites", machine_record_sites},
        {"latest_id", machine_latest_id},
        {"id_of", machine_id_of},
        {"inspect", machine_inspect},
        {"meter", machine_meter},
        {NULL, NULL},
    };
    static const luaL_Reg meter_methods[] = {{"__call", meter_read}, {"__close", meter_close}, {NULL, NULL}};
    mj_lua_add_methods(L, methods);
    mj_lua_add_type(L, METER, meter_methods);
}
