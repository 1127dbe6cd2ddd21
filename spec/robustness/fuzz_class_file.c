/* A libFuzzer target: parses and verifies a class file, then asks of each accepted method all that the VM
 * would.
 * `./dev fuzz` builds and runs it. */
#include <stdlib.h>
#include <sys/mman.h>

#include "classfile/bytecode.h"
#include "classfile/descriptor.h"
#include "classfile/flow.h"

#define POOL_SIZE ((size_t)1 << 30)

enum { MOST_POINTS = 64 }; /* looked at in one method, since each costs a walk over it */

static mj_pool pool;

/* A made-up hierarchy, in which every class but Object extends Object, and odd lengths are interfaces. */
static mj_answer describe(void *object, const mj_symbol *name, const mj_symbol **super)
{
    *super = name == object ? NULL : object;
    return name != object && name->length % 2 ? MJ_ANSWER_YES : MJ_ANSWER_NO;
}

static mj_answer is_subclass(void *object, const mj_symbol *name, const mj_symbol *ancestor)
{
    return MJ_ANSWER_YES;
}

static mj_answer is_protected(void *object, const mj_symbol *owner, const mj_symbol *name,
                              const mj_symbol *descriptor)
{
    return MJ_ANSWER_NO;
}

/* The translator and the collector must agree on the depth of the stack. */
static void examine(mj_arena *arena, const mj_code *code)
{
    const mj_flow_point *shape = mj_flow_shape(arena, code);
    const mj_flow *flow = mj_flow_analyse(arena, code);
    char *letters = malloc((size_t)code->max_locals + code->max_stack);
    for (uint32_t pc = 0; pc < code->length; pc += 1 + code->length / MOST_POINTS) {
        if (!shape[pc].reached) continue;
        if (mj_flow_letters(flow, pc, letters) != shape[pc].depth) abort();
        const mj_symbol *name, *descriptor;
        mj_code_local(code, pc, 0, &name, &descriptor);
        mj_code_line(code, pc);
        mj_text message = {.pool = &pool};
        mj_flow_describe_null(code, pc, &message);
        mj_text_free(&message);
    }
    free(letters);
}

static void verify(const mj_classfile *file, const mj_member_info *method, const mj_hierarchy *hierarchy)
{
    mj_text text = {.pool = &pool};
    mj_text_add_method(&text, file->name->text, method->name->text, method->descriptor->text);
    mj_text_free(&text);
    if (method->access & (MJ_ACC_NATIVE | MJ_ACC_ABSTRACT)) return;
    mj_error error;
    const mj_code *code = mj_code_read(file, method, &error);
    if (code && mj_flow_verify(&pool, code, hierarchy, &error)) examine(file->arena, code);
}

static void exhausted(mj_pool *full)
{
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static mj_symbols symbols = {.pool = &pool};
    static mj_hierarchy hierarchy = {
        .describe = describe, .is_subclass = is_subclass, .is_protected = is_protected};
    if (!pool.start) {
        int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
        mj_pool_init(&pool, mmap(NULL, POOL_SIZE, PROT_READ | PROT_WRITE, flags, -1, 0), POOL_SIZE,
                     exhausted);
        hierarchy.context =
            (void *)mj_symbol_intern(&symbols, "java/lang/Object", strlen("java/lang/Object"));
    }

    mj_arena arena = {.pool = &pool};
    mj_error error;
    mj_classfile *file =
        mj_classfile_parse(&arena, &symbols, (mj_bytes){data, size}, NULL, MJ_PARSE_CHECKED, &error);
    for (size_t i = 0; file && i < file->method_count; i++) verify(file, &file->methods[i], &hierarchy);
    if (file) mj_classfile_release(file);
    mj_arena_free(&arena);
    if (symbols.count != 1) abort(); /* a symbol has leaked */
    return 0;
}
