/* The simulated machine's RAM. The heap, metaspace, native memory and thread stacks all draw on it, so
 * "the OS ran out" is an experiment that never hurts the host. */
#ifndef MJ_CORE_LEDGER_H
#define MJ_CORE_LEDGER_H

#include "base/error.h"

/* Each thread costs two of the 65,530 mappings that Linux allows a process. */
enum { MJ_MOST_THREADS = 12000 };

/* Requests that the host has asked to fail. */
typedef struct mj_fault {
    uint64_t after; /* requests that still succeed first */
    uint64_t times; /* requests that then fail; 0 when no fault is planned */
} mj_fault;

typedef struct mj_ledger {
    uint64_t ram;
    uint64_t off_heap_cap; /* on native memory and stacks together: the host's safety when `ram` is real */
    uint64_t committed[MJ_AREA_COUNT]; /* direct buffers are under NATIVE, and stacks under THREADS */
    uint32_t thread_limit;
    uint64_t limits_raised; /* counts each time the host raises a limit, so that a request is tried again */
    mj_fault faults[MJ_AREA_COUNT];
} mj_ledger;

/* Takes MaxRAM or, if that is 0, the host's or its cgroup's memory. */
void mj_ledger_init(mj_vm *vm);

uint64_t mj_ledger_committed(const mj_vm *vm);

/* What `area` could still commit. */
uint64_t mj_ledger_room(const mj_vm *vm, mj_area area);

/* Returns false, and takes nothing, when there is no room. */
bool mj_ledger_commit(mj_vm *vm, mj_area area, uint64_t size);

void mj_ledger_release(mj_vm *vm, mj_area area, uint64_t size);

/* Keeps the result's `peak` up to date. */
void mj_ledger_note_use(mj_vm *vm, mj_area area, uint64_t used);

/* Counts one request in `area`, and says whether it is one that the host has asked to fail. */
bool mj_ledger_refuses(mj_vm *vm, mj_area area);

#endif
