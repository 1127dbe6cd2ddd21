/* Whether an event passes a hook's filter. */
#include "classes/classes.h"
#include "interp/frames.h"
#include "moonjar/stacks.h"
#include "observe/marks.h"

/* fnmatch would take the [ of an array's name for the start of a set. */
bool mj_glob_matches(const char *glob, const char *text)
{
    const char *after_star = NULL, *retry = NULL;
    while (*text) {
        if (*glob == '*') {
            after_star = ++glob;
            retry = text;
        } else if (*glob == *text || *glob == '?') {
            glob++;
            text++;
        } else if (after_star) {
            glob = after_star;
            text = ++retry;
        } else {
            return false;
        }
    }
    return !glob[strspn(glob, "*")];
}

/* A part of a filter that is not set allows anything; one that is set needs something to match. */
static bool allows(const char *glob, const char *text)
{
    return !glob || (text && mj_glob_matches(glob, text));
}

static bool allows_object(const mj_tracked *wanted, mj_ref object)
{
    return !wanted || (object && object == mj_tracked_object(wanted));
}

static bool allows_name_of(const char *glob, const mj_class *cls)
{
    return !glob || mj_glob_matches(glob, mj_class_binary_name(cls));
}

bool mj_filter_allows_class(const mj_filter *filter, const mj_class *cls)
{
    if (allows_name_of(filter->class_name, cls)) return true;
    if (!filter->subclasses) return false;
    for (uint32_t i = 0; i < cls->all_interface_count; i++)
        if (allows_name_of(filter->class_name, cls->all_interfaces[i])) return true;
    for (cls = cls->super; cls; cls = cls->super)
        if (allows_name_of(filter->class_name, cls)) return true;
    return false;
}

bool mj_filter_allows_method(const mj_filter *filter, const mj_method *method)
{
    return allows(filter->method, method->name->text) && allows_name_of(filter->within, method->holder);
}

static bool passes_class(const mj_filter *filter, const mj_event *event)
{
    if (!filter->class_name) return true;
    if (event->kind == MJ_EVENT_CLASS_UNLOAD) return allows(filter->class_name, event->message);
    const mj_object *object = mj_handle_get(event->object);
    const mj_class *cls = event->cls ? event->cls : object ? mj_class_of(object) : NULL;
    return cls && mj_filter_allows_class(filter, cls);
}

static bool passes_place(const mj_filter *filter, mj_thread *t)
{
    mj_place place;
    if (!filter->within && !filter->method) return true;
    return mj_place_top(t, &place) && mj_filter_allows_method(filter, place.method);
}

static bool passes_breakpoint(mj_hook *hook, mj_thread *t)
{
    mj_method *method = t->frame->method;
    uint32_t pc = (uint32_t)mj_frame_pc(t->frame);
    if (hook->asked_marks != method->marks->number || hook->asked_pc != pc) {
        hook->asked_marks = method->marks->number;
        hook->asked_pc = pc;
        hook->answer = mj_breakpoint_is_at(&hook->filter, method, pc);
    }
    return hook->answer && (hook->filter.line || hook->filter.has_pc || t->watch.is_entering);
}

bool mj_hook_passes(mj_hook *hook, const mj_event *event)
{
    const mj_filter *filter = &hook->filter;
    if (event->size < filter->min_size || (filter->max_size && event->size > filter->max_size)) return false;
    if (!allows_object(hook->object, event->object ? *event->object : 0) ||
        !allows_object(hook->value, event->new_value.type == 'L' ? event->new_value.ref : 0))
        return false;
    if (filter->thread && !allows(filter->thread, mj_thread_name(event->thread))) return false;
    if (event->kind == MJ_EVENT_BREAKPOINT) return passes_breakpoint(hook, event->thread);
    return allows(filter->field, event->field ? event->field->name->text : NULL) &&
           passes_class(filter, event) && passes_place(filter, event->thread);
}
