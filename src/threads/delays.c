#include "threads/delays.h"

#include "classfile/opcodes.h"
#include "heap/heap.h"
#include "threads/scheduler.h"

enum {
    PLAIN_SEEDS = 4, /* one in this many picks no places */
    OWN_PLACES = 4,  /* one in this many is picked */
    JDK_PLACES = 32,
    CHEAP_COLLECTIONS = 8, /* each time there have been this many more, the next grows less likely */
    SHORTEST_DELAY_BITS = 8,
    DELAY_SCALES = 16,
};

bool mj_delays_are_on(const mj_vm *vm)
{
    return vm->config.seed % PLAIN_SEEDS && vm->is_booted;
}

/* A loop's tick is charged to different bytecodes when a method is watched, so loops are not places. */
static bool touches_shared_memory(uint8_t opcode)
{
    return (opcode >= JVM_OPC_iaload && opcode <= JVM_OPC_saload) ||
           (opcode >= JVM_OPC_iastore && opcode <= JVM_OPC_sastore) ||
           (opcode >= JVM_OPC_getstatic && opcode <= JVM_OPC_invokedynamic) ||
           opcode == JVM_OPC_monitorenter || opcode == JVM_OPC_monitorexit;
}

uint64_t mj_delay_at(mj_thread *t)
{
    mj_vm *vm = t->vm;
    mj_scheduler *scheduler = vm->scheduler;
    const mj_method *method = t->frame->method;
    int32_t pc = mj_frame_pc(t->frame);
    if (pc < 0 || !touches_shared_memory(method->code->bytes[pc])) return 0;

    uint64_t name[] = {method->holder->name->hash, (uint64_t)(method - method->holder->methods),
                       (uint64_t)pc};
    uint64_t place = mj_hash_add(vm->config.seed, name, sizeof name);
    bool is_own = method->holder->loader != vm->boot_loader;
    if (place % (is_own ? OWN_PLACES : JDK_PLACES)) return 0;

    /* The nth visit delays with a chance of 1 in n, so that a hot loop is tried all along and is not swamped.
     */
    uintptr_t visits = (uintptr_t)mj_table_get(&scheduler->visits, place | 1) + 1;
    mj_table_put(&vm->pool, &scheduler->visits, place | 1, (void *)visits);
    mj_random *random = &scheduler->random;
    if (mj_random_below(random, visits)) return 0;
    uint64_t scale = mj_random_below(random, DELAY_SCALES);
    if (is_own && !mj_random_below(random, 2 + scheduler->delay_collections / CHEAP_COLLECTIONS)) {
        scheduler->delay_collections++;
        mj_heap_collect(t, MJ_COLLECT_FULL, "Seed");
        scale = DELAY_SCALES; /* the longest, so that the cleaners that it has made due go first */
    }
    return (uint64_t)1 << (SHORTEST_DELAY_BITS + scale);
}
