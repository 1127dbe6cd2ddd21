/* What the interpreter calls out for. In each, t->frame and its `ip` are up to date; and since the frame may
 * be moved to the other translation meanwhile, the interpreter reads `ip` again afterwards. */
#ifndef MJ_INTERP_SLOW_PATHS_H
#define MJ_INTERP_SLOW_PATHS_H

#include "interp/instructions.h"

/* ---- quicken.c ---- */

/* Resolves what the frame's RESOLVE names and fills in its operands. It becomes the real instruction, unless
 * it needs a class that is still being initialised. Returns the handler to run now, or NULL if it throws. */
const void *mj_quicken(mj_thread *t);

/* ---- faults.c: these all throw, but for the last ---- */

MJ_COLD void mj_fault_null(mj_thread *t);
MJ_COLD void mj_fault_division(mj_thread *t);
MJ_COLD void mj_fault_index(mj_thread *t, int32_t index, int32_t length);
MJ_COLD void mj_fault_store(mj_thread *t, const mj_class *stored);
MJ_COLD void mj_fault_cast(mj_thread *t, const mj_class *from, const mj_class *to);
MJ_COLD void mj_fault_monitor(mj_thread *t);
MJ_COLD void mj_fault_abstract(mj_thread *t, mj_method *selected, const mj_slot *args);

/* Tells the host that NIO is about to throw `error`. Returns whether it raised a limit. */
MJ_COLD bool mj_report_direct(mj_thread *t, const mj_object *error);

/* ---- calls.c ---- */

/* Runs the C function of the frame's own method. */
bool mj_call_native(mj_thread *t, mj_slot *result);

/* ---- unwind.c ---- */

/* Pops frames until one catches the pending exception, and sets it to go on from its handler. Returns false
 * on reaching a call from C, with that frame innermost and the exception still pending. */
bool mj_unwind(mj_thread *t);

/* ---- frames.c ---- */

mj_translation *mj_frame_translation(const mj_frame *frame);
const mj_site *mj_frame_site(const mj_frame *frame);

/* Moves a frame whose method is no longer watched back to the folded translation. It is at a bytecode where
 * paths join, so nothing is pending there. */
void mj_frame_fold(mj_frame *frame);

/* Clears the operands of a frame that is throwing. They may never have been written, or been overwritten by
 * a callee, and the collector is about to be able to look. */
void mj_frame_discard_operands(mj_frame *frame);

#endif
