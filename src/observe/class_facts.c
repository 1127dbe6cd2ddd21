/* What the host can learn of classes, their members and their constants. */
#include "classes/classes.h"
#include "classes/resolve.h"
#include "classfile/bytecode.h"
#include "interp/frames.h"
#include "observe/observer.h"

const char *mj_name_of_class(const mj_class *cls)
{
    return mj_class_binary_name(cls);
}

mj_class_facts mj_facts_of_class(const mj_class *cls)
{
    static const char *const states[] = {"loaded", "linked", "initialising", "erroneous", "initialised"};
    _Static_assert(MJ_COUNT(states) == MJ_CLASS_INITIALISED + 1, "a name for each state");
    const mj_classfile *file = cls->file;
    const mj_symbol *source = mj_class_source_file(cls);
    return (mj_class_facts){
        .name = mj_class_binary_name(cls),
        .file = source ? source->text : NULL,
        .state = states[cls->state],
        .mirror = mj_encode(mj_mirror(cls)),
        .loader = mj_encode(mj_handle_get(cls->loader->object)),
        .super = cls->super,
        .component = cls->component,
        .interfaces = cls->all_interfaces,
        .interface_count = cls->all_interface_count,
        .field_count = file ? file->field_count : 0,
        .method_count = cls->method_count,
        .constant_count = file ? file->constant_count : 0,
        .access = cls->access,
        .letter = cls->letter,
        .is_hidden = cls->is_hidden,
        .is_jdk = mj_class_is_jdk(cls),
        .origin = cls->origin,
    };
}

bool mj_class_fits(const mj_class *cls, const mj_class *type)
{
    return mj_class_is_subtype(cls, type);
}

mj_class *mj_class_known_to(mj_vm *vm, mj_ref loader, const char *name)
{
    mj_text *internal = mj_observer_text(vm);
    mj_text_add_modified(internal, name, strlen(name));
    const char *text = mj_text_undot(internal);
    const mj_symbol *symbol = mj_symbol_intern(&vm->symbols, text, internal->length);

    /* Making a loader's record would be a change, and only the JDK can define a class in java.*. */
    const mj_loader *record =
        loader ? MJ_VALUE(mj_loader *, mj_object_at(vm, loader), ClassLoader_vmloader) : vm->boot_loader;
    mj_class *cls = record ? mj_class_find_loaded(record, symbol) : NULL;
    const char *element = text + strspn(text, "[");
    if (!cls && (element == text ? mj_starts_with(text, "java/")
                                 : *element != 'L' || mj_starts_with(element, "Ljava/")))
        cls = mj_class_find_loaded(vm->boot_loader, symbol);
    mj_symbol_release(&vm->symbols, symbol);
    return cls;
}

void mj_classes_visit(mj_vm *vm, void (*visit)(mj_class *cls, void *context), void *context)
{
    MJ_VEC_EACH (loader, &vm->loaders)
        MJ_VEC_EACH (cls, &(*loader)->classes) visit(*cls, context);
}

void mj_loaders_visit(mj_vm *vm, void (*visit)(mj_ref loader, void *context), void *context)
{
    MJ_VEC_EACH (loader, &vm->loaders) {
        /* A weak hidden class has a record too, which shares its loader's object. */
        const mj_object *object = mj_handle_get((*loader)->object);
        if (object && MJ_VALUE(mj_loader *, object, ClassLoader_vmloader) == *loader)
            visit(mj_encode(object), context);
    }
}

/* ---- Members ---- */

mj_method *mj_method_at(mj_class *cls, uint32_t index)
{
    return &cls->methods[index];
}

mj_field *mj_field_at(mj_class *cls, uint32_t index)
{
    return &cls->fields[index];
}

mj_member_facts mj_facts_of_method(const mj_method *method)
{
    return (mj_member_facts){method->holder, method->name->text, method->descriptor->text, method->access,
                             mj_method_is_polymorphic(method)};
}

mj_member_facts mj_facts_of_field(const mj_field *field)
{
    const mj_class *holder = field->holder;
    bool is_known = mj_known_id(holder->name) != MJ_KNOWN_CLASS_COUNT && mj_class_is_jdk(holder);
    return (mj_member_facts){field->holder, field->name->text, field->descriptor->text, field->access,
                             is_known && holder != MJ_CLASS(mj_vm_of(holder), AtomicLong)};
}

/* A class that has not been linked may have code that cannot be decoded. */
static const mj_code *code_of(mj_method *method)
{
    if (method->code || method->access & (MJ_ACC_NATIVE | MJ_ACC_ABSTRACT)) return method->code;
    mj_error error;
    return method->code = mj_code_read(method->holder->file, method->info, &error);
}

int mj_line_of(mj_method *method, int32_t pc)
{
    return mj_method_line(method, pc);
}

int32_t mj_next_pc(mj_method *method, int32_t pc)
{
    const mj_code *code = code_of(method);
    mj_bytecode bytecode = {.next = 0};
    if (!code || (pc >= 0 && !mj_bytecode_decode(code, (uint32_t)pc, &bytecode))) return -1;
    return bytecode.next < code->length ? (int32_t)bytecode.next : -1;
}

int32_t mj_file_pc(mj_method *method, int32_t pc)
{
    return pc < 0 ? pc : (int32_t)mj_code_original_pc(mj_method_code(method), (uint32_t)pc);
}

/* ---- Constants ---- */

static void add_constant(mj_text *text, const mj_classfile *file, uint16_t index);

/* The entries that the first and the second index in `data` name. */
static void add_pair(mj_text *text, const mj_classfile *file, const uint8_t *data, const char *between)
{
    add_constant(text, file, mj_read_u16(data));
    mj_text_add(text, between);
    add_constant(text, file, mj_read_u16(data + 2));
}

static void add_constant(mj_text *text, const mj_classfile *file, uint16_t index)
{
    static const char *const references[] = {
        "getField",     "getStatic",     "putField",         "putStatic",       "invokeVirtual",
        "invokeStatic", "invokeSpecial", "newInvokeSpecial", "invokeInterface",
    };
    const uint8_t *data = mj_constant_data(file, index);
    switch (mj_constant_tag_at(file, index)) {
    case MJ_CONSTANT_UTF8: mj_text_add_standard(text, (const char *)data + 2, mj_read_u16(data)); break;
    case MJ_CONSTANT_NAME_AND_TYPE: add_pair(text, file, data, ":"); break;
    case MJ_CONSTANT_FIELDREF:
    case MJ_CONSTANT_METHODREF:
    case MJ_CONSTANT_INTERFACE_METHODREF: add_pair(text, file, data, "."); break;
    case MJ_CONSTANT_METHOD_HANDLE:
        mj_text_format(text, "REF_%s ", references[data[0] - MJ_REF_GET_FIELD]);
        add_constant(text, file, mj_read_u16(data + 1));
        break;
    case MJ_CONSTANT_DYNAMIC:
    case MJ_CONSTANT_INVOKE_DYNAMIC:
        mj_text_format(text, "#%u:", mj_read_u16(data));
        add_constant(text, file, mj_read_u16(data + 2));
        break;
    default: add_constant(text, file, mj_read_u16(data));
    }
}

mj_constant_facts mj_facts_of_constant(const mj_class *cls, uint16_t index)
{
    static const struct {
        const char *name;
        char letter;
    } kinds[] = {
        [MJ_CONSTANT_UTF8] = {"Utf8", 0},
        [MJ_CONSTANT_INTEGER] = {"Integer", 'I'},
        [MJ_CONSTANT_FLOAT] = {"Float", 'F'},
        [MJ_CONSTANT_LONG] = {"Long", 'J'},
        [MJ_CONSTANT_DOUBLE] = {"Double", 'D'},
        [MJ_CONSTANT_CLASS] = {"Class", 0},
        [MJ_CONSTANT_STRING] = {"String", 0},
        [MJ_CONSTANT_FIELDREF] = {"Fieldref", 0},
        [MJ_CONSTANT_METHODREF] = {"Methodref", 0},
        [MJ_CONSTANT_INTERFACE_METHODREF] = {"InterfaceMethodref", 0},
        [MJ_CONSTANT_NAME_AND_TYPE] = {"NameAndType", 0},
        [MJ_CONSTANT_METHOD_HANDLE] = {"MethodHandle", 0},
        [MJ_CONSTANT_METHOD_TYPE] = {"MethodType", 0},
        [MJ_CONSTANT_DYNAMIC] = {"Dynamic", 0},
        [MJ_CONSTANT_INVOKE_DYNAMIC] = {"InvokeDynamic", 0},
    };
    mj_constant_tag tag = mj_constant_tag_at(cls->file, index);
    if (tag >= MJ_COUNT(kinds) || !kinds[tag].name) return (mj_constant_facts){0};
    mj_constant_facts facts = {.kind = kinds[tag].name,
                               .is_resolved = tag != MJ_CONSTANT_UTF8 && cls->resolved[index]};
    if (kinds[tag].letter) {
        facts.number =
            mj_value_of_slot((mj_slot){.bits = mj_constant_bits(cls->file, index)}, kinds[tag].letter);
        return facts;
    }
    mj_text *text = mj_observer_text(mj_vm_of(cls));
    add_constant(text, cls->file, index);
    facts.text = mj_text_string(text);
    facts.length = text->length;
    return facts;
}
