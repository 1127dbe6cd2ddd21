/* Stack traces: copied from a thread's frames, kept in a throwable, and shown as StackTraceElements.
 *
 * Throwable.backtrace is a long[] with one mj_backtrace_entry for each frame, padded to HotSpot's size. If
 * any of its classes could be unloaded, it is instead an Object[] of that array and then a Class for each of
 * their owners. */
#ifndef MJ_JDK_RUNTIME_BACKTRACE_H
#define MJ_JDK_RUNTIME_BACKTRACE_H

#include "jdk/runtime/state.h"

typedef struct mj_backtrace_entry {
    uint32_t method;           /* its offset in the VM's range */
    int32_t pc : 31;           /* as mj_frame_pc gives it */
    uint32_t under_hidden : 1; /* a frame above it was left out */
} mj_backtrace_entry;
_Static_assert(sizeof(mj_backtrace_entry) == sizeof(int64_t), "entries are kept in a long[]");

MJ_INLINE mj_method *mj_backtrace_method(const mj_vm *vm, mj_backtrace_entry entry)
{
    return (mj_method *)mj_range_at(vm, entry.method);
}

typedef struct mj_backtrace {
    MJ_VEC(mj_backtrace_entry) entries; /* innermost first */
    mj_handle keepers;                  /* adjacent handles, which keep its classes loaded */
    size_t keeper_count;
} mj_backtrace;

/* Copies at most `limit` frames of any thread, from `frame` outwards. The keepers are in the scope that is
 * open on `t`. Does not collect. */
mj_backtrace mj_backtrace_capture(mj_thread *t, mj_frame *frame, size_t limit, bool with_hidden);

void mj_backtrace_free(mj_vm *vm, mj_backtrace *trace);

/* A StackTraceElement[]. May collect. */
mj_object *mj_backtrace_elements(mj_thread *t, const mj_backtrace *trace);

/* Fills in a StackTraceElement. The caller keeps the method's class alive. May collect. */
bool mj_backtrace_element_fill(mj_thread *t, mj_handle element, mj_method *method, int32_t pc);

/* Gives a throwable the stack from `frame` outwards, or no stack if the heap is full. May collect. */
void mj_backtrace_fill(mj_thread *t, mj_handle throwable, mj_frame *frame);

/* The entries of a throwable that has a backtrace. Its `depth` field counts them. */
mj_backtrace_entry *mj_backtrace_entries(const mj_object *throwable);

/* Adds what was null where a NullPointerException was thrown, if that can be told. Does not collect. */
bool mj_backtrace_describe_null(const mj_object *throwable, mj_text *message);

/* Gives a throwable room for a short backtrace, which mj_backtrace_fill_reserved uses without allocating. */
bool mj_backtrace_reserve(mj_thread *t, mj_handle throwable);
void mj_backtrace_fill_reserved(mj_thread *t, mj_object *throwable);

#endif
