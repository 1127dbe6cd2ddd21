/* Throwing Java exceptions from C.
 *
 * A function that can throw takes the thread first, and returns false or NULL exactly when it leaves an
 * exception pending on it. The functions here all return false, so `return mj_throw(...)` reads well.
 * Making an exception runs its constructor, so they may collect, and may throw something else instead. */
#ifndef MJ_CORE_THROW_H
#define MJ_CORE_THROW_H

#include "core/thread.h"

/* `class_name` is a boot class in internal form. The message is UTF-8, and a NULL `format` gives none. */
MJ_COLD MJ_PRINTF(3, 4) bool mj_throw(mj_thread *t, const char *class_name, const char *format, ...);

/* The same, with the exception now pending as its cause. */
MJ_COLD MJ_PRINTF(3, 4) bool mj_throw_wrapped(mj_thread *t, const char *class_name, const char *format, ...);

/* Throws with `message`, and frees it. */
MJ_COLD bool mj_throw_text(mj_thread *t, const char *class_name, mj_text *message);

/* Throws what `error` describes; if its kind is NULL, an exception is pending already. */
MJ_COLD bool mj_throw_error(mj_thread *t, const mj_error *error);

MJ_COLD bool mj_throw_null_pointer(mj_thread *t);

/* What moonjar does not do fails by name, as an InternalError. */
MJ_COLD bool mj_throw_unsupported(mj_thread *t, const char *what);

MJ_INLINE bool mj_throw_object(mj_thread *t, const mj_object *throwable)
{
    t->exception = mj_encode(throwable);
    return false;
}

/* Clears the pending exception and returns it. */
MJ_INLINE mj_object *mj_exception_take(mj_thread *t)
{
    mj_object *exception = mj_decode(t->vm, t->exception);
    t->exception = 0;
    return exception;
}

/* Whether the pending exception is an instance of a known class. */
bool mj_exception_is(const mj_thread *t, mj_known_class_id id);

/* Reports that a request for `size` bytes in `area` cannot be met. The host hears of it first. Returns
 * true if it raised a limit meanwhile, and the request should be tried again; else throws the area's error
 * with `message` (NULL for a stack overflow), and returns false. */
MJ_COLD bool mj_shortage(mj_thread *t, mj_area area, uint64_t size, const char *message);

/* Only the first half of that, for a shortage whose error the class library throws. */
MJ_COLD bool mj_report_shortage(mj_thread *t, mj_area area, uint64_t size, const char *message);

/* Throws StackOverflowError, as a shortage. A stack cannot be enlarged, so there is no second try. */
MJ_COLD bool mj_stack_overflow(mj_thread *t);

#endif
