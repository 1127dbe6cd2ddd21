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
#define MJ_LEADERS(X) \
    X(MOVE) X(MOVE_TWO) X(MOVE_AND_CONSTANT) X(CONSTANT) \
    X(INT_ADD) X(INT_ADD_CONSTANT) X(INT_SUBTRACT) X(INT_AND_CONSTANT) \
    X(GET_FIELD_BYTE) X(GET_FIELD_32) X(GET_FIELD_64) X(GET_STATIC_BYTE) X(GET_STATIC_32) \
    X(GET_ELEMENT_BYTE) X(GET_ELEMENT_32) X(PUT_FIELD_32) X(PUT_FIELD_REF) X(ARRAY_LENGTH) X(CHECK_CAST) \
    X(IF_INT_EQ_CONSTANT) X(IF_INT_NE_CONSTANT) X(IF_INT_LT_CONSTANT) X(IF_INT_NE) X(IF_INT_GE)

#if defined(__SANITIZE_ADDRESS__) || defined(__clang_analyzer__)
/* The copies are all alike, and these tools would take many minutes over them. */
#define MJ_FOLLOWERS(X, ...) X(MOVE, __VA_ARGS__)
#else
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
#endif
/* clang-format on */

/* Gives the instruction at `index` the handler for itself and its successor, if both are resolved and the
 * lists have them. */
void mj_pair(const mj_translation *translation, size_t index);

#endif
