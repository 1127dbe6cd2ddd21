/* The thread dump that SIGQUIT prints, in the form that HotSpot's readers know. It allocates nothing in the
 * heap, so it works when that is full. */
#include <inttypes.h>

#include "classes/classes.h"
#include "classes/modules.h"
#include "core/event.h"
#include "interp/frames.h"
#include "jdk/runtime/blocking.h"
#include "threads/threads.h"

static const char *state_words(const mj_thread *t)
{
    switch (t->state) {
    case MJ_THREAD_BLOCKED: return "BLOCKED (on object monitor)";
    case MJ_THREAD_WAITING:
        return t->is_timed ? "TIMED_WAITING (on object monitor)" : "WAITING (on object monitor)";
    case MJ_THREAD_PARKED: return t->is_timed ? "TIMED_WAITING (parking)" : "WAITING (parking)";
    case MJ_THREAD_SLEEPING: return "TIMED_WAITING (sleeping)";
    default: return "RUNNABLE";
    }
}

static void add_lock(mj_text *text, const char *verb, const mj_object *object)
{
    mj_text_format(text, "\t- %s <0x%016" PRIx64 "> (a %s)\n", verb, (uint64_t)mj_encode(object) << 3,
                   mj_class_binary_name(mj_class_of(object)));
}

static void add_blocker(mj_text *text, const mj_thread *t)
{
    const mj_object *blocker = mj_thread_blocker(t);
    if (!blocker) return;
    if (t->state == MJ_THREAD_PARKED)
        add_lock(text, "parking to wait for ", blocker);
    else
        add_lock(text, t->state == MJ_THREAD_BLOCKED ? "waiting to lock" : "waiting on", blocker);
}

static void add_frame(mj_text *text, const mj_frame *frame)
{
    const mj_class *cls = frame->method->holder;
    const char *module = mj_class_module_name(cls), *version = mj_class_module_version(cls);
    const mj_symbol *file = mj_class_source_file(cls);
    int line = mj_method_line(frame->method, mj_frame_pc(frame));
    mj_text_format(text, "\tat %s.%s(", mj_class_binary_name(cls), frame->method->name->text);
    if (module) mj_text_format(text, "%s%s%s/", module, version ? "@" : "", version ? version : "");
    if (frame->method->access & MJ_ACC_NATIVE)
        mj_text_add(text, "Native Method)\n");
    else if (file && line >= 0)
        mj_text_format(text, "%s:%d)\n", file->text, line);
    else
        mj_text_format(text, "%s)\n", file ? file->text : "Unknown Source");
}

static void add_stack(mj_text *text, const mj_thread *t)
{
    mj_frame *top = mj_frame_java(t->frame);
    size_t locks = mj_thread_lock_count(t);
    for (mj_frame *frame = top; frame; frame = mj_frame_java(frame->caller)) {
        add_frame(text, frame);
        if (frame == top) add_blocker(text, t);
        /* Stacks grow upwards. A lock that belongs to no frame is shown where it comes in the order. */
        for (; locks > 0; locks--) {
            const mj_lock *lock = mj_thread_lock_at(t, locks - 1);
            if (lock->frame && lock->frame < frame) break;
            add_lock(text, "locked", mj_object_at(t->vm, lock->object));
        }
    }
}

static void add_quoted_name(mj_text *text, const mj_thread *t)
{
    mj_text_add(text, "\"");
    mj_text_add_thread_name(text, t);
    mj_text_add(text, "\"");
}

static void add_thread(mj_text *text, const mj_thread *t)
{
    const mj_object *object = mj_object_at(t->vm, t->object);
    add_quoted_name(text, t);
    mj_text_format(text, " #%" PRId64 " %sprio=%d\n   java.lang.Thread.State: %s\n",
                   MJ_VALUE(int64_t, object, Thread_tid), t->is_daemon ? "daemon " : "",
                   MJ_VALUE(int32_t, object, Thread_priority), state_words(t));
    add_stack(text, t);
    mj_text_add(text, "\n");
}

static void add_deadlocks(mj_text *text, mj_vm *vm)
{
    mj_thread_list cycles = mj_find_deadlocks(vm, true);
    int count = 0;
    MJ_VEC_EACH (member, &cycles) {
        if (!*member) continue;
        if (member == cycles.items || !member[-1]) {
            mj_text_add(text, "Found one Java-level deadlock:\n=============================\n");
            count++;
        }
        add_quoted_name(text, *member);
        mj_text_add(text, ":\n");
        add_blocker(text, *member);
        mj_text_add(text, "\t  which is held by ");
        add_quoted_name(text, mj_thread_of_object(mj_thread_blocker_owner(*member)));
        mj_text_add(text, "\n\n");
    }
    if (count) mj_text_format(text, "Found %d deadlock%s.\n\n", count, count == 1 ? "" : "s");
    MJ_VEC_FREE(&vm->pool, &cycles);
}

void mj_threads_print(mj_thread *t)
{
    mj_text text = {.pool = &t->vm->pool};
    mj_text_add(&text, "Full thread dump moonjar:\n\n");
    for (const mj_thread *each = t->vm->oldest_thread; each; each = each->newer)
        if (each->object) add_thread(&text, each);
    add_deadlocks(&text, t->vm);
    mj_write_output(t, 1, text.data, text.length);
    mj_text_free(&text);
}
