/* Which classes have assertions enabled, from -ea, -da, -esa, -dsa and their long forms. */
#include "classes/classes.h"
#include "heap/heap.h"
#include "jdk/runtime/state.h"

typedef enum { FOR_SYSTEM, FOR_USER, FOR_PACKAGE, FOR_CLASS } reach;

typedef struct rule {
    reach reach;
    bool enables;
    const char *name; /* dotted; empty for the unnamed package */
    size_t length;
} rule;

static rule parse(const char *option)
{
    static const char dots[] = "...";
    rule parsed = {.enables = option[1] == 'e'};
    const char *colon = strchr(option, ':');
    if (!colon || !colon[1]) {
        parsed.reach = strcmp(option + 2, "sa") == 0 || strstr(option, "system") ? FOR_SYSTEM : FOR_USER;
        return parsed;
    }
    parsed.name = colon + 1;
    parsed.length = strlen(parsed.name);
    bool is_package =
        parsed.length >= strlen(dots) && strcmp(parsed.name + parsed.length - strlen(dots), dots) == 0;
    parsed.reach = is_package ? FOR_PACKAGE : FOR_CLASS;
    if (is_package) parsed.length -= strlen(dots);
    return parsed;
}

/* How closely a rule names a class: 0 if it does not apply. */
static size_t closeness(rule given, const char *name, bool is_system)
{
    if (given.reach == FOR_SYSTEM || given.reach == FOR_USER) return (given.reach == FOR_SYSTEM) == is_system;
    if (strncmp(name, given.name, given.length) != 0) return 0;
    if (given.reach == FOR_CLASS) return name[given.length] ? 0 : SIZE_MAX;
    return (given.length ? name[given.length] == '.' : !strchr(name, '.')) ? given.length + 2 : 0;
}

/* The closest rule decides, and of equals the last. */
static bool is_enabled(const mj_vm *vm, const char *name, bool is_system)
{
    bool enables = false;
    size_t best = 1;
    for (const char *const *option = vm->config.assertions; *option; option++) {
        rule given = parse(*option);
        size_t score = closeness(given, name, is_system);
        if (score < best) continue;
        best = score;
        enables = given.enables;
    }
    return enables;
}

MJ_EXPORT jboolean JVM_DesiredAssertionStatus(JNIEnv *env, mj_handle ignored, mj_handle mirror)
{
    const mj_vm *vm = mj_vm_of(env);
    const mj_class *cls = mj_class_of_handle(mirror);
    return *vm->config.assertions && cls->file &&
           is_enabled(vm, mj_class_binary_name(cls), cls->loader == vm->boot_loader);
}

/* Sets a String[] field and its boolean[] to the rules of one reach, in order. */
static bool list_rules(mj_thread *t, mj_handle directives, reach wanted, uint32_t names_offset,
                       uint32_t flags_offset)
{
    const char *const *options = t->vm->config.assertions;
    mj_scope first = mj_scope_open(t);
    for (const char *const *option = options; *option; option++) {
        rule given = parse(*option);
        if (given.reach == wanted && !mj_push_string(t, given.name, given.length)) return false;
    }
    const mj_object *names = mj_known_array_from_scope(t, MJ_KNOWN_String, first);
    if (!names) return false;
    mj_store(mj_handle_get(directives), names_offset, names);

    mj_object *flags = mj_primitive_array_new(t, 'Z', names->length);
    if (!flags) return false;
    mj_store(mj_handle_get(directives), flags_offset, flags);
    bool *next = MJ_ELEMENTS(bool, flags);
    for (const char *const *option = options; *option; option++)
        if (parse(*option).reach == wanted) *next++ = parse(*option).enables;
    return true;
}

MJ_EXPORT mj_handle JVM_AssertionStatusDirectives(JNIEnv *env, mj_handle ignored)
{
    MJ_ENTER_VM(env);
    mj_handle directives = mj_local_ref(t, mj_known_object_new(t, MJ_KNOWN_AssertionStatusDirectives));
    if (!directives) return NULL;
    for (const char *const *option = t->vm->config.assertions; *option; option++)
        if (parse(*option).reach == FOR_USER)
            MJ_VALUE(bool, mj_handle_get(directives), AssertionStatusDirectives_deflt) =
                parse(*option).enables;
    bool is_complete =
        list_rules(t, directives, FOR_CLASS, MJ_OFFSET(t, AssertionStatusDirectives_classes),
                   MJ_OFFSET(t, AssertionStatusDirectives_classEnabled)) &&
        list_rules(t, directives, FOR_PACKAGE, MJ_OFFSET(t, AssertionStatusDirectives_packages),
                   MJ_OFFSET(t, AssertionStatusDirectives_packageEnabled));
    return is_complete ? directives : NULL;
}
