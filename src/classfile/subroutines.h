/* Expanding the subroutines of old class files (JVMS 4.10.2.5). */
#ifndef MJ_CLASSFILE_SUBROUTINES_H
#define MJ_CLASSFILE_SUBROUTINES_H

#include "classfile/code.h"

/* Replaces code that has a jsr with code that has none. The result is as unchecked as the original, and
 * whatever the verifier proves of it holds whether or not the original kept the rules for subroutines. */
bool mj_subroutines_expand(mj_code *code, mj_error *error);

#endif
