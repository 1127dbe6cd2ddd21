/* java.lang.String from C, and the table of interned strings, which holds them weakly.
 *
 * Every function here that takes a thread may collect, so text passed to one lies outside the heap. */
#ifndef MJ_CLASSES_STRINGS_H
#define MJ_CLASSES_STRINGS_H

#include "core/thread.h"

/* From UTF-8, modified or standard. */
mj_object *mj_string_new(mj_thread *t, const char *text);
mj_object *mj_string_from_utf8(mj_thread *t, const char *text, size_t length);
mj_object *mj_string_from_utf16(mj_thread *t, const uint16_t *units, size_t count);

mj_object *mj_string_intern_utf8(mj_thread *t, const char *text, size_t length);

/* String.intern. Does not collect. */
mj_object *mj_string_intern(mj_object *string);

/* In UTF-16 units. */
int32_t mj_string_length(const mj_object *string);
uint16_t mj_string_unit(const mj_object *string, int32_t index);

/* Adds the string in modified UTF-8. */
void mj_text_add_string(mj_text *text, const mj_object *string);

#endif
