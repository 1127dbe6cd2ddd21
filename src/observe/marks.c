#include "observe/marks.h"

#include "classes/classes.h"
#include "classes/resolve.h"
#include "classfile/opcodes.h"
#include "interp/frames.h"

static const mj_event_kind probed_kinds[] = {
    MJ_EVENT_BREAKPOINT, MJ_EVENT_ENTER,       MJ_EVENT_EXIT,        MJ_EVENT_INSTRUCTION,
    MJ_EVENT_FIELD_READ, MJ_EVENT_FIELD_WRITE, MJ_EVENT_ARRAY_WRITE,
};

uint8_t mj_mark_of(mj_event_kind kind)
{
    switch (kind) {
    case MJ_EVENT_BREAKPOINT: return MJ_PROBE_BREAKPOINT;
    case MJ_EVENT_ENTER: return MJ_PROBE_ENTER;
    case MJ_EVENT_EXIT: return MJ_PROBE_EXIT;
    case MJ_EVENT_INSTRUCTION: return MJ_PROBE_INSTRUCTION;
    case MJ_EVENT_FIELD_READ:
    case MJ_EVENT_FIELD_WRITE: return MJ_PROBE_FIELD;
    case MJ_EVENT_ARRAY_WRITE: return MJ_PROBE_ARRAY;
    default: return 0;
    }
}

/* ---- Which instructions a hook may apply to ---- */

static bool may_name_jdk_class(const char *glob)
{
    static const char *const roots[] = {"java.",    "javax.",   "jdk.",      "sun.",     "com.sun.",
                                        "org.w3c.", "org.xml.", "org.ietf.", "org.jcp.", "netscape."};
    size_t literal = strcspn(glob, "*?");
    for (size_t i = 0; i < MJ_COUNT(roots); i++)
        if (strncmp(glob, roots[i], MJ_MIN(literal, strlen(roots[i]))) == 0) return true;
    return false;
}

/* The class that declares the field is unknown while the class that the instruction names is not loaded. */
static bool may_use_field(const mj_filter *filter, const mj_class *user, uint16_t index)
{
    mj_member_ref member = mj_constant_member(user->file, index);
    if (filter->field && !mj_glob_matches(filter->field, member.name->text)) return false;
    if (!filter->class_name) return true;
    const mj_symbol *name = mj_constant_name(user->file, member.owner_index);
    const mj_class *owner = mj_class_find_loaded(user->loader, name);
    if (owner) {
        const mj_field *field = mj_field_lookup(owner, member.name, member.descriptor);
        return field && mj_filter_allows_class(filter, field->holder);
    }
    bool is_jdk = mj_class_is_jdk(user) || mj_starts_with(name->text, "java/");
    return !is_jdk || may_name_jdk_class(filter->class_name);
}

static bool may_apply(const mj_hook *hook, const mj_class *cls, const mj_bytecode *bytecode)
{
    const mj_filter *filter = &hook->filter;
    uint8_t opcode = bytecode->opcode;
    switch (filter->kind) {
    case MJ_EVENT_EXIT: return opcode >= JVM_OPC_ireturn && opcode <= JVM_OPC_return;
    case MJ_EVENT_ARRAY_WRITE:
        return (opcode >= JVM_OPC_iastore && opcode <= JVM_OPC_sastore) ||
               mj_call_may_write(cls, bytecode, filter->kind);
    case MJ_EVENT_FIELD_READ:
        return (opcode == JVM_OPC_getfield || opcode == JVM_OPC_getstatic) &&
               may_use_field(filter, cls, bytecode->index);
    case MJ_EVENT_FIELD_WRITE:
        if (opcode == JVM_OPC_putfield || opcode == JVM_OPC_putstatic)
            return may_use_field(filter, cls, bytecode->index);
        return hook->has_exposed_field && mj_call_may_write(cls, bytecode, filter->kind);
    default: return true;
    }
}

/* Returns whether the method needs probes for this hook. `marks` may be NULL. */
static bool mark_hook(mj_hook *hook, mj_method *method, bool is_hidden, uint8_t *marks)
{
    const mj_filter *filter = &hook->filter;
    uint8_t mark = mj_mark_of(filter->kind);
    if (mark == MJ_PROBE_BREAKPOINT) {
        bool is_here = mj_breakpoint_mark(filter, method, marks);
        hook->is_bound |= is_here;
        return is_here;
    }
    bool is_about_method = mark != MJ_PROBE_FIELD && mark != MJ_PROBE_ARRAY;
    /* A hidden method's writes count as those of the caller that is shown, which could be any. */
    if (!is_hidden && !mj_filter_allows_method(filter, method)) return false;
    if (is_about_method && !mj_filter_allows_class(filter, method->holder)) return false;

    const mj_code *code = mj_method_code(method);
    uint32_t end = mark == MJ_PROBE_ENTER ? 1 : code->length;
    bool is_needed = is_about_method;
    mj_bytecode bytecode;
    for (uint32_t pc = 0; pc < end && (marks || !is_needed); pc = bytecode.next) {
        mj_bytecode_decode(code, pc, &bytecode);
        if (!may_apply(hook, method->holder, &bytecode)) continue;
        is_needed = true;
        if (marks) marks[pc] |= mark;
    }
    return is_needed;
}

static bool mark_all(mj_method *method, bool is_hidden, uint8_t *marks)
{
    mj_vm *vm = mj_vm_of(method);
    bool is_needed = !is_hidden && mj_requests_mark(method, marks);
    for (size_t i = 0; i < MJ_COUNT(probed_kinds); i++) {
        mj_event_kind kind = probed_kinds[i];
        if (is_hidden && kind != MJ_EVENT_FIELD_WRITE && kind != MJ_EVENT_ARRAY_WRITE) continue;
        MJ_VEC_EACH (hook, &vm->observer->hooks[kind])
            is_needed |= mark_hook(*hook, method, is_hidden, marks);
    }
    return is_needed;
}

static void mark_restarts(const mj_code *code, uint8_t *marks)
{
    mj_bytecode bytecode;
    for (uint32_t pc = 0; pc < code->length; pc = bytecode.next) {
        mj_bytecode_decode(code, pc, &bytecode);
        for (uint32_t i = 0; i < mj_bytecode_target_count(&bytecode); i++)
            if (mj_bytecode_target(&bytecode, pc, i) == 0) marks[pc] |= MJ_PROBE_RESTART;
    }
}

void mj_marks_remake(mj_method *method)
{
    mj_marks *marks = method->marks;
    marks->number = ++mj_vm_of(method)->observer->marks_made;
    memset(marks->at, 0, method->code->length);
    mark_all(method, marks->is_hidden, marks->at);
    mark_restarts(method->code, marks->at);
}

/* ---- Which methods are watched ---- */

static bool has_bytecode(const mj_method *method)
{
    return method->info && !(method->access & (MJ_ACC_NATIVE | MJ_ACC_ABSTRACT));
}

static bool is_wanted(mj_method *method)
{
    if (!has_bytecode(method)) return false;
    const mj_observer *observer = mj_vm_of(method)->observer;
    if (mj_method_is_shown(method))
        return mj_step_may_enter(&observer->step, method) || mark_all(method, false, NULL) ||
               observer->escapes;
    return mark_all(method, true, NULL);
}

static mj_marks *marks_of(mj_method *method)
{
    if (method->marks) return method->marks;
    method->marks =
        mj_arena_alloc(&method->holder->owner->arena, sizeof(mj_marks) + mj_method_code(method)->length);
    method->marks->is_hidden = mj_method_is_hidden(method);
    return method->marks;
}

static void set_watched(mj_method *method, bool is_watched)
{
    if (is_watched == (method->watches != NULL)) return;
    method->watches = is_watched ? marks_of(method) : NULL;
    mj_method_watches_changed(method);
}

void mj_observe_first_call(mj_method *method)
{
    if (is_wanted(method)) method->watches = marks_of(method);
}

static void refresh_class(mj_class *cls, void *context)
{
    for (mj_method *method = cls->methods; method && method < cls->methods + cls->method_count; method++)
        if (method->translations) set_watched(method, is_wanted(method));
}

void mj_marks_refresh(mj_vm *vm)
{
    vm->observer->marks_made_before = vm->observer->marks_made;
    mj_classes_visit(vm, refresh_class, NULL);
    mj_step_watch_callers(vm);
    mj_frames_follow_watches(vm);
}

bool mj_marks_watch(mj_method *method)
{
    if (method->watches || !has_bytecode(method) || !mj_method_is_shown(method)) return false;
    set_watched(method, true);
    return true;
}

void mj_marks_unfold(mj_method *method)
{
    if (!mj_marks_watch(method)) return;
    mj_frames_follow_watches(mj_vm_of(method));
    set_watched(method, false);
}
