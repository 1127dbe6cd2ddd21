#include "offheap/spans.h"

void mj_span_link(mj_span **list, mj_span *span)
{
    span->previous = NULL;
    span->next = *list;
    if (*list) (*list)->previous = span;
    *list = span;
}

void mj_span_unlink(mj_span **list, mj_span *span)
{
    *(span->previous ? &span->previous->next : list) = span->next;
    if (span->next) span->next->previous = span->previous;
}

static mj_span **vacant_list(mj_spans *spans, uint32_t chunk_count)
{
    return &spans->vacant[31 - __builtin_clz(chunk_count)];
}

static void set_shadow(mj_spans *spans, const mj_span *span, mj_span *value)
{
    for (uint32_t i = 0; i < span->chunk_count; i++) spans->shadow.items[span->first_chunk + i] = value;
}

static void set_ends(mj_spans *spans, const mj_span *span, mj_span *value)
{
    spans->shadow.items[span->first_chunk] = value;
    spans->shadow.items[span->first_chunk + span->chunk_count - 1] = value;
}

static void add_vacant(mj_spans *spans, uint32_t first_chunk, uint32_t chunk_count)
{
    mj_span *span = MJ_POOL_NEW(&mj_vm_of(spans)->pool, mj_span);
    *span = (mj_span){.first_chunk = first_chunk, .chunk_count = chunk_count};
    set_ends(spans, span, span);
    mj_span_link(vacant_list(spans, chunk_count), span);
}

/* Forgets the vacant span that starts or ends at `chunk`, if there is one, and returns its size. */
static uint32_t remove_vacant(mj_spans *spans, uint32_t chunk)
{
    mj_span *span = chunk < spans->shadow.count ? spans->shadow.items[chunk] : NULL;
    if (!span || span->blocks) return 0;
    uint32_t chunk_count = span->chunk_count;
    mj_span_unlink(vacant_list(spans, chunk_count), span);
    set_ends(spans, span, NULL);
    mj_pool_free(&mj_vm_of(spans)->pool, span, sizeof *span);
    return chunk_count;
}

/* Only the head of each list is tried, so that the time does not depend on how many are vacant. */
static const mj_span *find_vacant(mj_spans *spans, uint32_t chunk_count)
{
    for (mj_span **list = vacant_list(spans, chunk_count); list < spans->vacant + MJ_COUNT(spans->vacant);
         list++)
        if (*list && (*list)->chunk_count >= chunk_count) return *list;
    return NULL;
}

mj_span *mj_span_take(mj_spans *spans, uint64_t size)
{
    mj_pool *pool = &mj_vm_of(spans)->pool;
    if (size > MJ_NATIVE_SIZE) return NULL;
    uint32_t chunk_count = mj_align_up(size, MJ_CHUNK) / MJ_CHUNK;
    const mj_span *vacant = find_vacant(spans, chunk_count);
    uint32_t first_chunk = vacant ? vacant->first_chunk : spans->shadow.count;
    if (vacant) {
        uint32_t spare = remove_vacant(spans, first_chunk) - chunk_count;
        if (spare) add_vacant(spans, first_chunk + chunk_count, spare);
    } else {
        if (first_chunk + chunk_count > MJ_NATIVE_SIZE / MJ_CHUNK) return NULL;
        spans->shadow.count += chunk_count;
        MJ_VEC_RESERVE(pool, &spans->shadow, spans->shadow.count);
    }
    mj_span *span = MJ_POOL_NEW(pool, mj_span);
    *span = (mj_span){.first_chunk = first_chunk, .chunk_count = chunk_count};
    set_shadow(spans, span, span);
    return span;
}

void mj_span_give_back(mj_spans *spans, mj_span *span)
{
    mj_pages_release(mj_span_start(span), span->chunk_count * MJ_CHUNK);
    set_shadow(spans, span, NULL);
    uint32_t start = span->first_chunk, end = start + span->chunk_count;
    mj_pool_free(&mj_vm_of(spans)->pool, span, sizeof *span);
    if (start) start -= remove_vacant(spans, start - 1);
    end += remove_vacant(spans, end);
    add_vacant(spans, start, end - start);
}
