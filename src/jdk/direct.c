#include "jdk/direct.h"

/* The statics of Bits, or NULL before any direct buffer has been asked for. */
static const mj_object *bits_statics(const mj_vm *vm)
{
    const mj_class *bits = MJ_CLASS(vm, Bits);
    return bits && bits->state == MJ_CLASS_INITIALISED ? mj_mirror(bits) : NULL;
}

static uint64_t counter_value(const mj_object *counter)
{
    return MJ_VALUE(uint64_t, counter, AtomicLong_value);
}

void mj_direct_usage(const mj_vm *vm, mj_usage usage[MJ_SPACE_COUNT])
{
    const mj_object *bits = bits_statics(vm);
    uint64_t limit = (uint64_t)MJ_OPTION(vm, MaxDirectMemorySize);
    usage[MJ_SPACE_DIRECT] = (mj_usage){.max = limit ? limit : usage[MJ_SPACE_HEAP].max};
    if (!bits) return;
    usage[MJ_SPACE_DIRECT] = (mj_usage){.used = counter_value(MJ_GET(bits, Bits_TOTAL_CAPACITY)),
                                        .committed = counter_value(MJ_GET(bits, Bits_RESERVED_MEMORY)),
                                        .max = MJ_VALUE(uint64_t, bits, Bits_MAX_MEMORY)};
}

bool mj_direct_note_request(mj_thread *t, mj_slot *args, mj_slot *result)
{
    mj_usage usage[MJ_SPACE_COUNT] = {0};
    mj_direct_usage(t->vm, usage);
    uint64_t wanted = usage[MJ_SPACE_DIRECT].used + args[2].bits;
    if (wanted <= usage[MJ_SPACE_DIRECT].max) mj_ledger_note_use(t->vm, MJ_AREA_DIRECT, wanted);
    return false;
}
