/* -Xlog: which outputs take a line, and the columns that each puts before it. */
#include <inttypes.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "core/event.h"
#include "core/upcalls.h"

bool mj_logs(const mj_vm *vm, unsigned selection)
{
    for (int i = 0; i < MJ_LOG_OUTPUT_COUNT; i++)
        if (vm->config.logs[i].selection & selection) return true;
    return false;
}

static unsigned selection_of(const char *tags)
{
    static const struct {
        const char *tags;
        unsigned selection;
    } logs[] = {
        {"gc", MJ_LOG_GC},
        {"gc,heap", MJ_LOG_GC_HEAP},
        {"gc,age", MJ_LOG_GC_AGES},
        {"class,load", MJ_LOG_CLASS_LOAD},
        {"class,unload", MJ_LOG_CLASS_UNLOAD},
    };
    for (size_t i = 0; i < sizeof logs / sizeof *logs; i++)
        if (strcmp(tags, logs[i].tags) == 0) return logs[i].selection;
    return MJ_LOG_GC_DETAILS;
}

static void add_date(mj_vm *vm, mj_text *line)
{
    int64_t milliseconds = mj_clock_wall(vm) / MJ_MILLISECOND;
    time_t seconds = milliseconds / 1000;
    struct tm parts;
    (vm->config.fixed_world ? gmtime_r : localtime_r)(&seconds, &parts);
    char date[32] = "", zone[8] = "";
    strftime(date, sizeof date, "%FT%T", &parts);
    strftime(zone, sizeof zone, "%z", &parts);
    mj_text_format(line, "[%s.%03d%s]", date, (int)(milliseconds % 1000), zone);
}

/* A column is as wide as its widest entry so far. */
static void add_padded(mj_text *line, int *width, const char *entry)
{
    *width = MJ_MAX(*width, (int)strlen(entry));
    mj_text_format(line, "[%-*s]", *width, entry);
}

static void decorate(mj_vm *vm, int output, mj_text *line, const char *level, const char *tags)
{
    const char *decorators = vm->config.logs[output].decorators;
    for (const char *letter = decorators ? decorators : "ulg"; *letter; letter++) {
        switch (*letter) {
        case 't': add_date(vm, line); break;
        case 'u': mj_text_format(line, "[%.3fs]", (double)mj_clock_now(vm) / 1e9); break;
        case 'm': mj_text_format(line, "[%" PRId64 "ms]", mj_clock_now(vm) / MJ_MILLISECOND); break;
        case 'p': mj_text_format(line, "[%d]", mj_vm_pid(vm)); break;
        case 'l': add_padded(line, &vm->log_level_widths[output], level); break;
        default: add_padded(line, &vm->log_tags_widths[output], tags);
        }
    }
    if (line->length) mj_text_add(line, " ");
}

/* The file is open only meanwhile, so the VM has no descriptor to keep from the program and its children. */
static void append_to_file(mj_thread *t, const char *line)
{
    mj_config *config = &t->vm->config;
    FILE *file = fopen(config->log_file, "ae");
    bool is_written = file && fputs(line, file) != EOF;
    if (file && fclose(file) == 0 && is_written) return;
    config->logs[MJ_LOG_FILE].selection = 0;
    mj_print(t, STDERR_FILENO, "moonjar: cannot write to the log %s, which ends here\n", config->log_file);
}

void mj_log(mj_thread *t, const char *level, const char *tags, const char *format, ...)
{
    mj_vm *vm = t->vm;
    bool is_warning = strcmp(level, "warning") == 0;
    for (int output = 0; output < MJ_LOG_OUTPUT_COUNT; output++) {
        if (is_warning ? output != MJ_LOG_STDOUT : !(vm->config.logs[output].selection & selection_of(tags)))
            continue;
        mj_text line = {.pool = &vm->pool};
        decorate(vm, output, &line, level, tags);
        va_list arguments;
        va_start(arguments, format);
        mj_text_vformat(&line, format, arguments);
        va_end(arguments);
        mj_text_add(&line, "\n");
        if (output == MJ_LOG_FILE)
            append_to_file(t, mj_text_string(&line));
        else
            mj_write_output(t, output == MJ_LOG_STDOUT ? STDOUT_FILENO : STDERR_FILENO, mj_text_string(&line),
                            line.length);
        mj_text_free(&line);
    }
}
