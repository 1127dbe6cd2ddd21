/* The ledger of native memory, with the Java object that owns each block.
 *
 * No class is known here by name. Java can only remember a block as a long, so the owner is found by looking
 * for its address in every live object's longs. When that object only serves a cleaner, the real owner is
 * the one whose death the cleaner waits for. */
#include "classes/classes.h"
#include "jdk/native/native.h"
#include "observe/births.h"
#include "observe/census.h"

/* A library's block, such as a z_stream, has the addresses of its other blocks near its start. */
enum { LINKS_WITHIN = 512, CLEANER_WITHIN = 2 };

/* How well an object accounts for a block. A greater one wins. */
typedef enum { UNCLAIMED, INSIDE, AWAITS_CLEANER, AT_START, BY_CLEANER } claim;

typedef struct entry {
    mj_block_share facts;
    claim claim;
} entry;

typedef struct ledger {
    mj_census *census;
    MJ_VEC(entry) entries;
    mj_table positions;   /* from a block's address to its place in `entries`, plus one */
    mj_table long_fields; /* from a class to the offsets of its longs, which end with 0 */
    MJ_VEC(entry *) spreading;
} ledger;

static void enter(ledger *l, const void *address, uint64_t size, mj_block_use use, const mj_trace *site)
{
    mj_block_share facts = {.share = {.site = site, .count = 1, .bytes = size},
                            .use = use,
                            .address = (uintptr_t)address,
                            .hold = MJ_HOLD_NONE,
                            .is_lost = true};
    MJ_VEC_PUSH(&l->census->pool, &l->entries, (entry){facts, UNCLAIMED});
    mj_table_put(&l->census->pool, &l->positions, MJ_KEY(address), (void *)l->entries.count);
}

static void enter_block(const mj_block *block, void *context)
{
    enter(context, block->address, block->size, mj_block_use_of(block), block->allocated_by);
}

static void enter_mapping(const mj_mapping *mapping, void *context)
{
    enter(context, mapping->address, mapping->size, MJ_USE_MAPPED, mapping->mapped_by);
}

static entry *entry_at(const ledger *l, uint64_t address)
{
    if (address < MJ_RANGE_SIZE) return NULL;
    const mj_block *block = mj_block_at(l->census->vm, address);
    size_t position = (size_t)mj_table_get(&l->positions, block ? MJ_KEY(block->address) : address);
    return position ? &l->entries.items[position - 1] : NULL;
}

/* The phantom reference that an object is, or is held for; or NULL. */
static mj_object *cleaner_of(const mj_census *census, mj_ref ref)
{
    for (int i = 0; i <= CLEANER_WITHIN && ref >= MJ_FIRST_OBJECT;
         i++, ref = MJ_ENTRY(census->holder_of, ref)) {
        mj_object *object = mj_object_at(census->vm, ref);
        if (mj_class_of(object)->strength == MJ_PHANTOM) return object;
    }
    return NULL;
}

static void offer(ledger *l, mj_ref owner, uint64_t address)
{
    const mj_census *census = l->census;
    entry *e = entry_at(l, address);
    if (!e) return;
    claim offered = address == e->facts.address ? AT_START : INSIDE;
    mj_object *cleaner = cleaner_of(census, owner);
    if (cleaner) {
        owner = *mj_referent_slot(cleaner);
        offered = owner && MJ_ENTRY(census->group_of, owner) ? BY_CLEANER : AWAITS_CLEANER;
    }
    uint32_t group = MJ_ENTRY(census->group_of, owner);
    if (offered < e->claim || (offered == e->claim && group >= MJ_ENTRY(census->group_of, e->facts.owner)))
        return;
    e->claim = offered;
    e->facts.is_lost = false;
    e->facts.owner = group ? owner : 0;
    e->facts.hold = group ? census->groups.items[group].hold : MJ_HOLD_NONE;
    e->facts.share.class_name =
        owner ? mj_class_binary_name(mj_class_of(mj_object_at(census->vm, owner))) : NULL;
}

static const uint32_t *long_fields_of(ledger *l, const mj_class *cls)
{
    const uint32_t *known = mj_table_get(&l->long_fields, MJ_KEY(cls));
    if (known) return known;
    MJ_VEC(uint32_t) offsets = {0};
    for (const mj_class *each = cls; each; each = each->super)
        for (const mj_field *field = each->fields; field < each->fields + each->field_count; field++)
            if (field->letter == 'J' && field->info && !(field->access & MJ_ACC_STATIC))
                MJ_VEC_PUSH(&l->census->pool, &offsets, field->offset);
    MJ_VEC_PUSH(&l->census->pool, &offsets, 0);
    mj_table_put(&l->census->pool, &l->long_fields, MJ_KEY(cls), offsets.items);
    return offsets.items;
}

typedef struct action {
    ledger *ledger;
    const mj_object *cleaner;
} action;

/* A cleaner's action is often held by the object that it cleans too, and is then found by that way first. */
static void offer_action(mj_ref *slot, void *context)
{
    const action *a = context;
    const mj_object *object = mj_decode(a->ledger->census->vm, *slot);
    if (!object || mj_class_of(object)->strength == MJ_PHANTOM) return;
    for (const uint32_t *offset = long_fields_of(a->ledger, mj_class_of(object)); *offset; offset++)
        offer(a->ledger, mj_encode(a->cleaner), MJ_AT(uint64_t, object, *offset));
}

static void offer_longs(mj_object *object, void *context)
{
    ledger *l = context;
    mj_ref ref = mj_encode(object);
    if (!MJ_ENTRY(l->census->group_of, ref)) return;
    const mj_class *cls = mj_class_of(object);
    if (cls->strength == MJ_PHANTOM) mj_object_visit(object, cls, offer_action, &(action){l, object});
    if (cls == l->census->vm->known.primitive_arrays['J'])
        for (int32_t i = 0; i < object->length; i++) offer(l, ref, MJ_ELEMENTS(uint64_t, object)[i]);
    for (const uint32_t *offset = long_fields_of(l, cls); *offset; offset++)
        offer(l, ref, MJ_AT(uint64_t, object, *offset));
    cls = mj_mirrored_if_any(object);
    if (!cls) return;
    for (const mj_field *field = cls->fields; field < cls->fields + cls->field_count; field++)
        if (field->letter == 'J' && field->access & MJ_ACC_STATIC)
            offer(l, ref, MJ_AT(uint64_t, object, field->offset));
}

/* Gives the blocks that an owned block leads to the same owner. */
static void spread_owners(ledger *l)
{
    MJ_VEC_EACH (e, &l->entries)
        if (e->claim) MJ_VEC_PUSH(&l->census->pool, &l->spreading, e);
    while (l->spreading.count) {
        const entry *from = MJ_VEC_POP(&l->spreading);
        if (from->facts.use != MJ_USE_LIBRARY && from->facts.use != MJ_USE_UNSAFE) continue;
        for (size_t i = 0; i < MJ_MIN(from->facts.share.bytes, (uint64_t)LINKS_WITHIN) / sizeof(uint64_t);
             i++) {
            entry *to = entry_at(l, ((const uint64_t *)from->facts.address)[i]);
            if (!to || to->claim) continue;
            to->claim = from->claim;
            to->facts.is_lost = false;
            to->facts.owner = from->facts.owner;
            to->facts.hold = from->facts.hold;
            to->facts.share.class_name = from->facts.share.class_name;
            MJ_VEC_PUSH(&l->census->pool, &l->spreading, to);
        }
    }
}

mj_block_shares mj_census_blocks(mj_census *census, bool merged)
{
    ledger l = {.census = census};
    mj_offheap_visit(census->vm, enter_block, &l);
    mj_native_visit_mappings(census->vm, enter_mapping, &l);
    mj_heap_walk(census->vm, offer_longs, &l);
    spread_owners(&l);

    MJ_VEC(mj_block_share) shares = {0};
    mj_table positions = {0};
    MJ_VEC_EACH (e, &l.entries) {
        const mj_block_share *facts = &e->facts;
        uint64_t kind[] = {facts->use, MJ_KEY(facts->share.site), MJ_ENTRY(census->group_of, facts->owner),
                           facts->is_lost};
        uintptr_t key = mj_hash_add(0, kind, sizeof kind) | 1;
        size_t position =
            merged ? mj_table_position(&census->pool, &positions, key, shares.count) : shares.count;
        if (position >= shares.count) {
            MJ_VEC_PUSH(&census->pool, &shares, *facts);
        } else {
            shares.items[position].share.count++;
            shares.items[position].share.bytes += facts->share.bytes;
        }
    }
    return (mj_block_shares){shares.items, shares.count};
}
