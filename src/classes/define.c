/* From a class file to a class (JVMS 5.3.5). */
#include <inttypes.h>

#include "classes/details.h"
#include "core/event.h"
#include "heap/heap.h"

/* Each class lists all of its interfaces, so a hierarchy's memory grows as the square of its depth. */
enum { DEEPEST_HIERARCHY = 5000 };

/* A definition in progress. */
typedef struct mj_pending {
    mj_thread *thread;
    const mj_definition *definition;
    bool is_from_image;
    mj_class_details *details;
    const mj_classfile *file;
    const mj_symbol *name; /* held */
    mj_class *super, **interfaces;
    mj_package new_package; /* stands in for one that the loader does not have yet */
    mj_class *cls;
    mj_origin origin;
    bool is_published;
    struct mj_pending *next;
} pending;

static const mj_symbol *hidden_name(mj_vm *vm, const char *stem)
{
    mj_text text = {.pool = &vm->pool};
    mj_text_format(&text, "%s+0x%016" PRIx64, stem, ++vm->classes->hidden_count);
    const mj_symbol *name = mj_symbol_intern(&vm->symbols, text.data, text.length);
    mj_text_free(&text);
    return name;
}

static bool choose_name(mj_thread *t, pending *p)
{
    mj_vm *vm = t->vm;
    const mj_definition *definition = p->definition;
    const mj_symbol *declared = p->file->name;
    const char *wanted = definition->name ? definition->name : declared->text;
    p->name = definition->is_hidden ? hidden_name(vm, wanted) : mj_symbol_hold(declared);
    return definition->is_hidden || mj_symbol_is(declared, wanted) ||
           mj_throw(t, MJ_NO_CLASS, "%s (wrong name: %s)", wanted, declared->text);
}

static bool check_package(mj_thread *t, const pending *p)
{
    const char *name = p->name->text;
    if (mj_loader_is_jdk(p->definition->loader) || !mj_starts_with(name, "java/")) return true;
    mj_text message = {.pool = &t->vm->pool};
    mj_text_add(&message, "Prohibited package name: ");
    mj_text_add_dotted(&message, name, (size_t)(strrchr(name, '/') - name));
    return mj_throw_text(t, "java/lang/SecurityException", &message);
}

/* ---- Supertypes ---- */

static bool throw_wrong_kind(mj_thread *t, const pending *p, const mj_class *supertype)
{
    mj_text message = {.pool = &t->vm->pool};
    mj_text_add(&message, "class ");
    mj_text_add_dotted(&message, p->name->text, p->name->length);
    if (mj_class_is_interface(supertype)) {
        mj_text_format(&message, " has interface %s as super class", mj_class_binary_name(supertype));
    } else {
        mj_text_format(&message, " can not implement %s, because it is not an interface (",
                       mj_class_binary_name(supertype));
        mj_class_describe(&message, supertype, false);
        mj_text_add(&message, ")");
    }
    return mj_throw_text(t, MJ_INCOMPATIBLE, &message);
}

static bool throw_circular(mj_thread *t, const pending *p)
{
    return mj_throw(t, "java/lang/ClassCircularityError", "%s", p->name->text);
}

static bool load_supertype(mj_thread *t, pending *p, uint16_t index, bool is_interface, mj_class **loaded)
{
    const mj_symbol *name = mj_constant_name(p->file, index);
    if (name == p->name && !mj_class_find_loaded(p->definition->loader, name)) return throw_circular(t, p);
    *loaded = mj_class_load_symbol(t, p->definition->loader, name);
    if (!*loaded) return false;
    p->details->depth = MJ_MAX(p->details->depth, (*loaded)->details->depth + 1);
    if (p->details->depth > DEEPEST_HIERARCHY)
        return mj_throw(t, MJ_LINKAGE, "%s is more than %d levels below Object, the limit for a hierarchy",
                        p->name->text, DEEPEST_HIERARCHY);
    return mj_class_is_interface(*loaded) == is_interface || throw_wrong_kind(t, p, *loaded);
}

static bool load_each_supertype(mj_thread *t, pending *p)
{
    const mj_classfile *file = p->file;
    p->interfaces = MJ_ARENA_ARRAY(&p->details->arena, mj_class *, file->interface_count);
    for (size_t i = 0; i < file->interface_count; i++)
        if (!load_supertype(t, p, mj_read_u16(file->interfaces + 2 * i), true, &p->interfaces[i]))
            return false;
    return !file->super_index || load_supertype(t, p, file->super_index, false, &p->super);
}

/* A thread that follows a cycle comes back to a class that it is defining, whatever other threads do. */
static bool load_supertypes(mj_thread *t, pending *p)
{
    pending **link = &t->vm->classes->pending;
    for (const pending *other = *link; other; other = other->next)
        if (other->thread == t && other->name == p->name &&
            other->definition->loader == p->definition->loader)
            return throw_circular(t, p);
    p->next = *link;
    *link = p;
    bool loaded = load_each_supertype(t, p);
    while (*link != p) link = &(*link)->next;
    *link = p->next;
    return loaded;
}

/* ---- Parsing ---- */

/* HotSpot checks the name and loads the interfaces as it reads them, so a fault there hides any that follows.
 */
static bool refuse(mj_thread *t, pending *p, mj_bytes bytes, unsigned mode, const mj_error *error)
{
    mj_error ignored;
    mj_classfile *head =
        mj_classfile_parse(&p->details->arena, &t->vm->symbols, bytes, NULL, mode | MJ_PARSE_HEAD, &ignored);
    p->file = head;
    if (head) head->super_index = 0;
    if (!head || (choose_name(t, p) && load_supertypes(t, p))) mj_throw_error(t, error);
    return false;
}

static bool parse(mj_thread *t, pending *p)
{
    const mj_definition *definition = p->definition;
    mj_arena *arena = &p->details->arena;
    mj_bytes bytes = definition->bytes;
    if (bytes.size > MJ_LARGEST_CLASS_FILE) {
        mj_throw(t, "java/lang/ClassFormatError", "%s is larger than %d MB, the limit for a class file",
                 definition->name ? definition->name : "<Unknown>", MJ_LARGEST_CLASS_FILE >> 20);
        return false;
    }
    if (!p->is_from_image) bytes.data = mj_arena_copy(arena, bytes.data, bytes.size);
    mj_error error;
    unsigned mode = p->is_from_image ? MJ_PARSE_TRUSTED : 0;
    if (MJ_OPTION(t->vm, EnablePreview)) mode |= MJ_PARSE_PREVIEW;
    if (mj_loader_is_jdk(definition->loader) || !MJ_OPTION(t->vm, BytecodeVerificationRemote))
        mode |= MJ_PARSE_ANY_NAMES;
    p->file = mj_classfile_parse(arena, &t->vm->symbols, bytes, definition->name, mode, &error);
    if (!p->file) return refuse(t, p, bytes, mode, &error);
    p->origin = mj_class_find_origin(definition, p->file);
    return true;
}

/* ---- Building ---- */

static bool build(mj_thread *t, pending *p)
{
    mj_vm *vm = t->vm;
    const mj_definition *definition = p->definition;
    mj_loader *loader = definition->loader;
    mj_package *package = mj_package_find(loader, p->name);
    if (!package) {
        package = &p->new_package;
        package->module = p->is_from_image ? &vm->classes->java_base : &loader->details->unnamed;
    }
    const mj_method *overridden = NULL;
    mj_class *cls = p->cls =
        mj_class_with_methods(p->details, p->file, p->name, package, p->super, &overridden);
    cls->is_hidden = definition->is_hidden;
    cls->origin = p->origin;
    cls->interfaces = p->interfaces;
    cls->interface_count = p->file->interface_count;
    cls->resolved = p->file->resolved;
    cls->resolved[p->file->this_index] = cls;
    p->details->is_free = p->is_from_image || (loader->is_permanent && definition->source &&
                                               mj_starts_with(definition->source, "jrt:/"));
    p->details->is_magic = (p->super && p->super->details->is_magic) ||
                           (p->is_from_image && mj_known_id(p->name) == MJ_KNOWN_MagicAccessorImpl);
    mj_class_gather_interfaces(cls);
    mj_class_lay_out(cls);

    if (p->is_from_image) return true;
    if (!mj_access_check_supertypes(t, cls)) return false;
    return !overridden || mj_throw(t, MJ_INCOMPATIBLE, "class %s overrides final method %s.%s%s",
                                   mj_class_binary_name(cls), mj_class_binary_name(overridden->holder),
                                   overridden->name->text, overridden->descriptor->text);
}

/* ---- Publishing ---- */

static bool is_weak(const mj_definition *definition)
{
    return definition->is_hidden && !definition->is_strong;
}

static bool throw_duplicate(mj_thread *t, const mj_class *cls)
{
    mj_text message = {.pool = &t->vm->pool};
    mj_text_format(&message, "loader %s attempted duplicate %s definition for %s. (",
                   mj_loader_name(cls->loader), mj_class_kind(cls), mj_class_binary_name(cls));
    mj_class_describe(&message, cls, true);
    mj_text_add(&message, ")");
    return mj_throw_text(t, MJ_LINKAGE, &message);
}

static void publish(mj_vm *vm, pending *p, mj_object *mirror, mj_price price)
{
    const mj_definition *definition = p->definition;
    mj_class *cls = p->cls;
    mj_loader *loader = definition->loader, *owner = loader;
    if (is_weak(definition)) {
        owner = mj_loader_new(vm, mj_handle_get(loader->object));
        owner->details->account.has_small_chunks = true;
    }
    mj_metaspace_charge(vm, &owner->details->account, price);
    if (cls->package == &p->new_package) cls->package = mj_package_find(loader, cls->name);
    if (!cls->package) cls->package = mj_package_add(p->new_package.module, cls->name);
    if (p->is_from_image) {
        mj_package_set_location(cls->package, cls->package->module->location);
        mj_known_note(vm, cls);
    }

    mj_class_publish(cls, owner, mirror);
    if (mirror) {
        MJ_SET(mirror, Class_protection_domain, mj_handle_get(definition->protection_domain));
        MJ_SET(mirror, Class_classData, mj_handle_get(definition->class_data));
    }
    if (cls->is_hidden) {
        cls->details->nest_host = definition->nest_host ? definition->nest_host : cls;
        mj_loader_depend(owner, cls->details->nest_host);
    } else {
        mj_loader_record(loader, cls);
    }
    vm->classes->counts.loaded++;
    p->is_published = true;
}

/* All that may collect comes first, so that what is checked last still holds when the class is published. */
static mj_class *finish(mj_thread *t, pending *p, mj_handle mirror)
{
    mj_vm *vm = t->vm;
    mj_class *cls = p->cls;
    if (MJ_CLASS(vm, Class)) {
        *mirror = mj_encode(mj_mirror_allocate(t, cls->details->mirror_size));
        if (!*mirror) return NULL;
    }
    const mj_account fresh = {.has_small_chunks = true};
    mj_price price = mj_metaspace_price(cls);
    if (!mj_metaspace_make_room(t, is_weak(p->definition) ? &fresh : &cls->loader->details->account, price))
        return NULL;

    if (!cls->is_hidden) {
        mj_class *earlier = mj_class_find_loaded(cls->loader, cls->name);
        /* The boot loader has no lock, so of two threads that race the second takes the first one's class. */
        if (earlier && cls->loader == vm->boot_loader) return earlier;
        if (earlier ? !throw_duplicate(t, cls) : !mj_constraint_check_class(t, cls->loader, cls)) return NULL;
    }
    if (!p->details->is_free) p->details->defined_by = mj_observe_definition(t);
    publish(vm, p, mj_handle_get(mirror), price);
    return cls;
}

void mj_class_announce(mj_thread *t, mj_class *cls, const char *source)
{
    if (mj_logs(t->vm, MJ_LOG_CLASS_LOAD)) {
        if (!source) source = cls->package->location ? cls->package->location : mj_loader_name(cls->loader);
        mj_log(t, "info", "class,load", "%s source: %s", mj_class_binary_name(cls), source);
    }
    if (mj_is_watched(t->vm, MJ_EVENT_CLASS_LOAD))
        mj_raise(t, &(mj_event){.kind = MJ_EVENT_CLASS_LOAD, .cls = cls});
}

static mj_class *define(mj_thread *t, const mj_definition *definition, bool is_from_image)
{
    MJ_LINKING(t);
    MJ_SCOPE(t);
    mj_handle mirror = mj_handle_new(t, NULL);
    pending p = {.thread = t,
                 .definition = definition,
                 .is_from_image = is_from_image,
                 .details = mj_class_details_new(t->vm)};
    bool is_built =
        parse(t, &p) && choose_name(t, &p) && load_supertypes(t, &p) && check_package(t, &p) && build(t, &p);
    mj_class *cls = is_built ? finish(t, &p, mirror) : NULL;
    mj_symbol_release(&t->vm->symbols, p.name);
    if (!p.is_published) {
        mj_class_free(p.details, p.cls, p.file);
        return cls;
    }
    if (*mirror) mj_class_announce(t, cls, definition->source);

    /* The loader's own list of its classes is what a heap dump shows of them. */
    mj_handle loader = definition->loader->object;
    if (!loader || cls->is_hidden) return cls;
    return mj_call_known(t, MJ_METHOD_ClassLoader_addClass, NULL, loader, mirror) ? cls : NULL;
}

mj_class *mj_class_define_trusted(mj_thread *t, const mj_symbol *name, mj_bytes bytes)
{
    return define(t, &(mj_definition){.loader = t->vm->boot_loader, .name = name->text, .bytes = bytes},
                  true);
}

mj_class *mj_class_define(mj_thread *t, const mj_definition *definition)
{
    if (definition->is_hidden) {
        mj_definition hidden = *definition;
        if (hidden.nest_host) hidden.nest_host = mj_class_nest_host(t, hidden.nest_host);
        return definition->nest_host && !hidden.nest_host ? NULL : define(t, &hidden, false);
    }
    if (!mj_loader_lock(t, definition->loader)) return NULL;
    mj_class *cls = define(t, definition, false);
    mj_loader_unlock(t, definition->loader);
    return cls;
}
