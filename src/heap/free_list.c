#include "heap/free_list.h"

#include "heap/spaces.h"

enum { LEAST_WORDS = MJ_ARRAY_BASE / 8 };

static size_t bin_of(uint32_t words)
{
    return words < MJ_EXACT_BINS ? words : MJ_EXACT_BINS + 31 - (size_t)__builtin_clz(words);
}

static void shape_hole(const mj_vm *vm, mj_ref ref, uint32_t words)
{
    *mj_object_at(vm, ref) = (mj_object){.lock = words,
                                         .hash = MJ_HASH_GAP,
                                         .class_id = mj_class_id(vm->known.primitive_arrays['J']),
                                         .length = (int32_t)(words - LEAST_WORDS)};
}

static void make_hole(const mj_vm *vm, mj_ref ref, uint32_t words)
{
    shape_hole(vm, ref, words);
    mj_note_old_object(vm, (char *)mj_object_at(vm, ref), (size_t)words * 8);
    mj_mark_words(vm, ref, words);
}

static void list_hole(mj_heap *heap, mj_ref ref, uint32_t words)
{
    MJ_VEC_PUSH(&heap->vm->pool, &heap->free_list.bins[bin_of(words)], ref);
    heap->free_list.bytes += (uint64_t)words * 8;
}

static char *take_from_bin(mj_heap *heap, size_t index, uint32_t words)
{
    __auto_type bin = &heap->free_list.bins[index];
    for (size_t i = bin->count; i-- > 0;) {
        mj_ref ref = bin->items[i];
        uint32_t length = mj_object_at(heap->vm, ref)->lock;
        if (length != words && length < words + LEAST_WORDS) {
            if (index < MJ_EXACT_BINS) break; /* the others are no different */
            continue;
        }
        bin->items[i] = bin->items[--bin->count];
        heap->free_list.bytes -= (uint64_t)length * 8;
        if (length > words) {
            shape_hole(heap->vm, ref, length - words);
            list_hole(heap, ref, length - words);
        }
        return (char *)mj_object_at(heap->vm, ref + length - words);
    }
    return NULL;
}

char *mj_free_list_take(mj_heap *heap, size_t size)
{
    if (size > heap->free_list.bytes) return NULL;
    uint32_t words = (uint32_t)(size / 8);
    size_t own = bin_of(words);
    /* A bin of mixed sizes has to be searched, so that comes last. */
    char *memory = NULL;
    for (size_t bin = own + (own >= MJ_EXACT_BINS); !memory && bin < MJ_BIN_COUNT; bin++)
        memory = take_from_bin(heap, bin, words);
    return memory ? memory : take_from_bin(heap, own, words);
}

void mj_sweep(mj_heap *heap)
{
    mj_vm *vm = heap->vm;
    for (size_t bin = 0; bin < MJ_BIN_COUNT; bin++) heap->free_list.bins[bin].count = 0;
    heap->free_list.bytes = 0;
    mj_ref end = mj_ref_at(MJ_MIN(heap->old.top, heap->old.end));
    for (mj_ref live = mj_ref_at(heap->old.start);;) {
        mj_ref dead = mj_find_word(vm, live, end, false);
        live = mj_find_word(vm, dead, end, true);
        if (live == end) return;
        if (live - dead > INT32_MAX) live = dead + (live - dead) / 2; /* too long for one array */
        make_hole(vm, dead, live - dead);
        list_hole(heap, dead, live - dead);
    }
}

uint64_t mj_keep_dead_wood(mj_heap *heap)
{
    mj_vm *vm = heap->vm;
    uint64_t allowed = mj_space_size(&heap->old) / 8 * (uint64_t)MJ_OPTION(vm, MarkSweepDeadRatio) / 100;
    mj_ref top = mj_ref_at(heap->old.top);
    for (mj_ref live = mj_ref_at(heap->old.start), kept = 0;;) {
        mj_ref dead = mj_find_word(vm, live, top, false);
        live = mj_find_word(vm, dead, top, true);
        kept += live - dead;
        if (live == dead || kept > MJ_MIN(allowed, INT32_MAX) || live > mj_ref_at(heap->old.end))
            return (uint64_t)(kept - (live - dead)) * 8;
        make_hole(vm, dead, live - dead);
    }
}
