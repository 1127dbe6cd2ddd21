/* Field, Method, Constructor, Parameter and RecordComponent objects.
 *
 * Each is allocated after its parts, so that filling it in cannot collect. */
#include "jdk/reflect/members.h"

#include "classes/resolve.h"
#include "classfile/descriptor.h"
#include "interp/boxes.h"
#include "interp/linkage.h"
#include "jdk/reflect/mirrors.h"

static const char ANNOTATIONS[] = "RuntimeVisibleAnnotations";
static const char TYPE_ANNOTATIONS[] = "RuntimeVisibleTypeAnnotations";

/* What fields, methods and record components all have. */
typedef struct parts {
    mj_handle name, signature, annotations;
    const mj_class *type; /* of a method, its result */
} parts;

static bool make_parts(mj_thread *t, const mj_class *holder, const mj_member_info *info, parts *made)
{
    const char *descriptor = info->descriptor->text;
    made->type = mj_class_of_type(t, holder->loader,
                                  *descriptor == '(' ? mj_descriptor_result(descriptor) : descriptor);
    if (!made->type) return false;
    made->name = mj_reflect_symbol(t, info->name);
    if (!made->name) return false;
    made->signature = mj_reflect_signature(t, holder, info->attributes);
    if (t->exception) return false;
    made->annotations = mj_reflect_attribute(t, holder, info->attributes, ANNOTATIONS);
    return !t->exception;
}

/* ---- Fields ---- */

mj_object *mj_reflect_field(mj_thread *t, mj_field *field)
{
    MJ_SCOPE(t);
    parts made;
    if (!make_parts(t, field->holder, field->info, &made)) return NULL;
    mj_object *object = mj_known_object_new(t, MJ_KNOWN_Field);
    if (!object) return NULL;
    MJ_SET(object, Field_clazz, mj_mirror(field->holder));
    MJ_SET(object, Field_name, mj_handle_get(made.name));
    MJ_SET(object, Field_type, mj_mirror(made.type));
    MJ_SET(object, Field_signature, mj_handle_get(made.signature));
    MJ_SET(object, Field_annotations, mj_handle_get(made.annotations));
    MJ_VALUE(int32_t, object, Field_slot) = (int32_t)(field - field->holder->fields);
    MJ_VALUE(int32_t, object, Field_modifiers) = field->access & MJ_FIELD_MODIFIERS;
    MJ_VALUE(uint8_t, object, Field_trustedFinal) = mj_field_is_trusted_final(field);
    return object;
}

mj_field *mj_reflected_field(const mj_object *field)
{
    return &mj_mirrored(MJ_GET(field, Field_clazz))->fields[MJ_VALUE(int32_t, field, Field_slot)];
}

/* ---- Methods and constructors ---- */

static mj_handle exception_types(mj_thread *t, const mj_method *method)
{
    mj_bytes thrown = mj_attribute_find(method->holder->file, method->info->attributes, "Exceptions");
    mj_handle types = mj_local_ref(t, mj_known_array_new(t, MJ_KNOWN_Class, mj_attribute_count(thrown)));
    for (int i = 0; types && i < mj_attribute_count(thrown); i++) {
        const mj_class *type = mj_resolve_class(t, method->holder, mj_read_u16(thrown.data + 2 + 2 * i));
        if (!type) return NULL;
        mj_array_store(mj_handle_get(types), i, mj_mirror(type));
    }
    return types;
}

/* Method and Constructor have fields of the same names, which neither inherits. */
#define EXECUTABLE_OFFSET(name) \
    (is_constructor ? MJ_OFFSET(object, Constructor_##name) : MJ_OFFSET(object, Method_##name))

mj_object *mj_reflect_method(mj_thread *t, mj_method *method)
{
    MJ_SCOPE(t);
    const mj_class *holder = method->holder;
    const uint8_t *attributes = method->info->attributes;
    parts made;
    mj_handle parameters = mj_local_ref(t, mj_parameter_types(t, holder, method->descriptor));
    if (!parameters || !make_parts(t, holder, method->info, &made)) return NULL;
    mj_handle exceptions = exception_types(t, method);
    if (!exceptions) return NULL;
    mj_handle parameter_annotations =
        mj_reflect_attribute(t, holder, attributes, "RuntimeVisibleParameterAnnotations");
    if (t->exception) return NULL;
    mj_handle default_value = mj_reflect_attribute(t, holder, attributes, "AnnotationDefault");
    if (t->exception) return NULL;

    bool is_constructor = method->name == t->vm->known.init;
    mj_object *object = mj_known_object_new(t, is_constructor ? MJ_KNOWN_Constructor : MJ_KNOWN_Method);
    if (!object) return NULL;
    mj_store(object, EXECUTABLE_OFFSET(clazz), mj_mirror(holder));
    mj_store(object, EXECUTABLE_OFFSET(parameterTypes), mj_handle_get(parameters));
    mj_store(object, EXECUTABLE_OFFSET(exceptionTypes), mj_handle_get(exceptions));
    mj_store(object, EXECUTABLE_OFFSET(signature), mj_handle_get(made.signature));
    mj_store(object, EXECUTABLE_OFFSET(annotations), mj_handle_get(made.annotations));
    mj_store(object, EXECUTABLE_OFFSET(parameterAnnotations), mj_handle_get(parameter_annotations));
    MJ_AT(int32_t, object, EXECUTABLE_OFFSET(slot)) = (int32_t)(method - holder->methods);
    MJ_AT(int32_t, object, EXECUTABLE_OFFSET(modifiers)) = method->access & MJ_METHOD_MODIFIERS;
    if (is_constructor) return object;
    MJ_SET(object, Method_name, mj_handle_get(made.name));
    MJ_SET(object, Method_returnType, mj_mirror(made.type));
    MJ_SET(object, Method_annotationDefault, mj_handle_get(default_value));
    return object;
}

mj_method *mj_reflected_method(const mj_object *executable)
{
    const mj_object *object = executable;
    bool is_constructor = mj_class_of(object) == MJ_CLASS(mj_vm_of(object), Constructor);
    const mj_class *holder = mj_mirrored(mj_load(object, EXECUTABLE_OFFSET(clazz)));
    return &holder->methods[MJ_AT(int32_t, object, EXECUTABLE_OFFSET(slot))];
}

/* ---- Declared members ---- */

/* Whether the `slot`th field or method belongs in a list of `kind`: Field, Method or Constructor. */
static bool is_listed(const mj_class *cls, uint32_t slot, mj_known_class_id kind, bool public_only)
{
    const mj_member_info *info = kind == MJ_KNOWN_Field ? cls->fields[slot].info : cls->methods[slot].info;
    if (!info || (public_only && !(info->access & MJ_ACC_PUBLIC))) return false;
    if (kind == MJ_KNOWN_Field) return true;
    const mj_known *known = &mj_vm_of(cls)->known;
    return info->name != known->clinit && (info->name == known->init) == (kind == MJ_KNOWN_Constructor);
}

static mj_handle declared_members(mj_thread *t, mj_class *cls, mj_known_class_id kind, bool public_only)
{
    if (cls->file && !mj_class_link(t, cls)) return NULL;
    uint32_t slots = kind == MJ_KNOWN_Field ? cls->field_count : cls->method_count;
    int32_t count = 0;
    for (uint32_t slot = 0; slot < slots; slot++) count += is_listed(cls, slot, kind, public_only);
    mj_handle members = mj_local_ref(t, mj_known_array_new(t, kind, count));
    int32_t filled = 0;
    for (uint32_t slot = 0; members && slot < slots; slot++) {
        if (!is_listed(cls, slot, kind, public_only)) continue;
        const mj_object *member = kind == MJ_KNOWN_Field ? mj_reflect_field(t, &cls->fields[slot])
                                                         : mj_reflect_method(t, &cls->methods[slot]);
        if (!member) return NULL;
        mj_array_store(mj_handle_get(members), filled++, member);
    }
    return members;
}

MJ_EXPORT mj_handle JVM_GetClassDeclaredFields(JNIEnv *env, mj_handle mirror, jboolean public_only)
{
    return declared_members(mj_thread_of_env(env), mj_class_of_handle(mirror), MJ_KNOWN_Field, public_only);
}

MJ_EXPORT mj_handle JVM_GetClassDeclaredMethods(JNIEnv *env, mj_handle mirror, jboolean public_only)
{
    return declared_members(mj_thread_of_env(env), mj_class_of_handle(mirror), MJ_KNOWN_Method, public_only);
}

MJ_EXPORT mj_handle JVM_GetClassDeclaredConstructors(JNIEnv *env, mj_handle mirror, jboolean public_only)
{
    return declared_members(mj_thread_of_env(env), mj_class_of_handle(mirror), MJ_KNOWN_Constructor,
                            public_only);
}

MJ_EXPORT mj_handle JVM_GetFieldTypeAnnotations(JNIEnv *env, mj_handle object)
{
    const mj_field *field = mj_reflected_field(mj_handle_get(object));
    return mj_reflect_attribute(mj_thread_of_env(env), field->holder, field->info->attributes,
                                TYPE_ANNOTATIONS);
}

MJ_EXPORT mj_handle JVM_GetMethodTypeAnnotations(JNIEnv *env, mj_handle executable)
{
    const mj_method *method = mj_reflected_method(mj_handle_get(executable));
    return mj_reflect_attribute(mj_thread_of_env(env), method->holder, method->info->attributes,
                                TYPE_ANNOTATIONS);
}

/* ---- Parameters ---- */

/* `row` is a u2 name, which the format check leaves to reflection, and u2 flags. */
static mj_object *reflect_parameter(mj_thread *t, mj_handle executable, const uint8_t *row, int32_t index)
{
    MJ_SCOPE(t);
    const mj_classfile *file = mj_reflected_method(mj_handle_get(executable))->holder->file;
    uint16_t name_index = mj_read_u16(row);
    mj_handle name = NULL;
    if (name_index && mj_constant_check(t, file, name_index, MJ_TAG(UTF8)))
        name = mj_reflect_symbol(t, mj_constant_utf8(file, name_index));
    mj_object *object = t->exception ? NULL : mj_known_object_new(t, MJ_KNOWN_Parameter);
    if (!object) return NULL;
    MJ_SET(object, Parameter_name, mj_handle_get(name));
    MJ_SET(object, Parameter_executable, mj_handle_get(executable));
    MJ_VALUE(int32_t, object, Parameter_modifiers) = mj_read_u16(row + 2);
    MJ_VALUE(int32_t, object, Parameter_index) = index;
    return object;
}

MJ_EXPORT mj_handle JVM_GetMethodParameters(JNIEnv *env, mj_handle executable)
{
    mj_thread *t = mj_thread_of_env(env);
    const mj_method *method = mj_reflected_method(mj_handle_get(executable));
    mj_bytes table = mj_attribute_find(method->holder->file, method->info->attributes, "MethodParameters");
    if (!table.size) return NULL;
    int32_t count = (int32_t)MJ_MIN(table.data[0], (table.size - 1) / 4);
    mj_handle parameters = mj_local_ref(t, mj_known_array_new(t, MJ_KNOWN_Parameter, count));
    for (int32_t i = 0; parameters && i < count; i++) {
        const mj_object *parameter = reflect_parameter(t, executable, table.data + 1 + 4 * i, i);
        if (!parameter) return NULL;
        mj_array_store(mj_handle_get(parameters), i, parameter);
    }
    return parameters;
}

/* ---- Records ---- */

static mj_handle reflect_accessor(mj_thread *t, const mj_class *cls, const mj_member_info *component)
{
    mj_text descriptor = {.pool = &t->vm->pool};
    mj_text_format(&descriptor, "()%s", component->descriptor->text);
    mj_method *accessor = mj_class_method_named(cls, component->name->text, descriptor.data);
    mj_text_free(&descriptor);
    return accessor ? mj_local_ref(t, mj_reflect_method(t, accessor)) : NULL;
}

static mj_object *reflect_component(mj_thread *t, const mj_class *cls, const mj_member_info *component)
{
    MJ_SCOPE(t);
    parts made;
    if (!make_parts(t, cls, component, &made)) return NULL;
    mj_handle accessor = reflect_accessor(t, cls, component);
    if (t->exception) return NULL;
    mj_handle type_annotations = mj_reflect_attribute(t, cls, component->attributes, TYPE_ANNOTATIONS);
    mj_object *object = t->exception ? NULL : mj_known_object_new(t, MJ_KNOWN_RecordComponent);
    if (!object) return NULL;
    MJ_SET(object, RecordComponent_clazz, mj_mirror(cls));
    MJ_SET(object, RecordComponent_name, mj_handle_get(made.name));
    MJ_SET(object, RecordComponent_type, mj_mirror(made.type));
    MJ_SET(object, RecordComponent_accessor, mj_handle_get(accessor));
    MJ_SET(object, RecordComponent_signature, mj_handle_get(made.signature));
    MJ_SET(object, RecordComponent_annotations, mj_handle_get(made.annotations));
    MJ_SET(object, RecordComponent_typeAnnotations, mj_handle_get(type_annotations));
    return object;
}

MJ_EXPORT mj_handle JVM_GetRecordComponents(JNIEnv *env, mj_handle mirror)
{
    mj_thread *t = mj_thread_of_env(env);
    const mj_class *cls = mj_class_of_handle(mirror);
    mj_bytes record = mj_class_attribute(cls, "Record");
    if (!record.data) return NULL;
    int count = mj_attribute_count(record);
    mj_handle components = mj_local_ref(t, mj_known_array_new(t, MJ_KNOWN_RecordComponent, count));
    const uint8_t *row = record.data + 2;
    for (int i = 0; components && i < count; i++, row = mj_attributes_end(row + 4)) {
        mj_member_info info = {.name = mj_constant_utf8(cls->file, mj_read_u16(row)),
                               .descriptor = mj_constant_utf8(cls->file, mj_read_u16(row + 2)),
                               .attributes = row + 4};
        const mj_object *component = reflect_component(t, cls, &info);
        if (!component) return NULL;
        mj_array_store(mj_handle_get(components), i, component);
    }
    return components;
}
