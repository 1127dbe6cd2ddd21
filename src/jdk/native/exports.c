/* What the JDK's libraries import from libjvm.so to load each other, take locks and print. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>

#include "core/event.h"
#include "core/upcalls.h"
#include "jdk/native/libraries.h"
#include "jdk/native/world.h"

MJ_EXPORT void *JVM_LoadLibrary(const char *name, jboolean throws)
{
    mj_thread *t = mj_running_vm->current;
    char buffer[PATH_MAX];
    mj_error error;
    void *handle = mj_library_load(
        strchr(name, '/') ? mj_world_use_path(t->vm, AT_FDCWD, name, MJ_PATH_READ, buffer) : name, &error);
    if (!handle && throws) mj_throw(t, "java/lang/UnsatisfiedLinkError", "%s: %s", name, error.message);
    return handle;
}

MJ_EXPORT void JVM_UnloadLibrary(void *handle)
{
    mj_library_reset(handle);
}

static jint load_builtin_library(JavaVM *java_vm, void *reserved)
{
    return JNI_VERSION_1_8;
}

MJ_EXPORT void *JVM_FindLibraryEntry(void *handle, const char *name)
{
    /* A function of this name says that libjimage is linked in. Its one native is a builtin. */
    if (strcmp(name, "JNI_OnLoad_jimage") == 0) return load_builtin_library;
    return dlsym(handle, name);
}

MJ_EXPORT char *JVM_NativePath(char *path)
{
    return path;
}

/* ---- Raw monitors ---- */

typedef struct raw_monitor {
    mj_thread *owner;
    uint32_t entries;
    mj_queue waiting;
} raw_monitor;

MJ_EXPORT raw_monitor *JVM_RawMonitorCreate(void)
{
    return MJ_POOL_NEW(&mj_running_vm->pool, raw_monitor);
}

MJ_EXPORT void JVM_RawMonitorDestroy(raw_monitor *monitor)
{
    mj_pool_free(&mj_vm_of(monitor)->pool, monitor, sizeof *monitor);
}

MJ_EXPORT jint JVM_RawMonitorEnter(raw_monitor *monitor)
{
    mj_thread *t = mj_vm_of(monitor)->current;
    while (monitor->entries && monitor->owner != t) mj_queue_wait(t, &monitor->waiting);
    monitor->owner = t;
    monitor->entries++;
    return 0;
}

MJ_EXPORT void JVM_RawMonitorExit(raw_monitor *monitor)
{
    if (--monitor->entries == 0) mj_queue_wake_all(&monitor->waiting);
}

/* ---- Printing ---- */

/* Unlike vsnprintf, it returns -1 when the text does not fit. */
MJ_EXPORT MJ_PRINTF(3, 0) int jio_vsnprintf(char *buffer, size_t size, const char *format, va_list arguments)
{
    if ((intptr_t)size <= 0) return -1;
    int length = vsnprintf(buffer, size, format, arguments);
    return (size_t)length < size ? length : -1;
}

MJ_EXPORT MJ_PRINTF(3, 4) int jio_snprintf(char *buffer, size_t size, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = jio_vsnprintf(buffer, size, format, arguments);
    va_end(arguments);
    return length;
}

MJ_EXPORT MJ_PRINTF(2, 0) int jio_vfprintf(FILE *stream, const char *format, va_list arguments)
{
    mj_thread *t = mj_hooked_thread();
    if (!t || t->critical_depth || (stream != stdout && stream != stderr))
        return vfprintf(stream, format, arguments);
    mj_text text = {.pool = &t->vm->pool};
    mj_text_vformat(&text, format, arguments);
    int length =
        mj_write_output(t, fileno(stream), mj_text_string(&text), text.length) ? (int)text.length : -1;
    mj_text_free(&text);
    return length;
}

MJ_EXPORT MJ_PRINTF(2, 3) int jio_fprintf(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = jio_vfprintf(stream, format, arguments);
    va_end(arguments);
    return length;
}
