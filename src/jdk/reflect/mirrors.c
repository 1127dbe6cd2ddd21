#include "jdk/reflect/mirrors.h"

#include "classes/strings.h"
#include "heap/heap.h"
#include "interp/boxes.h"

mj_handle mj_reflect_class(mj_thread *t, const mj_class *cls)
{
    return cls ? mj_handle_new(t, mj_mirror(cls)) : NULL;
}

mj_handle mj_reflect_symbol(mj_thread *t, const mj_symbol *symbol)
{
    return symbol ? mj_local_ref(t, mj_string_intern_utf8(t, symbol->text, symbol->length)) : NULL;
}

bool mj_reflect_name_and_type(mj_thread *t, const mj_class *cls, uint16_t index, mj_handle array,
                              int32_t position)
{
    const uint8_t *entry = mj_constant_data(cls->file, index);
    for (int i = 0; i < 2; i++) {
        mj_handle text = mj_reflect_symbol(t, mj_constant_utf8(cls->file, mj_read_u16(entry + 2 * i)));
        if (!text) return false;
        mj_array_store(mj_handle_get(array), position + i, mj_handle_get(text));
    }
    return true;
}

mj_bytes mj_class_attribute(const mj_class *cls, const char *name)
{
    return cls->file ? mj_attribute_find(cls->file, cls->file->attributes, name) : (mj_bytes){0};
}

mj_handle mj_reflect_attribute(mj_thread *t, const mj_class *cls, const uint8_t *attributes, const char *name)
{
    mj_bytes body = mj_attribute_find(cls->file, attributes, name);
    mj_object *bytes = body.data ? mj_primitive_array_new(t, 'B', (int32_t)body.size) : NULL;
    if (bytes) memcpy(MJ_ELEMENTS(uint8_t, bytes), body.data, body.size);
    return mj_local_ref(t, bytes);
}

mj_handle mj_reflect_signature(mj_thread *t, const mj_class *cls, const uint8_t *attributes)
{
    const mj_symbol *signature = mj_attribute_symbol(cls->file, attributes, "Signature");
    return signature ? mj_local_ref(t, mj_string_from_utf8(t, signature->text, signature->length)) : NULL;
}

mj_handle mj_array_trim(mj_thread *t, mj_handle array, int32_t count)
{
    if (mj_handle_get(array)->length == count) return array;
    mj_object *trimmed = mj_array_new(t, mj_class_of(mj_handle_get(array)), count);
    if (trimmed && count)
        mj_store_many(trimmed, MJ_ARRAY_BASE, MJ_ELEMENTS(mj_ref, mj_handle_get(array)), (size_t)count);
    return mj_local_ref(t, trimmed);
}

bool mj_constant_check(mj_thread *t, const mj_classfile *file, int32_t index, uint32_t tags)
{
    if (index <= 0 || index >= file->constant_count)
        return mj_throw(t, MJ_ILLEGAL_ARGUMENT, "Constant pool index out of bounds");
    if (tags >> mj_constant_tag_at(file, (uint32_t)index) & 1) return true;
    return mj_throw(t, MJ_ILLEGAL_ARGUMENT, "Wrong type at constant pool index");
}

bool mj_throw_type_mismatch(mj_thread *t)
{
    return mj_throw(t, MJ_ILLEGAL_ARGUMENT, "argument type mismatch");
}

bool mj_unbox_as(mj_thread *t, const mj_object *box, char letter, mj_slot *value)
{
    if (!box) return mj_throw(t, MJ_ILLEGAL_ARGUMENT, NULL);
    return mj_widen(value, mj_unbox(box, value), letter) || mj_throw_type_mismatch(t);
}

bool mj_method_dispatches(const mj_method *method)
{
    if (method->access & (MJ_ACC_STATIC | MJ_ACC_PRIVATE | MJ_ACC_FINAL)) return false;
    if (method->holder->access & MJ_ACC_FINAL) return false;
    return method->vtable_index != MJ_NOT_VIRTUAL || mj_class_is_interface(method->holder);
}

bool mj_class_is_record(const mj_class *cls)
{
    return cls->super && cls->super == MJ_CLASS(mj_vm_of(cls), Record) && cls->access & MJ_ACC_FINAL &&
           mj_class_attribute(cls, "Record").data;
}

bool mj_field_is_trusted_final(const mj_field *field)
{
    if (!(field->access & MJ_ACC_FINAL)) return false;
    return field->access & MJ_ACC_STATIC || field->holder->is_hidden || mj_class_is_record(field->holder);
}
