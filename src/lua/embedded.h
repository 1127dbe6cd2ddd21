/* The Lua files that are built in, so that a binary needs nothing beside it and parses nothing at start.
 * tools/embed.lua writes the lists. Each ends with a NULL name. */
#ifndef MOONJAR_LUA_EMBEDDED_H
#define MOONJAR_LUA_EMBEDDED_H

#include <stddef.h>

typedef struct mj_lua_file {
    const char *name;
    const char *data;
    size_t size;
} mj_lua_file;

extern const mj_lua_file mj_lua_modules[];     /* "moonjar.vm": precompiled */
extern const mj_lua_file mj_lua_experiments[]; /* "oom/heap": as text, because users copy them */

#endif
