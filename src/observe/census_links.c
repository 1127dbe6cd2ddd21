/* Naming the references of a census: its roots, and the links between objects. */
#include "classes/classes.h"
#include "heap/spaces.h"
#include "interp/frames.h"
#include "observe/census.h"
#include "observe/observer.h"
#include "threads/threads.h"

/* ---- Links ---- */

static uint64_t mix(uint64_t hash, uint64_t value)
{
    hash = (hash ^ value) * 0x9E3779B97F4A7C15U;
    return (hash ^ hash >> 29) | 1;
}

static const mj_field *field_at(const mj_class *cls, size_t offset, bool is_static)
{
    for (; cls; cls = cls->super)
        for (const mj_field *field = cls->fields; field < cls->fields + cls->field_count; field++)
            if (field->offset == offset && !(field->access & MJ_ACC_STATIC) == !is_static) return field;
    return NULL;
}

static const mj_field *static_at(const mj_object *holder, size_t offset)
{
    const mj_class *cls = mj_class_of(holder);
    bool is_static = cls->shape == MJ_SHAPE_MIRROR && offset >= cls->instance_size;
    return MJ_UNLIKELY(is_static) ? field_at(mj_mirrored(holder), offset, true) : NULL;
}

/* Keys are made of names, so that a class which many loaders define is the same in each. */
uint64_t mj_link_key(uint64_t group_key, const mj_object *holder, size_t offset, const mj_class *cls)
{
    const mj_field *field = static_at(holder, offset);
    uint64_t label = field ? field->name->hash : offset;
    if (mj_class_of(holder)->shape == MJ_SHAPE_REF_ARRAY) label = MJ_MIN(offset, (size_t)MJ_ARRAY_BASE);
    return mix(mix(group_key, label), cls->name->hash);
}

uint64_t mj_root_key(const mj_census_root *root, const mj_class *cls)
{
    const char *const names[] = {root->link.holder, root->link.method, root->link.name};
    uint64_t key = root->link.kind;
    for (size_t i = 0; i < MJ_COUNT(names); i++)
        if (names[i]) key = mj_hash_add(key, names[i], strlen(names[i]) + 1);
    return mix(key, cls->name->hash);
}

static bool implements_collection(const mj_class *cls)
{
    for (uint32_t i = 0; i < cls->all_interface_count; i++) {
        const mj_symbol *name = cls->all_interfaces[i]->name;
        if (mj_symbol_is(name, "java/util/Collection") || mj_symbol_is(name, "java/util/Map")) return true;
    }
    return false;
}

static bool is_collection(const mj_vm *vm, const mj_class *cls)
{
    if (mj_class_is_array(cls)) return cls->shape == MJ_SHAPE_REF_ARRAY;
    if (cls->origin == MJ_ORIGIN_OWN) return false;
    if (implements_collection(cls)) return true;
    const char *name = cls->name->text, *dollar = strchr(name, '$');
    const mj_symbol *outer_name = dollar ? mj_symbol_find(&vm->symbols, name, (size_t)(dollar - name)) : NULL;
    const mj_class *outer = mj_class_find_loaded(cls->loader, outer_name);
    return outer && implements_collection(outer);
}

void mj_link_aim(mj_census *census, mj_link *link, const mj_class *cls)
{
    uintptr_t known = (uintptr_t)mj_table_get(&census->collections, MJ_KEY(cls));
    if (!known) {
        known = 1 + is_collection(census->vm, cls);
        mj_table_put(&census->pool, &census->collections, MJ_KEY(cls), (void *)known);
    }
    link->is_collection = known > 1;
    link->class_name = mj_class_binary_name(cls);
    link->class_origin = cls->origin;
}

static mj_link link_of_field(const mj_field *field)
{
    return (mj_link){.kind = field->access & MJ_ACC_STATIC ? MJ_LINK_STATIC : MJ_LINK_FIELD,
                     .holder = mj_class_binary_name(field->holder),
                     .name = field->name->text,
                     .origin = field->holder->origin};
}

mj_link mj_link_describe(mj_census *census, const mj_object *holder, size_t offset, const mj_class *cls)
{
    mj_link link = {.kind = MJ_LINK_ELEMENT};
    if (offset < MJ_HEADER_SIZE) {
        link.kind = offset == MJ_OFFSET_CLASS ? MJ_LINK_CLASS : MJ_LINK_LOADED;
    } else if (!mj_class_is_array(mj_class_of(holder))) {
        const mj_field *field = static_at(holder, offset);
        link = link_of_field(field ? field : field_at(mj_class_of(holder), offset, false));
    }
    mj_link_aim(census, &link, cls);
    return link;
}

typedef struct visit {
    mj_visitor *visit;
    void *context;
} visit;

static void visit_unless_null(mj_ref *slot, void *context)
{
    const visit *v = context;
    if (*slot) v->visit(slot, v->context);
}

void mj_census_visit_holds(mj_object *object, mj_visitor *visitor, void *context)
{
    const mj_class *cls = mj_class_of(object);
    visit v = {visitor, context};
    mj_object_visit(object, cls, visit_unless_null, &v);
    if (mj_census_referent_hold(cls) != MJ_HOLD_NONE) visit_unless_null(mj_referent_slot(object), &v);
    if (!cls->owner->is_permanent) visitor(cls->mirror, context);
    mj_loader *loader = mj_census_loader_at(object, cls);
    if (loader) mj_roots_visit(&loader->roots, visitor, context);
}

/* ---- Roots ---- */

/* Roots that differ only in their slots. */
typedef struct pattern {
    mj_census *census;
    mj_census_root root;
} pattern;

static void add_root(mj_ref *slot, void *context)
{
    pattern *p = context;
    p->root.slot = slot;
    if (slot && *slot) MJ_VEC_PUSH(&p->census->pool, &p->census->roots, p->root);
}

static pattern vm_roots(mj_census *census, const char *name)
{
    return (pattern){census, {.link = {.kind = MJ_LINK_VM, .name = name}, .rank = MJ_RANK_VM}};
}

static void add_class(mj_census *census, const mj_class *cls)
{
    static const mj_rank ranks[] = {MJ_RANK_JDK_STATICS, MJ_RANK_LIBRARY_STATICS, MJ_RANK_OWN_STATICS};
    if (!mj_mirror(cls)) return;
    pattern p = vm_roots(census, "a loaded class");
    p.root.is_hub = true;
    add_root(cls->mirror, &p);
    for (const mj_field *field = cls->fields; field < cls->fields + cls->field_count; field++) {
        if (!(field->access & MJ_ACC_STATIC) || field->letter != 'L') continue;
        p.root = (mj_census_root){.link = link_of_field(field), .rank = ranks[cls->origin]};
        add_root(&MJ_AT(mj_ref, mj_mirror(cls), field->offset), &p);
    }
}

static void add_loader(mj_census *census, mj_loader *loader)
{
    MJ_VEC_EACH (cls, &loader->classes) add_class(census, *cls);
    pattern p = vm_roots(census, "a built-in class loader");
    p.root.is_hub = true;
    add_root(loader->object, &p);
    p = vm_roots(census, "a constant of a loaded class");
    mj_roots_visit(&loader->roots, add_root, &p);
}

static void add_frame(mj_census *census, const mj_thread *t, mj_frame *frame, const mj_frame *callee)
{
    static const mj_rank ranks[] = {MJ_RANK_JDK_LOCALS, MJ_RANK_LIBRARY_LOCALS, MJ_RANK_OWN_LOCALS};
    const mj_method *method = frame->method;
    const mj_class *cls = method->holder;
    pattern p = {census, {.is_on_stack = true, .line = mj_frame_line(frame), .thread = t->object}};
    p.root.link = (mj_link){.kind = MJ_LINK_RUNNING,
                            .holder = mj_class_binary_name(cls),
                            .method = method->name->text,
                            .origin = cls->origin};
    p.root.rank = MJ_RANK_VM;
    if (!cls->owner->is_permanent) add_root(cls->mirror, &p);

    p.root.link.kind = MJ_LINK_LOCAL;
    p.root.rank = ranks[cls->is_hidden ? MJ_ORIGIN_JDK : cls->origin];
    mj_frame_state state = mj_frame_settle(frame, callee);
    for (uint32_t i = state.local_count + state.operand_count; i-- > 0;) {
        if (state.letters[i] != 'L') continue;
        bool is_local = i < state.local_count;
        const mj_symbol *name = NULL, *descriptor;
        if (is_local && method->code)
            mj_code_local(method->code, (uint32_t)mj_frame_pc(frame), (uint16_t)i, &name, &descriptor);
        p.root.link.name = name                                                 ? name->text
                           : i == 0 && is_local && !mj_method_is_static(method) ? "this"
                                                                                : NULL;
        add_root(is_local ? &mj_frame_locals(frame)[i].ref
                          : &mj_frame_operands(frame)[i - state.local_count].ref,
                 &p);
    }
}

static void add_thread(mj_census *census, mj_thread *t)
{
    pattern p = {census,
                 {.link.kind = MJ_LINK_THREAD, .rank = MJ_RANK_THREADS, .is_hub = true, .thread = t->object}};
    add_root(&t->object, &p);

    /* A stack can only be walked from the inside, and its roots are wanted from the outside. */
    size_t first = census->roots.count;
    for (mj_frame *frame = t->frame, *callee = NULL; frame; callee = frame, frame = frame->caller)
        if (frame->method) add_frame(census, t, frame, callee);
    for (size_t last = census->roots.count; first + 1 < last; first++, last--) {
        mj_census_root outer = census->roots.items[last - 1];
        census->roots.items[last - 1] = census->roots.items[first];
        census->roots.items[first] = outer;
    }

    p = vm_roots(census, "native code on a thread");
    p.root.is_on_stack = true;
    p.root.thread = t->object;
    add_root(&t->exception, &p);
    add_root(&t->waiting_on, &p);
    for (mj_ref *slot = t->handles; slot < t->handles_top; slot++) add_root(slot, &p);
    p.root.link.name = "a monitor that is held";
    for (size_t i = 0; i < mj_thread_lock_count(t); i++) add_root(&mj_thread_lock_at(t, i)->object, &p);
}

static void add_global(mj_ref *slot, void *context)
{
    mj_census *census = context;
    pattern p = vm_roots(census, "a global reference of the VM or of JNI");
    const char *label = mj_hold_label(census->vm, slot);
    if (label) {
        p.root.link = (mj_link){.kind = MJ_LINK_SCRIPT, .name = mj_pool_copy_string(&census->pool, label)};
        p.root.rank = MJ_RANK_SCRIPT;
    }
    add_root(slot, &p);
}

void mj_census_find_roots(mj_census *census)
{
    mj_vm *vm = census->vm;
    MJ_VEC_EACH (loader, &vm->loaders)
        if ((*loader)->is_permanent) add_loader(census, *loader);
    for (mj_thread *t = vm->oldest_thread; t; t = t->newer) add_thread(census, t);
    mj_roots_visit(&vm->strong, add_global, census);
    pattern p = vm_roots(census, "the references that wait to be queued");
    add_root(&vm->heap->pending, &p);
}
