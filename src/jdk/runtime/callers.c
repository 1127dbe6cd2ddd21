/* The natives that ask who is calling: for caller-sensitive methods, serialization and security. */
#include "jdk/runtime/state.h"

#define EACH_FRAME(frame, t) \
    for (mj_frame *frame = mj_frame_java((t)->frame); frame; frame = mj_frame_java(frame->caller))

static bool extends(const mj_class *cls, const mj_class *known)
{
    return known && mj_class_is_subtype(cls, known);
}

/* Whether the method only passes on a call that reflection or a method handle makes. */
static bool is_go_between(const mj_vm *vm, const mj_method *method)
{
    const mj_class *cls = method->holder;
    if (method->linker || extends(cls, MJ_CLASS(vm, MethodAccessorImpl))) return true;
    if (cls == MJ_CLASS(vm, Method)) return mj_symbol_is(method->name, "invoke");
    return cls->loader == vm->boot_loader &&
           mj_has_annotation(cls->file, method->info->attributes, "Ljava/lang/invoke/LambdaForm$Compiled;");
}

MJ_EXPORT mj_handle JVM_GetCallerClass(JNIEnv *env)
{
    MJ_ENTER_VM(env);
    /* The innermost frame is getCallerClass itself. */
    mj_frame *frame = mj_frame_java(mj_frame_java(t->frame)->caller);
    if (frame && !mj_method_is_caller_sensitive(frame->method)) {
        mj_throw(t, "java/lang/InternalError", "CallerSensitive annotation expected at frame 1");
        return NULL;
    }
    while (frame) {
        frame = mj_frame_java(frame->caller);
        if (frame && !is_go_between(t->vm, frame->method))
            return mj_local_ref(t, mj_mirror(frame->method->holder));
    }
    return NULL;
}

MJ_EXPORT mj_handle JVM_GetClassContext(JNIEnv *env)
{
    MJ_ENTER_VM(env);
    mj_scope first = mj_scope_open(t);
    EACH_FRAME(frame, t)
    {
        if (!(frame->method->access & MJ_ACC_NATIVE) && !is_go_between(t->vm, frame->method))
            mj_handle_new(t, mj_mirror(frame->method->holder));
    }
    return mj_local_ref(t, mj_known_array_from_scope(t, MJ_KNOWN_Class, first));
}

MJ_EXPORT mj_handle JVM_LatestUserDefinedLoader(JNIEnv *env)
{
    mj_thread *t = mj_thread_of_env(env);
    const mj_vm *vm = t->vm;
    EACH_FRAME(frame, t)
    {
        const mj_class *cls = frame->method->holder;
        if (!mj_class_is_jdk(cls) && !extends(cls, MJ_CLASS(vm, MagicAccessorImpl)))
            return mj_local_ref(t, mj_handle_get(cls->loader->object));
    }
    return NULL;
}

/* ---- Access control ---- */

/* The locals of AccessController.executePrivileged, which it never assigns. */
enum { PRIVILEGED_CONTEXT = 1, PRIVILEGED_CALLER = 2 };

/* Pushes a handle to a class's protection domain, unless it has none or that is the last one pushed. */
static void push_domain(mj_thread *t, mj_scope first, const mj_object *mirror)
{
    const mj_object *domain = mirror ? MJ_GET(mirror, Class_protection_domain) : NULL;
    if (domain && (t->handles_top == first || t->handles_top[-1] != mj_encode(domain)))
        mj_handle_new(t, domain);
}

/* Pushes the domains on the stack, as far as the innermost doPrivileged. Returns whether there is one. */
static bool push_domains(mj_thread *t, mj_handle privileged_context)
{
    mj_scope first = mj_scope_open(t);
    EACH_FRAME(frame, t)
    {
        const mj_method *method = frame->method;
        if (method->holder == MJ_CLASS(t->vm, AccessController) &&
            mj_symbol_is(method->name, "executePrivileged")) {
            const mj_slot *locals = mj_frame_locals(frame);
            *privileged_context = locals[PRIVILEGED_CONTEXT].ref;
            push_domain(t, first, mj_decode(t->vm, locals[PRIVILEGED_CALLER].ref));
            return true;
        }
        push_domain(t, first, mj_mirror(method->holder));
    }
    return false;
}

/* Null stands for privileged system code. */
MJ_EXPORT mj_handle JVM_GetStackAccessControlContext(JNIEnv *env, mj_handle cls)
{
    MJ_ENTER_VM(env);
    mj_handle privileged_context = mj_handle_new(t, NULL), domains = NULL;
    mj_scope first = mj_scope_open(t);
    bool is_privileged = push_domains(t, privileged_context);
    if (t->handles_top != first) {
        domains = mj_local_ref(t, mj_known_array_from_scope(t, MJ_KNOWN_ProtectionDomain, first));
        if (!domains) return NULL;
    } else if (is_privileged && !*privileged_context) {
        return NULL;
    }
    mj_object *context = mj_known_object_new(t, MJ_KNOWN_AccessControlContext);
    if (!context) return NULL;
    MJ_SET(context, AccessControlContext_context, mj_handle_get(domains));
    MJ_SET(context, AccessControlContext_privilegedContext, mj_handle_get(privileged_context));
    MJ_VALUE(bool, context, AccessControlContext_isPrivileged) = is_privileged;
    MJ_VALUE(bool, context, AccessControlContext_isAuthorized) = true;
    return mj_local_ref(t, context);
}

MJ_EXPORT mj_handle JVM_GetInheritedAccessControlContext(JNIEnv *env, mj_handle cls)
{
    mj_thread *t = mj_thread_of_env(env);
    const mj_object *thread = mj_decode(t->vm, t->object);
    return thread ? mj_local_ref(t, MJ_GET(thread, Thread_inheritedAccessControlContext)) : NULL;
}
