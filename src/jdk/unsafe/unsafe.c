/* The natives of jdk.internal.misc.Unsafe, but for those that read and write one value (access.c). */
#include <stdlib.h>

#include "classes/classes.h"
#include "classes/strings.h"
#include "heap/heap.h"
#include "jdk/native/native.h"
#include "jdk/reflect/members.h"
#include "jdk/unsafe/memory.h"
#include "threads/threads.h"

/* ---- Layout ---- */

static mj_class *class_argument(mj_thread *t, const mj_slot *argument)
{
    if (argument->ref) return mj_mirrored(mj_object_at(t->vm, argument->ref));
    mj_throw_null_pointer(t);
    return NULL;
}

static const mj_field *field_argument(mj_thread *t, const mj_slot *argument, bool is_static)
{
    const mj_field *field = mj_reflected_field(mj_object_at(t->vm, argument->ref));
    if (is_static == !!(field->access & MJ_ACC_STATIC)) return field;
    mj_throw(t, "java/lang/IllegalArgumentException", NULL);
    return NULL;
}

static bool give_offset(const mj_field *field, mj_slot *result)
{
    if (field) result->j = mj_observe_offset(field);
    return field != NULL;
}

MJ_BUILTIN(object_field_offset)
{
    return give_offset(field_argument(t, args + 1, false), result);
}

MJ_BUILTIN(static_field_offset)
{
    return give_offset(field_argument(t, args + 1, true), result);
}

MJ_BUILTIN(named_field_offset)
{
    const mj_class *cls = class_argument(t, args + 1);
    if (!cls) return false;
    mj_text name = {.pool = &t->vm->pool};
    mj_text_add_string(&name, mj_object_at(t->vm, args[2].ref));
    const mj_field *field = mj_class_field_named(cls, mj_text_string(&name));
    if (!field || !field->info) return mj_throw_text(t, "java/lang/InternalError", &name);
    mj_text_free(&name);
    return give_offset(field, result);
}

MJ_BUILTIN(static_field_base)
{
    const mj_field *field = field_argument(t, args + 1, true);
    if (field) result->ref = *field->holder->mirror;
    return field != NULL;
}

static const mj_class *array_class_argument(mj_thread *t, const mj_slot *argument)
{
    const mj_class *cls = class_argument(t, argument);
    if (!cls || mj_class_is_array(cls)) return cls;
    /* HotSpot means to throw an exception of this class, which does not exist. */
    mj_throw(t, "java/lang/NoClassDefFoundError", "java/lang/InvalidClassException");
    return NULL;
}

MJ_BUILTIN(array_base_offset)
{
    if (!array_class_argument(t, args + 1)) return false;
    result->i = MJ_ARRAY_BASE;
    return true;
}

MJ_BUILTIN(array_index_scale)
{
    const mj_class *cls = array_class_argument(t, args + 1);
    if (cls) result->i = 1 << cls->element_shift;
    return cls != NULL;
}

/* ---- Classes ---- */

MJ_BUILTIN(should_be_initialised)
{
    const mj_class *cls = class_argument(t, args + 1);
    if (cls) result->i = cls->state != MJ_CLASS_INITIALISED;
    return cls != NULL;
}

MJ_BUILTIN(ensure_initialised)
{
    mj_class *cls = class_argument(t, args + 1);
    return cls && mj_class_initialise(t, cls);
}

MJ_BUILTIN(allocate_instance)
{
    mj_class *cls = class_argument(t, args + 1);
    if (!cls) return false;
    if (cls->shape == MJ_SHAPE_PRIMITIVE) return mj_throw(t, "java/lang/InstantiationException", NULL);
    if (cls->shape == MJ_SHAPE_MIRROR)
        return mj_throw(t, "java/lang/IllegalAccessException", "%s", mj_class_binary_name(cls));
    if (mj_class_is_array(cls) || cls->access & (MJ_ACC_ABSTRACT | MJ_ACC_INTERFACE))
        return mj_throw(t, "java/lang/InstantiationException", "%s", mj_class_binary_name(cls));
    if (cls->state != MJ_CLASS_INITIALISED && !mj_class_initialise(t, cls)) return false;
    const mj_object *object = mj_object_new(t, cls);
    result->ref = mj_encode(object);
    return object != NULL;
}

/* The arguments are the name, bytes, offset, length, loader and protection domain. */
MJ_BUILTIN(define_class)
{
    const mj_object *array = mj_decode(t->vm, args[2].ref);
    int32_t offset = args[3].i, length = args[4].i;
    if (!array) return mj_throw_null_pointer(t);
    if (offset < 0 || length < 0 || length > array->length - offset)
        return mj_throw(t, "java/lang/ArrayIndexOutOfBoundsException",
                        "Array region %d..%lld out of bounds for length %d", offset,
                        (long long)offset + length, array->length);

    mj_text name = {.pool = &t->vm->pool}, bytes = {.pool = &t->vm->pool};
    if (args[1].ref) mj_text_add_string(&name, mj_object_at(t->vm, args[1].ref));
    mj_text_add_bytes(&bytes, MJ_ELEMENTS(char, array) + offset, length);
    const mj_class *cls =
        mj_class_define(t, &(mj_definition){
                               .loader = mj_loader_of(t->vm, mj_decode(t->vm, args[5].ref)),
                               .name = args[1].ref ? mj_text_undot(&name) : NULL,
                               .bytes = {(const uint8_t *)mj_text_string(&bytes), bytes.length},
                               .source = "__JVM_DefineClass__",
                               .protection_domain = args[6].ref ? &args[6].ref : NULL,
                           });
    mj_text_free(&name);
    mj_text_free(&bytes);
    if (cls) result->ref = *cls->mirror;
    return cls != NULL;
}

MJ_BUILTIN(throw_exception)
{
    return args[1].ref ? mj_throw_object(t, mj_object_at(t->vm, args[1].ref)) : mj_throw_null_pointer(t);
}

/* ---- Threads ---- */

/* An absolute time is milliseconds since 1970. A relative one is nanoseconds, with 0 for no end. */
static int64_t park_deadline(mj_vm *vm, bool is_absolute, int64_t time)
{
    if (!is_absolute && time == 0) return MJ_FOREVER;
    if (is_absolute && time > 0)
        time = MJ_MIN(time, INT64_MAX / MJ_MILLISECOND) * MJ_MILLISECOND - mj_clock_wall(vm);
    return mj_clock_after(vm, MJ_MAX(time, 0));
}

MJ_BUILTIN(park)
{
    mj_thread_park(t, park_deadline(t->vm, args[1].i, args[2].j));
    return !t->exception;
}

MJ_BUILTIN(unpark)
{
    const mj_object *thread = mj_decode(t->vm, args[1].ref);
    mj_thread *target = mj_is_instance(thread, MJ_CLASS(t->vm, Thread)) ? mj_thread_of_object(thread) : NULL;
    if (target) mj_thread_unpark(target);
    return true;
}

/* Every scoped access is a method of ScopedMemoryAccess that has the scope among its arguments. */
static bool is_accessing(const mj_thread *thread, const mj_class *accessor, mj_ref scope)
{
    enum { DEEPEST_ACCESS = 10 };
    mj_frame *frame = mj_frame_java(thread->frame);
    for (int depth = 0; frame && depth < DEEPEST_ACCESS; depth++, frame = mj_frame_java(frame->caller)) {
        if (frame->method->holder != accessor || !strstr(frame->method->name->text, "Internal")) continue;
        for (int i = 0; i < frame->method->arg_slots; i++)
            if (mj_frame_locals(frame)[i].ref == scope) return true;
    }
    return false;
}

MJ_BUILTIN(close_scope)
{
    result->i = true;
    for (const mj_thread *other = t->vm->oldest_thread; other; other = other->newer)
        if (other != t && is_accessing(other, t->frame->method->holder, args[1].ref)) result->i = false;
    return true;
}

/* ---- The machine ---- */

MJ_BUILTIN(load_average)
{
    mj_object *averages = mj_decode(t->vm, args[1].ref);
    if (!averages) return mj_throw_null_pointer(t);
    int count = MJ_MIN(args[2].i, averages->length);
    result->i = t->vm->config.fixed_world ? -1 : getloadavg(MJ_ELEMENTS(double, averages), count);
    return true;
}

MJ_BUILTIN(uncompressed_object)
{
    return mj_throw_unsupported(t, "Unsafe.getUncompressedObject");
}

MJ_BUILTIN(write_back)
{
    return mj_throw_unsupported(t, "Unsafe.writebackMemory");
}

/* clang-format off */
static const mj_builtin_row unsafe_rows[] = {
    {"registerNatives", NULL, mj_builtin_nothing},
    {"allocateMemory0", NULL, mj_unsafe_allocate_memory},
    {"reallocateMemory0", NULL, mj_unsafe_reallocate_memory},
    {"freeMemory0", NULL, mj_unsafe_free_memory},
    {"setMemory0", NULL, mj_unsafe_set_memory},
    {"copyMemory0", NULL, mj_unsafe_copy_memory},
    {"copySwapMemory0", NULL, mj_unsafe_copy_swap_memory},
    {"objectFieldOffset0", NULL, object_field_offset},
    {"objectFieldOffset1", NULL, named_field_offset},
    {"staticFieldOffset0", NULL, static_field_offset},
    {"staticFieldBase0", NULL, static_field_base},
    {"arrayBaseOffset0", NULL, array_base_offset},
    {"arrayIndexScale0", NULL, array_index_scale},
    {"shouldBeInitialized0", NULL, should_be_initialised},
    {"ensureClassInitialized0", NULL, ensure_initialised},
    {"allocateInstance", NULL, allocate_instance},
    {"defineClass0", NULL, define_class},
    {"throwException", NULL, throw_exception},
    {"park", NULL, park},
    {"unpark", NULL, unpark},
    {"getLoadAverage0", NULL, load_average},
    {"getUncompressedObject", NULL, uncompressed_object},
    {"writeback0", NULL, write_back},
    {"writebackPreSync0", NULL, write_back},
    {"writebackPostSync0", NULL, write_back},
    {0},
};
/* clang-format on */

static const mj_builtin_row scoped_rows[] = {
    {"registerNatives", NULL, mj_builtin_nothing},
    {"closeScope0", NULL, close_scope},
    {0},
};

/* With no vector registers to offer, the Vector API takes its smallest shape and runs as plain Java. */
MJ_BUILTIN(max_lane_count)
{
    result->i = -1;
    return true;
}

static const mj_builtin_row vector_rows[] = {
    {"registerNatives", NULL, mj_builtin_nothing},
    {"getMaxLaneCount", NULL, max_lane_count},
    {0},
};

const mj_builtin_class mj_unsafe_builtins[] = {
    {"jdk/internal/misc/Unsafe", unsafe_rows},
    {"jdk/internal/misc/ScopedMemoryAccess", scoped_rows},
    {"jdk/internal/vm/vector/VectorSupport", vector_rows},
    {"jdk/internal/jimage/NativeImageBuffer", mj_image_buffer_rows},
    {"java/lang/ProcessImpl", mj_process_rows},
    {0},
};
