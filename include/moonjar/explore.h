/* Running one VM more than once: in a forked process, or again from a checkpoint.
 *
 * Both need a fixed world, and are asked for while the host has control. */
#ifndef MOONJAR_EXPLORE_H
#define MOONJAR_EXPLORE_H

#include "moonjar/moonjar.h"

#define MJ_NEVER UINT64_MAX

/* Makes mj_resume return MJ_EVENT_PAUSE, once, when `ticks` have been used and a thread wants another. It
 * replaces any earlier request, and leaves the schedule as it was. */
void mj_pause_at(mj_vm *vm, uint64_t ticks);

/* A number for the thread, its depth and its instruction, which is the same whenever the run is repeated. */
uint64_t mj_thread_position(const mj_thread *t);

/* Gives every object an id, now and at each birth. They are the same in each rerun from a later checkpoint.
 */
void mj_identify_objects(mj_vm *vm);

/* Visits each object that has an id. */
void mj_visit_ids(mj_vm *vm, void (*visit)(mj_ref object, uint64_t id, void *context), void *context);

/* ---- Forking ---- */

/* Fails, naming it, if the VM holds something that two processes cannot each have, such as a socket. */
bool mj_can_fork(mj_vm *vm, mj_error *error);

/* Gathers the VM's memory into huge pages, which makes each of many forks quicker. */
void mj_prepare_to_fork(mj_vm *vm);

/* Called in a child just after fork. From then on its VMs have their own place in each open file, and change
 * only private copies of files. Those go in `scratch`, which must not exist, and is made when first needed.
 */
bool mj_files_make_private(const char *scratch, mj_error *error);

/* Makes reading a descriptor fail, as a child would take what it read from its parent. mj_files_make_private
 * does this for each pipe. */
bool mj_files_stop_reading(int number);

/* From now on, the first time that a VM of this process or its children uses a file in one of its mounts
 * (the JDK aside), the file is copied to the same absolute path under `folder`. */
void mj_files_keep_inputs(const char *folder);

/* From now on the VM keeps what it reads of real entropy, and reads these bytes first. */
void mj_entropy_keep(mj_vm *vm, const void *bytes, size_t size);

/* All of that. It lasts until the VM next runs. */
const void *mj_entropy_kept(const mj_vm *vm, size_t *size);

/* Removes whatever is at a path, a folder with all that is in it too. It follows no link, and is safe in a
 * signal handler. */
void mj_files_remove(const char *path);

/* ---- Checkpoints ---- */

/* A copy of everything in a VM, the host's hooks and handles included. It can be restored any number of
 * times, but only into the VM that it came from, while that is open. */
typedef struct mj_checkpoint mj_checkpoint;

/* Shares the pages that are the same in `similar`, which may be NULL. Adds the memory that it takes to
 * `*bytes`, which mj_checkpoint_free lowers again. Fails as mj_can_fork does, or for lack of memory. */
mj_checkpoint *mj_checkpoint_take(mj_vm *vm, const mj_checkpoint *similar, uint64_t *bytes, mj_error *error);

/* Fails, naming it, if the program has since done something that cannot be undone, such as using a socket. */
bool mj_checkpoint_is_reachable(mj_vm *vm, const mj_checkpoint *checkpoint, mj_error *error);

/* If it fails, nothing has changed. Pointers into the VM that were got after the checkpoint become stale,
 * and the VM is left with no hooks and no pause. A step goes on, which makes sense only if its thread is in
 * the same place. */
bool mj_checkpoint_restore(mj_vm *vm, const mj_checkpoint *checkpoint, mj_error *error);

/* After a restore, the VM repeats its changes to files on private copies. If it has caught up, this returns
 * it to the real ones. It says whether it has made other changes than before instead, or fewer if it
 * `has_ended`, in which case it keeps to the copies. */
bool mj_files_have_strayed(mj_vm *vm, bool has_ended);

void mj_checkpoint_free(mj_checkpoint *checkpoint, uint64_t *bytes);

#endif
