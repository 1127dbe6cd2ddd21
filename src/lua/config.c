/* Reads mj_config and mj_program from Lua tables of the same shape, and shows Lua the table of options. */
#include <string.h>

#include "lua/binding.h"

typedef struct option {
    const char *name, *kind;
    int64_t initial;
    const char *help;
} option;

#define KIND_SIZE "size"
#define KIND_NUMBER "number"
#define KIND_BOOLEAN "boolean"
#define KIND_PERCENT "percent"
#define KIND_TEXT "text"
#define ROW(name, kind, initial, help) {#name, KIND_##kind, initial, help},
static const option options[] = {MJ_OPTIONS(ROW)};
#undef ROW

static const struct {
    const char *name;
    unsigned bit;
} logs[] = {
    {"gc", MJ_LOG_GC},           {"gc_details", MJ_LOG_GC_DETAILS}, {"gc_heap", MJ_LOG_GC_HEAP},
    {"gc_ages", MJ_LOG_GC_AGES}, {"class_load", MJ_LOG_CLASS_LOAD}, {"class_unload", MJ_LOG_CLASS_UNLOAD},
};

/* Pushes a field, and returns whether it is there. Raises an error if it has another type. */
static bool push_field(lua_State *L, int table, const char *key, int type)
{
    luaL_checkstack(L, 4, key);
    int found = lua_getfield(L, table, key);
    if (found != type && found != LUA_TNIL)
        luaL_error(L, "%s must be a %s, not a %s", key, lua_typename(L, type), lua_typename(L, found));
    return found == type;
}

/* Pops a string, which the table that it came from keeps alive. */
static const char *pop_string(lua_State *L, const char *key)
{
    if (lua_type(L, -1) != LUA_TSTRING) luaL_error(L, "%s takes text, not a %s", key, luaL_typename(L, -1));
    size_t size;
    const char *text = lua_tolstring(L, -1, &size);
    if (strlen(text) != size) luaL_error(L, "%s cannot hold a zero byte", key);
    lua_pop(L, 1);
    return text;
}

static const char *get_string(lua_State *L, int table, const char *key)
{
    lua_getfield(L, table, key);
    return pop_string(L, key);
}

static bool get_boolean(lua_State *L, int table, const char *key)
{
    push_field(L, table, key, LUA_TBOOLEAN);
    bool value = lua_toboolean(L, -1);
    lua_pop(L, 1);
    return value;
}

static int64_t get_integer(lua_State *L, int table, const char *key, int64_t otherwise)
{
    int whole = true;
    int64_t value = push_field(L, table, key, LUA_TNUMBER) ? lua_tointegerx(L, -1, &whole) : otherwise;
    if (!whole) luaL_error(L, "%s must be a whole number", key);
    lua_pop(L, 1);
    return value;
}

/* Pushes the list and an array with room for its items and a zeroed one after them. */
static void *push_array(lua_State *L, int table, const char *key, size_t item_size, size_t *count)
{
    *count = push_field(L, table, key, LUA_TTABLE) ? lua_rawlen(L, -1) : 0;
    size_t size = (*count + 1) * item_size;
    return memset(lua_newuserdatauv(L, size, 0), 0, size);
}

static const char *const *get_strings(lua_State *L, int table, const char *key)
{
    size_t count;
    const char **strings = push_array(L, table, key, sizeof *strings, &count);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, -2, (lua_Integer)i + 1);
        strings[i] = pop_string(L, key);
    }
    return strings;
}

static const mj_mount *get_mounts(lua_State *L, int table)
{
    size_t count;
    mj_mount *mounts = push_array(L, table, "mounts", sizeof *mounts, &count);
    for (size_t i = 0; i < count; i++) {
        lua_rawgeti(L, -2, (lua_Integer)i + 1);
        mounts[i].seen = get_string(L, -1, "seen");
        mounts[i].real = get_string(L, -1, "real");
        lua_pop(L, 1);
    }
    return mounts;
}

static void read_options(lua_State *L, int table, mj_config *config)
{
    if (!push_field(L, table, "options", LUA_TTABLE)) return;
    for (int i = 0; i < MJ_OPTION_COUNT; i++)
        config->options[i] = get_integer(L, -1, options[i].name, config->options[i]);
}

static void read_logs(lua_State *L, int table, mj_config *config)
{
    static const char *const outputs[MJ_LOG_OUTPUT_COUNT] = {"log", "error_log", "file_log"};
    for (int output = 0; output < MJ_LOG_OUTPUT_COUNT; output++) {
        if (!push_field(L, table, outputs[output], LUA_TTABLE)) continue;
        for (size_t i = 0; i < sizeof logs / sizeof *logs; i++)
            if (get_boolean(L, -1, logs[i].name)) config->logs[output].selection |= logs[i].bit;
        if (output == MJ_LOG_FILE) config->log_file = get_string(L, -1, "path");
        if (push_field(L, -1, "decorators", LUA_TSTRING))
            config->logs[output].decorators = pop_string(L, "decorators");
    }
}

static void read_captured(lua_State *L, int table, mj_config *config)
{
    static const char *const streams[] = {"stdin", "stdout", "stderr"};
    if (!push_field(L, table, "captured", LUA_TTABLE)) return;
    for (int i = 0; i < 3; i++) config->captured[i] = get_boolean(L, -1, streams[i]);
}

static void read_world(lua_State *L, int table, mj_config *config)
{
    config->fixed_world = get_boolean(L, table, "fixed_world");
    config->ends_at_deadlock = get_boolean(L, table, "ends_at_deadlock");
    config->mounts = get_mounts(L, table);
    if (!config->fixed_world) return;
    config->cwd = get_string(L, table, "cwd");
    config->environment = get_strings(L, table, "environment");
    config->start_time = get_integer(L, table, "start_time", config->start_time);
    config->pid = (int32_t)get_integer(L, table, "pid", config->pid);
    config->seeded_entropy = get_boolean(L, table, "seeded_entropy");
}

void mj_lua_check_config(lua_State *L, int index, mj_config *config)
{
    luaL_checktype(L, index, LUA_TTABLE);
    int table = lua_absindex(L, index);
    mj_config_init(config);
    read_options(L, table, config);
    config->java_home = get_string(L, table, "java_home");
    config->properties = get_strings(L, table, "properties");
    config->arguments = get_strings(L, table, "arguments");
    config->assertions = get_strings(L, table, "assertions");
    config->boot_classpath = get_strings(L, table, "boot_classpath");
    if (push_field(L, table, "heap_dump_path", LUA_TSTRING))
        config->heap_dump_path = pop_string(L, "heap_dump_path");
    read_logs(L, table, config);
    config->seed = (uint64_t)get_integer(L, table, "seed", 0);
    config->budget = (uint64_t)get_integer(L, table, "budget", 0);
    read_world(L, table, config);
    read_captured(L, table, config);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
}

void mj_lua_check_program(lua_State *L, int index, mj_program *program)
{
    static const char *const modes[] = {
        [MJ_LAUNCH_CLASS] = "class",
        [MJ_LAUNCH_JAR] = "jar",
        [MJ_LAUNCH_MODULE] = "module",
        [MJ_LAUNCH_SOURCE] = "source",
        NULL,
    };
    luaL_checktype(L, index, LUA_TTABLE);
    int table = lua_absindex(L, index);
    lua_getfield(L, table, "mode");
    program->mode = luaL_checkoption(L, -1, NULL, modes);
    program->name = get_string(L, table, "name");
    program->arguments = get_strings(L, table, "arguments");
}

/* core.options: each option by name, and also in the table's order. */
void mj_lua_open_config(lua_State *L)
{
    lua_createtable(L, MJ_OPTION_COUNT, MJ_OPTION_COUNT);
    for (int i = 0; i < MJ_OPTION_COUNT; i++) {
        lua_createtable(L, 0, 6);
        mj_lua_set_string(L, "name", options[i].name);
        mj_lua_set_string(L, "kind", options[i].kind);
        mj_lua_set_integer(L, "default", options[i].initial);
        mj_lua_set_integer(L, "least", mj_option_range_of(i).least);
        mj_lua_set_integer(L, "most", mj_option_range_of(i).most);
        mj_lua_set_string(L, "help", options[i].help);
        lua_pushvalue(L, -1);
        lua_rawseti(L, -3, i + 1);
        lua_setfield(L, -2, options[i].name);
    }
    lua_setfield(L, -2, "options");
    mj_lua_set_integer(L, "percent", MJ_PERCENT);
}
