/* Classes, loaders and methods in the words of HotSpot's messages. */
#include "classes/details.h"

const char *mj_class_binary_name(const mj_class *cls)
{
    mj_class_details *details = cls->details;
    if (details->binary_name) return details->binary_name;
    char *name = mj_arena_copy(&details->arena, cls->name->text, cls->name->length + 1);
    for (char *slash = strchr(name, '/'); slash; slash = strchr(slash, '/')) *slash = '.';
    if (mj_class_element(cls)->is_hidden) *strrchr(name, '+') = '/';
    return details->binary_name = name;
}

const char *mj_loader_name(const mj_loader *loader)
{
    const mj_object *object = mj_handle_get(loader->object);
    if (!object) return "'bootstrap'";
    mj_loader_details *details = loader->details;
    if (!details->name)
        details->name = mj_keep_string((mj_arena *)&loader->arena, MJ_GET(object, ClassLoader_nameAndId));
    return details->name ? details->name : mj_class_binary_name(mj_class_of(object));
}

const char *mj_class_kind(const mj_class *cls)
{
    if (mj_class_is_interface(cls)) return "interface";
    return cls->access & MJ_ACC_ABSTRACT ? "abstract class" : "class";
}

/* The JDK's own modules go without, but for the tools that the application loader defines. */
static bool shows_version(const mj_module *module)
{
    const char *location = module->location ? module->location : "";
    if (mj_starts_with(location, "jrt:/java.")) return false;
    return module->version && !(mj_loader_is_jdk(module->loader) && mj_starts_with(location, "jrt:/jdk."));
}

static void add_place(mj_text *text, const mj_class *cls)
{
    const mj_module *module = cls->package->module;
    if (module->name)
        mj_text_format(text, "module %s", module->name);
    else
        mj_text_add(text, "unnamed module");
    if (shows_version(module)) mj_text_format(text, "@%s", module->version);
    mj_text_format(text, " of loader %s", mj_loader_name(cls->loader));
}

void mj_class_describe(mj_text *text, const mj_class *cls, bool parent)
{
    mj_text_format(text, "%s is in ", mj_class_binary_name(cls));
    add_place(text, cls);
    if (!parent || cls->loader->is_permanent) return;
    const mj_object *object = mj_handle_get(cls->loader->object);
    mj_text_format(text, ", parent loader %s",
                   mj_loader_name(mj_loader_of(mj_vm_of(cls), MJ_GET(object, ClassLoader_parent))));
}

void mj_class_describe_pair(mj_text *text, const mj_class *first, const mj_class *second)
{
    if (first->package->module == second->package->module) {
        mj_text_format(text, "%s and %s are in ", mj_class_binary_name(first), mj_class_binary_name(second));
        add_place(text, second);
        return;
    }
    mj_class_describe(text, first, false);
    mj_text_add(text, "; ");
    mj_class_describe(text, second, false);
}

void mj_method_describe(mj_text *text, const mj_class *holder, const mj_symbol *name,
                        const mj_symbol *descriptor)
{
    mj_text_add(text, "'");
    mj_text_add_method(text, holder ? holder->name->text : NULL, name->text, descriptor->text);
    mj_text_add(text, "'");
}
