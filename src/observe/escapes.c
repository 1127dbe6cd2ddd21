#include "observe/escapes.h"

#include "classfile/opcodes.h"
#include "heap/spaces.h"
#include "heap/walk.h"
#include "interp/frames.h"
#include "observe/births.h"
#include "observe/marks.h"

struct mj_escapes {
    MJ_VEC(mj_escape_site) sites; /* each holds its trace, and owns its name */
    mj_table positions;           /* in `sites` */
    MJ_VEC(mj_ref) unscanned;
};

/* What has happened to one object. Its tag leads to it. */
struct mj_history {
    const mj_frame *home; /* only compared, and only while the reach is MJ_REACH_FRAME */
    uint64_t maker;       /* threads' ids */
    uint64_t first_locker;
    uint32_t site;
    uint8_t reach; /* mj_reach */
    bool is_shared;
};

void mj_escapes_record(mj_vm *vm)
{
    if (vm->observer->escapes) return;
    vm->observer->escapes = MJ_POOL_NEW(&vm->pool, mj_escapes);
    vm->stores_watched = true;
    mj_record_sites(vm, MJ_SITES_ALL);
    mj_marks_refresh(vm);
}

bool mj_escapes_read(mj_vm *vm, size_t index, mj_escape_site *site)
{
    const mj_escapes *escapes = vm->observer->escapes;
    if (!escapes || index >= escapes->sites.count) return false;
    *site = escapes->sites.items[index];
    return true;
}

/* ---- Histories ---- */

static mj_escape_site *site_of(const mj_history *history)
{
    return &mj_vm_of(history)->observer->escapes->sites.items[history->site];
}

static mj_history *history_of(mj_vm *vm, mj_ref object)
{
    const mj_tag *tag = object ? mj_tag_find(vm, object) : NULL;
    return tag ? mj_tag_history(vm, tag) : NULL;
}

static mj_history *begin_history(mj_vm *vm, mj_trace *trace, const mj_class *cls)
{
    mj_escapes *escapes = vm->observer->escapes;
    uintptr_t key = mj_site_key(trace, cls);
    size_t position = mj_table_position(&vm->pool, &escapes->positions, key, escapes->sites.count);
    if (position == escapes->sites.count)
        MJ_VEC_PUSH(&vm->pool, &escapes->sites, (mj_escape_site){.made = mj_share_begin(trace, cls)});
    mj_history *history = MJ_POOL_NEW(&vm->pool, mj_history);
    *history = (mj_history){.site = (uint32_t)position, .reach = MJ_REACH_ESCAPED};
    return history;
}

static bool is_programs(const mj_frame *frame)
{
    const mj_class *cls = frame->method->holder;
    return cls->origin != MJ_ORIGIN_JDK && !cls->is_hidden;
}

/* The frame that the thread is working for, or NULL if it is none of the program's. What the JDK and
 * constructors make is meant for their caller, so they count as a part of it. */
static const mj_frame *find_home(const mj_thread *t)
{
    const mj_frame *home = NULL;
    for (mj_frame *frame = mj_frame_java(t->frame); frame; frame = mj_frame_java(frame->caller)) {
        if (is_programs(frame)) home = frame;
        if (home == frame && frame->method->name != t->vm->known.init) break;
    }
    if (t->is_exempt || !home) return NULL;

    /* Of the work of loading and linking, only a static initialiser's is the program's. */
    bool is_initialiser = home->method->name == t->vm->known.clinit && is_programs(mj_frame_java(t->frame));
    return !t->is_linking || is_initialiser ? home : NULL;
}

mj_history *mj_observe_follow(mj_thread *t, mj_trace *site, const mj_object *object, size_t size)
{
    const mj_frame *home = find_home(t);
    const mj_class *cls = mj_class_of(object);
    if (!home || cls->shape == MJ_SHAPE_MIRROR) return NULL;
    mj_history *history = begin_history(t->vm, site, cls);
    history->home = home;
    history->maker = t->id;
    history->reach = MJ_REACH_FRAME;
    mj_escape_site *counts = site_of(history);
    counts->made.count++;
    counts->made.bytes += size;
    counts->reached[MJ_REACH_FRAME]++;
    return history;
}

void mj_observe_forget(mj_history *history)
{
    mj_pool_free(&mj_vm_of(history)->pool, history, sizeof *history);
}

/* ---- Reach ---- */

typedef struct widening {
    mj_vm *vm;
    mj_reach reach;
} widening;

static void widen_one(mj_ref *slot, void *context) // NOLINT(readability-non-const-parameter): a visitor
{
    const widening *w = context;
    mj_history *history = history_of(w->vm, *slot);
    if (!history || history->reach >= w->reach) return;
    site_of(history)->reached[history->reach]--;
    site_of(history)->reached[w->reach]++;
    history->reach = (uint8_t)w->reach;
    MJ_VEC_PUSH(&w->vm->pool, &w->vm->observer->escapes->unscanned, *slot);
}

/* Gives an object, and all that it leads to, at least this reach. */
static void widen(mj_vm *vm, mj_ref object, mj_reach reach)
{
    mj_escapes *escapes = vm->observer->escapes;
    widening w = {vm, reach};
    widen_one(&object, &w);
    while (escapes->unscanned.count)
        mj_object_visit_all(mj_object_at(vm, escapes->unscanned.items[--escapes->unscanned.count]), widen_one,
                            &w);
}

/* `holder` is 0 for a static field. Stacks grow upwards, so of two frames the lower lasts longer. */
static void note_store(mj_vm *vm, mj_ref holder, mj_ref value)
{
    const mj_history *stored = history_of(vm, value), *into = history_of(vm, holder);
    if (!stored) return;
    if (!into || into->maker != stored->maker)
        widen(vm, value, MJ_REACH_ESCAPED);
    else if (into->reach != MJ_REACH_FRAME)
        widen(vm, value, into->reach);
    else if (into->home < stored->home)
        widen(vm, value, MJ_REACH_THREAD);
}

void mj_observe_store(mj_object *holder, mj_ref value)
{
    note_store(mj_vm_of(holder), mj_encode(holder), value);
}

void mj_escapes_leave(mj_thread *t, mj_ref object)
{
    const mj_history *history = history_of(t->vm, object);
    if (history && history->home == t->frame) widen(t->vm, object, MJ_REACH_THREAD);
}

/* ---- Locks ---- */

/* An object that was not followed from its birth gets a history, with no site, when the program locks it. */
static mj_history *history_of_lock(mj_thread *t, mj_ref object)
{
    mj_vm *vm = t->vm;
    mj_history *history = history_of(vm, object);
    if (history || !find_home(t) || !mj_tag_id(vm, object)) return history;
    history = begin_history(vm, NULL, mj_ref_class(vm, object));
    mj_tag_set_history(mj_tag_find(vm, object), history);
    return history;
}

static void note_lock(mj_thread *t, mj_ref object)
{
    mj_history *history = object ? history_of_lock(t, object) : NULL;
    if (!history) return;
    mj_escape_site *site = site_of(history);
    site->locks++;
    if (!history->first_locker) {
        history->first_locker = t->id;
        site->locked++;
    } else if (history->first_locker != t->id && !history->is_shared) {
        history->is_shared = true;
        site->shared++;
    }

    /* It got to this thread by a way that is no store, as an interned string or a JNI reference does. */
    if (history->maker != t->id) widen(t->vm, object, MJ_REACH_ESCAPED);
}

/* ---- Instructions ---- */

static void note_entry(mj_thread *t)
{
    const mj_method *method = t->frame->method;
    if (!(method->access & MJ_ACC_SYNCHRONIZED)) return;
    note_lock(t, mj_method_is_static(method) ? *method->holder->mirror : mj_frame_locals(t->frame)[0].ref);
}

void mj_escapes_probe(mj_thread *t, uint32_t pc)
{
    if (t->watch.is_entering) note_entry(t);
    uint8_t opcode = t->frame->method->code->bytes[pc];
    if (opcode != JVM_OPC_putfield && opcode != JVM_OPC_putstatic && opcode != JVM_OPC_aastore &&
        opcode != JVM_OPC_areturn && opcode != JVM_OPC_monitorenter)
        return;
    mj_frame_state state = mj_frame_settle(t->frame, NULL);
    if (state.letters[state.local_count + state.operand_count - 1] != 'L') return;
    const mj_slot *top = mj_frame_operands(t->frame) + state.operand_count - 1;
    if (opcode == JVM_OPC_areturn)
        mj_escapes_leave(t, top->ref);
    else if (opcode == JVM_OPC_monitorenter)
        note_lock(t, top->ref);
    else if (opcode == JVM_OPC_putstatic)
        note_store(t->vm, 0, top->ref);
    else if (top[opcode == JVM_OPC_aastore ? -2 : -1].ref)
        note_store(t->vm, top[opcode == JVM_OPC_aastore ? -2 : -1].ref, top->ref);
}
