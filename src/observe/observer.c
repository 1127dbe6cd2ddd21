/* With no hook set, every watched event is returned and no method is probed. */
#include "observe/observer.h"

void mj_observer_init(mj_vm *vm)
{
    vm->observer = MJ_POOL_NEW(&vm->pool, mj_observer);
}

bool mj_observe_accepts(mj_thread *t, const mj_event *event)
{
    return true;
}

void mj_observe_store(mj_object *holder, size_t offset, mj_ref value) {}

void mj_observe_first_call(mj_method *method) {}

bool mj_observe_probe(mj_thread *t)
{
    return true;
}

void mj_observe_unwind(mj_thread *t) {}
