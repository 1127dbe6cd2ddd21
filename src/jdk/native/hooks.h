/* Rebinding a library's imports to functions of ours.
 *
 * 1. A hook acts for a VM only while a library's code runs on one of its threads. At any other time, on any
 *    other OS thread too, it does what libc would.
 * 2. A hook keeps libc's contract, errno included.
 * 3. A hook may park its thread, and so may collect, unless the library holds a critical array. */
#ifndef MJ_JDK_NATIVE_HOOKS_H
#define MJ_JDK_NATIVE_HOOKS_H

#include <link.h>

#include "jdk/native/native.h"

/* Another library may hand its memory and its view of a file to code that is not hooked, or keep them in
 * statics that all VMs share. So only the JDK's core libraries get every hook. */
typedef enum { MJ_FOR_CORE = 1, MJ_FOR_OTHERS = 2, MJ_FOR_ALL = 3 } mj_audience;

/* A table of them ends with a zeroed one. */
typedef struct mj_libc_hook {
    const char *name;
    void *replacement;
    mj_audience audience;
} mj_libc_hook;

extern const mj_libc_hook mj_allocation_hooks[], mj_attribute_hooks[], mj_descriptor_hooks[], mj_file_hooks[],
    mj_identity_hooks[], mj_process_hooks[], mj_socket_hooks[], mj_stream_hooks[], mj_transfer_hooks[],
    mj_waiting_hooks[];

/* The addresses from `start` up to `end`. */
typedef struct mj_extent {
    char *start, *end;
} mj_extent;

/* Rebinds the imports of a library that has just been loaded, and finds its statics. Sets errno if it fails.
 */
bool mj_hooks_install(const struct link_map *library, mj_audience audience, mj_extent *statics);

/* Whether this OS thread is the one that runs VMs. */
extern __thread bool mj_hosts_vms;

/* The thread that a hook acts for, or NULL if it is to pass through. */
MJ_INLINE mj_thread *mj_hooked_thread(void)
{
    mj_thread *t = mj_hosts_vms && mj_running_vm ? mj_running_vm->current : NULL;
    return t && t->native_depth ? t : NULL;
}

MJ_INLINE mj_vm *mj_hooked_vm(void)
{
    return mj_hooked_thread() ? mj_running_vm : NULL;
}

/* The VM that a hook acts for, if its world is fixed. */
MJ_INLINE mj_vm *mj_fixed_vm(void)
{
    mj_vm *vm = mj_hooked_vm();
    return vm && vm->config.fixed_world ? vm : NULL;
}

/* Sets errno and returns -1. */
int mj_hook_fail(int error);

/* Whether a library may "read" or "write" a buffer. If it is in the VM's native memory but in no live block,
 * errno is EFAULT and the native method throws when it returns. */
bool mj_check_buffer(const void *buffer, size_t size, const char *verb);

#endif
