#include "core/range.h"

#include <errno.h>
#include <sys/mman.h>

/* Between the sanitizers' shadow memory and where Linux puts executables. */
#define FIRST_RANGE ((uintptr_t)0x110000000000)
enum { RANGE_COUNT = 256 };

static mj_vm *reserved[RANGE_COUNT];

mj_vm *mj_range_reserve(mj_error *error)
{
    for (int i = 0; i < RANGE_COUNT; i++) {
        void *range = mmap((void *)(FIRST_RANGE + i * MJ_RANGE_SIZE), MJ_RANGE_SIZE, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
        if (range != MAP_FAILED) return reserved[i] = range;
        if (errno == EEXIST) continue;
        mj_fail(
            error, NULL,
            "cannot reserve a VM's 256 GB of addresses: %s (it needs no such memory, but `ulimit -v` must "
            "be unlimited and vm.overcommit_memory must not be 2)",
            strerror(errno));
        return NULL;
    }
    mj_fail(error, NULL, "too many open VMs (the limit is %d): close those that are done", RANGE_COUNT);
    return NULL;
}

void mj_range_release(mj_vm *vm)
{
    reserved[((uintptr_t)vm - FIRST_RANGE) / MJ_RANGE_SIZE] = NULL;
    munmap(vm, MJ_RANGE_SIZE);
}

mj_vm *mj_range_next(const mj_vm *vm)
{
    for (size_t i = 0; i < RANGE_COUNT; i++)
        if ((uintptr_t)reserved[i] > (uintptr_t)vm) return reserved[i];
    return NULL;
}
