/* The VM's options, as HotSpotDiagnosticMXBean and PrintFlagsFinal show them. None can be changed. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "classes/strings.h"
#include "core/event.h"
#include "core/upcalls.h"
#include "jdk/runtime/management.h"

/* The management library's numbers, which have none for a size. */
enum { BOOLEAN = 1, TEXT = 2, NUMBER = 3, PERCENT = 4, SIZE };
enum { BY_DEFAULT = 1, BY_COMMAND_LINE = 2, BY_ERGONOMICS = 6 };

typedef struct flag {
    const char *name;
    jint type;
    int64_t initial;
} flag;

#define OPTION_ROW(name, kind, initial, help) {#name, kind, initial},

/* The options, and then facts that libraries look up under HotSpot's names. */
static const flag flags[] = {
    MJ_OPTIONS(OPTION_ROW) /* in the order of mj_option */
    {"UseCompressedOops", BOOLEAN, true},
    {"UseCompressedClassPointers", BOOLEAN, true},
    {"ObjectAlignmentInBytes", NUMBER, sizeof(int64_t)},
    {"CompactStrings", BOOLEAN, true},
    {"UseG1GC", BOOLEAN, false},
    {"UseZGC", BOOLEAN, false},
    {"UseShenandoahGC", BOOLEAN, false},
    {"UseCompiler", BOOLEAN, false},
    {"TieredCompilation", BOOLEAN, false},
};

jint mj_beans_flag_count(void)
{
    return MJ_COUNT(flags);
}

mj_handle mj_beans_flag_names(JNIEnv *env)
{
    MJ_ENTER_VM(env);
    mj_scope first = mj_scope_open(t);
    for (size_t i = 0; i < MJ_COUNT(flags); i++)
        if (!mj_push_string(t, flags[i].name, strlen(flags[i].name))) return NULL;
    return mj_local_ref(t, mj_known_array_from_scope(t, MJ_KNOWN_String, first));
}

/* MJ_COUNT(flags) if there is none of that name. */
static size_t find_flag(mj_vm *vm, const mj_object *name)
{
    mj_text text = {.pool = &vm->pool};
    mj_text_add_string(&text, name);
    size_t index = 0;
    while (index < MJ_COUNT(flags) && strcmp(flags[index].name, mj_text_string(&text)) != 0) index++;
    mj_text_free(&text);
    return index;
}

static int64_t value_of(const mj_vm *vm, size_t index)
{
    return index < MJ_OPTION_COUNT ? vm->config.options[index] : flags[index].initial;
}

static const char *text_value(const mj_vm *vm)
{
    return vm->config.heap_dump_path ? vm->config.heap_dump_path : "";
}

static jint origin_of(const mj_vm *vm, size_t index)
{
    if (flags[index].type == TEXT) return *text_value(vm) ? BY_COMMAND_LINE : BY_DEFAULT;
    if (value_of(vm, index) == flags[index].initial) return BY_DEFAULT;
    return vm->given_options[index] == flags[index].initial ? BY_ERGONOMICS : BY_COMMAND_LINE;
}

static mj_vm_flag describe(mj_thread *t, size_t index)
{
    jint type = flags[index].type;
    jvalue value = {.j = value_of(t->vm, index)};
    if (type == BOOLEAN) value = (jvalue){.z = value.j != 0};
    if (type == PERCENT) value.d = (double)value.j / MJ_PERCENT;
    if (type == TEXT) value.l = (jobject)mj_local_ref(t, mj_string_new(t, text_value(t->vm)));
    return (mj_vm_flag){
        .name = t->exception ? NULL : mj_local_ref(t, mj_string_new(t, flags[index].name)),
        .value = value,
        .type = type == SIZE ? NUMBER : type,
        .origin = origin_of(t->vm, index),
        .is_external = true,
    };
}

/* Describes the flags in `names`, or all of them, and returns how many there are. */
jint mj_beans_flags(JNIEnv *env, mj_handle names, mj_vm_flag *found, jint room)
{
    MJ_ENTER_VM(env);
    jint count = 0, asked = MJ_MIN(room, names ? mj_handle_get(names)->length : mj_beans_flag_count());
    for (jint i = 0; i < asked && !t->exception; i++) {
        size_t index = names ? find_flag(t->vm, mj_array_load(mj_handle_get(names), i)) : (size_t)i;
        found[i] = index < MJ_COUNT(flags) ? describe(t, index) : (mj_vm_flag){0};
        count += found[i].name != NULL;
    }
    return t->exception ? 0 : count;
}

static void print_flag(mj_thread *t, size_t index, bool is_final)
{
    static const char *const types[] = {
        [BOOLEAN] = "bool", [TEXT] = "ccstr", [NUMBER] = "uintx", [PERCENT] = "double", [SIZE] = "size_t"};
    static const char *const origins[] = {
        [BY_DEFAULT] = "default", [BY_COMMAND_LINE] = "command line", [BY_ERGONOMICS] = "ergonomic"};
    const flag *shown = &flags[index];
    int64_t value = is_final ? value_of(t->vm, index) : shown->initial;
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRId64, value);
    if (shown->type == PERCENT) snprintf(digits, sizeof digits, "%f", (double)value / MJ_PERCENT);
    const char *text = shown->type == BOOLEAN ? value ? "true" : "false" : digits;
    if (shown->type == TEXT) text = is_final ? text_value(t->vm) : "";
    mj_print(t, 1, "%9s %-40s = %-30s %20s {%s}\n", types[shown->type], shown->name, text, "{product}",
             origins[is_final ? origin_of(t->vm, index) : BY_DEFAULT]);
}

static int compare_names(const void *first, const void *second)
{
    return strcmp(flags[*(const size_t *)first].name, flags[*(const size_t *)second].name);
}

void mj_options_print(mj_thread *t)
{
    bool is_final = !MJ_OPTION(t->vm, PrintFlagsInitial);
    if (is_final && !MJ_OPTION(t->vm, PrintFlagsFinal)) return;
    size_t order[MJ_COUNT(flags)];
    for (size_t i = 0; i < MJ_COUNT(flags); i++) order[i] = i;
    qsort(order, MJ_COUNT(flags), sizeof *order, compare_names);
    mj_print(t, 1, "[Global flags]\n");
    for (size_t i = 0; i < MJ_COUNT(flags); i++) print_flag(t, order[i], is_final);
    if (!is_final) mj_scheduler_end(t, MJ_OUTCOME_EXIT, 0);
}
