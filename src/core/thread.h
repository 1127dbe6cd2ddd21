/* The shapes of a thread and its frames, and short-lived handles.
 *
 * The Java stack grows upwards, and a frame takes exactly what HotSpot's interpreter would, so one
 * comparison gives HotSpot's depth:
 *
 *     | locals | header, 88 bytes | operands ... |
 *              ^ mj_frame *                 | callee's locals | header | ...
 *
 * A call's arguments are the caller's top operands and the callee's first locals at once. */
#ifndef MJ_CORE_THREAD_H
#define MJ_CORE_THREAD_H

#include "base/random.h"
#include "core/object.h"

struct mj_frame {
    struct mj_instruction *ip; /* what it is running; in the innermost frame, as of the last call out */
    mj_frame *caller;
    mj_method *method; /* NULL in the frame that marks a call from C, which walkers skip */
};

enum { MJ_FRAME_HEADER = 88 };

MJ_INLINE mj_slot *mj_frame_locals(const mj_frame *frame)
{
    return (mj_slot *)((char *)frame - frame->method->locals_size);
}

MJ_INLINE mj_slot *mj_frame_operands(const mj_frame *frame)
{
    return (mj_slot *)((char *)frame + MJ_FRAME_HEADER);
}

/* `frame` or the nearest of its callers that runs a method, or NULL. Walk a stack with
 *     for (mj_frame *f = mj_frame_java(t->frame); f; f = mj_frame_java(f->caller)) */
MJ_INLINE mj_frame *mj_frame_java(mj_frame *frame)
{
    while (frame && !frame->method) frame = frame->caller;
    return frame;
}

typedef enum {
    MJ_THREAD_RUNNABLE,
    MJ_THREAD_BLOCKED,  /* entering a monitor */
    MJ_THREAD_WAITING,  /* in Object.wait */
    MJ_THREAD_PARKED,   /* in Unsafe.park */
    MJ_THREAD_SLEEPING, /* in Thread.sleep */
    MJ_THREAD_IO,       /* waiting for a descriptor or for input; Java sees it as runnable */
    MJ_THREAD_IN_VM,    /* waiting for something of the VM's, such as a class; Java sees it as runnable */
    MJ_THREAD_ENDED,
} mj_thread_state;

/* A thread's allocation buffer. The interpreter bumps `top` while it stays within `limit`, and that memory
 * is zeroed. The heap keeps `limit` short of `end` to zero in small steps or to see each allocation. */
typedef struct mj_tlab {
    char *top, *limit;
    char *start, *end;
    uint64_t allocated;        /* bytes, not counting top - start */
    uint64_t allocated_before; /* as of the last collection */
    uint64_t sample_at;        /* the count of bytes at which a site is next recorded; 0 if not chosen yet */
    uint32_t waste_limit;      /* with no more than this left, it is given up for a new one */
    float share;               /* the part of eden that the thread usually fills; 0 before its first buffer */
    uint64_t refills, wasted;  /* buffers taken, and the bytes that were left in them */
    uint64_t outside;          /* objects that went in no buffer */
} mj_tlab;

/* What src/observe remembers of a thread. */
typedef struct mj_thread_watch {
    const mj_frame *restarting; /* the frame of the last probe, if its instruction may jump to pc 0 */
    bool is_entering;           /* the probe in progress is a call's first */
    mj_ref thrown;              /* no root: it is only compared, and only in the epoch `thrown_at` */
    uint64_t thrown_at;
    const mj_frame *thrown_from;
    struct mj_reply *reply; /* while it waits for the host's answer to a callback */
} mj_thread_watch;

struct mj_thread {
    mj_tlab tlab;
    char *stack_limit; /* no frame may start above it; each monitor held lowers it by 16 */
    mj_frame *frame;   /* the innermost, as of the last call out of the interpreter */
    uint32_t lock_tag; /* what it puts in the header of an object that it locks */
    mj_vm *vm;

    /* Roots. The locks that it holds and its frames are visited by mj_thread_visit_stack. */
    mj_ref object;     /* its java.lang.Thread */
    mj_ref exception;  /* pending */
    mj_ref waiting_on; /* the object whose monitor it is blocked on or waits in */
    mj_ref *handles, *handles_top, *handles_end;

    const struct JNINativeInterface_ *jni; /* the address of this field is its JNIEnv */
    struct mj_jni_state *jni_state;        /* of the innermost JNI call, on the C stack; else NULL */
    uint32_t native_depth;                 /* JNI calls in progress */
    uint32_t critical_depth; /* raw array pointers that natives hold: it must not collect, yield or raise */

    uint64_t id; /* counts threads from 1, in the order they were made */
    bool is_daemon;
    bool is_host;         /* it runs the host's errands, and counts against no limit */
    bool is_exempt;       /* it is making the host's arguments, which hooks and planned failures pass by */
    bool is_linking;      /* it is loading, linking or initialising a class, which meters count apart */
    uint8_t state;        /* mj_thread_state */
    bool is_timed;        /* its wait has a deadline */
    bool has_permit;      /* Unsafe.unpark's */
    uint32_t holds;       /* while above 0 it does not run; see mj_thread_hold */
    uint64_t ticks;       /* its share, as of when it was last set aside */
    uint64_t turns;       /* times it has been resumed */
    mj_trace *started_by; /* may be NULL */
    uint64_t blocked_count, waited_count;
    mj_random hashes;
    size_t stack_size;        /* as -Xss counts it */
    char *stack_base;         /* of the Java stack */
    char *stack_end;          /* where `stack_limit` is when no monitor is held */
    char *native_stack_limit; /* the C stack must stay above it */

    mj_queue *queue; /* the one that it is in, with its neighbours there */
    mj_thread *ahead, *behind;
    mj_thread *older, *newer; /* among all the VM's threads */

    struct mj_fiber *fiber; /* src/threads's */
    mj_thread_watch watch;  /* src/observe's */
};

typedef struct mj_linking_scope {
    mj_thread *thread;
    bool was_linking;
} mj_linking_scope;

static inline void mj_linking_exit(const mj_linking_scope *scope)
{
    scope->thread->is_linking = scope->was_linking;
}

/* Marks the rest of the enclosing block as work that a program does only once. */
#define MJ_LINKING(t)                                                                                   \
    __attribute__((cleanup(mj_linking_exit), unused)) mj_linking_scope linking_ = {t, (t)->is_linking}; \
    (t)->is_linking = true

/* Whether what it allocates now is what the program itself asks for. */
MJ_INLINE bool mj_thread_is_metered(const mj_thread *t)
{
    return !t->is_linking && !t->is_exempt;
}

/* ---- Handles ----
 * A native method's handles are released when it returns. Other code opens a scope. */

typedef mj_ref *mj_scope;

MJ_INLINE mj_scope mj_scope_open(const mj_thread *t)
{
    return t->handles_top;
}

MJ_INLINE void mj_scope_close(mj_thread *t, mj_scope scope)
{
    t->handles_top = scope;
}

/* Never NULL, so `*handle = mj_encode(other)` may follow. Does not collect. */
MJ_INLINE mj_handle mj_handle_new(mj_thread *t, const mj_object *object)
{
    if (MJ_UNLIKELY(t->handles_top == t->handles_end))
        mj_vm_fail(t->vm, "a thread holds more than %td local references", t->handles_end - t->handles);
    *t->handles_top = mj_encode(object);
    return t->handles_top++;
}

/* A handle as JNI wants it: NULL for null. */
MJ_INLINE mj_handle mj_local_ref(mj_thread *t, const mj_object *object)
{
    return object ? mj_handle_new(t, object) : NULL;
}

static inline void mj_scope_exit(mj_scope *scope)
{
    mj_scope_close(mj_vm_of(*scope)->current, *scope);
}

/* Opens a scope that closes when the enclosing block is left, by any way. */
#define MJ_SCOPE(t) __attribute__((cleanup(mj_scope_exit), unused)) mj_scope scope_ = mj_scope_open(t)

#endif
