/* Retained sizes, from the dominator tree of the live objects.
 *
 * This is Lengauer and Tarjan's algorithm in its simple form, with path compression. Objects are numbered
 * in depth-first order from 2, and 1 stands for all the roots. Nothing recurses, for a list may be long. */
#include "classes/classes.h"
#include "observe/census.h"

enum { ROOT = 1 };

typedef struct node {
    mj_ref object;
    uint32_t parent, semi, dominator;
    uint32_t ancestor, best;   /* in the forest of the nodes that are done */
    uint32_t bucket, follower; /* a list of those that it semidominates, and its place in such a list */
    uint32_t arrivals;         /* a list of the edges into it */
} node;

typedef struct edge {
    uint32_t from;
    uint32_t next; /* of the same list; while the edge waits to be searched, the object that it leads to */
} edge;

typedef struct mj_dominators {
    uint32_t *number_of;
    uint32_t count;
    node *nodes;
    uint64_t *retained; /* by number */
} mj_dominators;

typedef struct builder {
    mj_pool *pool;
    uint32_t *number_of;
    node *nodes;
    uint32_t count, current;
    MJ_VEC(edge) waiting, edges;
    MJ_VEC(uint32_t) chain;
} builder;

static void postpone(mj_ref *slot, void *context)
{
    builder *b = context;
    MJ_VEC_PUSH(b->pool, &b->waiting, (edge){b->current, *slot});
}

/* An edge of the search tree is kept as `parent`, so a heap that is a tree needs no others. */
static void search(builder *b, const mj_vm *vm)
{
    while (b->waiting.count) {
        edge taken = MJ_VEC_POP(&b->waiting);
        uint32_t *number = &MJ_ENTRY(b->number_of, taken.next);
        if (*number) {
            MJ_VEC_PUSH(b->pool, &b->edges, (edge){taken.from, b->nodes[*number].arrivals});
            b->nodes[*number].arrivals = (uint32_t)b->edges.count;
            continue;
        }
        b->current = *number = ++b->count;
        b->nodes[*number] =
            (node){.object = taken.next, .parent = taken.from, .semi = *number, .best = *number};
        mj_census_visit_holds(mj_object_at(vm, taken.next), postpone, b);
    }
}

/* The node with the least semidominator on the way from `start` up to the top of its tree in the forest. */
static uint32_t evaluate(builder *b, uint32_t start)
{
    node *nodes = b->nodes;
    if (!nodes[start].ancestor) return start;
    for (uint32_t n = start; nodes[nodes[n].ancestor].ancestor; n = nodes[n].ancestor)
        MJ_VEC_PUSH(b->pool, &b->chain, n);
    while (b->chain.count) {
        node *n = &nodes[MJ_VEC_POP(&b->chain)];
        const node *above = &nodes[n->ancestor];
        if (nodes[above->best].semi < nodes[n->best].semi) n->best = above->best;
        n->ancestor = above->ancestor;
    }
    return nodes[start].best;
}

static void find_dominators(builder *b)
{
    node *nodes = b->nodes;
    for (uint32_t number = b->count; number > ROOT; number--) {
        node *n = &nodes[number], *parent = &nodes[n->parent];
        n->semi = n->parent;
        for (uint32_t e = n->arrivals; e; e = b->edges.items[e - 1].next) {
            uint32_t semi = nodes[evaluate(b, b->edges.items[e - 1].from)].semi;
            n->semi = MJ_MIN(n->semi, semi);
        }
        n->follower = nodes[n->semi].bucket;
        nodes[n->semi].bucket = number;
        n->ancestor = n->parent;
        for (; parent->bucket; parent->bucket = nodes[parent->bucket].follower) {
            node *member = &nodes[parent->bucket];
            uint32_t least = evaluate(b, parent->bucket);
            member->dominator = nodes[least].semi < member->semi ? least : n->parent;
        }
    }
    for (node *n = nodes + ROOT + 1; n <= nodes + b->count; n++)
        if (n->dominator != n->semi) n->dominator = nodes[n->dominator].dominator;
}

static mj_dominators *build(mj_census *census)
{
    mj_pool *pool = &census->pool;
    size_t room = census->groups.items[0].total_count + ROOT + 1;
    builder b = {.pool = pool, .number_of = mj_census_table(census), .count = ROOT, .current = ROOT};
    b.nodes = mj_pool_alloc(pool, room * sizeof(node));
    b.nodes[ROOT] = (node){.semi = ROOT, .best = ROOT};
    /* A class retains its statics, so they are reached through it. */
    MJ_VEC_EACH (root, &census->roots)
        if (root->link.kind != MJ_LINK_STATIC) postpone((mj_ref *)root->slot, &b);
    search(&b, census->vm);
    MJ_VEC_FREE(pool, &b.waiting);
    find_dominators(&b);

    mj_dominators *dominators = MJ_POOL_NEW(pool, mj_dominators);
    *dominators =
        (mj_dominators){b.number_of, b.count, b.nodes, mj_pool_alloc(pool, room * sizeof(uint64_t))};
    for (uint32_t n = b.count; n > ROOT; n--) {
        dominators->retained[n] += mj_object_size(mj_object_at(census->vm, b.nodes[n].object));
        dominators->retained[b.nodes[n].dominator] += dominators->retained[n];
    }
    MJ_VEC_FREE(pool, &b.edges);
    return dominators;
}

static const mj_dominators *dominators_of(mj_census *census)
{
    if (!census->dominators) census->dominators = build(census);
    return census->dominators;
}

uint64_t mj_census_retained(mj_census *census, mj_ref object)
{
    const mj_dominators *dominators = dominators_of(census);
    return dominators->retained[MJ_ENTRY(dominators->number_of, object)];
}

mj_branches mj_census_dominator_tree(mj_census *census, uint32_t depth)
{
    const mj_dominators *dominators = dominators_of(census);
    uint32_t *branch_of = mj_pool_alloc(&census->pool, ((size_t)dominators->count + 1) * sizeof(uint32_t));
    MJ_VEC(mj_branch) branches = {0};
    MJ_VEC_PUSH(&census->pool, &branches,
                (mj_branch){.share = {.class_name = "", .bytes = dominators->retained[ROOT]}});
    mj_table positions = {0};
    for (uint32_t n = ROOT + 1; n <= dominators->count; n++) {
        const mj_class *cls = mj_class_of(mj_object_at(census->vm, dominators->nodes[n].object));
        uint32_t parent = branch_of[n] = branch_of[dominators->nodes[n].dominator];
        mj_branch above = branches.items[parent];
        if (above.depth == depth) continue;
        /* A chain is one branch, whose head retains the rest. */
        if (above.share.class_name == mj_class_binary_name(cls)) {
            branches.items[parent].share.count++;
            continue;
        }
        uintptr_t key = (uintptr_t)parent << 32 | (uint32_t)MJ_KEY(cls->name);
        branch_of[n] = (uint32_t)mj_table_position(&census->pool, &positions, key, branches.count);
        if (branch_of[n] == branches.count)
            MJ_VEC_PUSH(&census->pool, &branches,
                        (mj_branch){{.class_name = mj_class_binary_name(cls)}, parent, above.depth + 1});
        branches.items[branch_of[n]].share.count++;
        branches.items[branch_of[n]].share.bytes += dominators->retained[n];
    }
    return (mj_branches){branches.items, branches.count};
}
