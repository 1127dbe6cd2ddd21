/* Java values, classes and frames on Lua's stack, for the parts of the binding.
 *
 * A function that pushes takes the index of the machine. One that checks expects the machine at index 1, as
 * it is in a machine's method, and raises an error that points at the script's line. */
#ifndef MOONJAR_LUA_VALUES_H
#define MOONJAR_LUA_VALUES_H

#include "lua/binding.h"
#include "moonjar/stacks.h"

/* ---- handle.c ---- */

/* Pushes nil for null, and a handle for anything else, a String too. It does not keep the object alive. */
void mj_lua_push_handle(lua_State *L, int machine, mj_ref object);

/* A String becomes a Lua string, unless `as_handle`. */
void mj_lua_push_value(lua_State *L, int machine, mj_value value, bool as_handle);

/* The object of a handle. If that has been collected, the first raises an error and the second gives 0. */
mj_ref mj_lua_check_object(lua_State *L, int index);
mj_ref mj_lua_opt_object(lua_State *L, int index);

/* Lua holds a class as the handle of its java.lang.Class. */
mj_class *mj_lua_check_class(lua_State *L, int index);

/* A value that lua/moonjar/vm/convert.lua has made fit for `type`. */
mj_value mj_lua_check_value(lua_State *L, int index, char type);

/* The first pushes a record of the handles that there are. The second pops one, after a restore, and makes
 * those handles good again. Any other reads as collected. The machine is at index 1. */
void mj_lua_save_handles(lua_State *L);
void mj_lua_restore_handles(lua_State *L);

/* ---- field.c ---- */

/* The field or element of `object` that the value at `key` names. */
void mj_lua_push_part(lua_State *L, int machine, mj_ref object, int key);

/* ---- class.c ---- */

/* A table of a field's or method's facts. The machine is at index 1. */
void mj_lua_push_member(lua_State *L, mj_member_facts member);

/* The method of `cls` at the position, counted from 1, that is at `index`. */
mj_method *mj_lua_check_method(lua_State *L, mj_class *cls, int index);

/* One entry of a `stack`: a plain table, which outlives the frame and the VM. */
void mj_lua_push_stack_entry(lua_State *L, mj_method *method, int32_t pc);

/* ---- frame.c ---- */

/* The thread's innermost frame, or nil. */
void mj_lua_push_frame(lua_State *L, int machine, mj_thread *t);

/* The thread with the id at `index`. The second gives NULL for nil and for a thread that has ended. */
mj_thread *mj_lua_check_thread(lua_State *L, int index);
mj_thread *mj_lua_opt_thread(lua_State *L, int index);

#endif
