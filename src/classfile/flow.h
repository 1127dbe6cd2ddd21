/* The one analysis of a method's types. It verifies (JVMS 4.10), tells the translator the shape of the
 * code, and tells the collector which slots hold references.
 *
 * Reference maps follow type flow, as HotSpot's interpreter does, and not the StackMapTable or last use:
 * a slot is a root if it holds a reference on every path to the instruction. */
#ifndef MJ_CLASSFILE_FLOW_H
#define MJ_CLASSFILE_FLOW_H

#include "base/text.h"
#include "classfile/code.h"

/* What the verifier must ask about other classes. Answering may load them, and so may fail. */
typedef enum { MJ_ANSWER_NO, MJ_ANSWER_YES, MJ_ANSWER_FAILED } mj_answer;

typedef struct mj_hierarchy {
    void *context;
    /* Sets `super` to the superclass's name (NULL for Object) and answers whether `name` is an
     * interface. `name` is never an array's. The class being verified is asked about too. */
    mj_answer (*describe)(void *context, const mj_symbol *name, const mj_symbol **super);
    /* Whether `owner` is a superclass of the class being verified, and the member that it resolves to is
     * protected and declared in another run-time package (JVMS 4.10.1.8). */
    mj_answer (*is_protected)(void *context, const mj_symbol *owner, const mj_symbol *name,
                              const mj_symbol *descriptor);
    /* Whether `name` is the class `ancestor` or extends it. Neither is an array's. */
    mj_answer (*is_subclass)(void *context, const mj_symbol *name, const mj_symbol *ancestor);
    /* Whether a superclass of the class being verified has this name. It loads nothing. */
    bool (*is_superclass)(void *context, const mj_symbol *name);
} mj_hierarchy;

/* Verifies by stack maps or, for old versions, by inference. On failure `error` is filled, and its `kind`
 * is NULL if it was `hierarchy` that failed. It may be entered again from `hierarchy`. A method is refused
 * if its frames would hold over 2^24 slots in all, or take over 2^28 steps. */
bool mj_flow_verify(mj_pool *scratch, const mj_code *code, const mj_hierarchy *hierarchy, mj_error *error);

/* The rest is for code that is verified or trusted. */

typedef struct mj_flow_point {
    bool reached : 1;   /* an instruction starts here, and some path leads to it */
    bool is_target : 1; /* of a branch, a switch or an exception handler */
    uint16_t pops : 14; /* of a call, the slots of its arguments */
    uint16_t depth;     /* slots on the operand stack before it runs */
} mj_flow_point;

/* One point for each pc. This is on the path of every first call, so it does only that much. */
const mj_flow_point *mj_flow_shape(mj_arena *scratch, const mj_code *code);

typedef struct mj_flow mj_flow;

/* Works out the type in every slot at the start of each block. It lives in `arena`. */
const mj_flow *mj_flow_analyse(mj_arena *arena, const mj_code *code);

/* Writes a letter for each local and then each operand before the instruction at `pc`: I, F, J, D, L, or
 * '-' for a slot with nothing usable (the second half of a long or double is one). `letters` has room for
 * max_locals + max_stack. Returns the operand stack's depth. */
uint16_t mj_flow_letters(const mj_flow *flow, uint32_t pc, char *letters);

/* Adds HotSpot's account of what was null at `pc` ("Cannot invoke ... because ..."). Returns false if
 * the instruction there cannot have met a null, or is the constructor call of an explicit `new`. */
bool mj_flow_describe_null(const mj_code *code, uint32_t pc, mj_text *message);

#endif
