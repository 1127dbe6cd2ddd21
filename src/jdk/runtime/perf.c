/* jdk.internal.perf.Perf. No other process reads our counters, so each is a buffer in the heap. */
#include "core/upcalls.h"
#include "heap/heap.h"
#include "jdk/runtime/state.h"

/* The slots of createLong and createByteArray after the receiver, name, variability and units. */
enum { VALUE = 4, MAX_LENGTH = 5 };

static bool wrap(mj_thread *t, const mj_object *bytes, mj_slot *result)
{
    return mj_call_known(t, MJ_METHOD_ByteBuffer_wrap, result, mj_handle_new(t, bytes));
}

MJ_BUILTIN(create_long)
{
    mj_object *bytes = mj_primitive_array_new(t, 'B', sizeof(int64_t));
    if (!bytes) return false;
    *MJ_ELEMENTS(int64_t, bytes) = args[VALUE].j;
    return wrap(t, bytes, result);
}

MJ_BUILTIN(create_byte_array)
{
    if (!args[VALUE].ref) return mj_throw_null_pointer(t);
    mj_object *bytes = mj_primitive_array_new(t, 'B', args[MAX_LENGTH].i);
    if (!bytes) return false;
    mj_object *value = mj_object_at(t->vm, args[VALUE].ref);
    memcpy(MJ_ELEMENTS(char, bytes), MJ_ELEMENTS(char, value), (size_t)MJ_MIN(value->length, bytes->length));
    return wrap(t, bytes, result);
}

MJ_BUILTIN(counter)
{
    result->j = mj_clock_now(t->vm);
    return true;
}

MJ_BUILTIN(frequency)
{
    result->j = MJ_SECOND;
    return true;
}

MJ_BUILTIN(refuse_attach)
{
    return mj_throw_unsupported(t, "Perf.attach");
}

static const mj_builtin_row perf[] = {
    {"registerNatives", NULL, mj_builtin_nothing},
    {"createLong", NULL, create_long},
    {"createByteArray", NULL, create_byte_array},
    {"highResCounter", NULL, counter},
    {"highResFrequency", NULL, frequency},
    {"attach", NULL, refuse_attach},
    {"detach", NULL, refuse_attach},
    {0},
};

const mj_builtin_class mj_runtime_builtins[] = {{"jdk/internal/perf/Perf", perf}, {0}};
