#include "classfile/code.h"

#include "classfile/subroutines.h"

const mj_code *mj_code_read(const mj_classfile *file, const mj_member_info *method, mj_error *error)
{
    const uint8_t *at = mj_attribute_find(file, method->attributes, "Code").data;
    mj_code *code = MJ_ARENA_NEW(file->arena, mj_code);
    *code = (mj_code){
        .file = file,
        .method = method,
        .max_stack = mj_read_u16(at),
        .max_locals = mj_read_u16(at + 2),
        .length = mj_read_u32(at + 4),
        .bytes = at + 8,
    };
    at = code->bytes + code->length;
    code->handler_count = mj_read_u16(at);
    at += 2;
    mj_handler *handlers = MJ_ARENA_ARRAY(file->arena, mj_handler, code->handler_count);
    for (uint32_t i = 0; i < code->handler_count; i++, at += MJ_HANDLER_ROW)
        handlers[i] =
            (mj_handler){mj_read_u16(at), mj_read_u16(at + 2), mj_read_u16(at + 4), mj_read_u16(at + 6)};
    code->handlers = handlers;
    code->attributes = at;
    return mj_subroutines_expand(code, error) ? code : NULL;
}

/* As in HotSpot, the first row that starts exactly here wins, or else the last of the nearest. */
static const uint8_t *line_row(const mj_code *code, uint32_t original_pc)
{
    const uint8_t *best = NULL;
    mj_rows rows = mj_rows_begin(code->file, code->attributes);
    for (const uint8_t *row; (row = mj_rows_next(&rows, "LineNumberTable", MJ_LINE_ROW));) {
        uint16_t start = mj_read_u16(row);
        if (start == original_pc) return row;
        if (start < original_pc && (!best || start >= mj_read_u16(best))) best = row;
    }
    return best;
}

int mj_code_line(const mj_code *code, uint32_t pc)
{
    const uint8_t *row = line_row(code, mj_code_original_pc(code, pc));
    return row ? mj_read_u16(row + 2) : -1;
}

bool mj_code_starts_line(const mj_code *code, uint32_t pc)
{
    uint32_t original = mj_code_original_pc(code, pc);
    /* Expanding subroutines can make several instructions of one. */
    if (pc > 0 && mj_code_original_pc(code, pc - 1) == original) return false;
    const uint8_t *row = line_row(code, original);
    return row && mj_read_u16(row) == original;
}

static bool is_in_scope(const uint8_t *variable, uint32_t original_pc)
{
    return original_pc - mj_read_u16(variable) < mj_read_u16(variable + 2);
}

bool mj_code_local(const mj_code *code, uint32_t pc, uint16_t slot, const mj_symbol **name,
                   const mj_symbol **descriptor)
{
    uint32_t original = mj_code_original_pc(code, pc);
    mj_rows rows = mj_rows_begin(code->file, code->attributes);
    for (const uint8_t *row; (row = mj_rows_next(&rows, "LocalVariableTable", MJ_VARIABLE_ROW));) {
        if (mj_read_u16(row + 8) != slot || !is_in_scope(row, original)) continue;
        *name = mj_constant_utf8(code->file, mj_read_u16(row + 4));
        *descriptor = mj_constant_utf8(code->file, mj_read_u16(row + 6));
        return true;
    }
    return false;
}

int mj_code_find_local(const mj_code *code, uint32_t pc, const char *name, const mj_symbol **descriptor)
{
    mj_rows rows = mj_rows_begin(code->file, code->attributes);
    for (const uint8_t *row; (row = mj_rows_next(&rows, "LocalVariableTable", MJ_VARIABLE_ROW));) {
        if (!mj_constant_is(code->file, mj_read_u16(row + 4), name)) continue;
        *descriptor = mj_constant_utf8(code->file, mj_read_u16(row + 6));
        if (is_in_scope(row, mj_code_original_pc(code, pc))) return mj_read_u16(row + 8);
    }
    return -1;
}
