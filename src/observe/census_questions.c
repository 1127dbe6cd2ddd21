/* What a census can say of the heap: paths, and sums by class and by site. */
#include "classes/classes.h"
#include "heap/spaces.h"
#include "observe/census.h"

/* ---- Paths ---- */

/* Longer runs of steps within one group are told as one. */
enum { LONGEST_RUN = 3, LONGEST_PATH = 200 };

typedef struct search {
    mj_ref wanted;
    const mj_ref *slot;
} search;

static void find_slot(mj_ref *slot, void *context)
{
    search *s = context;
    if (!s->slot && *slot == s->wanted) s->slot = slot;
}

static mj_path_step step_to(mj_census *census, mj_ref ref)
{
    const mj_object *object = mj_object_at(census->vm, ref);
    const mj_class *cls = mj_class_of(object);
    mj_path_step step = {.object = ref, .group = MJ_ENTRY(census->group_of, ref)};
    if (mj_mirrored_if_any(object)) step.mirrored = mj_class_binary_name(mj_mirrored(object));
    mj_ref from = MJ_ENTRY(census->holder_of, ref);
    if (from < MJ_FIRST_OBJECT) {
        const mj_census_root *root = &census->roots.items[from];
        step.link = census->groups.items[step.group].link;
        step.line = root->line;
        if (root->thread) step.thread = mj_census_thread_name(census, mj_object_at(census->vm, root->thread));
        return step;
    }
    mj_object *holder = mj_object_at(census->vm, from);
    search s = {ref, NULL};
    mj_census_visit_holds(holder, find_slot, &s);
    size_t offset = (uintptr_t)s.slot - (uintptr_t)holder;
    if (offset >= mj_object_size(holder))
        offset = s.slot == mj_class_of(holder)->mirror ? MJ_OFFSET_CLASS : MJ_OFFSET_LOADED;
    step.link = mj_link_describe(census, holder, offset, cls);
    step.link.key =
        mj_link_key(census->groups.items[MJ_ENTRY(census->group_of, from)].link.key, holder, offset, cls);
    if (step.link.kind == MJ_LINK_ELEMENT) step.index = (int32_t)((offset - MJ_ARRAY_BASE) / sizeof(mj_ref));
    return step;
}

/* Whether the way from `holder` to `object` only goes round a pattern again. */
static bool is_repeat(const mj_census *census, mj_ref holder, mj_ref object)
{
    return holder >= MJ_FIRST_OBJECT &&
           MJ_ENTRY(census->group_of, holder) >= MJ_ENTRY(census->group_of, object);
}

mj_path mj_census_path(mj_census *census, mj_ref object)
{
    MJ_VEC(mj_path_step) steps = {0};
    uint32_t lowest = UINT32_MAX;
    size_t run = 0;
    for (mj_ref ref = object; ref >= MJ_FIRST_OBJECT; ref = MJ_ENTRY(census->holder_of, ref)) {
        uint32_t group = MJ_ENTRY(census->group_of, ref);
        bool repeats = is_repeat(census, MJ_ENTRY(census->holder_of, ref), ref);
        run = repeats ? run + 1 : 0;
        /* The step by which the path first enters a group is always told. */
        bool is_needless = steps.count >= LONGEST_PATH && (repeats || group > lowest);
        lowest = MJ_MIN(lowest, group);
        if (steps.count && (run > LONGEST_RUN || is_needless))
            steps.items[steps.count - 1].repeats++;
        else
            MJ_VEC_PUSH(&census->pool, &steps, step_to(census, ref));
    }
    mj_path_step *forwards = mj_pool_alloc(&census->pool, steps.count * sizeof(mj_path_step));
    for (size_t i = 0; i < steps.count; i++) forwards[i] = steps.items[steps.count - 1 - i];
    return (mj_path){forwards, steps.count};
}

/* ---- Sums ---- */

typedef struct tally {
    mj_census *census;
    bool *is_counted; /* by group */
    MJ_VEC(mj_share) shares;
    mj_table positions; /* in `shares` */
} tally;

static tally tally_below(mj_census *census, uint32_t top)
{
    tally t = {.census = census, .is_counted = mj_pool_alloc(&census->pool, census->groups.count)};
    t.is_counted[top] = true;
    for (size_t i = top + 1; i < census->groups.count; i++)
        t.is_counted[i] = t.is_counted[census->groups.items[i].parent];
    t.is_counted[0] = false;
    return t;
}

static void count(tally *t, uintptr_t key, const mj_class *cls, const mj_trace *site, uint64_t objects,
                  uint64_t bytes)
{
    size_t position = mj_table_position(&t->census->pool, &t->positions, key, t->shares.count);
    if (position == t->shares.count)
        MJ_VEC_PUSH(&t->census->pool, &t->shares,
                    (mj_share){.class_name = mj_class_binary_name(cls), .site = site});

    t->shares.items[position].count += objects;
    t->shares.items[position].bytes += bytes;
}

static void count_by_class(mj_object *object, void *context)
{
    tally *t = context;
    const mj_class *cls = mj_class_of(object);
    if (t->is_counted[MJ_ENTRY(t->census->group_of, mj_encode(object))])
        count(t, MJ_KEY(cls->name), cls, NULL, 1, mj_object_size(object));
}

mj_shares mj_census_classes(mj_census *census, uint32_t group)
{
    tally t = tally_below(census, group);
    mj_heap_walk(census->vm, count_by_class, &t);
    return (mj_shares){t.shares.items, t.shares.count};
}

mj_shares mj_census_sites(mj_census *census, uint32_t group, uint64_t after, bool with_once)
{
    mj_vm *vm = census->vm;
    tally t = tally_below(census, group);
    for (const mj_tag *tag = mj_tag_array(vm), *end = tag + vm->heap->tags.count; tag < end; tag++) {
        if (!tag->words || tag->id <= after || (!tag->is_metered && !with_once) ||
            !t.is_counted[MJ_ENTRY(census->group_of, tag->object)])
            continue;
        const mj_object *object = mj_object_at(vm, tag->object);
        const mj_class *cls = mj_class_of(object);
        uint64_t bytes = (uint64_t)tag->words * 8;
        count(&t, (uintptr_t)tag->site << 32 | (uint32_t)MJ_KEY(cls->name), cls, mj_tag_site(vm, tag),
              bytes / mj_object_size(object), bytes);
    }
    return (mj_shares){t.shares.items, t.shares.count};
}

typedef struct gathering {
    mj_census *census;
    mj_table classes;
    MJ_VEC(mj_ref) found;
} gathering;

static void gather(mj_object *object, void *context)
{
    gathering *g = context;
    if (MJ_ENTRY(g->census->group_of, mj_encode(object)) && mj_table_get(&g->classes, object->class_id))
        MJ_VEC_PUSH(&g->census->pool, &g->found, mj_encode(object));
}

mj_refs mj_census_instances(mj_census *census, const char *class_name, const mj_class *only)
{
    gathering g = {.census = census};
    MJ_VEC_EACH (loader, &census->vm->loaders)
        MJ_VEC_EACH (cls, &(*loader)->classes)
            if (only ? *cls == only : strcmp(mj_class_binary_name(*cls), class_name) == 0)
                mj_table_put(&census->pool, &g.classes, mj_class_id(*cls), *cls);
    mj_heap_walk(census->vm, gather, &g);
    return (mj_refs){g.found.items, g.found.count};
}
