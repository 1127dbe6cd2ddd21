/* Linked into the build of `./dev coverage`, where it wraps two functions so that no process's lines are
 * lost.
 *
 * Each built-in Lua file has a file in MJ_COVERAGE_FOLDER with a byte for each line, set once the line has
 * run. Every process maps the same bytes, so they count however it ends. tools/coverage.lua reads them. */
#include <fcntl.h>
#include <limits.h>
#include <lua.h>
#include <search.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define BUILT_IN "=lua/moonjar/"

enum { MOST_FILES = 1024, MOST_LINES = 4096 };

void __gcov_dump(void);
_Noreturn void __real__exit(int status);
void __real_mj_lua_preload(lua_State *L);

/* NULL if it cannot be had, as when a spec has taken away the descriptors. */
static char *map_lines(const char *file)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", MJ_COVERAGE_FOLDER, file);
    int descriptor = open(path, O_RDWR);
    if (descriptor < 0) return NULL;
    char *lines = mmap(NULL, MOST_LINES, PROT_WRITE, MAP_SHARED, descriptor, 0);
    close(descriptor);
    return lines == MAP_FAILED ? NULL : lines;
}

static void note_line(lua_State *L, lua_Debug *place)
{
    lua_getinfo(L, "S", place);
    if (strncmp(place->source, BUILT_IN, strlen(BUILT_IN)) != 0) return;
    ENTRY *known = hsearch((ENTRY){.key = (char *)place->source}, FIND);
    if (!known) known = hsearch((ENTRY){strdup(place->source), map_lines(place->source + 1)}, ENTER);
    if (known->data && place->currentline < MOST_LINES) ((char *)known->data)[place->currentline] = 1;
}

void __wrap_mj_lua_preload(lua_State *L)
{
    hcreate(MOST_FILES);
    lua_sethook(L, note_line, LUA_MASKLINE, 0); /* coroutines inherit it */
    __real_mj_lua_preload(L);
}

/* gcov writes its counts from an exit handler, which a forked child skips. */
_Noreturn void __wrap__exit(int status)
{
    __gcov_dump();
    __real__exit(status);
}
