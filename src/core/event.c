#include "core/event.h"

#include <errno.h>
#include <unistd.h>

#include "core/upcalls.h"

#define MJ_EVENT_ALWAYS(constant, name, always) | (uint64_t)(always) << MJ_EVENT_##constant
static const uint64_t always_returned = 0 MJ_EVENTS(MJ_EVENT_ALWAYS);

void mj_raise(mj_thread *t, mj_event *event)
{
    if (!event->thread) event->thread = t;
    if (always_returned >> event->kind & 1 ||
        (mj_is_watched(t->vm, event->kind) && mj_observe_accepts(t, event)))
        mj_scheduler_return(t, event);
}

static bool write_all(int descriptor, const char *data, size_t size)
{
    while (size) {
        ssize_t written = write(descriptor, data, size);
        if (written < 0 && errno == EINTR) continue;
        if (written < 0) return false;
        data += written;
        size -= (size_t)written;
    }
    return true;
}

bool mj_write_output(mj_thread *t, int stream, const char *data, size_t size)
{
    mj_vm_record(t->vm, &stream, sizeof stream);
    mj_vm_record(t->vm, data, size);
    if (!t->vm->config.captured[stream]) return write_all(stream, data, size);
    mj_raise(t, &(mj_event){.kind = MJ_EVENT_OUTPUT, .stream = stream, .data = data, .size = size});
    return true;
}

void mj_print(mj_thread *t, int stream, const char *format, ...)
{
    mj_text text = {.pool = &t->vm->pool};
    va_list arguments;
    va_start(arguments, format);
    mj_text_vformat(&text, format, arguments);
    va_end(arguments);
    mj_write_output(t, stream, mj_text_string(&text), text.length);
    mj_text_free(&text);
}
