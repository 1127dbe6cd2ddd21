/* Intrinsics for arithmetic and bits. */
#include <math.h>

#include "jdk/intrinsics/intrinsics.h"
#include "offheap/offheap.h"

#define INT_FUNCTION(name, value) \
    MJ_INTRINSIC(name)            \
    {                             \
        MJ_GIVE(value);           \
    }
#define LONG_FUNCTION(name, value) \
    MJ_INTRINSIC(name)             \
    {                              \
        MJ_GIVE_LONG(value);       \
    }
#define DOUBLE_FUNCTION(name, value) \
    MJ_INTRINSIC(name)               \
    {                                \
        MJ_GIVE_DOUBLE(value);       \
    }

/* Math allows these an error of one unit in the last place. libm's answers are nearest to HotSpot's, but may
 * vary with the processor, so a run that must repeat anywhere is left to the library's StrictMath. So are
 * infinities and NaN, on which C's pow differs from Java's. */
#define INEXACT_FUNCTION(name, value, last_argument)                                               \
    MJ_INTRINSIC(name)                                                                             \
    {                                                                                              \
        if (t->vm->config.fixed_world || !isfinite(args[0].d) || !isfinite(args[last_argument].d)) \
            return false;                                                                          \
        MJ_GIVE_DOUBLE(value);                                                                     \
    }

/* BigInteger's inner loop: adds `factor` times the first `count` digits of one array to the digits of
 * another that end `offset` from its end, and gives the carry. Digits are unsigned, highest first. */
MJ_INTRINSIC(multiply_and_add)
{
    int32_t offset = args[2].i, count = args[3].i;
    if (!args[0].ref || !args[1].ref || !mj_in_bounds(offset, count, MJ_ARGUMENT(0)->length) ||
        count > MJ_ARGUMENT(1)->length)
        return false;
    const uint32_t *digits = MJ_ELEMENTS(uint32_t, MJ_ARGUMENT(1));
    uint32_t *sums = MJ_ELEMENTS(uint32_t, MJ_ARGUMENT(0)) + MJ_ARGUMENT(0)->length - offset - count;
    uint64_t factor = args[4].ref, carry = 0;
    for (int32_t i = count; i-- > 0; carry >>= 32)
        sums[i] = (uint32_t)(carry += digits[i] * factor + sums[i]);
    MJ_GIVE(carry);
}

/* HotSpot uses the processor's instruction even when interpreting, and is 300 times faster for it. */
static __attribute__((target("sse4.2"))) uint32_t add_to_crc32c(uint32_t crc, const uint8_t *bytes,
                                                                size_t size)
{
    for (; size >= 8; size -= 8, bytes += 8) {
        uint64_t word;
        memcpy(&word, bytes, sizeof word);
        crc = (uint32_t)__builtin_ia32_crc32di(crc, word);
    }
    while (size--) crc = __builtin_ia32_crc32qi(crc, *bytes++);
    return crc;
}

MJ_INTRINSIC(crc32c_of_array)
{
    int64_t from = args[2].i, size = args[3].i - from;
    if (!args[1].ref || !mj_in_bounds(from, size, MJ_ARGUMENT(1)->length)) return false;
    MJ_GIVE(add_to_crc32c(args[0].ref, MJ_ELEMENTS(uint8_t, MJ_ARGUMENT(1)) + from, (size_t)size));
}

MJ_INTRINSIC(crc32c_of_buffer)
{
    int64_t start = args[1].j + args[3].i, size = (int64_t)args[4].i - args[3].i;
    if (size < 0 || !mj_offheap_allows(t->vm, (uintptr_t)start, (uint64_t)size)) return false;
    MJ_GIVE(add_to_crc32c(args[0].ref, (const uint8_t *)start, (size_t)size));
}

/* clang-format off */
INT_FUNCTION(same_32_bits, args[0].i)
LONG_FUNCTION(same_64_bits, args[0].j)

INT_FUNCTION(int_min, MJ_MIN(args[0].i, args[1].i))
INT_FUNCTION(int_max, MJ_MAX(args[0].i, args[1].i))
LONG_FUNCTION(long_min, MJ_MIN(args[0].j, args[2].j))
LONG_FUNCTION(long_max, MJ_MAX(args[0].j, args[2].j))
LONG_FUNCTION(multiply_high, (int64_t)((__int128)args[0].j * args[2].j >> 64))

INT_FUNCTION(int_leading_zeros, args[0].i ? __builtin_clz(args[0].ref) : 32)
INT_FUNCTION(int_trailing_zeros, args[0].i ? __builtin_ctz(args[0].ref) : 32)
INT_FUNCTION(int_bit_count, __builtin_popcount(args[0].ref))
INT_FUNCTION(int_reverse_bytes, __builtin_bswap32(args[0].ref))
INT_FUNCTION(int_rotate_left, args[0].ref << (args[1].i & 31) | args[0].ref >> (-args[1].i & 31))
INT_FUNCTION(long_leading_zeros, args[0].j ? __builtin_clzll(args[0].bits) : 64)
INT_FUNCTION(long_trailing_zeros, args[0].j ? __builtin_ctzll(args[0].bits) : 64)
INT_FUNCTION(long_bit_count, __builtin_popcountll(args[0].bits))
LONG_FUNCTION(long_reverse_bytes, (int64_t)__builtin_bswap64(args[0].bits))
LONG_FUNCTION(long_rotate_left, (int64_t)(args[0].bits << (args[2].i & 63) | args[0].bits >> (-args[2].i & 63)))

DOUBLE_FUNCTION(double_abs, fabs(args[0].d))
DOUBLE_FUNCTION(square_root, sqrt(args[0].d))
DOUBLE_FUNCTION(round_down, floor(args[0].d))
DOUBLE_FUNCTION(round_up, ceil(args[0].d))
DOUBLE_FUNCTION(round_to_even, rint(args[0].d))
DOUBLE_FUNCTION(multiply_add, fma(args[0].d, args[2].d, args[4].d))

INEXACT_FUNCTION(sine, sin(args[0].d), 0)
INEXACT_FUNCTION(cosine, cos(args[0].d), 0)
INEXACT_FUNCTION(tangent, tan(args[0].d), 0)
INEXACT_FUNCTION(exponential, exp(args[0].d), 0)
INEXACT_FUNCTION(logarithm, log(args[0].d), 0)
INEXACT_FUNCTION(power, pow(args[0].d, args[2].d), 2)

#define EXACT_ROWS {"sqrt", NULL, square_root}, {"floor", NULL, round_down}, {"ceil", NULL, round_up}, \
    {"rint", NULL, round_to_even}

const mj_builtin_class mj_number_intrinsics[] = {
    MJ_ROWS("java/lang/Float", {"floatToRawIntBits", NULL, same_32_bits}, {"intBitsToFloat", NULL, same_32_bits}),
    MJ_ROWS("java/lang/Double", {"doubleToRawLongBits", NULL, same_64_bits}, {"longBitsToDouble", NULL, same_64_bits}),
    MJ_ROWS("java/lang/Integer",
        {"numberOfLeadingZeros", NULL, int_leading_zeros}, {"numberOfTrailingZeros", NULL, int_trailing_zeros},
        {"bitCount", NULL, int_bit_count}, {"reverseBytes", NULL, int_reverse_bytes},
        {"rotateLeft", NULL, int_rotate_left}),
    MJ_ROWS("java/lang/Long",
        {"numberOfLeadingZeros", NULL, long_leading_zeros}, {"numberOfTrailingZeros", NULL, long_trailing_zeros},
        {"bitCount", NULL, long_bit_count}, {"reverseBytes", NULL, long_reverse_bytes},
        {"rotateLeft", NULL, long_rotate_left}),
    MJ_ROWS("java/math/BigInteger", {"implMulAdd", NULL, multiply_and_add}),
    MJ_ROWS("java/util/zip/CRC32C", {"updateBytes", NULL, crc32c_of_array}, {"updateDirectByteBuffer", NULL, crc32c_of_buffer}),
    MJ_ROWS("java/lang/StrictMath", EXACT_ROWS),
    MJ_ROWS("java/lang/Math", EXACT_ROWS,
        {"min", "(II)I", int_min}, {"max", "(II)I", int_max}, {"min", "(JJ)J", long_min}, {"max", "(JJ)J", long_max},
        {"multiplyHigh", NULL, multiply_high}, {"abs", "(D)D", double_abs}, {"fma", "(DDD)D", multiply_add},
        {"sin", NULL, sine}, {"cos", NULL, cosine}, {"tan", NULL, tangent},
        {"exp", NULL, exponential}, {"log", NULL, logarithm}, {"pow", NULL, power}),
    {0},
};
