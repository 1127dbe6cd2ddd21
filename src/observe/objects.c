/* Reading and writing objects for the host. */
#include "classes/strings.h"
#include "interp/boxes.h"
#include "jdk/runtime/backtrace.h"
#include "observe/observer.h"

mj_value mj_value_of_slot(mj_slot slot, char letter)
{
    switch (letter) {
    case '-':
    case 'V': return (mj_value){0};
    case 'L': return (mj_value){letter, .ref = slot.ref};
    case 'F': return (mj_value){letter, .real = slot.f};
    case 'D': return (mj_value){letter, .real = slot.d};
    case 'J': return (mj_value){letter, .integer = slot.j};
    default: return (mj_value){letter, .integer = slot.i};
    }
}

mj_slot mj_slot_of_value(mj_value value)
{
    mj_slot slot = {0};
    switch (value.type) {
    case 'L': slot.ref = value.ref; break;
    case 'F': slot.f = (float)value.real; break;
    case 'D': slot.d = value.real; break;
    case 'J': slot.j = value.integer; break;
    default: slot.i = (int32_t)value.integer;
    }
    return slot;
}

static mj_value read_at(const mj_object *holder, size_t offset, char letter)
{
    if (letter == 'L') return (mj_value){letter, .ref = MJ_AT(mj_ref, holder, offset)};
    return mj_value_of_slot(mj_primitive_read((const char *)holder + offset, letter), letter);
}

static void write_at(mj_object *holder, size_t offset, mj_value value)
{
    if (value.type == 'L')
        mj_store(holder, offset, mj_decode(mj_vm_of(holder), value.ref));
    else
        mj_primitive_write((char *)holder + offset, value.type, mj_slot_of_value(value));
}

mj_class *mj_ref_class(mj_vm *vm, mj_ref object)
{
    return mj_class_of(mj_object_at(vm, object));
}

mj_class *mj_ref_mirrored(mj_vm *vm, mj_ref object)
{
    return mj_mirrored_if_any(mj_object_at(vm, object));
}

static bool is_ascii(const mj_text *text)
{
    for (size_t i = 0; i < text->length; i++)
        if ((signed char)text->data[i] < 0) return false;
    return true;
}

/* Turns the observer's text from modified UTF-8 to standard. */
static const char *standardise(mj_text *text)
{
    if (!is_ascii(text)) {
        mj_text modified = *text;
        *text = (mj_text){.pool = modified.pool};
        mj_text_add_standard(text, modified.data, modified.length);
        mj_text_free(&modified);
    }
    return mj_text_string(text);
}

const char *mj_ref_text(mj_vm *vm, mj_ref object, size_t *length)
{
    const mj_object *string = mj_object_at(vm, object);
    if (mj_class_of(string) != MJ_CLASS(vm, String) || !MJ_GET(string, String_value)) return NULL;
    mj_text *text = mj_observer_text(vm);
    mj_text_add_string(text, string);
    const char *standard = standardise(text);
    if (length) *length = text->length;
    return standard;
}

mj_value mj_ref_unbox(mj_vm *vm, mj_ref object)
{
    mj_slot slot;
    char letter = mj_unbox(mj_object_at(vm, object), &slot);
    return letter ? mj_value_of_slot(slot, letter) : (mj_value){0};
}

/* ---- Arrays and fields ---- */

int32_t mj_ref_length(mj_vm *vm, mj_ref object)
{
    return mj_class_is_array(mj_ref_class(vm, object)) ? mj_object_at(vm, object)->length : -1;
}

static size_t element_offset(const mj_class *cls, int32_t index)
{
    return MJ_ARRAY_BASE + ((size_t)index << cls->element_shift);
}

mj_value mj_element_get(mj_vm *vm, mj_ref array, int32_t index)
{
    const mj_class *cls = mj_ref_class(vm, array);
    return read_at(mj_object_at(vm, array), element_offset(cls, index), cls->component->letter);
}

void mj_element_set(mj_vm *vm, mj_ref array, int32_t index, mj_value value)
{
    write_at(mj_object_at(vm, array), element_offset(mj_ref_class(vm, array), index), value);
}

static mj_field *declared_field(const mj_class *cls, const char *name, bool is_static)
{
    for (mj_field *field = cls->fields; field < cls->fields + cls->field_count; field++)
        if (field->info && !(field->access & MJ_ACC_STATIC) == !is_static && !strcmp(field->name->text, name))
            return field;
    return NULL;
}

mj_field *mj_field_find(mj_class *cls, const char *name, bool is_static)
{
    mj_field *field = declared_field(cls, name, is_static);
    for (const mj_class *each = cls->super; each && !field; each = each->super)
        field = declared_field(each, name, is_static);
    for (uint32_t i = cls->all_interface_count; is_static && !field && i > 0; i--)
        field = declared_field(cls->all_interfaces[i - 1], name, true);
    return field;
}

static mj_object *holder_of(const mj_field *field, mj_ref object)
{
    return field->access & MJ_ACC_STATIC ? mj_mirror(field->holder) : mj_object_at(mj_vm_of(field), object);
}

mj_value mj_field_get(const mj_field *field, mj_ref object)
{
    return read_at(holder_of(field, object), field->offset, field->letter);
}

void mj_field_set(const mj_field *field, mj_ref object, mj_value value)
{
    write_at(holder_of(field, object), field->offset, value);
}

/* ---- Throwables ---- */

const char *mj_throwable_message(mj_vm *vm, mj_ref throwable)
{
    const mj_object *object = mj_object_at(vm, throwable), *message = MJ_GET(object, Throwable_detailMessage);
    if (message) return mj_ref_text(vm, mj_encode(message), NULL);
    if (!mj_symbol_is(mj_class_of(object)->name, "java/lang/NullPointerException")) return NULL;
    mj_text *text = mj_observer_text(vm);
    return mj_backtrace_describe_null(object, text) ? standardise(text) : NULL;
}

mj_method *mj_throwable_frame(mj_vm *vm, mj_ref throwable, int32_t index, int32_t *pc)
{
    const mj_object *object = mj_object_at(vm, throwable);
    if (!MJ_GET(object, Throwable_backtrace) || index >= MJ_VALUE(int32_t, object, Throwable_depth))
        return NULL;
    mj_backtrace_entry entry = mj_backtrace_entries(object)[index];
    *pc = entry.pc;
    return mj_backtrace_method(vm, entry);
}
