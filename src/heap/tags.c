#include "heap/tags.h"

#include "heap/spaces.h"

/* The index has four bytes for each sixteen of the range, and the array has its part below the heap. */
#define MOST_TAGS (MJ_RANGE_HEAP / 4 / sizeof(mj_tag))

/* Ids given on demand are kept apart, so that looking does not change those given at birth. */
#define FIRST_LATE_ID ((uint64_t)1 << 40)

/* Samples start dense, so that a short program has enough, and thin out as it allocates more. */
enum { SHORTEST_INTERVAL = 2048, LONGEST_INTERVAL = 512 * 1024, SAMPLES_IN_A_HEAP = 512 };

static uint32_t *index_entry(const mj_vm *vm, mj_ref object)
{
    return (uint32_t *)mj_tag_array(vm) + object / 2;
}

mj_tag *mj_tag_find(mj_vm *vm, mj_ref object)
{
    mj_tags *tags = &vm->heap->tags;
    mj_tag *array = mj_tag_array(vm);
    for (; tags->indexed < tags->count; tags->indexed++)
        *index_entry(vm, array[tags->indexed].object) = (uint32_t)tags->indexed;
    uint32_t position = *index_entry(vm, object);
    return position < tags->count && array[position].object == object ? &array[position] : NULL;
}

static mj_tag *add(mj_vm *vm, mj_ref object, uint64_t id)
{
    mj_tags *tags = &vm->heap->tags;
    if (tags->count == MOST_TAGS) return NULL;
    mj_tag *tag = &mj_tag_array(vm)[tags->count++];
    *tag = (mj_tag){.object = object, .id = id};
    return tag;
}

uint64_t mj_tag_id(mj_vm *vm, mj_ref object)
{
    const mj_tag *tag = mj_tag_find(vm, object);
    if (!tag) tag = add(vm, object, FIRST_LATE_ID + vm->heap->tags.latecomers++);
    return tag ? tag->id : 0;
}

/* ---- Sampling ---- */

static uint64_t mean_interval(const mj_vm *vm)
{
    uint64_t span = MJ_MIN(vm->heap->tags.sampled / 4, (uint64_t)MJ_OPTION(vm, MaxHeapSize));
    return mj_align_down(mj_clamp(span / SAMPLES_IN_A_HEAP, SHORTEST_INTERVAL, LONGEST_INTERVAL), 8);
}

/* A fixed interval would fall into step with a loop, and sample the same object of it every time. */
static void plan_sample(mj_thread *t, uint64_t from)
{
    uint64_t interval = mean_interval(t->vm);
    t->tlab.sample_at = from + interval / 2 + mj_random_below(&t->vm->heap->tags.intervals, interval);
}

uint64_t mj_tags_until_sample(mj_thread *t)
{
    mj_sites sites = t->vm->heap->tags.sites;
    if (sites != MJ_SITES_SAMPLED) return sites == MJ_SITES_ALL ? 0 : UINT64_MAX;
    uint64_t allocated = mj_thread_allocated(t);
    if (!t->tlab.sample_at) plan_sample(t, allocated);
    return mj_align_down(mj_minus(t->tlab.sample_at, allocated), 8);
}

/* The bytes that an object stands for as a sample, or 0 if it is not one. A large one stands for itself. */
static uint64_t sample(mj_thread *t, size_t size)
{
    uint64_t interval = mean_interval(t->vm), allocated = mj_thread_allocated(t);
    if (size >= interval) {
        t->tlab.sample_at += size;
        return size;
    }
    if (allocated <= t->tlab.sample_at) return 0;
    plan_sample(t, MJ_MAX(t->tlab.sample_at, allocated - size));
    return interval;
}

void mj_tags_note_birth(mj_thread *t, mj_object *object, size_t size)
{
    mj_tags *tags = &t->vm->heap->tags;
    if (tags->sites == MJ_SITES_NONE) return;
    uint64_t weight = tags->sites == MJ_SITES_ALL ? size : sample(t, size);
    if (!weight) return;
    tags->sampled += weight;
    mj_tag *tag = add(t->vm, mj_encode(object), ++tags->births);
    mj_trace *site = mj_observe_birth(t, mj_class_of(object), size);
    if (!tag) {
        mj_observe_death(site);
        return;
    }
    tag->site = (uint32_t)(uintptr_t)site;
    tag->words = (uint32_t)(weight / 8);
    tag->is_metered = mj_thread_is_metered(t);
    if (t->vm->stores_watched) mj_tag_set_history(tag, mj_observe_follow(t, site, object, size));
}

/* ---- Collections ---- */

void mj_tags_sweep(mj_vm *vm, bool full, mj_survivor *survivor)
{
    mj_tags *tags = &vm->heap->tags;
    mj_tag *array = mj_tag_array(vm);
    if (full) tags->first_young = 0;
    tags->indexed = MJ_MIN(tags->indexed, tags->first_young);
    size_t kept = tags->first_young;
    for (size_t i = kept; i < tags->count; i++) {
        mj_tag tag = array[i];
        tag.object = survivor(vm, tag.object);
        if (!tag.object) {
            mj_observe_death(mj_tag_site(vm, &tag));
            if (tag.history) mj_observe_forget(mj_tag_history(vm, &tag));
        } else if (full || tag.object >= vm->young_floor) {
            array[kept++] = tag;
        } else {
            array[kept++] = array[tags->first_young];
            array[tags->first_young++] = tag;
        }
    }
    tags->count = kept;
}

void mj_tags_adjust(mj_vm *vm, mj_visitor *visit, void *context)
{
    for (size_t i = 0; i < vm->heap->tags.count; i++) visit(&mj_tag_array(vm)[i].object, context);
}
