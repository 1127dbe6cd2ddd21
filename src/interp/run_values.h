/* Handlers for moves, arithmetic and conversions. Part of mj_interpret. */
/* clang-format off */

#define COPY(to, from) SLOT(to) = SLOT(from)

STEP(MOVE, COPY(a, b))
STEP(MOVE_TWO, COPY(a, b); COPY(c, d))
STEP(MOVE_AND_CONSTANT, COPY(a, b); SLOT(c).bits = int_bits(ip->d))
STEP(CONSTANT, SLOT(a) = ip->number)
STEP(LOAD_ROOT, SLOT(a).bits = *(mj_handle)ip->pointer)

/* `expression` is of the slots x and y. */
#define BINARY_WITH(name, T, right, expression) \
    STEP(name, const mj_slot *x = &SLOT(b), *y = &(right); SET_##T(expression))
#define BINARY(T, name, expression) \
    BINARY_WITH(T##_##name, T, SLOT(c), expression) \
    BINARY_WITH(T##_##name##_CONSTANT, T, ip->number, expression)
#define UNARY(name, T, expression) STEP(name, const mj_slot *x = &SLOT(b); SET_##T(expression))

/* The most negative number over -1 traps in C, and wraps in Java. */
#define DIVISION(T, name, v, operator, by_minus_one) \
    OP(T##_##name) { \
        const mj_slot *x = &SLOT(b), *y = &SLOT(c); \
        if (MJ_UNLIKELY(y->v == 0)) goto division_by_zero; \
        SET_##T(MJ_UNLIKELY(y->v == -1) ? (by_minus_one) : x->v operator y->v); \
        NEXT(); \
    } \
    BINARY_WITH(T##_##name##_CONSTANT, T, ip->number, x->v operator y->v)

#define INTEGRAL(T, v, signed_type, unsigned_type, last_bit) \
    BINARY(T, ADD, x->v + y->v) \
    BINARY(T, SUBTRACT, x->v - y->v) \
    BINARY(T, MULTIPLY, x->v * y->v) \
    UNARY(T##_NEGATE, T, -x->v) \
    DIVISION(T, DIVIDE, v, /, -x->v) \
    DIVISION(T, REMAINDER, v, %, 0) \
    BINARY(T, AND, x->v & y->v) \
    BINARY(T, OR, x->v | y->v) \
    BINARY(T, XOR, x->v ^ y->v) \
    BINARY(T, SHIFT_LEFT, (signed_type)((unsigned_type)x->v << (y->i & (last_bit)))) \
    BINARY(T, SHIFT_RIGHT, x->v >> (y->i & (last_bit))) \
    BINARY(T, SHIFT_UNSIGNED, (signed_type)((unsigned_type)x->v >> (y->i & (last_bit))))

#define LINK(T, name, chain, value) \
    STEP(T##_##name, __auto_type result = (value); chain.earlier = chain.last; SET_##T(chain.last = result))
#define CHAINING(T, name, v, chain, operator) \
    LINK(T, name, chain, SLOT(b).v operator SLOT(c).v) \
    LINK(T, name##_CONSTANT, chain, SLOT(b).v operator ip->number.v) \
    LINK(T, name##_REVERSED, chain, ip->number.v operator SLOT(b).v) \
    LINK(T, name##_CHAINED, chain, chain.last operator SLOT(c).v) \
    LINK(T, name##_CHAINED_CONSTANT, chain, chain.last operator ip->number.v) \
    LINK(T, name##_CHAINED_REVERSED, chain, ip->number.v operator chain.last) \
    LINK(T, name##_CHAINED_RIGHT, chain, SLOT(b).v operator chain.last) \
    LINK(T, name##_CHAINED_BOTH, chain, chain.earlier operator chain.last)

#define FLOATING(T, v, chain, remainder) \
    CHAINING(T, ADD, v, chain, +) \
    CHAINING(T, SUBTRACT, v, chain, -) \
    CHAINING(T, MULTIPLY, v, chain, *) \
    CHAINING(T, DIVIDE, v, chain, /) \
    UNARY(T##_NEGATE, T, -x->v) \
    BINARY(T, REMAINDER, UNCHAINED(remainder(x->v, y->v))) \
    BINARY_WITH(T##_COMPARE_LOW, INT, SLOT(c), x->v > y->v ? 1 : x->v == y->v ? 0 : -1) \
    BINARY_WITH(T##_COMPARE_HIGH, INT, SLOT(c), x->v < y->v ? -1 : x->v == y->v ? 0 : 1)

INTEGRAL(INT, i, int32_t, uint32_t, 31)
INTEGRAL(LONG, j, int64_t, uint64_t, 63)
FLOATING(FLOAT, f, floats, fmodf)
FLOATING(DOUBLE, d, doubles, fmod)
BINARY_WITH(LONG_COMPARE, INT, SLOT(c), (x->j > y->j) - (x->j < y->j))

UNARY(INT_TO_LONG, LONG, x->i)
UNARY(INT_TO_FLOAT, FLOAT, (float)x->i)
UNARY(INT_TO_DOUBLE, DOUBLE, x->i)
UNARY(LONG_TO_INT, INT, (int32_t)x->j)
UNARY(LONG_TO_FLOAT, FLOAT, (float)x->j)
UNARY(LONG_TO_DOUBLE, DOUBLE, (double)x->j)
UNARY(FLOAT_TO_INT, INT, to_int(x->f))
UNARY(FLOAT_TO_LONG, LONG, to_long(x->f))
UNARY(FLOAT_TO_DOUBLE, DOUBLE, x->f)
UNARY(DOUBLE_TO_INT, INT, to_int(x->d))
UNARY(DOUBLE_TO_LONG, LONG, to_long(x->d))
UNARY(DOUBLE_TO_FLOAT, FLOAT, (float)x->d)
UNARY(INT_TO_BYTE, INT, (int8_t)x->i)
UNARY(INT_TO_CHAR, INT, (uint16_t)x->i)
UNARY(INT_TO_SHORT, INT, (int16_t)x->i)
