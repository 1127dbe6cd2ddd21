/* From Java into a library: finding a native method's function, and calling it. */
#include <ffi.h>
#include <unictype.h>

#include "classes/strings.h"
#include "classfile/descriptor.h"
#include "core/upcalls.h"
#include "interp/boxes.h"
#include "jdk/jni/functions.h"
#include "jdk/native/native.h"
#include "offheap/offheap.h"

enum { LEADING_ARGUMENTS = 2 }; /* the JNIEnv, and the receiver or class */

typedef struct mj_jni_binding {
    void *function;
    bool takes_words;  /* it can be called as a word_function */
    bool takes_double; /* or as a double_function */
    ffi_cif cif;       /* prepared when the method is first called */
} binding;

/* libffi works out where each argument goes on every call, which takes longer than most natives do. So
 * those whose arguments and result all travel in integer registers are called directly, and so are
 * functions of one double, as most of StrictMath is. */
enum { REGISTER_WORDS = 6 };
typedef uint64_t word_function(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);
typedef double double_function(uint64_t, uint64_t, double);

static binding *binding_of(mj_method *method)
{
    if (!method->jni) method->jni = MJ_ARENA_NEW(&method->holder->owner->arena, binding);
    return method->jni;
}

void mj_jni_set_function(mj_method *method, void *function)
{
    binding_of(method)->function = function;
}

/* ---- Finding the function ---- */

static void add_mangled(mj_text *name, const char *text, size_t length)
{
    size_t size = (length + 1) * sizeof(uint16_t);
    uint16_t *units = mj_pool_alloc(name->pool, size);
    size_t count = mj_utf8_decode(text, length, units);
    for (size_t i = 0; i < count; i++) {
        switch (units[i]) {
        case '/': mj_text_add(name, "_"); break;
        case '_': mj_text_add(name, "_1"); break;
        case ';': mj_text_add(name, "_2"); break;
        case '[': mj_text_add(name, "_3"); break;
        default:
            if (units[i] < 0x80 && uc_is_alnum(units[i]))
                mj_text_add_unit(name, units[i]);
            else
                mj_text_format(name, "_0%04x", units[i]);
        }
    }
    mj_pool_free(name->pool, units, size);
}

static void add_function_name(mj_text *name, const mj_method *method, bool with_parameters)
{
    mj_text_add(name, "Java_");
    add_mangled(name, method->holder->name->text, method->holder->name->length);
    mj_text_add(name, "_");
    add_mangled(name, method->name->text, method->name->length);
    if (!with_parameters) return;
    const char *parameters = method->descriptor->text + 1;
    mj_text_add(name, "__");
    add_mangled(name, parameters, (size_t)(mj_descriptor_result(method->descriptor->text) - 1 - parameters));
}

typedef void *function_search(mj_thread *t, const mj_loader *loader, const char *name);

static void *search_libjava(mj_thread *t, const mj_loader *loader, const char *name)
{
    return loader == t->vm->boot_loader ? mj_libjava_symbol(name) : NULL;
}

static void *search_loader(mj_thread *t, const mj_loader *loader, const char *name)
{
    MJ_SCOPE(t);
    mj_slot address;
    mj_handle string = mj_local_ref(t, mj_string_new(t, name));
    if (!string || !mj_call_known(t, MJ_METHOD_ClassLoader_findNative, &address, loader->object, string))
        return NULL;
    return (void *)address.j;
}

/* Tries the short name and then the long one. */
static void *search_names(mj_thread *t, const mj_method *method, function_search *search)
{
    void *function = NULL;
    for (int is_long = 0; is_long < 2 && !function && !t->exception; is_long++) {
        mj_text name = {.pool = &t->vm->pool};
        add_function_name(&name, method, is_long);
        function = search(t, method->holder->loader, name.data);
        mj_text_free(&name);
    }
    return function;
}

static bool find_function(mj_thread *t, mj_method *method)
{
    /* Both names are tried in libjava first, since early in boot no loader can be asked. */
    void *function = search_names(t, method, search_libjava);
    if (!function) function = search_names(t, method, search_loader);
    if (function) {
        mj_jni_set_function(method, function);
        return true;
    }
    if (t->exception) return false;
    mj_text message = {.pool = &t->vm->pool};
    mj_text_add(&message, "'");
    mj_text_add_method(&message, method->holder->name->text, method->name->text, method->descriptor->text);
    mj_text_add(&message, "'");
    return mj_throw_text(t, "java/lang/UnsatisfiedLinkError", &message);
}

/* ---- Calling it ---- */

static ffi_type *ffi_type_of(char letter)
{
    switch (letter) {
    case 'V': return &ffi_type_void;
    case 'Z': return &ffi_type_uint8;
    case 'B': return &ffi_type_sint8;
    case 'C': return &ffi_type_uint16;
    case 'S': return &ffi_type_sint16;
    case 'I': return &ffi_type_sint32;
    case 'J': return &ffi_type_sint64;
    case 'F': return &ffi_type_float;
    case 'D': return &ffi_type_double;
    default: return &ffi_type_pointer;
    }
}

static void prepare_cif(mj_method *method)
{
    const char *descriptor = method->descriptor->text;
    unsigned count = LEADING_ARGUMENTS + (unsigned)mj_descriptor_count(descriptor);
    ffi_type **types = MJ_ARENA_ARRAY(&method->holder->owner->arena, ffi_type *, count);
    types[0] = types[1] = &ffi_type_pointer;
    ffi_type **next = types + LEADING_ARGUMENTS;
    for (const char *p = descriptor + 1; *p != ')'; p = mj_type_end(p)) *next++ = ffi_type_of(*p);
    method->jni->takes_words = count <= REGISTER_WORDS && method->result != 'F' && method->result != 'D';
    for (unsigned i = 0; i < count; i++)
        method->jni->takes_words &= types[i] != &ffi_type_float && types[i] != &ffi_type_double;
    method->jni->takes_double = mj_symbol_is(method->descriptor, "(D)D");
    if (ffi_prep_cif(&method->jni->cif, FFI_DEFAULT_ABI, count, ffi_type_of(method->result), types) != FFI_OK)
        mj_vm_fail(mj_vm_of(method), "libffi cannot call %s%s", method->name->text, descriptor);
}

/* libffi reads a narrow value from the start of its word, which is where a little-endian int has it. */
static uint64_t call_with(binding *bound, uint64_t *words)
{
    if (bound->takes_words)
        return ((word_function *)bound->function)(words[0], words[1], words[2], words[3], words[4], words[5]);
    if (bound->takes_double)
        return (mj_slot){.d = ((double_function *)bound->function)(words[0], words[1], (mj_slot){words[2]}.d)}
            .bits;
    void *values[bound->cif.nargs];
    for (unsigned i = 0; i < bound->cif.nargs; i++) values[i] = &words[i];
    uint64_t returned = 0;
    ffi_call(&bound->cif, FFI_FN(bound->function), &returned, values);
    return returned;
}

/* Runs the library's code, with local references of its own. */
static mj_slot run_function(mj_thread *t, binding *bound, uint64_t *words)
{
    mj_jni_state state = {.frame.start = mj_scope_open(t)}, *outer = t->jni_state;
    uint32_t critical_depth = t->critical_depth;
    t->jni = &mj_jni_functions;
    t->jni_state = &state;
    t->native_depth++;
    mj_slot returned = {.bits = call_with(bound, words)};
    t->native_depth--;
    t->jni_state = outer;
    t->critical_depth = critical_depth; /* a native may throw without releasing its arrays */
    if (state.holes.items) MJ_VEC_FREE(&t->vm->pool, &state.holes);
    if (state.outer_frames.items) MJ_VEC_FREE(&t->vm->pool, &state.outer_frames);
    return returned;
}

MJ_BUILTIN(call_function)
{
    mj_method *method = t->frame->method;
    binding *bound = method->jni;
    if (MJ_UNLIKELY(!bound->function) && !find_function(t, method)) return false;

    uint64_t words[LEADING_ARGUMENTS + UINT8_MAX];
    memset(words, 0, REGISTER_WORDS * sizeof *words);
    words[0] = (uintptr_t)mj_env_of(t);
    words[1] =
        (uintptr_t)(mj_method_is_static(method) ? mj_handle_new(t, mj_mirror(method->holder)) : &args++->ref);
    for (unsigned i = LEADING_ARGUMENTS; i < bound->cif.nargs; i++) {
        const ffi_type *type = bound->cif.arg_types[i];
        bool is_reference = type == &ffi_type_pointer;
        words[i] = !is_reference ? args->bits : args->ref ? (uintptr_t)&args->ref : 0;
        args += !is_reference && type->size == sizeof(int64_t) ? 2 : 1;
    }

    mj_slot returned = run_function(t, bound, words);
    if (!mj_offheap_settle(t) || t->exception) return false;
    if (method->result == 'L') returned.bits = returned.bits ? *(mj_handle)returned.bits : 0;
    if (method->result == 'Z') returned.bits = (uint8_t)returned.bits != 0;
    if (method->result == 'B' || method->result == 'C' || method->result == 'S')
        returned = mj_primitive_read(&returned, method->result);
    if (method->result != 'V') *result = returned;
    return true;
}

bool mj_jni_bind(mj_thread *t, mj_method *method)
{
    if (!binding_of(method)->function && !find_function(t, method)) return false;
    if (!method->jni->cif.nargs) prepare_cif(method);
    method->builtin = call_function;
    return true;
}
