/* The interpreter's own instructions, and a method's translation into them.
 *
 * Operands are frame slots, named by their offset in bytes from the frame: negative for locals, positive
 * for the operand stack, whose depth at each bytecode is fixed. So `c = a + b` is one instruction, where the
 * JVM needs four. To add an instruction: give it a row here, emit it in a translate_*.c, and write its
 * handler in a run_*.h.
 *
 * 1. Every handler writes all 64 bits of a slot, so that one move serves all types and never stalls.
 * 2. An instruction that burns a tick does so before anything else, so it can yield and start again.
 * 3. A load or constant may be *pending*: folded into a later instruction, and not yet in its slot. Each
 *    instruction that can call, allocate or yield lists these, so that mj_frame_settle can make the frame
 *    what the specification says it is before that bytecode.
 * 4. The watched translation folds nothing, and burns the same ticks at the same points. */
#ifndef MJ_INTERP_INSTRUCTIONS_H
#define MJ_INTERP_INSTRUCTIONS_H

#include "classfile/flow.h"
#include "core/thread.h"

/* A _CONSTANT form follows its general form, and has a number in place of its last slot. */
#define MJ_WITH_CONSTANT(X, name) X(name) X(name##_CONSTANT)

/* clang-format off */
/* A floating-point result takes far longer to come back from its slot than an integer, so the last two also
 * stay in registers. The next instruction may take the last in place of b (_CHAINED) or of c (_CHAINED_RIGHT),
 * or take both. A _REVERSED form is a _CONSTANT one with its number on the left. */
#define MJ_WITH_CHAINS(X, name) \
    MJ_WITH_CONSTANT(X, name) X(name##_REVERSED) \
    MJ_WITH_CONSTANT(X, name##_CHAINED) X(name##_CHAINED_REVERSED) X(name##_CHAINED_RIGHT) X(name##_CHAINED_BOTH)
#define MJ_ARITHMETIC(X, T, FORMS) \
    FORMS(X, T##_ADD) FORMS(X, T##_SUBTRACT) FORMS(X, T##_MULTIPLY) FORMS(X, T##_DIVIDE) \
    MJ_WITH_CONSTANT(X, T##_REMAINDER) X(T##_NEGATE)
#define MJ_BITWISE(X, T) \
    MJ_WITH_CONSTANT(X, T##_AND) MJ_WITH_CONSTANT(X, T##_OR) MJ_WITH_CONSTANT(X, T##_XOR) \
    MJ_WITH_CONSTANT(X, T##_SHIFT_LEFT) MJ_WITH_CONSTANT(X, T##_SHIFT_RIGHT) MJ_WITH_CONSTANT(X, T##_SHIFT_UNSIGNED)
/* In the order of the JVM's conditions. */
#define MJ_ORDERED_BRANCHES(X, T) \
    MJ_WITH_CONSTANT(X, IF_##T##_EQ) MJ_WITH_CONSTANT(X, IF_##T##_NE) MJ_WITH_CONSTANT(X, IF_##T##_LT) \
    MJ_WITH_CONSTANT(X, IF_##T##_GE) MJ_WITH_CONSTANT(X, IF_##T##_GT) MJ_WITH_CONSTANT(X, IF_##T##_LE)
/* NaN makes "not greater" differ from "less or equal". "Less" is "greater" with the operands swapped. */
#define MJ_UNORDERED_BRANCHES(X, T) \
    X(IF_##T##_EQ) X(IF_##T##_NE) X(IF_##T##_GT) X(IF_##T##_GE) X(IF_##T##_NOT_GT) X(IF_##T##_NOT_GE)
/* 32 bits serve for an int, a float or a reference, and 64 for a long or a double. */
#define MJ_READS(X, verb) X(verb##_BYTE) X(verb##_CHAR) X(verb##_SHORT) X(verb##_32) X(verb##_64)
#define MJ_STORES(X, verb) X(verb##_8) X(verb##_16) X(verb##_32) X(verb##_64) X(verb##_REF)
#define MJ_WRITES(X, verb) X(verb##_BOOLEAN) MJ_STORES(X, verb)

#define MJ_INSTRUCTIONS(X) \
    X(MOVE)               /* a = b */ \
    X(MOVE_TWO)           /* a = b, then c = d */ \
    X(MOVE_AND_CONSTANT)  /* a = b, then c = the number d */ \
    X(CONSTANT)           /* a = number */ \
    X(LOAD_ROOT)          /* a = the handle at pointer */ \
    \
    /* a = b OP c, or b OP number */ \
    MJ_ARITHMETIC(X, INT, MJ_WITH_CONSTANT) MJ_ARITHMETIC(X, LONG, MJ_WITH_CONSTANT) \
    MJ_ARITHMETIC(X, FLOAT, MJ_WITH_CHAINS) MJ_ARITHMETIC(X, DOUBLE, MJ_WITH_CHAINS) \
    MJ_BITWISE(X, INT) MJ_BITWISE(X, LONG) \
    X(LONG_COMPARE) X(FLOAT_COMPARE_LOW) X(FLOAT_COMPARE_HIGH) X(DOUBLE_COMPARE_LOW) X(DOUBLE_COMPARE_HIGH) \
    /* a = b, converted; in the JVM's order */ \
    X(INT_TO_LONG) X(INT_TO_FLOAT) X(INT_TO_DOUBLE) X(LONG_TO_INT) X(LONG_TO_FLOAT) X(LONG_TO_DOUBLE) \
    X(FLOAT_TO_INT) X(FLOAT_TO_LONG) X(FLOAT_TO_DOUBLE) X(DOUBLE_TO_INT) X(DOUBLE_TO_LONG) X(DOUBLE_TO_FLOAT) \
    X(INT_TO_BYTE) X(INT_TO_CHAR) X(INT_TO_SHORT) \
    \
    /* jump by d if a compares so with b */ \
    MJ_ORDERED_BRANCHES(X, INT) MJ_ORDERED_BRANCHES(X, LONG) \
    MJ_UNORDERED_BRANCHES(X, FLOAT) MJ_UNORDERED_BRANCHES(X, DOUBLE) \
    X(IF_INSTANCE) X(IF_NOT_INSTANCE) /* jump by d if b is, or is not, of the class c */ \
    X(JUMP)               /* by d */ \
    X(TICK) \
    X(LOOP)               /* tick, and jump by d */ \
    X(COUNT_LOOP)         /* tick, a += c, and jump by d */ \
    /* tick, a += c, and jump by d if a compares so with b */ \
    X(COUNT_WHILE_LT) X(COUNT_WHILE_LE) X(COUNT_WHILE_LT_CONSTANT) X(COUNT_WHILE_GE_CONSTANT) \
    X(COUNT_WHILE_LT_LENGTH) \
    X(TABLE_SWITCH) X(LOOKUP_SWITCH) /* on a, by the mj_switch at pointer */ \
    \
    MJ_READS(X, GET_FIELD) MJ_WRITES(X, PUT_FIELD)     /* a and the object b's field at offset c */ \
    MJ_READS(X, GET_STATIC) MJ_WRITES(X, PUT_STATIC)   /* a and offset b in the mirror at pointer */ \
    MJ_READS(X, GET_ELEMENT) MJ_STORES(X, PUT_ELEMENT) /* a and the array b's element c */ \
    MJ_READS(X, GET_FIXED) MJ_STORES(X, PUT_FIXED)     /* the same, where c is a number */ \
    X(FILL_8) X(FILL_16) X(FILL_32)                    /* PUT_FIXED, where a is a number too */ \
    X(ARRAY_LENGTH)       /* a = b's */ \
    X(NEW)                /* a = an instance of the class c, which takes d bytes */ \
    X(NEW_ARRAY)          /* a = an array of the class c and length b */ \
    X(NEW_MULTI_ARRAY)    /* a = an array of the class c, with d lengths from slot b up */ \
    X(CHECK_CAST)         /* b to the class c */ \
    X(INSTANCE_OF)        /* a = whether b is of the class c */ \
    X(LOCK) X(UNLOCK)     /* b */ \
    X(LOCK_CLASS)         /* the frame's own */ \
    X(UNLOCK_FRAME)       /* all that the frame holds, which should be b monitors */ \
    X(REGISTER_FINALIZER) /* of b */ \
    \
    /* The arguments are from slot b up, but the first is still in d. The result goes to a. */ \
    X(CALL_STATIC) X(CALL_DIRECT) X(CALL_INTERFACE) /* the method c */ \
    X(CALL_VIRTUAL)                                 /* the vtable's entry c */ \
    X(CALL_LINKED) X(CALL_LINKED_STATIC)            /* the mj_linked_call c */ \
    X(CALL_NATIVE)        /* the frame's own C function, with the result to a */ \
    X(RETURN) X(RETURN_BOOLEAN) X(RETURN_CONSTANT) X(RETURN_VOID) /* b, or number */ \
    X(RETURN_TO_C) \
    X(THROW)              /* b */ \
    X(REPORT_DIRECT)      /* the error in b is NIO's refusal; jump by d to try again */ \
    \
    X(TRANSLATE)          /* the entry of a method that has none yet */ \
    X(TAKE_SHORTCUT)      /* the body of a method that has nothing but one */ \
    X(RESOLVE)            /* fill in the operands, and become the instruction that the site names */ \
    X(PROBE)              /* show the frame to the observer; b says whether paths join here */ \
    \
    /* Not instructions but shortcuts: a call goes to one in place of making a frame. */ \
    X(SHORT_EMPTY) X(SHORT_OBJECT_INIT) X(SHORT_INTRINSIC) X(SHORT_ABSTRACT) \
    X(SHORT_GET_BYTE) X(SHORT_GET_32) X(SHORT_GET_64) X(SHORT_PUT_32) X(SHORT_PUT_REF) \
    /* in the order of mj_linker */ \
    X(SHORT_INVOKE_BASIC) X(SHORT_LINK_STATIC) X(SHORT_LINK_SPECIAL) X(SHORT_LINK_VIRTUAL) X(SHORT_LINK_INTERFACE)
/* clang-format on */

#define MJ_OP_ENUM(name) MJ_OP_##name,
typedef enum { MJ_OP_NONE, MJ_INSTRUCTIONS(MJ_OP_ENUM) MJ_OP_COUNT } mj_op;

/* A class, method or linked call in `c` is its offset in the VM's range. A jump is in bytes. */
typedef struct mj_instruction {
    const void *handler;
    int32_t a, b;
    union {
        struct {
            int32_t c, d;
        };
        mj_slot number;
        void *pointer;
    };
} mj_instruction;

typedef struct mj_switch {
    int32_t count, otherwise;
    struct {
        int32_t key, jump;
    } cases[];
} mj_switch;

/* What an instruction does for its bytecode. Frames move between translations by pc and role. */
typedef enum { MJ_ROLE_WORK, MJ_ROLE_PROLOGUE, MJ_ROLE_CATCH, MJ_ROLE_PROBE, MJ_ROLE_TICK } mj_role;

typedef struct mj_pending {
    int32_t slot;
    int32_t source; /* a slot, or 0 for `number` */
    mj_slot number;
} mj_pending;

/* What is known about an instruction but not needed to run it. */
typedef struct mj_site {
    uint32_t pc : 19;
    uint32_t role : 3; /* mj_role */
    uint32_t op : 10;  /* for RESOLVE, what it becomes */
    uint32_t first_pending : 27, pending_count : 5;
} mj_site;

typedef struct mj_translation {
    mj_instruction *instructions;
    mj_site *sites;
    uint32_t count;
    const mj_pending *pendings;
    const uint32_t *catchers;  /* the instruction for each row of the exception table */
    struct mj_slot_map **maps; /* for each instruction at which a frame has been looked into */
} mj_translation;

typedef struct mj_translations {
    mj_translation *folded, *watched; /* either may be NULL */
    const mj_flow *flow;              /* once a frame has been looked into */
    uint32_t operand_slots;           /* how many a frame may use */
    uint16_t shortcut;                /* mj_op; what the method amounts to when it is not watched */
} mj_translations;

/* The address of each instruction's handler, and after those the handlers of pairs.h. It is set by
 * calling mj_interpret with no thread. */
extern const void *const *mj_handlers;

/* Runs t->frame from its `ip`, until the call from C that made it returns or throws. */
bool mj_interpret(mj_thread *t);

#endif
