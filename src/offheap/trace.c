#include "offheap/trace.h"
#include "core/upcalls.h"

enum { FEWEST_TO_SWEEP = 1024, DEEPEST_SEARCH = 1024 };

static size_t trace_size(uint32_t depth)
{
    return sizeof(mj_trace) + depth * sizeof(mj_trace_frame);
}

static void free_trace(mj_vm *vm, mj_trace *trace)
{
    for (uint32_t i = 0; i < trace->depth; i++) {
        mj_symbol_release(&vm->symbols, trace->frames[i].class_name);
        mj_symbol_release(&vm->symbols, trace->frames[i].method_name);
        mj_symbol_release(&vm->symbols, trace->frames[i].file);
    }
    mj_pool_free(&vm->pool, trace, trace_size(trace->depth));
}

static void sweep(mj_vm *vm, mj_traces *traces)
{
    mj_table held = {0};
    MJ_TABLE_EACH (entry, &traces->by_hash) {
        mj_trace *trace = entry->value;
        if (trace->holders)
            mj_table_put(&vm->pool, &held, entry->key, trace);
        else
            free_trace(vm, trace);
    }
    mj_table_free(&vm->pool, &traces->by_hash);
    *traces = (mj_traces){.by_hash = held, .kept = held.count};
}

static mj_trace_frame describe_frame(const mj_frame *frame)
{
    const mj_class *cls = frame->method->holder;
    const mj_symbol *file = mj_class_source_file(cls);
    return (mj_trace_frame){
        .class_name = mj_symbol_hold(cls->name),
        .method_name = mj_symbol_hold(frame->method->name),
        .file = file ? mj_symbol_hold(file) : NULL,
        .line = mj_frame_line(frame),
        .origin = cls->origin,
    };
}

/* Returns how many frames it chose. */
static uint32_t choose_frames(const mj_thread *t, mj_trace_shape shape,
                              const mj_frame *frames[MJ_TRACE_DEPTH])
{
    MJ_ASSERT(shape.foreign + shape.own + 2 <= MJ_TRACE_DEPTH);
    uint32_t depth = 0;
    const mj_frame *callee = NULL;
    mj_origin nearest = MJ_ORIGIN_JDK;
    mj_frame *f = mj_frame_java(t->frame);
    for (int searched = 0; f && searched < DEEPEST_SEARCH; searched++, f = mj_frame_java(f->caller)) {
        const mj_class *cls = f->method->holder;
        if (cls->is_hidden) continue;
        if (cls->origin == MJ_ORIGIN_OWN) break;
        if (depth < shape.foreign || cls->origin > nearest) frames[depth++] = f;
        nearest = MJ_MAX(nearest, cls->origin);
        callee = f;
    }
    if (f && depth && frames[depth - 1] != callee) frames[depth++] = callee;
    for (uint32_t end = depth + shape.own; f && depth < end; f = mj_frame_java(f->caller))
        if (!f->method->holder->is_hidden) frames[depth++] = f;
    return depth;
}

static bool is_called_by(const mj_frame *callee, const mj_frame *caller)
{
    mj_frame *f = mj_frame_java(callee->caller);
    while (f != caller && f->method->holder->is_hidden) f = mj_frame_java(f->caller);
    return f == caller;
}

mj_trace *mj_trace_capture(mj_traces *traces, mj_thread *t, mj_trace_shape shape)
{
    const mj_frame *frames[MJ_TRACE_DEPTH];
    uint32_t depth = choose_frames(t, shape, frames);
    /* An instruction's address may be used again once its class is unloaded, so the names count too. */
    const void *places[MJ_TRACE_DEPTH][3];
    for (uint32_t i = 0; i < depth; i++) {
        places[i][0] = frames[i]->method->access & MJ_ACC_NATIVE ? NULL : frames[i]->ip;
        places[i][1] = frames[i]->method->name;
        places[i][2] = frames[i]->method->holder->name;
    }
    if (!depth) return NULL;
    uintptr_t key = mj_hash_add(0, places, depth * sizeof places[0]) | 1;
    mj_trace *trace = mj_table_get(&traces->by_hash, key);
    if (trace) return trace;

    mj_vm *vm = t->vm;
    if (traces->by_hash.count >= 2 * traces->kept + FEWEST_TO_SWEEP) sweep(vm, traces);
    trace = mj_pool_alloc(&vm->pool, trace_size(depth));
    trace->depth = depth;
    for (uint32_t i = 0; i < depth; i++) {
        trace->frames[i] = describe_frame(frames[i]);
        trace->frames[i].follows_gap = i > 0 && !is_called_by(frames[i - 1], frames[i]);
    }
    mj_table_put(&vm->pool, &traces->by_hash, key, trace);
    return trace;
}

bool mj_trace_read(const mj_trace *trace, size_t index, mj_trace_line *line)
{
    if (index >= trace->depth) return false;
    const mj_trace_frame *frame = &trace->frames[index];
    *line = (mj_trace_line){frame->class_name->text,
                            frame->method_name->text,
                            frame->file ? frame->file->text : NULL,
                            frame->line,
                            frame->origin,
                            frame->follows_gap};
    return true;
}

void mj_trace_describe(mj_text *text, const mj_trace *trace)
{
    for (uint32_t i = 0; trace && i < trace->depth; i++) {
        const mj_trace_frame *frame = &trace->frames[i];
        mj_text_add(text, frame->follows_gap ? "\n\t\t...\n\t\t" : "\n\t\t");
        mj_text_add_dotted(text, frame->class_name->text, frame->class_name->length);
        const char *file = frame->file ? frame->file->text : "Unknown Source";
        mj_text_format(text, ".%s(%s", frame->method_name->text, frame->line == -2 ? "Native Method" : file);
        if (frame->file && frame->line >= 0) mj_text_format(text, ":%d", frame->line);
        mj_text_add(text, ")");
    }
}
