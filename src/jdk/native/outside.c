#include "jdk/native/outside.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/upcalls.h"
#include "jdk/native/descriptors.h"
#include "jdk/native/libraries.h"
#include "jdk/native/versions.h"
#include "moonjar/explore.h"

enum { FIRST_OWN = 3, FIRST_SPARE = 512 /* copies keep clear of the numbers that Java is likely to get */ };

struct mj_outside {
    uint64_t effects;
    mj_version *files;
    size_t count;
    struct kept_descriptor {
        int number, copy;
        off_t offset;
    } descriptors[];
};

/* ---- What cannot be had twice ---- */

/* The JDK keeps a dead socket, to put in the place of those that it closes. */
static bool is_dead(int number)
{
    struct pollfd state = {.fd = number};
    int family = 0;
    getsockopt(number, SOL_SOCKET, SO_DOMAIN, &family, &(socklen_t){sizeof family});
    return family == AF_UNIX && poll(&state, 1, 0) == 1 && state.revents & POLLHUP;
}

static bool has_written_mapping(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    char access[sizeof "rw-s"];
    bool found = false;
    while (maps && !found && fscanf(maps, "%*s %4s%*[^\n]", access) == 1) found = strcmp(access, "rw-s") == 0;
    if (maps) fclose(maps);
    return found;
}

static const char *find_obstacle(const mj_vm *vm)
{
    const mj_world *world = vm->world;
    const char *found = NULL;
    if (!vm->config.fixed_world) return "the real clock";
    if (world->children.count) return "a child process";
    for (int number = FIRST_OWN; (size_t)number < world->descriptors.count; number++) {
        const mj_descriptor *descriptor = mj_descriptor_of(vm, number);
        if (!descriptor) continue;
        if (descriptor->kind == MJ_DESCRIPTOR_SOCKET && !is_dead(number)) return "a live socket";
        if (descriptor->kind == MJ_DESCRIPTOR_SELECTOR) found = "an open selector";
        if (descriptor->kind == MJ_DESCRIPTOR_PIPE && !found) found = "an open pipe or watch service";
    }
    if (found) return found;
    return (world->mappings.count || world->foreign_library) && has_written_mapping()
               ? "a file mapped for writing"
               : NULL;
}

bool mj_can_fork(mj_vm *vm, mj_error *error)
{
    const char *obstacle = find_obstacle(vm);
    return !obstacle || mj_fail(error, NULL, "the program has %s, which cannot be copied", obstacle);
}

/* A forked process has a copy of what libc has allocated, and a checkpoint has none. */
static bool can_keep(mj_vm *vm, mj_error *error)
{
    const mj_world *world = vm->world;
    if (world->foreign_library)
        return mj_fail(error, NULL, "the program has loaded %s, whose memory cannot be copied",
                       world->foreign_library);
    if (world->folders.count || world->streams.count)
        return mj_fail(error, NULL, "the program has an open directory stream, which cannot be copied");
    return mj_can_fork(vm, error);
}

/* ---- Entropy ---- */

void mj_entropy_keep(mj_vm *vm, const void *bytes, size_t size)
{
    mj_world *world = vm->world;
    world->keeps_entropy = true;
    MJ_VEC_RESERVE(&vm->pool, &world->kept_entropy, size + 1);
    memcpy(world->kept_entropy.items, bytes, size);
    world->kept_entropy.count = size;
}

const void *mj_entropy_kept(const mj_vm *vm, size_t *size)
{
    *size = vm->world->kept_entropy.count;
    return vm->world->kept_entropy.items;
}

/* ---- Keeping numbers free ---- */

/* Java holds descriptors by number, so a number that a checkpoint has must not go to the host meanwhile. */
static struct kept_number {
    uint32_t keepers;
    bool is_placeholder;
} kept_numbers[FIRST_SPARE];

static struct kept_number *kept_number(int number)
{
    static struct kept_number untracked;
    untracked = (struct kept_number){0};
    return (unsigned)number < FIRST_SPARE ? &kept_numbers[number] : &untracked;
}

int mj_outside_close(int number)
{
    int result = close(number), error = errno;
    int nothing = kept_number(number)->keepers ? open("/dev/null", O_RDONLY | O_CLOEXEC) : -1;
    if (nothing >= 0)
        kept_number(number)->is_placeholder = nothing == number || dup3(nothing, number, O_CLOEXEC) >= 0;
    if (nothing >= 0 && nothing != number) close(nothing);
    errno = error;
    return result;
}

static void release_number(int number)
{
    struct kept_number *kept = kept_number(number);
    if (--kept->keepers || !kept->is_placeholder) return;
    kept->is_placeholder = false;
    close(number);
}

/* ---- Keeping and returning ---- */

static bool keep_descriptors(const mj_vm *vm, mj_outside *kept)
{
    for (int number = FIRST_OWN; (size_t)number < vm->world->descriptors.count; number++) {
        if (!mj_descriptor_of(vm, number)) continue;
        int copy = fcntl(number, F_DUPFD_CLOEXEC, FIRST_SPARE);
        if (copy < 0 && errno == EINVAL) errno = EMFILE; /* the limit is below the spare numbers */
        if (copy < 0) return false;
        kept->descriptors[kept->count++] = (struct kept_descriptor){number, copy, lseek(number, 0, SEEK_CUR)};
        kept_number(number)->keepers++;
    }
    return true;
}

mj_outside *mj_outside_keep(mj_vm *vm, const mj_outside *similar, uint64_t *bytes, mj_error *error)
{
    if (!can_keep(vm, error)) return NULL;
    mj_outside *kept = calloc(1, sizeof *kept + vm->world->descriptors.count * sizeof *kept->descriptors);
    if (!kept || !keep_descriptors(vm, kept) ||
        !(kept->files = mj_version_keep(vm, similar ? similar->files : NULL, bytes))) {
        mj_fail(error, NULL, "cannot keep the program's open files: %s", strerror(errno));
        mj_outside_free(kept, bytes);
        return NULL;
    }
    kept->effects = vm->world->effects;
    vm->world->keeps_entropy = true;
    mj_libraries_save(vm);
    return kept;
}

bool mj_outside_can_return(mj_vm *vm, const mj_outside *kept, mj_error *error)
{
    if (vm->world->effects != kept->effects)
        return mj_fail(error, NULL, "the program has since %s, which cannot be undone",
                       vm->world->last_effect);
    for (const struct kept_descriptor *each = kept->descriptors; each < kept->descriptors + kept->count;
         each++)
        if (!mj_descriptor_of(vm, each->number) && !kept_number(each->number)->is_placeholder &&
            fcntl(each->number, F_GETFD) >= 0)
            return mj_fail(error, NULL, "the program had descriptor %d, which a file opened since has taken",
                           each->number);
    return true;
}

bool mj_outside_return(mj_vm *vm, const mj_outside *kept,
                       void (*restore_range)(mj_vm *vm, const void *context), const void *context,
                       mj_error *error)
{
    /* Entropy that has been read outlasts the return, so that it can be read again. */
    size_t size = vm->world->kept_entropy.count;
    uint8_t *entropy = malloc(size + 1);
    if (!entropy) return mj_fail(error, NULL, "the host is out of memory");
    if (size) memcpy(entropy, vm->world->kept_entropy.items, size);
    if (!mj_version_prepare(vm, kept->files, error)) {
        free(entropy);
        return false;
    }
    mj_streams_close(vm);
    mj_descriptors_close(vm);
    restore_range(vm, context);
    mj_entropy_keep(vm, entropy, size);
    free(entropy);

    for (const struct kept_descriptor *each = kept->descriptors; each < kept->descriptors + kept->count;
         each++) {
        dup3(each->copy, each->number, O_CLOEXEC);
        kept_number(each->number)->is_placeholder = false;
        lseek(each->number, each->offset, SEEK_SET);
    }
    mj_version_enter(vm, kept->files);
    mj_libraries_close(vm);
    mj_libraries_switch_to(vm);
    return true;
}

void mj_outside_free(mj_outside *kept, uint64_t *bytes)
{
    if (!kept) return;
    mj_version_free(kept->files, bytes);
    for (size_t i = 0; i < kept->count; i++) {
        close(kept->descriptors[i].copy);
        release_number(kept->descriptors[i].number);
    }
    free(kept);
}

void mj_note_effect(mj_vm *vm, const char *verb, const char *object)
{
    if (!vm) return;
    vm->world->effects++;
    snprintf(vm->world->last_effect, sizeof vm->world->last_effect, "%s %s", verb, object);
}
