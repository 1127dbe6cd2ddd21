/* The walk over a method's bytecode, and what comes before and after its body. */
#include "interp/translate.h"

#include "core/upcalls.h"
#include "interp/frames.h"

/* Linking adds an appendix to a call's arguments, and a call with none still names a first slot. */
enum { SPARE_OPERANDS = 2 };

void mj_interpreter_init(mj_vm *vm)
{
    mj_interpreter *interpreter = vm->interpreter = MJ_POOL_NEW(&vm->pool, mj_interpreter);
    interpreter->maps.pool = &vm->pool;
    mj_interpret(NULL);
    interpreter->untranslated.handler = mj_handlers[MJ_OP_TRANSLATE];
    interpreter->call_from_c[0].a = mj_operand_slot(0);
    interpreter->call_from_c[1].handler = mj_handlers[MJ_OP_RETURN_TO_C];
    vm->untranslated = &interpreter->untranslated;
}

static void emit_prologue(mj_emitter *e)
{
    if (!(e->method->access & MJ_ACC_SYNCHRONIZED) || e->method->name == e->vm->known.clinit) return;
    e->site.role = MJ_ROLE_PROLOGUE;
    mj_emit(e, mj_method_is_static(e->method) ? MJ_OP_LOCK_CLASS : MJ_OP_LOCK, 0, mj_local_slot(e, 0));
    e->site.role = MJ_ROLE_WORK;
    e->is_synchronized = true;
}

static void emit_native_body(mj_emitter *e)
{
    emit_prologue(e);
    mj_emit(e, MJ_OP_CALL_NATIVE, mj_operand_slot(0), 0);
    if (e->is_synchronized) mj_emit(e, MJ_OP_UNLOCK_FRAME, 0, 1);
    mj_emit(e, MJ_OP_RETURN, 0, mj_operand_slot(0));
}

/* Returns whether the next bytecode can follow this one. */
static bool translate_bytecode(mj_emitter *e)
{
    uint8_t opcode = e->bytecode.opcode;
    if (opcode == JVM_OPC_iinc && mj_translate_counted_loop(e)) return false;
    if (opcode >= JVM_OPC_lcmp && opcode <= JVM_OPC_dcmpg && mj_translate_comparison(e)) return true;
    if ((opcode >= JVM_OPC_ifeq && opcode <= JVM_OPC_return) || opcode == JVM_OPC_athrow ||
        opcode >= JVM_OPC_ifnull)
        return mj_translate_control(e);
    if (opcode > JVM_OPC_return || (opcode >= JVM_OPC_iaload && opcode <= JVM_OPC_saload) ||
        (opcode >= JVM_OPC_iastore && opcode <= JVM_OPC_sastore))
        mj_translate_object(e);
    else
        mj_translate_value(e);
    return true;
}

/* Catching burns a tick, since a handler may lie before the bytecode that throws. */
static void emit_catchers(mj_emitter *e)
{
    e->catchers = MJ_ARENA_ARRAY(&e->method->holder->owner->arena, uint32_t, e->code->handler_count);
    for (uint32_t i = 0; i < e->code->handler_count; i++) {
        uint32_t target = e->code->handlers[i].target;
        if (!e->shape[target].reached) continue;
        e->catchers[i] = (uint32_t)e->out->instructions.count;
        e->site = (mj_site){.pc = target, .role = MJ_ROLE_CATCH};
        mj_emit(e, MJ_OP_LOOP, 0, 0);
        mj_emit_target(e, target);
    }
}

static bool has_monitors(const mj_emitter *e)
{
    const uint8_t *start = e->code->bytes, *end = start + e->code->length;
    for (const uint8_t *at = start; (at = memchr(at, JVM_OPC_monitorenter, end - at)); at++)
        if (e->shape[at - start].reached) return true;
    return false;
}

static void emit_body(mj_emitter *e, mj_arena *scratch)
{
    e->shape = mj_flow_shape(scratch, e->code);
    e->has_monitors = has_monitors(e);
    MJ_VEC_RESERVE(&e->vm->pool, &e->out->starts, e->code->length);
    emit_prologue(e);
    bool falls_in = false;
    for (uint32_t pc = 0; pc < e->code->length; pc = e->bytecode.next) {
        e->bytecode.next = pc + 1;
        if (!e->shape[pc].reached) continue;
        mj_bytecode_decode(e->code, pc, &e->bytecode);
        if (falls_in && e->shape[pc].is_target && e->depth && mj_translate_early_return(e, pc))
            falls_in = false;
        mj_emit_begin(e, pc, falls_in);
        if (!e->folds) {
            e->site.role = MJ_ROLE_PROBE;
            mj_emit(e, MJ_OP_PROBE, 0, e->shape[pc].is_target);
            e->site.role = MJ_ROLE_WORK;
        }
        falls_in = translate_bytecode(e);
    }
    if (e->code->handler_count) emit_catchers(e);
}

static mj_translation *translate(mj_method *method, bool folds)
{
    mj_vm *vm = mj_vm_of(method);
    mj_arena scratch = {.pool = &vm->pool};
    mj_emitter e = {.vm = vm, .method = method, .folds = folds, .out = &vm->interpreter->buffers};
    if (method->linker || method->access & MJ_ACC_ABSTRACT) {
        mj_emit(&e, MJ_OP_TAKE_SHORTCUT, 0, 0);
    } else if (method->access & MJ_ACC_NATIVE) {
        emit_native_body(&e);
    } else {
        e.code = mj_method_code(method);
        emit_body(&e, &scratch);
    }
    mj_translation *translation = mj_emit_finish(&e);
    mj_arena_free(&scratch);
    return translation;
}

static void prepare_first(mj_method *method)
{
    const mj_code *code = method->linker ? NULL : mj_method_code(method);
    mj_observe_first_call(method);
    method->translations = MJ_ARENA_NEW(&method->holder->owner->arena, mj_translations);
    method->translations->operand_slots = (code ? code->max_stack : 0) + SPARE_OPERANDS;
    method->intrinsic = mj_intrinsic_find(method);
    method->translations->shortcut = (uint16_t)mj_shortcut_of(method);
}

void mj_method_prepare(mj_method *method)
{
    if (!method->translations) prepare_first(method);
    bool folds = !method->watches || !method->code;
    mj_translation **translation = folds ? &method->translations->folded : &method->translations->watched;
    if (!*translation) *translation = translate(method, folds);
    method->entry = (*translation)->instructions;
    mj_shortcut_install(method);
}

void mj_method_watches_changed(mj_method *method)
{
    if (!method->translations) return;
    method->entry = mj_vm_of(method)->untranslated;
    mj_shortcut_install(method);
}
