/* A VM's address range. All of its state lives here, so closing it is one unmap.
 *
 *     0        mj_vm
 *     64M      card table     a byte for each 512 of the first 32G
 *     128M     pool           classes, translated code, tables, threads
 *     4G       heap           old first, then the young spaces
 *     32G      heap tables    what the collectors and the observers keep beside the heap
 *     48G      native         Unsafe's blocks, and what native libraries allocate
 *     112G     stacks         each thread's C stack, Java stack and handles
 *
 * 1. The range is aligned to its size, so any address in it leads to its VM.
 * 2. A reference is an offset over 8 and a class id is an offset, so one base register decodes both.
 * 3. All of it is mapped from the start, reads as zeros, and costs nothing until touched. */
#ifndef MJ_CORE_RANGE_H
#define MJ_CORE_RANGE_H

#include "base/error.h"

#define MJ_RANGE_CARDS (64 * MJ_MB)
#define MJ_RANGE_POOL (128 * MJ_MB)
#define MJ_RANGE_HEAP (4 * MJ_GB)
#define MJ_RANGE_HEAP_TABLES (32 * MJ_GB)
#define MJ_RANGE_NATIVE (48 * MJ_GB)
#define MJ_RANGE_STACKS (112 * MJ_GB)
#define MJ_RANGE_SIZE (256 * MJ_GB)

/* The VM that an object, class, thread or handle belongs to. */
MJ_INLINE mj_vm *mj_vm_of(const void *address)
{
    return (mj_vm *)mj_align_down((uintptr_t)address, MJ_RANGE_SIZE);
}

MJ_INLINE char *mj_range_at(const mj_vm *vm, uint64_t offset)
{
    return (char *)vm + offset;
}

/* Takes the lowest free range, so that a script sees the same native addresses on every run. */
mj_vm *mj_range_reserve(mj_error *error);

void mj_range_release(mj_vm *vm);

/* The open VM after this one, or the first for NULL. */
mj_vm *mj_range_next(const mj_vm *vm);

#endif
