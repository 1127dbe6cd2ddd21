/* The runtime's state, and ways to make the objects that its natives return. */
#include "classes/classes.h"
#include "classes/strings.h"
#include "heap/heap.h"
#include "jdk/runtime/state.h"

void mj_runtime_init(mj_vm *vm)
{
    vm->runtime = MJ_POOL_NEW(&vm->pool, struct mj_runtime);
    mj_signals_init(vm);
}

void mj_runtime_close(mj_vm *vm)
{
    mj_signals_close(vm);
}

void mj_runtime_halt(mj_thread *t, int exit_code)
{
    t->native_depth = 0;
    mj_heap_log_exit(t);
    mj_scheduler_end(t, MJ_OUTCOME_EXIT, exit_code);
}

mj_object *mj_known_array_from_scope(mj_thread *t, mj_known_class_id component, mj_scope first)
{
    size_t count = (size_t)(t->handles_top - first);
    mj_object *array = mj_known_array_new(t, component, (int32_t)count);
    if (array) mj_store_many(array, MJ_ARRAY_BASE, first, count);
    mj_scope_close(t, first);
    return array;
}

bool mj_push_string(mj_thread *t, const char *text, size_t length)
{
    mj_scope scope = mj_scope_open(t);
    const mj_object *string = mj_string_from_utf8(t, text, length);
    mj_scope_close(t, scope);
    return mj_local_ref(t, string) != NULL;
}
