/* Runs a Java program in a 16 MB heap, and says how its memory fared.
 *
 *     cc embed.c -o embed $(pkg-config --cflags --libs moonjar)
 *     ./embed "$(pkg-config --variable=java_home moonjar)" CLASSPATH MAIN-CLASS [ARG...] */
#include <inttypes.h>
#include <moonjar/moonjar.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    char classpath[4096];
    if (argc < 4 ||
        snprintf(classpath, sizeof classpath, "java.class.path=%s", argv[2]) >= (int)sizeof classpath) {
        fputs("usage: embed JAVA-HOME CLASSPATH MAIN-CLASS [ARG...]\n", stderr);
        return 2;
    }
    mj_config config;
    mj_config_init(&config);
    config.java_home = argv[1];
    config.properties = (const char *[]){classpath, NULL};
    config.options[MJ_OPTION_MaxHeapSize] = 16 << 20;

    mj_error error;
    mj_vm *vm = mj_open(&config, &error);
    if (!vm) {
        fprintf(stderr, "embed: %s\n", error.message);
        return 1;
    }
    mj_watch(vm, MJ_EVENT_GC_END, true);
    mj_watch(vm, MJ_EVENT_OOM, true);
    mj_launch(vm,
              &(mj_program){.mode = MJ_LAUNCH_CLASS, .name = argv[3], .arguments = (const char **)argv + 4});

    for (const mj_event *event; (event = mj_resume(vm))->kind != MJ_EVENT_END;) {
        if (event->kind == MJ_EVENT_GC_END)
            printf("a collection left %" PRIu64 " bytes\n", event->collection->after);
        if (event->kind == MJ_EVENT_OOM)
            printf("out of memory: %s\n", event->message ? event->message : "stack");
    }
    const mj_result *result = mj_result_of(vm);
    if (result->failure) fprintf(stderr, "embed: %s\n", result->failure);
    int exit_code = result->outcome == MJ_OUTCOME_EXIT ? result->exit_code : 1;
    mj_close(vm);
    return exit_code;
}
