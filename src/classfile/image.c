/* An image is a header, a perfect hash table over the names of its files, and their contents:
 *
 *     header | s4 redirects[n] | u4 location offsets[n] | locations | strings | contents
 *
 * Numbers are in the host's order, but for those inside a location. */
#include "classfile/image.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/host.h"

#define IMAGE_MAGIC 0xCAFEDADA

enum { IMAGE_VERSION = 1 << 16, HASH_PRIME = 0x01000193, MOST_IMAGES = 16 };

typedef struct {
    uint32_t magic, version, flags, resource_count, table_length, locations_size, strings_size;
} image_header;

/* The numbers in a location. The first four are offsets of strings: /MODULE/PARENT/BASE.EXTENSION. */
enum { MODULE = 1, PARENT, BASE, EXTENSION, OFFSET, COMPRESSED_SIZE, SIZE, LOCATION_FIELDS };

struct mj_image {
    mj_bytes bytes;
    struct stat identity;
    const image_header *header;
    const int32_t *redirects;
    const uint32_t *location_offsets;
    const uint8_t *locations;
    const char *strings;
    mj_bytes contents;
};

static mj_image images[MOST_IMAGES];
static size_t image_count;

static uint32_t hash_name(uint32_t hash, const char *module, const char *class_name)
{
    const char *parts[] = {"/", module, "/", class_name, ".class"};
    for (size_t i = 0; i < MJ_COUNT(parts); i++)
        for (const char *at = parts[i]; *at; at++) hash = hash * HASH_PRIME ^ (uint8_t)*at;
    return hash & INT32_MAX;
}

/* Each field is a byte with its kind and length, and then a big-endian number. */
static void read_location(const mj_image *image, uint32_t offset, uint64_t *fields)
{
    while (offset < image->header->locations_size) {
        unsigned kind = image->locations[offset] >> 3, length = (image->locations[offset] & 7) + 1;
        if (!kind || kind >= LOCATION_FIELDS || offset + length >= image->header->locations_size) return;
        for (offset++; length; length--) fields[kind] = fields[kind] << 8 | image->locations[offset++];
    }
}

static bool string_is(const mj_image *image, uint64_t offset, const char *text, size_t length)
{
    return offset < image->header->strings_size && length < image->header->strings_size - offset &&
           memcmp(image->strings + offset, text, length) == 0 && !image->strings[offset + length];
}

static bool locate(const mj_image *image, const char *module, const char *class_name, uint64_t *fields)
{
    uint32_t length = image->header->table_length;
    int32_t redirect = image->redirects[hash_name(HASH_PRIME, module, class_name) % length];
    if (!redirect) return false;
    uint32_t index =
        redirect < 0 ? (uint32_t)(-1 - redirect) : hash_name((uint32_t)redirect, module, class_name) % length;
    if (index >= length) return false;
    read_location(image, image->location_offsets[index], fields);

    const char *slash = strrchr(class_name, '/'), *base = slash ? slash + 1 : class_name;
    return string_is(image, fields[BASE], base, strlen(base)) &&
           string_is(image, fields[PARENT], class_name, slash ? (size_t)(slash - class_name) : 0) &&
           string_is(image, fields[MODULE], module, strlen(module)) &&
           string_is(image, fields[EXTENSION], "class", strlen("class"));
}

/* A compressed entry is returned as it is stored, and the parser refuses it by name. */
mj_bytes mj_image_find_class(const mj_image *image, const char *module, const char *class_name)
{
    uint64_t fields[LOCATION_FIELDS] = {0};
    if (!locate(image, module, class_name, fields)) return (mj_bytes){0};
    uint64_t size = fields[COMPRESSED_SIZE] ? fields[COMPRESSED_SIZE] : fields[SIZE];
    if (fields[OFFSET] > image->contents.size || size > image->contents.size - fields[OFFSET])
        return (mj_bytes){0};
    return (mj_bytes){image->contents.data + fields[OFFSET], size};
}

static bool read_index(mj_image *image, const char *path, mj_error *error)
{
    const image_header *header = image->header = (const image_header *)image->bytes.data;
    if (header->magic != IMAGE_MAGIC || header->version != IMAGE_VERSION || !header->table_length)
        return mj_fail(error, NULL, "%s is not a JDK run-time image", path);
    uint64_t index_size =
        sizeof *header + 8 * (uint64_t)header->table_length + header->locations_size + header->strings_size;
    if (index_size > image->bytes.size) return mj_fail(error, NULL, "the JDK's image %s is cut short", path);
    image->redirects = (const int32_t *)(header + 1);
    image->location_offsets = (const uint32_t *)(image->redirects + header->table_length);
    image->locations = (const uint8_t *)(image->location_offsets + header->table_length);
    image->strings = (const char *)(image->locations + header->locations_size);
    image->contents = (mj_bytes){image->bytes.data + index_size, image->bytes.size - index_size};

    uint64_t fields[LOCATION_FIELDS] = {0};
    if (locate(image, "java.base", "java/lang/Object", fields) && fields[COMPRESSED_SIZE])
        return mj_fail(error, NULL,
                       "the JDK's image %s is compressed (jlink --compress), which is not supported", path);
    return true;
}

static bool cannot_read(const char *path, mj_error *error)
{
    return mj_fail(error, NULL, "cannot read the JDK's image %s: %s", path, strerror(errno));
}

static bool map(mj_image *image, int descriptor, const char *path, mj_error *error)
{
    size_t size = (size_t)image->identity.st_size;
    if (size < sizeof(image_header)) return mj_fail(error, NULL, "%s is not a JDK run-time image", path);
    if (image_count == MOST_IMAGES)
        return mj_fail(error, NULL, "one process can use at most %d JDKs", MOST_IMAGES);
    void *mapping = mmap(NULL, size, PROT_READ, MAP_SHARED, descriptor, 0);
    if (mapping == MAP_FAILED) return cannot_read(path, error);
    image->bytes = (mj_bytes){mapping, size};
    if (read_index(image, path, error)) return true;
    munmap(mapping, size);
    return false;
}

static const mj_image *find_or_map(int descriptor, const char *path, mj_error *error)
{
    mj_image image = {0};
    if (descriptor < 0 || fstat(descriptor, &image.identity) != 0) {
        cannot_read(path, error);
        return NULL;
    }
    for (size_t i = 0; i < image_count; i++)
        if (mj_is_same_file(&images[i].identity, &image.identity) &&
            images[i].identity.st_size == image.identity.st_size)
            return &images[i];
    if (!map(&image, descriptor, path, error)) return NULL;
    images[image_count] = image;
    return &images[image_count++];
}

const mj_image *mj_image_open(const char *path, mj_error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    const mj_image *image = find_or_map(descriptor, path, error);
    if (descriptor >= 0) close(descriptor);
    return image;
}

mj_bytes mj_image_bytes(const mj_image *image)
{
    return image->bytes;
}
