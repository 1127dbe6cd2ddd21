/* Modules and packages, as far as access checks and the boot loader need them.
 *
 * The class library checks most of its arguments first; what it leaves to the VM is thrown here. Package
 * names are in internal form, and a NULL module handle stands for the one that each function names. */
#ifndef MJ_CLASSES_MODULES_H
#define MJ_CLASSES_MODULES_H

#include "core/thread.h"

/* `packages` is a String[] of dotted names; it, `version` and `location` may be null. Defining java.base
 * sets the module of the classes loaded before it. */
bool mj_module_define(mj_thread *t, mj_handle module, bool is_open, mj_handle version, mj_handle location,
                      mj_handle packages);

void mj_module_set_boot_unnamed(mj_thread *t, mj_handle module);

/* `to` may be NULL, for all unnamed modules. */
bool mj_module_add_reads(mj_thread *t, mj_handle from, mj_handle to);

typedef enum { MJ_EXPORT_TO_ONE, MJ_EXPORT_TO_UNNAMED, MJ_EXPORT_TO_ALL } mj_export;

/* `package` is a String with a dotted name. */
bool mj_module_add_export(mj_thread *t, mj_handle from, mj_handle package, mj_export scope, mj_handle to);

/* The name and version of a class's module, or NULL. */
const char *mj_class_module_name(const mj_class *cls);
const char *mj_class_module_version(const mj_class *cls);

bool mj_class_same_package(const mj_class *first, const mj_class *second);

/* Where the boot loader found classes of a package (a module's location, or a boot class path entry), or
 * NULL if it has loaded none. */
const char *mj_boot_package_location(mj_vm *vm, const char *package);

/* The packages from which the boot loader has loaded a class, as a String[] in a repeatable order. */
mj_object *mj_boot_package_names(mj_thread *t);

#endif
