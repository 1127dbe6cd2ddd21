/* The work that an errand's thread does. */
#ifndef MJ_OBSERVE_TASKS_H
#define MJ_OBSERVE_TASKS_H

#include "observe/observer.h"

/* A value that may wait through collections. */
typedef struct mj_kept_value {
    mj_value value;
    mj_handle object; /* of a reference */
} mj_kept_value;

static inline mj_value mj_kept_value_now(const mj_kept_value *kept)
{
    return kept->object ? (mj_value){'L', .ref = *kept->object} : kept->value;
}

/* A task whose text and values have been copied, and whose classes are kept alive. */
typedef struct mj_kept_task {
    mj_task_kind kind;
    mj_class *cls;
    mj_method *method;
    mj_text text;
    MJ_VEC(mj_kept_value) values;
} mj_kept_task;

/* May collect. */
bool mj_task_run(mj_thread *t, const mj_kept_task *task, mj_value *result);

/* Whether the thread is one of the library's that handle references, finalize or clean. */
bool mj_thread_is_cleaner(const mj_thread *t);

/* The builtin that raises MJ_EVENT_CALLBACK. */
bool mj_callback(mj_thread *t, mj_slot *args, mj_slot *result);

#endif
