/* Verification types and their order (JVMS 4.10.1.2).
 *
 * A question to the hierarchy loads a class, and programs rely on optional classes not being loaded. So
 * names decide wherever they can, and otherwise the target is asked about first, as in HotSpot. */
#include "classfile/analysis.h"
#include "classfile/descriptor.h"

mj_vtype mj_vtype_of_symbol(mj_analysis *a, const mj_symbol *name)
{
    if (!a->hierarchy) return JVM_ITEM_Null;
    mj_vtype type = (mj_vtype)(uintptr_t)mj_table_get(&a->types, MJ_KEY(name));
    if (type) return type;
    type = mj_vtype_make(JVM_ITEM_Object, (uint32_t)a->names.count);
    MJ_VEC_PUSH(a->arena->pool, &a->names, mj_symbol_hold(name));
    mj_table_put(a->arena->pool, &a->types, MJ_KEY(name), (void *)(uintptr_t)type);
    return type;
}

mj_vtype mj_vtype_named(mj_analysis *a, const char *name, size_t length)
{
    if (!a->hierarchy) return JVM_ITEM_Null;
    mj_symbols *symbols = a->code->file->symbols;
    const mj_symbol *symbol = mj_symbol_intern(symbols, name, length);
    mj_vtype type = mj_vtype_of_symbol(a, symbol);
    mj_symbol_release(symbols, symbol);
    a->steps += length / 8;
    return type;
}

mj_vtype mj_vtype_of_class(mj_analysis *a, uint16_t index)
{
    return a->hierarchy ? mj_vtype_of_symbol(a, mj_constant_name(a->code->file, index)) : JVM_ITEM_Null;
}

mj_vtype mj_vtype_of_descriptor(mj_analysis *a, const char *descriptor)
{
    switch (*descriptor) {
    case 'L': return mj_vtype_named(a, descriptor + 1, (size_t)(mj_type_end(descriptor) - descriptor - 2));
    case '[': return mj_vtype_named(a, descriptor, (size_t)(mj_type_end(descriptor) - descriptor));
    case 'J': return JVM_ITEM_Long;
    case 'D': return JVM_ITEM_Double;
    case 'F': return JVM_ITEM_Float;
    case 'V': return JVM_ITEM_Top;
    default: return JVM_ITEM_Integer;
    }
}

const mj_symbol *mj_vtype_name(const mj_analysis *a, mj_vtype type)
{
    MJ_ASSERT(mj_vtype_kind(type) == JVM_ITEM_Object);
    return a->names.items[type >> MJ_VTYPE_KIND_BITS];
}

unsigned mj_vtype_dimensions(const mj_analysis *a, mj_vtype type)
{
    return mj_vtype_kind(type) == JVM_ITEM_Object ? (unsigned)strspn(mj_vtype_name(a, type)->text, "[") : 0;
}

mj_vtype mj_vtype_array_of(mj_analysis *a, mj_vtype element)
{
    if (mj_vtype_kind(element) != JVM_ITEM_Object) return element;
    mj_text name = {.pool = a->arena->pool};
    mj_text_format(&name, mj_vtype_dimensions(a, element) ? "[%s" : "[L%s;", mj_vtype_name(a, element)->text);
    mj_vtype type = mj_vtype_named(a, name.data, name.length);
    mj_text_free(&name);
    return type;
}

/* The element type of an array of references; top for anything else. */
static mj_vtype reference_element(mj_analysis *a, mj_vtype type)
{
    const char *name = mj_vtype_name(a, type)->text;
    return name[0] == '[' && mj_type_letter(name + 1) == 'L' ? mj_vtype_of_descriptor(a, name + 1)
                                                             : JVM_ITEM_Top;
}

bool mj_analysis_accept(mj_analysis *a, mj_answer answer)
{
    if (answer == MJ_ANSWER_FAILED) {
        a->failed = true;
        mj_fail(a->error, NULL, "a class that %s needs could not be loaded", a->code->file->name->text);
    }
    return answer == MJ_ANSWER_YES;
}

/* Returns whether a class is an interface. `super` is top for Object, and after a failure. */
static bool describe(mj_analysis *a, mj_vtype type, mj_vtype *super)
{
    enum { COST = 64 };
    const mj_symbol *name = NULL;
    bool is_interface =
        mj_analysis_spend(a, COST) &&
        mj_analysis_accept(a, a->hierarchy->describe(a->hierarchy->context, mj_vtype_name(a, type), &name));
    *super = name && !a->failed ? mj_vtype_of_symbol(a, name) : JVM_ITEM_Top;
    return is_interface;
}

static bool is_subclass(mj_analysis *a, mj_vtype type, mj_vtype ancestor)
{
    const mj_hierarchy *hierarchy = a->hierarchy;
    return !a->failed &&
           mj_analysis_accept(a, hierarchy->is_subclass(hierarchy->context, mj_vtype_name(a, type),
                                                        mj_vtype_name(a, ancestor)));
}

bool mj_vtype_is_assignable(mj_analysis *a, mj_vtype from, mj_vtype to)
{
    if (from == to || to == JVM_ITEM_Top) return true;
    if (mj_vtype_kind(to) != JVM_ITEM_Object) return false;
    if (mj_vtype_kind(from) != JVM_ITEM_Object) return from == JVM_ITEM_Null;
    if (to == a->object_type) return true;
    const mj_symbol *name = mj_vtype_name(a, to);
    if (name->text[0] == '[') {
        mj_vtype element = reference_element(a, to);
        return element != JVM_ITEM_Top && mj_vtype_is_assignable(a, reference_element(a, from), element);
    }
    mj_vtype super;
    bool to_interface = describe(a, to, &super);
    if (mj_vtype_dimensions(a, from))
        return mj_symbol_is(name, "java/lang/Cloneable") || mj_symbol_is(name, "java/io/Serializable");
    /* Interfaces are checked when they are called. */
    return to_interface || is_subclass(a, from, to);
}

/* An interface meets any other type at Object, which is assignable to every interface. */
static mj_vtype common_superclass(mj_analysis *a, mj_vtype first, mj_vtype second)
{
    mj_vtype super;
    if (describe(a, first, &super)) return a->object_type;
    /* To this loader, the name of a superclass may mean another class. */
    mj_vtype tried = first;
    while (!is_subclass(a, second, tried) || !is_subclass(a, first, tried)) {
        if (super == JVM_ITEM_Top || super == a->object_type) return a->object_type;
        tried = super;
        describe(a, tried, &super);
    }
    return tried;
}

mj_vtype mj_vtype_merge(mj_analysis *a, mj_vtype first, mj_vtype second)
{
    if (first == second) return first;
    bool first_named = mj_vtype_kind(first) == JVM_ITEM_Object,
         second_named = mj_vtype_kind(second) == JVM_ITEM_Object;
    if (first_named && second == JVM_ITEM_Null) return first;
    if (second_named && first == JVM_ITEM_Null) return second;
    if (!first_named || !second_named) return JVM_ITEM_Top;
    if (first == a->object_type || second == a->object_type) return a->object_type;
    if (!mj_vtype_dimensions(a, first) && !mj_vtype_dimensions(a, second))
        return common_superclass(a, first, second);
    mj_vtype element = mj_vtype_merge(a, reference_element(a, first), reference_element(a, second));
    return element == JVM_ITEM_Top ? a->object_type : mj_vtype_array_of(a, element);
}
