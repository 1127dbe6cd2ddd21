#include "heap/walk.h"

#include "core/upcalls.h"
#include "heap/tlab.h"

static void visit_unless_null(mj_ref *slot, mj_visitor *visit, void *context)
{
    if (*slot) visit(slot, context);
}

void mj_thread_visit_roots(mj_thread *t, mj_visitor *visit, void *context)
{
    visit_unless_null(&t->object, visit, context);
    visit_unless_null(&t->exception, visit, context);
    visit_unless_null(&t->waiting_on, visit, context);
    for (mj_ref *slot = t->handles; slot < t->handles_top; slot++) visit_unless_null(slot, visit, context);
    mj_thread_visit_stack(t, visit, context);
}

void mj_heap_visit_roots(mj_vm *vm, mj_root_choice choice, mj_visitor *visit, void *context)
{
    /* Classes come before threads, as in HotSpot: the order decides what still fits in a survivor space. */
    if (choice == MJ_ROOTS_YOUNG) mj_roots_visit_young(vm, false, visit, context);
    for (mj_thread *t = vm->oldest_thread; t; t = t->newer) mj_thread_visit_roots(t, visit, context);
    visit_unless_null(&vm->heap->pending, visit, context);
    if (choice == MJ_ROOTS_YOUNG) return;
    mj_roots_visit(&vm->strong, visit, context);
    MJ_VEC_EACH (loader, &vm->loaders)
        if (choice == MJ_ROOTS_ALL || (*loader)->is_permanent)
            mj_roots_visit(&(*loader)->roots, visit, context);
    if (choice == MJ_ROOTS_ALL) mj_roots_visit(&vm->weak, visit, context);
}

void mj_space_walk(const mj_space *space, void (*visit)(mj_object *object, void *context), void *context)
{
    for (char *next = space->start; next < space->top;) {
        mj_object *object = (mj_object *)next;
        bool is_gap = object->hash == MJ_HASH_GAP;
        if (!is_gap) visit(object, context);
        next += is_gap ? (size_t)object->lock * 8 : mj_object_size(object);
    }
}

void mj_heap_walk(mj_vm *vm, void (*visit)(mj_object *object, void *context), void *context)
{
    for (mj_thread *t = vm->oldest_thread; t; t = t->newer) mj_tlab_mark_gap(&t->tlab);
    mj_space_walk(&vm->heap->old, visit, context);
    mj_space_walk(&vm->heap->eden, visit, context);
    mj_space_walk(&vm->heap->from, visit, context);
    for (mj_thread *t = vm->oldest_thread; t; t = t->newer) mj_tlab_erase_gap(&t->tlab);
}
