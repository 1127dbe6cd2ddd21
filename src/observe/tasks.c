#include "observe/tasks.h"

#include "classes/classes.h"
#include "classes/resolve.h"
#include "classes/strings.h"
#include "classfile/descriptor.h"
#include "heap/heap.h"
#include "jdk/reflect/mirrors.h"
#include "jdk/runtime/state.h"
#include "threads/fiber.h"

static bool give(const mj_object *object, mj_value *result)
{
    *result = (mj_value){'L', .ref = mj_encode(object)};
    return object != NULL;
}

static mj_ref field_of(mj_class *cls, const char *name, mj_ref object)
{
    return mj_field_get(mj_field_find(cls, name, !object), object).ref;
}

/* Makes the thread like the program's main one, since threads that it starts inherit from it. */
static bool attach(mj_thread *t)
{
    mj_vm *vm = t->vm;
    if (t->object) return true;
    MJ_SCOPE(t);
    mj_ref system = *vm->runtime->system_group, groups = field_of(mj_ref_class(vm, system), "groups", system);
    mj_handle main_group = groups ? mj_local_ref(t, mj_array_load(mj_object_at(vm, groups), 0)) : NULL;
    bool was_exempt = t->is_exempt;
    t->is_exempt = true;
    bool is_attached = mj_java_thread_attach(t, main_group, "lua");
    t->is_exempt = was_exempt;
    if (!is_attached) return false;
    mj_object *object = mj_object_at(vm, t->object);
    MJ_VALUE(bool, object, Thread_daemon) = false;
    MJ_SET(object, Thread_contextClassLoader, mj_decode(vm, field_of(MJ_CLASS(vm, ClassLoader), "scl", 0)));
    return true;
}

/* ---- Classes and objects ---- */

static bool load(mj_thread *t, const mj_kept_task *task, mj_value *result)
{
    mj_text name = {.pool = &t->vm->pool};
    mj_text_add_modified(&name, task->text.data, task->text.length);
    mj_loader *loader = mj_loader_of(t->vm, mj_handle_get(task->values.items[0].object));
    const mj_class *cls = mj_class_load(t, loader, mj_text_undot(&name), name.length);
    mj_text_free(&name);
    return cls && give(mj_mirror(cls), result);
}

static bool define(mj_thread *t, const mj_kept_task *task, mj_value *result)
{
    mj_class *cls = mj_class_define(t, &(mj_definition){
                                           .loader = task->cls->loader,
                                           .bytes = {(const uint8_t *)task->text.data, task->text.length},
                                           .source = "lua",
                                           .is_hidden = true,
                                           .is_strong = true,
                                       });
    if (!cls) return false;
    for (uint32_t i = 0; i < cls->method_count; i++) cls->methods[i].builtin = mj_callback;
    return give(mj_mirror(cls), result);
}

static bool make_array(mj_thread *t, const mj_kept_task *task, mj_value *result)
{
    mj_class *cls = mj_class_array_of(t, task->cls);
    size_t length = MJ_MIN(task->text.length + task->values.count, (size_t)INT32_MAX);
    mj_object *array = cls ? mj_array_new(t, cls, (int32_t)length) : NULL;
    if (!array) return false;
    if (task->text.length) memcpy(MJ_ELEMENTS(char, array), task->text.data, length);
    for (size_t i = 0; i < task->values.count; i++)
        mj_element_set(t->vm, mj_encode(array), (int32_t)i, mj_kept_value_now(&task->values.items[i]));
    return give(array, result);
}

/* ---- Calls ---- */

/* `made` is the new object for a constructor, or else NULL. */
static bool call(mj_thread *t, mj_method *method, mj_handle made, const mj_kept_task *task, mj_value *result)
{
    mj_slot slots[method->arg_slots + 1], *next = slots, returned = {0};
    memset(slots, 0, sizeof slots);
    if (made) next++->ref = *made;
    MJ_VEC_EACH (kept, &task->values) {
        *next = mj_slot_of_value(mj_kept_value_now(kept));
        next += mj_type_slots(kept->value.type);
    }
    if (!mj_call(t, method, slots, &returned)) return false;
    *result = made ? (mj_value){'L', .ref = *made} : mj_value_of_slot(returned, method->result);
    return true;
}

static bool invoke(mj_thread *t, const mj_kept_task *task, mj_value *result)
{
    MJ_SCOPE(t);
    mj_method *method = task->method;
    if (method->name == t->vm->known.init) {
        if (!mj_class_initialise(t, method->holder)) return false;
        mj_handle made = mj_local_ref(t, mj_object_new(t, method->holder));
        return made && call(t, method, made, task, result);
    }
    if (mj_method_is_static(method)) {
        if (!mj_class_initialise(t, method->holder)) return false;
    } else if (mj_method_dispatches(method)) {
        method = mj_method_select(t, mj_class_of(mj_handle_get(task->values.items[0].object)), method);
    }
    return method && call(t, method, NULL, task, result);
}

/* ---- Collections ---- */

bool mj_thread_is_cleaner(const mj_thread *t)
{
    if (!t->object) return false;
    mj_vm *vm = t->vm;
    mj_ref target = field_of(MJ_CLASS(vm, Thread), "target", t->object);
    const mj_symbol *name = mj_ref_class(vm, target ? target : t->object)->name;
    return mj_symbol_is(name, "java/lang/ref/Reference$ReferenceHandler") ||
           mj_symbol_is(name, "java/lang/ref/Finalizer$FinalizerThread") ||
           mj_symbol_is(name, "jdk/internal/ref/CleanerImpl");
}

/* When a cleaner that is still at work can next run, or MJ_FOREVER. One that exited is in no queue. */
static int64_t next_cleaning(mj_vm *vm)
{
    int64_t next = MJ_FOREVER;
    for (const mj_thread *t = vm->oldest_thread; t; t = t->newer) {
        if (t->holds || !mj_thread_is_cleaner(t)) continue;
        if (t->state == MJ_THREAD_RUNNABLE && t->queue) return 0;
        if (t->state == MJ_THREAD_SLEEPING) next = MJ_MIN(next, t->fiber->deadline);
    }
    return next;
}

static bool collect(mj_thread *t, mj_collect kind)
{
    mj_heap_collect(t, kind, "vm:gc()");
    for (int64_t next; (next = next_cleaning(t->vm)) < MJ_TOO_LATE;) {
        if (next) mj_thread_wait(t, NULL, MJ_THREAD_IN_VM, next);
        /* This loop burns no ticks, so a cleaner that the seed has delayed would otherwise never be due. */
        t->fiber->delayed_until = UINT64_MAX;
        mj_thread_yield(t);
        t->fiber->delayed_until = 0;
    }
    return true;
}

bool mj_task_run(mj_thread *t, const mj_kept_task *task, mj_value *result)
{
    switch (task->kind) {
    case MJ_TASK_LOAD: return attach(t) && load(t, task, result);
    case MJ_TASK_INITIALISE: return attach(t) && mj_class_initialise(t, task->cls);
    case MJ_TASK_STRING:
        return give(mj_string_from_utf8(t, mj_text_string(&task->text), task->text.length), result);
    case MJ_TASK_ARRAY: return make_array(t, task, result);
    case MJ_TASK_INSTANCE:
        return attach(t) && mj_class_initialise(t, task->cls) && give(mj_object_new(t, task->cls), result);
    case MJ_TASK_INVOKE: return attach(t) && invoke(t, task, result);
    case MJ_TASK_DEFINE: return attach(t) && define(t, task, result);
    case MJ_TASK_COLLECT_MINOR: return collect(t, MJ_COLLECT_MINOR);
    case MJ_TASK_COLLECT_FULL: return collect(t, MJ_COLLECT_FULL);
    default: return collect(t, MJ_COLLECT_SOFT);
    }
}
