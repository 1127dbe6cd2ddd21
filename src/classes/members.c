/* Finding fields and methods by name and descriptor. */
#include "classes/details.h"

/* Up to here a scan is as quick as an index, and needs no building. */
enum { FEW_MEMBERS = 16, ABSENT = -1 };

static uint32_t hash_of(const mj_symbol *name, const mj_symbol *descriptor)
{
    return name->hash + 31 * descriptor->hash;
}

static uint16_t *build_index(mj_arena *arena, const mj_member_info *members, uint32_t count, uint32_t mask)
{
    uint16_t *index = MJ_ARENA_ARRAY(arena, uint16_t, mask + 1);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t at = hash_of(members[i].name, members[i].descriptor) & mask;
        while (index[at]) at = (at + 1) & mask;
        index[at] = (uint16_t)(i + 1);
    }
    return index;
}

static int position_of(const mj_class *cls, const mj_member_info *members, uint32_t count, uint16_t **index,
                       const mj_symbol *name, const mj_symbol *descriptor)
{
    if (count <= FEW_MEMBERS) {
        for (uint32_t i = 0; i < count; i++)
            if (members[i].name == name && members[i].descriptor == descriptor) return (int)i;
        return ABSENT;
    }
    uint32_t mask = UINT32_MAX >> (__builtin_clz(count) - 1);
    if (!*index) *index = build_index(&cls->details->arena, members, count, mask);
    for (uint32_t at = hash_of(name, descriptor) & mask; (*index)[at]; at = (at + 1) & mask) {
        int position = (*index)[at] - 1;
        if (members[position].name == name && members[position].descriptor == descriptor) return position;
    }
    return ABSENT;
}

mj_method *mj_class_declared_method(const mj_class *cls, const mj_symbol *name, const mj_symbol *descriptor)
{
    if (!cls->file) return NULL;
    int position = position_of(cls, cls->file->methods, cls->method_count, &cls->details->method_index, name,
                               descriptor);
    return position == ABSENT ? NULL : &cls->methods[position];
}

mj_method *mj_class_inherited_method(const mj_class *cls, const mj_symbol *name, const mj_symbol *descriptor,
                                     uint16_t excluded)
{
    for (; cls; cls = cls->super) {
        mj_method *method = mj_class_declared_method(cls, name, descriptor);
        if (method && !(method->access & excluded)) return method;
    }
    return NULL;
}

/* In `cls` or its superinterfaces, each of which is searched once. */
static mj_field *field_in(const mj_class *cls, const mj_symbol *name, const mj_symbol *descriptor,
                          uint64_t visit)
{
    const mj_classfile *file = cls->file;
    if (!file || cls->details->visit == visit) return NULL;
    cls->details->visit = visit;
    int position =
        position_of(cls, file->fields, file->field_count, &cls->details->field_index, name, descriptor);
    mj_field *field = position == ABSENT ? NULL : &cls->fields[position];
    for (uint32_t i = 0; !field && i < cls->interface_count; i++)
        field = field_in(cls->interfaces[i], name, descriptor, visit);
    return field;
}

mj_field *mj_field_lookup(const mj_class *cls, const mj_symbol *name, const mj_symbol *descriptor)
{
    uint64_t visit = ++mj_vm_of(cls)->classes->visits;
    mj_field *field = NULL;
    for (; cls && !field; cls = cls->super) field = field_in(cls, name, descriptor, visit);
    return field;
}

bool mj_class_lists(const mj_class *cls, const char *attribute, const mj_symbol *name)
{
    const mj_classfile *file = cls->file;
    const uint8_t *list = file ? mj_attribute_find(file, file->attributes, attribute).data : NULL;
    for (size_t left = list ? mj_read_u16(list) : 0; left; left--)
        if (mj_constant_name(file, mj_read_u16(list + 2 * left)) == name) return true;
    return false;
}
