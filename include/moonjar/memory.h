/* Where memory goes: who allocates it, and what holds it.
 *
 * Nothing here collects, runs Java, allocates in the heap or spends a tick, so asking never changes a run.
 * Call these only between two calls of mj_resume. Names are in modified UTF-8. */
#ifndef MOONJAR_MEMORY_H
#define MOONJAR_MEMORY_H

#include "moonjar/moonjar.h"

/* `count` elements that someone else owns. */
#define MJ_LIST(type)      \
    struct {               \
        const type *items; \
        size_t count;      \
    }

/* ---- Sites ---- */

/* Whose code a class is, judging by where it was loaded from. Later ones are nearer to the user. */
#define MJ_ORIGINS(X) X(JDK, "jdk") X(LIBRARY, "library") X(OWN, "own")
#define MJ_ORIGIN_ENUM(constant, name) MJ_ORIGIN_##constant,
typedef enum { MJ_ORIGINS(MJ_ORIGIN_ENUM) MJ_ORIGIN_COUNT } mj_origin;
#undef MJ_ORIGIN_ENUM

/* Enough of a stack to reach the user's own code. One that is handed out lasts until the VM runs again. */
typedef struct mj_trace mj_trace;

typedef struct mj_trace_line {
    const char *class_name; /* in internal form */
    const char *method_name;
    const char *file; /* NULL if unknown */
    int line;         /* -1 if unknown, and -2 in a native method */
    mj_origin origin;
    bool follows_gap; /* frames were left out just before it */
} mj_trace_line;

/* Reads a frame, the innermost being 0. Returns false past the last. */
bool mj_trace_read(const mj_trace *trace, size_t index, mj_trace_line *line);

typedef enum { MJ_SITES_NONE, MJ_SITES_SAMPLED, MJ_SITES_ALL } mj_sites;

/* Chooses which objects have their sites recorded from now on. It starts as MJ_SITES_NONE. */
void mj_record_sites(mj_vm *vm, mj_sites sites);

/* An amount of memory, and what it has in common. Fields that do not apply are zero. */
typedef struct mj_share {
    const char *class_name; /* as Class.getName gives it */
    const mj_trace *site;
    uint64_t count, bytes;
} mj_share;

typedef MJ_LIST(mj_share) mj_shares;

/* ---- Objects ---- */

/* A number that is the object's for life. Objects whose sites are recorded are numbered from 1 as they are
 * born. Any other gets a number from 2^40 up when it is first asked for one. */
uint64_t mj_object_id(mj_vm *vm, mj_ref object);

/* The latest one given at birth. */
uint64_t mj_latest_object_id(const mj_vm *vm);

typedef struct mj_object_facts {
    const char *class_name;
    uint64_t size;
    mj_space_id space;
    int age;
    uint32_t hash;               /* its identity hash; 0 until Java has asked for it */
    const mj_thread *lock_owner; /* NULL if it is not locked */
    const mj_trace *site;        /* NULL if it was not recorded */
} mj_object_facts;

mj_object_facts mj_object_inspect(mj_vm *vm, mj_ref object);

/* A field, or an array's length or elements. */
typedef struct mj_object_part {
    const char *name, *descriptor;
    uint64_t offset, size;
    const char *class_name; /* of the class that declares it, if it is a field */
} mj_object_part;

/* Reads what follows the header, in no particular order. Returns false past the last part. */
bool mj_object_read_part(mj_vm *vm, mj_ref object, size_t index, mj_object_part *part);

/* ---- Escapes ---- */

/* How far an object has got: it is within the call that made it, it has outlived that call but only its own
 * thread can reach it, or others can. The JDK's methods and constructors count as part of their caller. */
typedef enum { MJ_REACH_FRAME, MJ_REACH_THREAD, MJ_REACH_ESCAPED, MJ_REACH_COUNT } mj_reach;

/* The objects of one class from one stack, dead or alive. */
typedef struct mj_escape_site {
    mj_share made; /* with no site and no objects for locks that the program took but did not make */
    uint64_t reached[MJ_REACH_COUNT];
    uint64_t locks;          /* times that one was locked */
    uint64_t locked, shared; /* objects that a thread locked, and that more than one did */
} mj_escape_site;

/* Follows the objects that the program makes from now on. It records every site, and slows every method. */
void mj_escapes_record(mj_vm *vm);

/* Returns false past the last. */
bool mj_escapes_read(mj_vm *vm, size_t index, mj_escape_site *site);

/* ---- Meters ---- */

/* Counts every allocation, by site and class, while it is open. Meters may overlap. */
typedef struct mj_meter mj_meter;

typedef struct mj_reading {
    mj_share counted;
    mj_share once; /* what loading, linking and initialising classes allocated, which is not in `counted` */
    uint64_t classes;        /* that were loaded */
    uint64_t threads;        /* that Java started */
    uint64_t direct, native; /* bytes allocated outside the heap: for direct buffers, and for all else */
    mj_shares sites;         /* of `counted`, until the VM runs again */
} mj_reading;

mj_meter *mj_meter_open(mj_vm *vm);

/* False once it has been closed, or the VM has gone back to before it was opened. Then it may not be used. */
bool mj_meter_is_open(const mj_meter *meter);

mj_reading mj_meter_read(const mj_meter *meter);
void mj_meter_close(mj_meter *meter);

/* ---- The census ----
 *
 * A census finds the live objects, and for each the path that best explains it: it starts from the user's
 * statics and locals, and only then from those of libraries and the JDK. Objects whose paths name the same
 * fields and classes form a group, so a heap of millions becomes a small tree. A chain or tree of like
 * objects is folded into the groups of its first turn.
 *
 * A census lives outside the VM. It owns the lists that it returns, and must be current to be asked. */
typedef struct mj_census mj_census;

/* clang-format off */
#define MJ_LINKS(X) /* constant, name */ \
    X(STATIC, "static")     /* `holder`.`name` */ \
    X(LOCAL, "local")       /* `name` in the method `holder`.`method`; an operand has no name */ \
    X(RUNNING, "running")   /* the class of the running method `holder`.`method` */ \
    X(THREAD, "thread")     /* a thread that has not ended */ \
    X(SCRIPT, "script")     /* a hold of the host's, labelled `name` */ \
    X(VM, "vm")             /* another root, which `name` describes */ \
    X(FIELD, "field")       /* `holder`.`name` */ \
    X(ELEMENT, "element") \
    X(CLASS, "class")       /* from an object to its class */ \
    X(LOADED, "loaded")     /* from a loader to its classes and their constants */

#define MJ_HOLDS(X) /* constant, name */ \
    X(STRONG, "live") \
    X(SOFT, "soft")         /* only through soft references */ \
    X(FINAL, "finalizing")  /* only until its finalizer has run */ \
    X(NONE, "garbage")
/* clang-format on */

#define MJ_LINK_ENUM(constant, name) MJ_LINK_##constant,
typedef enum { MJ_LINKS(MJ_LINK_ENUM) MJ_LINK_COUNT } mj_link_kind;
#undef MJ_LINK_ENUM

#define MJ_HOLD_ENUM(constant, name) MJ_HOLD_##constant,
typedef enum { MJ_HOLDS(MJ_HOLD_ENUM) MJ_HOLD_COUNT } mj_liveness;
#undef MJ_HOLD_ENUM

/* A reference, by kind and name, and the class of what it leads to. */
typedef struct mj_link {
    uint64_t key; /* of the whole path so far; it is the same in every census of the VM */
    mj_link_kind kind;
    const char *holder, *method, *name;
    mj_origin origin; /* of `holder` */
    const char *class_name;
    mj_origin class_origin;
    bool
        is_collection; /* the class is an array, a collection or map that is not the user's, or part of one */
} mj_link;

/* Group 0 is the tree's root, and has no objects. A group comes after its parent. */
typedef struct mj_group {
    mj_link link;
    uint32_t parent;
    mj_liveness hold;
    uint64_t count, bytes;
    uint64_t total_count, total_bytes; /* with the groups below it */
    mj_ref example;                    /* the first object found */
} mj_group;

typedef MJ_LIST(mj_group) mj_groups;

/* What to leave out, to learn what else holds an object. */
typedef struct mj_census_limits {
    MJ_LIST(uint64_t) cut;    /* keys of links not to follow */
    MJ_LIST(uint64_t) sealed; /* keys of groups whose objects are to lead nowhere */
    bool without_stacks;
} mj_census_limits;

/* Takes time in proportion to the live objects. Returns NULL and fills `error` if the host has no room. */
mj_census *mj_census_take(mj_vm *vm, const mj_census_limits *limits, mj_error *error);

/* It may outlive its VM. */
void mj_census_free(mj_census *census);

/* Whether the VM has neither run nor been changed since. */
bool mj_census_is_current(const mj_census *census);

mj_groups mj_census_groups(const mj_census *census);

/* 0 for garbage. */
uint32_t mj_census_group_of(const mj_census *census, mj_ref object);

typedef struct mj_path_step {
    mj_link link;
    mj_ref object;
    uint32_t group;
    int32_t index;        /* of an element */
    int line;             /* of a local's frame */
    const char *thread;   /* the name of the one whose root it is */
    const char *mirrored; /* the name of the class, if `object` is a Class */
    uint64_t repeats;     /* further steps along a chain that it stands for */
} mj_path_step;

typedef MJ_LIST(mj_path_step) mj_path;

/* From a root to a live object. */
mj_path mj_census_path(mj_census *census, mj_ref object);

/* These add up the objects in a group and below it; group 0 stands for all. */
mj_shares mj_census_classes(mj_census *census, uint32_t group);

/* Only objects with ids above `after` count. The figures are estimates wherever sites were sampled. */
mj_shares mj_census_sites(mj_census *census, uint32_t group, uint64_t after, bool with_once);

typedef MJ_LIST(mj_ref) mj_refs;

/* The live objects of exactly the class `only` or, if that is NULL, of any class with the name. */
mj_refs mj_census_instances(mj_census *census, const char *class_name, const mj_class *only);

/* The bytes of a live object and of all that only it keeps alive. The first call builds a dominator tree. */
uint64_t mj_census_retained(mj_census *census, mj_ref object);

/* The objects of one class that are dominated by those of another branch, and all that they retain. */
typedef struct mj_branch {
    mj_share share;
    uint32_t parent, depth;
} mj_branch;

typedef MJ_LIST(mj_branch) mj_branches;

/* The top `depth` levels of the dominator tree, merged by class. Branch 0 stands for the roots. */
mj_branches mj_census_dominator_tree(mj_census *census, uint32_t depth);

/* ---- Outside the heap ---- */

#define MJ_BLOCK_USES(X) X(DIRECT, "direct") X(UNSAFE, "unsafe") X(LIBRARY, "library") X(MAPPED, "mapped")
#define MJ_USE_ENUM(constant, name) MJ_USE_##constant,
typedef enum { MJ_BLOCK_USES(MJ_USE_ENUM) MJ_USE_COUNT } mj_block_use;
#undef MJ_USE_ENUM

/* Blocks of native memory. The owner is the object that has a block's address, or that of a library's
 * block that leads to it. */
typedef struct mj_block_share {
    mj_share share; /* with the owner's class */
    mj_block_use use;
    uint64_t address; /* of the first */
    mj_ref owner;     /* of the first; 0 if it has none, or none that is alive */
    mj_liveness hold; /* of the owner */
    bool is_lost;     /* nothing that is alive has its address, not even a cleaner */
} mj_block_share;

typedef MJ_LIST(mj_block_share) mj_block_shares;

/* Each block or, if `merged`, each set with the same use, site and group of owners. */
mj_block_shares mj_census_blocks(mj_census *census, bool merged);

/* Classes that metaspace charges for, with one owner and one site, and names that differ only in digits. */
typedef struct mj_class_share {
    mj_share share;           /* with the name of the first */
    mj_ref owner;             /* their ClassLoader, or the Class of one that can be unloaded by itself */
    const char *loader_class; /* NULL for the boot loader */
    bool is_permanent;
    bool is_hidden; /* it is one that can be unloaded by itself */
} mj_class_share;

typedef MJ_LIST(mj_class_share) mj_class_shares;

mj_class_shares mj_census_metaspace(mj_census *census);

typedef struct mj_thread_share {
    const char *name;
    const char *state; /* "running", "blocked", "waiting", "parked", "sleeping" or "reading" */
    bool is_daemon, is_timed;
    uint64_t stack_size;
    const mj_trace *started_by, *stack; /* either may be NULL */
    const char *awaited;                /* the class of the monitor or lock that it waits for, or NULL */
    const char *lock_owner;             /* the name of the thread that has that, or NULL */
    bool lock_owner_has_ended;
} mj_thread_share;

typedef MJ_LIST(mj_thread_share) mj_thread_shares;

/* Those that Java knows of, oldest first. */
mj_thread_shares mj_census_threads(mj_census *census);

#endif
