/* The life of a loader's record, from first use to unloading. */
#include "classes/details.h"
#include "classes/strings.h"
#include "core/event.h"

const char *mj_keep_text(mj_arena *arena, mj_text *text)
{
    const char *kept = mj_arena_copy(arena, mj_text_string(text), text->length + 1);
    mj_text_free(text);
    return kept;
}

const char *mj_keep_string(mj_arena *arena, const mj_object *string)
{
    if (!string) return NULL;
    mj_text text = {.pool = arena->pool};
    mj_text_add_string(&text, string);
    return mj_keep_text(arena, &text);
}

mj_loader *mj_loader_new(mj_vm *vm, const mj_object *object)
{
    mj_loader *loader = MJ_POOL_NEW(&vm->pool, mj_loader);
    loader->arena.pool = &vm->pool;
    loader->details = MJ_POOL_NEW(&vm->pool, mj_loader_details);
    loader->details->unnamed.loader = loader;
    loader->details->unnamed.is_open = true;
    if (object) loader->object = mj_roots_add(&loader->roots, object);
    MJ_VEC_PUSH(&vm->pool, &vm->loaders, loader);
    return loader;
}

mj_loader *mj_loader_of(mj_vm *vm, mj_object *object)
{
    if (!object) return vm->boot_loader;
    mj_loader *loader = MJ_VALUE(mj_loader *, object, ClassLoader_vmloader);
    if (loader) return loader;

    loader = MJ_VALUE(mj_loader *, object, ClassLoader_vmloader) = mj_loader_new(vm, object);
    const mj_class *cls = mj_class_of(object);
    if (cls == MJ_CLASS(vm, PlatformClassLoader) && !vm->platform_loader) vm->platform_loader = loader;
    loader->is_permanent = loader == vm->platform_loader || cls == MJ_CLASS(vm, AppClassLoader);
    loader->details->is_reflective = cls == MJ_CLASS(vm, DelegatingClassLoader);
    loader->details->account.has_small_chunks = loader->details->is_reflective;
    return loader;
}

void mj_loader_depend(mj_loader *owner, const mj_class *used)
{
    if (used->owner != owner && !used->owner->is_permanent) mj_roots_add(&owner->roots, mj_mirror(used));
}

void mj_loader_record(mj_loader *loader, mj_class *cls)
{
    mj_table_put(loader->arena.pool, &loader->details->dictionary, MJ_KEY(cls->name), cls);
    mj_loader_depend(loader, cls);
    mj_constraint_note(loader, cls);
}

static mj_object *lock_of(const mj_loader *loader)
{
    mj_object *object = mj_handle_get(loader->object);
    return object && !MJ_GET(object, ClassLoader_parallelLockMap) ? object : NULL;
}

bool mj_loader_lock(mj_thread *t, const mj_loader *loader)
{
    mj_object *lock = lock_of(loader);
    return !lock || mj_monitor_enter(t, lock);
}

void mj_loader_unlock(mj_thread *t, const mj_loader *loader)
{
    mj_object *lock = lock_of(loader);
    if (lock) mj_monitor_exit(t, lock);
}

/* ---- Unloading ---- */

static bool is_dead(const mj_loader *loader)
{
    return !loader->is_permanent && !loader->is_marked;
}

static void unload_class(mj_vm *vm, const mj_class *cls)
{
    mj_classes *classes = vm->classes;
    if (cls->file) {
        classes->counts.unloaded++;
        if (mj_logs(vm, MJ_LOG_CLASS_UNLOAD) || mj_is_watched(vm, MJ_EVENT_CLASS_UNLOAD))
            MJ_VEC_PUSH(&vm->pool, &classes->unloaded,
                        mj_pool_copy_string(&vm->pool, mj_class_binary_name(cls)));
    }
    mj_class_free(cls->details, cls, cls->file);
}

/* It reads nothing of other loaders' classes, which may have gone already. */
static void unload(mj_vm *vm, mj_loader *loader)
{
    mj_constraints_free(loader);
    mj_modules_free(loader);
    mj_table_free(&vm->pool, &loader->details->dictionary);
    MJ_VEC_EACH (cls, &loader->classes) unload_class(vm, *cls);
    MJ_VEC_FREE(&vm->pool, &loader->classes);
    mj_metaspace_close_account(vm, &loader->details->account);
    mj_roots_free(&loader->roots);
    mj_arena_free(&loader->arena);
    mj_pool_free(&vm->pool, loader->details, sizeof *loader->details);
    mj_pool_free(&vm->pool, loader, sizeof *loader);
}

void mj_classes_unload_unmarked(mj_vm *vm)
{
    size_t kept = 0;
    for (size_t i = 0; i < vm->loaders.count; i++) {
        mj_loader *loader = vm->loaders.items[i];
        if (is_dead(loader))
            unload(vm, loader);
        else
            vm->loaders.items[kept++] = loader;
    }
    vm->loaders.count = kept;
}

void mj_classes_after_collection(mj_thread *t, bool full)
{
    mj_vm *vm = t->vm;
    if (full) mj_metaspace_resize(vm);

    /* The host may collect again at any of these events, which starts a new list. */
    __typeof__(vm->classes->unloaded) names = vm->classes->unloaded;
    memset(&vm->classes->unloaded, 0, sizeof names);
    MJ_VEC_EACH (name, &names) {
        if (mj_logs(vm, MJ_LOG_CLASS_UNLOAD)) mj_log(t, "info", "class,unload", "unloading class %s", *name);
        mj_raise(t, &(mj_event){.kind = MJ_EVENT_CLASS_UNLOAD, .message = *name});
        mj_pool_free(&vm->pool, *name, strlen(*name) + 1);
    }
    MJ_VEC_FREE(&vm->pool, &names);
}

mj_class_counts mj_classes_counts(const mj_vm *vm)
{
    return vm->classes->counts;
}
