/* Running a VM, and turning what stopped it into a table. */
#include "lua/values.h"
#include "moonjar/hooks.h"

#define NAME(constant, name, always) name,
const char *const mj_lua_event_names[] = {MJ_EVENTS(NAME) NULL};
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

static void set_value(lua_State *L, const char *key, mj_value value)
{
    if (!value.type) return;
    mj_lua_push_value(L, 1, value, false);
    lua_setfield(L, -2, key);
}

static void set_values(lua_State *L, const mj_event *event)
{
    set_value(L, event->new_value.type ? "old" : "value", event->value);
    set_value(L, "new", event->new_value);
    if (event->field) mj_lua_set_string(L, "field", mj_facts_of_field(event->field).name);
    if (event->kind == MJ_EVENT_ARRAY_WRITE) mj_lua_set_integer(L, "index", event->index);
    if (!event->arguments) return;
    lua_createtable(L, (int)event->argument_count, 1);
    for (size_t i = 0; i < event->argument_count; i++) {
        mj_lua_push_value(L, 1, event->arguments[i], false);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    mj_lua_set_integer(L, "n", (lua_Integer)event->argument_count);
    lua_setfield(L, -2, "arguments");
}

static void set_subject(lua_State *L, const mj_event *event)
{
    mj_vm *vm = mj_lua_vm_at(L, 1);
    mj_ref object = event->object ? *event->object : 0;
    const mj_class *cls = event->cls ? event->cls : object ? mj_ref_class(vm, object) : NULL;
    if (cls) mj_lua_set_string(L, "class", mj_name_of_class(cls));
    if (event->method) mj_lua_set_string(L, "method", mj_facts_of_method(event->method).name);
    if (event->kind == MJ_EVENT_CLASS_LOAD) object = mj_facts_of_class(cls).mirror;
    if (!object) return;
    mj_lua_push_handle(L, 1, object);
    lua_setfield(L, -2, "object");
    if (event->kind == MJ_EVENT_THROW || event->kind == MJ_EVENT_UNCAUGHT)
        mj_lua_set_string(L, "message", mj_throwable_message(vm, object));
    if (event->kind == MJ_EVENT_THROW)
        mj_lua_set_boolean(L, "caught", mj_thread_would_catch(event->thread, object));
}

static const char *message_key(mj_event_kind kind)
{
    if (kind == MJ_EVENT_INSTRUCTION) return "opcode";
    return kind == MJ_EVENT_CLASS_UNLOAD || kind == MJ_EVENT_FREE ? "class" : "message";
}

static void set_details(lua_State *L, const mj_event *event)
{
    if (event->thread) mj_lua_set_string(L, "thread", mj_thread_name(event->thread));
    if (event->kind == MJ_EVENT_OOM) mj_lua_set_string(L, "area", mj_lua_area_names[event->area]);
    if (event->kind == MJ_EVENT_OOM) mj_lua_set_boolean(L, "can_retry", event->can_retry);
    if (event->message) mj_lua_set_string(L, message_key(event->kind), event->message);
    if (event->size) mj_lua_set_integer(L, "size", (lua_Integer)event->size);
    if (event->address) mj_lua_set_integer(L, "address", (lua_Integer)event->address);
    if (event->object_id) mj_lua_set_integer(L, "id", (lua_Integer)event->object_id);
    if (event->from) mj_lua_set_string(L, "from", event->from);
    if (event->to) mj_lua_set_string(L, "to", event->to);
    if (event->collection) set_collection(L, event->collection, event->kind == MJ_EVENT_GC_END);
    set_subject(L, event);
    set_values(L, event);
}

/* The most frequent kinds get no more than their listeners need. */
static void push_event(lua_State *L, const mj_event *event)
{
    bool is_brief = event->kind == MJ_EVENT_BREAKPOINT || event->kind == MJ_EVENT_OUTPUT ||
                    event->kind == MJ_EVENT_RETURN;
    lua_createtable(L, 0, is_brief ? 4 : 8);
    mj_lua_set_string(L, "event", mj_lua_event_names[event->kind]);
    if (event->thread) mj_lua_set_integer(L, "thread_id", (lua_Integer)mj_thread_id(event->thread));
    if (event->kind == MJ_EVENT_OUTPUT) {
        mj_lua_set_string(L, "stream", event->stream == 1 ? "stdout" : "stderr");
        lua_pushlstring(L, event->data, event->size);
        lua_setfield(L, -2, "data");
    } else if (event->thread) {
        mj_lua_push_frame(L, 1, event->thread);
        lua_setfield(L, -2, "frame");
    }
    if (!is_brief) set_details(L, event);
}

/* Returns the event, the first hook that it passed, and a list of any others. */
static int machine_resume(lua_State *L)
{
    mj_lua_machine *machine = mj_lua_check_machine(L, 1);
    running = machine->vm;
    const mj_event *event = machine->event = mj_resume(machine->vm);
    running = NULL;
    if (event->kind == MJ_EVENT_MAIN) machine->main = event->method;
    push_event(L, event);

    size_t count;
    const uint64_t *hooks = mj_hooks_matched(machine->vm, event, &count);
    if (count) lua_pushinteger(L, (lua_Integer)hooks[0]);
    if (count < 2) return 1 + (int)count;
    lua_createtable(L, (int)count - 1, 0);
    for (size_t i = 1; i < count; i++) {
        lua_pushinteger(L, (lua_Integer)hooks[i]);
        mj_lua_append(L);
    }
    return 3;
}

static int machine_watch(lua_State *L)
{
    mj_watch(mj_lua_check_vm(L, 1), luaL_checkoption(L, 2, NULL, mj_lua_event_names), lua_toboolean(L, 3));
    return 0;
}

static int machine_interrupt(lua_State *L)
{
    mj_interrupt(mj_lua_check_vm(L, 1));
    return 0;
}

void mj_lua_open_event(lua_State *L)
{
    static const luaL_Reg methods[] = {
        {"resume", machine_resume}, {"watch", machine_watch}, {"interrupt", machine_interrupt}, {NULL, NULL}};
    mj_lua_add_methods(L, methods);
}
