/* Threads, frames and their locals. A frame reads the stack only when it is asked, so making one is cheap. */
#include <string.h>

#include "lua/values.h"

#define FRAME "moonjar.Frame"
#define LOCALS "moonjar.Locals"

/* A frame, or its locals. Its user value is the machine. */
typedef struct {
    mj_lua_machine *machine;
    uint64_t restores; /* the machine's, when it was made */
    mj_place place;
} view;

static void push_view(lua_State *L, int machine, const mj_place *place, const char *type)
{
    mj_lua_machine *owner = lua_touserdata(L, machine);
    *(view *)lua_newuserdatauv(L, sizeof(view), 1) = (view){owner, owner->restores, *place};
    luaL_setmetatable(L, type);
    lua_pushvalue(L, machine);
    lua_setiuservalue(L, -2, 1);
}

void mj_lua_push_frame(lua_State *L, int machine, mj_thread *t)
{
    mj_place place;
    if (mj_place_top(t, &place))
        push_view(L, machine, &place, FRAME);
    else
        lua_pushnil(L);
}

static mj_vm *check_open(lua_State *L, const view *checked)
{
    if (!checked->machine->vm) mj_lua_fail(L, "the frame's VM is closed");
    if (checked->restores != checked->machine->restores)
        mj_lua_fail(L, "the frame is stale: the VM has gone back since");
    return checked->machine->vm;
}

static const mj_place *check_current(lua_State *L, const view *checked)
{
    if (!mj_place_is_current(check_open(L, checked), &checked->place))
        mj_lua_fail(L, "the frame is stale: its thread has run since");
    return &checked->place;
}

/* ---- Locals ---- */

/* Returns false for a name that is not in scope here. */
static bool check_variable(lua_State *L, const mj_place *place, int key, mj_variable *variable)
{
    if (lua_isinteger(L, key)) {
        lua_Integer slot = lua_tointeger(L, key);
        if (slot < 0 || slot >= mj_place_slot_count(place))
            mj_lua_fail(L, "the frame has %d slots, counted from 0, and no slot %I",
                        (int)mj_place_slot_count(place), slot);
        *variable = mj_variable_in(place, (uint16_t)slot);
        return true;
    }
    const char *name = lua_type(L, key) == LUA_TSTRING ? lua_tostring(L, key) : "";
    mj_variable_search search = mj_variable_named(place, name, variable);
    if (search != MJ_VARIABLE_UNKNOWN) return search == MJ_VARIABLE_FOUND;

    int names = 0;
    const char *shown = mj_lua_show(L, key);
    lua_pushstring(L, "");
    for (uint32_t slot = 0; slot < mj_place_slot_count(place); slot++) {
        const char *other = mj_variable_in(place, (uint16_t)slot).name;
        if (!other) continue;
        lua_pushfstring(L, "%s%s", names++ ? ", " : "here it has ", other);
        lua_concat(L, 2);
    }
    mj_member_facts method = mj_facts_of_method(place->method);
    mj_lua_fail(L, "%s.%s has no local %s: %s", mj_name_of_class(method.holder), method.name, shown,
                names ? lua_tostring(L, -1)
                      : "none here has a name, so compile with -g or use slots from [0]");
}

static void push_local(lua_State *L, int machine, const mj_place *place, int key, bool as_handle)
{
    mj_variable variable;
    bool is_in_scope = check_variable(L, place, key, &variable);
    mj_lua_push_value(L, machine, is_in_scope ? mj_variable_get(place, &variable) : (mj_value){0}, as_handle);
}

static int locals_index(lua_State *L)
{
    const mj_place *place = check_current(L, luaL_checkudata(L, 1, LOCALS));
    lua_getiuservalue(L, 1, 1);
    push_local(L, 3, place, 2, false);
    return 1;
}

/* Lua's side deals in frames. */
static int delegate_for_frame(lua_State *L, const char *method)
{
    const mj_place *place = check_current(L, luaL_checkudata(L, 1, LOCALS));
    lua_getiuservalue(L, 1, 1);
    push_view(L, lua_gettop(L), place, FRAME);
    lua_replace(L, 1);
    lua_pop(L, 1);
    return mj_lua_delegate(L, method);
}

static int locals_newindex(lua_State *L)
{
    return delegate_for_frame(L, "assign_local");
}

static int locals_pairs(lua_State *L)
{
    return delegate_for_frame(L, "each_local");
}

/* The machine's methods take a frame or its locals. */
static const mj_place *check_place_argument(lua_State *L)
{
    const view *checked = luaL_testudata(L, 2, LOCALS);
    if (!checked) checked = luaL_testudata(L, 2, FRAME);
    if (!checked) mj_lua_fail(L, "expected a handle, statics or a frame, not %s", mj_lua_show(L, 2));
    if (checked->machine != mj_lua_check_machine(L, 1)) mj_lua_fail(L, "the frame belongs to another VM");
    return check_current(L, checked);
}

static int machine_get_local(lua_State *L)
{
    push_local(L, 1, check_place_argument(L), 3, true);
    return 1;
}

static int machine_set_local(lua_State *L)
{
    mj_lua_note_change(L);
    const mj_place *place = check_place_argument(L);
    mj_variable variable;
    char type = (char)(check_variable(L, place, 3, &variable) ? mj_variable_get(place, &variable).type : 0);
    luaL_argcheck(L, type, 3, "the slot holds nothing");
    mj_variable_set(place, &variable, mj_lua_check_value(L, 4, type));
    return 0;
}

/* ---- Frames ---- */

static void push_variables(lua_State *L, const mj_place *place)
{
    lua_newtable(L);
    for (uint32_t slot = 0; slot < mj_place_slot_count(place); slot++) {
        mj_variable variable = mj_variable_in(place, (uint16_t)slot);
        char letter = mj_variable_get(place, &variable).type;
        if (!letter) continue;
        lua_createtable(L, 0, 4);
        mj_lua_set_integer(L, "slot", slot);
        mj_lua_set_string(L, "name", variable.name);
        mj_lua_set_string(L, "descriptor", variable.descriptor);
        mj_lua_set_string(L, "letter", (char[]){letter, '\0'});
        mj_lua_append(L);
    }
}

static void push_operands(lua_State *L, int machine, const mj_place *place)
{
    lua_Integer count = 0;
    lua_newtable(L);
    for (uint32_t i = 0; i < mj_place_operand_count(place); i++) {
        mj_value value = mj_place_operand(place, i);
        if (!value.type) continue;
        mj_lua_push_value(L, machine, value, false);
        lua_rawseti(L, -2, ++count);
    }
    if ((lua_Integer)lua_rawlen(L, -1) != count) mj_lua_set_integer(L, "n", count);
}

static void push_caller(lua_State *L, int machine, mj_place place)
{
    if (mj_place_to_caller(&place))
        push_view(L, machine, &place, FRAME);
    else
        lua_pushnil(L);
}

/* Where a frame was can be read after its thread has moved on. */
static const mj_place *check_method_known(lua_State *L, const view *checked)
{
    if (!mj_place_has_method(check_open(L, checked), &checked->place))
        mj_lua_fail(L, "the frame is stale: its thread has run, and classes have been unloaded, since");
    return &checked->place;
}

static bool push_position(lua_State *L, int machine, const mj_place *place, const char *key)
{
    mj_member_facts method = mj_facts_of_method(place->method);
    if (!strcmp(key, "line"))
        lua_pushinteger(L, mj_line_of(place->method, place->pc));
    else if (!strcmp(key, "pc"))
        lua_pushinteger(L, mj_file_pc(place->method, place->pc));
    else if (!strcmp(key, "class"))
        lua_pushstring(L, mj_name_of_class(method.holder));
    else if (!strcmp(key, "method"))
        lua_pushstring(L, method.name);
    else if (!strcmp(key, "descriptor"))
        lua_pushstring(L, method.descriptor);
    else if (!strcmp(key, "file"))
        lua_pushstring(L, mj_facts_of_class(method.holder).file);
    else if (!strcmp(key, "jdk"))
        lua_pushboolean(L, mj_facts_of_class(method.holder).is_jdk);
    else if (!strcmp(key, "holder"))
        mj_lua_push_handle(L, machine, mj_facts_of_class(method.holder).mirror);
    else
        return false;
    return true;
}

static int frame_index(lua_State *L)
{
    enum { MACHINE = 3 };
    const view *self = luaL_checkudata(L, 1, FRAME);
    const char *key = lua_type(L, 2) == LUA_TSTRING ? lua_tostring(L, 2) : "";
    lua_getiuservalue(L, 1, 1);
    if (!strcmp(key, "locals"))
        push_view(L, MACHINE, check_current(L, self), LOCALS);
    else if (!strcmp(key, "caller"))
        push_caller(L, MACHINE, *check_current(L, self));
    else if (!strcmp(key, "operands"))
        push_operands(L, MACHINE, check_current(L, self));
    else if (!strcmp(key, "variables"))
        push_variables(L, check_current(L, self));
    else if (!strcmp(key, "thread_id"))
        lua_pushinteger(L, (lua_Integer)self->place.thread_id);
    else if (!push_position(L, MACHINE, check_method_known(L, self), key))
        mj_lua_fail(L, "a frame has no %s: it has class, method, line, pc, locals, operands and caller",
                    mj_lua_show(L, 2));
    return 1;
}

static int frame_tostring(lua_State *L)
{
    const view *self = luaL_checkudata(L, 1, FRAME);
    if (!self->machine->vm || self->restores != self->machine->restores ||
        !mj_place_has_method(self->machine->vm, &self->place)) {
        lua_pushstring(L, "<stale frame>");
        return 1;
    }
    mj_member_facts method = mj_facts_of_method(self->place.method);
    int line = mj_line_of(self->place.method, self->place.pc);
    lua_pushfstring(L, line < 0 ? "%s.%s" : "%s.%s:%d", mj_name_of_class(method.holder), method.name, line);
    return 1;
}

/* ---- Threads ---- */

mj_thread *mj_lua_opt_thread(lua_State *L, int index)
{
    return mj_thread_with_id(mj_lua_check_vm(L, 1), (uint64_t)luaL_optinteger(L, index, 0));
}

mj_thread *mj_lua_check_thread(lua_State *L, int index)
{
    mj_thread *t = mj_lua_opt_thread(L, index);
    if (!t) mj_lua_fail(L, "the thread has ended");
    return t;
}

static int machine_top(lua_State *L)
{
    mj_thread *t = mj_lua_opt_thread(L, 2);
    if (!t) return 0;
    mj_lua_push_frame(L, 1, t);
    lua_pushstring(L, mj_thread_name(t));
    return 2;
}

static void push_stack(lua_State *L, mj_thread *t)
{
    mj_place place;
    lua_newtable(L);
    for (bool has_more = mj_place_top(t, &place); has_more; has_more = mj_place_to_caller(&place)) {
        mj_lua_push_stack_entry(L, place.method, place.pc);
        mj_lua_append(L);
    }
}

static int machine_stack(lua_State *L)
{
    push_stack(L, mj_lua_check_thread(L, 2));
    return 1;
}

static void push_thread(lua_State *L, const mj_thread *t)
{
    mj_thread_facts facts = mj_facts_of_thread(t);
    lua_newtable(L);
    mj_lua_set_integer(L, "id", (lua_Integer)mj_thread_id(t));
    mj_lua_set_string(L, "name", mj_thread_name(t));
    mj_lua_set_string(L, "state", facts.state);
    mj_lua_set_string(L, "owner", facts.owner ? mj_thread_name(facts.owner) : NULL);
    mj_lua_set_boolean(L, "daemon", facts.is_daemon);
    mj_lua_set_boolean(L, "timed", facts.is_timed);
    mj_lua_set_boolean(L, "host", facts.is_host);
    mj_lua_push_handle(L, 1, facts.object);
    lua_setfield(L, -2, "object");
    mj_lua_push_handle(L, 1, facts.waits_for);
    lua_setfield(L, -2, "waits_for");
    lua_newtable(L);
    for (size_t i = 0; i < facts.lock_count; i++) {
        mj_lua_push_handle(L, 1, mj_thread_lock(t, i));
        mj_lua_append(L);
    }
    lua_setfield(L, -2, "locks");
}

static int machine_threads(lua_State *L)
{
    mj_vm *vm = mj_lua_check_vm(L, 1);
    lua_newtable(L);
    for (mj_thread *t = NULL; (t = mj_thread_after(vm, t));) {
        push_thread(L, t);
        mj_lua_push_frame(L, 1, t);
        lua_setfield(L, -2, "frame");
        push_stack(L, t);
        lua_setfield(L, -2, "stack");
        mj_lua_append(L);
    }
    return 1;
}

void mj_lua_open_frame(lua_State *L)
{
    static const luaL_Reg frame[] = {{"__index", frame_index}, {"__tostring", frame_tostring}, {NULL, NULL}};
    static const luaL_Reg locals[] = {
        {"__index", locals_index}, {"__newindex", locals_newindex}, {"__pairs", locals_pairs}, {NULL, NULL}};
    static const luaL_Reg methods[] = {
        {"get_local", machine_get_local}, {"set_local", machine_set_local}, {"top", machine_top},
        {"stack", machine_stack},         {"threads", machine_threads},     {NULL, NULL},
    };
    mj_lua_add_type(L, FRAME, frame);
    mj_lua_add_type(L, LOCALS, locals);
    mj_lua_add_methods(L, methods);
}
