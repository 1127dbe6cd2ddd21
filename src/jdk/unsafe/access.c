/* Unsafe's reads and writes of one value. Threads are green, so a plain access is atomic and volatile.
 *
 * The intrinsics do every access that is allowed. The natives behind them are left only to say what is
 * wrong with one that is not. The arguments are the Unsafe, an object or null, an offset, and the values. */
#include "classfile/descriptor.h"
#include "jdk/intrinsics/intrinsics.h"
#include "jdk/unsafe/memory.h"

enum { VALUE = 4 };

/* Declares `place` as the address, which need not be aligned, of a value of `type`. */
#define LOCATE(type)                                                                         \
    if (!args[1].ref && !mj_offheap_allows(t->vm, args[2].bits, sizeof(type))) return false; \
    struct __attribute__((packed)) {                                                         \
        type value;                                                                          \
    } *place = (void *)((args[1].ref ? (uintptr_t)MJ_ARGUMENT(1) : 0) + args[2].bits)

#define ACCESSORS(type, member, GIVE)            \
    MJ_INTRINSIC(get_##type)                     \
    {                                            \
        LOCATE(type);                            \
        GIVE(place->value);                      \
    }                                            \
    MJ_INTRINSIC(put_##type)                     \
    {                                            \
        LOCATE(type);                            \
        place->value = (type)args[VALUE].member; \
        return true;                             \
    }

/* `width` is the number of slots that a value takes. */
#define UPDATERS(type, member, GIVE, width)                                           \
    MJ_INTRINSIC(exchange_##type)                                                     \
    {                                                                                 \
        LOCATE(type);                                                                 \
        type found = place->value;                                                    \
        if (found == args[VALUE].member) place->value = args[VALUE + (width)].member; \
        GIVE(found);                                                                  \
    }                                                                                 \
    MJ_INTRINSIC(compare_and_set_##type)                                              \
    {                                                                                 \
        mj_slot found;                                                                \
        if (!exchange_##type(t, args, &found)) return false;                          \
        MJ_GIVE(found.member == args[VALUE].member);                                  \
    }                                                                                 \
    MJ_INTRINSIC(get_and_add_##type)                                                  \
    {                                                                                 \
        LOCATE(type);                                                                 \
        type found = place->value;                                                    \
        place->value = found + args[VALUE].member;                                    \
        GIVE(found);                                                                  \
    }

ACCESSORS(int8_t, i, MJ_GIVE)
ACCESSORS(int16_t, i, MJ_GIVE)
ACCESSORS(uint16_t, i, MJ_GIVE)
ACCESSORS(int32_t, i, MJ_GIVE)
ACCESSORS(int64_t, j, MJ_GIVE_LONG)
UPDATERS(int32_t, i, MJ_GIVE, 1)
UPDATERS(int64_t, j, MJ_GIVE_LONG, 2)

MJ_INTRINSIC(get_boolean)
{
    LOCATE(int8_t);
    MJ_GIVE(place->value != 0);
}

MJ_INTRINSIC(put_boolean)
{
    LOCATE(int8_t);
    place->value = (int8_t)(args[VALUE].i & 1);
    return true;
}

MJ_INTRINSIC(get_reference)
{
    return args[1].ref && get_int32_t(t, args, result);
}

MJ_INTRINSIC(put_reference)
{
    if (args[1].ref) mj_store(MJ_ARGUMENT(1), args[2].bits, MJ_NULLABLE(VALUE));
    return args[1].ref;
}

MJ_INTRINSIC(exchange_reference)
{
    if (!args[1].ref) return false;
    mj_ref found = MJ_AT(mj_ref, MJ_ARGUMENT(1), args[2].bits);
    if (found == args[VALUE].ref) mj_store(MJ_ARGUMENT(1), args[2].bits, MJ_NULLABLE(VALUE + 1));
    MJ_GIVE(found);
}

MJ_INTRINSIC(compare_and_set_reference)
{
    mj_slot found;
    if (!exchange_reference(t, args, &found)) return false;
    MJ_GIVE(found.ref == args[VALUE].ref);
}

MJ_BUILTIN(refuse)
{
    const char *descriptor = t->frame->method->descriptor->text;
    const char *value = mj_type_end(mj_type_end(descriptor + 1));
    bool reads = *value == ')';
    char letter = mj_type_letter(reads ? value + 1 : value);
    /* The collector could not find it there. */
    if (letter == 'L')
        return mj_throw(t, "java/lang/NullPointerException", "a reference cannot be kept outside the heap");
    return mj_unsafe_locate(t, args + 1, (uint64_t)mj_type_size(letter), reads ? "read" : "write") != NULL;
}

/* clang-format off */
#define TYPES(X) /* Java's name, and ours */ \
    X(Reference, reference) X(Int, int32_t) X(Long, int64_t) X(Byte, int8_t) X(Short, int16_t) X(Char, uint16_t) \
    X(Boolean, boolean) X(Float, int32_t) X(Double, int64_t)
#define UPDATED_TYPES(X) X(Reference, reference) X(Int, int32_t) X(Long, int64_t)

/* Unsafe also has forms that take only an address, and those that choose a byte order. */
#define AT "(Ljava/lang/Object;J"
#define ACCESS_ROWS(Name, type) \
    {"get" #Name, AT ")", get_##type}, {"get" #Name "Volatile", NULL, get_##type}, \
    {"get" #Name "Acquire", NULL, get_##type}, {"get" #Name "Opaque", NULL, get_##type}, \
    {"get" #Name "Unaligned", AT ")", get_##type}, \
    {"put" #Name, AT, put_##type}, {"put" #Name "Volatile", NULL, put_##type}, \
    {"put" #Name "Release", NULL, put_##type}, {"put" #Name "Opaque", NULL, put_##type},
#define UPDATE_ROWS(Name, type) \
    {"compareAndSet" #Name, NULL, compare_and_set_##type}, {"weakCompareAndSet" #Name, NULL, compare_and_set_##type}, \
    {"compareAndExchange" #Name, NULL, exchange_##type},

const mj_builtin_class mj_unsafe_intrinsics[] = {
    MJ_ROWS("jdk/internal/misc/Unsafe",
        TYPES(ACCESS_ROWS) UPDATED_TYPES(UPDATE_ROWS)
        {"getAndAddInt", NULL, get_and_add_int32_t}, {"getAndAddLong", NULL, get_and_add_int64_t},
        {"putShortUnaligned", AT "S)", put_int16_t}, {"putIntUnaligned", AT "I)", put_int32_t},
        {"putLongUnaligned", AT "J)", put_int64_t},
        {"loadFence", NULL, mj_builtin_nothing}, {"storeFence", NULL, mj_builtin_nothing},
        {"fullFence", NULL, mj_builtin_nothing}),
    {0},
};

#define REFUSED_ACCESS(Name, type) \
    {"get" #Name, NULL, refuse}, {"get" #Name "Volatile", NULL, refuse}, \
    {"put" #Name, NULL, refuse}, {"put" #Name "Volatile", NULL, refuse},
#define REFUSED_UPDATE(Name, type) {"compareAndSet" #Name, NULL, refuse}, {"compareAndExchange" #Name, NULL, refuse},

static const mj_builtin_row refusals[] = {TYPES(REFUSED_ACCESS) UPDATED_TYPES(REFUSED_UPDATE) {0}};

const mj_builtin_class mj_unsafe_access_builtins[] = {{"jdk/internal/misc/Unsafe", refusals}, {0}};
