/* The inside of the type analysis (flow.h).
 *
 * One transfer function takes a frame of types across an instruction. Three drivers use it:
 *
 *     checking    one pass; wherever control goes, the frame must fit the StackMapTable's   stackmap.c
 *     inference   frames are merged until nothing changes                                   inference.c
 *     letters     inference with no hierarchy: every reference is `null`, nothing checked   inference.c
 *
 * 1. A long or double is its type followed by a top. Nothing ever parts the two.
 * 2. Failure is sticky. The first one is reported; after it, operations do no harm and ask no questions,
 *    so that only the drivers need look at `failed`. */
#ifndef MJ_CLASSFILE_ANALYSIS_H
#define MJ_CLASSFILE_ANALYSIS_H

#include "base/table.h"
#include "base/vec.h"
#include "classfile/flow.h"
#include "classfile/opcodes.h"

/* A verification type (JVMS 4.10.1.2): a JVM_ITEM_* in the low bits. Above them an Object has the index of
 * its name, and an Uninitialized the pc of its `new`. */
typedef uint32_t mj_vtype;

enum { MJ_VTYPE_KIND_BITS = 4, MJ_VTYPE_RETURN_ADDRESS = JVM_ITEM_Uninitialized + 1 };

static inline mj_vtype mj_vtype_make(unsigned kind, uint32_t detail)
{
    return detail << MJ_VTYPE_KIND_BITS | kind;
}

static inline unsigned mj_vtype_kind(mj_vtype type)
{
    return type & ((1U << MJ_VTYPE_KIND_BITS) - 1);
}

static inline bool mj_vtype_is_wide(mj_vtype type)
{
    return type == JVM_ITEM_Long || type == JVM_ITEM_Double;
}

/* Initialised or not. */
static inline bool mj_vtype_is_reference(mj_vtype type)
{
    return mj_vtype_kind(type) >= JVM_ITEM_Null && type != MJ_VTYPE_RETURN_ADDRESS;
}

typedef struct mj_type_frame {
    mj_vtype *locals, *stack;
    uint32_t local_count; /* the locals after these are top, and need not be stored */
    uint32_t depth;
    bool this_uninitialised;
} mj_type_frame;

static inline mj_vtype mj_type_frame_local(const mj_type_frame *frame, uint32_t slot)
{
    return slot < frame->local_count ? frame->locals[slot] : JVM_ITEM_Top;
}

/* What is known of a pc. */
enum {
    MJ_MARK_INSTRUCTION = 1,
    MJ_MARK_TARGET = 2,
    MJ_MARK_GUARD_START = 4, /* a handler's range starts here */
    MJ_MARK_PENDING = 8,     /* inference has yet to follow its frame */
};

typedef enum { MJ_EDGE_NEXT, MJ_EDGE_BRANCH, MJ_EDGE_EXCEPTION } mj_edge;

typedef struct mj_analysis mj_analysis;
struct mj_analysis {
    const mj_code *code;
    const mj_hierarchy *hierarchy; /* NULL when only letters are wanted */
    mj_arena *arena;
    mj_error *error;
    bool failed;
    bool is_unreadable; /* the StackMapTable is, which inference does not excuse */
    bool by_inference;  /* HotSpot words these failures differently */

    /* The driver's part: control may go to `target` with `frame`. */
    void (*flow_to)(mj_analysis *a, const mj_type_frame *frame, uint32_t target, mj_edge edge);

    uint32_t pc;
    mj_type_frame frame; /* before the instruction at `pc`; it has room for max_locals and max_stack */
    bool locals_changed; /* since handlers last saw them */
    uint8_t *marks;
    mj_type_frame **frames; /* for each pc, the declared or inferred frame, if any */
    uint32_t first_pending;
    uint64_t steps, stored_slots;

    MJ_VEC(const mj_symbol *) names; /* held */
    mj_table types;                  /* from a name to its type */
    MJ_VEC(mj_vtype) parameters;     /* of the call in hand */
    mj_vtype this_type, object_type, throwable_type;
};

/* analysis.c */

/* Marks the code and makes the frame that the method starts with. */
void mj_analysis_begin(mj_analysis *a);

/* Makes `frame` the current one. */
void mj_analysis_load(mj_analysis *a, const mj_type_frame *frame);

/* A copy of `count` types that lasts as long as the arena. */
mj_vtype *mj_analysis_store(mj_analysis *a, const mj_vtype *types, uint32_t count);

/* Takes the frame across the instruction at `pc`, and tells the driver of each branch and handler. */
void mj_analysis_step(mj_analysis *a, mj_bytecode *op);

static inline bool mj_analysis_is_instruction(const mj_analysis *a, uint32_t pc)
{
    return pc < a->code->length && a->marks[pc] & MJ_MARK_INSTRUCTION;
}

/* Counts work, and returns false once the analysis has failed, for too much of it or otherwise. */
bool mj_analysis_spend(mj_analysis *a, uint64_t steps);

/* rejection.c. Most give a VerifyError. `reason` is HotSpot's second line, or NULL for its usual one. */

MJ_PRINTF(3, 4) void mj_reject(mj_analysis *a, const char *reason, const char *format, ...);

/* The first message is for checking, and the second for inference. */
#define MJ_WORDS(a, checking, inference) ((a)->by_inference ? (inference) : (checking))

/* The message ends with the class's name. */
MJ_PRINTF(3, 4) void mj_reject_in_class(mj_analysis *a, const char *reason, const char *format, ...);

/* These fail with a ClassFormatError. The second ends the message with the method. */
void mj_reject_format(mj_analysis *a, const char *message);
MJ_PRINTF(2, 3) void mj_reject_format_in_method(mj_analysis *a, const char *format, ...);

/* Where a type that does not fit was found. */
typedef struct mj_type_site {
    const mj_type_frame *frame;
    bool on_stack;
    uint32_t slot;
} mj_type_site;

/* The type at `site` is not `wanted`, which came from `origin` if that is not NULL. A `wanted` of top
 * stands for no type in particular, and null for any reference. */
void mj_reject_type(mj_analysis *a, const char *message, mj_type_site site, mj_vtype wanted,
                    const char *origin);

/* vtypes.c */

mj_vtype mj_vtype_named(mj_analysis *a, const char *name, size_t length);
mj_vtype mj_vtype_of_symbol(mj_analysis *a, const mj_symbol *name);
mj_vtype mj_vtype_of_class(mj_analysis *a, uint16_t index);

/* Of the field descriptor that starts at `descriptor`. */
mj_vtype mj_vtype_of_descriptor(mj_analysis *a, const char *descriptor);
mj_vtype mj_vtype_array_of(mj_analysis *a, mj_vtype element);

/* Of an Object type. */
const mj_symbol *mj_vtype_name(const mj_analysis *a, mj_vtype type);

/* 0 for anything but an array. */
unsigned mj_vtype_dimensions(const mj_analysis *a, mj_vtype type);

bool mj_vtype_is_assignable(mj_analysis *a, mj_vtype from, mj_vtype to);

/* The most exact type that both are assignable to. */
mj_vtype mj_vtype_merge(mj_analysis *a, mj_vtype first, mj_vtype second);

/* Whether the answer is yes. A failure to answer fails the analysis. */
bool mj_analysis_accept(mj_analysis *a, mj_answer answer);

/* operands.c. What an instruction names must exist and suit it, whatever the frame (JVMS 4.9.1). The
 * transfer function relies on this. */

void mj_operands_check(mj_analysis *a, const mj_bytecode *op);

/* Inference follows only the code that is reached, so it first checks all of it. */
void mj_operands_check_all(mj_analysis *a);

/* Whether a constant's tag is among `tags`, a set of bits; if not, the code is rejected. */
bool mj_operands_check_constant(mj_analysis *a, uint16_t index, uint32_t tags);

/* Whether the type is the class being verified, or its direct superclass. */
bool mj_analysis_is_this_or_super(mj_analysis *a, mj_vtype type);

/* transfer.c and transfer_members.c */

void mj_transfer(mj_analysis *a, const mj_bytecode *op);
void mj_transfer_field(mj_analysis *a, const mj_bytecode *op);
void mj_transfer_call(mj_analysis *a, const mj_bytecode *op);

/* These move both halves of a long or double. A `wanted` of null stands for any reference. */
void mj_transfer_push(mj_analysis *a, mj_vtype type);
mj_vtype mj_transfer_pop(mj_analysis *a, mj_vtype wanted);

/* The same, with what inference says of an object of the wrong class. */
mj_vtype mj_transfer_pop_as(mj_analysis *a, mj_vtype wanted, const char *old_message);

/* Rejects the operand that was just popped. */
void mj_transfer_reject_popped(mj_analysis *a, const char *message, mj_vtype wanted);

/* Changes every `from` in the frame. */
void mj_transfer_replace(mj_analysis *a, mj_vtype from, mj_vtype to);

/* The drivers: stackmap.c and inference.c. */

void mj_analysis_check(mj_analysis *a);
void mj_analysis_infer(mj_analysis *a);

#endif
