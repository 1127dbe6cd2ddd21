/* What the files of this folder share. Outside it, only the census reads these. docs/classes.md has the
 * design.
 *
 * 1. A class is built in an arena of its own, and nothing outside points to it until it is published.
 *    Publishing neither fails nor collects, so a failed definition only has to free that arena.
 * 2. A loader's dictionary keeps alive every class in it. Every name that a class resolves passes through
 *    its loader's dictionary, so whatever a class points to outlives it.
 * 3. Any call that takes a thread may let another thread do the same work first. Look again afterwards. */
#ifndef MJ_CLASSES_DETAILS_H
#define MJ_CLASSES_DETAILS_H

#include "classes/classes.h"
#include "classes/metaspace.h"
#include "classes/resolve.h"
#include "classfile/classpath.h"
#include "classfile/descriptor.h"
#include "classfile/image.h"
#include "core/throw.h"

#define MJ_INCOMPATIBLE "java/lang/IncompatibleClassChangeError"
#define MJ_ILLEGAL_ACCESS "java/lang/IllegalAccessError"
#define MJ_NO_CLASS "java/lang/NoClassDefFoundError"
#define MJ_LINKAGE "java/lang/LinkageError"

typedef struct mj_module {
    const char *name, *version, *location; /* no name in an unnamed module */
    mj_loader *loader;
    mj_handle object; /* NULL until defined, and in any unnamed module but the boot loader's */
    bool is_open, reads_unnamed;
    mj_table reads;         /* a set of modules */
    mj_table mentions;      /* the sets that it is in, so that it can leave them when it is unloaded */
    struct mj_module *next; /* of its loader */
} mj_module;

typedef struct mj_package {
    const mj_symbol *name;
    mj_module *module;
    const char *location; /* where the boot loader found a class of it */
    bool is_exported_to_all, is_exported_to_unnamed;
    mj_table exports; /* a set of modules */
} mj_package;

typedef struct mj_loader_details {
    mj_table dictionary;  /* from a name to the class that it has defined or initiated; no arrays */
    mj_table constraints; /* from a name to the constraint that it is under */
    mj_table packages;    /* by name */
    mj_module unnamed;    /* its `next` starts the named ones */
    mj_account account;
    const char *name; /* see mj_loader_name */
    bool is_reflective;
} mj_loader_details;

/* Bytes that alignment left unused, and that a later field may take. */
typedef struct mj_field_hole {
    uint32_t offset, size;
} mj_field_hole;

typedef struct mj_class_details {
    mj_arena arena; /* the class, its file and its members */
    const char *binary_name;
    uint16_t *field_index, *method_index; /* hash tables of positions plus one, made on demand */
    uint64_t visit;                       /* the last walk of interfaces that met it */

    uint32_t depth; /* the longest chain of supertypes above it */

    const mj_field_hole *holes;
    uint32_t hole_count, fields_end, mirror_size;
    bool is_contended; /* it or a superclass has @Contended padding */

    bool is_free;  /* the JDK's own, which metaspace does not charge for */
    bool is_magic; /* a MagicAccessorImpl, which is neither verified nor refused access */
    bool declares_defaults;
    mj_trace *defined_by; /* NULL if it is free, or sites are not recorded */

    mj_thread *initialiser;
    mj_queue waiting;
    const char *failure;     /* what its initialiser threw */
    mj_handle failure_trace; /* and from where */

    mj_class *nest_host;
    const char *nest_error; /* why it is not in the nest that it names */
    mj_table saved_errors;
} mj_class_details;

typedef struct mj_interned {
    mj_handle string; /* weak; NULL in an entry that was never used */
    uint64_t hash;
} mj_interned;

typedef struct mj_classes {
    const mj_image *image;
    mj_classpath *boot_path;
    mj_module java_base;
    MJ_VEC(const mj_package *) boot_packages; /* those with a location, oldest first */

    struct mj_pending *pending; /* the definitions that are loading their supertypes */
    mj_class_counts counts;
    uint64_t hidden_count, visits;
    MJ_VEC(char *) unloaded; /* names that have not been announced yet */

    const char *first_class, *first_source; /* the first that is not the JDK's, and where it came from */

    mj_selection no_selections;
    mj_table linkers[MJ_LINKER_INTERFACE + 1]; /* by descriptor */
    mj_metaspace metaspace;

    mj_interned *interned;
    size_t interned_count, interned_capacity;
} mj_classes;

/* ---- loader.c ---- */

/* `object` is NULL for the boot loader and its weak hidden classes. */
mj_loader *mj_loader_new(mj_vm *vm, const mj_object *object);

/* Enters a class in the dictionary. The constraints allow it. */
void mj_loader_record(mj_loader *loader, mj_class *cls);

/* Keeps `used` alive for as long as `owner`. */
void mj_loader_depend(mj_loader *owner, const mj_class *used);

/* Locks a loader that is not parallel capable, as HotSpot does around loading and defining. */
bool mj_loader_lock(mj_thread *t, const mj_loader *loader);
void mj_loader_unlock(mj_thread *t, const mj_loader *loader);

/* A copy of a string in an arena; NULL for NULL. */
const char *mj_keep_string(mj_arena *arena, const mj_object *string);

/* Moves text to an arena. */
const char *mj_keep_text(mj_arena *arena, mj_text *text);

/* ---- load.c ---- */

mj_class *mj_class_load_symbol(mj_thread *t, mj_loader *loader, const mj_symbol *name);

/* Hierarchies are walked by recursion. Throws StackOverflowError if the C stack is nearly full. */
bool mj_classes_have_stack(mj_thread *t);

/* ---- define.c ---- */

/* Defines a file of the image, in place and unchecked. */
mj_class *mj_class_define_trusted(mj_thread *t, const mj_symbol *name, mj_bytes bytes);

/* Logs a new class and raises its event. `source` may be NULL. */
void mj_class_announce(mj_thread *t, mj_class *cls, const char *source);

/* ---- origin.c ---- */

/* Call this before the supertypes are loaded, so that a program's main class is the first. */
mj_origin mj_class_find_origin(const mj_definition *definition, const mj_classfile *file);

/* ---- shape.c ---- */

mj_class_details *mj_class_details_new(mj_vm *vm);

/* A class in `details`, with its display and its superclass's vtable. It becomes a holder of `name`. */
mj_class *mj_class_new(mj_class_details *details, const mj_symbol *name, mj_loader *loader, mj_class *super,
                       uint32_t vtable_length, bool is_in_display);

/* Fills in all_interfaces, each after its own superinterfaces and the superclass's first. */
void mj_class_gather_interfaces(mj_class *cls);

/* Hands a class to `owner`. `mirror` is fresh, or NULL while there is no java.lang.Class yet. */
void mj_class_publish(mj_class *cls, mj_loader *owner, mj_object *mirror);

void mj_class_set_mirror(mj_class *cls, mj_object *mirror);

/* Frees a class, or as much of one as was built: `cls` and `file` may be NULL. */
void mj_class_free(mj_class_details *details, const mj_class *cls, const mj_classfile *file);

bool mj_class_make_primitive(mj_thread *t, char letter);

/* The innermost component of an array; any other class itself. */
const mj_class *mj_class_element(const mj_class *cls);

/* ---- layout.c ---- */

enum { MJ_STATICS_OFFSET = 112 };

/* Makes the fields, and all that the collector needs to know of an instance. */
void mj_class_lay_out(mj_class *cls);

/* ---- members.c ---- */

mj_method *mj_class_declared_method(const mj_class *cls, const mj_symbol *name, const mj_symbol *descriptor);

/* The first in `cls` and its superclasses that has none of the `excluded` flags. */
mj_method *mj_class_inherited_method(const mj_class *cls, const mj_symbol *name, const mj_symbol *descriptor,
                                     uint16_t excluded);

/* Whether an attribute that lists classes, such as NestMembers, has `name`. */
bool mj_class_lists(const mj_class *cls, const char *attribute, const mj_symbol *name);

/* ---- vtable.c ---- */

/* Makes the class for a file, with its methods and vtable. `package` is the one that it will be in. Sets
 * `overridden_final` if it overrides a final method. */
mj_class *mj_class_with_methods(mj_class_details *details, const mj_classfile *file, const mj_symbol *name,
                                mj_package *package, mj_class *super, const mj_method **overridden_final);

/* ---- select.c ---- */

/* The maximally specific superinterface method (JVMS 5.4.3.3), with a body if any has one, or NULL. If
 * several have, `conflict` is set. */
mj_method *mj_class_interface_method(const mj_class *cls, const mj_symbol *name, const mj_symbol *descriptor,
                                     bool *conflict);

bool mj_throw_conflict(mj_thread *t, const mj_class *cls, const mj_method *method);

/* ---- access.c ---- */

/* Each throws IllegalAccessError, or for a sealed or final supertype IncompatibleClassChangeError. */
bool mj_access_check_supertypes(mj_thread *t, const mj_class *cls);
bool mj_access_check_field(mj_thread *t, mj_class *caller, const mj_class *owner, const mj_field *field);
bool mj_access_check_method(mj_thread *t, mj_class *caller, const mj_class *owner, const mj_method *method);

/* ---- constraints.c ---- */

/* Throws if `loader` may not know `cls` by its name. Collects only then. */
bool mj_constraint_check_class(mj_thread *t, const mj_loader *loader, const mj_class *cls);

/* Called when `loader` has recorded `cls`. */
void mj_constraint_note(const mj_loader *loader, const mj_class *cls);

/* These impose the constraints of JVMS 5.4.3 and 5.4.2. */
bool mj_constrain_field(mj_thread *t, const mj_class *caller, const mj_field *field);
bool mj_constrain_method(mj_thread *t, const mj_class *caller, const mj_class *owner,
                         const mj_method *method);
bool mj_constrain_overrides(mj_thread *t, const mj_class *cls);

void mj_constraints_free(mj_loader *loader);

/* ---- modules.c ---- */

/* The package that a class of this name would be in, or NULL if the loader has none yet. */
mj_package *mj_package_find(const mj_loader *loader, const mj_symbol *class_name);

/* Makes it, in `module`. */
mj_package *mj_package_add(mj_module *module, const mj_symbol *class_name);

void mj_package_set_location(mj_package *package, const char *location);

/* Its java.lang.Module, which may not exist yet. */
mj_object *mj_module_object(const mj_module *module);

bool mj_module_reads(const mj_module *from, const mj_module *to);
bool mj_package_is_exported(const mj_package *package, const mj_module *to);

void mj_modules_free(mj_loader *loader);

/* ---- describe.c: HotSpot's words ---- */

/* "'app'", or "a.Loader @1b6d3586". */
const char *mj_loader_name(const mj_loader *loader);

/* "class", "abstract class" or "interface". */
const char *mj_class_kind(const mj_class *cls);

/* "A is in unnamed module of loader 'app'", and with `parent`, a custom loader's parent. */
void mj_class_describe(mj_text *text, const mj_class *cls, bool parent);

/* "'void a.B.run(int)'", quotes included. `holder` may be NULL. */
void mj_method_describe(mj_text *text, const mj_class *holder, const mj_symbol *name,
                        const mj_symbol *descriptor);

#endif
