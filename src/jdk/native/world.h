/* What a VM holds of the process, and what it shows Java in place of the machine's own. */
#ifndef MJ_JDK_NATIVE_WORLD_H
#define MJ_JDK_NATIVE_WORLD_H

#include <locale.h>
#include <sys/types.h>

#include "jdk/native/hooks.h"

/* Neither path ends with a slash, so the root is "". */
typedef struct mj_route {
    const char *seen, *real;
    bool is_implied; /* it only leads in: a folder above a mount, say */
} mj_route;

typedef struct mj_world {
    /* paths.c */
    MJ_VEC(mj_route) routes;
    const char *cwd, *java_home;

    /* identity.c */
    const char *const *environment;
    locale_t locale; /* the environment's, once asked for */

    /* descriptors.c and sockets.c */
    MJ_VEC(struct mj_descriptor *) descriptors; /* by number; NULL unless the VM owns it */
    uint32_t outside_count;                     /* of those whose peer is another process */
    mj_table endpoints;                         /* the bound sockets, by their address's key */
    mj_random entropy;

    mj_table files; /* attributes.c: the stand-ins for each file that Java has looked at */
    uint64_t files_numbered;
    mj_table folders, streams; /* streams.c: by DIR and by FILE */
    mj_table mappings;         /* allocation.c: by address */
    mj_table children;         /* processes.c: the pids not yet waited for */

    /* outside.c */
    uint64_t effects; /* counts what the program has done that going back would not undo */
    char last_effect[256];
    const char *foreign_library; /* the first that it loaded which is not the JDK's */
    bool keeps_entropy;          /* for a checkpoint or a pack */
    MJ_VEC(uint8_t) kept_entropy;
    size_t entropy_read;

    /* versions.c */
    struct mj_versions *versions; /* once there is a checkpoint */
    uint64_t file_state;          /* the same only if the files are */
    uint64_t file_changes;
    int64_t file_changed_at;
    bool maps_private_copy;
} mj_world;

/* Notes such an effect, as in "opened" and a path. `vm` may be NULL. */
void mj_note_effect(mj_vm *vm, const char *verb, const char *object);

/* ---- Paths ---- */

void mj_paths_init(mj_vm *vm);

/* What follows `folder` in `path` (nothing, or a slash and more), or NULL if it is not inside. */
const char *mj_beneath(const char *path, const char *folder);

/* Returns whether any name is left. */
bool mj_drop_last_name(char *path);

/* What a call does with a path. Those that change something come last. */
typedef enum {
    MJ_PATH_READ,
    MJ_PATH_READ_LINK, /* a link itself, and not what it leads to */
    MJ_PATH_WRITE,     /* the contents or attributes of what it leads to, which need not exist */
    MJ_PATH_CREATE,    /* the name, only if there is none */
    MJ_PATH_REPLACE,   /* the name, or a link itself */
} mj_path_use;

/* The host's path for a use of `path`, which if relative is so to `folder`. It and `vm` may be NULL. */
const char *mj_world_use_path(mj_vm *vm, int folder, const char *path, mj_path_use use,
                              char buffer[PATH_MAX]);

/* For hooks. These last until the end of the enclosing block. */
#define MJ_REAL_AT(folder, path, use) \
    mj_world_use_path(mj_hooked_vm(), folder, path, use, (char[PATH_MAX]){0})
#define MJ_REAL_TO(use, path) MJ_REAL_AT(AT_FDCWD, path, MJ_PATH_##use)
#define MJ_REAL(path) MJ_REAL_TO(READ, path)

/* The path for fopen. */
#define MJ_REAL_IN_MODE(path, mode) (strpbrk(mode, "wa+") ? MJ_REAL_TO(WRITE, path) : MJ_REAL(path))

/* Rewrites `real`, an absolute path that was reached through the path `via`, as Java sees it. */
void mj_world_show_path(mj_vm *vm, const char *via, char real[PATH_MAX]);

/* ---- Identity ---- */

enum { MJ_FIXED_USER_ID = 1000 };

void mj_identity_init(mj_vm *vm);

/* Makes the libraries' `environ` that of `vm`. */
void mj_identity_switch_to(const mj_vm *vm);

const char *mj_world_getenv(const mj_vm *vm, const char *name);

/* In a fixed world the host's user and group trade numbers with the fixed ones, going in or out. */
uid_t mj_trade_user(uid_t user);
gid_t mj_trade_group(gid_t group);

/* ---- Files' stand-ins ---- */

struct stat;

/* Notes that the VM has opened a file to write, with open's `flags`, and dates it if that made or emptied it.
 * Returns its record, or NULL outside a fixed world. */
struct mj_file *mj_file_opened(mj_vm *vm, const struct stat *status, int flags);

/* Called before a write. Dates it by the VM's clock. `file` may be NULL. */
void mj_file_touch(struct mj_file *file);

/* Gives back what mj_file_opened returned. `file` may be NULL. */
void mj_file_release(struct mj_file *file);

/* The first takes a file's record from it, and the second gives that, which may be NULL, to another file. */
struct mj_file *mj_file_detach(mj_vm *vm, const struct stat *status);
void mj_file_attach(struct mj_file *file, const struct stat *status);

/* ---- Closing ---- */

void mj_streams_close(mj_vm *vm);
void mj_mappings_close(mj_vm *vm);
void mj_children_close(mj_vm *vm);

#endif
