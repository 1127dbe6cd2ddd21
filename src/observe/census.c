/* Taking a census: one breadth-first trace that sorts the objects into groups as it finds them. */
#include "observe/census.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#define TABLE_SIZE (MJ_RANGE_HEAP_TABLES / 4)
#define MAPPING_SIZE (256 * MJ_GB)

/* Past these, an object joins its holder's group. They bound the tree for graphs with no pattern. */
enum { DEEPEST_GROUP = 48, MOST_GROUPS = 200000 };

/* In `destinations`, for a link that is not to be followed. */
#define CUT ((uint32_t)-1)

enum { RECENT_LINKS = 1024 };

typedef struct tracer {
    mj_census *census;
    mj_ref *end; /* of the queue */
    mj_liveness hold;
    MJ_VEC(mj_ref) deferred[MJ_HOLD_NONE]; /* References, by how they hold their referents */
    MJ_VEC(mj_ref) cleaners;
    bool defers_cleaners;
    const mj_object *holder;
    uint32_t group; /* the holder's */
    uint64_t group_key;
    struct {
        uint64_t key;
        uint32_t group;
    } recent[RECENT_LINKS];
} tracer;

static uint32_t add_group(tracer *tr, uint32_t parent, const mj_link *link)
{
    mj_census *census = tr->census;
    MJ_VEC_PUSH(&census->pool, &census->groups,
                (mj_group){.link = *link, .parent = parent, .hold = tr->hold});
    return (uint32_t)census->groups.count - 1;
}

/* The group above in which a link only repeats a pattern, or 0. The search stops at code that is nearer to
 * the user, because a list inside one of the user's objects is not the list that holds that object. */
static uint32_t find_repeat(const mj_census *census, uint32_t parent, const mj_link *link)
{
    const mj_group *groups = census->groups.items;
    if (link->kind != MJ_LINK_STATIC && strcmp(groups[parent].link.class_name, link->class_name) == 0)
        return parent;
    int depth = 0;
    bool may_repeat = link->kind == MJ_LINK_FIELD;
    for (uint32_t above = parent; above; above = groups[above].parent, depth++) {
        const mj_link *earlier = &groups[above].link;
        if (may_repeat && earlier->name == link->name && strcmp(earlier->class_name, link->class_name) == 0 &&
            earlier->kind == link->kind && strcmp(earlier->holder, link->holder) == 0)
            return above;
        may_repeat &= earlier->class_origin <= link->origin;
    }
    return depth >= DEEPEST_GROUP || census->groups.count >= MOST_GROUPS ? parent : 0;
}

static void remember(mj_census *census, uint64_t key, uint32_t group)
{
    mj_table_put(&census->pool, &census->destinations, key, (void *)(uintptr_t)group);
}

static uint32_t recall(const mj_census *census, uint64_t key)
{
    return (uint32_t)(uintptr_t)mj_table_get(&census->destinations, key);
}

static __attribute__((noinline)) uint32_t find_group(tracer *tr, uint64_t key, size_t offset,
                                                     const mj_class *cls)
{
    mj_census *census = tr->census;
    uint32_t group = recall(census, key);
    if (group) return group;
    mj_link link = mj_link_describe(census, tr->holder, offset, cls);
    link.key = key;
    bool weakens = census->groups.items[tr->group].hold != tr->hold;
    group = weakens ? 0 : find_repeat(census, tr->group, &link);
    if (!group || census->groups.items[group].hold != tr->hold) group = add_group(tr, tr->group, &link);
    remember(census, key, group);
    return group;
}

MJ_INLINE void claim(mj_census *census, mj_ref object, uint32_t group, mj_ref holder)
{
    MJ_ENTRY(census->group_of, object) = group;
    MJ_ENTRY(census->holder_of, object) = holder;
    mj_group *joined = &census->groups.items[group];
    if (!joined->count++) joined->example = object;
    joined->bytes += mj_object_size(mj_object_at(census->vm, object));
}

MJ_INLINE void follow(tracer *tr, mj_ref object, size_t offset)
{
    mj_census *census = tr->census;
    if (!object || MJ_ENTRY(census->group_of, object)) return;
    const mj_class *cls = mj_class_of(mj_object_at(census->vm, object));
    uint64_t key = mj_link_key(tr->group_key, tr->holder, offset, cls);
    __typeof__(tr->recent[0]) *recent = &tr->recent[key / 2 % RECENT_LINKS];
    if (MJ_UNLIKELY(recent->key != key)) {
        recent->key = key;
        recent->group = find_group(tr, key, offset, cls);
    }
    if (recent->group == CUT) return;
    claim(census, object, recent->group, mj_encode(tr->holder));
    *tr->end++ = object;
}

MJ_INLINE void follow_slot(mj_ref *slot, void *context)
{
    tracer *tr = context;
    follow(tr, *slot, (size_t)((char *)slot - (const char *)tr->holder));
}

static void follow_loaded(mj_ref *slot, void *context)
{
    follow(context, *slot, MJ_OFFSET_LOADED);
}

/* Returns false if the object is to lead nowhere. */
MJ_INLINE bool start_at(tracer *tr, mj_ref holder)
{
    mj_census *census = tr->census;
    tr->holder = mj_object_at(census->vm, holder);
    tr->group = MJ_ENTRY(census->group_of, holder);
    tr->group_key = census->groups.items[tr->group].link.key;
    return !census->sealed.count || !mj_table_get(&census->sealed, tr->group_key);
}

MJ_INLINE void expand(tracer *tr, mj_ref holder)
{
    if (!start_at(tr, holder)) return;
    mj_object *object = (mj_object *)tr->holder;
    const mj_class *cls = mj_class_of(object);
    if (MJ_UNLIKELY(cls->strength == MJ_PHANTOM) && tr->defers_cleaners) {
        MJ_VEC_PUSH(&tr->census->pool, &tr->cleaners, holder);
        return;
    }
    mj_object_visit(object, cls, follow_slot, tr);
    if (MJ_UNLIKELY(!cls->owner->is_permanent)) follow(tr, *cls->mirror, MJ_OFFSET_CLASS);
    mj_liveness hold = mj_census_referent_hold(cls);
    if (hold <= tr->hold)
        follow_slot(mj_referent_slot(object), tr);
    else if (hold != MJ_HOLD_NONE)
        MJ_VEC_PUSH(&tr->census->pool, &tr->deferred[hold], holder);
    mj_loader *loader = mj_census_loader_at(object, cls);
    if (loader) mj_roots_visit(&loader->roots, follow_loaded, tr);
}

static void drain(tracer *tr)
{
    for (const mj_ref *next = tr->census->queue; next < tr->end; next++) expand(tr, *next);
    tr->end = tr->census->queue;
}

/* Returns whether the root is the first to reach its object. */
static bool claim_root(tracer *tr, const mj_census_root *root)
{
    mj_census *census = tr->census;
    mj_ref object = *root->slot;
    if (MJ_ENTRY(census->group_of, object)) return false;
    const mj_class *cls = mj_class_of(mj_object_at(census->vm, object));
    uint64_t key = mj_root_key(root, cls);
    uint32_t group = recall(census, key);
    if (group == CUT) return false;
    if (!group) {
        mj_link link = root->link;
        link.key = key;
        mj_link_aim(census, &link, cls);
        group = add_group(tr, 0, &link);
        remember(census, key, group);
    }
    claim(census, object, group, (mj_ref)(root - census->roots.items));
    return true;
}

/* The statics of a hub are roots of their own, so only its other fields are left to follow. */
static void follow_hub(tracer *tr, const mj_census_root *root)
{
    mj_census *census = tr->census;
    if (MJ_ENTRY(census->holder_of, *root->slot) != (mj_ref)(root - census->roots.items) ||
        !MJ_ENTRY(census->group_of, *root->slot))
        return;
    mj_object *object = mj_object_at(census->vm, *root->slot);
    const mj_class *cls = mj_class_of(object);
    if (cls->shape != MJ_SHAPE_MIRROR)
        *tr->end++ = *root->slot;
    else if (start_at(tr, *root->slot))
        mj_object_visit_within(object, cls, 0, (uintptr_t)object + cls->instance_size, follow_slot, tr);
}

static void trace_strong(tracer *tr, bool without_stacks)
{
    mj_census *census = tr->census;
    tr->defers_cleaners = true;
    MJ_VEC_EACH (root, &census->roots)
        if (root->is_hub) claim_root(tr, root);
    for (int rank = 0; rank < MJ_RANK_COUNT; rank++) {
        MJ_VEC_EACH (root, &census->roots) {
            if (root->rank != rank || (root->is_on_stack && without_stacks)) continue;
            if (root->is_hub)
                follow_hub(tr, root);
            else if (claim_root(tr, root))
                *tr->end++ = *root->slot;
            /* An outer frame's local says more than the `this` of a method that it called. */
            if (root->is_on_stack) drain(tr);
        }
        drain(tr);
    }
    tr->defers_cleaners = false;
    MJ_VEC_EACH (cleaner, &tr->cleaners) *tr->end++ = *cleaner;
    drain(tr);
}

static void trace_referents(tracer *tr)
{
    for (tr->hold = MJ_HOLD_SOFT; tr->hold < MJ_HOLD_NONE; tr->hold++) {
        memset(tr->recent, 0, sizeof tr->recent);
        MJ_VEC_EACH (reference, &tr->deferred[tr->hold])
            if (start_at(tr, *reference)) follow_slot(mj_referent_slot((mj_object *)tr->holder), tr);
        drain(tr);
    }
}

static void add_up(mj_census *census)
{
    for (size_t i = census->groups.count; i-- > 1;) {
        mj_group *group = &census->groups.items[i], *parent = &census->groups.items[group->parent];
        parent->total_count += group->total_count += group->count;
        parent->total_bytes += group->total_bytes += group->bytes;
    }
}

/* The mapping has room for many times what the largest heap needs. */
static void exhausted(mj_pool *pool)
{
    fputs("moonjar: a census ran out of addresses\n", stderr);
    abort();
}

uint32_t *mj_census_table(mj_census *census)
{
    return mj_pool_alloc(&census->pool, TABLE_SIZE);
}

mj_census *mj_census_take(mj_vm *vm, const mj_census_limits *limits, mj_error *error)
{
    _Static_assert(sizeof(mj_census) <= MJ_PAGE, "the pool starts on the next page");
    mj_census *census =
        mmap(NULL, MAPPING_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (census == MAP_FAILED) {
        mj_fail(error, NULL, "cannot reserve addresses for a census of the heap: %s", strerror(errno));
        return NULL;
    }
    census->vm = vm;
    census->changes = vm->changes;
    mj_pool_init(&census->pool, (char *)census + MJ_PAGE, MAPPING_SIZE - MJ_PAGE, exhausted);
    census->group_of = mj_census_table(census);
    census->holder_of = mj_census_table(census);
    census->queue = mj_census_table(census);
    MJ_VEC_EACH (key, &limits->cut)
        if (*key) remember(census, *key, CUT);
    MJ_VEC_EACH (key, &limits->sealed)
        if (*key) mj_table_put(&census->pool, &census->sealed, *key, census);
    mj_census_find_roots(census);

    tracer *tr = MJ_POOL_NEW(&census->pool, tracer);
    tr->census = census;
    tr->end = census->queue;
    add_group(tr, 0, &(mj_link){.kind = MJ_LINK_VM, .class_name = ""});
    trace_strong(tr, limits->without_stacks);
    trace_referents(tr);
    add_up(census);
    mj_pages_release(census->queue,
                     mj_align_up(census->groups.items[0].total_count * sizeof(mj_ref), MJ_PAGE));
    return census;
}

void mj_census_free(mj_census *census)
{
    mj_pool_abandon(&census->pool);
    munmap(census, MAPPING_SIZE);
}

bool mj_census_is_current(const mj_census *census)
{
    return census->changes == census->vm->changes;
}

mj_groups mj_census_groups(const mj_census *census)
{
    return (mj_groups){census->groups.items, census->groups.count};
}

uint32_t mj_census_group_of(const mj_census *census, mj_ref object)
{
    return MJ_ENTRY(census->group_of, object);
}
