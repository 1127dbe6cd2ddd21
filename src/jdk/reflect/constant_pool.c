/* jdk.internal.reflect.ConstantPool, through which annotations are parsed.
 *
 * Its `constantPoolOop` is the class's mirror. The natives pass that on, after the ConstantPool itself. */
#include "classes/resolve.h"
#include "classes/strings.h"
#include "interp/boxes.h"
#include "jdk/reflect/members.h"
#include "jdk/reflect/mirrors.h"

enum {
    METHOD_TAGS = MJ_TAG(METHODREF) | MJ_TAG(INTERFACE_METHODREF),
    MEMBER_TAGS = METHOD_TAGS | MJ_TAG(FIELDREF),
    ANY_TAG = INT32_MAX,
};

/* An entry that has been checked. */
typedef struct entry {
    mj_thread *t;
    mj_class *cls;
    uint16_t index;
} entry;

/* Defines JVM_ConstantPoolGet<name> as `reader`, which is given only entries that have one of `tags`. */
#define ACCESSOR(type, name, tags, reader)                                                              \
    MJ_EXPORT type JVM_ConstantPoolGet##name(JNIEnv *env, mj_handle pool, mj_handle mirror, jint index) \
    {                                                                                                   \
        entry at = {mj_thread_of_env(env), mj_class_of_handle(mirror), (uint16_t)index};                \
        return mj_constant_check(at.t, at.cls->file, index, tags) ? reader : 0;                         \
    }

static mj_slot number(entry at)
{
    return (mj_slot){.bits = mj_constant_bits(at.cls->file, at.index)};
}

/* The first or second index that an entry is made of. */
static uint16_t part(entry at, int which)
{
    return mj_read_u16(mj_constant_data(at.cls->file, at.index) + 2 * which);
}

static mj_class *class_at(entry at, uint16_t index, bool load)
{
    if (load) return mj_resolve_class(at.t, at.cls, index);
    if (at.cls->resolved[index]) return at.cls->resolved[index];
    return mj_class_find_loaded(at.cls->loader, mj_constant_name(at.cls->file, index));
}

static mj_handle method_at(entry at, bool load)
{
    mj_member_ref member = mj_constant_member(at.cls->file, at.index);
    mj_class *owner = class_at(at, member.owner_index, load);
    if (!owner) return NULL;
    mj_method *method = mj_method_lookup(owner, member.name, member.descriptor);
    if (method) return mj_local_ref(at.t, mj_reflect_method(at.t, method));
    mj_throw(at.t, "java/lang/RuntimeException", "Unable to look up method in target class");
    return NULL;
}

static mj_handle field_at(entry at, bool load)
{
    mj_member_ref member = mj_constant_member(at.cls->file, at.index);
    mj_class *owner = class_at(at, member.owner_index, load);
    if (!owner) return NULL;
    mj_field *field = mj_field_lookup(owner, member.name, member.descriptor);
    if (field) return mj_local_ref(at.t, mj_reflect_field(at.t, field));
    mj_throw(at.t, "java/lang/RuntimeException", "Unable to look up field in target class");
    return NULL;
}

/* {name, descriptor}, after the class's name if there is one. */
static mj_handle describe(entry at, const mj_symbol *class_name, uint16_t name_and_type)
{
    int32_t first = class_name != NULL;
    mj_handle owner = mj_reflect_symbol(at.t, class_name);
    if (at.t->exception) return NULL;
    mj_handle info = mj_local_ref(at.t, mj_known_array_new(at.t, MJ_KNOWN_String, first + 2));
    if (!info) return NULL;
    mj_array_store(mj_handle_get(info), 0, mj_handle_get(owner));
    return mj_reflect_name_and_type(at.t, at.cls, name_and_type, info, first) ? info : NULL;
}

static mj_handle string_at(entry at)
{
    return mj_local_ref(at.t, mj_handle_get(mj_resolve_string(at.t, at.cls, at.index)));
}

static mj_handle text_at(entry at)
{
    mj_bytes text = mj_constant_text(at.cls->file, at.index);
    return mj_local_ref(at.t, mj_string_from_utf8(at.t, (const char *)text.data, text.size));
}

/* clang-format off */
ACCESSOR(jbyte,     TagAt,            ANY_TAG,          (jbyte)mj_constant_tag_at(at.cls->file, at.index))
ACCESSOR(jint,      IntAt,            MJ_TAG(INTEGER),  number(at).i)
ACCESSOR(jlong,     LongAt,           MJ_TAG(LONG),     number(at).j)
ACCESSOR(jfloat,    FloatAt,          MJ_TAG(FLOAT),    number(at).f)
ACCESSOR(jdouble,   DoubleAt,         MJ_TAG(DOUBLE),   number(at).d)
ACCESSOR(mj_handle, StringAt,         MJ_TAG(STRING),   string_at(at))
ACCESSOR(mj_handle, UTF8At,           MJ_TAG(UTF8),     text_at(at))
ACCESSOR(mj_handle, ClassAt,          MJ_TAG(CLASS),    mj_reflect_class(at.t, class_at(at, at.index, true)))
ACCESSOR(mj_handle, ClassAtIfLoaded,  MJ_TAG(CLASS),    mj_reflect_class(at.t, class_at(at, at.index, false)))
ACCESSOR(mj_handle, MethodAt,         METHOD_TAGS,      method_at(at, true))
ACCESSOR(mj_handle, MethodAtIfLoaded, METHOD_TAGS,      method_at(at, false))
ACCESSOR(mj_handle, FieldAt,          MJ_TAG(FIELDREF), field_at(at, true))
ACCESSOR(mj_handle, FieldAtIfLoaded,  MJ_TAG(FIELDREF), field_at(at, false))
ACCESSOR(jint,      ClassRefIndexAt,  MEMBER_TAGS,      part(at, 0))
ACCESSOR(mj_handle, MemberRefInfoAt,  MEMBER_TAGS,
         describe(at, mj_constant_name(at.cls->file, part(at, 0)), part(at, 1)))
ACCESSOR(jint,      NameAndTypeRefIndexAt, MEMBER_TAGS | MJ_TAG(INVOKE_DYNAMIC), part(at, 1))
ACCESSOR(mj_handle, NameAndTypeRefInfoAt,  MJ_TAG(NAME_AND_TYPE),                describe(at, NULL, at.index))

MJ_EXPORT jint JVM_ConstantPoolGetSize(JNIEnv *env, mj_handle pool, mj_handle mirror)
/* clang-format on */
{
    return mj_class_of_handle(mirror)->file->constant_count;
}

MJ_EXPORT mj_handle JVM_GetClassConstantPool(JNIEnv *env, mj_handle mirror)
{
    mj_thread *t = mj_thread_of_env(env);
    mj_object *pool = mj_class_of_handle(mirror)->file ? mj_known_object_new(t, MJ_KNOWN_ConstantPool) : NULL;
    if (pool) MJ_SET(pool, ConstantPool_constantPoolOop, mj_handle_get(mirror));
    return mj_local_ref(t, pool);
}
