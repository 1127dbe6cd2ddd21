/* A checkpoint is the pages of a VM's range that hold anything, and what the VM has open.
 *
 * 1. Pages are kept in order of address. One that is all zeros, or is past the top of its space, is left out.
 * 2. A page is shared with the checkpoint before if it has not changed, and goes with its last holder. */
#include <errno.h>
#include <fcntl.h>
#include <sanitizer/asan_interface.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "heap/spaces.h"
#include "heap/walk.h"
#include "jdk/native/outside.h"
#include "moonjar/explore.h"
#include "moonjar/memory.h"
#include "observe/observer.h"
#include "offheap/offheap.h"
#include "threads/scheduler.h"

typedef struct page {
    char *address;
    size_t holders;
    char bytes[MJ_PAGE];
} page;

struct mj_checkpoint {
    mj_outside *outside;
    page **pages;
    size_t count, capacity;
};

/* ---- Taking ---- */

typedef struct copier {
    mj_checkpoint *checkpoint;
    page *const *similar, *const *similar_end; /* those that have not been passed yet */
    uint64_t *bytes;
    int page_map;
} copier;

static bool add_page(copier *copy, page *added)
{
    mj_checkpoint *checkpoint = copy->checkpoint;
    if (checkpoint->count == checkpoint->capacity) {
        size_t more = checkpoint->capacity / 4 + MJ_KB;
        page **grown = realloc((void *)checkpoint->pages, (checkpoint->capacity + more) * sizeof(page *));
        if (!grown) return false;
        checkpoint->pages = grown;
        checkpoint->capacity += more;
        *copy->bytes += more * sizeof(page *);
    }
    checkpoint->pages[checkpoint->count++] = added;
    added->holders++;
    return true;
}

static bool copy_page(copier *copy, char *address)
{
    static const char zeros[MJ_PAGE];
    ASAN_UNPOISON_MEMORY_REGION(address, MJ_PAGE);
    while (copy->similar < copy->similar_end && (*copy->similar)->address < address) copy->similar++;
    page *before = copy->similar < copy->similar_end ? *copy->similar : NULL;
    if (before && before->address == address && memcmp(before->bytes, address, MJ_PAGE) == 0)
        return add_page(copy, before);
    if (memcmp(zeros, address, MJ_PAGE) == 0) return true;

    page *fresh = malloc(sizeof *fresh);
    if (!fresh) return false;
    fresh->address = address;
    fresh->holders = 0;
    memcpy(fresh->bytes, address, MJ_PAGE);
    if (!add_page(copy, fresh)) {
        free(fresh);
        return false;
    }
    *copy->bytes += sizeof *fresh;
    return true;
}

/* Reading a page that was never touched would cost a fault, so the kernel is asked which have been. */
static bool copy_extent(copier *copy, const void *start, const void *end)
{
    const uint64_t present_or_swapped = (uint64_t)3 << 62;
    uint64_t states[4096];
    uint64_t last = mj_align_up((uintptr_t)end, MJ_PAGE) / MJ_PAGE;
    for (uint64_t first = (uintptr_t)start / MJ_PAGE; first < last; first += MJ_COUNT(states)) {
        size_t count = MJ_MIN(last - first, MJ_COUNT(states)), size = count * sizeof *states;
        if (pread(copy->page_map, states, size, (off_t)(first * sizeof *states)) != (ssize_t)size)
            return false;
        for (size_t i = 0; i < count; i++)
            if (states[i] & present_or_swapped && !copy_page(copy, (char *)((first + i) * MJ_PAGE)))
                return false;
    }
    return true;
}

static bool copy_range(copier *copy, const mj_vm *vm)
{
    const mj_heap *heap = vm->heap;
    bool is_from_first = heap->from.start < heap->eden.start;
    const mj_space *second = is_from_first ? &heap->from : &heap->eden;
    const mj_space *third = is_from_first ? &heap->eden : &heap->from;
    const mj_ref *card_starts = mj_card_starts(vm);
    const char *native = mj_range_at(vm, MJ_RANGE_NATIVE);
    const void *const extents[][2] = {
        {vm, vm + 1},
        {mj_range_at(vm, MJ_RANGE_CARDS), vm->pool.top},
        {heap->old.start, heap->old.top},
        {second->start, second->top},
        {third->start, third->top},
        {card_starts + mj_block_from(heap->old.start), card_starts + mj_block_from(heap->old.top) + 1},
        {mj_tag_array(vm), mj_tag_array(vm) + heap->tags.count},
        {native, native + vm->offheap->spans.shadow.count * MJ_CHUNK},
        {vm->scheduler->stacks.start, vm->scheduler->stacks.top},
    };
    for (size_t i = 0; i < MJ_COUNT(extents); i++)
        if (!copy_extent(copy, extents[i][0], extents[i][1])) return false;
    return true;
}

mj_checkpoint *mj_checkpoint_take(mj_vm *vm, const mj_checkpoint *similar, uint64_t *bytes, mj_error *error)
{
    mj_outside *outside = mj_outside_keep(vm, similar ? similar->outside : NULL, bytes, error);
    if (!outside) return NULL;
    copier copy = {.checkpoint = calloc(1, sizeof(mj_checkpoint)),
                   .similar = similar ? similar->pages : NULL,
                   .similar_end = similar ? similar->pages + similar->count : NULL,
                   .bytes = bytes,
                   .page_map = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC)};
    bool is_whole = copy.checkpoint && copy.page_map >= 0 && copy_range(&copy, vm);
    if (!is_whole)
        mj_fail(error, NULL, "cannot copy the pages that /proc/self/pagemap lists: %s", strerror(errno));
    if (copy.page_map >= 0) close(copy.page_map);
    if (is_whole) {
        copy.checkpoint->outside = outside;
        return copy.checkpoint;
    }
    mj_outside_free(outside, bytes);
    mj_checkpoint_free(copy.checkpoint, bytes);
    return NULL;
}

void mj_checkpoint_free(mj_checkpoint *checkpoint, uint64_t *bytes)
{
    if (!checkpoint) return;
    for (size_t i = 0; i < checkpoint->count; i++) {
        if (--checkpoint->pages[i]->holders) continue;
        free(checkpoint->pages[i]);
        *bytes -= sizeof(page);
    }
    *bytes -= checkpoint->capacity * sizeof(page *);
    mj_outside_free(checkpoint->outside, bytes);
    free((void *)checkpoint->pages);
    free(checkpoint);
}

/* ---- Restoring ---- */

static void restore_range(mj_vm *vm, const void *context)
{
    const mj_checkpoint *checkpoint = context;
    uint64_t changes = vm->changes, hooks_made = vm->observer->hooks_made;
    mj_stepping step = vm->observer->step;
    mj_pool_abandon(&vm->pool);
    mj_fibers_abandon(vm, &vm->scheduler->stacks);
    /* A page that is about to be overwritten is kept, since a fault costs more than the copy. */
    char *restored = (char *)vm;
    for (size_t i = 0; i < checkpoint->count; i++) {
        const page *next = checkpoint->pages[i];
        if (next->address > restored) mj_pages_release(restored, (size_t)(next->address - restored));
        memcpy(next->address, next->bytes, MJ_PAGE);
        restored = next->address + MJ_PAGE;
    }
    mj_pages_release(restored, (size_t)(mj_range_at(vm, MJ_RANGE_SIZE) - restored));
    vm->changes = changes + 1;
    vm->observer->hooks_made = hooks_made;
    step.number = vm->observer->step.number + 1;
    /* Looking takes memory too, so the same method may have another address. */
    if (step.kind == MJ_STEP_OUT) step.method = step.frame->method;
    vm->observer->step = step;
    vm->heap->tags.indexed = 0;
    for (const mj_thread *t = vm->oldest_thread; t; t = t->newer) mj_fiber_guard(t->fiber);
}

bool mj_checkpoint_is_reachable(mj_vm *vm, const mj_checkpoint *checkpoint, mj_error *error)
{
    return mj_outside_can_return(vm, checkpoint->outside, error);
}

bool mj_checkpoint_restore(mj_vm *vm, const mj_checkpoint *checkpoint, mj_error *error)
{
    if (!mj_checkpoint_is_reachable(vm, checkpoint, error)) return false;
    if (vm->meters) return mj_fail(error, NULL, "a measurement is under way");
    if (!mj_outside_return(vm, checkpoint->outside, restore_range, checkpoint, error)) return false;
    mj_hooks_clear(vm);
    mj_pause_at(vm, MJ_NEVER);
    return true;
}

/* ---- Forking ---- */

void mj_prepare_to_fork(mj_vm *vm)
{
    enum { COLLAPSE = 25 }; /* MADV_COLLAPSE, which a kernel before 6.1 refuses harmlessly */
    const mj_space *spaces[] = {&vm->heap->old, &vm->heap->eden, &vm->heap->from, &vm->heap->to};
    for (size_t i = 0; i < MJ_COUNT(spaces); i++) {
        size_t size = (size_t)(MJ_MAX(spaces[i]->top, spaces[i]->touched) - spaces[i]->start);
        madvise(spaces[i]->start, mj_align_down(size, MJ_HUGE_PAGE), COLLAPSE);
    }
    madvise(vm->pool.start, mj_align_down((size_t)(vm->pool.top - vm->pool.start), MJ_HUGE_PAGE), COLLAPSE);
}

/* ---- Finding the same things again ---- */

uint64_t mj_thread_position(const mj_thread *t)
{
    const mj_frame *frame = mj_frame_java(t->frame);
    int64_t place[] = {frame ? (char *)frame - t->stack_base : 0, frame ? mj_frame_pc(frame) : 0};
    return mj_hash_add(t->id, place, sizeof place);
}

static void give_id(mj_object *object, void *vm)
{
    mj_tag_id(vm, mj_encode(object));
}

void mj_identify_objects(mj_vm *vm)
{
    mj_record_sites(vm, MJ_SITES_ALL);
    mj_heap_walk(vm, give_id, vm);
}

void mj_visit_ids(mj_vm *vm, void (*visit)(mj_ref object, uint64_t id, void *context), void *context)
{
    const mj_tag *tags = mj_tag_array(vm);
    for (size_t i = 0; i < vm->heap->tags.count; i++) visit(tags[i].object, tags[i].id, context);
}
