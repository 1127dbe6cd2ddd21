/* What field and invoke instructions do to a frame of types (JVMS 4.10.1.8, 4.10.1.9). */
#include "classfile/analysis.h"
#include "classfile/descriptor.h"

#define BAD_RECEIVER "Incompatible object argument for function call"

/* Letters need no more than the result. */
static void skim(mj_analysis *a, const mj_bytecode *op)
{
    mj_stack_effect effect = mj_bytecode_effect(a->code, op);
    const char *type = mj_member_descriptor(a->code->file, op->index);
    a->frame.depth -= (uint32_t)effect.pops;
    if (effect.pushes)
        mj_transfer_push(a, mj_vtype_of_descriptor(a, *type == '(' ? mj_descriptor_result(type) : type));
}

/* A protected member of a superclass in another package may be used only on objects of this class.
 * `object` has just been popped. */
static void check_protected(mj_analysis *a, const mj_member_ref *member, mj_vtype object, const char *message)
{
    if (a->failed || object == a->this_type || object == JVM_ITEM_Null) return;
    const mj_hierarchy *hierarchy = a->hierarchy;
    const mj_symbol *owner = mj_constant_name(a->code->file, member->owner_index);
    if (owner->text[0] == '[') return;
    /* Old compilers name Object as the owner of an array's public clone. */
    if (mj_vtype_dimensions(a, object) && mj_symbol_is(member->name, "clone")) return;
    if (!mj_analysis_accept(
            a, hierarchy->is_protected(hierarchy->context, owner, member->name, member->descriptor)))
        return;
    if (object == a->object_type || !mj_vtype_is_assignable(a, object, a->this_type))
        mj_transfer_reject_popped(a, message, a->this_type);
}

/* A constructor may set its own class's fields before it calls super(). */
static bool sets_own_field_early(mj_analysis *a, const mj_member_ref *field, mj_vtype owner)
{
    const mj_classfile *file = a->code->file;
    const mj_type_frame *frame = &a->frame;
    if (!frame->depth || frame->stack[frame->depth - 1] != JVM_ITEM_UninitializedThis ||
        owner != a->this_type)
        return false;
    a->steps += file->field_count;
    for (unsigned i = 0; i < file->field_count; i++)
        if (file->fields[i].name == field->name && file->fields[i].descriptor == field->descriptor)
            return true;
    return false;
}

static mj_vtype pop_field_holder(mj_analysis *a, mj_vtype owner, bool puts)
{
    if (!puts || a->by_inference)
        return mj_transfer_pop_as(a, owner, "Incompatible type for getting or setting field");
    mj_vtype object = mj_transfer_pop(a, JVM_ITEM_Top);
    if (!mj_vtype_is_assignable(a, object, owner))
        mj_transfer_reject_popped(a, "Bad type on operand stack in putfield", owner);
    return object;
}

void mj_transfer_field(mj_analysis *a, const mj_bytecode *op)
{
    if (!a->hierarchy) {
        skim(a, op);
        return;
    }
    mj_member_ref field = mj_constant_member(a->code->file, op->index);
    mj_vtype type = mj_vtype_of_descriptor(a, field.descriptor->text),
             owner = mj_vtype_of_class(a, field.owner_index);

    bool puts = op->opcode == JVM_OPC_putstatic || op->opcode == JVM_OPC_putfield;
    if (puts) mj_transfer_pop_as(a, type, "Bad type in putfield/putstatic");
    if (op->opcode == JVM_OPC_putfield && sets_own_field_early(a, &field, owner))
        a->frame.depth--;
    else if (op->opcode >= JVM_OPC_getfield)
        check_protected(a, &field, pop_field_holder(a, owner, puts),
                        puts ? "Bad access to protected data in putfield"
                             : "Bad access to protected data in getfield");
    if (!puts) mj_transfer_push(a, type);
}

static void pop_arguments(mj_analysis *a, const mj_symbol *descriptor)
{
    for (const char *type = descriptor->text + 1; *type != ')'; type = mj_type_end(type))
        MJ_VEC_PUSH(a->arena->pool, &a->parameters, mj_vtype_of_descriptor(a, type));
    a->steps += a->parameters.count;
    while (a->parameters.count)
        mj_transfer_pop_as(a, MJ_VEC_POP(&a->parameters), "Incompatible argument to function");
}

static void initialise_new_object(mj_analysis *a, const mj_member_ref *constructor, mj_vtype owner,
                                  mj_vtype object)
{
    /* Whoever made the type has seen that there is a `new` at its pc, though not yet what that names. */
    uint16_t index = mj_read_u16(a->code->bytes + (object >> MJ_VTYPE_KIND_BITS) + 1);
    if (!mj_operands_check_constant(a, index, 1 << MJ_CONSTANT_CLASS)) return;
    if (mj_vtype_of_class(a, index) != owner) mj_reject(a, NULL, "Call to wrong <init> method");
    check_protected(a, constructor, owner, "Bad access to protected <init> method");
    mj_transfer_replace(a, object, owner);
}

static void initialise(mj_analysis *a, const mj_member_ref *constructor, mj_vtype owner)
{
    mj_vtype object = mj_transfer_pop(a, a->by_inference ? JVM_ITEM_Top : JVM_ITEM_Null);
    if (object == JVM_ITEM_UninitializedThis) {
        if (!mj_analysis_is_this_or_super(a, owner)) mj_reject(a, NULL, "Bad <init> method call");
        mj_transfer_replace(a, object, a->this_type);
        a->frame.this_uninitialised = false;
    } else if (mj_vtype_kind(object) == JVM_ITEM_Uninitialized) {
        initialise_new_object(a, constructor, owner, object);
    } else {
        mj_transfer_reject_popped(a,
                                  MJ_WORDS(a, "Bad operand type when invoking <init>",
                                           "Expecting to find unitialized object on stack"),
                                  JVM_ITEM_Top);
    }
}

static void pop_special_receiver(mj_analysis *a, mj_vtype owner)
{
    mj_vtype object = mj_transfer_pop_as(a, a->by_inference ? owner : a->this_type, BAD_RECEIVER);
    if (!mj_vtype_is_assignable(a, object, a->this_type))
        mj_transfer_reject_popped(a, "Incompatible object argument for invokespecial", a->this_type);
}

void mj_transfer_call(mj_analysis *a, const mj_bytecode *op)
{
    if (!a->hierarchy) {
        skim(a, op);
        return;
    }
    mj_member_ref method = mj_constant_member(a->code->file, op->index);
    mj_vtype owner =
        op->opcode == JVM_OPC_invokedynamic ? JVM_ITEM_Top : mj_vtype_of_class(a, method.owner_index);
    bool is_constructor = method.name->text[0] == '<';
    pop_arguments(a, method.descriptor);

    if (is_constructor)
        initialise(a, &method, owner);
    else if (op->opcode == JVM_OPC_invokespecial)
        pop_special_receiver(a, owner);
    else if (op->opcode == JVM_OPC_invokeinterface)
        mj_transfer_pop_as(a, owner, BAD_RECEIVER);
    else if (op->opcode == JVM_OPC_invokevirtual)
        check_protected(a, &method, mj_transfer_pop_as(a, owner, BAD_RECEIVER),
                        "Bad access to protected data in invokevirtual");

    const char *result = mj_descriptor_result(method.descriptor->text);
    if (*result == 'V') return;
    if (is_constructor) mj_reject(a, NULL, "Return type must be void in <init> method");
    mj_transfer_push(a, mj_vtype_of_descriptor(a, result));
}
