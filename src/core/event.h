/* Raising events, and writing to the program's output. */
#ifndef MJ_CORE_EVENT_H
#define MJ_CORE_EVENT_H

#include "core/thread.h"

MJ_INLINE bool mj_is_watched(const mj_vm *vm, mj_event_kind kind)
{
    return MJ_UNLIKELY(vm->watched >> kind & 1);
}

/* Returns `event` to the host if it is watched and passes the filters. The host may run Java, collect or
 * change limits before this returns, so treat it as a call that may collect. If the host only looks, the
 * run goes on exactly as if nothing had been raised. Fills in `thread` if that is NULL. */
void mj_raise(mj_thread *t, mj_event *event);

/* Writes to standard output (1) or error (2), captured or not, and adds to the fingerprint. Returns false
 * with errno set if the process's stream failed. May collect, as mj_raise does. */
bool mj_write_output(mj_thread *t, int stream, const char *data, size_t size);

MJ_PRINTF(3, 4) void mj_print(mj_thread *t, int stream, const char *format, ...);

/* Whether any output wants any of these MJ_LOG_ lines. */
bool mj_logs(const mj_vm *vm, unsigned selection);

/* Writes an -Xlog line, "[0.069s][info][gc] ...", to each output that selects its tags. A warning goes to
 * standard output. */
MJ_PRINTF(4, 5) void mj_log(mj_thread *t, const char *level, const char *tags, const char *format, ...);

#endif
