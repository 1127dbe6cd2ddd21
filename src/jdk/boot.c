/* Booting the class library, in the order that it expects of HotSpot. */
#include "classes/classes.h"
#include "classes/strings.h"
#include "core/throw.h"
#include "jdk/launch.h"
#include "jdk/runtime/runtime.h"

static mj_class *initialise(mj_thread *t, mj_known_class_id id)
{
    mj_class *cls = mj_known_class(t, id);
    return cls && mj_class_initialise(t, cls) ? cls : NULL;
}

static bool start_main_thread(mj_thread *t)
{
    MJ_SCOPE(t);
    mj_handle system = mj_local_ref(t, mj_construct_known(t, MJ_METHOD_ThreadGroup_new_system));
    mj_handle name = system ? mj_local_ref(t, mj_string_new(t, "main")) : NULL;
    mj_handle group =
        name
            ? mj_local_ref(t, mj_construct_known(t, MJ_METHOD_ThreadGroup_new, (mj_handle)NULL, system, name))
            : NULL;
    return group && mj_java_thread_attach(t, group, "main");
}

/* The class initialises its constants to zero, for the VM to overwrite. */
static bool describe_processor(mj_thread *t)
{
    const mj_class *constants = initialise(t, MJ_KNOWN_UnsafeConstants);
    if (!constants) return false;
    mj_object *statics = mj_mirror(constants);
    MJ_VALUE(int32_t, statics, UnsafeConstants_ADDRESS_SIZE0) = sizeof(void *);
    MJ_VALUE(int32_t, statics, UnsafeConstants_PAGE_SIZE) = MJ_PAGE;
    MJ_VALUE(bool, statics, UnsafeConstants_UNALIGNED_ACCESS) = true;
    return true;
}

static bool start_java_lang(mj_thread *t)
{
    return initialise(t, MJ_KNOWN_String) && initialise(t, MJ_KNOWN_System) &&
           initialise(t, MJ_KNOWN_Class) && start_main_thread(t) && initialise(t, MJ_KNOWN_Module) &&
           describe_processor(t) && initialise(t, MJ_KNOWN_Method) && initialise(t, MJ_KNOWN_Finalizer) &&
           mj_call_known(t, MJ_METHOD_System_initPhase1, NULL) && mj_throwable_preallocate(t);
}

static bool start_modules(mj_thread *t)
{
    mj_slot status;
    return mj_call_known(t, MJ_METHOD_System_initPhase2, &status, false, false) && status.i == 0;
}

bool mj_boot(mj_thread *t)
{
    return mj_classes_bootstrap(t) && start_java_lang(t) && start_modules(t) &&
           mj_call_known(t, MJ_METHOD_System_initPhase3, NULL);
}
