#include "core/vm.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/random.h"
#include "core/upcalls.h"

mj_vm *mj_running_vm;

void mj_config_init(mj_config *config)
{
#define MJ_OPTION_DEFAULT(name, kind, initial, help) initial,
    *config = (mj_config){.options = {MJ_OPTIONS(MJ_OPTION_DEFAULT)}};
}

mj_option_range mj_option_range_of(mj_option option)
{
#define RANGE(name, least, most) [MJ_OPTION_##name] = {least, most},
    static const mj_option_range ranges[MJ_OPTION_COUNT] = {MJ_OPTION_RANGES(RANGE)};
    return ranges[option].most ? ranges[option] : (mj_option_range){0, INT64_MAX};
}

static bool check_options(const mj_config *config, mj_error *error)
{
#define NAME(name, kind, initial, help) #name,
    static const char *const names[] = {MJ_OPTIONS(NAME)};
    for (mj_option option = 0; option < MJ_OPTION_COUNT; option++) {
        mj_option_range range = mj_option_range_of(option);
        int64_t value = config->options[option];
        if (value < range.least || value > range.most)
            return mj_fail(error, NULL,
                           "%s=%" PRId64 " is outside the allowed range [ %" PRId64 " ... %" PRId64 " ]",
                           names[option], value, range.least, range.most);
    }
    return true;
}

int mj_vm_pid(const mj_vm *vm)
{
    return vm->config.fixed_world ? vm->config.pid : getpid();
}

const mj_symbol *mj_symbol_of(mj_vm *vm, const char *text)
{
    const mj_symbol *symbol = mj_symbol_intern(&vm->symbols, text, strlen(text));
    ((mj_symbol *)symbol)->holders = UINT32_MAX / 2; /* asking again must not overflow the count */
    return symbol;
}

static const char *copy_string(mj_vm *vm, const char *text)
{
    return text ? mj_pool_copy_string(&vm->pool, text) : NULL;
}

const char *const *mj_vm_copy_list(mj_vm *vm, const char *const *list)
{
    size_t count = 0;
    while (list && list[count]) count++;
    const char **copy = mj_pool_alloc(&vm->pool, (count + 1) * sizeof(char *));
    for (size_t i = 0; i < count; i++) copy[i] = copy_string(vm, list[i]);
    return copy;
}

static const mj_mount *copy_mounts(mj_vm *vm, const mj_mount *mounts)
{
    size_t count = 0;
    while (mounts && mounts[count].seen) count++;
    mj_mount *copy = mj_pool_alloc(&vm->pool, (count + 1) * sizeof *copy);
    for (size_t i = 0; i < count; i++)
        copy[i] = (mj_mount){copy_string(vm, mounts[i].seen), copy_string(vm, mounts[i].real)};
    return copy;
}

static void copy_config(mj_vm *vm, const mj_config *config)
{
    vm->config = *config;
    vm->config.java_home = copy_string(vm, config->java_home);
    memcpy(vm->given_options, config->options, sizeof config->options);
    vm->config.heap_dump_path = copy_string(vm, config->heap_dump_path);
    vm->config.log_file = copy_string(vm, config->log_file);
    for (int i = 0; i < MJ_LOG_OUTPUT_COUNT; i++)
        vm->config.logs[i].decorators = copy_string(vm, config->logs[i].decorators);
    vm->config.cwd = copy_string(vm, config->cwd);
    vm->config.properties = mj_vm_copy_list(vm, config->properties);
    vm->config.arguments = mj_vm_copy_list(vm, config->arguments);
    vm->config.assertions = mj_vm_copy_list(vm, config->assertions);
    vm->config.boot_classpath = mj_vm_copy_list(vm, config->boot_classpath);
    vm->config.environment = mj_vm_copy_list(vm, config->environment);
    vm->config.mounts = copy_mounts(vm, config->mounts);
}

static void pool_exhausted(mj_pool *pool)
{
    mj_vm_fail(mj_vm_of(pool), "the VM's own tables need more than %d GB", (int)(MJ_RANGE_HEAP / MJ_GB));
}

mj_vm *mj_vm_create(const mj_config *config, mj_error *error)
{
    mj_vm *vm = check_options(config, error) ? mj_range_reserve(error) : NULL;
    if (!vm) return NULL;
    mj_pool_init(&vm->pool, mj_range_at(vm, MJ_RANGE_POOL), MJ_RANGE_HEAP - MJ_RANGE_POOL, pool_exhausted);
    mj_pages_prefer_huge(vm->pool.start, vm->pool.end); /* booting alone fills three */
    vm->symbols.pool = &vm->pool;
    vm->weak.is_weak = true;
    copy_config(vm, config);
    mj_ledger_init(vm);
    mj_known_init(vm);
    return vm;
}

void mj_vm_fail(mj_vm *vm, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(vm->failure.message, sizeof vm->failure.message, format, arguments);
    va_end(arguments);
    if (!vm->current) {
        fprintf(stderr, "moonjar: %s\n", vm->failure.message);
        abort();
    }
    vm->result.failure = vm->failure.message;
    mj_scheduler_end(vm->current, MJ_OUTCOME_FAILED, 1);
}

void mj_vm_record(mj_vm *vm, const void *data, size_t size)
{
    vm->result.fingerprint = mj_hash_add(vm->result.fingerprint, data, size);
}

void mj_vm_note_outside(mj_vm *vm, const char *cause)
{
    if (!vm->result.outside) vm->result.outside = copy_string(vm, cause);
}
