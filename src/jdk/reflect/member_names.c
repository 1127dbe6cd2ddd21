/* The natives of MethodHandleNatives, which tie a MemberName to a field or method.
 *
 * A resolved MemberName's `vmtarget` is the mj_field or mj_method. Its `clazz` is the target's class or a
 * subclass of that, and so keeps the target alive. Its reference kind says how the target is really
 * called, which may be more direct than what was asked for. */
#include "classes/resolve.h"
#include "classes/strings.h"
#include "interp/boxes.h"
#include "interp/linkage.h"
#include "jdk/reflect/members.h"
#include "jdk/reflect/mirrors.h"

/* MethodHandleNatives.Constants. */
enum {
    IS_METHOD = 0x10000,
    IS_CONSTRUCTOR = 0x20000,
    IS_FIELD = 0x40000,
    CALLER_SENSITIVE = 0x100000,
    TRUSTED_FINAL = 0x200000,
    KIND_SHIFT = 24,
    KIND_MASK = 0xF,
    UNCONDITIONAL_LOOKUP = 0x20,
};

static int32_t flags_of(const mj_object *member)
{
    return MJ_VALUE(int32_t, member, MemberName_flags);
}

static mj_reference_kind kind_of(const mj_object *member)
{
    return flags_of(member) >> KIND_SHIFT & KIND_MASK;
}

static void bind(mj_object *member, void *target, const mj_class *cls, mj_reference_kind kind, int32_t flags)
{
    MJ_VALUE(void *, member, MemberName_vmtarget) = target;
    MJ_VALUE(int32_t, member, MemberName_flags) = flags | (int32_t)kind << KIND_SHIFT;
    MJ_SET(member, MemberName_clazz, mj_mirror(cls));
}

static void bind_field(mj_object *member, mj_field *field, bool is_setter)
{
    mj_reference_kind kind = is_setter ? MJ_REF_PUT_FIELD : MJ_REF_GET_FIELD;
    if (field->access & MJ_ACC_STATIC) kind = is_setter ? MJ_REF_PUT_STATIC : MJ_REF_GET_STATIC;
    int32_t flags = IS_FIELD | (field->access & MJ_FIELD_MODIFIERS);
    if (mj_field_is_trusted_final(field)) flags |= TRUSTED_FINAL;
    bind(member, field, field->holder, kind, flags);
}

/* `owner` is where the search for `method` began. An exact call ignores overriding. */
static void bind_method(mj_object *member, mj_method *method, const mj_class *owner, bool is_exact)
{
    int32_t flags = method->access & MJ_METHOD_MODIFIERS;
    flags |= method->name == mj_vm_of(member)->known.init ? IS_CONSTRUCTOR : IS_METHOD;
    if (method->info && mj_method_is_caller_sensitive(method)) flags |= CALLER_SENSITIVE;
    if (mj_method_is_static(method))
        bind(member, method, method->holder, MJ_REF_INVOKE_STATIC, flags);
    else if (is_exact || !mj_method_dispatches(method))
        bind(member, method, method->holder, MJ_REF_INVOKE_SPECIAL, flags);
    else if (!mj_class_is_interface(method->holder))
        bind(member, method, method->holder, MJ_REF_INVOKE_VIRTUAL, flags);
    else if (mj_class_is_interface(owner))
        bind(member, method, method->holder, MJ_REF_INVOKE_INTERFACE, flags);
    else /* the library holds that a virtual call's `clazz` is a class */
        bind(member, method, owner, MJ_REF_INVOKE_VIRTUAL, flags);
}

void mj_member_name_init(mj_object *member, mj_method *method)
{
    bind_method(member, method, method->holder, false);
}

/* init(MemberName self, Object reflected). A signature-polymorphic method is left to the library. */
MJ_BUILTIN(member_init)
{
    mj_object *member = mj_decode(t->vm, args[0].ref);
    const mj_object *reflected = mj_decode(t->vm, args[1].ref);
    if (mj_class_of(reflected) == MJ_CLASS(t->vm, Field)) {
        bind_field(member, mj_reflected_field(reflected), false);
        return true;
    }
    mj_method *method = mj_reflected_method(reflected);
    if (!mj_method_is_polymorphic(method)) mj_member_name_init(member, method);
    return true;
}

/* expand(MemberName self). The library parses a type that is left as a descriptor. */
MJ_BUILTIN(member_expand)
{
    mj_handle member = &args[0].ref;
    const void *target = mj_member_target(mj_handle_get(member));
    if (!target) return mj_throw(t, "java/lang/InternalError", "nothing to expand");
    const mj_field *field = flags_of(mj_handle_get(member)) & IS_FIELD ? target : NULL;
    const mj_method *method = target;
    if (!MJ_GET(mj_handle_get(member), MemberName_clazz))
        MJ_SET(mj_handle_get(member), MemberName_clazz, mj_mirror(field ? field->holder : method->holder));
    mj_handle name = mj_reflect_symbol(t, field ? field->name : method->name);
    if (!name) return false;
    const mj_object *type = mj_string_new(t, (field ? field->descriptor : method->descriptor)->text);
    if (!type) return false;
    mj_object *object = mj_handle_get(member);
    if (!MJ_GET(object, MemberName_name)) MJ_SET(object, MemberName_name, mj_handle_get(name));
    if (!MJ_GET(object, MemberName_type)) MJ_SET(object, MemberName_type, type);
    return true;
}

/* ---- Resolving ---- */

static void add_class_descriptor(mj_text *text, const mj_object *mirror)
{
    const mj_class *cls = mj_mirrored(mirror);
    if (cls->shape == MJ_SHAPE_PRIMITIVE) {
        mj_text_add_bytes(text, &cls->letter, 1);
        return;
    }
    if (cls->file) mj_text_add(text, "L");
    mj_text_add_bytes(text, cls->name->text, cls->name->length);
    if (cls->file) mj_text_add(text, ";");
}

/* A String as a symbol, or the descriptor of a Class or MethodType. The caller releases it. */
static const mj_symbol *symbol_for(mj_vm *vm, const mj_object *object)
{
    mj_text text = {.pool = &vm->pool};
    if (mj_class_of(object) == MJ_CLASS(vm, String)) {
        mj_text_add_string(&text, object);
    } else if (mj_class_of(object) == MJ_CLASS(vm, Class)) {
        add_class_descriptor(&text, object);
    } else {
        const mj_object *parameters = MJ_GET(object, MethodType_ptypes);
        mj_text_add(&text, "(");
        for (int32_t i = 0; i < parameters->length; i++)
            add_class_descriptor(&text, mj_array_load(parameters, i));
        mj_text_add(&text, ")");
        add_class_descriptor(&text, MJ_GET(object, MethodType_rtype));
    }
    const mj_symbol *symbol = mj_symbol_intern(&vm->symbols, mj_text_string(&text), text.length);
    mj_text_free(&text);
    return symbol;
}

typedef struct request {
    mj_handle member;
    mj_use use;
    mj_class *owner;
    const mj_symbol *name, *descriptor;
} request;

/* The library checks a field's access and whether it is static, in its own words. */
static bool resolve_field(mj_thread *t, const request *wanted)
{
    if (wanted->owner->file && !mj_class_link(t, wanted->owner)) return false;
    mj_field *field = mj_field_lookup(wanted->owner, wanted->name, wanted->descriptor);
    if (!field) return mj_throw(t, "java/lang/NoSuchFieldError", "%s", wanted->name->text);
    bind_field(mj_handle_get(wanted->member), field, wanted->use.kind >= MJ_REF_PUT_FIELD);
    return true;
}

static bool resolve_method(mj_thread *t, const request *wanted)
{
    mj_method *method = NULL;
    if (wanted->owner->shape != MJ_SHAPE_PRIMITIVE && wanted->name != t->vm->known.clinit) {
        method = mj_resolve_method_in(t, &wanted->use, wanted->owner, wanted->name, wanted->descriptor);
        if (!method) return false;
    }
    /* Only a linker will do: the other polymorphic methods need an appendix, which a MemberName lacks. */
    if (method && mj_method_is_polymorphic(method)) method = mj_link_basic(method, wanted->descriptor);
    if (!method) return mj_throw(t, "java/lang/NoSuchMethodError", "method resolution failed");
    bind_method(mj_handle_get(wanted->member), method, wanted->owner,
                wanted->use.kind == MJ_REF_INVOKE_SPECIAL);
    return true;
}

/* resolve(MemberName self, Class<?> caller, int lookupMode, boolean speculativeResolve) */
MJ_BUILTIN(member_resolve)
{
    mj_vm *vm = t->vm;
    const mj_object *member = mj_decode(vm, args[0].ref);
    *result = args[0];
    if (mj_member_target(member)) return true;
    const mj_object *owner = MJ_GET(member, MemberName_clazz);
    const mj_object *name = MJ_GET(member, MemberName_name), *type = MJ_GET(member, MemberName_type);
    if (!owner || !name || !type) return mj_throw(t, MJ_ILLEGAL_ARGUMENT, "nothing to resolve");

    request wanted = {.member = &args[0].ref,
                      .use.kind = kind_of(member),
                      .owner = mj_mirrored(owner),
                      .name = symbol_for(vm, name),
                      .descriptor = symbol_for(vm, type)};
    if (wanted.use.kind == MJ_REF_NEW_INVOKE_SPECIAL) wanted.use.kind = MJ_REF_INVOKE_SPECIAL;
    /* The public lookup belongs to no class, so it must not add loader constraints. */
    if (args[1].ref && !(args[2].i & UNCONDITIONAL_LOOKUP))
        wanted.use.caller = mj_class_of_handle(&args[1].ref);
    bool resolved = flags_of(member) & IS_FIELD ? resolve_field(t, &wanted) : resolve_method(t, &wanted);
    mj_symbol_release(&vm->symbols, wanted.name);
    mj_symbol_release(&vm->symbols, wanted.descriptor);

    result->ref = resolved ? args[0].ref : 0;
    if (!resolved && args[3].i && mj_exception_is(t, MJ_KNOWN_LinkageError)) mj_exception_take(t);
    return !t->exception;
}

/* ---- Fields, call sites and the rest ---- */

static const mj_field *resolved_field(mj_thread *t, mj_slot argument)
{
    const mj_object *member = mj_decode(t->vm, argument.ref);
    const mj_field *field = flags_of(member) & IS_FIELD ? mj_member_target(member) : NULL;
    if (!field) mj_throw(t, "java/lang/InternalError", "mname not resolved");
    return field;
}

MJ_BUILTIN(field_offset)
{
    const mj_field *field = resolved_field(t, args[0]);
    if (field) result->j = mj_observe_offset(field);
    return field != NULL;
}

MJ_BUILTIN(field_base)
{
    const mj_field *field = resolved_field(t, args[0]);
    if (field) result->ref = *field->holder->mirror;
    return field != NULL;
}

/* getMemberVMInfo(MemberName self), for the library's assertions: {offset, class} for a field, and for a
 * method {index, self}, where the index is negative unless the call dispatches. */
MJ_BUILTIN(member_info)
{
    const mj_object *member = mj_decode(t->vm, args[0].ref);
    const mj_field *field = flags_of(member) & IS_FIELD ? mj_member_target(member) : NULL;
    const mj_method *method = mj_member_target(member);
    mj_slot index = {.j = MJ_NOT_VIRTUAL};
    if (field)
        index.j = field->offset;
    else if (kind_of(member) == MJ_REF_INVOKE_VIRTUAL || kind_of(member) == MJ_REF_INVOKE_INTERFACE)
        index.j = MJ_MAX(method->vtable_index, 0);
    mj_handle boxed = mj_local_ref(t, mj_box(t, 'J', index));
    mj_object *info = boxed ? mj_known_array_new(t, MJ_KNOWN_Object, 2) : NULL;
    if (!info) return false;
    mj_array_store(info, 0, mj_handle_get(boxed));
    mj_array_store(info, 1, field ? mj_mirror(field->holder) : mj_decode(t->vm, args[0].ref));
    result->ref = mj_encode(info);
    return true;
}

/* Translated code reads a site's target on every call, so nothing depends on the old one. */
MJ_BUILTIN(set_call_site_target)
{
    MJ_SET(mj_decode(t->vm, args[0].ref), CallSite_target, mj_decode(t->vm, args[1].ref));
    return true;
}

/* getNamedCon lists constants for the library to compare with its own. Like HotSpot's, our list is empty. */
MJ_BUILTIN(named_constant)
{
    result->i = 0;
    return true;
}

/* The library never calls getMembers, and copies out only bootstrap arguments that the VM has held back. */
MJ_BUILTIN(unreachable)
{
    return mj_throw_unsupported(t, t->frame->method->name->text);
}

/* A call in bytecode is linked by its descriptor, so only reflection and JNI reach the declared method. */
MJ_BUILTIN(refuse_reflection)
{
    return mj_throw(t, "java/lang/UnsupportedOperationException",
                    "MethodHandle.%s cannot be invoked reflectively", t->frame->method->name->text);
}

static const mj_builtin_row natives_rows[] = {
    {"registerNatives", NULL, mj_builtin_nothing},
    {"init", NULL, member_init},
    {"expand", NULL, member_expand},
    {"resolve", NULL, member_resolve},
    {"objectFieldOffset", NULL, field_offset},
    {"staticFieldOffset", NULL, field_offset},
    {"staticFieldBase", NULL, field_base},
    {"getMemberVMInfo", NULL, member_info},
    {"setCallSiteTargetNormal", NULL, set_call_site_target},
    {"setCallSiteTargetVolatile", NULL, set_call_site_target},
    {"clearCallSiteContext", NULL, mj_builtin_nothing},
    {"getNamedCon", NULL, named_constant},
    {"getMembers", NULL, unreachable},
    {"copyOutBootstrapArguments", NULL, unreachable},
    {0},
};

static const mj_builtin_row handle_rows[] = {
    {"invoke", NULL, refuse_reflection},
    {"invokeExact", NULL, refuse_reflection},
    {0},
};

const mj_builtin_class mj_reflect_builtins[] = {
    {"java/lang/invoke/MethodHandleNatives", natives_rows},
    {"java/lang/invoke/MethodHandle", handle_rows},
    {0},
};
