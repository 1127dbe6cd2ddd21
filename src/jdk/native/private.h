/* Private copies of files, for a forked process whose VMs must leave the real ones alone.
 *
 * Before a path is first changed it is claimed: whatever is there is copied to the same absolute path under a
 * scratch folder. Then that path, and all beneath it, stand for the copy. Removing a file removes its copy.
 *
 * 1. A claimed path is absolute and has no link among its folders, so each file has one claim.
 * 2. A descriptor for a claimed file leads to the copy.
 * 3. The state is the process's. Until mj_files_make_private, every path stands for itself. */
#ifndef MJ_JDK_NATIVE_PRIVATE_H
#define MJ_JDK_NATIVE_PRIVATE_H

#include <dirent.h>

#include "jdk/native/world.h"

bool mj_files_are_private(void);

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

/* Notes that the VM is about to use a host's path, for mj_files_keep_inputs. */
void mj_keep_input(const mj_vm *vm, int folder, const char *path);

#endif
