/* Writing a zip file, and reading its entries. */
#include <zip.h>

#include "lua/binding.h"

#define ARCHIVE "moonjar.zip"

static int archive_discard(lua_State *L)
{
    zip_t **archive = luaL_checkudata(L, 1, ARCHIVE);
    if (*archive) zip_discard(*archive);
    *archive = NULL;
    return 0;
}

static zip_t *check_archive(lua_State *L)
{
    zip_t **archive = luaL_checkudata(L, 1, ARCHIVE);
    luaL_argcheck(L, *archive, 1, "the archive is closed");
    return *archive;
}

static int fail(lua_State *L, zip_error_t *error)
{
    return mj_lua_refuse(L, zip_error_strerror(error));
}

static int open_zip(lua_State *L)
{
    static const char *const modes[] = {"r", "w", "a", NULL};
    static const int flags[] = {ZIP_RDONLY, ZIP_CREATE | ZIP_TRUNCATE, 0};
    const char *path = luaL_checkstring(L, 1);
    int mode = luaL_checkoption(L, 2, "r", modes);
    zip_uint64_t start = (zip_uint64_t)luaL_optinteger(L, 3, 0);
    zip_t **archive = lua_newuserdatauv(L, sizeof *archive, 0);
    zip_error_t error;
    zip_error_init(&error);
    zip_source_t *source = zip_source_file_create(path, start, -1, &error);
    *archive = source ? zip_open_from_source(source, flags[mode], &error) : NULL;
    luaL_setmetatable(L, ARCHIVE);
    if (*archive) return 1;
    zip_source_free(source);
    fail(L, &error);
    zip_error_fini(&error);
    return 2;
}

static int archive_add(lua_State *L)
{
    zip_t *archive = check_archive(L);
    const char *name = luaL_checkstring(L, 2);
    zip_source_t *source = zip_source_file(archive, luaL_checkstring(L, 3), 0, 0);
    if (source && zip_file_add(archive, name, source, ZIP_FL_ENC_GUESS | ZIP_FL_OVERWRITE) >= 0)
        return luaL_fileresult(L, true, NULL);
    zip_source_free(source);
    return fail(L, zip_get_error(archive));
}

static int archive_save(lua_State *L)
{
    zip_t *archive = check_archive(L);
    if (zip_close(archive) != 0) return fail(L, zip_get_error(archive));
    *(zip_t **)lua_touserdata(L, 1) = NULL;
    return luaL_fileresult(L, true, NULL);
}

static int archive_read(lua_State *L)
{
    zip_t *archive = check_archive(L);
    zip_stat_t entry;
    if (zip_stat(archive, luaL_checkstring(L, 2), ZIP_FL_ENC_RAW, &entry) != 0)
        return fail(L, zip_get_error(archive));
    if (entry.size > (zip_uint64_t)luaL_checkinteger(L, 3)) return mj_lua_refuse(L, "it is too large");
    luaL_Buffer text;
    char *bytes = luaL_buffinitsize(L, &text, entry.size + 1); /* reading past the end checks the CRC */
    zip_file_t *file = zip_fopen_index(archive, entry.index, 0);
    if (!file) return fail(L, zip_get_error(archive));
    zip_int64_t size = zip_fread(file, bytes, entry.size + 1);
    if (zip_fclose(file) == 0 && size == (zip_int64_t)entry.size) {
        luaL_pushresultsize(&text, entry.size);
        return 1;
    }
    return mj_lua_refuse(L, "its data does not match its checksum or size");
}

static int archive_names(lua_State *L)
{
    zip_t *archive = check_archive(L);
    zip_uint64_t least = (zip_uint64_t)luaL_optinteger(L, 2, 0);
    lua_newtable(L);
    for (zip_int64_t i = 0, count = zip_get_num_entries(archive, 0); i < count; i++) {
        zip_stat_t entry;
        if (zip_stat_index(archive, (zip_uint64_t)i, ZIP_FL_ENC_RAW, &entry) != 0 || entry.size < least)
            continue;
        lua_pushstring(L, entry.name);
        mj_lua_append(L);
    }
    return 1;
}

void mj_lua_open_archive(lua_State *L)
{
    static const luaL_Reg methods[] = {
        {"add", archive_add},
        {"save", archive_save},
        {"read", archive_read},
        {"names", archive_names},
        {"__close", archive_discard},
        {"__gc", archive_discard},
        {NULL, NULL},
    };
    lua_pushcfunction(L, open_zip);
    lua_setfield(L, -2, "open_zip");
    mj_lua_set_integer(L, "largest_class_file", MJ_LARGEST_CLASS_FILE);
    mj_lua_add_object_type(L, ARCHIVE, methods);
}
