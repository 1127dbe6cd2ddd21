/* libzip, loaded when it is first called. It brings OpenSSL with it, which would be a tenth of a small
 * program's time and memory, and few runs need it. The rest of the code uses <zip.h> as usual. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <zip.h>

static void *find(const char *name)
{
    void *library = dlopen(MJ_LIBZIP, RTLD_LAZY);
    void *function = library ? dlsym(library, name) : NULL;
    if (function) return function;
    fprintf(stderr, "moonjar: %s\n", dlerror());
    exit(1);
}

#define FORWARD(result, name, parameters, arguments) \
    result name parameters                           \
    {                                                \
        static __typeof__(name) *function;           \
        if (!function) function = find(#name);       \
        return function arguments;                   \
    }

/* Opening converts each entry's time, and unless TZ is set libc looks at /etc/localtime anew for each. That
 * is most of the cost, so TZ names the same file meanwhile. */
#define FORWARD_OPEN(name, parameters, arguments)                \
    zip_t *name parameters                                       \
    {                                                            \
        static char local_zone[] = "TZ=:/etc/localtime";         \
        static __typeof__(name) *function;                       \
        if (!function) function = find(#name);                   \
        bool is_lent = !getenv("TZ") && putenv(local_zone) == 0; \
        zip_t *archive = function arguments;                     \
        if (is_lent) unsetenv("TZ");                             \
        return archive;                                          \
    }

/* clang-format off */
FORWARD_OPEN(zip_open, (const char *path, int flags, int *code), (path, flags, code))
FORWARD_OPEN(zip_open_from_source, (zip_source_t *source, int flags, zip_error_t *error), (source, flags, error))
FORWARD(int, zip_close, (zip_t *archive), (archive))
FORWARD(void, zip_discard, (zip_t *archive), (archive))
FORWARD(zip_int64_t, zip_get_num_entries, (zip_t *archive, zip_flags_t flags), (archive, flags))
FORWARD(int, zip_stat, (zip_t *archive, const char *name, zip_flags_t flags, zip_stat_t *status),
        (archive, name, flags, status))
FORWARD(int, zip_stat_index, (zip_t *archive, zip_uint64_t index, zip_flags_t flags, zip_stat_t *status),
        (archive, index, flags, status))
FORWARD(zip_file_t *, zip_fopen_index, (zip_t *archive, zip_uint64_t index, zip_flags_t flags), (archive, index, flags))
FORWARD(zip_int64_t, zip_fread, (zip_file_t *file, void *buffer, zip_uint64_t size), (file, buffer, size))
FORWARD(int, zip_fclose, (zip_file_t *file), (file))
FORWARD(zip_source_t *, zip_source_file, (zip_t *archive, const char *path, zip_uint64_t start, zip_int64_t size),
        (archive, path, start, size))
FORWARD(zip_source_t *, zip_source_file_create,
        (const char *path, zip_uint64_t start, zip_int64_t size, zip_error_t *error), (path, start, size, error))
FORWARD(void, zip_source_free, (zip_source_t *source), (source))
FORWARD(zip_int64_t, zip_file_add, (zip_t *archive, const char *name, zip_source_t *source, zip_flags_t flags),
        (archive, name, source, flags))
FORWARD(zip_error_t *, zip_get_error, (zip_t *archive), (archive))
FORWARD(void, zip_error_init, (zip_error_t *error), (error))
FORWARD(const char *, zip_error_strerror, (zip_error_t *error), (error))
FORWARD(void, zip_error_fini, (zip_error_t *error), (error))
