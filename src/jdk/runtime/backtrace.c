#include "jdk/runtime/backtrace.h"

#include "classes/classes.h"
#include "classes/modules.h"
#include "classes/strings.h"
#include "classfile/flow.h"
#include "heap/heap.h"
#include "interp/frames.h"

enum {
    USUAL_DEPTH = 32,
    RESERVED_DEPTH = 32, /* as in HotSpot's preallocated errors */
    CHUNK_DEPTH = 32,    /* HotSpot keeps this many frames in five arrays, */
    CHUNK_SIZE = 680,    /* which take this many bytes */
};

/* ---- Copying frames ---- */

static void keep_loaded(mj_thread *t, mj_backtrace *trace, const mj_class *cls)
{
    if (cls->owner->is_permanent) return;
    for (size_t i = trace->keeper_count; i-- > 0;)
        if (mj_class_of_handle(&trace->keepers[i])->owner == cls->owner) return;
    mj_handle_new(t, mj_mirror(cls));
    trace->keeper_count++;
}

mj_backtrace mj_backtrace_capture(mj_thread *t, mj_frame *frame, size_t limit, bool with_hidden)
{
    mj_backtrace trace = {.keepers = mj_scope_open(t)};
    bool under_hidden = false;
    MJ_VEC_RESERVE(&t->vm->pool, &trace.entries, USUAL_DEPTH);
    for (frame = mj_frame_java(frame); frame && trace.entries.count < limit;
         frame = mj_frame_java(frame->caller)) {
        if (!with_hidden && mj_method_is_hidden(frame->method)) {
            under_hidden = true;
            continue;
        }
        mj_backtrace_entry entry = {(uint32_t)(uintptr_t)frame->method, mj_frame_pc(frame), under_hidden};
        MJ_VEC_PUSH(&t->vm->pool, &trace.entries, entry);
        keep_loaded(t, &trace, frame->method->holder);
    }
    return trace;
}

void mj_backtrace_free(mj_vm *vm, mj_backtrace *trace)
{
    MJ_VEC_FREE(&vm->pool, &trace->entries);
}

/* ---- Backtraces ---- */

static size_t depth_limit(const mj_vm *vm)
{
    int64_t limit = MJ_OPTION(vm, MaxJavaStackTraceDepth);
    return limit > 0 ? (size_t)limit : SIZE_MAX;
}

mj_backtrace_entry *mj_backtrace_entries(const mj_object *throwable)
{
    const mj_object *backtrace = MJ_GET(throwable, Throwable_backtrace);
    if (mj_class_of(backtrace)->shape == MJ_SHAPE_REF_ARRAY) backtrace = mj_array_load(backtrace, 0);
    return MJ_ELEMENTS(mj_backtrace_entry, backtrace);
}

/* The length that makes the entries, with any keepers, weigh what HotSpot's backtrace does. */
static int32_t padded_length(size_t depth, size_t keeper_count)
{
    size_t size = MJ_MAX((depth + CHUNK_DEPTH - 1) / CHUNK_DEPTH, 1) * CHUNK_SIZE - MJ_ARRAY_BASE;
    if (keeper_count) size -= mj_align_up(MJ_ARRAY_BASE + (keeper_count + 1) * sizeof(mj_ref), 8);
    return (int32_t)(size / sizeof(mj_backtrace_entry));
}

/* Leaves the backtrace null, with nothing thrown, if there is no room. */
static void make_room(mj_thread *t, mj_handle throwable, size_t depth, size_t keeper_count)
{
    MJ_SCOPE(t);
    mj_object *backtrace =
        mj_array_try_new(t, t->vm->known.primitive_arrays['J'], padded_length(depth, keeper_count));
    if (backtrace && keeper_count) {
        mj_handle entries = mj_handle_new(t, backtrace);
        mj_class *objects = mj_class_array_of(t, MJ_CLASS(t->vm, Object));
        t->exception = 0;
        backtrace = objects ? mj_array_try_new(t, objects, (int32_t)keeper_count + 1) : NULL;
        if (backtrace) mj_array_store(backtrace, 0, mj_handle_get(entries));
    }
    MJ_SET(mj_handle_get(throwable), Throwable_backtrace, backtrace);
    MJ_VALUE(int32_t, mj_handle_get(throwable), Throwable_depth) = 0;
}

static void store_trace(mj_object *throwable, const mj_backtrace *trace)
{
    mj_object *backtrace = MJ_GET(throwable, Throwable_backtrace);
    if (!backtrace) return;
    memcpy(mj_backtrace_entries(throwable), trace->entries.items,
           trace->entries.count * sizeof(mj_backtrace_entry));
    mj_store_many(backtrace, MJ_ARRAY_BASE + sizeof(mj_ref), trace->keepers, trace->keeper_count);
    MJ_VALUE(int32_t, throwable, Throwable_depth) = (int32_t)trace->entries.count;
}

void mj_backtrace_fill(mj_thread *t, mj_handle throwable, mj_frame *frame)
{
    MJ_SCOPE(t);
    mj_backtrace trace = mj_backtrace_capture(t, frame, depth_limit(t->vm), false);
    make_room(t, throwable, trace.entries.count, trace.keeper_count);
    store_trace(mj_handle_get(throwable), &trace);
    mj_backtrace_free(t->vm, &trace);
}

bool mj_backtrace_reserve(mj_thread *t, mj_handle throwable)
{
    make_room(t, throwable, RESERVED_DEPTH, RESERVED_DEPTH);
    return MJ_GET(mj_handle_get(throwable), Throwable_backtrace) != NULL;
}

void mj_backtrace_fill_reserved(mj_thread *t, mj_object *throwable)
{
    MJ_SCOPE(t);
    /* HotSpot shows hidden frames in these traces. */
    mj_backtrace trace =
        mj_backtrace_capture(t, t->frame, MJ_MIN(depth_limit(t->vm), (size_t)RESERVED_DEPTH), true);
    store_trace(throwable, &trace);
    mj_backtrace_free(t->vm, &trace);
}

static mj_frame *skip_own_frames(mj_frame *frame, const mj_class *cls, const char *name)
{
    while (frame && mj_symbol_is(frame->method->name, name) &&
           mj_class_is_subtype(cls, frame->method->holder))
        frame = mj_frame_java(frame->caller);
    return frame;
}

MJ_EXPORT void JVM_FillInStackTrace(JNIEnv *env, mj_handle throwable)
{
    MJ_ENTER_VM(env);
    const mj_class *cls = mj_class_of(mj_handle_get(throwable));
    mj_frame *frame = skip_own_frames(mj_frame_java(t->frame), cls, "fillInStackTrace");
    mj_backtrace_fill(t, throwable, skip_own_frames(frame, cls, "<init>"));
}

bool mj_backtrace_describe_null(const mj_object *throwable, mj_text *message)
{
    const mj_vm *vm = mj_vm_of(throwable);
    if (!MJ_OPTION(vm, ShowCodeDetailsInExceptionMessages) || !MJ_VALUE(int32_t, throwable, Throwable_depth))
        return false;
    mj_backtrace_entry top = mj_backtrace_entries(throwable)[0];
    const mj_code *code = top.under_hidden ? NULL : mj_method_code(mj_backtrace_method(vm, top));
    return code && mj_flow_describe_null(code, (uint32_t)top.pc, message);
}

MJ_EXPORT mj_handle JVM_GetExtendedNPEMessage(JNIEnv *env, mj_handle exception)
{
    MJ_ENTER_VM(env);
    mj_text message = {.pool = &t->vm->pool};
    bool is_known = mj_backtrace_describe_null(mj_handle_get(exception), &message);
    const mj_object *string = is_known ? mj_string_from_utf8(t, message.data, message.length) : NULL;
    mj_text_free(&message);
    return mj_local_ref(t, string);
}

/* ---- StackTraceElement ---- */

/* Stores an interned string, unless `text` is NULL. */
static bool set_text(mj_thread *t, mj_handle element, mj_known_field_id field, const char *text)
{
    if (!text) return true;
    const mj_object *string = mj_string_intern_utf8(t, text, strlen(text));
    if (string) mj_store(mj_handle_get(element), t->vm->known.offsets[field], string);
    return string != NULL;
}

bool mj_backtrace_element_fill(mj_thread *t, mj_handle element, mj_method *method, int32_t pc)
{
    const mj_class *cls = method->holder;
    const mj_object *loader = mj_handle_get(cls->loader->object);
    mj_object *object = mj_handle_get(element);
    MJ_SET(object, StackTraceElement_declaringClassObject, mj_mirror(cls));
    MJ_SET(object, StackTraceElement_classLoaderName, loader ? MJ_GET(loader, ClassLoader_name) : NULL);
    MJ_VALUE(int32_t, object, StackTraceElement_lineNumber) = mj_method_line(method, pc);

    const mj_symbol *file = mj_class_source_file(cls);
    return set_text(t, element, MJ_FIELD_StackTraceElement_declaringClass, mj_class_binary_name(cls)) &&
           set_text(t, element, MJ_FIELD_StackTraceElement_methodName, method->name->text) &&
           set_text(t, element, MJ_FIELD_StackTraceElement_fileName, file ? file->text : NULL) &&
           set_text(t, element, MJ_FIELD_StackTraceElement_moduleName, mj_class_module_name(cls)) &&
           set_text(t, element, MJ_FIELD_StackTraceElement_moduleVersion, mj_class_module_version(cls));
}

mj_object *mj_backtrace_elements(mj_thread *t, const mj_backtrace *trace)
{
    MJ_SCOPE(t);
    mj_handle elements =
        mj_local_ref(t, mj_known_array_new(t, MJ_KNOWN_StackTraceElement, trace->entries.count));
    if (!elements) return NULL;
    mj_handle element = mj_handle_new(t, NULL);
    for (size_t i = 0; i < trace->entries.count; i++) {
        mj_backtrace_entry entry = trace->entries.items[i];
        *element = mj_encode(mj_known_object_new(t, MJ_KNOWN_StackTraceElement));
        if (!*element || !mj_backtrace_element_fill(t, element, mj_backtrace_method(t->vm, entry), entry.pc))
            return NULL;
        mj_array_store(mj_handle_get(elements), (int32_t)i, mj_handle_get(element));
    }
    return mj_handle_get(elements);
}

MJ_EXPORT void JVM_InitStackTraceElementArray(JNIEnv *env, mj_handle elements, mj_handle throwable)
{
    MJ_ENTER_VM(env);
    int32_t depth = MJ_VALUE(int32_t, mj_handle_get(throwable), Throwable_depth);
    if (mj_handle_get(elements)->length != depth) {
        mj_throw(t, "java/lang/IndexOutOfBoundsException", NULL);
        return;
    }
    for (int32_t i = 0; i < depth; i++) {
        MJ_SCOPE(t);
        mj_backtrace_entry entry = mj_backtrace_entries(mj_handle_get(throwable))[i];
        mj_handle element = mj_handle_new(t, mj_array_load(mj_handle_get(elements), i));
        if (!mj_backtrace_element_fill(t, element, mj_backtrace_method(t->vm, entry), entry.pc)) return;
    }
}
