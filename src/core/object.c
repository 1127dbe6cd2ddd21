#include "core/object.h"

#include "core/thread.h"
#include "core/upcalls.h"

void mj_store(mj_object *holder, size_t offset, const mj_object *value)
{
    mj_vm *vm = mj_vm_of(holder);
    vm->changes++;
    if (MJ_UNLIKELY(vm->stores_watched)) mj_observe_store(holder, mj_encode(value));
    mj_store_unwatched(vm, &MJ_AT(mj_ref, holder, offset), mj_encode(value));
}

void mj_array_store(mj_object *array, int32_t index, const mj_object *value)
{
    mj_store(array, MJ_ARRAY_BASE + (size_t)index * sizeof(mj_ref), value);
}

void mj_store_many(mj_object *holder, size_t offset, const mj_ref *values, size_t count)
{
    mj_vm *vm = mj_vm_of(holder);
    if (count == 0) return;
    if (MJ_UNLIKELY(vm->stores_watched))
        for (size_t i = 0; i < count; i++) mj_observe_store(holder, values[i]);
    mj_ref *slots = memmove(&MJ_AT(mj_ref, holder, offset), values, count * sizeof(mj_ref));
    uint8_t *first = mj_card_of(vm, slots);
    memset(first, MJ_CARD_DIRTY, (size_t)(mj_card_of(vm, slots + count - 1) - first) + 1);
}

int32_t mj_identity_hash(mj_thread *t, mj_object *object)
{
    while (!object->hash) object->hash = mj_random_next(&t->hashes) & INT32_MAX;
    return (int32_t)object->hash;
}
