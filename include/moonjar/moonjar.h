/* Embedding moonjar: open a VM, launch a program, and resume it until it ends.
 *
 *     mj_vm *vm = mj_open(&config, &error);
 *     mj_launch(vm, &program);
 *     while (mj_resume(vm)->kind != MJ_EVENT_END) {}
 *     int exit_code = mj_result_of(vm)->exit_code;
 *     mj_close(vm);
 *
 * A process may hold many VMs, but all calls must come from one OS thread. Text is UTF-8. */
#ifndef MOONJAR_MOONJAR_H
#define MOONJAR_MOONJAR_H

#include "moonjar/events.h"
#include "moonjar/options.h"

enum { MJ_LARGEST_CLASS_FILE = 64 << 20, MJ_MOST_UNREAD_INPUT = 256 << 20 };

typedef struct mj_error {
    const char *kind; /* the Java error it amounts to, as "java/lang/ClassFormatError", or NULL */
    char message[1024];
} mj_error;

/* A file or folder that Java sees under another absolute path. */
typedef struct mj_mount {
    const char *seen;
    const char *real;
} mj_mount;

/* Lines that the VM can log, as -Xlog selects them. */
enum {
    MJ_LOG_GC = 1 << 0,         /* gc */
    MJ_LOG_GC_DETAILS = 1 << 1, /* the rest of gc* */
    MJ_LOG_GC_AGES = 1 << 2,    /* gc+age=trace */
    MJ_LOG_CLASS_LOAD = 1 << 3,
    MJ_LOG_CLASS_UNLOAD = 1 << 4,
    MJ_LOG_GC_HEAP = 1 << 5, /* gc+heap */
};

enum { MJ_LOG_STDOUT, MJ_LOG_STDERR, MJ_LOG_FILE, MJ_LOG_OUTPUT_COUNT };

typedef struct mj_log_output {
    unsigned selection;
    /* A letter for each column before the message: t time, u uptime, m uptime in milliseconds, p pid,
     * l level, g tags. NULL is "ulg". */
    const char *decorators;
} mj_log_output;

/* Lists end with NULL (a mount list with a NULL `seen`), and a NULL list is empty. */
typedef struct mj_config {
    int64_t options[MJ_OPTION_COUNT];
    const char *java_home;             /* the real one */
    const char *const *properties;     /* "key=value"; these come after the VM's own, and win */
    const char *const *arguments;      /* the options as typed, for RuntimeMXBean.getInputArguments */
    const char *const *assertions;     /* "-ea", "-da:pkg...", "-esa" and so on, in order */
    const char *const *boot_classpath; /* real folders and jars searched after the JDK's image */
    const char *heap_dump_path;        /* HeapDumpPath, as Java sees it; may be NULL */
    const char *log_file;              /* a real path, to which lines are appended */
    mj_log_output logs[MJ_LOG_OUTPUT_COUNT];

    uint64_t seed;
    uint64_t budget; /* ticks after which the run ends; 0 for no end */

    /* A fixed world has the virtual clock, the mounts, folder and environment below, and a fixed user,
     * locale, zone and pid. A deadlock ends its run. Otherwise Java sees the process's own. */
    bool fixed_world;
    const mj_mount *mounts;         /* in the real world too, but only files, and only for reading */
    const char *cwd;                /* as Java sees it */
    const char *const *environment; /* "KEY=value" */
    int64_t start_time;             /* milliseconds since 1970 at the first tick */
    int32_t pid;
    bool seeded_entropy; /* /dev/random and /dev/urandom draw from the seed */

    bool ends_at_deadlock; /* even in the real world, where a JVM would wait for ever */

    bool captured[3]; /* whether descriptors 0, 1 and 2 go through events, or are the process's */
} mj_config;

typedef enum { MJ_LAUNCH_CLASS, MJ_LAUNCH_JAR, MJ_LAUNCH_MODULE, MJ_LAUNCH_SOURCE } mj_launch_mode;

typedef struct mj_program {
    mj_launch_mode mode;
    const char *name; /* the class or jar as Java sees it, or "module/class" in the last two modes */
    const char *const *arguments; /* ends with NULL; may be NULL */
} mj_program;

typedef enum {
    MJ_OUTCOME_RUNNING,
    MJ_OUTCOME_EXIT,
    MJ_OUTCOME_DEADLOCK,
    MJ_OUTCOME_BUDGET,
    MJ_OUTCOME_FAILED, /* the VM itself could not go on; see `failure` */
} mj_outcome;

/* The spaces that mj_memory reports. */
/* clang-format off */
#define MJ_SPACES(X) /* constant, name */ \
    X(HEAP, "heap") X(EDEN, "eden") X(FROM, "from") X(TO, "to") X(OLD, "old") \
    X(METASPACE, "metaspace") X(CLASS_SPACE, "class_space") X(DIRECT, "direct") X(NATIVE, "native") \
    X(STACKS, "stacks") X(RAM, "ram")
/* clang-format on */
#define MJ_SPACE_ENUM(constant, name) MJ_SPACE_##constant,
typedef enum { MJ_SPACES(MJ_SPACE_ENUM) MJ_SPACE_COUNT } mj_space_id;
#undef MJ_SPACE_ENUM

typedef struct mj_usage {
    uint64_t used, committed;
    uint64_t max; /* 0 when only the machine's RAM limits it */
} mj_usage;

typedef struct mj_result {
    mj_outcome outcome;
    int exit_code;
    const char *failure;
    uint64_t ticks;
    uint64_t fingerprint;         /* a hash of the run's output, schedule and collections */
    uint64_t peak[MJ_AREA_COUNT]; /* most bytes in use; for the heap, after a collection */
    const char *outside;          /* the first input that may differ next time, or NULL */
} mj_result;

/* Fills in the defaults. */
void mj_config_init(mj_config *config);

/* Makes a VM, which has not run yet. It copies `config`. Returns NULL and fills `error` on failure. */
mj_vm *mj_open(const mj_config *config, mj_error *error);

/* Returns every byte and descriptor that the VM holds. */
void mj_close(mj_vm *vm);

/* Gives the main thread its program, once, before or after boot. It copies `program`. */
void mj_launch(mj_vm *vm, const mj_program *program);

/* Runs Java until something watched happens. */
const mj_event *mj_resume(mj_vm *vm);

/* Chooses whether events of a kind are returned. */
void mj_watch(mj_vm *vm, mj_event_kind kind, bool watched);

/* Makes mj_resume return MJ_EVENT_INTERRUPT soon. It is safe in a signal handler. */
void mj_interrupt(mj_vm *vm);

/* Makes mj_resume return MJ_EVENT_ALARM once `nanoseconds` have passed on the VM's clock. */
void mj_set_alarm(mj_vm *vm, int64_t nanoseconds);

/* Adds to captured standard input. NULL ends it. Returns false, and adds nothing, if too much would be
 * unread. */
bool mj_input(mj_vm *vm, const char *data, size_t size);

/* The run so far. The result belongs to the VM. */
const mj_result *mj_result_of(mj_vm *vm);

void mj_memory(mj_vm *vm, mj_usage usage[MJ_SPACE_COUNT]);

#endif
