#include "observe/births.h"

#include "classes/classes.h"
#include "classfile/descriptor.h"
#include "heap/spaces.h"
#include "interp/frames.h"
#include "threads/threads.h"

/* Few enough frames that a recursive program does not have a site for every object. */
static const mj_trace_shape site_shape = {.foreign = 6, .own = 4};

struct mj_meter {
    mj_meter *next;
    mj_reading reading;
    uint64_t classes_before;
    MJ_VEC(mj_share) sites; /* each holds its site, and owns its name */
    mj_table positions;     /* in `sites` */
};

static mj_trace *capture_site(mj_thread *t)
{
    return mj_trace_capture(&t->vm->offheap->traces, t, site_shape);
}

uintptr_t mj_site_key(const mj_trace *site, const mj_class *cls)
{
    return (MJ_KEY(site) << 32 | cls->name->hash) | (uintptr_t)1 << 32;
}

mj_share mj_share_begin(mj_trace *site, const mj_class *cls)
{
    const char *name = mj_pool_copy_string(&mj_vm_of(cls)->pool, mj_class_binary_name(cls));
    return (mj_share){.class_name = name, .site = mj_trace_hold(site)};
}

mj_block_use mj_block_use_of(const mj_block *block)
{
    if (block->kind == MJ_BLOCK_LIBRARY) return MJ_USE_LIBRARY;
    const mj_trace *trace = block->allocated_by;
    for (uint32_t i = 0; trace && i < trace->depth && trace->frames[i].origin == MJ_ORIGIN_JDK; i++)
        if (mj_known_id(trace->frames[i].class_name) == MJ_KNOWN_DirectByteBuffer) return MJ_USE_DIRECT;
    return MJ_USE_UNSAFE;
}

/* ---- Meters ---- */

static void update_sites(mj_vm *vm)
{
    vm->heap->tags.sites = vm->meters ? MJ_SITES_ALL : vm->sites;
    for (mj_thread *t = vm->oldest_thread; t; t = t->newer) t->tlab.sample_at = 0;
    mj_heap_notice_watchers(vm);
}

void mj_record_sites(mj_vm *vm, mj_sites sites)
{
    vm->sites = sites;
    update_sites(vm);
}

mj_meter *mj_meter_open(mj_vm *vm)
{
    mj_meter *meter = MJ_POOL_NEW(&vm->pool, mj_meter);
    meter->classes_before = mj_classes_counts(vm).loaded;
    meter->next = vm->meters;
    vm->meters = meter;
    update_sites(vm);
    return meter;
}

bool mj_meter_is_open(const mj_meter *meter)
{
    const mj_meter *open = mj_vm_of(meter)->meters;
    while (open && open != meter) open = open->next;
    return open != NULL;
}

mj_reading mj_meter_read(const mj_meter *meter)
{
    mj_reading reading = meter->reading;
    reading.classes = mj_classes_counts(mj_vm_of(meter)).loaded - meter->classes_before;
    reading.sites = (mj_shares){meter->sites.items, meter->sites.count};
    return reading;
}

void mj_meter_close(mj_meter *meter)
{
    mj_vm *vm = mj_vm_of(meter);
    mj_meter **link = &vm->meters;
    while (*link != meter) link = &(*link)->next;
    *link = meter->next;
    MJ_VEC_EACH (share, &meter->sites) {
        mj_trace_release((mj_trace *)share->site);
        mj_pool_free(&vm->pool, share->class_name, strlen(share->class_name) + 1);
    }
    MJ_VEC_FREE(&vm->pool, &meter->sites);
    mj_table_free(&vm->pool, &meter->positions);
    mj_pool_free(&vm->pool, meter, sizeof *meter);
    update_sites(vm);
}

static void add_object(mj_share *share, size_t size)
{
    share->count++;
    share->bytes += size;
}

static mj_share *share_for(mj_meter *meter, mj_trace *site, const mj_class *cls)
{
    mj_pool *pool = &mj_vm_of(meter)->pool;
    size_t position = mj_table_position(pool, &meter->positions, mj_site_key(site, cls), meter->sites.count);
    if (position == meter->sites.count) MJ_VEC_PUSH(pool, &meter->sites, mj_share_begin(site, cls));
    return &meter->sites.items[position];
}

/* ---- Upcalls ---- */

mj_trace *mj_observe_birth(mj_thread *t, const mj_class *cls, size_t size)
{
    mj_trace *site = mj_trace_hold(capture_site(t));
    for (mj_meter *meter = t->vm->meters; meter; meter = meter->next) {
        if (t->is_linking) add_object(&meter->reading.once, size);
        if (!mj_thread_is_metered(t)) continue;
        add_object(&meter->reading.counted, size);
        add_object(share_for(meter, site, cls), size);
    }
    return site;
}

void mj_observe_death(mj_trace *site)
{
    mj_trace_release(site);
}

mj_trace *mj_observe_definition(mj_thread *t)
{
    return t->vm->heap->tags.sites == MJ_SITES_NONE ? NULL : mj_trace_hold(capture_site(t));
}

mj_trace *mj_observe_start(mj_thread *t)
{
    for (mj_meter *meter = t->vm->meters; meter; meter = meter->next)
        meter->reading.threads += mj_thread_is_metered(t);
    return mj_trace_hold(capture_site(t));
}

void mj_observe_block(mj_vm *vm, const mj_block *block)
{
    if (vm->current && !mj_thread_is_metered(vm->current)) return;
    for (mj_meter *meter = vm->meters; meter; meter = meter->next)
        *(mj_block_use_of(block) == MJ_USE_DIRECT ? &meter->reading.direct : &meter->reading.native) +=
            block->size;
}

/* ---- Single objects ---- */

uint64_t mj_object_id(mj_vm *vm, mj_ref object)
{
    return mj_tag_id(vm, object);
}

uint64_t mj_latest_object_id(const mj_vm *vm)
{
    return vm->heap->tags.births;
}

mj_object_facts mj_object_inspect(mj_vm *vm, mj_ref object)
{
    const mj_object *inspected = mj_object_at(vm, object);
    const mj_tag *tag = mj_tag_find(vm, object);
    return (mj_object_facts){
        .class_name = mj_class_binary_name(mj_class_of(inspected)),
        .size = mj_object_size(inspected),
        .space = mj_space_of(vm->heap, object),
        .age = (int)(inspected->lock & MJ_AGE_MASK),
        .hash = inspected->hash,
        .lock_owner = mj_monitor_owner(inspected),
        .site = tag ? mj_tag_site(vm, tag) : NULL,
    };
}

bool mj_object_read_part(mj_vm *vm, mj_ref object, size_t index, mj_object_part *part)
{
    const mj_object *inspected = mj_object_at(vm, object);
    const mj_class *cls = mj_class_of(inspected);
    if (mj_class_is_array(cls)) {
        uint64_t size = (uint64_t)inspected->length << cls->element_shift;
        *part = index ? (mj_object_part){"(elements)", cls->name->text + 1, MJ_ARRAY_BASE, size, NULL}
                      : (mj_object_part){"(length)", "I", MJ_HEADER_SIZE, sizeof inspected->length, NULL};
        return index < 2;
    }
    for (; cls; cls = cls->super) {
        for (const mj_field *field = cls->fields; field < cls->fields + cls->field_count; field++) {
            if (field->access & MJ_ACC_STATIC || index--) continue;
            *part = (mj_object_part){field->name->text, field->descriptor->text, field->offset,
                                     (uint64_t)mj_type_size(field->letter), mj_class_binary_name(cls)};
            return true;
        }
    }
    return false;
}
