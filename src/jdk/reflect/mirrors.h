/* What the parts of reflection share: turning pieces of a class file into Java objects.
 *
 * Every function here that takes a thread may collect. Those that return a handle return NULL both for
 * "there is none" and on failure, as a JVM_* function does; the pending exception tells them apart. */
#ifndef MJ_JDK_REFLECT_MIRRORS_H
#define MJ_JDK_REFLECT_MIRRORS_H

#include "classes/classes.h"
#include "jdk/builtins.h"

#define MJ_ILLEGAL_ARGUMENT "java/lang/IllegalArgumentException"

/* A local handle for the mirror of `cls`, which may be NULL. Does not collect. */
mj_handle mj_reflect_class(mj_thread *t, const mj_class *cls);

/* The interned String of `symbol`, which may be NULL. */
mj_handle mj_reflect_symbol(mj_thread *t, const mj_symbol *symbol);

/* Stores the two Strings of the NameAndType entry `index` in `array`, from `position` on. */
bool mj_reflect_name_and_type(mj_thread *t, const mj_class *cls, uint16_t index, mj_handle array,
                              int32_t position);

/* An attribute of the class itself. Arrays and primitives have none. */
mj_bytes mj_class_attribute(const mj_class *cls, const char *name);

/* One of the `attributes` of `cls` or of a member of it, as a byte[]; and their Signature, as a String. */
mj_handle mj_reflect_attribute(mj_thread *t, const mj_class *cls, const uint8_t *attributes,
                               const char *name);
mj_handle mj_reflect_signature(mj_thread *t, const mj_class *cls, const uint8_t *attributes);

/* The length of an attribute that starts with a count; 0 if it is absent. */
static inline int mj_attribute_count(mj_bytes body)
{
    return body.data ? mj_read_u16(body.data) : 0;
}

/* The first `count` elements of an array of references: the array itself, if that is all of them. */
mj_handle mj_array_trim(mj_thread *t, mj_handle array, int32_t count);

/* Throws as reflection does unless `index` is an entry of the constant pool whose tag is in `tags`, a set
 * of MJ_TAG bits. */
bool mj_constant_check(mj_thread *t, const mj_classfile *file, int32_t index, uint32_t tags);
#define MJ_TAG(name) (1U << MJ_CONSTANT_##name)

/* Unboxes and widens a value that reflection was given, or throws IllegalArgumentException. */
bool mj_unbox_as(mj_thread *t, const mj_object *box, char letter, mj_slot *value);
bool mj_throw_type_mismatch(mj_thread *t);

/* Whether a call of `method` depends on the receiver's class. */
bool mj_method_dispatches(const mj_method *method);

bool mj_class_is_record(const mj_class *cls);

/* Whether it is final, and not even setAccessible allows a write. */
bool mj_field_is_trusted_final(const mj_field *field);

/* The access flags that mean something to Java. */
enum { MJ_FIELD_MODIFIERS = 0x50DF, MJ_METHOD_MODIFIERS = 0x1DFF, MJ_CLASS_MODIFIERS = 0x763F };

#endif
