/* Sites and amounts of memory on Lua's stack, as plain tables that outlive the VM. */
#ifndef MOONJAR_LUA_SHARES_H
#define MOONJAR_LUA_SHARES_H

#include "lua/values.h"
#include "moonjar/memory.h"

extern const char *const mj_lua_origin_names[];

/* These set fields of the table on top of the stack. A NULL trace sets nothing. */
void mj_lua_set_trace(lua_State *L, const char *key, const mj_trace *trace);
void mj_lua_set_share(lua_State *L, const mj_share *share);

void mj_lua_push_shares(lua_State *L, mj_shares shares);

#endif
