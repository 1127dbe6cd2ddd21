/* The top of a Java stack, kept as text so that it outlives the classes on it. Equal stacks share one. */
#ifndef MJ_OFFHEAP_TRACE_H
#define MJ_OFFHEAP_TRACE_H

#include "core/thread.h"

/* How much of a stack to keep. However deep the user's own code lies, a trace reaches it: the frames between
 * are left out, except those where the JDK returns to a library, and a library to the user. */
typedef struct mj_trace_shape {
    uint32_t foreign; /* innermost frames, before the first of the user's */
    uint32_t own;     /* frames from that one on */
} mj_trace_shape;

enum { MJ_TRACE_DEPTH = 40 };

typedef struct mj_trace_frame {
    const mj_symbol *class_name, *method_name;
    const mj_symbol *file; /* NULL if unknown */
    int line;              /* -1 if unknown, and -2 in a native method */
    uint8_t origin;        /* mj_origin */
    bool follows_gap;
} mj_trace_frame;

struct mj_trace {
    uint32_t holders, depth;
    mj_trace_frame frames[]; /* innermost first */
};

/* A zeroed set is empty. Traces that nobody holds stay until it has doubled. */
typedef struct mj_traces {
    mj_table by_hash;
    size_t kept; /* by the last sweep */
} mj_traces;

/* The stack of `t`. Hold it before capturing another. Does not collect. */
mj_trace *mj_trace_capture(mj_traces *traces, mj_thread *t, mj_trace_shape shape);

/* Adds a line for each frame, each starting with a newline, in the style of a stack trace. */
void mj_trace_describe(mj_text *text, const mj_trace *trace);

static inline mj_trace *mj_trace_hold(mj_trace *trace)
{
    if (trace) trace->holders++;
    return trace;
}

static inline void mj_trace_release(mj_trace *trace)
{
    if (trace) trace->holders--;
}

#endif
