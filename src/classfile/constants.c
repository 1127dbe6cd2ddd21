/* Reading the constant pool of a parsed file. */
#include "classfile/classfile.h"

mj_constant_tag mj_constant_tag_at(const mj_classfile *file, uint32_t index)
{
    if (index >= file->constant_count || !file->constant_offsets[index]) return MJ_CONSTANT_UNUSABLE;
    return (mj_constant_tag)file->bytes.data[file->constant_offsets[index]];
}

mj_bytes mj_constant_text(const mj_classfile *file, uint16_t index)
{
    const uint8_t *data = mj_constant_data(file, index);
    return (mj_bytes){data + 2, mj_read_u16(data)};
}

bool mj_constant_is(const mj_classfile *file, uint16_t index, const char *text)
{
    mj_bytes entry = mj_constant_text(file, index);
    return entry.size == strlen(text) && memcmp(entry.data, text, entry.size) == 0;
}

const mj_symbol *mj_constant_utf8(const mj_classfile *file, uint16_t index)
{
    if (!file->resolved[index]) {
        mj_bytes text = mj_constant_text(file, index);
        file->resolved[index] = (void *)mj_symbol_intern(file->symbols, (const char *)text.data, text.size);
    }
    return file->resolved[index];
}

const mj_symbol *mj_constant_name(const mj_classfile *file, uint16_t index)
{
    return mj_constant_utf8(file, mj_read_u16(mj_constant_data(file, index)));
}

uint64_t mj_constant_bits(const mj_classfile *file, uint16_t index)
{
    const uint8_t *data = mj_constant_data(file, index);
    if (data[-1] == MJ_CONSTANT_INTEGER || data[-1] == MJ_CONSTANT_FLOAT) return mj_read_u32(data);
    return (uint64_t)mj_read_u32(data) << 32 | mj_read_u32(data + 4);
}

mj_member_ref mj_constant_member(const mj_classfile *file, uint16_t index)
{
    const uint8_t *data = mj_constant_data(file, index);
    const uint8_t *name_and_type = mj_constant_data(file, mj_read_u16(data + 2));
    return (mj_member_ref){
        .owner_index = mj_read_u16(data),
        .name = mj_constant_utf8(file, mj_read_u16(name_and_type)),
        .descriptor = mj_constant_utf8(file, mj_read_u16(name_and_type + 2)),
    };
}

const uint8_t *mj_bootstrap_method(const mj_classfile *file, uint16_t index)
{
    MJ_ASSERT(index < file->bootstrap_count);
    return file->bootstrap_methods[index];
}
