/* The one way up. A folder uses only those below it; where a lower one needs a higher, it is through a
 * function declared here and defined in the folder named. */
#ifndef MJ_CORE_UPCALLS_H
#define MJ_CORE_UPCALLS_H

#include "core/thread.h"

/* ---- classes ---- */

/* Loads a class through the boot loader, or throws NoClassDefFoundError. May collect. */
mj_class *mj_boot_class(mj_thread *t, const char *name);

/* Frees every loader that a full collection left unmarked, and takes it out of vm->loaders. It is called
 * after marking and before anything moves, and neither allocates in the heap nor yields. */
void mj_classes_unload_unmarked(mj_vm *vm);

/* Called once the heap is whole again after any collection: raises the unload events, and after a full
 * one sets metaspace's next threshold. */
void mj_classes_after_collection(mj_thread *t, bool full);

/* Fills in METASPACE and CLASS_SPACE. */
void mj_metaspace_usage(const mj_vm *vm, mj_usage usage[MJ_SPACE_COUNT]);

/* ---- threads ---- */

/* Nanoseconds since the VM started, on its own clock. */
int64_t mj_clock_now(mj_vm *vm);

/* Nanoseconds since 1970, on the same clock. */
int64_t mj_clock_wall(mj_vm *vm);

/* Sets `t` aside and makes mj_resume return `event`. Use mj_raise. */
void mj_scheduler_return(mj_thread *t, const mj_event *event);

/* Ends the run. No thread of the program runs again. */
_Noreturn void mj_scheduler_end(mj_thread *t, mj_outcome outcome, int exit_code);

/* Waits in `queue`, as MJ_THREAD_IN_VM, until mj_queue_wake_all. Check again afterwards. May collect. */
void mj_queue_wait(mj_thread *t, mj_queue *queue);
void mj_queue_wake_all(mj_queue *queue);

/* Entering fails only for lack of stack, and may collect. Exiting fails if `t` is not the owner. */
bool mj_monitor_enter(mj_thread *t, mj_object *object);
bool mj_monitor_exit(mj_thread *t, mj_object *object);

/* ---- interp ---- */

/* Calls exactly `method`, with no dispatch and no class initialisation. `args` are laid out as its locals,
 * and are copied before anything can collect. `result` may be NULL. May collect. */
bool mj_call(mj_thread *t, mj_method *method, const mj_slot *args, mj_slot *result);

/* Calls a known method (known.h) as Java would, initialising its class and dispatching on the receiver.
 * The arguments follow, receiver first: a mj_handle for each reference, an int64_t for each long. */
bool mj_call_known(mj_thread *t, mj_known_method_id id, mj_slot *result, ...);

/* Makes an instance with a known constructor, whose arguments follow in the same way. */
mj_object *mj_construct_known(mj_thread *t, mj_known_method_id id, ...);

/* Drops what has been worked out about the slots of frames. Kept for good, it would grow for hours, as
 * collections find threads at ever more places. Call it before unloading classes. */
void mj_frames_forget_maps(mj_vm *vm);

/* The pc (classfile/code.h) of the bytecode that the frame is at, or -1 in a native method. */
int32_t mj_frame_pc(const mj_frame *frame);

/* Visits every reference in the thread's frames and every lock that it holds. */
void mj_thread_visit_stack(mj_thread *t, mj_visitor *visit, void *context);

/* The source line that a frame is at: -1 if unknown, and -2 in a native method. */
int mj_frame_line(const mj_frame *frame);

/* ---- jdk ---- */

/* Makes and throws an exception. `message` and `cause` may be NULL. Use mj_throw. */
void mj_throwable_throw(mj_thread *t, const char *class_name, const char *message, mj_handle cause);

/* Throws the area's OutOfMemoryError or StackOverflowError as HotSpot would, running no Java for the heap,
 * metaspace and the stack. Use mj_shortage. */
void mj_throwable_throw_shortage(mj_thread *t, mj_area area, const char *message);

/* Sets `method->builtin` for a native method, or throws UnsatisfiedLinkError. May collect. */
bool mj_native_bind(mj_thread *t, mj_method *method);

/* C that does a JDK method's work in the usual case, or NULL. It runs with no frame, and must not throw,
 * collect or yield: it returns false, having changed nothing, to leave the call to the method itself. */
mj_builtin *mj_intrinsic_find(const mj_method *method);

/* Called when a thread is about to run, so that the native libraries have this VM's statics. */
void mj_libraries_switch_to(mj_vm *vm);

/* Called on a thread at each end of a time slice, and by the scheduler (with no current thread) when idle,
 * if mj_scheduler_signal was called since. It only wakes threads. */
void mj_signals_deliver(mj_vm *vm);

/* Called after each collection, once the heap's statistics have it. It only wakes threads. */
void mj_management_after_collection(mj_vm *vm, bool full, const char *cause);

/* ---- observe ---- */

void mj_observer_init(mj_vm *vm);

/* Writes an hprof file and gives its size, or leaves `path` as it was and says why. Does not collect. */
bool mj_observe_dump(mj_vm *vm, const char *path, uint64_t *size, mj_error *error);

/* These are told that `t` makes an object whose site is wanted, defines a class, or starts a thread. They
 * return the site, held, or NULL, and do not collect. */
mj_trace *mj_observe_birth(mj_thread *t, const mj_class *cls, size_t size);
mj_trace *mj_observe_definition(mj_thread *t);
mj_trace *mj_observe_start(mj_thread *t);

/* Lets go of such a site. */
void mj_observe_death(mj_trace *site);

/* Called for each new block of native memory while a meter is open. Does not collect. */
struct mj_block;
void mj_observe_block(mj_vm *vm, const struct mj_block *block);

/* Whether a watched event passes the host's filters. */
bool mj_observe_accepts(mj_thread *t, const mj_event *event);

/* Gives a field's offset for Java, which may from then on write the field through Unsafe. Does not collect.
 */
uint32_t mj_observe_offset(const mj_field *field);

/* Tells of the fields or elements that native code is about to overwrite with `bytes`. May collect. */
void mj_observe_write(mj_thread *t, mj_handle object, size_t offset, const void *bytes, size_t size);

/* Called before each store through the barrier while vm->stores_watched. Must not collect or yield. */
void mj_observe_store(mj_object *holder, mj_ref value);

/* Called at each birth while vm->stores_watched. What it returns, if not NULL, is kept with the object, and
 * handed back in the collection that finds it dead. Neither collects. */
typedef struct mj_history mj_history;
mj_history *mj_observe_follow(mj_thread *t, mj_trace *site, const mj_object *object, size_t size);
void mj_observe_forget(mj_history *history);

/* Called when a method is about to be translated for the first time; it may set `method->watches`. */
void mj_observe_first_call(mj_method *method);

/* Called before each bytecode of a method that has `watches`, with t->frame in exactly the state that the
 * specification describes. Returning false throws the pending exception from that bytecode. */
bool mj_observe_probe(mj_thread *t);

/* Called just before the pending exception pops t->frame, if its method has `watches`. May collect. */
void mj_observe_unwind(mj_thread *t);

#endif
