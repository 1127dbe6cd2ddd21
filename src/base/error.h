/* Failure in code that has no Java thread to throw on. */
#ifndef MJ_BASE_ERROR_H
#define MJ_BASE_ERROR_H

#include "base/base.h"
#include "moonjar/moonjar.h"

/* Fills `error` and returns false. `kind` is a Java error's internal name that outlives it, or NULL. */
MJ_PRINTF(3, 4) bool mj_fail(mj_error *error, const char *kind, const char *format, ...);

#endif
