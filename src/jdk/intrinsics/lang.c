/* Intrinsics for objects, classes, threads and references. */
#include "jdk/direct.h"
#include "jdk/intrinsics/intrinsics.h"

MJ_INTRINSIC(get_class)
{
    MJ_GIVE(*mj_class_of(MJ_ARGUMENT(0))->mirror);
}

MJ_INTRINSIC(identity_hash)
{
    MJ_GIVE(args[0].ref ? mj_identity_hash(t, MJ_ARGUMENT(0)) : 0);
}

static const mj_builtin_row object_rows[] = {
    {"getClass", NULL, get_class}, {"hashCode", NULL, identity_hash}, {0}};
static const mj_builtin_row bits_rows[] = {{"tryReserveMemory", NULL, mj_direct_note_request}, {0}};

const mj_builtin_class mj_lang_intrinsics[] = {
    {"java/lang/Object", object_rows},
    {"java/nio/Bits", bits_rows},
    {0},
};
