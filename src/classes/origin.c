/* Telling the user's own classes from a library's, with no list of libraries.
 *
 * Classes in folders are the user's, and so are those defined from bytes that javac made. Jars are
 * libraries, unless the program's first class came from one: then its neighbours by package are the user's
 * too, which picks an application out of a jar that holds its dependencies as well. */
#include "classes/details.h"

/* The leading parts of a package that two classes must share, in one jar and in different ones. */
enum { SHARED_IN_A_JAR = 2, SHARED_ACROSS_JARS = 3 };

static bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    return length >= strlen(suffix) && strcmp(text + length - strlen(suffix), suffix) == 0;
}

static bool is_archive(const char *source)
{
    return strstr(source, ".jar") || ends_with(source, ".zip");
}

/* Whether `name` is in the package of `first` or below it, with that package cut to `parts`. */
static bool is_neighbour(const char *first, const char *name, int parts)
{
    const char *end = first;
    for (const char *slash; parts > 0 && (slash = strchr(end, '/')); parts--) end = slash + 1;
    return end == first ? !strchr(name, '/') : strncmp(first, name, (size_t)(end - first)) == 0;
}

mj_origin mj_class_find_origin(const mj_definition *definition, const mj_classfile *file)
{
    mj_vm *vm = mj_vm_of(definition->loader);
    mj_classes *classes = vm->classes;
    const char *source = definition->source, *name = file->name->text;
    if (mj_loader_is_jdk(definition->loader) || definition->loader->details->is_reflective ||
        (source && mj_starts_with(source, "jrt:/")))
        return MJ_ORIGIN_JDK;
    if (definition->nest_host) return definition->nest_host->origin;
    if (!source || !strchr(source, '/')) {
        const mj_symbol *compiled = mj_attribute_symbol(file, file->attributes, "SourceFile");
        return compiled && ends_with(compiled->text, ".java") ? MJ_ORIGIN_OWN : MJ_ORIGIN_LIBRARY;
    }
    if (!classes->first_class) {
        classes->first_class = mj_pool_copy_string(&vm->pool, name);
        classes->first_source = mj_pool_copy_string(&vm->pool, source);
    }
    if (!is_archive(source)) return MJ_ORIGIN_OWN;
    int parts = strcmp(source, classes->first_source) == 0 ? SHARED_IN_A_JAR : SHARED_ACROSS_JARS;
    return is_neighbour(classes->first_class, name, parts) ? MJ_ORIGIN_OWN : MJ_ORIGIN_LIBRARY;
}
