/* Who and where Java is told it is: environment, locale, user, process and machine. */
#include <errno.h>
#include <grp.h>
#include <langinfo.h>
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "jdk/native/world.h"

#define FIXED_USER "moonjar"
#define FIXED_HOME "/home/moonjar"
#define FIXED_HOST "localhost"
#define FIXED_KERNEL "6.1.0"
#define FIXED_LOCALE "en_US.UTF-8"
#define FIXED_ZONE "UTC"
enum { FIXED_PID = 1000 }; /* unless the host chooses one */

/* ---- The environment ---- */

/* libjava reads this in place of `environ`. */
static const char *const *resident_environment;

void mj_identity_init(mj_vm *vm)
{
    if (vm->config.fixed_world && !vm->config.pid) vm->config.pid = FIXED_PID;
    vm->world->environment =
        vm->config.fixed_world ? vm->config.environment : mj_vm_copy_list(vm, (const char *const *)environ);
}

void mj_identity_switch_to(const mj_vm *vm)
{
    resident_environment = vm->world->environment;
}

const char *mj_world_getenv(const mj_vm *vm, const char *name)
{
    size_t length = strlen(name);
    for (const char *const *entry = vm->world->environment; *entry; entry++)
        if (strncmp(*entry, name, length) == 0 && (*entry)[length] == '=') return *entry + length + 1;
    return NULL;
}

static const char *hook_getenv(const char *name)
{
    const mj_vm *vm = mj_fixed_vm();
    if (!vm) return getenv(name);
    const char *value = mj_world_getenv(vm, name);
    return !value && strcmp(name, "TZ") == 0 ? FIXED_ZONE : value;
}

/* ---- The locale. libjava only takes the environment's and asks what it is, so the host keeps its own. ----
 */

static locale_t environment_locale(mj_world *world)
{
    if (!world->locale) world->locale = newlocale(LC_ALL_MASK, "", 0);
    if (!world->locale) world->locale = newlocale(LC_ALL_MASK, "C", 0);
    return world->locale;
}

static const char *hook_setlocale(int category, const char *name)
{
    mj_vm *vm = mj_hooked_vm();
    if (!vm) return setlocale(category, name);
    if (vm->config.fixed_world) return FIXED_LOCALE;
    return nl_langinfo_l(NL_LOCALE_NAME(category == LC_ALL ? LC_CTYPE : category),
                         environment_locale(vm->world));
}

static const char *hook_nl_langinfo(nl_item item)
{
    mj_vm *vm = mj_hooked_vm();
    if (!vm) return nl_langinfo(item);
    if (vm->config.fixed_world && item == CODESET) return "UTF-8";
    const char *value = nl_langinfo_l(item, environment_locale(vm->world));
    /* With the C locale's ASCII, Java could open no file that has another letter in its path. */
    return item == CODESET && strcmp(value, "ANSI_X3.4-1968") == 0 ? "UTF-8" : value;
}

/* ---- The user ---- */

static unsigned trade(unsigned id, unsigned own)
{
    return id == own ? MJ_FIXED_USER_ID : id == MJ_FIXED_USER_ID ? own : id;
}

uid_t mj_trade_user(uid_t user)
{
    return mj_fixed_vm() ? trade(user, geteuid()) : user;
}

gid_t mj_trade_group(gid_t group)
{
    return mj_fixed_vm() ? trade(group, getegid()) : group;
}

#define DEFINE_ID_HOOK(name)                              \
    static unsigned hook_##name(void)                     \
    {                                                     \
        return mj_fixed_vm() ? MJ_FIXED_USER_ID : name(); \
    }
DEFINE_ID_HOOK(getuid)
DEFINE_ID_HOOK(geteuid)
DEFINE_ID_HOOK(getgid)
DEFINE_ID_HOOK(getegid)

static int give_fixed_user(struct passwd *user, struct passwd **result)
{
    const char *home = mj_world_getenv(mj_running_vm, "HOME");
    *user = (struct passwd){.pw_name = FIXED_USER,
                            .pw_passwd = "x",
                            .pw_uid = MJ_FIXED_USER_ID,
                            .pw_gid = MJ_FIXED_USER_ID,
                            .pw_gecos = "",
                            .pw_dir = home ? (char *)home : FIXED_HOME,
                            .pw_shell = "/bin/sh"};
    *result = user;
    return 0;
}

static int give_fixed_group(struct group *group, struct group **result)
{
    static char *nobody[] = {NULL};
    *group =
        (struct group){.gr_name = FIXED_USER, .gr_passwd = "x", .gr_gid = MJ_FIXED_USER_ID, .gr_mem = nobody};
    *result = group;
    return 0;
}

static struct passwd *hook_getpwuid(uid_t id)
{
    static struct passwd user;
    struct passwd *result = NULL;
    if (!mj_fixed_vm() || id != MJ_FIXED_USER_ID) return getpwuid(mj_trade_user(id));
    give_fixed_user(&user, &result);
    return result;
}

static int hook_getpwuid_r(uid_t id, struct passwd *user, char *buffer, size_t size, struct passwd **result)
{
    if (mj_fixed_vm() && id == MJ_FIXED_USER_ID) return give_fixed_user(user, result);
    return getpwuid_r(mj_trade_user(id), user, buffer, size, result);
}

static int hook_getpwnam_r(const char *name, struct passwd *user, char *buffer, size_t size,
                           struct passwd **result)
{
    if (mj_fixed_vm() && strcmp(name, FIXED_USER) == 0) return give_fixed_user(user, result);
    int error = getpwnam_r(name, user, buffer, size, result);
    if (*result) user->pw_uid = mj_trade_user(user->pw_uid);
    return error;
}

static int hook_getgrgid_r(gid_t id, struct group *group, char *buffer, size_t size, struct group **result)
{
    if (mj_fixed_vm() && id == MJ_FIXED_USER_ID) return give_fixed_group(group, result);
    return getgrgid_r(mj_trade_group(id), group, buffer, size, result);
}

static int hook_getgrnam_r(const char *name, struct group *group, char *buffer, size_t size,
                           struct group **result)
{
    if (mj_fixed_vm() && strcmp(name, FIXED_USER) == 0) return give_fixed_group(group, result);
    int error = getgrnam_r(name, group, buffer, size, result);
    if (*result) group->gr_gid = mj_trade_group(group->gr_gid);
    return error;
}

/* ---- The process and the machine ---- */

static pid_t hook_getpid(void)
{
    const mj_vm *vm = mj_fixed_vm();
    return vm ? vm->config.pid : getpid();
}

static int hook_kill(pid_t pid, int number)
{
    /* The fixed pid is no process's, and the real one is the host's as much as the VM's. */
    const mj_vm *vm = mj_fixed_vm();
    if (vm && pid == vm->config.pid) return number ? mj_hook_fail(EPERM) : 0;
    return kill(pid, number);
}

static int hook_gethostname(char *name, size_t size)
{
    if (!mj_fixed_vm()) return gethostname(name, size);
    snprintf(name, size, FIXED_HOST);
    return 0;
}

static int hook_uname(struct utsname *names)
{
    if (!mj_fixed_vm()) return uname(names);
    *names = (struct utsname){
        .sysname = "Linux", .nodename = FIXED_HOST, .release = FIXED_KERNEL, .machine = "x86_64"};
    return 0;
}

/* The handlers that the libraries install only wake OS threads, and keep SIGCHLD at its default. */
static int hook_sigaction(int number, const struct sigaction *action, struct sigaction *previous)
{
    return sigaction(number, mj_hooked_vm() ? NULL : action, previous);
}

const mj_libc_hook mj_identity_hooks[] = {
    {"environ", &resident_environment, MJ_FOR_CORE},
    {"getenv", hook_getenv, MJ_FOR_ALL},
    {"setlocale", hook_setlocale, MJ_FOR_ALL},
    {"nl_langinfo", hook_nl_langinfo, MJ_FOR_CORE},
    {"getuid", hook_getuid, MJ_FOR_CORE},
    {"geteuid", hook_geteuid, MJ_FOR_CORE},
    {"getgid", hook_getgid, MJ_FOR_CORE},
    {"getegid", hook_getegid, MJ_FOR_CORE},
    {"getpwuid", hook_getpwuid, MJ_FOR_CORE},
    {"getpwuid_r", hook_getpwuid_r, MJ_FOR_CORE},
    {"getpwnam_r", hook_getpwnam_r, MJ_FOR_CORE},
    {"getgrgid_r", hook_getgrgid_r, MJ_FOR_CORE},
    {"getgrnam_r", hook_getgrnam_r, MJ_FOR_CORE},
    {"getpid", hook_getpid, MJ_FOR_CORE},
    {"kill", hook_kill, MJ_FOR_CORE},
    {"gethostname", hook_gethostname, MJ_FOR_CORE},
    {"uname", hook_uname, MJ_FOR_CORE},
    {"sigaction", hook_sigaction, MJ_FOR_CORE},
    {0},
};
