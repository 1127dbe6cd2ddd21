/* The interpreter's loop: one function, whose handlers are in the run_*.h files.
 *
 * Each handler ends by jumping to the next one's address, so that the processor predicts each jump apart.
 * Java calls Java without C recursion. The loop leaves in three ways: it calls out, having saved `fp` and
 * `ip`; it returns to the C that called it; or it unwinds to there with an exception. */
#include <math.h>

#include "classes/resolve.h"
#include "core/throw.h"
#include "heap/heap.h"
#include "interp/boxes.h"
#include "interp/linkage.h"
#include "interp/pairs.h"
#include "interp/slow_paths.h"
#include "interp/translate.h"
#include "threads/monitor.h"

#define OP(name) op_##name:
#define DISPATCH() goto * ip->handler
#define NEXT() goto *(++ip)->handler
#define JUMP(bytes) goto *(ip = (mj_instruction *)((char *)ip + (bytes)))->handler

/* A handler that does its work and goes on, and its copies for pairs.h. The compiler drops those of an
 * instruction that is no leader, as nothing refers to them. */
/* clang-format off */
#define STEP(name, ...) OP(name) { __VA_ARGS__; NEXT(); } MJ_FOLLOWERS(PAIR, name, __VA_ARGS__)
#define PAIR(follower, leader, ...) \
    OP(leader##_THEN_##follower) __attribute__((unused)); { __VA_ARGS__; ip++; goto op_##follower; }
/* clang-format on */

/* The slot that an operand names. */
#define SLOT(operand) MJ_AT(mj_slot, fp, ip->operand)
#define AT_OFFSET(type, offset) ((type *)mj_range_at(vm, (uint32_t)(offset)))

#define CHAIN(type)         \
    struct {                \
        type last, earlier; \
    }

/* No chain spans a call. Saying so after each, which takes no instruction, lets the compiler keep the chains
 * in registers that a call overwrites. */
#define END_CHAINS() \
    __asm__ volatile("" : "=x"(floats.last), "=x"(floats.earlier), "=x"(doubles.last), "=x"(doubles.earlier))
#define UNCHAINED(call)              \
    ({                               \
        __auto_type value_ = (call); \
        END_CHAINS();                \
        value_;                      \
    })

/* Calls a function that may look at the stack, collect or yield. */
#define CALL_OUT(call) \
    do {               \
        fp->ip = ip;   \
        t->frame = fp; \
        call;          \
        END_CHAINS();  \
        ip = fp->ip;   \
    } while (0)

/* The same for one that returns false or NULL when it throws. */
#define TRY(call)                                  \
    do {                                           \
        bool succeeded_;                           \
        CALL_OUT(succeeded_ = (call));             \
        if (MJ_UNLIKELY(!succeeded_)) goto unwind; \
    } while (0)

#define FAULT(call)     \
    do {                \
        CALL_OUT(call); \
        goto unwind;    \
    } while (0)

#define TICK() \
    if (MJ_UNLIKELY(--vm->fuel < 0)) goto out_of_fuel

/* Declares `name` as the object in an operand's slot, or throws if that is null. */
#define OBJECT(name, operand)                               \
    if (MJ_UNLIKELY(!SLOT(operand).ref)) goto null_pointer; \
    mj_object *name = mj_object_at(vm, SLOT(operand).ref)

#define CLASS_OF(object) mj_class_at(vm, (object)->class_id)

/* A value as the whole of a slot. */
MJ_INLINE uint64_t int_bits(int32_t value)
{
    return (uint32_t)value;
}

MJ_INLINE uint64_t float_bits(float value)
{
    return (mj_slot){.f = value}.ref;
}

#define SET_INT(value) SLOT(a).bits = int_bits(value)
#define SET_LONG(value) SLOT(a).j = (value)
#define SET_FLOAT(value) SLOT(a).bits = float_bits(value)
#define SET_DOUBLE(value) SLOT(a).d = (value)

/* Java's conversions saturate, and turn NaN into 0. */
MJ_INLINE int32_t to_int(double value)
{
    if (MJ_LIKELY(fabs(value) < 0x1p31)) return (int32_t)value;
    return value > 0 ? INT32_MAX : value < 0 ? INT32_MIN : 0;
}

MJ_INLINE int64_t to_long(double value)
{
    if (MJ_LIKELY(fabs(value) < 0x1p63)) return (int64_t)value;
    return value > 0 ? INT64_MAX : value < 0 ? INT64_MIN : 0;
}

MJ_INLINE int32_t lookup_jump(const mj_switch *table, int32_t key)
{
    for (int32_t low = 0, high = table->count; low < high;) {
        int32_t middle = (low + high) / 2;
        if (table->cases[middle].key == key) return table->cases[middle].jump;
        if (table->cases[middle].key < key)
            low = middle + 1;
        else
            high = middle;
    }
    return table->otherwise;
}

MJ_INLINE bool is_instance(const mj_vm *vm, mj_ref ref, int32_t class_id)
{
    return ref && mj_class_is_subtype(CLASS_OF(mj_object_at(vm, ref)), mj_class_at(vm, (uint32_t)class_id));
}

#define IS_INSTANCE() UNCHAINED(is_instance(vm, SLOT(b).ref, ip->c))

/* Whether the frame may still hold a monitor. */
MJ_INLINE bool may_hold_lock(const mj_thread *t, const mj_frame *frame)
{
    return t->stack_limit != t->stack_end &&
           (mj_innermost_lock(t)->frame == frame || !mj_innermost_lock(t)->frame);
}

static __attribute__((noinline)) mj_object *new_multi_array(mj_thread *t, mj_class *cls, const mj_slot *slots,
                                                            int count)
{
    int32_t lengths[UINT8_MAX];
    for (int i = 0; i < count; i++) {
        lengths[i] = slots[i].i;
        if (lengths[i] < 0) return mj_array_new(t, cls, lengths[i]); /* which throws */
    }
    return mj_multi_array_new(t, cls, lengths, count);
}

const void *const *mj_handlers;

/* With no thread it only publishes its labels, which no other function can name. */
__attribute__((noinline)) bool mj_interpret(mj_thread *t)
{
#define HANDLER_ADDRESS(name) &&op_##name,
#define PAIR_ADDRESS(follower, leader) &&op_##leader##_THEN_##follower,
#define PAIR_ADDRESSES(leader) MJ_FOLLOWERS(PAIR_ADDRESS, leader)
    static const void *const handlers[] = {NULL, MJ_INSTRUCTIONS(HANDLER_ADDRESS) MJ_LEADERS(PAIR_ADDRESSES)};
    if (MJ_UNLIKELY(!t)) {
        mj_handlers = handlers;
        return true;
    }

    mj_vm *const vm = t->vm;
    mj_frame *fp = t->frame;
    mj_instruction *ip = fp->ip;
    mj_method *callee = NULL; /* these two are what a call hands to a shortcut */
    mj_slot *args = NULL;
    CHAIN(float) floats = {0}; /* and these what arithmetic hands to a chained instruction */
    CHAIN(double) doubles = {0};
    DISPATCH();

#include "interp/run_calls.h"
#include "interp/run_control.h"
#include "interp/run_objects.h"
#include "interp/run_values.h"

    OP(RESOLVE)
    {
        const void *handler;
        TRY(handler = mj_quicken(t));
        goto *handler;
    }

    OP(PROBE)
    if (fp->method->watches) {
        TRY(mj_observe_probe(t));
    } else if (ip->b) {
        CALL_OUT(mj_frame_fold(fp));
        DISPATCH();
    }
    NEXT();

out_of_fuel:
    vm->fuel = 0;
    CALL_OUT(mj_thread_refuel(t));
    DISPATCH();

null_pointer:
    FAULT(mj_fault_null(t));

division_by_zero:
    FAULT(mj_fault_division(t));

stack_overflow:
    FAULT(mj_stack_overflow(t));

unwind:
    if (!mj_unwind(t)) return false;
    fp = t->frame;
    ip = fp->ip;
    DISPATCH();
}
