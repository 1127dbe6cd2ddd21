#include "core/roots.h"

#include "core/object.h"

enum { BLOCK_SIZE = 128, BLOCK_SLOTS = 26 };

/* The pool aligns a block to its size, so a handle leads to its block. */
typedef struct mj_root_block {
    mj_roots *roots;
    struct mj_root_block *next;
    uint32_t count;
    uint32_t young_position; /* in vm->young_roots, plus one; 0 when it is not there */
    mj_ref slots[BLOCK_SLOTS];
} block;
_Static_assert(sizeof(block) == BLOCK_SIZE, "blocks are found by alignment");

static block *block_of(mj_handle root)
{
    return (block *)mj_align_down((uintptr_t)root, BLOCK_SIZE);
}

static void note_young(mj_vm *vm, block *young)
{
    if (young->young_position) return;
    MJ_VEC_PUSH(&vm->pool, &vm->young_roots, young);
    young->young_position = (uint32_t)vm->young_roots.count;
}

mj_handle mj_roots_add(mj_roots *roots, const mj_object *object)
{
    if (!roots->unused.count && (!roots->blocks || roots->blocks->count == BLOCK_SLOTS)) {
        block *added = MJ_POOL_NEW(&mj_vm_of(roots)->pool, block);
        added->roots = roots;
        added->next = roots->blocks;
        roots->blocks = added;
    }
    mj_handle root =
        roots->unused.count ? MJ_VEC_POP(&roots->unused) : &roots->blocks->slots[roots->blocks->count++];
    mj_root_set(root, object);
    return root;
}

void mj_root_set(mj_handle root, const mj_object *object)
{
    mj_vm *vm = mj_vm_of(root);
    vm->changes += !mj_roots_of(root)->is_weak;
    *root = mj_encode(object);
    if (*root >= vm->young_floor) note_young(vm, block_of(root));
}

mj_roots *mj_roots_of(mj_handle root)
{
    return block_of(root)->roots;
}

void mj_root_remove(mj_handle root)
{
    if (!root) return;
    mj_root_set(root, NULL);
    MJ_VEC_PUSH(&mj_vm_of(root)->pool, &mj_roots_of(root)->unused, root);
}

void mj_roots_free(mj_roots *roots)
{
    mj_vm *vm = mj_vm_of(roots);
    for (block *each = roots->blocks, *next; each; each = next) {
        next = each->next;
        if (each->young_position) vm->young_roots.items[each->young_position - 1] = NULL;
        mj_pool_free(&vm->pool, each, sizeof *each);
    }
    roots->blocks = NULL;
    MJ_VEC_FREE(&vm->pool, &roots->unused);
}

/* Returns whether the block holds a young object afterwards. */
static bool visit_block(const mj_vm *vm, block *visited, mj_visitor *visit, void *context)
{
    bool young = false;
    for (uint32_t i = 0; i < visited->count; i++) {
        if (visited->slots[i]) visit(&visited->slots[i], context);
        young |= visited->slots[i] >= vm->young_floor;
    }
    return young;
}

void mj_roots_visit(mj_roots *roots, mj_visitor *visit, void *context)
{
    mj_vm *vm = mj_vm_of(roots);
    for (block *each = roots->blocks; each; each = each->next)
        if (visit_block(vm, each, visit, context)) note_young(vm, each);
}

void mj_roots_visit_young(mj_vm *vm, bool weak, mj_visitor *visit, void *context)
{
    size_t kept = 0;
    for (size_t i = 0; i < vm->young_roots.count; i++) {
        block *each = vm->young_roots.items[i];
        if (!each) continue;
        bool stays = each->roots->is_weak != weak || visit_block(vm, each, visit, context);
        if (stays) vm->young_roots.items[kept++] = each;
        each->young_position = stays ? (uint32_t)kept : 0;
    }
    vm->young_roots.count = kept;
}
