/* The shapes of a loaded class, its members and its loader. src/classes fills them in.
 *
 * 1. A class and all that hangs from it live in its owner's arena, and go when the owner is unloaded.
 * 2. A class points only to classes that cannot be unloaded before it.
 * 3. A `mj_class *` does not keep its class alive; its mirror, an instance or a running method does. */
#ifndef MJ_CORE_CLASS_H
#define MJ_CORE_CLASS_H

#include "base/table.h"
#include "base/vec.h"
#include "classfile/code.h"
#include "core/queue.h"
#include "core/roots.h"

/* A local variable, an operand or a result. A long or double is in the first of its two slots, and
 * anything narrower than an int is held as one. */
typedef union mj_slot {
    uint64_t bits;
    int32_t i;
    int64_t j;
    float f;
    double d;
    mj_ref ref;
} mj_slot;

/* A method written in C. `args` are the frame's own slots, so `&args[0].ref` is a handle. */
typedef bool mj_builtin(mj_thread *t, mj_slot *args, mj_slot *result);

struct mj_field {
    mj_class *holder;
    const mj_symbol *name, *descriptor;
    const mj_member_info *info; /* NULL for a field that the VM injects, which Java cannot see */
    uint32_t offset;            /* in the instance or, if static, in the mirror */
    uint16_t access;
    char letter;     /* descriptor.h */
    bool is_exposed; /* see mj_observe_offset */
};

/* The signature-polymorphic methods that the interpreter itself provides (JVMS 2.9.3). */
typedef enum {
    MJ_LINKER_NONE,
    MJ_LINKER_INVOKE_BASIC,
    MJ_LINKER_STATIC,
    MJ_LINKER_SPECIAL,
    MJ_LINKER_VIRTUAL,
    MJ_LINKER_INTERFACE,
} mj_linker;

enum { MJ_NOT_VIRTUAL = -1 };

struct mj_method {
    struct mj_instruction *entry; /* where a call goes; `vm->untranslated` at first */
    const void *shortcut; /* if set, the handler that does its work with no frame (interp/shortcuts.c) */
    uint32_t locals_size; /* max_locals, or arg_slots if there is no code, times 8 */
    uint16_t arg_slots;   /* `this` included */
    uint16_t access;
    mj_class *holder;
    const mj_symbol *name, *descriptor;
    const mj_member_info *info; /* NULL for a linker */
    int32_t vtable_index;       /* MJ_NOT_VIRTUAL unless a class declares it and it is in the vtable */
    uint32_t accessor_offset;   /* of the field that its shortcut gets or sets */
    char result;                /* its type letter */
    uint8_t linker;             /* mj_linker */
    const mj_code *code;        /* read on demand: use mj_method_code */
    struct mj_translations *translations; /* src/interp's */
    mj_builtin *builtin;                  /* of a native method, once bound */
    mj_builtin *intrinsic;                /* see mj_intrinsic_find */
    struct mj_jni_binding *jni;           /* src/jdk's */
    struct mj_marks *watches;             /* src/observe's; NULL unless the method is watched */
    struct mj_marks *marks;               /* the same, kept once it has been */
};

/* How the collector finds an object's size and references. */
typedef enum {
    MJ_SHAPE_PLAIN,
    MJ_SHAPE_REFERENCE, /* a java.lang.ref.Reference; its runs leave out `referent`, but not `discovered` */
    MJ_SHAPE_LOADER,    /* a ClassLoader; its vmloader field, once set, is its mj_loader */
    MJ_SHAPE_MIRROR,    /* a Class; `static_refs` more references start at its class's instance_size */
    MJ_SHAPE_PRIMITIVE, /* int, void and so on, which have no instances */
    MJ_SHAPE_REF_ARRAY,
    MJ_SHAPE_PRIMITIVE_ARRAY,
} mj_shape;

typedef enum { MJ_STRONG, MJ_SOFT, MJ_WEAK, MJ_FINAL, MJ_PHANTOM } mj_strength;

typedef enum {
    MJ_CLASS_LOADED,
    MJ_CLASS_LINKED,
    MJ_CLASS_INITIALISING,
    MJ_CLASS_ERRONEOUS,
    MJ_CLASS_INITIALISED,
} mj_class_state;

/* Adjacent reference fields. */
typedef struct mj_ref_run {
    uint32_t offset, count;
} mj_ref_run;

/* What an interface method selects in one class. Filled on first use. */
typedef struct mj_selection {
    const mj_method *declared;
    mj_method *selected;
} mj_selection;

enum { MJ_DISPLAY_DEPTH = 8 };

struct mj_class {
    uint32_t instance_size; /* header included, rounded up to 8 */
    uint8_t shape;          /* mj_shape */
    uint8_t element_shift;  /* of an array: log2 of an element's size */
    uint8_t strength;       /* mj_strength, of a Reference */
    uint8_t state;          /* mj_class_state; arrays and primitives are born initialised */
    uint32_t run_count;
    uint8_t display_index; /* see mj_class_is_subtype */
    char letter;           /* the type letter of a primitive type; L for the rest */
    bool has_finalizer;    /* it has, or inherits, a finalize() that does more than return */
    bool is_hidden;
    const mj_ref_run *runs; /* inherited ones included */
    mj_loader *owner;       /* what it lives and dies with: `loader`, or a weak hidden class's own record */

    /* The superclass at each depth, itself included, with NULL below and in the last entry. An interface,
     * a deeper class or an array of references is in no display, and has MJ_DISPLAY_DEPTH as its index. */
    const mj_class *display[MJ_DISPLAY_DEPTH + 1];
    const mj_class *last_supertype; /* the latest answer of yes from mj_class_search_supertypes */

    /* An open-addressed table, first probed at mj_selection_home. It is never NULL. */
    mj_selection *selections;
    uint32_t selection_mask, selection_count;

    mj_handle mirror;    /* one of the owner's roots */
    mj_class *component; /* of an array */
    mj_class *array;     /* the class of arrays of this, once made */

    const mj_symbol *name; /* internal form: "java/lang/String", "[I", "int", "a/B$$Lambda$1+0x..." */
    mj_loader *loader;     /* the defining loader */
    mj_class *super;       /* Object for an interface or array */
    mj_class **interfaces; /* those it names itself */
    mj_class **all_interfaces;
    uint32_t interface_count, all_interface_count;
    mj_field *fields;   /* in class-file order, then the injected ones */
    mj_method *methods; /* in class-file order */
    uint32_t field_count, method_count;
    uint16_t access;
    uint16_t static_refs;
    uint8_t origin; /* mj_origin */

    const mj_classfile *file; /* NULL for arrays and primitives */
    void **resolved;          /* for each constant-pool entry; see classes/resolve.h */
    struct mj_package *package;
    struct mj_class_details *details; /* what only src/classes needs */
    struct mj_linked_calls *linked;   /* src/interp/linkage.c's */

    uint32_t vtable_length;
    mj_method *vtable[]; /* methods that classes declare; an interface's go through `selections` */
};

/* A class loader, or the record of one weak hidden class: the unit of unloading. */
struct mj_loader {
    mj_handle object;  /* the ClassLoader, one of `roots`; NULL for the boot loader */
    bool is_permanent; /* the boot, platform and application loaders: their roots are always strong */
    bool is_marked;    /* set by a full collection on the others that are alive */
    mj_roots roots;    /* mirrors, resolved constants, and the mirrors of classes that it depends on */
    mj_arena arena;
    MJ_VEC(mj_class *) classes;        /* those it owns, oldest first, arrays included */
    struct mj_loader_details *details; /* what only src/classes needs */
};

MJ_INLINE bool mj_class_is_array(const mj_class *cls)
{
    return cls->shape >= MJ_SHAPE_REF_ARRAY;
}

MJ_INLINE bool mj_class_is_interface(const mj_class *cls)
{
    return cls->access & MJ_ACC_INTERFACE;
}

MJ_INLINE bool mj_method_is_static(const mj_method *method)
{
    return method->access & MJ_ACC_STATIC;
}

MJ_INLINE uint32_t mj_selection_home(const mj_class *cls, const mj_method *declared)
{
    return (uint32_t)((uintptr_t)declared >> 3) * 0x9E3779B1U >> 16 & cls->selection_mask;
}

bool mj_class_search_supertypes(const mj_class *cls, const mj_class *type);

/* Whether a `cls` may be assigned to a `type`. */
MJ_INLINE bool mj_class_is_subtype(const mj_class *cls, const mj_class *type)
{
    if (cls->display[type->display_index] == type) return true;
    if (type->display_index < MJ_DISPLAY_DEPTH) return false;
    return cls == type || cls->last_supertype == type || mj_class_search_supertypes(cls, type);
}

/* A member that `cls` itself declares, or NULL. For the VM's own use: these compare text. */
mj_method *mj_class_method_named(const mj_class *cls, const char *name, const char *descriptor);
mj_field *mj_class_field_named(const mj_class *cls, const char *name);

/* Whether it is the boot or the platform loader, or was defined by one. */
bool mj_loader_is_jdk(const mj_loader *loader);
bool mj_class_is_jdk(const mj_class *cls);

/* What its SourceFile attribute says, or NULL. */
const mj_symbol *mj_class_source_file(const mj_class *cls);

/* NULL for a native or abstract method. The class has been linked. */
const mj_code *mj_method_code(mj_method *method);

/* Whether stack traces leave it out: it is @Hidden in the JDK, or its class is hidden. */
bool mj_method_is_hidden(const mj_method *method);

/* Whether it is the JDK's and is marked @CallerSensitive. */
bool mj_method_is_caller_sensitive(const mj_method *method);

#endif
