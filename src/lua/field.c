/* Reading and writing the fields and elements of Java objects. */
#include "lua/values.h"

/* What a key names in an object. */
typedef struct {
    mj_ref object;
    mj_field *field; /* NULL for an element */
    int32_t index;
} part;

static part check_element(lua_State *L, mj_vm *vm, mj_ref array, int key)
{
    int is_integer = 0;
    lua_Integer index = lua_type(L, key) == LUA_TNUMBER ? lua_tointegerx(L, key, &is_integer) : 0;
    int32_t length = mj_ref_length(vm, array);
    if (!is_integer)
        mj_lua_fail(L, "an array has elements from [0] and a length in #, but no %s", mj_lua_show(L, key));
    if (index < 0 || index >= length)
        mj_lua_fail(L, "index %I is out of bounds for length %d: the first is 0", index, (int)length);
    return (part){array, NULL, (int32_t)index};
}

/* With `is_static`, the object is the class whose field it is. */
static part check_part(lua_State *L, int machine, mj_ref object, int key, bool is_static)
{
    mj_vm *vm = mj_lua_vm_at(L, machine);
    if (mj_ref_length(vm, object) >= 0) return check_element(L, vm, object, key);
    mj_class *cls = is_static ? mj_ref_mirrored(vm, object) : mj_ref_class(vm, object);
    const char *name = lua_type(L, key) == LUA_TSTRING ? lua_tostring(L, key) : "";
    mj_field *field = mj_field_find(cls, name, is_static);
    if (!field && !is_static) field = mj_field_find(cls, name, true);
    if (field) return (part){object, field, 0};

    mj_lua_push_method(L, machine, "refuse_field");
    mj_lua_push_handle(L, machine, mj_facts_of_class(cls).mirror);
    lua_pushvalue(L, key);
    lua_pushboolean(L, is_static);
    lua_call(L, 4, 0);
    mj_lua_fail(L, "there is no such field");
}

static mj_value read_part(mj_vm *vm, part read)
{
    return read.field ? mj_field_get(read.field, read.object) : mj_element_get(vm, read.object, read.index);
}

void mj_lua_push_part(lua_State *L, int machine, mj_ref object, int key)
{
    part read = check_part(L, machine, object, key, false);
    mj_lua_push_value(L, machine, read_part(mj_lua_vm_at(L, machine), read), false);
}

/* The arguments are a machine, an object, a key and whether that names a static field. */
static part check_part_arguments(lua_State *L)
{
    if (lua_toboolean(L, 4)) mj_lua_check_class(L, 2);
    return check_part(L, 1, mj_lua_check_object(L, 2), 3, lua_toboolean(L, 4));
}

static int machine_get(lua_State *L)
{
    part read = check_part_arguments(L);
    mj_lua_push_value(L, 1, read_part(mj_lua_vm_at(L, 1), read), lua_toboolean(L, 5));
    return 1;
}

/* A field of a given class, which one of a subclass may hide. */
static int machine_get_declared(lua_State *L)
{
    mj_ref object = mj_lua_check_object(L, 2);
    mj_class *holder = mj_lua_check_class(L, 3);
    bool is_static = lua_toboolean(L, 5);
    const mj_field *field = mj_field_find(holder, luaL_checkstring(L, 4), is_static);
    luaL_argcheck(L, field && (is_static || mj_class_fits(mj_ref_class(mj_lua_vm_at(L, 1), object), holder)),
                  4, "no such field");
    mj_lua_push_value(L, 1, mj_field_get(field, object), false);
    return 1;
}

static int machine_set(lua_State *L)
{
    mj_lua_note_change(L);
    part written = check_part_arguments(L);
    mj_vm *vm = mj_lua_vm_at(L, 1);
    mj_value value = mj_lua_check_value(L, 5, read_part(vm, written).type);
    if (written.field)
        mj_field_set(written.field, written.object, value);
    else
        mj_element_set(vm, written.object, written.index, value);
    return 0;
}

static int machine_field(lua_State *L)
{
    part found = check_part_arguments(L);
    if (found.field) mj_lua_push_member(L, mj_facts_of_field(found.field));
    return found.field != NULL;
}

void mj_lua_open_field(lua_State *L)
{
    static const luaL_Reg methods[] = {
        {"get", machine_get}, {"get_declared", machine_get_declared},
        {"set", machine_set}, {"field", machine_field},
        {NULL, NULL},
    };
    mj_lua_add_methods(L, methods);
}
