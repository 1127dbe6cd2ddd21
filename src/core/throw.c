#include "core/throw.h"

#include "core/event.h"
#include "core/upcalls.h"

static bool throw_formatted(mj_thread *t, const char *class_name, mj_handle cause, const char *format,
                            va_list arguments)
{
    mj_text message = {.pool = &t->vm->pool};
    if (format) mj_text_vformat(&message, format, arguments);
    mj_throwable_throw(t, class_name, format ? mj_text_string(&message) : NULL, cause);
    mj_text_free(&message);
    return false;
}

bool mj_throw(mj_thread *t, const char *class_name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    t->exception = 0;
    throw_formatted(t, class_name, NULL, format, arguments);
    va_end(arguments);
    return false;
}

bool mj_throw_wrapped(mj_thread *t, const char *class_name, const char *format, ...)
{
    MJ_SCOPE(t);
    va_list arguments;
    va_start(arguments, format);
    throw_formatted(t, class_name, mj_local_ref(t, mj_exception_take(t)), format, arguments);
    va_end(arguments);
    return false;
}

bool mj_throw_text(mj_thread *t, const char *class_name, mj_text *message)
{
    mj_throw(t, class_name, "%s", mj_text_string(message));
    mj_text_free(message);
    return false;
}

bool mj_throw_error(mj_thread *t, const mj_error *error)
{
    return error->kind && mj_throw(t, error->kind, "%s", error->message);
}

bool mj_throw_null_pointer(mj_thread *t)
{
    return mj_throw(t, "java/lang/NullPointerException", NULL);
}

bool mj_throw_unsupported(mj_thread *t, const char *what)
{
    return mj_throw(t, "java/lang/InternalError", "moonjar does not implement %s", what);
}

bool mj_exception_is(const mj_thread *t, mj_known_class_id id)
{
    const mj_class *cls = t->vm->known.classes[id];
    return cls && mj_is_instance(mj_decode(t->vm, t->exception), cls);
}

bool mj_report_shortage(mj_thread *t, mj_area area, uint64_t size, const char *message)
{
    uint64_t raises = t->vm->ledger.limits_raised;
    mj_raise(t, &(mj_event){.kind = MJ_EVENT_OOM,
                            .area = area,
                            .can_retry = area != MJ_AREA_STACK,
                            .size = size,
                            .message = message});
    return t->vm->ledger.limits_raised != raises;
}

bool mj_shortage(mj_thread *t, mj_area area, uint64_t size, const char *message)
{
    if (mj_report_shortage(t, area, size, message)) return true;
    mj_throwable_throw_shortage(t, area, message);
    return false;
}

bool mj_stack_overflow(mj_thread *t)
{
    mj_ledger_note_use(t->vm, MJ_AREA_STACK, t->stack_size);
    mj_report_shortage(t, MJ_AREA_STACK, 0, NULL);
    mj_throwable_throw_shortage(t, MJ_AREA_STACK, NULL);
    return false;
}
