/* The few calls into libc, xxHash and libunistring that Lua's own libraries lack. */
#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uniwidth.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lua/binding.h"
#include "moonjar/files.h"

static int host_realpath(lua_State *L)
{
    const char *path = luaL_checkstring(L, 1);
    char real[PATH_MAX];
    if (!realpath(path, real)) return luaL_fileresult(L, false, path);
    lua_pushstring(L, real);
    return 1;
}

static int host_processors(lua_State *L)
{
    cpu_set_t allowed;
    bool known = sched_getaffinity(0, sizeof allowed, &allowed) == 0;
    lua_pushinteger(L, known ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN));
    return 1;
}

static int host_is_finalizing(lua_State *L)
{
    lua_pushboolean(L, lua_gc(L, LUA_GCISRUNNING) < 0);
    return 1;
}

static int host_hash(lua_State *L)
{
    size_t size;
    const char *data = luaL_checklstring(L, 1, &size);
    XXH128_hash_t hash = XXH3_128bits(data, size);
    char digits[2 * sizeof hash + 1];
    snprintf(digits, sizeof digits, "%016llx%016llx", (unsigned long long)hash.high64,
             (unsigned long long)hash.low64);
    lua_pushstring(L, digits);
    return 1;
}

static int host_width(lua_State *L)
{
    size_t size;
    const char *text = luaL_checklstring(L, 1, &size);
    lua_pushinteger(L, u8_width((const uint8_t *)text, size, "UTF-8"));
    return 1;
}

static int host_temporary_folder(lua_State *L)
{
    lua_pushstring(L, mj_temporary_folder());
    return 1;
}

static int host_make_temporary_folder(lua_State *L)
{
    const char *prefix = luaL_checkstring(L, 1);
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%sXXXXXX", prefix);
    if (!mkdtemp(path)) return luaL_fileresult(L, false, prefix);
    lua_pushstring(L, path);
    return 1;
}

static int host_make_private_folder(lua_State *L)
{
    const char *path = luaL_checkstring(L, 1);
    struct stat status;
    if ((mkdir(path, S_IRWXU) != 0 && errno != EEXIST) || stat(path, &status) != 0)
        return luaL_fileresult(L, false, path);
    errno = S_ISDIR(status.st_mode) ? EACCES : ENOTDIR;
    bool ours = S_ISDIR(status.st_mode) && status.st_uid == geteuid();
    bool is_private = ours && (!(status.st_mode & 077) || chmod(path, S_IRWXU) == 0);
    return luaL_fileresult(L, is_private && access(path, W_OK) == 0, path);
}

static void write_text(FILE *file, void *L)
{
    fwrite(lua_tostring(L, 2), 1, lua_rawlen(L, 2), file);
}

static int host_write_file(lua_State *L)
{
    const char *name = luaL_checkstring(L, 1);
    luaL_checkstring(L, 2);
    return luaL_fileresult(L, mj_file_replace(name, DEFFILEMODE, write_text, L), name);
}

void mj_lua_open_host(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"realpath", host_realpath},
        {"processors", host_processors},
        {"is_finalizing", host_is_finalizing},
        {"hash", host_hash},
        {"width", host_width},
        {"temporary_folder", host_temporary_folder},
        {"make_temporary_folder", host_make_temporary_folder},
        {"make_private_folder", host_make_private_folder},
        {"write_file", host_write_file},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
