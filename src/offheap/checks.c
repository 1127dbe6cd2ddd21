/* Saying what went wrong with a block, and telling the host once that is safe. */
#include <inttypes.h>

#include "core/event.h"
#include "core/throw.h"
#include "offheap/offheap.h"

/* The text for the current thread's fault, or NULL if an earlier one is still to be thrown. */
static mj_text *start_fault(mj_vm *vm)
{
    mj_offheap *offheap = vm->offheap;
    if (!vm->current || offheap->fault_thread) return NULL;
    offheap->fault_thread = vm->current;
    offheap->is_unsettled = true;
    return &offheap->fault;
}

static const mj_block *known_block_at(const mj_vm *vm, uintptr_t address)
{
    const mj_block *block = mj_block_at(vm, address);
    return block && block->state != MJ_BLOCK_UNUSED ? block : NULL;
}

static void describe_place(mj_text *text, const mj_block *block, uintptr_t address)
{
    if (!block) {
        mj_text_format(
            text, " at 0x%" PRIxPTR ", which is in no block: it was never allocated, or was freed long ago",
            address);
        return;
    }
    mj_text_format(text,
                   " at offset %" PRId64 " of the %" PRIu64 "-byte block at 0x%" PRIxPTR "\n\tallocated by",
                   (int64_t)(address - (uintptr_t)block->address), block->size, (uintptr_t)block->address);
    mj_trace_describe(text, block->allocated_by);
    if (block->state != MJ_BLOCK_FREED) return;
    mj_text_add(text, "\n\tfreed by");
    mj_trace_describe(text, block->freed_by);
}

void mj_offheap_fault(mj_vm *vm, const char *verb, uintptr_t address, uint64_t size)
{
    mj_text *text = start_fault(vm);
    if (!text) return;
    const mj_block *block = known_block_at(vm, address);
    const char *kind = !block                           ? "wild address"
                       : block->state == MJ_BLOCK_FREED ? "use after free"
                                                        : "out of bounds";
    mj_text_format(text, "%s: %s of %" PRIu64 " byte%s", kind, verb, size, size == 1 ? "" : "s");
    describe_place(text, block, address);
}

mj_block *mj_offheap_claim(mj_vm *vm, uintptr_t address)
{
    mj_block *block = mj_block_at(vm, address);
    bool is_start = block && (uintptr_t)block->address == address;
    if (is_start && block->state == MJ_BLOCK_LIVE) return block;
    mj_text *text = start_fault(vm);
    if (!text) return NULL;
    mj_text_add(text, is_start && block->state == MJ_BLOCK_FREED ? "double free" : "invalid free");
    describe_place(text, known_block_at(vm, address), address);
    return NULL;
}

void mj_offheap_post(mj_vm *vm, const mj_event *event)
{
    if (!mj_is_watched(vm, event->kind)) return;
    MJ_VEC_PUSH(&vm->pool, &vm->offheap->events, *event);
    vm->offheap->events.items[vm->offheap->events.count - 1].thread = vm->current;
    vm->offheap->is_unsettled = true;
}

/* Takes the events of `t` out of the VM's list, which other threads may add to while these are raised. */
static void raise_events(mj_thread *t)
{
    mj_offheap *offheap = t->vm->offheap;
    MJ_VEC(mj_event) own = {0};
    size_t kept = 0;
    MJ_VEC_EACH (event, &offheap->events) {
        if (event->thread == t)
            MJ_VEC_PUSH(&t->vm->pool, &own, *event);
        else
            offheap->events.items[kept++] = *event;
    }
    offheap->events.count = kept;
    offheap->is_unsettled = kept || offheap->fault_thread;
    MJ_VEC_EACH (event, &own) mj_raise(t, event);
    MJ_VEC_FREE(&t->vm->pool, &own);
}

bool mj_offheap_settle_slowly(mj_thread *t)
{
    mj_offheap *offheap = t->vm->offheap;
    mj_text fault = {.pool = &t->vm->pool};
    if (offheap->fault_thread == t) {
        fault = offheap->fault;
        offheap->fault = (mj_text){.pool = &t->vm->pool};
        offheap->fault_thread = NULL;
    }
    raise_events(t);
    return !fault.length || mj_throw_text(t, "java/lang/InternalError", &fault);
}
