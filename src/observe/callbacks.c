/* Native methods that the host implements. */
#include "classfile/descriptor.h"
#include "core/event.h"
#include "core/throw.h"
#include "observe/tasks.h"

/* On the C stack of the thread that waits for it. */
typedef struct mj_reply {
    bool has_value;
    mj_value value;
    mj_handle object;
    mj_text failure;
} mj_reply;

bool mj_callback(mj_thread *t, mj_slot *args, mj_slot *result)
{
    mj_method *method = t->frame->method;
    mj_value arguments[method->arg_slots];
    size_t count = 0;
    const mj_slot *next = args + 1;
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = mj_type_end(type)) {
        arguments[count++] = mj_value_of_slot(*next, mj_type_letter(type));
        next += mj_type_slots(mj_type_letter(type));
    }

    mj_reply reply = {.object = mj_handle_new(t, NULL), .failure = {.pool = &t->vm->pool}};
    t->watch.reply = &reply;
    mj_raise(t, &(mj_event){.kind = MJ_EVENT_CALLBACK,
                            .method = method,
                            .object = &args[0].ref,
                            .arguments = arguments,
                            .argument_count = count});
    t->watch.reply = NULL;
    if (!reply.has_value) {
        if (!reply.failure.data)
            mj_text_add(&reply.failure, "the VM was made to go on before the function had returned");
        return mj_throw_text(t, "java/lang/RuntimeException", &reply.failure);
    }
    if (reply.value.type == 'L') reply.value.ref = *reply.object;
    *result = mj_slot_of_value(reply.value);
    return true;
}

void mj_callback_return(mj_thread *t, mj_value value)
{
    mj_reply *reply = t->watch.reply;
    if (!reply) return;
    reply->has_value = true;
    reply->value = value;
    if (value.type == 'L') *reply->object = value.ref;
}

void mj_callback_fail(mj_thread *t, const char *message)
{
    if (t->watch.reply) mj_text_add(&t->watch.reply->failure, message);
}
