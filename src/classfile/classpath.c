#include "classfile/classpath.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zip.h>

#include "base/text.h"
#include "moonjar/moonjar.h"

typedef struct {
    const char *path;
    zip_t *jar; /* NULL for a folder, and until it is first searched */
    bool searched;
} entry;

struct mj_classpath {
    mj_pool *pool;
    size_t count;
    entry entries[];
};

static size_t classpath_size(size_t count)
{
    return sizeof(mj_classpath) + count * sizeof(entry);
}

mj_classpath *mj_classpath_open(mj_pool *pool, const char *const *entries)
{
    size_t count = 0;
    while (entries && entries[count]) count++;
    mj_classpath *path = mj_pool_alloc(pool, classpath_size(count));
    path->pool = pool;
    path->count = count;
    for (size_t i = 0; i < count; i++) path->entries[i].path = entries[i];
    return path;
}

static mj_bytes read_from_jar(zip_t *jar, mj_arena *arena, const char *name)
{
    zip_stat_t status;
    if (zip_stat(jar, name, ZIP_FL_ENC_RAW, &status) != 0 || status.size > MJ_LARGEST_CLASS_FILE)
        return (mj_bytes){0};
    zip_file_t *file = zip_fopen_index(jar, status.index, 0);
    if (!file) return (mj_bytes){0};
    uint8_t *data = mj_arena_alloc(arena, status.size);
    zip_int64_t size = zip_fread(file, data, status.size);
    zip_fclose(file);
    return (mj_bytes){data, (size_t)MJ_MAX(size, 0)};
}

static mj_bytes read_from_folder(const char *folder, mj_arena *arena, const char *name)
{
    mj_text path = {.pool = arena->pool};
    mj_text_format(&path, "%s/%s", folder, name);
    int descriptor = open(path.data, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    mj_text_free(&path);
    if (descriptor < 0) return (mj_bytes){0};
    mj_bytes bytes = {0};
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
        (uint64_t)status.st_size <= MJ_LARGEST_CLASS_FILE) {
        uint8_t *data = mj_arena_alloc(arena, (size_t)status.st_size);
        ssize_t size = read(descriptor, data, (size_t)status.st_size);
        bytes = (mj_bytes){data, (size_t)MJ_MAX(size, 0)};
    }
    close(descriptor);
    return bytes;
}

/* A damaged file is returned cut short, for the parser to report. One too large is passed over. */
mj_bytes mj_classpath_find_class(mj_classpath *path, mj_arena *arena, const char *class_name,
                                 const char **source)
{
    mj_bytes bytes = {0};
    /* No class has a dot in its name, and ".." would leave the folder. */
    if (!path->count || strchr(class_name, '.')) return bytes;
    mj_text name = {.pool = path->pool};
    mj_text_add_standard(&name, class_name, strlen(class_name));
    mj_text_add(&name, ".class");
    for (entry *each = path->entries; each < path->entries + path->count && !bytes.data; each++) {
        if (!each->searched) each->jar = zip_open(each->path, ZIP_RDONLY, NULL);
        each->searched = true;
        bytes = each->jar ? read_from_jar(each->jar, arena, name.data)
                          : read_from_folder(each->path, arena, name.data);
        if (bytes.data) *source = each->path;
    }
    mj_text_free(&name);
    return bytes;
}

void mj_classpath_close(mj_classpath *path)
{
    if (!path) return;
    for (size_t i = 0; i < path->count; i++)
        if (path->entries[i].jar) zip_discard(path->entries[i].jar);
    mj_pool_free(path->pool, path, classpath_size(path->count));
}
