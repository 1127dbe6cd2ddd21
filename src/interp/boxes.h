/* The containers in which C hands values to Java: boxes, and instances and arrays of known classes.
 *
 * Primitive types are named by their letters (descriptor.h). */
#ifndef MJ_INTERP_BOXES_H
#define MJ_INTERP_BOXES_H

#include "core/thread.h"

/* A zeroed instance, its class initialised, and an array of nulls. May collect. */
mj_object *mj_known_object_new(mj_thread *t, mj_known_class_id id);
mj_object *mj_known_array_new(mj_thread *t, mj_known_class_id element, int32_t length);

/* Nested arrays, `count` deep, as multianewarray makes them. No length is negative. May collect. */
mj_object *mj_multi_array_new(mj_thread *t, mj_class *cls, const int32_t *lengths, int count);

/* A new box, never one from valueOf's cache. May collect. */
mj_object *mj_box(mj_thread *t, char letter, mj_slot value);

/* Returns the type in a box, or 0 for null and any other object. */
char mj_unbox(const mj_object *box, mj_slot *value);

/* Converts `value` if the types are the same or the conversion is a widening one (JLS 5.1.2). `from` may
 * be mj_unbox's 0. */
bool mj_widen(mj_slot *value, char from, char to);

/* A primitive field or array element. */
mj_slot mj_primitive_read(const void *address, char letter);
void mj_primitive_write(void *address, char letter, mj_slot value);

#endif
