/* Who may use what (JVMS 5.4.4), and who may extend what (JVMS 5.3.5). */
#include "classes/details.h"
#include "classes/modules.h"
#include "classes/resolve.h"
#include "classes/strings.h"

/* ---- Classes ---- */

typedef enum { ALLOWED, NOT_PUBLIC, NOT_READ, NOT_EXPORTED } verdict;

static verdict judge(const mj_class *caller, const mj_class *cls)
{
    if (mj_class_same_package(caller, cls) || caller->details->is_magic) return ALLOWED;
    if (!(cls->access & MJ_ACC_PUBLIC)) return NOT_PUBLIC;
    const mj_module *from = caller->package->module, *to = cls->package->module;
    if (from == to || !mj_vm_of(cls)->classes->java_base.object) return ALLOWED;
    if (!mj_module_reads(from, to)) return NOT_READ;
    return mj_package_is_exported(cls->package, from) ? ALLOWED : NOT_EXPORTED;
}

/* Compilers before Java 5 broke the rules, and HotSpot forgives that within one entry of the class path. */
static bool is_forgiven(const mj_class *caller, const mj_class *cls)
{
    enum { JAVA_5 = 49 };
    if (!cls->file || caller->file->major >= JAVA_5 || cls->file->major >= JAVA_5) return false;
    return caller->loader == cls->loader && cls->loader->is_permanent &&
           MJ_GET(mj_mirror(caller), Class_protection_domain) ==
               MJ_GET(mj_mirror(cls), Class_protection_domain);
}

static void add_module(mj_thread *t, mj_text *text, const char *before, const mj_class *cls)
{
    const mj_module *module = cls->package->module;
    mj_object *object = mj_module_object(module);
    if (module->name)
        mj_text_format(text, "%smodule %s", before, module->name);
    else
        mj_text_format(text, "%sunnamed module @0x%x", before, object ? mj_identity_hash(t, object) : 0);
}

static bool throw_across_modules(mj_thread *t, const char *prefix, const mj_class *caller,
                                 const mj_class *cls)
{
    mj_text message = {.pool = &t->vm->pool};
    mj_text_format(&message, "%sclass %s", prefix, mj_class_binary_name(caller));
    add_module(t, &message, " (in ", caller);
    mj_text_format(&message, ") cannot access class %s", mj_class_binary_name(cls));
    add_module(t, &message, " (in ", cls);
    if (judge(caller, cls) == NOT_READ) {
        add_module(t, &message, ") because ", caller);
        add_module(t, &message, " does not read ", cls);
    } else {
        add_module(t, &message, ") because ", cls);
        mj_text_add(&message, " does not export ");
        mj_text_add_dotted(&message, cls->package->name->text, cls->package->name->length);
        add_module(t, &message, " to ", caller);
    }
    return mj_throw_text(t, MJ_ILLEGAL_ACCESS, &message);
}

static void add_places(mj_text *message, const mj_class *first, const mj_class *second)
{
    mj_text_add(message, " (");
    mj_class_describe_pair(message, first, second);
    mj_text_add(message, ")");
}

bool mj_class_check_access(mj_thread *t, const mj_class *caller, const mj_class *cls)
{
    cls = mj_class_element(cls);
    verdict found = judge(caller, cls);
    if (found == ALLOWED) return true;
    if (found != NOT_PUBLIC) return throw_across_modules(t, "", caller, cls);
    if (is_forgiven(caller, cls)) return true;
    mj_text message = {.pool = &t->vm->pool};
    mj_text_format(&message, "failed to access class %s from class %s", mj_class_binary_name(cls),
                   mj_class_binary_name(caller));
    add_places(&message, cls, caller);
    return mj_throw_text(t, MJ_ILLEGAL_ACCESS, &message);
}

/* ---- Supertypes ---- */

static bool is_permitted(const mj_class *cls, const mj_class *supertype)
{
    const mj_classfile *file = supertype->file;
    if (!mj_attribute_find(file, file->attributes, "PermittedSubclasses").data) return true;
    return cls->package->module == supertype->package->module &&
           (cls->access & MJ_ACC_PUBLIC || mj_class_same_package(cls, supertype)) &&
           mj_class_lists(supertype, "PermittedSubclasses", cls->name);
}

/* Why `cls` cannot be a subtype of `supertype` whatever their access, or NULL. */
static const char *incompatibility(const mj_class *cls, const mj_class *supertype)
{
    if (supertype->access & MJ_ACC_FINAL) return "inherit from final class";
    if (is_permitted(cls, supertype)) return NULL;
    if (!mj_class_is_interface(supertype)) return "inherit from sealed class";
    return mj_class_is_interface(cls) ? "extend sealed interface" : "implement sealed interface";
}

static bool check_supertype(mj_thread *t, const mj_class *cls, const mj_class *supertype)
{
    const char *reason = incompatibility(cls, supertype);
    if (reason)
        return mj_throw(t, MJ_INCOMPATIBLE, "class %s cannot %s %s", mj_class_binary_name(cls), reason,
                        mj_class_binary_name(supertype));
    verdict found = judge(cls, supertype);
    if (found == ALLOWED) return true;
    bool is_interface = mj_class_is_interface(supertype);
    if (found != NOT_PUBLIC)
        return throw_across_modules(
            t, is_interface ? "superinterface check failed: " : "superclass access check failed: ", cls,
            supertype);
    const char *role = supertype->access & MJ_ACC_ABSTRACT ? "abstract superclass" : "superclass";
    mj_text message = {.pool = &t->vm->pool};
    mj_text_format(&message, "class %s cannot access its %s %s", mj_class_binary_name(cls),
                   is_interface ? "superinterface" : role, mj_class_binary_name(supertype));
    add_places(&message, cls, supertype);
    return mj_throw_text(t, MJ_ILLEGAL_ACCESS, &message);
}

bool mj_access_check_supertypes(mj_thread *t, const mj_class *cls)
{
    const mj_class *super = cls->super;
    if (!super && cls->loader != t->vm->boot_loader)
        return mj_throw(t, "java/lang/ClassFormatError", "Invalid superclass index 0 in class file %s",
                        cls->name->text);
    if (!super) return true;
    if (super->details->is_magic && cls->loader != t->vm->boot_loader && !cls->loader->details->is_reflective)
        return mj_throw(t, MJ_ILLEGAL_ACCESS,
                        "class %s loaded by %s cannot access jdk/internal/reflect superclass %s",
                        mj_class_binary_name(cls), mj_loader_name(cls->loader), mj_class_binary_name(super));
    if (!check_supertype(t, cls, super)) return false;
    for (uint32_t i = cls->interface_count; i--;) /* HotSpot names the last that is out of reach */
        if (!check_supertype(t, cls, cls->interfaces[i])) return false;
    return true;
}

/* ---- Nests ---- */

/* Notes why `cls` is a nest of its own after all: `host` refuses it or, if NULL, an exception is pending. */
static void note_nest_error(mj_thread *t, mj_class *cls, uint16_t index, const mj_class *host)
{
    mj_text text = {.pool = &t->vm->pool};
    if (host) {
        mj_text_format(&text, "Type %s (loader: %s) is not a nest member of type %s (loader: %s): %s",
                       mj_class_binary_name(cls), mj_loader_name(cls->loader), mj_class_binary_name(host),
                       mj_loader_name(host->loader),
                       mj_class_same_package(cls, host) ? "current type is not listed as a nest member"
                                                        : "types are in different packages");
    } else {
        const mj_object *exception = mj_exception_take(t),
                        *detail = MJ_GET(exception, Throwable_detailMessage);
        mj_text_format(&text, "Nest host resolution of %s with host %s failed: %s%s",
                       mj_class_binary_name(cls), mj_constant_name(cls->file, index)->text,
                       mj_class_binary_name(mj_class_of(exception)), detail ? ": " : "");
        if (detail) mj_text_add_string(&text, detail);
    }
    cls->details->nest_error = mj_keep_text(&cls->details->arena, &text);
}

mj_class *mj_class_nest_host(mj_thread *t, mj_class *cls)
{
    mj_class_details *details = cls->details;
    if (details->nest_host) return details->nest_host;
    const uint8_t *named =
        cls->file ? mj_attribute_find(cls->file, cls->file->attributes, "NestHost").data : NULL;
    if (!named) return details->nest_host = cls;

    mj_class *host = mj_resolve_class(t, cls, mj_read_u16(named));
    if (!host && mj_exception_is(t, MJ_KNOWN_VirtualMachineError)) return NULL;
    if (host && mj_class_same_package(cls, host) && mj_class_lists(host, "NestMembers", cls->name))
        return details->nest_host = host;
    note_nest_error(t, cls, mj_read_u16(named), host);
    return details->nest_host = cls;
}

/* ---- Members ---- */

static bool allows_protected(const mj_class *caller, const mj_class *owner, const mj_class *holder,
                             uint16_t access)
{
    if (!mj_class_is_subtype(caller, holder)) return false;
    return access & MJ_ACC_STATIC || mj_class_is_subtype(caller, owner) || mj_class_is_subtype(owner, caller);
}

/* May return false with an exception pending, or without. */
static bool allows_member(mj_thread *t, mj_class *caller, const mj_class *owner, mj_class *holder,
                          uint16_t access)
{
    if (access & MJ_ACC_PUBLIC || caller == holder || caller->details->is_magic) return true;
    if (access & MJ_ACC_PROTECTED && allows_protected(caller, owner, holder, access)) return true;
    if (is_forgiven(caller, holder)) return true;
    if (!(access & MJ_ACC_PRIVATE)) return mj_class_same_package(caller, holder);
    const mj_class *host = mj_class_nest_host(t, caller);
    return host && host == mj_class_nest_host(t, holder);
}

static mj_text begin_refusal(mj_thread *t, const mj_class *caller, uint16_t access)
{
    mj_text message = {.pool = &t->vm->pool};
    mj_text_format(&message, "class %s tried to access %s%s%s", mj_class_binary_name(caller),
                   access & MJ_ACC_ABSTRACT ? "abstract " : "", access & MJ_ACC_PROTECTED ? "protected " : "",
                   access & MJ_ACC_PRIVATE ? "private " : "");
    return message;
}

static bool throw_refusal(mj_thread *t, mj_text *message, const mj_class *caller, const mj_class *holder,
                          uint16_t access)
{
    add_places(message, caller, holder);
    const char *first = caller->details->nest_error, *second = holder->details->nest_error;
    if (access & MJ_ACC_PRIVATE && (first || second))
        mj_text_format(message, ", (%s%s%s)", first ? first : "", first && second ? ", " : "",
                       second ? second : "");
    return mj_throw_text(t, MJ_ILLEGAL_ACCESS, message);
}

bool mj_access_check_field(mj_thread *t, mj_class *caller, const mj_class *owner, const mj_field *field)
{
    if (allows_member(t, caller, owner, field->holder, field->access)) return true;
    if (t->exception) return false;
    mj_text message = begin_refusal(t, caller, field->access);
    mj_text_format(&message, "field %s.%s", mj_class_binary_name(field->holder), field->name->text);
    return throw_refusal(t, &message, caller, field->holder, field->access);
}

bool mj_access_check_method(mj_thread *t, mj_class *caller, const mj_class *owner, const mj_method *method)
{
    if (mj_class_is_array(owner) && mj_symbol_is(method->name, "clone")) return true;
    if (allows_member(t, caller, owner, method->holder, method->access)) return true;
    if (t->exception) return false;
    mj_text message = begin_refusal(t, caller, method->access);
    mj_text_add(&message, "method ");
    mj_method_describe(&message, method->holder, method->name, method->descriptor);
    return throw_refusal(t, &message, caller, method->holder, method->access);
}
