/* Heap dumps in the HPROF 1.0.2 format, with 8-byte identifiers. Every number is big-endian.
 *
 *     header | names | classes | frames and stack traces | segments of roots, classes and objects | end
 *
 * An object's identifier is its offset in the VM's range, and a class's is that of its mirror. */
#include <errno.h>
#include <sys/stat.h>

#include "classfile/descriptor.h"
#include "core/upcalls.h"
#include "heap/walk.h"
#include "interp/frames.h"
#include "moonjar/files.h"
#include "moonjar/memory.h"
#include "moonjar/placement.h"
#include "threads/monitor.h"

enum { NAME = 1, LOAD_CLASS = 2, FRAME = 4, TRACE = 5, SEGMENT = 0x1C, END = 0x2C };

/* What a segment holds. */
enum {
    ROOT_GLOBAL = 1,
    ROOT_FRAME = 3,
    ROOT_CLASS = 5,
    ROOT_THREAD_BLOCK = 6,
    ROOT_MONITOR = 7,
    ROOT_THREAD = 8,
    ROOT_UNKNOWN = 0xFF,
    CLASS = 0x20,
    INSTANCE = 0x21,
    REF_ARRAY = 0x22,
    PRIMITIVE_ARRAY = 0x23,
};

enum {
    ID_SIZE = 8,
    EMPTY_TRACE = 1,  /* the trace of every object; a thread's is this plus its id */
    NATIVE_LINE = -3, /* the line of a native method */
};

/* A segment's length has 32 bits. So one is closed past the first size, and an array is cut at the second. */
#define SEGMENT_SIZE (256 * MJ_MB)
#define MOST_ARRAY_BYTES (3 * MJ_GB + 512 * MJ_MB)

typedef struct writer {
    mj_vm *vm;
    const mj_census *census; /* says what is live; NULL to dump the garbage too */
    FILE *file;
    uint64_t size;
    uint64_t segment; /* where the open one's contents start */
    mj_table names;   /* those written, as a set */
    uint64_t frames;  /* written so far */

    /* While a thread's roots are visited, which is from the innermost frame out. */
    mj_thread *thread;
    mj_frame *frame;
    uint32_t depth;
} writer;

/* ---- Numbers and records ---- */

static void put(writer *w, int size, uint64_t value)
{
    for (int shift = (size - 1) * 8; shift >= 0; shift -= 8)
        putc_unlocked((uint8_t)(value >> shift), w->file);
    w->size += (uint64_t)size;
}

static void put_bytes(writer *w, const void *bytes, size_t size)
{
    fwrite_unlocked(bytes, 1, size, w->file);
    w->size += size;
}

static bool is_dumped(const writer *w, mj_ref ref)
{
    return ref && (!w->census || mj_census_group_of(w->census, ref));
}

static void put_ref(writer *w, mj_ref ref)
{
    put(w, ID_SIZE, is_dumped(w, ref) ? (uint64_t)ref * 8 : 0);
}

static mj_ref mirror_of(const mj_class *cls)
{
    return cls && cls->mirror ? *cls->mirror : 0;
}

static int value_size(char letter)
{
    return letter == 'L' ? ID_SIZE : mj_type_size(letter);
}

static void put_type(writer *w, char letter)
{
    static const char letters[] = "..L.ZCFDBSIJ";
    put(w, 1, (uint64_t)(strchr(letters, letter) - letters));
}

static void put_value(writer *w, char letter, const void *address)
{
    uint64_t bits = 0;
    memcpy(&bits, address, letter == 'L' ? sizeof(mj_ref) : (size_t)mj_type_size(letter));
    if (letter == 'L')
        put_ref(w, (mj_ref)bits);
    else
        put(w, mj_type_size(letter), bits);
}

static void begin_record(writer *w, int tag, uint64_t length)
{
    put(w, 1, (uint64_t)tag);
    put(w, 4, 0); /* microseconds since the header's time */
    put(w, 4, length);
}

static void begin_segment(writer *w)
{
    begin_record(w, SEGMENT, 0);
    w->segment = w->size;
}

static void end_segment(writer *w)
{
    uint64_t end = w->size;
    fseeko(w->file, (off_t)w->segment - 4, SEEK_SET);
    put(w, 4, end - w->segment);
    fseeko(w->file, (off_t)(w->size = end), SEEK_SET);
}

/* Starts what a segment holds, all of which have an object first. */
static void begin_item(writer *w, int tag, mj_ref ref)
{
    if (w->size - w->segment > SEGMENT_SIZE) {
        end_segment(w);
        begin_segment(w);
    }
    put(w, 1, (uint64_t)tag);
    put_ref(w, ref);
}

/* ---- Names, classes and stacks ---- */

/* A name's identifier is the offset of what it names: a symbol, or one of Class's own fields. */
static void put_name(writer *w, const void *named)
{
    put(w, ID_SIZE, (uint32_t)(uintptr_t)named);
}

static void define_name(writer *w, const void *named, const char *before, const mj_symbol *name,
                        const char *after)
{
    if (!name || mj_table_get(&w->names, MJ_KEY(named))) return;
    mj_table_put(&w->vm->pool, &w->names, MJ_KEY(named), w);
    begin_record(w, NAME, ID_SIZE + strlen(before) + name->length + strlen(after));
    put_name(w, named);
    put_bytes(w, before, strlen(before));
    put_bytes(w, name->text, name->length);
    put_bytes(w, after, strlen(after));
}

static void define_symbol(writer *w, const mj_symbol *symbol)
{
    define_name(w, symbol, "", symbol, "");
}

/* The VM's own fields matter only if they hold objects. */
static bool is_shown(const mj_field *field, bool as_static)
{
    return (field->info || field->letter == 'L') && !!(field->access & MJ_ACC_STATIC) == as_static;
}

#define MJ_FIELDS_EACH(field, cls, as_static)                                                        \
    for (const mj_field *field = (cls)->fields; field && field < (cls)->fields + (cls)->field_count; \
         field++)                                                                                    \
        if (is_shown(field, as_static))

static void each_class(writer *w, void (*visit)(writer *w, const mj_class *cls))
{
    MJ_VEC_EACH (loader, &w->vm->loaders)
        MJ_VEC_EACH (cls, &(*loader)->classes)
            if ((*cls)->shape != MJ_SHAPE_PRIMITIVE && is_dumped(w, mirror_of(*cls))) visit(w, *cls);
}

static void define_class(writer *w, const mj_class *cls)
{
    define_symbol(w, cls->name);
    for (uint32_t i = 0; i < cls->field_count; i++) define_symbol(w, cls->fields[i].name);
    begin_record(w, LOAD_CLASS, 8 + 2 * ID_SIZE);
    put(w, 4, mirror_of(cls)); /* as its serial number */
    put_ref(w, mirror_of(cls));
    put(w, 4, EMPTY_TRACE);
    put_name(w, cls->name);
}

static void define_frame(writer *w, const mj_frame *frame)
{
    mj_method *method = frame->method;
    const mj_symbol *source = mj_class_source_file(method->holder);
    if (!source) source = mj_symbol_of(w->vm, "Unknown Source");
    define_symbol(w, method->name);
    define_symbol(w, method->descriptor);
    define_symbol(w, source);
    int32_t pc = mj_frame_pc(frame);
    begin_record(w, FRAME, 8 + 4 * ID_SIZE);
    put(w, ID_SIZE, ++w->frames);
    put_name(w, method->name);
    put_name(w, method->descriptor);
    put_name(w, source);
    put(w, 4, mirror_of(method->holder));
    put(w, 4, (uint32_t)(pc < 0 ? NATIVE_LINE : mj_method_line(method, pc)));
}

/* A trace of the frames that were defined after `first`. */
static void define_trace(writer *w, uint64_t thread_id, uint64_t first)
{
    begin_record(w, TRACE, 12 + (w->frames - first) * ID_SIZE);
    put(w, 4, EMPTY_TRACE + thread_id);
    put(w, 4, thread_id);
    put(w, 4, w->frames - first);
    while (first < w->frames) put(w, ID_SIZE, ++first);
}

static void define_stack(writer *w, const mj_thread *t)
{
    uint64_t first = w->frames;
    for (mj_frame *frame = mj_frame_java(t->frame); frame; frame = mj_frame_java(frame->caller))
        define_frame(w, frame);
    define_trace(w, t->id, first);
}

/* ---- Roots ---- */

static void put_unknown_root(mj_ref *slot, void *context)
{
    if (is_dumped(context, *slot)) begin_item(context, ROOT_UNKNOWN, *slot);
}

static void put_global_root(mj_ref *slot, void *context)
{
    if (!is_dumped(context, *slot)) return;
    begin_item(context, ROOT_GLOBAL, *slot);
    put_name(context, slot);
}

static bool is_class(const mj_object *object)
{
    return mj_mirrored_if_any(object) && mj_mirrored(object)->shape != MJ_SHAPE_PRIMITIVE;
}

static void put_loader_root(mj_ref *slot, void *context)
{
    writer *w = context;
    begin_item(w, is_class(mj_object_at(w->vm, *slot)) ? ROOT_CLASS : ROOT_UNKNOWN, *slot);
}

/* The slot's address tells what kind it is; threads/fiber.h has the layout. */
static void put_thread_root(mj_ref *slot, void *context)
{
    writer *w = context;
    mj_thread *t = w->thread;
    const char *address = (const char *)slot;
    if (!is_dumped(w, *slot)) return;
    if (slot == &t->object) {
        begin_item(w, ROOT_THREAD, *slot);
        put(w, 4, t->id);
        put(w, 4, EMPTY_TRACE + t->id);
    } else if (address < t->stack_base || slot >= t->handles) {
        begin_item(w, ROOT_THREAD_BLOCK, *slot);
        put(w, 4, t->id);
    } else if (address >= (const char *)mj_innermost_lock(t)) {
        begin_item(w, ROOT_MONITOR, *slot);
    } else {
        for (; address < (const char *)mj_frame_locals(w->frame); w->depth++)
            w->frame = mj_frame_java(w->frame->caller);
        begin_item(w, ROOT_FRAME, *slot);
        put(w, 4, t->id);
        put(w, 4, w->depth);
    }
}

static void put_roots(writer *w)
{
    for (mj_thread *t = w->vm->oldest_thread; t; t = t->newer) {
        w->thread = t;
        w->frame = mj_frame_java(t->frame);
        w->depth = 0;
        mj_thread_visit_roots(t, t->object ? put_thread_root : put_unknown_root, w);
    }
    mj_roots_visit(&w->vm->strong, put_global_root, w);
    MJ_VEC_EACH (loader, &w->vm->loaders)
        if ((*loader)->is_permanent) mj_roots_visit(&(*loader)->roots, put_loader_root, w);
}

/* ---- Objects ---- */

static uint64_t fields_size(const mj_class *cls)
{
    uint64_t size = 0;
    for (; cls; cls = cls->super)
        MJ_FIELDS_EACH (field, cls, false) size += (uint64_t)value_size(field->letter);
    return size;
}

static bool holds_object(const mj_object *mirror, const mj_field *field)
{
    return field->letter == 'L' && MJ_AT(mj_ref, mirror, field->offset);
}

static void put_static(writer *w, const mj_object *mirror, const mj_field *field, const void *named)
{
    put_name(w, named);
    put_type(w, field->letter);
    put_value(w, field->letter, (const char *)mirror + field->offset);
}

/* The format has no place for what the Class object itself holds, so that is shown as statics: <name>. */
static void put_statics(writer *w, const mj_class *cls)
{
    const mj_object *mirror = mj_mirror(cls);
    uint64_t count = 0;
    MJ_FIELDS_EACH (field, cls, true) count++;
    bool has_room = count + mj_class_of(mirror)->field_count <= UINT16_MAX;
    MJ_FIELDS_EACH (field, mj_class_of(mirror), false) count += has_room && holds_object(mirror, field);
    put(w, 2, count);
    MJ_FIELDS_EACH (field, cls, true) put_static(w, mirror, field, field->name);
    MJ_FIELDS_EACH (field, mj_class_of(mirror), false)
        if (has_room && holds_object(mirror, field)) put_static(w, mirror, field, field);
}

static void put_class(writer *w, const mj_class *cls)
{
    begin_item(w, CLASS, mirror_of(cls));
    put(w, 4, EMPTY_TRACE);
    put_ref(w, mirror_of(cls->super));
    put_ref(w, cls->loader->object ? *cls->loader->object : 0);
    for (int unused = 0; unused < 4; unused++) put_ref(w, 0); /* signers, protection domain, two reserved */
    put(w, 4, fields_size(cls));
    put(w, 2, 0); /* constants */
    put_statics(w, cls);
    uint64_t count = 0;
    MJ_FIELDS_EACH (field, cls, false) count++;
    put(w, 2, count);
    MJ_FIELDS_EACH (field, cls, false) {
        put_name(w, field->name);
        put_type(w, field->letter);
    }
}

static void put_instance(writer *w, const mj_object *object, const mj_class *cls)
{
    begin_item(w, INSTANCE, mj_encode(object));
    put(w, 4, EMPTY_TRACE);
    put_ref(w, mirror_of(cls));
    put(w, 4, fields_size(cls));
    for (; cls; cls = cls->super)
        MJ_FIELDS_EACH (field, cls, false) put_value(w, field->letter, (const char *)object + field->offset);
}

static void put_array(writer *w, const mj_object *array, const mj_class *cls)
{
    char letter = cls->component->letter;
    uint64_t length = MJ_MIN((uint64_t)array->length, MOST_ARRAY_BYTES / (uint64_t)value_size(letter));
    begin_item(w, letter == 'L' ? REF_ARRAY : PRIMITIVE_ARRAY, mj_encode(array));
    put(w, 4, EMPTY_TRACE);
    put(w, 4, length);
    if (letter == 'L')
        put_ref(w, mirror_of(cls));
    else
        put_type(w, letter);
    const char *elements = MJ_ELEMENTS(const char, array);
    if (cls->element_shift == 0)
        put_bytes(w, elements, length);
    else
        for (uint64_t i = 0; i < length; i++) put_value(w, letter, elements + (i << cls->element_shift));
}

static void put_object(mj_object *object, void *context)
{
    writer *w = context;
    if (!is_dumped(w, mj_encode(object)) || is_class(object) || ferror_unlocked(w->file)) return;
    const mj_class *cls = mj_class_of(object);
    if (mj_class_is_array(cls))
        put_array(w, object, cls);
    else
        put_instance(w, object, cls);
}

/* ---- The file ---- */

static void put_dump(FILE *file, void *context)
{
    static const char magic[] = "JAVA PROFILE 1.0.2";
    writer *w = context;
    w->file = file;
    mj_vm *vm = w->vm;
    put_bytes(w, magic, sizeof magic);
    put(w, 4, ID_SIZE);
    put(w, 8, (uint64_t)mj_clock_wall(vm) / MJ_MILLISECOND);
    MJ_FIELDS_EACH (field, MJ_CLASS(vm, Class), false) define_name(w, field, "<", field->name, ">");
    each_class(w, define_class);
    define_trace(w, 0, w->frames);
    for (const mj_thread *t = vm->oldest_thread; t; t = t->newer)
        if (t->object) define_stack(w, t);

    begin_segment(w);
    each_class(w, put_class);
    mj_heap_walk(vm, put_object, w);
    put_roots(w);
    end_segment(w);
    begin_record(w, END, 0);
    mj_table_free(&vm->pool, &w->names);
}

/* Like HotSpot's, the file is for its owner alone, since a heap holds secrets. */
static bool dump(writer *w, const char *path, uint64_t *size, mj_error *error)
{
    bool is_written = mj_file_replace(path, S_IRUSR | S_IWUSR, put_dump, w);
    *size = w->size;
    return is_written || mj_fail(error, NULL, "%s", strerror(errno));
}

bool mj_observe_dump(mj_vm *vm, const char *path, uint64_t *size, mj_error *error)
{
    return dump(&(writer){.vm = vm}, path, size, error);
}

bool mj_dump_heap(mj_vm *vm, const char *path, uint64_t *size, mj_error *error)
{
    if (!vm->is_booted) return mj_fail(error, NULL, "the VM has not booted");
    mj_census *census = mj_census_take(vm, &(mj_census_limits){0}, error);
    if (!census) return false;
    bool is_written = dump(&(writer){.vm = vm, .census = census}, path, size, error);
    mj_census_free(census);
    return is_written;
}
