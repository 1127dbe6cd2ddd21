/* Handlers for fields, arrays, allocation, casts and monitors. Part of mj_interpret. */
/* clang-format off */

/* Each kind of place declares `place` as the address of its `type`. */
#define FIELD(type) OBJECT(object, b); type *place = &MJ_AT(type, object, ip->c)
#define STATIC(type) type *place = &MJ_AT(type, mj_object_at(vm, *(mj_handle)ip->pointer), ip->b)
#define ELEMENT_AT(type, number, outside) \
    OBJECT(array, b); \
    uint32_t index = (uint32_t)(number); \
    if (MJ_UNLIKELY(index >= (uint32_t)array->length)) goto outside; \
    type *place = &MJ_ELEMENTS(type, array)[index]
#define ELEMENT(type) ELEMENT_AT(type, SLOT(c).i, bad_index)
#define FIXED(type) ELEMENT_AT(type, ip->c, bad_fixed_index)

#define READ(name, PLACE, type, T) STEP(name, PLACE(type); SET_##T(*place))
#define READS(PLACE) \
    READ(GET_##PLACE##_BYTE, PLACE, int8_t, INT) \
    READ(GET_##PLACE##_CHAR, PLACE, uint16_t, INT) \
    READ(GET_##PLACE##_SHORT, PLACE, int16_t, INT) \
    READ(GET_##PLACE##_32, PLACE, int32_t, INT) \
    READ(GET_##PLACE##_64, PLACE, int64_t, LONG)

#define WRITE(name, PLACE, type, value) STEP(name, PLACE(type); *place = (type)(value))
#define WIDE_WRITES(PLACE) \
    WRITE(PUT_##PLACE##_16, PLACE, int16_t, SLOT(a).i) \
    WRITE(PUT_##PLACE##_32, PLACE, int32_t, SLOT(a).i) \
    WRITE(PUT_##PLACE##_64, PLACE, int64_t, SLOT(a).j)
#define WRITES(PLACE) \
    WRITE(PUT_##PLACE##_BOOLEAN, PLACE, int8_t, SLOT(a).i & 1) \
    WRITE(PUT_##PLACE##_8, PLACE, int8_t, SLOT(a).i) \
    WIDE_WRITES(PLACE) \
    STEP(PUT_##PLACE##_REF, PLACE(mj_ref); mj_store_unwatched(vm, place, SLOT(a).ref))

/* bastore serves arrays of booleans too, and aastore checks the class of what it stores. */
#define NARROWED(value) ((value) & (CLASS_OF(array) == vm->known.primitive_arrays['Z'] ? 1 : -1))
#define STORES(PLACE) \
    WRITE(PUT_##PLACE##_8, PLACE, int8_t, NARROWED(SLOT(a).i)) \
    WIDE_WRITES(PLACE) \
    OP(PUT_##PLACE##_REF) { \
        PLACE(mj_ref); \
        mj_ref value = SLOT(a).ref; \
        const mj_class *component = CLASS_OF(array)->component; \
        if (MJ_UNLIKELY(value && !UNCHAINED(mj_class_is_subtype(CLASS_OF(mj_object_at(vm, value)), component)))) \
            goto bad_store; \
        mj_store_unwatched(vm, place, value); \
        NEXT(); \
    }

READS(FIELD)
READS(STATIC)
READS(ELEMENT)
READS(FIXED)
WRITES(FIELD)
WRITES(STATIC)
STORES(ELEMENT)
STORES(FIXED)
WRITE(FILL_8, FIXED, int8_t, NARROWED(ip->a))
WRITE(FILL_16, FIXED, int16_t, ip->a)
WRITE(FILL_32, FIXED, int32_t, ip->a)

bad_store:
    FAULT(mj_fault_store(t, CLASS_OF(mj_object_at(vm, SLOT(a).ref))));

bad_index:
    FAULT(mj_fault_index(t, SLOT(c).i, mj_object_at(vm, SLOT(b).ref)->length));

bad_fixed_index:
    FAULT(mj_fault_index(t, ip->c, mj_object_at(vm, SLOT(b).ref)->length));

STEP(ARRAY_LENGTH, OBJECT(array, b); SET_INT(array->length))

OP(NEW) {
    mj_class *cls = AT_OFFSET(mj_class, ip->c);
    mj_object *object = mj_tlab_allocate(t, cls, (uint32_t)ip->d);
    if (MJ_UNLIKELY(!object)) TRY(object = mj_object_new(t, cls));
    SLOT(a).bits = mj_encode(object);
    NEXT();
}

OP(NEW_ARRAY) {
    mj_class *cls = AT_OFFSET(mj_class, ip->c);
    int32_t length = SLOT(b).i;
    mj_object *array = MJ_LIKELY(length >= 0) ? mj_tlab_allocate(t, cls, mj_array_size(cls, length)) : NULL;
    if (MJ_LIKELY(array))
        array->length = length;
    else
        TRY(array = mj_array_new(t, cls, length));
    SLOT(a).bits = mj_encode(array);
    NEXT();
}

OP(NEW_MULTI_ARRAY) {
    mj_object *array;
    TRY(array = new_multi_array(t, AT_OFFSET(mj_class, ip->c), &SLOT(b), ip->d));
    SLOT(a).bits = mj_encode(array);
    NEXT();
}

STEP(CHECK_CAST, if (MJ_UNLIKELY(SLOT(b).ref && !IS_INSTANCE())) goto bad_cast)

bad_cast:
    FAULT(mj_fault_cast(t, CLASS_OF(mj_object_at(vm, SLOT(b).ref)), AT_OFFSET(mj_class, ip->c)));

STEP(INSTANCE_OF, SET_INT(IS_INSTANCE()))

#define LOCK(object) if (MJ_UNLIKELY(!mj_monitor_enter_quickly(t, fp, object))) TRY(mj_monitor_enter(t, object))

OP(LOCK) { OBJECT(object, b); LOCK(object); NEXT(); }
OP(LOCK_CLASS) { mj_object *mirror = mj_mirror(fp->method->holder); LOCK(mirror); NEXT(); }

OP(UNLOCK) {
    OBJECT(object, b);
    if (MJ_LIKELY(mj_monitor_exit_quickly(t, object))) NEXT();
    if (mj_monitor_owner(object) != t) FAULT(mj_fault_monitor(t));
    mj_monitor_exit(t, object);
    END_CHAINS();
    NEXT();
}

OP(UNLOCK_FRAME) {
    size_t exited = may_hold_lock(t, fp) && mj_innermost_lock(t)->frame &&
                    mj_monitor_exit_quickly(t, mj_object_at(vm, mj_innermost_lock(t)->object));
    if (MJ_UNLIKELY(may_hold_lock(t, fp))) exited += UNCHAINED(mj_monitors_exit_frame(t, fp));
    if (MJ_UNLIKELY(exited != (size_t)ip->b)) FAULT(mj_fault_monitor(t));
    NEXT();
}

OP(REGISTER_FINALIZER)
    if (CLASS_OF(mj_object_at(vm, SLOT(b).ref))->has_finalizer)
        TRY(mj_call_known(t, MJ_METHOD_Finalizer_register, NULL, &SLOT(b).ref));
    NEXT();
