#include "classes/metaspace.h"

#include "classes/details.h"
#include "heap/heap.h"

/* Bytes, fitted to HotSpot 17's Metaspace pool. */
enum {
    CLASS_HEADER = 480,
    TABLE_ENTRY = 8, /* of a vtable or an interface's table */
    INTERFACE_HEADER = 16,
    FILE_HEADER = 100,
    CONSTANT = 9,
    CLASS_CONSTANT = 8, /* more, for an entry that names a class */
    STRING_CONSTANT = 2,
    INTERFACE = 24,
    INITIALISER = 64,
    LINKED_HEADER = 40,
    LINKED_CONSTANT = 32, /* more at linking, for an entry that names a field, method or call site */
    FIELD = 17,
    METHOD = 143,
    HANDLERS_HEADER = 8,
    CODE_HEADER = 12, /* the part of a Code attribute that METHOD includes */
};

#define GRANULE (64 * MJ_KB)
#define CLASS_SPACE_UNIT (16 * MJ_MB)

/* What Java 7 gave the permanent generation. */
#define DEFAULT_MAX_PERMANENT (82 * MJ_MB)

/* The real memory behind the accounts must not run out first. */
#define POOL_LIMIT (3 * MJ_GB)

static uint64_t method_price(const mj_classfile *file, const mj_member_info *method)
{
    uint64_t price = METHOD + mj_attribute_find(file, method->attributes, "Exceptions").size;
    mj_bytes code = mj_attribute_find(file, method->attributes, "Code");
    if (!code.data) return price;
    bool has_handlers = mj_read_u16(code.data + 8 + mj_read_u32(code.data + 4)) > 0;
    bool is_initialiser = mj_symbol_is(method->name, "<clinit>");
    return price + code.size - CODE_HEADER + (has_handlers ? HANDLERS_HEADER : 0) +
           (is_initialiser ? INITIALISER : 0);
}

static uint64_t file_price(const mj_classfile *file)
{
    uint64_t price =
        FILE_HEADER + (uint64_t)FIELD * file->field_count + (uint64_t)INTERFACE * file->interface_count;
    for (uint32_t i = 0; i < file->constant_count; i++) {
        mj_constant_tag tag = mj_constant_tag_at(file, i);
        price += CONSTANT + (tag == MJ_CONSTANT_CLASS    ? CLASS_CONSTANT
                             : tag == MJ_CONSTANT_STRING ? STRING_CONSTANT
                                                         : 0);
    }
    for (uint32_t i = 0; i < file->method_count; i++) price += method_price(file, &file->methods[i]);
    return mj_align_up(price, 8);
}

mj_price mj_metaspace_price(const mj_class *cls)
{
    mj_price price = {0};
    if (cls->details->is_free) return price;
    price.bytes[MJ_CLASS_SPACE] = CLASS_HEADER + (uint64_t)TABLE_ENTRY * cls->vtable_length;
    if (!cls->file) return price;
    for (uint32_t i = 0; i < cls->all_interface_count; i++)
        price.bytes[MJ_CLASS_SPACE] +=
            INTERFACE_HEADER + (uint64_t)TABLE_ENTRY * cls->all_interfaces[i]->method_count;
    price.bytes[MJ_NON_CLASS_SPACE] = file_price(cls->file);
    return price;
}

mj_price mj_metaspace_linking_price(const mj_class *cls)
{
    if (!cls->file || cls->details->is_free) return (mj_price){0};
    uint64_t count = 0;
    for (uint32_t i = 1; i < cls->file->constant_count; i++) {
        mj_constant_tag tag = mj_constant_tag_at(cls->file, i);
        count += (tag >= MJ_CONSTANT_FIELDREF && tag <= MJ_CONSTANT_INTERFACE_METHODREF) ||
                 tag == MJ_CONSTANT_INVOKE_DYNAMIC;
    }
    return (mj_price){.bytes[MJ_NON_CLASS_SPACE] = LINKED_HEADER + count * LINKED_CONSTANT};
}

static uint64_t total(mj_price price)
{
    return price.bytes[MJ_NON_CLASS_SPACE] + price.bytes[MJ_CLASS_SPACE];
}

/* The chunks that an account holds in `space` once it has used `more`. */
static uint64_t chunks(const mj_account *account, int space, uint64_t more)
{
    uint64_t chunk = account->has_small_chunks ? MJ_KB : space == MJ_CLASS_SPACE ? 2 * MJ_KB : 4 * MJ_KB;
    return mj_align_up(account->used.bytes[space] + more, chunk);
}

static mj_price taken_after(const mj_metaspace *metaspace, const mj_account *account, mj_price price)
{
    mj_price taken = metaspace->taken;
    for (int space = 0; space < MJ_METASPACES; space++)
        taken.bytes[space] += chunks(account, space, price.bytes[space]) - chunks(account, space, 0);
    return taken;
}

static uint64_t committed(mj_price taken)
{
    return mj_align_up(taken.bytes[MJ_NON_CLASS_SPACE], GRANULE) +
           mj_align_up(taken.bytes[MJ_CLASS_SPACE], GRANULE);
}

static uint64_t limit(const mj_vm *vm)
{
    return MJ_OPTION(vm, MaxMetaspaceSize) ? (uint64_t)MJ_OPTION(vm, MaxMetaspaceSize) : UINT64_MAX;
}

static uint64_t class_space_limit(const mj_vm *vm)
{
    uint64_t wanted = MJ_MIN((uint64_t)MJ_OPTION(vm, CompressedClassSpaceSize), limit(vm) / 5 * 4);
    return mj_align_up(MJ_MAX(wanted, (uint64_t)1), CLASS_SPACE_UNIT);
}

static const char *error_message(const mj_vm *vm)
{
    return mj_has_permanent_generation(vm) ? "PermGen space" : "Metaspace";
}

/* The message of the error if `taken` is too much, else NULL. */
static const char *shortage(const mj_vm *vm, mj_price taken)
{
    if (taken.bytes[MJ_CLASS_SPACE] > class_space_limit(vm) && !mj_has_permanent_generation(vm))
        return "Compressed class space";
    uint64_t growth = committed(taken) - committed(vm->classes->metaspace.taken);
    bool fits = committed(taken) <= limit(vm) && growth <= mj_ledger_room(vm, MJ_AREA_METASPACE);
    return fits && vm->pool.used <= POOL_LIMIT ? NULL : error_message(vm);
}

static void grow(mj_vm *vm, mj_price used, mj_price taken)
{
    mj_metaspace *metaspace = &vm->classes->metaspace;
    mj_ledger_commit(vm, MJ_AREA_METASPACE, committed(taken) - committed(metaspace->taken));
    metaspace->taken = taken;
    for (int space = 0; space < MJ_METASPACES; space++) metaspace->used.bytes[space] += used.bytes[space];
    metaspace->threshold = MJ_MAX(metaspace->threshold, committed(taken));
    mj_ledger_note_use(vm, MJ_AREA_METASPACE, total(metaspace->used));
}

/* A permanent generation is the same account under other names. */
static void size_permanent_generation(mj_vm *vm)
{
    int64_t initial = MJ_OPTION(vm, PermSize), max = MJ_OPTION(vm, MaxPermSize);
    MJ_OPTION(vm, MaxMetaspaceSize) = MJ_MAX(max ? max : (int64_t)DEFAULT_MAX_PERMANENT, initial);
    if (initial) MJ_OPTION(vm, MetaspaceSize) = initial;
}

bool mj_metaspace_init(mj_vm *vm, mj_error *error)
{
    if (mj_has_permanent_generation(vm)) size_permanent_generation(vm);
    const mj_price used = {{14 * MJ_KB, MJ_KB}}, taken = {{GRANULE + 16 * MJ_KB, GRANULE + 2 * MJ_KB}};
    if (shortage(vm, taken)) return mj_fail(error, NULL, "OutOfMemoryError: %s", error_message(vm));
    vm->classes->metaspace.threshold = (uint64_t)MJ_OPTION(vm, MetaspaceSize);
    grow(vm, used, taken);
    return true;
}

/* Returns NULL once there is room, else the error's message. */
static const char *collect_for(mj_thread *t, const mj_account *account, mj_price price)
{
    const mj_metaspace *metaspace = &t->vm->classes->metaspace;
    mj_price taken = taken_after(metaspace, account, price);
    if (committed(taken) <= metaspace->threshold && !shortage(t->vm, taken)) return NULL;
    bool is_permanent = mj_has_permanent_generation(t->vm);
    mj_heap_collect(t, MJ_COLLECT_FULL, is_permanent ? "Permanent Generation Full" : "Metadata GC Threshold");
    if (!shortage(t->vm, taken_after(metaspace, account, price))) return NULL;
    mj_heap_collect(t, MJ_COLLECT_SOFT,
                    is_permanent ? "Last ditch collection" : "Metadata GC Clear Soft References");
    return shortage(t->vm, taken_after(metaspace, account, price));
}

bool mj_metaspace_make_room(mj_thread *t, const mj_account *account, mj_price price)
{
    if (!total(price)) return true;
    const char *message =
        mj_ledger_refuses(t->vm, MJ_AREA_METASPACE) ? error_message(t->vm) : collect_for(t, account, price);
    for (; message; message = collect_for(t, account, price))
        if (!mj_shortage(t, MJ_AREA_METASPACE, total(price), message)) return false;
    return true;
}

void mj_metaspace_charge(mj_vm *vm, mj_account *account, mj_price price)
{
    if (!total(price)) return;
    grow(vm, price, taken_after(&vm->classes->metaspace, account, price));
    for (int space = 0; space < MJ_METASPACES; space++) account->used.bytes[space] += price.bytes[space];
}

void mj_metaspace_close_account(mj_vm *vm, const mj_account *account)
{
    mj_metaspace *metaspace = &vm->classes->metaspace;
    uint64_t before = committed(metaspace->taken);
    for (int space = 0; space < MJ_METASPACES; space++) {
        metaspace->used.bytes[space] -= account->used.bytes[space];
        metaspace->taken.bytes[space] -= chunks(account, space, 0);
    }
    mj_ledger_release(vm, MJ_AREA_METASPACE, before - committed(metaspace->taken));
}

/* The threshold that leaves `percent` of itself free. */
static uint64_t threshold_leaving(const mj_vm *vm, int64_t percent)
{
    uint64_t in_use = (uint64_t)(100 - MJ_MIN(percent, 99));
    uint64_t threshold = mj_align_up(committed(vm->classes->metaspace.taken) * 100 / in_use, GRANULE);
    return MJ_MAX(threshold, (uint64_t)MJ_OPTION(vm, MetaspaceSize));
}

void mj_metaspace_resize(mj_vm *vm)
{
    uint64_t least = threshold_leaving(vm, MJ_OPTION(vm, MinMetaspaceFreeRatio));
    uint64_t most = threshold_leaving(vm, MJ_OPTION(vm, MaxMetaspaceFreeRatio));
    uint64_t *threshold = &vm->classes->metaspace.threshold;
    *threshold = MJ_MAX(MJ_MIN(*threshold, most), least);
}

void mj_metaspace_usage(const mj_vm *vm, mj_usage usage[MJ_SPACE_COUNT])
{
    const mj_metaspace *metaspace = &vm->classes->metaspace;
    usage[MJ_SPACE_METASPACE] = (mj_usage){
        .used = total(metaspace->used),
        .committed = committed(metaspace->taken),
        .max = (uint64_t)MJ_OPTION(vm, MaxMetaspaceSize),
    };
    usage[MJ_SPACE_CLASS_SPACE] = (mj_usage){
        .used = metaspace->used.bytes[MJ_CLASS_SPACE],
        .committed = mj_align_up(metaspace->taken.bytes[MJ_CLASS_SPACE], GRANULE),
        .max = class_space_limit(vm),
    };
}
