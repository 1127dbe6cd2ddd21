/* A libFuzzer target: parses and verifies a class file, then asks of it all that the VM would. */
#include <stdlib.h>
#include <sys/mman.h>

#include "classfile/bytecode.h"
#include "classfile/descriptor.h"
#include "classfile/flow.h"

#define POOL_SIZE ((size_t)1 << 30)

enum { MOST_POINTS = 64 }; /* looked at in one method, since each costs a walk over it */

static mj_pool pool;

/* These stand in for base/arena.c, so that ASan knows where each block ends. */

struct mj_arena_chunk {
    struct mj_arena_chunk *next;
    void *block;
};

void *mj_arena_alloc(mj_arena *arena, size_t size)
{
    struct mj_arena_chunk *added = malloc(sizeof *added);
    *added = (struct mj_arena_chunk){.next = arena->chunks, .block = calloc(1, size)};
    arena->chunks = added;
    return added->block;
}

void *mj_arena_copy(mj_arena *arena, const void *data, size_t size)
{
    return size ? memcpy(mj_arena_alloc(arena, size), data, size) : mj_arena_alloc(arena, 0);
}

void mj_arena_free(mj_arena *arena)
{
    for (struct mj_arena_chunk *each; (each = arena->chunks); free(each)) {
        arena->chunks = each->next;
        free(each->block);
    }
}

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

static bool is_superclass(void *object, const mj_symbol *name)
{
    return name == object;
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

/* The readers of descriptors trust the parser, so they must end exactly where an accepted one does. */
static void read_descriptor(const mj_symbol *name, const mj_symbol *descriptor)
{
    mj_text text = {.pool = &pool};
    const char *last = descriptor->text;
    if (*last == '(') {
        if (mj_descriptor_slots(last) < mj_descriptor_count(last)) abort();
        mj_text_add_method(&text, NULL, name->text, last);
        last = mj_descriptor_result(last);
    }
    mj_text_add_type(&text, last);
    mj_text_free(&text);
    if (mj_type_end(last) != descriptor->text + descriptor->length) abort();
}

static void read_constants(const mj_classfile *file)
{
    for (uint16_t i = 1; i < file->constant_count; i++) {
        mj_constant_tag tag = mj_constant_tag_at(file, i);
        bool is_dynamic = tag == MJ_CONSTANT_DYNAMIC || tag == MJ_CONSTANT_INVOKE_DYNAMIC;
        if (tag == MJ_CONSTANT_METHOD_TYPE) read_descriptor(file->name, mj_constant_name(file, i));
        if (!is_dynamic && (tag < MJ_CONSTANT_FIELDREF || tag > MJ_CONSTANT_INTERFACE_METHODREF)) continue;
        mj_member_ref member = mj_constant_member(file, i);
        read_descriptor(member.name, member.descriptor);
        if (!is_dynamic) continue;
        uint16_t handle = mj_read_u16(mj_bootstrap_method(file, member.owner_index));
        if (mj_constant_tag_at(file, handle) != MJ_CONSTANT_METHOD_HANDLE) abort();
    }
}

static void read_attributes(const mj_classfile *file, const uint8_t *attributes)
{
    mj_attribute_symbol(file, attributes, "Signature");
    mj_has_annotation(file, attributes, "Ljava/lang/Deprecated;");
}

static void verify(const mj_classfile *file, const mj_member_info *method, const mj_hierarchy *hierarchy)
{
    if (method->access & (MJ_ACC_NATIVE | MJ_ACC_ABSTRACT)) return;
    mj_error error;
    const mj_code *code = mj_code_read(file, method, &error);
    if (code && mj_flow_verify(&pool, code, hierarchy, &error)) examine(file->arena, code);
}

static void read_file(const mj_classfile *file, const mj_hierarchy *hierarchy)
{
    read_constants(file);
    read_attributes(file, file->attributes);
    mj_attribute_symbol(file, file->attributes, "SourceFile");
    for (int i = 0; i < file->field_count + file->method_count; i++) {
        bool is_method = i >= file->field_count;
        const mj_member_info *member = is_method ? &file->methods[i - file->field_count] : &file->fields[i];
        read_descriptor(member->name, member->descriptor);
        read_attributes(file, member->attributes);
        if (is_method) verify(file, member, hierarchy);
    }
}

static void exhausted(mj_pool *full)
{
    abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static mj_symbols symbols = {.pool = &pool};
    static mj_hierarchy hierarchy = {.describe = describe,
                                     .is_subclass = is_subclass,
                                     .is_superclass = is_superclass,
                                     .is_protected = is_protected};
    if (!pool.start) {
        int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
        mj_pool_init(&pool, mmap(NULL, POOL_SIZE, PROT_READ | PROT_WRITE, flags, -1, 0), POOL_SIZE,
                     exhausted);
        hierarchy.context =
            (void *)mj_symbol_intern(&symbols, "java/lang/Object", strlen("java/lang/Object"));
    }

    mj_arena arena = {.pool = &pool};
    mj_error error;
    unsigned mode = size % 2 ? MJ_PARSE_ANY_NAMES : 0;
    mj_classfile *file = mj_classfile_parse(&arena, &symbols, (mj_bytes){data, size}, NULL, mode, &error);
    if (file) {
        read_file(file, &hierarchy);
        mj_classfile_release(file);
    }
    mj_arena_free(&arena);
    if (symbols.count != 1) abort(); /* a symbol has leaked */
    return 0;
}
