/* Asking for only some events of a kind, and stepping.
 *
 * An event is returned if mj_watch asked for its whole kind, or if it passes the filter of some hook.
 * Hooks and steps never change the run, and cost nothing in the methods that they cannot apply to. */
#ifndef MOONJAR_HOOKS_H
#define MOONJAR_HOOKS_H

#include "moonjar/events.h"

/* Every part that is set must match. Text is a glob, in which * is any text and ? any byte. */
typedef struct mj_filter {
    mj_event_kind kind;
    const char *class_name; /* the event's class; for a field, the class that declares it */
    bool subclasses;        /* or any supertype of that class */
    const char *within;     /* the class of the method that is running */
    const char *method;     /* and its name */
    const char *field, *thread;
    uint64_t min_size, max_size; /* the second is 0 for no limit */
    mj_ref object, value;        /* the event's object, and the one that it writes; neither is kept alive */

    /* A breakpoint is at a line, or at a pc, or with neither at the entry of `method`. With a line,
     * `class_name` also stands for the classes nested in it. */
    const char *file; /* as SourceFile has it, with or without the folders of its package */
    int32_t line;     /* 0 for none */
    bool has_pc;
    uint32_t pc; /* as in the class file */
} mj_filter;

/* Returns the hook's number, which is never 0 and never used again. It copies `filter`. */
uint64_t mj_hook_add(mj_vm *vm, const mj_filter *filter);

/* Does nothing if the hook has been removed already. */
void mj_hook_remove(mj_vm *vm, uint64_t hook);

/* Removes every hook, and watches no kind of event. */
void mj_hooks_clear(mj_vm *vm);

/* Whether a class that has been loaded has the place of a breakpoint. */
bool mj_hook_is_bound(mj_vm *vm, uint64_t hook);

/* The hooks, oldest first, that the event which mj_resume has just returned passed. */
const uint64_t *mj_hooks_matched(mj_vm *vm, const mj_event *event, size_t *count);

typedef enum {
    MJ_STEP_NONE,
    MJ_STEP_ENTRY,       /* see mj_step_to_entry */
    MJ_STEP_INSTRUCTION, /* to the next instruction */
    MJ_STEP_INTO,        /* to the next line */
    MJ_STEP_OVER,        /* to the next line of this frame, or to a caller */
    MJ_STEP_OUT,         /* to a caller */
} mj_step_kind;

/* Asks for one MJ_EVENT_STEP from `t`, in place of any that was asked for before. The JDK's methods are
 * passed over unless `enters_jdk`. `t` may be NULL for MJ_STEP_NONE. */
void mj_step(mj_vm *vm, mj_thread *t, mj_step_kind kind, bool enters_jdk);

/* Asks for one when `t` calls `method`, before any other event of its first instruction. */
void mj_step_to_entry(mj_vm *vm, mj_thread *t, const mj_method *method);

#endif
