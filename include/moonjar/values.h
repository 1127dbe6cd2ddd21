/* Looking at objects and classes, and changing fields.
 *
 * 1. Nothing here runs Java, allocates in the heap or changes the run, but for the functions that set.
 * 2. A mj_ref, mj_class, mj_method or mj_field is good until the next mj_resume. To keep an object for
 *    longer, track it; to keep a class, track its mirror.
 * 3. Text that is returned is good until the next call that returns any. Class names are binary names. */
#ifndef MOONJAR_VALUES_H
#define MOONJAR_VALUES_H

#include "moonjar/memory.h"

/* ---- Following an object through collections ---- */

typedef struct mj_tracked mj_tracked;

/* The one record of an object, which is not null. It does not keep the object alive. */
mj_tracked *mj_track(mj_vm *vm, mj_ref object);

/* Once for each mj_track. It does not end a hold. */
void mj_untrack(mj_tracked *tracked);

/* Where the object is now, or 0 once it has been collected. */
mj_ref mj_tracked_object(const mj_tracked *tracked);

/* Keeps a live object alive until mj_release. `label` says who wants it, and is copied. Returns false, and
 * does nothing, if it is held already. */
bool mj_hold(mj_tracked *tracked, const char *label);
void mj_release(mj_tracked *tracked);

/* ---- Objects ---- */

mj_class *mj_ref_class(mj_vm *vm, mj_ref object);

/* The class that a java.lang.Class stands for. NULL for any other object, and for one not filled in yet. */
mj_class *mj_ref_mirrored(mj_vm *vm, mj_ref object);

/* A String in UTF-8. NULL for any other object, and for one whose constructor has not set its text. */
const char *mj_ref_text(mj_vm *vm, mj_ref object, size_t *length);

/* The value in a box such as Integer. Its type is 0 for any other object. */
mj_value mj_ref_unbox(mj_vm *vm, mj_ref object);

/* -1 for an object that is not an array. */
int32_t mj_ref_length(mj_vm *vm, mj_ref object);

/* The index is within the array. A value that is set suits its place; only Java checks that for itself. */
mj_value mj_element_get(mj_vm *vm, mj_ref array, int32_t index);
void mj_element_set(mj_vm *vm, mj_ref array, int32_t index, mj_value value);

/* The nearest field of that name in a class or its supertypes, or NULL. */
mj_field *mj_field_find(mj_class *cls, const char *name, bool is_static);

/* `object` has the field, or is ignored if that is static. */
mj_value mj_field_get(const mj_field *field, mj_ref object);
void mj_field_set(const mj_field *field, mj_ref object, mj_value value);

/* The message of a Throwable as its field has it, or what the VM would say of a null. May be NULL. */
const char *mj_throwable_message(mj_vm *vm, mj_ref throwable);

/* The `index`th frame, innermost first, of the stack that the VM gave a Throwable. NULL past the last. */
mj_method *mj_throwable_frame(mj_vm *vm, mj_ref throwable, int32_t index, int32_t *pc);

/* ---- Classes ---- */

typedef struct mj_class_facts {
    const char *name;
    const char *file;  /* its SourceFile, or NULL */
    const char *state; /* "loaded", "linked", "initialising", "erroneous" or "initialised" */
    mj_ref mirror, loader;
    mj_class *super, *component;
    mj_class *const *interfaces; /* all of them, each after those that it extends */
    uint32_t interface_count, field_count, method_count, constant_count;
    uint16_t access;
    char letter; /* of a primitive type; else L */
    bool is_hidden, is_jdk;
    mj_origin origin;
} mj_class_facts;

mj_class_facts mj_facts_of_class(const mj_class *cls);

/* Only the name, which is quicker. It is good for as long as the class. */
const char *mj_name_of_class(const mj_class *cls);

/* Whether a `cls` may be assigned to a `type`. */
bool mj_class_fits(const mj_class *cls, const mj_class *type);

/* The class that `loader`, a ClassLoader or 0, knows by a name, or NULL. Nothing is loaded. */
mj_class *mj_class_known_to(mj_vm *vm, mj_ref loader, const char *name);

/* These visit in the order of loading. The boot loader has no object and is left out. */
void mj_classes_visit(mj_vm *vm, void (*visit)(mj_class *cls, void *context), void *context);
void mj_loaders_visit(mj_vm *vm, void (*visit)(mj_ref loader, void *context), void *context);

typedef struct mj_member_facts {
    mj_class *holder;
    const char *name, *descriptor; /* good for as long as the class */
    uint16_t access;
    bool is_internal; /* the VM relies on its value, or gives calls of it a meaning of their own */
} mj_member_facts;

/* The members that a class declares, in the order of its file. */
mj_method *mj_method_at(mj_class *cls, uint32_t index);
mj_field *mj_field_at(mj_class *cls, uint32_t index);

mj_member_facts mj_facts_of_method(const mj_method *method);
mj_member_facts mj_facts_of_field(const mj_field *field);

/* The source line of a pc: -1 if unknown, and -2 in a native method. */
int mj_line_of(mj_method *method, int32_t pc);

/* The pc of the first instruction after `pc`, or -1 if there is none. Start with -1. */
int32_t mj_next_pc(mj_method *method, int32_t pc);

/* A pc as the class file has it. It differs from the VM's only in methods with jsr. */
int32_t mj_file_pc(mj_method *method, int32_t pc);

typedef struct mj_instruction_facts {
    const char *opcode, *operands; /* as javap writes them */
    uint16_t constant;             /* the entry that it uses, or 0 */
} mj_instruction_facts;

/* `pc` is one that mj_next_pc gave. */
mj_instruction_facts mj_facts_of_instruction(mj_method *method, int32_t pc);

typedef struct mj_constant_facts {
    const char *kind; /* as javap calls it, such as "Methodref"; NULL for an index that is unusable */
    mj_value number;  /* its type is 0 unless the entry is a number */
    const char *text; /* of any other entry: "java/lang/Object.<init>:()V" */
    size_t length;
    bool is_resolved;
} mj_constant_facts;

mj_constant_facts mj_facts_of_constant(const mj_class *cls, uint16_t index);

#endif
