#include "heap/fates.h"

#include "core/event.h"
#include "heap/spaces.h"
#include "heap/walk.h"

typedef struct judge {
    mj_vm *vm;
    mj_survivor *survivor;
} judge;

static void note_fate(mj_object *object, void *context)
{
    const judge *j = context;
    mj_vm *vm = j->vm;
    mj_ref before = mj_encode(object), after = j->survivor(vm, before);
    if (!mj_is_watched(vm, after ? MJ_EVENT_MOVE : MJ_EVENT_FREE)) return;
    const mj_tag *tag = mj_tag_find(vm, before);
    mj_fate fate = {.size = mj_object_size(object),
                    .id = tag ? tag->id : 0,
                    .before = before,
                    .space = mj_space_of(vm->heap, before)};
    mj_class *cls = mj_class_of(object);
    if (after)
        fate.object = mj_roots_add(&vm->weak, mj_object_at(vm, after));
    else if (cls->owner->is_permanent)
        fate.cls = cls;
    else
        fate.name = mj_symbol_hold(cls->name);
    MJ_VEC_PUSH(&vm->pool, &vm->heap->fates, fate);
}

void mj_fates_decide(mj_vm *vm, bool full, mj_survivor *survivor)
{
    if (mj_is_watched(vm, MJ_EVENT_MOVE) || mj_is_watched(vm, MJ_EVENT_FREE)) {
        judge j = {vm, survivor};
        if (full) mj_space_walk(&vm->heap->old, note_fate, &j);
        mj_space_walk(&vm->heap->eden, note_fate, &j);
        mj_space_walk(&vm->heap->from, note_fate, &j);
    }
    mj_tags_sweep(vm, full, survivor);
}

static void announce(mj_thread *t, const mj_fate *fate)
{
    mj_vm *vm = t->vm;
    mj_event event = {.kind = MJ_EVENT_FREE,
                      .cls = fate->cls,
                      .size = fate->size,
                      .object_id = fate->id,
                      .from = mj_space_names[fate->space]};
    mj_text name = {.pool = &vm->pool};
    if (fate->object) {
        if (!*fate->object || *fate->object == fate->before) return;
        event.kind = MJ_EVENT_MOVE;
        event.object = fate->object;
        event.cls = mj_class_of(mj_handle_get(fate->object));
        event.to = mj_space_names[mj_space_of(vm->heap, *fate->object)];
    } else if (fate->name) {
        mj_text_add_dotted(&name, fate->name->text, fate->name->length);
        event.message = mj_text_string(&name);
    }
    mj_raise(t, &event);
    mj_text_free(&name);
}

void mj_fates_announce(mj_thread *t)
{
    /* The host may collect again at any of these events, which starts a new list. */
    mj_vm *vm = t->vm;
    mj_fates fates = vm->heap->fates;
    vm->heap->fates = (mj_fates){0};
    MJ_VEC_EACH (fate, &fates) {
        announce(t, fate);
        mj_root_remove(fate->object);
        mj_symbol_release(&vm->symbols, fate->name);
    }
    MJ_VEC_FREE(&vm->pool, &fates);
}
