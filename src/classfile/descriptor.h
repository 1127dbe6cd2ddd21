/* Reading well-formed field and method descriptors (JVMS 4.3).
 *
 * A "type letter" is one of ZBCSIJFDV, or L for any reference, arrays included. */
#ifndef MJ_CLASSFILE_DESCRIPTOR_H
#define MJ_CLASSFILE_DESCRIPTOR_H

#include "base/text.h"

enum { MJ_MOST_DIMENSIONS = 255 };

static inline char mj_type_letter(const char *type)
{
    return (char)(*type == '[' ? 'L' : *type);
}

/* 0 for void, 2 for long and double, else 1. */
static inline int mj_type_slots(char letter)
{
    return letter == 'V' ? 0 : letter == 'J' || letter == 'D' ? 2 : 1;
}

/* Bytes in a field or array element. */
int mj_type_size(char letter);

/* "int" for I, and so on. */
const char *mj_type_keyword(char letter);

/* Just past the type that starts at `type`. Parameters are walked with
 *     for (const char *p = descriptor + 1; *p != ')'; p = mj_type_end(p)) */
const char *mj_type_end(const char *type);

const char *mj_descriptor_result(const char *descriptor);

/* Neither counts `this`. */
int mj_descriptor_slots(const char *descriptor);
int mj_descriptor_count(const char *descriptor);

/* Adds a type as source code spells it: "java.lang.String[]". */
void mj_text_add_type(mj_text *text, const char *type);

/* Adds a method as HotSpot's messages do: "void a.B.run(int, java.lang.String)". `holder` is an internal
 * name, or NULL to leave it out. */
void mj_text_add_method(mj_text *text, const char *holder, const char *name, const char *descriptor);

#endif
