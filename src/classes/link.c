/* Linking (JVMS 5.4.1 and 5.4.2). Definition has laid the class out, so what is left is to check it. */
#include "classes/details.h"
#include "classes/modules.h"
#include "classfile/flow.h"

typedef struct {
    mj_thread *thread;
    mj_class *cls;
} verification;

/* A hidden class calls itself by the name in its file, which no loader knows. */
static const mj_class *load(const verification *v, const mj_symbol *name)
{
    return name == v->cls->file->name ? v->cls : mj_class_load_symbol(v->thread, v->cls->loader, name);
}

static const mj_class *superclass_named(const mj_class *cls, const mj_symbol *name)
{
    while (cls && cls->name != name) cls = cls->super;
    return cls;
}

static mj_answer describe(void *context, const mj_symbol *name, const mj_symbol **super)
{
    const mj_class *cls = load(context, name);
    if (!cls) return MJ_ANSWER_FAILED;
    *super = cls->super ? cls->super->name : NULL;
    return mj_class_is_interface(cls) ? MJ_ANSWER_YES : MJ_ANSWER_NO;
}

/* Names are not enough: a class from another loader may extend that loader's class of the same name. */
static mj_answer is_subclass(void *context, const mj_symbol *name, const mj_symbol *ancestor)
{
    const mj_class *cls = load(context, name), *wanted = cls ? load(context, ancestor) : NULL;
    if (!wanted) return MJ_ANSWER_FAILED;
    while (cls && cls != wanted) cls = cls->super;
    return cls ? MJ_ANSWER_YES : MJ_ANSWER_NO;
}

static bool is_superclass(void *context, const mj_symbol *name)
{
    return superclass_named(((const verification *)context)->cls->super, name) != NULL;
}

static mj_answer is_protected(void *context, const mj_symbol *owner, const mj_symbol *name,
                              const mj_symbol *descriptor)
{
    const mj_class *cls = ((const verification *)context)->cls, *super = superclass_named(cls->super, owner);
    if (!super) return MJ_ANSWER_NO;

    const mj_class *holder = NULL;
    if (descriptor->text[0] == '(') {
        const mj_method *method = mj_class_inherited_method(super, name, descriptor, 0);
        if (method && method->access & MJ_ACC_PROTECTED) holder = method->holder;
    } else {
        const mj_field *field = mj_field_lookup(super, name, descriptor);
        if (field && field->access & MJ_ACC_PROTECTED) holder = field->holder;
    }
    return holder && !mj_class_same_package(cls, holder) ? MJ_ANSWER_YES : MJ_ANSWER_NO;
}

static bool needs_verifying(const mj_vm *vm, const mj_class *cls)
{
    if (cls->details->is_magic) return false;
    return cls->loader == vm->boot_loader ? MJ_OPTION(vm, BytecodeVerificationLocal)
                                          : MJ_OPTION(vm, BytecodeVerificationRemote);
}

static __attribute__((noinline)) bool verify(mj_thread *t, mj_class *cls)
{
    verification v = {t, cls};
    const mj_hierarchy hierarchy = {.context = &v,
                                    .describe = describe,
                                    .is_subclass = is_subclass,
                                    .is_superclass = is_superclass,
                                    .is_protected = is_protected};
    for (mj_method *method = cls->methods; method < cls->methods + cls->method_count; method++) {
        if (method->access & (MJ_ACC_NATIVE | MJ_ACC_ABSTRACT)) continue;
        mj_error error;
        if (!method->code) method->code = mj_code_read(cls->file, method->info, &error);
        if (!method->code || !mj_flow_verify(&t->vm->pool, method->code, &hierarchy, &error))
            return mj_throw_error(t, &error);
    }
    return true;
}

/* There is no lock: threads that race both verify the class, and come to the same answer. */
bool mj_class_link(mj_thread *t, mj_class *cls)
{
    if (cls->state != MJ_CLASS_LOADED) return true;
    if (!mj_classes_have_stack(t) || (cls->super && !mj_class_link(t, cls->super))) return false;
    for (uint32_t i = 0; i < cls->interface_count; i++)
        if (!mj_class_link(t, cls->interfaces[i])) return false;
    if (needs_verifying(t->vm, cls) && !verify(t, cls)) return false;
    if (!mj_constrain_overrides(t, cls)) return false;
    mj_account *account = &cls->owner->details->account;
    mj_price price = mj_metaspace_linking_price(cls);
    if (!mj_metaspace_make_room(t, account, price)) return false;
    if (cls->state != MJ_CLASS_LOADED) return true;
    mj_metaspace_charge(t->vm, account, price);
    cls->state = MJ_CLASS_LINKED;
    return true;
}
