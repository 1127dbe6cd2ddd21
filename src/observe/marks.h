/* Which methods are probed, and which of their instructions may raise which events.
 *
 * A method's marks are made when it is first watched, last as long as its class, and are brought up to date
 * by the first probe after any hook changes. A mark only says that a filter is worth trying. */
#ifndef MJ_OBSERVE_MARKS_H
#define MJ_OBSERVE_MARKS_H

#include "classfile/bytecode.h"
#include "observe/observer.h"

enum {
    MJ_PROBE_ENTER = 1 << 0,
    MJ_PROBE_BREAKPOINT = 1 << 1,
    MJ_PROBE_INSTRUCTION = 1 << 2,
    MJ_PROBE_FIELD = 1 << 3,
    MJ_PROBE_ARRAY = 1 << 4,
    MJ_PROBE_EXIT = 1 << 5,
    MJ_PROBE_RESTART = 1 << 6, /* it may jump to pc 0, which is then not an entry */
    MJ_PROBE_REQUEST = 1 << 7, /* for direct memory or for stack, while a failure of that is planned */
};

typedef struct mj_marks {
    uint64_t number; /* counts all that were ever made or remade, so it tells these apart from any other */
    bool is_hidden;  /* the method is, so it tells of its writes and of nothing else */
    uint8_t at[];    /* for each pc */
} mj_marks;

/* The opposite of mj_method_is_hidden, and quicker for a method that has been watched. */
static inline bool mj_method_is_shown(const mj_method *method)
{
    return !(method->marks ? method->marks->is_hidden : mj_method_is_hidden(method));
}

/* 0 for a kind of event that probes do not raise. */
uint8_t mj_mark_of(mj_event_kind kind);

/* Call after a change to the hooks or the planned failures. It watches and unwatches the methods. */
void mj_marks_refresh(mj_vm *vm);

/* Makes a watched method's marks again. */
void mj_marks_remake(mj_method *method);

/* Watches a method until the next refresh. Returns false if it was watched already, or cannot be. */
bool mj_marks_watch(mj_method *method);

/* Moves the method's frames to the translation that has no folding. */
void mj_marks_unfold(mj_method *method);

/* ---- breakpoints.c ---- */

/* Whether a breakpoint has a place in the method. Each gets its mark, unless `marks` is NULL. */
bool mj_breakpoint_mark(const mj_filter *filter, mj_method *method, uint8_t *marks);

bool mj_breakpoint_is_at(const mj_filter *filter, mj_method *method, uint32_t pc);

/* ---- probe.c ---- */

/* What a frame in a probe is about to return, if it is. */
mj_value mj_frame_result(mj_frame *frame);

/* ---- stores.c ---- */

/* Tells of a store into an array, unless that is about to throw. Returns whether it is a write. */
bool mj_raise_array_write(mj_thread *t, mj_ref *array, int32_t index, mj_slot value);

/* Whether an instruction of `user` calls a method that makes writes of that kind with no bytecode. */
bool mj_call_may_write(const mj_class *user, const mj_bytecode *bytecode, mj_event_kind kind);

/* Tells of the writes that such a call is about to make. Fails if the call cannot be linked. */
bool mj_raise_call_writes(mj_thread *t, const mj_bytecode *bytecode, mj_slot *operands_end);

/* ---- steps.c ---- */

/* Whether the step could end in a call of the method that has not begun yet. */
bool mj_step_may_enter(const mj_stepping *step, const mj_method *method);

/* Watches the methods that the stepping thread may return to. */
void mj_step_watch_callers(mj_vm *vm);

/* Raises MJ_EVENT_STEP if `t`, which is in a probe, has got to the end of the step. */
void mj_step_check(mj_thread *t);

/* ---- limits.c ---- */

/* Whether the method makes a request that is planned to fail. Each gets its mark, unless `marks` is NULL. */
bool mj_requests_mark(mj_method *method, uint8_t *marks);

/* Counts the request of a marked instruction, and throws if it is one that should fail. */
bool mj_request_count(mj_thread *t, const mj_bytecode *bytecode);

#endif
