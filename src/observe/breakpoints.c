/* Where in a method a breakpoint is. */
#include "classes/classes.h"
#include "observe/marks.h"

enum { NOWHERE = -1 };

/* "Main.java" and "app/Main.java" both name app.Main's file. */
static bool is_from_file(const mj_class *cls, const char *wanted)
{
    const mj_symbol *source = mj_class_source_file(cls);
    const char *slash = strrchr(wanted, '/');
    if (!source || !mj_glob_matches(slash ? slash + 1 : wanted, source->text)) return false;
    const char *package_end = strrchr(cls->name->text, '/');
    if (!slash || !package_end) return true;
    size_t length = MJ_MIN((size_t)(slash - wanted), (size_t)(package_end - cls->name->text));
    return strncmp(slash - length, package_end - length, length) == 0;
}

static bool is_in_class(const mj_filter *filter, const mj_class *cls)
{
    if (filter->file) return is_from_file(cls, filter->file);
    if (mj_filter_allows_class(filter, cls)) return true;
    const char *name = mj_class_binary_name(cls);
    size_t length = strlen(filter->class_name);
    return filter->line && strncmp(name, filter->class_name, length) == 0 && name[length] == '$';
}

/* A bridge has the name and the line of other code, and would be a second stop for one call. */
static bool is_in_method(const mj_filter *filter, mj_method *method)
{
    return !(method->access & MJ_ACC_BRIDGE) && is_in_class(filter, method->holder) &&
           mj_filter_allows_method(filter, method) && mj_next_pc(method, -1) == 0;
}

/* Walks the places of a breakpoint in one method. */
typedef struct {
    const mj_filter *filter;
    mj_method *method;
    int32_t pc;
    int32_t first; /* of the places so far */
} places;

static bool starts_handler(const mj_code *code, uint32_t pc)
{
    for (uint32_t i = 0; i < code->handler_count; i++)
        if (code->handlers[i].target == pc) return true;
    return false;
}

/* A line may have several starts. Those of a `for` or of a call that spans lines are parts of one pass
 * through it, and only the first counts. Those of a `finally` are copies, which begin alike or as a handler.
 */
static bool starts_pass(const places *walk, int32_t previous)
{
    const mj_code *code = walk->method->code;
    int line = walk->filter->line;
    if (!mj_code_starts_line(code, (uint32_t)walk->pc) || mj_code_line(code, (uint32_t)walk->pc) != line)
        return false;
    if (walk->first == NOWHERE) return true;
    bool is_copy =
        code->bytes[walk->pc] == code->bytes[walk->first] || starts_handler(code, (uint32_t)walk->pc);
    return is_copy && mj_code_line(code, (uint32_t)previous) != line;
}

static bool next_place(places *walk)
{
    const mj_filter *filter = walk->filter;
    for (int32_t previous = walk->pc; (walk->pc = mj_next_pc(walk->method, previous)) >= 0;
         previous = walk->pc) {
        bool is_place = filter->line     ? starts_pass(walk, previous)
                        : filter->has_pc ? (uint32_t)mj_file_pc(walk->method, walk->pc) == filter->pc
                                         : walk->pc == 0;
        if (!is_place) continue;
        if (walk->first == NOWHERE) walk->first = walk->pc;
        return true;
    }
    return false;
}

bool mj_breakpoint_mark(const mj_filter *filter, mj_method *method, uint8_t *marks)
{
    if (!is_in_method(filter, method)) return false;
    places walk = {filter, method, NOWHERE, NOWHERE};
    while (next_place(&walk) && marks) marks[walk.pc] |= MJ_PROBE_BREAKPOINT;
    return walk.first != NOWHERE;
}

bool mj_breakpoint_is_at(const mj_filter *filter, mj_method *method, uint32_t pc)
{
    if (!is_in_method(filter, method) || (filter->line && mj_code_line(method->code, pc) != filter->line))
        return false;
    places walk = {filter, method, NOWHERE, NOWHERE};
    while (next_place(&walk))
        if ((uint32_t)walk.pc == pc) return true;
    return false;
}
