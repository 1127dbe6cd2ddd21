/* What every file needs: integer types, assertions and a few compiler hints. */
#ifndef MJ_BASE_BASE_H
#define MJ_BASE_BASE_H

#include <assert.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Catches our own bugs; input is checked in every build. The condition has no side effects. */
#ifdef NDEBUG
#define MJ_ASSERT(condition) ((void)sizeof(condition))
#else
#define MJ_ASSERT(condition) assert(condition)
#endif

#define MJ_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define MJ_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define MJ_INLINE static inline __attribute__((always_inline))
#define MJ_COLD __attribute__((cold, noinline))
#define MJ_PRINTF(format_index, first) __attribute__((format(printf, format_index, first)))

#define MJ_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MJ_MIN(a, b) ((a) < (b) ? (a) : (b))
#define MJ_MAX(a, b) ((a) > (b) ? (a) : (b))

#define MJ_KB ((uint64_t)1 << 10)
#define MJ_MB ((uint64_t)1 << 20)
#define MJ_GB ((uint64_t)1 << 30)
#define MJ_PAGE (4 * MJ_KB)
#define MJ_HUGE_PAGE (2 * MJ_MB)

/* Time is counted in nanoseconds. */
#define MJ_MICROSECOND ((int64_t)1000)
#define MJ_MILLISECOND (1000 * MJ_MICROSECOND)
#define MJ_SECOND (1000 * MJ_MILLISECOND)

/* `unit` is a power of two. */
static inline uint64_t mj_align_down(uint64_t value, uint64_t unit)
{
    return value & ~(unit - 1);
}

static inline uint64_t mj_align_up(uint64_t value, uint64_t unit)
{
    return mj_align_down(value + unit - 1, unit);
}

/* A difference that stops at 0. */
static inline uint64_t mj_minus(uint64_t whole, uint64_t part)
{
    return whole - MJ_MIN(whole, part);
}

/* `most` wins if the two cross. */
static inline uint64_t mj_clamp(uint64_t value, uint64_t least, uint64_t most)
{
    return MJ_MIN(MJ_MAX(value, least), most);
}

/* Bytes that someone else owns. `data` is NULL when they are absent. */
typedef struct mj_bytes {
    const uint8_t *data;
    size_t size;
} mj_bytes;

#endif
