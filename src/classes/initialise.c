/* Initialisation (JVMS 5.5). Threads switch only where we let them, so its lock is just the class's state. */
#include "classes/details.h"
#include "classes/resolve.h"
#include "classes/strings.h"

#define INITIALISER_ERROR "java/lang/ExceptionInInitializerError"

static bool assign_constant(mj_thread *t, const mj_field *field, uint16_t index)
{
    mj_class *cls = field->holder;
    if (field->letter == 'L') {
        mj_handle string = mj_resolve_string(t, cls, index);
        if (string) mj_store(mj_mirror(cls), field->offset, mj_handle_get(string));
        return string != NULL;
    }
    uint64_t bits = mj_constant_bits(cls->file, index);
    if (field->letter == 'Z') bits &= 1;
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "a narrower value is a prefix of a wider one");
    memcpy((char *)mj_mirror(cls) + field->offset, &bits, (size_t)mj_type_size(field->letter));
    return true;
}

static bool assign_constants(mj_thread *t, const mj_class *cls)
{
    for (const mj_field *field = cls->fields; field < cls->fields + cls->file->field_count; field++) {
        if (!(field->access & MJ_ACC_STATIC)) continue;
        mj_bytes value = mj_attribute_find(cls->file, field->info->attributes, "ConstantValue");
        if (value.data && !assign_constant(t, field, mj_read_u16(value.data))) return false;
    }
    return true;
}

/* The interfaces that the superclass does not bring come last in all_interfaces, in the order wanted. */
static bool initialise_supertypes(mj_thread *t, const mj_class *cls)
{
    if (!cls->super || mj_class_is_interface(cls)) return true;
    if (!mj_class_initialise(t, cls->super)) return false;
    for (uint32_t i = cls->super->all_interface_count; i < cls->all_interface_count; i++)
        if (cls->all_interfaces[i]->details->declares_defaults &&
            !mj_class_initialise(t, cls->all_interfaces[i]))
            return false;
    return true;
}

/* Keeps an account of the pending exception, and not the exception, whose backtrace would hold classes. */
static MJ_COLD void note_failure(mj_thread *t, mj_class *cls)
{
    MJ_SCOPE(t);
    mj_vm *vm = t->vm;
    mj_handle exception = mj_handle_new(t, mj_exception_take(t));
    const mj_object *thrown = mj_handle_get(exception), *detail = MJ_GET(thrown, Throwable_detailMessage);
    const mj_object *thread = mj_decode(vm, t->object), *name = thread ? MJ_GET(thread, Thread_name) : NULL;
    mj_text text = {.pool = &vm->pool};
    mj_text_format(&text, "Exception %s%s", mj_class_binary_name(mj_class_of(thrown)), detail ? ": " : "");
    if (detail) mj_text_add_string(&text, detail);
    mj_text_add(&text, " [in thread \"");
    if (name) mj_text_add_string(&text, name);
    mj_text_add(&text, "\"]");
    cls->details->failure = mj_keep_text(&cls->details->arena, &text);

    /* After a shortage, asking for the trace would only be another. */
    mj_slot trace;
    if (vm->is_booted &&
        !(MJ_CLASS(vm, VirtualMachineError) && mj_is_instance(thrown, MJ_CLASS(vm, VirtualMachineError))) &&
        mj_call_known(t, MJ_METHOD_Throwable_getStackTrace, &trace, exception))
        cls->details->failure_trace = mj_roots_add(&cls->owner->roots, mj_decode(vm, trace.ref));
    mj_throw_object(t, mj_handle_get(exception));
}

/* Throws an ExceptionInInitializerError and returns it, or returns NULL if making it threw something else. */
static mj_object *throw_initialiser_error(mj_thread *t, const char *message)
{
    t->exception = 0;
    mj_throwable_throw(t, INITIALISER_ERROR, message, NULL);
    mj_object *error = mj_decode(t->vm, t->exception);
    return mj_symbol_is(mj_class_of(error)->name, INITIALISER_ERROR) ? error : NULL;
}

static MJ_COLD bool wrap_failure(mj_thread *t)
{
    if (mj_exception_is(t, MJ_KNOWN_Error)) return false;
    MJ_SCOPE(t);
    mj_handle cause = mj_handle_new(t, mj_exception_take(t));
    mj_object *error = throw_initialiser_error(t, NULL);
    if (error) MJ_SET(error, Throwable_cause, mj_handle_get(cause));
    return false;
}

static MJ_COLD bool throw_erroneous(mj_thread *t, const mj_class *cls)
{
    mj_object *cause = throw_initialiser_error(t, cls->details->failure);
    if (!cause) return false;
    const mj_object *trace = mj_handle_get(cls->details->failure_trace);
    if (trace) MJ_SET(cause, Throwable_stackTrace, trace);
    return mj_throw_wrapped(t, MJ_NO_CLASS, "Could not initialize class %s", mj_class_binary_name(cls));
}

static bool run_initialiser(mj_thread *t, const mj_class *cls)
{
    const mj_known *known = &t->vm->known;
    mj_method *initialiser = mj_class_declared_method(cls, known->clinit, known->void_descriptor);
    const mj_slot no_arguments = {0};
    return !initialiser || mj_call(t, initialiser, &no_arguments, NULL);
}

bool mj_class_initialise(mj_thread *t, mj_class *cls)
{
    if (cls->state == MJ_CLASS_INITIALISED) return true;
    mj_class_details *details = cls->details;
    if (details->initialiser == t) return true;
    MJ_LINKING(t);
    MJ_SCOPE(t);
    mj_handle_new(t, mj_mirror(cls));
    if (!mj_classes_have_stack(t) || !mj_class_link(t, cls)) return false;
    while (cls->state == MJ_CLASS_INITIALISING) mj_queue_wait(t, &details->waiting);
    if (cls->state == MJ_CLASS_INITIALISED) return true;
    if (cls->state == MJ_CLASS_ERRONEOUS) return throw_erroneous(t, cls);

    cls->state = MJ_CLASS_INITIALISING;
    details->initialiser = t;
    bool succeeded = assign_constants(t, cls) && initialise_supertypes(t, cls) && run_initialiser(t, cls);
    if (!succeeded) note_failure(t, cls);
    cls->state = succeeded ? MJ_CLASS_INITIALISED : MJ_CLASS_ERRONEOUS;
    details->initialiser = NULL;
    mj_queue_wake_all(&details->waiting);
    return succeeded || wrap_failure(t);
}
