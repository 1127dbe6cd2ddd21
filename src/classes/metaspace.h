/* Metaspace as an account: what HotSpot would use and commit for the same classes.
 *
 * 1. There are two spaces. Class space holds each class's header and tables, and the other the rest.
 * 2. An owner takes whole chunks of each, and each commits whole granules for all the chunks taken.
 * 3. The threshold, the limits and the machine's RAM apply to what is committed. */
#ifndef MJ_CLASSES_METASPACE_H
#define MJ_CLASSES_METASPACE_H

#include "core/thread.h"

enum { MJ_NON_CLASS_SPACE, MJ_CLASS_SPACE, MJ_METASPACES };

typedef struct mj_price {
    uint64_t bytes[MJ_METASPACES];
} mj_price;

/* A zeroed one is empty. */
typedef struct mj_account {
    mj_price used;
    bool has_small_chunks; /* it is for one class: a hidden one, or an accessor of reflection's */
} mj_account;

typedef struct mj_metaspace {
    mj_price used, taken;
    uint64_t threshold; /* committing more than this causes a collection */
} mj_metaspace;

/* Charges what an empty program needs. */
bool mj_metaspace_init(mj_vm *vm, mj_error *error);

/* What a class or array class costs. */
mj_price mj_metaspace_price(const mj_class *cls);

/* What linking it adds. */
mj_price mj_metaspace_linking_price(const mj_class *cls);

/* Collects until `price` fits, or throws OutOfMemoryError. Charge before anything else may collect. */
bool mj_metaspace_make_room(mj_thread *t, const mj_account *account, mj_price price);
void mj_metaspace_charge(mj_vm *vm, mj_account *account, mj_price price);

/* Gives back all that an unloaded owner had. */
void mj_metaspace_close_account(mj_vm *vm, const mj_account *account);

/* Sets the threshold, after a full collection. */
void mj_metaspace_resize(mj_vm *vm);

#endif
