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
    const mj_method *main; /* once it is about to be called */
    bool launched;
    uint64_t changes;  /* that Lua has made to the run; see mj_lua_note_change */
    uint64_t restores; /* of a checkpoint; each makes the frames and handles from before it stale */
    uint64_t checkpoint_bytes;
} mj_lua_machine;

/* A machine's user values: a weak table of its handles, while it goes back those that it had by their
 * objects' ids, and the `vm` around it. */
enum { MJ_LUA_HANDLES = 1, MJ_LUA_AWAITED, MJ_LUA_OWNER, MJ_LUA_USER_VALUES = MJ_LUA_OWNER };

/* The parts. Each finds the module's table on top of the stack and leaves it there. It may be opened again
 * in the same state, because busted forgets loaded modules between spec files. */
void mj_lua_open_machine(lua_State *L);
void mj_lua_open_config(lua_State *L);
void mj_lua_open_event(lua_State *L);
void mj_lua_open_host(lua_State *L);
void mj_lua_open_jobs(lua_State *L);
void mj_lua_open_checkpoint(lua_State *L);
void mj_lua_open_archive(lua_State *L);
void mj_lua_open_handle(lua_State *L);
void mj_lua_open_field(lua_State *L);
void mj_lua_open_class(lua_State *L);
void mj_lua_open_frame(lua_State *L);
void mj_lua_open_hook(lua_State *L);
void mj_lua_open_errand(lua_State *L);
void mj_lua_open_placement(lua_State *L);
void mj_lua_open_shares(lua_State *L);
void mj_lua_open_census(lua_State *L);

/* Adds methods to every machine. */
void mj_lua_add_methods(lua_State *L, const luaL_Reg *methods);

/* Registers the metatable of a kind of userdata. */
void mj_lua_add_type(lua_State *L, const char *name, const luaL_Reg *metamethods);

/* Pushes a method of the `vm` around a machine, and then that `vm`. */
void mj_lua_push_method(lua_State *L, int machine, const char *name);

/* The body of a metamethod that Lua implements: calls a method of the `vm` with all the arguments. The first
 * is a userdata whose user value is its machine. */
int mj_lua_delegate(lua_State *L, const char *method);

/* Raises an error that points at the script's line. The format is lua_pushfstring's. */
_Noreturn void mj_lua_fail(lua_State *L, const char *format, ...);

/* Pushes nil and a message, for a function to return. Returns 2. */
int mj_lua_refuse(lua_State *L, const char *message);

/* Pushes and returns a value as a message shows it. */
const char *mj_lua_show(lua_State *L, int index);

/* The VM of a machine that has been checked already. */
static inline mj_vm *mj_lua_vm_at(lua_State *L, int index)
{
    return ((mj_lua_machine *)lua_touserdata(L, index))->vm;
}

/* Registers a kind of userdata whose metatable also holds its methods. */
void mj_lua_add_object_type(lua_State *L, const char *name, const luaL_Reg *methods);

/* The argument at `index`. They raise an error if it is not a machine, or is closed. */
mj_lua_machine *mj_lua_check_machine(lua_State *L, int index);
mj_vm *mj_lua_check_vm(lua_State *L, int index);

/* Every method that may change what the run does next calls this, so that a record of the run can tell where
 * running forward from a checkpoint stops being enough. The machine is at index 1. */
static inline void mj_lua_note_change(lua_State *L)
{
    mj_lua_check_machine(L, 1)->changes++;
}

/* Read the table at `index`. The result points into that table and into userdata that they push, so it
 * lasts while both stay on the stack. */
void mj_lua_check_config(lua_State *L, int index, mj_config *config);
void mj_lua_check_program(lua_State *L, int index, mj_program *program);

/* Set a field of the table on top of the stack. A NULL string sets nothing. */
void mj_lua_set_integer(lua_State *L, const char *key, lua_Integer value);
void mj_lua_set_boolean(lua_State *L, const char *key, bool value);
void mj_lua_set_string(lua_State *L, const char *key, const char *value);

/* Pops a value, and adds it to the list below it. */
void mj_lua_append(lua_State *L);

/* Lua's names for the areas and the events. They end with NULL, as luaL_checkoption wants. */
extern const char *const mj_lua_area_names[], *const mj_lua_space_names[], *const mj_lua_event_names[];

/* Interrupts the VM that is running Java, and returns whether there is one. Safe in a signal handler. */
bool mj_lua_interrupt(void);

/* Lets `require` find "moonjar.core" and the Lua modules that are built in. */
void mj_lua_preload(lua_State *L);

/* Calls `require`, and pushes the module. */
void mj_lua_require(lua_State *L, const char *name);

#endif
