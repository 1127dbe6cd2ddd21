/* The inside of a census (moonjar/memory.h).
 *
 * 1. It has a mapping of its own, so it leaves no trace in the VM and is freed by one unmap.
 * 2. Its tables have an entry for each sixteen bytes of heap, the least that an object takes. Only their
 *    pages that cover live objects are touched, so each costs at most a quarter of the heap in use.
 * 3. The live objects form a tree. Each root in turn claims, breadth first, all that is not claimed yet.
 * 4. Threads, and the classes and loaders that are never unloaded, are reachable from nearly everything.
 *    They are claimed first and followed only in their turn, so that no path wanders through them.
 * 5. Cleaners are all on one list, so they are followed last, or one would claim what all the others keep. */
#ifndef MJ_OBSERVE_CENSUS_H
#define MJ_OBSERVE_CENSUS_H

#include "heap/walk.h"

/* The order in which roots are followed: the most telling first. */
typedef enum {
    MJ_RANK_OWN_STATICS,
    MJ_RANK_OWN_LOCALS,
    MJ_RANK_SCRIPT,
    MJ_RANK_LIBRARY_STATICS,
    MJ_RANK_THREADS,
    MJ_RANK_LIBRARY_LOCALS,
    MJ_RANK_JDK_STATICS,
    MJ_RANK_JDK_LOCALS,
    MJ_RANK_VM,
    MJ_RANK_COUNT
} mj_rank;

typedef struct mj_census_root {
    mj_link link; /* without its key, and what it leads to */
    const mj_ref *slot;
    uint8_t rank; /* mj_rank */
    bool is_hub;  /* see 4 above */
    bool is_on_stack;
    int line;
    mj_ref thread;
} mj_census_root;

/* Stand-ins for a slot's offset, for the references that the VM keeps on an object's behalf. */
enum { MJ_OFFSET_CLASS = 1, MJ_OFFSET_LOADED = 2 };

struct mj_census {
    mj_vm *vm;
    uint64_t changes; /* the VM's, when it was taken */
    mj_pool pool;
    uint32_t *group_of;
    mj_ref *holder_of; /* or, below MJ_FIRST_OBJECT, the index of a root */
    mj_ref *queue;
    MJ_VEC(mj_census_root) roots;
    MJ_VEC(mj_group) groups;
    mj_table destinations; /* from a link's key to its group */
    mj_table sealed;
    mj_table collections;             /* from a class to whether it is one, plus one */
    struct mj_dominators *dominators; /* NULL until needed */
};

#define MJ_FIRST_OBJECT ((mj_ref)(MJ_RANGE_HEAP / 8))

/* A table's entry for an object. */
#define MJ_ENTRY(table, object) ((table)[(object) / 2])

/* A zeroed table in the census's memory. */
uint32_t *mj_census_table(mj_census *census);

/* The name of a java.lang.Thread, in the census's memory. */
const char *mj_census_thread_name(mj_census *census, const mj_object *thread);

/* Fills in `roots`. */
void mj_census_find_roots(mj_census *census);

/* Where the loader's roots hang: on a ClassLoader, or on a class that can be unloaded by itself. */
MJ_INLINE mj_loader *mj_census_loader_at(const mj_object *object, const mj_class *cls)
{
    if (MJ_LIKELY(cls->shape != MJ_SHAPE_LOADER && cls->shape != MJ_SHAPE_MIRROR)) return NULL;
    mj_loader *loader = mj_loader_represented(object, cls);
    if (!loader || loader->is_permanent) return NULL;
    return cls->shape == MJ_SHAPE_LOADER || loader != mj_mirrored(object)->loader ? loader : NULL;
}

/* How an object holds its referent, if it is a Reference. */
MJ_INLINE mj_liveness mj_census_referent_hold(const mj_class *cls)
{
    static const mj_liveness holds[] = {[MJ_STRONG] = MJ_HOLD_STRONG,
                                        [MJ_SOFT] = MJ_HOLD_SOFT,
                                        [MJ_WEAK] = MJ_HOLD_NONE,
                                        [MJ_FINAL] = MJ_HOLD_FINAL,
                                        [MJ_PHANTOM] = MJ_HOLD_NONE};
    return cls->shape == MJ_SHAPE_REFERENCE ? holds[cls->strength] : MJ_HOLD_NONE;
}

/* Visits every slot through which an object keeps another alive, be it only softly or for a finalizer. */
void mj_census_visit_holds(mj_object *object, mj_visitor *visit, void *context);

/* The key of the link from a group, through a slot of one of its objects, to an instance of `cls`. */
uint64_t mj_link_key(uint64_t group_key, const mj_object *holder, size_t offset, const mj_class *cls);

uint64_t mj_root_key(const mj_census_root *root, const mj_class *cls);

/* Describes such a link, all but its key. */
mj_link mj_link_describe(mj_census *census, const mj_object *holder, size_t offset, const mj_class *cls);

/* Fills in the part of a link that says what it leads to. */
void mj_link_aim(mj_census *census, mj_link *link, const mj_class *cls);

#endif
