#include "core/ledger.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/sysinfo.h>

#include "base/text.h"
#include "core/thread.h"

/* The number after `prefix` on some line of a kernel file, or `otherwise`. */
static uint64_t read_number(const char *path, const char *prefix, uint64_t otherwise)
{
    FILE *file = fopen(path, "re");
    if (!file) return otherwise;
    char line[256];
    uint64_t number = otherwise;
    while (fgets(line, sizeof line, file))
        if (mj_starts_with(line, prefix) && sscanf(line + strlen(prefix), "%" SCNu64, &number) == 1) break;
    fclose(file);
    return number;
}

void mj_ledger_init(mj_vm *vm)
{
    mj_ledger *ledger = &vm->ledger;
    ledger->thread_limit = MJ_MOST_THREADS;
    ledger->ram = (uint64_t)MJ_OPTION(vm, MaxRAM);
    ledger->off_heap_cap = UINT64_MAX;
    if (ledger->ram) return;

    uint64_t group_limit = read_number("/sys/fs/cgroup/memory.max", "", UINT64_MAX);
    uint64_t group_used = read_number("/sys/fs/cgroup/memory.current", "", 0);
    ledger->ram = MJ_MIN((uint64_t)get_phys_pages() * MJ_PAGE, group_limit);
    uint64_t host_free = read_number("/proc/meminfo", "MemAvailable:", ledger->ram / MJ_KB) * MJ_KB;
    ledger->off_heap_cap = MJ_MIN(host_free, mj_minus(group_limit, group_used)) / 2;
    ledger->off_heap_cap = MJ_MAX(ledger->off_heap_cap, (uint64_t)MJ_OPTION(vm, MaxDirectMemorySize));
}

uint64_t mj_ledger_committed(const mj_vm *vm)
{
    uint64_t total = 0;
    for (int area = 0; area < MJ_AREA_COUNT; area++) total += vm->ledger.committed[area];
    return total;
}

uint64_t mj_ledger_room(const mj_vm *vm, mj_area area)
{
    const mj_ledger *ledger = &vm->ledger;
    uint64_t room = mj_minus(ledger->ram, mj_ledger_committed(vm));
    if (area != MJ_AREA_NATIVE && area != MJ_AREA_THREADS) return room;
    uint64_t off_heap = ledger->committed[MJ_AREA_NATIVE] + ledger->committed[MJ_AREA_THREADS];
    return MJ_MIN(room, mj_minus(ledger->off_heap_cap, off_heap));
}

bool mj_ledger_commit(mj_vm *vm, mj_area area, uint64_t size)
{
    if (size > mj_ledger_room(vm, area)) return false;
    vm->ledger.committed[area] += size;
    return true;
}

void mj_ledger_release(mj_vm *vm, mj_area area, uint64_t size)
{
    MJ_ASSERT(size <= vm->ledger.committed[area]);
    vm->ledger.committed[area] -= size;
}

void mj_ledger_note_use(mj_vm *vm, mj_area area, uint64_t used)
{
    vm->result.peak[area] = MJ_MAX(vm->result.peak[area], used);
}

bool mj_ledger_refuses(mj_vm *vm, mj_area area)
{
    mj_fault *fault = &vm->ledger.faults[area];
    if (!fault->times || (area != MJ_AREA_METASPACE && vm->current && vm->current->is_exempt)) return false;
    if (fault->after) {
        fault->after--;
        return false;
    }
    fault->times--;
    return true;
}
