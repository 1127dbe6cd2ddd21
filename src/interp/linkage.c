/* Linking runs Java, so another thread may finish the same link first. The first outcome to be recorded,
 * success or error, is the one that every thread sees (JVMS 5.4.3). */
#include "interp/linkage.h"

#include "classes/classes.h"
#include "classes/resolve.h"
#include "classes/strings.h"
#include "classfile/descriptor.h"
#include "core/throw.h"
#include "interp/boxes.h"

/* A class's linked calls. Each array is made on first use, in its owner's arena. */
struct mj_linked_calls {
    const mj_linked_call **by_entry; /* signature-polymorphic calls */
    const mj_linked_call ***by_site; /* for each method, by pc / INVOKEDYNAMIC_LENGTH */
};

enum { INVOKEDYNAMIC_LENGTH = 5, HANDLE_RESERVE = 256 };

/* ---- Method types and handles ---- */

mj_object *mj_parameter_types(mj_thread *t, const mj_class *cls, const mj_symbol *descriptor)
{
    MJ_SCOPE(t);
    int count = mj_descriptor_count(descriptor->text);
    mj_handle types = mj_local_ref(t, mj_known_array_new(t, MJ_KNOWN_Class, count));
    if (!types) return NULL;
    const char *type = descriptor->text + 1;
    for (int i = 0; i < count; i++, type = mj_type_end(type)) {
        const mj_class *parameter = mj_class_of_type(t, cls->loader, type);
        if (!parameter) return NULL;
        mj_array_store(mj_handle_get(types), i, mj_mirror(parameter));
    }
    return mj_handle_get(types);
}

/* The functions below that return a handle leave it in the caller's scope, and return NULL on failure. */

static mj_handle intern(mj_thread *t, const mj_symbol *name)
{
    return mj_local_ref(t, mj_string_intern_utf8(t, name->text, name->length));
}

static mj_handle hold_result(mj_thread *t, mj_slot result)
{
    return mj_handle_new(t, mj_decode(t->vm, result.ref));
}

static mj_handle resolve_field_type(mj_thread *t, mj_class *cls, const char *descriptor)
{
    mj_class *type = mj_class_of_type(t, cls->loader, descriptor);
    return type && mj_class_check_access(t, cls, type) ? type->mirror : NULL;
}

static mj_handle resolve_method_type(mj_thread *t, mj_class *cls, const mj_symbol *descriptor)
{
    mj_handle parameters = mj_local_ref(t, mj_parameter_types(t, cls, descriptor));
    if (!parameters) return NULL;
    for (int32_t i = 0; i < mj_handle_get(parameters)->length; i++)
        if (!mj_class_check_access(t, cls, mj_mirrored(mj_array_load(mj_handle_get(parameters), i))))
            return NULL;
    mj_handle returned = resolve_field_type(t, cls, mj_descriptor_result(descriptor->text));
    mj_slot result;
    if (!returned ||
        !mj_call_known(t, MJ_METHOD_MethodHandleNatives_findMethodHandleType, &result, returned, parameters))
        return NULL;
    return hold_result(t, result);
}

/* A MethodType or a Class. */
static mj_handle resolve_type(mj_thread *t, mj_class *cls, const mj_symbol *descriptor)
{
    return descriptor->text[0] == '(' ? resolve_method_type(t, cls, descriptor)
                                      : resolve_field_type(t, cls, descriptor->text);
}

static mj_handle resolve_method_handle(mj_thread *t, mj_class *cls, uint16_t index)
{
    const uint8_t *entry = mj_constant_data(cls->file, index);
    mj_use use = {.kind = entry[0], .caller = cls};
    uint16_t member_index = mj_read_u16(entry + 1);
    mj_member_ref member = mj_constant_member(cls->file, member_index);
    const mj_class *owner = mj_resolve_class(t, cls, member.owner_index);
    if (!owner) return NULL;
    /* The library looks it up again, but an error should be the one that the instruction would get. */
    if (use.kind >= MJ_REF_INVOKE_VIRTUAL && !mj_resolve_method(t, &use, member_index)) return NULL;

    mj_handle name = intern(t, member.name);
    mj_handle type = name ? resolve_type(t, cls, member.descriptor) : NULL;
    mj_slot result;
    if (!type || !mj_call_known(t, MJ_METHOD_MethodHandleNatives_linkMethodHandleConstant, &result,
                                cls->mirror, (int)use.kind, owner->mirror, name, type))
        return NULL;
    return hold_result(t, result);
}

/* ---- Bootstrap methods ---- */

static mj_handle link_once(mj_thread *t, mj_class *cls, uint16_t index);

static mj_handle box_constant(mj_thread *t, const mj_class *cls, uint16_t index, char letter)
{
    return mj_local_ref(t, mj_box(t, letter, (mj_slot){.bits = mj_constant_bits(cls->file, index)}));
}

mj_handle mj_link_constant(mj_thread *t, mj_class *cls, uint16_t index)
{
    switch (mj_constant_tag_at(cls->file, index)) {
    case MJ_CONSTANT_INTEGER: return box_constant(t, cls, index, 'I');
    case MJ_CONSTANT_FLOAT: return box_constant(t, cls, index, 'F');
    case MJ_CONSTANT_LONG: return box_constant(t, cls, index, 'J');
    case MJ_CONSTANT_DOUBLE: return box_constant(t, cls, index, 'D');
    case MJ_CONSTANT_STRING: return mj_resolve_string(t, cls, index);
    case MJ_CONSTANT_CLASS: {
        const mj_class *named = mj_resolve_class(t, cls, index);
        return named ? named->mirror : NULL;
    }
    default: return link_once(t, cls, index);
    }
}

/* The library takes null for no arguments, a lone one as it is unless that is ambiguous, or an Object[]. */
static mj_handle resolve_arguments(mj_thread *t, mj_class *cls, const uint8_t *bootstrap)
{
    int count = mj_read_u16(bootstrap + 2);
    if (!count) return mj_handle_new(t, NULL);
    mj_handle arguments = mj_local_ref(t, mj_known_array_new(t, MJ_KNOWN_Object, count));
    if (!arguments) return NULL;
    for (int i = 0; i < count; i++) {
        MJ_SCOPE(t);
        mj_handle argument = mj_link_constant(t, cls, mj_read_u16(bootstrap + 4 + 2 * i));
        if (!argument) return NULL;
        mj_array_store(mj_handle_get(arguments), i, mj_handle_get(argument));
    }
    const mj_object *first = mj_array_load(mj_handle_get(arguments), 0);
    if (count == 1 && first && !mj_class_is_array(mj_class_of(first))) *arguments = mj_encode(first);
    return arguments;
}

/* A constant that is among its own arguments recurses here alone, where no Java frame would overflow. */
static bool check_depth(mj_thread *t)
{
    if ((char *)__builtin_frame_address(0) > t->native_stack_limit &&
        t->handles_end - t->handles_top > HANDLE_RESERVE)
        return true;
    mj_throwable_throw_shortage(t, MJ_AREA_STACK, NULL);
    return false;
}

/* Runs the bootstrap method of a Dynamic entry or, given a box for the appendix, an InvokeDynamic one. */
static mj_handle run_bootstrap(mj_thread *t, mj_class *cls, uint16_t index, mj_handle appendix)
{
    if (!check_depth(t)) return NULL;
    mj_member_ref entry = mj_constant_member(cls->file, index);
    const uint8_t *bootstrap = mj_bootstrap_method(cls->file, entry.owner_index);
    mj_handle method = link_once(t, cls, mj_read_u16(bootstrap));
    mj_handle name = method ? intern(t, entry.name) : NULL;
    mj_handle type = name ? resolve_type(t, cls, entry.descriptor) : NULL;
    mj_handle arguments = type ? resolve_arguments(t, cls, bootstrap) : NULL;
    mj_known_method_id upcall = appendix ? MJ_METHOD_MethodHandleNatives_linkCallSite
                                         : MJ_METHOD_MethodHandleNatives_linkDynamicConstant;
    mj_slot result;
    if (arguments &&
        mj_call_known(t, upcall, &result, cls->mirror, (int)index, method, name, type, arguments, appendix))
        return hold_result(t, result);
    if (!mj_exception_is(t, MJ_KNOWN_Error)) mj_throw_wrapped(t, "java/lang/BootstrapMethodError", NULL);
    return NULL;
}

/* ---- Remembering ---- */

/* Whether an attempt that found no success recorded is to record its own. If not, the error is pending. */
static bool settle(mj_thread *t, mj_class *cls, uint64_t key, bool succeeded)
{
    return succeeded ? mj_resolve_check_saved(t, cls, key) : mj_resolve_save_error(t, cls, key);
}

static mj_handle resolve_constant(mj_thread *t, mj_class *cls, uint16_t index)
{
    switch (mj_constant_tag_at(cls->file, index)) {
    case MJ_CONSTANT_METHOD_TYPE: return resolve_method_type(t, cls, mj_constant_name(cls->file, index));
    case MJ_CONSTANT_METHOD_HANDLE: return resolve_method_handle(t, cls, index);
    default: return run_bootstrap(t, cls, index, NULL);
    }
}

static mj_handle link_once(mj_thread *t, mj_class *cls, uint16_t index)
{
    if (cls->resolved[index]) return cls->resolved[index];
    if (!mj_resolve_check_saved(t, cls, index)) return NULL;
    MJ_LINKING(t);
    MJ_SCOPE(t);
    mj_handle value = resolve_constant(t, cls, index);
    if (cls->resolved[index])
        mj_exception_take(t);
    else if (settle(t, cls, index, value != NULL))
        cls->resolved[index] = mj_roots_add(&cls->owner->roots, mj_handle_get(value));
    else
        return NULL;
    return cls->resolved[index];
}

static const mj_linked_call *linked_call_new(mj_loader *owner, mj_method *target, const mj_object *appendix)
{
    mj_linked_call *call = MJ_ARENA_NEW(&owner->arena, mj_linked_call);
    call->target = target;
    if (appendix) call->appendix = mj_roots_add(&owner->roots, appendix);
    if (!target->holder->owner->is_permanent) mj_roots_add(&owner->roots, mj_mirror(target->holder));
    return call;
}

/* Asks the library for the MemberName to call. `declared` is NULL for an invokedynamic. */
static mj_handle find_invoker(mj_thread *t, mj_class *cls, uint16_t index, const mj_method *declared,
                              mj_handle appendix)
{
    if (!declared) return run_bootstrap(t, cls, index, appendix);
    mj_handle type = resolve_method_type(t, cls, mj_constant_member(cls->file, index).descriptor);
    mj_handle name = type ? intern(t, declared->name) : NULL;
    mj_slot result;
    if (!name || !mj_call_known(t, MJ_METHOD_MethodHandleNatives_linkMethod, &result, cls->mirror,
                                (int)MJ_REF_INVOKE_VIRTUAL, declared->holder->mirror, name, type, appendix))
        return NULL;
    return hold_result(t, result);
}

/* Fills `*call`, which is empty. `key` names its saved error. */
static const mj_linked_call *link_call(mj_thread *t, mj_class *cls, uint16_t index, const mj_method *declared,
                                       uint64_t key, const mj_linked_call **call)
{
    if (!mj_resolve_check_saved(t, cls, key)) return NULL;
    MJ_LINKING(t);
    MJ_SCOPE(t);
    mj_handle appendix = mj_local_ref(t, mj_known_array_new(t, MJ_KNOWN_Object, 1));
    mj_handle invoker = appendix ? find_invoker(t, cls, index, declared, appendix) : NULL;
    if (*call)
        mj_exception_take(t);
    else if (settle(t, cls, key, invoker != NULL) && invoker)
        *call = linked_call_new(cls->owner, mj_member_target(mj_handle_get(invoker)),
                                mj_array_load(mj_handle_get(appendix), 0));
    else
        return NULL;
    return *call;
}

static struct mj_linked_calls *linked_calls_of(mj_class *cls)
{
    if (!cls->linked) cls->linked = MJ_ARENA_NEW(&cls->owner->arena, struct mj_linked_calls);
    return cls->linked;
}

const mj_linked_call *mj_link_call_site(mj_thread *t, mj_method *method, uint32_t pc, uint16_t index)
{
    mj_class *cls = method->holder;
    mj_arena *arena = &cls->owner->arena;
    struct mj_linked_calls *linked = linked_calls_of(cls);
    if (!linked->by_site) linked->by_site = MJ_ARENA_ARRAY(arena, const mj_linked_call **, cls->method_count);
    uint64_t number = (uint64_t)(method - cls->methods);
    if (!linked->by_site[number])
        linked->by_site[number] = MJ_ARENA_ARRAY(arena, const mj_linked_call *,
                                                 mj_method_code(method)->length / INVOKEDYNAMIC_LENGTH);
    const mj_linked_call **call = &linked->by_site[number][pc / INVOKEDYNAMIC_LENGTH];
    return *call ? *call : link_call(t, cls, index, NULL, (number + 1) << 32 | pc, call);
}

static const char *basic_type(const char *type)
{
    switch (mj_type_letter(type)) {
    case 'L': return "Ljava/lang/Object;";
    case 'J': return "J";
    case 'F': return "F";
    case 'D': return "D";
    case 'V': return "V";
    default: return "I";
    }
}

mj_method *mj_link_basic(mj_method *declared, const mj_symbol *descriptor)
{
    mj_vm *vm = mj_vm_of(declared);
    mj_text erased = {.pool = &vm->pool};
    mj_text_add(&erased, "(");
    const char *type = descriptor->text + 1;
    for (; *type != ')'; type = mj_type_end(type)) mj_text_add(&erased, basic_type(type));
    mj_text_format(&erased, ")%s", basic_type(type + 1));
    const mj_symbol *basic = mj_symbol_intern(&vm->symbols, erased.data, erased.length);
    mj_method *linker = mj_method_linker(declared, basic);
    mj_symbol_release(&vm->symbols, basic);
    mj_text_free(&erased);
    return linker;
}

const mj_linked_call *mj_link_polymorphic(mj_thread *t, mj_class *cls, uint16_t index, mj_method *declared)
{
    struct mj_linked_calls *linked = linked_calls_of(cls);
    if (!linked->by_entry)
        linked->by_entry =
            MJ_ARENA_ARRAY(&cls->owner->arena, const mj_linked_call *, cls->file->constant_count);
    const mj_linked_call **call = &linked->by_entry[index];
    if (*call) return *call;
    mj_method *linker = mj_link_basic(declared, mj_constant_member(cls->file, index).descriptor);
    if (!linker) return link_call(t, cls, index, declared, index, call);
    *call = linked_call_new(cls->owner, linker, NULL);
    return *call;
}
