/* A library to preload, which makes chosen requests for the host's memory fail, and is also a Lua module.
 * With SCARCITY="AFTER TIMES" in the environment it counts from the start of the process. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <lauxlib.h>
#include <pwd.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t each);
void *__libc_realloc(void *block, size_t size);
void __libc_free(void *block);

static long long requests, after, times;
static long long blocks; /* in use, not counting Lua's */
static bool spares_lua;

static bool refuses(void)
{
    if (requests++ < after || !times) return false;
    times--;
    errno = ENOMEM;
    return true;
}

static void *count(void *block)
{
    blocks += block != NULL;
    return block;
}

/* The JDK's libnet aborts if it cannot have its table while it is being loaded. OpenSSL, from which libzip
 * takes a temporary name, crashes if it could not start. */
static bool is_spared(void *code)
{
    Dl_info found;
    return dladdr(code, &found) &&
           (strstr(found.dli_fname, "/libnet.so") || strstr(found.dli_fname, "/libcrypto.so"));
}

void *malloc(size_t size)
{
    return refuses() && !is_spared(__builtin_return_address(0)) ? NULL : count(__libc_malloc(size));
}

void *calloc(size_t number, size_t each)
{
    return refuses() && !is_spared(__builtin_return_address(0)) ? NULL : count(__libc_calloc(number, each));
}

/* glibc crashes if it cannot allocate while it reads nsswitch.conf. */
struct passwd *getpwuid(uid_t user)
{
    long long planned = times;
    times = 0;
    struct passwd *found = ((__typeof__(getpwuid) *)dlsym(RTLD_NEXT, "getpwuid"))(user);
    times = planned;
    return found;
}

void free(void *block)
{
    blocks -= block != NULL;
    __libc_free(block);
}

void *realloc(void *block, size_t size)
{
    if (!block) return malloc(size);
    return size && refuses() ? NULL : __libc_realloc(block, size);
}

void *mmap(void *address, size_t size, int access, int flags, int descriptor, off_t offset)
{
    if (refuses()) return MAP_FAILED;
    return (void *)syscall(SYS_mmap, address, size, access, flags, descriptor, offset);
}

int mprotect(void *address, size_t size, int access)
{
    return refuses() ? -1 : (int)syscall(SYS_mprotect, address, size, access);
}

static void *allocate_for_lua(void *context, void *block, size_t old_size, size_t size)
{
    if (size) return !spares_lua && refuses() ? NULL : __libc_realloc(block, size);
    __libc_free(block);
    return NULL;
}

/* plan(after, times, spares_lua) returns the requests since the last plan, and the blocks in use. */
static int plan(lua_State *L)
{
    after = luaL_checkinteger(L, 1);
    times = luaL_checkinteger(L, 2);
    spares_lua = lua_toboolean(L, 3);
    lua_pushinteger(L, requests);
    lua_pushinteger(L, blocks);
    requests = 0;
    return 2;
}

int luaopen_scarcity(lua_State *L)
{
    lua_setallocf(L, allocate_for_lua, NULL);
    lua_pushcfunction(L, plan);
    return 1;
}

static void report_requests(void)
{
    dprintf(STDERR_FILENO, "requests: %lld\n", requests);
}

/* It acts on this process, and not on those that it starts. */
__attribute__((constructor)) static void start(void)
{
    const char *given = getenv("SCARCITY");
    if (given && sscanf(given, "%lld %lld", &after, &times) == 2 && !times) atexit(report_requests);
    unsetenv("LD_PRELOAD");
}
