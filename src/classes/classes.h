/* Loading, linking and initialising classes (JVMS 5).
 *
 * Names are in internal form. Every function here that takes a thread may collect. The caller keeps alive
 * the loaders and classes that it passes, usually by holding their objects in handles. */
#ifndef MJ_CLASSES_CLASSES_H
#define MJ_CLASSES_CLASSES_H

#include "core/upcalls.h"

/* Makes the boot loader, and opens the JDK's image. Needs no thread. */
bool mj_classes_init(mj_vm *vm, mj_error *error);

/* Loads Object, Class, String, ClassLoader, Module, Cloneable, Serializable, Throwable, Thread and the
 * Reference classes, makes the primitive types and their arrays, and gives them all mirrors. Runs no Java. */
bool mj_classes_bootstrap(mj_thread *t);

/* Closes what lies outside the VM's range. */
void mj_classes_close(mj_vm *vm);

/* The record of a ClassLoader, made on first use; the boot loader's for null. Does not collect. */
mj_loader *mj_loader_of(mj_vm *vm, mj_object *object);

/* A class that `loader` has defined or initiated, arrays included, or NULL. Does not collect. */
mj_class *mj_class_find_loaded(const mj_loader *loader, const mj_symbol *name);

/* Loads a class or array class. When there is none, mj_class_load throws NoClassDefFoundError. So that
 * callers can say it otherwise, mj_class_try_load leaves a loader's own exception as it is, and returns
 * NULL with nothing pending if the boot loader found no file or another returned the wrong class. */
mj_class *mj_class_load(mj_thread *t, mj_loader *loader, const char *name, size_t length);
mj_class *mj_class_try_load(mj_thread *t, mj_loader *loader, const char *name, size_t length);

/* Loads the type that a descriptor starts with, which may be primitive or void. */
mj_class *mj_class_of_type(mj_thread *t, mj_loader *loader, const char *type);

mj_class *mj_class_array_of(mj_thread *t, mj_class *component);

typedef struct mj_definition {
    mj_loader *loader;
    const char *name; /* what the file must call itself, or NULL; for a hidden class, the stem of its name */
    mj_bytes bytes;   /* outside the heap; they are copied */
    const char *source;
    mj_handle protection_domain, class_data;
    mj_class *nest_host; /* of a hidden class that joins a nest */
    bool is_hidden;
    bool is_strong; /* a hidden class that lives as long as its loader */
} mj_definition;

mj_class *mj_class_define(mj_thread *t, const mj_definition *definition);

/* Verifies and prepares it and its supertypes. */
bool mj_class_link(mj_thread *t, mj_class *cls);

/* Links it first. True at once if `t` is initialising it already (JVMS 5.5). */
bool mj_class_initialise(mj_thread *t, mj_class *cls);

/* The name as Class.getName gives it, in modified UTF-8. It lives as long as the class. */
const char *mj_class_binary_name(const mj_class *cls);

/* HotSpot's words for where two classes are, as in a ClassCastException: "A and B are in unnamed module of
 * loader 'app'", or "A is in ...; B is in ...". */
void mj_class_describe_pair(mj_text *text, const mj_class *first, const mj_class *second);

/* Never fails for a bad NestHost attribute, only for a VirtualMachineError. */
mj_class *mj_class_nest_host(mj_thread *t, mj_class *cls);

typedef struct mj_class_counts {
    uint64_t loaded, unloaded;
} mj_class_counts;

mj_class_counts mj_classes_counts(const mj_vm *vm);

#endif
