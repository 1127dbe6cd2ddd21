#include "interp/boxes.h"

#include "classes/classes.h"
#include "classfile/descriptor.h"
#include "heap/heap.h"

typedef struct box_type {
    char letter;
    mj_known_class_id cls;
    mj_known_field_id value;
    const char *wider;
} box_type;

#define BOX(letter, name, wider) {letter, MJ_KNOWN_##name, MJ_FIELD_##name##_value, wider},
/* clang-format off */
static const box_type box_types[] = {
    BOX('I', Integer,   "JFD")
    BOX('J', Long,      "FD")
    BOX('Z', Boolean,   "")
    BOX('D', Double,    "")
    BOX('F', Float,     "D")
    BOX('C', Character, "IJFD")
    BOX('B', Byte,      "SIJFD")
    BOX('S', Short,     "IJFD")
};
/* clang-format on */

static const box_type *box_type_of(char letter)
{
    const box_type *type = box_types;
    while (type->letter != letter && type < &box_types[MJ_COUNT(box_types) - 1]) type++;
    MJ_ASSERT(type->letter == letter);
    return type;
}

mj_slot mj_primitive_read(const void *address, char letter)
{
    mj_slot value = {0};
    switch (letter) {
    case 'Z': value.i = *(const uint8_t *)address; break;
    case 'B': value.i = *(const int8_t *)address; break;
    case 'C': value.i = *(const uint16_t *)address; break;
    case 'S': value.i = *(const int16_t *)address; break;
    default: memcpy(&value, address, (size_t)mj_type_size(letter));
    }
    return value;
}

void mj_primitive_write(void *address, char letter, mj_slot value)
{
    switch (letter) {
    case 'Z': *(uint8_t *)address = value.i & 1; break;
    case 'B': *(int8_t *)address = (int8_t)value.i; break;
    case 'C':
    case 'S': *(uint16_t *)address = (uint16_t)value.i; break;
    default: memcpy(address, &value, (size_t)mj_type_size(letter));
    }
}

mj_object *mj_known_object_new(mj_thread *t, mj_known_class_id id)
{
    mj_class *cls = mj_known_class(t, id);
    return cls && mj_class_initialise(t, cls) ? mj_object_new(t, cls) : NULL;
}

mj_object *mj_known_array_new(mj_thread *t, mj_known_class_id element, int32_t length)
{
    mj_class *cls = mj_known_class(t, element);
    if (cls) cls = mj_class_array_of(t, cls);
    return cls ? mj_array_new(t, cls, length) : NULL;
}

mj_object *mj_multi_array_new(mj_thread *t, mj_class *cls, const int32_t *lengths, int count)
{
    MJ_SCOPE(t);
    mj_handle array = mj_local_ref(t, mj_array_new(t, cls, lengths[0]));
    for (int32_t i = 0; array && count > 1 && i < lengths[0]; i++) {
        const mj_object *row = mj_multi_array_new(t, cls->component, lengths + 1, count - 1);
        if (!row) return NULL;
        mj_array_store(mj_handle_get(array), i, row);
    }
    return mj_handle_get(array);
}

mj_object *mj_box(mj_thread *t, char letter, mj_slot value)
{
    const box_type *type = box_type_of(letter);
    mj_object *box = mj_known_object_new(t, type->cls);
    if (box) mj_primitive_write((char *)box + t->vm->known.offsets[type->value], letter, value);
    return box;
}

char mj_unbox(const mj_object *box, mj_slot *value)
{
    if (!box) return 0;
    const mj_known *known = &mj_vm_of(box)->known;
    for (const box_type *type = box_types; type < box_types + MJ_COUNT(box_types); type++) {
        if (known->classes[type->cls] != mj_class_of(box)) continue;
        *value = mj_primitive_read((const char *)box + known->offsets[type->value], type->letter);
        return type->letter;
    }
    return 0;
}

bool mj_widen(mj_slot *value, char from, char to)
{
    if (!from) return false;
    if (from == to) return true;
    if (!strchr(box_type_of(from)->wider, to)) return false;
    int64_t whole = from == 'J' ? value->j : value->i;
    if (to == 'J') value->j = whole;
    if (to == 'F') value->f = (float)whole;
    if (to == 'D') value->d = from == 'F' ? (double)value->f : (double)whole;
    return true;
}
