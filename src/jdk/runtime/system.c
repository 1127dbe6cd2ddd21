/* What System and Runtime ask about the VM and its machine: properties, arguments, time and halting. */
#include <inttypes.h>
#include <sched.h>

#include "classes/strings.h"
#include "jdk/native/native.h"
#include "jdk/native/world.h"
#include "jdk/runtime/state.h"
#include "threads/threads.h"

/* The default of Debian's java. */
#define LIBRARY_PATH                                                                                        \
    "/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:/usr/lib/x86_64-linux-gnu:" \
    "/usr/lib/jni:/lib:/usr/lib"

/* ---- Properties ---- */

/* Libraries look for "OpenJDK" and "64-Bit" in the name, and parse the version. */
static const char *const fixed_properties[] = {
    "java.vm.specification.name=Java Virtual Machine Specification",
    "java.vm.specification.vendor=Oracle Corporation",
    "java.vm.specification.version=17",
    "java.vm.name=OpenJDK 64-Bit moonjar VM",
    "java.vm.vendor=moonjar",
    "java.vm.version=17-moonjar",
    "java.vm.info=interpreted mode",
    "java.vm.compressedOopsMode=Non-zero based",
    "java.class.path=",
    "jdk.debug=release",
    "sun.java.launcher=SUN_STANDARD",
    NULL,
};

/* Pushes the key and the value of "key=value". */
static bool push_property(mj_thread *t, const char *property)
{
    size_t key_length = strcspn(property, "=");
    const char *value = property + key_length + (property[key_length] == '=');
    return mj_push_string(t, property, key_length) && mj_push_string(t, value, strlen(value));
}

static bool push_properties(mj_thread *t, const char *const *list)
{
    for (; *list; list++)
        if (!push_property(t, *list)) return false;
    return true;
}

static MJ_PRINTF(2, 3) bool push_formatted(mj_thread *t, const char *format, ...)
{
    mj_text property = {.pool = &t->vm->pool};
    va_list arguments;
    va_start(arguments, format);
    mj_text_vformat(&property, format, arguments);
    va_end(arguments);
    bool is_pushed = push_property(t, property.data);
    mj_text_free(&property);
    return is_pushed;
}

static bool push_boot_classpath(mj_thread *t)
{
    mj_text path = {.pool = &t->vm->pool};
    for (const char *const *entry = t->vm->config.boot_classpath; *entry; entry++)
        mj_text_format(&path, "%s%s", path.length ? ":" : "", *entry);
    bool is_pushed = !path.length || push_formatted(t, "jdk.boot.class.path.append=%s", path.data);
    mj_text_free(&path);
    return is_pushed;
}

/* Keys and values in turn. A later one replaces an earlier. */
MJ_EXPORT mj_handle JVM_GetProperties(JNIEnv *env)
{
    MJ_ENTER_VM(env);
    const char *home = mj_world_java_home(t->vm), *extra = mj_world_getenv(t->vm, "LD_LIBRARY_PATH");
    int64_t direct_limit = MJ_OPTION(t->vm, MaxDirectMemorySize);
    mj_scope first = mj_scope_open(t);
    bool is_complete =
        push_properties(t, fixed_properties) && push_formatted(t, "java.home=%s", home) &&
        push_formatted(t, "sun.boot.library.path=%s/lib", home) &&
        push_formatted(t, "java.library.path=%s%s" LIBRARY_PATH, extra ? extra : "", extra ? ":" : "") &&
        (!direct_limit || push_formatted(t, "sun.nio.MaxDirectMemorySize=%" PRId64, direct_limit)) &&
        push_boot_classpath(t) && push_properties(t, t->vm->config.properties);
    return is_complete ? mj_local_ref(t, mj_known_array_from_scope(t, MJ_KNOWN_String, first)) : NULL;
}

MJ_EXPORT mj_handle JVM_GetVmArguments(JNIEnv *env)
{
    MJ_ENTER_VM(env);
    mj_scope first = mj_scope_open(t);
    for (const char *const *argument = t->vm->config.arguments; *argument; argument++)
        if (!mj_push_string(t, *argument, strlen(*argument))) return NULL;
    return mj_local_ref(t, mj_known_array_from_scope(t, MJ_KNOWN_String, first));
}

MJ_EXPORT mj_handle JVM_InitAgentProperties(JNIEnv *env, mj_handle properties)
{
    MJ_ENTER_VM(env);
    mj_throw_unsupported(t, "agents (JVM_InitAgentProperties)");
    return NULL;
}

/* ---- The machine ---- */

MJ_EXPORT mj_handle JVM_GetTemporaryDirectory(JNIEnv *env)
{
    MJ_ENTER_VM(env);
    return mj_local_ref(t, mj_string_new(t, "/tmp"));
}

MJ_EXPORT jint JVM_ActiveProcessorCount(void)
{
    int64_t count = MJ_OPTION(mj_running_vm, ActiveProcessorCount);
    if (count > 0) return (jint)MJ_MIN(count, INT32_MAX);
    mj_vm_note_outside(mj_running_vm, "the number of processors");
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

/* The host's cgroup is no part of the machine that Java sees. */
MJ_EXPORT jboolean JVM_IsUseContainerSupport(void)
{
    return false;
}

/* Whether compare-and-swap works on a long. */
MJ_EXPORT jboolean JVM_SupportsCX8(void)
{
    return true;
}

/* ---- Time ---- */

MJ_EXPORT jlong JVM_NanoTime(JNIEnv *env, mj_handle cls)
{
    return mj_clock_now(mj_running_vm);
}

MJ_EXPORT jlong JVM_CurrentTimeMillis(JNIEnv *env, mj_handle cls)
{
    return mj_clock_wall(mj_running_vm) / MJ_MILLISECOND;
}

/* Nanoseconds since `offset` seconds after 1970, or -1 if that is 2^32 seconds or more away. */
MJ_EXPORT jlong JVM_GetNanoTimeAdjustment(JNIEnv *env, mj_handle cls, jlong offset)
{
    int64_t now = mj_clock_wall(mj_running_vm), seconds = now / MJ_SECOND - offset;
    if (seconds > (int64_t)UINT32_MAX || seconds < -(int64_t)UINT32_MAX) return -1;
    return seconds * MJ_SECOND + now % MJ_SECOND;
}

/* ---- Halting ---- */

/* HotSpot writes its archive and its flight recording here; there is neither. */
MJ_EXPORT void JVM_BeforeHalt(void)
{
}

MJ_EXPORT void JVM_Halt(jint exit_code)
{
    mj_runtime_halt(mj_running_vm->current, exit_code);
}
