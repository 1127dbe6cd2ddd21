/* Finding the C that stands behind a method of the JDK. */
#include "jdk/builtins.h"

#include "core/upcalls.h"
#include "jdk/jni/jni_calls.h"

/* Each maps a class's name to its rows. A class may be in several parts' lists, so each has a table. */
static const mj_builtin_class *const native_lists[] = {mj_core_builtins, mj_reflect_builtins,
                                                       mj_runtime_builtins, mj_unsafe_builtins,
                                                       mj_unsafe_access_builtins};
static const mj_builtin_class *const intrinsic_lists[] = {mj_lang_intrinsics, mj_number_intrinsics,
                                                          mj_string_intrinsics, mj_unsafe_intrinsics};

typedef struct mj_builtins {
    mj_table natives[MJ_COUNT(native_lists)];
    mj_table intrinsics[MJ_COUNT(intrinsic_lists)];
} mj_builtins;

static void index_lists(mj_vm *vm, mj_table *tables, const mj_builtin_class *const *lists, size_t count)
{
    for (size_t i = 0; i < count; i++)
        for (const mj_builtin_class *cls = lists[i]; cls->name; cls++) {
            const mj_symbol *name = mj_symbol_of(vm, cls->name);
            MJ_ASSERT(!mj_table_get(&tables[i], MJ_KEY(name)));
            mj_table_put(&vm->pool, &tables[i], MJ_KEY(name), (void *)cls->rows);
        }
}

void mj_builtins_init(mj_vm *vm)
{
    vm->builtins = MJ_POOL_NEW(&vm->pool, mj_builtins);
    index_lists(vm, vm->builtins->natives, native_lists, MJ_COUNT(native_lists));
    index_lists(vm, vm->builtins->intrinsics, intrinsic_lists, MJ_COUNT(intrinsic_lists));
}

static mj_builtin *find(const mj_table *tables, size_t count, const mj_method *method)
{
    if (method->holder->loader != mj_vm_of(method)->boot_loader) return NULL;
    for (size_t i = 0; i < count; i++) {
        for (const mj_builtin_row *row = mj_table_get(&tables[i], MJ_KEY(method->holder->name));
             row && row->name; row++)
            if (strcmp(method->name->text, row->name) == 0 &&
                (!row->descriptor || mj_starts_with(method->descriptor->text, row->descriptor)))
                return row->function;
    }
    return NULL;
}

mj_builtin *mj_intrinsic_find(const mj_method *method)
{
    return find(mj_vm_of(method)->builtins->intrinsics, MJ_COUNT(intrinsic_lists), method);
}

bool mj_native_bind(mj_thread *t, mj_method *method)
{
    method->builtin = find(t->vm->builtins->natives, MJ_COUNT(native_lists), method);
    return method->builtin || mj_jni_bind(t, method);
}

bool mj_builtin_nothing(mj_thread *t, mj_slot *args, mj_slot *result)
{
    return true;
}
