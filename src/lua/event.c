/* Running a VM, and turning what stopped it into a table. */
#include "lua/binding.h"

#define NAME(constant, name, always) name,
static const char *const event_names[] = {MJ_EVENTS(NAME) NULL};
#undef NAME

/* The VM inside mj_resume. It is global for the sake of the signal handler. */
static mj_vm *volatile running;

bool mj_lua_interrupt(void)
{
    mj_vm *vm = running;
    if (vm) mj_interrupt(vm);
    return vm != NULL;
}

static void set_collection(lua_State *L, const mj_collection *collection, bool ended)
{
    mj_lua_set_string(L, "kind", collection->full ? "full" : "minor");
    mj_lua_set_string(L, "cause", collection->cause);
    if (!ended) return;
    mj_lua_set_integer(L, "before", (lua_Integer)collection->before);
    mj_lua_set_integer(L, "after", (lua_Integer)collection->after);
    mj_lua_set_integer(L, "copied", (lua_Integer)collection->copied);
    mj_lua_set_integer(L, "promoted", (lua_Integer)collection->promoted);
    mj_lua_set_integer(L, "threshold", collection->threshold);
    lua_createtable(L, MJ_MAX_AGE, 0);
    for (int age = 1; age <= MJ_MAX_AGE; age++) {
        lua_pushinteger(L, (lua_Integer)collection->ages[age]);
        lua_rawseti(L, -2, age);
    }
    lua_setfield(L, -2, "ages");
}

static void push_event(lua_State *L, const mj_event *event)
{
    lua_createtable(L, 0, 4);
    mj_lua_set_string(L, "event", event_names[event->kind]);
    if (event->kind == MJ_EVENT_OUTPUT) {
        mj_lua_set_string(L, "stream", event->stream == 1 ? "stdout" : "stderr");
        lua_pushlstring(L, event->data, event->size);
        lua_setfield(L, -2, "data");
        return;
    }
    if (event->kind == MJ_EVENT_OOM) mj_lua_set_string(L, "area", mj_lua_area_names[event->area]);
    if (event->message) mj_lua_set_string(L, "message", event->message);
    if (event->size) mj_lua_set_integer(L, "size", (lua_Integer)event->size);
    if (event->address) mj_lua_set_integer(L, "address", (lua_Integer)event->address);
    if (event->collection) set_collection(L, event->collection, event->kind == MJ_EVENT_GC_END);
}

static int machine_resume(lua_State *L)
{
    mj_lua_machine *machine = mj_lua_check_machine(L, 1);
    running = machine->vm;
    machine->event = mj_resume(machine->vm);
    running = NULL;
    push_event(L, machine->event);
    return 1;
}

static int machine_watch(lua_State *L)
{
    mj_watch(mj_lua_check_vm(L, 1), luaL_checkoption(L, 2, NULL, event_names), lua_toboolean(L, 3));
    return 0;
}

void mj_lua_open_event(lua_State *L)
{
    static const luaL_Reg methods[] = {{"resume", machine_resume}, {"watch", machine_watch}, {NULL, NULL}};
    mj_lua_add_methods(L, methods);
}
