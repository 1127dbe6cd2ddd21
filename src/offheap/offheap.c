#include "offheap/offheap.h"

#include "core/upcalls.h"

enum {
    GUARD = 16,
    FEWEST_SLOTS = 4,       /* in a shared span */
    MOST_BLOCKS = 32 << 20, /* their records must fit in the VM's pool */
};

/* A larger slot has a span to itself, and its pages go back to the host as soon as it is freed. */
#define LARGEST_SHARED (256 * MJ_KB)

#define HELD_BACK_LIMIT (16 * MJ_MB)

/* Only its address needs to be held back, so a block's pages go back to the host after this many millions of
 * ticks. A program that gets through the limit sooner would be slowed by having to fetch them again. */
enum { PAGES_KEPT_FOR = 100 };

void mj_offheap_init(mj_vm *vm)
{
    vm->offheap = MJ_POOL_NEW(&vm->pool, mj_offheap);
    vm->offheap->fault.pool = &vm->pool;
}

void mj_offheap_usage(const mj_vm *vm, mj_usage usage[MJ_SPACE_COUNT])
{
    usage[MJ_SPACE_NATIVE] =
        (mj_usage){.used = vm->offheap->used, .committed = vm->ledger.committed[MJ_AREA_NATIVE]};
}

/* What glibc's malloc takes for a request. */
static uint64_t price_of(uint64_t size)
{
    return MJ_MAX(mj_align_up(size + 8, 16), (uint64_t)32);
}

/* Shared slots come in four sizes to each doubling, from 64 up. This is the step between them. */
static unsigned class_shift(uint64_t slot_size)
{
    return 61 - __builtin_clzll(slot_size);
}

static uint64_t slot_size_for(uint64_t size)
{
    uint64_t slot_size = MJ_MAX(size + 2 * GUARD, (uint64_t)64);
    return slot_size > LARGEST_SHARED ? slot_size
                                      : mj_align_up(slot_size, (uint64_t)1 << class_shift(slot_size));
}

/* The list of spans that have unused slots of this size, or NULL if such a slot is not shared. */
static mj_span **list_for(mj_offheap *offheap, uint64_t slot_size)
{
    if (slot_size > LARGEST_SHARED) return NULL;
    unsigned shift = class_shift(slot_size);
    return &offheap->with_room[4 * shift + (slot_size >> shift & 3) - 16];
}

static mj_span *new_span(mj_vm *vm, uint64_t slot_size)
{
    bool is_shared = slot_size <= LARGEST_SHARED;
    mj_span *span = mj_span_take(&vm->offheap->spans, is_shared ? FEWEST_SLOTS * slot_size : slot_size);
    if (!span) return NULL;
    span->slot_size = slot_size;
    span->slot_count = is_shared ? span->chunk_count * MJ_CHUNK / slot_size : 1;
    span->blocks = mj_pool_alloc(&vm->pool, span->slot_count * sizeof(mj_block));
    for (uint32_t i = span->slot_count; i-- > 0;) {
        span->blocks[i].address = mj_span_start(span) + i * slot_size + GUARD;
        span->blocks[i].next = span->unused;
        span->unused = &span->blocks[i];
    }
    return span;
}

static mj_block *take_slot(mj_vm *vm, uint64_t slot_size)
{
    mj_span **list = list_for(vm->offheap, slot_size);
    mj_span *span = list ? *list : NULL;
    if (!span) {
        span = new_span(vm, slot_size);
        if (!span) return NULL;
        if (list) mj_span_link(list, span);
    }
    mj_block *block = span->unused;
    MJ_ASSERT(block);
    span->unused = block->next;
    span->slots_taken++;
    if (list && !span->unused) mj_span_unlink(list, span);
    block->is_fresh = !list;
    return block;
}

static void give_back_slot(mj_vm *vm, mj_block *block)
{
    mj_span *span = mj_span_at(&vm->offheap->spans, (uintptr_t)block->address);
    mj_span **list = list_for(vm->offheap, span->slot_size);
    if (list && !span->unused) mj_span_link(list, span);
    mj_trace_release(block->allocated_by);
    mj_trace_release(block->freed_by);
    *block = (mj_block){.address = block->address, .next = span->unused};
    span->unused = block;
    if (--span->slots_taken) return;

    /* The last span of its size stays, or one block that comes and goes would cost a system call a turn. */
    if (list && *list == span && !span->next) return;
    if (list) mj_span_unlink(list, span);
    mj_pool_free(&vm->pool, span->blocks, span->slot_count * sizeof(mj_block));
    mj_span_give_back(&vm->offheap->spans, span);
}

static uint64_t cost_of_holding(const mj_block *block)
{
    return MJ_MIN(slot_size_for(block->size), LARGEST_SHARED) + sizeof *block;
}

static void let_go_down_to(mj_vm *vm, uint64_t cost)
{
    mj_offheap *offheap = vm->offheap;
    while (offheap->oldest_held && offheap->held_cost > cost) {
        mj_block *block = offheap->oldest_held;
        offheap->oldest_held = block->next;
        if (offheap->oldest_with_pages == block) offheap->oldest_with_pages = block->next;
        offheap->held_cost -= cost_of_holding(block);
        give_back_slot(vm, block);
    }
}

/* Those at the ends of a shared slot stay, for its neighbours. */
static void release_pages(const mj_block *block)
{
    uint64_t slot_size = slot_size_for(block->size);
    uintptr_t start = (uintptr_t)block->address - GUARD, first = mj_align_up(start, MJ_PAGE);
    uintptr_t last = (slot_size > LARGEST_SHARED ? mj_align_up : mj_align_down)(start + slot_size, MJ_PAGE);
    if (first < last) mj_pages_release((void *)first, last - first);
}

static void release_idle_pages(mj_offheap *offheap, uint32_t now)
{
    mj_block *block = offheap->oldest_with_pages;
    for (; block && now - block->freed_at >= PAGES_KEPT_FOR; block = block->next) release_pages(block);
    offheap->oldest_with_pages = block;
}

static void hold_back(mj_vm *vm, mj_block *block)
{
    mj_offheap *offheap = vm->offheap;
    if (slot_size_for(block->size) > LARGEST_SHARED) release_pages(block);
    block->freed_at = (uint32_t)(mj_ticks(vm) / 1000000);
    block->next = NULL;
    *(offheap->oldest_held ? &offheap->newest_held->next : &offheap->oldest_held) = block;
    offheap->newest_held = block;
    if (!offheap->oldest_with_pages) offheap->oldest_with_pages = block;
    offheap->held_cost += cost_of_holding(block);
    let_go_down_to(vm, HELD_BACK_LIMIT);
    release_idle_pages(offheap, block->freed_at);
}

static void post_block_event(mj_vm *vm, mj_event_kind kind, const mj_block *block)
{
    mj_offheap_post(vm, &(mj_event){.kind = kind,
                                    .area = MJ_AREA_NATIVE,
                                    .size = block->size,
                                    .address = (uintptr_t)block->address});
}

mj_block *mj_offheap_allocate(mj_vm *vm, uint64_t size, mj_block_kind kind, mj_trace *trace)
{
    mj_offheap *offheap = vm->offheap;
    if (size > MJ_NATIVE_SIZE || offheap->block_count == MOST_BLOCKS) return NULL;
    if (!mj_ledger_commit(vm, MJ_AREA_NATIVE, price_of(size))) return NULL;
    mj_block *block = take_slot(vm, slot_size_for(size));
    if (!block) {
        let_go_down_to(vm, 0);
        block = take_slot(vm, slot_size_for(size));
    }
    if (!block) {
        mj_ledger_release(vm, MJ_AREA_NATIVE, price_of(size));
        return NULL;
    }
    block->size = size;
    block->kind = kind;
    block->state = MJ_BLOCK_LIVE;
    block->allocated_by = mj_trace_hold(trace);
    offheap->used += size;
    offheap->block_count++;
    mj_ledger_note_use(vm, MJ_AREA_NATIVE, offheap->used);
    if (vm->meters) mj_observe_block(vm, block);
    post_block_event(vm, MJ_EVENT_NATIVE_ALLOC, block);
    return block;
}

void mj_offheap_free(mj_vm *vm, mj_block *block, mj_trace *trace)
{
    MJ_ASSERT(block->state == MJ_BLOCK_LIVE);
    mj_ledger_release(vm, MJ_AREA_NATIVE, price_of(block->size));
    vm->offheap->used -= block->size;
    vm->offheap->block_count--;
    post_block_event(vm, MJ_EVENT_NATIVE_FREE, block);
    block->state = MJ_BLOCK_FREED;
    block->freed_by = mj_trace_hold(trace);
    if (block->kind == MJ_BLOCK_UNSAFE)
        hold_back(vm, block);
    else
        give_back_slot(vm, block);
}

void mj_block_copy(mj_block *to, const mj_block *from)
{
    uint64_t size = MJ_MIN(to->size, from->size);
    for (uint64_t done = 0; done < size; done += MJ_PAGE) {
        /* Reading an untouched page costs no memory, so a sparse block stays sparse. */
        uint64_t part = MJ_MIN(size - done, MJ_PAGE);
        const char *source = from->address + done;
        bool is_zero = to->is_fresh && !source[0] && memcmp(source, source + 1, part - 1) == 0;
        if (!is_zero) memcpy(to->address + done, source, part);
    }
}

void mj_block_clear(mj_block *block, char *start, uint64_t size)
{
    if (!block->is_fresh || size < MJ_CHUNK) {
        memset(start, 0, size);
        return;
    }
    /* The guards hold nothing, so at either end of the block a whole page can go. */
    char *end = start + size;
    char *first = start == block->address ? start - GUARD : (char *)mj_align_up((uintptr_t)start, MJ_PAGE);
    char *last =
        (char *)(end == block->address + block->size ? mj_align_up : mj_align_down)((uintptr_t)end, MJ_PAGE);
    mj_pages_release(first, last - first);
    if (start < first) memset(start, 0, first - start);
    if (last < end) memset(last, 0, end - last);
    block->is_fresh = false;
}

void mj_offheap_visit(mj_vm *vm, void (*visit)(const mj_block *block, void *context), void *context)
{
    const mj_spans *spans = &vm->offheap->spans;
    for (size_t chunk = 0; chunk < spans->shadow.count; chunk += spans->shadow.items[chunk]->chunk_count) {
        const mj_span *span = spans->shadow.items[chunk];
        for (uint32_t i = 0; i < span->slot_count; i++)
            if (span->blocks[i].state == MJ_BLOCK_LIVE) visit(&span->blocks[i], context);
    }
}
