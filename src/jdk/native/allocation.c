/* The memory that the JDK's libraries allocate and map, and the buffers that they hand to zlib. */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <zlib.h>

#include "jdk/native/versions.h"
#include "offheap/offheap.h"

/* ---- malloc ---- */

static mj_block *allocate(mj_thread *t, size_t size)
{
    mj_block *block = mj_offheap_allocate(t->vm, size, MJ_BLOCK_LIBRARY, mj_native_trace(t));
    if (block) return block;
    mj_offheap_post(t->vm, &(mj_event){.kind = MJ_EVENT_OOM,
                                       .area = MJ_AREA_NATIVE,
                                       .size = size,
                                       .message = "a native library could not allocate memory"});
    errno = ENOMEM;
    return NULL;
}

static void *hook_malloc(size_t size)
{
    mj_thread *t = mj_hooked_thread();
    if (!t) return malloc(size);
    const mj_block *block = allocate(t, size);
    return block ? block->address : NULL;
}

static void *hook_calloc(size_t count, size_t each)
{
    mj_thread *t = mj_hooked_thread();
    size_t size;
    if (!t || __builtin_mul_overflow(count, each, &size)) return calloc(count, each);
    mj_block *block = allocate(t, size);
    if (!block) return NULL;
    mj_block_clear(block, block->address, size);
    return block->address;
}

static char *hook_strdup(const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = hook_malloc(size);
    return copy ? memcpy(copy, text, size) : NULL;
}

/* The address decides who takes memory back, since libc also allocates for the libraries. */
static mj_vm *owner_of(const void *address)
{
    return address && mj_vm_of(address) == mj_running_vm ? mj_running_vm : NULL;
}

static void hook_free(void *address)
{
    mj_vm *vm = owner_of(address);
    if (!vm) {
        free(address);
        return;
    }
    mj_block *block = mj_offheap_claim(vm, (uintptr_t)address);
    if (!block) return;
    int error = errno;
    mj_offheap_free(vm, block, block->kind == MJ_BLOCK_UNSAFE ? mj_native_trace(vm->current) : NULL);
    errno = error;
}

static void *hook_realloc(void *address, size_t size)
{
    mj_vm *vm = owner_of(address);
    if (!vm) return realloc(address, size);
    const mj_block *old = mj_offheap_claim(vm, (uintptr_t)address);
    mj_block *block = old ? allocate(vm->current, size) : NULL;
    if (!block) return NULL;
    mj_block_copy(block, old);
    hook_free(address);
    return block->address;
}

/* ---- zlib ----
 * We use it ourselves, so it is not hooked: each of Java's streams is told where to allocate. */

static void *allocate_for_zlib(void *context, uInt count, uInt each)
{
    return hook_malloc((size_t)count * each);
}

static void free_for_zlib(void *context, void *address)
{
    hook_free(address);
}

static z_stream *with_our_memory(z_stream *stream)
{
    stream->zalloc = allocate_for_zlib;
    stream->zfree = free_for_zlib;
    return stream;
}

static int hook_inflate_init(z_stream *stream, int window_bits, const char *version, int stream_size)
{
    return inflateInit2_(with_our_memory(stream), window_bits, version, stream_size);
}

static int hook_deflate_init(z_stream *stream, int level, int method, int window_bits, int memory_level,
                             int strategy, const char *version, int stream_size)
{
    return deflateInit2_(with_our_memory(stream), level, method, window_bits, memory_level, strategy, version,
                         stream_size);
}

bool mj_check_buffer(const void *buffer, size_t size, const char *verb)
{
    mj_vm *vm = owner_of(buffer);
    uintptr_t address = (uintptr_t)buffer;
    if (!vm || !size || address - (uintptr_t)mj_range_at(vm, MJ_RANGE_NATIVE) >= MJ_NATIVE_SIZE) return true;
    if (mj_offheap_allows(vm, address, size)) return true;
    mj_offheap_fault(vm, verb, address, size);
    errno = EFAULT;
    return false;
}

static bool check_stream(const z_stream *stream)
{
    return mj_check_buffer(stream->next_in, stream->avail_in, "read") &&
           mj_check_buffer(stream->next_out, stream->avail_out, "write");
}

static int hook_inflate(z_stream *stream, int flush)
{
    return check_stream(stream) ? inflate(stream, flush) : Z_BUF_ERROR;
}

static int hook_deflate(z_stream *stream, int flush)
{
    return check_stream(stream) ? deflate(stream, flush) : Z_BUF_ERROR;
}

static uLong hook_crc32(uLong sum, const Bytef *buffer, uInt size)
{
    return mj_check_buffer(buffer, size, "read") ? crc32(sum, buffer, size) : sum;
}

static uLong hook_adler32(uLong sum, const Bytef *buffer, uInt size)
{
    return mj_check_buffer(buffer, size, "read") ? adler32(sum, buffer, size) : sum;
}

/* ---- Mapped files ---- */

static void *hook_mmap(void *wanted, size_t size, int access, int flags, int descriptor, off_t offset)
{
    mj_thread *t = mj_hooked_thread();
    if (t) mj_versions_note_mapping(t->vm, descriptor);
    void *address = mmap(wanted, size, access, flags, descriptor, offset);
    if (!t || address == MAP_FAILED) return address;
    mj_note_effect(t->vm, "mapped", "a file");
    mj_mapping *mapping = MJ_POOL_NEW(&t->vm->pool, mj_mapping);
    *mapping = (mj_mapping){address, size, mj_trace_hold(mj_native_trace(t))};
    mj_table_put(&t->vm->pool, &t->vm->world->mappings, MJ_KEY(address), mapping);
    return address;
}

static int hook_munmap(void *address, size_t size)
{
    mj_vm *vm = mj_hooked_vm();
    mj_mapping *mapping = vm && address ? mj_table_remove(&vm->world->mappings, MJ_KEY(address)) : NULL;
    if (mapping) {
        mj_note_effect(vm, "unmapped", "a file");
        mj_trace_release(mapping->mapped_by);
        mj_pool_free(&vm->pool, mapping, sizeof *mapping);
    }
    return munmap(address, size);
}

void mj_native_visit_mappings(mj_vm *vm, void (*visit)(const mj_mapping *mapping, void *context),
                              void *context)
{
    MJ_TABLE_EACH (entry, &vm->world->mappings) visit(entry->value, context);
}

void mj_mappings_close(mj_vm *vm)
{
    MJ_TABLE_EACH (entry, &vm->world->mappings) {
        const mj_mapping *mapping = entry->value;
        munmap(mapping->address, mapping->size);
    }
}

const mj_libc_hook mj_allocation_hooks[] = {
    {"malloc", hook_malloc, MJ_FOR_CORE},
    {"calloc", hook_calloc, MJ_FOR_CORE},
    {"strdup", hook_strdup, MJ_FOR_CORE},
    {"realloc", hook_realloc, MJ_FOR_ALL},
    {"free", hook_free, MJ_FOR_ALL},
    {"inflateInit2_", hook_inflate_init, MJ_FOR_CORE},
    {"deflateInit2_", hook_deflate_init, MJ_FOR_CORE},
    {"inflate", hook_inflate, MJ_FOR_CORE},
    {"deflate", hook_deflate, MJ_FOR_CORE},
    {"crc32", hook_crc32, MJ_FOR_CORE},
    {"adler32", hook_adler32, MJ_FOR_CORE},
    {"mmap", hook_mmap, MJ_FOR_CORE},
    {"mmap64", hook_mmap, MJ_FOR_CORE},
    {"munmap", hook_munmap, MJ_FOR_CORE},
    {0},
};
