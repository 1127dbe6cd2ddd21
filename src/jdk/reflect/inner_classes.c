/* What the InnerClasses and EnclosingMethod attributes say about a class (JVMS 4.7.6 and 4.7.7). */
#include "classes/resolve.h"
#include "interp/boxes.h"
#include "jdk/reflect/mirrors.h"

/* A row of InnerClasses. The first three are constant-pool indices, and all but `inner` may be 0. */
typedef struct nesting {
    uint16_t inner, outer, name, access;
} nesting;

static nesting nesting_at(mj_bytes table, int index)
{
    const uint8_t *row = table.data + 2 + 8 * index;
    return (nesting){mj_read_u16(row), mj_read_u16(row + 2), mj_read_u16(row + 4), mj_read_u16(row + 6)};
}

/* Whether the Class entry `index` of `cls` has the name that `named` gives itself. It loads nothing. */
static bool names(const mj_class *cls, uint16_t index, const mj_class *named)
{
    return index && named->file && mj_constant_name(cls->file, index) == named->file->name;
}

/* The row in which a class describes itself; all zeros if it is a top-level class. */
static nesting own_nesting(const mj_class *cls)
{
    mj_bytes table = mj_class_attribute(cls, "InnerClasses");
    for (int i = 0; i < mj_attribute_count(table); i++) {
        nesting row = nesting_at(table, i);
        if (names(cls, row.inner, cls)) return row;
    }
    return (nesting){0};
}

static jint modifiers(const mj_class *cls)
{
    const int visibility = MJ_ACC_PUBLIC | MJ_ACC_PRIVATE | MJ_ACC_PROTECTED;
    if (!cls->file)
        return MJ_ACC_ABSTRACT | MJ_ACC_FINAL |
               (mj_class_is_array(cls) ? modifiers(cls->component) & visibility : MJ_ACC_PUBLIC);
    nesting own = own_nesting(cls);
    int access = own.inner ? own.access : cls->access;
    if (access & MJ_ACC_INTERFACE) access |= MJ_ACC_ABSTRACT; /* old compilers left it out */
    return access & MJ_CLASS_MODIFIERS & ~MJ_ACC_SUPER;
}

MJ_EXPORT jint JVM_GetClassModifiers(JNIEnv *env, mj_handle mirror)
{
    return modifiers(mj_class_of_handle(mirror));
}

MJ_EXPORT mj_handle JVM_GetSimpleBinaryName(JNIEnv *env, mj_handle mirror)
{
    const mj_class *cls = mj_class_of_handle(mirror);
    uint16_t name = own_nesting(cls).name;
    return name ? mj_reflect_symbol(mj_thread_of_env(env), mj_constant_utf8(cls->file, name)) : NULL;
}

/* A class is a member of another only if that one says so too. */
static bool check_member(mj_thread *t, mj_class *outer, const mj_class *inner)
{
    mj_bytes table = mj_class_attribute(outer, "InnerClasses");
    for (int i = 0; i < mj_attribute_count(table); i++) {
        nesting row = nesting_at(table, i);
        if (!names(outer, row.inner, inner) || !names(outer, row.outer, outer)) continue;
        const mj_class *member = mj_resolve_class(t, outer, row.inner);
        if (!member) return false;
        if (member == inner) return true;
    }
    return mj_throw(t, "java/lang/IncompatibleClassChangeError",
                    "%s and %s disagree on InnerClasses attribute", mj_class_binary_name(outer),
                    mj_class_binary_name(inner));
}

MJ_EXPORT mj_handle JVM_GetDeclaringClass(JNIEnv *env, mj_handle mirror)
{
    mj_thread *t = mj_thread_of_env(env);
    mj_class *cls = mj_class_of_handle(mirror);
    uint16_t index = own_nesting(cls).outer;
    mj_class *outer = index ? mj_resolve_class(t, cls, index) : NULL;
    return outer && check_member(t, outer, cls) ? mj_reflect_class(t, outer) : NULL;
}

MJ_EXPORT mj_handle JVM_GetDeclaredClasses(JNIEnv *env, mj_handle mirror)
{
    mj_thread *t = mj_thread_of_env(env);
    mj_class *cls = mj_class_of_handle(mirror);
    mj_bytes table = mj_class_attribute(cls, "InnerClasses");
    mj_handle members = mj_local_ref(t, mj_known_array_new(t, MJ_KNOWN_Class, mj_attribute_count(table)));
    if (!members) return NULL;
    int32_t count = 0;
    for (int i = 0; i < mj_attribute_count(table); i++) {
        nesting row = nesting_at(table, i);
        if (!names(cls, row.outer, cls)) continue;
        const mj_class *member = mj_resolve_class(t, cls, row.inner);
        if (!member) return NULL;
        mj_array_store(mj_handle_get(members), count++, mj_mirror(member));
    }
    return mj_array_trim(t, members, count);
}

/* Returns {class, name, descriptor}; the last two are null outside a method. */
MJ_EXPORT mj_handle JVM_GetEnclosingMethodInfo(JNIEnv *env, mj_handle mirror)
{
    mj_thread *t = mj_thread_of_env(env);
    mj_class *cls = mj_class_of_handle(mirror);
    const uint8_t *body = mj_class_attribute(cls, "EnclosingMethod").data;
    const mj_class *enclosing = body ? mj_resolve_class(t, cls, mj_read_u16(body)) : NULL;
    mj_handle info = enclosing ? mj_local_ref(t, mj_known_array_new(t, MJ_KNOWN_Object, 3)) : NULL;
    if (!info) return NULL;
    mj_array_store(mj_handle_get(info), 0, mj_mirror(enclosing));
    uint16_t method = mj_read_u16(body + 2);
    return !method || mj_reflect_name_and_type(t, cls, method, info, 1) ? info : NULL;
}
