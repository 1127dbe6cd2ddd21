/* Handlers for calls, returns and shortcuts. Part of mj_interpret. */
/* clang-format off */

#define CALLEE_FRAME() ((mj_frame *)((char *)args + callee->locals_size))

#define ENTER() do { \
        mj_frame *frame_ = CALLEE_FRAME(); \
        fp->ip = ip; \
        frame_->caller = fp; \
        frame_->method = callee; \
        fp = frame_; \
        ip = callee->entry; \
        DISPATCH(); \
    } while (0)

/* Runs `callee` on `args`. */
#define INVOKE() do { \
        if (MJ_UNLIKELY((char *)CALLEE_FRAME() > t->stack_limit)) goto stack_overflow; \
        if (callee->shortcut) goto *callee->shortcut; \
        ENTER(); \
    } while (0)

#define BEGIN_CALL() TICK(); args = &SLOT(b); mj_slot first = args[0] = SLOT(d)
#define BEGIN_CALL_ON_RECEIVER() BEGIN_CALL(); if (MJ_UNLIKELY(!first.ref)) goto null_pointer
#define RECEIVER() mj_object_at(vm, args[0].ref)

/* Replaces `callee`, an interface's method, by the one that the receiver has for it. */
#define SELECT(receiver) do { \
        mj_class *cls_ = CLASS_OF(receiver); \
        const mj_selection *selection_ = &cls_->selections[mj_selection_home(cls_, callee)]; \
        if (MJ_LIKELY(selection_->declared == callee)) \
            callee = selection_->selected; \
        else \
            TRY(callee = mj_method_select(t, cls_, callee)); \
    } while (0)

#define INVOKE_LINKED() do { \
        const mj_linked_call *linked_ = AT_OFFSET(mj_linked_call, ip->c); \
        callee = linked_->target; \
        args[callee->arg_slots - 1].bits = *linked_->appendix; \
        INVOKE(); \
    } while (0)

OP(CALL_STATIC) { BEGIN_CALL(); (void)first; callee = AT_OFFSET(mj_method, ip->c); INVOKE(); }
OP(CALL_DIRECT) { BEGIN_CALL_ON_RECEIVER(); callee = AT_OFFSET(mj_method, ip->c); INVOKE(); }
OP(CALL_LINKED_STATIC) { BEGIN_CALL(); (void)first; INVOKE_LINKED(); }
OP(CALL_LINKED) { BEGIN_CALL_ON_RECEIVER(); INVOKE_LINKED(); }

OP(CALL_VIRTUAL) {
    BEGIN_CALL_ON_RECEIVER();
    callee = CLASS_OF(mj_object_at(vm, first.ref))->vtable[ip->c];
    INVOKE();
}

OP(CALL_INTERFACE) {
    BEGIN_CALL_ON_RECEIVER();
    callee = AT_OFFSET(mj_method, ip->c);
    SELECT(mj_object_at(vm, first.ref));
    INVOKE();
}

OP(CALL_NATIVE) TRY(mj_call_native(t, &SLOT(a))); NEXT();

/* The caller's instruction says where the result goes. */
#define LEAVE() fp = fp->caller; ip = fp->ip
#define RETURN(value) do { uint64_t result_ = (value); LEAVE(); SLOT(a).bits = result_; NEXT(); } while (0)

OP(RETURN) RETURN(SLOT(b).bits);
OP(RETURN_BOOLEAN) RETURN(SLOT(b).bits & 1);
OP(RETURN_CONSTANT) RETURN(ip->number.bits);
OP(RETURN_VOID) LEAVE(); NEXT();
OP(RETURN_TO_C) return true;

OP(TRANSLATE)
    mj_method_prepare(fp->method);
    END_CHAINS();
    ip = fp->method->entry;
    DISPATCH();

/* ---- Shortcuts. `fp` and `ip` are still the caller's. ---- */

OP(TAKE_SHORTCUT)
    callee = fp->method;
    args = mj_frame_locals(fp);
    LEAVE();
    goto *callee->shortcut;

OP(SHORT_EMPTY) NEXT();

OP(SHORT_OBJECT_INIT)
    if (MJ_UNLIKELY(CLASS_OF(RECEIVER())->has_finalizer)) ENTER();
    NEXT();

OP(SHORT_INTRINSIC) {
    fp->ip = ip;
    t->frame = fp;
    if (MJ_LIKELY(UNCHAINED(callee->intrinsic(t, args, &SLOT(a))))) NEXT();
    ENTER();
}

OP(SHORT_ABSTRACT) FAULT(mj_fault_abstract(t, callee, args));

#define ACCESSED(type) MJ_AT(type, RECEIVER(), callee->accessor_offset)

OP(SHORT_GET_BYTE) SET_INT(ACCESSED(int8_t)); NEXT();
OP(SHORT_GET_32) SET_INT(ACCESSED(int32_t)); NEXT();
OP(SHORT_GET_64) SET_LONG(ACCESSED(int64_t)); NEXT();
OP(SHORT_PUT_32) ACCESSED(int32_t) = args[1].i; NEXT();
OP(SHORT_PUT_REF) mj_store_unwatched(vm, &ACCESSED(mj_ref), args[1].ref); NEXT();

/* A method handle's linkers each find the real target, and call it on the arguments where they are. */
#define KNOWN_REF(object, field) mj_object_at(vm, MJ_AT(mj_ref, object, vm->known.offsets[MJ_FIELD_##field]))
#define TAKE_MEMBER() callee = mj_member_target(mj_object_at(vm, args[callee->arg_slots - 1].ref))
#define TAKE_MEMBER_ON_RECEIVER() TAKE_MEMBER(); if (MJ_UNLIKELY(!args[0].ref)) goto null_pointer

OP(SHORT_INVOKE_BASIC)
    if (MJ_UNLIKELY(!args[0].ref)) goto null_pointer;
    callee = mj_member_target(KNOWN_REF(KNOWN_REF(RECEIVER(), MethodHandle_form), LambdaForm_vmentry));
    INVOKE();

OP(SHORT_LINK_STATIC) TAKE_MEMBER(); INVOKE();
OP(SHORT_LINK_SPECIAL) TAKE_MEMBER_ON_RECEIVER(); INVOKE();

OP(SHORT_LINK_VIRTUAL)
OP(SHORT_LINK_INTERFACE)
    TAKE_MEMBER_ON_RECEIVER();
    if (callee->vtable_index != MJ_NOT_VIRTUAL)
        callee = CLASS_OF(RECEIVER())->vtable[callee->vtable_index];
    else if (mj_class_is_interface(callee->holder))
        SELECT(RECEIVER());
    INVOKE();
