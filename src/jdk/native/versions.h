/* The files that a VM has changed, as they were at each checkpoint.
 *
 * From the first checkpoint on, each path is copied just before its first change, and again at every later
 * checkpoint. Going back over a change never touches the real file. The VM gets private copies (private.h) of
 * what it had then, and repeats its changes on those:
 *
 *     first run    ---w---w---w              real files
 *     rerun            '--w---w              private copies
 *                              '--w---w--    real files again, if the copies have come to be the same
 *
 * 1. Each change reaches a real file once, and in the order of one unbroken run.
 * 2. If the copies turn out different, the VM has strayed, and keeps them.
 * 3. Once the files are too large to copy, every change is one that cannot be undone. */
#ifndef MJ_JDK_NATIVE_VERSIONS_H
#define MJ_JDK_NATIVE_VERSIONS_H

#include "jdk/native/world.h"

typedef struct mj_version mj_version;

/* Call these before a change to a file that is open, or to a host's path as mj_private_path takes it. */
void mj_versions_note_write(mj_vm *vm);
void mj_versions_note_path(mj_vm *vm, int folder, const char *path, mj_path_use use);

/* Goes over to the real files if the VM has caught up, and its copies are the same. A change does so itself,
 * so this is for whatever else the copies would not do for. */
void mj_versions_rejoin(mj_vm *vm);

/* Called before a descriptor's file is mapped. A mapping cannot be led to another file afterwards. */
void mj_versions_note_mapping(mj_vm *vm, int number);

/* `similar` and `bytes` are as for a checkpoint. Returns NULL for lack of memory. */
mj_version *mj_version_keep(mj_vm *vm, const mj_version *similar, uint64_t *bytes);
void mj_version_free(mj_version *version, uint64_t *bytes);

/* Returning to one has two steps. The first makes the private copies, before the VM's range is restored. The
 * second leads the restored VM and its descriptors to them. */
bool mj_version_prepare(mj_vm *vm, const mj_version *version, mj_error *error);
void mj_version_enter(mj_vm *vm, const mj_version *version);

void mj_versions_close(mj_vm *vm);

#endif
