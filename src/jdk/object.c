/* The natives of java.lang.Object that are more than an intrinsic. */
#include "classes/classes.h"
#include "heap/heap.h"
#include "jdk/builtins.h"
#include "threads/threads.h"

MJ_BUILTIN(object_clone)
{
    const mj_class *cls = mj_class_of(mj_handle_get(&args[0].ref));
    if (!mj_class_is_subtype(cls, MJ_CLASS(t->vm, Cloneable)) || cls->shape == MJ_SHAPE_REFERENCE)
        return mj_throw(t, "java/lang/CloneNotSupportedException", "%s", mj_class_binary_name(cls));
    mj_handle copy = mj_local_ref(t, mj_object_copy(t, &args[0].ref));
    if (!copy) return false;
    /* A copy of a loader must not share the original's classes. */
    if (cls->shape == MJ_SHAPE_LOADER) MJ_VALUE(void *, mj_handle_get(copy), ClassLoader_vmloader) = NULL;
    if (cls->has_finalizer && !mj_call_known(t, MJ_METHOD_Finalizer_register, NULL, copy)) return false;
    result->ref = *copy;
    return true;
}

MJ_BUILTIN(object_wait)
{
    int64_t milliseconds = args[1].j;
    if (milliseconds < 0)
        return mj_throw(t, "java/lang/IllegalArgumentException", "timeout value is negative");
    int64_t deadline =
        milliseconds
            ? mj_clock_after(t->vm, MJ_MIN(milliseconds, INT64_MAX / MJ_MILLISECOND) * MJ_MILLISECOND)
            : MJ_FOREVER;
    return mj_monitor_wait(t, mj_handle_get(&args[0].ref), deadline);
}

MJ_BUILTIN(object_notify)
{
    return mj_monitor_notify(t, mj_handle_get(&args[0].ref), false);
}

MJ_BUILTIN(object_notify_all)
{
    return mj_monitor_notify(t, mj_handle_get(&args[0].ref), true);
}

static const mj_builtin_row object_rows[] = {
    {"clone", NULL, object_clone},
    {"wait", NULL, object_wait},
    {"notify", NULL, object_notify},
    {"notifyAll", NULL, object_notify_all},
    {0},
};

const mj_builtin_class mj_core_builtins[] = {{"java/lang/Object", object_rows}, {0}};
