#include "interp/frames.h"

#include "classfile/descriptor.h"
#include "core/upcalls.h"
#include "interp/slow_paths.h"
#include "interp/translate.h"
#include "threads/threads.h"

/* What the slots hold at one instruction. */
typedef struct mj_slot_map {
    uint32_t local_count, operand_count;
    char letters[];
} slot_map;

static bool is_in(const mj_translation *translation, const mj_instruction *ip)
{
    return translation && ip >= translation->instructions &&
           ip < translation->instructions + translation->count;
}

mj_translation *mj_frame_translation(const mj_frame *frame)
{
    const mj_translations *both = frame->method->translations;
    return is_in(both->folded, frame->ip) ? both->folded : both->watched;
}

const mj_site *mj_frame_site(const mj_frame *frame)
{
    const mj_translation *translation = mj_frame_translation(frame);
    return &translation->sites[frame->ip - translation->instructions];
}

int32_t mj_frame_pc(const mj_frame *frame)
{
    return frame->method->code ? (int32_t)mj_frame_site(frame)->pc : -1;
}

int mj_method_line(mj_method *method, int32_t pc)
{
    if (method->access & MJ_ACC_NATIVE) return -2;
    return pc < 0 || !mj_method_code(method) ? -1 : mj_code_line(method->code, (uint32_t)pc);
}

int mj_frame_line(const mj_frame *frame)
{
    return mj_method_line(frame->method, mj_frame_pc(frame));
}

void mj_frame_discard_operands(mj_frame *frame)
{
    if (frame->method)
        memset(mj_frame_operands(frame), 0, frame->method->translations->operand_slots * sizeof(mj_slot));
}

/* A native method's frame has only its arguments. */
static slot_map *map_arguments(mj_arena *arena, const mj_method *method)
{
    slot_map *map = mj_arena_alloc(arena, sizeof *map + method->arg_slots);
    if (!mj_method_is_static(method)) map->letters[map->local_count++] = 'L';
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = mj_type_end(type)) {
        char letter = mj_type_letter(type);
        map->letters[map->local_count++] = (char)(strchr("ZBCS", letter) ? 'I' : letter);
        if (mj_type_slots(letter) == 2) map->letters[map->local_count++] = '-';
    }
    return map;
}

static slot_map *map_bytecode(mj_arena *arena, const mj_method *method, uint32_t pc)
{
    const mj_code *code = method->code;
    if (!method->translations->flow) method->translations->flow = mj_flow_analyse(arena, code);
    slot_map *map = mj_arena_alloc(arena, sizeof *map + code->max_locals + code->max_stack);
    map->local_count = code->max_locals;
    map->operand_count = mj_flow_letters(method->translations->flow, pc, map->letters);
    return map;
}

static const slot_map *map_of(const mj_method *method, mj_translation *translation, size_t index)
{
    mj_interpreter *interpreter = mj_vm_of(method)->interpreter;
    mj_arena *arena = &interpreter->maps;
    if (!translation->maps) {
        translation->maps = MJ_ARENA_ARRAY(arena, slot_map *, translation->count);
        MJ_VEC_PUSH(arena->pool, &interpreter->mapped, method->translations);
    }
    slot_map **map = &translation->maps[index];
    if (!*map)
        *map = method->code ? map_bytecode(arena, method, translation->sites[index].pc)
                            : map_arguments(arena, method);
    return *map;
}

void mj_frames_forget_maps(mj_vm *vm)
{
    MJ_VEC_EACH (each, &vm->interpreter->mapped) {
        mj_translations *both = *each;
        both->flow = NULL;
        if (both->folded) both->folded->maps = NULL;
        if (both->watched) both->watched->maps = NULL;
    }
    vm->interpreter->mapped.count = 0;
    mj_arena_free(&vm->interpreter->maps);
}

/* Where a frame's own slots end. */
static const mj_slot *slots_end(const mj_frame *frame, const mj_frame *callee)
{
    if (callee && callee->method) return mj_frame_locals(callee);
    return mj_frame_operands(frame) + frame->method->translations->operand_slots;
}

static void write_pending(mj_frame *frame, const mj_frame *callee)
{
    const mj_site *site = mj_frame_site(frame);
    const mj_pending *pending = mj_frame_translation(frame)->pendings + site->first_pending;
    for (const mj_pending *end = pending + site->pending_count; pending < end; pending++) {
        mj_slot *slot = &MJ_AT(mj_slot, frame, pending->slot);
        if (slot < slots_end(frame, callee))
            *slot = pending->source ? MJ_AT(mj_slot, frame, pending->source) : pending->number;
    }
}

mj_frame_state mj_frame_settle(mj_frame *frame, const mj_frame *callee)
{
    mj_translation *translation = mj_frame_translation(frame);
    const slot_map *map = map_of(frame->method, translation, (size_t)(frame->ip - translation->instructions));
    write_pending(frame, callee);
    uint32_t own_operands = (uint32_t)(slots_end(frame, callee) - mj_frame_operands(frame));
    return (mj_frame_state){map->letters, map->local_count, MJ_MIN(map->operand_count, own_operands)};
}

static void visit_slots(mj_slot *slots, const char *letters, uint32_t count, mj_visitor *visit, void *context)
{
    for (uint32_t i = 0; i < count; i++)
        if (letters[i] == 'L' && slots[i].ref) visit(&slots[i].ref, context);
}

void mj_thread_visit_stack(mj_thread *t, mj_visitor *visit, void *context)
{
    for (mj_frame *frame = t->frame, *callee = NULL; frame; callee = frame, frame = frame->caller) {
        if (!frame->method) continue;
        mj_frame_state state = mj_frame_settle(frame, callee);
        visit_slots(mj_frame_locals(frame), state.letters, state.local_count, visit, context);
        visit_slots(mj_frame_operands(frame), state.letters + state.local_count, state.operand_count, visit,
                    context);
    }
    for (size_t i = 0; i < mj_thread_lock_count(t); i++) visit(&mj_thread_lock_at(t, i)->object, context);
}

/* The watched instruction that has done as much of the same bytecode. A folded tick may stand for a later
 * bytecode's, and then the work is all still to do. */
static mj_instruction *counterpart(const mj_translation *watched, const mj_site *site)
{
    mj_instruction *work = NULL;
    for (uint32_t i = 0; i < watched->count; i++) {
        if (watched->sites[i].pc != site->pc) continue;
        if (watched->sites[i].role == site->role) return &watched->instructions[i];
        if (watched->sites[i].role == MJ_ROLE_WORK && !work) work = &watched->instructions[i];
    }
    return work;
}

void mj_frames_follow_watches(mj_vm *vm)
{
    for (mj_thread *t = vm->oldest_thread; t; t = t->newer) {
        for (mj_frame *frame = t->frame, *callee = NULL; frame; callee = frame, frame = frame->caller) {
            mj_method *method = frame->method;
            if (!method || !method->watches || !method->code ||
                !is_in(method->translations->folded, frame->ip))
                continue;
            write_pending(frame, callee);
            mj_method_prepare(method);
            frame->ip = counterpart(method->translations->watched, mj_frame_site(frame));
        }
    }
}

void mj_frame_fold(mj_frame *frame)
{
    uint32_t pc = mj_frame_site(frame)->pc;
    mj_method_prepare(frame->method);
    const mj_translation *folded = frame->method->translations->folded;
    uint32_t first = 0;
    while (folded->sites[first].pc < pc || folded->sites[first].role == MJ_ROLE_PROLOGUE) first++;
    frame->ip = &folded->instructions[first];
}
