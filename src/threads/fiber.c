#include "threads/fiber.h"

#include <errno.h>
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

/* Boost.Context's switch. Its header is C++, but the functions have C linkage. */
typedef struct transfer {
    void *from;
    void *data;
} transfer;
transfer jump_fcontext(void *to, void *data);
void *make_fcontext(void *stack_top, size_t size, void (*function)(transfer));

/* HotSpot keeps this much of each stack for its guard zones and its own frames. */
#define HOTSPOT_RESERVE 104200

/* Each call from C into Java is charged to the Java stack (interp/calls.c), so the C stack is sized from it.
 */
#define C_STACK_PER_JAVA_BYTE 6
#define C_STACK_FOR_NATIVES (256 * MJ_KB)

#define HANDLE_COUNT MJ_MB

static void announce_switch(void **saved, const mj_context *to)
{
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_start_switch_fiber(saved, to->stack, to->stack_size);
#endif
}

static void confirm_switch(void *saved, mj_context *from, transfer arrival)
{
    from->resume_point = arrival.from;
#ifdef __SANITIZE_ADDRESS__
    __sanitizer_finish_switch_fiber(saved, &from->stack, &from->stack_size);
#endif
}

static void switch_to(mj_context *to, void *data)
{
    void *saved = NULL;
    int saved_errno = errno;
    announce_switch(&saved, to);
    transfer arrival = jump_fcontext(to->resume_point, data);
    confirm_switch(saved, to, arrival);
    errno = saved_errno;
}

static void first_entry(transfer arrival)
{
    mj_thread *t = arrival.data;
    confirm_switch(NULL, &t->fiber->host, arrival);
    t->fiber->start(t);
}

bool mj_fiber_guard(const mj_fiber *fiber)
{
    return mprotect(fiber->block + MJ_PAGE, MJ_PAGE, PROT_NONE) == 0;
}

void mj_fibers_abandon(mj_vm *vm, const mj_pool *stacks)
{
    for (const mj_thread *t = vm->oldest_thread; t; t = t->newer)
        ASAN_UNPOISON_MEMORY_REGION(t->fiber->context.stack, t->fiber->context.stack_size);
    mj_pool_abandon(stacks);
    mprotect(stacks->start, (size_t)(stacks->top - stacks->start), PROT_READ | PROT_WRITE);
}

bool mj_fiber_create(mj_pool *stacks, mj_thread *t, void (*start)(mj_thread *t))
{
    mj_fiber *fiber = t->fiber;
    size_t java_size = mj_align_down(t->stack_size - HOTSPOT_RESERVE, sizeof(mj_slot));
    size_t c_size = mj_align_up(java_size * C_STACK_PER_JAVA_BYTE + 2 * C_STACK_FOR_NATIVES, MJ_PAGE);
    fiber->block_size = 2 * MJ_PAGE + c_size + java_size + MJ_STACK_SLACK + HANDLE_COUNT * sizeof(mj_ref);
    fiber->block = mj_pool_try_alloc(stacks, fiber->block_size);
    if (!fiber->block) return false;
    if (!mj_fiber_guard(fiber)) {
        mj_pool_free(stacks, fiber->block, fiber->block_size);
        return false;
    }

    char *c_stack = fiber->block + 2 * MJ_PAGE;
    t->native_stack_limit = c_stack + C_STACK_FOR_NATIVES;
    t->stack_base = c_stack + c_size;
    t->stack_limit = t->stack_end = t->stack_base + java_size;
    t->handles_top = t->handles = (mj_ref *)(t->stack_end + MJ_STACK_SLACK);
    t->handles_end = t->handles + HANDLE_COUNT;
    fiber->start = start;
    fiber->context = (mj_context){make_fcontext(t->stack_base, c_size, first_entry), c_stack, c_size};
    return true;
}

void mj_fiber_destroy(mj_pool *stacks, mj_thread *t)
{
    mj_fiber *fiber = t->fiber;
    ASAN_UNPOISON_MEMORY_REGION(fiber->context.stack, fiber->context.stack_size);
    mj_pool_free(stacks, fiber->block, fiber->block_size);
}

void mj_fiber_enter(mj_thread *t)
{
    switch_to(&t->fiber->context, t);
}

void mj_fiber_leave(mj_thread *t)
{
    switch_to(&t->fiber->host, NULL);
}
