/* Classes, their members and their constants, as tables; and what a Throwable says. */
#include <string.h>

#include "lua/shares.h"

static void push_class(lua_State *L, const mj_class *cls)
{
    mj_lua_push_handle(L, 1, cls ? mj_facts_of_class(cls).mirror : 0);
}

static void set_class(lua_State *L, const char *key, const mj_class *cls)
{
    push_class(L, cls);
    lua_setfield(L, -2, key);
}

static int machine_class_of(lua_State *L)
{
    mj_ref object = mj_lua_check_object(L, 2);
    push_class(L, mj_ref_class(mj_lua_vm_at(L, 1), object));
    return 1;
}

static int machine_is_class(lua_State *L)
{
    mj_ref object = mj_lua_check_object(L, 2);
    lua_pushboolean(L, mj_ref_mirrored(mj_lua_vm_at(L, 1), object) != NULL);
    return 1;
}

static int machine_class_facts(lua_State *L)
{
    mj_class_facts facts = mj_facts_of_class(mj_lua_check_class(L, 2));
    lua_newtable(L);
    mj_lua_set_string(L, "name", facts.name);
    mj_lua_set_string(L, "file", facts.file);
    mj_lua_set_string(L, "letter", (char[]){facts.letter, '\0'});
    mj_lua_set_integer(L, "access", facts.access);
    mj_lua_set_boolean(L, "hidden", facts.is_hidden);
    mj_lua_set_boolean(L, "jdk", facts.is_jdk);
    set_class(L, "super", facts.super);
    set_class(L, "component", facts.component);
    mj_lua_push_handle(L, 1, facts.loader);
    lua_setfield(L, -2, "loader");
    lua_createtable(L, (int)facts.interface_count, 0);
    for (uint32_t i = 0; i < facts.interface_count; i++) {
        push_class(L, facts.interfaces[i]);
        mj_lua_append(L);
    }
    lua_setfield(L, -2, "interfaces");
    return 1;
}

static int machine_class_state(lua_State *L)
{
    lua_pushstring(L, mj_facts_of_class(mj_lua_check_class(L, 2)).state);
    return 1;
}

static int machine_fits(lua_State *L)
{
    lua_pushboolean(L, mj_class_fits(mj_lua_check_class(L, 2), mj_lua_check_class(L, 3)));
    return 1;
}

static int machine_known_class(lua_State *L)
{
    mj_vm *vm = mj_lua_check_vm(L, 1);
    push_class(L, mj_class_known_to(vm, mj_lua_check_value(L, 3, 'L').ref, luaL_checkstring(L, 2)));
    return 1;
}

static void append_class(mj_class *cls, void *context)
{
    lua_State *L = context;
    if (!lua_isnil(L, 2) && strcmp(mj_name_of_class(cls), lua_tostring(L, 2)) != 0) return;
    push_class(L, cls);
    mj_lua_append(L);
}

static int machine_classes(lua_State *L)
{
    luaL_optstring(L, 2, NULL);
    lua_settop(L, 2);
    lua_newtable(L);
    mj_classes_visit(mj_lua_check_vm(L, 1), append_class, L);
    return 1;
}

static void append_name(mj_class *cls, void *context)
{
    const char *name = mj_name_of_class(cls);
    if (*name == '[') return;
    lua_pushstring(context, name);
    mj_lua_append(context);
}

static int machine_class_names(lua_State *L)
{
    lua_newtable(L);
    mj_classes_visit(mj_lua_check_vm(L, 1), append_name, L);
    return 1;
}

static void append_loader(mj_ref loader, void *context)
{
    mj_lua_push_handle(context, 1, loader);
    mj_lua_append(context);
}

static int machine_loaders(lua_State *L)
{
    lua_newtable(L);
    mj_loaders_visit(mj_lua_check_vm(L, 1), append_loader, L);
    return 1;
}

/* ---- Members and constants ---- */

void mj_lua_push_member(lua_State *L, mj_member_facts member)
{
    lua_createtable(L, 0, 8);
    mj_lua_set_string(L, "name", member.name);
    mj_lua_set_string(L, "descriptor", member.descriptor);
    mj_lua_set_integer(L, "access", member.access);
    mj_lua_set_boolean(L, "internal", member.is_internal);
    set_class(L, "holder", member.holder);
}

static int machine_fields(lua_State *L)
{
    mj_class *cls = mj_lua_check_class(L, 2);
    lua_newtable(L);
    for (uint32_t i = 0, count = mj_facts_of_class(cls).field_count; i < count; i++) {
        mj_lua_push_member(L, mj_facts_of_field(mj_field_at(cls, i)));
        mj_lua_append(L);
    }
    return 1;
}

static int machine_methods(lua_State *L)
{
    mj_class *cls = mj_lua_check_class(L, 2);
    lua_newtable(L);
    for (uint32_t i = 0, count = mj_facts_of_class(cls).method_count; i < count; i++) {
        mj_lua_push_member(L, mj_facts_of_method(mj_method_at(cls, i)));
        mj_lua_set_integer(L, "index", i + 1);
        mj_lua_append(L);
    }
    return 1;
}

mj_method *mj_lua_check_method(lua_State *L, mj_class *cls, int index)
{
    lua_Integer position = luaL_checkinteger(L, index);
    luaL_argcheck(L, position >= 1 && position <= mj_facts_of_class(cls).method_count, index,
                  "no such method");
    return mj_method_at(cls, (uint32_t)position - 1);
}

static int machine_instructions(lua_State *L)
{
    mj_method *method = mj_lua_check_method(L, mj_lua_check_class(L, 2), 3);
    lua_newtable(L);
    for (int32_t pc = -1; (pc = mj_next_pc(method, pc)) >= 0;) {
        mj_instruction_facts facts = mj_facts_of_instruction(method, pc);
        lua_createtable(L, 0, 6);
        mj_lua_set_string(L, "opcode", facts.opcode);
        mj_lua_set_string(L, "operands", facts.operands);
        if (facts.constant) mj_lua_set_integer(L, "index", facts.constant);
        mj_lua_set_integer(L, "pc", mj_file_pc(method, pc));
        mj_lua_set_integer(L, "line", mj_line_of(method, pc));
        mj_lua_append(L);
    }
    return 1;
}

static int machine_constants(lua_State *L)
{
    const mj_class *cls = mj_lua_check_class(L, 2);
    lua_newtable(L);
    for (uint32_t i = 1, count = mj_facts_of_class(cls).constant_count; i < count; i++) {
        mj_constant_facts constant = mj_facts_of_constant(cls, (uint16_t)i);
        if (!constant.kind) continue;
        lua_createtable(L, 0, 4);
        if (constant.text)
            lua_pushlstring(L, constant.text, constant.length);
        else
            mj_lua_push_value(L, 1, constant.number, false);
        lua_setfield(L, -2, "value");
        mj_lua_set_integer(L, "index", i);
        mj_lua_set_string(L, "kind", constant.kind);
        mj_lua_set_boolean(L, "resolved", constant.is_resolved);
        mj_lua_append(L);
    }
    return 1;
}

/* ---- Stacks ---- */

void mj_lua_push_stack_entry(lua_State *L, mj_method *method, int32_t pc)
{
    mj_member_facts member = mj_facts_of_method(method);
    mj_class_facts holder = mj_facts_of_class(member.holder);
    lua_createtable(L, 0, 5);
    mj_lua_set_string(L, "class", holder.name);
    mj_lua_set_string(L, "method", member.name);
    mj_lua_set_string(L, "file", holder.file);
    mj_lua_set_integer(L, "line", mj_line_of(method, pc));
    mj_lua_set_boolean(L, "jdk", holder.is_jdk);
    mj_lua_set_string(L, "origin", mj_lua_origin_names[holder.origin]);
}

static int machine_throwable(lua_State *L)
{
    mj_ref throwable = mj_lua_check_object(L, 2);
    mj_vm *vm = mj_lua_vm_at(L, 1);
    luaL_argcheck(L,
                  mj_class_fits(mj_ref_class(vm, throwable), mj_class_known_to(vm, 0, "java.lang.Throwable")),
                  2, "not a Throwable");
    lua_createtable(L, 0, 4);
    mj_lua_set_string(L, "class", mj_name_of_class(mj_ref_class(vm, throwable)));
    mj_lua_set_string(L, "message", mj_throwable_message(vm, throwable));
    lua_newtable(L);
    mj_method *method;
    for (int32_t i = 0, pc; (method = mj_throwable_frame(vm, throwable, i, &pc)); i++) {
        mj_lua_push_stack_entry(L, method, pc);
        mj_lua_append(L);
    }
    lua_setfield(L, -2, "stack");
    return 1;
}

void mj_lua_open_class(lua_State *L)
{
    static const luaL_Reg methods[] = {
        {"class_of", machine_class_of},
        {"is_class", machine_is_class},
        {"class_facts", machine_class_facts},
        {"class_state", machine_class_state},
        {"fits", machine_fits},
        {"known_class", machine_known_class},
        {"classes", machine_classes},
        {"class_names", machine_class_names},
        {"loaders", machine_loaders},
        {"fields", machine_fields},
        {"methods", machine_methods},
        {"instructions", machine_instructions},
        {"constants", machine_constants},
        {"throwable", machine_throwable},
        {NULL, NULL},
    };
    mj_lua_add_methods(L, methods);
}
