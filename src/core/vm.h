/* The shape of a VM. It sits at the start of its range (range.h), and each layer hangs its own state here. */
#ifndef MJ_CORE_VM_H
#define MJ_CORE_VM_H

#include "base/symbol.h"
#include "base/text.h"
#include "core/known.h"
#include "core/ledger.h"
#include "core/range.h"
#include "core/roots.h"
#include "moonjar/memory.h"

struct mj_vm {
    /* Calls and backward branches burn one each. When none is left, the scheduler is asked for more. */
    int64_t fuel;
    uint64_t ticks_when_empty;

    mj_thread *current; /* NULL while the host runs */
    uint64_t watched;   /* a bit for each mj_event_kind that the host wants */
    bool stores_watched;
    mj_ref young_floor; /* references from here up are young */

    mj_pool pool;
    mj_symbols symbols;
    mj_config config;
    int64_t given_options[MJ_OPTION_COUNT]; /* before the VM made its own choices */
    mj_result result;
    mj_error failure; /* not in the pool, which may be what has failed */
    mj_ledger ledger;
    mj_known known;
    bool is_booted;
    uint64_t changes; /* rises whenever the host resumes the VM, or changes a reference in it */
    mj_sites sites;   /* that the host wants recorded while no meter is open */
    mj_meter *meters;
    int log_level_widths[MJ_LOG_OUTPUT_COUNT], log_tags_widths[MJ_LOG_OUTPUT_COUNT];

    mj_roots strong, weak;
    MJ_VEC(struct mj_root_block *) young_roots;

    mj_loader *boot_loader, *platform_loader; /* the second is NULL until it has been made */
    MJ_VEC(mj_loader *) loaders;              /* every owner of classes, oldest first */
    mj_thread *oldest_thread, *newest_thread;
    mj_thread *main_thread;              /* NULL once it has ended */
    struct mj_instruction *untranslated; /* the entry of a method that has not run yet */

    struct mj_heap *heap;
    struct mj_offheap *offheap;
    struct mj_classes *classes;
    struct mj_scheduler *scheduler;
    struct mj_monitors *monitors;
    struct mj_interpreter *interpreter;
    struct mj_libraries *libraries; /* src/jdk/native */
    struct mj_world *world;         /* src/jdk/native */
    struct mj_jni *jni;             /* src/jdk/jni */
    struct mj_runtime *runtime;     /* src/jdk/runtime */
    struct mj_builtins *builtins;   /* src/jdk */
    struct mj_launch *launch;       /* src/jdk */
    struct mj_observer *observer;
};

/* The VM whose Java thread is running, or NULL while the host runs. */
extern mj_vm *mj_running_vm;

#define MJ_OPTION(vm, name) ((vm)->config.options[MJ_OPTION_##name])

MJ_INLINE bool mj_has_permanent_generation(const mj_vm *vm)
{
    return MJ_OPTION(vm, PermSize) || MJ_OPTION(vm, MaxPermSize);
}

MJ_INLINE uint64_t mj_ticks(const mj_vm *vm)
{
    return vm->ticks_when_empty - (uint64_t)vm->fuel;
}

/* The process id that Java is told of. */
int mj_vm_pid(const mj_vm *vm);

/* A symbol that is held for the VM's life. */
const mj_symbol *mj_symbol_of(mj_vm *vm, const char *text);

/* Reserves a range and fills in the core's part of a VM, with a deep copy of `config`. */
mj_vm *mj_vm_create(const mj_config *config, mj_error *error);

/* A deep copy, in the VM's pool, of a list that ends with NULL. Never NULL itself. */
const char *const *mj_vm_copy_list(mj_vm *vm, const char *const *list);

/* Ends the run from one of its threads, as MJ_OUTCOME_FAILED. For what cannot be a Java exception. */
MJ_PRINTF(2, 3) _Noreturn void mj_vm_fail(mj_vm *vm, const char *format, ...);

/* Adds to the run's fingerprint. Only what Java could see belongs there, and never an address. */
void mj_vm_record(mj_vm *vm, const void *data, size_t size);

/* Notes that the run took in something that may differ next time, such as "a child process". */
void mj_vm_note_outside(mj_vm *vm, const char *cause);

#endif
