/* Looking at threads and their frames. The rules at the top of values.h hold here too. */
#ifndef MOONJAR_STACKS_H
#define MOONJAR_STACKS_H

#include "moonjar/values.h"

/* ---- Threads ---- */

/* The oldest thread if `t` is NULL, else the next, or NULL. */
mj_thread *mj_thread_after(mj_vm *vm, const mj_thread *t);

/* Threads are numbered from 1, which runs main. */
uint64_t mj_thread_id(const mj_thread *t);

/* NULL if it has ended. */
mj_thread *mj_thread_with_id(mj_vm *vm, uint64_t id);

/* NULL if it has no java.lang.Thread. */
const char *mj_thread_name(const mj_thread *t);

typedef struct mj_thread_facts {
    const char *state; /* "runnable", "blocked", "waiting", "parked", "sleeping", "io" or "vm" */
    mj_ref object;     /* its java.lang.Thread */
    mj_ref waits_for;  /* a monitor, or what it is parked on */
    mj_thread *owner;  /* of that, or NULL */
    size_t lock_count;
    bool is_daemon, is_timed;
    bool is_host; /* it runs errands */
} mj_thread_facts;

mj_thread_facts mj_facts_of_thread(const mj_thread *t);

/* The monitors that it holds, outermost first. 0 for one that it had entered already. */
mj_ref mj_thread_lock(const mj_thread *t, size_t index);

/* Whether a frame of `t` has a `catch` for the throwable, or it will reach native code. A handler that only
 * throws it again, as a `finally` does, is none. */
bool mj_thread_would_catch(const mj_thread *t, mj_ref throwable);

/* ---- Frames ---- */

/* One frame at one moment. It may be kept for any time. Frames that stack traces hide have none. */
typedef struct mj_place {
    mj_method *method;
    int32_t pc; /* -1 in a native method */
    uint32_t thread_number;
    uint64_t thread_id, turn, unloads;
    mj_frame *frame, *callee;
} mj_place;

/* These return false if there is no such frame. `place` is current for the second. */
bool mj_place_top(mj_thread *t, mj_place *place);
bool mj_place_to_caller(mj_place *place);

/* Whether its thread has not run since. Otherwise only `method` and `pc` may be used. */
bool mj_place_is_current(mj_vm *vm, const mj_place *place);

/* Whether `method` is sure not to have been unloaded. */
bool mj_place_has_method(mj_vm *vm, const mj_place *place);

typedef struct mj_variable {
    uint16_t slot;
    const char *name, *descriptor; /* NULL without debugging information */
} mj_variable;

typedef enum { MJ_VARIABLE_FOUND, MJ_VARIABLE_OUT_OF_SCOPE, MJ_VARIABLE_UNKNOWN } mj_variable_search;

uint32_t mj_place_slot_count(const mj_place *place);

/* `slot` is below mj_place_slot_count. */
mj_variable mj_variable_in(const mj_place *place, uint16_t slot);

mj_variable_search mj_variable_named(const mj_place *place, const char *name, mj_variable *variable);

/* Its type is 0 if the slot holds nothing usable. Only such a value as is there may be set. */
mj_value mj_variable_get(const mj_place *place, const mj_variable *variable);
void mj_variable_set(const mj_place *place, const mj_variable *variable, mj_value value);

/* The operand stack's slots, from the bottom. The second half of a long or double has the type 0. */
uint32_t mj_place_operand_count(const mj_place *place);
mj_value mj_place_operand(const mj_place *place, uint32_t index);

#endif
