#include "jdk/unsafe/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "jdk/native/native.h"

static bool report_shortage(mj_thread *t, uint64_t size)
{
    char message[64];
    snprintf(message, sizeof message, "Unable to allocate %" PRId64 " bytes", (int64_t)size);
    return mj_shortage(t, MJ_AREA_NATIVE, size, message);
}

/* Returns NULL at once, with nothing thrown or raised, when there is no room. */
static mj_block *try_allocate(mj_thread *t, uint64_t size)
{
    if (mj_ledger_refuses(t->vm, MJ_AREA_NATIVE)) return NULL;
    return mj_offheap_allocate(t->vm, size, MJ_BLOCK_UNSAFE, mj_native_trace(t));
}

static mj_block *claim(mj_thread *t, uintptr_t address)
{
    mj_block *block = mj_offheap_claim(t->vm, address);
    if (!block && mj_offheap_settle(t))
        mj_throw(t, "java/lang/InternalError", "invalid free of native memory");
    return block;
}

bool mj_unsafe_allocate_memory(mj_thread *t, mj_slot *args, mj_slot *result)
{
    mj_block *block;
    while (!(block = try_allocate(t, args[1].bits)))
        if (!report_shortage(t, args[1].bits)) return false;
    result->bits = (uintptr_t)block->address;
    return mj_offheap_settle(t);
}

bool mj_unsafe_reallocate_memory(mj_thread *t, mj_slot *args, mj_slot *result)
{
    uint64_t address = args[1].bits, size = args[3].bits;
    if (mj_address_is_foreign(t->vm, address)) {
        result->bits = (uintptr_t)realloc((void *)address, size);
        return true;
    }
    do {
        mj_block *old = claim(t, address);
        if (!old) return false;
        mj_block *block = try_allocate(t, size);
        if (!block) continue;
        mj_block_copy(block, old);
        mj_offheap_free(t->vm, old, block->allocated_by);
        result->bits = (uintptr_t)block->address;
        return mj_offheap_settle(t);
    } while (report_shortage(t, size));
    return false;
}

bool mj_unsafe_free_memory(mj_thread *t, mj_slot *args, mj_slot *result)
{
    if (!args[1].bits || mj_address_is_foreign(t->vm, args[1].bits)) {
        free((void *)args[1].bits);
        return true;
    }
    mj_block *block = claim(t, args[1].bits);
    if (!block) return false;
    mj_offheap_free(t->vm, block, mj_native_trace(t));
    return mj_offheap_settle(t);
}

bool mj_unsafe_set_memory(mj_thread *t, mj_slot *args, mj_slot *result)
{
    uint64_t size = args[4].bits;
    uint8_t value = args[6].i;
    char *start = mj_unsafe_locate(t, args + 1, size, "write");
    if (!start) return false;
    mj_block *block = value ? NULL : mj_block_at(t->vm, (uintptr_t)start);
    if (block && !args[1].ref)
        mj_block_clear(block, start, size);
    else
        memset(start, value, size);
    return true;
}

/* Copies, and returns the destination. */
static char *copy(mj_thread *t, const mj_slot *args)
{
    uint64_t size = args[7].bits;
    const void *from = mj_unsafe_locate(t, args + 1, size, "read");
    void *to = from ? mj_unsafe_locate(t, args + 4, size, "write") : NULL;
    return to ? memmove(to, from, size) : NULL;
}

bool mj_unsafe_copy_memory(mj_thread *t, mj_slot *args, mj_slot *result)
{
    return copy(t, args) != NULL;
}

#define SWAP_EACH(bits, start, size)                       \
    for (uint64_t at = 0; at < (size); at += (bits) / 8) { \
        uint##bits##_t value;                              \
        memcpy(&value, (start) + at, sizeof value);        \
        value = __builtin_bswap##bits(value);              \
        memcpy((start) + at, &value, sizeof value);        \
    }

bool mj_unsafe_copy_swap_memory(mj_thread *t, mj_slot *args, mj_slot *result)
{
    char *start = copy(t, args);
    if (!start) return false;
    uint64_t size = args[7].bits;
    switch (args[9].j) {
    case 2: SWAP_EACH(16, start, size) break;
    case 4: SWAP_EACH(32, start, size) break;
    default: SWAP_EACH(64, start, size) break;
    }
    return true;
}
