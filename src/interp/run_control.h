/* Handlers for branches, loops, switches and throws. Part of mj_interpret. */
/* clang-format off */

#define BRANCH(name, condition) STEP(name, if (condition) JUMP(ip->d))

#define ORDERED_BRANCH(T, name, v, operator) \
    BRANCH(IF_##T##_##name, SLOT(a).v operator SLOT(b).v) \
    BRANCH(IF_##T##_##name##_CONSTANT, SLOT(a).v operator ip->b)
#define ORDERED_BRANCHES(T, v) \
    ORDERED_BRANCH(T, EQ, v, ==) ORDERED_BRANCH(T, NE, v, !=) ORDERED_BRANCH(T, LT, v, <) \
    ORDERED_BRANCH(T, GE, v, >=) ORDERED_BRANCH(T, GT, v, >) ORDERED_BRANCH(T, LE, v, <=)

#define UNORDERED_BRANCHES(T, v) \
    BRANCH(IF_##T##_EQ, SLOT(a).v == SLOT(b).v) \
    BRANCH(IF_##T##_NE, SLOT(a).v != SLOT(b).v) \
    BRANCH(IF_##T##_GT, SLOT(a).v > SLOT(b).v) \
    BRANCH(IF_##T##_GE, SLOT(a).v >= SLOT(b).v) \
    BRANCH(IF_##T##_NOT_GT, !(SLOT(a).v > SLOT(b).v)) \
    BRANCH(IF_##T##_NOT_GE, !(SLOT(a).v >= SLOT(b).v))

ORDERED_BRANCHES(INT, i)
ORDERED_BRANCHES(LONG, j)
UNORDERED_BRANCHES(FLOAT, f)
UNORDERED_BRANCHES(DOUBLE, d)
BRANCH(IF_INSTANCE, IS_INSTANCE())
BRANCH(IF_NOT_INSTANCE, !IS_INSTANCE())

OP(JUMP) JUMP(ip->d);
OP(TICK) TICK(); NEXT();
OP(LOOP) TICK(); JUMP(ip->d);

#define COUNT() TICK(); int32_t count = SLOT(a).i + ip->c; SET_INT(count)
#define COUNT_WHILE(name, condition) OP(name) { COUNT(); if (MJ_LIKELY(condition)) JUMP(ip->d); NEXT(); }

OP(COUNT_LOOP) { COUNT(); JUMP(ip->d); }
COUNT_WHILE(COUNT_WHILE_LT, count < SLOT(b).i)
COUNT_WHILE(COUNT_WHILE_LE, count <= SLOT(b).i)
COUNT_WHILE(COUNT_WHILE_LT_CONSTANT, count < ip->b)
COUNT_WHILE(COUNT_WHILE_GE_CONSTANT, count >= ip->b)

OP(COUNT_WHILE_LT_LENGTH) {
    COUNT();
    /* The two instructions before the body are the loop's own test, which throws from the right place. */
    if (MJ_UNLIKELY(!SLOT(b).ref)) JUMP(ip->d - 2 * (int32_t)sizeof *ip);
    if (MJ_LIKELY(count < mj_object_at(vm, SLOT(b).ref)->length)) JUMP(ip->d);
    NEXT();
}

OP(TABLE_SWITCH) {
    const mj_switch *table = ip->pointer;
    uint32_t index = (uint32_t)(SLOT(a).i - ip->b);
    JUMP(index < (uint32_t)table->count ? table->cases[index].jump : table->otherwise);
}

OP(LOOKUP_SWITCH) JUMP(lookup_jump(ip->pointer, SLOT(a).i));

OP(THROW) {
    OBJECT(throwable, b);
    FAULT(mj_throw_object(t, throwable));
}

OP(REPORT_DIRECT) {
    bool try_again;
    CALL_OUT(try_again = mj_report_direct(t, mj_object_at(vm, SLOT(b).ref)));
    if (try_again) JUMP(ip->d);
    NEXT();
}
