/* Limits that change in the middle of a run, and failures on request. */
#include <inttypes.h>
#include <stdio.h>

#include "core/throw.h"
#include "heap/heap.h"
#include "observe/marks.h"

/* The library keeps the limit on direct memory itself: in VM from boot on, and in Bits from first use. */
static const mj_field *boot_static(mj_vm *vm, const char *class_name, const char *name)
{
    mj_class *cls = mj_class_known_to(vm, 0, class_name);
    return cls ? mj_field_find(cls, name, true) : NULL;
}

static const mj_field *direct_limit(mj_vm *vm)
{
    return boot_static(vm, "jdk.internal.misc.VM", "directMemory");
}

static void set_direct_limit(mj_vm *vm, uint64_t size)
{
    const mj_value value = {'J', .integer = (int64_t)size};
    const mj_field *in_use = boot_static(vm, "java.nio.Bits", "MAX_MEMORY");
    if (in_use) mj_field_set(in_use, 0, value);
    mj_field_set(direct_limit(vm), 0, value);
    MJ_OPTION(vm, MaxDirectMemorySize) = (int64_t)size;
}

uint64_t mj_limit_now(mj_vm *vm, mj_limit limit)
{
    switch (limit) {
    case MJ_LIMIT_HEAP: return (uint64_t)MJ_OPTION(vm, MaxHeapSize);
    case MJ_LIMIT_METASPACE:
        return MJ_OPTION(vm, MaxMetaspaceSize) ? (uint64_t)MJ_OPTION(vm, MaxMetaspaceSize) : UINT64_MAX;
    case MJ_LIMIT_DIRECT: return (uint64_t)mj_field_get(direct_limit(vm), 0).integer;
    case MJ_LIMIT_RAM: return vm->ledger.ram;
    default: return vm->ledger.thread_limit;
    }
}

bool mj_set_limit(mj_vm *vm, mj_limit limit, uint64_t value, mj_error *error)
{
    uint64_t before = mj_limit_now(vm, limit);
    switch (limit) {
    case MJ_LIMIT_HEAP:
        if (!mj_heap_set_limit(vm, value, error)) return false;
        break;
    case MJ_LIMIT_METASPACE: MJ_OPTION(vm, MaxMetaspaceSize) = (int64_t)MJ_MAX(value, (uint64_t)1); break;
    case MJ_LIMIT_DIRECT: set_direct_limit(vm, value); break;
    case MJ_LIMIT_RAM: vm->ledger.ram = value; break;
    case MJ_LIMIT_THREADS:
        if (value > MJ_MOST_THREADS)
            return mj_fail(error, NULL, "a VM has at most %d threads", MJ_MOST_THREADS);
        vm->ledger.thread_limit = (uint32_t)value;
    }
    vm->ledger.limits_raised += mj_limit_now(vm, limit) > before;
    return true;
}

void mj_plan_failures(mj_vm *vm, mj_area area, uint64_t after, uint64_t times)
{
    vm->ledger.faults[area] = (mj_fault){after, times};
    if (area == MJ_AREA_HEAP) mj_heap_notice_watchers(vm);
    if (area == MJ_AREA_DIRECT || area == MJ_AREA_STACK) mj_marks_refresh(vm);
}

uint64_t mj_requests_left(const mj_vm *vm, mj_area area)
{
    return vm->ledger.faults[area].after;
}

static bool is_call(const mj_bytecode *bytecode)
{
    return bytecode->opcode >= JVM_OPC_invokevirtual && bytecode->opcode <= JVM_OPC_invokedynamic;
}

bool mj_requests_mark(mj_method *method, uint8_t *marks)
{
    const mj_fault *faults = mj_vm_of(method)->ledger.faults;
    bool reserves = faults[MJ_AREA_DIRECT].times && mj_known_method_is(method, MJ_METHOD_Bits_reserveMemory);
    if (reserves && marks) marks[0] |= MJ_PROBE_REQUEST;
    if (!faults[MJ_AREA_STACK].times) return reserves;
    mj_bytecode bytecode;
    for (uint32_t pc = 0; marks && pc < method->code->length; pc = bytecode.next) {
        mj_bytecode_decode(method->code, pc, &bytecode);
        if (is_call(&bytecode)) marks[pc] |= MJ_PROBE_REQUEST;
    }
    return true;
}

static bool request_direct(mj_thread *t)
{
    if (!mj_ledger_refuses(t->vm, MJ_AREA_DIRECT)) return true;
    int64_t size = mj_frame_locals(t->frame)[0].j;
    const mj_object *reserved = MJ_GET(mj_mirror(t->frame->method->holder), Bits_RESERVED_MEMORY);
    char message[160];
    snprintf(message, sizeof message,
             "Cannot reserve %" PRId64 " bytes of direct buffer memory (allocated: %" PRId64
             ", limit: %" PRIu64 ")",
             size, MJ_VALUE(int64_t, reserved, AtomicLong_value), mj_limit_now(t->vm, MJ_LIMIT_DIRECT));
    return mj_shortage(t, MJ_AREA_DIRECT, (uint64_t)size, message);
}

bool mj_request_count(mj_thread *t, const mj_bytecode *bytecode)
{
    if (!is_call(bytecode)) return request_direct(t);
    return !mj_ledger_refuses(t->vm, MJ_AREA_STACK) || mj_stack_overflow(t);
}
