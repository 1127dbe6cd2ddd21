#include "observe/observer.h"

#include "heap/spaces.h"

void mj_observer_init(mj_vm *vm)
{
    vm->observer = MJ_POOL_NEW(&vm->pool, mj_observer);
    vm->observer->text.pool = &vm->pool;
}

mj_text *mj_observer_text(mj_vm *vm)
{
    mj_text *text = &vm->observer->text;
    if (text->capacity > MJ_MB) mj_text_free(text);
    text->length = 0;
    if (text->data) text->data[0] = '\0';
    return text;
}

uint64_t mj_observer_epoch(const mj_vm *vm)
{
    return vm->heap->statistics.collections[0] + vm->heap->statistics.collections[1];
}
