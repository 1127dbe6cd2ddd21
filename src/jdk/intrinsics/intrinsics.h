/* The library's hottest small methods, in C. core/upcalls.h has the contract, at mj_intrinsic_find.
 *
 * An intrinsic counts as one tick, like a native method, and a breakpoint inside it is not met. It leaves
 * every case that throws to the method itself, so messages and traces are the library's own. Whether it does
 * so depends only on what Java can see. */
#ifndef MJ_JDK_INTRINSICS_INTRINSICS_H
#define MJ_JDK_INTRINSICS_INTRINSICS_H

#include "jdk/builtins.h"

/* `result` may be one of `args`, so it is written last, by MJ_GIVE or its kin. */
#define MJ_INTRINSIC(name) MJ_BUILTIN(name)

#define MJ_GIVE(value) return result->bits = (uint32_t)(value), true
#define MJ_GIVE_LONG(value) return result->j = (value), true
#define MJ_GIVE_DOUBLE(value) return result->d = (value), true

/* An argument that is, or may not be, an object. */
#define MJ_ARGUMENT(index) mj_object_at(t->vm, args[index].ref)
#define MJ_NULLABLE(index) mj_decode(t->vm, args[index].ref)

/* A class and its rows. */
#define MJ_ROWS(name, ...)             \
    {                                  \
        name, (const mj_builtin_row[]) \
        {                              \
            __VA_ARGS__,               \
            {                          \
                0                      \
            }                          \
        }                              \
    }

MJ_INLINE bool mj_in_bounds(int64_t from, int64_t count, int64_t length)
{
    return (from | count) >= 0 && from + count <= length;
}

/* How many bytes are the same, from the start. */
MJ_INLINE size_t mj_common_prefix(const void *first, const void *second, size_t size)
{
    size_t same = 0;
    while (same + 8 <= size && memcmp((const char *)first + same, (const char *)second + same, 8) == 0)
        same += 8;
    while (same < size && MJ_AT(char, first, same) == MJ_AT(char, second, same)) same++;
    return same;
}

#endif
