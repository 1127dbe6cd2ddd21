/* The few calls into libc, xxHash, libunistring and libzip that Lua's own libraries lack. */
#include <errno.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include <uniwidth.h>
#include <zip.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "lua/binding.h"

enum { LARGEST_MANIFEST = 16 << 20 };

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
    return luaL_fileresult(L, ours && (!(status.st_mode & 077) || chmod(path, S_IRWXU) == 0), path);
}

/* A full disk may show only on closing. */
static bool write_all(FILE *file, const char *text, size_t length)
{
    if (!file) return false;
    bool is_written = fwrite(text, 1, length, file) == length;
    return fclose(file) == 0 && is_written;
}

static int host_write_file(lua_State *L)
{
    size_t length;
    const char *name = luaL_checkstring(L, 1), *text = luaL_checklstring(L, 2, &length);
    struct stat old;
    bool exists = stat(name, &old) == 0;
    /* A device or a pipe cannot be replaced, and a file that is read-only must not be. */
    if (exists && (!S_ISREG(old.st_mode) || access(name, W_OK) != 0))
        return luaL_fileresult(L, write_all(fopen(name, "we"), text, length), name);

    char real[PATH_MAX];
    const char *path = realpath(name, real) ? real : name;
    const char *draft = lua_pushfstring(L, "%s.%d~", path, (int)getpid());
    FILE *file = fopen(draft, "wxe");
    if (file && exists) fchmod(fileno(file), old.st_mode);
    bool is_written = write_all(file, text, length) && rename(draft, path) == 0;
    int error = errno;
    if (file && !is_written) unlink(draft);
    errno = error;
    return luaL_fileresult(L, is_written, name);
}

static int discard_archive(lua_State *L)
{
    zip_t **archive = lua_touserdata(L, 1);
    if (*archive) zip_discard(*archive);
    return 0;
}

/* Pushes a slot for an archive, which is closed when the calling function ends. */
static zip_t **push_archive_slot(lua_State *L)
{
    zip_t **archive = lua_newuserdatauv(L, sizeof *archive, 0);
    *archive = NULL;
    luaL_newmetatable(L, "moonjar.archive");
    lua_pushcfunction(L, discard_archive);
    lua_setfield(L, -2, "__close");
    lua_setmetatable(L, -2);
    lua_toclose(L, -1);
    return archive;
}

static int fail(lua_State *L, const char *message)
{
    luaL_pushfail(L);
    lua_pushstring(L, message);
    return 2;
}

static int fail_to_open(lua_State *L, int code)
{
    zip_error_t error;
    char message[256];
    zip_error_init_with_code(&error, code);
    snprintf(message, sizeof message, "%s", zip_error_strerror(&error));
    zip_error_fini(&error);
    return fail(L, message);
}

static int host_read_manifest(lua_State *L)
{
    const char *path = luaL_checkstring(L, 1);
    zip_t **archive = push_archive_slot(L);
    int code;
    *archive = zip_open(path, ZIP_RDONLY, &code);
    if (!*archive) return fail_to_open(L, code);
    zip_stat_t entry;
    if (zip_stat(*archive, "META-INF/MANIFEST.MF", ZIP_FL_NOCASE, &entry) != 0) {
        lua_pushliteral(L, "");
        return 1;
    }
    if (entry.size > LARGEST_MANIFEST) return fail(L, "its manifest is larger than 16 MB");
    char *text = lua_newuserdatauv(L, entry.size, 0);
    zip_file_t *file = zip_fopen_index(*archive, entry.index, 0);
    if (!file) return fail(L, zip_strerror(*archive));
    zip_int64_t size = zip_fread(file, text, entry.size);
    zip_fclose(file);
    if (size != (zip_int64_t)entry.size) return fail(L, "its manifest cannot be unpacked");
    lua_pushlstring(L, text, entry.size);
    return 1;
}

void mj_lua_open_host(lua_State *L)
{
    static const luaL_Reg functions[] = {
        {"realpath", host_realpath},
        {"processors", host_processors},
        {"hash", host_hash},
        {"width", host_width},
        {"make_temporary_folder", host_make_temporary_folder},
        {"make_private_folder", host_make_private_folder},
        {"write_file", host_write_file},
        {"read_manifest", host_read_manifest},
        {NULL, NULL},
    };
    luaL_setfuncs(L, functions, 0);
}
