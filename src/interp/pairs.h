/* Pairs of instructions that run with no dispatch between them.
 *
 * In a large program most of the time goes on indirect jumps that the processor has no room to remember. So
 * a common instruction has a copy of its handler for each common successor, which it reaches by a direct
 * jump. Only the first one's handler changes: both keep their operands, and each can still be jumped to.
 * The lists are the most frequent instructions in compilers, databases and language runtimes. */
#ifndef MJ_INTERP_PAIRS_H
#define MJ_INTERP_PAIRS_H

#include "interp/instructions.h"

/* clang-format off */
#if defined(__SANITIZE_ADDRESS__) || defined(__clang_analyzer__)
/* The copies are all alike, and these tools would take many minutes over them. */
#define MJ_LEADERS(X) X(MOVE, COPY(a, b))
#else
#define MJ_LEADERS(X) /* name, and its work in the words of the run_*.h files */ \
    X(MOVE, COPY(a, b)) \
    X(MOVE_TWO, COPY(a, b); COPY(c, d)) \
    X(MOVE_AND_CONSTANT, COPY(a, b); SLOT(c).bits = int_bits(ip->d)) \
    X(CONSTANT, SLOT(a) = ip->number) \
    X(INT_ADD, COMPUTE(INT, SLOT(c), x->i + y->i)) \
    X(INT_ADD_CONSTANT, COMPUTE(INT, ip->number, x->i + y->i)) \
    X(INT_SUBTRACT, COMPUTE(INT, SLOT(c), x->i - y->i)) \
    X(INT_AND_CONSTANT, COMPUTE(INT, ip->number, x->i & y->i)) \
    X(GET_FIELD_BYTE, GET(FIELD, int8_t, INT)) \
    X(GET_FIELD_32, GET(FIELD, int32_t, INT)) \
    X(GET_FIELD_64, GET(FIELD, int64_t, LONG)) \
    X(GET_STATIC_BYTE, GET(STATIC, int8_t, INT)) \
    X(GET_STATIC_32, GET(STATIC, int32_t, INT)) \
    X(GET_ELEMENT_BYTE, GET(ELEMENT, int8_t, INT)) \
    X(GET_ELEMENT_32, GET(ELEMENT, int32_t, INT)) \
    X(PUT_FIELD_32, PUT(FIELD, int32_t, SLOT(a).i)) \
    X(PUT_FIELD_REF, PUT_REF(FIELD)) \
    X(ARRAY_LENGTH, GET_LENGTH()) \
    X(CHECK_CAST, CAST()) \
    X(IF_INT_EQ_CONSTANT, JUMP_IF(SLOT(a).i == ip->b)) \
    X(IF_INT_NE_CONSTANT, JUMP_IF(SLOT(a).i != ip->b)) \
    X(IF_INT_LT_CONSTANT, JUMP_IF(SLOT(a).i < ip->b)) \
    X(IF_INT_NE, JUMP_IF(SLOT(a).i != SLOT(b).i)) \
    X(IF_INT_GE, JUMP_IF(SLOT(a).i >= SLOT(b).i))
#endif

#define MJ_FOLLOWERS(X, ...) \
    X(MOVE, __VA_ARGS__) X(MOVE_TWO, __VA_ARGS__) X(CONSTANT, __VA_ARGS__) \
    X(INT_ADD, __VA_ARGS__) X(INT_ADD_CONSTANT, __VA_ARGS__) X(INT_SUBTRACT, __VA_ARGS__) \
    X(INT_AND_CONSTANT, __VA_ARGS__) X(GET_FIELD_32, __VA_ARGS__) X(GET_FIELD_BYTE, __VA_ARGS__) \
    X(GET_STATIC_32, __VA_ARGS__) X(GET_ELEMENT_BYTE, __VA_ARGS__) X(GET_ELEMENT_32, __VA_ARGS__) \
    X(PUT_FIELD_32, __VA_ARGS__) X(PUT_FIELD_REF, __VA_ARGS__) X(ARRAY_LENGTH, __VA_ARGS__) \
    X(IF_INT_EQ_CONSTANT, __VA_ARGS__) X(IF_INT_NE_CONSTANT, __VA_ARGS__) X(IF_INT_NE, __VA_ARGS__) \
    X(IF_INT_GE, __VA_ARGS__) X(IF_INT_LT, __VA_ARGS__) X(JUMP, __VA_ARGS__) X(LOOP, __VA_ARGS__) \
    X(CALL_STATIC, __VA_ARGS__) X(CALL_DIRECT, __VA_ARGS__) X(CALL_VIRTUAL, __VA_ARGS__) \
    X(CALL_INTERFACE, __VA_ARGS__) X(RETURN, __VA_ARGS__) X(RETURN_CONSTANT, __VA_ARGS__) \
    X(RETURN_VOID, __VA_ARGS__)
/* clang-format on */

/* Gives the instruction at `index` the handler for itself and its successor, if both are resolved and there
 * is one. */
void mj_pair(const mj_translation *translation, size_t index);

#endif
