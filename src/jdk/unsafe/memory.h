/* Unsafe's natives that work on whole blocks, and how it finds the bytes that a base and an offset name. */
#ifndef MJ_JDK_UNSAFE_MEMORY_H
#define MJ_JDK_UNSAFE_MEMORY_H

#include "jdk/builtins.h"
#include "offheap/offheap.h"

/* `place` is two arguments: an object and an offset in it, or null and an address. Returns where `size`
 * bytes there are, or throws and returns NULL if they are the VM's and not in a live block. */
MJ_INLINE void *mj_unsafe_locate(mj_thread *t, const mj_slot *place, uint64_t size, const char *verb)
{
    if (place[0].ref) return (char *)mj_object_at(t->vm, place[0].ref) + place[1].j;
    if (MJ_LIKELY(mj_offheap_allows(t->vm, place[1].bits, size))) return (void *)place[1].bits;
    mj_offheap_fault(t->vm, verb, place[1].bits, size);
    if (mj_offheap_settle(t)) mj_throw(t, "java/lang/InternalError", "bad %s of native memory", verb);
    return NULL;
}

mj_builtin mj_unsafe_allocate_memory, mj_unsafe_reallocate_memory, mj_unsafe_free_memory;
mj_builtin mj_unsafe_set_memory, mj_unsafe_copy_memory, mj_unsafe_copy_swap_memory;

#endif
