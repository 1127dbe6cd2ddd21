/* Sets of long-lived handles: the VM's strong and weak ones, and each loader's.
 *
 * Handles come in small blocks. A block that may hold a young object is on the VM's list of young blocks,
 * so a minor collection costs nothing for the many roots that have grown old. */
#ifndef MJ_CORE_ROOTS_H
#define MJ_CORE_ROOTS_H

#include "base/vec.h"
#include "moonjar/events.h"

struct mj_object;

/* Called with each slot that is not null. It may change the slot. */
typedef void mj_visitor(mj_ref *slot, void *context);

/* A zeroed set is empty and strong. It must lie inside the VM's range. */
typedef struct mj_roots {
    bool is_weak; /* its handles become null when their objects die */
    struct mj_root_block *blocks;
    MJ_VEC(mj_handle) unused;
} mj_roots;

/* Never NULL, even for a null object. Does not collect. */
mj_handle mj_roots_add(mj_roots *roots, const struct mj_object *object);

/* Changes what a handle from mj_roots_add holds. */
void mj_root_set(mj_handle root, const struct mj_object *object);

/* Gives a handle back to its set. `root` may be NULL. */
void mj_root_remove(mj_handle root);

/* The set that a handle from mj_roots_add belongs to. */
mj_roots *mj_roots_of(mj_handle root);

void mj_roots_free(mj_roots *roots);

void mj_roots_visit(mj_roots *roots, mj_visitor *visit, void *context);

/* Visits at least the slots that hold young objects, in all the VM's strong sets or in all its weak ones. */
void mj_roots_visit_young(mj_vm *vm, bool weak, mj_visitor *visit, void *context);

#endif
