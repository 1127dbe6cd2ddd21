/* Memory outside the heap: Unsafe's blocks, and what the JDK's native libraries allocate.
 *
 *     | guard, 16 bytes | block | guard, 16 bytes or more | guard | block | ...     equal slots in a span
 *
 * 1. What is known of a block is kept apart from it, so no write through a block's address can harm it.
 * 2. An address leads to its block in constant time.
 * 3. A freed Unsafe block is held back for a while, so that a late use finds it and not its successor.
 * 4. A block is charged to the ledger at malloc's price, from when it is allocated until it is freed.
 * 5. Only a function that takes a thread may collect. The rest can be called from a library that holds
 *    pointers into the heap, so what they have to say waits for mj_offheap_settle. */
#ifndef MJ_OFFHEAP_OFFHEAP_H
#define MJ_OFFHEAP_OFFHEAP_H

#include "offheap/spans.h"
#include "offheap/trace.h"

typedef enum { MJ_BLOCK_UNSAFE, MJ_BLOCK_LIBRARY } mj_block_kind;
typedef enum { MJ_BLOCK_UNUSED, MJ_BLOCK_LIVE, MJ_BLOCK_FREED } mj_block_state;

typedef struct mj_block mj_block;
struct mj_block {
    char *address;
    uint64_t size;
    mj_trace *allocated_by, *freed_by; /* either may be NULL */
    mj_block *next;                    /* among the unused, or those held back */
    uint32_t freed_at;                 /* in millions of ticks, while it is held back */
    uint8_t kind;                      /* mj_block_kind */
    uint8_t state;                     /* mj_block_state */
    bool is_fresh;                     /* it is large, and has probably not been touched */
};

enum { MJ_SLOT_CLASSES = 64 };

typedef struct mj_offheap {
    bool is_unsettled; /* mj_offheap_settle has something to do */
    mj_spans spans;
    mj_span *with_room[MJ_SLOT_CLASSES];
    mj_block *oldest_held, *oldest_with_pages, *newest_held;
    uint64_t held_cost;
    uint64_t used, block_count; /* of live blocks */
    mj_traces traces;
    MJ_VEC(mj_event) events; /* not raised yet */
    mj_text fault;           /* not thrown yet */
    mj_thread *fault_thread;
} mj_offheap;

void mj_offheap_init(mj_vm *vm);

/* Fills in NATIVE. */
void mj_offheap_usage(const mj_vm *vm, mj_usage usage[MJ_SPACE_COUNT]);

/* A block aligned to 16, with whatever it last held, or NULL when the machine has no room. */
mj_block *mj_offheap_allocate(mj_vm *vm, uint64_t size, mj_block_kind kind, mj_trace *trace);

/* `block` is live. */
void mj_offheap_free(mj_vm *vm, mj_block *block, mj_trace *trace);

/* Copies a live block into one that has just been allocated, as much as fits. */
void mj_block_copy(mj_block *to, const mj_block *from);

/* Zeroes part of a live block, without touching the pages of a fresh one. */
void mj_block_clear(mj_block *block, char *start, uint64_t size);

/* Visits the live blocks in order of address. */
void mj_offheap_visit(mj_vm *vm, void (*visit)(const mj_block *block, void *context), void *context);

/* The record of the slot that `address` is in, whatever its state, or NULL. */
MJ_INLINE mj_block *mj_block_at(const mj_vm *vm, uintptr_t address)
{
    const mj_span *span = mj_span_at(&vm->offheap->spans, address);
    if (!span) return NULL;
    if (span->slot_count == 1) return span->blocks;
    uint32_t slot = (uint32_t)(address - (uintptr_t)mj_span_start(span)) / (uint32_t)span->slot_size;
    return slot < span->slot_count ? &span->blocks[slot] : NULL;
}

/* ---- Checks ---- */

/* Whether an address is for others to answer for: it is neither the VM's nor next to null. */
MJ_INLINE bool mj_address_is_foreign(const mj_vm *vm, uintptr_t address)
{
    return mj_vm_of((void *)address) != vm && address >= MJ_CHUNK;
}

/* Whether `size` bytes at `address` are foreign, or all within one live block. */
MJ_INLINE bool mj_offheap_allows(const mj_vm *vm, uintptr_t address, uint64_t size)
{
    const mj_block *block = mj_block_at(vm, address);
    if (!block) return mj_address_is_foreign(vm, address);
    uint64_t offset = address - (uintptr_t)block->address;
    return block->state == MJ_BLOCK_LIVE && offset <= block->size && size <= block->size - offset;
}

/* Notes that the current thread made an access that is not allowed. `verb` is "read" or "write". */
MJ_COLD void mj_offheap_fault(mj_vm *vm, const char *verb, uintptr_t address, uint64_t size);

/* The live block that starts at `address`, for freeing or resizing. Otherwise notes a fault. */
mj_block *mj_offheap_claim(mj_vm *vm, uintptr_t address);

/* Keeps an event, if it is watched. */
void mj_offheap_post(mj_vm *vm, const mj_event *event);

/* Raises the events that wait, and throws the fault that `t` made, if any, as an InternalError that names
 * the block and its stacks. Returns false if it threw. An exception already pending is otherwise kept. */
bool mj_offheap_settle_slowly(mj_thread *t);

MJ_INLINE bool mj_offheap_settle(mj_thread *t)
{
    return MJ_LIKELY(!t->vm->offheap->is_unsettled) || mj_offheap_settle_slowly(t);
}

#endif
