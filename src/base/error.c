#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

bool mj_fail(mj_error *error, const char *kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error->kind = kind;
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    return false;
}
