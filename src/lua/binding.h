/* The Lua module "moonjar.core": the public C API, nearly call for call. Policy is in lua/moonjar/, and
 * lua/meta/core.lua describes what Lua sees.
 *
 * Each file of the binding is a part with one mj_lua_open_* function, listed in core.c.
 *
 * 1. The VM never calls Lua, so a Lua error never unwinds through it.
 * 2. A function holds no unowned memory across a Lua call that can raise. Scratch memory is a userdata. */
#ifndef MOONJAR_LUA_BINDING_H
#define MOONJAR_LUA_BINDING_H

#include <lauxlib.h>
#include <lua.h>

#include "moonjar/moonjar.h"

/* The userdata that owns a VM. Lua calls it a machine; the `vm` of scripts is a table around it. */
typedef struct mj_lua_machine {
    mj_vm *vm;             /* NULL once closed */
    const mj_event *event; /* what the latest resume returned, or NULL */
    bool launched;
} mj_lua_machine;

/* The parts. Each finds the module's table on top of the stack and leaves it there. It may be opened again
 * in the same state, because busted forgets loaded modules between spec files. */
void mj_lua_open_machine(lua_State *L);
void mj_lua_open_config(lua_State *L);
void mj_lua_open_event(lua_State *L);
void mj_lua_open_host(lua_State *L);

/* Adds methods to every machine. */
void mj_lua_add_methods(lua_State *L, const luaL_Reg *methods);

/* The argument at `index`. They raise an error if it is not a machine, or is closed. */
mj_lua_machine *mj_lua_check_machine(lua_State *L, int index);
mj_vm *mj_lua_check_vm(lua_State *L, int index);

/* Read the table at `index`. The result points into that table and into userdata that they push, so it
 * lasts while both stay on the stack. */
void mj_lua_check_config(lua_State *L, int index, mj_config *config);
void mj_lua_check_program(lua_State *L, int index, mj_program *program);

/* Set a field of the table on top of the stack. A NULL string sets nothing. */
void mj_lua_set_integer(lua_State *L, const char *key, lua_Integer value);
void mj_lua_set_boolean(lua_State *L, const char *key, bool value);
void mj_lua_set_string(lua_State *L, const char *key, const char *value);

/* Lua's names for the areas. It ends with NULL, as luaL_checkoption wants. */
extern const char *const mj_lua_area_names[];

/* Interrupts the VM that is running Java, and returns whether there is one. Safe in a signal handler. */
bool mj_lua_interrupt(void);

/* Lets `require` find "moonjar.core" and the Lua modules that are built in. */
void mj_lua_preload(lua_State *L);

/* Calls `require`, and pushes the module. */
void mj_lua_require(lua_State *L, const char *name);

#endif
