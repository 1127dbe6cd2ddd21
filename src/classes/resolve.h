/* Resolving symbolic references, and selecting methods (JVMS 5.4.3 to 5.4.6).
 *
 * `cls->resolved[index]` remembers a success: a class, field or method, or for a string and the entries that
 * interp/linkage.h resolves, a handle among the owner's roots. A LinkageError is remembered too, and thrown
 * again. Every function here that takes a thread may collect. */
#ifndef MJ_CLASSES_RESOLVE_H
#define MJ_CLASSES_RESOLVE_H

#include "core/thread.h"

mj_class *mj_resolve_class(mj_thread *t, mj_class *cls, uint16_t index);
mj_handle mj_resolve_string(mj_thread *t, mj_class *cls, uint16_t index);

/* How a member is used. A method handle and the matching instruction make the same checks. */
typedef struct mj_use {
    mj_reference_kind kind;
    mj_class *caller;        /* NULL to skip access checks and loader constraints */
    const mj_method *method; /* whose instruction it is, for the rules on final fields; else NULL */
} mj_use;

/* These check what the instruction requires (static or not, final fields, constructors), and for
 * invokespecial return the method that it selects. They link the class, but do not initialise it.
 * For a signature-polymorphic method they return the declaration, as MethodHandle.invoke(Object[]). */
mj_field *mj_resolve_field(mj_thread *t, const mj_use *use, uint16_t index);
mj_method *mj_resolve_method(mj_thread *t, const mj_use *use, uint16_t index);

/* The same without a constant pool, for method handles and JNI. */
mj_field *mj_resolve_field_in(mj_thread *t, const mj_use *use, mj_class *owner, const mj_symbol *name,
                              const mj_symbol *descriptor);
mj_method *mj_resolve_method_in(mj_thread *t, const mj_use *use, mj_class *owner, const mj_symbol *name,
                                const mj_symbol *descriptor);

/* Only the searches of JVMS 5.4.3.2 to 5.4.3.4: they check nothing, and return NULL without throwing. */
mj_field *mj_field_lookup(const mj_class *cls, const mj_symbol *name, const mj_symbol *descriptor);
mj_method *mj_method_lookup(const mj_class *cls, const mj_symbol *name, const mj_symbol *descriptor);

/* Throws IllegalAccessError unless `caller` may use `cls`. */
bool mj_class_check_access(mj_thread *t, const mj_class *caller, const mj_class *cls);

bool mj_method_is_polymorphic(const mj_method *method);

/* For `declared`, which is invokeBasic or a linkTo* method, the synthetic method with this descriptor that
 * the interpreter runs itself. For any other method, NULL. Does not collect. */
mj_method *mj_method_linker(mj_method *declared, const mj_symbol *descriptor);

/* The method that a virtual or interface call of `declared` runs on an instance of `receiver`. It throws if
 * there is none, or if `receiver` does not implement `declared`'s interface. An interface method's answer is
 * kept in `receiver->selections`. It collects only when it throws. */
mj_method *mj_method_select(mj_thread *t, mj_class *receiver, mj_method *declared);

/* For references that others resolve. `key` is a constant-pool index, or any number above 65535 that names
 * a call site. The first throws again an error that was saved, and returns true if there was none. The
 * second saves the pending exception, if it is a LinkageError, and returns false. */
bool mj_resolve_check_saved(mj_thread *t, mj_class *cls, uint64_t key);
bool mj_resolve_save_error(mj_thread *t, mj_class *cls, uint64_t key);

#endif
