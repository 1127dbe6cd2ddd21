#include "classes/strings.h"

#include "classes/details.h"
#include "heap/heap.h"

enum { LATIN1, UTF16 };

/* A string's `value` and `coder`. Text that fits Latin-1 is always held so, so equal strings have equal
 * bytes. */
typedef struct {
    const void *bytes;
    size_t size;
    uint8_t coder;
} contents;

static contents contents_of(const mj_object *string)
{
    const mj_object *value = MJ_GET(string, String_value);
    return (contents){MJ_ELEMENTS(uint8_t, value), (size_t)value->length,
                      MJ_VALUE(uint8_t, string, String_coder)};
}

static uint16_t unit_at(contents text, size_t index)
{
    return text.coder == UTF16 ? ((const uint16_t *)text.bytes)[index] : ((const uint8_t *)text.bytes)[index];
}

int32_t mj_string_length(const mj_object *string)
{
    contents text = contents_of(string);
    return (int32_t)(text.size >> text.coder);
}

uint16_t mj_string_unit(const mj_object *string, int32_t index)
{
    return unit_at(contents_of(string), (size_t)index);
}

/* Whether the bytes mean the same in Latin-1 and in modified UTF-8. */
static bool is_plain(const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if ((signed char)bytes[i] <= 0) return false;
    return true;
}

void mj_text_add_string(mj_text *text, const mj_object *string)
{
    contents added = contents_of(string);
    if (added.coder == LATIN1 && is_plain(added.bytes, added.size)) {
        mj_text_add_bytes(text, added.bytes, added.size);
        return;
    }
    for (size_t i = 0; i < added.size >> added.coder; i++) mj_text_add_unit(text, unit_at(added, i));
}

/* ---- Making strings ---- */

static mj_object *make(mj_thread *t, contents text)
{
    MJ_SCOPE(t);
    mj_handle value =
        mj_local_ref(t, mj_primitive_array_new(t, 'B', (int32_t)MJ_MIN(text.size, (size_t)INT32_MAX)));
    if (!value) return NULL;
    if (text.size) memcpy(MJ_ELEMENTS(uint8_t, mj_handle_get(value)), text.bytes, text.size);
    mj_object *string = mj_object_new(t, MJ_CLASS(t->vm, String));
    if (!string) return NULL;
    MJ_VALUE(uint8_t, string, String_coder) = text.coder;
    MJ_SET(string, String_value, mj_handle_get(value));
    return string;
}

static contents compact(mj_arena *scratch, const uint16_t *units, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (units[i] > UINT8_MAX) return (contents){units, count * sizeof *units, UTF16};
    uint8_t *bytes = mj_arena_alloc(scratch, count);
    for (size_t i = 0; i < count; i++) bytes[i] = (uint8_t)units[i];
    return (contents){bytes, count, LATIN1};
}

static contents decode(mj_arena *scratch, const char *text, size_t length)
{
    if (is_plain(text, length)) return (contents){text, length, LATIN1};
    uint16_t *units = MJ_ARENA_ARRAY(scratch, uint16_t, length);
    return compact(scratch, units, mj_utf8_decode(text, length, units));
}

mj_object *mj_string_from_utf16(mj_thread *t, const uint16_t *units, size_t count)
{
    mj_arena scratch = {.pool = &t->vm->pool};
    mj_object *string = make(t, compact(&scratch, units, count));
    mj_arena_free(&scratch);
    return string;
}

mj_object *mj_string_from_utf8(mj_thread *t, const char *text, size_t length)
{
    mj_arena scratch = {.pool = &t->vm->pool};
    mj_object *string = make(t, decode(&scratch, text, length));
    mj_arena_free(&scratch);
    return string;
}

mj_object *mj_string_new(mj_thread *t, const char *text)
{
    return mj_string_from_utf8(t, text, strlen(text));
}

/* ---- Interning ----
 * The entry of a string that has died stays until the table is full. Then the table is rebuilt, at a size
 * that leaves room for at least as many new strings as there are live ones. */

static uint64_t hash_of(contents text)
{
    return mj_hash_add(text.coder, text.bytes, text.size);
}

static mj_object *find_interned(const mj_classes *classes, contents text, uint64_t hash)
{
    if (!classes->interned) return NULL;
    size_t mask = classes->interned_capacity - 1;
    for (size_t at = hash & mask; classes->interned[at].string; at = (at + 1) & mask) {
        mj_object *string =
            classes->interned[at].hash == hash ? mj_handle_get(classes->interned[at].string) : NULL;
        if (!string) continue;
        contents other = contents_of(string);
        if (other.coder == text.coder && other.size == text.size &&
            memcmp(other.bytes, text.bytes, text.size) == 0)
            return string;
    }
    return NULL;
}

static void insert(mj_classes *classes, mj_interned entry)
{
    size_t mask = classes->interned_capacity - 1, at = entry.hash & mask;
    while (classes->interned[at].string) at = (at + 1) & mask;
    classes->interned[at] = entry;
    classes->interned_count++;
}

static void rebuild(mj_vm *vm)
{
    enum { SMALLEST = 2048 };
    mj_classes *classes = vm->classes;
    mj_interned *old = classes->interned;
    size_t old_capacity = classes->interned_capacity, live = 0, capacity = SMALLEST;
    for (size_t i = 0; i < old_capacity; i++) live += mj_handle_get(old[i].string) != NULL;
    while (capacity * 3 < live * 8) capacity *= 2;

    classes->interned = mj_pool_alloc(&vm->pool, capacity * sizeof *old);
    classes->interned_capacity = capacity;
    classes->interned_count = 0;
    for (size_t i = 0; i < old_capacity; i++) {
        if (mj_handle_get(old[i].string))
            insert(classes, old[i]);
        else
            mj_root_remove(old[i].string);
    }
    mj_pool_free(&vm->pool, old, old_capacity * sizeof *old);
}

mj_object *mj_string_intern(mj_object *string)
{
    mj_vm *vm = mj_vm_of(string);
    contents text = contents_of(string);
    uint64_t hash = hash_of(text);
    mj_object *found = find_interned(vm->classes, text, hash);
    if (found) return found;
    if (vm->classes->interned_count * 4 >= vm->classes->interned_capacity * 3) rebuild(vm);
    insert(vm->classes, (mj_interned){mj_roots_add(&vm->weak, string), hash});
    return string;
}

mj_object *mj_string_intern_utf8(mj_thread *t, const char *text, size_t length)
{
    mj_arena scratch = {.pool = &t->vm->pool};
    contents decoded = decode(&scratch, text, length);
    mj_object *string = find_interned(t->vm->classes, decoded, hash_of(decoded));
    if (!string) {
        string = make(t, decoded);
        if (string) string = mj_string_intern(string);
    }
    mj_arena_free(&scratch);
    return string;
}
