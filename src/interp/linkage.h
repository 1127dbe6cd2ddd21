/* The constants and call sites that java.lang.invoke links (JVMS 5.4.3.5 and 5.4.3.6).
 *
 * The library's own bootstrap code does the work, so its allocations and hidden classes are HotSpot's.
 * Results are remembered, and are among the roots of the class's owner. All of these may collect. */
#ifndef MJ_INTERP_LINKAGE_H
#define MJ_INTERP_LINKAGE_H

#include "core/thread.h"

/* The value of any loadable entry, boxed if it is primitive. Never NULL on success, though the handle may
 * hold null. That of a plain number lasts only for the caller's scope. */
mj_handle mj_link_constant(mj_thread *t, mj_class *cls, uint16_t index);

/* A static method to call in place of a site, with one more argument if `appendix` is not NULL. */
typedef struct mj_linked_call {
    mj_method *target;
    mj_handle appendix;
} mj_linked_call;

/* The invokedynamic at `pc`, whose entry is `index`. */
const mj_linked_call *mj_link_call_site(mj_thread *t, mj_method *method, uint32_t pc, uint16_t index);

/* A call of `declared`, a signature-polymorphic method, through the entry `index` of `cls`. It may be one
 * that mj_method_linker provides. The receiver, if any, is the target's first argument. */
const mj_linked_call *mj_link_polymorphic(mj_thread *t, mj_class *cls, uint16_t index, mj_method *declared);

/* mj_method_linker for `descriptor` erased to the basic types, so that all the calls of one shape share a
 * linker. Does not collect. */
mj_method *mj_link_basic(mj_method *declared, const mj_symbol *descriptor);

/* The Class[] of a method descriptor's parameters, as `cls` sees them. */
mj_object *mj_parameter_types(mj_thread *t, const mj_class *cls, const mj_symbol *descriptor);

/* The mj_method, or for a field the mj_field, of a resolved MemberName. */
MJ_INLINE void *mj_member_target(const mj_object *member)
{
    return MJ_VALUE(void *, member, MemberName_vmtarget);
}

#endif
