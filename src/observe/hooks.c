/* The hooks, and choosing which events the host hears of. */
#include "classfile/bytecode.h"
#include "heap/heap.h"
#include "interp/frames.h"
#include "observe/marks.h"

static uint64_t bit(mj_event_kind kind)
{
    return (uint64_t)1 << kind;
}

static void update_watched(mj_vm *vm)
{
    const mj_observer *observer = vm->observer;
    uint64_t before = vm->watched;
    vm->watched = observer->unfiltered;
    for (int kind = 0; kind < MJ_EVENT_COUNT; kind++)
        if (observer->hooks[kind].count) vm->watched |= bit(kind);
    if (vm->watched & bit(MJ_EVENT_THROW)) vm->watched |= bit(MJ_EVENT_OOM); /* see is_rethrow */
    if (vm->watched & ~before & bit(MJ_EVENT_ALLOC)) mj_heap_notice_watchers(vm);
}

void mj_watch(mj_vm *vm, mj_event_kind kind, bool watched)
{
    vm->observer->unfiltered = (vm->observer->unfiltered & ~bit(kind)) | (watched ? bit(kind) : 0);
    update_watched(vm);
}

/* ---- Fields that Unsafe can write ----
 * Its callers are too hot to watch for nothing, so they are left alone until a hook is about such a field. */

/* Returns whether the field is the hook's first. */
static bool note_exposed(mj_hook *hook, const mj_field *field)
{
    const mj_filter *filter = &hook->filter;
    if (hook->has_exposed_field || !field->is_exposed) return false;
    hook->has_exposed_field = (!filter->field || mj_glob_matches(filter->field, field->name->text)) &&
                              mj_filter_allows_class(filter, field->holder);
    return hook->has_exposed_field;
}

static void note_all_exposed(mj_class *cls, void *hook)
{
    for (uint32_t i = 0; i < cls->field_count; i++) note_exposed(hook, &cls->fields[i]);
}

uint32_t mj_observe_offset(const mj_field *field)
{
    mj_vm *vm = mj_vm_of(field);
    field->holder->fields[field - field->holder->fields].is_exposed = true;
    bool is_news = false;
    MJ_VEC_EACH (hook, &vm->observer->hooks[MJ_EVENT_FIELD_WRITE]) is_news |= note_exposed(*hook, field);
    if (is_news) mj_marks_refresh(vm);
    return field->offset;
}

/* ---- Adding and removing ---- */

enum { TEXT_COUNT = 6 };

#define TEXTS_OF(filter)                                                                             \
    {                                                                                                \
        &(filter).class_name, &(filter).within, &(filter).method, &(filter).field, &(filter).thread, \
            &(filter).file                                                                           \
    }

static void notice_change(mj_vm *vm, mj_event_kind kind)
{
    update_watched(vm);
    if (mj_mark_of(kind)) mj_marks_refresh(vm);
}

uint64_t mj_hook_add(mj_vm *vm, const mj_filter *filter)
{
    mj_hook *hook = MJ_POOL_NEW(&vm->pool, mj_hook);
    *hook = (mj_hook){.number = ++vm->observer->hooks_made, .filter = *filter};
    const char **texts[TEXT_COUNT] = TEXTS_OF(hook->filter);
    for (int i = 0; i < TEXT_COUNT; i++)
        if (*texts[i]) *texts[i] = mj_pool_copy_string(&vm->pool, *texts[i]);
    if (filter->object) hook->object = mj_track(vm, filter->object);
    if (filter->value) hook->value = mj_track(vm, filter->value);
    if (filter->kind == MJ_EVENT_FIELD_WRITE) mj_classes_visit(vm, note_all_exposed, hook);
    MJ_VEC_PUSH(&vm->pool, &vm->observer->hooks[filter->kind], hook);
    notice_change(vm, filter->kind);
    return hook->number;
}

static mj_hook **find_hook(const mj_vm *vm, uint64_t number)
{
    for (int kind = 0; kind < MJ_EVENT_COUNT; kind++)
        MJ_VEC_EACH (hook, &vm->observer->hooks[kind])
            if ((*hook)->number == number) return hook;
    return NULL;
}

void mj_hook_remove(mj_vm *vm, uint64_t hook)
{
    mj_hook **entry = find_hook(vm, hook);
    if (!entry) return;
    mj_hook *removed = *entry;
    mj_event_kind kind = removed->filter.kind;
    mj_hook **end = vm->observer->hooks[kind].items + --vm->observer->hooks[kind].count;
    memmove(entry, entry + 1, (size_t)(end - entry) * sizeof *entry);

    const char **texts[TEXT_COUNT] = TEXTS_OF(removed->filter);
    for (int i = 0; i < TEXT_COUNT; i++)
        if (*texts[i]) mj_pool_free(&vm->pool, *texts[i], strlen(*texts[i]) + 1);
    if (removed->object) mj_untrack(removed->object);
    if (removed->value) mj_untrack(removed->value);
    mj_pool_free(&vm->pool, removed, sizeof *removed);
    notice_change(vm, kind);
}

void mj_hooks_clear(mj_vm *vm)
{
    mj_observer *observer = vm->observer;
    observer->unfiltered = 0;
    for (int kind = 0; kind < MJ_EVENT_COUNT; kind++)
        while (observer->hooks[kind].count) mj_hook_remove(vm, observer->hooks[kind].items[0]->number);
    update_watched(vm);
    mj_marks_refresh(vm);
}

static void try_binding(mj_class *cls, void *context)
{
    mj_hook *hook = context;
    for (uint32_t i = 0; i < cls->method_count && !hook->is_bound; i++)
        hook->is_bound = mj_breakpoint_mark(&hook->filter, &cls->methods[i], NULL);
}

bool mj_hook_is_bound(mj_vm *vm, uint64_t hook)
{
    mj_hook **entry = find_hook(vm, hook);
    if (entry && !(*entry)->is_bound) mj_classes_visit(vm, try_binding, *entry);
    return entry && (*entry)->is_bound;
}

/* ---- Accepting ---- */

/* The unwinder starts afresh after each call from C that an exception passes through. An error that the VM
 * throws more than once looks the same, so the shortage that precedes it clears the record. */
static bool is_rethrow(mj_thread *t, mj_ref exception)
{
    mj_thread_watch *watch = &t->watch;
    int32_t pc = mj_frame_pc(t->frame);
    bool is_athrow = pc >= 0 && t->frame->method->code->bytes[pc] == JVM_OPC_athrow;
    bool is_same = watch->thrown == exception && watch->thrown_at == mj_observer_epoch(t->vm);
    bool is_further_out = t->frame < watch->thrown_from;
    watch->thrown = exception;
    watch->thrown_at = mj_observer_epoch(t->vm);
    watch->thrown_from = t->frame;
    return is_same && is_further_out && !is_athrow;
}

bool mj_observe_accepts(mj_thread *t, const mj_event *event)
{
    mj_observer *observer = t->vm->observer;
    mj_event_kind kind = event->kind;
    if (t->is_exempt && (kind == MJ_EVENT_ALLOC || kind == MJ_EVENT_THROW)) return false;
    if (kind == MJ_EVENT_OOM) t->watch.thrown = 0;
    if (kind == MJ_EVENT_THROW && is_rethrow(t, *event->object)) return false;

    observer->matched.count = 0;
    observer->matched_kind = kind;
    MJ_VEC_EACH (hook, &observer->hooks[kind])
        if (mj_hook_passes(*hook, event)) MJ_VEC_PUSH(&t->vm->pool, &observer->matched, (*hook)->number);
    return observer->matched.count || observer->unfiltered & bit(kind);
}

const uint64_t *mj_hooks_matched(mj_vm *vm, const mj_event *event, size_t *count)
{
    *count = event->kind == vm->observer->matched_kind ? vm->observer->matched.count : 0;
    return vm->observer->matched.items;
}
