/* The boot loader, and the first classes. */
#include "classes/details.h"
#include "heap/heap.h"

bool mj_classes_init(mj_vm *vm, mj_error *error)
{
    mj_classes *classes = vm->classes = MJ_POOL_NEW(&vm->pool, mj_classes);
    vm->boot_loader = mj_loader_new(vm, NULL);
    vm->boot_loader->is_permanent = true;
    classes->java_base =
        (mj_module){.name = "java.base", .location = "jrt:/java.base", .loader = vm->boot_loader};
    vm->boot_loader->details->unnamed.next = &classes->java_base;

    mj_text path = {.pool = &vm->pool};
    mj_text_format(&path, "%s/lib/modules", vm->config.java_home);
    classes->image = mj_image_open(path.data, error);
    mj_text_free(&path);
    if (!classes->image) return false;
    classes->boot_path = mj_classpath_open(&vm->pool, vm->config.boot_classpath);
    return mj_metaspace_init(vm, error);
}

void mj_classes_close(mj_vm *vm)
{
    if (!vm->classes) return;
    mj_classpath_close(vm->classes->boot_path);
    vm->classes->boot_path = NULL;
}

/* java.lang.Class and its supertypes are defined before there can be any mirror. */
static bool load_first_classes(mj_thread *t)
{
    if (!mj_known_class(t, MJ_KNOWN_Object) || !mj_known_class(t, MJ_KNOWN_Class)) return false;
    const mj_loader *boot = t->vm->boot_loader;
    size_t count = boot->classes.count;
    for (size_t i = 0; i < count; i++) {
        mj_object *mirror = mj_mirror_allocate(t, boot->classes.items[i]->details->mirror_size);
        if (!mirror) return false;
        mj_class_set_mirror(boot->classes.items[i], mirror);
    }
    for (size_t i = 0; i < count; i++) mj_class_announce(t, boot->classes.items[i], NULL);
    return true;
}

bool mj_classes_bootstrap(mj_thread *t)
{
    static const mj_known_class_id early[] = {
        MJ_KNOWN_String,        MJ_KNOWN_ClassLoader,   MJ_KNOWN_Module,         MJ_KNOWN_Cloneable,
        MJ_KNOWN_Serializable,  MJ_KNOWN_Throwable,     MJ_KNOWN_Thread,         MJ_KNOWN_Reference,
        MJ_KNOWN_SoftReference, MJ_KNOWN_WeakReference, MJ_KNOWN_FinalReference, MJ_KNOWN_PhantomReference,
    };
    if (!load_first_classes(t)) return false;
    for (size_t i = 0; i < MJ_COUNT(early); i++)
        if (!mj_known_class(t, early[i])) return false;
    for (const char *letter = "ZBCSIJFDV"; *letter; letter++)
        if (!mj_class_make_primitive(t, *letter)) return false;
    return true;
}
