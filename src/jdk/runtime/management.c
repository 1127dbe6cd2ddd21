/* The function table behind java.lang.management. */
#include "jdk/runtime/state.h"

/* With no table, libmanagement fails to load with an InternalError. */
MJ_EXPORT const void *JVM_GetManagement(jint version)
{
    return NULL;
}
