/* Private copies of files, for a forked process, or a VM that has gone back, which must leave the real ones
 * alone.
 *
 * Before a path is first changed it is claimed: whatever is there is copied to the same absolute path under a
 * scratch folder. Then that path, and all beneath it, stand for the copy. Removing a file removes its copy.
 *
 * 1. A claimed path is absolute and has no link among its folders, so each file has one claim.
 * 2. A descriptor for a claimed file leads to the copy.
 * 3. The state is the process's. Every path stands for itself until files are made private. */
#ifndef MJ_JDK_NATIVE_PRIVATE_H
#define MJ_JDK_NATIVE_PRIVATE_H

#include <dirent.h>

#include "jdk/native/host_files.h"

/* What a descriptor's file stands for. */
bool mj_path_of(int number, char path[PATH_MAX]);

/* The same for a path, which if relative is so to `folder`. */
bool mj_make_absolute(int folder, const char *path, char absolute[PATH_MAX]);

/* ---- For one VM ---- */

/* Makes files private to a VM, unless they are already. Only one VM at a time can have them to itself. */
bool mj_private_begin(const mj_vm *vm, mj_error *error);

/* If the VM has them to itself, drops the copies and leads its descriptors to the real files. */
void mj_private_end(const mj_vm *vm);

bool mj_private_is_for(const mj_vm *vm);

/* Where a path, in the form of a claimed one, stands for a VM. */
const char *mj_private_place(const mj_vm *vm, const char *path, char buffer[PATH_MAX]);

/* Claims a path as one with nothing at it, and gives its place. */
bool mj_private_clear(const char *path, char place[PATH_MAX]);

/* ---- For the hooks ---- */

bool mj_files_are_private(void);

/* Whether a use of a host's path can change anything. It then gives the path that would be claimed. */
bool mj_private_may_change(int folder, const char *path, mj_path_use use, char resolved[PATH_MAX]);

/* Where a host's path, which if relative is so to `folder`, stands now. `path` may be in `buffer`. */
const char *mj_private_path(int folder, const char *path, mj_path_use use, char buffer[PATH_MAX]);

/* The reverse: what an absolute path stands for. The result is the end of `path`, or all of it. */
const char *mj_public_path(const char *path);

/* Claims the file that a descriptor leads to. */
void mj_private_claim_open(int number);

/* A folder that is not claimed has two parts: the real one, less its claimed names, and a part in the
 * scratch folder that has those. This opens the second, or returns NULL if there is none. */
DIR *mj_private_part(DIR *folder);

/* Whether a name that either part lists belongs to that part. */
bool mj_private_lists(DIR *part, const char *name);

/* inputs.c: notes that the VM is about to use a host's path, for mj_files_keep_inputs. */
void mj_keep_input(const mj_vm *vm, int folder, const char *path);

#endif
