/* Reading bytes that may end too soon. Past the end a reader gives zeros and sets `overran`, so its user
 * need only check before acting on what it has read. */
#ifndef MJ_CLASSFILE_READER_H
#define MJ_CLASSFILE_READER_H

#include "classfile/classfile.h"

typedef struct mj_reader {
    const uint8_t *at, *end;
    bool overran;
} mj_reader;

static inline mj_reader mj_reader_over(mj_bytes bytes)
{
    return (mj_reader){.at = bytes.data, .end = bytes.data + bytes.size};
}

/* Returns whether there were that many bytes. */
static inline bool mj_reader_skip(mj_reader *in, size_t size)
{
    bool fits = size <= (size_t)(in->end - in->at);
    if (MJ_UNLIKELY(!fits)) in->overran = true;
    in->at = fits ? in->at + size : in->end;
    return fits;
}

static inline uint8_t mj_reader_u8(mj_reader *in)
{
    return mj_reader_skip(in, 1) ? in->at[-1] : 0;
}

static inline uint16_t mj_reader_u16(mj_reader *in)
{
    return mj_reader_skip(in, 2) ? mj_read_u16(in->at - 2) : 0;
}

static inline uint32_t mj_reader_u32(mj_reader *in)
{
    return mj_reader_skip(in, 4) ? mj_read_u32(in->at - 4) : 0;
}

#endif
