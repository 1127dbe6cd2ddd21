#include "moonjar/placement.h"

#include <stdio.h>

#include "heap/spaces.h"
#include "jdk/runtime/runtime.h"

mj_thread *mj_read_tlab(mj_vm *vm, const mj_thread *previous, mj_tlab_facts *facts)
{
    mj_thread *t = previous ? previous->newer : vm->oldest_thread;
    while (t && !t->object) t = t->newer;
    if (!t) return NULL;
    const mj_tlab *tlab = &t->tlab;
    *facts = (mj_tlab_facts){
        .offset = tlab->start ? (uint64_t)(tlab->start - vm->heap->eden.start) : 0,
        .size = (uint64_t)(tlab->end - tlab->start),
        .used = (uint64_t)(tlab->top - tlab->start),
        .allocated = mj_thread_allocated(t),
        .refills = tlab->refills,
        .wasted = tlab->wasted,
        .outside = tlab->outside,
    };
    mj_text name = {.pool = &vm->pool};
    mj_text_add_thread_name(&name, t);
    snprintf(facts->thread, sizeof facts->thread, "%s", mj_text_string(&name));
    mj_text_free(&name);
    return t;
}

size_t mj_read_holes(mj_vm *vm, mj_hole *holes, size_t room)
{
    const mj_space *old = &vm->heap->old;
    size_t count = 0;
    for (size_t bin = 0; bin < MJ_BIN_COUNT; bin++) {
        MJ_VEC_EACH (ref, &vm->heap->free_list.bins[bin]) {
            const mj_object *hole = mj_object_at(vm, *ref);
            if (count < room)
                holes[count] = (mj_hole){(uint64_t)((char *)hole - old->start), mj_object_size(hole)};
            count++;
        }
    }
    if (!mj_space_free(old)) return count;
    if (count < room) holes[count] = (mj_hole){mj_space_used(old), mj_space_free(old)};
    return count + 1;
}
