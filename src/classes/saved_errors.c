/* A reference that failed to resolve fails the same way ever after (JVMS 5.4.3).
 *
 * What is kept is the error's class and message, and its cause's. The error itself would hold every class
 * in its backtrace. */
#include "classes/details.h"
#include "classes/resolve.h"

typedef struct {
    const char *class_name, *message;
} saved_throwable;

typedef struct {
    saved_throwable error, cause;
} saved_error;

static saved_throwable save(mj_arena *arena, const mj_object *throwable)
{
    const mj_class *cls = mj_class_of(throwable);
    while (cls->loader != mj_vm_of(cls)->boot_loader) cls = cls->super;
    return (saved_throwable){cls->name->text,
                             mj_keep_string(arena, MJ_GET(throwable, Throwable_detailMessage))};
}

bool mj_resolve_save_error(mj_thread *t, mj_class *cls, uint64_t key)
{
    mj_class_details *details = cls->details;
    if (!mj_exception_is(t, MJ_KNOWN_LinkageError) || mj_table_get(&details->saved_errors, key)) return false;
    const mj_object *error = mj_decode(t->vm, t->exception), *cause = MJ_GET(error, Throwable_cause);
    saved_error *saved = MJ_ARENA_NEW(&details->arena, saved_error);
    saved->error = save(&details->arena, error);
    if (cause && cause != error) saved->cause = save(&details->arena, cause);
    mj_table_put(&t->vm->pool, &details->saved_errors, key, saved);
    return false;
}

bool mj_resolve_check_saved(mj_thread *t, mj_class *cls, uint64_t key)
{
    const saved_error *saved = mj_table_get(&cls->details->saved_errors, key);
    if (!saved) return true;
    MJ_SCOPE(t);
    if (saved->cause.class_name) mj_throwable_throw(t, saved->cause.class_name, saved->cause.message, NULL);
    mj_throwable_throw(t, saved->error.class_name, saved->error.message,
                       mj_local_ref(t, mj_exception_take(t)));
    return false;
}
