/* Opening and closing a VM: the one place that knows all of its layers. */
#include "classes/classes.h"
#include "core/upcalls.h"
#include "heap/heap.h"
#include "interp/frames.h"
#include "jdk/direct.h"
#include "jdk/jni/jni_calls.h"
#include "jdk/launch.h"
#include "jdk/native/native.h"
#include "jdk/runtime/runtime.h"
#include "offheap/offheap.h"
#include "threads/threads.h"

mj_vm *mj_open(const mj_config *config, mj_error *error)
{
    mj_vm *vm = mj_vm_create(config, error);
    if (!vm) return NULL;
    mj_threads_init(vm);
    mj_interpreter_init(vm);
    mj_offheap_init(vm);
    mj_builtins_init(vm);
    mj_jni_init(vm);
    mj_runtime_init(vm);
    mj_observer_init(vm);
    if (mj_heap_init(vm, error) && mj_classes_init(vm, error) && mj_native_init(vm, error) &&
        mj_launch_init(vm, error))
        return vm;
    mj_close(vm);
    return NULL;
}

void mj_close(mj_vm *vm)
{
    mj_runtime_close(vm);
    mj_native_close(vm);
    if (vm->classes) mj_classes_close(vm);
    mj_threads_close(vm);
    mj_pool_abandon(&vm->pool);
    mj_range_release(vm);
}

const mj_result *mj_result_of(mj_vm *vm)
{
    vm->result.ticks = mj_ticks(vm);
    return &vm->result;
}

void mj_memory(mj_vm *vm, mj_usage usage[MJ_SPACE_COUNT])
{
    mj_heap_usage(vm, usage);
    mj_metaspace_usage(vm, usage);
    mj_offheap_usage(vm, usage);
    mj_threads_usage(vm, usage);
    mj_direct_usage(vm, usage);
    uint64_t committed = mj_ledger_committed(vm);
    usage[MJ_SPACE_RAM] = (mj_usage){.used = committed, .committed = committed, .max = vm->ledger.ram};
}
