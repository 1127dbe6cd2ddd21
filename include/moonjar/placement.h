/* Where objects are put, and all of them as a file. Call these only between two calls of mj_resume.
 * None of them changes a run. */
#ifndef MOONJAR_PLACEMENT_H
#define MOONJAR_PLACEMENT_H

#include "moonjar/moonjar.h"

/* A thread's allocation buffer. Sizes are bytes, and the totals are since the thread began. */
typedef struct mj_tlab_facts {
    char thread[256];            /* its name, cut short if need be */
    uint64_t offset, size, used; /* of the buffer, in eden; a thread that has none has a size of 0 */
    uint64_t allocated;
    uint64_t refills, wasted; /* buffers taken, and what was left in those given up */
    uint64_t outside;         /* objects that went in no buffer */
} mj_tlab_facts;

/* Reads the thread after `previous`, or the oldest for NULL, and returns it. Returns NULL past the last. */
mj_thread *mj_read_tlab(mj_vm *vm, const mj_thread *previous, mj_tlab_facts *facts);

typedef struct mj_hole {
    uint64_t offset, size;
} mj_hole;

/* The number of free stretches in the old generation. Fills in the first `room`, in no particular order. */
size_t mj_read_holes(mj_vm *vm, mj_hole *holes, size_t room);

/* Writes the live objects, their roots and the threads' stacks as an hprof file, and gives its size.
 * On failure `path` is as it was. */
bool mj_dump_heap(mj_vm *vm, const char *path, uint64_t *size, mj_error *error);

#endif
