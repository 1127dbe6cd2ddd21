/* Translating between the paths of a fixed world and the host's.
 *
 * A path takes the route with the longest matching start. What follows that start goes to the kernel as it
 * is, so ".." and links lead where they would from the real path. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "jdk/native/private.h"
#include "jdk/native/versions.h"

const char *mj_beneath(const char *path, const char *folder)
{
    size_t length = strlen(folder);
    return strncmp(path, folder, length) == 0 && (!path[length] || path[length] == '/') ? path + length
                                                                                        : NULL;
}

/* A path that does not fit becomes one with a name too long, which the kernel refuses as it should. */
static char *join(char buffer[PATH_MAX], const char *start, const char *rest)
{
    if (snprintf(buffer, PATH_MAX, "%s%s", *start || *rest ? start : "/", rest) >= PATH_MAX) {
        memset(buffer, 'x', NAME_MAX + 1);
        buffer[NAME_MAX + 1] = 0;
    }
    return buffer;
}

static const mj_route *route_in(const mj_world *world, const char *path)
{
    const mj_route *best = NULL;
    MJ_VEC_EACH (route, &world->routes)
        if (mj_beneath(path, route->seen) && (!best || strlen(route->seen) > strlen(best->seen)))
            best = route;
    return best;
}

static const mj_route *route_out(const mj_world *world, const char *real)
{
    const mj_route *best = NULL;
    MJ_VEC_EACH (route, &world->routes)
        if (!route->is_implied && mj_beneath(real, route->real) &&
            (!best || strlen(route->real) > strlen(best->real)))
            best = route;
    return best;
}

/* Whether `folder` exists only to have mounts in it. */
static bool is_made_up(const mj_world *world, const char *folder)
{
    const mj_route *route = route_in(world, folder);
    return route && route->is_implied && !*mj_beneath(folder, route->seen);
}

/* Makes `path` absolute, without empty names or any "." but a last one. Returns false if it is too long. */
static bool make_absolute(const mj_world *world, const char *path, char absolute[PATH_MAX])
{
    size_t length = path[0] == '/' ? 0 : strlen(join(absolute, world->cwd, ""));
    if (length == 1) length = 0;
    absolute[length] = 0;
    while (*path) {
        path += strspn(path, "/");
        size_t name = strcspn(path, "/");
        if (length + name + 2 > PATH_MAX) return false;
        if (name == 2 && strncmp(path, "..", 2) == 0 && (!length || is_made_up(world, absolute))) {
            while (length && absolute[--length] != '/') continue;
        } else if (name != 1 || path[0] != '.' || !path[1]) {
            absolute[length++] = '/';
            memcpy(absolute + length, path, name);
            length += name;
        }
        absolute[length] = 0;
        path += name;
    }
    return true;
}

const char *mj_world_real_path(mj_vm *vm, const char *path, char buffer[PATH_MAX])
{
    if (!vm->config.fixed_world || !*path) return path;
    char absolute[PATH_MAX];
    if (!make_absolute(vm->world, path, absolute)) return join(buffer, absolute, path);
    const mj_route *route = route_in(vm->world, absolute);
    return route ? join(buffer, route->real, mj_beneath(absolute, route->seen)) : join(buffer, absolute, "");
}

const char *mj_world_use_path(mj_vm *vm, int folder, const char *path, mj_path_use use, char buffer[PATH_MAX])
{
    if (!vm || !vm->config.fixed_world || !path) return path;
    const char *real = folder == AT_FDCWD || path[0] == '/' ? mj_world_real_path(vm, path, buffer) : path;
    if (use >= MJ_PATH_WRITE) mj_versions_note_path(vm, folder, real, use);
    mj_keep_input(vm, folder, real);
    return mj_private_path(folder, real, use, buffer);
}

/* A path leaves by the route that it came in by if it can, and one that took none is left alone. Otherwise
 * the answer would depend on whether the mounts happen to lie inside each other, or around /tmp. */
void mj_world_show_path(mj_vm *vm, const char *via, char real[PATH_MAX])
{
    char path[PATH_MAX];
    const char *public = mj_public_path(real);
    memmove(real, public, strlen(public) + 1);
    const mj_route *route = make_absolute(vm->world, via, path) ? route_in(vm->world, path) : NULL;
    if (!route) return;
    if (is_made_up(vm->world, path)) {
        join(real, path, "");
        return;
    }
    if (route->is_implied || !mj_beneath(real, route->real)) route = route_out(vm->world, real);
    if (route) join(real, join(path, route->seen, mj_beneath(real, route->real)), "");
}

const char *mj_world_java_home(mj_vm *vm)
{
    return vm->world->java_home;
}

/* ---- Setting up ---- */

static char *copy_trimmed(mj_vm *vm, const char *path)
{
    char *copy = mj_pool_copy_string(&vm->pool, path);
    for (size_t length = strlen(copy); length && copy[length - 1] == '/';) copy[--length] = 0;
    return copy;
}

static void add_route(mj_vm *vm, const char *seen, const char *real, bool is_implied)
{
    MJ_VEC_PUSH(&vm->pool, &vm->world->routes, {copy_trimmed(vm, seen), copy_trimmed(vm, real), is_implied});
}

static const char *canonical(const char *path, char buffer[PATH_MAX])
{
    return realpath(path, buffer) ? buffer : path;
}

bool mj_drop_last_name(char *path)
{
    char *slash = strrchr(path, '/');
    if (slash) *slash = 0;
    return *path && slash;
}

/* Makes the folders above a mount stand for those above its real path, unless they exist already. */
static void add_parents(mj_vm *vm, mj_route mount)
{
    char seen[PATH_MAX], real[PATH_MAX], buffer[PATH_MAX];
    join(seen, mount.seen, "");
    join(real, mount.real, "");
    while (mj_drop_last_name(seen) && access(mj_world_real_path(vm, seen, buffer), F_OK) != 0) {
        mj_drop_last_name(real);
        add_route(vm, seen, real, true);
    }
}

static const char *find_java_home(mj_vm *vm)
{
    char buffer[PATH_MAX];
    const char *real = canonical(vm->config.java_home, buffer);
    MJ_VEC_EACH (route, &vm->world->routes)
        if (strcmp(route->real, real) == 0) return route->seen;
    return vm->config.java_home;
}

void mj_paths_init(mj_vm *vm)
{
    mj_world *world = vm->world;
    world->java_home = vm->config.java_home;
    if (!vm->config.fixed_world) return;

    char buffer[PATH_MAX];
    const char *cwd = vm->config.cwd ? vm->config.cwd : getcwd(buffer, sizeof buffer);
    world->cwd = copy_trimmed(vm, cwd ? cwd : "/");
    for (const mj_mount *mount = vm->config.mounts; mount->seen; mount++)
        add_route(vm, mount->seen, canonical(mount->real, buffer), false);
    world->java_home = find_java_home(vm);

    /* The working folder goes first, since Java itself resolves ".." against it. */
    size_t mount_count = world->routes.count;
    const mj_route *home = route_in(world, world->cwd);
    if (home) add_parents(vm, *home);
    for (size_t i = 0; i < mount_count; i++) add_parents(vm, world->routes.items[i]);

    snprintf(buffer, sizeof buffer, "/proc/%d", vm->config.pid);
    add_route(vm, buffer, "/proc/self", true);
}
