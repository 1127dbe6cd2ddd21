/* What the host has asked to watch, keep and run. The upcalls into this folder are in core/upcalls.h, and
 * its manuals are the public headers: values.h, stacks.h, hooks.h and control.h.
 *
 * 1. Looking takes memory from the pool and from arenas, which Java cannot see, and nothing else.
 * 2. A method has `watches` only while a hook, a step or a planned failure may apply to it, or while
 *    escapes are recorded.
 * 3. Nothing here points to a class, method or thread that may have gone, except to compare the pointer. */
#ifndef MJ_OBSERVE_OBSERVER_H
#define MJ_OBSERVE_OBSERVER_H

#include "core/upcalls.h"
#include "moonjar/control.h"
#include "moonjar/hooks.h"
#include "moonjar/values.h"

typedef struct mj_hook {
    uint64_t number;
    mj_filter filter;           /* with its own copies of the text */
    mj_tracked *object, *value; /* the filter's */
    bool is_bound;
    bool has_exposed_field; /* it is for writes of a field whose offset Java knows */

    /* A breakpoint's last answer, since a hot one is asked the same again and again. */
    uint64_t asked_marks;
    uint32_t asked_pc;
    bool answer;
} mj_hook;

typedef struct mj_stepping {
    mj_step_kind kind;
    bool enters_jdk;
    uint64_t number; /* counts the steps asked for */
    uint64_t thread_id;
    const mj_frame *frame; /* where it began, or the caller that it has returned to */
    int32_t pc, line;
    int32_t latest_pc, jumps_back; /* in that frame */
    const mj_method *method;       /* that it began in, or is to enter */
    mj_value result;               /* of the frame that it has stepped out of, as of this epoch: */
    uint64_t result_at;
} mj_stepping;

typedef struct mj_escapes mj_escapes;

typedef struct mj_observer {
    mj_text text; /* the latest that was returned to the host */

    /* tracked.c: records by reference, as of these counts of minor and full collections */
    mj_table young, old;
    uint64_t indexed_at[2];

    /* hooks.c */
    uint64_t unfiltered; /* a bit for each kind that mj_watch asked for */
    MJ_VEC(mj_hook *) hooks[MJ_EVENT_COUNT];
    uint64_t hooks_made;
    MJ_VEC(uint64_t) matched;
    mj_event_kind matched_kind;

    /* marks.c and steps.c */
    uint64_t marks_made, marks_made_before; /* the second is as of the last refresh */
    mj_stepping step;

    /* errands.c */
    MJ_VEC(mj_errand *) idle_errands;
    uint32_t open_errands;

    mj_escapes *escapes; /* NULL unless they are recorded */
} mj_observer;

/* The text that is returned to the host, emptied. */
mj_text *mj_observer_text(mj_vm *vm);

/* Collections so far, of both kinds. While it stays the same, so does every reference. */
uint64_t mj_observer_epoch(const mj_vm *vm);

/* ---- tracked.c ---- */

/* The label of the hold that a slot of vm->strong is, or NULL. */
const char *mj_hold_label(mj_vm *vm, const mj_ref *slot);

/* ---- objects.c ---- */

mj_value mj_value_of_slot(mj_slot slot, char letter);
mj_slot mj_slot_of_value(mj_value value);

/* ---- filters.c ---- */

bool mj_glob_matches(const char *glob, const char *text);

/* Whether the filter's `class_name` allows a class. */
bool mj_filter_allows_class(const mj_filter *filter, const mj_class *cls);

/* Whether the filter allows events in this method, whatever they are about. */
bool mj_filter_allows_method(const mj_filter *filter, const mj_method *method);

bool mj_hook_passes(mj_hook *hook, const mj_event *event);

#endif
