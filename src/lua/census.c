/* A census of the heap. Lua names its objects by their references, as integers, which mean nothing once the
 * census is stale; so each method refuses a stale one. */
#include "lua/shares.h"

#define CENSUS "moonjar.census"

#define NAME(constant, name) name,
static const char *const link_names[] = {MJ_LINKS(NAME)};
static const char *const hold_names[] = {MJ_HOLDS(NAME)};
static const char *const use_names[] = {MJ_BLOCK_USES(NAME)};
#undef NAME

/* Pushes a userdata with the integers of a list in the table at index 2. */
static const uint64_t *read_keys(lua_State *L, const char *field, size_t *count)
{
    *count = lua_getfield(L, 2, field) == LUA_TTABLE ? lua_rawlen(L, -1) : 0;
    uint64_t *keys = lua_newuserdatauv(L, *count * sizeof *keys, 0);
    for (size_t i = 0; i < *count; i++) {
        lua_rawgeti(L, -2, (lua_Integer)i + 1);
        keys[i] = (uint64_t)lua_tointeger(L, -1);
        lua_pop(L, 1);
    }
    return keys;
}

static int machine_census(lua_State *L)
{
    mj_vm *vm = mj_lua_check_vm(L, 1);
    mj_census_limits limits = {0};
    if (lua_istable(L, 2)) {
        limits.cut.items = read_keys(L, "cut", &limits.cut.count);
        limits.sealed.items = read_keys(L, "sealed", &limits.sealed.count);
        lua_getfield(L, 2, "without_stacks");
        limits.without_stacks = lua_toboolean(L, -1);
    }
    mj_census **census = lua_newuserdatauv(L, sizeof(mj_census *), 1);
    *census = NULL;
    luaL_setmetatable(L, CENSUS);
    lua_pushvalue(L, 1);
    lua_setiuservalue(L, -2, 1);
    mj_error error;
    *census = mj_census_take(vm, &limits, &error);
    if (!*census) mj_lua_fail(L, "%s", error.message);
    return 1;
}

static int census_close(lua_State *L)
{
    mj_census **census = luaL_checkudata(L, 1, CENSUS);
    if (*census) mj_census_free(*census);
    *census = NULL;
    return 0;
}

static mj_census *current_census(lua_State *L)
{
    mj_census *census = *(mj_census **)luaL_checkudata(L, 1, CENSUS);
    lua_getiuservalue(L, 1, 1);
    bool is_open = census && mj_lua_vm_at(L, -1);
    lua_pop(L, 1);
    return is_open && mj_census_is_current(census) ? census : NULL;
}

/* Also puts the machine in the census's place, which is where values.h expects it. */
static mj_census *check_census(lua_State *L)
{
    mj_census *census = current_census(L);
    if (!census) mj_lua_fail(L, "the VM has changed since this census");
    lua_settop(L, 4);
    lua_pushvalue(L, 1);
    lua_getiuservalue(L, 1, 1);
    lua_replace(L, 1);
    return census;
}

static mj_ref check_live(lua_State *L, const mj_census *census)
{
    mj_ref object = (mj_ref)luaL_checkinteger(L, 2);
    luaL_argcheck(L, mj_census_group_of(census, object), 2, "not a live object");
    return object;
}

static uint32_t check_group(lua_State *L, const mj_census *census)
{
    lua_Integer group = luaL_checkinteger(L, 2);
    luaL_argcheck(L, (lua_Unsigned)group < mj_census_groups(census).count, 2, "no such group");
    return (uint32_t)group;
}

static void set_ref(lua_State *L, const char *key, mj_ref object)
{
    if (object) mj_lua_set_integer(L, key, object);
}

static void push_link(lua_State *L, const mj_link *link)
{
    lua_createtable(L, 0, 16);
    mj_lua_set_integer(L, "key", (lua_Integer)link->key);
    mj_lua_set_string(L, "kind", link_names[link->kind]);
    mj_lua_set_string(L, "holder", link->holder);
    mj_lua_set_string(L, "method", link->method);
    mj_lua_set_string(L, "name", link->name);
    mj_lua_set_string(L, "origin", mj_lua_origin_names[link->origin]);
    mj_lua_set_string(L, "class", link->class_name);
    if (link->is_collection) mj_lua_set_string(L, "collection", mj_lua_origin_names[link->class_origin]);
}

static void push_group(lua_State *L, const mj_census *census, size_t id)
{
    const mj_group *group = &mj_census_groups(census).items[id];
    push_link(L, &group->link);
    mj_lua_set_integer(L, "id", (lua_Integer)id);
    mj_lua_set_integer(L, "parent", group->parent);
    mj_lua_set_string(L, "hold", hold_names[group->hold]);
    mj_lua_set_integer(L, "count", (lua_Integer)group->count);
    mj_lua_set_integer(L, "bytes", (lua_Integer)group->bytes);
    mj_lua_set_integer(L, "total_count", (lua_Integer)group->total_count);
    mj_lua_set_integer(L, "total_bytes", (lua_Integer)group->total_bytes);
    set_ref(L, "example", group->example);
}

static int census_is_current(lua_State *L)
{
    lua_pushboolean(L, current_census(L) != NULL);
    return 1;
}

static int census_group(lua_State *L)
{
    const mj_census *census = check_census(L);
    push_group(L, census, check_group(L, census));
    return 1;
}

static int census_groups(lua_State *L)
{
    const mj_census *census = check_census(L);
    uint64_t least = (uint64_t)luaL_checkinteger(L, 2);
    mj_groups groups = mj_census_groups(census);
    lua_newtable(L);
    for (size_t id = 1; id < groups.count; id++) {
        if (groups.items[id].total_bytes < least) continue;
        push_group(L, census, id);
        mj_lua_append(L);
    }
    return 1;
}

static int census_totals(lua_State *L)
{
    mj_groups groups = mj_census_groups(check_census(L));
    uint64_t bytes[MJ_HOLD_COUNT] = {0};
    for (size_t id = 1; id < groups.count; id++) bytes[groups.items[id].hold] += groups.items[id].bytes;
    lua_newtable(L);
    for (int hold = 0; hold < MJ_HOLD_NONE; hold++)
        mj_lua_set_integer(L, hold_names[hold], (lua_Integer)bytes[hold]);
    return 1;
}

static int census_group_of(lua_State *L)
{
    const mj_census *census = check_census(L);
    uint32_t group = mj_census_group_of(census, (mj_ref)luaL_checkinteger(L, 2));
    if (group) lua_pushinteger(L, group);
    return group != 0;
}

static int census_ref(lua_State *L)
{
    check_census(L);
    mj_ref object = mj_lua_opt_object(L, 2);
    if (object) lua_pushinteger(L, object);
    return object != 0;
}

static int census_handle(lua_State *L)
{
    mj_lua_push_handle(L, 1, check_live(L, check_census(L)));
    return 1;
}

static int census_path(lua_State *L)
{
    mj_census *census = check_census(L);
    mj_path path = mj_census_path(census, check_live(L, census));
    lua_newtable(L);
    for (const mj_path_step *step = path.items; step < path.items + path.count; step++) {
        push_link(L, &step->link);
        set_ref(L, "ref", step->object);
        mj_lua_set_integer(L, "group", step->group);
        if (step->link.kind == MJ_LINK_ELEMENT) mj_lua_set_integer(L, "index", step->index);
        if (step->line > 0) mj_lua_set_integer(L, "line", step->line);
        mj_lua_set_string(L, "thread", step->thread);
        mj_lua_set_string(L, "mirrored", step->mirrored);
        if (step->repeats) mj_lua_set_integer(L, "repeats", (lua_Integer)step->repeats);
        mj_lua_append(L);
    }
    return 1;
}

static int census_classes(lua_State *L)
{
    mj_census *census = check_census(L);
    mj_lua_push_shares(L, mj_census_classes(census, check_group(L, census)));
    return 1;
}

static int census_sites(lua_State *L)
{
    mj_census *census = check_census(L);
    uint64_t after = (uint64_t)luaL_optinteger(L, 3, 0);
    mj_lua_push_shares(L, mj_census_sites(census, check_group(L, census), after, !lua_toboolean(L, 4)));
    return 1;
}

static int census_instances(lua_State *L)
{
    mj_census *census = check_census(L);
    bool is_name = lua_type(L, 2) == LUA_TSTRING;
    mj_refs found = mj_census_instances(census, is_name ? lua_tostring(L, 2) : NULL,
                                        is_name ? NULL : mj_lua_check_class(L, 2));
    lua_newtable(L);
    for (size_t i = 0; i < found.count; i++) {
        mj_lua_push_handle(L, 1, found.items[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    return 1;
}

static int census_retained(lua_State *L)
{
    mj_census *census = check_census(L);
    lua_pushinteger(L, (lua_Integer)mj_census_retained(census, check_live(L, census)));
    return 1;
}

static int census_dominator_tree(lua_State *L)
{
    mj_census *census = check_census(L);
    mj_branches branches = mj_census_dominator_tree(census, (uint32_t)luaL_checkinteger(L, 2));
    lua_newtable(L);
    for (const mj_branch *branch = branches.items; branch < branches.items + branches.count; branch++) {
        lua_createtable(L, 0, 4);
        mj_lua_set_share(L, &branch->share);
        if (branch->depth) mj_lua_set_integer(L, "parent", branch->parent + 1);
        mj_lua_append(L);
    }
    return 1;
}

static int census_blocks(lua_State *L)
{
    mj_census *census = check_census(L);
    mj_block_shares blocks = mj_census_blocks(census, lua_toboolean(L, 2));
    lua_newtable(L);
    for (const mj_block_share *block = blocks.items; block < blocks.items + blocks.count; block++) {
        lua_createtable(L, 0, 8);
        mj_lua_set_share(L, &block->share);
        mj_lua_set_string(L, "use", use_names[block->use]);
        mj_lua_set_integer(L, "address", (lua_Integer)block->address);
        set_ref(L, "ref", block->owner);
        mj_lua_set_string(L, "hold", block->is_lost ? "lost" : hold_names[block->hold]);
        mj_lua_append(L);
    }
    return 1;
}

static int census_metaspace(lua_State *L)
{
    mj_class_shares shares = mj_census_metaspace(check_census(L));
    lua_newtable(L);
    for (const mj_class_share *share = shares.items; share < shares.items + shares.count; share++) {
        lua_createtable(L, 0, 8);
        mj_lua_set_share(L, &share->share);
        set_ref(L, "ref", share->owner);
        mj_lua_set_string(L, "loader", share->loader_class);
        mj_lua_set_boolean(L, "is_permanent", share->is_permanent);
        mj_lua_set_boolean(L, "is_hidden", share->is_hidden);
        mj_lua_append(L);
    }
    return 1;
}

static int census_threads(lua_State *L)
{
    mj_thread_shares threads = mj_census_threads(check_census(L));
    lua_newtable(L);
    for (const mj_thread_share *thread = threads.items; thread < threads.items + threads.count; thread++) {
        lua_createtable(L, 0, 12);
        mj_lua_set_string(L, "name", thread->name);
        mj_lua_set_string(L, "state", thread->state);
        mj_lua_set_boolean(L, "is_daemon", thread->is_daemon);
        mj_lua_set_boolean(L, "is_timed", thread->is_timed);
        mj_lua_set_integer(L, "bytes", (lua_Integer)thread->stack_size);
        mj_lua_set_trace(L, "site", thread->started_by);
        mj_lua_set_trace(L, "stack", thread->stack);
        mj_lua_set_string(L, "awaited", thread->awaited);
        mj_lua_set_string(L, "lock_owner", thread->lock_owner);
        mj_lua_set_boolean(L, "lock_owner_has_ended", thread->lock_owner_has_ended);
        mj_lua_append(L);
    }
    return 1;
}

void mj_lua_open_census(lua_State *L)
{
    static const luaL_Reg machine_methods[] = {{"census", machine_census}, {NULL, NULL}};
    static const luaL_Reg metamethods[] = {{"__gc", census_close}, {"__close", census_close}, {NULL, NULL}};
    static const luaL_Reg methods[] = {
        {"close", census_close},       {"is_current", census_is_current},
        {"group", census_group},       {"groups", census_groups},
        {"totals", census_totals},     {"group_of", census_group_of},
        {"ref", census_ref},           {"handle", census_handle},
        {"path", census_path},         {"classes", census_classes},
        {"sites", census_sites},       {"instances", census_instances},
        {"retained", census_retained}, {"dominator_tree", census_dominator_tree},
        {"blocks", census_blocks},     {"metaspace", census_metaspace},
        {"threads", census_threads},   {NULL, NULL},
    };
    mj_lua_add_methods(L, machine_methods);
    mj_lua_add_type(L, CENSUS, metamethods);
    luaL_getmetatable(L, CENSUS);
    luaL_newlib(L, methods);
    lua_setfield(L, -2, "__index");
    lua_pop(L, 1);
}
