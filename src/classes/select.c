/* Choosing the method that a call runs (JVMS 5.4.6). */
#include "classes/details.h"
#include "classes/resolve.h"

static mj_method *inheritable(const mj_class *interface, const mj_symbol *name, const mj_symbol *descriptor)
{
    mj_method *method = mj_class_declared_method(interface, name, descriptor);
    return method && !(method->access & (MJ_ACC_STATIC | MJ_ACC_PRIVATE)) ? method : NULL;
}

/* Marks each interface whose method one of its subinterfaces declares again, and returns the mark. */
static uint64_t mark_overridden(const mj_class *cls, const mj_symbol *name, const mj_symbol *descriptor)
{
    uint64_t visit = ++mj_vm_of(cls)->classes->visits;
    for (uint32_t i = cls->all_interface_count; i--;) {
        const mj_class *interface = cls->all_interfaces[i];
        if (interface->details->visit == visit || !inheritable(interface, name, descriptor)) continue;
        for (uint32_t j = 0; j < interface->all_interface_count; j++)
            interface->all_interfaces[j]->details->visit = visit;
    }
    return visit;
}

static mj_method *maximally_specific(const mj_class *interface, const mj_symbol *name,
                                     const mj_symbol *descriptor, uint64_t overridden)
{
    return interface->details->visit == overridden ? NULL : inheritable(interface, name, descriptor);
}

static bool is_abstract(const mj_method *method)
{
    return method->access & MJ_ACC_ABSTRACT;
}

mj_method *mj_class_interface_method(const mj_class *cls, const mj_symbol *name, const mj_symbol *descriptor,
                                     bool *conflict)
{
    uint64_t overridden = mark_overridden(cls, name, descriptor);
    mj_method *best = NULL;
    *conflict = false;
    for (uint32_t i = 0; i < cls->all_interface_count; i++) {
        mj_method *method = maximally_specific(cls->all_interfaces[i], name, descriptor, overridden);
        if (!method || (best && is_abstract(method))) continue;
        if (!best || is_abstract(best))
            best = method;
        else
            *conflict = true;
    }
    return best;
}

bool mj_throw_conflict(mj_thread *t, const mj_class *cls, const mj_method *method)
{
    mj_text message = {.pool = &t->vm->pool};
    mj_text_add(&message, "Conflicting default methods:");
    uint64_t overridden = mark_overridden(cls, method->name, method->descriptor);
    for (uint32_t i = 0; i < cls->all_interface_count; i++)
        if (maximally_specific(cls->all_interfaces[i], method->name, method->descriptor, overridden))
            mj_text_format(&message, " %s.%s", cls->all_interfaces[i]->name->text, method->name->text);
    return mj_throw_text(t, MJ_INCOMPATIBLE, &message);
}

static void add_modified_method(mj_text *text, const mj_method *method, const char *holder)
{
    mj_text_add(text, is_abstract(method) ? "'abstract " : "'");
    mj_text_add_method(text, holder, method->name->text, method->descriptor->text);
    mj_text_add(text, "'");
}

static MJ_COLD void throw_abstract(mj_thread *t, const mj_class *receiver, const mj_method *declared,
                                   const mj_method *selected)
{
    mj_text message = {.pool = &t->vm->pool};
    mj_text_format(&message,
                   "Receiver class %s does not define or inherit an implementation of the resolved method ",
                   mj_class_binary_name(receiver));
    add_modified_method(&message, declared, NULL);
    mj_text_format(&message, " of %s %s.", mj_class_kind(declared->holder),
                   mj_class_binary_name(declared->holder));
    if (selected != declared && !mj_class_is_interface(selected->holder)) {
        mj_text_add(&message, " Selected method is ");
        add_modified_method(&message, selected, selected->holder->name->text);
        mj_text_add(&message, ".");
    }
    mj_throw_text(t, "java/lang/AbstractMethodError", &message);
}

/* ---- The table of selections ---- */

/* The entry for `declared`, or the empty one where it belongs. */
static mj_selection *probe(const mj_class *cls, const mj_method *declared)
{
    uint32_t at = mj_selection_home(cls, declared);
    while (cls->selections[at].declared && cls->selections[at].declared != declared)
        at = (at + 1) & cls->selection_mask;
    return &cls->selections[at];
}

/* The interpreter probes once, so the table is kept at most an eighth full. */
static void remember(mj_class *cls, const mj_method *declared, mj_method *selected)
{
    enum { SPARSENESS = 8, SMALLEST = 16 };
    uint32_t capacity = cls->selection_mask + 1;
    if (++cls->selection_count * SPARSENESS > capacity) {
        const mj_selection *old = cls->selections;
        cls->selection_mask = MJ_MAX(2 * capacity, (uint32_t)SMALLEST) - 1;
        cls->selections = MJ_ARENA_ARRAY(&cls->details->arena, mj_selection, cls->selection_mask + 1);
        for (uint32_t i = 0; i < capacity; i++)
            if (old[i].declared) *probe(cls, old[i].declared) = old[i];
    }
    *probe(cls, declared) = (mj_selection){declared, selected};
}

static MJ_COLD mj_method *select_for_interface(mj_thread *t, mj_class *receiver, mj_method *declared)
{
    if (!mj_class_is_subtype(receiver, declared->holder)) {
        mj_throw(t, MJ_INCOMPATIBLE, "Class %s does not implement the requested interface %s",
                 mj_class_binary_name(receiver), mj_class_binary_name(declared->holder));
        return NULL;
    }
    const mj_symbol *name = declared->name, *descriptor = declared->descriptor;
    bool is_private = declared->access & MJ_ACC_PRIVATE, conflict = false;
    mj_method *selected =
        is_private ? declared
                   : mj_class_inherited_method(receiver, name, descriptor, MJ_ACC_STATIC | MJ_ACC_PRIVATE);
    if (!selected) selected = mj_class_interface_method(receiver, name, descriptor, &conflict);
    if (!selected) selected = declared;

    if (conflict) {
        mj_throw_conflict(t, receiver, declared);
    } else if (!is_private && !(selected->access & MJ_ACC_PUBLIC)) {
        mj_text message = {.pool = &t->vm->pool};
        mj_method_describe(&message, receiver, name, descriptor);
        mj_throw_text(t, MJ_ILLEGAL_ACCESS, &message);
    } else if (is_abstract(selected)) {
        throw_abstract(t, receiver, declared, selected);
    } else {
        remember(receiver, declared, selected);
        return selected;
    }
    return NULL;
}

mj_method *mj_method_select(mj_thread *t, mj_class *receiver, mj_method *declared)
{
    if (mj_class_is_interface(declared->holder)) {
        mj_method *selected = probe(receiver, declared)->selected;
        return selected ? selected : select_for_interface(t, receiver, declared);
    }
    mj_method *selected =
        declared->vtable_index == MJ_NOT_VIRTUAL ? declared : receiver->vtable[declared->vtable_index];
    if (!is_abstract(selected)) return selected;
    throw_abstract(t, receiver, declared, selected);
    return NULL;
}
