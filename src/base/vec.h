/* Arrays that grow, in a pool. A zeroed one is empty. The macros evaluate `vec` more than once. */
#ifndef MJ_BASE_VEC_H
#define MJ_BASE_VEC_H

#include "base/pool.h"

#define MJ_VEC(type)             \
    struct {                     \
        __typeof__(type) *items; \
        size_t count, capacity;  \
    }

/* Grows `items` to hold at least `wanted` elements, and returns where they now are. */
static inline void *mj_vec_grow(mj_pool *pool, void *items, size_t *capacity, size_t wanted, size_t item_size)
{
    if (MJ_LIKELY(wanted <= *capacity)) return items;
    size_t old_size = *capacity * item_size;
    *capacity = MJ_MAX(MJ_MAX(wanted, *capacity * 2), (size_t)8);
    return mj_pool_resize(pool, items, old_size, *capacity * item_size);
}

#define MJ_VEC_RESERVE(pool, vec, wanted) \
    ((vec)->items =                       \
         mj_vec_grow(pool, (vec)->items, &(vec)->capacity, wanted, sizeof(__typeof__(*(vec)->items))))

#define MJ_VEC_PUSH(pool, vec, ...)                      \
    do {                                                 \
        __typeof__(*(vec)->items) pushed_ = __VA_ARGS__; \
        MJ_VEC_RESERVE(pool, vec, (vec)->count + 1);     \
        (vec)->items[(vec)->count++] = pushed_;          \
    } while (0)

#define MJ_VEC_POP(vec) ((vec)->items[--(vec)->count])

#define MJ_VEC_FREE(pool, vec)                                                              \
    (mj_pool_free(pool, (vec)->items, (vec)->capacity * sizeof(__typeof__(*(vec)->items))), \
     memset(vec, 0, sizeof *(vec)))

/* `item` points at each element in turn. The loop must not add any. */
#define MJ_VEC_EACH(item, vec) \
    for (__typeof__((vec)->items + 0) item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)

#endif
