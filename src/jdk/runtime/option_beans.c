/* The VM's options, as HotSpotDiagnosticMXBean shows them. None can be changed. */
#include "classes/strings.h"
#include "jdk/runtime/management.h"

enum { BOOLEAN = 1, NUMBER = 3, SIZE = NUMBER };
enum { BY_DEFAULT = 1, BY_COMMAND_LINE = 2 };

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
    {"UseSerialGC", BOOLEAN, true},
    {"UseParallelGC", BOOLEAN, false},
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

static mj_vm_flag describe(mj_thread *t, size_t index)
{
    int64_t value = index < MJ_OPTION_COUNT ? t->vm->config.options[index] : flags[index].initial;
    return (mj_vm_flag){
        .name = mj_local_ref(t, mj_string_new(t, flags[index].name)),
        .value = flags[index].type == BOOLEAN ? (jvalue){.z = value != 0} : (jvalue){.j = value},
        .type = flags[index].type,
        .origin = value == flags[index].initial ? BY_DEFAULT : BY_COMMAND_LINE,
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
