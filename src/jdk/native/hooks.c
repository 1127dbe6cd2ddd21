#include "jdk/native/hooks.h"

#include <dlfcn.h>
#include <errno.h>
#include <gnu/lib-names.h>
#include <sys/mman.h>

__thread bool mj_hosts_vms;

int mj_hook_fail(int error)
{
    errno = error;
    return -1;
}

static void *hook_dlsym(void *handle, const char *name);
static void *hook_foreign_dlsym(void *handle, const char *name);

static const mj_libc_hook linking_hooks[] = {
    {"dlsym", hook_dlsym, MJ_FOR_CORE}, {"dlsym", hook_foreign_dlsym, MJ_FOR_OTHERS}, {0}};

static const mj_libc_hook *const tables[] = {
    mj_allocation_hooks, mj_attribute_hooks, mj_descriptor_hooks, mj_file_hooks,
    mj_identity_hooks,   mj_process_hooks,   mj_socket_hooks,     mj_stream_hooks,
    mj_transfer_hooks,   mj_waiting_hooks,   linking_hooks,
};

static void *find_hook(const char *name, mj_audience audience)
{
    if (name[0] >= 'A' && name[0] <= 'Z') return NULL; /* half of libjava's imports are JVM_* */
    for (size_t i = 0; i < MJ_COUNT(tables); i++)
        for (const mj_libc_hook *hook = tables[i]; hook->name; hook++)
            if (hook->name[0] == name[0] && hook->audience & audience && strcmp(hook->name, name) == 0)
                return hook->replacement;
    return NULL;
}

/* libnio looks up the newer system calls by name. */
static void *hook_dlsym(void *handle, const char *name)
{
    /* Without statx it uses stat, whose answers have stand-ins. */
    if (mj_fixed_vm() && strcmp(name, "statx") == 0) return NULL;
    void *hook = handle == RTLD_DEFAULT ? find_hook(name, MJ_FOR_CORE) : NULL;
    return hook ? hook : dlsym(handle, name);
}

/* JNA and JNR find libc's functions by name, and get what a library that imported them would have.
 * dlsym searches from whoever it returns to, so it is called last. */
static void *hook_foreign_dlsym(void *handle, const char *name)
{
    void *hook = mj_fixed_vm() ? find_hook(name, MJ_FOR_OTHERS) : NULL;
    if (hook && dlsym(handle, name) == dlsym(dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD), name)) return hook;
    return dlsym(handle, name);
}

typedef struct segments {
    const struct link_map *library;
    mj_extent writable;
    mj_extent sealed; /* the part of that which is read-only once relocated */
} segments;

static int find_segments(struct dl_phdr_info *object, size_t size, void *context)
{
    segments *found = context;
    if (object->dlpi_addr != found->library->l_addr) return 0;
    for (const Elf64_Phdr *header = object->dlpi_phdr; header < object->dlpi_phdr + object->dlpi_phnum;
         header++) {
        char *start = (char *)object->dlpi_addr + header->p_vaddr;
        mj_extent extent = {start, start + header->p_memsz};
        if (header->p_type == PT_LOAD && header->p_flags & PF_W) found->writable = extent;
        if (header->p_type == PT_GNU_RELRO) found->sealed = extent;
    }
    return 1;
}

/* The loader has added the library's base to the entries that are addresses. */
static uintptr_t dynamic_entry(const struct link_map *library, Elf64_Sxword tag)
{
    for (const Elf64_Dyn *entry = library->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag) return entry->d_un.d_val;
    return 0;
}

static void rebind(const struct link_map *library, Elf64_Sxword table_tag, Elf64_Sxword size_tag,
                   mj_audience audience)
{
    const Elf64_Sym *symbols = (const Elf64_Sym *)dynamic_entry(library, DT_SYMTAB);
    const char *names = (const char *)dynamic_entry(library, DT_STRTAB);
    const Elf64_Rela *relocations = (const Elf64_Rela *)dynamic_entry(library, table_tag);
    size_t count =
        relocations && symbols && names ? dynamic_entry(library, size_tag) / sizeof *relocations : 0;
    for (size_t i = 0; i < count; i++) {
        unsigned type = ELF64_R_TYPE(relocations[i].r_info);
        if (type != R_X86_64_JUMP_SLOT && type != R_X86_64_GLOB_DAT && type != R_X86_64_64) continue;
        const Elf64_Sym *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        if (symbol->st_shndx != SHN_UNDEF || relocations[i].r_addend) continue;
        void *hook = find_hook(names + symbol->st_name, audience);
        if (hook) *(void **)(library->l_addr + relocations[i].r_offset) = hook;
    }
}

/* The loader seals whole pages, and leaves open one that the statics share. */
static bool protect(mj_extent sealed, int access)
{
    uintptr_t start = mj_align_down((uintptr_t)sealed.start, MJ_PAGE);
    return mprotect((void *)start, mj_align_down((uintptr_t)sealed.end, MJ_PAGE) - start, access) == 0;
}

bool mj_hooks_install(const struct link_map *library, mj_audience audience, mj_extent *statics)
{
    segments found = {.library = library};
    dl_iterate_phdr(find_segments, &found);
    if (!protect(found.sealed, PROT_READ | PROT_WRITE)) return false;
    rebind(library, DT_RELA, DT_RELASZ, audience);
    rebind(library, DT_JMPREL, DT_PLTRELSZ, audience);
    protect(found.sealed, PROT_READ);
    char *start = (char *)MJ_MAX((uintptr_t)found.sealed.end, (uintptr_t)found.writable.start);
    *statics = (mj_extent){start, start < found.writable.end ? found.writable.end : start};
    return true;
}
