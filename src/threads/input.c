/* Standard input that the host supplies. */
#include "core/event.h"
#include "threads/scheduler.h"

bool mj_input(mj_vm *vm, const char *data, size_t size)
{
    mj_scheduler *scheduler = vm->scheduler;
    if (mj_input_available(vm) + size > MJ_MOST_UNREAD_INPUT) return false;
    if (!data) {
        scheduler->input_ended = true;
    } else if (size && !scheduler->input_ended) {
        size_t unread = mj_input_available(vm);
        if (scheduler->input_read > unread) {
            memcpy(scheduler->input.items, scheduler->input.items + scheduler->input_read, unread);
            scheduler->input.count = unread;
            scheduler->input_read = 0;
        }
        MJ_VEC_RESERVE(&vm->pool, &scheduler->input, scheduler->input.count + size);
        memcpy(scheduler->input.items + scheduler->input.count, data, size);
        scheduler->input.count += size;
    }
    mj_queue_wake_all(&scheduler->reading);
    return true;
}

size_t mj_input_available(const mj_vm *vm)
{
    return vm->scheduler->input.count - vm->scheduler->input_read;
}

static bool is_starved(const mj_vm *vm)
{
    return !mj_input_available(vm) && !vm->scheduler->input_ended;
}

size_t mj_input_read(mj_thread *t, void *buffer, size_t size)
{
    mj_scheduler *scheduler = t->vm->scheduler;
    while (size && is_starved(t->vm)) {
        mj_raise(t, &(mj_event){.kind = MJ_EVENT_INPUT});
        if (is_starved(t->vm)) mj_thread_wait(t, &scheduler->reading, MJ_THREAD_IO, MJ_FOREVER);
    }
    size = MJ_MIN(size, mj_input_available(t->vm));
    if (size) memcpy(buffer, scheduler->input.items + scheduler->input_read, size);
    scheduler->input_read += size;
    return size;
}
