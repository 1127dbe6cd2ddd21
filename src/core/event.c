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

static void write_and_free(mj_thread *t, int stream, mj_text *text)
{
    mj_write_output(t, stream, mj_text_string(text), text->length);
    mj_text_free(text);
}

void mj_print(mj_thread *t, int stream, const char *format, ...)
{
    mj_text text = {.pool = &t->vm->pool};
    va_list arguments;
    va_start(arguments, format);
    mj_text_vformat(&text, format, arguments);
    va_end(arguments);
    write_and_free(t, stream, &text);
}

void mj_log(mj_thread *t, const char *level, const char *tags, const char *format, ...)
{
    mj_vm *vm = t->vm;
    vm->log_level_width = MJ_MAX(vm->log_level_width, (int)strlen(level));
    vm->log_tags_width = MJ_MAX(vm->log_tags_width, (int)strlen(tags));
    mj_text text = {.pool = &vm->pool};
    mj_text_format(&text, "[%.3fs][%-*s][%-*s] ", (double)mj_clock_now(vm) / 1e9, vm->log_level_width, level,
                   vm->log_tags_width, tags);
    va_list arguments;
    va_start(arguments, format);
    mj_text_vformat(&text, format, arguments);
    va_end(arguments);
    mj_text_add(&text, "\n");
    write_and_free(t, STDOUT_FILENO, &text);
}
