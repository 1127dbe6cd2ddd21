/* Making objects. When a buffer has no room, this takes HotSpot's steps in HotSpot's order. */
#include "core/event.h"
#include "core/throw.h"
#include "heap/collect.h"
#include "heap/stress.h"
#include "heap/tlab.h"

enum { LONGEST_ARRAY = INT32_MAX - 2 };

const char mj_allocation_failure[] = "Allocation Failure";

static char *hand_out(mj_thread *t, const mj_space *space, char *memory, size_t size)
{
    mj_space_zero(space, memory, memory + size);
    t->tlab.allocated += size;
    t->tlab.outside++;
    return memory;
}

static char *take_old(mj_thread *t, size_t size, bool may_grow)
{
    mj_heap *heap = t->vm->heap;
    char *memory = mj_free_list_take(heap, size);
    if (!memory) {
        if (may_grow && size > mj_space_free(&heap->old) && size <= mj_old_room(heap))
            mj_old_grow(heap, size);
        if (size > mj_space_free(&heap->old)) return NULL;
        memory = mj_space_take(&heap->old, size);
    }
    mj_note_old_object(t->vm, memory, size);
    return hand_out(t, &heap->old, memory, size);
}

static bool is_pretenured(const mj_vm *vm, size_t size)
{
    uint64_t threshold = (uint64_t)MJ_OPTION(vm, PretenureSizeThreshold);
    return threshold && size >= threshold && !MJ_OPTION(vm, UseParallelGC);
}

static bool eden_has_room(const mj_heap *heap, size_t size)
{
    if (size <= mj_space_free(&heap->eden)) return true;
    uint64_t survivor = mj_space_size(&heap->from);
    bool may_borrow = heap->is_tight && !mj_space_used(&heap->from) && size <= survivor;
    return may_borrow && mj_space_used(&heap->eden) + size <= mj_space_size(&heap->eden) + survivor;
}

/* When a full collection leaves no room in eden, Parallel lets a few small objects into old and then collects
 * again. That crawl is what reaches the overhead limit. */
static bool may_crawl(mj_adaptive *adaptive, bool has_collected)
{
    enum { CRAWL_OBJECTS = 64 };
    if (has_collected) adaptive->crawl = CRAWL_OBJECTS;
    if (!adaptive->crawl) return false;
    adaptive->crawl--;
    return true;
}

/* Room outside the thread's buffer. Until a collection has been tried, an object that could be young
 * does not settle for the old generation. */
static char *take_shared(mj_thread *t, size_t size, bool has_collected)
{
    mj_heap *heap = t->vm->heap;
    if (mj_promotion_has_failed(heap) || (has_collected && heap->adaptive.has_given_up)) return NULL;
    bool is_parallel = MJ_OPTION(t->vm, UseParallelGC);
    if (!is_pretenured(t->vm, size)) {
        if (eden_has_room(heap, size))
            return hand_out(t, &heap->eden, mj_space_take(&heap->eden, size), size);
        uint64_t eden = mj_space_size(&heap->eden);
        bool must_collect = is_parallel ? size < eden / 2 && !may_crawl(&heap->adaptive, has_collected)
                                        : size <= eden && !has_collected && !heap->is_tight;
        if (must_collect) return NULL;
    }
    return take_old(t, size, has_collected || is_parallel);
}

static char *collect_and_take(mj_thread *t, size_t size)
{
    if (t->vm->heap->is_tight || is_pretenured(t->vm, size))
        mj_heap_collect(t, MJ_COLLECT_FULL, mj_allocation_failure);
    else
        mj_collect_young(t, mj_allocation_failure, size);
    char *memory = take_shared(t, size, true);
    if (memory || t->vm->heap->adaptive.has_given_up) return memory;
    /* Serial finds out that growing is not enough by doing it. */
    if (!MJ_OPTION(t->vm, UseParallelGC)) mj_old_grow(t->vm->heap, size);
    mj_heap_collect(t, MJ_COLLECT_SOFT, mj_allocation_failure);
    return take_shared(t, size, true);
}

/* Zeroed memory, or NULL when the heap is full. */
static char *find_room(mj_thread *t, size_t size)
{
    if (t->vm->heap->is_over_limit && !mj_heap_meet_limit(t)) return NULL;
    mj_stress_allocation(t);
    char *memory = mj_tlab_take(t, size);
    if (memory) return memory;
    mj_moments_pass(t, size);
    if (!mj_promotion_has_failed(t->vm->heap)) memory = mj_tlab_refill(t, size);
    if (!memory) memory = take_shared(t, size, false);
    if (memory) return memory;
    t->vm->heap->request = size;
    memory = collect_and_take(t, size);
    t->vm->heap->request = 0;
    return memory;
}

/* The overhead limit fails one request, and then starts counting again. */
static const char *take_shortage_message(mj_heap *heap)
{
    bool has_given_up = heap->adaptive.has_given_up;
    heap->adaptive.has_given_up = false;
    return has_given_up ? "GC overhead limit exceeded" : "Java heap space";
}

static __attribute__((noinline)) mj_object *allocate_slowly(mj_thread *t, const mj_class *cls, size_t size,
                                                            bool throws)
{
    char *memory = NULL;
    do {
        if (!throws || !mj_ledger_refuses(t->vm, MJ_AREA_HEAP)) memory = find_room(t, size);
    } while (!memory && throws && mj_shortage(t, MJ_AREA_HEAP, size, take_shortage_message(t->vm->heap)));
    if (!memory) return NULL;
    ((mj_object *)memory)->class_id = mj_class_id(cls);
    mj_tags_note_birth(t, (mj_object *)memory, size);
    return (mj_object *)memory;
}

MJ_INLINE mj_object *allocate(mj_thread *t, const mj_class *cls, size_t size, bool throws)
{
    mj_object *object = mj_tlab_allocate(t, cls, size);
    return MJ_LIKELY(object) ? object : allocate_slowly(t, cls, size, throws);
}

static MJ_COLD mj_object *raise_allocation(mj_thread *t, mj_object *object)
{
    MJ_SCOPE(t);
    mj_handle handle = mj_handle_new(t, object);
    mj_raise(t, &(mj_event){.kind = MJ_EVENT_ALLOC,
                            .cls = mj_class_of(object),
                            .object = handle,
                            .size = mj_object_size(object)});
    return mj_handle_get(handle);
}

/* Tells the host of an object, once it is whole enough for a collection to find it. */
MJ_INLINE mj_object *announce(mj_thread *t, mj_object *object)
{
    return object && mj_is_watched(t->vm, MJ_EVENT_ALLOC) ? raise_allocation(t, object) : object;
}

mj_object *mj_object_new(mj_thread *t, mj_class *cls)
{
    if (MJ_UNLIKELY(cls->shape == MJ_SHAPE_MIRROR)) return mj_mirror_allocate(t, cls->instance_size);
    return announce(t, allocate(t, cls, cls->instance_size, true));
}

MJ_INLINE mj_object *allocate_array(mj_thread *t, const mj_class *cls, int32_t length, bool throws)
{
    mj_object *array = allocate(t, cls, mj_array_size(cls, length), throws);
    if (array) array->length = length;
    return announce(t, array);
}

mj_object *mj_array_new(mj_thread *t, mj_class *cls, int32_t length)
{
    if (MJ_LIKELY(length >= 0 && length <= LONGEST_ARRAY)) return allocate_array(t, cls, length, true);
    if (length < 0) {
        mj_throw(t, "java/lang/NegativeArraySizeException", "%d", length);
        return NULL;
    }
    /* No limit that the host raises can help, but it decides when to stop trying. */
    size_t size = mj_array_size(cls, length);
    while (mj_shortage(t, MJ_AREA_HEAP, size, "Requested array size exceeds VM limit")) continue;
    return NULL;
}

mj_object *mj_array_try_new(mj_thread *t, mj_class *cls, int32_t length)
{
    return length >= 0 && length <= LONGEST_ARRAY ? allocate_array(t, cls, length, false) : NULL;
}

mj_object *mj_primitive_array_new(mj_thread *t, char letter, int32_t length)
{
    return mj_array_new(t, t->vm->known.primitive_arrays[(int)letter], length);
}

mj_object *mj_mirror_allocate(mj_thread *t, size_t size)
{
    size = mj_align_up(size, 8);
    mj_object *mirror = allocate(t, MJ_CLASS(t->vm, Class), size, true);
    if (mirror) MJ_VALUE(uint32_t, mirror, Class_size) = (uint32_t)size;
    return announce(t, mirror);
}

mj_object *mj_object_copy(mj_thread *t, mj_handle original)
{
    const mj_class *cls = mj_class_of(mj_handle_get(original));
    size_t size = mj_object_size(mj_handle_get(original));
    mj_object *copy = allocate(t, cls, size, true);
    if (!copy) return NULL;
    memcpy(&copy->length, &mj_handle_get(original)->length, size - MJ_HEADER_SIZE);
    if (mj_encode(copy) < t->vm->young_floor && cls->shape != MJ_SHAPE_PRIMITIVE_ARRAY) {
        uint8_t *first = mj_card_of(t->vm, copy), *last = mj_card_of(t->vm, (char *)copy + size - 1);
        memset(first, MJ_CARD_DIRTY, (size_t)(last - first) + 1);
    }
    return announce(t, copy);
}
