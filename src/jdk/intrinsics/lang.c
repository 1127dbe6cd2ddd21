/* Intrinsics for objects, classes, arrays, threads and references. */
#include "core/upcalls.h"
#include "jdk/direct.h"
#include "jdk/intrinsics/intrinsics.h"
#include "jdk/runtime/runtime.h"

MJ_INTRINSIC(get_class)
{
    MJ_GIVE(*mj_class_of(MJ_ARGUMENT(0))->mirror);
}

MJ_INTRINSIC(identity_hash)
{
    MJ_GIVE(args[0].ref ? mj_identity_hash(t, MJ_ARGUMENT(0)) : 0);
}

MJ_INTRINSIC(current_thread)
{
    MJ_GIVE(t->object);
}

MJ_INTRINSIC(nano_time)
{
    MJ_GIVE_LONG(mj_clock_now(t->vm));
}

MJ_INTRINSIC(refers_to)
{
    MJ_GIVE(MJ_VALUE(mj_ref, MJ_ARGUMENT(0), Reference_referent) == args[1].ref);
}

MJ_INTRINSIC(is_instance)
{
    MJ_GIVE(mj_is_instance(MJ_NULLABLE(1), mj_mirrored(MJ_ARGUMENT(0))));
}

MJ_INTRINSIC(cast)
{
    if (args[1].ref && !mj_is_instance(MJ_ARGUMENT(1), mj_mirrored(MJ_ARGUMENT(0)))) return false;
    MJ_GIVE(args[1].ref);
}

MJ_INTRINSIC(is_assignable_from)
{
    if (!args[1].ref) return false;
    const mj_class *to = mj_mirrored(MJ_ARGUMENT(0)), *from = mj_mirrored(MJ_ARGUMENT(1));
    MJ_GIVE(from == to || (from->letter == 'L' && to->letter == 'L' && mj_class_is_subtype(from, to)));
}

MJ_INTRINSIC(is_array)
{
    MJ_GIVE(mj_class_is_array(mj_mirrored(MJ_ARGUMENT(0))));
}

MJ_INTRINSIC(is_primitive)
{
    MJ_GIVE(mj_mirrored(MJ_ARGUMENT(0))->shape == MJ_SHAPE_PRIMITIVE);
}

MJ_INTRINSIC(is_interface)
{
    MJ_GIVE(mj_class_is_interface(mj_mirrored(MJ_ARGUMENT(0))));
}

MJ_INTRINSIC(superclass)
{
    const mj_class *cls = mj_mirrored(MJ_ARGUMENT(0));
    MJ_GIVE(cls->super && !mj_class_is_interface(cls) ? *cls->super->mirror : 0);
}

MJ_INTRINSIC(require_non_null)
{
    if (!args[0].ref) return false;
    MJ_GIVE(args[0].ref);
}

MJ_INTRINSIC(check_index)
{
    if (args[0].i < 0 || args[0].i >= args[1].i) return false;
    MJ_GIVE(args[0].i);
}

/* ---- Arrays ---- */

MJ_INTRINSIC(array_copy)
{
    return mj_array_copy_quickly(MJ_NULLABLE(0), args[1].i, MJ_NULLABLE(2), args[3].i, args[4].i);
}

#define FILL(type, member)                                                                      \
    static bool fill_##type(mj_object *array, int32_t from, int32_t to, const mj_slot *value)   \
    {                                                                                           \
        if (!array || !mj_in_bounds(from, (int64_t)to - from, array->length)) return false;     \
        const type filler = (type)value->member;                                                \
        for (int32_t i = from; i < to; i++) MJ_ELEMENTS(type, array)[i] = filler;               \
        return true;                                                                            \
    }                                                                                           \
    MJ_INTRINSIC(fill_all_##type)                                                               \
    {                                                                                           \
        return args[0].ref && fill_##type(MJ_ARGUMENT(0), 0, MJ_ARGUMENT(0)->length, args + 1); \
    }                                                                                           \
    MJ_INTRINSIC(fill_part_##type)                                                              \
    {                                                                                           \
        return fill_##type(MJ_NULLABLE(0), args[1].i, args[2].i, args + 3);                     \
    }
FILL(int8_t, i)
FILL(int16_t, i)
FILL(int32_t, i)
FILL(int64_t, j)

/* Its callers have checked the bounds. The answer is an index, or ~0 when nothing is left to compare. */
MJ_INTRINSIC(mismatch)
{
    if (!args[0].ref || !args[3].ref) return false;
    const char *first = (char *)MJ_ARGUMENT(0) + args[1].j, *second = (char *)MJ_ARGUMENT(3) + args[4].j;
    int shift = args[7].i;
    size_t size = (size_t)MJ_MAX(args[6].i, 0) << shift;
    size_t same = mj_common_prefix(first, second, size);
    MJ_GIVE(same == size ? ~0 : (int32_t)(same >> shift));
}

/* clang-format off */
#define FILL_ROWS(letter, type) \
    {"fill", "([" letter letter ")V", fill_all_##type}, {"fill", "([" letter "II" letter ")V", fill_part_##type}

const mj_builtin_class mj_lang_intrinsics[] = {
    MJ_ROWS("java/lang/Object", {"getClass", NULL, get_class}, {"hashCode", NULL, identity_hash}),
    MJ_ROWS("java/lang/System", {"identityHashCode", NULL, identity_hash}, {"arraycopy", NULL, array_copy},
        {"nanoTime", NULL, nano_time}),
    MJ_ROWS("java/lang/Thread", {"currentThread", NULL, current_thread}),
    MJ_ROWS("java/lang/ref/Reference", {"refersTo0", NULL, refers_to}),
    MJ_ROWS("java/lang/Class",
        {"isInstance", NULL, is_instance}, {"cast", NULL, cast}, {"isAssignableFrom", NULL, is_assignable_from},
        {"isArray", NULL, is_array}, {"isPrimitive", NULL, is_primitive}, {"isInterface", NULL, is_interface},
        {"getSuperclass", NULL, superclass}),
    MJ_ROWS("java/util/Objects", {"requireNonNull", NULL, require_non_null}, {"checkIndex", "(II)I", check_index}),
    MJ_ROWS("java/util/Arrays",
        FILL_ROWS("Z", int8_t), FILL_ROWS("B", int8_t), FILL_ROWS("C", int16_t), FILL_ROWS("S", int16_t),
        FILL_ROWS("I", int32_t), FILL_ROWS("F", int32_t), FILL_ROWS("J", int64_t), FILL_ROWS("D", int64_t)),
    MJ_ROWS("jdk/internal/util/ArraysSupport", {"vectorizedMismatch", NULL, mismatch}),
    MJ_ROWS("java/nio/Bits", {"tryReserveMemory", NULL, mj_direct_note_request}),
    {0},
};
