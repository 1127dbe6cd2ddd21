/* The classes, fields and methods of the JDK that the VM knows by name. known_table.h lists them.
 *
 * Nothing is loaded ahead of need. A known class's offsets are filled in when the boot loader defines it,
 * so they are right whenever there is an instance to use them on. */
#ifndef MJ_CORE_KNOWN_H
#define MJ_CORE_KNOWN_H

#include "base/symbol.h"
#include "core/known_table.h"
#include "moonjar/events.h"

#define MJ_KNOWN_CLASS_ENUM(id, name) MJ_KNOWN_##id,
typedef enum { MJ_KNOWN_CLASSES(MJ_KNOWN_CLASS_ENUM) MJ_KNOWN_CLASS_COUNT } mj_known_class_id;

#define MJ_KNOWN_FIELD_ENUM(cls, name, ...) MJ_FIELD_##cls##_##name,
typedef enum {
    MJ_KNOWN_FIELDS(MJ_KNOWN_FIELD_ENUM) MJ_INJECTED_FIELDS(MJ_KNOWN_FIELD_ENUM) MJ_KNOWN_FIELD_COUNT
} mj_known_field_id;

#define MJ_KNOWN_METHOD_ENUM(cls, id, name, descriptor) MJ_METHOD_##cls##_##id,
typedef enum { MJ_KNOWN_METHODS(MJ_KNOWN_METHOD_ENUM) MJ_KNOWN_METHOD_COUNT } mj_known_method_id;

typedef struct mj_known {
    uint32_t offsets[MJ_KNOWN_FIELD_COUNT];
    mj_class *classes[MJ_KNOWN_CLASS_COUNT]; /* NULL until loaded */
    mj_method *methods[MJ_KNOWN_METHOD_COUNT];
    mj_class *primitives['Z' + 1], *primitive_arrays['Z' + 1]; /* by type letter */
    const mj_symbol *init, *clinit, *void_descriptor;          /* "<init>", "<clinit>" and "()V" */
} mj_known;

/* A known class that is sure to be loaded, such as Object, or else NULL. */
#define MJ_CLASS(vm, id) ((vm)->known.classes[MJ_KNOWN_##id])

void mj_known_init(mj_vm *vm);

/* Which known class a boot class of this name is, or MJ_KNOWN_CLASS_COUNT. */
static inline mj_known_class_id mj_known_id(const mj_symbol *name)
{
    return name->tag ? (mj_known_class_id)(name->tag - 1) : MJ_KNOWN_CLASS_COUNT;
}

/* The `index`th field to inject into a known class. Returns false past the last. */
bool mj_known_injected(mj_known_class_id id, int index, const char **name, const char **descriptor);

/* Records a boot class, known or not, once it is laid out. */
void mj_known_note(mj_vm *vm, mj_class *cls);

bool mj_known_method_is(const mj_method *method, mj_known_method_id id);

/* These load the class if need be, but do not initialise it. May collect. */
mj_class *mj_known_class(mj_thread *t, mj_known_class_id id);
mj_method *mj_known_method(mj_thread *t, mj_known_method_id id);

#endif
