/* Which threads wait for which. Nothing here collects. */
#ifndef MJ_JDK_RUNTIME_BLOCKING_H
#define MJ_JDK_RUNTIME_BLOCKING_H

#include "jdk/runtime/state.h"

/* The object whose monitor a thread is entering or waiting in, or what it is parked for; else NULL. */
mj_object *mj_thread_blocker(const mj_thread *t);

/* The java.lang.Thread that holds that monitor or ownable synchronizer, or NULL. */
mj_object *mj_thread_blocker_owner(const mj_thread *t);

typedef MJ_VEC(mj_thread *) mj_thread_list;

/* The threads that are in a cycle of waits, each followed by the one that it waits for, and each cycle by
 * NULL. The caller frees the list. */
mj_thread_list mj_find_deadlocks(mj_vm *vm, bool with_synchronizers);

#endif
