/* Looking into frames, and changing how a method is run so that it can be watched.
 *
 * A frame is that of a thread which is not inside the interpreter's loop: it has called out or is waiting. */
#ifndef MJ_INTERP_FRAMES_H
#define MJ_INTERP_FRAMES_H

#include "core/upcalls.h"

void mj_interpreter_init(mj_vm *vm);

/* The source line at a pc from mj_frame_pc: -1 if unknown, and -2 in a native method. */
int mj_method_line(mj_method *method, int32_t pc);

/* A frame's slots, as the specification has them before its bytecode. */
typedef struct mj_frame_state {
    const char *letters; /* flow.h's, for the locals and then the operands; until the next collection */
    uint32_t local_count;
    uint32_t operand_count; /* without those that `callee` has taken as arguments */
} mj_frame_state;

/* Brings the operands up to date and describes the slots. `callee` is the frame that it called, or NULL. */
mj_frame_state mj_frame_settle(mj_frame *frame, const mj_frame *callee);

/* Call this after setting or clearing `method->watches`, so that later calls use the matching translation. */
void mj_method_watches_changed(mj_method *method);

/* Moves every frame whose method has watches to the watched translation. Its locals may then be assigned. */
void mj_frames_follow_watches(mj_vm *vm);

#endif
