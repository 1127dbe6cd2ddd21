/* What mj_resume returns.
 *
 * The VM never calls its host. When something watched happens, the Java thread it happened on is set
 * aside and mj_resume returns. The host may then look, change things, or run other threads, and the
 * event stays valid until its own thread runs again. */
#ifndef MOONJAR_EVENTS_H
#define MOONJAR_EVENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct mj_vm mj_vm;
typedef struct mj_thread mj_thread;
typedef struct mj_frame mj_frame;
typedef struct mj_class mj_class;
typedef struct mj_method mj_method;
typedef struct mj_field mj_field;
typedef struct mj_loader mj_loader;

/* A reference as the heap stores it: the object's offset in the VM's range over 8. Null is 0. */
typedef uint32_t mj_ref;

/* The address of a reference that the collector keeps up to date. NULL also stands for null, so a
 * handle is exactly a JNI jobject. */
typedef mj_ref *mj_handle;

/* A Java value. Its type is a descriptor's letter, with L for any reference, or 0 where there is no value. */
typedef struct mj_value {
    char type;
    union {
        int64_t integer; /* Z, B, C, S, I and J */
        double real;     /* F and D */
        mj_ref ref;      /* good until the next mj_resume */
    };
} mj_value;

/* clang-format off */
#define MJ_EVENTS(X) /* constant, name, whether it is returned even when nobody watches */ \
    X(BOOTED, "booted", true)           /* the class library is up; nothing of the program has run */ \
    X(END, "end", true)                 /* see mj_result; returned again by every later mj_resume */ \
    X(OUTPUT, "output", true)           /* `stream` wrote `size` bytes of `data`, if it is captured */ \
    X(INPUT, "input", true)             /* a thread reads captured input and none is waiting */ \
    X(INTERRUPT, "interrupt", true)     /* mj_interrupt was called */ \
    X(ALARM, "alarm", true)             /* the clock reached the time given to mj_set_alarm */ \
    X(PAUSE, "pause", true)             /* the ticks reached the number given to mj_pause_at */ \
    X(RETURN, "return", true)           /* work that the host gave to `thread` is done */ \
    X(STALL, "stall", true)             /* an errand is open, and no thread can ever run */ \
    X(CALLBACK, "callback", true)       /* Java called the host's `method` of `object` with `arguments` */ \
    X(IDLE, "idle", false)              /* every thread waits; the clock has not jumped yet */ \
    X(MAIN, "main", false)              /* `method`, the program's main, is about to be called */ \
    X(UNCAUGHT, "uncaught", false)      /* `thread` died of the throwable `object` */ \
    X(BREAKPOINT, "breakpoint", false) \
    X(STEP, "step", false) \
    X(ALLOC, "alloc", false) \
    X(MOVE, "move", false) \
    X(FREE, "free", false) \
    X(GC_START, "gc_start", false) \
    X(GC_END, "gc_end", false) \
    X(CLASS_LOAD, "class_load", false) \
    X(CLASS_UNLOAD, "class_unload", false) \
    X(NATIVE_ALLOC, "native_alloc", false) \
    X(NATIVE_FREE, "native_free", false) \
    X(THREAD_START, "thread_start", false) \
    X(THREAD_END, "thread_end", false) \
    X(ENTER, "enter", false) \
    X(EXIT, "exit", false) \
    X(INSTRUCTION, "instruction", false) \
    X(FIELD_READ, "field_read", false) \
    X(FIELD_WRITE, "field_write", false) \
    X(ARRAY_WRITE, "array_write", false) \
    X(THROW, "throw", false) \
    X(OOM, "oom", false)                /* `area` is short; `message` is the error's; not thrown yet */

#define MJ_AREAS(X) /* constant, name */ \
    X(HEAP, "heap") X(METASPACE, "metaspace") X(DIRECT, "direct") X(NATIVE, "native") \
    X(THREADS, "threads") X(STACK, "stack")
/* clang-format on */

#define MJ_EVENT_ENUM(constant, name, always) MJ_EVENT_##constant,
typedef enum { MJ_EVENTS(MJ_EVENT_ENUM) MJ_EVENT_COUNT } mj_event_kind;
#undef MJ_EVENT_ENUM

/* The places where memory can run out. */
#define MJ_AREA_ENUM(constant, name) MJ_AREA_##constant,
typedef enum { MJ_AREAS(MJ_AREA_ENUM) MJ_AREA_COUNT } mj_area;
#undef MJ_AREA_ENUM

enum { MJ_MAX_AGE = 15 };

/* One collection. The figures are filled in for MJ_EVENT_GC_END. */
typedef struct mj_collection {
    bool full;
    const char *cause;             /* HotSpot's words: "Allocation Failure", "System.gc()" */
    uint64_t before, after;        /* heap bytes in use */
    uint64_t copied, promoted;     /* bytes moved to a survivor space, and to the old generation */
    int threshold;                 /* the tenuring threshold from now on */
    uint64_t ages[MJ_MAX_AGE + 1]; /* survivor bytes of each age */
} mj_collection;

/* Fields that do not apply to the kind are zero. */
typedef struct mj_event {
    mj_event_kind kind;
    mj_thread *thread;
    mj_class *cls;
    mj_method *method;
    mj_handle object;
    uint64_t size;
    uint64_t address;      /* of a native block */
    uint64_t object_id;    /* of an object that was moved or freed, if it had one */
    const char *from, *to; /* the spaces that it left and reached */
    mj_area area;
    bool can_retry; /* raising a limit at this shortage makes the VM try the request again */
    const char *message;
    const mj_collection *collection;
    int stream; /* 1 or 2 */
    const char *data;
    const mj_field *field;
    int32_t index;             /* in an array */
    mj_value value, new_value; /* what is read, returned or about to be overwritten; and what is written */
    const mj_value *arguments;
    size_t argument_count;
} mj_event;

#endif
