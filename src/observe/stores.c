/* The writes that are made by a call and not by an instruction: Unsafe's, which VarHandles, atomics and
 * reflection are built on, and those of JNI, System.arraycopy, Arrays.fill and Array.set.
 *
 * But for JNI, the methods that do them cannot stop for the host. So, like every other write, each is told
 * from the probe before it, by reading the call's arguments. A call that is about to throw writes nothing.
 * The host may collect at each event, so objects are always reached through the arguments' slots. */
#include "classes/classes.h"
#include "classes/resolve.h"
#include "classfile/descriptor.h"
#include "core/event.h"
#include "interp/boxes.h"
#include "observe/marks.h"
#include "offheap/offheap.h"

#define UNSAFE "jdk/internal/misc/Unsafe"
#define OBJECT_AND_OFFSET "(Ljava/lang/Object;J"

typedef void writer(mj_thread *t, const mj_method *callee, mj_slot *args);

static int32_t length_of(mj_vm *vm, mj_ref array)
{
    return array ? mj_ref_length(vm, array) : -1;
}

/* ---- Arrays ---- */

bool mj_raise_array_write(mj_thread *t, mj_ref *array, int32_t index, mj_slot value)
{
    mj_vm *vm = t->vm;
    if (index < 0 || index >= length_of(vm, *array)) return false;
    mj_class *cls = mj_ref_class(vm, *array);
    char letter = cls->component->letter;
    if (letter == 'L' && value.ref && !mj_class_fits(mj_ref_class(vm, value.ref), cls->component))
        return false;
    mj_raise(t, &(mj_event){.kind = MJ_EVENT_ARRAY_WRITE,
                            .cls = cls,
                            .object = array,
                            .size = mj_object_size(mj_handle_get(array)),
                            .index = index,
                            .value = mj_element_get(vm, *array, index),
                            .new_value = mj_value_of_slot(value, letter)});
    return true;
}

static char element_letter(mj_vm *vm, mj_ref array)
{
    return mj_ref_class(vm, array)->component->letter;
}

static void write_copy(mj_thread *t, const mj_method *callee, mj_slot *args)
{
    mj_vm *vm = t->vm;
    mj_ref *source = &args[0].ref, *target = &args[2].ref;
    int32_t from = args[1].i, to = args[3].i, count = args[4].i;
    if ((from | to) < 0 || count <= 0 || (int64_t)from + count > length_of(vm, *source) ||
        (int64_t)to + count > length_of(vm, *target) ||
        element_letter(vm, *source) != element_letter(vm, *target))
        return;
    for (int32_t i = 0; i < count; i++)
        if (!mj_raise_array_write(t, target, to + i, mj_slot_of_value(mj_element_get(vm, *source, from + i))))
            return;
}

static void write_fill(mj_thread *t, const mj_method *callee, mj_slot *args)
{
    bool is_whole = mj_descriptor_count(callee->descriptor->text) == 2;
    int32_t length = length_of(t->vm, args[0].ref);
    int32_t from = is_whole ? 0 : args[1].i, to = is_whole ? length : args[2].i;
    if (from < 0 || to > length) return;
    for (int32_t i = from; i < to; i++) mj_raise_array_write(t, &args[0].ref, i, args[is_whole ? 1 : 3]);
}

static void write_element(mj_thread *t, const mj_method *callee, mj_slot *args)
{
    if (length_of(t->vm, args[0].ref) < 0) return;
    char given = mj_type_letter(callee->descriptor->text + strlen("(Ljava/lang/Object;I"));
    char wanted = element_letter(t->vm, args[0].ref);
    mj_slot value = args[2];
    if (given == 'L' && wanted != 'L' && value.ref) given = mj_unbox(mj_object_at(t->vm, value.ref), &value);
    if (given == wanted || (given != 'L' && wanted != 'L' && mj_widen(&value, given, wanted)))
        mj_raise_array_write(t, &args[0].ref, args[1].i, value);
}

/* ---- Unsafe ---- */

/* Bytes that are about to be put into an object. They need not line up with its fields or elements. */
typedef struct store {
    mj_ref *object;
    size_t offset, size;
    const void *bytes;
    bool is_bulk; /* it writes all that it covers */
} store;

/* What a field or element will hold. Returns false if the store misses it, or covers it only to put back
 * what is there, as one that changes a byte by exchanging a whole word does. */
static bool overlay(const store *put, size_t offset, char letter, mj_slot *value)
{
    size_t size = (size_t)mj_type_size(letter);
    size_t from = MJ_MAX(offset, put->offset), to = MJ_MIN(offset + size, put->offset + put->size);
    if (from >= to) return false;
    const char *old = (const char *)mj_handle_get(put->object) + offset;
    mj_slot bytes = {0};
    memcpy(&bytes, old, size);
    memcpy((char *)&bytes + (from - offset), (const char *)put->bytes + (from - put->offset), to - from);
    *value = letter == 'L' ? bytes : mj_primitive_read(&bytes, letter);
    return put->is_bulk || size == put->size || memcmp(&bytes, old, size) != 0;
}

static void store_in_fields(mj_thread *t, const store *put, const mj_class *cls, bool is_static)
{
    for (mj_field *field = cls->fields; field < cls->fields + cls->field_count; field++) {
        mj_slot value;
        if (!field->info || !(field->access & MJ_ACC_STATIC) == is_static ||
            !overlay(put, field->offset, field->letter, &value))
            continue;
        mj_raise(t, &(mj_event){.kind = MJ_EVENT_FIELD_WRITE,
                                .cls = field->holder,
                                .field = field,
                                .object = is_static ? NULL : put->object,
                                .value = mj_field_get(field, *put->object),
                                .new_value = mj_value_of_slot(value, field->letter)});
    }
}

static void store_in_elements(mj_thread *t, const store *put, const mj_class *cls)
{
    if (put->offset < MJ_ARRAY_BASE) return;
    size_t length = (size_t)length_of(t->vm, *put->object), start = put->offset - MJ_ARRAY_BASE;
    size_t last = (start + put->size - 1) >> cls->element_shift;
    for (size_t i = start >> cls->element_shift; i <= last && i < length; i++) {
        mj_slot value;
        if (overlay(put, MJ_ARRAY_BASE + (i << cls->element_shift), cls->component->letter, &value))
            mj_raise_array_write(t, put->object, (int32_t)i, value);
    }
}

static void raise_store(mj_thread *t, const store *put)
{
    const mj_class *cls = mj_ref_class(t->vm, *put->object), *mirrored = mj_ref_mirrored(t->vm, *put->object);
    if (mj_class_is_array(cls)) store_in_elements(t, put, cls);
    if (mirrored) store_in_fields(t, put, mirrored, true);
    for (; cls; cls = cls->super) store_in_fields(t, put, cls, false);
}

void mj_observe_write(mj_thread *t, mj_handle object, size_t offset, const void *bytes, size_t size)
{
    if (size && !t->is_exempt) raise_store(t, &(store){object, offset, size, bytes, true});
}

/* The arguments are the Unsafe, an object, an offset, the value that is expected if any, and the value. */
static void write_unsafely(mj_thread *t, const mj_method *callee, mj_slot *args)
{
    if (!args[1].ref) return;
    char letter = mj_type_letter(callee->descriptor->text + strlen(OBJECT_AND_OFFSET));
    const mj_slot *first = args + 4, *last = args + callee->arg_slots - mj_type_slots(letter);
    store put = {&args[1].ref, args[2].bits, (size_t)mj_type_size(letter), last, false};
    mj_slot found = {0};
    memcpy(&found, (const char *)mj_handle_get(put.object) + put.offset, put.size);
    if (first != last && memcmp(&found, first, put.size) != 0) return;
    if (mj_starts_with(callee->name->text, "getAndAdd")) {
        found.bits += last->bits;
        put.bytes = &found;
    }
    raise_store(t, &put);
}

/* Room for the bytes of a bulk write to `place`, an object and an offset. NULL unless they fit in one. */
static char *bulk_new(mj_thread *t, const mj_slot *place, uint64_t size)
{
    if (!place[0].ref || !size || size > mj_object_size(mj_object_at(t->vm, place[0].ref))) return NULL;
    return mj_pool_try_alloc(&t->vm->pool, size);
}

static void bulk_write(mj_thread *t, mj_slot *place, const char *bytes, uint64_t size)
{
    mj_observe_write(t, &place[0].ref, place[1].bits, bytes, size);
    mj_pool_free(&t->vm->pool, bytes, size);
}

/* The arguments are the Unsafe, a place, a size and a byte. */
static void write_set_memory(mj_thread *t, const mj_method *callee, mj_slot *args)
{
    uint64_t size = args[4].bits;
    char *bytes = bulk_new(t, args + 1, size);
    if (bytes) bulk_write(t, args + 1, memset(bytes, args[6].i, size), size);
}

/* The arguments are the Unsafe, two places and a size, and perhaps the width of units to reverse. */
static void write_copy_memory(mj_thread *t, const mj_method *callee, mj_slot *args)
{
    uint64_t size = args[7].bits, unit = callee->arg_slots > 9 ? args[9].bits : 1;
    if (!args[1].ref && !mj_offheap_allows(t->vm, args[2].bits, size)) return;
    char *bytes = bulk_new(t, args + 4, size);
    if (!bytes) return;
    const char *source = (const char *)((uintptr_t)mj_decode(t->vm, args[1].ref) + args[2].bits);
    for (uint64_t i = 0; i < size; i++) bytes[i] = source[i ^ (unit - 1)];
    bulk_write(t, args + 4, bytes, size);
}

/* ---- Calls ---- */

static const struct {
    const char *owner, *name, *descriptor; /* of the last two, the start */
    writer *write;
} writers[] = {
    {UNSAFE, "put", OBJECT_AND_OFFSET, write_unsafely},
    {UNSAFE, "compareAnd", OBJECT_AND_OFFSET, write_unsafely},
    {UNSAFE, "weakCompareAnd", OBJECT_AND_OFFSET, write_unsafely},
    {UNSAFE, "getAndAdd", OBJECT_AND_OFFSET, write_unsafely},
    {UNSAFE, "setMemory0", "(", write_set_memory},
    {UNSAFE, "copyMemory0", "(", write_copy_memory},
    {UNSAFE, "copySwapMemory0", "(", write_copy_memory},
    {"java/lang/System", "arraycopy", "(", write_copy},
    {"java/util/Arrays", "fill", "(", write_fill},
    {"java/lang/reflect/Array", "set", "(", write_element},
};

static writer *writer_called(const mj_class *user, const mj_bytecode *bytecode)
{
    if (bytecode->opcode != JVM_OPC_invokevirtual && bytecode->opcode != JVM_OPC_invokestatic) return NULL;
    mj_member_ref member = mj_constant_member(user->file, bytecode->index);
    for (size_t i = 0; i < MJ_COUNT(writers); i++)
        if (mj_starts_with(member.name->text, writers[i].name) &&
            mj_starts_with(member.descriptor->text, writers[i].descriptor) &&
            mj_symbol_is(mj_constant_name(user->file, member.owner_index), writers[i].owner))
            return writers[i].write;
    return NULL;
}

bool mj_call_may_write(const mj_class *user, const mj_bytecode *bytecode, mj_event_kind kind)
{
    writer *write = writer_called(user, bytecode);
    return kind == MJ_EVENT_FIELD_WRITE ? write == write_unsafely : write != NULL;
}

bool mj_raise_call_writes(mj_thread *t, const mj_bytecode *bytecode, mj_slot *operands_end)
{
    const mj_method *method = t->frame->method;
    bool is_static = bytecode->opcode == JVM_OPC_invokestatic;
    const mj_use use = {is_static ? MJ_REF_INVOKE_STATIC : MJ_REF_INVOKE_VIRTUAL, method->holder, method};
    const mj_method *callee = mj_resolve_method(t, &use, bytecode->index);
    if (!callee) return false;
    /* Otherwise its bytecode runs, as an intrinsic's does at its first call, and tells of its own writes. */
    if (callee->intrinsic || callee->access & MJ_ACC_NATIVE)
        writer_called(method->holder, bytecode)(t, callee, operands_end - callee->arg_slots);
    return true;
}
