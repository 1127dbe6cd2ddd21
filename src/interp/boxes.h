/* Primitive values as the objects that wrap them. Types are named by their letters (descriptor.h). */
#ifndef MJ_INTERP_BOXES_H
#define MJ_INTERP_BOXES_H

#include "core/thread.h"

/* A new box, never one from valueOf's cache. May collect. */
mj_object *mj_box(mj_thread *t, char letter, mj_slot value);

/* Returns the type in a box, or 0 for null and any other object. */
char mj_unbox(const mj_object *box, mj_slot *value);

/* Converts `value` if the types are the same or the conversion is a widening one (JLS 5.1.2). */
bool mj_widen(mj_slot *value, char from, char to);

/* A primitive field or array element. */
mj_slot mj_primitive_read(const void *address, char letter);
void mj_primitive_write(void *address, char letter, mj_slot value);

#endif
