/* The Lua module "moonjar.terminal": line editing and Ctrl-C. Only the executable has it.
 * lua/meta/terminal.lua describes what Lua sees. */
#ifndef MOONJAR_CLI_TERMINAL_H
#define MOONJAR_CLI_TERMINAL_H

#include <lua.h>

int mj_terminal_open(lua_State *L);

#endif
