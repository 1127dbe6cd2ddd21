/* Where fields go. The offsets are HotSpot 17's, so that sizes are too:
 *
 * 1. A superclass's fields stay where they are.
 * 2. Primitives come widest first, then references. Statics have their references first.
 * 3. Each instance field takes the smallest hole that it fits, or else goes at the end.
 * 4. @Contended, in the boot loader's classes, sets a class or its marked fields apart by padding. */
#include "classes/details.h"

enum { CONTENDED_PADDING = 128, MOST_HOLES = 16 };

#define CONTENDED "Ljdk/internal/vm/annotation/Contended;"

typedef enum { INSTANCE, APART, STATIC } group;

typedef struct {
    mj_field_hole holes[MOST_HOLES]; /* smaller fields soon fill them, so there are only ever a few */
    uint32_t hole_count, end;
    bool only_appends;
} layout;

static void add_hole(layout *l, uint32_t offset, uint32_t end)
{
    if (end > offset && l->hole_count < MOST_HOLES)
        l->holes[l->hole_count++] = (mj_field_hole){offset, end - offset};
}

static mj_field_hole *best_hole(layout *l, uint32_t size)
{
    mj_field_hole *best = NULL;
    for (mj_field_hole *hole = l->holes; hole < l->holes + l->hole_count; hole++) {
        if (mj_align_up(hole->offset, size) + size > hole->offset + hole->size) continue;
        if (!best || hole->size < best->size || (hole->size == best->size && hole->offset > best->offset))
            best = hole;
    }
    return best;
}

static uint32_t place(layout *l, uint32_t size)
{
    mj_field_hole *best = l->only_appends ? NULL : best_hole(l, size);
    uint32_t start = best ? best->offset : l->end;
    uint32_t offset = (uint32_t)mj_align_up(start, size);
    if (best) {
        uint32_t hole_end = start + best->size;
        *best = l->holes[--l->hole_count];
        add_hole(l, offset + size, hole_end);
    } else {
        l->end = offset + size;
    }
    add_hole(l, start, offset);
    return offset;
}

static void pad(layout *l)
{
    l->end += CONTENDED_PADDING;
    l->only_appends = true;
}

/* A field's rank is its group, and its place in rule 2. */
enum { REFERENCES = 4, RANKS = 5 };

static uint8_t rank_of(const mj_field *field, group in)
{
    int order = field->letter == 'L' ? REFERENCES : 3 - __builtin_ctz((unsigned)mj_type_size(field->letter));
    return (uint8_t)((int)in * RANKS + order);
}

typedef struct {
    mj_class *cls;
    uint8_t *ranks;
    uint32_t counts[(STATIC + 1) * RANKS];
} ranking;

static void place_rank(layout *l, const ranking *r, int rank)
{
    for (uint32_t i = 0, left = r->counts[rank]; left; i++) {
        if (r->ranks[i] != rank) continue;
        r->cls->fields[i].offset = place(l, (uint32_t)mj_type_size(r->cls->fields[i].letter));
        left--;
    }
}

static void place_ranks(layout *l, const ranking *r, group in, int count)
{
    for (int order = 0; order < count; order++) place_rank(l, r, (int)in * RANKS + order);
}

static bool is_boot(const mj_class *cls)
{
    return cls->loader == mj_vm_of(cls)->boot_loader;
}

static mj_known_class_id known_id(const mj_class *cls)
{
    return is_boot(cls) ? mj_known_id(cls->name) : MJ_KNOWN_CLASS_COUNT;
}

static void make_fields(mj_class *cls)
{
    const mj_classfile *file = cls->file;
    const char *name = "", *descriptor = "";
    int injected = 0;
    while (mj_known_injected(known_id(cls), injected, &name, &descriptor)) injected++;
    cls->field_count = file->field_count + (uint32_t)injected;
    cls->fields = MJ_ARENA_ARRAY(&cls->details->arena, mj_field, cls->field_count);
    for (uint32_t i = 0; i < cls->field_count; i++) {
        mj_field *field = &cls->fields[i];
        if (i < file->field_count) {
            const mj_member_info *info = &file->fields[i];
            *field = (mj_field){
                .name = info->name, .descriptor = info->descriptor, .info = info, .access = info->access};
        } else {
            mj_known_injected(known_id(cls), (int)(i - file->field_count), &name, &descriptor);
            field->name = mj_symbol_of(mj_vm_of(cls), name);
            field->descriptor = mj_symbol_of(mj_vm_of(cls), descriptor);
            field->access = MJ_ACC_PRIVATE;
        }
        field->holder = cls;
        field->letter = mj_type_letter(field->descriptor->text);
    }
}

/* No class of the JDK has more than one group of contended fields. Returns whether it has any. */
static bool rank_fields(ranking *r)
{
    const mj_class *cls = r->cls;
    bool any_apart = false;
    for (uint32_t i = 0; i < cls->field_count; i++) {
        const mj_field *field = &cls->fields[i];
        group in = field->access & MJ_ACC_STATIC ? STATIC : INSTANCE;
        if (in == INSTANCE && is_boot(cls) && field->info &&
            mj_has_annotation(cls->file, field->info->attributes, CONTENDED)) {
            in = APART;
            any_apart = true;
        }
        r->ranks[i] = rank_of(field, in);
        r->counts[r->ranks[i]]++;
    }
    return any_apart;
}

static void place_instance_fields(const ranking *r, bool any_apart)
{
    mj_class *cls = r->cls;
    mj_class_details *details = cls->details;
    layout l = {.end = MJ_HEADER_SIZE};
    if (cls->super) {
        const mj_class_details *inherited = cls->super->details;
        for (; l.hole_count < inherited->hole_count; l.hole_count++)
            l.holes[l.hole_count] = inherited->holes[l.hole_count];
        l.end = inherited->fields_end;
        if (inherited->is_contended) pad(&l);
    }
    bool is_apart = is_boot(cls) && mj_has_annotation(cls->file, cls->file->attributes, CONTENDED);
    if (is_apart) pad(&l);
    uint32_t start = l.end;
    place_ranks(&l, r, INSTANCE, RANKS);
    if (any_apart) {
        pad(&l);
        place_ranks(&l, r, APART, RANKS);
    }

    details->holes = mj_arena_copy(&details->arena, l.holes, l.hole_count * sizeof(mj_field_hole));
    details->hole_count = l.hole_count;
    details->fields_end = l.end == start && cls->super ? cls->super->details->fields_end : l.end;
    details->is_contended = l.only_appends;
    if (is_apart || any_apart) pad(&l);
    cls->instance_size = (uint32_t)mj_align_up(l.end, 8);
}

static void place_static_fields(const ranking *r)
{
    layout l = {.end = MJ_STATICS_OFFSET, .only_appends = true};
    place_rank(&l, r, STATIC * RANKS + REFERENCES);
    place_ranks(&l, r, STATIC, REFERENCES);
    r->cls->static_refs = (uint16_t)r->counts[STATIC * RANKS + REFERENCES];
    r->cls->details->mirror_size = (uint32_t)mj_align_up(l.end, 8);
}

static bool is_traced(const mj_field *field)
{
    if (field->letter != 'L' || field->access & MJ_ACC_STATIC) return false;
    return known_id(field->holder) != MJ_KNOWN_Reference || !mj_symbol_is(field->name, "referent");
}

/* Adds the class's own references to `runs`, or with NULL only counts, and returns the new count. */
static uint32_t extend_runs(const mj_class *cls, mj_ref_run *runs)
{
    uint32_t count = cls->run_count;
    uint32_t end = count ? cls->runs[count - 1].offset + cls->runs[count - 1].count * sizeof(mj_ref) : 0;
    for (const mj_field *field = cls->fields; field < cls->fields + cls->field_count; field++) {
        if (!is_traced(field)) continue;
        if (field->offset != end) count++;
        if (runs && !runs[count - 1].count++) runs[count - 1].offset = field->offset;
        end = field->offset + sizeof(mj_ref);
    }
    return count;
}

static void make_runs(mj_class *cls)
{
    if (cls->super) {
        cls->runs = cls->super->runs;
        cls->run_count = cls->super->run_count;
    }
    if (!cls->field_count) return;
    mj_ref_run *runs = MJ_ARENA_ARRAY(&cls->details->arena, mj_ref_run, extend_runs(cls, NULL));
    for (uint32_t i = 0; i < cls->run_count; i++) runs[i] = cls->runs[i];
    cls->run_count = extend_runs(cls, runs);
    cls->runs = runs;
}

static void choose_shape(mj_class *cls)
{
    if (cls->super) {
        cls->shape = cls->super->shape;
        cls->strength = cls->super->strength;
    }
    switch (known_id(cls)) {
    case MJ_KNOWN_Class:
        cls->shape = MJ_SHAPE_MIRROR;
        MJ_ASSERT(cls->instance_size <= MJ_STATICS_OFFSET);
        cls->instance_size = MJ_STATICS_OFFSET;
        break;
    case MJ_KNOWN_ClassLoader: cls->shape = MJ_SHAPE_LOADER; break;
    case MJ_KNOWN_Reference: cls->shape = MJ_SHAPE_REFERENCE; break;
    case MJ_KNOWN_SoftReference: cls->strength = MJ_SOFT; break;
    case MJ_KNOWN_WeakReference: cls->strength = MJ_WEAK; break;
    case MJ_KNOWN_FinalReference: cls->strength = MJ_FINAL; break;
    case MJ_KNOWN_PhantomReference: cls->strength = MJ_PHANTOM; break;
    default: break;
    }
}

void mj_class_lay_out(mj_class *cls)
{
    mj_pool *pool = cls->details->arena.pool;
    make_fields(cls);
    ranking r = {.cls = cls, .ranks = mj_pool_alloc(pool, cls->field_count)};
    place_instance_fields(&r, rank_fields(&r));
    place_static_fields(&r);
    mj_pool_free(pool, r.ranks, cls->field_count);
    make_runs(cls);
    choose_shape(cls);
}
